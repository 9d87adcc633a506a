//! An answer in each host's own form.

use gatewright_engine::hosts::hooks::{CURSOR, Host};
use gatewright_source::Error;
use serde_json::{Map, Value, json};

use super::wording;

/// An empty text is not sent.
#[derive(Default)]
pub(super) struct Reply {
    /// Why the agent may not stop yet.
    pub send_back: String,
    /// What the agent reads beside a tool's result.
    pub context: String,
    pub for_person: String,
}

pub struct Output {
    /// For standard output.
    pub answer: Option<Value>,
    /// For standard error, where the answer has no place for it.
    pub log: String,
}

impl Reply {
    pub fn trouble(error: &Error) -> Self {
        Self { for_person: wording::trouble(error), ..Self::default() }
    }

    pub fn in_form_of(self, host: &Host) -> Output {
        let (mut answer, mut log) = (Map::new(), String::new());
        let mut put = |text: &str, key: &str, value: Value| {
            if !text.is_empty() {
                answer.insert(key.into(), value);
            }
        };
        let [send_back, context, for_person] =
            [&self.send_back, &self.context, &self.for_person].map(|text| text.trim_end());
        if *host == CURSOR {
            put(send_back, "followup_message", json!(send_back));
            put(context, "additional_context", json!(context));
            log += for_person;
        } else {
            // Gemini CLI takes `block` as another name for its `deny`.
            put(send_back, "decision", json!("block"));
            put(send_back, "reason", json!(send_back));
            let specific = json!({"hookEventName": host.edit_event, "additionalContext": context});
            put(context, "hookSpecificOutput", specific);
            put(for_person, "systemMessage", json!(for_person));
        }
        Output { answer: (!answer.is_empty()).then_some(answer.into()), log }
    }
}
