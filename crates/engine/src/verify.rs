//! `verify`, as a part of a run of `check`.

use gatewright_findings::Findings;
use gatewright_plan::Plans;
use gatewright_plan::verify::{Commands, folder_for, verify};
use gatewright_source::path;
use gatewright_workflow::Finished;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Environment;
use crate::project::Project;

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
    Project { config, root: project_root, .. }: &Project,
    options: Options,
    summary: &mut Summary,
) -> Findings {
    let (top, exists) = (plans.code_root(), |file: &str| environment.files.real(file).is_ok());
    // `--root` may name another checkout of the project, which has the config in the same place.
    let beside_config = match path::is_within(&config.folder, top) {
        true => config.folder.clone(),
        false => path::join(top, path::below(&config.folder, project_root).unwrap_or("")),
    };
    let folder = |line: &str| folder_for(line, top, &beside_config, exists);
    let run = (options.runner)
        .map(|(runner, seconds)| move |line: &str| runner(line, folder(line), seconds));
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
