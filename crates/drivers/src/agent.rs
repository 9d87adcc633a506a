//! The driver that starts an agent command for each request.

use std::process::Command;
use std::time::Duration;

use gatewright_source::describe_io;
use gatewright_workflow::{Request, Spent};

use crate::failure::{Failure, Retry};
use crate::presets::Preset;
use crate::process::{self, End};

pub(crate) enum Agent {
    /// A line for the shell, which gets the request as JSON.
    Line(String),
    Preset(Box<Preset>),
}

impl Agent {
    pub fn call(
        &self,
        run: &str,
        request: &Request,
        timeout: Duration,
        spent: &mut Spent,
    ) -> Result<String, Failure> {
        let cannot_start = |error: std::io::Error| {
            Failure::new(format!("cannot be started: {}", describe_io(&error)))
                .hint("check that it is installed and on PATH")
        };
        let mut _empty_folder = None;
        let (mut command, input) = match self {
            Self::Line(line) => (process::shell(line), format!("{}\n", serde_json::json!(request))),
            Self::Preset(preset) => {
                // Start in an empty folder, since coding agents load the hooks and servers of the folder
                // that they start in.
                let folder =
                    _empty_folder.insert(tempfile::tempdir().map_err(cannot_start)?).path();
                (from_preset(preset, request, folder).map_err(cannot_start)?, request.as_prompt())
            }
        };
        command.env("GATEWRIGHT_RUN", run).env("GATEWRIGHT_REQUEST", &request.id);
        let output = process::run(command, &input, timeout).map_err(cannot_start)?;
        let answer = match self {
            Self::Line(_) => Ok(output.stdout.clone()),
            Self::Preset(preset) => preset.read(&output.stdout, spent),
        };
        let said =
            [&output.stderr, &output.stdout].into_iter().find(|text| !text.trim().is_empty());
        let failure = |cause: String| Failure::new(cause).saying(said.map_or("", String::as_str));
        Err(match (output.end, answer) {
            (End::Interrupted, _) => Failure::new("interrupted"),
            (End::TimedOut, _) => Failure::timed_out(timeout),
            (End::Flooded, _) => Failure::too_large(),
            (_, Err(said)) => {
                Failure::new("reported a failure").saying(&said).retry(Retry::IfWaiting)
            }
            (End::Exited(Some(0)), Ok(answer)) if !answer.trim().is_empty() => return Ok(answer),
            (End::Exited(Some(0)), _) => failure("gave an empty answer".into()),
            // The shell's codes for a command that it cannot find or start.
            (End::Exited(Some(code @ (126 | 127))), _) => {
                failure(format!("exited with code {code}"))
            }
            (End::Exited(Some(code)), _) => {
                failure(format!("exited with code {code}")).retry(Retry::IfWaiting)
            }
            (End::Exited(None), _) => {
                failure("was ended by a signal".into()).retry(Retry::IfWaiting)
            }
        })
    }
}

fn from_preset(
    preset: &Preset,
    request: &Request,
    folder: &std::path::Path,
) -> std::io::Result<Command> {
    let (schema, file) = (request.answer_schema.to_string(), folder.join("answer-schema.json"));
    std::fs::write(&file, &schema)?;
    let mut words = (preset.command.iter()).map(|word| {
        word.replace("{schema_file}", &file.to_string_lossy()).replace("{schema}", &schema)
    });
    let mut command = Command::new(words.next().unwrap_or_default());
    // Some agents work in `$PWD`, wherever they are started.
    command.args(words).current_dir(folder).env("PWD", folder);
    Ok(command)
}
