//! Deltas that an agent proposes from prose. It may only add a clause, so the direction is known.

use gatewright_findings::{Finding, Pointer};
use gatewright_prose::quote::{Misquote, Quotable};
use gatewright_prose::words::plain;
use gatewright_workflow::{Prompt, context_of};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use crate::checks::{Checks, Step};
use crate::draft::Action;
use crate::drivers::{Driver, Drivers};
use crate::report::Alternative;
use crate::rules::answers::UNSUPPORTED;
use crate::{Characteristic, direction, mechanism, quantity};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Proposals {
    /// Often none.
    pub(crate) proposals: Vec<Proposal>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Proposal {
    pub characteristic: Characteristic,
    pub kind: ProposalKind,
    /// One sentence to add to the characteristic's targets, with no number and no product.
    pub clause: String,
    /// The exact words, from one entry of `prose`, that call for it.
    pub quote: String,
    /// Why those words call for this clause.
    pub rationale: String,
    /// Another real option.
    pub alternative: Alternative,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ProposalKind {
    Requirement,
    Exception,
}

impl Proposal {
    /// The entry of prose that it rests on, or the field at fault and why.
    pub fn ground<'d>(&self, drivers: &'d Drivers) -> Result<&'d Driver, (&'static str, String)> {
        let source =
            drivers.prose.iter().find(|entry| Quotable::new(&entry.quote).holds(&self.quote));
        let source = source.ok_or_else(|| {
            let mut faults = drivers
                .prose
                .iter()
                .filter_map(|entry| Quotable::new(&entry.quote).fault(&self.quote));
            let fault = match faults.find(|fault| *fault != Misquote::Absent) {
                Some(cut) => cut.describe("its entry in `prose`"),
                None => Misquote::Absent.describe("any entry in `prose`"),
            };
            ("quote", format!("the quote {fault}"))
        })?;
        let words = plain(&self.clause);
        let is_invented = |word: &&str| {
            word.contains(|digit: char| digit.is_ascii_digit())
                && !plain(&self.quote).contains(&format!(" {word} "))
        };
        let is_exception = self.kind == ProposalKind::Exception;
        Err(match () {
            () if words.trim().is_empty() => ("clause", "the clause is empty".into()),
            () if [&self.rationale, &self.alternative.option, &self.alternative.why_rejected]
                .iter()
                .any(|text| text.trim().is_empty()) =>
            {
                ("rationale", "the rationale or the alternative is empty".into())
            }
            () if is_exception && self.characteristic == Characteristic::Security => {
                ("kind", "security is never loosened".into())
            }
            () if !is_exception && direction::has_hedge(&self.clause) => {
                ("clause", "a requirement cannot hold an exception".into())
            }
            () if let Some(named) = mechanism::find(&self.clause, self.characteristic) => {
                ("clause", format!("\"{named}\" names a delivery mechanism"))
            }
            () if words.split_whitespace().any(|word| is_invented(&word))
                || !quantity::read(&self.clause, Some(self.characteristic))
                    .quantities
                    .is_empty() =>
            {
                ("clause", "the clause sets a figure, and only code does that".into())
            }
            () => return Ok(source),
        })
    }

    pub fn text(&self) -> String {
        let lead = if self.kind == ProposalKind::Exception { "Exception: " } else { "" };
        format!("{lead}{}", self.clause.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// `None` if the quoted prose is no longer there, or the profile already says this.
    pub fn step(&self, checks: &Checks<'_>, drivers: &Drivers) -> Option<Step> {
        let is_there = checks
            .draft
            .targets
            .iter()
            .any(|target| plain(&target.text).contains(&plain(&self.text())));
        let driver = self.ground(drivers).ok().filter(|_| !is_there)?.clone();
        Some(Step {
            action: Action::Add(self.characteristic, self.text()),
            driver,
            runner_up: None,
        })
    }
}

impl Proposals {
    pub(crate) fn objections(&self, drivers: &Drivers) -> Vec<Finding<Pointer>> {
        let faults = self
            .proposals
            .iter()
            .enumerate()
            .filter_map(|(at, proposal)| Some((at, proposal.ground(drivers).err()?)));
        faults
            .map(|(at, (key, message))| {
                Finding::new(&UNSUPPORTED, format!("/proposals/{at}/{key}"), message)
            })
            .collect()
    }
}

pub(crate) fn prompt(checks: &Checks<'_>, drivers: &Drivers) -> Prompt {
    const MOST_TOKENS: usize = 30_000;
    let mut targets = Map::new();
    for target in &checks.draft.targets {
        if let Some(list) =
            targets.entry(target.characteristic.name()).or_insert(json!([])).as_array_mut()
        {
            list.push(target.text.as_str().into());
        }
    }
    let mut spent = 0;
    let fitting = drivers.prose.iter().take_while(|entry| {
        spent += gatewright_source::tokens::estimate(&entry.quote) + 20;
        spent <= MOST_TOKENS
    });
    let prose: Vec<_> =
        fitting.map(|entry| json!({"from": entry.reference, "text": entry.quote})).collect();
    let left_out = drivers.prose.len() - prose.len();
    let context = [
        ("targets", targets.into()),
        ("prose", prose.into()),
        ("entries_left_out", left_out.into()),
    ];
    Prompt::new(include_str!("../prompts/prose.md"), context_of(context))
}
