//! Takes an agent's answer or a person's decision into a run, once.

use gatewright_source::Error;
use gatewright_workflow::journal::{Entry, History};
use gatewright_workflow::{
    Addressee, Candidate, Decision, Effect, EffectResult, Objection, Replay, Request, answer,
    schema,
};

use crate::Run;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reception {
    Accepted(String),
    /// The request's id, and how many findings there are.
    Refused(String, usize),
    /// A gate objects to the decision, so it was not recorded.
    Declined(String, Objection),
    /// The journal already holds this very reply.
    Repeated(String),
}

fn requests(replayed: &Replay) -> Vec<&Request> {
    let effects = replayed.open.iter().map(|(_, effect)| effect);
    effects
        .filter_map(|effect| if let Effect::Ask(request) = effect { Some(request) } else { None })
        .collect()
}

fn names(requests: &[&Request]) -> String {
    requests.iter().map(|request| request.id.as_str()).collect::<Vec<_>>().join(", ")
}

fn not_open(run: &str, id: &str, history: &History, open: &[&Request]) -> Error {
    let cause = match history.results.contains_key(id) {
        true => format!("`{id}` is stale: it has been answered"),
        false if history.ending.is_some() => "the run has ended".into(),
        false => format!("`{id}` is no open request"),
    };
    let error = Error::new(run, cause);
    if open.is_empty() { error } else { error.hint(format!("open now: {}", names(open))) }
}

/// Finds the request that an answer is for, when the answer does not name one.
fn only_request<'t>(
    run: &str,
    text: &str,
    history: &History,
    open: &[&'t Request],
) -> Result<&'t Request, Error> {
    let for_agents: Vec<&Request> =
        open.iter().copied().filter(|request| request.addressee == Addressee::Agent).collect();
    let request = match (&for_agents[..], open.first()) {
        (&[request], _) | (&[], Some(&request)) => request,
        ([], None) => return Err(Error::new(run, "the run has ended")),
        _ => {
            return Err(Error::new(run, "several requests are open")
                .hint(format!("name one with --request: {}", names(&for_agents))));
        }
    };
    // An answer that fits only an earlier step arrived too late. It must not count as an attempt at this one.
    let Ok(answer) = answer::extract(text) else { return Ok(request) };
    let fits = |request: &Request| schema::faults(&request.answer_schema, &answer).is_empty();
    let mut answered =
        history.intents.iter().rev().filter(|(id, _)| history.results.contains_key(*id));
    match answered.find(|(_, effect)| matches!(effect, Effect::Ask(earlier) if fits(earlier))) {
        Some((id, _)) if !fits(request) => Err(not_open(run, id, history, open)),
        _ => Ok(request),
    }
}

impl Run {
    /// `by` names the driver, for the journal.
    pub fn submit(
        &mut self,
        named: Option<&str>,
        text: &str,
        by: &str,
    ) -> Result<Reception, Error> {
        self.advance()?;
        self.receive(named, text, by)
    }

    /// Hands an answer to its step's gate, and records it with the verdict.
    pub(crate) fn receive(
        &mut self,
        named: Option<&str>,
        text: &str,
        by: &str,
    ) -> Result<Reception, Error> {
        let (replay, run) = (self.replayer(), self.id.clone());
        self.journal.update(|history| {
            if let Some(id) = named.or(history.last_reply.as_deref())
                && let Some(EffectResult::Answer { digest, .. }) = history.result(id)
                && *digest == answer::fingerprint(text)
            {
                return Ok((Vec::new(), Reception::Repeated(id.to_owned())));
            }
            let replayed = replay(history, None)?;
            let open = requests(&replayed);
            let request = match named {
                None if open.is_empty() && history.ending.is_none() => {
                    return Err(not_open(&run, history.last_reply.as_deref().unwrap_or(""), history, &open));
                }
                None => only_request(&run, text, history, &open)?,
                Some(id) => (open.iter().find(|request| request.id == id))
                    .ok_or_else(|| not_open(&run, id, history, &open))?,
            };
            let id = request.id.as_str();
            if request.addressee == Addressee::Human {
                return Err(Error::new(&run, format!("`{id}` is a question for the person"))
                    .hint(format!("ask them, and record their reply with `gatewright decide {run} {id} CHOICE`")));
            }
            let entries = replay(history, Some(Candidate::Answer { id, text, by }))?.entries;
            let findings = entries.iter().find_map(|entry| match entry {
                Entry::Result { result: EffectResult::Answer { findings, .. }, .. } => Some(findings.len()),
                _ => None,
            });
            let reception = match findings.ok_or_else(|| not_open(&run, id, history, &open))? {
                0 => Reception::Accepted(id.to_owned()),
                count => Reception::Refused(id.to_owned(), count),
            };
            Ok((entries, reception))
        })
    }

    pub fn decide(&mut self, id: &str, mut decision: Decision) -> Result<Reception, Error> {
        self.advance()?;
        let (replay, run) = (self.replayer(), self.id.clone());
        decision.choice = decision.choice.trim().to_lowercase();
        decision.detail = decision.detail.trim().to_owned();
        self.journal.update(|history| {
            let known = history.intents.keys().find(|known| known.eq_ignore_ascii_case(id));
            let named = known.map_or(id, String::as_str);
            // A question that was put again is still known by its first id.
            let rounds = std::iter::once(named.to_owned())
                .chain((2..).map(|round| format!("{named}@{round}")));
            let rounds: Vec<String> =
                rounds.take_while(|id| history.intents.contains_key(id)).collect();
            let id = rounds.last().map_or(named, String::as_str);
            let is_just_made = |round: &&String| history.last_reply.as_ref() == Some(*round);
            if let Some(EffectResult::Decision(made)) =
                history.result(rounds.iter().find(is_just_made).map_or(id, |round| round))
                && (&made.choice, &made.detail) == (&decision.choice, &decision.detail)
            {
                return Ok((Vec::new(), Reception::Repeated(id.to_owned())));
            }
            let replayed = replay(history, None)?;
            let open = requests(&replayed);
            let request = (open.iter().find(|request| request.id == id))
                .ok_or_else(|| not_open(&run, id, history, &open))?;
            check_choice(request, &decision)?;
            if let Some(objection) =
                replay(history, Some(Candidate::Decision { id, decision: &decision }))?.objection
            {
                return Ok((Vec::new(), Reception::Declined(id.to_owned(), objection)));
            }
            let entry =
                Entry::Result { id: id.to_owned(), result: EffectResult::Decision(decision) };
            Ok((vec![entry], Reception::Accepted(id.to_owned())))
        })
    }
}

fn check_choice(request: &Request, decision: &Decision) -> Result<(), Error> {
    if request.addressee == Addressee::Agent {
        return Err(Error::new(&request.id, "this request is for an agent")
            .hint("answer it with `gatewright submit`"));
    }
    match request.choices.iter().find(|choice| choice.choice == decision.choice) {
        Some(choice) if choice.needs_detail && decision.detail.is_empty() => {
            Err(Error::new(&request.id, format!("`{}` needs a detail", choice.choice))
                .hint(format!("add --detail \"…\" to {}", choice.meaning)))
        }
        Some(_) => Ok(()),
        None => {
            let names: Vec<&str> =
                request.choices.iter().map(|choice| choice.choice.as_str()).collect();
            Err(Error::new(&request.id, format!("`{}` is not a choice here", decision.choice))
                .hint(format!("choose one of: {}", names.join(", "))))
        }
    }
}
