//! Finds many words in a text at once, ignoring ASCII letter case.
//!
//! An automaton takes longer to build than a small run takes in all. This is a table over each
//! word's first four bytes, which costs nothing to build and is quicker per byte too.

use crate::Span;

const TABLE_BITS: u32 = 14;
/// Positions that are tested together, with one branch for them all.
const STRIDE: usize = 8;

pub struct Keywords {
    words: Vec<String>,
    table: Box<[u8; 1 << TABLE_BITS]>,
    /// Each word's first four bytes and its index, sorted.
    heads: Vec<(u32, usize)>,
}

/// Folds letter case, and some punctuation with it; a full comparison follows.
fn head(bytes: [u8; 4]) -> u32 {
    u32::from_le_bytes(bytes) | 0x2020_2020
}

fn slot(head: u32) -> usize {
    (head.wrapping_mul(0x9e37_79b1) >> (32 - TABLE_BITS)) as usize
}

impl Keywords {
    /// A word of under four bytes is found only in the letter case given.
    pub fn new(words: Vec<String>) -> Self {
        let head_of =
            |(index, word): (usize, &String)| Some((head(*word.as_bytes().first_chunk()?), index));
        let mut heads: Vec<(u32, usize)> = words.iter().enumerate().filter_map(head_of).collect();
        heads.sort_unstable();
        let mut table = Box::new([0; _]);
        for &(head, _) in &heads {
            table[slot(head)] = 1;
        }
        Self { words, table, heads }
    }

    pub fn word(&self, index: usize) -> &str {
        &self.words[index]
    }

    /// Every occurrence at the start of a word, in order, each with its word's index.
    pub fn find(&self, text: &str) -> Vec<(Span, usize)> {
        let bytes = text.as_bytes();
        let mut found = Vec::new();
        let mut at = 0;
        while let Some(stretch) = bytes[at..].first_chunk::<{ STRIDE + 3 }>() {
            let heads = stretch.array_windows().map(|window| head(*window));
            let mut hits = heads
                .enumerate()
                .fold(0, |hits, (offset, head)| hits | u32::from(self.table[slot(head)]) << offset);
            while hits != 0 {
                self.confirm(bytes, at + hits.trailing_zeros() as usize, &mut found);
                hits &= hits - 1;
            }
            at += STRIDE;
        }
        (at..bytes.len()).for_each(|at| self.confirm(bytes, at, &mut found));
        for (index, word) in
            self.words.iter().enumerate().filter(|(_, word)| (1..4).contains(&word.len()))
        {
            found.extend(
                memchr::memmem::find_iter(bytes, word)
                    .filter(|&at| starts_word(bytes, at))
                    .map(|at| (Span::sized(at, word.len()), index)),
            );
        }
        found.sort_unstable();
        found
    }

    #[inline(never)]
    fn confirm(&self, bytes: &[u8], at: usize, found: &mut Vec<(Span, usize)>) {
        let Some(head) = bytes[at..].first_chunk().copied().map(head) else { return };
        if !starts_word(bytes, at) {
            return;
        }
        let first = self.heads.partition_point(|&(other, _)| other < head);
        for &(_, index) in self.heads[first..].iter().take_while(|&&(other, _)| other == head) {
            let word = self.words[index].as_bytes();
            if bytes[at..].get(..word.len()).is_some_and(|text| text.eq_ignore_ascii_case(word)) {
                found.push((Span::sized(at, word.len()), index));
            }
        }
    }
}

/// The `Token` of `apiToken` starts a word too.
fn starts_word(bytes: &[u8], at: usize) -> bool {
    let Some(before) = at.checked_sub(1).map(|at| bytes[at]) else { return true };
    !before.is_ascii_alphanumeric()
        || !bytes[at].is_ascii_alphanumeric()
        || (before.is_ascii_lowercase() && bytes[at].is_ascii_uppercase())
}
