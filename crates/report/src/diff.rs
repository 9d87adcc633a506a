//! What `--fix` would change, as a unified diff.

use std::time::Duration;

use gatewright_engine::fix::Preview;
use similar::TextDiff;

use crate::escape::terminal;

/// On a terminal, control characters are spelt out. In a pipe they are kept, so that the diff applies.
pub fn render(previews: &[Preview], is_terminal: bool) -> String {
    let diff_of = |preview: &Preview| {
        let path = terminal(&preview.path);
        let diff = TextDiff::configure()
            .timeout(Duration::from_secs(2))
            .diff_lines(&preview.before, &preview.after);
        diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string()
    };
    let diff: String = previews.iter().map(diff_of).collect();
    if is_terminal {
        diff.lines().map(|line| terminal(line).into_owned() + "\n").collect()
    } else {
        diff
    }
}
