//! Finds the JSON in what an agent wrote, and judges it.

use gatewright_findings::{Finding, Pointer, rule};
use gatewright_source::text::shorten;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{EffectResult, Objection, digest, schema};

rule! {
    INVALID = "ANSWER-INVALID", Error, "An answer is not JSON that fits its schema",
    explanation: "Every request carries an `answer_schema`. The answer is the longest JSON object in \
        what the agent wrote, so fences and chatter around it do no harm. It is refused if there is \
        none, if it is cut off, or if a key is missing, unknown or of the wrong type. The step is \
        then asked again, with a pointer to each fault.",
    help: "Send one JSON object with exactly the keys of `answer_schema`. Write \"\" or [] for what does not apply.",
    scope: Workflow,
}

/// The nesting limit. No schema is this deep, and an answer within it can still be parsed inside a journal record.
const MOST_DEPTH: usize = 64;
/// A refused answer comes back in the next request, which has to fit a model's context.
const MOST_ECHOED_BYTES: usize = 200_000;
const MOST_FINDINGS: usize = 40;

/// The JSON object in `text`: all of it, or else the longest one among fences and chatter.
pub fn extract(text: &str) -> Result<Value, String> {
    // Trying a `{` that opens no object may read to the end of the text, so such tries are limited.
    const MOST_FALSE_STARTS: usize = 64;
    let (mut longest, mut longest_failure) = ((0, None), (0, "it holds no JSON object".to_owned()));
    let (mut at, mut false_starts) = (0, 0);
    while let Some(start) = text[at..].find('{').filter(|_| false_starts < MOST_FALSE_STARTS) {
        let rest = &text[at + start..];
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        let length = match stream.next() {
            Some(Err(error)) => {
                let lines = rest.split_inclusive('\n').take(error.line().saturating_sub(1));
                let read = lines.map(str::len).sum::<usize>() + error.column();
                let cause =
                    if error.is_eof() { "its JSON is cut off".into() } else { error.to_string() };
                longest_failure = longest_failure.max((read, cause));
                false_starts += 1;
                rest.ceil_char_boundary(read.saturating_sub(1).max(1))
            }
            object => {
                if stream.byte_offset() >= longest.0 {
                    longest = (stream.byte_offset(), object.and_then(Result::ok));
                }
                stream.byte_offset()
            }
        };
        at += start + length;
    }
    match longest {
        (_, Some(object)) if depth(&object) > MOST_DEPTH => {
            Err(format!("it is nested deeper than {MOST_DEPTH} levels"))
        }
        // If a longer object failed to parse, this one is only a piece of that broken answer.
        (length, Some(object)) if length >= longest_failure.0 => Ok(object),
        _ => Err(longest_failure.1),
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// A digest that is equal for two texts that hold the same answer.
pub fn fingerprint(text: &str) -> String {
    digest(&extract(text).map_or_else(|_| text.to_owned(), |answer| answer.to_string()))
}

pub(crate) fn judge<T: DeserializeOwned + JsonSchema>(
    text: &str,
    by: &str,
    gate: impl FnOnce(T) -> Vec<Finding<Pointer>>,
) -> EffectResult {
    let invalid = |pointer: String, message: String| Finding::new(&INVALID, pointer, message);
    let (mut answer, mut findings) = match extract(text) {
        Err(cause) => {
            let message = format!("the answer is not JSON: {cause}");
            (text.into(), vec![invalid(String::new(), message)])
        }
        Ok(mut answer) => {
            let schema = schema::for_judging::<T>();
            schema::drop_nulls(&mut answer);
            schema::mend_enum_case(&schema, &mut answer);
            let faults = schema::faults(&schema, &answer);
            let findings = match T::deserialize(&answer) {
                _ if !faults.is_empty() => {
                    faults.into_iter().map(|(pointer, message)| invalid(pointer, message)).collect()
                }
                Ok(typed) => gate(typed),
                Err(error) => vec![invalid(String::new(), shorten(&error.to_string(), 200))],
            };
            (answer, findings)
        }
    };
    findings.truncate(MOST_FINDINGS);
    if !findings.is_empty() && text.len() > MOST_ECHOED_BYTES {
        answer = shorten(text, 2_000).into();
    }
    let findings = findings.into_iter().map(Objection::from).collect();
    EffectResult::Answer { answer, digest: fingerprint(text), by: by.into(), findings }
}
