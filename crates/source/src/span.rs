use std::ops::Range;

/// A byte range in a decoded file. Size limits keep offsets within 32 bits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end.max(start) as u32 }
    }

    pub fn empty(at: usize) -> Self {
        Self::new(at, at)
    }

    pub fn sized(start: usize, length: usize) -> Self {
        Self::new(start, start + length)
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn len(self) -> usize {
        self.end() - self.start()
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn contains(self, offset: usize) -> bool {
        self.range().contains(&offset)
    }

    pub fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    pub fn shifted(self, by: usize) -> Self {
        Self::new(self.start() + by, self.end() + by)
    }

    /// The smallest span that covers both.
    pub fn join(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// The spanned text, widened to whole characters.
    pub fn of(self, text: &str) -> &str {
        &text[text.floor_char_boundary(self.start())..text.ceil_char_boundary(self.end())]
    }

    /// This span without the white space at its ends.
    pub fn trimmed(self, text: &str) -> Self {
        let inner = self.of(text);
        let start = text.floor_char_boundary(self.start()) + inner.len() - inner.trim_start().len();
        Self::sized(start, inner.trim().len())
    }

    /// Among items sorted by spans that do not overlap, the one that holds `offset`.
    pub fn find<T>(items: &[T], offset: usize, span: impl Fn(&T) -> Self) -> Option<&T> {
        let after = items.partition_point(|item| span(item).start() <= offset);
        items[..after].last().filter(|item| span(item).contains(offset))
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}
