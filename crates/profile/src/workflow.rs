//! The run: refine, write both files, and write them again after each of the person's decisions.

use gatewright_findings::{Finding, Pointer};
use gatewright_workflow::{
    Choice, Decision, Flow, Halt, Progress, Prompt, Question, Snapshot, Steps, Write, context_of,
    spelling,
};
use serde_json::{Map, Value, json};

use crate::manifest::{self, Kept};
use crate::refine::{self, Inputs, Outcome};
use crate::report::*;
use crate::{Proposals, Sources, proposals};

pub const NAME: &str = "profile";

pub fn run(steps: &mut Steps<'_>) -> Flow<Progress> {
    let sources: Sources = steps.inputs()?;
    let first = steps.read("read", sources.outputs().into())?;
    let mut own = Kept::default();
    if sources.asks_an_agent {
        own.proposals = ask_about_prose(steps, &sources)?.proposals;
    }
    let now = steps.now();
    let questions = steps.verdict("questions", || {
        refine_with(&sources, &own, first, now).map(|outcome| questions(&outcome.report))
    })?;
    let questions = match questions {
        Ok(questions) => questions,
        Err(failure) => return Ok(failed(failure)),
    };
    let (mut decisions, mut is_waiting) = (0, false);
    for (at, (digest, question)) in questions.iter().enumerate() {
        let mut question = question.clone();
        loop {
            let gate = |decision: &Decision| {
                judge(&sources, &merged(&sources, &own, first).ok()?, at, decision)
            };
            let decision = match steps.gated_question(&question, gate) {
                Err(Halt::Waiting) => break is_waiting = true,
                decision => decision?,
            };
            let reply = Reply::parse(&decision.choice).unwrap_or(Reply::Pending);
            own.responses.insert(digest.clone(), (reply, decision.detail));
            decisions += 1;
            // A decision that was sent back stays open, so that the person can change their mind.
            if reply != Reply::Orbit {
                break;
            }
            question.is_optional = false;
        }
    }
    let progress = publish(steps, &sources, &own, decisions)?;
    if is_waiting && !progress.artifacts.is_empty() {
        steps.progress = progress;
        return Err(Halt::Waiting);
    }
    Ok(progress)
}

fn ask_about_prose(steps: &mut Steps<'_>, sources: &Sources) -> Flow<Proposals> {
    // The inputs were checked before the run began. A failure here can be ignored, since the next step reports it.
    let prompt = || {
        let prompt = Inputs::read(sources)
            .and_then(|inputs| Ok(proposals::prompt(&inputs.checks()?, &inputs.drivers)));
        prompt.unwrap_or_else(|failure| Prompt::new(failure.details, Map::new()))
    };
    let gate = |answer: Proposals, _: &[Decision]| {
        Inputs::read(sources).map(|inputs| answer.objections(&inputs.drivers)).unwrap_or_default()
    };
    Ok(steps.ask("prose", prompt, gate)?.answer)
}

fn text(files: &[Snapshot], at: usize) -> Option<&str> {
    files.get(at)?.text.as_deref()
}

/// The responses in the manifest on disk, overridden by those given in this run.
fn merged(sources: &Sources, own: &Kept, present: &[Snapshot]) -> Result<Kept, Failure> {
    let mut kept = refine::kept(sources, text(present, 1))?;
    kept.responses.extend(own.responses.clone());
    kept.proposals.extend(own.proposals.clone());
    Ok(kept)
}

fn refine_with(
    sources: &Sources,
    own: &Kept,
    present: &[Snapshot],
    now: &str,
) -> Result<Outcome, Failure> {
    Inputs::read(sources)?.refine(
        &merged(sources, own, present)?,
        [text(present, 0), text(present, 1)],
        now,
    )
}

fn judge(
    sources: &Sources,
    kept: &Kept,
    at: usize,
    decision: &Decision,
) -> Option<Finding<Pointer>> {
    let inputs =
        Inputs::read(sources).ok().filter(|_| decision.choice == Reply::Override.name())?;
    inputs.try_override(kept, at, &decision.detail).err().map(|refusal| *refusal)
}

/// Each with its decision's digest. The deltas come first, in their order.
fn questions(report: &Success) -> Vec<(String, Question)> {
    let told = |driver: &Driver| {
        format!("\"{}\" ({}:{})", driver.quote, driver.origin.path, driver.origin.line)
    };
    let orbit = || {
        Choice::plain(
            "orbit",
            "send it back: change the system, pin or epic, then run `profile` again",
        )
    };
    let of_deltas = report.deltas.iter().map(|delta| {
        let others = delta
            .alternatives_considered
            .iter()
            .map(|other| format!("{}. {}", other.option, other.why_rejected));
        let mut context = vec![("because", told(&delta.driver).into()), ("or", others.collect())];
        context.extend(
            (delta.tier == Tier::Low).then(|| ("reasoning", delta.rationale.as_str().into())),
        );
        let question = Question {
            id: delta.decision_id.clone(),
            text: format!(
                "Proposed (tier {}): {}.",
                spelling(delta.tier),
                manifest::recommendation(delta)
            ),
            context: context_of(context),
            choices: vec![
                Choice::plain("accept", "take it"),
                Choice::with_detail("override", "give your own value"),
                orbit(),
            ],
            is_optional: !delta.halts(),
        };
        (delta.response.inputs_digest.clone(), question)
    });
    let of_conflicts = report.conflicts.iter().map(|OpenConflict { conflict, response }| {
        let question = Question {
            id: conflict.id.clone(),
            text: format!(
                "A system cannot reach \"{}\" in {}.",
                conflict.target,
                conflict.characteristic.name()
            ),
            context: context_of(vec![
                ("demanded_by", told(&conflict.demand).into()),
                ("ceiling", told(&conflict.ceiling).into()),
            ]),
            choices: vec![
                Choice::plain("accept", "keep the target, and have the design make up the gap"),
                orbit(),
            ],
            is_optional: response.user_response.is_settled(),
        };
        (response.inputs_digest.clone(), question)
    });
    of_deltas.chain(of_conflicts).collect()
}

/// The steps are named by the count of decisions, so that each new one writes again.
fn publish(
    steps: &mut Steps<'_>,
    sources: &Sources,
    own: &Kept,
    decisions: usize,
) -> Flow<Progress> {
    // A retry happens only if another process wrote here in between, so this limit is not reached in practice.
    const MOST_TRIES: usize = 100;
    for _ in 0..MOST_TRIES {
        let present = steps.read(&format!("read-{decisions}"), sources.outputs().into())?;
        let now = steps.now();
        let outcome = steps.verdict(&format!("refine-{decisions}"), || {
            let written_for = refine::kept(sources, text(present, 1))
                .map(|kept| kept.inputs_digest)
                .unwrap_or_default();
            let is_superseded =
                decisions > 0 && !written_for.is_empty() && written_for != sources.digest();
            (!is_superseded).then(|| refine_with(sources, own, present, now))
        })?;
        let Outcome { profile, manifest, report } = match outcome {
            Some(Ok(outcome)) => outcome,
            Some(Err(failure)) => return Ok(failed(failure)),
            None => {
                let summary = vec!["A later run has refined other inputs, so nothing was written. Decide in that run.".into()];
                return Ok(Progress {
                    outcome: Some("superseded".into()),
                    summary,
                    ..Progress::default()
                });
            }
        };
        let profile =
            if sources.has_byte_order_mark { format!("\u{feff}{profile}") } else { profile };
        let mut write = |text: String, was: &Snapshot| {
            steps.write(&format!("write-{decisions}"), || Write::file(was.clone(), text))
        };
        // The manifest goes first, since it holds what the person said. Both carry one id, so
        // `check` sees a kill between the two.
        if let [old_profile, old_manifest] = present
            && write(manifest, old_manifest)?
            && write(profile, old_profile)?
        {
            return Ok(progress(sources, report));
        }
    }
    Err(Halt::Broken("the refined profile keeps changing".into()))
}

fn details(contract: Contract) -> Map<String, Value> {
    Map::from_iter([("contract".to_owned(), json!(contract))])
}

fn failed(failure: Failure) -> Progress {
    Progress {
        outcome: Some(spelling(failure.what_failed)),
        summary: vec![failure.details.clone()],
        details: details(Contract::Failure(failure)),
        ..Progress::default()
    }
}

fn progress(sources: &Sources, report: Success) -> Progress {
    let passed = report.outputs.halted_slots.is_empty();
    let decided =
        report.deltas.iter().filter(|delta| delta.response.user_response != Reply::Pending);
    let line = |delta: &Delta| {
        format!(
            "{} ({}): {}",
            delta.decision_id,
            delta.response.user_response.name(),
            manifest::recommendation(delta)
        )
    };
    Progress {
        tasks: None,
        outcome: Some(if passed { "refined" } else { "loosening_pending_user_decision" }.into()),
        passed,
        summary: decided.map(line).collect(),
        artifacts: sources.outputs().into(),
        details: details(Contract::Success(report.into())),
    }
}
