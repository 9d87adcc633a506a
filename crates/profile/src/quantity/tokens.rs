//! Words, numbers and signs, with their places.

use gatewright_prose::words::{APOSTROPHES, contraction};
use gatewright_source::Span;

#[derive(Debug, Clone)]
pub(super) struct Token {
    /// In lower case.
    pub text: String,
    pub span: Span,
    /// No space comes before it.
    pub is_glued: bool,
}

impl Token {
    pub fn is_number(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_digit())
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(char::is_alphabetic)
    }

    pub fn is(&self, texts: &[&str]) -> bool {
        texts.contains(&self.text.as_str())
    }
}

/// Chinese and Japanese letters follow a unit with no space.
fn class(character: char) -> u8 {
    match character {
        '0'..='9' => 1,
        _ if character.is_alphabetic() => 2 + u8::from(character >= '\u{2e80}'),
        _ => 0,
    }
}

pub(super) fn split(text: &str, within: Span) -> Vec<Token> {
    let (mut tokens, mut at, mut is_glued) = (Vec::new(), within.start(), false);
    while let Some(first) = text[at..within.end()].chars().next() {
        let rest = &text[at..within.end()];
        let is_letter = |next: char| class(next) == 2 || APOSTROPHES.contains(&next);
        let word =
            if class(first) == 2 { rest.split(|next| !is_letter(next)).next() } else { None };
        let word = word.unwrap_or("").trim_end_matches(APOSTROPHES);
        if let Some(halves) = contraction(&word.to_lowercase()) {
            let span = Span::sized(at, word.len());
            tokens.extend(halves.map(|half| Token { text: half.into(), span, is_glued: false }));
            (at, is_glued) = (span.end(), true);
            continue;
        }
        let length = match class(first) {
            0 => first.len_utf8(),
            1 => number_length(rest),
            own => rest.find(|next| class(next) != own).unwrap_or(rest.len()),
        };
        // Markdown's emphasis, code marks and escapes mean nothing here.
        if first.is_whitespace() {
            is_glued = false;
        } else if !matches!(first, '*' | '`' | '\\') {
            let text = match first {
                '％' => "%".into(),
                '≤' | '⩽' | '＜' | '≦' => "<".into(),
                '≥' | '⩾' | '＞' | '≧' => ">".into(),
                '–' | '‑' => "-".into(),
                '×' => "x".into(),
                '≈' => "~".into(),
                _ => rest[..length].to_lowercase(),
            };
            tokens.push(Token { text, span: Span::sized(at, length), is_glued });
            is_glued = true;
        }
        at += length;
    }
    tokens
}

/// The tokens as text again.
pub(super) fn spell(tokens: &[Token]) -> String {
    tokens.iter().flat_map(|token| [if token.is_glued { "" } else { " " }, &token.text]).collect()
}

/// Digits, with the points, commas and thousands' spaces among them.
fn number_length(text: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut length = digits(text);
    let mut may_group = length <= 3;
    while let Some(mark) = text[length..].chars().next() {
        let more = digits(&text[length + mark.len_utf8()..]);
        match mark {
            '.' | ',' | '_' if more > 0 => may_group = false,
            ' ' | '\u{a0}' | '\u{202f}'
                if may_group
                    && text[length + mark.len_utf8()..].starts_with("000")
                    && more == 3 => {}
            '\u{a0}' | '\u{202f}' if may_group && more == 3 => {}
            _ => break,
        }
        length += mark.len_utf8() + more;
    }
    length
}

/// "1,500" is a count and "99,999%" is not; "1.500" could be either, unless it is a percentage.
pub(super) fn value(number: &str, is_percentage: bool) -> Option<f64> {
    let digits: String =
        number.chars().filter(|mark| !mark.is_whitespace() && *mark != '_').collect();
    let is_group = |part: &str| part.split('.').next().is_some_and(|group| group.len() == 3);
    let may_be_thousands = |mark: char| {
        let (first, rest) = digits.split_once(mark).unwrap_or((&digits, ""));
        !is_percentage && first != "0" && first.len() <= 3 && rest.split(mark).all(is_group)
    };
    let plain = match () {
        () if digits.contains(',') && may_be_thousands(',') => digits.replace(',', ""),
        () if digits.ends_with("00") && may_be_thousands('.') => return None,
        () => digits.replace(',', "."),
    };
    plain.parse().ok().filter(|value: &f64| *value < 1e18)
}
