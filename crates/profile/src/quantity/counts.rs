//! What a number with no unit counts, by the words after it or the label before it.

use super::amounts::{Amount, period_at, seconds_in};
use super::meaning::{has, has_stem};
use super::tokens::Token;
use super::words::{self, Said};
use super::{Bound, Form, Metric, scope};

/// Of these, more is better, so the number is the least that will do.
const GRADES: &[&str] =
    &["fps", "frames", "contrast", "score", "rating", "lighthouse", "rounds", "iterations"];
/// After these, "up to 500" and a bare "500" are a capacity to reach.
const CAPACITY: &[&str] =
    &["support", "handl", "scal", "accommodat", "sustain", "capacity", "hold", "store"];

pub(super) fn is_concurrency(tokens: &[Token]) -> bool {
    has_stem(tokens, &["concurren", "simultaneous", "parallel"]) || has(tokens, &["ccu"])
}

pub(super) fn is_capacity(before: &[Token]) -> bool {
    has_stem(before, CAPACITY) && !has_stem(before, &["limit", "max"])
}

/// The words before the number, back to the last comma or number.
fn label<'t>(sentence: &'t [Token], amount: &Amount) -> &'t [Token] {
    let before = &sentence[..amount.tokens.start];
    let from = before.iter().rposition(|token| token.is_number() || token.is(&[",", "and"]));
    &before[from.map_or(0, |at| at + 1)..]
}

/// The words that say what is counted.
fn noun<'t>(sentence: &'t [Token], amount: &Amount) -> &'t [Token] {
    let is_plain = |token: &&Token| {
        (token.is_word()
            && !token.is(&["and", "at", "with", "for", "on", "in", "across", "during", "or"]))
            || token.is(&["+", "-"])
    };
    let after = &sentence[amount.tokens.end..];
    &after[..after.iter().take_while(is_plain).take(4).count()]
}

/// A frame rate, a contrast or a score, which is a demand wherever it stands.
pub(super) fn is_grade(sentence: &[Token], amount: &Amount) -> bool {
    let (noun, label) = (noun(sentence, amount), label(sentence, amount));
    let is_ratio = sentence[amount.tokens.end..]
        .get(..2)
        .is_some_and(|next| next[0].is(&[":"]) && next[1].is(&["1"]));
    let is_hash_cost = has_stem(sentence, &["bcrypt"]) && has(label, &["cost", "factor", "rounds"]);
    has_stem(noun, GRADES)
        || is_hash_cost
        || (is_ratio && has_stem(sentence, &["contrast"]))
        || (scope::words(noun.iter()).is_empty()
            && has_stem(&label[label.len().saturating_sub(6)..], GRADES))
}

pub(super) fn counted(sentence: &[Token], amount: &Amount) -> Option<(Metric, Form)> {
    let (after, before) = (noun(sentence, amount), label(sentence, amount));
    // A label before the number counts only when no noun follows it: "Concurrent users: 5k".
    let label = if scope::subject(&scope::words(after.iter())).is_empty() { before } else { &[] };
    let rest = &sentence[amount.tokens.end..];
    let rest = &rest[..rest.iter().take_while(|token| token.is_word() || token.is(&["+"])).count()];
    let is_at_once = has(rest, &["concurrently", "simultaneously", "parallel"])
        || (has(rest, &["at"]) && has(rest, &["once", "same"]));
    let whole = |metric| Some((metric, Form::Whole));
    let is_zero = amount.value == Some(0.0);
    match () {
        () if is_zero
            && (has(before, &["rpo"])
                || has(after, &["rpo"])
                || (has(after, &["data"]) && has(after, &["loss"]))) =>
        {
            whole(Metric::Rpo)
        }
        () if is_zero && has(before, &["rto"]) => whole(Metric::Rto),
        () if is_zero && after.is_empty() && has(before, &["rate"]) => {
            whole(Metric::Share(Bound::AtMost))
        }
        // "Zero downtime" and "zero trust" are manners of working.
        () if is_zero => {
            let is_manner = has_stem(
                &after[..after.len().min(1)],
                &["-", "downtime", "trust", "config", "knowledge", "copy"],
            );
            (!is_manner && (!after.is_empty() || has(before, &[":", "="])))
                .then_some((Metric::Count(Bound::AtMost), Form::Whole))
        }
        () if has(after, &["x", "times"]) => whole(Metric::Count(bound(sentence, amount)?)),
        () if is_concurrency(after) || is_concurrency(label) || is_at_once => {
            whole(Metric::Concurrency)
        }
        () if has_stem(sentence, &["password", "passphrase"])
            && (has_stem(after, &["char"]) || has(label, &["length"])) =>
        {
            whole(Metric::PasswordLength)
        }
        () if has_stem(sentence, &["lock"])
            && has_stem(after, &["attempt", "tries", "fail", "login"]) =>
        {
            whole(Metric::LockoutTries)
        }
        () => match (0..label.len()).find_map(|at| period_at(label, at)) {
            Some(period) if after.is_empty() && !has(label, &["active", "frames"]) => {
                Some((Metric::Throughput, Form::Rate(period)))
            }
            _ => whole(Metric::Count(bound(sentence, amount)?)),
        },
    }
}

/// Most numbers in a sentence demand nothing, so the bound has to stand right beside this one.
fn bound(sentence: &[Token], amount: &Amount) -> Option<Bound> {
    let (noun, label) = (noun(sentence, amount), label(sentence, amount));
    let has_noun = noun.iter().any(Token::is_word);
    let is_version = has_stem(sentence, &["version", "browser", "compatib"])
        || has(
            label,
            &[
                "ios", "android", "node", "js", "python", "java", "chrome", "firefox", "safari",
                "windows", "macos",
            ],
        );
    // A screen's width may be a least or a greatest, and "10 flight hours" and "5 Mbps" have units of their own.
    let is_unclear = has_stem(sentence, &["viewport", "resolution", "width"])
        || noun.iter().take(2).any(|word| {
            word.text.ends_with("bps")
                || (word.text.ends_with('s') && seconds_in(&word.text).is_some())
        });
    let is_link = |token: &&Token| {
        token.is(&[
            "$", "€", "£", "=", "a", "an", "of", "~", ":", "than", "to", "or", "equal", "be", "is",
        ])
    };
    let lead = label.len() - label.iter().rev().take_while(is_link).count();
    let is_beside = lead > 0 && words::said(&label[lead - 1..], &[]) != Said::Nothing;
    let rest = &sentence[amount.tokens.end..];
    let is_grade = is_grade(sentence, amount);
    // "Handles 500 shops and 9,000 tools"
    let earlier = if label.is_empty() {
        &sentence[..amount.tokens.start]
    } else {
        &label[lead.saturating_sub(1)..]
    };
    let follows_a_capacity = has_noun && is_capacity(earlier) && !has(earlier, &["with", "("]);
    let said = match words::said(if is_beside { label } else { &[] }, rest) {
        Said::Nothing if has(noun, &["minimum"]) => Said::Bound(Bound::AtLeast),
        Said::Nothing if has_noun => words::said(&[], &rest[noun.len()..]),
        said => said,
    };
    match said {
        _ if is_grade && matches!(said, Said::Nothing) => {
            (!has_stem(label, &["shift", "cls", "complex"])).then_some(Bound::AtLeast)
        }
        _ if (is_version || is_unclear) && !is_grade => None,
        // "Chrome 90+" names a version, and "90+ rows" counts.
        Said::Bound(bound) => (is_beside
            || is_grade
            || follows_a_capacity
            || (has_noun && (lead < label.len() || lead == 0)))
            .then_some(bound),
        Said::UpTo => is_capacity(label).then_some(Bound::AtLeast),
        Said::Nothing if has(noun, &["clicks", "taps", "steps"]) && has(label, &["in"]) => {
            Some(Bound::AtMost)
        }
        Said::Nothing => (follows_a_capacity || has(noun, &["faster"])).then_some(Bound::AtLeast),
        Said::Denied => None,
    }
}
