//! Turns what a rule saw into a finding that shows before and after.

use gatewright_findings::mask::Mask;
use gatewright_findings::{Finding, Findings, Place, Rule};
use gatewright_skills::keys_in;
use gatewright_source::walk::Skipped;
use gatewright_source::{Span, Text, path};

use crate::{Change, class_of};

/// Some text in one version of a changed file, which is given by its index.
pub(crate) type Site = (usize, Span);

pub(crate) struct Reporter<'c> {
    change: &'c Change,
    pub findings: Findings,
    pub skipped: Vec<Skipped>,
    pub others: Vec<(String, Text)>,
}

/// A few lines, without the indent that they share.
fn quote(text: &str, span: Span) -> String {
    const MOST_LINES: usize = 6;
    const WIDTH: usize = 160;
    let indent =
        text[..span.start()].bytes().rev().take_while(|byte| b" \t".contains(byte)).count();
    let (quoted, mut mask) =
        (&span.of(text)[..span.of(text).floor_char_boundary(4_000)], Mask::default());
    keys_in(quoted).iter().for_each(|(key, _)| mask.add(key));
    let quoted = mask.apply(quoted);
    let mut lines = quoted.lines().map(|line| {
        let own = line.len() - line.trim_start_matches([' ', '\t']).len();
        line[own.min(indent)..].chars().take(WIDTH).collect::<String>()
    });
    let shown: Vec<String> = lines.by_ref().take(MOST_LINES).collect();
    shown.join("\n") + if lines.next().is_some() { "\n…" } else { "" }
}

impl<'c> Reporter<'c> {
    pub fn new(change: &'c Change) -> Self {
        Self { change, findings: Findings::default(), skipped: Vec::new(), others: Vec::new() }
    }

    pub fn place(&self, (file, span): Site) -> Place {
        Place { path: self.change.real(&self.change.files[file].path).into(), span }
    }

    /// It points at what is there now, or else at where the old text was.
    pub fn report(
        &mut self,
        rule: &'static Rule,
        before: Option<Site>,
        after: Option<Site>,
        message: String,
    ) -> &mut Finding {
        let files = &self.change.files;
        let traced = || before.map(|(file, span)| (file, files[file].trace(span)));
        let place = self.place(after.or_else(traced).unwrap_or_default());
        let [before, after] = [(before, 0), (after, 1)].map(|(site, side)| {
            site.map_or(String::new(), |(file, span)| quote(files[file].sources()[side], span))
        });
        self.describe(rule, place, [before, after], message)
    }

    /// For a file that need not have changed.
    pub fn report_in(
        &mut self,
        rule: &'static Rule,
        file: &str,
        text: &str,
        span: Span,
        message: String,
    ) -> &mut Finding {
        let real = self.change.real(file);
        if self.change.file(file).is_none() && self.others.iter().all(|(known, _)| *known != real) {
            self.others.push((real.clone(), Text::decode(text.as_bytes())));
        }
        let line = gatewright_source::text::line_around(text, span.start(), 160).trimmed(text);
        self.describe(
            rule,
            Place { path: real.into(), span },
            [String::new(), quote(text, line)],
            message,
        )
    }

    pub fn quote_before(&self, (file, span): Site) -> String {
        quote(self.change.files[file].sources()[0], span)
    }

    fn describe(
        &mut self,
        rule: &'static Rule,
        place: Place,
        [before, after]: [String; 2],
        message: String,
    ) -> &mut Finding {
        // The line that is shown may hold a key that was there before.
        let changed = path::below(&place.path, &self.change.repository.root)
            .and_then(|file| self.change.file(file));
        let other = || {
            self.others
                .iter()
                .find(|(other, _)| **other == *place.path)
                .map(|(_, text)| text.as_str())
        };
        let text = changed.map(|file| file.shown().source()).or_else(other).unwrap_or("");
        let line =
            gatewright_source::text::line_around(text, place.span.start().min(text.len()), 400);
        for (key, _) in keys_in(line.of(text)) {
            let span = line.of(text).find(&key).map(|at| Span::sized(line.start() + at, key.len()));
            self.findings.secrets.extend(span.map(|span| Place { span, ..place.clone() }));
        }
        // The place of something that is gone moves with every edit, so it cannot be in the fingerprint.
        let cause = gatewright_source::text::shorten(&format!("{message} {before} {after}"), 600);
        let finding = self.findings.report(rule, place, message).cause(cause);
        finding.detail("class", class_of(rule)).detail("before", before).detail("after", after)
    }
}
