//! The code before and after a change, for the formats that have no form of their own for it.

use gatewright_findings::reported::Reported;

use crate::escape::terminal;

/// Lines to append to a message, each with a line end before it.
pub(crate) fn plain(finding: &Reported) -> String {
    let side = |(side, code): (&str, &str)| {
        let lines = code.lines().map(|line| format!("\n    {}", terminal(line)));
        format!("\n{side}:{}", String::from_iter(lines))
    };
    finding.comparison().map(side).collect()
}

/// Lines of Markdown. A fence is longer than any run of back quotes in the code, so that none closes it.
pub(crate) fn fenced(finding: &Reported) -> Vec<String> {
    let mut lines = Vec::new();
    for (side, code) in finding.comparison() {
        let longest = code.split(|sign| sign != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        lines.extend([String::new(), format!("The code {side}:"), String::new(), fence.clone()]);
        lines.extend(code.lines().map(|line| terminal(line).into_owned()));
        lines.push(fence);
    }
    lines
}
