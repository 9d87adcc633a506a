//! What the project's commands say before any task, and so what they are worth as a gate.

use std::collections::BTreeSet;

use gatewright_plan::is_source_file;
use gatewright_plan::verify::Tests;
use gatewright_source::{Error, path};
use serde::{Deserialize, Serialize};

use super::Trial;
use crate::Commands;
use crate::job_context::{JobContext, read_note, write_note};
use crate::report::Finding;
use crate::test_files::is_test_file;

const NOTE: &str = "baseline.json";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Baseline {
    pub commit: String,
    pub failures: Vec<Finding>,
    pub tests: Tests,
    /// The tests pass with all the source broken.
    pub is_blind: bool,
}

impl From<bool> for Baseline {
    fn from(_: bool) -> Self {
        Self::default()
    }
}

/// The lines that tell of a failure, without the counts and times that differ from run to run.
fn symptoms(output: &str) -> BTreeSet<String> {
    let lines = output.lines().map(|line| line.to_lowercase().replace(char::is_numeric, ""));
    let (telling, rest): (BTreeSet<String>, _) =
        lines.partition(|line| line.contains("fail") || line.contains("error"));
    if telling.is_empty() { rest } else { telling }
}

impl Baseline {
    /// Why the project's `test` is no gate, if it is none.
    pub fn flaw(&self, commands: &Commands) -> Option<String> {
        let line = commands.test.as_ref().filter(|_| self.failures.is_empty())?;
        match self.tests {
            Tests::None => Some(format!("`{line}` runs no test before the first task")),
            _ => self.is_blind.then(|| {
                format!("`{line}` still passes with the worktree's source broken, so it tests other code or none")
            }),
        }
    }

    /// The failure was there before any task, whole or as part of a larger one.
    pub fn explains(&self, finding: &Finding) -> bool {
        self.failures.iter().filter(|old| old.rule == finding.rule).any(|old| {
            let (old, new) = (symptoms(&old.output), symptoms(&finding.output));
            old.is_subset(&new) || (!new.is_empty() && new.is_subset(&old))
        })
    }
}

/// A file that starts or configures the tests would make them fail though they test nothing.
fn runs_the_tests(file: &str, line: &str) -> bool {
    let stem = path::stem(file);
    line.split(|sign: char| sign.is_whitespace() || ";&|'\"=".contains(sign))
        .any(|word| path::name(word) == path::name(file))
        || path::has_extension(file, &["sh"])
        || stem.starts_with('.')
        || stem.ends_with(".config")
        || stem.ends_with(".setup")
        || ["setup", "noxfile", "manage", "build"].contains(&stem)
}

impl JobContext<'_> {
    pub(crate) fn baseline(&self) -> Baseline {
        read_note(&self.file_of_run(NOTE)).unwrap_or_default()
    }

    pub(crate) fn take_baseline(&self) -> Result<Baseline, Error> {
        let (Commands { test, lint, .. }, tip) = (&self.inputs.commands, self.tip()?);
        let own_task = self.inputs.shared.as_ref().map(|shared| shared.task);
        let is_idle = own_task.is_some_and(|task| tip.commit_of(task).is_some())
            || self.inputs.tasks.iter().all(|task| task.work.is_closed);
        let mut baseline = Baseline { commit: tip.commit, ..Baseline::default() };
        if (test.is_some() || lint.is_some()) && !is_idle {
            let trial = Trial::of(self, &baseline.commit)?;
            let checked = trial.run_commands()?;
            (baseline.failures, baseline.tests) = (checked.findings, checked.tests);
            if let Some(line) = test.as_ref().filter(|_| baseline.failures.is_empty()) {
                let mut source = trial.git.list(&["ls-files", "-z"])?;
                source.retain(|file| {
                    is_source_file(file) && !is_test_file(file) && !runs_the_tests(file, line)
                });
                baseline.is_blind = trial.tests_depend_on(&source)? == Some(false);
            }
        }
        write_note(&self.file_of_run(NOTE), &baseline).map(|()| baseline)
    }
}
