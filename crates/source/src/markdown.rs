//! The outline of a Markdown file: blocks, headings, code, comments and local links.

mod html;

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, OffsetIter, Options, Parser, Tag, TagEnd};

use crate::{MAX_NESTING, Span};

/// Every list is in source order, with spans that count from the start of the file.
#[derive(Debug, Default)]
pub struct Markdown {
    pub blocks: Vec<Block>,
    pub headings: Vec<Heading>,
    pub code_blocks: Vec<CodeBlock>,
    /// Inline code, back quotes included.
    pub code_spans: Vec<Span>,
    pub comments: Vec<Span>,
    /// Links and images that are not URLs.
    pub links: Vec<Link>,
    /// The `id` and `name` attributes of HTML tags.
    pub anchors: Vec<String>,
    /// Where nesting passed the limit. Nothing after it is read.
    pub too_deep: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    Paragraph,
    Heading,
    Code,
    Html,
    Quote,
    List,
    Item,
    Table,
    Row,
}

#[derive(Debug, Clone, Copy)]
pub struct Block {
    pub kind: BlockKind,
    pub span: Span,
    parent: u32,
}

const NO_PARENT: u32 = u32::MAX;

#[derive(Debug)]
pub struct Heading {
    pub level: u8,
    /// Without markup.
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct CodeBlock {
    pub span: Span,
    /// Without the fences.
    pub content: Span,
    /// The first word after the opening fence, or `None` for an indented block.
    pub language: Option<Span>,
}

#[derive(Debug)]
pub struct Link {
    /// Escapes are undone; percent-encoding is not.
    pub destination: String,
    pub span: Span,
    /// Where the destination is written: in the link, or in its definition.
    pub destination_span: Span,
    pub is_image: bool,
}

impl Markdown {
    /// Parses `text` from `start`, which is where its front matter ends.
    pub fn parse(text: &str, start: usize) -> Self {
        let body = html::blank_lone_tags(&text[start..]);
        let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
        let mut events = Parser::new_ext(&body, options).into_offset_iter();
        let mut builder = Builder {
            text,
            start,
            outline: Self::default(),
            open: Vec::new(),
            in_heading: false,
            in_code: false,
        };
        while let Some((event, range)) = &events.next() {
            if builder.open.len() > MAX_NESTING {
                builder.outline.too_deep = Some(start + range.start);
                break;
            }
            builder.take(event, range, &events);
        }
        let mut outline = builder.outline;
        outline.blocks.shrink_to_fit();
        outline.headings.shrink_to_fit();
        outline.code_blocks.shrink_to_fit();
        outline.code_spans.shrink_to_fit();
        outline
    }

    /// The blocks that hold `offset`, innermost first.
    pub fn blocks_at(&self, offset: usize) -> impl Iterator<Item = &Block> {
        let started = self.blocks.partition_point(|block| block.span.start() <= offset);
        std::iter::successors(self.blocks[..started].last(), |block| self.parent(block))
            .filter(move |block| block.span.contains(offset))
    }

    fn parent(&self, block: &Block) -> Option<&Block> {
        self.blocks.get(block.parent as usize)
    }

    /// The block before `block` at the same level.
    pub fn previous(&self, block: &Block) -> Option<&Block> {
        let earlier = self.blocks.partition_point(|other| other.span.start() < block.span.start());
        std::iter::successors(self.blocks[..earlier].last(), |other| self.parent(other))
            .find(|other| other.parent == block.parent)
    }

    /// The first block that starts at or after `offset`.
    pub fn block_after(&self, offset: usize) -> Option<&Block> {
        self.blocks.get(self.blocks.partition_point(|block| block.span.start() < offset))
    }

    /// The headings whose sections hold `offset`, innermost first.
    pub fn headings_above(&self, offset: usize) -> impl Iterator<Item = &Heading> {
        /// Bounds the search in a file of nothing but headings.
        const LOOK_BACK: usize = 500;
        let started = self.headings.partition_point(|heading| heading.span.start() <= offset);
        let mut level = u8::MAX;
        self.headings[..started].iter().rev().take(LOOK_BACK).filter(move |heading| {
            let is_outer = heading.level < level;
            level = level.min(heading.level);
            is_outer
        })
    }

    pub fn code_block_at(&self, offset: usize) -> Option<&CodeBlock> {
        Span::find(&self.code_blocks, offset, |block| block.span)
    }

    pub fn code_span_at(&self, offset: usize) -> Option<Span> {
        Span::find(&self.code_spans, offset, |span| *span).copied()
    }

    pub fn comment_at(&self, offset: usize) -> Option<Span> {
        Span::find(&self.comments, offset, |span| *span).copied()
    }

    /// The parts of `within` that lie outside code blocks.
    pub fn prose(&self, within: Span) -> impl Iterator<Item = Span> {
        let code = self.code_blocks.iter().map(|block| block.span);
        let mut start = within.start();
        code.filter(move |span| within.covers(*span)).chain([Span::empty(within.end())]).map(
            move |code| {
                let gap = Span::new(start, code.start());
                start = code.end();
                gap
            },
        )
    }
}

struct Builder<'a> {
    text: &'a str,
    start: usize,
    outline: Markdown,
    open: Vec<u32>,
    in_heading: bool,
    in_code: bool,
}

impl Builder<'_> {
    fn take(&mut self, event: &Event<'_>, range: &Range<usize>, events: &OffsetIter<'_>) {
        let span = Span::new(range.start, range.end).shifted(self.start);
        match event {
            Event::Start(tag) => self.begin(tag, span, events),
            Event::End(tag) => self.end(*tag),
            Event::Text(_) if self.in_code => {
                if let Some(CodeBlock { content, .. }) = self.outline.code_blocks.last_mut() {
                    *content = if content.is_empty() { span } else { content.join(span) };
                }
            }
            Event::Text(words) => self.add_to_heading(words),
            Event::SoftBreak => self.add_to_heading(" "),
            Event::Code(words) => {
                self.add_to_heading(words);
                self.outline.code_spans.push(span);
            }
            Event::InlineHtml(_) => html::read(self.text, span, &mut self.outline),
            _ => {}
        }
    }

    fn add_to_heading(&mut self, words: &str) {
        if self.in_heading
            && let Some(heading) = self.outline.headings.last_mut()
        {
            heading.text.push_str(words);
        }
    }

    fn begin(&mut self, tag: &Tag<'_>, span: Span, events: &OffsetIter<'_>) {
        let is_image = matches!(tag, Tag::Image { .. });
        let kind = match tag {
            Tag::Paragraph => BlockKind::Paragraph,
            Tag::BlockQuote(_) => BlockKind::Quote,
            Tag::List(_) => BlockKind::List,
            Tag::Item => BlockKind::Item,
            Tag::Table(_) => BlockKind::Table,
            Tag::TableHead | Tag::TableRow => BlockKind::Row,
            Tag::Heading { level, .. } => {
                let span = span.trimmed(self.text);
                self.outline.headings.push(Heading {
                    level: *level as u8,
                    text: String::new(),
                    span,
                });
                self.in_heading = true;
                BlockKind::Heading
            }
            Tag::CodeBlock(kind) => {
                let language =
                    matches!(kind, CodeBlockKind::Fenced(_)).then(|| self.language(span));
                let content = Span::empty(span.start());
                self.outline.code_blocks.push(CodeBlock { span, content, language });
                self.in_code = true;
                BlockKind::Code
            }
            Tag::HtmlBlock => {
                html::read(self.text, span, &mut self.outline);
                BlockKind::Html
            }
            Tag::Link { link_type, dest_url, id, .. }
            | Tag::Image { link_type, dest_url, id, .. } => {
                if *link_type != LinkType::Email && is_local(dest_url) {
                    let definition = events.reference_definitions().get(id);
                    let written = match definition.filter(|_| *link_type != LinkType::Inline) {
                        Some(definition) => Span::from(definition.span.clone()).shifted(self.start),
                        None => span,
                    };
                    let destination_span = self.destination_in(written, dest_url);
                    let destination = dest_url.to_string();
                    self.outline.links.push(Link { destination, span, destination_span, is_image });
                }
                return;
            }
            _ => return,
        };
        let parent = self.open.last().copied().unwrap_or(NO_PARENT);
        self.open.push(self.outline.blocks.len() as u32);
        self.outline.blocks.push(Block { kind, span, parent });
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Heading(_) => self.in_heading = false,
            TagEnd::CodeBlock => self.in_code = false,
            TagEnd::Paragraph
            | TagEnd::BlockQuote(_)
            | TagEnd::List(_)
            | TagEnd::Item
            | TagEnd::Table
            | TagEnd::TableHead
            | TagEnd::TableRow
            | TagEnd::HtmlBlock => {}
            _ => return,
        }
        self.open.pop();
    }

    fn language(&self, block: Span) -> Span {
        let source = block.of(self.text);
        let info = source.trim_start_matches(['`', '~', ' ', '\t']);
        let length = info.bytes().take_while(u8::is_ascii_alphanumeric).count();
        Span::sized(block.start() + source.len() - info.len(), length)
    }

    /// All of `written` when escapes keep the destination from being found as it is.
    fn destination_in(&self, written: Span, destination: &str) -> Span {
        let source = written.of(self.text);
        let after_label = source.rfind("](").or_else(|| source.find("]:")).map_or(0, |at| at + 2);
        source[after_label..].find(destination).map_or(written, |at| {
            Span::sized(written.start() + after_label + at, destination.len())
        })
    }
}

fn is_local(destination: &str) -> bool {
    let is_scheme = |byte: u8| byte.is_ascii_alphanumeric() || b"+-".contains(&byte);
    let has_scheme = destination.bytes().find(|&byte| !is_scheme(byte)) == Some(b':');
    !destination.is_empty() && !has_scheme && !destination.starts_with("//")
}
