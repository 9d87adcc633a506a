//! A section runs from its heading to the next heading of the same or a shallower level.

use crate::Span;
use crate::markdown::Heading;

/// The span of each heading's section, in a text of `end` bytes.
pub fn spans(headings: &[Heading], end: usize) -> Vec<Span> {
    let mut next_at_level = [end; 7];
    let mut spans: Vec<Span> = (headings.iter().rev())
        .map(|heading| {
            let (level, start) = (usize::from(heading.level), heading.span.start());
            let span = Span::new(start, next_at_level[level]);
            next_at_level[level..].fill(start);
            span
        })
        .collect();
    spans.reverse();
    spans
}

/// The sections that divide a file: those under its one title, or else those of the top level.
pub fn main(headings: &[Heading], end: usize) -> Vec<(&Heading, Span)> {
    let has_one_title = headings.iter().filter(|heading| heading.level == 1).count() == 1;
    let levels = headings.iter().map(|heading| heading.level);
    let main_level = levels.filter(|&level| level > 1 || !has_one_title).min();
    let sections = headings.iter().zip(spans(headings, end));
    sections.filter(|(heading, _)| Some(heading.level) == main_level).collect()
}
