//! Cuts text into words, and knows those that are only grammar.

use gatewright_source::Span;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::negation::CROSSES;

pub const APOSTROPHES: [char; 4] = ['\'', '’', '‘', 'ʼ'];

/// Lower-case words with one space between them and around them, so that markup and punctuation
/// do not count and `contains` matches whole words. Stored ids are made from it, so it never changes.
pub fn plain(text: &str) -> String {
    let lower = text.to_lowercase();
    let words =
        lower.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(String::from(" "), |plain, word| plain + word + " ")
}

/// The words in lower case, without apostrophes.
pub fn split(text: &str) -> Vec<String> {
    all_words(text, Contractions::Kept)
}

/// The words with a space between them and contractions opened, so that "is not" finds "Isn’t".
pub fn opened(text: &str) -> String {
    all_words(text, Contractions::Opened).join(" ")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Contractions {
    Kept,
    Opened,
}

fn all_words(text: &str, contractions: Contractions) -> Vec<String> {
    // Some systems save an accent apart from its letter, and Japanese denies with a verb's ending.
    let evened = (!text.is_ascii()).then(|| {
        let composed = if is_nfc(text) { text.to_owned() } else { text.nfc().collect() };
        composed.replace("ない", "不").replace("ません", "不")
    });
    let mut words = Vec::new();
    let stands_alone = |letter| is_unspaced(letter) || CROSSES.contains(&letter);
    scan(evened.as_deref().unwrap_or(text), contractions, stands_alone, |word, _| words.push(word));
    words
}

/// Gives each word with its place. Both halves of a contraction have the place of the whole.
pub(crate) fn scan(
    text: &str,
    contractions: Contractions,
    stands_alone: impl Fn(char) -> bool,
    mut take: impl FnMut(String, Span),
) {
    let mut start = None;
    for (at, letter) in text.char_indices().chain([(text.len(), ' ')]) {
        let is_alone = stands_alone(letter);
        if !is_alone
            && (letter.is_alphanumeric() || (start.is_some() && APOSTROPHES.contains(&letter)))
        {
            start.get_or_insert(at);
            continue;
        }
        if let Some(start) = start.take() {
            let written = text[start..at].trim_end_matches(APOSTROPHES);
            let (mut word, span) = (written.to_lowercase(), Span::sized(start, written.len()));
            if let Some(halves) =
                contraction(&word).filter(|_| contractions == Contractions::Opened)
            {
                halves.into_iter().for_each(|half| take(half.into(), span));
            } else {
                word.retain(|letter| !APOSTROPHES.contains(&letter));
                take(word, span);
            }
        }
        if is_alone {
            take(letter.into(), Span::sized(at, letter.len_utf8()));
        }
    }
}

/// The two words that a lower-case word is short for. A negation may lack its apostrophe.
pub fn contraction(word: &str) -> Option<[&str; 2]> {
    let negated = word
        .strip_suffix('t')
        .and_then(|rest| rest.trim_end_matches(APOSTROPHES).strip_suffix('n'));
    Some(match negated {
        _ if word == "cannot" => ["can", "not"],
        Some("ca") => ["can", "not"],
        Some("wo") => ["will", "not"],
        Some("sha") => ["shall", "not"],
        Some("ai") => ["is", "not"],
        Some(verb) if is_auxiliary(verb) || verb == "need" => [verb, "not"],
        _ => match word.split_once(APOSTROPHES)? {
            (who @ ("it" | "that" | "there" | "here" | "what" | "who" | "he" | "she"), "s") => {
                [who, "is"]
            }
            (who, "re") => [who, "are"],
            (who, "ve") => [who, "have"],
            (who, "ll") => [who, "will"],
            (who, "d") if is_subject(who) => [who, "would"],
            ("i", "m") => ["i", "am"],
            _ => return None,
        },
    })
}

/// Chinese, Japanese and Thai put no spaces between words, so each character counts as one.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}') && letter.is_alphanumeric()
}

#[rustfmt::skip]
pub fn is_auxiliary(word: &str) -> bool {
    matches!(word,
        "am" | "is" | "are" | "was" | "were" | "be" | "been" | "do" | "does" | "did" | "has" | "have"
        | "had" | "can" | "could" | "will" | "would" | "shall" | "should" | "must" | "may" | "might")
}

pub(crate) fn is_subject(word: &str) -> bool {
    matches!(word, "i" | "you" | "he" | "she" | "it" | "we" | "they" | "there")
}

/// The commonest stop words, which only join others. Letter case does not count.
pub fn is_joining_word(word: &str) -> bool {
    const JOINING: &[&str] = &[
        "a", "an", "and", "are", "as", "at", "be", "by", "for", "from", "if", "in", "is", "it",
        "of", "on", "or", "that", "the", "this", "to", "with",
    ];
    word.len() <= 4 && JOINING.iter().any(|joining| word.eq_ignore_ascii_case(joining))
}

/// Whether a lower-case word says nothing of what a text is about. No negation is one.
#[rustfmt::skip]
pub fn is_stop_word(word: &str) -> bool {
    is_auxiliary(word) || is_subject(word) || is_joining_word(word) || matches!(word,
        "but" | "into" | "being" | "its" | "these" | "those" | "which" | "what" | "who" | "my" | "me"
        | "your" | "our" | "them" | "their" | "so" | "then" | "when" | "whenever" | "also" | "just"
        | "very" | "really" | "please" | "simply" | "any" | "some" | "such" | "e" | "g" | "etc" | "up"
        | "out" | "about" | "than" | "here"
        | "的" | "了" | "是" | "在" | "和" | "或" | "时" | "の" | "を" | "は" | "に" | "が")
}

/// `lower` is in lower case.
pub fn is_english(lower: &str) -> bool {
    const ENGLISH: &[&str] = &["the", "and", "of", "when", "with", "this", "that", "or", "it"];
    const OTHER: &[&str] = &[
        "el", "la", "los", "las", "que", "para", "una", "cuando", "de", "del", "y", "le", "les",
        "des", "et", "pour", "une", "quand", "du", "der", "das", "und", "wenn", "für", "mit",
        "ein", "eine", "den", "quando", "uma", "não", "il", "che", "di", "het", "een", "voor",
        "och", "att", "dan", "yang", "untuk", "ve", "bir", "için", "się", "gdy", "na", "và", "của",
        "khi", "ja", "og",
    ];
    let (ascii, other_letters) = (lower.chars().filter(|character| character.is_alphabetic()))
        .fold(
            (0, 0),
            |(ascii, other), letter| {
                if letter.is_ascii() { (ascii + 1, other) } else { (ascii, other + 1) }
            },
        );
    let words = || {
        lower
            .split(|character: char| !character.is_alphabetic())
            .filter(|word| (1..=6).contains(&word.len()))
    };
    const SURE: usize = 5;
    let english = words().filter(|word| ENGLISH.contains(word)).take(SURE).count();
    other_letters * 12 <= ascii
        && (english == SURE || english >= words().filter(|word| OTHER.contains(word)).count())
}

/// Whether `word` is just one of the words of a list with spaces.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|own| own == word)
}
