//! JSON with spans, read into the same tree as YAML.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use crate::data::{Field, Node, ParseError, Style, Value};
use crate::{MAX_NESTING, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Strict,
    /// Comments and trailing commas are allowed.
    Commented,
}

pub fn parse(text: &str, dialect: Dialect) -> Result<Node, ParseError> {
    let options = ParseOptions {
        allow_comments: dialect == Dialect::Commented,
        allow_trailing_commas: dialect == Dialect::Commented,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let parsed = parse_to_ast(text, &CollectOptions::default(), &options).map_err(|error| {
        let span =
            Span::new(error.range().start.min(text.len()), error.range().end.min(text.len()));
        let message = error.kind().to_string().to_lowercase();
        if message.contains("depth") {
            ParseError::too_deep(span)
        } else {
            ParseError { span, message }
        }
    })?;
    let empty = || ParseError { span: Span::default(), message: "the file is empty".into() };
    convert(parsed.value.ok_or_else(empty)?, text, 0)
}

fn span_of(item: &impl Ranged) -> Span {
    Span::new(item.start(), item.end())
}

fn convert(value: ast::Value<'_>, text: &str, depth: usize) -> Result<Node, ParseError> {
    let span = span_of(&value);
    if depth > MAX_NESTING {
        return Err(ParseError::too_deep(span));
    }
    let child = |value| convert(value, text, depth + 1);
    let value = match value {
        ast::Value::StringLit(string) => Value::Scalar(string.value.into_owned(), Style::Quoted),
        ast::Value::Array(array) => {
            Value::List(array.elements.into_iter().map(child).collect::<Result<_, _>>()?)
        }
        ast::Value::Object(object) => Value::Map(
            (object.properties.into_iter())
                .map(|property| {
                    let key_span = span_of(&property.name);
                    let key = property.name.into_string();
                    Ok(Field { key, key_span, node: child(property.value)? })
                })
                .collect::<Result<_, _>>()?,
        ),
        _ => Value::Scalar(span.of(text).to_owned(), Style::Plain),
    };
    Ok(Node { value, span })
}
