//! Which words of an instruction carry meaning, deny, count or measure.

use gatewright_prose::negation;
use gatewright_prose::stems::stem;
pub(crate) use gatewright_prose::words::split as words;
use gatewright_prose::words::{is_stop_word, is_unspaced};

/// The stems of the words that carry meaning, sorted and distinct; of all words if none does.
pub(crate) fn stems(words: &[String]) -> Vec<String> {
    let telling = words.iter().filter(|word| !is_filler(word) && !is_negation(word));
    let mut stems: Vec<String> = telling.map(|word| stem(word)).collect();
    if stems.is_empty() {
        stems = words.to_vec();
    }
    stems.sort_unstable();
    stems.dedup();
    stems
}

pub(crate) fn is_form_of(word: &str, wanted: &str) -> bool {
    // Most pairs differ at once, and taking a stem allocates.
    word.bytes().next() == wanted.bytes().next() && (word == wanted || stem(word) == wanted)
}

/// Stop words, and those with which any instruction may be padded.
pub(crate) fn is_filler(word: &str) -> bool {
    is_stop_word(word)
        || matches!(
            word,
            "make" | "sure" | "note" | "important" | "use" | "uses" | "used" | "using"
        )
}

/// Words whose loss turns an instruction round.
pub(crate) fn is_negation(word: &str) -> bool {
    negation::is_negation(word) || matches!(word, "avoid" | "unless" | "forbidden" | "prohibited")
}

/// Words that can say what a negation said.
#[rustfmt::skip]
pub(crate) fn denies(word: &str) -> bool {
    is_negation(word) || matches!(word,
        "instead" | "rather" | "only" | "except" | "skip" | "omit" | "refrain" | "lacks" | "lack"
        | "missing" | "absent" | "avoids" | "avoiding" | "fails" | "fail" | "unable" | "until"
        | "prevent" | "prevents" | "stop" | "stops" | "exclude" | "excluding" | "leave" | "every"
        | "short" | "free" | "off" | "away" | "ignore" | "neglecting" | "skipping" | "failing" | "forgetting")
        || (word.len() > 6 && word.starts_with("un") && (word.ends_with("ed") || word.ends_with("ble") || word.ends_with("ary")))
}

/// Whether putting one word for the other turns a sentence round.
pub(crate) fn are_opposites(one: &str, other: &str) -> bool {
    #[rustfmt::skip]
    const PAIRS: &[(&str, &str)] = &[
        ("before", "after"), ("least", "most"), ("must", "may"), ("must", "can"), ("always", "sometimes"), ("required", "optional"),
        ("enable", "disable"), ("enabled", "disabled"), ("minimum", "maximum"), ("min", "max"), ("more", "less"), ("more", "fewer"),
        ("above", "below"), ("over", "under"), ("first", "last"), ("true", "false"), ("include", "exclude"), ("allow", "deny"),
        ("add", "remove"), ("increase", "decrease"), ("public", "private"), ("staging", "production"), ("前", "后"),
    ];
    PAIRS.contains(&(one, other)) || PAIRS.contains(&(other, one))
}

const NUMBER_WORDS: [&str; 13] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve",
];

pub(crate) fn number_of(word: &str) -> Option<usize> {
    match word {
        "once" | "single" | "first" => Some(1),
        "twice" | "both" => Some(2),
        _ => NUMBER_WORDS.iter().position(|number| *number == word),
    }
}

/// "One" and "both" are often no count, so losing them is no loss.
pub(crate) fn is_count(word: &str) -> bool {
    NUMBER_WORDS[2..].contains(&word)
}

pub(crate) fn unit_of(word: &str) -> Option<&'static str> {
    Some(match word {
        "ms" | "millisecond" | "milliseconds" => "ms",
        "s" | "sec" | "secs" | "second" | "seconds" => "seconds",
        "min" | "mins" | "minute" | "minutes" => "minutes",
        "h" | "hr" | "hrs" | "hour" | "hours" => "hours",
        "d" | "day" | "days" => "days",
        "week" | "weeks" => "weeks",
        "month" | "months" => "months",
        "kb" | "kib" => "KB",
        "mb" | "mib" => "MB",
        "gb" | "gib" => "GB",
        _ => return None,
    })
}

/// Whether one word could be a typo for the other.
pub(crate) fn is_typo(one: &str, other: &str) -> bool {
    let longer = one.len().max(other.len());
    let allowed = if longer >= 7 { 2 } else { 1 };
    let is_word =
        |word: &str| word.chars().all(|letter| letter.is_alphabetic() && !is_unspaced(letter));
    (3..40).contains(&longer)
        && one.len().abs_diff(other.len()) <= allowed
        && is_word(one)
        && is_word(other)
        && strsim::osa_distance(one, other) <= allowed
}
