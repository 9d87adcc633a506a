//! Asks an agent for one phase, and judges the answer with the gates that `check` uses.

use gatewright_findings::{Active, Finding, Pointer, Severity};
use gatewright_workflow::{Answered, Decision, Flow, Prompt, Steps};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::approval;
use super::dossier::Dossier;
use super::grounding::{self, Grounded};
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

/// A step's name, its instructions, and what is added to them for a feature.
type Step = (&'static str, &'static str, &'static str);

macro_rules! step {
    ($name:literal) => {
        (
            $name,
            include_str!(concat!("../../prompts/", $name, ".md")),
            include_str!(concat!("../../prompts/feature/", $name, ".md")),
        )
    };
}

pub(super) fn answer(steps: &mut Steps<'_>, dossier: &mut Dossier, phase: Phase) -> Flow<()> {
    match phase {
        Phase::PurposeExtraction => {
            ask(steps, dossier, phase, step!("purpose"), Dossier::take_purpose)
        }
        Phase::AbsenceMapping => {
            ask(steps, dossier, phase, step!("absences"), Dossier::take_absences)
        }
        Phase::MinimalInevitableArchitecture => {
            ask(steps, dossier, phase, step!("architecture"), Dossier::take_design)
        }
        Phase::SkepticalChallenge | Phase::ApprovalSynthesis => {
            ask(steps, dossier, phase, step!("challenge"), Dossier::take_challenge)
        }
    }
}

fn prompt(dossier: &Dossier, phase: Phase, (_, instructions, for_a_feature): Step) -> Prompt {
    let context = context(dossier, phase);
    // A line of the prompt that starts with a key of the context is sent only if the context has that key.
    let applies = |line: &&str| {
        let key = line.strip_prefix("- `").and_then(|rest| rest.split('`').next());
        key.is_none_or(|key| context.contains_key(key))
    };
    let common: Vec<&str> =
        include_str!("../../prompts/every_phase.md").lines().filter(applies).collect();
    let mut text = format!("{instructions}\n{}\n", common.join("\n"));
    if dossier.grounds.is_some() {
        text +=
            &format!("\n{}\n{for_a_feature}", include_str!("../../prompts/feature/every_phase.md"));
    }
    Prompt::new(text, context)
}

fn ask<T: DeserializeOwned + JsonSchema>(
    steps: &mut Steps<'_>,
    dossier: &mut Dossier,
    phase: Phase,
    step: Step,
    take: fn(&mut Dossier, T, &str),
) -> Flow<()> {
    let (name, asked_at, project) = (step.0, steps.now(), steps.project);
    let accept = |dossier: &mut Dossier, given: Grounded<T>, guidance: &[Decision], now: &str| {
        add_guidance(dossier, name, guidance);
        dossier.take_facts(phase, given.project_facts);
        take(dossier, given.answer, now);
    };
    let gate = |given: Grounded<T>, guidance: &[Decision]| {
        let misquotes = grounding::objections(project, &given.project_facts);
        let mut trial = dossier.clone();
        accept(&mut trial, given, guidance, asked_at);
        misquotes.into_iter().chain(objections(dossier, &trial, phase)).collect::<Vec<_>>()
    };
    let prompt = || prompt(dossier, phase, step);
    // Only a feature's answer has `project_facts` in its schema.
    let answered = if dossier.grounds.is_some() {
        steps.ask(name, prompt, gate)?
    } else {
        let bare = |answer: T| Grounded { answer, project_facts: Vec::new() };
        let Answered { answer, was_submitted, guidance } =
            steps.ask(name, prompt, |answer, guidance| gate(bare(answer), guidance))?;
        Answered { answer: bare(answer), was_submitted, guidance }
    };
    accept(dossier, answered.answer, &answered.guidance, steps.now());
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
    if let Some(grounds) = &dossier.grounds {
        add("project", json!(grounds.summary));
        // Later phases have it in the purpose.
        add(
            "project_preflight",
            json!(grounds.extends.as_ref().filter(|_| dossier.purpose.is_none())),
        );
    }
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
