//! Compares wording: exactly, and by the words that carry meaning.

use std::collections::BTreeSet;

/// Lower-case words with one space between them and around them, so that markup and punctuation
/// do not count and `contains` matches whole words.
pub(crate) fn plain(text: &str) -> String {
    let lower = text.to_lowercase();
    let words =
        lower.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(String::from(" "), |plain, word| plain + word + " ")
}

/// Whether one of two `plain` texts holds all of the other.
pub(crate) fn quotes(one: &str, other: &str) -> bool {
    let is_telling = |text: &str| {
        text.split_whitespace().nth(2).is_some() || (!text.is_ascii() && text.len() > 12)
    };
    (one == other && one != " ")
        || (is_telling(other) && one.contains(other))
        || (is_telling(one) && other.contains(one))
}

/// The stems of a text's content words.
#[derive(Debug, Default)]
pub(crate) struct Gist(BTreeSet<String>);

impl Gist {
    pub fn of(text: &str) -> Self {
        const FILLER: &[&str] = &[
            "the", "a", "an", "and", "or", "of", "to", "in", "on", "for", "with", "by", "at", "as",
            "is", "are", "be", "it", "its", "that", "this", "i", "my", "can", "must", "shall",
            "should", "want", "so", "system", "user", "users", "task", "from",
        ];
        let stem = |word: &str| {
            let shorter = ["ing", "ed", "es", "s", "e"]
                .iter()
                .find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() > 2));
            shorter.unwrap_or(word).chars().take(7).collect()
        };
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

    /// The share of these words that `other` has too.
    pub fn share_in(&self, other: &Self) -> f64 {
        self.0.iter().filter(|word| other.0.contains(*word)).count() as f64
            / self.0.len().max(1) as f64
    }
}

/// Words as code spells them: names, paths and calls, without the punctuation around them.
pub(crate) fn code_words(text: &str) -> impl Iterator<Item = &str> {
    let words =
        text.split(|character: char| !character.is_alphanumeric() && !"_./-".contains(character));
    words.map(|word| word.trim_end_matches(['.', '-'])).filter(|word| !word.is_empty())
}

/// `snake_case` or `camelCase`, as no English word is.
pub(crate) fn is_identifier(word: &str) -> bool {
    let has_hump = word
        .as_bytes()
        .windows(2)
        .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    !word.contains('/') && !is_source_file(word) && (word.contains('_') || has_hump)
}

pub(crate) fn is_source_file(file: &str) -> bool {
    gatewright_source::path::has_extension(
        file,
        &[
            "rs", "py", "ts", "tsx", "js", "jsx", "mjs", "cjs", "go", "java", "kt", "swift", "rb",
            "php", "cs", "c", "h", "cpp", "hpp", "sh", "vue", "svelte", "dart", "scala", "ex",
            "sol",
        ],
    )
}
