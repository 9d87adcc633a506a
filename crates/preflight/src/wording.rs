//! Tests of wording that several gates share. They know English, and pass other languages.

use gatewright_source::words::{Gist, is_english, plain};

/// Nothing, or a stand-in for something.
pub(crate) fn is_blank(text: &str) -> bool {
    const STAND_INS: &[&str] = &[
        "",
        "tbd",
        "todo",
        "tba",
        "n a",
        "xxx",
        "string",
        "placeholder",
        "to be determined",
        "to be decided",
    ];
    STAND_INS.contains(&plain(text).trim())
}

/// A plan that plans nothing.
pub(crate) fn is_no_plan(text: &str) -> bool {
    const NOTHING: &[&str] = &[
        "none",
        "no",
        "unknown",
        "none yet",
        "not yet",
        "no plan",
        "no mitigation",
        "later",
        "not applicable",
    ];
    is_blank(text) || NOTHING.contains(&plain(text).trim())
}

/// Whether `text` has no word outside `words`.
pub(crate) fn says_only(text: &str, words: &[&str]) -> bool {
    plain(text).split_whitespace().all(|word| words.contains(&word))
}

/// False only for two English texts with no content word in common.
pub(crate) fn may_concern(one: &str, other: &str) -> bool {
    let is_readable = |text: &str| is_english(&text.to_lowercase());
    !is_readable(one) || !is_readable(other) || Gist::of(one).share_in(&Gist::of(other)) > 0.0
}

/// Whether `text` names `id`, and not a longer id that starts with it.
pub(crate) fn names(text: &str, id: &str) -> bool {
    !id.is_empty() && gatewright_source::phrases::has(&text.to_lowercase(), &id.to_lowercase())
}

pub(crate) fn count_sentences(text: &str) -> usize {
    const ABBREVIATIONS: &[&str] =
        &["etc", "vs", "inc", "ltd", "dr", "mr", "mrs", "ms", "st", "no", "approx", "incl"];
    let words: Vec<&str> = text.split_whitespace().collect();
    let breaks = words.windows(2).filter(|pair| {
        let stem = pair[0].trim_end_matches(['.', '!', '?']).trim_start_matches('(');
        let is_abbreviation = pair[0].ends_with('.')
            && (stem.contains('.')
                || stem.len() < 2
                || ABBREVIATIONS.contains(&stem.to_lowercase().as_str()));
        pair[0].ends_with(['.', '!', '?'])
            && !is_abbreviation
            && pair[1].starts_with(char::is_uppercase)
    });
    1 + breaks.count() + text.trim_end().trim_end_matches('。').matches('。').count()
}
