//! Boxes that are the steps of a task, and no tasks of their own.

use gatewright_prose::phrases::has_any;
use gatewright_source::Span;
use gatewright_source::text::lines;

use super::checklist::boxes;
use crate::load::Source;

#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub line: Span,
    /// The inside of its box.
    pub mark: Span,
    /// The rest of the line.
    pub text: Span,
    pub indent: usize,
    pub is_ticked: bool,
    /// It says that it is left open on purpose.
    pub is_put_off: bool,
}

impl Step {
    pub fn on(text: &str, line: Span) -> Option<Self> {
        const PUT_OFF: &[&str] = &[
            "deferred",
            "[defer]",
            "optional*",
            "skipped",
            "n/a",
            "not needed",
            "not applicable",
            "out of scope",
            "descoped",
            "won't",
            "post-merge",
            "~~",
        ];
        let written = line.of(text);
        let found = boxes::opening(written).filter(|found| found.hashes.is_none())?;
        let rest = Span::new(line.start() + found.lead, line.end()).trimmed(text);
        let indent = &written[..written.len() - written.trim_start().len()];
        Some(Self {
            line,
            mark: found.inside.shifted(line.start()),
            text: rest,
            indent: indent.replace('\t', "    ").len(),
            is_ticked: found.is_ticked,
            is_put_off: found.is_optional
                || found.inside.of(written) == "-"
                || has_any(&rest.of(text).to_lowercase(), PUT_OFF),
        })
    }
}

/// The lines outside comments, and outside the fences that open in `within`.
pub(crate) fn prose_lines(source: &Source, within: Span) -> impl Iterator<Item = Span> {
    let (text, markdown) = (source.text.as_str(), &source.markdown);
    lines(text, within).filter(move |line| {
        let at = line.trimmed(text).start();
        let fence = markdown.code_block_at(at).filter(|block| block.language.is_some());
        fence.is_none_or(|block| block.span.start() < within.start())
            && markdown.comment_at(at).is_none()
    })
}

pub(crate) fn within(source: &Source, span: Span) -> impl Iterator<Item = Step> {
    prose_lines(source, span).filter_map(|line| Step::on(source.text.as_str(), line))
}
