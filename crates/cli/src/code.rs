//! `gatewright map` and `gatewright verify`.

use clap::Args;
use gatewright_codemap::report::MapReport;
use gatewright_engine::{Environment, Request, SkippedPath, verify};
use gatewright_plan::Inputs;
use gatewright_plan::align::Aligned;
use gatewright_plan::related::Related;
use gatewright_source::Error;
use schemars::JsonSchema;
use serde::Serialize;

use crate::arguments::{DataFormat, Reporting};
use crate::reports::Versioned;
use crate::{Exit, check, console};

#[derive(Args)]
pub struct Map {
    /// The folder of the code
    #[arg(default_value = ".")]
    path: String,
    /// Compare what this spec names with the code, and rank the specs beside it
    #[arg(long, value_name = "SPEC")]
    align: Option<String>,
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: DataFormat,
}

#[derive(Args)]
pub struct Verify {
    /// The plan's file
    plan: String,
    /// The folder of the code [default: the top of the project]
    #[arg(long, value_name = "DIR")]
    root: Option<String>,
    /// Run the project's test and lint commands, and each criterion's `command`
    #[arg(long)]
    run_commands: bool,
    /// The time that one command may take
    #[arg(long, value_name = "SECONDS", default_value_t = 1800)]
    timeout: u32,
    #[command(flatten)]
    reporting: Reporting,
}

#[derive(Serialize, JsonSchema)]
pub struct MapOutput<'m> {
    #[serde(flatten)]
    map: MapReport<'m>,
    skipped: &'m [SkippedPath],
    /// These two only under `--align`.
    #[serde(skip_serializing_if = "Option::is_none")]
    alignment: Option<&'m Vec<Aligned>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    related_specs: Option<&'m Vec<Related>>,
}

pub fn map(environment: Environment<'_>, Map { path, align, format }: Map) -> Result<Exit, Error> {
    let mapped = gatewright_engine::map::map(environment, &path, align.as_deref())?;
    match format {
        DataFormat::Text => console::print(&gatewright_report::map::text(&mapped)),
        DataFormat::Json => {
            let (ids, (alignment, related_specs)) = (
                mapped.map.ids(),
                mapped.alignment.as_ref().map(|(claims, related)| (claims, related)).unzip(),
            );
            let content = MapOutput {
                map: mapped.map.report(&ids),
                skipped: &mapped.skipped,
                alignment,
                related_specs,
            };
            console::print_json(&Versioned::of(content))
        }
    }?;
    let failures = mapped
        .skipped
        .iter()
        .filter(|skipped| skipped.failed)
        .inspect(|skipped| console::error(&Error::new(&skipped.path, &skipped.reason)));
    Ok(Exit::of(failures.count() > 0, false))
}

pub fn verify(
    environment: Environment<'_>,
    Verify { plan, root, run_commands, timeout, reporting }: Verify,
) -> Result<Exit, Error> {
    let announced: verify::Runner = |line, folder, seconds| {
        console::note(&format!("Running: {line}"));
        gatewright_drivers::run_line(line, folder, seconds)
    };
    let options = verify::Options { runner: run_commands.then_some((announced, timeout.into())) };
    let request = Request {
        paths: vec![plan],
        plan_inputs: Some(Inputs { root, ..Inputs::default() }),
        verify: Some(options),
        ..Request::default()
    };
    check::check_and_report(environment, request, &reporting)
}
