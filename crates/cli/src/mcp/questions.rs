//! A run's questions as a client's forms, and the person's replies to them.

use gatewright_drivers::{Reception, Run};
use gatewright_workflow::{Addressee, Channel, Decision, Request};
use rmcp::model::{ElicitRequestParams, InputResponses};
use serde::Deserialize;
use serde_json::{Value, json};

pub fn open(state: &Value) -> Vec<Request> {
    let requests = Vec::<Request>::deserialize(&state["requests"]).unwrap_or_default().into_iter();
    requests.filter(|request| request.addressee == Addressee::Human && !request.optional).collect()
}

pub fn form(question: &Request) -> Result<ElicitRequestParams, String> {
    let choices: Vec<&str> = question.choices.iter().map(|choice| choice.choice.as_str()).collect();
    let text =
        anstream::adapter::strip_str(&gatewright_report::run::question(question)).to_string();
    let fields = json!({
        "choice": {"type": "string", "title": "Your choice", "enum": choices},
        "detail": {"type": "string", "title": "Detail", "description": "In your own words, where the choice asks for it"},
    });
    let schema = json!({"type": "object", "properties": fields, "required": ["choice"]});
    serde_json::from_value(json!({"mode": "form", "message": text.replace("(in --detail)", "(give a detail)"), "requestedSchema": schema})).map_err(|error| error.to_string())
}

/// Gives what was wrong with each reply that could not be recorded.
pub fn record(mut run: Run, replies: &InputResponses) -> Vec<String> {
    let mut faults =
        Vec::from_iter(replies.is_empty().then(|| "The person gave no reply.".to_owned()));
    for (question, reply) in replies {
        let field = |name: &str| reply["content"][name].as_str().unwrap_or("").to_owned();
        let decision = Decision {
            choice: field("choice"),
            detail: field("detail"),
            via: Channel::Elicitation,
        };
        faults.extend(
            match (reply["action"] == "accept").then(|| run.decide(question, decision)) {
                None => Some(format!("The person did not answer `{question}`.")),
                Some(Ok(Reception::Declined(_, objection))) => {
                    Some(format!("{question}: {}", objection.message))
                }
                Some(Ok(_)) => None,
                Some(Err(error)) => Some(error.to_string()),
            },
        );
    }
    faults
}
