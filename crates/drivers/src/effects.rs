//! Carries out the effects that need no agent and no person.

use std::time::Duration;
use std::{fs, io};

use gatewright_source::files::{Disk, Files, INPUT_LIMIT, read_text};
use gatewright_source::write::{self, Change, STAGED_PREFIX};
use gatewright_source::{Error, path};
use gatewright_workflow::{Command, Effect, EffectResult, Finished, Project, Snapshot, Write};
use serde_json::Value;

use crate::process::{self, End};
use crate::replace::replace_files;
use crate::secrets::Secrets;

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
        Effect::Replace { files } => {
            replace_files(root, files).map(|written| EffectResult::Write { written })
        }
        Effect::Command(command) => {
            finish(root, process::shell(&command.words), command).map(EffectResult::Finished)
        }
        Effect::Git(command) => {
            let mut git = std::process::Command::new("git");
            git.args(&command.words).env("GIT_TERMINAL_PROMPT", "0");
            finish(root, git, command).map(EffectResult::Finished)
        }
    }
}

/// Runs a line in the shell, outside any run. A failure to start shows as its output.
pub fn run_line(line: &str, folder: &str, timeout_seconds: u64) -> Finished {
    let command = Command {
        words: (),
        folder: folder.into(),
        input: String::new(),
        environment: Default::default(),
        timeout_seconds,
    };
    let failed = |error: Error| Finished {
        code: None,
        timed_out: false,
        stdout: String::new(),
        stderr: error.to_string(),
    };
    finish(folder, process::shell(line), &command).unwrap_or_else(failed)
}

pub(crate) fn resolve(root: &str, file: &str) -> String {
    Project { files: &Disk, root, run: "" }.absolute(file)
}

fn snapshot(root: &str, file: &str) -> Result<Snapshot, Error> {
    let absolute = resolve(root, file);
    let text = match fs::metadata(&absolute) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        _ => Some(read_text(&Disk, &absolute, INPUT_LIMIT)?.verbatim()),
    };
    Ok(Snapshot { path: file.to_owned(), text })
}

fn write(root: &str, wanted: &Write) -> Result<bool, Error> {
    let folder = resolve(root, &wanted.folder);
    let (real, _) = (write::make_folder(&folder).and_then(|()| Disk.real(&folder)))
        .map_err(|error| Error::io(&folder, &error))?;
    let lock = write::lock(&real)?;
    for earlier in &wanted.unchanged {
        let now = snapshot(root, &earlier.path)?;
        let is_at = |name: &str| path::join(&folder, name) == resolve(root, &earlier.path);
        // A write that a kill cut short has made some of its own changes already.
        let is_own_change = match &now.text {
            Some(text) => wanted
                .files
                .iter()
                .any(|file| is_at(&file.name) && file.text.trim_start_matches('\u{feff}') == text),
            None => wanted.remove.iter().any(|name| is_at(name)),
        };
        if now != *earlier && !is_own_change {
            return Ok(false);
        }
    }
    remove_from(&real, |name| {
        wanted.remove.iter().any(|unwanted| unwanted == name) || is_left_by_a_kill(name)
    })?;
    let mut changes = Vec::new();
    for file in &wanted.files {
        let named = path::join(&real, &file.name);
        let (path, before) = match Disk.real(&named) {
            Ok((target, gatewright_source::files::Kind::File)) => {
                let before = fs::read(&target).map_err(|error| Error::io(&named, &error))?;
                (target, Some(before))
            }
            Ok(_) => return Err(Error::new(named, "not a regular file")),
            Err(_) => (named, None),
        };
        if before.as_deref() != Some(file.text.as_bytes()) {
            changes.push(Change { path, before, after: file.text.clone().into_bytes() });
        }
    }
    write::write_locked(&lock, &changes).map(|()| true)
}

pub(crate) fn is_left_by_a_kill(name: &str) -> bool {
    name.strip_prefix(STAGED_PREFIX).is_some_and(|rest| rest.len() == 6)
}

pub(crate) fn remove_from(folder: &str, is_unwanted: impl Fn(&str) -> bool) -> Result<(), Error> {
    let listing = Disk.list(folder).map_err(|error| Error::io(folder, &error))?;
    for entry in listing.iter().filter(|entry| is_unwanted(&entry.name)) {
        let file = path::join(folder, &entry.name);
        fs::remove_file(&file).map_err(|error| Error::io(&file, &error))?;
    }
    Ok(())
}

fn finish<Words>(
    root: &str,
    mut program: std::process::Command,
    command: &Command<Words>,
) -> Result<Finished, Error> {
    process::leave_repository(&mut program);
    let folder = resolve(root, &command.folder);
    program.current_dir(&folder).envs(&command.environment);
    let name = program.get_program().to_string_lossy().into_owned();
    let output =
        process::run(program, &command.input, Duration::from_secs(command.timeout_seconds))
            .map_err(|error| Error::io(format!("{folder}: {name}"), &error))?;
    finished(&name, output)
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
