//! A model-neutral token estimate that gives the same counts as Renma's.
//!
//! A word, identifier, path or URL is one unit; CJK text counts in pairs of code points, and other
//! punctuation in threes.

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};
use unicode_script::{Script, UnicodeScript};

use crate::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Space,
    Word,
    /// Punctuation that continues a word but cannot start one.
    Joiner,
    Mark,
    Cjk,
    /// The byte is part of a longer character.
    Wide,
}

const BYTE_CLASSES: [Class; 256] = {
    let mut classes = [Class::Wide; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b'\t'..=b'\r' | b' ' => Class::Space,
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' => Class::Word,
            b'.' | b'/' | b':' | b'+' | b'-' | b'=' => Class::Joiner,
            _ => Class::Mark,
        };
        byte += 1;
    }
    classes
};

fn wide_class(character: char) -> Class {
    match character {
        // The commonest ranges, to spare the table look-ups.
        '\u{4e00}'..='\u{9fff}' => Class::Cjk,
        '\u{2010}'..='\u{2027}' | '\u{2190}'..='\u{21ff}' | '\u{2500}'..='\u{2775}' => Class::Mark,
        // White space is JavaScript's.
        '\u{85}' => Class::Mark,
        _ if character == '\u{feff}' || character.is_whitespace() => Class::Space,
        _ => match (character.script(), character.general_category_group()) {
            (Script::Han | Script::Hiragana | Script::Katakana | Script::Hangul, _) => Class::Cjk,
            (_, GeneralCategoryGroup::Letter | GeneralCategoryGroup::Number) => Class::Word,
            _ => Class::Mark,
        },
    }
}

/// Whether `character` belongs to a script that is counted in pairs.
pub fn is_cjk(character: char) -> bool {
    !character.is_ascii() && wide_class(character) == Class::Cjk
}

/// The units of `text`, in order.
pub fn units(text: &str) -> Units<'_> {
    Units { text, at: 0 }
}

pub fn estimate(text: &str) -> usize {
    units(text).count()
}

pub struct Units<'a> {
    text: &'a str,
    at: usize,
}

impl Units<'_> {
    /// The class and byte length of the next character. The end reads as a space of no length.
    #[inline(always)]
    fn peek(&self) -> (Class, usize) {
        match self.text.as_bytes().get(self.at).map(|&byte| BYTE_CLASSES[usize::from(byte)]) {
            None => (Class::Space, 0),
            Some(Class::Wide) => self.peek_wide(),
            Some(class) => (class, 1),
        }
    }

    #[cold]
    fn peek_wide(&self) -> (Class, usize) {
        let character = self.text[self.at..].chars().next().unwrap_or(' ');
        (wide_class(character), character.len_utf8())
    }

    #[inline(always)]
    fn take(&mut self, accepts: impl Fn(Class) -> bool) -> bool {
        let (class, length) = self.peek();
        let taken = accepts(class);
        if taken {
            self.at += length;
        }
        taken
    }
}

impl Iterator for Units<'_> {
    type Item = Span;

    #[inline]
    fn next(&mut self) -> Option<Span> {
        let (first, start) = loop {
            let (class, length) = self.peek();
            self.at += length;
            match class {
                Class::Space if length == 0 => return None,
                Class::Space => {}
                _ => break (class, self.at - length),
            }
        };
        match first {
            Class::Word => while self.take(|class| matches!(class, Class::Word | Class::Joiner)) {},
            Class::Cjk => _ = self.take(|class| class == Class::Cjk),
            _ => {
                let is_punctuation = |class| matches!(class, Class::Mark | Class::Joiner);
                _ = self.take(is_punctuation) && self.take(is_punctuation);
            }
        }
        Some(Span::new(start, self.at))
    }
}
