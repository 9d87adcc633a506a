//! Workflow commands, which GitHub Actions shows as annotations.

use gatewright_findings::Severity;
use gatewright_findings::reported::Reported;

use crate::View;
use crate::escape::terminal;

/// The worst come first, because GitHub shows only ten of each level.
pub fn render(view: &View<'_>) -> String {
    view.visible().into_iter().map(annotation).collect()
}

fn annotation(finding: &Reported) -> String {
    let level = match finding.severity {
        Severity::Error | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low => "notice",
    };
    let Reported { line, column, end_line, end_column, rule, .. } = finding;
    // Columns are allowed only within one line.
    let range = match line == end_line {
        true => format!("line={line},col={column},endLine={line},endColumn={end_column}"),
        false => format!("line={line},endLine={end_line}"),
    };
    let file = escape(&finding.path).replace(':', "%3A").replace(',', "%2C");
    format!(
        "::{level} file={file},{range},title={rule}::{}%0A{}{}\n",
        escape(&finding.message),
        escape(&finding.help),
        escape(&crate::comparison::plain(finding))
    )
}

fn escape(text: &str) -> String {
    terminal(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}
