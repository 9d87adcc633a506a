//! Between our lines and columns, from 1 in code points, and the client's, from 0 in its own units.

use gatewright_source::Text;
use gen_lsp_types::{Position, Range};

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    /// The client's first choice.
    pub fn chosen_from(offered: &[String]) -> Self {
        let known = |name: &String| {
            [Self::Utf8, Self::Utf16, Self::Utf32]
                .into_iter()
                .find(|encoding| name == encoding.name())
        };
        offered.iter().find_map(known).unwrap_or(Self::Utf16)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

pub(super) struct Lines<'t> {
    pub text: &'t Text,
    pub encoding: Encoding,
}

impl Lines<'_> {
    pub fn position(&self, (line, column): (usize, usize)) -> Position {
        let text = self.text.as_str();
        // We do not count a byte order mark, and a client that sends one does.
        let mark = usize::from(line == 1 && text.starts_with('\u{feff}'));
        let before = self.text.line(line).of(text).chars().take(column - 1 + mark);
        let units: usize = before.map(|character| self.encoding.width(character)).sum();
        Position { line: line as u32 - 1, character: units as u32 }
    }

    pub fn range(&self, start: (usize, usize), end: (usize, usize)) -> Range {
        Range { start: self.position(start), end: self.position(end) }
    }

    /// The byte at a client's position. One past the end of its line means the end.
    pub fn offset(&self, position: Position) -> usize {
        let line = self.text.line(position.line as usize + 1);
        let mut units = position.character as usize;
        let is_passed = |character: &char| {
            units.checked_sub(self.encoding.width(*character)).map(|rest| units = rest).is_some()
        };
        let passed = line.of(self.text.as_str()).chars().take_while(is_passed);
        line.start() + passed.map(char::len_utf8).sum::<usize>()
    }
}
