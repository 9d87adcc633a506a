//! The `gatewright` binary: the only crate that prints or exits.

mod arguments;
mod board;
mod build;
mod check;
mod code;
mod console;
mod driver;
mod init;
mod input;
mod lsp;
mod mcp;
mod plan;
mod plan_new;
mod preflight;
mod profile;
mod reference;
mod refine;
mod reports;
mod terminal;
mod workflow;

use std::process::ExitCode;
use std::time::SystemTime;

use arguments::{Arguments, Command};
use clap::Parser;
use gatewright_engine::Environment;
use gatewright_source::Error;
use gatewright_source::files::{Disk, Files};

/// Parsing allocates often, and the system's allocator took a tenth of the run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Passed = 0,
    GateFailed = 1,
    BadInput = 2,
    Waiting = 3,
}

impl Exit {
    fn of(has_bad_input: bool, has_failed: bool) -> Self {
        match (has_bad_input, has_failed) {
            (true, _) => Self::BadInput,
            (_, true) => Self::GateFailed,
            _ => Self::Passed,
        }
    }
}

fn main() -> ExitCode {
    let exit = run(Arguments::parse().command).unwrap_or_else(|error| {
        console::error(&error);
        Exit::BadInput
    });
    ExitCode::from(exit as u8)
}

fn run(command: Command) -> Result<Exit, Error> {
    let (working_folder, _) =
        Disk.real(".").map_err(|error| Error::io("the working folder", &error))?;
    let now = jiff::Timestamp::try_from(SystemTime::now()).unwrap_or_default();
    let today = jiff::tz::Offset::UTC.to_datetime(now).date();
    let environment = Environment { files: &Disk, working_folder: &working_folder, today };
    match command {
        Command::Check(arguments) => check::run(environment, arguments),
        Command::Readiness { path, format } => reports::readiness(environment, &path, format),
        Command::Tokens { paths, format } => reports::tokens(environment, &paths, format),
        Command::Plan(command) => plan::run(environment, command),
        Command::Rules { format } => reference::rules(format),
        Command::Explain { rule, format } => reference::explain(&rule, format),
        Command::Schema { name } => reference::schema(name),
        Command::Completions { shell } => reference::completions(shell),
        Command::Init { host } => init::run(environment, &host),
        Command::Preflight(arguments) => preflight::run(environment, arguments),
        Command::Profile(arguments) => profile::run(environment, arguments),
        Command::Refine(arguments) => {
            refine::run(environment, arguments).map_err(|error| environment.show_error(error))
        }
        Command::Run(arguments) => {
            build::run(environment, arguments).map_err(|error| environment.show_error(error))
        }
        Command::Trace { paths, root, format } => reports::trace(environment, &paths, root, format),
        Command::Mcp => mcp::serve(environment),
        Command::Lsp { .. } => lsp::serve(environment),
        Command::Man => reference::manual(),
        Command::Map(arguments) => code::map(environment, arguments),
        Command::Verify(arguments) => code::verify(environment, arguments),
        Command::Workflow(command) => workflow::run(environment, command),
    }
}
