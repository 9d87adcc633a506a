//! Phase 5, the approval. Code computes all of it, and no model is asked.

use gatewright_findings::{Active, Finding, Severity};

use super::dossier::Dossier;
use super::grounding::Grounds;
use super::{Review, questions};
use crate::Folder;
use crate::artifact::*;
use crate::rules::{
    self, subjective_criterion, unaccepted_risk, ungated_decision, unknown_monetization,
};

pub(super) fn review(dossier: &Dossier, now: &str) -> Review {
    let folder = dossier.as_folder(None);
    let draft = draft(dossier, &folder, now);
    let clashes = folder.purpose.iter().flat_map(Purpose::unreconciled);
    let upheld = clashes.filter(|clash| folder.choice_for(&clash.contradiction_id).is_some()).map(|clash| {
        let Contradiction { first_quote, second_quote, .. } = clash;
        format!("Phase 1 found a contradiction that the person's answer leaves standing: \"{first_quote}\" and \"{second_quote}\".")
    });
    let of_design = folder.architecture.iter().flat_map(|design| &design.rejection_reasons);
    let of_challenge = folder.challenge.iter().flat_map(|challenge| &challenge.fundamental_flaws);
    let reasons: Vec<String> = upheld
        .chain(of_design.map(|reason| format!("Phase 3 found no architecture: {reason}")))
        .chain(of_challenge.map(|flaw| format!("Phase 4 found a fundamental flaw: {flaw}")))
        .collect();
    if !reasons.is_empty() {
        return Review { approval: Some(rejected(draft, reasons)), queries: Vec::new() };
    }
    let queries = questions::open(dossier, &folder);
    let approval = if queries.is_empty() {
        dossier.challenge.as_ref().map(|_| approve(dossier, &folder, draft))
    } else {
        let missing =
            queries.iter().map(|query| format!("{}: {}", query.question.id, query.question.text));
        Some(Approval { required_missing_inputs: missing.collect(), ..draft })
    };
    Review { approval, queries }
}

pub(super) fn cancelled(dossier: &Dossier, answer: &PersonAnswer, now: &str) -> Approval {
    let draft = draft(dossier, &dossier.as_folder(None), now);
    if answer.choice == questions::NEITHER {
        return rejected(
            draft,
            vec![format!(
                "The person lets the contradiction {} stand: {}",
                answer.id, answer.question
            )],
        );
    }
    let reason = format!("The person cancelled the project at {}. {}", answer.id, answer.detail);
    Approval {
        allowed_next_step: NextStep::ProjectCancelled,
        ..rejected(draft, vec![reason.trim_end().into()])
    }
}

fn rejected(draft: Approval, rejection_reasons: Vec<String>) -> Approval {
    Approval {
        status: Status::Rejected,
        allowed_next_step: NextStep::RerunPreflight,
        rejection_reasons,
        ..draft
    }
}

/// Approves only if every gate passes on the very files that the approval would write.
fn approve(dossier: &Dossier, folder: &Folder, draft: Approval) -> Approval {
    let approved = Approval {
        status: Status::Approved,
        allowed_next_step: NextStep::WorkspaceGeneration,
        approval_basis: basis(dossier, folder),
        ..draft.clone()
    };
    let faults = rules::faults(&dossier.as_folder(Some(&approved)), &Active::ALL);
    let failures =
        faults.iter().filter(|fault| fault.severity >= Severity::Medium && !is_advice(fault));
    let reasons: Vec<String> =
        failures.map(|fault| format!("{}: {}", fault.rule.id, fault.message)).collect();
    if reasons.is_empty() { approved } else { rejected(draft, reasons) }
}

/// Phase 3 sends a criterion with no observable result back. One is still there only if an earlier
/// release let it through, and that is no reason to reject the project.
fn is_advice(fault: &Finding<rules::Spot>) -> bool {
    fault.severity == Severity::Low
        || (fault.rule == &subjective_criterion::RULE && fault.severity == Severity::Medium)
}

pub(super) fn advice(folder: &Folder) -> Vec<String> {
    let small = rules::faults(folder, &Active::ALL).into_iter().filter(is_advice);
    let describe = |fault: Finding<rules::Spot>| match fault.place {
        rules::Spot::Json(kind, pointer) => {
            format!("{} ({}, {pointer})", fault.message, kind.json())
        }
        _ => fault.message,
    };
    small.map(describe).collect()
}

/// A gate whose phase has not been reached does not hold.
fn draft(dossier: &Dossier, folder: &Folder, now: &str) -> Approval {
    let has_purpose =
        folder.purpose.as_ref().is_some_and(|purpose| purpose.status == Completeness::Complete);
    let claims = folder.claims().len();
    let unknowns =
        folder.absences.iter().flat_map(|map| &map.known_unknowns).map(|unknown| OpenRisk {
            risk_text: format!(
                "{} If it goes badly: {}",
                unknown.unknown_text, unknown.impact_if_materialized
            ),
            severity: Level::Medium,
            mitigation_plan: unknown.mitigation_plan.clone(),
            ..OpenRisk::default()
        });
    let residual = folder.risks().iter().filter(|risk| risk.is_left_open()).map(|risk| OpenRisk {
        risk_text: format!("{}: {}", risk.els_id, risk.risk),
        severity: if risk.category.is_gated() { Level::High } else { Level::Medium },
        mitigation_plan: risk.mitigation.clone(),
        ..OpenRisk::default()
    });
    let of_challenge = folder.challenge.iter().flat_map(|challenge| challenge.open_risks.clone());
    let non_goals = folder.architecture.iter().flat_map(|design| &design.non_goals);
    let name =
        |component: &Component| format!("{} {}", component.component_id, component.component_name);
    Approval {
        meta: dossier.meta(Phase::ApprovalSynthesis, now),
        gates_verified: Gates {
            phase_1_cri_complete: has_purpose,
            phase_1_monetization_gate: has_purpose && !unknown_monetization::is_open(folder),
            phase_2_els_complete: folder.absences.is_some(),
            phase_2_els_payment_privacy_gate: folder.absences.is_some()
                && unaccepted_risk::open(folder).next().is_none(),
            phase_3_acceptance_minimum_met: folder.criteria().len() >= minimum_criteria(claims),
            phase_4_decision_gate: folder.decisions.is_some()
                && ungated_decision::open(folder).next().is_none(),
        },
        minimal_inevitable_set: folder.survivors().into_iter().map(name).collect(),
        non_goals: non_goals.map(|non_goal| non_goal.non_goal_text.clone()).collect(),
        open_risks: residual.chain(of_challenge).chain(unknowns).collect(),
        advice: advice(folder),
        reopens: dossier.reopens.clone().unwrap_or_default(),
        ..Approval::default()
    }
}

fn basis(dossier: &Dossier, folder: &Folder) -> Vec<String> {
    let claims = folder.claims().len();
    let model = folder.purpose.as_ref().map(|purpose| spelling(purpose.cri.monetization_model));
    let risks = folder.risks().iter().filter(|risk| !risk.not_applicable).count();
    let costly =
        folder.records().iter().filter(|record| record.reversibility_cost_if_wrong == Level::High);
    let (owned, mitigated): (Vec<_>, Vec<_>) =
        costly.partition(|record| !record.answers.is_empty());
    let ids = |records: Vec<&DecisionRecord>| match records.as_slice() {
        [] => "none".to_owned(),
        _ => {
            records.iter().map(|record| record.decision_id.as_str()).collect::<Vec<_>>().join(", ")
        }
    };
    let mut lines = vec![
        format!(
            "Purpose claims: {claims}, each with a quote from the person. Monetization: {}.",
            model.unwrap_or_default()
        ),
        format!(
            "Late-failure risks: {risks}, with all six categories addressed. No absence is left for the person."
        ),
        format!(
            "Components that survived the challenge: {} of {}, serving every claim.",
            folder.survivors().len(),
            folder.components().len()
        ),
        format!(
            "Acceptance criteria: {}, against a minimum of {}.",
            folder.criteria().len(),
            minimum_criteria(claims)
        ),
        format!(
            "Decisions: {}. Settled by the person: {}. Costly to reverse, with a mitigation plan: {}.",
            folder.records().len(),
            ids(owned),
            ids(mitigated)
        ),
    ];
    if let Some(Feature { extends, project_facts }) = dossier.grounds.as_ref().map(Grounds::record)
    {
        let product =
            extends.map(|product| format!(" It extends the approved preflight {}.", product.slug));
        lines.push(format!(
            "Facts about the project, each with a quote that was found in its file: {}.{}",
            project_facts.len(),
            product.unwrap_or_default()
        ));
    }
    if dossier.challenger_is_unverified {
        lines.push("Not verified: that the challenge was written in a fresh context.".into());
    }
    lines
}
