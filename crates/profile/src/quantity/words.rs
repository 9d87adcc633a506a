//! The words around an amount: its bound, and whether they take it back.

use gatewright_prose::negation::{self, Denial};
use gatewright_prose::phrases::has_any;
use gatewright_prose::words::{is_auxiliary, opened};

use super::Bound;
use super::tokens::{self, Token};

/// Whether the words after a negation make a demand firmer, as in "must not be exceeded".
fn is_firmer(denied: &str) -> bool {
    const BREACHES: &str = "exceed* surpass* breach* violat* miss* negotia* option* except* exempt* \
        waive* bypass* skip* disabl* off rais* increas* lower* relax* chang* alter* edit* modif* delet* tamper*";
    let near = denied.split_whitespace().take(3).collect::<Vec<_>>().join(" ");
    BREACHES.split(' ').any(|breach| has_any(&near, &[breach]))
}

/// Whether lower-case text has a negation that takes something back.
pub(crate) fn takes_back(text: &str) -> bool {
    negation::all_in(text).any(|word| !is_firmer(&opened(&text[word.end()..])))
}

/// Whether the words after an amount take it back: "isn't supported", "is nice but not needed".
pub(super) fn is_taken_back(after: &[Token]) -> bool {
    const WANTED: &[&str] = &[
        "requir*",
        "need*",
        "goal",
        "target",
        "support*",
        "offer*",
        "available",
        "allow*",
        "guarantee*",
    ];
    let is_afterthought = |at: usize| {
        let lead = after[..at].iter().rfind(|token| !is_auxiliary(&token.text));
        let denied = &after[at + 1..after.len().min(at + 4)];
        (after[at].is(&["not", "never"]) || denied.first().is_some_and(|next| next.is(&["longer"])))
            && lead.is_none_or(|lead| {
                lead.is(&["and", "but", "though", "which", "it", "that", ",", "(", ":", "-", "—"])
            })
            && has_any(&tokens::spell(denied), WANTED)
    };
    // "Does not include maintenance" only says how it is measured.
    let denies = |denied: String| !is_firmer(&denied) && !has_any(&denied, &["includ*", "count*"]);
    negation::following(&tokens::spell(after)).is_some_and(denies)
        || (0..after.len()).any(is_afterthought)
}

/// What a clause says of the bound.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Said {
    Nothing,
    Bound(Bound),
    /// A ceiling, or a capacity to reach.
    UpTo,
    /// It is negated, and is no comparison.
    Denied,
}

pub(super) fn said(before: &[Token], after: &[Token]) -> Said {
    use Bound::{AtLeast, AtMost};
    let after: Vec<&str> = after.iter().take(3).map(|token| token.text.as_str()).collect();
    let denial = |at: usize| {
        let (lead, rest) = before.split_at(at);
        negation::reaching(&tokens::spell(lead), &(tokens::spell(rest) + " 0"))
    };
    // "At least once every hour" is an interval of at most an hour.
    if let [lead @ .., last] = before
        && (last.is(&["every"])
            || (last.is(&["per"]) && lead.last().is_some_and(|word| word.is(&["once"]))))
    {
        return match said(&lead[lead.len().saturating_sub(4)..], &[]) {
            Said::Bound(AtMost) => Said::Bound(AtLeast),
            Said::Bound(AtLeast) | Said::Nothing => Said::Bound(AtMost),
            Said::UpTo | Said::Denied => Said::Denied,
        };
    }
    for (at, token) in before.iter().enumerate().rev().take(6) {
        let compared =
            |bound, flipped| Said::Bound(if denial(at).is_some() { flipped } else { bound });
        let is_before = |word: &str| before.get(at + 1).is_some_and(|next| next.is(&[word]));
        return match token.text.as_str() {
            // "No longer" compares nothing, unless "than" follows.
            "longer" if at > 0 && before[at - 1].is(&["no"]) && !is_before("than") => continue,
            // "Under load" and "over the network" compare nothing either.
            "under" | "over" | "above" | "below" | "more" | "past" | "later"
                if before.get(at + 1).is_some_and(|next| {
                    next.is_word() && !next.is(&["than", "a", "an", "or", "about"])
                }) =>
            {
                continue;
            }
            "within" | "least" | "most" | "up" if denial(at) == Some(Denial::Verb) => Said::Denied,
            // "Without a cache under 2 s" denies the cache, and "without dropping below 30 fps" the drop.
            "<" | "under" | "below" | "less"
                if denial(at) == Some(Denial::Aside)
                    && !before[..at]
                        .last()
                        .is_some_and(|lead| lead.text.ends_with("ing") || lead.is(&["no"])) =>
            {
                Said::Bound(AtMost)
            }
            "<" | "under" | "below" | "less" | "fewer" | "lower" | "faster" | "shorter" | "sub"
            | "weaker" => compared(AtMost, AtLeast),
            ">" | "over" | "above" | "more" | "greater" | "higher" | "longer" | "later"
            | "slower" | "beyond" | "past" | "exceed" | "exceeds" | "exceeding" => {
                compared(AtLeast, AtMost)
            }
            "budget" if before.get(at + 1).is_none_or(|next| next.is(&[":", "of", "is"])) => {
                Said::Bound(AtMost)
            }
            "within" | "most" | "max" | "maximum" | "cap" | "caps" | "capped" | "limit"
            | "limited" | "only" | "ceiling" | "tops" => Said::Bound(AtMost),
            "least" | "min" | "minimum" | "floor" => Said::Bound(AtLeast),
            "up" if is_before("to") => Said::UpTo,
            _ => continue,
        };
    }
    // A comparison that is not known, such as "no sooner than", may point either way.
    let than = before.iter().rposition(|token| token.is(&["than"]));
    match after[..] {
        _ if denial(before.len()).or_else(|| denial(than?)).is_some() => Said::Denied,
        ["+", ..]
        | ["or", "more" | "later" | "higher" | "newer" | "above" | "longer" | "stronger", ..]
        | ["and", "above" | "later" | "up", ..] => Said::Bound(AtLeast),
        ["at", "least" | "minimum", ..] | ["minimum" | "min", ..] => Said::Bound(AtLeast),
        ["or", "less" | "fewer" | "lower" | "below" | "faster" | "earlier", ..]
        | ["at", "most", ..]
        | ["max" | "maximum", ..] => Said::Bound(AtMost),
        _ => Said::Nothing,
    }
}
