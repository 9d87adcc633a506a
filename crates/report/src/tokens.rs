//! Token counts for a terminal.

use gatewright_engine::tokens::TokenReport;

use crate::escape::terminal;
use crate::style::{BOLD, paint};
use crate::summary::count;

pub fn text(report: &TokenReport) -> String {
    let mut lines = Vec::new();
    for file in &report.files {
        let body = if file.body_tokens == file.tokens {
            String::new()
        } else {
            format!(" ({} in the body)", file.body_tokens)
        };
        lines.push(paint(BOLD, format!("{:>7}  {}", file.tokens, terminal(&file.path))) + &body);
        lines.extend(file.sections.iter().map(|section| {
            let indent = "  ".repeat(section.level.into());
            format!(
                "{:>7}  {indent}{} (line {})",
                section.tokens,
                terminal(&section.heading),
                section.line
            )
        }));
    }
    if report.files.len() != 1 {
        let total: usize = report.files.iter().map(|file| file.tokens).sum();
        lines.push(paint(BOLD, format!("{total:>7}  in {}", count(report.files.len(), "file"))));
    }
    lines.join("\n") + "\n"
}
