//! The gates on one attempt: its diff, the contract, and the project's commands.

mod contract;
mod diff;
mod leave;
mod old_code;
mod promised;
mod review;
mod scope;
mod uncommitted;
mod undone;

use gatewright_source::Error;
use serde::{Deserialize, Serialize};

use self::diff::Diff;
pub(crate) use self::review::is_a_loss;
pub(crate) use self::undone::findings as undone;
use crate::Task;
use crate::job_context::JobContext;
use crate::report::{Finding, TIMED_OUT};
use crate::test_files::are_only_tests;
use crate::worktree::Worktree;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Submission {
    pub task: usize,
    pub base: String,
    pub commit: String,
    /// The ids of the tasks that `base` holds.
    pub merged: Vec<String>,
    /// Files outside the task's own that the person has let it change.
    pub allowed: Vec<String>,
    /// Files outside the task's own that an earlier attempt changed too.
    pub put_back: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct GateResult {
    pub findings: Vec<Finding>,
    /// Files that the work seems to need, and that the plan gave to no task.
    pub needed_files: Vec<String>,
    /// An entity or criterion of its own was checked, and holds.
    pub meets_contract: bool,
    /// A test is gone that may have gone with its code.
    #[serde(default)]
    pub is_in_doubt: bool,
}

impl From<Vec<Finding>> for GateResult {
    fn from(findings: Vec<Finding>) -> Self {
        Self { findings, ..Self::default() }
    }
}

pub(crate) struct Attempt<'a> {
    pub context: &'a JobContext<'a>,
    pub worktree: &'a Worktree<'a>,
    pub task: &'a Task,
    pub submission: &'a Submission,
}

impl Attempt<'_> {
    pub fn judge(&self) -> Result<GateResult, Error> {
        let Self { context, worktree, task, submission: Submission { base, commit, .. } } = *self;
        // A kill may have left the files half reverted.
        if context.begin("gate", commit)
            && worktree.last_saved().is_none_or(|saved| saved == *commit)
        {
            worktree.tidy(commit)?;
        }
        let (diff, inventory) = (Diff::read(worktree, base, commit)?, worktree.inventory()?);
        let mut findings = self.uncommitted_work(&diff, &worktree.leftovers(&inventory))?;
        if let Some(empty) = diff.emptiness(task, context.inputs) {
            findings.push(empty);
            if findings.iter().any(Finding::blocks) {
                return Ok(findings.into());
            }
        }
        let needed_files = self.judge_scope(&diff, &mut findings);
        findings.extend(self.broken_promises(&diff)?);
        findings.extend(diff.secrets());
        let verified = self.verify(&diff)?;
        // Tests that come before their code are meant to fail, so it is for the merge to judge them.
        let is_only_tests = are_only_tests(diff.files());
        let is_put_off =
            |finding: &Finding| is_only_tests && contract::is_about_a_test(finding, task);
        findings.extend(verified.findings.into_iter().filter(|finding| !is_put_off(finding)));
        let reviewed = self.review(&diff, &findings)?;
        findings.extend(reviewed.findings);
        if !is_only_tests {
            let failures = context.run_commands(&worktree.folder)?.findings;
            if !failures.is_empty() {
                findings.extend(self.caused_by_the_change(failures)?);
            } else if !findings.iter().any(Finding::blocks) {
                findings.extend(self.tests_that_need_no_change(&diff)?);
            }
        }
        let commands = &context.inputs.commands;
        if commands.test.is_some() || commands.lint.is_some() || verified.has_run_commands {
            worktree.tidy(commit)?;
            worktree.note_output_since(&inventory)?;
        }
        Ok(GateResult {
            findings,
            needed_files,
            meets_contract: verified.passed > 0,
            is_in_doubt: reviewed.is_in_doubt,
        })
    }

    /// A command that fails on the base too says nothing of this task, and is left to the merge.
    fn caused_by_the_change(&self, mut failures: Vec<Finding>) -> Result<Vec<Finding>, Error> {
        let Self { context, worktree, submission: Submission { base, .. }, .. } = *self;
        if !failures.iter().any(|finding| finding.message.ends_with(TIMED_OUT)) {
            context.job_folder.log("the commands once more, without this task's change");
            worktree.show(base, base, &[])?;
            let on_base = context.run_commands(&worktree.folder)?.findings;
            failures.retain(|finding| on_base.iter().all(|old| old.rule != finding.rule));
        }
        Ok(failures)
    }
}
