//! Tests of wording that several gates share. They know English, and pass other languages.

use gatewright_prose::negation::is_negation;
use gatewright_prose::nothing;
use gatewright_prose::stems::ContentStems;
use gatewright_prose::words::{self, is_english};

/// A plan that plans nothing.
pub(crate) fn is_no_plan(text: &str) -> bool {
    const PLANS: &str = "plan mitigation mitigate unmitigated fallback contingency workaround safeguard countermeasure remedy strategy solution";
    nothing::gives_none(text, PLANS)
}

/// The stems of `text`, without the words that any description has, which prove nothing as a quote.
fn telling_stems(text: &str) -> ContentStems {
    const COMMON: &[&str] = &[
        "app",
        "application",
        "product",
        "project",
        "idea",
        "each",
        "all",
        "need",
        "needs",
        "only",
    ];
    let words = words::opened(text);
    let telling = words.split(' ').filter(|word| !COMMON.contains(word) && !is_negation(word));
    ContentStems::of(&telling.collect::<Vec<_>>().join(" "))
}

pub(crate) fn says_something(text: &str) -> bool {
    !telling_stems(text).is_empty()
}

/// False only for two English texts with no content word in common.
pub(crate) fn may_concern(one: &str, other: &str) -> bool {
    let is_readable = |text: &str| is_english(&text.to_lowercase());
    !is_readable(one)
        || !is_readable(other)
        || telling_stems(one).share_in(&ContentStems::of(other)) > 0.0
}

/// Whether `text` names `id`, and not a longer id that starts with it.
pub(crate) fn names(text: &str, id: &str) -> bool {
    !id.is_empty() && gatewright_prose::phrases::has(&text.to_lowercase(), &id.to_lowercase())
}
