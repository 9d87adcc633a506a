//! Whole-word search for lower-case phrases in lower-case text. It has nothing to compile, which
//! keeps start-up quick.

use gatewright_source::Span;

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
