//! A model-neutral token estimate that gives the same counts as Renma's.
//!
//! A word, identifier, path or URL is one unit; CJK text counts in pairs of code points, and other
//! punctuation in threes.

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};
use unicode_script::{Script, UnicodeScript};

use crate::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Space,
    Word,
    /// Punctuation that continues a word but cannot start one.
    Joiner,
    Mark,
    Cjk,
}

const fn ascii_class(byte: u8) -> Class {
    match byte {
        b'\t'..=b'\r' | b' ' => Class::Space,
        b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' => Class::Word,
        b'.' | b'/' | b':' | b'+' | b'-' | b'=' => Class::Joiner,
        _ => Class::Mark,
    }
}

fn wide_class(character: char) -> Class {
    match character {
        // The commonest ranges, to spare the table look-ups.
        '\u{4e00}'..='\u{9fff}' => Class::Cjk,
        '\u{2010}'..='\u{2027}' | '\u{2190}'..='\u{21ff}' | '\u{2500}'..='\u{2775}' => Class::Mark,
        // White space is JavaScript's.
        '\u{85}' => Class::Mark,
        _ if character == '\u{feff}' || character.is_whitespace() => Class::Space,
        _ => match (character.script(), character.general_category_group()) {
            (Script::Han | Script::Hiragana | Script::Katakana | Script::Hangul, _) => Class::Cjk,
            (_, GeneralCategoryGroup::Letter | GeneralCategoryGroup::Number) => Class::Word,
            _ => Class::Mark,
        },
    }
}

/// What the last character was part of.
#[derive(Clone, Copy)]
enum State {
    Space,
    Word,
    OneMark,
    TwoMarks,
    OneCjk,
    /// A unit that can take no more.
    Full,
}

/// The state after a character, and whether that character starts a unit.
const fn step(state: State, class: Class) -> (State, bool) {
    match (state, class) {
        (_, Class::Space) => (State::Space, false),
        (State::Word, Class::Word | Class::Joiner) => (State::Word, false),
        (_, Class::Word) => (State::Word, true),
        (State::OneCjk, Class::Cjk) => (State::Full, false),
        (_, Class::Cjk) => (State::OneCjk, true),
        (State::OneMark, _) => (State::TwoMarks, false),
        (State::TwoMarks, _) => (State::Full, false),
        _ => (State::OneMark, true),
    }
}

const STARTS_UNIT: u64 = 0x80;

/// `step` for one class, packed with a byte for each state. That byte holds the shift that selects
/// the next state's, so the loop over a text has no branch to mispredict.
const fn row(class: Class) -> u64 {
    let states =
        [State::Space, State::Word, State::OneMark, State::TwoMarks, State::OneCjk, State::Full];
    let (mut row, mut index) = (0, 0);
    while index < states.len() {
        let (next, starts_unit) = step(states[index], class);
        row |= ((next as u64 * 8) | (starts_unit as u64 * STARTS_UNIT)) << (index * 8);
        index += 1;
    }
    row
}

const ASCII_ROWS: [u64; 128] = {
    let (mut rows, mut byte) = ([0; 128], 0);
    while byte < 128 {
        rows[byte] = row(ascii_class(byte as u8));
        byte += 1;
    }
    rows
};

/// Calls `visit` for each character with its start and end, whether it starts a unit and whether it is in one.
#[inline(always)]
fn scan(text: &str, mut visit: impl FnMut(usize, usize, bool, bool)) {
    let (mut state, mut at) = (0u64, 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        let (row, length) = if byte.is_ascii() {
            (ASCII_ROWS[usize::from(byte)], 1)
        } else {
            wide_row(&text[at..])
        };
        state = row.wrapping_shr(state as u32);
        visit(at, at + length, state & STARTS_UNIT != 0, state & 0x3f != 0);
        at += length;
    }
}

#[cold]
fn wide_row(text: &str) -> (u64, usize) {
    let character = text.chars().next().unwrap_or(' ');
    let row = match wide_class(character) {
        Class::Cjk => const { row(Class::Cjk) },
        Class::Word => const { row(Class::Word) },
        Class::Space => const { row(Class::Space) },
        Class::Mark | Class::Joiner => const { row(Class::Mark) },
    };
    (row, character.len_utf8())
}

pub fn estimate(text: &str) -> usize {
    let mut count = 0;
    scan(text, |_, _, starts_unit, _| count += usize::from(starts_unit));
    count
}

/// The units of the part of `text` at `within`, in order.
pub fn units(text: &str, within: Span) -> Vec<Span> {
    /// Small enough for a batch's edges to stay in the fastest cache.
    const BATCH: usize = 256;
    let mut units = Vec::with_capacity(within.len() / 4);
    let (mut starts, mut ends) = ([0u32; BATCH], [0u32; BATCH]);
    let (mut count, mut last_end) = (0, 0);
    let mut flush =
        |starts: &[u32], ends: &[u32]| {
            units.extend(starts.iter().zip(ends).map(|(&start, &end)| {
                Span::new(start as usize, end as usize).shifted(within.start())
            }));
        };
    scan(within.of(text), |start, end, starts_unit, is_in_unit| {
        // Slot `count` is written at every character and kept only when a unit starts.
        (starts[count % BATCH], ends[count % BATCH]) = (start as u32, last_end as u32);
        count += usize::from(starts_unit);
        last_end = std::hint::select_unpredictable(is_in_unit, end, last_end);
        if count == BATCH {
            flush(&starts[..BATCH - 1], &ends[1..]);
            (starts[0], count) = (starts[BATCH - 1], 1);
        }
    });
    ends[count] = last_end as u32;
    flush(&starts[..count], &ends[1..]);
    units
}
