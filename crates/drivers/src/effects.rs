//! Carries out the effects that need no agent and no person.

use std::time::Duration;
use std::{fs, io};

use gatewright_source::Error;
use gatewright_source::files::{Disk, INPUT_LIMIT, read_text};
use gatewright_workflow::{Effect, EffectResult, Finished, Project, Snapshot};
use serde_json::Value;

use crate::process::{self, End};
use crate::secrets::Secrets;
use crate::write::write;

pub(crate) fn settle(
    root: &str,
    effect: &Effect,
    perform: impl FnOnce(&Value) -> Result<Value, Error>,
) -> Result<EffectResult, Error> {
    match effect {
        Effect::Ask(request) => Err(Error::new(&request.id, "a request needs an answer")),
        Effect::Job { job } => perform(job).map(|result| EffectResult::Job { result }),
        Effect::Read { paths } => {
            let files = paths.iter().map(|file| snapshot(root, file)).collect::<Result<_, _>>()?;
            Ok(EffectResult::Read { files })
        }
        Effect::Write(changes) => {
            write(root, changes).map(|written| EffectResult::Write { written })
        }
    }
}

/// Runs a line in the shell, outside any run. A failure to start shows as its output.
pub fn run_line(line: &str, folder: &str, timeout_seconds: u64) -> Finished {
    let failed = |error: Error| Finished {
        code: None,
        timed_out: false,
        stdout: String::new(),
        stderr: error.to_string(),
    };
    let mut shell = process::shell(line);
    process::leave_repository(&mut shell);
    shell.current_dir(folder);
    let name = shell.get_program().to_string_lossy().into_owned();
    process::run(shell, "", Duration::from_secs(timeout_seconds))
        .map_err(|error| Error::io(format!("{folder}: {name}"), &error))
        .and_then(|output| finished(&name, output))
        .unwrap_or_else(failed)
}

pub(crate) fn resolve(root: &str, file: &str) -> String {
    Project { files: &Disk, root, run: "" }.absolute(file)
}

pub(crate) fn snapshot(root: &str, file: &str) -> Result<Snapshot, Error> {
    let absolute = resolve(root, file);
    let text = match fs::metadata(&absolute) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        _ => Some(read_text(&Disk, &absolute, INPUT_LIMIT)?.verbatim()),
    };
    Ok(Snapshot { path: file.to_owned(), text })
}

pub(crate) fn finished(name: &str, output: process::Output) -> Result<Finished, Error> {
    let secrets = Secrets::of_environment(None);
    let code = match output.end {
        End::Interrupted => return Err(Error::new(name, "interrupted")),
        End::Exited(code) => code,
        End::TimedOut | End::Flooded => None,
    };
    Ok(Finished {
        code,
        timed_out: output.end == End::TimedOut,
        stdout: secrets.mask(&output.stdout),
        stderr: secrets.mask(&output.stderr),
    })
}
