//! `gatewright plan new`.

use clap::Args;
use gatewright_engine::Environment;
use gatewright_engine::assignment::{self, Order, Refusal};
use gatewright_plan::architect::NAME;
use gatewright_source::Error;

use crate::arguments::DataFormat;
use crate::driver::DriverFlags;
use crate::plan::Companions;
use crate::{Exit, console, preflight, workflow};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Companions,
    /// The plan to write [default: plan.json, or phase-N.plan.json]
    #[arg(long, value_name = "FILE")]
    out: Option<String>,
    /// Plan one phase of a large spec; the earlier ones are found beside the output
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..1000))]
    phase: Option<u32>,
    /// An approved preflight, whose criteria the plan must cover
    #[arg(long, value_name = "SLUG")]
    preflight: Option<String>,
    /// A refined quality profile, or its product's folder
    #[arg(long, value_name = "PATH")]
    profile: Option<String>,
    /// The estimated tokens of context; specs and defects are never cut
    #[arg(long, value_name = "TOKENS", default_value_t = 40_000)]
    budget: usize,
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: DataFormat,
    #[command(flatten)]
    driver: DriverFlags,
}

pub fn run(environment: Environment<'_>, arguments: Arguments) -> Result<Exit, Error> {
    let Arguments { inputs, out, phase, preflight, profile, budget, format, driver } = arguments;
    let preflight =
        preflight.map(|named| preflight::locate(environment, &named, None)).transpose()?;
    let order =
        Order { inputs: inputs.into(), out, phase, preflight, profile, context_tokens: budget };
    let assignment = match assignment::gather(environment, &order) {
        Ok(assignment) => assignment,
        Err(Refusal::Input(error)) => return Err(error),
        Err(Refusal::Gate(error)) => {
            console::error(&environment.show_error(error));
            return Ok(Exit::GateFailed);
        }
    };
    let driver = driver.resolve()?;
    let mut run = workflow::start_or_resume(environment, NAME, serde_json::json!(assignment))?;
    let requests = run.advance()?.requests;
    let cut =
        requests.iter().filter_map(|request| request.context.get("left_out")?.as_array()).flatten();
    let cut: Vec<&str> = cut.filter_map(|part| part.as_str()).collect();
    if !cut.is_empty() {
        console::note(&format!("note: left out to fit --budget {budget}: {}", cut.join(", ")));
    }
    workflow::proceed(environment, run, driver, format)
}
