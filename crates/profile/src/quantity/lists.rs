//! Reads "RTO/RPO: 4h/1h" and "p50/p95 under 100/300 ms" as one sentence for each pair.

use std::ops::Range;

use gatewright_source::Span;

use super::amounts::seconds_in;
use super::tokens::Token;

pub(super) struct Pair {
    pub tokens: Vec<Token>,
    /// If the figures share one unit, this one's number and the seconds in that unit.
    pub bare: Option<(Span, f64)>,
}

/// The first run of two or more items with slashes between them. `length` measures the item at a place.
fn slashed(
    tokens: &[Token],
    from: usize,
    length: impl Fn(&[Token]) -> Option<usize>,
) -> Option<Vec<Range<usize>>> {
    (from..tokens.len()).find_map(|mut at| {
        let mut items = Vec::new();
        while let Some(length) = length(&tokens[at..]) {
            at = items.push_mut(at..at + length).end;
            if !tokens.get(at).is_some_and(|token| token.is(&["/"])) {
                break;
            }
            at += 1;
        }
        (items.len() > 1).then_some(items)
    })
}

pub(super) fn pairs(tokens: &[Token]) -> Option<Vec<Pair>> {
    let labels = slashed(tokens, 0, |rest| match rest {
        [letter, number, ..] if letter.is(&["p"]) && number.is_number() => Some(2),
        [word, ..] if word.is(&["rto", "rpo", "mttr", "median", "avg", "average", "mean"]) => {
            Some(1)
        }
        _ => None,
    })?;
    let after_labels = labels.last()?.end;
    let values = slashed(tokens, after_labels, |rest| {
        let signs = rest.iter().take_while(|token| token.is(&["<", "="])).count();
        rest.get(signs).filter(|token| token.is_number())?;
        let has_unit = rest
            .get(signs + 1)
            .is_some_and(|unit| seconds_in(&unit.text).is_some() || unit.is(&["m"]));
        Some(signs + 1 + usize::from(has_unit))
    })
    .filter(|values| values.len() == labels.len())?;
    let end = values.last()?.end;
    let is_bare = |value: &Range<usize>| tokens[value.end - 1].is_number();
    let shared = seconds_in(&tokens[end - 1].text)
        .filter(|_| values[..values.len() - 1].iter().all(is_bare));
    let pair = |(label, value): (&Range<usize>, &Range<usize>)| {
        let unit = if shared.is_some() && is_bare(value) { end - 1..end } else { 0..0 };
        let number = tokens[value.clone()].iter().find(|token| token.is_number());
        let parts = [
            0..labels[0].start,
            label.clone(),
            after_labels..values[0].start,
            value.clone(),
            unit,
            end..tokens.len(),
        ];
        let mut own: Vec<Token> = Vec::new();
        for part in parts {
            // What was beside a slash is now beside a word.
            own.extend(part.clone().map(|at| Token {
                is_glued: at > part.start && tokens[at].is_glued,
                ..tokens[at].clone()
            }));
        }
        Pair { tokens: own, bare: number.map(|number| number.span).zip(shared) }
    };
    Some(labels.iter().zip(&values).map(pair).collect())
}
