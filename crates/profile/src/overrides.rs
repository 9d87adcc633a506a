//! A person's own value for a delta. It passes the gates that the delta did.

use gatewright_findings::{Finding, Pointer, Rule};

use crate::checks::{Checks, Step};
use crate::draft::{Action, Draft, Slot};
use crate::drivers::Drivers;
use crate::quantity::{self, Figure, Metric};
use crate::rules::answers::{BELOW_A_FLOOR, MECHANISM, RATCHET, SUPERSEDED, UNREADABLE};
use crate::{Characteristic, direction, mechanism};

pub(crate) type Refusal = Box<Finding<Pointer>>;

fn refuse<T>(rule: &'static Rule, reason: String) -> Result<T, Refusal> {
    Err(Box::new(Finding::new(rule, Pointer::new(), reason)))
}

/// The figure in `detail`, which may be a whole target or only its value.
fn figure(draft: &Draft, slot: Slot, detail: &str) -> Option<Figure> {
    let (target, old) = (&draft.targets[slot.0], draft.quantity(slot)?);
    let read = |text: &str| quantity::read(text, Some(target.characteristic)).quantities;
    let alone = read(detail);
    let mut same = alone.iter().filter(|quantity| quantity.metric == old.metric);
    let is_bare = |metric: Metric| {
        matches!(metric, Metric::Latency(quantity::Statistic::Unstated) | Metric::Availability)
    };
    match (same.next(), same.next()) {
        (Some(only), None) => {
            // The rest of the target may be repeated, and not changed.
            let stands = |new: &quantity::Quantity| {
                target.quantities.iter().any(|own| {
                    own.metric == new.metric && own.metric.compare(own.value, new.value).is_eq()
                })
            };
            alone
                .iter()
                .all(|new| new.metric == old.metric || stands(new))
                .then(|| only.figure(detail))
        }
        (None, _) if alone.iter().all(|quantity| is_bare(quantity.metric)) => {
            let mut text = target.text.clone();
            text.replace_range(old.spots[0].0.range(), detail);
            let quantities = read(&text);
            quantities
                .get(slot.1)
                .filter(|new| new.metric == old.metric && new.scope == old.scope)
                .map(|new| new.figure(&text))
        }
        _ => None,
    }
}

/// What step `at` of `steps` does once the person has overridden it with `detail`.
pub(crate) fn action(
    source: &Draft,
    steps: &[Step],
    at: usize,
    detail: &str,
    (drivers, evidence): (&Drivers, &str),
) -> Result<Action, Refusal> {
    let mut draft = source.clone();
    steps[..at].iter().for_each(|step| _ = draft.apply(&step.action));
    let (action, home) = match &steps[at].action {
        Action::Add(home, _) => (Action::Add(*home, detail.into()), *home),
        Action::Set(slot, _) => {
            let (home, example) = (draft.targets[slot.0].characteristic, draft.clause(*slot));
            let (Some(figure), Some(old)) = (figure(&draft, *slot, detail), draft.quantity(*slot))
            else {
                return refuse(
                    &UNREADABLE,
                    format!("\"{detail}\" gives no single value for \"{example}\""),
                );
            };
            if (home == Characteristic::Security || old.metric.is_about_security())
                && old.metric.compare(figure.value, old.value).is_lt()
            {
                return refuse(
                    &RATCHET,
                    format!(
                        "\"{detail}\" is looser than \"{example}\", and security only tightens"
                    ),
                );
            }
            if let Some(later) = steps[at + 1..]
                .iter()
                .position(|later| matches!(later.action, Action::Set(same, _) if same == *slot))
            {
                return refuse(
                    &SUPERSEDED,
                    format!(
                        "RQP-{:03} changes this figure again, so override that one",
                        at + later + 2
                    ),
                );
            }
            (Action::Set(*slot, figure), home)
        }
    };
    if let Some(named) = mechanism::find(detail, home) {
        return refuse(&MECHANISM, format!("\"{named}\" says how, and a target says only what"));
    }
    if matches!(action, Action::Add(..)) {
        let security = draft.slots().filter(|(slot, old)| {
            old.metric.is_about_security()
                || draft.targets[slot.0].characteristic == Characteristic::Security
        });
        let added = quantity::read(detail, Some(home)).quantities;
        let undercuts = security.into_iter().any(|(_, old)| {
            added.iter().any(|new| {
                old.metric == new.metric
                    && old.is_tighter_than(new)
                    && old.overlap(new) != quantity::Overlap::None
            })
        });
        if undercuts || (home == Characteristic::Security && direction::has_hedge(detail)) {
            return refuse(
                &RATCHET,
                format!("\"{detail}\" makes an exception, and security only tightens"),
            );
        }
    }
    let actions = std::iter::once(&action).chain(steps[at + 1..].iter().map(|step| &step.action));
    if !actions.into_iter().all(|action| draft.apply(action).is_some()) {
        return refuse(
            &UNREADABLE,
            format!("\"{detail}\" cannot be written into the target's wording"),
        );
    }
    match Checks::new(drivers, evidence, draft).first_unmet() {
        Some(floor) => {
            let rule = if home == Characteristic::Security { &RATCHET } else { &BELOW_A_FLOOR };
            refuse(
                rule,
                format!("\"{detail}\" does not meet \"{}\" ({})", floor.quote, floor.reference),
            )
        }
        None => Ok(action),
    }
}
