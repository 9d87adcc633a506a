//! Shortens any JSON to a size that hosts take, and says how to get each part that is left out.

use std::collections::BTreeMap;

use gatewright_source::tokens;
use serde::Serialize;
use serde_json::{Value, json};

/// In estimated tokens. Hosts cut at about 10,000, and each counts in its own way.
const BUDGET: usize = 8_000;
/// The least that is worth showing of a large field.
const LEAST_SHARE: usize = 200;
/// The fields by which a long list is counted, and how many values of each are named.
const COUNTED: [&str; 5] = ["severity", "rule", "status", "kind", "language"];
const MOST_COUNTS: usize = 10;

/// A list, an object or a text that goes on.
#[derive(Serialize)]
pub struct LeftOut {
    /// A JSON pointer into the whole result.
    at: String,
    /// The first item, field or character that is not shown.
    from: usize,
    remaining: usize,
    /// Of the items that are shown and those that remain.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    counts: BTreeMap<&'static str, Value>,
}

/// The start of `value`, which lies at `at`. `matching` keeps the items whose JSON holds it.
pub fn page(value: &Value, at: &str, from: usize, matching: &str) -> (Value, Vec<LeftOut>) {
    let mut left_out = Vec::new();
    (shorten(value, at, from, &matching.to_lowercase(), BUDGET, &mut left_out), left_out)
}

pub fn fits(value: &Value) -> bool {
    cost(value) <= BUDGET
}

fn cost(value: &impl Serialize) -> usize {
    let text = serde_json::to_string(value).unwrap_or_default();
    // Some hosts take every four bytes for a token. One more is for the comma.
    let by_size = text.len().div_ceil(4);
    1 + if by_size > BUDGET { by_size } else { by_size.max(tokens::estimate(&text)) }
}

/// An item or a field, with its place among the others.
struct Part<'v> {
    index: usize,
    key: Option<&'v String>,
    value: &'v Value,
}

fn shorten(
    value: &Value,
    at: &str,
    from: usize,
    matching: &str,
    budget: usize,
    left_out: &mut Vec<LeftOut>,
) -> Value {
    let mut rest = LeftOut { at: at.into(), from, remaining: 0, counts: BTreeMap::new() };
    let parts: Vec<_> = match value {
        Value::Array(items) => items.iter().map(|item| (None, item)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (Some(key), field)).collect(),
        Value::String(text) => {
            let letters: Vec<char> = text.chars().skip(from).collect();
            let start = |length: usize| json!(String::from_iter(&letters[..length]));
            let (mut length, budget) = (letters.len(), budget.saturating_sub(cost(&rest)));
            while length > 0 && cost(&start(length)) > budget {
                length = (length * budget / cost(&start(length))).min(length - 1);
            }
            let remaining = letters.len() - length;
            left_out.extend((remaining > 0).then_some(LeftOut {
                from: from + length,
                remaining,
                ..rest
            }));
            return start(length);
        }
        _ => return value.clone(),
    };
    let parts: Vec<Part<'_>> = (parts.into_iter().enumerate().skip(from))
        .filter(|(_, part)| {
            matching.is_empty() || json!(part).to_string().to_lowercase().contains(matching)
        })
        .map(|(index, (key, value))| Part { index, key, value })
        .collect();
    if value.is_array() && budget >= 4 * LEAST_SHARE {
        rest.counts = counts(&parts, budget / 16);
    }
    let shares = shares(&parts, budget.saturating_sub(cost(&rest)));
    if let Some(next) = parts.get(shares.len()) {
        left_out.push(LeftOut { from: next.index, remaining: parts.len() - shares.len(), ..rest });
    }
    let shown = parts.iter().zip(shares).map(|(Part { index, key, value }, share)| {
        let step = key.map_or(index.to_string(), |key| key.replace('~', "~0").replace('/', "~1"));
        let shown = match cost(value) <= share {
            true => (*value).clone(),
            false => shorten(value, &format!("{at}/{step}"), 0, "", share, left_out),
        };
        (key.cloned().unwrap_or_default(), shown)
    });
    match value {
        Value::Array(_) => shown.map(|(_, item)| item).collect(),
        _ => Value::Object(shown.collect()),
    }
}

/// The tokens for each of the first parts. A list shows whole items, unless even its first is too
/// large. An object shows a little of every field, and its large fields share what the small ones leave.
fn shares(parts: &[Part<'_>], mut budget: usize) -> Vec<usize> {
    let (mut costs, mut promised) = (Vec::new(), 0);
    for part in parts {
        let (name, whole) = (part.key.map_or(0, cost), cost(part.value));
        let least = if part.key.is_some() { whole.min(LEAST_SHARE) } else { whole };
        let is_worth_a_start = costs.is_empty() && budget >= name + 2 * LEAST_SHARE;
        if promised + name + least > budget && !is_worth_a_start {
            break;
        }
        (budget, promised) = (budget - name, promised + least);
        costs.push(whole);
    }
    let mut smallest_first: Vec<&mut usize> = costs.iter_mut().collect();
    smallest_first.sort();
    for (others, share) in (1..=smallest_first.len()).rev().zip(smallest_first) {
        *share = (*share).min(budget / others);
        budget -= *share;
    }
    costs
}

/// For each counted field its most frequent values, if they take no more than `budget`.
fn counts(parts: &[Part<'_>], budget: usize) -> BTreeMap<&'static str, Value> {
    let of_field = |field: &'static str| {
        let mut counts = BTreeMap::<&str, usize>::new();
        for name in parts.iter().filter_map(|part| part.value[field].as_str()) {
            *counts.entry(name).or_default() += 1;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts.truncate(MOST_COUNTS);
        let named = Value::from_iter(counts.iter().copied());
        (!counts.is_empty() && cost(&named) <= budget).then_some((field, named))
    };
    COUNTED.into_iter().filter_map(of_field).collect()
}
