//! A handler that takes every error and does nothing with it.

use gatewright_codemap::Code;
use gatewright_findings::Severity;

use super::Sighting;
use crate::rules::ERROR_SWALLOWED;
use crate::tokens::{is_function, statements, words};

/// The body of a handler for all errors.
fn catch_all(code: Code<'_>) -> Option<Code<'_>> {
    let compact = |field: &str| code.field(field).map(|part| part.text().replace(' ', ""));
    match code.kind() {
        "except_clause" | "catch_clause" => {
            let body = code.field("body").or_else(|| code.children().pop())?;
            let head = &code.text()[..body.span().start() - code.span().start()];
            let mut types = words(head.split('#').next().unwrap_or(""))
                .filter(|word| {
                    word.contains(char::is_uppercase) && !word.starts_with(char::is_lowercase)
                })
                .peekable();
            let is_all = head.starts_with("except") && words(head).count() == 1
                || head.starts_with("catch") && types.peek().is_none();
            (is_all
                || types.any(|name| ["Exception", "BaseException", "Throwable"].contains(&name)))
            .then_some(body)
        }
        "call_expression" if compact("function")?.ends_with(".catch") => code
            .field("arguments")?
            .children()
            .first()
            .filter(|handler| is_function(**handler))?
            .field("body"),
        "if_statement" | "if_expression" => {
            let (condition, start) =
                (compact("condition")?, compact("initializer").unwrap_or_default());
            let is_error = condition == "err!=nil"
                || condition.starts_with("letErr(_")
                || start.ends_with("recover()")
                || condition.starts_with("recover()");
            code.field("consequence").filter(|_| is_error && code.field("alternative").is_none())
        }
        "match_arm" if compact("pattern")?.starts_with("Err(_") => code.field("value"),
        _ => None,
    }
}

pub(super) fn sighting(code: Code<'_>) -> Option<Sighting> {
    let drops_a_panic = code.kind() == "defer_statement"
        && ["{recover()}", "{_=recover()}"]
            .iter()
            .any(|form| code.text().replace(char::is_whitespace, "").contains(form));
    let suppresses_all = code.kind() == "with_item"
        && ["suppress(Exception)", "suppress(BaseException)"]
            .iter()
            .any(|form| code.text().ends_with(form));
    let is_nothing = |statement: &Code<'_>| {
        ["pass", "...", "()", "null", "undefined", ""]
            .contains(&statement.text().trim_end_matches(';'))
    };
    if !drops_a_panic && !suppresses_all && !statements(catch_all(code)?).iter().all(is_nothing) {
        return None;
    }
    let mut has_reason = false;
    code.walk(|inner| {
        has_reason |= inner.is_comment() && words(inner.text()).count() > 2;
        true
    });
    let mut sighting = Sighting::new(
        &ERROR_SWALLOWED,
        code.kind(),
        code.span(),
        "a new handler takes every error and does nothing".into(),
    );
    if has_reason {
        sighting.severity = Severity::Low;
    }
    Some(sighting)
}
