//! The words around an amount: its bound, and its scope.

use std::collections::BTreeSet;

use gatewright_source::Span;
use gatewright_source::words::stem;

use super::Bound;
use super::amounts::{period_of_adverb, seconds_in};
use super::tokens::{self, Token};

const NEGATIONS: &[&str] = &["no", "not", "never", "t", "cannot", "nothing", "without"];

pub(super) fn is_negated(before: &[Token]) -> bool {
    before.iter().rev().take(6).any(|token| token.is(NEGATIONS))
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
    for (at, token) in before.iter().enumerate().rev().take(6) {
        let is_flipped = is_negated(&before[..at]);
        let compared = |bound, flipped| Said::Bound(if is_flipped { flipped } else { bound });
        return match token.text.as_str() {
            "<" | "under" | "below" | "less" | "fewer" | "lower" | "faster" | "shorter" | "sub"
            | "weaker" => compared(AtMost, AtLeast),
            ">" | "over" | "above" | "more" | "greater" | "higher" | "longer" | "later"
            | "slower" | "beyond" | "past" | "exceed" | "exceeds" | "exceeding" => {
                compared(AtLeast, AtMost)
            }
            "within" | "most" | "max" | "maximum" | "cap" | "caps" | "capped" | "limit"
            | "limited" | "only" | "ceiling" | "tops" => Said::Bound(AtMost),
            "least" | "min" | "minimum" | "floor" => Said::Bound(AtLeast),
            "up" if before.get(at + 1).is_some_and(|next| next.is(&["to"])) => Said::UpTo,
            _ => continue,
        };
    }
    match after[..] {
        _ if is_negated(before) => Said::Denied,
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

/// Words that say nothing about which part of a product is meant: grammar, bounds, the metrics' own
/// names, and the product as a whole.
const FILLER: &str = "\
    a an the and or of to in on for with by at as is are be been it its that this these those i we our their they \
    must shall should will would can may has have had does do t s from into per each every all any both than then \
    when while if also always still not no never nothing without there here so such via using use uses used \
    under below less fewer lower faster shorter sub over above more greater higher longer later slower beyond \
    exceed within most max maximum cap capped limit limited only least min minimum up better newer stronger about \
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
    verified standard assurance authenticator protocol version one e g ie eg";

fn is_filler(word: &str) -> bool {
    static STEMS: std::sync::LazyLock<BTreeSet<String>> =
        std::sync::LazyLock::new(|| FILLER.split_whitespace().map(stem).collect());
    STEMS.contains(&stem(word)) || seconds_in(word).is_some() || period_of_adverb(word).is_some()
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
