//! An agent command that edits files, for `run`.

use std::process::Command;
use std::time::Duration;

use gatewright_source::Error;
use gatewright_workflow::{Finished, Spent};
use serde_json::Value;

use crate::agent::Agent;
use crate::drive::Reply;
use crate::driver::Transport;
use crate::failure::{Failure, Retry};
use crate::{Checks, Driver, JobFolder, process};

/// Runs the agent for one request, and counts what it spends.
pub struct Builder<'a> {
    agent: &'a Agent,
    timeout: Duration,
    spent: &'a mut Spent,
    has_timed_out: bool,
}

pub struct BuildOrder<'a> {
    pub folder: &'a str,
    pub brief: &'a str,
    /// A real model's name, if the task has one and not only a tier.
    pub model: Option<&'a str>,
    pub environment: &'a [(&'a str, &'a str)],
    pub checks: Checks<'a>,
}

pub enum Built {
    Answer(Value),
    /// The agent failed and changed nothing, as at a usage limit. The request stays open.
    Nothing {
        ending: String,
        said: String,
    },
}

impl Driver {
    /// Fails unless this driver can edit files.
    pub fn check_builds(&self) -> Result<(), Error> {
        self.building_agent().map(drop)
    }

    fn building_agent(&self) -> Result<&Agent, Error> {
        match &self.transport {
            Transport::Agent(Agent::Preset(preset)) if preset.build.is_empty() => {
                Err(Error::new(&self.name, "this preset has no `build` command")
                    .hint("add one, or use --agent-command"))
            }
            Transport::Agent(agent) => Ok(agent),
            Transport::Http(_) => Err(Error::new(&self.name, "a model API cannot edit files")
                .hint("use --agent or --agent-command, or --no-driver to do the tasks yourself")),
        }
    }

    /// `is_cut_short` means that `timeout` is just the time that the run has left, so the agent is not
    /// blamed for a timeout.
    pub(crate) fn build(
        &self,
        timeout: Duration,
        is_cut_short: bool,
        spent: &mut Spent,
        answer: impl FnOnce(&mut Builder<'_>) -> Result<Built, Error>,
    ) -> Result<Reply, Error> {
        let mut builder =
            Builder { agent: self.building_agent()?, timeout, spent, has_timed_out: false };
        Ok(match answer(&mut builder)? {
            _ if builder.has_timed_out && is_cut_short => Err(Failure::timed_out(timeout)),
            Built::Answer(answer) => Ok(answer.to_string()),
            Built::Nothing { ending, said } => {
                let failure = Failure::new(format!("{ending} and changed nothing")).saying(&said);
                Err(failure.hint("no attempt was spent").retry(Retry::IfWaiting))
            }
        })
    }
}

impl Builder<'_> {
    /// `stdout` is the agent's own words, out of whatever its preset wraps them in.
    pub fn build(
        &mut self,
        job_folder: &JobFolder,
        order: &BuildOrder<'_>,
    ) -> Result<Finished, Error> {
        let (mut command, preset) = match self.agent {
            Agent::Line(line) => (process::shell(line), None),
            Agent::Preset(preset) => {
                let mut command = Command::new(&preset.build[0]);
                let model = preset.model_flag.iter().zip(order.model);
                command.args(&preset.build[1..]).envs(&preset.build_environment);
                command.args(model.map(|(flag, model)| format!("{flag}={model}")));
                (command, Some(preset))
            }
        };
        command.envs(order.environment.iter().copied());
        let mut brief = order.brief.to_owned();
        if preset.is_some_and(|preset| preset.named_checks) {
            brief += &order.checks.offer(job_folder, &mut command)?;
        }
        let mut finished = job_folder.run(command, order.folder, &brief, self.timeout)?;
        self.has_timed_out = finished.timed_out;
        match preset.map(|preset| preset.read(&finished.stdout, self.spent)) {
            // A program that fails early may not get as far as its usual format.
            Some(Ok(said)) if said.is_empty() && finished.code != Some(0) => {}
            Some(Ok(said)) => finished.stdout = said,
            Some(Err(said)) => {
                finished =
                    Finished { code: Some(1), stdout: said, stderr: String::new(), ..finished }
            }
            None => {}
        }
        Ok(finished)
    }
}
