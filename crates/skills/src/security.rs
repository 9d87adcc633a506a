//! Finds the lines that security rules should look at, in one pass over a file.
//!
//! A rule's pattern is compiled only once one of its trigger words has been seen, and runs only on
//! the lines that have one.

pub(crate) mod characters;
mod context;
pub(crate) mod secrets;
mod stance;

use std::sync::{LazyLock, OnceLock};

use gatewright_findings::{Findings, Severity};
use gatewright_source::Span;
use gatewright_source::keywords::Keywords;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

pub(crate) use context::{Hit, Setting};

use crate::document::Document;
use crate::rules;

/// A regular expression over ASCII that ignores letter case, where a space means any white space
/// or emphasis.
pub(crate) struct Pattern {
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let source = self
                .source
                .lines()
                .map(str::trim_start)
                .collect::<String>()
                .replace(' ', r"[\s*]+");
            // The triggers have done a prefilter's job, and building one costs more than all the searches.
            let engines =
                Regex::config().auto_prefilter(false).onepass(false).dfa(false).utf8_empty(false);
            let syntax = syntax::Config::new().unicode(false).utf8(false).case_insensitive(true);
            let compiled = Regex::builder().configure(engines).syntax(syntax).build(&source);
            compiled.expect("patterns are constants, and each is run by its rule's examples")
        })
    }

    /// The matches that start within `line`. One may run on into the next line, as wrapped text does.
    pub fn hits<'d>(&self, document: &'d Document, line: Span) -> impl Iterator<Item = Hit<'d>> {
        /// Bounds the work on one enormous line.
        const MOST_HITS: usize = 2_000;
        let source = document.source();
        let rest = &source.as_bytes()[line.start()..];
        let wrapped = memchr::memchr_iter(b'\n', &rest[line.len()..])
            .nth(1)
            .map_or(rest.len(), |at| line.len() + at);
        (self.regex().find_iter(&rest[..wrapped]))
            .take_while(move |found| found.start() < line.len())
            .take(MOST_HITS)
            .map(move |found| Hit::new(document, Span::from(found.range()).shifted(line.start())))
    }
}

pub(crate) struct Detector {
    /// Starts of words, one of which is on the first line of any match.
    pub triggers: &'static [&'static str],
    pub pattern: Pattern,
    pub judge: fn(&Hit<'_>, &mut Findings),
    pub in_comments: InComments,
}

#[derive(Clone, Copy)]
pub(crate) enum InComments {
    /// A comment changes nothing: a key there has leaked all the same.
    Reported,
    Ignored,
    /// It is a hidden instruction, of this severity.
    Hidden(Severity),
}

struct Triggers {
    words: Keywords,
    /// For each word, its detector and that detector's bit in a set of them.
    owners: Vec<(&'static Detector, u64)>,
}

static TRIGGERS: LazyLock<Triggers> = LazyLock::new(|| {
    let words = rules::detectors().enumerate().flat_map(|(index, detector)| {
        detector.triggers.iter().map(move |word| (word.to_string(), (detector, 1u64 << index)))
    });
    let (words, owners): (Vec<_>, Vec<_>) = words.unzip();
    Triggers { words: Keywords::new(words), owners }
});

pub(crate) fn scan(document: &Document, out: &mut Findings) {
    let source = document.source();
    let (mut line, mut done) = (Span::default(), 0u64);
    for (trigger, word) in TRIGGERS.words.find(source) {
        if !line.contains(trigger.start()) {
            (line, done) =
                (gatewright_source::text::line_around(source, trigger.start(), usize::MAX), 0);
        }
        let (detector, bit) = TRIGGERS.owners[word];
        if done & bit == 0 {
            done |= bit;
            detector.run(document, line, out);
        }
    }
}

impl Detector {
    fn run(&self, document: &Document, line: Span, out: &mut Findings) {
        if !document.is_markdown && !matches!(self.in_comments, InComments::Reported) {
            return;
        }
        for hit in self.pattern.hits(document, line) {
            match (hit.setting, self.in_comments) {
                (Setting::Comment(_), InComments::Ignored) => {}
                (Setting::Comment(_), InComments::Hidden(severity)) => {
                    let mut visible = Findings::default();
                    (self.judge)(&hit, &mut visible);
                    for finding in visible.list {
                        rules::report_hidden(&hit, &finding, severity, out);
                    }
                }
                _ => (self.judge)(&hit, out),
            }
        }
    }
}
