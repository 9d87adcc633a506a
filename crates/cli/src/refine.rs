//! `gatewright refine`.

use clap::Args;
use gatewright_drivers::Run;
use gatewright_engine::Environment;
use gatewright_engine::refinement::{self, Order};
use gatewright_refine::workflow::report::{Outcome, Report};
use gatewright_refine::workflow::{Assignment, CONCLUSION, Conclusion, NAME};
use gatewright_source::Error;
use gatewright_workflow::State;
use serde_json::json;

use crate::arguments::{DataFormat, RunFormat};
use crate::driver::DriverFlags;
use crate::{Exit, console, workflow};

#[derive(Args)]
pub struct Arguments {
    /// Skills, or folders of them
    #[arg(required = true, value_name = "SKILL")]
    skills: Vec<String>,
    /// Use no model: only the findings of `check` and their safe fixes
    #[arg(long, conflicts_with_all = ["agent_command", "agent", "endpoint"])]
    mechanical: bool,
    /// Apply the result, if the originals have not changed meanwhile
    #[arg(long)]
    write: bool,
    /// The most rounds of edits for each skill [default: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    max_iterations: Option<u16>,
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: RunFormat,
    #[command(flatten)]
    driver: DriverFlags,
}

pub fn run(environment: Environment<'_>, arguments: Arguments) -> Result<Exit, Error> {
    let Arguments { skills, mechanical, write, max_iterations, format, driver } = arguments;
    let driver = if mechanical { None } else { driver.resolve()? };
    if write {
        finish_interrupted_writes(environment)?;
    }
    let order = Order {
        paths: skills,
        is_mechanical: mechanical,
        write,
        max_iterations: max_iterations.map(usize::from),
    };
    let Some(assignment) = refinement::gather(environment, &order)? else {
        console::note("Nothing to refine: found no SKILL.md.");
        if format == RunFormat::Json {
            console::print_json(
                &json!({"schema": gatewright_engine::SCHEMA, "run": "", "status": "done", "outcome": null, "requests": []}),
            )?;
        }
        return Ok(Exit::Passed);
    };
    let inputs = match previewed(environment, &assignment) {
        Some(conclusion) => Assignment { previewed: Some(conclusion), ..assignment },
        None => assignment,
    };
    let mut run = workflow::start_or_resume(environment, NAME, json!(inputs))?;
    match format.plain() {
        Some(format) => workflow::proceed(environment, run, driver, format),
        None => {
            let stop = workflow::advance(&mut run, driver, DataFormat::Json)?;
            workflow::conclude(stop, show_page(&run.state()?)?)
        }
    }
}

pub fn show_page(state: &State) -> Result<Exit, Error> {
    let run = &state.run;
    match Report::within(&state.standing) {
        Some(report) => console::print_exactly(&gatewright_report::html::refinement(run, &report))?,
        None if state.workflow == NAME => console::note(&format!(
            "{run} has not ended. Go on with `gatewright next {run}`; then `gatewright status {run} --format html` gives the page."
        )),
        None => {
            return Err(
                Error::new(run, "only a refinement has a page").hint("use --format text or json")
            );
        }
    }
    Ok(workflow::exit_of(state))
}

/// What an earlier run made of these very files, so that `--write` applies the diff that was seen.
fn previewed(environment: Environment<'_>, assignment: &Assignment) -> Option<Conclusion> {
    let inputs = json!(Assignment { write: false, ..assignment.clone() });
    let is_wanted = assignment.write && !assignment.is_mechanical;
    let run = is_wanted.then(|| workflow::runs(environment).find(NAME, &inputs))??;
    let conclusion: Conclusion = run.verdict(CONCLUSION)?;
    (!conclusion.changes.is_empty() && conclusion.report.outcome != Outcome::Abandoned).then(|| {
        console::note(&format!("Applying the result of {}.", run.id));
        conclusion
    })
}

/// A write that a kill cut short has left a skill half changed, which is no ground to start from.
fn finish_interrupted_writes(environment: Environment<'_>) -> Result<(), Error> {
    for mut run in workflow::runs(environment).of(NAME).filter(Run::is_replacing_files) {
        console::note(&format!("Finishing the write of {}, which was cut short.", run.id));
        run.advance()?;
    }
    Ok(())
}
