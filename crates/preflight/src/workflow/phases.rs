//! Asks an agent for one phase, and judges the answer with the gates that `check` uses.

use gatewright_findings::{Active, Finding, Pointer, Severity};
use gatewright_workflow::{Decision, Flow, Prompt, Steps};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::approval;
use super::dossier::Dossier;
use crate::artifact::*;
use crate::rules::{self, Faults, Spot, purpose_changed};

/// The answer to phase 3.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct DesignAnswer {
    #[serde(flatten)]
    pub(crate) architecture: Architecture,
    #[serde(flatten)]
    pub(crate) acceptance: Acceptance,
}

/// The answer to phase 4.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ChallengeAnswer {
    #[serde(flatten)]
    pub(crate) challenge: Challenge,
    #[serde(flatten)]
    pub(crate) decisions: Decisions,
}

pub(super) fn after(phase: Phase) -> Phase {
    let mut phases = Kind::ALL.into_iter().map(Kind::phase);
    phases.find(|later| *later > phase).unwrap_or(phase)
}

pub(super) fn answer(steps: &mut Steps<'_>, dossier: &mut Dossier, phase: Phase) -> Flow<()> {
    match phase {
        Phase::PurposeExtraction => {
            let step = ("purpose", include_str!("../../prompts/purpose.md"));
            ask(steps, dossier, phase, step, Dossier::take_purpose)
        }
        Phase::AbsenceMapping => {
            let step = ("absences", include_str!("../../prompts/absences.md"));
            ask(steps, dossier, phase, step, Dossier::take_absences)
        }
        Phase::MinimalInevitableArchitecture => {
            let step = ("architecture", include_str!("../../prompts/architecture.md"));
            ask(steps, dossier, phase, step, Dossier::take_design)
        }
        Phase::SkepticalChallenge | Phase::ApprovalSynthesis => {
            let step = ("challenge", include_str!("../../prompts/challenge.md"));
            ask(steps, dossier, phase, step, Dossier::take_challenge)
        }
    }
}

fn ask<T: DeserializeOwned + JsonSchema>(
    steps: &mut Steps<'_>,
    dossier: &mut Dossier,
    phase: Phase,
    (step, instructions): (&str, &str),
    take: fn(&mut Dossier, T, &str),
) -> Flow<()> {
    let prompt = || {
        let context = context(dossier, phase);
        // A line of the prompt that starts with a key of the context is sent only if the context has that key.
        let applies = |line: &&str| {
            let key = line.strip_prefix("- `").and_then(|rest| rest.split('`').next());
            key.is_none_or(|key| context.contains_key(key))
        };
        let common: Vec<&str> =
            include_str!("../../prompts/every_phase.md").lines().filter(applies).collect();
        Prompt::new(format!("{instructions}\n{}\n", common.join("\n")), context)
    };
    let asked_at = steps.now();
    let gate = |answer: T, guidance: &[Decision]| {
        let mut trial = dossier.clone();
        add_guidance(&mut trial, step, guidance);
        take(&mut trial, answer, asked_at);
        objections(dossier, &trial, phase)
    };
    let answered = steps.ask(step, prompt, gate)?;
    add_guidance(dossier, step, &answered.guidance);
    take(dossier, answered.answer, steps.now());
    dossier.challenger_is_unverified = answered.was_submitted;
    Ok(())
}

/// Guidance is the person's own words too, so it can be quoted.
fn add_guidance(dossier: &mut Dossier, step: &str, guidance: &[Decision]) {
    let said = guidance.iter().filter(|decision| !decision.detail.is_empty());
    dossier.answers.extend(said.map(|decision| PersonAnswer {
        id: format!("{step}-help"),
        question: format!("How should the agent answer the step `{step}`?"),
        choice: decision.choice.clone(),
        detail: decision.detail.clone(),
        via: decision.via,
        shown: String::new(),
    }));
    dossier.apply_answers();
}

fn objections(before: &Dossier, trial: &Dossier, phase: Phase) -> Vec<Finding<Pointer>> {
    let mut faults =
        Faults { list: rules::faults(&trial.as_folder(None), &Active::ALL), ..Faults::default() };
    if let (Phase::PurposeExtraction, Some(frozen), Some(new)) =
        (phase, &before.frozen, &trial.purpose)
        && new.status == Completeness::Complete
    {
        purpose_changed::check_reopened(frozen, new, &mut faults);
    }
    let objection = |fault: Finding<Spot>| match fault.place.clone() {
        Spot::Json(kind, pointer)
            if kind.phase() == phase && fault.severity >= Severity::Medium =>
        {
            Some(fault.at(pointer))
        }
        _ => None,
    };
    faults.list.into_iter().filter_map(objection).collect()
}

/// An artifact without its bookkeeping, and without what the context holds elsewhere.
pub(super) fn substance(artifact: &impl Serialize) -> Value {
    const BOOKKEEPING: &[&str] = &[
        "meta",
        "status",
        "project_description",
        "person_answers",
        "changes",
        "minimum_criteria_count_formula",
        "purpose_claims_count",
        "computed_minimum",
    ];
    fn drop_empty(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(drop_empty),
            Value::Object(fields) => {
                fields.retain(|_, field| *field != "" && *field != json!([]));
                fields.values_mut().for_each(drop_empty);
            }
            _ => {}
        }
    }
    let mut value = json!(artifact);
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|key, _| !BOOKKEEPING.contains(&key.as_str()));
    }
    drop_empty(&mut value);
    value
}

fn context(dossier: &Dossier, phase: Phase) -> Map<String, Value> {
    let mut context = Map::new();
    let mut add = |key: &str, value: Value| {
        if !value.is_null() && value != json!([]) {
            context.insert(key.into(), value);
        }
    };
    add("description", json!(dossier.description));
    let said = |answer: &PersonAnswer| json!({"id": answer.id, "question": answer.question, "choice": answer.choice, "answer": answer.detail});
    add("person_answers", dossier.answers.iter().map(said).collect());
    add("earlier_preflight", dossier.earlier.clone());
    add("purpose", substance(&dossier.purpose));
    add("absence_map", substance(&dossier.absences));
    add("architecture", substance(&dossier.design));
    match (phase, &dossier.frozen) {
        (Phase::PurposeExtraction, Some(frozen)) => add("frozen", frozen_parts(frozen)),
        (Phase::MinimalInevitableArchitecture, Some(purpose)) => {
            add("minimum_criteria", minimum_criteria(purpose.purpose_claims.len()).into())
        }
        (Phase::SkepticalChallenge, _) => {
            add("leads", json!(approval::advice(&dossier.as_folder(None))))
        }
        _ => {}
    }
    add("previous_version", dossier.previous.get(&phase).cloned().unwrap_or_default());
    context
}

fn frozen_parts(Purpose { purpose_claims, cri, .. }: &Purpose) -> Value {
    let claims =
        purpose_claims.iter().map(|claim| (claim.claim_id.as_str(), claim.claim_text.clone()));
    let stated = cri
        .must_have_constraints
        .iter()
        .filter(|constraint| constraint.source == ConstraintSource::UserStated);
    (claims.chain(
        stated.map(|constraint| {
            (constraint.constraint_id.as_str(), constraint.constraint_text.clone())
        }),
    ))
    .chain([
        ("target_customer_or_user_class", cri.target_customer_or_user_class.clone()),
        ("monetization_model", spelling(cri.monetization_model)),
    ])
    .collect()
}
