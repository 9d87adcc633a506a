//! `gatewright init`.

use gatewright_commands::Exit;
use gatewright_engine::{Environment, config, hosts};
use gatewright_source::Error;

use crate::console;

pub fn run(environment: Environment<'_>, hosts: &[String]) -> Result<Exit, Error> {
    if hosts.is_empty() || !config::exists(environment) {
        let proposal = config::init(environment, &is_installed)?;
        for warning in &proposal.warnings {
            console::note(&format!("warning: {warning}"));
        }
        let mut said = format!("Wrote {}.\n", config::FILE_NAME);
        said.extend(proposal.choices.iter().map(|choice| format!("  {choice}\n")));
        if !proposal.has_test {
            said += "No test command was chosen. Before `run`, set `test` under [commands].\n";
        }
        console::print(&said)?;
    }
    for host in hosts {
        for (file, is_new) in hosts::install(environment, host)? {
            console::print(&if is_new {
                format!("Wrote {file}.\n")
            } else {
                format!("{file} is up to date.\n")
            })?;
        }
    }
    Ok(Exit::Passed)
}

fn is_installed(program: &str) -> bool {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat"] } else { &[""] };
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| {
        endings.iter().any(|ending| folder.join(format!("{program}{ending}")).is_file())
    })
}
