//! Puts a run's questions to the person at the terminal.

use std::io::{self, IsTerminal, Write};

use gatewright_drivers::{Reception, Run};
use gatewright_source::Error;
use gatewright_workflow::{Addressee, Channel, Choice, Decision, Request};

use crate::console;

pub fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

fn step_of(request: &Request) -> String {
    request.id.split('@').next().unwrap_or("").to_owned()
}

/// Asks each open question once, and says whether that leaves work for an agent.
pub fn ask(run: &mut Run) -> Result<bool, Error> {
    let mut asked = Vec::new();
    loop {
        let is_new = |request: &Request| {
            request.addressee == Addressee::Human
                && !request.optional
                && !asked.contains(&step_of(request))
        };
        let requests = run.advance()?.requests;
        let Some(request) = requests.iter().find(|request| is_new(request)) else {
            return Ok(!asked.is_empty()
                && requests.iter().any(|request| request.addressee == Addressee::Agent));
        };
        console::print(&format!(
            "\n{}",
            gatewright_report::run::question(request).replace(" (in --detail)", "")
        ))?;
        if let Some(decision) = read_decision(&request.choices)
            && let Reception::Declined(_, objection) = run.decide(&request.id, decision)?
        {
            console::note(&gatewright_report::run::objection(&objection));
            continue;
        }
        asked.push(step_of(request));
    }
}

/// `None` for an empty line or the end of input.
fn read_line(prompt: &str) -> Option<String> {
    write!(io::stdout(), "{prompt}").and_then(|()| io::stdout().flush()).ok()?;
    let line = io::stdin().lines().next()?.ok()?;
    Some(line.trim().to_owned()).filter(|line| !line.is_empty())
}

fn read_decision(choices: &[Choice]) -> Option<Decision> {
    loop {
        let line = read_line("Your choice, then any detail (Enter leaves it for later): ")?;
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
        let Some(choice) = choices.iter().find(|choice| choice.choice.eq_ignore_ascii_case(word))
        else {
            let names: Vec<&str> = choices.iter().map(|choice| choice.choice.as_str()).collect();
            console::note(&format!("Start with one of: {}.", names.join(", ")));
            continue;
        };
        let detail = match rest.trim() {
            "" if choice.needs_detail => read_line("In your own words: ")?,
            rest => rest.to_owned(),
        };
        return Some(Decision { choice: choice.choice.clone(), detail, via: Channel::Terminal });
    }
}
