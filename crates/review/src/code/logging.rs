//! A card number, a CVV or a password on its way into a log.

use gatewright_codemap::Code;

use super::Sighting;
use crate::rules::SENSITIVE_LOG;
use crate::tokens::{Token, chain, split, tokens, words};

const SENSITIVE: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "cvv",
    "cvv2",
    "cvc",
    "cardnumber",
    "cardnum",
    "cardno",
    "creditcard",
    "ccnumber",
];

/// `user.password` and `newPassword`, but neither `password_hash` nor `hasPassword`.
fn is_sensitive(name: &str) -> bool {
    let folded = name.to_lowercase().replace('_', "");
    let is_about_one = [
        "has",
        "is",
        "use",
        "require",
        "needs",
        "hashed",
        "masked",
        "redacted",
        "encrypted",
        "no",
        "show",
        "forgot",
        "reset",
    ]
    .iter()
    .any(|start| {
        let is_whole_word = |rest: &str| !rest.starts_with(char::is_lowercase);
        folded.starts_with(start)
            && name.trim_start_matches('_').get(start.len()..).is_some_and(is_whole_word)
    });
    !is_about_one && SENSITIVE.iter().any(|ending| folded.ends_with(ending))
}

/// The sensitive value that an argument passes on whole.
fn exposed<'t>(argument: &[Token<'t>], has_inline_names: bool) -> Option<&'t str> {
    split(argument, &["+", "%", "=", ":", "&", "*"]).into_iter().find_map(|part| match part {
        [text] if text.code.is_string() => {
            let is_template = text.text.starts_with(['f', '`']) || has_inline_names;
            let mut slots = text
                .text
                .split('{')
                .skip(1)
                .filter_map(|rest| rest.split(['}', ':', '!', '=']).next())
                .filter(|_| is_template);
            slots.find_map(|slot| {
                words(slot).last().filter(|name| is_sensitive(name) && slot.ends_with(name))
            })
        }
        [open, inner @ .., _] if ["(", "{", "["].contains(&open.text) => split(inner, &[","])
            .into_iter()
            .find_map(|item| exposed(split(item, &[":"]).pop()?, false)),
        _ => {
            let last = chain(part, 0).pop().filter(|last| last.range.end == part.len())?;
            match (last.name, last.arguments.as_deref()) {
                ("format" | "Sprintf" | "str" | "String" | "stringify", Some(inner)) => {
                    inner.iter().find_map(|item| exposed(item, has_inline_names))
                }
                (name, None | Some([])) if part[part.len() - 1].text != "]" => {
                    Some(name).filter(|name| is_sensitive(name))
                }
                (_, None) => part
                    .iter()
                    .nth_back(1)
                    .and_then(|key| words(key.text).next())
                    .filter(|key| is_sensitive(key)),
                _ => None,
            }
        }
    })
}

pub(super) fn sighting(code: Code<'_>) -> Option<Sighting> {
    const LEVELS: &str = "log debug info warn warning error exception critical fatal trace print println printf eprintln debugf infof warnf errorf fatalf severe fine";
    if !["call", "call_expression", "method_invocation", "macro_invocation"].contains(&code.kind())
        || code.span().len() > 4_000
    {
        return None;
    }
    let folded = code.text().to_lowercase().replace('_', "");
    if !SENSITIVE.iter().any(|word| folded.contains(word)) {
        return None;
    }
    let all = tokens(code.tokens());
    let mut links = chain(&all, 0);
    let names: Vec<String> = links.iter().map(|link| link.name.to_lowercase()).collect();
    let (level, owners) = names.split_last()?;
    let is_logger = |owner: &String| {
        owner.contains("log") && !owner.contains("login") && !owner.contains("dialog")
            || ["console", "tracing", "out", "err"].contains(&owner.as_str())
    };
    let is_bare =
        owners.is_empty() && (level.contains("print") || code.kind() == "macro_invocation");
    if !LEVELS.split(' ').any(|known| known == level)
        || !(is_bare
            || owners.iter().any(is_logger)
            || (owners == ["fmt"] && level.starts_with("print")))
    {
        return None;
    }
    let arguments = links.pop()?.arguments?;
    let values = arguments.iter().map(|argument| {
        if argument.get(1).is_some_and(|sign| sign.text == "=") { &argument[2..] } else { argument }
    });
    let name =
        values.into_iter().find_map(|value| exposed(value, code.kind() == "macro_invocation"))?;
    let mut sighting = Sighting::new(
        &SENSITIVE_LOG,
        name,
        code.span(),
        format!("the change writes `{name}` to a log"),
    );
    // Printing may be the very job of a program that makes passwords.
    if level.contains("print") && !owners.iter().any(|owner| owner.contains("log")) {
        sighting.severity = gatewright_findings::Severity::Medium;
    }
    Some(sighting)
}
