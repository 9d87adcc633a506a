//! An example that holds fences of its own ends early, and its rest is read as the file's own text.

use gatewright_source::Span;
use gatewright_source::text::lines;

use crate::document::Document;

/// The stretches that the author meant as one block of Markdown with other blocks inside it.
pub(crate) fn examples(document: &Document) -> Vec<Span> {
    let source = document.source();
    let (mut found, mut open) = (Vec::new(), Vec::new());
    for line in lines(source, document.body) {
        let Some(rest) = line.of(source).trim().strip_prefix("```") else { continue };
        match rest.trim_start_matches('`').trim() {
            "" if open.is_empty() => open.push((line.start(), false)),
            "" => {
                if let Some((start, true)) = open.pop() {
                    found.push(Span::new(start, line.end()));
                }
            }
            // Inline code in three back quotes.
            info if info.contains('`') => {}
            info => open.push((line.start(), matches!(info, "markdown" | "md" | "mdx"))),
        }
    }
    found
}
