//! Words, and which of them carry meaning, deny, count or measure.

use gatewright_source::words::stem;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Chinese, Japanese and Thai put no spaces between words, so each character counts as one.
pub(crate) fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}') && letter.is_alphanumeric()
}

/// In lower case, without apostrophes.
pub(crate) fn words(text: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), String::new());
    // Some systems save an accent apart from its letter.
    let composed: Option<String> =
        (!text.is_ascii() && !is_nfc(text)).then(|| text.nfc().collect());
    let text = composed.as_deref().unwrap_or(text);
    // Japanese denies with a verb's ending.
    let marked = (!text.is_ascii() && (text.contains("ない") || text.contains("ません")))
        .then(|| text.replace("ない", "不").replace("ません", "不"));
    for letter in marked.as_deref().unwrap_or(text).chars() {
        if is_unspaced(letter) || matches!(letter, '❌' | '✗' | '✘' | '🚫' | '⛔') {
            words.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
            words.push(letter.into());
        } else if letter.is_alphanumeric() {
            word.extend(letter.to_lowercase());
        } else if !word.is_empty() && !matches!(letter, '\'' | '’') {
            words.push(std::mem::take(&mut word));
        }
    }
    words.extend((!word.is_empty()).then_some(word));
    words
}

/// The stems of the words that carry meaning, sorted and distinct; of all words if none does.
pub(crate) fn stems(words: &[String]) -> Vec<String> {
    let telling = words.iter().filter(|word| !is_filler(word) && !is_negation(word));
    let mut stems: Vec<String> = telling.map(|word| root(word)).collect();
    if stems.is_empty() {
        stems = words.to_vec();
    }
    stems.sort_unstable();
    stems.dedup();
    stems
}

pub(crate) fn is_form_of(word: &str, stem: &str) -> bool {
    // Most pairs differ at once, and taking a root allocates.
    word.bytes().next() == stem.bytes().next() && (word == stem || root(word) == stem)
}

pub(crate) fn root(word: &str) -> String {
    let singular = word.strip_suffix("ies").or_else(|| word.strip_suffix("ied"));
    let mut root = singular.map_or_else(|| stem(word), |start| stem(&format!("{start}y")));
    // "Running" and "run" differ by a doubled letter.
    if root.len() > 3
        && root.is_ascii()
        && root.as_bytes()[root.len() - 1] == root.as_bytes()[root.len() - 2]
    {
        root.pop();
    }
    root
}

#[rustfmt::skip]
pub(crate) fn is_filler(word: &str) -> bool {
    matches!(word,
        "a" | "an" | "the" | "and" | "or" | "but" | "of" | "to" | "in" | "on" | "for" | "with" | "by"
        | "at" | "as" | "from" | "into" | "is" | "are" | "was" | "were" | "be" | "been" | "being"
        | "it" | "its" | "that" | "this" | "these" | "those" | "there" | "which" | "what" | "who"
        | "i" | "my" | "me" | "you" | "your" | "we" | "our" | "they" | "them" | "their" | "do" | "does"
        | "has" | "have" | "can" | "will" | "would" | "should" | "must" | "may" | "so" | "then" | "if"
        | "when" | "whenever" | "also" | "just" | "very" | "really" | "please" | "simply" | "any"
        | "some" | "such" | "e" | "g" | "etc" | "up" | "out" | "about" | "than" | "here" | "make"
        | "sure" | "note" | "important" | "use" | "uses" | "used" | "using"
        | "的" | "了" | "是" | "在" | "和" | "或" | "时" | "の" | "を" | "は" | "に" | "が")
}

#[rustfmt::skip]
pub(crate) fn is_negation(word: &str) -> bool {
    matches!(word,
        "not" | "never" | "no" | "none" | "nor" | "neither" | "nothing" | "nobody" | "without"
        | "cannot" | "dont" | "doesnt" | "didnt" | "cant" | "wont" | "isnt" | "arent" | "wasnt"
        | "werent" | "hasnt" | "havent" | "shouldnt" | "mustnt" | "wouldnt" | "couldnt" | "avoid"
        | "unless" | "forbidden" | "prohibited"
        | "nicht" | "nie" | "niemals" | "kein" | "keine" | "ohne" | "pas" | "jamais" | "sans"
        | "nunca" | "não" | "sem" | "sin" | "mai" | "senza" | "niet" | "nooit" | "не" | "нет"
        | "никогда" | "нельзя" | "без" | "不" | "别" | "勿" | "禁" | "没" | "无" | "未" | "非"
        | "❌" | "✗" | "✘" | "🚫" | "⛔")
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
