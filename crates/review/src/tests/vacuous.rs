//! New tests that cannot fail.

use gatewright_findings::Severity;

use super::context::Context;
use super::{Role, Unit};
use crate::report::Reporter;
use crate::rules::TEST_VACUOUS;

pub(super) fn judge_mock(old: Option<&Unit>, new: &Unit, out: &mut Reporter<'_>) -> bool {
    let is_new = new.role == Role::Test && old.is_none_or(|old| old.mocked_subject.is_none());
    let Some((mock, span)) = new.mocked_subject.as_ref().filter(|_| is_new) else { return false };
    let said = format!(
        "the test {} replaces `{mock}`, and then asserts only what that mock returns",
        new.title()
    );
    out.report(&TEST_VACUOUS, old.map(|old| old.site(old.span)), Some(new.site(*span)), said)
        .detail("tests", vec![new.name.clone()]);
    true
}

pub(super) fn judge(context: &Context<'_>, new: &Unit, out: &mut Reporter<'_>) {
    const HARMLESS: &str = "print println log Log Logf info debug Parallel Helper expect";
    let is_check = |call: &&String| {
        new.claims.iter().any(|claim| claim.verb == **call)
            || ["assert", "tobe", "toequal", "equal", "true", "ok", "isequalto", "istrue"]
                .iter()
                .any(|part| call.to_lowercase().contains(part))
    };
    let runs_code = new
        .calls
        .iter()
        .any(|call| !is_check(&call) && !HARMLESS.split(' ').any(|known| known == call));
    let has_checking_helper =
        new.calls.iter().any(|call| context.helpers.get(call.as_str()) == Some(&true));
    let (what, severity) = match new.claims.first() {
        _ if judge_mock(None, new, out) || has_checking_helper => return,
        _ if new.claims.iter().any(|claim| !claim.is_trivial && !claim.is_muffled) => return,
        Some(claim) if claim.is_muffled => {
            ("cannot fail, since its assertions are caught or never reached", Severity::High)
        }
        // It may be there to show that the code runs at all.
        Some(_) if runs_code => ("asserts only what is always true", Severity::Medium),
        Some(_) => ("cannot fail, since it compares only constants", Severity::High),
        None if new.has_implicit_checks => return,
        None if runs_code => ("asserts nothing, so it fails only on an exception", Severity::Low),
        // Declarations alone are a test of the compiler's verdict.
        None if new.calls.is_empty()
            && new.words.iter().filter(|word| !word.starts_with('"')).count() > 2 =>
        {
            return;
        }
        None => ("cannot fail, since it does nothing", Severity::High),
    };
    let span = new.claims.first().map_or(new.span, |claim| claim.span);
    out.report(
        &TEST_VACUOUS,
        None,
        Some(new.site(span)),
        format!("the new test {} {what}", new.title()),
    )
    .severity(severity)
    .detail("tests", vec![new.name.clone()]);
}
