//! All that a run knows, and what code adds to each answer: ids, statuses, counts and links.

use std::collections::BTreeMap;

use gatewright_prose::words::plain;
use gatewright_workflow::schema::as_answer;
use serde_json::Value;

use super::grounding::Grounds;
use super::{ChallengeAnswer, DesignAnswer, questions};
use crate::artifact::*;
use crate::rules::MONETIZATION;
use crate::wording;

#[derive(Clone, Default)]
pub(crate) struct Dossier {
    pub description: String,
    pub answers: Vec<PersonAnswer>,
    pub purpose: Option<Purpose>,
    pub absences: Option<AbsenceMap>,
    pub design: Option<DesignAnswer>,
    pub challenge: Option<ChallengeAnswer>,
    /// The last purpose that passed, which a reopened phase 1 is held to.
    pub frozen: Option<Purpose>,
    /// The last accepted answer to each phase, even if that phase has been reopened since.
    pub previous: BTreeMap<Phase, Value>,
    /// The slug and the substance of the approved preflight that this run reopens.
    pub reopens: Option<String>,
    pub earlier: Value,
    pub challenger_is_unverified: bool,
    pub ids: Ids,
    /// Only for a feature.
    pub grounds: Option<Grounds>,
}

/// Hands out ids. The same text keeps its id from round to round, and a new text never reuses one, so
/// the person's answers keep pointing at the right item.
#[derive(Clone, Default)]
pub(crate) struct Ids(BTreeMap<&'static str, BTreeMap<String, usize>>);

impl Ids {
    pub fn of(&mut self, prefix: &'static str, text: &str) -> String {
        let known = self.0.entry(prefix).or_default();
        let next = known.len() + 1;
        // Signs count: "under 5%" and "> 5%" are not one claim.
        let key = text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        format!("{prefix}-{:03}", known.entry(key.trim_end_matches('.').to_owned()).or_insert(next))
    }
}

fn completeness(missing: &[String]) -> Completeness {
    if missing.is_empty() { Completeness::Complete } else { Completeness::InsufficientInformation }
}

impl Dossier {
    pub fn new(description: String) -> Self {
        Self { description, ..Self::default() }
    }

    pub fn last_answer(&self, id: &str) -> Option<&PersonAnswer> {
        self.answers.iter().rfind(|answer| answer.id == id)
    }

    pub fn meta(&self, phase: Phase, now: &str) -> Meta {
        let built_on = self.purpose.as_ref().filter(|_| phase != Phase::PurposeExtraction);
        Meta {
            phase_name: phase,
            project_slug: String::new(),
            timestamp_utc: now.into(),
            generator: GENERATOR.into(),
            format_version: VERSION,
            purpose_digest: built_on.map(Purpose::digest).unwrap_or_default(),
        }
    }

    pub fn void_from(&mut self, phase: Phase) {
        self.purpose.take_if(|_| phase <= Phase::PurposeExtraction);
        self.absences.take_if(|_| phase <= Phase::AbsenceMapping);
        self.design.take_if(|_| phase <= Phase::MinimalInevitableArchitecture);
        self.challenge = None;
        if let Some(grounds) = &mut self.grounds {
            grounds.facts.retain(|given_in, _| *given_in < phase);
        }
        self.record_grounds();
    }

    /// Comes before the phase's answer is taken, which may quote these facts.
    pub fn take_facts(&mut self, phase: Phase, facts: Vec<Fact>) {
        if let Some(grounds) = &mut self.grounds {
            grounds.facts.insert(phase, facts);
        }
        self.record_grounds();
    }

    fn record_grounds(&mut self) {
        if let Some(purpose) = &mut self.purpose {
            purpose.feature = self.grounds.as_ref().map(Grounds::record);
        }
    }

    pub fn take_purpose(&mut self, mut purpose: Purpose, now: &str) {
        self.previous.insert(
            Phase::PurposeExtraction,
            as_answer(&Purpose { changes: Vec::new(), ..purpose.clone() }),
        );
        purpose.meta = self.meta(Phase::PurposeExtraction, now);
        if let Some(grounds) = &mut self.grounds {
            grounds.inherit(&mut purpose.cri);
            grounds.note_quotes(&purpose.cri);
            purpose.feature = Some(grounds.record());
        }
        for claim in &mut purpose.purpose_claims {
            claim.claim_id = self.ids.of("PC", &claim.claim_text);
        }
        for constraint in &mut purpose.cri.must_have_constraints {
            constraint.constraint_id = self.ids.of("MC", &constraint.constraint_text);
        }
        for clash in &mut purpose.contradictions {
            clash.contradiction_id =
                self.ids.of("CX", &format!("{} {}", clash.first_quote, clash.second_quote));
        }
        for missing in &purpose.required_missing_inputs {
            self.ids.of("IN", missing);
        }
        let clashes: Vec<String> =
            purpose.unreconciled().map(questions::about_contradiction).collect();
        purpose.required_missing_inputs.extend(clashes);
        purpose.status = completeness(&purpose.required_missing_inputs);
        if let Some(answer) = self.last_answer(MONETIZATION) {
            let chosen = serde_json::from_value(answer.choice.as_str().into());
            purpose.cri.monetization_model = chosen.unwrap_or(Monetization::Unknown);
            purpose.cri.for_profit |= purpose.cri.monetization_model != Monetization::None;
        }
        purpose.project_description = self.description.clone();
        purpose.person_answers = self.answers.clone();
        if purpose.status == Completeness::Complete {
            self.frozen = Some(purpose.clone());
        }
        self.purpose = Some(purpose);
    }

    pub fn take_absences(&mut self, mut map: AbsenceMap, now: &str) {
        self.previous.insert(Phase::AbsenceMapping, as_answer(&map));
        map.meta = self.meta(Phase::AbsenceMapping, now);
        for absence in &mut map.absences {
            absence.absence_id = self.ids.of("AB", &absence.description);
        }
        for entry in &map.els_categories_addressed {
            if !map.els_risks.iter().any(|risk| risk.category == entry.category)
                && entry.status == CategoryStatus::NotApplicable
            {
                map.els_risks.push(Risk {
                    category: entry.category,
                    risk: format!("Not applicable: {}", entry.not_applicable_proof),
                    why_late_discovery_is_expensive: "There is no cost while that holds.".into(),
                    not_applicable: true,
                    ..Risk::default()
                });
            }
        }
        for risk in &mut map.els_risks {
            risk.els_id = self.ids.of("ELS", &format!("{} {}", spelling(risk.category), risk.risk));
        }
        self.absences = Some(map);
        self.apply_answers();
    }

    pub fn take_design(&mut self, mut design: DesignAnswer, now: &str) {
        self.previous.insert(Phase::MinimalInevitableArchitecture, as_answer(&design));
        let DesignAnswer { architecture, acceptance } = &mut design;
        architecture.meta = self.meta(Phase::MinimalInevitableArchitecture, now);
        acceptance.meta = architecture.meta.clone();
        for component in &mut architecture.minimal_inevitable_set {
            component.component_id = self.ids.of("COMP", &plain(&component.component_name));
        }
        if self.last_answer(MONETIZATION).is_some_and(|answer| answer.choice == questions::EXCLUDE)
        {
            architecture.non_goals.push(NonGoal {
                non_goal_text: "Monetization: nothing in this build earns money".into(),
                justification: "The person excluded it.".into(),
                ..NonGoal::default()
            });
        }
        for non_goal in &mut architecture.non_goals {
            non_goal.non_goal_id = self.ids.of("NG", &non_goal.non_goal_text);
        }
        if !architecture.rejection_reasons.is_empty() {
            architecture.status = Feasibility::Rejected;
        }
        for criterion in &mut acceptance.acceptance_criteria {
            criterion.acceptance_id = self.ids.of("AC", &criterion.criterion_text);
        }
        acceptance.purpose_claims_count =
            self.purpose.as_ref().map_or(0, |purpose| purpose.purpose_claims.len());
        acceptance.computed_minimum = minimum_criteria(acceptance.purpose_claims_count);
        acceptance.minimum_criteria_count_formula = MINIMUM_FORMULA.into();
        self.design = Some(design);
    }

    pub fn take_challenge(&mut self, mut answer: ChallengeAnswer, now: &str) {
        self.previous.insert(Phase::SkepticalChallenge, as_answer(&answer));
        let ChallengeAnswer { challenge, decisions } = &mut answer;
        challenge.meta = self.meta(Phase::SkepticalChallenge, now);
        decisions.meta = challenge.meta.clone();
        let mut deciding = BTreeMap::new();
        for record in &mut decisions.decisions {
            record.decision_id = self.ids.of("DEC", &record.decision_statement);
            for component in &record.related_component_ids {
                deciding.entry(component.clone()).or_insert(record.decision_id.clone());
            }
        }
        let architecture = self.design.iter().map(|design| &design.architecture);
        let components = architecture.clone().flat_map(|design| &design.minimal_inevitable_set);
        let non_goals = architecture.flat_map(|design| &design.non_goals);
        let names: BTreeMap<&String, &String> = (components
            .map(|item| (&item.component_id, &item.component_name)))
        .chain(non_goals.map(|item| (&item.non_goal_id, &item.non_goal_text)))
        .collect();
        let name_of = |id: &String| names.get(id).map(|name| name.to_string()).unwrap_or_default();
        for result in &mut challenge.challenged_components {
            result.component_name = name_of(&result.component_id);
            result.related_decision_id =
                deciding.get(&result.component_id).cloned().unwrap_or_default();
        }
        for result in &mut challenge.challenged_exclusions {
            result.non_goal_text = name_of(&result.non_goal_id);
        }
        let carried = carried_risks(challenge, &decisions.decisions);
        challenge.open_risks.extend(carried);
        self.challenge = Some(answer);
        self.apply_answers();
    }

    /// Writes the person's answers into the artifacts that they bear on.
    pub fn apply_answers(&mut self) {
        let answers = &self.answers;
        let last = |id: &str| answers.iter().rfind(|answer| answer.id == id);
        if let Some(purpose) = &mut self.purpose {
            purpose.person_answers = answers.clone();
        }
        if let Some(map) = &mut self.absences {
            for absence in map.absences.iter_mut().filter(|absence| absence.needs_the_person()) {
                // A new question about the same gap is a follow-up, and is asked.
                match last(&absence.absence_id)
                    .filter(|answer| answer.question == questions::about_absence(absence))
                {
                    Some(answer) if answer.choice == questions::DEFER => {
                        absence.classification = Classification::Deferrable
                    }
                    Some(answer) => {
                        absence.classification = Classification::Derivable;
                        absence.derived_answer = format!("The person answered: {}", answer.detail);
                    }
                    None => {}
                }
            }
            let open = map.absences.iter().filter(|absence| absence.needs_the_person());
            map.required_missing_inputs = open.map(questions::about_absence).collect();
            map.status = completeness(&map.required_missing_inputs);
        }
        let accepted = questions::records_of_acceptance(self);
        let Some(ChallengeAnswer { decisions: Decisions { decisions, .. }, .. }) =
            &mut self.challenge
        else {
            return;
        };
        decisions
            .retain(|record| record.answers.is_empty() || record.answers == record.decision_id);
        for mut record in accepted {
            record.decision_id = self.ids.of("DEC", &record.decision_statement);
            decisions.push(record);
        }
        for record in decisions {
            if last(&record.decision_id).is_some_and(|answer| answer.choice == questions::ACCEPT) {
                (record.owner_of_decision, record.answers) =
                    (Owner::UserExplicit, record.decision_id.clone());
            }
        }
    }
}

/// What the challenge left unresolved, and each costly decision's plan, as open risks.
fn carried_risks(challenge: &Challenge, records: &[DecisionRecord]) -> Vec<OpenRisk> {
    let risk =
        |risk_text: String, severity| OpenRisk { risk_text, severity, ..OpenRisk::default() };
    let exclusions = challenge.challenged_exclusions.iter().filter(|result| !result.exclusion_safe);
    let mitigations =
        challenge.challenged_els_risks.iter().filter(|result| !result.mitigation_sufficient);
    let planned = records.iter().filter(|record| {
        record.reversibility_cost_if_wrong == Level::High
            && !wording::is_no_plan(&record.mitigation_plan)
    });
    (exclusions.map(|result| {
        risk(
            format!("Leaving out {} is not safe: {}", result.non_goal_id, result.risk_if_excluded),
            Level::Medium,
        )
    }))
    .chain(mitigations.map(|result| {
        risk(
            format!("{} is not mitigated enough: {}", result.els_id, result.challenge_note),
            Level::High,
        )
    }))
    .chain(challenge.insufficient_criteria.iter().map(|result| {
        risk(
            format!("{} proves too little: {}", result.acceptance_id, result.problem),
            Level::Medium,
        )
    }))
    .chain(planned.map(|record| OpenRisk {
        mitigation_plan: record.mitigation_plan.clone(),
        related_decision_id: record.decision_id.clone(),
        ..risk(
            format!("{} is costly to reverse: {}", record.decision_id, record.reversibility_reason),
            Level::High,
        )
    }))
    .collect()
}
