//! Adds to a JSON object or list by inserting text, so that every byte of the user's stays.

use gatewright_source::data::Node;
use gatewright_source::json::{self, Dialect};
use serde_json::Value;

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// `text` with `value` at the end of `container`. `key` is for an object.
pub(super) fn append(
    text: &str,
    newline: &str,
    container: &Node,
    key: Option<&str>,
    value: &Value,
) -> String {
    let keyed = text.lines().filter(|line| line.trim_start().starts_with('"'));
    let step = keyed.map(indent_of).find(|indent| !indent.is_empty()).unwrap_or("  ");
    let outer = indent_of(text[..container.span.start()].rsplit('\n').next().unwrap_or(""));
    let item = key.map_or(String::new(), |key| format!("\"{key}\": ")) + &format!("{value:#}");
    let mut added = String::new();
    for line in item.lines() {
        // serde_json indents by two spaces.
        let depth = 1 + indent_of(line).len() / 2;
        added.extend([newline, outer, &step.repeat(depth), line.trim_start()]);
    }
    // After any comment that follows the last item.
    let closing = container.span.end() - 1;
    let at = text[..closing].trim_end().len();
    if !text[at..closing].contains('\n') {
        added.extend([newline, outer]);
    }
    let plain = [&text[..at], &added, &text[at..]].concat();
    let last = container.fields().last().map(|field| &field.node);
    match last.or_else(|| container.list()?.last()).map(|last| last.span.end()) {
        // It parses as it is only if the last item had a trailing comma.
        Some(end) if json::parse(&plain, Dialect::Commented).is_err() => {
            [&plain[..end], ",", &plain[end..]].concat()
        }
        _ => plain,
    }
}
