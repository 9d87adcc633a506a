//! Every rule has a file of its own under `rules/`. This one runs them, for `check` and for the
//! workflow alike, and leaves alone a phase that says truthfully that it failed.

mod prelude {
    pub(crate) use gatewright_findings::{Severity, rule};
    pub(crate) use gatewright_prose::phrases::has_any;
    pub(crate) use gatewright_prose::words::plain;
    pub(crate) use gatewright_prose::{negation, nothing};
    pub(crate) use gatewright_source::text::shorten;
    pub(crate) use rustc_hash::FxHashSet;

    pub(crate) use super::{Faults, Spot};
    pub(crate) use crate::artifact::*;
    pub(crate) use crate::{Folder, wording};
}

use gatewright_findings::{Active, Finding, Findings, register};
use gatewright_source::Span;
use prelude::*;

mod altered;
mod anti_pattern;
mod blank_field;
mod component_cycle;
mod duplicate_id;
mod els_incomplete;
mod invalid;
mod job_not_one_sentence;
mod missing_artifact;
mod no_claim;
mod no_non_goals;
pub(crate) mod open_absence;
pub(crate) mod purpose_changed;
pub(crate) mod subjective_criterion;
mod too_few_criteria;
pub(crate) mod unaccepted_risk;
mod unaddressed_risk;
mod unchallenged;
mod unchecked_claim;
pub(crate) mod ungated_decision;
mod unjustified_component;
pub(crate) mod unknown_monetization;
mod unknown_reference;
mod unmapped_criterion;
pub(crate) mod unmet_constraint;
mod unrecorded_decision;
mod unserved_claim;
pub(crate) mod unsupported_quote;
mod unsupported_status;
mod unverified_claim;
mod vague_customer;
mod weak_alternatives;

// The first three go first, since a field that they report is judged no further.
register! {
    fn(&Folder, &mut Faults);
    invalid, blank_field, duplicate_id, altered, anti_pattern, component_cycle, els_incomplete,
    job_not_one_sentence, missing_artifact, no_claim, no_non_goals, open_absence, purpose_changed,
    subjective_criterion, too_few_criteria, unaccepted_risk, unaddressed_risk, unchallenged,
    unchecked_claim, ungated_decision, unjustified_component, unknown_monetization,
    unknown_reference, unmapped_criterion, unmet_constraint, unrecorded_decision, unserved_claim,
    unsupported_quote, unsupported_status, unverified_claim, vague_customer, weak_alternatives,
}

/// The id of the question about how the project earns.
pub(crate) const MONETIZATION: &str = "monetization";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Spot {
    /// By JSON pointer.
    Json(Kind, String),
    Text(Kind, Span),
    File(String),
}

impl Spot {
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Json(kind, _) | Self::Text(kind, _) => Some(*kind),
            Self::File(_) => None,
        }
    }
}

impl Kind {
    pub(crate) fn at(self, pointer: impl Into<String>) -> Spot {
        Spot::Json(self, pointer.into())
    }
}

/// A preflight may not be on disk yet, so its findings point at spots in its artifacts.
pub(crate) type Faults = Findings<Spot>;

pub(crate) fn faults(folder: &Folder, active: &Active) -> Vec<Finding<Spot>> {
    let mut out = Faults::default();
    active.among(CHECKS).iter().for_each(|check| check(folder, &mut out));
    let mut broken: FxHashSet<Spot> = FxHashSet::default();
    let about_the_folder = [
        &altered::RULE,
        &missing_artifact::RULE,
        &unsupported_status::RULE,
        &unsupported_quote::RULE,
    ];
    out.list.retain(|fault| {
        let Spot::Json(kind, pointer) = &fault.place else { return true };
        let mut ways =
            pointer.match_indices('/').map(|(at, _)| &pointer[..at]).skip(1).chain([&**pointer]);
        if ways.any(|way| broken.contains(&kind.at(way))) {
            return false;
        }
        if [&invalid::RULE, &blank_field::RULE].contains(&fault.rule) {
            broken.insert(fault.place.clone());
        }
        let is_unreadable = folder.parsed.get(kind).is_some_and(|parsed| !parsed.is_typed);
        is_unreadable || about_the_folder.contains(&fault.rule) || !admits_failure(folder, *kind)
    });
    for fault in &mut out.list {
        let is_elsewhere = fault.place.kind() != Some(Kind::Approval);
        match folder.status() {
            Some(Status::Approved) if is_elsewhere && fault.severity >= Severity::High => {
                fault.related(Kind::Approval.at("/status"), "so this approval is not supported");
            }
            // Nothing will be built on a preflight that ended without approval.
            Some(Status::Rejected | Status::InsufficientInformation)
                if is_elsewhere
                    && ![&invalid::RULE, &purpose_changed::RULE].contains(&fault.rule) =>
            {
                fault.severity = fault.severity.min(Severity::Medium)
            }
            _ => {}
        }
    }
    out.list
}

/// The artifact records that its phase failed, so it cannot be expected to meet the phase's gates.
fn admits_failure(folder: &Folder, kind: Kind) -> bool {
    let is_short = |status: Completeness| status == Completeness::InsufficientInformation;
    let has_flaws =
        folder.challenge.as_ref().is_some_and(|challenge| !challenge.fundamental_flaws.is_empty());
    !folder.is_approved()
        && match kind {
            Kind::Purpose => {
                folder.purpose.as_ref().is_some_and(|purpose| is_short(purpose.status))
            }
            // In our own preflights this status only means that questions are open, so the gates still apply.
            Kind::Absences => {
                !folder.is_ours()
                    && folder.absences.as_ref().is_some_and(|map| is_short(map.status))
            }
            Kind::Architecture | Kind::Acceptance => folder
                .architecture
                .as_ref()
                .is_some_and(|design| design.status == Feasibility::Rejected),
            Kind::Challenge | Kind::Decisions => {
                has_flaws || folder.status() == Some(Status::Rejected)
            }
            Kind::Approval => false,
        }
}
