//! The words around an amount: its bound, and its scope.

use std::collections::BTreeSet;

use gatewright_prose::negation::{self, Denial, is_negation};
use gatewright_prose::phrases::has_any;
use gatewright_prose::stems::stem;
use gatewright_prose::words::{is_auxiliary, is_stop_word, opened};
use gatewright_source::Span;

use super::Bound;
use super::amounts::{period_of_adverb, seconds_in};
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
    for (at, token) in before.iter().enumerate().rev().take(6) {
        let compared =
            |bound, flipped| Said::Bound(if denial(at).is_some() { flipped } else { bound });
        let is_before = |word: &str| before.get(at + 1).is_some_and(|next| next.is(&[word]));
        return match token.text.as_str() {
            // "No longer" compares nothing, unless "than" follows.
            "longer" if at > 0 && before[at - 1].is(&["no"]) && !is_before("than") => continue,
            "within" | "least" | "most" | "up" if denial(at) == Some(Denial::Verb) => Said::Denied,
            "<" | "under" | "below" | "less" | "fewer" | "lower" | "faster" | "shorter" | "sub"
            | "weaker" => compared(AtMost, AtLeast),
            ">" | "over" | "above" | "more" | "greater" | "higher" | "longer" | "later"
            | "slower" | "beyond" | "past" | "exceed" | "exceeds" | "exceeding" => {
                compared(AtLeast, AtMost)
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

/// Words that say nothing about which part of a product is meant, beside stop words: bounds, the metrics' own
/// names, and the product as a whole.
const FILLER: &str = "\
    per each every all both while always still via using use uses used s \
    under below less fewer lower faster shorter sub over above more greater higher longer later slower beyond \
    exceed within most max maximum cap capped limit limited only least min minimum better newer stronger \
    approximately approx around roughly target goal objective require requirement need ensure guarantee provide offer \
    achieve meet maintain keep kept stay remain hold reach deliver sustain support handle serve process allow take \
    complete finish return answer respond response reply replies cost show appear happen occur drop fall go run \
    latency time duration percentile th uptime availability available downtime sla slo rto rpo mttr recovery point \
    recover restore mean throughput capacity concurrent concurrency concurrently simultaneous error failure rate \
    coverage retention retain store erase erasure delete deletion purge remove idle inactive inactivity timeout \
    expire end session rps qps tps rpm req request call query queries operation ops api endpoint system service \
    product platform application app server site overall global user customer client peak normal steady load level \
    published contractual calendar rolling window period after before traffic transit rest connection encrypt \
    encryption encrypted key bit gcm cipher nist sp owasp conform conformance compliant compliance comply enforce \
    password character length lock lockout locked attempt tries failed account accessibility accessible verification \
    verified standard assurance authenticator protocol version one ie eg";

fn is_filler(word: &str) -> bool {
    static STEMS: std::sync::LazyLock<BTreeSet<String>> =
        std::sync::LazyLock::new(|| FILLER.split_whitespace().map(stem).collect());
    is_stop_word(word)
        || is_negation(word)
        || STEMS.contains(&stem(word))
        || seconds_in(word).is_some()
        || period_of_adverb(word).is_some()
}

pub(super) fn scope<'t>(tokens: impl Iterator<Item = &'t Token>) -> BTreeSet<String> {
    // What follows these says how it is measured, not what is.
    let subject =
        tokens.take_while(|token| !token.is(&["excluding", "measured", "verified", "source"]));
    let words =
        subject.filter(|token| token.is_number() || (token.is_word() && !is_filler(&token.text)));
    words.map(|token| stem(&token.text)).collect()
}

/// The scope that a name, such as an epic's, gives to what it says.
pub(crate) fn scope_of(name: &str) -> BTreeSet<String> {
    scope(tokens::split(name, Span::new(0, name.len())).iter())
}
