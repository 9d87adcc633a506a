//! Finds the YAML block at the top of a Markdown file.

use crate::Span;
use crate::text::lines;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Envelope {
    Absent,
    /// The file starts with this `---` line and has no second one.
    Unclosed(Span),
    /// `whole` includes both `---` lines and the last line end.
    Closed {
        yaml: Span,
        whole: Span,
    },
}

impl Envelope {
    pub fn find(text: &str) -> Self {
        Self::find_at(text, 0)
    }

    /// The block that opens on the line that starts at `start`.
    pub fn find_at(text: &str, start: usize) -> Self {
        let mut lines = lines(text, Span::new(start, text.len()));
        let Some(opener) = lines.next().filter(|line| line.of(text).trim_end() == "---") else {
            return Self::Absent;
        };
        // Hosts end the block at any line that starts with three dashes.
        let Some(closer) = lines.find(|line| line.of(text).starts_with("---")) else {
            return Self::Unclosed(opener);
        };
        let after =
            |line: Span| text[line.end()..].find('\n').map_or(text.len(), |at| line.end() + at + 1);
        Self::Closed {
            yaml: Span::new(after(opener), closer.start()),
            whole: Span::new(start, after(closer)),
        }
    }

    pub fn body_start(self) -> usize {
        match self {
            Self::Closed { whole, .. } => whole.end(),
            _ => 0,
        }
    }
}
