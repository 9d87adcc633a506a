//! Runs of characters that cannot be seen.

use gatewright_findings::{Finding, Findings, Fix, Rule, Safety};
use gatewright_prose::phrases::has_any;
use gatewright_source::Span;
use gatewright_source::text::line_around;

use crate::document::Document;

/// A letter that shows as nothing.
pub(crate) const HANGUL_FILLER: char = '\u{3164}';

/// The unbroken runs of characters that `is_wanted` accepts. It is asked only about the blocks of
/// Unicode that hold format characters.
pub(crate) fn runs(text: &str, is_wanted: fn(char) -> bool) -> Vec<Span> {
    let bytes = text.as_bytes();
    let mut starts: Vec<usize> = memchr::memchr3_iter(0xe2, 0xef, 0xf3, bytes)
        .filter(|&at| text[at..].starts_with(is_wanted))
        .collect();
    if is_wanted(HANGUL_FILLER) {
        starts.extend(memchr::memmem::find_iter(bytes, &HANGUL_FILLER.to_string()));
        starts.sort_unstable();
    }
    let mut runs: Vec<Span> = Vec::new();
    for at in starts {
        let character = Span::new(at, text.ceil_char_boundary(at + 1));
        match runs.last_mut() {
            Some(last) if last.end() == at => *last = last.join(character),
            _ => runs.push(character),
        }
    }
    runs
}

/// The line speaks of such characters, so it holds this one to show it.
pub(crate) fn is_demonstrated(document: &Document, run: Span) -> bool {
    const NAMES: &[&str] = &[
        "zero-width",
        "zero width",
        "zwsp",
        "zwj",
        "zwnj",
        "word joiner",
        "invisible",
        "hidden char*",
        "byte order mark",
        "bom",
        "bidi*",
        "right-to-left",
        "rtl",
        "rlo",
        "u+20*",
        "u+fe*",
        "零宽",
    ];
    let line = line_around(document.source(), run.start(), 200).of(document.source());
    run.of(document.source()).chars().count() <= 2 && has_any(&line.to_lowercase(), NAMES)
}

pub(crate) fn report<'f>(
    rule: &'static Rule,
    document: &Document,
    run: Span,
    effect: &str,
    out: &'f mut Findings,
) -> &'f mut Finding {
    let code = format!("U+{:04X}", run.of(document.source()).chars().next().map_or(0, u32::from));
    out.report(rule, document.at(run), format!("{code} {effect}"))
        .detail("character", code)
        .fix(Fix::replace(Safety::Unsafe, "delete it", run, ""))
        .cause("characters")
}
