//! The "File List", in which the agent that built a story says which files it wrote.

use gatewright_prose::Pattern;
use gatewright_source::Span;

use super::sections_titled;
use crate::load::Source;
use crate::model::Spanned;
use crate::read::listed_files;
use crate::read::steps::prose_lines;

static TITLE: Pattern = Pattern::exact(r"(?i)^\W*File List");
static LEAD: Pattern = Pattern::exact(
    r"^(?:\s*(?:[-*+]|[0-9]+\.)\s+|\|\s*)?(?:\**\[?[A-Za-z]+\]?\**(?::\**|\s*\|)\s+)?",
);
/// Said of a file, or of all below a label, that the story has not written.
static UNWRITTEN: Pattern = Pattern::exact(
    r"(?i)\b(?:deleted?|removed?|renamed|moved|to (?:be )?(?:create|modif)\w*|expected|planned|anticipated|not (?:created|committed|modified|needed|tracked)|unchanged|untracked|(?:git)?ignored|generated|optional|temporary|if needed)\b|删除|~~",
);

pub(super) fn read(source: &Source) -> Vec<Spanned> {
    let text = source.text.as_str();
    let (mut files, mut is_passed_over) = (Vec::new(), false);
    let sections = sections_titled(source, &TITLE);
    for line in sections.iter().flat_map(|&section| prose_lines(source, section)) {
        let written = line.of(text);
        let lead = LEAD.find(written, 0).map_or(0, Span::end);
        let listed = listed_files::leading(text, Span::new(line.start() + lead, line.end()));
        let Some((first, last)) = listed.first().zip(listed.last()) else {
            let is_label = !written.trim().is_empty() && !written.starts_with(['-', '|', ' ']);
            is_passed_over = if is_label { UNWRITTEN.is_match(written) } else { is_passed_over };
            continue;
        };
        let remarks = [&text[line.start()..first.span.start()], &text[last.span.end()..line.end()]];
        let is_renamed = listed.len() > 1 && (written.contains('→') || written.contains("->"));
        if !is_passed_over && !is_renamed && !remarks.iter().any(|it| UNWRITTEN.is_match(it)) {
            files.extend(listed);
        }
    }
    files
}
