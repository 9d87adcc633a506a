//! Cuts a text into sentences, and a sentence into clauses of one amount each.

use std::ops::Range;

use gatewright_prose::sentences;
use gatewright_source::Span;

use super::amounts::{self, Amount, Unit};
use super::lists::{self, Pair};
use super::meaning::{self, Clause, Voice, has};
use super::roles::{Roles, is_load, is_separator};
use super::tokens::{self, Token};
use super::{Form, Metric, Quantity, scope};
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
        let (mut reading, mut heading) = (Self::default(), Vec::new());
        for statement in sentences::statements(text) {
            let sentence =
                Span::sized(statement.as_ptr().addr() - text.as_ptr().addr(), statement.len());
            let tokens = without_citations(without_id(text, tokens::split(text, sentence)));
            let before = reading.quantities.len();
            let unread = match lists::pairs(&tokens[..tokens.len().min(MOST_TOKENS)]) {
                _ if tokens.len() > MOST_TOKENS => Vec::new(),
                Some(pairs) => {
                    read_pairs(text, sentence, &pairs, voice, &mut reading.quantities);
                    Vec::new()
                }
                None => read_sentence(text, &tokens, voice, &mut reading.quantities),
            };
            let (earlier, own) = reading.quantities.split_at_mut(before);
            let goes_on =
                text[..sentence.start()].trim_end().ends_with(';') && !has(&tokens, &[":"]);
            match earlier.last().filter(|_| goes_on && !heading.is_empty()) {
                Some(previous) => {
                    let is_unsaid = leaves_metric_unsaid(&tokens, &heading);
                    own.iter_mut()
                        .for_each(|quantity| continue_heading(quantity, previous, is_unsaid));
                }
                None => {
                    let colon = tokens.iter().position(|token| token.is(&[":"]));
                    heading = tokens[..colon.filter(|_| !own.is_empty()).unwrap_or(0)].to_vec();
                }
            }
            if reading.quantities.len() > before {
                reading.unread.extend(unread);
            } else if tokens.iter().any(|token| token.is_word() || token.is_number()) {
                reading.unread.push(sentence);
            }
        }
        reading
    }
}

/// Whether a statement relies on the heading of the one before it to say what is measured.
fn leaves_metric_unsaid(tokens: &[Token], heading: &[Token]) -> bool {
    let opening = tokens.iter().take_while(|token| !token.is_number());
    let is_headed_share = has(tokens, &["%"]) && heading.iter().any(meaning::is_label);
    (scope::words(opening).is_empty() || is_headed_share) && !has(tokens, &["of"])
}

/// In "Checkout: p95 < 1s; p99 < 2s" both are the checkout's, and in "RPO: under 1 day; under 1 hour
/// with archiving" both are an RPO.
fn continue_heading(quantity: &mut Quantity, previous: &Quantity, is_unsaid: bool) {
    let kind = |own: &Quantity| (own.metric.unit(), own.metric.bound());
    let is_time = |own: &Quantity| matches!(own.metric, Metric::Latency(_));
    if is_unsaid && previous.is_named && !quantity.is_named && kind(quantity) == kind(previous) {
        quantity.metric = previous.metric;
        quantity.scope.extend(previous.scope.iter().cloned());
    } else if quantity.scope.is_empty()
        && !previous.scope.is_empty()
        && is_time(quantity)
        && is_time(previous)
    {
        quantity.scope = previous.scope.clone();
    } else {
        return;
    }
    quantity.clause = previous.clause.join(quantity.clause);
    (quantity.is_named, quantity.is_request) = (previous.is_named, previous.is_request);
}

/// Takes all the pairs of a list or none.
fn read_pairs(
    text: &str,
    sentence: Span,
    pairs: &[Pair],
    voice: Voice,
    quantities: &mut Vec<Quantity>,
) {
    let read = |pair: &Pair| {
        let mut own = Vec::new();
        read_sentence(text, &pair.tokens, voice, &mut own);
        let mut quantity = own.pop().filter(|_| own.is_empty())?;
        quantity.clause = sentence;
        if let Some((number, unit)) = pair.bare {
            quantity.spots = vec![(number, Form::Bare(unit))];
        }
        Some(quantity)
    };
    quantities.extend(pairs.iter().map(read).collect::<Option<Vec<_>>>().unwrap_or_default());
}

/// Drops the id that opens a requirement, as in "NFR-PERF-3:" and "SC-001 [MVP]:".
fn without_id(text: &str, mut tokens: Vec<Token>) -> Vec<Token> {
    let start = tokens.iter().take_while(|token| token.is(&["[", "("])).count();
    let length = tokens
        .iter()
        .skip(start + 1)
        .take_while(|token| token.is_glued && !token.is(&[":", "]", ")"]))
        .count();
    let Some(id) = tokens.get(start..=start + length) else { return tokens };
    let is_id = id[0].is_word()
        && !id[0].span.of(text).contains(char::is_lowercase)
        && id.iter().any(Token::is_number)
        && id
            .iter()
            .all(|token| token.is_word() || token.is_number() || token.is(&["-", "_", "."]))
        && (id[0].text.len() > 1 || id[1].is(&["-"]))
        && amounts::find(text, id).is_empty();
    let rest = &tokens[start + length + 1..];
    // "EC2 uptime" names a thing, and has no mark after it.
    if is_id
        && (has(id, &["-"])
            || rest.first().is_some_and(|next| !next.is_word())
            || id[0].is(&["nfr"]))
    {
        let tag = rest
            .iter()
            .position(|token| token.is(&["]"]))
            .filter(|_| rest[0].is(&["["]))
            .map_or(0, |at| at + 1);
        let marks = rest[tag..]
            .iter()
            .take_while(|token| token.is(&[":", "]", ")", "-", "—", "."]))
            .count();
        tokens.drain(..start + length + 1 + tag + marks);
    }
    tokens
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

/// Adds the sentence's quantities, and gives its clauses that have an amount and no quantity.
fn read_sentence(
    text: &str,
    tokens: &[Token],
    voice: Voice,
    quantities: &mut Vec<Quantity>,
) -> Vec<Span> {
    let Roles { targets, conditions, labels } = Roles::of(tokens, amounts::find(text, tokens));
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
            conditions: conditions.iter().filter(is_inside).collect(),
            previous: previous.map(|(unit, at)| (unit, &quantities[at])),
            is_first: index == 0,
            voice,
        };
        let Some(mut quantity) = clause.meaning() else {
            unread.push(clause.span());
            previous = None;
            continue;
        };
        quantity.load =
            load.filter(|_| matches!(quantity.metric, Metric::Latency(_) | Metric::ErrorRate));
        let is_downtime = matches!(quantity.spots[0].1, Form::Downtime(_));
        let restated = quantities[first..].last_mut().filter(|earlier| {
            [earlier.metric, quantity.metric] == [Metric::Availability; 2]
                && (is_downtime || quantity.overlap(earlier) == super::Overlap::Same)
        });
        // People round downtime, and count a month as 30 days or 31.
        let slack = if is_downtime { 0.1 * (100.0 - quantity.value) } else { 1e-10 };
        match restated.filter(|earlier| (earlier.value - quantity.value).abs() <= slack) {
            Some(earlier) => earlier.spots.extend(quantity.spots),
            None => quantities.push(quantity),
        }
        previous = Some((amount.unit, quantities.len() - 1));
    }
    unread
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
    // "under 2 s (p95), search under 1 s": a bracket that closes again parts nothing.
    let parts = |&at: &usize| {
        is_separator(&tokens[at])
            && !(tokens[at].is(&["("]) && has(&tokens[at..between.end], &[")"]))
    };
    let mut separators = (from..between.end).filter(parts).peekable();
    // "… without delays exceeding 3 s" needs its negation.
    let without = separators.next_if(|&at| tokens[at].is(&["without"]));
    match (separators.next(), label) {
        (None, _) if let Some(at) = without => at..at,
        (Some(at), _) => at..at + 1,
        (None, Some(label)) if has_label => label.start..label.start,
        (None, Some(label)) => label.end..label.end,
        (None, None) => {
            // A bound belongs to the amount after it.
            let is_bound = |token: &&Token| {
                token.is(&[
                    "<", ">", "=", "within", "in", "under", "less", "than", "at", "least", "most",
                ])
            };
            let at = between.end - tokens[between].iter().rev().take_while(is_bound).count();
            at..at
        }
    }
}
