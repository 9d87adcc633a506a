//! Findings as users and programs receive them.

use gatewright_source::Span;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::group::Groups;
use crate::{Confidence, Rule, Safety, Severity};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Reported {
    #[schemars(with = "String")]
    pub rule: &'static Rule,
    pub severity: Severity,
    pub confidence: Confidence,
    /// Relative to the working folder, with `/`.
    pub path: String,
    /// From 1.
    pub line: usize,
    /// From 1, in code points.
    pub column: usize,
    pub end_line: usize,
    /// One past the last character.
    pub end_column: usize,
    pub message: String,
    pub help: String,
    pub details: Map<String, Value>,
    pub related: Vec<ReportedPlace>,
    /// What `--fix` would do.
    pub fix: Option<ReportedFix>,
    /// Stays the same through edits elsewhere in the file.
    pub fingerprint: String,
    #[serde(skip)]
    pub excerpt: Excerpt,
    #[serde(skip)]
    pub groups: Groups,
}

impl Reported {
    /// For a finding about a change: the code before and after it.
    pub fn comparison(&self) -> impl Iterator<Item = (&'static str, &str)> {
        ["before", "after"].into_iter().filter(|_| self.details.contains_key("class")).filter_map(
            |side| {
                let code = self.details.get(side)?.as_str()?;
                Some((side, if code.is_empty() { "(nothing)" } else { code }))
            },
        )
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ReportedPlace {
    pub path: String,
    pub line: usize,
    pub message: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ReportedFix {
    pub title: String,
    pub safety: Safety,
    /// For an editor, which holds the text already. They may quote a secret, so no report has them.
    #[serde(skip)]
    pub edits: Vec<ReportedEdit>,
}

/// Between two places, each a line and a column as a finding counts them.
#[derive(Debug, Clone)]
pub struct ReportedEdit {
    pub start: (usize, usize),
    pub end: (usize, usize),
    pub replacement: String,
}

/// The line at fault, with secrets masked and a long line cut down.
#[derive(Debug, Clone, Default)]
pub struct Excerpt {
    pub text: String,
    pub highlight: Span,
}

/// Baselines store these, so what goes in must never change. `occurrence` tells apart findings
/// that agree in all else.
pub fn fingerprint(rule: &str, path_in_project: &str, subject: &str, occurrence: usize) -> String {
    let hash =
        blake3::hash(format!("{rule}\0{path_in_project}\0{subject}\0{occurrence}").as_bytes());
    hash.to_hex()[..32].to_owned()
}
