//! `verify`, for some tasks of a plan that is being built.

use std::sync::{Mutex, PoisonError};

use gatewright_plan::verify::{self, Scope};
use gatewright_plan::{Inputs, Plans};
use gatewright_source::files::Disk;
use gatewright_source::overlay::Overlay;
use gatewright_source::tree::Tree;
use gatewright_source::walk::Walk;
use gatewright_source::{Error, path};
use gatewright_workflow::Finished;

use crate::Task;
use crate::job_context::JobContext;
use crate::report::{Finding, tail};
use crate::rules::{self, Raise};

#[derive(Default)]
pub(crate) struct Verified {
    pub findings: Vec<Finding>,
    /// How many entities and criteria of the whole tasks hold.
    pub passed: usize,
    pub has_run_commands: bool,
}

/// Whether it is the failure of a command that one of the task's `test` criteria names.
pub(super) fn is_about_a_test(finding: &Finding, task: &Task) -> bool {
    let failed = |line: &String| finding.message.contains(&format!("`{line}` exited with"));
    task.work.test_commands.iter().any(failed)
}

impl JobContext<'_> {
    /// The entities and criteria of `whole`, and the entities of `earlier`.
    pub(crate) fn verify(
        &self,
        folder: &str,
        whole: &[String],
        earlier: &[String],
    ) -> Result<Verified, Error> {
        let Some(contract) = &self.inputs.contract else { return Ok(Verified::default()) };
        let file = path::join(folder, ".gatewright/plan.json");
        let files = Overlay {
            base: &Disk,
            contents: [(file.clone(), Some(contract.clone().into_bytes()))].into(),
        };
        let (tree, walk) = (Tree::new(&files, folder.into()), Walk::of_files(vec![file.clone()]));
        let plans = Plans::load(&tree, &walk, Some(&Inputs::default()), Some(&file));
        let (interruption, outputs) = (Mutex::new(None), Mutex::new(Vec::new()));
        let run = |line: &str| {
            let finished = self.shell(line, folder).unwrap_or_else(|error| {
                *interruption.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
                Finished {
                    code: None,
                    timed_out: false,
                    stdout: String::new(),
                    stderr: String::new(),
                }
            });
            outputs
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push((format!("`{line}`"), tail(&finished)));
            finished
        };
        let own = &self.inputs.commands;
        let commands = verify::Commands {
            test: own.test.as_deref(),
            lint: own.lint.as_deref(),
            run: Some(&run),
        };
        let mut result = verify::verify_part(&plans, commands, Scope { whole, entities_only: &[] });
        // Apart, so that what other tasks built is not counted as proof of these.
        let of_earlier =
            verify::verify_part(&plans, commands, Scope { whole: &[], entities_only: earlier });
        result.findings.list.extend(of_earlier.findings.list);
        if let Some(error) = interruption.into_inner().unwrap_or_else(PoisonError::into_inner) {
            return Err(error);
        }
        let outputs = outputs.into_inner().unwrap_or_else(PoisonError::into_inner);
        let failed = result.findings.list.into_iter().map(|finding| Finding {
            output: outputs
                .iter()
                .find(|(line, _)| finding.message.contains(line))
                .map(|(_, output)| output.clone())
                .unwrap_or_default(),
            ..Finding::from(finding.at(""))
        });
        let is_manual = |what: &String| {
            self.inputs.tasks.iter().any(|task| task.work.manual_criteria.contains(what))
        };
        let unverified = result.unverified.iter().filter(|entry| {
            entry.task.as_ref().is_some_and(|task| whole.contains(task)) && !is_manual(&entry.what)
        });
        let unverified = unverified.map(|entry| {
            rules::UNVERIFIED.finding("", format!("{}: {}", entry.what, entry.reason))
        });
        let findings = failed.chain(unverified).collect();
        Ok(Verified { findings, passed: result.passed, has_run_commands: !outputs.is_empty() })
    }
}
