//! Reads a YAML input with errors that name the line, and writes plain YAML.

use gatewright_source::data::{Node, Value as Yaml};
use gatewright_source::{Error, Span, Text, yaml};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::characteristic::as_key;

/// An input as it was read.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct File {
    /// From the profile's folder.
    pub path: String,
    pub text: String,
}

/// A place that a person can open.
#[derive(
    Debug,
    Clone,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
pub struct Origin {
    pub path: String,
    pub line: usize,
}

/// A file with its lines counted once.
pub(crate) struct Lines<'f> {
    pub file: &'f File,
    text: Text,
}

impl<'f> Lines<'f> {
    pub fn of(file: &'f File) -> Self {
        Self { file, text: Text::of(&file.text) }
    }

    pub fn origin(&self, offset: usize) -> Origin {
        Origin { path: self.file.path.clone(), line: self.text.line_number(offset) }
    }

    pub fn error(&self, span: Span, cause: impl Into<String>) -> Error {
        Error::new(format!("{}:{}", self.file.path, self.origin(span.start()).line), cause)
    }

    pub fn parse(&self, within: Span) -> Result<Option<Node>, Error> {
        let parsed = yaml::parse(&self.file.text, within);
        Ok(parsed
            .map_err(|error| self.error(error.span, format!("not valid YAML: {}", error.message)))?
            .root)
    }

    /// The file's mapping, which is empty if the file is.
    pub fn mapping(&self) -> Result<Node, Error> {
        match self.parse(Span::new(0, self.file.text.len()))? {
            Some(root) if root.is_map() => Ok(root),
            Some(root) => {
                Err(self
                    .error(root.span, format!("the file must be a mapping, not {}", root.shape())))
            }
            None => Ok(Node { value: Yaml::Map(Vec::new()), span: Span::default() }),
        }
    }
}

pub(crate) fn is_nothing(node: &Node) -> bool {
    node.is_plain() && matches!(node.text(), Some("" | "~" | "null" | "Null" | "NULL"))
}

/// A field that holds something, by a dotted path in any letter case.
pub(crate) fn field<'n>(node: &'n Node, path: &str) -> Option<&'n Node> {
    let step = |node: &'n Node, key: &str| {
        Some(&node.fields().iter().find(|field| as_key(&field.key) == key)?.node)
    };
    path.split('.').try_fold(node, step).filter(|found| !is_nothing(found))
}

pub(crate) fn text<'n>(node: &'n Node, path: &str) -> Option<&'n str> {
    field(node, path)?.text().map(str::trim).filter(|text| !text.is_empty())
}

/// A list's items, one value as a list of one, or nothing.
pub(crate) fn items<'n>(node: &'n Node, path: &str) -> &'n [Node] {
    field(node, path).map_or(&[], Node::items)
}

/// Every scalar is a trimmed string, or null.
pub(crate) fn to_value(node: &Node) -> Value {
    match &node.value {
        _ if is_nothing(node) => Value::Null,
        Yaml::Scalar(text, _) => text.trim().into(),
        Yaml::List(items) => items.iter().map(to_value).collect(),
        Yaml::Map(fields) => {
            fields.iter().map(|field| (field.key.clone(), to_value(&field.node))).collect()
        }
    }
}

/// In double quotes. JSON's escapes are YAML's too, but YAML wants more characters escaped.
pub(crate) fn quoted(text: &str) -> String {
    let escape = |character: char| match character {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    };
    Value::from(text).to_string().chars().map(escape).collect()
}

/// `value` as block YAML, with LF line ends and each scalar on one line.
pub(crate) fn block(value: &Value, indent: usize) -> String {
    let options =
        serde_saphyr::ser_options! { compact_list_indent: false, prefer_block_scalars: false };
    let yaml = serde_saphyr::to_string_with_options(value, options).expect("JSON is YAML too");
    yaml.lines().map(|line| format!("{:indent$}{line}\n", "")).collect()
}
