//! The run: an agent answers four phases, a person settles what only they can, and code approves.

mod approval;
mod dossier;
mod grounding;
mod phases;
mod publish;
mod questions;
mod summary;

use gatewright_source::text::shorten;
use gatewright_workflow::{Flow, Halt, Progress, Steps};
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use self::dossier::Dossier;
use self::grounding::Grounds;
pub use self::phases::{ChallengeAnswer, DesignAnswer};
use self::publish::Home;
use self::questions::Query;
use self::summary::Summary;
use crate::artifact::{Approval, PersonAnswer, Phase, Product, Status, spelling};

pub const NAME: &str = "preflight";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inputs {
    pub description: String,
    /// Empty if the description gave none.
    pub slug: String,
    /// The folder for the artifacts, in place of the usual one.
    pub out: Option<String>,
    pub reopen: bool,
    /// The description is of a feature of this project.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub feature: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extends: Option<Product>,
}

/// What the gates make of the phases so far.
#[derive(Serialize, Deserialize)]
struct Review {
    /// `None` while the run simply goes on.
    approval: Option<Approval>,
    queries: Vec<Query>,
}

enum Next {
    Phase(Phase),
    End(Box<Approval>),
}

pub fn run(steps: &mut Steps<'_>) -> Flow<Progress> {
    let inputs: Inputs = steps.inputs()?;
    let mut home = Home::new(&inputs, steps.now());
    let mut dossier = Dossier::new(inputs.description);
    if inputs.feature {
        let project = steps.project;
        let summary = steps.verdict("project", || Summary::of(project, &dossier.description))?;
        dossier.grounds = Some(Grounds { summary, extends: inputs.extends, ..Grounds::default() });
    }
    home.prepare(steps, &mut dossier, inputs.reopen)?;
    let mut phase = Phase::PurposeExtraction;
    loop {
        phases::answer(steps, &mut dossier, phase)?;
        match settle(steps, &mut dossier, &mut home, phase)? {
            Next::Phase(next) => phase = next,
            Next::End(approval) => return Ok(progress(&home, &dossier, Some(&approval))),
        }
    }
}

/// Reviews a finished phase, writes the artifacts, and puts any questions to the person.
fn settle(
    steps: &mut Steps<'_>,
    dossier: &mut Dossier,
    home: &mut Home,
    phase: Phase,
) -> Flow<Next> {
    loop {
        let now = steps.now();
        let Review { approval, queries } =
            steps.verdict("review", || approval::review(dossier, now))?;
        home.publish(steps, dossier, approval.as_ref())?;
        let Some(approval) = approval else { return Ok(Next::Phase(phases::after(phase))) };
        if queries.is_empty() {
            return Ok(Next::End(approval.into()));
        }
        steps.progress = progress(home, dossier, Some(&approval));
        let (mut reopened, mut is_waiting) = (None::<Phase>, false);
        for Query { question, reopens } in &queries {
            let decision = match steps.question(question) {
                Err(Halt::Waiting) => {
                    is_waiting = true;
                    continue;
                }
                decision => decision?,
            };
            if questions::reopens(&decision.choice) {
                reopened = Some(reopened.map_or(*reopens, |earlier| earlier.min(*reopens)));
            }
            dossier.answers.push(PersonAnswer {
                id: question.id.clone(),
                question: question.text.clone(),
                choice: decision.choice,
                detail: decision.detail,
                via: decision.via,
                shown: questions::shown(question),
            });
        }
        let now = steps.now();
        if let Some(answer) = dossier.answers.iter().find(|answer| {
            [questions::CANCEL, questions::NEITHER].contains(&answer.choice.as_str())
        }) {
            let approval =
                steps.verdict("cancelled", || approval::cancelled(dossier, answer, now))?;
            home.publish(steps, dossier, Some(&approval))?;
            return Ok(Next::End(approval.into()));
        }
        if is_waiting {
            return Err(Halt::Waiting);
        }
        dossier.apply_answers();
        if let Some(phase) = reopened {
            dossier.void_from(phase);
            home.publish(steps, dossier, None)?;
            return Ok(Next::Phase(phase));
        }
    }
}

fn progress(home: &Home, dossier: &Dossier, approval: Option<&Approval>) -> Progress {
    let summary = approval.map(|approval| match approval.status {
        Status::Approved => {
            let mut lines = approval.approval_basis.clone();
            lines.extend(approval.open_risks.iter().map(|risk| {
                format!(
                    "Open risk ({}): {}",
                    spelling(risk.severity),
                    shorten(&risk.risk_text, 140)
                )
            }));
            lines
                .into_iter()
                .chain(approval.advice.iter().map(|advice| format!("Advice: {advice}")))
                .collect()
        }
        Status::Rejected => approval.rejection_reasons.clone(),
        Status::InsufficientInformation => Vec::new(),
    });
    let mut details = Map::from_iter([("slug".to_owned(), json!(home.slug))]);
    details.extend(dossier.reopens.as_ref().map(|slug| ("reopens".to_owned(), json!(slug))));
    Progress {
        tasks: None,
        outcome: approval.map(|approval| spelling(approval.status)),
        passed: approval.is_some_and(|approval| approval.status == Status::Approved),
        summary: summary.unwrap_or_default(),
        artifacts: vec![home.folder.clone()],
        details,
    }
}
