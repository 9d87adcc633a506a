//! The tree that YAML and JSON are both read into.

use crate::Span;

#[derive(Debug, Clone)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub enum Value {
    Scalar(String, Style),
    List(Vec<Node>),
    Map(Vec<Field>),
}

/// How a scalar is written. Numbers, booleans and null are plain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    Quoted,
    Block,
}

#[derive(Debug, Clone)]
pub struct Field {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

#[derive(Debug, Clone)]
pub struct ParseError {
    pub span: Span,
    pub message: String,
}

impl ParseError {
    pub(crate) fn too_deep(span: Span) -> Self {
        let message = format!("nested deeper than the limit of {} levels", crate::MAX_NESTING);
        Self { span, message }
    }
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(text, _) => Some(text),
            _ => None,
        }
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.value, Value::Scalar(_, Style::Plain))
    }

    /// A map's fields; nothing for other values.
    pub fn fields(&self) -> &[Field] {
        match &self.value {
            Value::Map(fields) => fields,
            _ => &[],
        }
    }

    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields().iter().find(|field| field.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.field(key).map(|field| &field.node)
    }

    /// Where a JSON pointer leads, or the nearest thing on its way that exists. A list or a map
    /// is shown by its key, and failing that by its first character.
    pub fn span_at(&self, pointer: &str) -> Span {
        let (mut node, mut key_span) = (self, None);
        for step in pointer.split('/').skip(1) {
            let item = || node.list()?.get(step.parse::<usize>().ok()?);
            (node, key_span) =
                match (node.field(&step.replace("~1", "/").replace("~0", "~")), item()) {
                    (Some(field), _) => (&field.node, Some(field.key_span)),
                    (_, Some(item)) => (item, None),
                    _ => break,
                };
        }
        let first_key = node.fields().first().map(|field| field.key_span);
        match node.value {
            Value::Scalar(..) if !node.span.is_empty() => node.span,
            _ => key_span.or(first_key).unwrap_or(Span::sized(node.span.start(), 1)),
        }
    }

    /// The JSON pointer of the innermost value at `offset`.
    pub fn pointer_to(&self, offset: usize) -> String {
        let fields = self
            .fields()
            .iter()
            .filter(|field| field.key_span.join(field.node.span).contains(offset));
        let items = self
            .list()
            .into_iter()
            .flatten()
            .enumerate()
            .filter(|(_, item)| item.span.contains(offset));
        let mut inner = fields
            .map(|field| (field.key.clone(), &field.node))
            .chain(items.map(|(at, item)| (at.to_string(), item)));
        inner
            .next()
            .map(|(step, node)| format!("/{step}{}", node.pointer_to(offset)))
            .unwrap_or_default()
    }

    pub fn is_null(&self) -> bool {
        self.is_plain() && self.text() == Some("null")
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn list(&self) -> Option<&[Self]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    /// The text of a field that is neither null nor blank.
    pub fn filled(&self, key: &str) -> Option<&str> {
        self.get(key).filter(|node| !node.is_null())?.text().filter(|text| !text.trim().is_empty())
    }

    /// A list's items, or any other value as a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// "a list", "a mapping" or "text", for messages.
    pub fn shape(&self) -> &'static str {
        match self.value {
            Value::Scalar(..) => "text",
            Value::List(_) => "a list",
            Value::Map(_) => "a mapping",
        }
    }
}

impl Field {
    /// The value if it has any text, else the key.
    pub fn span(&self) -> Span {
        if self.node.span.is_empty() { self.key_span } else { self.node.span }
    }
}
