//! `refine`: the ten gates in a loop, on a staged copy.

mod assessment;
mod completeness;
mod draft;
mod edits;
mod examination;
mod implementation;
mod plan;
mod prompts;
mod refinement;
pub mod report;
mod review;
pub mod rules;
mod split;
mod trajectory;

use gatewright_findings::Severity;
use gatewright_workflow::{Flow, Halt, NewFile, Progress, Replacement, Steps, Write};
use serde::{Deserialize, Serialize};

pub use self::assessment::{Assessment, CrossExamination};
use self::draft::Draft;
pub use self::examination::{Checked, Judge};
pub use self::plan::Plan;
use self::refinement::Refinement;
use self::report::Report;
use crate::Settings;

pub const NAME: &str = "refine";
/// The step whose record holds the [`Conclusion`].
pub const CONCLUSION: &str = "conclusion";

/// Paths start from the project's top.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RefineInputs {
    /// The skills, or folders of them, as they were named.
    pub paths: Vec<String>,
    pub skills: Vec<String>,
    /// A digest of the skills' text, so that a run is never resumed after the files have changed.
    pub digest: String,
    pub is_mechanical: bool,
    pub write: bool,
    pub settings: Settings,
    /// Without a model, a finding of this severity that has no fix fails the run.
    pub fail_on: Option<Severity>,
    /// The result of an earlier run, which this one only writes.
    pub previewed: Option<Conclusion>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conclusion {
    pub report: Report,
    pub changes: Vec<Replacement>,
    /// The diff to apply. Unlike the report's diff, it has no secret masked.
    patch: String,
}

pub fn run(steps: &mut Steps<'_>, judge: &dyn Judge) -> Flow<Progress> {
    let (mut inputs, project): (RefineInputs, _) = (steps.inputs()?, steps.project);
    let Conclusion { mut report, changes, patch } = match inputs.previewed.take() {
        Some(conclusion) => conclusion,
        None => refine(steps, judge, &inputs)?,
    };
    let mut artifacts = Vec::new();
    if !changes.is_empty() {
        let folder = project.run_folder();
        artifacts.push(format!("{folder}/changes.diff"));
        let files = vec![NewFile { name: "changes.diff".into(), text: patch }];
        steps.write("diff", || Write { folder, files, ..Write::default() })?;
        if inputs.write && report.outcome != report::Outcome::Abandoned {
            report.set_written(steps.write("write", || Write::replacing(changes))?);
        }
    }
    Ok(report.progress(artifacts))
}

fn refine(steps: &mut Steps<'_>, judge: &dyn Judge, inputs: &RefineInputs) -> Flow<Conclusion> {
    let project = steps.project;
    // Our own fixes need no conversation, so all skills share one loop.
    let groups: Vec<Vec<String>> = match inputs.is_mechanical {
        true => vec![inputs.paths.clone()],
        false => inputs.skills.iter().map(|skill| vec![skill.clone()]).collect(),
    };
    let (mut draft, mut loops, mut secrets) = (Draft::default(), Vec::new(), Vec::new());
    let mut questions = Default::default();
    for paths in groups {
        let mut refinement = Refinement::new(judge, inputs, paths, draft);
        refinement.questions = questions;
        let ending = match refinement.run(steps) {
            Ok(ending) => ending,
            Err(Halt::Abandoned) => {
                (report::Outcome::Abandoned, "The person abandoned the run.".into())
            }
            Err(halt) => {
                steps.progress.summary = vec![refinement.progress()];
                return Err(halt);
            }
        };
        questions = refinement.questions.clone();
        secrets.extend(refinement.secrets.clone());
        let (finished, best) = refinement.finish(steps, ending)?;
        let is_abandoned = finished.outcome == report::Outcome::Abandoned;
        draft = best;
        loops.push(finished);
        if is_abandoned {
            break;
        }
    }
    steps.verdict(CONCLUSION, || {
        let (changes, patch) = (draft.changes(), draft.diff_from(&draft.original(), project));
        let mut report = Report::of(loops, &changes);
        report.diff = examination::mask_of(&secrets).apply(&patch);
        Conclusion { report, changes, patch }
    })
}
