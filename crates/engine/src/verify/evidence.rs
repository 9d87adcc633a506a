//! The evidence for each ticked task, as `verify` reports it.

use gatewright_findings::Findings;
use gatewright_plan::Plans;
pub use gatewright_plan::evidence::State;
use gatewright_plan::evidence::{Clue, Evidence, examine};
use gatewright_source::path;
use gatewright_source::text::shorten;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Summary, Unverified};
use crate::Environment;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct TaskEvidence {
    /// The task's id.
    pub task: String,
    pub state: State,
    /// The paths and names that the task gives.
    pub looked_for: Vec<String>,
    /// Where some of them are, or were.
    pub seen: Vec<Seen>,
    /// Why it cannot be told, and the cure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub title: String,
    /// The plan's file.
    pub path: String,
    pub line: usize,
    /// The plan's name, if its file holds several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Seen {
    /// One of `looked_for`.
    pub what: String,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// A commit that had it, if the tree does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// What its body holds, if it is only a stub.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stub: Option<String>,
}

impl Summary {
    /// Looks up the tasks, and gives the findings that follow. Where a plan has no contract to hold
    /// the code against, each ticked task counts as passed or as unverified.
    pub(super) fn add_evidence(
        &mut self,
        environment: Environment<'_>,
        plans: &Plans<'_>,
    ) -> Findings {
        let (gathered, findings) = examine(plans);
        for (plan, evidence) in plans.plans.iter().zip(gathered) {
            for own in evidence {
                let is_ticked = own.is_ticked;
                let own = TaskEvidence::new(environment, plans, plan.tag.clone(), own);
                if !is_ticked {
                    self.built_but_open.push(own);
                    continue;
                }
                match own.shortfall() {
                    _ if plan.format.has_standalone_tasks => {}
                    None => self.verified += 1,
                    Some(reason) => self.unverified.push(Unverified {
                        path: own.path.clone(),
                        line: own.line,
                        task: Some(own.task.clone()),
                        what: shorten(&own.title, 200),
                        reason,
                        is_a_task: true,
                    }),
                }
                self.evidence.push(own);
            }
        }
        findings
    }
}

impl TaskEvidence {
    fn new(
        environment: Environment<'_>,
        plans: &Plans<'_>,
        tag: Option<String>,
        evidence: Evidence,
    ) -> Self {
        let Evidence { id, title, place, state, clues, reason, .. } = evidence;
        let seen = |Clue { text, file, line, commit, stub, .. }: Clue| {
            let path = environment.show(&path::join(plans.code_root(), &file?));
            Some(Seen { what: text, path, line, commit, stub })
        };
        Self {
            task: id,
            state,
            looked_for: clues.iter().map(|clue| clue.text.clone()).collect(),
            seen: clues.into_iter().filter_map(seen).collect(),
            reason: reason.map(str::to_owned),
            title,
            path: environment.show(&place.path),
            line: plans.text(&place.path).map_or(1, |text| text.line_number(place.span.start())),
            tag,
        }
    }

    /// Why the task does not count as passed, unless it does.
    fn shortfall(&self) -> Option<String> {
        let is_stub = self.seen.iter().any(|seen| seen.stub.is_some());
        Some(match self.state {
            State::Found => return None,
            State::Removed => "what it names was there once, and is gone".into(),
            State::NoTrace if is_stub => "what it names is only a stub".into(),
            State::NoTrace => "no trace in any commit".into(),
            State::CannotTell => format!("cannot tell: {}", self.reason.as_deref().unwrap_or("")),
            State::NothingToLookUp => "it names nothing that can be looked up".into(),
        })
    }
}
