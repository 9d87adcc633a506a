//! Tells the amounts that a sentence demands from those that say when, or on what, the demand holds.

use super::amounts::{Amount, Unit};
use super::counts;
use super::meaning::{has, has_stem, is_label};
use super::tokens::Token;
use super::words::{self, Said};
use super::{Bound, Metric, Statistic};

pub(super) struct Roles {
    pub targets: Vec<Amount>,
    pub conditions: Vec<Amount>,
    /// Percentiles and means.
    pub labels: Vec<Amount>,
}

impl Roles {
    pub fn of(tokens: &[Token], mut found: Vec<Amount>) -> Self {
        relabel_shares_of_requests(tokens, &mut found);
        let (labels, mut found): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|amount| matches!(amount.unit, Unit::Statistic(_)));
        found.retain(|amount| {
            amount.unit != Unit::Count || counts::counted(tokens, amount).is_some()
        });
        let (mut conditions, found): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|amount| is_trigger(tokens, amount));
        let qualifies = |amount: &Amount| {
            is_load(tokens, amount) || is_window(tokens, amount) || is_input(tokens, amount, &found)
        };
        // With nothing else to qualify, it is the demand itself.
        let has_demand = !found.iter().all(qualifies);
        let (others, targets): (Vec<_>, Vec<_>) =
            found.iter().cloned().partition(|amount| has_demand && qualifies(amount));
        conditions.extend(others);
        Self { targets, conditions, labels }
    }
}

pub(super) fn is_separator(token: &Token) -> bool {
    token.is(&[
        ",", "and", "(", "with", "but", "|", "—", "，", "、", "&", "plus", "while", "without",
    ]) || (token.is(&["/", "-"]) && !token.is_glued)
}

fn between<'t>(tokens: &'t [Token], one: &Amount, other: &Amount) -> &'t [Token] {
    let (end, start) =
        (one.tokens.end.min(other.tokens.end), one.tokens.start.max(other.tokens.start));
    tokens.get(end..start).unwrap_or_default()
}

/// The words before an amount, the nearest first.
fn lead_in<'t>(tokens: &'t [Token], amount: &Amount) -> Vec<&'t str> {
    tokens[..amount.tokens.start].iter().rev().take(6).map(|token| token.text.as_str()).collect()
}

pub(super) fn is_bracketed(tokens: &[Token], amount: &Amount) -> bool {
    tokens[..amount.tokens.start]
        .iter()
        .rfind(|token| token.is(&["(", ")"]))
        .is_some_and(|token| token.is(&["("]))
}

fn is_deadline(tokens: &[Token], amount: &Amount) -> bool {
    amount.unit == Unit::Seconds
        && lead_in(tokens, amount)
            .first()
            .is_some_and(|word| ["<", "=", "within", "under", "in", "than", "below"].contains(word))
}

/// In "95% of requests finish within 200 ms", the share is the percentile.
fn relabel_shares_of_requests(tokens: &[Token], found: &mut [Amount]) {
    for index in 0..found.len() {
        let share = &found[index];
        // A later share, or one in brackets, need not say of what: "… and 99% within 1 s", "under 2 s (95%)".
        let is_of = tokens.get(share.tokens.end).is_some_and(|token| {
            token.is(&["of", "requests", "complete", "finish"])
                || (token.text.ends_with("ed") && !token.text.starts_with("succe"))
                || (token.is(&["<", "within", "under", "in"])
                    && found[..index].iter().any(|other| matches!(other.unit, Unit::Statistic(_))))
                || (token.is(&[")"]) && lead_in(tokens, share).first() == Some(&"("))
        });
        let is_its_time = |time: &Amount| {
            let between = between(tokens, share, time);
            let is_one_clause = !between
                .iter()
                .any(|token| is_separator(token) && !token.is(&["(", "with", "without"]));
            time.unit == Unit::Seconds
                && !is_window(tokens, time)
                && is_one_clause
                && (is_deadline(tokens, time) || time.tokens.start < share.tokens.start)
                && !has_stem(between, &["succe"])
                && !between.iter().any(is_label)
        };
        let is_counted = |other: &&Amount| other.unit != Unit::Count;
        let beside =
            [found[index + 1..].iter().find(is_counted), found[..index].iter().rfind(is_counted)];
        let is_timed = beside.into_iter().flatten().any(is_its_time);
        if let (Unit::Percent, true, Some(value @ 50.0..)) =
            (share.unit, is_of && is_timed, share.value)
        {
            let statistic = Statistic::Percentile((value * 1000.0).round() as u32);
            found[index].unit =
                Unit::Statistic(if value == 100.0 { Statistic::Unstated } else { statistic });
        }
    }
}

/// "When a file is over 10 MB, the system shall…", "scales out if CPU exceeds 70%"
fn is_trigger(tokens: &[Token], amount: &Amount) -> bool {
    let is_demand = |token: &Token| token.is(&["then", "shall", "must", "should"]);
    let (before, after) = tokens.split_at(amount.tokens.start);
    let opener = before.iter().enumerate().rposition(|(at, token)| {
        token.is(&["when", "whenever", "if", "unless", "assuming"])
            || (at == 0 && token.is(&["while", "given"]))
    });
    opener.is_some_and(|at| {
        let is_open =
            !before[at..].iter().any(|token| is_demand(token) || token.is(&[",", ":", ")"]));
        let precedes_demand = after.iter().any(is_demand);
        is_open
            && (precedes_demand
                || !(is_deadline(tokens, amount) || matches!(amount.unit, Unit::Level(_))))
    })
}

/// "at 10K concurrent", "under 1,000 rps"
pub(super) fn is_load(tokens: &[Token], amount: &Amount) -> bool {
    const LINKS: &[&str] = &[
        "up", "to", "a", "load", "loads", "peak", "normal", "of", "~", "(", "least", "=", "<", ">",
    ];
    let is_traffic = matches!(amount.unit, Unit::Per(_))
        || (amount.unit == Unit::Count
            && matches!(counts::counted(tokens, amount), Some((Metric::Concurrency, _))));
    let lead = lead_in(tokens, amount);
    // The "at" of "at least" opens no condition.
    let lead = lead.strip_prefix(&["least", "at"]).unwrap_or(&lead);
    let opener = lead.iter().find(|word| !LINKS.contains(word));
    is_traffic && opener.is_some_and(|word| ["at", "under", "with", "for", "@"].contains(word))
}

/// "over rolling 30 days", "for a 30-day data set"
fn is_window(tokens: &[Token], amount: &Amount) -> bool {
    let after = &tokens[amount.tokens.end..];
    let is_followed = after.first().is_some_and(|token| token.is(&["window", "period", "rolling"]));
    let is_kept = has_stem(tokens, &["retain", "retention", "lockout", "expir"]);
    amount.unit == Unit::Seconds
        && match &lead_in(tokens, amount)[..] {
            ["per", "once", ..] => false,
            // "5 failed attempts within 15 minutes"
            ["within" | "in", "attempts" | "failures" | "tries" | "logins", ..] => true,
            [
                "over" | "rolling" | "trailing" | "last" | "per" | "each" | "any" | "/" | "across",
                ..,
            ] => true,
            ["every", ..] => tokens.iter().any(is_label) && !has_stem(tokens, &["backup"]),
            ["a" | "an" | "the", "for" | "on" | "in" | "over" | "of" | "during", ..] => !is_kept,
            _ => is_followed && !is_kept,
        }
}

/// What a demand is tried on: "1,000 rows in under 2 s", "for files up to 10 MB", "2 s for an hour of audio".
fn is_input(tokens: &[Token], amount: &Amount, all: &[Amount]) -> bool {
    let before = &tokens[..amount.tokens.start];
    let earlier = all.iter().rfind(|other| other.tokens.end <= amount.tokens.start);
    let since = &before[earlier.map_or(0, |other| other.tokens.end)..];
    let is_parted = |tokens: &[Token]| {
        tokens
            .iter()
            .any(|token| token.is(&[":"]) || (is_separator(token) && !token.is(&["(", "with"])))
    };
    let is_bounded = matches!(words::said(since, &[]), Said::Bound(Bound::AtMost));
    let is_attached = earlier.is_some() && !is_parted(since);
    let is_thing = match amount.unit {
        Unit::Bytes => true,
        Unit::Count => {
            matches!(counts::counted(tokens, amount), Some((Metric::Count(_), _)))
                && (!counts::is_grade(tokens, amount)
                    || (is_attached && has(since, &["for", "to", "at"])))
                && amount.value != Some(0.0)
        }
        _ => false,
    };
    match amount.unit {
        _ if is_thing => {
            let is_timed = |time: &Amount| {
                let is_later = time.tokens.start > amount.tokens.start;
                is_deadline(tokens, time)
                    && is_later
                    && !is_window(tokens, time)
                    && !is_parted(between(tokens, amount, time))
                    && (!is_bracketed(tokens, time) || is_bracketed(tokens, amount))
                    && !has_stem(
                        between(tokens, amount, time),
                        &["for", "after", "during", "with", "per"],
                    )
            };
            let is_resource = is_bounded
                && has_stem(tokens, &["memory", "ram", "bundle", "heap"])
                && !has(since, &["for", "on"]);
            let is_alike = earlier.is_some_and(|other| other.unit == amount.unit)
                && !has(since, &["for", "on", "with", "of"]);
            let is_a_means =
                is_bounded && has(since, &["with", "using"]) && !has(since, &["for", "on"]);
            let is_placed =
                matches!(lead_in(tokens, amount)[..], ["on" | "for", ..] | ["a", "on" | "for", ..]);
            // "60 fps with 20 players and 5,000 tiles"
            let opens_list =
                |pair: &[Token]| pair[0].is(&["with", "for", "on"]) && pair[1].is_number();
            let is_listed = amount.unit == Unit::Count
                && earlier.is_some()
                && before.last().is_some_and(|token| token.is(&["and", ","]))
                && before.windows(2).any(opens_list);
            is_placed
                || is_listed
                || all.iter().any(is_timed)
                || (is_attached && !is_resource && !is_alike && !is_a_means)
        }
        // "Transcription (30 s of audio) within 3 s"
        Unit::Seconds
            if is_bracketed(tokens, amount) && words::said(since, &[]) == Said::Nothing =>
        {
            all.iter().any(|other| is_deadline(tokens, other)) && !has(since, &["p", "rto", "rpo"])
        }
        Unit::Seconds => {
            is_attached
                && !is_deadline(tokens, amount)
                && !since.iter().any(is_label)
                && !has(since, &["(", "with"])
                && has(since, &["for", "on", "during", "after", "spanning", "of", "in"])
                && !has_stem(
                    tokens,
                    &["retain", "retention", "kept", "keep", "stor", "lock", "downtime"],
                )
        }
        Unit::Percent => {
            is_attached
                && lead_in(tokens, amount).first() == Some(&"at")
                && has_stem(
                    &tokens[amount.tokens.end..],
                    &["load", "cpu", "capacity", "utili", "zoom"],
                )
        }
        _ => false,
    }
}
