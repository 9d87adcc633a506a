//! What keeps a test from running to its end, or from counting: marks, calls and early returns.

use gatewright_codemap::{Code, Language, Switch, Test};
use gatewright_source::Span;

use super::claim::Claim;
use super::unit::Role;
use crate::tokens::{
    Token, chain, chain_starts, is_constant, is_function, is_if, span, tokens, words,
};

/// Each with the names that make it the same switch in another version.
pub(super) fn of(
    language: Language,
    test: &Test<'_>,
    own: &[Token<'_>],
    claims: &[Claim],
    role: Role,
) -> Vec<(Switch, String, Span)> {
    let mut found: Vec<_> = test.marks.iter().filter_map(|mark| of_mark(language, *mark)).collect();
    let Some(body) = test.body else {
        found.extend(found.is_empty().then(|| (Switch::Skip, "no body".into(), test.span)));
        return found;
    };
    let around = |code: Code<'_>| -> Vec<(&'static str, bool)> {
        let outer = code
            .ancestors()
            .take(64)
            .take_while(|outer| body.span().covers(outer.span()) && outer.span() != body.span());
        let kind = |outer: Code<'_>| match () {
            () if is_function(outer) => Some(("function", false)),
            () if is_if(outer) => Some((
                "if",
                outer
                    .field("condition")
                    .is_some_and(|condition| is_constant(&tokens(condition.tokens()))),
            )),
            () => ["clause", "case", "arm", "for_", "while_"]
                .iter()
                .any(|part| outer.kind().contains(part))
                .then_some(("if", false)),
        };
        outer.filter_map(kind).collect()
    };
    let is_conditional = |code: Code<'_>| around(code).contains(&("if", false));
    for at in chain_starts(own) {
        let (links, code) = (chain(own, at), own[at].code);
        let names: Vec<&str> = links.iter().map(|link| link.name).collect();
        if names[0] == "return" && role == Role::Test {
            let statement = code.parent().map_or(code.span(), Code::span);
            let cuts_off = claims.iter().any(|claim| claim.span.start() >= statement.end());
            // After a failure or a last assertion, a branch may well end the test.
            let branch = code
                .ancestors()
                .take(4)
                .find(|outer| is_if(*outer) || outer.kind().ends_with("clause"));
            let has_judged = branch.is_some_and(|branch| {
                claims.iter().any(|claim| branch.span().overlaps(claim.span))
            });
            let is_bare = own[at + 1..]
                .iter()
                .take_while(|token| statement.covers(token.code.span()))
                .all(|token| !token.is_name() || ["Ok", "done"].contains(&token.text));
            if cuts_off
                && is_bare
                && !has_judged
                && around(code).iter().all(|(kind, _)| *kind != "function")
            {
                found.push((
                    if is_conditional(code) { Switch::SkipIf } else { Switch::Skip },
                    "return".into(),
                    branch.map_or(statement, Code::span),
                ));
            }
            continue;
        }
        // `reader.Skip(2)` is no part of the test framework, which Go reaches through a name like `t`.
        let is_of_framework = match language {
            Language::Rust => false,
            Language::Go => names[0].len() <= 2 || names.contains(&"T"),
            _ => {
                (names.len() <= 2 || names.contains(&"junit"))
                    && !["it", "describe"].contains(&names[0])
            }
        };
        let Some((last, switch)) = links
            .last()
            .filter(|_| is_of_framework)
            .and_then(|last| Some((last, language.switch(&names)?)))
        else {
            continue;
        };
        let is_always = last
            .arguments
            .iter()
            .flatten()
            .next()
            .is_some_and(|condition| is_constant(condition) && !condition[0].code.is_string());
        let switch = match switch {
            _ if last.arguments.is_none() && !last.name.ends_with("SkipTest") => continue,
            _ if is_conditional(code) => Switch::SkipIf,
            Switch::SkipIf if is_always => Switch::Skip,
            switch => switch,
        };
        found.push((switch, names.join("."), span(&own[at..last.range.end])));
    }
    found
}

fn of_mark(language: Language, mark: Code<'_>) -> Option<(Switch, String, Span)> {
    let all = tokens(mark.tokens());
    let written =
        all.iter().filter(|token| !token.code.is_string()).flat_map(|token| words(token.text));
    let mut names: Vec<&str> = ["@"].into_iter().chain(written).collect();
    names.extend(words(mark.text()).filter(|_| mark.is_comment()));
    let switch = language.switch(&names)?;
    let condition =
        all.iter().position(|token| token.text == "(").map(|at| &all[at + 1..]).unwrap_or_default();
    let is_always = match condition {
        [value, next, ..] if [",", ")"].contains(&next.text) => {
            value.is_literal() && !value.code.is_string()
        }
        [any, open, close, ..] => [any.text, open.text, close.text] == ["any", "(", ")"],
        _ => false,
    } || names.ends_with(&["cfg", "FALSE"]);
    // One case of a table, or an option such as `{skip: isWindows}`.
    let is_partial = names.contains(&"param")
        || (mark.kind() == "pair" && all.last().is_some_and(Token::is_name));
    let has_condition = switch == Switch::ExpectFailure
        && condition.first().is_some_and(Token::is_name)
        && condition.get(1).is_some_and(|next| next.text != "=");
    let switch = match switch {
        Switch::SkipIf if is_always => Switch::Skip,
        _ if is_partial || has_condition => Switch::SkipIf,
        switch => switch,
    };
    Some((switch, names.join("."), mark.span()))
}
