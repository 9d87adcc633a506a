//! `gatewright hook`. Hosts take exit code 2 as an order to block, so its only failure is 1.

use std::panic::catch_unwind;
use std::process::ExitCode;

use gatewright_commands::Exit;
use gatewright_commands::hook::Output;
use gatewright_source::Error;

use crate::console;

pub fn is_asked_for() -> bool {
    std::env::args_os().nth(1).is_some_and(|word| word == "hook")
}

/// Whatever goes wrong in `run`, a panic too, ends in the code that hosts show and do not act on.
pub fn never_blocking(run: fn() -> Result<Exit, Error>) -> ExitCode {
    match catch_unwind(|| run().inspect_err(console::error)) {
        Ok(Ok(Exit::Passed)) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

pub fn show(Output { answer, log }: Output) -> Result<Exit, Error> {
    log.lines().for_each(console::note);
    match answer {
        Some(answer) => console::print_exactly(&format!("{answer}\n")).map(|()| Exit::Passed),
        None => Ok(Exit::of(false, !log.is_empty())),
    }
}
