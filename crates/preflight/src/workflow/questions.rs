//! What only the person can settle, and the records of what they accept.

use gatewright_source::text::shorten;
use gatewright_workflow::{Choice, Question};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::dossier::Dossier;
use crate::Folder;
use crate::artifact::*;
use crate::rules::{
    MONETIZATION, open_absence, unaccepted_risk, ungated_decision, unknown_monetization,
    unmet_constraint,
};

pub(super) const ACCEPT: &str = "accept";
pub(super) const CANCEL: &str = "cancel";
pub(super) const NEITHER: &str = "neither";
pub(super) const DEFER: &str = "defer";
pub(super) const EXCLUDE: &str = "exclude";

#[derive(Serialize, Deserialize)]
pub(super) struct Query {
    pub question: Question,
    /// The first phase that a new fact from the answer bears on.
    pub reopens: Phase,
}

/// Whether a choice brings a new fact, and does not just let things stand.
pub(super) fn reopens(choice: &str) -> bool {
    ![ACCEPT, DEFER, EXCLUDE].contains(&choice)
}

fn query(
    id: &str,
    text: String,
    facts: &[(&str, &str)],
    mut choices: Vec<Choice>,
    reopens: Phase,
) -> Query {
    choices.push(Choice::plain(CANCEL, "give up the project"));
    let facts = facts.iter().filter(|(_, fact)| !fact.is_empty());
    let context = facts.map(|&(name, fact)| (name.to_owned(), Value::from(fact))).collect();
    Query {
        question: Question { id: id.into(), text, context, choices, is_optional: false },
        reopens,
    }
}

/// What the person's choice rests on. If the agent changes it, they are asked again.
pub(super) fn shown(question: &Question) -> String {
    ["mitigation", "why_not"]
        .iter()
        .find_map(|key| question.context.get(*key)?.as_str())
        .unwrap_or("")
        .to_owned()
}

fn answer() -> Choice {
    Choice::with_detail("answer", "give your answer")
}

pub(super) fn about_contradiction(clash: &Contradiction) -> String {
    let Contradiction { first_quote, second_quote, explanation, .. } = clash;
    format!(
        "\"{first_quote}\" and \"{second_quote}\" cannot both hold. {explanation} Which gives way? If neither does, the project is rejected."
    )
}

pub(super) fn about_absence(absence: &Absence) -> String {
    if absence.question.trim().is_empty() { &absence.description } else { &absence.question }
        .clone()
}

/// All that is open after the last finished phase.
pub(super) fn open(dossier: &Dossier, folder: &Folder) -> Vec<Query> {
    match (&dossier.purpose, &dossier.absences, &dossier.design, &dossier.challenge) {
        (Some(purpose), None, ..) => about_purpose(dossier, purpose),
        (_, Some(_), None, _) => about_gaps(folder),
        (.., Some(_)) => about_commitments(folder),
        _ => Vec::new(),
    }
}

fn about_purpose(dossier: &Dossier, purpose: &Purpose) -> Vec<Query> {
    let (mut ids, mut asked) = (dossier.ids.clone(), std::collections::BTreeSet::new());
    let mut id_of = |text: &String| match purpose
        .unreconciled()
        .find(|clash| about_contradiction(clash) == *text)
    {
        Some(clash) => clash.contradiction_id.clone(),
        None => ids.of("IN", text),
    };
    let texts = purpose.required_missing_inputs.iter().map(|text| (id_of(text), text));
    let new = texts.filter(|(id, _)| asked.insert(id.clone()));
    new.map(|(id, text)| {
        let neither = id.starts_with("CX").then(|| Choice::plain(NEITHER, "both demands stand"));
        query(
            &id,
            text.clone(),
            &[],
            std::iter::once(answer()).chain(neither).collect(),
            Phase::PurposeExtraction,
        )
    })
    .collect()
}

fn about_gaps(folder: &Folder) -> Vec<Query> {
    let earning = unknown_monetization::is_open(folder).then(|| {
        let choices = vec![
            Choice::plain("subscription", "a recurring fee"),
            Choice::plain("usage", "customers pay you for how much they use"),
            Choice::plain("transaction_fee", "a cut of what others pay each other"),
            Choice::plain("ads", "advertising"),
            Choice::plain("enterprise_contract", "contracts with organisations"),
            Choice::with_detail("other", "say how"),
            Choice::plain("none", "it is not meant to earn"),
            Choice::plain(EXCLUDE, "leave earning out of this build, as a non-goal"),
        ];
        let text = "How will this earn money? Add the amounts, and who pays them, if you know.";
        query(MONETIZATION, text.into(), &[], choices, Phase::PurposeExtraction)
    });
    let gaps = open_absence::open(folder).map(|(_, absence)| {
        let mut choices = vec![answer()];
        if absence.classification == Classification::Askable {
            choices.push(Choice::plain(DEFER, "decide it later, during the build"));
        }
        let phase =
            if absence.affects_purpose { Phase::PurposeExtraction } else { Phase::AbsenceMapping };
        let facts = [("why_it_matters", absence.consequence_if_unresolved.as_str())];
        query(&absence.absence_id, about_absence(absence), &facts, choices, phase)
    });
    earning.into_iter().chain(gaps).collect()
}

fn about_commitments(folder: &Folder) -> Vec<Query> {
    let choices = |accept: &str, other: &str, meaning: &str| {
        vec![Choice::plain(ACCEPT, accept), Choice::with_detail(other, meaning)]
    };
    let constraints = unmet_constraint::open(folder).map(|(_, entry)| {
        let text = format!(
            "The architecture does not meet your constraint \"{}\". Can it wait?",
            constraint_text(folder.purpose.as_ref(), entry)
        );
        let choices = choices("go on without it", "change", "say what should give way");
        query(
            &entry.constraint_id,
            text,
            &[("why_not", &entry.how)],
            choices,
            Phase::PurposeExtraction,
        )
    });
    let risks = unaccepted_risk::open(folder).map(|(_, risk)| {
        let mut notes =
            folder.challenge.iter().flat_map(|challenge| &challenge.challenged_els_risks);
        let note =
            notes.find(|note| note.els_id == risk.els_id).map_or("", |note| &note.challenge_note);
        let kind =
            if risk.category == Category::PaymentsAndMoneyMovement { "payment" } else { "privacy" };
        let text = format!("Do you accept this {kind} risk, which stays open? {}", risk.risk);
        let facts = [
            ("cost", &*risk.why_late_discovery_is_expensive),
            ("mitigation", &risk.mitigation),
            ("challenge", note),
        ];
        let choices = choices(
            "take what is left of the risk after the mitigation",
            "mitigate",
            "say how to close it",
        );
        query(&risk.els_id, text, &facts, choices, Phase::AbsenceMapping)
    });
    let decisions = ungated_decision::open(folder).map(|(_, record)| {
        let text = format!(
            "This is costly to reverse. Is it your decision? {}",
            record.decision_statement
        );
        let others = record
            .alternatives_considered
            .iter()
            .map(|other| format!("{} ({})", other.alternative_text, other.rejection_rationale));
        let others = others.collect::<Vec<_>>().join("; ");
        let facts = [
            ("why", &*record.selected_rationale),
            ("to_reverse", &record.reversibility_reason),
            ("turned_down", &others),
        ];
        let choices = choices("make it yours", "change", "say what you want instead");
        query(&record.decision_id, text, &facts, choices, Phase::MinimalInevitableArchitecture)
    });
    constraints.chain(risks).chain(decisions).collect()
}

fn constraint_text<'p>(purpose: Option<&'p Purpose>, entry: &Coverage) -> &'p str {
    let mut constraints = purpose.iter().flat_map(|purpose| &purpose.cri.must_have_constraints);
    constraints
        .find(|constraint| constraint.constraint_id == entry.constraint_id)
        .map_or("", |found| &found.constraint_text)
}

/// The format records an acceptance as a `user_explicit` decision. Its alternatives are the other
/// choices that the person was offered.
pub(super) fn records_of_acceptance(dossier: &Dossier) -> Vec<DecisionRecord> {
    let risks = dossier.absences.iter().flat_map(|map| &map.els_risks);
    let risks = risks.map(|risk| {
        (
            &*risk.els_id,
            format!("Accept the open risk {}: {}", risk.els_id, risk.risk),
            "Mitigate it further",
        )
    });
    let coverage =
        dossier.design.iter().flat_map(|design| &design.architecture.constraint_coverage);
    let constraints = coverage.filter(|entry| !entry.satisfied).map(|entry| {
        let text = constraint_text(dossier.purpose.as_ref(), entry);
        (
            &*entry.constraint_id,
            format!("Defer the constraint {}: {text}", entry.constraint_id),
            "Change the scope to meet it",
        )
    });
    let earning = (
        MONETIZATION,
        "Exclude monetization from this build".to_owned(),
        "Choose a way to earn now",
    );
    let record = |(id, decision_statement, other): (&str, String, &str)| {
        let answer = dossier
            .last_answer(id)
            .filter(|answer| [ACCEPT, EXCLUDE].contains(&answer.choice.as_str()))?;
        let offered = |text: &str| Alternative {
            alternative_text: text.into(),
            rejection_rationale: "The person was offered this and did not choose it.".into(),
        };
        let chosen =
            format!("The person chose `{}`. {}", answer.choice, shorten(&answer.detail, 2_000));
        Some(DecisionRecord {
            decision_statement,
            alternatives_considered: vec![offered(other), offered("Cancel the project")],
            selected_rationale: chosen.trim_end().into(),
            reversibility_cost_if_wrong: Level::High,
            reversibility_reason:
                "Not assessed; whatever only the person may settle counts as high.".into(),
            owner_of_decision: Owner::UserExplicit,
            answers: id.into(),
            ..DecisionRecord::default()
        })
    };
    risks.chain(constraints).chain([earning]).filter_map(record).collect()
}
