//! Which sentences forbid something, as against those that only deny a fact.

use gatewright_prose::negation::is_idiom;

use crate::sentence::Sentence;
use crate::vocabulary::{stems, words};

#[rustfmt::skip]
const FORBIDDING: [&str; 11] =
    ["avoid", "nie", "niemals", "nicht", "jamais", "nunca", "não", "nooit", "не", "никогда", "нельзя"];
/// Languages without spaces have words of their own for forbidding.
const UNSPACED: [&str; 8] = ["不要", "不得", "禁止", "切勿", "严禁", "绝不", "ないで", "금지"];

/// The stems of what `sentence` forbids, if it does.
pub(super) fn forbidden_by(sentence: &Sentence) -> Option<Vec<String>> {
    if sentence.is_code {
        return None;
    }
    let clauses = sentence.text.split([',', ';', ':', '(', '—', '|', '，', '；', '：']);
    let mut clauses =
        clauses.flat_map(|clause| clause.split(" - ")).flat_map(|it| it.split(" -- "));
    clauses.find_map(|clause| {
        let words = words(clause);
        let plain: Vec<&str> = words.iter().map(String::as_str).collect();
        let forbids = is_order_not_to(&plain)
            || plain.contains(&"mustnt")
            || plain.windows(2).any(|pair| {
                matches!(
                    pair,
                    ["must", "not" | "never"]
                        | ["is" | "are" | "strictly", "forbidden" | "prohibited"]
                )
            })
            || UNSPACED.iter().any(|word| clause.contains(word));
        forbids.then(|| stems(&words))
    })
}

/// An order has no subject, so its clause opens with the negation.
fn is_order_not_to(clause: &[&str]) -> bool {
    match clause {
        ["and" | "but" | "so" | "then" | "please", rest @ ..] => is_order_not_to(rest),
        ["do", "not", next, ..] | ["dont" | "never", next, ..] => !is_idiom(next),
        [mark, rest @ ..] if !mark.starts_with(char::is_alphanumeric) => is_order_not_to(rest),
        // Most other negations open a statement, as in "No setup is needed".
        [first, _, ..] => FORBIDDING.contains(first),
        _ => false,
    }
}
