//! Turns steps into deltas: ids, directions, tiers, reasons, and the person's overrides.

use std::collections::BTreeMap;

use gatewright_workflow::digest;
use serde_json::json;

use super::Inputs;
use crate::checks::{Checks, Step};
use crate::direction::{self, ABSENT};
use crate::draft::{Action, Applied, Draft};
use crate::manifest::Kept;
use crate::proposals::Proposal;
use crate::report::*;
use crate::{Direction, overrides};

pub(super) struct Plan<'k> {
    pub steps: Vec<Step>,
    /// These two have one entry for each step.
    pub proposals: Vec<Option<&'k Proposal>>,
    digests: Vec<String>,
    pub not_judged: Vec<NotJudged>,
}

impl<'k> Plan<'k> {
    pub fn of(inputs: &Inputs<'_>, mut checks: Checks<'_>, kept: &'k Kept) -> Self {
        let mut proposals = vec![None; checks.steps.len()];
        for proposal in &kept.proposals {
            if let Some(step) = proposal.step(&checks, &inputs.drivers) {
                checks.draft.apply(&step.action);
                checks.steps.push(step);
                proposals.push(Some(proposal));
            }
        }
        let (mut draft, mut repeats) = (inputs.draft.clone(), BTreeMap::new());
        let digest = |step: &Step| {
            let change =
                draft.apply(&step.action).map(|applied| (applied.characteristic, applied.clauses));
            let grounds =
                json!([change, step.driver.kind, step.driver.reference, step.driver.quote])
                    .to_string();
            let repeat: &mut usize = repeats.entry(grounds.clone()).or_default();
            *repeat += 1;
            digest(&format!("{grounds}{repeat}"))[..16].to_owned()
        };
        let digests = checks.steps.iter().map(digest).collect();
        Self { steps: checks.steps, proposals, digests, not_judged: checks.not_judged }
    }

    /// The deltas, the targets that they lead to, and a note for each override that no longer passes.
    pub fn with_overrides(
        &self,
        inputs: &Inputs<'_>,
        kept: &Kept,
    ) -> (Vec<Delta>, Draft, Vec<String>) {
        let (mut steps, mut notes) = (self.steps.clone(), Vec::new());
        let mut responses: Vec<Response> =
            self.digests.iter().map(|digest| kept.response(digest.clone())).collect();
        for (at, response) in responses
            .iter_mut()
            .enumerate()
            .filter(|(_, response)| response.user_response == Reply::Override)
        {
            let detail = response.user_response_detail.as_deref().unwrap_or("");
            match overrides::action(
                &inputs.draft,
                &steps,
                at,
                detail,
                (&inputs.drivers, &inputs.evidence),
            ) {
                Ok(action) => steps[at].action = action,
                Err(refusal) => {
                    notes.push(format!(
                        "The override of RQP-{:03} was dropped ({}): {}.",
                        at + 1,
                        refusal.rule,
                        refusal.message
                    ));
                    (response.user_response, response.user_response_detail) =
                        (Reply::Pending, None);
                }
            }
        }
        let mut draft = inputs.draft.clone();
        let mut deltas = Vec::new();
        for (at, (step, response)) in steps.iter().zip(responses).enumerate() {
            let old = if let Action::Set(slot, _) = step.action {
                draft.quantity(slot).cloned()
            } else {
                None
            };
            let Some(applied) = draft.apply(&step.action) else { continue };
            let direction = match (&step.action, old) {
                (Action::Set(_, figure), Some(old)) => {
                    match old.metric.compare(figure.value, old.value) {
                        std::cmp::Ordering::Less => Direction::Loosened,
                        std::cmp::Ordering::Equal => Direction::Clarified,
                        std::cmp::Ordering::Greater => Direction::Tightened,
                    }
                }
                _ if direction::has_hedge(&applied.clauses.1)
                    && step.driver.kind != Kind::RegulatoryPin
                    && step.driver.kind != Kind::ProjectProfilePin =>
                {
                    Direction::Loosened
                }
                _ => Direction::Tightened,
            };
            deltas.push(delta(at, step, applied, direction, self.proposals[at], response));
        }
        (deltas, draft, notes)
    }
}

fn delta(
    at: usize,
    step: &Step,
    applied: Applied,
    direction: Direction,
    proposal: Option<&Proposal>,
    response: Response,
) -> Delta {
    let Driver { kind, reference, quote, .. } = &step.driver;
    let (clause_before, clause_after) = applied.clauses;
    let (standing, keep) = match clause_before.as_str() {
        ABSENT => {
            ("The profile had no such target.".to_owned(), "Leave it out of the profile".to_owned())
        }
        clause => (format!("The profile said \"{clause}\"."), format!("Keep \"{clause}\"")),
    };
    let (tier, ground, option, why_rejected) = match kind {
        Kind::ProjectProfilePin => (
            Tier::High,
            format!("The project profile pins \"{quote}\"."),
            keep,
            "It is below the pin, which is a floor.".to_owned(),
        ),
        Kind::RegulatoryPin => (
            Tier::High,
            format!("The floor from {reference} is \"{quote}\"."),
            keep,
            "The project profile says that this regulation applies.".into(),
        ),
        Kind::EpicConstraint => (
            Tier::Mid,
            format!("{reference} needs \"{quote}\"."),
            format!("{keep}, and relax {reference}"),
            "It changes the product's scope.".into(),
        ),
        Kind::InventoryConstraint => (
            Tier::Mid,
            format!("{reference} reaches at best \"{quote}\"."),
            format!("{keep}, and replace the system in {reference}"),
            "It changes the inventory.".into(),
        ),
    };
    let runner_up =
        step.runner_up.clone().map(|(option, why_rejected)| Alternative { option, why_rejected });
    let (tier, mut rationale, alternatives_considered) = match proposal {
        Some(proposal) => (
            Tier::Low,
            format!(
                "{reference} says \"{}\". An agent's reading: {}",
                proposal.quote, proposal.rationale
            ),
            vec![proposal.alternative.clone()],
        ),
        None => (
            tier,
            format!("{ground} {standing}"),
            std::iter::once(Alternative { option, why_rejected }).chain(runner_up).collect(),
        ),
    };
    if response.user_response == Reply::Override {
        rationale += &format!(" The person chose \"{clause_after}\".");
    }
    Delta {
        id: format!("D-{:03}", at + 1),
        decision_id: format!("RQP-{:03}", at + 1),
        characteristic: applied.characteristic,
        field: applied.field.into(),
        before: applied.before,
        after: applied.after,
        clause_before,
        clause_after,
        direction,
        tier,
        driver: step.driver.clone(),
        rationale,
        alternatives_considered,
        response,
    }
}
