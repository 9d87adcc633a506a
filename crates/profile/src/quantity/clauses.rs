//! Cuts a text into sentences, and a sentence into clauses of one amount each.

use std::ops::Range;

use gatewright_prose::sentences;
use gatewright_source::Span;

use super::amounts::{self, Amount, Unit};
use super::meaning::{self, Clause, Voice};
use super::tokens::{self, Token};
use super::{Metric, Quantity, Statistic};
use crate::Characteristic;

#[derive(Debug, Default)]
pub(crate) struct Reading {
    pub quantities: Vec<Quantity>,
    /// Sentences and clauses that gave no quantity.
    pub unread: Vec<Span>,
}

/// Longer sentences are not read. No real target is this long, and the cost grows faster than the length.
const MOST_TOKENS: usize = 400;

/// Reads demands. Under `home`, a bare "99.9%" or "200 ms" has a meaning.
pub(crate) fn read(text: &str, home: Option<Characteristic>) -> Reading {
    Reading::of(text, Voice::Demand(home))
}

impl Reading {
    /// Reads what a system can do at best.
    pub fn of_ceilings(text: &str) -> Self {
        Self::of(text, Voice::Ceiling)
    }

    fn of(text: &str, voice: Voice) -> Self {
        let mut reading = Self::default();
        for statement in sentences::statements(text) {
            let sentence =
                Span::sized(statement.as_ptr().addr() - text.as_ptr().addr(), statement.len());
            let tokens = without_citations(tokens::split(text, sentence));
            let before = reading.quantities.len();
            let unread = if tokens.len() <= MOST_TOKENS {
                read_sentence(text, &tokens, voice, &mut reading.quantities)
            } else {
                Vec::new()
            };
            if reading.quantities.len() > before {
                reading.unread.extend(unread);
            } else if tokens.iter().any(|token| token.is_word() || token.is_number()) {
                reading.unread.push(sentence);
            }
        }
        reading
    }
}

/// Drops "(source: EPIC-qa-001)".
fn without_citations(tokens: Vec<Token>) -> Vec<Token> {
    let (mut kept, mut is_inside): (Vec<Token>, bool) = (Vec::new(), false);
    for token in tokens {
        if token.is(&["source", "sources", "see", "ref"])
            && kept.pop_if(|last| last.is(&["("])).is_some()
        {
            is_inside = true;
        } else if is_inside {
            is_inside = !token.is(&[")"]);
        } else {
            kept.push(token);
        }
    }
    kept
}

fn is_separator(token: &Token) -> bool {
    token.is(&[",", "and", "(", "with", "but", "|", "—", "，", "、", "&", "plus"])
        || (token.is(&["/"]) && !token.is_glued)
}

/// Adds the sentence's quantities, and gives its clauses that have an amount and no quantity.
fn read_sentence(
    text: &str,
    tokens: &[Token],
    voice: Voice,
    quantities: &mut Vec<Quantity>,
) -> Vec<Span> {
    let mut found = amounts::find(text, tokens);
    relabel_shares_of_requests(tokens, &mut found);
    let is_statistic = |amount: &Amount| matches!(amount.unit, Unit::Statistic(_));
    let (labels, found): (Vec<Amount>, Vec<Amount>) = found.into_iter().partition(is_statistic);
    let counted: Vec<Amount> = found
        .into_iter()
        .filter(|amount| amount.unit != Unit::Count || meaning::counts_something(tokens, amount))
        .collect();
    let has_others = |amount: &Amount| {
        counted.iter().any(|other| {
            other.tokens != amount.tokens && !is_load(tokens, other) && !is_window(tokens, other)
        })
    };
    let (conditions, targets): (Vec<&Amount>, Vec<&Amount>) = counted.iter().partition(|amount| {
        (is_load(tokens, amount) || is_window(tokens, amount)) && has_others(amount)
    });
    let load =
        conditions.iter().find(|amount| is_load(tokens, amount)).and_then(|amount| amount.value);
    let (first, mut unread, mut start) = (quantities.len(), Vec::new(), 0);
    let mut previous: Option<(Unit, usize)> = None;
    for (index, amount) in targets.iter().enumerate() {
        let cut =
            targets.get(index + 1).map(|next| cut_between(tokens, &labels, start, amount, next));
        let range = start..cut.as_ref().map_or(tokens.len(), |cut| cut.start);
        start = cut.map_or(tokens.len(), |cut| cut.end);
        let is_inside = |other: &&Amount| range.contains(&other.tokens.start);
        let clause = Clause {
            sentence: tokens,
            range: range.clone(),
            amount,
            labels: labels.iter().filter(is_inside).collect(),
            conditions: conditions.iter().copied().filter(is_inside).collect(),
            previous: previous.map(|(unit, at)| (unit, &quantities[at])),
            voice,
        };
        let Some(mut quantity) = clause.meaning() else {
            unread.push(clause.span());
            previous = None;
            continue;
        };
        quantity.load =
            load.filter(|_| matches!(quantity.metric, Metric::Latency(_) | Metric::ErrorRate));
        let restates = |earlier: &&mut Quantity| {
            earlier.metric == Metric::Availability
                && quantity.metric == earlier.metric
                && quantity.overlap(earlier) == super::Overlap::Same
                && earlier.metric.compare(earlier.value, quantity.value).is_eq()
        };
        match quantities[first..].last_mut().filter(restates) {
            Some(earlier) => earlier.spots.extend(quantity.spots),
            None => quantities.push(quantity),
        }
        previous = Some((amount.unit, quantities.len() - 1));
    }
    unread
}

/// In "95% of requests finish within 200 ms", the share is the percentile.
fn relabel_shares_of_requests(tokens: &[Token], found: &mut [Amount]) {
    for index in 0..found.len() {
        let share = &found[index];
        let is_of = tokens.get(share.tokens.end).is_some_and(|token| token.is(&["of"]));
        let is_bounded = |duration: &&Amount| {
            let before = &tokens[..duration.tokens.start];
            duration.unit == Unit::Seconds
                && !is_window(tokens, duration)
                && before.last().is_some_and(|token| {
                    token.is(&["<", "=", "within", "under", "in", "than", "below"])
                })
        };
        let beside =
            [found.get(index + 1), index.checked_sub(1).and_then(|before| found.get(before))];
        let is_one_clause = |duration: &&Amount| {
            let between = share.tokens.end.min(duration.tokens.end)
                ..share.tokens.start.max(duration.tokens.start);
            !tokens[between].iter().any(is_separator)
        };
        if let (Unit::Percent, true, Some(value)) = (share.unit, is_of, share.value)
            && beside
                .into_iter()
                .flatten()
                .filter(is_bounded)
                .any(|duration| is_one_clause(&duration))
        {
            found[index].unit =
                Unit::Statistic(Statistic::Percentile((value * 1000.0).round() as u32));
        }
    }
}

fn lead_in<'t>(tokens: &'t [Token], amount: &Amount) -> Vec<&'t str> {
    tokens[..amount.tokens.start].iter().rev().take(4).map(|token| token.text.as_str()).collect()
}

/// "at 10K concurrent", "under 1,000 rps"
fn is_load(tokens: &[Token], amount: &Amount) -> bool {
    let is_traffic = matches!(amount.unit, Unit::Per(_))
        || (amount.unit == Unit::Count && meaning::is_concurrency(tokens));
    let mut words = lead_in(tokens, amount)
        .into_iter()
        .skip_while(|word| ["up", "to", "a", "load", "peak", "of", "~"].contains(word));
    is_traffic
        && words.next().is_some_and(|word| ["at", "under", "with", "for", "@"].contains(&word))
}

/// "over rolling 30 days", "for a 30-day data set", "on a 10 GB file"
fn is_window(tokens: &[Token], amount: &Amount) -> bool {
    let is_followed = tokens
        .get(amount.tokens.end)
        .is_some_and(|token| token.is(&["window", "period", "rolling"]));
    match (amount.unit, &lead_in(tokens, amount)[..]) {
        (
            Unit::Seconds,
            [
                "over" | "rolling" | "trailing" | "last" | "per" | "every" | "each" | "any" | "/"
                | "across",
                ..,
            ],
        ) => true,
        (
            Unit::Seconds | Unit::Bytes,
            ["a" | "an" | "the", "for" | "on" | "in" | "over" | "of" | "during", ..],
        ) => true,
        (Unit::Bytes, ["for" | "on" | "of", ..] | ["to", "up", ..]) => true,
        (Unit::Seconds, _) => is_followed,
        _ => false,
    }
}

/// The tokens that part the clause of `one`, which begins at `start`, from that of `next`.
fn cut_between(
    tokens: &[Token],
    labels: &[Amount],
    start: usize,
    one: &Amount,
    next: &Amount,
) -> Range<usize> {
    let between = one.tokens.end..next.tokens.start;
    let label_starts = |range: Range<usize>| {
        let statistics = labels.iter().map(|label| label.tokens.clone());
        let words = range.clone().filter(|&at| meaning::is_label(&tokens[at])).map(|at| at..at + 1);
        statistics
            .filter(|label| range.contains(&label.start))
            .chain(words)
            .min_by_key(|label| label.start)
    };
    let has_label =
        label_starts(start..one.tokens.start).is_some() || matches!(one.unit, Unit::Level(_));
    let label = label_starts(between.clone());
    // "under 200 ms, at p95, and …": a label that has a separator after it still belongs to the first.
    let own_end = label
        .clone()
        .filter(|label| !has_label && tokens[label.end..between.end].iter().any(is_separator));
    let from = own_end.map_or(between.start, |label| label.end);
    match ((from..between.end).find(|&at| is_separator(&tokens[at])), label) {
        (Some(at), _) => at..at + 1,
        (None, Some(label)) if has_label => label.start..label.start,
        (None, Some(label)) => label.end..label.end,
        (None, None) => between.end..between.end,
    }
}
