//! Finds the requirements of a spec that only lists its wishes, under headings of its own choice.

use gatewright_prose::negation;
use gatewright_prose::phrases::has_any;
use gatewright_source::Span;
use gatewright_source::markdown::BlockKind;

use super::{BACKGROUND, ITEM_MARKER, NOT_REQUIRED, Reader};
use crate::load::Source;
use crate::spec::Spec;
use crate::words;

/// Beside [`BACKGROUND`], what a list that asks for nothing stands under.
const ASIDES: &[&str] = &["why", "who", "contents", "later", "status"];

/// Whether a heading or a lead-in says that what follows is not wanted, or only describes things.
fn rules_out(label: &str) -> bool {
    let plain = words::plain(label);
    let all: Vec<&str> =
        plain.split_whitespace().filter(|it| !it.starts_with(char::is_numeric)).collect();
    // "Target users" is background, and "What users want" is not.
    let subject = if all.len() <= 2 { all.join(" ") } else { all[0].to_owned() };
    let is_a_limit = has_any(&plain, &["must", "should", "shall", "may", "never"]);
    has_any(&subject, BACKGROUND)
        || has_any(&subject, ASIDES)
        || has_any(&plain, NOT_REQUIRED)
        || (all.len() <= 6 && negation::is_in(&label.to_lowercase()) && !is_a_limit)
}

/// A question, a link, a bare path and a field such as "Status: draft" ask for nothing.
fn is_a_wish(item: &str, is_under_title: bool) -> bool {
    let prose: String = item.split('`').step_by(2).collect();
    let is_field = item.split_once(':').is_some_and(|(key, value)| {
        key.split_whitespace().count() <= 2 && value.split_whitespace().count() <= 3
    });
    let is_aside = item.trim_end().ends_with(['?', '？'])
        || ["[", "<http", "http"].iter().any(|start| item.starts_with(start))
        || (is_field && is_under_title);
    prose.contains(char::is_alphabetic) && !is_aside
}

/// Each outermost list item that is a wish, with its own text.
fn listed(source: &Source) -> Vec<(Span, String)> {
    let (text, markdown) = (source.text.as_str(), &source.markdown);
    let title = markdown.headings.first().filter(|first| first.level == 1).map(|it| it.span);
    let (mut wishes, mut lead_in) = (Vec::new(), "");
    for block in &markdown.blocks {
        let whole = block.span.trimmed(text);
        let around = || markdown.blocks_at(whole.start());
        let depth = around().filter(|outer| outer.kind == BlockKind::Item).count();
        match block.kind {
            BlockKind::Heading => lead_in = "",
            BlockKind::Paragraph if depth == 0 => {
                let last = whole.of(text).rsplit(". ").next().unwrap_or("");
                lead_in = if last.trim_end_matches('*').ends_with(':') { last } else { "" };
            }
            BlockKind::Item
                if depth == 1 && around().all(|outer| outer.kind != BlockKind::Quote) =>
            {
                let [marker, _, tick] = ITEM_MARKER.groups(whole.of(text)).unwrap_or([None; 3]);
                let mut lines = whole.of(text)[marker.map_or(0, str::len)..].lines().map(str::trim);
                let first = lines.next();
                let own = first.into_iter().chain(lines.take_while(|it| !ITEM_MARKER.is_match(it)));
                let own = own.collect::<Vec<_>>().join(" ");
                let above =
                    markdown.headings_above(whole.start()).filter(|it| Some(it.span) != title);
                let labels: Vec<&str> = above.map(|heading| heading.text.as_str()).collect();
                if tick.is_none_or(|mark| mark == " ")
                    && is_a_wish(&own, labels.is_empty() && lead_in.is_empty())
                    && !labels.iter().chain([&lead_in]).any(|label| rules_out(label))
                {
                    wishes.push((whole, own));
                }
            }
            _ => {}
        }
    }
    wishes
}

impl Spec {
    /// Where the author has given ids, those alone are the requirements. A technical spec lists much
    /// that is no wish, so its lists count only if it has nothing else.
    pub(crate) fn add_listed_wishes(&mut self) {
        let has_ids = self.requirements.iter().any(|own| own.needs_task && own.id.is_some());
        if has_ids || (self.label != "product" && !self.asks_for_nothing()) {
            return;
        }
        let source = self.source.clone();
        let known: rustc_hash::FxHashSet<usize> =
            self.requirements.iter().chain(&self.built).map(|own| own.span.start()).collect();
        self.first_unmarked = self.requirements.len();
        let mut reader = Reader::new(self, &source);
        for (whole, text) in listed(&source) {
            let end = source.text.line_at(whole.start()).end().min(whole.end());
            let span = Span::new(whole.start(), end);
            if !known.contains(&span.start()) && !reader.is_under(span, &["implementation status"])
            {
                reader.open.clear();
                reader.add(None, &text, span, whole);
            }
        }
    }

    pub(crate) fn asks_for_nothing(&self) -> bool {
        self.built.is_empty() && self.requirements.iter().all(|own| !own.needs_task)
    }

    /// Only its place in a list makes it a requirement, and the plan cites other sections but not its own.
    pub(crate) fn may_be_an_aside(&self, index: usize, cited: &[usize]) -> bool {
        let section = |at: usize| {
            let start = self.requirements[at].span.start();
            self.source.markdown.headings_above(start).next().map(|heading| heading.span)
        };
        index >= self.first_unmarked
            && !cited.is_empty()
            && cited.iter().all(|&other| section(other) != section(index))
    }
}
