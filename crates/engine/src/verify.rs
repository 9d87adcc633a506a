//! `verify`, as a part of a run of `check`.

use gatewright_findings::Findings;
use gatewright_plan::Plans;
use gatewright_plan::verify::{Commands, verify};
use gatewright_workflow::Finished;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Environment;
use crate::config::Config;

/// Runs a line in a folder, for at most so many seconds.
pub type Runner = fn(&str, &str, u64) -> Finished;

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// With its timeout. Without one, no command is run.
    pub runner: Option<(Runner, u64)>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Summary {
    /// The entities, fields, relationships and criteria that hold.
    pub verified: usize,
    /// What could not be checked. It has neither passed nor failed.
    pub unverified: Vec<Unverified>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Unverified {
    pub path: String,
    pub line: usize,
    pub task: Option<String>,
    pub what: String,
    pub reason: String,
}

pub(crate) fn run(
    environment: Environment<'_>,
    plans: &Plans<'_>,
    config: &Config,
    options: Options,
    summary: &mut Summary,
) -> Findings {
    let folder = plans.code_root();
    let run =
        options.runner.map(|(runner, seconds)| move |line: &str| runner(line, folder, seconds));
    let commands = Commands {
        test: config.commands.test.as_deref(),
        lint: config.commands.lint.as_deref(),
        run: run.as_ref().map(|run| run as _),
    };
    let result = verify(plans, commands);
    summary.verified += result.passed;
    summary.unverified.extend(result.unverified.into_iter().map(|entry| {
        Unverified {
            path: environment.show(&entry.place.path),
            line: plans
                .text(&entry.place.path)
                .map_or(1, |text| text.line_number(entry.place.span.start())),
            task: entry.task,
            what: entry.what,
            reason: entry.reason,
        }
    }));
    result.findings
}
