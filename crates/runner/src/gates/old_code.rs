//! Runs an attempt's tests without its change to the code.

use std::collections::BTreeSet;
use std::fs;

use gatewright_plan::verify::passes;
use gatewright_review::experiments::{Experiments, belongs_to_tests};
use gatewright_review::{Change, Repository};
use gatewright_source::{Error, path};

use super::diff::Diff;
use super::{Attempt, Submission};
use crate::report::Finding;
use crate::rules::{self, Raise};

fn code_in(diff: &Diff) -> Vec<String> {
    diff.files().filter(|file| !belongs_to_tests(file)).map(str::to_owned).collect()
}

impl Attempt<'_> {
    /// The worktree holds the new tests and the old code for as long as `work` takes.
    fn on_old_code<T>(
        &self,
        diff: &Diff,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Self { context, worktree, submission: Submission { base, commit, .. }, .. } = *self;
        context.job_folder.log("the tests once more, without the change to the code");
        worktree.show(commit, base, &code_in(diff))?;
        let change =
            Change::read(Repository::between(context.project.root, base, commit), |_| true)?;
        for (file, text) in Experiments::of(&change).new_tests_among_old_code() {
            let place = path::join(&worktree.folder, file);
            fs::write(&place, text).map_err(|error| Error::io(&place, &error))?;
        }
        let result = work()?;
        worktree.show(commit, commit, &[]).map(|()| result)
    }

    fn passes(&self, line: &str) -> Result<bool, Error> {
        Ok(passes(&self.context.shell(line, &self.worktree.folder)?))
    }

    /// Whether one of these commands needs the change in order to pass.
    pub(super) fn needs_the_change(&self, diff: &Diff, lines: &[&str]) -> Result<bool, Error> {
        self.on_old_code(diff, || {
            let mut results = lines.iter().map(|line| self.passes(line));
            Ok(results.find(|passed| !matches!(passed, Ok(true))).transpose()?.is_some())
        })
    }

    pub(super) fn tests_that_need_no_change(&self, diff: &Diff) -> Result<Vec<Finding>, Error> {
        let (work, code) = (&self.task.work, code_in(diff));
        let proofs: BTreeSet<&String> = match &work.test_commands[..] {
            [] => self.context.inputs.commands.test.iter().collect(),
            own => own.iter().filter(|line| !work.guard_commands.contains(line)).collect(),
        };
        if !diff.adds_to_test_files() || code.is_empty() || proofs.is_empty() {
            return Ok(Vec::new());
        }
        self.on_old_code(diff, || {
            let mut findings = Vec::new();
            for line in proofs {
                if self.context.shell(line, &self.worktree.folder)?.code == Some(0) {
                    let said = format!(
                        "`{line}` also passes with the new tests and without the change to {}",
                        code.join(", ")
                    );
                    findings.push(rules::TEST_PROVES_NOTHING.finding("", said));
                }
            }
            Ok(findings)
        })
    }
}
