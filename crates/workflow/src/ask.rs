//! The steps that ask an agent or a person.

use gatewright_findings::{Finding, Pointer};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::journal::Entry;
use crate::steps::{decode, mismatch};
use crate::{
    Addressee, Candidate, Choice, Decision, Effect, EffectResult, Flow, Halt, Objection, Request,
    Steps, answer, schema,
};

/// After this many refusals in a row, a person is asked.
const ATTEMPTS: usize = 3;

pub struct Prompt {
    pub instructions: String,
    pub context: Map<String, Value>,
    /// What gates found in earlier work. The instructions already describe these findings.
    pub findings: Vec<Objection>,
}

impl Prompt {
    pub fn new(instructions: impl Into<String>, context: Map<String, Value>) -> Self {
        Self { instructions: instructions.into(), context, findings: Vec::new() }
    }
}

/// Something that only a person may settle.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Question {
    /// The id that the person passes to `decide`.
    pub id: String,
    pub text: String,
    pub context: Map<String, Value>,
    pub choices: Vec<Choice>,
    #[serde(default)]
    pub is_optional: bool,
}

impl Question {
    /// A question that the run must wait for.
    pub fn new<'k>(
        id: impl Into<String>,
        text: impl Into<String>,
        context: impl IntoIterator<Item = (&'k str, Value)>,
        choices: Vec<Choice>,
    ) -> Self {
        Self {
            id: id.into(),
            text: text.into(),
            context: context_of(context),
            choices,
            is_optional: false,
        }
    }
}

pub fn context_of<'k>(facts: impl IntoIterator<Item = (&'k str, Value)>) -> Map<String, Value> {
    facts.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

pub struct Answered<T> {
    pub answer: T,
    /// The answer came through `submit`, so we do not know what else its agent had seen.
    pub was_submitted: bool,
    /// What the person said to guide the agent after repeated refusals.
    pub guidance: Vec<Decision>,
}

impl Steps<'_> {
    /// Asks an agent until an answer fits `T` and passes `gate`, which also sees any guidance.
    pub fn ask<T: DeserializeOwned + JsonSchema>(
        &mut self,
        step: &str,
        prompt: impl Fn() -> Prompt,
        gate: impl Fn(T, &[Decision]) -> Vec<Finding<Pointer>>,
    ) -> Flow<Answered<T>> {
        self.refusals.clear();
        let mut guidance: Vec<Decision> = Vec::new();
        let mut refused: Option<(&Value, &Vec<Objection>)> = None;
        loop {
            for _ in 0..ATTEMPTS {
                let id = self.next_id(step);
                if let Some(Candidate::Answer { text, by, .. }) = self.take_candidate(&id) {
                    let result = answer::judge(text, by, |answer| gate(answer, &guidance));
                    self.entries.push(Entry::Result { id, result });
                    return Err(Halt::Waiting);
                }
                let request = || Effect::Ask(for_agent::<T>(&id, prompt(), refused, &guidance));
                let EffectResult::Answer { answer, findings, by, .. } =
                    self.effect(&id, request)?
                else {
                    return Err(mismatch(&id));
                };
                if findings.is_empty() {
                    let was_submitted = by == Candidate::SUBMITTED;
                    return Ok(Answered { answer: decode(&id, answer)?, was_submitted, guidance });
                }
                self.refusals.push(findings.clone());
                refused = Some((answer, findings));
            }
            let findings = refused.map(|(_, findings)| findings.clone()).unwrap_or_default();
            let decision = self.put(&stuck(step), findings, |_| None)?;
            if decision.choice == "abandon" {
                return Err(Halt::Abandoned);
            }
            guidance.push(decision);
        }
    }

    pub fn question(&mut self, question: &Question) -> Flow<Decision> {
        self.put(question, Vec::new(), |_| None)
    }

    /// A decision that `gate` objects to is not recorded, and the question stays open.
    pub fn gated_question(
        &mut self,
        question: &Question,
        gate: impl FnOnce(&Decision) -> Option<Finding<Pointer>>,
    ) -> Flow<Decision> {
        self.put(question, Vec::new(), gate)
    }

    fn put(
        &mut self,
        question: &Question,
        findings: Vec<Objection>,
        gate: impl FnOnce(&Decision) -> Option<Finding<Pointer>>,
    ) -> Flow<Decision> {
        let id = self.next_id(&question.id);
        if let Some(Candidate::Decision { decision, .. }) = self.take_candidate(&id) {
            self.objection = gate(decision).map(Objection::from);
        }
        match self.effect(&id, || Effect::Ask(for_person(&id, question, findings)))? {
            EffectResult::Decision(decision) => Ok(decision.clone()),
            _ => Err(mismatch(&id)),
        }
    }
}

fn for_agent<T: JsonSchema>(
    id: &str,
    Prompt { instructions, mut context, findings }: Prompt,
    refused: Option<(&Value, &Vec<Objection>)>,
    guidance: &[Decision],
) -> Request {
    let details: Vec<&str> =
        guidance.iter().map(|said| said.detail.as_str()).filter(|said| !said.is_empty()).collect();
    if !details.is_empty() {
        context.insert("guidance_from_the_person".into(), json!(details));
    }
    context.extend(refused.map(|(answer, _)| ("previous_answer".into(), answer.clone())));
    Request {
        id: id.into(),
        addressee: Addressee::Agent,
        instructions,
        context,
        answer_schema: schema::for_answer::<T>(),
        findings: refused.map_or(findings, |(_, findings)| findings.clone()),
        choices: Vec::new(),
        optional: false,
    }
}

fn for_person(id: &str, question: &Question, findings: Vec<Objection>) -> Request {
    let names: Vec<&str> = question.choices.iter().map(|choice| choice.choice.as_str()).collect();
    Request {
        id: id.into(),
        addressee: Addressee::Human,
        instructions: question.text.clone(),
        context: question.context.clone(),
        answer_schema: json!({
            "type": "object",
            "properties": {"choice": {"type": "string", "enum": names}, "detail": {"type": "string"}},
            "required": ["choice"],
            "additionalProperties": false,
        }),
        findings,
        choices: question.choices.clone(),
        optional: question.is_optional,
    }
}

fn stuck(step: &str) -> Question {
    Question {
        id: format!("{step}-help"),
        text: format!(
            "The gates refused {ATTEMPTS} answers in a row to the step `{step}`. What now?"
        ),
        context: Map::new(),
        is_optional: false,
        choices: vec![
            Choice::with_detail("guide", "tell the agent what to do differently"),
            Choice::plain("retry", "let it try again, perhaps with another model"),
            Choice::plain("abandon", "end the run"),
        ],
    }
}
