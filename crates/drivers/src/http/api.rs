//! The wire formats of OpenAI-compatible servers and of Anthropic.

use gatewright_workflow::{Request, Spent};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    Openai,
    Anthropic,
}

#[derive(Clone)]
pub(super) struct Options {
    pub model: String,
    pub max_tokens: u64,
    pub may_raise_limit: bool,
    pub sends_schema: bool,
    pub uses_old_limit_name: bool,
}

pub(super) enum Ending {
    Answer(String),
    CutOff,
    ContextFull,
    Refusal(String),
    Unknown,
}

impl Api {
    pub(super) fn route(self) -> &'static str {
        match self {
            Self::Openai => "/chat/completions",
            Self::Anthropic => "/messages",
        }
    }

    pub(super) fn headers(self, key: Option<&str>) -> Vec<(&'static str, String)> {
        match self {
            Self::Openai => {
                Vec::from_iter(key.map(|key| ("authorization", format!("Bearer {key}"))))
            }
            Self::Anthropic => {
                let version = ("anthropic-version", "2023-06-01".to_owned());
                key.map(|key| ("x-api-key", key.to_owned())).into_iter().chain([version]).collect()
            }
        }
    }

    /// The schema is in the prompt too, since some servers silently ignore the schema option.
    pub(super) fn body(self, request: &Request, options: &Options) -> Value {
        let schema = &request.answer_schema;
        let mut body = json!({
            "model": options.model,
            "messages": [{"role": "user", "content": request.as_prompt()}],
        });
        let is_new_name = self == Self::Openai && !options.uses_old_limit_name;
        body[if is_new_name { "max_completion_tokens" } else { "max_tokens" }] =
            options.max_tokens.into();
        match self {
            _ if !options.sends_schema => {}
            Self::Openai => {
                let format = json!({"name": "answer", "strict": true, "schema": schema});
                body["response_format"] = json!({"type": "json_schema", "json_schema": format});
            }
            Self::Anthropic => {
                body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}})
            }
        }
        body
    }

    pub(super) fn usage(self, body: &Value) -> Spent {
        let count = |key: &str| body["usage"][key].as_u64().unwrap_or(0);
        let (input_tokens, output_tokens) = match self {
            Self::Openai => (count("prompt_tokens"), count("completion_tokens")),
            Self::Anthropic => (count("input_tokens"), count("output_tokens")),
        };
        Spent { input_tokens, output_tokens, ..Spent::default() }
    }

    pub(super) fn ending(self, body: &Value) -> Ending {
        match self {
            Self::Openai if body["choices"].is_array() => {
                let choice = &body["choices"][0];
                let refusal =
                    choice["message"]["refusal"].as_str().filter(|reason| !reason.is_empty());
                match (choice["finish_reason"].as_str(), refusal) {
                    (_, Some(reason)) => Ending::Refusal(reason.into()),
                    (Some("content_filter"), _) => {
                        Ending::Refusal("a content filter stopped it".into())
                    }
                    (Some("length"), _) => Ending::CutOff,
                    _ => Ending::Answer(text_of(&choice["message"]["content"])),
                }
            }
            Self::Anthropic if body["content"].is_array() => match body["stop_reason"].as_str() {
                Some("end_turn") => Ending::Answer(text_of(&body["content"])),
                Some("max_tokens") => Ending::CutOff,
                Some("model_context_window_exceeded") => Ending::ContextFull,
                Some("refusal") => Ending::Refusal(text_of(&body["content"])),
                _ => Ending::Unknown,
            },
            _ => Ending::Unknown,
        }
    }
}

/// The reply's text: either a plain string, or the text blocks of a list that also has thinking and other blocks.
fn text_of(content: &Value) -> String {
    let blocks = content.as_array().into_iter().flatten().filter(|block| block["type"] == "text");
    content.as_str().into_iter().chain(blocks.filter_map(|block| block["text"].as_str())).collect()
}
