//! What a change does to tests: each is followed to where it is now, and then compared with itself.

mod assertions;
mod claim;
mod context;
mod disabled;
mod matching;
mod mocks;
mod removed;
mod switches;
mod unit;
mod vacuous;
mod values;
mod weakened;

use self::context::Context;
pub(crate) use self::unit::{Role, Unit, Units};
use crate::Change;
use crate::report::Reporter;
use crate::summary::Summary;

pub(crate) fn judge(change: &Change, summaries: &[Summary], out: &mut Reporter<'_>) {
    let matched = matching::pair(summaries);
    let context = Context::new(change, summaries, &matched);
    for (old, new) in &matched.pairs {
        if !disabled::judge(Some(old), new, out) && !vacuous::judge_mock(Some(old), new, out) {
            weakened::judge(&context, old, new, out);
        }
    }
    for new in matched.added.iter().filter(|new| new.role == Role::Test) {
        if !disabled::judge(None, new, out) {
            vacuous::judge(&context, new, out);
        }
    }
    removed::judge(&context, &matched, out);
    crate::gates::deselected_by_marker(change, &matched.pairs, out);
}

/// The tests that the change removed, and those that it gave another name or place.
pub(crate) fn departed(summaries: &[Summary]) -> [Vec<&Unit>; 2] {
    let matched = matching::pair(summaries);
    let moved = matched.pairs.iter().filter(|(old, new)| {
        (old.file, &old.scope, &old.name) != (new.file, &new.scope, &new.name)
    });
    let moved = moved.map(|(old, _)| *old).collect();
    [matched.removed, moved]
        .map(|units: Vec<&Unit>| units.into_iter().filter(|unit| unit.role == Role::Test).collect())
}

/// Every test and helper of a file, changed or not.
pub(crate) fn units_in(parsed: &crate::parsed::Parsed<'_>) -> Vec<Unit> {
    let suite = parsed.suite();
    let test_code = [Vec::new(), parsed.test_code(&suite)];
    Units::compare(0, &[None, Some((parsed, suite))], &test_code).after
}
