//! Reads the keys of Renma's config that mean the same to us, and passes over the rest.

use gatewright_source::data::{Field, Node, Value};
use gatewright_source::json::{self, Dialect};
use gatewright_source::{Error, Text};
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::{Config, PathSuppression, explain};

pub(super) const FILE_NAMES: [&str; 2] = ["renma.config.jsonc", "renma.config.json"];
const SHARED_KEYS: [&str; 9] = [
    "fail_on",
    "exclude",
    "max_file_size_bytes",
    "max_depth",
    "concurrency",
    "suppressions",
    "quality",
    "metadata",
    "security",
];

pub(super) fn parse(file: &str, text: &Text) -> Result<Config, Error> {
    let settings = Json::Object(shared_settings(file, text)?);
    Config::deserialize(settings).map_err(|error| Error::new(file, error.to_string()))
}

pub(super) fn to_toml(file: &str, text: &Text) -> Result<String, Error> {
    let mut settings = shared_settings(file, text)?;
    if let Some(Json::Array(suppressions)) = settings.get_mut("suppressions") {
        let is_ours = |suppression: PathSuppression| {
            gatewright_findings::selection::validate(&suppression.id, &crate::RULES).is_ok()
        };
        suppressions
            .retain(|suppression| PathSuppression::deserialize(suppression).is_ok_and(is_ours));
    }
    toml::to_string(&settings).map_err(|error| Error::new(file, error.to_string()))
}

fn shared_settings(file: &str, text: &Text) -> Result<Map<String, Json>, Error> {
    let place = |offset| format!("{file}:{}", text.line_number(offset));
    let root = json::parse(text.as_str(), Dialect::Commented).map_err(|error| {
        Error::new(place(error.span.start()), format!("not valid JSON: {}", error.message))
    })?;
    if !matches!(root.value, Value::Map(_)) {
        return Err(Error::new(file, "must hold a JSON object"));
    }
    let shared: Vec<&Field> =
        root.fields().iter().filter(|field| SHARED_KEYS.contains(&field.key.as_str())).collect();
    // Each key is tried alone, so that an error has a line.
    for field in &shared {
        Config::deserialize(Json::Object(object([*field]))).map_err(|error| {
            let error = explain(place(field.key_span.start()), &error.to_string());
            Error { cause: format!("in `{}`: {}", field.key, error.cause), ..error }
        })?;
    }
    Ok(object(shared))
}

fn object<'a>(fields: impl IntoIterator<Item = &'a Field>) -> Map<String, Json> {
    fields
        .into_iter()
        .map(|field| (field.key.clone(), to_json(&field.node)))
        .filter(|(_, value)| !value.is_null())
        .collect()
}

fn to_json(node: &Node) -> Json {
    match &node.value {
        Value::Scalar(literal, _) if node.is_plain() => literal.parse().unwrap_or(Json::Null),
        Value::Scalar(text, _) => text.as_str().into(),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Map(fields) => Json::Object(object(fields)),
    }
}
