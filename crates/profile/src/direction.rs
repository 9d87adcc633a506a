//! Whether a change of text tightens or loosens a target. It is computed, never taken from a label.

use std::cmp::Ordering;

use gatewright_prose::nothing;
use gatewright_prose::phrases::has_any;
use gatewright_prose::words::{opened, plain};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Characteristic;
use crate::quantity::{self, Overlap, Quantity};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Tightened,
    Loosened,
    Clarified,
}

impl Direction {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tightened => "tightened",
            Self::Loosened => "loosened",
            Self::Clarified => "clarified",
        }
    }

    pub(crate) fn parse(name: &str) -> Option<Self> {
        [Self::Tightened, Self::Loosened, Self::Clarified]
            .into_iter()
            .find(|known| known.name().eq_ignore_ascii_case(name.trim()))
    }
}

/// What a delta's `before` says when there was no target.
pub(crate) const ABSENT: &str = "(none)";

/// Whether the text has a word that weakens the statement beside it.
pub(crate) fn has_hedge(text: &str) -> bool {
    const HEDGES: &[&str] = &[
        "except*",
        "unless",
        "exclud*",
        "bypass*",
        "skip*",
        "are not",
        "is not",
        "exempt*",
        "optional*",
        "best effort",
        "no longer appl*",
        "are no longer",
        "is no longer",
        "where possible",
        "if possible",
        "when possible",
        "where practical",
        "waive*",
        "need not",
        "not required",
        "does not apply",
        "may",
        "allowed",
        "permitted",
        "legacy",
    ];
    has_any(&opened(text), HEDGES)
}

#[derive(Debug, Default)]
pub(crate) struct Change {
    /// What the quantities show, if they show anything.
    pub direction: Option<Direction>,
    /// The words changed too, which may point either way.
    pub rewords: bool,
    /// The text that was appended, if all of the old text is still there.
    pub addition: Option<String>,
    /// A security quantity is among those that were loosened.
    pub loosens_security: bool,
}

/// The words of a text without its values.
fn wording(text: &str, quantities: &[Quantity]) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for (span, _) in quantities.iter().flat_map(|quantity| &quantity.spots) {
        kept += text.get(from..span.start()).unwrap_or("");
        kept.push(' ');
        from = span.end();
    }
    plain(&(kept + &text[from..]))
}

pub(crate) fn judge(before: &str, after: &str, home: Option<Characteristic>) -> Change {
    let before = if nothing::is_none(before) { "" } else { before.trim() };
    let (old, new) = (quantity::read(before, home).quantities, quantity::read(after, home));
    let (old_words, new_words) = (wording(before, &old), wording(after, &new.quantities));
    let added = after.trim().strip_prefix(before).filter(|rest| {
        before.is_empty()
            || rest.starts_with([';', '.', '\n'])
            || (before.ends_with(['.', ';']) && !rest.is_empty())
    });
    let mut change = Change { rewords: old_words != new_words, ..Change::default() };
    if let Some(added) = added
        .map(|added| added.trim_start_matches([';', '.', ' ', '\n']))
        .filter(|added| !added.is_empty())
    {
        let reading = quantity::read(added, home);
        // A laxer figure for a part, beside the old one for the whole, is an exception.
        let undercuts = reading.quantities.iter().any(|more| {
            old.iter().any(|old| old.overlap(more) != Overlap::None && old.is_tighter_than(more))
        });
        let is_sure = !has_hedge(added) && !undercuts;
        change.rewords = !is_sure || !reading.unread.is_empty();
        change.direction =
            (is_sure && !reading.quantities.is_empty()).then_some(Direction::Tightened);
        change.addition = is_sure.then(|| added.to_owned());
        return change;
    }
    let only_deletes =
        new_words.split_whitespace().all(|word| old_words.contains(&format!(" {word} ")));
    let mut left: Vec<&Quantity> = new.quantities.iter().collect();
    let mut orderings = Vec::new();
    for quantity in &old {
        let alike = |tests: &[fn(&Quantity, &Quantity) -> bool]| {
            tests.iter().find_map(|test| {
                left.iter()
                    .position(|other| other.metric == quantity.metric && test(quantity, other))
            })
        };
        let twin = alike(&[
            |old, new| old.scope == new.scope,
            |old, new| old.overlap(new) != Overlap::None,
        ]);
        let ordering = match twin.map(|at| left.remove(at)) {
            Some(twin) => quantity.metric.compare(twin.value, quantity.value),
            None if only_deletes => Ordering::Less,
            None => continue,
        };
        change.loosens_security |= ordering.is_lt() && quantity.metric.is_about_security();
        orderings.push(ordering);
    }
    change.direction = match () {
        () if orderings.contains(&Ordering::Less) => Some(Direction::Loosened),
        () if orderings.contains(&Ordering::Greater) => Some(Direction::Tightened),
        () if !change.rewords => Some(Direction::Clarified),
        () => None,
    };
    change
}
