//! The flags that choose who answers a workflow's requests.

use clap::Args;
use gatewright_drivers::Driver;
use gatewright_drivers::settings::{Api, Settings};
use gatewright_source::Error;

#[derive(Args, Default)]
#[command(next_help_heading = "Who answers (by default whoever calls `submit`)")]
pub struct DriverFlags {
    /// A shell command that reads a request as JSON and prints the answer; under `run`, it reads a brief and edits files
    #[arg(long, value_name = "CMD", group = "driver")]
    agent_command: Option<String>,
    /// A coding agent: claude, codex, gemini, opencode, or a preset of your own
    #[arg(long, value_name = "NAME", group = "driver")]
    agent: Option<String>,
    /// A model server's address, such as http://127.0.0.1:8080/v1
    #[arg(long, value_name = "URL", group = "driver")]
    endpoint: Option<String>,
    /// The model to ask at the endpoint
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// The endpoint's API [default: openai]
    #[arg(long, value_parser = ["openai", "anthropic"])]
    api: Option<String>,
    /// The environment variable that holds the endpoint's key
    #[arg(long, value_name = "NAME")]
    api_key_env: Option<String>,
    /// The longest answer to ask the endpoint for [default: 16000, doubled once if cut off]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_tokens: Option<u64>,
    /// The time that one call may take [default: 600; for a task, 1800]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: Option<u64>,
    /// The calls that the whole run may make [default: 40; under `run`, no limit]
    #[arg(long, value_name = "N")]
    max_calls: Option<u64>,
    /// The time that the whole run's calls and pauses may take [default: 3600; under `run`, no limit]
    #[arg(long, value_name = "SECONDS")]
    max_time: Option<u64>,
    /// When the agent or server cannot work at present, try again with growing pauses, up to --max-time [under `run` without it, for 6 hours]
    #[arg(long)]
    wait: bool,
    /// Use no driver, whatever your config says
    #[arg(long, group = "driver")]
    no_driver: bool,
}

impl DriverFlags {
    pub fn resolve(self) -> Result<Option<Driver>, Error> {
        let Self {
            agent_command,
            agent,
            endpoint,
            model,
            api,
            api_key_env,
            max_tokens,
            timeout,
            max_calls,
            max_time,
            wait,
            no_driver,
        } = self;
        let api = api.map(|name| if name == "anthropic" { Api::Anthropic } else { Api::Openai });
        let settings = Settings {
            agent_command,
            agent,
            endpoint,
            model,
            api,
            api_key_env,
            max_tokens,
            timeout,
            max_calls,
            max_time,
            wait,
        };
        if no_driver { Ok(None) } else { settings.into_driver() }
    }
}
