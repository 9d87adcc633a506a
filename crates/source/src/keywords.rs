//! Finds many words in a text at once, ignoring ASCII letter case.
//!
//! An automaton takes longer to build than a small run takes in all. This is a bit table over each
//! word's first four bytes, which costs nothing to build and is quicker per byte too.

use crate::Span;

const TABLE_BITS: u32 = 16;

pub struct Keywords {
    words: Vec<String>,
    table: Box<[u64; 1 << (TABLE_BITS - 6)]>,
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
            table[slot(head) / 64] |= 1 << (slot(head) % 64);
        }
        Self { words, table, heads }
    }

    pub fn word(&self, index: usize) -> &str {
        &self.words[index]
    }

    /// Every occurrence in order, each with its word's index.
    pub fn find(&self, text: &str) -> Vec<(Span, usize)> {
        let bytes = text.as_bytes();
        let mut found = Vec::new();
        for (at, window) in bytes.array_windows().enumerate() {
            let head = head(*window);
            if self.table[slot(head) / 64] >> (slot(head) % 64) & 1 == 1 {
                self.confirm(bytes, at, head, &mut found);
            }
        }
        for (index, word) in
            self.words.iter().enumerate().filter(|(_, word)| (1..4).contains(&word.len()))
        {
            found.extend(
                memchr::memmem::find_iter(bytes, word)
                    .map(|at| (Span::sized(at, word.len()), index)),
            );
        }
        found.sort_unstable();
        found
    }

    #[cold]
    fn confirm(&self, bytes: &[u8], at: usize, head: u32, found: &mut Vec<(Span, usize)>) {
        let first = self.heads.partition_point(|&(other, _)| other < head);
        for &(_, index) in self.heads[first..].iter().take_while(|&&(other, _)| other == head) {
            let word = self.words[index].as_bytes();
            if bytes[at..].get(..word.len()).is_some_and(|text| text.eq_ignore_ascii_case(word)) {
                found.push((Span::sized(at, word.len()), index));
            }
        }
    }
}
