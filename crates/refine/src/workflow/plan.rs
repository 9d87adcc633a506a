//! R4 and R8: whether a plan is consistent, and in proportion to its findings.

use gatewright_findings::suppression::MARKER;
use gatewright_findings::{Finding, Pointer, Severity};
use gatewright_skills::rules::{SKILL_TOKEN_BUDGET, SUPPORT_TOKEN_BUDGET};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::completeness::Gap;
use super::edits::{Bench, Edit};
use super::report::Issue;
use super::rules::{PLAN, PROPORTION};
use crate::Settings;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    pub steps: Vec<Step>,
    #[serde(default)]
    pub declined: Vec<Declined>,
    #[serde(default)]
    pub missing: Vec<Gap>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// The ids of the findings that it mends.
    pub findings: Vec<String>,
    /// One line for the report.
    pub summary: String,
    pub edits: Vec<Edit>,
    /// Only if it removes content on purpose: why.
    #[serde(default)]
    pub removal_reason: String,
    /// Only if it makes a new skill: its name.
    #[serde(default)]
    pub new_skill: String,
    /// Two different requests that need the new skill.
    #[serde(default)]
    pub contexts: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Declined {
    pub finding: String,
    pub reason: String,
    /// Only if an assessor's finding is wrong: the text of the skill that shows it.
    #[serde(default)]
    pub quote: String,
}

/// A limit on the work: every pair of edits is checked for collisions, and each step may be tried alone.
const MOST_EDITS: usize = 200;

impl Step {
    pub(super) fn removes(&self) -> bool {
        !self.removal_reason.trim().is_empty()
    }

    pub(super) fn new_texts(&self) -> Vec<String> {
        let texts = self.edits.iter().map(|edit| gatewright_source::text::shorten(&edit.text, 400));
        texts.filter(|text| !text.is_empty()).take(8).collect()
    }

    pub(super) fn new_skill(&self) -> Option<&str> {
        Some(self.new_skill.trim()).filter(|name| !name.is_empty())
    }
}

impl Issue {
    pub(super) fn is_over_budget(&self) -> bool {
        self.rule == SKILL_TOKEN_BUDGET || self.rule == SUPPORT_TOKEN_BUDGET
    }

    /// The tokens that may change for it; `None` is as many as it takes.
    pub(super) fn allowance(&self, settings: &Settings) -> Option<usize> {
        match self.severity {
            _ if self.is_over_budget() => None,
            Severity::Low => Some(settings.low_step_tokens.saturating_mul(self.places)),
            Severity::Medium => Some(settings.medium_step_tokens.saturating_mul(self.places)),
            _ => None,
        }
    }
}

pub(super) struct Planning<'a> {
    pub bench: Bench<'a>,
    pub findings: &'a [Issue],
    pub settings: &'a Settings,
}

impl Planning<'_> {
    /// Gate R4: where the plan contradicts itself or its findings.
    pub fn inconsistencies(&self, plan: &Plan) -> Vec<Finding<Pointer>> {
        let mut found = Vec::new();
        let mut object = |pointer: String, message: String, help: &str| {
            found.push_mut(Finding::new(&PLAN, pointer, message)).help(help);
        };
        if plan.steps.iter().map(|step| step.edits.len()).sum::<usize>() > MOST_EDITS {
            object(
                "/steps".into(),
                format!("there are more than {MOST_EDITS} edits"),
                "Leave the lesser findings for the next iteration.",
            );
            return found;
        }
        let (mut named, mut earlier): (Vec<&String>, Vec<(String, &Edit)>) = Default::default();
        for (number, step) in plan.steps.iter().enumerate() {
            let at = format!("/steps/{number}");
            if step.findings.is_empty() || step.edits.is_empty() {
                object(
                    at.clone(),
                    "a step needs a finding and an edit".into(),
                    "Change only what a finding asks for.",
                );
            }
            for id in &step.findings {
                if self.findings.iter().all(|issue| issue.id != *id) {
                    object(
                        format!("{at}/findings"),
                        format!("`{id}` is not among the valid findings"),
                        "Name only ids from `findings`.",
                    );
                } else if named.contains(&id) {
                    object(
                        format!("{at}/findings"),
                        format!("`{id}` is named twice"),
                        "Put all the edits for one finding in one step.",
                    );
                }
                named.push(id);
            }
            for (index, edit) in step.edits.iter().enumerate() {
                let at = format!("{at}/edits/{index}");
                let is_one_folder = |name: &&str| !name.contains(['/', '\\', '.']);
                if let Some(fault) = self.bench.fault(edit, step.new_skill().filter(is_one_folder))
                {
                    object(
                        at,
                        fault,
                        "Edit only this skill's files, by the paths and line numbers in `files`.",
                    );
                    continue;
                }
                if let Some((other, _)) =
                    earlier.iter().find(|(_, other)| self.bench.collide(edit, other))
                {
                    object(
                        at.clone(),
                        format!("it collides with {other}"),
                        "Join the two edits, or leave one for the next iteration.",
                    );
                }
                let silences = |text: &str| {
                    text.contains(MARKER)
                        && !self.bench.text(&edit.path).unwrap_or("").contains(text.trim())
                };
                if edit.text.lines().chain(edit.intro.lines()).any(silences) {
                    object(
                        at.clone(),
                        format!("it adds a `{MARKER}` comment"),
                        "Mend the finding, or decline it with the reason.",
                    );
                }
                earlier.push((at, edit));
            }
        }
        let is_declined = |issue: &Issue| {
            plan.declined
                .iter()
                .any(|declined| declined.finding == issue.id && !declined.reason.trim().is_empty())
        };
        for issue in self.findings.iter().filter(|issue| {
            issue.severity >= Severity::Medium && !named.contains(&&issue.id) && !is_declined(issue)
        }) {
            object(
                "/declined".into(),
                format!("nothing is said of `{}`", issue.id),
                "Mend it in a step, or decline it with the reason.",
            );
        }
        found
    }

    /// A step's size as its edits really are, and what its findings allow.
    pub fn proportion(&self, step: &Step) -> (usize, Option<usize>) {
        let issues: Vec<_> =
            self.findings.iter().filter(|issue| step.findings.contains(&issue.id)).collect();
        let moves_count = issues.iter().all(|issue| issue.severity == Severity::Low);
        let sizes = step.edits.iter().map(|edit| self.bench.size(edit));
        let size =
            sizes.map(|(changed, moved)| changed + if moves_count { moved } else { 0 }).sum();
        (size, issues.iter().map(|issue| issue.allowance(self.settings)).sum())
    }

    /// Gate R8: the steps that change more than their findings justify.
    pub fn excesses(&self, plan: &Plan) -> Vec<Finding<Pointer>> {
        let excess = |(number, step): (usize, &Step)| {
            let (size, allowed) = self.proportion(step);
            let message = format!(
                "the step changes {size} tokens, and its findings allow {}",
                allowed.filter(|allowed| size > *allowed)?
            );
            Some(Finding::new(&PROPORTION, format!("/steps/{number}"), message))
        };
        plan.steps.iter().enumerate().filter_map(excess).collect()
    }
}
