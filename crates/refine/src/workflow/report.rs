//! What a refinement did, iteration by iteration.

use gatewright_findings::Severity;
use gatewright_workflow::{Progress, Replacement, spelling};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use crate::content::Tally;

/// Where the report is among a run's details.
const KEY: &str = "refinement";

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// The worst of the loops' outcomes.
    pub outcome: Outcome,
    /// One for each skill; under `--mechanical`, one for all.
    pub loops: Vec<Loop>,
    pub changed_files: Vec<String>,
    /// From the originals to what was kept, with secrets masked.
    pub diff: String,
    pub written: bool,
    /// `--write` was asked for, but an original had changed.
    pub originals_changed: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Loop {
    pub skills: Vec<String>,
    pub outcome: Outcome,
    pub reason: String,
    /// The iteration that began with the version which was kept.
    pub best_iteration: usize,
    pub tokens_before: Tokens,
    pub tokens_after: Tokens,
    /// The units of the changed files. Any loss was accepted by the person, or is our own fix.
    pub units: Tally,
    pub iterations: Vec<Iteration>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Converged,
    Diminishing,
    MaxIterations,
    OutOfTime,
    Stalled,
    Oscillating,
    PurposeDrift,
    InsufficientInformation,
    Abandoned,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Tokens {
    /// The body of `SKILL.md`, which has the budget.
    pub body: usize,
    pub all_markdown: usize,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Iteration {
    pub number: usize,
    /// The valid findings that it began with.
    pub findings: Vec<Issue>,
    pub gates: Vec<Ruling>,
    pub tokens_before: Tokens,
    pub tokens_after: Tokens,
    pub diff: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Issue {
    pub id: String,
    pub source: Source,
    /// `ASSESSED` for an assessor's finding.
    pub rule: String,
    pub severity: Severity,
    pub path: String,
    pub line: usize,
    pub message: String,
    pub help: String,
    pub related: Vec<String>,
    pub quote: String,
    /// How many places have this fault. Each adds to the weight.
    #[serde(default = "one")]
    pub places: usize,
    pub weight: f64,
}

fn one() -> usize {
    1
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Check,
    BothAssessors,
    CrossExamination,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Ruling {
    pub gate: Gate,
    pub passed: bool,
    pub reason: String,
    pub evidence: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Gate {
    #[serde(rename = "R1")]
    Completeness,
    #[serde(rename = "R2")]
    Loops,
    #[serde(rename = "R3")]
    Validity,
    #[serde(rename = "R4")]
    Plan,
    #[serde(rename = "R5")]
    Purpose,
    #[serde(rename = "R6")]
    Content,
    #[serde(rename = "R7")]
    Convergence,
    #[serde(rename = "R8")]
    Proportion,
    #[serde(rename = "R9")]
    Downstream,
    #[serde(rename = "R10")]
    Split,
}

impl Gate {
    /// Such as `R6 content`.
    pub fn title(self) -> String {
        format!("{} {}", spelling(self), format!("{self:?}").to_lowercase())
    }
}

impl Report {
    pub(super) fn of(loops: Vec<Loop>, changes: &[Replacement]) -> Self {
        Self {
            outcome: loops
                .iter()
                .map(|finished| finished.outcome)
                .max()
                .unwrap_or(Outcome::Converged),
            loops,
            changed_files: changes.iter().map(|change| change.path.clone()).collect(),
            diff: String::new(),
            written: false,
            originals_changed: false,
        }
    }

    /// `None` unless it is a refinement that has ended.
    pub fn within(progress: &Progress) -> Option<Self> {
        Self::deserialize(progress.details.get(KEY)?).ok()
    }

    pub fn set_written(&mut self, is_written: bool) {
        (self.written, self.originals_changed) = (is_written, !is_written);
    }

    pub fn progress(&self, artifacts: Vec<String>) -> Progress {
        let files = match self.changed_files.len() {
            1 => "1 file".to_owned(),
            count => format!("{count} files"),
        };
        let summary = match () {
            () if self.changed_files.is_empty() => "Nothing was changed.".to_owned(),
            () if self.written => format!("Wrote {files}."),
            () if self.originals_changed => {
                "An original was edited during the run, so nothing was written. The diff is kept."
                    .to_owned()
            }
            () => format!(
                "{files} would change. To apply the diff, repeat the `refine` command with --write."
            ),
        };
        Progress {
            outcome: Some(if self.originals_changed {
                "originals_changed".into()
            } else {
                spelling(self.outcome)
            }),
            passed: self.outcome <= Outcome::Diminishing && !self.originals_changed,
            summary: vec![summary],
            artifacts,
            details: Map::from_iter([(KEY.to_owned(), json!(self))]),
            tasks: None,
        }
    }
}
