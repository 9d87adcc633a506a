//! `verify`, as a family of checks.

pub mod evidence;
mod on_base;

use std::sync::{Arc, OnceLock};

use gatewright_findings::suppression::Suppression;
use gatewright_findings::{Active, Findings};
use gatewright_plan::Plans;
use gatewright_plan::verify::{Before, Commands, folder_for, verify};
use gatewright_runner::scratch::Original;
use gatewright_source::walk::Skipped;
use gatewright_source::{Text, path};
use gatewright_workflow::Finished;
use schemars::JsonSchema;
use serde::Serialize;

use self::evidence::TaskEvidence;
use crate::Report;
use crate::contents::Survey;
use crate::families::Family;
use crate::project::Project;

/// Runs a line in a folder, for at most so many seconds.
pub type Runner = fn(&str, &str, u64) -> Finished;

#[derive(Debug, Clone)]
pub struct Options {
    /// The base, in place of the plan's own. The change since then is reviewed too.
    pub since: Option<String>,
    /// With its timeout. Without one, no command is run.
    pub runner: Option<(Runner, u64)>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Summary {
    /// The revision that the code was compared with.
    pub base: Option<String>,
    /// Why a contract could be compared with none, so that it shows only that things exist.
    pub without_base: Option<String>,
    /// The entities, fields, relationships and criteria that hold.
    pub verified: usize,
    /// What could not be checked. It has neither passed nor failed.
    pub unverified: Vec<Unverified>,
    /// What was found of each ticked task.
    pub evidence: Vec<TaskEvidence>,
    /// The open tasks whose files and names are all there.
    pub built_but_open: Vec<TaskEvidence>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Unverified {
    pub path: String,
    pub line: usize,
    pub task: Option<String>,
    pub what: String,
    pub reason: String,
    /// The table of evidence shows it already.
    #[serde(skip)]
    pub is_a_task: bool,
}

pub(crate) struct Verification<'a> {
    survey: &'a Survey<'a>,
    plans: Plans<'a>,
    options: Options,
    summary: OnceLock<Summary>,
}

impl<'a> Verification<'a> {
    pub fn new(survey: &'a Survey<'a>, plans: Plans<'a>, options: Options) -> Self {
        Self { survey, plans, options, summary: OnceLock::new() }
    }
}

impl Family for Verification<'_> {
    /// One pass finds the faults and counts what holds, so no rule is left out of it.
    fn check(&self, _: &Active) -> Findings {
        let Self { survey: Survey { environment, project, .. }, plans, options, .. } = self;
        let Project { config, root: project_root, .. } = project;
        let (top, exists) = (plans.code_root(), |file: &str| environment.files.real(file).is_ok());
        // `--root` may name another checkout of the project, which has the config in the same place.
        let beside_config = match path::is_within(&config.folder, top) {
            true => config.folder.clone(),
            false => path::join(top, path::below(&config.folder, project_root).unwrap_or("")),
        };
        let folder = |line: &str| folder_for(line, top, &beside_config, exists);
        let run = (options.runner)
            .map(|(runner, seconds)| move |line: &str| runner(line, folder(line), seconds));
        let try_tests = |base: &str, groups: &[Vec<&str>]| {
            let commands = gatewright_runner::Commands {
                setup: config.commands.setup.clone(),
                test: config.commands.test.clone(),
                lint: None,
                timeout_seconds: options.runner.map_or(0, |(_, seconds)| seconds),
            };
            let folder = path::below(&beside_config, top).unwrap_or("");
            let tried = match exists(&path::join(top, ".git")) {
                true => on_base::try_tests(
                    &Original { root: top, base, commands: &commands, folder },
                    groups,
                )
                .map_err(|error| error.cause),
                false => Err("the code's folder is not the top of its repository".into()),
            };
            tried.unwrap_or_else(|cause| vec![Err(cause); groups.len()])
        };
        let commands = Commands {
            before: Before {
                revision: options.since.as_deref(),
                try_tests: options.runner.map(|_| &try_tests as _),
                progress: None,
            },
            test: config.commands.test.as_deref(),
            lint: config.commands.lint.as_deref(),
            run: run.as_ref().map(|run| run as _),
        };
        let result = verify(plans, commands);
        let unverified = result.unverified.into_iter().map(|entry| Unverified {
            path: environment.show(&entry.place.path),
            line: plans
                .text(&entry.place.path)
                .map_or(1, |text| text.line_number(entry.place.span.start())),
            task: entry.task,
            what: entry.what,
            reason: entry.reason,
            is_a_task: false,
        });
        let mut summary = Summary {
            base: result.base,
            without_base: result.without_base,
            verified: result.passed,
            unverified: unverified.collect(),
            ..Summary::default()
        };
        let ticks = summary.add_evidence(*environment, plans);
        self.summary.get_or_init(|| summary);
        result.findings.merged(ticks)
    }

    fn text(&self, file: &str) -> Option<&Text> {
        self.plans.text(file)
    }

    fn skipped(&self) -> &[Skipped] {
        &self.plans.skipped
    }

    fn describe(&self, survey: &Survey<'_>, report: &mut Report) {
        Family::describe(&self.plans, survey, report);
        let total = report.verification.get_or_insert_default();
        if let Some(own) = self.summary.get() {
            total.base = total.base.take().or(own.base.clone());
            total.without_base = total.without_base.take().or(own.without_base.clone());
            total.verified += own.verified;
            total.unverified.extend_from_slice(&own.unverified);
            total.evidence.extend_from_slice(&own.evidence);
            total.built_but_open.extend_from_slice(&own.built_but_open);
        }
    }

    fn suppressions(&self) -> Vec<(Arc<str>, Suppression)> {
        self.plans.suppressions()
    }
}
