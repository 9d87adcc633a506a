//! How to call a known coding agent and read its output. The presets are data that users can replace.

use std::collections::BTreeMap;

use gatewright_workflow::{Spent, answer};
use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Preset {
    pub command: Vec<String>,
    /// For `run`, where it must be allowed to edit files.
    pub build: Vec<String>,
    pub build_environment: BTreeMap<String, String>,
    /// `build` permits `gatewright-test` and `gatewright-lint`, so the agent is given them.
    pub named_checks: bool,
    pub model_flag: Option<String>,
    /// The first of these that is there holds the answer.
    answer: Vec<String>,
    /// In a stream of events, the `type` of those that hold the answer.
    event: Option<String>,
    /// Of those events, only the last that has these values counts.
    last_with: BTreeMap<String, String>,
    /// Anything but `false` or null here means that the call failed.
    failed: Option<String>,
    input_tokens: Vec<String>,
    output_tokens: Vec<String>,
    cost_usd: Vec<String>,
}

pub(crate) fn built_in() -> BTreeMap<String, Preset> {
    toml::from_str(include_str!("presets.toml")).expect("the built-in presets are tested")
}

impl Preset {
    /// The answer in a program's output, or what it says went wrong.
    pub fn read(&self, stdout: &str, spent: &mut Spent) -> Result<String, String> {
        if self.answer.is_empty() {
            return Ok(stdout.to_owned());
        }
        let documents = self.documents(stdout);
        documents.iter().for_each(|document| *spent += self.usage(document));
        let mut parts = Vec::new();
        for document in &documents {
            let said = self.answer.iter().find_map(|pointer| at(document, pointer)).map(as_text);
            match self.failed.as_ref().and_then(|pointer| at(document, pointer)) {
                None | Some(Value::Bool(false)) => {}
                Some(Value::Bool(true)) => return Err(said.unwrap_or_else(|| document.to_string())),
                Some(error) => return Err(as_text(error.get("message").unwrap_or(error))),
            }
            let has = |(pointer, value): (&String, &String)| {
                at(document, pointer).is_some_and(|own| own == value)
            };
            let is_its_event = self.event.as_ref().is_none_or(|kind| document["type"] == **kind);
            parts.extend(said.filter(|_| is_its_event && self.last_with.iter().all(has)));
        }
        Ok(if self.last_with.is_empty() {
            parts.join("\n")
        } else {
            parts.pop().unwrap_or_default()
        })
    }

    fn documents(&self, stdout: &str) -> Vec<Value> {
        if self.event.is_some() {
            return stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        }
        // In verbose mode the usual object comes in an array, after the whole conversation.
        let is_result = |element: &Value| {
            self.answer.iter().chain(&self.failed).any(|pointer| at(element, pointer).is_some())
        };
        Vec::from_iter(
            objects_from_end(stdout).find(is_result).or_else(|| answer::extract(stdout).ok()),
        )
    }

    fn usage(&self, document: &Value) -> Spent {
        let values = |pointers: &[String]| -> Vec<&Value> {
            pointers.iter().flat_map(|pointer| all_at(document, pointer)).collect()
        };
        let tokens = |pointers| {
            values(pointers).into_iter().filter_map(Value::as_u64).fold(0, u64::saturating_add)
        };
        let costs = values(&self.cost_usd).into_iter().filter_map(Value::as_f64);
        Spent {
            input_tokens: tokens(&self.input_tokens),
            output_tokens: tokens(&self.output_tokens),
            cost_usd: costs.reduce(|sum, cost| sum + cost),
            ..Spent::default()
        }
    }
}

/// The objects of the array that `text` ends with, last first. Only the end of a long output is
/// kept, so the array may have lost its start.
fn objects_from_end(text: &str) -> impl Iterator<Item = Value> {
    let mut rest = text.trim_end().strip_suffix(']');
    std::iter::from_fn(move || {
        let text = rest?;
        let (start, object) = (text.rmatch_indices('{'))
            .find_map(|(start, _)| Some((start, serde_json::from_str(&text[start..]).ok()?)))?;
        rest = text[..start].trim_end().strip_suffix(',');
        Some(object)
    })
}

fn at<'v>(document: &'v Value, pointer: &str) -> Option<&'v Value> {
    document.pointer(pointer).filter(|value| !value.is_null())
}

/// `*` in the pointer stands for every key of an object.
fn all_at<'v>(document: &'v Value, pointer: &str) -> Vec<&'v Value> {
    let Some((outer, inner)) = pointer.split_once("/*") else {
        return Vec::from_iter(at(document, pointer));
    };
    let members = at(document, outer).and_then(Value::as_object).into_iter().flatten();
    members.flat_map(|(_, member)| all_at(member, inner)).collect()
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
