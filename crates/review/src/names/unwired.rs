//! A new function that is no public interface, and that only tests call.

use std::collections::BTreeSet;

use gatewright_codemap::{Language, is_test_file};
use gatewright_findings::Severity;
use gatewright_source::{Span, path};

use crate::Change;
use crate::report::Reporter;
use crate::rules::UNWIRED;
use crate::summary::{Definition, Summary};

const MOST_FUNCTIONS: usize = 200;

/// Where `name` stands as a whole word, outside line comments and lists of exports.
fn mentions<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = Span> + 't {
    let is_part = |sign: char| sign.is_alphanumeric() || sign == '_';
    let found = text.match_indices(name).filter(move |(at, _)| {
        let line = text[..*at].rsplit('\n').next().unwrap_or("").trim_start();
        let is_comment = ["//", "# ", "* ", "/*"].iter().any(|mark| line.starts_with(mark));
        let is_export = line.starts_with("module.exports") || line.starts_with("exports.");
        let rest = text[at + name.len()..].lines().next().unwrap_or("");
        !text[..*at].ends_with(is_part)
            && !text[at + name.len()..].starts_with(is_part)
            && !is_comment
            && (!is_export || rest.contains('('))
    });
    found.map(|(at, _)| Span::sized(at, name.len()))
}

/// `None` for what others may call: a public interface, or something that a framework finds by itself.
fn severity(file: &str, text: &str, language: Language, function: &Definition) -> Option<Severity> {
    let head = &text[function.span.start()..function.name_span.start()];
    let above = text[..function.span.start()].rsplit('\n').nth(1).unwrap_or("").trim();
    let is_marked = above.starts_with('@')
        || above.starts_with("#[")
        || above.ends_with(')')
        || head.contains('@');
    let (name, is_member) = (&function.name, function.owner.is_some());
    let is_private = match language {
        _ if is_marked
            || name.starts_with("__")
            || ["main", "init", "constructor"].contains(&name.as_str()) =>
        {
            return None;
        }
        // Whether a plain name is public cannot be told, unless the module lists its public names.
        Language::Python if !name.starts_with('_') && !is_member && !text.contains("__all__") => {
            return Some(Severity::Low);
        }
        Language::Python => name.starts_with('_') || !is_member,
        Language::Go => {
            !is_member
                && (name.starts_with(char::is_lowercase)
                    || file.contains("internal/")
                    || text.contains("\npackage main")
                    || text.starts_with("package main"))
        }
        Language::Rust => !head.contains("pub ") && (!is_member || head.contains("pub(")),
        // An attribute, an override or an interface may have a framework call it.
        Language::CSharp => head.contains("private ") && !head.contains('['),
        Language::Java => !head.contains("public") && !head.contains("protected"),
        _ if is_member || ["index", "mod", "main"].contains(&path::stem(file)) => {
            head.contains("private")
        }
        _ => return Some(Severity::Low),
    };
    is_private.then_some(Severity::Medium)
}

pub(super) fn judge(change: &Change, summaries: &[Summary], out: &mut Reporter<'_>) {
    let mut candidates = Vec::new();
    for (index, (summary, file)) in summaries
        .iter()
        .enumerate()
        .filter_map(|(index, summary)| Some((index, (summary, summary.file.as_ref()?))))
    {
        let is_used_in = |other: usize, function: &Definition| {
            let is_own = |span: &Span| other == index && function.span.covers(*span);
            let is_use = |span: &Span| {
                !is_own(span) && !summaries[other].test_code.iter().any(|part| part.covers(*span))
            };
            let is_code = summaries[other].unjudged.is_none();
            is_code
                && mentions(change.files[other].sources()[1], &function.name)
                    .any(|span| is_use(&span))
        };
        for function in
            summary.definitions[1].iter().filter(|new| new.kind.is_callable()).take(MOST_FUNCTIONS)
        {
            let severity = severity(&file.path, &file.text, file.language, function)
                .filter(|_| candidates.len() < MOST_FUNCTIONS);
            candidates.extend(
                severity
                    .filter(|_| !(0..summaries.len()).any(|other| is_used_in(other, function)))
                    .map(|severity| (index, function, severity)),
            );
        }
    }
    let has_caller = |function: &Definition| {
        change.files.iter().zip(summaries).position(|(file, summary)| {
            mentions(file.sources()[1], &function.name)
                .any(|span| summary.test_code.iter().any(|part| part.covers(span)))
        })
    };
    candidates.retain(|(_, function, _)| has_caller(function).is_some());
    let names: Vec<&str> =
        candidates.iter().map(|(_, function, _)| function.name.as_str()).collect();
    let extensions: BTreeSet<&str> = candidates
        .iter()
        .flat_map(|(index, ..)| super::kindred_extensions(&change.files[*index].path))
        .collect();
    let others = change.repository.search(&names, &Vec::from_iter(extensions));
    let texts: Vec<String> = others
        .iter()
        .filter(|other| change.file(other).is_none() && !is_test_file(other))
        .filter_map(|other| change.text_now(other))
        .collect();
    for (index, function, severity) in candidates {
        if !texts.iter().any(|text| mentions(text, &function.name).next().is_some()) {
            let said = format!("only tests call the new function `{}`", function.name);
            let place = out.place((index, function.name_span));
            out.report(&UNWIRED, None, Some((index, function.span)), said)
                .severity(severity)
                .place = place;
        }
    }
}
