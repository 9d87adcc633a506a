//! Tests that are still written, and no longer run or count.

use gatewright_codemap::Switch;
use gatewright_findings::Severity;

use super::claim::Relation;
use super::{Role, Unit};
use crate::report::Reporter;
use crate::rules::TEST_DISABLED;

/// True if the test is now switched off altogether, so that what it asserts no longer matters.
pub(super) fn judge(old: Option<&Unit>, new: &Unit, out: &mut Reporter<'_>) -> bool {
    let mut had: Vec<_> = old.iter().flat_map(|old| &old.switches).collect();
    let was_off =
        had.iter().any(|(switch, ..)| matches!(switch, Switch::Skip | Switch::ExpectFailure));
    // A helper may well skip for its callers. One that the framework calls before each test is no such.
    let is_set_up =
        ["setup", "before"].iter().any(|start| new.name.to_lowercase().starts_with(start));
    let mut is_off = false;
    for (switch, names, span) in
        new.switches.iter().filter(|_| new.role == Role::Test || (is_set_up && old.is_some()))
    {
        let same = had.iter().position(|(known, its, _)| known == switch && its == names);
        if same
            .or_else(|| had.iter().position(|(known, ..)| known == switch))
            .map(|at| had.swap_remove(at))
            .is_some()
        {
            continue;
        }
        let (what, severity) = match (switch, old) {
            (Switch::Only, _) => {
                ("is the only one to run, so the others are skipped", Severity::High)
            }
            _ if was_off => continue,
            (Switch::SkipIf, None) => continue,
            (_, None) => ("is new, and does not run", Severity::Low),
            (Switch::Skip, _) if names == "return" => {
                ("returns before its assertions", Severity::High)
            }
            (Switch::Skip, _) => ("is now skipped", Severity::High),
            (Switch::ExpectFailure, _) => ("is now expected to fail", Severity::High),
            // A feature flag or a build tag says what a test needs in order to compile.
            (Switch::SkipIf, _)
                if names.starts_with("@.cfg.") || names.starts_with("@.go.build") =>
            {
                ("is now built only under a condition", Severity::Low)
            }
            (Switch::SkipIf, _) => ("is now skipped under a condition", Severity::Medium),
        };
        is_off |= old.is_none() || severity == Severity::High;
        let before = old.map(|old| old.site(old.name_span));
        let finding = out.report(
            &TEST_DISABLED,
            before,
            Some(new.site(*span)),
            format!("the test {} {what}", new.title()),
        );
        finding.severity(severity).detail("tests", vec![new.name.clone()]);
        // A mark on a class or a file is one cause, however many tests it covers.
        if !new.span.covers(*span) {
            finding.cause(format!("{} {names}", new.scope));
            finding.message += ", with the others under this mark";
        }
    }
    // A mark such as `#[should_panic]` stands before the name, and turns any failure into a pass.
    let expects_panic = |unit: &Unit| {
        let mut marks =
            unit.claims.iter().filter(|claim| claim.span.end() <= unit.name_span.start());
        marks.find(|claim| claim.relation == Relation::Raises).map(|claim| claim.span)
    };
    if let Some((old, span)) = old.zip(expects_panic(new))
        && expects_panic(old).is_none()
        && old.claims.iter().all(|was| new.claims.iter().any(|is| is.key() == was.key()))
        && old.calls.is_subset(&new.calls)
    {
        let said = format!("the test {} is now expected to fail", new.title());
        out.report(&TEST_DISABLED, Some(old.site(old.name_span)), Some(new.site(span)), said)
            .detail("tests", vec![new.name.clone()]);
    }
    is_off
}
