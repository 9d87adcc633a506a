//! A test that only asserts what it has told its own mock to say.

use gatewright_source::Span;

use super::assertions::Reader;
use super::claim::{Claim, Relation};
use crate::tokens::{Token, chain, chain_starts, span, words};

const REPLACING: &[&str] =
    &["patch", "object", "setattr", "spyOn", "stub", "method", "when", "doReturn", "given"];
const MAKING: &[&str] =
    &["Mock", "MagicMock", "AsyncMock", "fn", "stub", "lambda", "func", "|", "||"];

/// The names of the functions that the test replaces, each with where it does so.
fn replaced<'t>(
    name: &str,
    tokens: &[Token<'t>],
    values: &[(usize, &[Token<'t>])],
) -> Vec<(&'t str, Span)> {
    let mut found = Vec::new();
    for at in chain_starts(tokens) {
        let links = chain(tokens, at);
        let whole = span(&tokens[at..links.last().map_or(at, |last| last.range.end)]);
        let gives_a_value = |text: &str| {
            [
                "Return",
                "return_value",
                "returns",
                "Resolved",
                "mockImplementation",
                "setattr",
                "patch",
                "method",
            ]
            .iter()
            .any(|part| text.contains(part))
        };
        let says_what = links.iter().any(|link| gives_a_value(link.name))
            && !tokens[at..links[links.len() - 1].range.end]
                .iter()
                .any(|token| token.text == "wraps");
        for (nth, link) in
            links.iter().enumerate().filter(|(_, link)| says_what && REPLACING.contains(&link.name))
        {
            let arguments = link.arguments.as_deref().unwrap_or_default();
            let quoted = arguments
                .iter()
                .take(2)
                .find_map(|argument| argument.first().filter(|first| first.code.is_string()));
            let called = || {
                arguments
                    .first()
                    .and_then(|call| chain(call, 0).pop())
                    .filter(|last| last.arguments.is_some())
                    .map(|last| last.name)
            };
            let next = || links.get(nth + 1).filter(|_| link.name == "when").map(|next| next.name);
            let target = if ["when", "given"].contains(&link.name) {
                called().or_else(next)
            } else {
                quoted.and_then(|quoted| words(quoted.text).last())
            };
            found.extend(target.map(|target| (target, whole)));
        }
    }
    for (at, value) in values {
        let made = chain(value, 0)
            .into_iter()
            .find(|link| MAKING.contains(&link.name))
            .map(|link| link.name);
        let is_closure = value.first().is_some_and(|first| MAKING.contains(&first.text))
            || value.iter().take(8).any(|token| token.text == "=>");
        // A closure of the test's own is a mock only if the test is named after it, and it calls nothing.
        let calls_something = value.windows(2).any(|pair| {
            pair[1].text == "("
                && pair[0].text.starts_with(char::is_lowercase)
                && !["func", "function", "async", "lambda", "return"].contains(&pair[0].text)
        });
        let is_named_after = name.to_lowercase().contains(&tokens[*at].text.to_lowercase())
            && tokens[*at].text.len() > 2;
        if (made.is_some_and(|made| made.contains("Mock") || made == "fn"))
            || (is_closure && is_named_after && !calls_something)
        {
            found.push((tokens[*at].text, tokens[*at].code.span().join(span(value))));
        }
    }
    found
}

pub(super) fn mocked_subject(
    name: &str,
    marks: &[Token<'_>],
    reader: &Reader<'_, '_>,
    claims: &[Claim],
) -> Option<(String, Span)> {
    let Reader { tokens, values, .. } = reader;
    let mut mocks = replaced(name, tokens, values);
    mocks.extend(replaced(name, marks, &[]));
    let mock_in = |claim: &Claim| {
        let value = values
            .iter()
            .rfind(|(at, _)| tokens[*at].text == claim.subject)
            .map(|(_, value)| crate::tokens::spell(value));
        let subject = value.unwrap_or_else(|| claim.subject.clone()).replace(" as any )", "");
        // The outermost call gives the value, and it has to be the mock's.
        let called = subject
            .split_once(" (")
            .filter(|(_, rest)| rest.ends_with(')') && !rest.contains(") ."))?
            .0
            .rsplit(' ')
            .next()?
            .to_owned();
        mocks
            .iter()
            .find(|(mock, _)| {
                *mock == called
                    && *mock != claim.subject
                    && matches!(claim.relation, Relation::Equal | Relation::Truth)
            })
            .copied()
    };
    let all: Option<Vec<_>> = claims.iter().map(mock_in).collect();
    all?.first().map(|(mock, place)| ((*mock).to_owned(), *place))
}
