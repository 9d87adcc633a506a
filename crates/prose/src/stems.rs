//! Compares texts by what they are about, whatever the forms of their words.

use std::collections::BTreeSet;

use crate::words::{is_stop_word, plain};

/// The part of a lower-case word that its forms share. It cuts less than Snowball does, which
/// takes "access" for "accessible" and "operator" for "operation", and so mixes up targets.
pub fn stem(word: &str) -> String {
    const LONGEST: usize = 7;
    let singular = word.strip_suffix("ies").or_else(|| word.strip_suffix("ied"));
    let singular = singular.map(|start| format!("{start}y"));
    let word = singular.as_deref().unwrap_or(word);
    let shorter = ["ing", "ed", "es", "s", "e"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() > 2));
    let mut stem: String = shorter.unwrap_or(word).chars().take(LONGEST).collect();
    // "Running" and "run" differ by a doubled letter.
    if matches!(stem.as_bytes(), [_, _, .., one, other] if one == other && one.is_ascii_alphabetic())
    {
        stem.pop();
    }
    stem
}

/// The stems of the words that say what a text is about.
#[derive(Debug, Default)]
pub struct ContentStems(BTreeSet<String>);

impl ContentStems {
    pub fn of(text: &str) -> Self {
        // Nearly every text about software has these.
        const EVERYWHERE: &[&str] = &["want", "system", "user", "users", "task"];
        let is_content = |word: &&str| !is_stop_word(word) && !EVERYWHERE.contains(word);
        Self(plain(text).split_whitespace().filter(is_content).map(stem).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The share of these stems that `other` has too.
    pub fn share_in(&self, other: &Self) -> f64 {
        self.0.iter().filter(|stem| other.0.contains(*stem)).count() as f64
            / self.0.len().max(1) as f64
    }
}
