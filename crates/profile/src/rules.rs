//! Every rule has a file of its own under `rules/`. They judge any refined profile, our own included
//! before it is written.

mod prelude {
    pub(crate) use gatewright_findings::{Findings, Severity, rule};
    pub(crate) use gatewright_source::text::shorten;

    pub(crate) use crate::refined::{Refined, Source};
    pub(crate) use crate::{Characteristic, Direction, document, yaml};
}

use gatewright_findings::{Active, Rule, register};
use prelude::*;

use crate::report::Mode;

pub mod answers;
mod delivery_mechanism;
mod in_knowledge_base;
mod incomplete_delta;
mod incomplete_manifest;
mod invalid;
mod missing_characteristic;
mod security_loosened;
mod stale_source;
mod unilateral_decision;
mod unlogged_change;
mod unverified_security;
mod wrong_direction;

register! {
    fn(&Refined, &mut Findings);
    invalid, security_loosened, delivery_mechanism, incomplete_delta, incomplete_manifest,
    in_knowledge_base, missing_characteristic, stale_source, unilateral_decision, unverified_security,
    wrong_direction, unlogged_change,
}

pub(crate) fn check(refined: &Refined, active: &Active) -> Findings {
    // That rule speaks only if no other has found something grave.
    let active = if active.has(&unlogged_change::RULE) { &Active::ALL } else { active };
    let mut out = Findings::default();
    let checks = if refined.profile.root.is_ok() { CHECKS } else { &CHECKS[..1] };
    active.among(checks).iter().for_each(|check| check(refined, &mut out));
    out
}

pub(crate) fn failure_mode(rule: &Rule) -> Option<Mode> {
    let modes = [
        (&security_loosened::RULE, Mode::SecurityRatchetViolation),
        (&delivery_mechanism::RULE, Mode::DeliveryMechanismNamed),
        (&incomplete_delta::RULE, Mode::DeltaWithoutDriver),
        (&incomplete_manifest::RULE, Mode::ManifestIncomplete),
    ];
    modes.into_iter().find(|(known, _)| *known == rule).map(|(_, mode)| mode)
}
