use anstyle::{AnsiColor, Style};
use gatewright_findings::Severity;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::BrightRed.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();

pub fn of_severity(severity: Severity) -> Style {
    match severity {
        Severity::Error | Severity::High => RED,
        Severity::Medium => YELLOW,
        Severity::Low => Style::new(),
    }
}

/// The printer strips the colour where it is not wanted.
pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}
