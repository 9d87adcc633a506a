//! YAML with spans, bounded nesting and bounded aliases.

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::data::{Field, Node, ParseError, Style, Value};
use crate::{MAX_NESTING, Span};

/// The most that aliases may add to a document, counting each node and each byte of text.
const MAX_ALIAS_EXPANSION: usize = 100_000;

#[derive(Debug, Default)]
pub struct Yaml {
    /// `None` for a document with no content.
    pub root: Option<Node>,
    /// Each from its `#`.
    pub comments: Vec<Span>,
}

/// Parses the part of `text` at `within`. Spans count from the start of `text`.
pub fn parse(text: &str, within: Span) -> Result<Yaml, ParseError> {
    let mut builder = Builder::default();
    for step in Parser::new_from_str(within.of(text)) {
        let (event, span) = step.map_err(|error| scan_error(&error, within))?;
        let span = Span::from(span.byte_range().unwrap_or_default()).shifted(within.start());
        builder.take(event, span, text)?;
    }
    Ok(builder.yaml)
}

fn scan_error(error: &ScanError, within: Span) -> ParseError {
    let at = within.start() + error.marker().byte_offset().unwrap_or(0);
    let span = Span::empty(at.min(within.end()));
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => ParseError::too_deep(span),
        _ => ParseError { span, message: error.info() },
    }
}

#[derive(Default)]
struct Builder {
    yaml: Yaml,
    open: Vec<Collection>,
    anchors: FxHashMap<usize, Option<Node>>,
    expansion: usize,
}

struct Collection {
    is_map: bool,
    anchor: usize,
    span: Span,
    children: Vec<Node>,
}

impl Builder {
    fn take(&mut self, event: Event<'_>, span: Span, text: &str) -> Result<(), ParseError> {
        match event {
            Event::Comment { .. } => self.yaml.comments.push(span),
            Event::Scalar { value, style, anchor_id, .. } => {
                let style = match style {
                    ScalarStyle::Plain { .. } => Style::Plain,
                    ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. } => Style::Block,
                    _ => Style::Quoted,
                };
                // The parser gives `~` for a value that is left out.
                let is_absent = style == Style::Plain && value == "~" && span.of(text) != "~";
                let (value, span) = if is_absent {
                    (String::new(), Span::empty(span.start()))
                } else {
                    (value.into_owned(), span.trimmed(text))
                };
                self.add(Node { value: Value::Scalar(value, style), span }, anchor_id);
            }
            Event::Alias { anchor_id, .. } => {
                let node = self.expand(anchor_id, span)?;
                self.add(node, 0);
            }
            Event::SequenceStart { anchor_id, .. } => self.begin(false, anchor_id, span)?,
            Event::MappingStart { anchor_id, .. } => self.begin(true, anchor_id, span)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(span, text)?,
            _ => {}
        }
        Ok(())
    }

    fn begin(&mut self, is_map: bool, anchor: usize, span: Span) -> Result<(), ParseError> {
        if self.open.len() == MAX_NESTING {
            return Err(ParseError::too_deep(span));
        }
        self.open.push(Collection { is_map, anchor, span, children: Vec::new() });
        Ok(())
    }

    fn end(&mut self, closer: Span, text: &str) -> Result<(), ParseError> {
        let Some(Collection { is_map, anchor, span, children }) = self.open.pop() else {
            return Ok(());
        };
        let is_flow = matches!(closer.of(text), "]" | "}");
        let last = if is_flow { closer } else { children.last().map_or(span, |child| child.span) };
        let value =
            if is_map { Value::Map(pair_up(children, text)?) } else { Value::List(children) };
        self.add(Node { value, span: span.join(last) }, anchor);
        Ok(())
    }

    fn add(&mut self, node: Node, anchor: usize) {
        if anchor != 0 {
            // An anchor too large ever to be expanded is not worth a copy.
            let fits = weigh(&node).0 <= MAX_ALIAS_EXPANSION;
            self.anchors.insert(anchor, fits.then(|| node.clone()));
        }
        match self.open.last_mut() {
            Some(collection) => collection.children.push(node),
            None if node.span.is_empty() => {}
            None => _ = self.yaml.root.get_or_insert(node),
        }
    }

    fn expand(&mut self, anchor: usize, span: Span) -> Result<Node, ParseError> {
        let Some(anchored) = self.anchors.get(&anchor) else {
            return Err(ParseError { span, message: "an alias refers to itself".into() });
        };
        let (size, depth) = anchored.as_ref().map_or((0, 0), weigh);
        self.expansion += size;
        match anchored {
            _ if self.open.len() + depth > MAX_NESTING => Err(ParseError::too_deep(span)),
            Some(node) if self.expansion <= MAX_ALIAS_EXPANSION => {
                Ok(Node { value: node.value.clone(), span })
            }
            _ => Err(ParseError {
                span,
                message: format!(
                    "aliases expand past the limit of {MAX_ALIAS_EXPANSION} nodes and bytes"
                ),
            }),
        }
    }
}

/// A node's size and its depth.
fn weigh(node: &Node) -> (usize, usize) {
    let add = |(size, depth): (usize, usize), (child_size, child_depth): (usize, usize)| {
        (size + child_size, depth.max(child_depth + 1))
    };
    match &node.value {
        Value::Scalar(text, _) => (1 + text.len(), 0),
        Value::List(items) => items.iter().map(weigh).fold((1, 1), add),
        Value::Map(fields) => {
            let keys: usize = fields.iter().map(|field| field.key.len()).sum();
            fields.iter().map(|field| weigh(&field.node)).fold((1 + keys, 1), add)
        }
    }
}

fn pair_up(children: Vec<Node>, text: &str) -> Result<Vec<Field>, ParseError> {
    let mut fields = Vec::with_capacity(children.len() / 2);
    let mut children = children.into_iter();
    while let (Some(key), Some(node)) = (children.next(), children.next()) {
        let name = key.text().unwrap_or_else(|| key.span.of(text)).to_owned();
        fields.push(Field { key: name, key_span: key.span, node });
    }
    let mut seen = FxHashSet::default();
    match fields.iter().find(|field| !seen.insert(field.key.as_str())) {
        Some(repeat) => Err(ParseError {
            span: repeat.key_span,
            message: format!("duplicate key `{}`", crate::text::shorten(&repeat.key, 60)),
        }),
        None => Ok(fields),
    }
}

/// `raw` in double quotes, with the same meaning that it has as a plain scalar.
pub fn quote(raw: &str) -> String {
    format!("\"{}\"", raw.replace('\\', "\\\\").replace('"', "\\\""))
}
