//! Compares wording: exactly, and by the words that carry meaning.

use std::collections::BTreeSet;

/// Lower-case words with one space between them and around them, so that markup and punctuation
/// do not count and `contains` matches whole words.
pub fn plain(text: &str) -> String {
    let lower = text.to_lowercase();
    let words =
        lower.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(String::from(" "), |plain, word| plain + word + " ")
}

/// Whether one of two `plain` texts holds all of the other.
pub fn quotes(one: &str, other: &str) -> bool {
    let is_telling = |text: &str| {
        text.split_whitespace().nth(2).is_some() || (!text.is_ascii() && text.len() > 12)
    };
    (one == other && one != " ")
        || (is_telling(other) && one.contains(other))
        || (is_telling(one) && other.contains(one))
}

/// The part of a lower-case word that its forms share.
pub fn stem(word: &str) -> String {
    let shorter = ["ing", "ed", "es", "s", "e"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() > 2));
    shorter.unwrap_or(word).chars().take(7).collect()
}

/// The stems of a text's content words.
#[derive(Debug, Default)]
pub struct Gist(BTreeSet<String>);

impl Gist {
    pub fn of(text: &str) -> Self {
        const FILLER: &[&str] = &[
            "the", "a", "an", "and", "or", "of", "to", "in", "on", "for", "with", "by", "at", "as",
            "is", "are", "be", "it", "its", "that", "this", "i", "my", "can", "must", "shall",
            "should", "want", "so", "system", "user", "users", "task", "from",
        ];
        Self(
            plain(text)
                .split_whitespace()
                .filter(|word| !FILLER.contains(word))
                .map(stem)
                .collect(),
        )
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The share of these words that `other` has too.
    pub fn share_in(&self, other: &Self) -> f64 {
        self.0.iter().filter(|word| other.0.contains(*word)).count() as f64
            / self.0.len().max(1) as f64
    }
}

/// A text in which quotes are looked up, whatever the letter case, punctuation and line breaks.
pub struct Quotable {
    spaced: String,
    joined: String,
}

impl Quotable {
    pub fn new(source: &str) -> Self {
        let spaced = plain(&source.replace(['\'', '’'], ""));
        Self { joined: spaced.replace(' ', ""), spaced }
    }

    /// One word is no quote, unless it is all that the source says.
    pub fn holds(&self, quote: &str) -> bool {
        let quote = Self::new(quote);
        // Chinese, Japanese and Thai put no spaces between words.
        let is_unspaced = quote.joined.chars().filter(|&letter| letter >= '\u{e00}').count() >= 3;
        match () {
            () if quote.joined.is_empty() => false,
            () if is_unspaced => self.joined.contains(&quote.joined),
            () if quote.spaced.trim().contains(' ') => self.spaced.contains(&quote.spaced),
            () => quote.spaced == self.spaced,
        }
    }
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
