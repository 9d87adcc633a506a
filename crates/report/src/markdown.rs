//! Findings for a pull-request comment or a job summary.

use gatewright_findings::reported::Reported;

use crate::View;
use crate::escape::{code, markdown, terminal};
use crate::summary::{MOST_PLACES, count};

pub fn render(view: &View<'_>) -> String {
    let (shown, folded) = view.folded();
    let mut blocks = vec!["## gatewright".to_owned(), view.headline()];
    let mut helped = std::collections::BTreeSet::new();
    for findings in shown.chunk_by(|a, b| a.severity == b.severity) {
        let name = findings[0].severity.name();
        blocks.push(format!("### {}{}", name[..1].to_uppercase(), &name[1..]));
        blocks.push(
            findings
                .iter()
                .map(|finding| item(finding, helped.insert(&finding.help)))
                .collect::<Vec<_>>()
                .join("\n"),
        );
    }
    blocks.extend(view.report.verification.iter().flat_map(crate::ticks::markdown));
    blocks.extend(crate::measures::lines(view, code));
    let more =
        folded.iter().map(|(rule, count)| format!("{count} more of `{rule}` are not shown."));
    let unread = view.report.skipped.iter().filter(|skipped| skipped.failed).take(MOST_PLACES);
    let unread =
        unread.map(|skipped| format!("{}: {}.", code(&skipped.path), markdown(&skipped.reason)));
    let notes: Vec<String> = more.chain(view.notes()).chain(unread).collect();
    blocks.extend((!notes.is_empty()).then(|| notes.join(" ")));
    blocks.join("\n\n") + "\n"
}

fn item(finding: &Reported, with_help: bool) -> String {
    let place = |path: &str, line: usize| code(&format!("{path}:{line}"));
    let mut lines = vec![format!(
        "- {} **{}**: {}",
        place(&finding.path, finding.line),
        finding.rule,
        markdown(&finding.message)
    )];
    let related = finding.related.iter().take(MOST_PLACES);
    lines.extend(related.map(|related| {
        format!("  - {}: {}", place(&related.path, related.line), markdown(&related.message))
    }));
    lines.extend(as_diff(finding));
    lines.extend(with_help.then(|| format!("  - Help: {}", markdown(&finding.help))));
    lines.join("\n")
}

/// The earlier text and what is left of it. Each line starts with a sign, so none can close the fence.
fn as_diff(finding: &Reported) -> Option<String> {
    const MOST_LINES: usize = 12;
    let side = |key: &str, sign: char| {
        let text = finding.details.get(key).and_then(|text| text.as_str()).unwrap_or("");
        let lines = text
            .lines()
            .take(MOST_LINES)
            .map(|line| format!("  {sign} {}\n", terminal(&line[..line.floor_char_boundary(400)])));
        let rest = text.lines().count().saturating_sub(MOST_LINES);
        lines
            .chain((rest > 0).then(|| format!("  … and {}\n", count(rest, "more line"))))
            .collect::<String>()
    };
    if finding.comparison().next().is_some() {
        return Some(format!("  ```diff\n{}{}  ```", side("before", '-'), side("after", '+')));
    }
    let lost = Some(side("lost", '-')).filter(|lost| !lost.is_empty())?;
    Some(format!("  ```diff\n{lost}{}  ```", side("now", '+')))
}
