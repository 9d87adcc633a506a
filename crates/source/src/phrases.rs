//! Whole-word search for lower-case phrases in lower-case text. It has nothing to compile, which
//! keeps start-up quick.

use crate::Span;

/// Each place where `phrase` stands as whole words. A closing `*` lets its last word go on.
pub fn occurrences<'a>(text: &'a str, phrase: &'a str) -> impl Iterator<Item = Span> + 'a {
    let (needle, is_open) = phrase.strip_suffix('*').map_or((phrase, false), |stem| (stem, true));
    let is_word = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    let (bytes, wanted) = (text.as_bytes(), needle.as_bytes());
    // In a short text `contains` is much cheaper than setting up a search, and most phrases are absent.
    let may_occur = text.len() > 1_000 || text.contains(needle);
    let starts = may_occur.then(|| memchr::memmem::find_iter(bytes, wanted)).into_iter().flatten();
    starts.map(|at| Span::sized(at, wanted.len())).filter(move |span| {
        let before = span.start().checked_sub(1).and_then(|at| bytes.get(at));
        let joins_before = is_word(wanted.first()) && is_word(before);
        let joins_after = !is_open && is_word(wanted.last()) && is_word(bytes.get(span.end()));
        !joins_before && !joins_after
    })
}

pub fn has(text: &str, phrase: &str) -> bool {
    occurrences(text, phrase).next().is_some()
}

pub fn has_any(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| has(text, phrase))
}

/// Where the sentence that holds `offset` starts, looking back a few lines at most.
pub fn sentence_start(text: &str, offset: usize) -> usize {
    const REACH: usize = 240;
    let from = text.floor_char_boundary(offset.saturating_sub(REACH));
    let before = &text[from..text.floor_char_boundary(offset)];
    let ends_sentence = |&(at, character): &(usize, char)| {
        let rest = &text[from + at + character.len_utf8()..];
        match character {
            '。' | '！' | '？' => true,
            '>' => before[..at].ends_with("--"),
            '-' => before[..at].ends_with("<!-"),
            '.' | '!' | '?' => {
                let is_abbreviation =
                    ["e.g", "i.e", "vs", ".."].iter().any(|short| before[..at].ends_with(short));
                rest.trim_start_matches('*').starts_with(char::is_whitespace) && !is_abbreviation
            }
            '\n' => {
                starts_block(rest) || before[..at].rsplit('\n').next().is_some_and(is_whole_block)
            }
            _ => false,
        }
    };
    let end = before.char_indices().rev().find(ends_sentence);
    end.map_or(from, |(at, character)| from + at + character.len_utf8())
}

fn starts_block(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t']);
    let after_number = line.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let is_numbered = after_number.len() < line.len() && after_number.starts_with(['.', ')']);
    is_numbered
        || ["- ", "* ", "+ ", "**", "#", "|", "```", "\n", "\r"]
            .iter()
            .any(|mark| line.starts_with(mark))
}

fn is_whole_block(line: &str) -> bool {
    let line = line.trim();
    line.is_empty() || line.starts_with(['#', '|']) || line.starts_with("```") || line == "---"
}
