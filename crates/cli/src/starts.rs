//! Prints the commands that start a workflow.

use gatewright_commands::formats::{DataFormat, RunFormat};
use gatewright_commands::plan::{Unfit, in_one_line};
use gatewright_commands::{Context, Exit, plan_new, preflight, refine, run};
use gatewright_engine::architect_inputs::Refusal;
use gatewright_engine::{Environment, SCHEMA, preflights};
use gatewright_findings::Severity;
use gatewright_report::escape::terminal;
use gatewright_report::{self as report, View};
use gatewright_source::Error;
use serde_json::json;

use crate::{console, workflow};

pub fn preflight(context: Context<'_>, command: preflight::Preflight) -> Result<Exit, Error> {
    let (environment, format) = (context.environment, command.format);
    if let Some(preflight::Command::Gate { slug, out, format }) = command.command {
        return gate(environment, &preflight::locate(environment, &slug, out)?, format);
    }
    preflight::start(context, command)
        .and_then(|started| workflow::proceed(environment, started, format))
        .map_err(|error| environment.show_error(error))
}

fn gate(environment: Environment<'_>, folder: &str, format: DataFormat) -> Result<Exit, Error> {
    let gate = preflights::gate(environment, folder)?;
    let view = View { report: &gate.report, min_severity: Severity::High, unfolded: false };
    let has_faults =
        gate.report.findings.iter().any(|finding| finding.severity >= view.min_severity);
    let findings = if has_faults { report::text::render(&view) } else { String::new() };
    let verdict = if gate.passed { "passes" } else { "does not pass" };
    match format {
        DataFormat::Text => console::print(&format!(
            "{findings}{} {verdict}: {}.\n",
            terminal(&gate.path),
            gate.reason
        )),
        DataFormat::Json => console::print_json(&gate),
    }?;
    Ok(Exit::of(false, !gate.passed))
}

pub fn plan(context: Context<'_>, command: plan_new::PlanNew) -> Result<Exit, Error> {
    let (environment, format) = (context.environment, command.format);
    match plan_new::start(context, command) {
        Ok(started) => workflow::proceed(environment, started, format),
        Err(Refusal::Input(error)) => Err(error),
        Err(Refusal::Gate(error)) => {
            console::error(&environment.show_error(error));
            Ok(Exit::GateFailed)
        }
    }
}

pub fn refine(context: Context<'_>, command: refine::Refine) -> Result<Exit, Error> {
    let format = command.format;
    let Some(mut started) = refine::start(context, command)? else {
        if format == RunFormat::Json {
            console::print_json(
                &json!({"schema": SCHEMA, "run": "", "status": "done", "outcome": null, "requests": []}),
            )?;
        }
        return Ok(Exit::Passed);
    };
    if let Some(format) = format.plain() {
        return workflow::proceed(context.environment, started, format);
    }
    let stop = workflow::advance(&mut started.run, started.driver, DataFormat::Json)?;
    workflow::conclude(stop, workflow::show_page(&started.run.state()?)?)
}

pub fn run(context: Context<'_>, command: run::RunPlan) -> Result<Exit, Error> {
    let format = command.format;
    match run::start(context, command)? {
        Ok(started) => workflow::proceed(context.environment, started, format),
        Err(unfit) => refuse(unfit, Some(format)),
    }
}

/// With no `format`, standard output is left alone.
pub fn refuse(Unfit { report, error }: Unfit, format: Option<DataFormat>) -> Result<Exit, Error> {
    match format {
        None => report.findings.iter().for_each(|finding| console::note(&in_one_line(finding))),
        Some(DataFormat::Text) => console::print(&report::text::render(&View {
            report: &report,
            min_severity: Severity::Low,
            unfolded: false,
        }))?,
        Some(DataFormat::Json) => console::print_json(&json!({
            "schema": SCHEMA, "run": "", "status": "stopped", "outcome": "refused", "requests": [], "tasks": [], "findings": report.findings,
        }))?,
    }
    console::error(&error);
    Ok(Exit::GateFailed)
}
