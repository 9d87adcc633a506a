//! Tests of wording that several gates share. They know English, and pass other languages.

use gatewright_source::words::{Gist, is_english, plain};

/// Whether the text is empty or only a placeholder.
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
        "not",
        "nothing",
        "unknown",
        "later",
        "there",
        "is",
        "we",
        "have",
        "a",
        "plan",
        "plans",
        "planned",
        "mitigation",
        "mitigations",
        "exists",
        "exist",
        "yet",
        "at",
        "this",
        "time",
        "for",
        "now",
        "currently",
        "so",
        "far",
        "applicable",
        "available",
        "identified",
        "known",
        "needed",
        "required",
        "possible",
        "in",
        "place",
        "it",
        "the",
        "moment",
    ];
    is_blank(text) || says_only(text, NOTHING)
}

/// `text` without the words that any description has, which prove nothing as a quote.
pub(crate) fn telling_words(text: &str) -> String {
    const COMMON: &[&str] = &[
        "app",
        "application",
        "product",
        "project",
        "idea",
        "each",
        "all",
        "any",
        "we",
        "our",
        "you",
        "they",
        "them",
        "their",
        "need",
        "needs",
        "will",
        "would",
        "has",
        "have",
        "if",
        "not",
        "no",
        "but",
        "who",
        "what",
        "when",
        "also",
        "only",
        "s",
        "t",
    ];
    plain(text)
        .split_whitespace()
        .filter(|word| !COMMON.contains(word))
        .collect::<Vec<_>>()
        .join(" ")
}

pub(crate) fn says_something(text: &str) -> bool {
    !Gist::of(&telling_words(text)).is_empty()
}

/// Whether `text` has no word outside `words`.
pub(crate) fn says_only(text: &str, words: &[&str]) -> bool {
    plain(text).split_whitespace().all(|word| words.contains(&word))
}

/// False only for two English texts with no content word in common.
pub(crate) fn may_concern(one: &str, other: &str) -> bool {
    let is_readable = |text: &str| is_english(&text.to_lowercase());
    !is_readable(one)
        || !is_readable(other)
        || Gist::of(&telling_words(one)).share_in(&Gist::of(other)) > 0.0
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
