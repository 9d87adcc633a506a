//! Bytes to text and back, and offsets to lines and columns.

use std::sync::OnceLock;

use crate::Span;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Encoding {
    #[default]
    Utf8,
    Utf16Le,
    Utf16Be,
}

/// Why some of a file's bytes are not text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    /// The file holds NUL bytes; its text is left empty.
    Binary,
    /// Bad bytes were replaced by U+FFFD, the first at this offset.
    Malformed(usize),
}

/// A decoded file: no byte order mark, and a lone CR read as a line feed.
#[derive(Debug, Default)]
pub struct Text {
    content: String,
    encoding: Encoding,
    has_bom: bool,
    lone_returns: Vec<usize>,
    pub flaw: Option<Flaw>,
    index: OnceLock<Index>,
}

#[derive(Debug)]
struct Index {
    line_starts: Vec<u32>,
    /// Characters before each multiple of `STRIDE`, so columns stay cheap on huge lines.
    characters: Vec<u32>,
}

const STRIDE: usize = 512;

impl Text {
    pub fn decode(mut bytes: Vec<u8>) -> Self {
        let (encoding, bom_length) = sniff(&bytes);
        bytes.drain(..bom_length);
        let (mut content, mut flaw) = match encoding {
            Encoding::Utf8 => decode_utf8(bytes),
            Encoding::Utf16Le => decode_utf16(&bytes, u16::from_le_bytes),
            Encoding::Utf16Be => decode_utf16(&bytes, u16::from_be_bytes),
        };
        if memchr::memchr(0, content.as_bytes()).is_some() {
            (content, flaw) = (String::new(), Some(Flaw::Binary));
        }
        let lone_returns: Vec<usize> = memchr::memchr_iter(b'\r', content.as_bytes())
            .filter(|at| content.as_bytes().get(at + 1) != Some(&b'\n'))
            .collect();
        for &at in &lone_returns {
            content.replace_range(at..=at, "\n");
        }
        let has_bom = bom_length > 0;
        Self { content, encoding, has_bom, lone_returns, flaw, index: OnceLock::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// The text with its own line ends. Offsets are the same as in `as_str`.
    pub fn verbatim(&self) -> String {
        let mut content = self.content.clone();
        for &at in &self.lone_returns {
            content.replace_range(at..=at, "\r");
        }
        content
    }

    /// `content` in this file's encoding, with its byte order mark if it had one.
    pub fn encode(&self, content: &str) -> Vec<u8> {
        let bom = self.has_bom.then_some('\u{feff}');
        let whole: String = bom.into_iter().chain(content.chars()).collect();
        match self.encoding {
            Encoding::Utf8 => whole.into_bytes(),
            Encoding::Utf16Le => whole.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => whole.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    /// The line end that the first line uses.
    pub fn newline(&self) -> &'static str {
        match self.content.find('\n') {
            Some(at) if self.lone_returns.first() == Some(&at) => "\r",
            Some(at) if self.content[..at].ends_with('\r') => "\r\n",
            _ => "\n",
        }
    }

    /// The line of `offset`, from 1.
    pub fn line_number(&self, offset: usize) -> usize {
        self.index().line_starts.partition_point(|&start| start as usize <= offset)
    }

    /// Line and column of `offset`, both from 1. Columns count code points.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.content.floor_char_boundary(offset);
        let line = self.line_number(offset);
        let start = self.index().line_starts[line - 1] as usize;
        (line, self.characters_before(offset) - self.characters_before(start) + 1)
    }

    /// The line that holds `offset`, without its line end.
    pub fn line_at(&self, offset: usize) -> Span {
        let starts = &self.index().line_starts;
        let line = self.line_number(offset);
        let end = starts.get(line).map_or(self.content.len(), |&next| next as usize - 1);
        without_return(&self.content, Span::new(starts[line - 1] as usize, end))
    }

    fn characters_before(&self, offset: usize) -> usize {
        let rest = &self.content.as_bytes()[offset - offset % STRIDE..offset];
        (self.index().characters[offset / STRIDE] + count_characters(rest)) as usize
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let bytes = self.content.as_bytes();
            let after_feeds = memchr::memchr_iter(b'\n', bytes).map(|at| at as u32 + 1);
            let totals = bytes.chunks(STRIDE).scan(0, |total, chunk| {
                *total += count_characters(chunk);
                Some(*total)
            });
            Index {
                line_starts: [0].into_iter().chain(after_feeds).collect(),
                characters: [0].into_iter().chain(totals).collect(),
            }
        })
    }
}

/// The lines of `within`, each without its line end.
pub fn lines(text: &str, within: Span) -> impl Iterator<Item = Span> {
    let feeds = memchr::memchr_iter(b'\n', &text.as_bytes()[within.range()])
        .map(move |at| within.start() + at);
    let mut start = within.start();
    feeds.chain([within.end()]).filter_map(move |end| {
        let line = (start < within.end()).then(|| without_return(text, Span::new(start, end)));
        start = end + 1;
        line
    })
}

/// The line around `offset`, cut off `reach` bytes to either side.
pub fn line_around(text: &str, offset: usize, reach: usize) -> Span {
    let bytes = text.as_bytes();
    let from = text.floor_char_boundary(offset.saturating_sub(reach));
    let to = text.ceil_char_boundary(offset.saturating_add(reach));
    let start = memchr::memrchr(b'\n', &bytes[from..offset]).map_or(from, |at| from + at + 1);
    let end = memchr::memchr(b'\n', &bytes[offset..to]).map_or(to, |at| offset + at);
    without_return(text, Span::new(start, end))
}

/// `text` on one line, cut to `most` characters.
pub fn shorten(text: &str, most: usize) -> String {
    let spaced = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
    let mut characters = spaced.skip(1);
    let mut short: String = characters.by_ref().take(most).collect();
    if characters.next().is_some() {
        short.push('…');
    }
    short
}

fn without_return(text: &str, line: Span) -> Span {
    let has_return = !line.is_empty() && text.as_bytes()[line.end() - 1] == b'\r';
    Span::new(line.start(), line.end() - usize::from(has_return))
}

fn count_characters(bytes: &[u8]) -> u32 {
    bytes.iter().map(|&byte| u32::from(byte as i8 >= -0x40)).sum()
}

fn sniff(bytes: &[u8]) -> (Encoding, usize) {
    match bytes {
        [0xef, 0xbb, 0xbf, ..] => (Encoding::Utf8, 3),
        [0xff, 0xfe, ..] => (Encoding::Utf16Le, 2),
        [0xfe, 0xff, ..] => (Encoding::Utf16Be, 2),
        // UTF-16 with no mark, known by three ASCII characters at its start.
        [9..=126, 0, 9..=126, 0, 9..=126, 0, ..] => (Encoding::Utf16Le, 0),
        [0, 9..=126, 0, 9..=126, 0, 9..=126, ..] => (Encoding::Utf16Be, 0),
        _ => (Encoding::Utf8, 0),
    }
}

fn decode_utf8(bytes: Vec<u8>) -> (String, Option<Flaw>) {
    match String::from_utf8(bytes) {
        Ok(content) => (content, None),
        Err(error) => (
            String::from_utf8_lossy(error.as_bytes()).into_owned(),
            Some(Flaw::Malformed(error.utf8_error().valid_up_to())),
        ),
    }
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, Option<Flaw>) {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut content = String::with_capacity(pairs.len());
    let mut flaw = None;
    let decoded = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok);
    for character in decoded.chain(odd_byte.iter().map(|_| None)) {
        if character.is_none() {
            flaw.get_or_insert(Flaw::Malformed(content.len()));
        }
        content.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    (content, flaw)
}
