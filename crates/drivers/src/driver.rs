//! Who answers a run's requests: an agent command or a model's API.

use std::time::Duration;

use gatewright_source::text::shorten;
use gatewright_workflow::{Request, Spent};

use crate::agent::Agent;
use crate::failure::Failure;
use crate::http::Endpoint;
use crate::pace::UserLimits;
use crate::secrets::Secrets;

pub struct Driver {
    pub(crate) name: String,
    pub(crate) transport: Transport,
    pub(crate) choices: UserLimits,
    pub(crate) secrets: Secrets,
}

pub(crate) enum Transport {
    Agent(Agent),
    Http(Endpoint),
}

impl Driver {
    pub(crate) fn ask(
        &self,
        run: &str,
        request: &Request,
        timeout: Duration,
        spent: &mut Spent,
    ) -> Result<String, Failure> {
        let answer = match &self.transport {
            Transport::Agent(agent) => agent.call(run, request, timeout, spent),
            Transport::Http(endpoint) => endpoint.call(request, timeout, spent),
        };
        answer.map(|answer| self.secrets.mask(&answer))
    }

    /// How the journal names it beside an answer.
    pub(crate) fn kind(&self) -> &'static str {
        match self.transport {
            Transport::Agent(_) => "command",
            Transport::Http(_) => "http",
        }
    }

    pub(crate) fn describe(&self, failure: &Failure) -> String {
        // Mask before shortening, since a cut could split a key. Keep the end of a program's output,
        // where the error is.
        let said = self.secrets.mask(&failure.said);
        let from = match self.transport {
            Transport::Agent(_) => said.len().saturating_sub(300),
            Transport::Http(_) => 0,
        };
        match shorten(&said[said.ceil_char_boundary(from)..], 300) {
            said if said.is_empty() => failure.cause.clone(),
            said => format!("{}: {said}", failure.cause),
        }
    }
}
