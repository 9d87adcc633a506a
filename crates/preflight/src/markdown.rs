//! The pages for people, rendered from the JSON. Whatever an agent or a person wrote stays text.

use gatewright_source::escape;
use gatewright_source::text::shorten;

use crate::artifact::*;
use crate::build_order;
use crate::folder::survivors;

/// Text on one line, which cannot start a list or be markup.
fn text(raw: &str) -> String {
    let line = escape::markdown(&shorten(raw, usize::MAX));
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let is_marker = line[digits..].starts_with(if digits > 0 { ['.', ')'] } else { ['-', '+'] });
    if is_marker { format!("{}\\{}", &line[..digits], &line[digits..]) } else { line }
}

fn words(value: impl serde::Serialize) -> String {
    spelling(value).replace('_', " ")
}

fn yes_or_no(holds: bool) -> String {
    if holds { "yes" } else { "no" }.into()
}

struct Page(String);

impl Page {
    fn new(title: &str, slug: &str) -> Self {
        Self(format!("# {title}: {slug}\n"))
    }

    fn heading(&mut self, marks: &str, title: &str) {
        self.0 += &format!("\n{marks} {}\n", text(title));
    }

    /// Labelled lines; an empty one is left out.
    fn facts(&mut self, facts: &[(&str, &str)]) {
        self.0.push('\n');
        for (label, fact) in facts.iter().filter(|(_, fact)| !fact.trim().is_empty()) {
            self.0 += &format!("- **{label}:** {}\n", text(fact));
        }
    }

    fn list(&mut self, title: &str, items: &[String]) {
        if !items.is_empty() {
            self.heading("##", title);
            self.0.push('\n');
            self.0.extend(items.iter().map(|item| format!("- {}\n", text(item))));
        }
    }

    fn table<T, const N: usize>(
        &mut self,
        title: &str,
        columns: [&str; N],
        items: &[T],
        row: impl Fn(&T) -> [String; N],
    ) {
        if items.is_empty() {
            return;
        }
        self.heading("##", title);
        self.0 += &format!("\n| {} |\n|{}\n", columns.join(" | "), "---|".repeat(N));
        // A bar ends a cell even inside a code span.
        let cell = |raw: String| text(&raw).replace("\\|", "|").replace('|', "\\|");
        self.0
            .extend(items.iter().map(|item| format!("| {} |\n", row(item).map(cell).join(" | "))));
    }

    fn risks(&mut self, risks: &[OpenRisk]) {
        self.table("Open risks", ["Severity", "Risk", "Mitigation"], risks, |risk| {
            [words(risk.severity), risk.risk_text.clone(), risk.mitigation_plan.clone()]
        });
    }
}

pub(crate) fn purpose(slug: &str, purpose: &Purpose) -> String {
    let (mut page, cri) = (Page::new("Purpose", slug), &purpose.cri);
    let feature = purpose.feature.as_ref();
    page.facts(&[
        ("Status", &words(purpose.status)),
        ("For", &cri.target_customer_or_user_class),
        ("Job to be done", &cri.primary_user_job_to_be_done),
        ("Outcome", &cri.business_outcome_hypothesis),
        ("Monetization", &words(cri.monetization_model)),
        (
            "Extends",
            feature.and_then(|own| own.extends.as_ref()).map_or("", |product| &product.slug),
        ),
    ]);
    page.list("Missing inputs", &purpose.required_missing_inputs);
    page.table("Claims", ["Id", "Claim", "The person's words"], &purpose.purpose_claims, |claim| {
        [&claim.claim_id, &claim.claim_text, &claim.quote].map(String::clone)
    });
    page.table("Constraints", ["Id", "Constraint", "Source"], &cri.must_have_constraints, |item| {
        let fact = feature.and_then(|feature| feature.fact_for(&item.quote));
        let source = fact.map_or_else(|| words(item.source), |fact| fact.file.clone());
        [item.constraint_id.clone(), item.constraint_text.clone(), source]
    });
    let facts = feature.map_or(&[][..], |feature| &feature.project_facts);
    page.table("What the project shows", ["Fact", "File", "Its words"], facts, |fact| {
        [&fact.statement, &fact.file, &fact.quote].map(String::clone)
    });
    page.table("Kill switches", ["Trigger", "Stop if"], &cri.kill_switch_triggers, |item| {
        [&item.trigger_text, &item.binary_condition].map(String::clone)
    });
    page.table(
        "Contradictions",
        ["One", "The other", "Why", "Reconciled by"],
        &purpose.contradictions,
        |item| {
            [&item.first_quote, &item.second_quote, &item.explanation, &item.reconciliation]
                .map(String::clone)
        },
    );
    page.table("Assumptions", ["Assumption", "Source"], &purpose.assumptions, |item| {
        [item.assumption_text.clone(), words(item.source)]
    });
    page.table("Exclusions", ["Excluded", "Why"], &purpose.exclusions, |item| {
        [&item.exclusion_text, &item.justification].map(String::clone)
    });
    page.list("Provisional scope", &purpose.provisional_scope);
    page.table(
        "The person's answers",
        ["Id", "Question", "Choice", "Detail", "Via"],
        &purpose.person_answers,
        |item| {
            [
                item.id.clone(),
                item.question.clone(),
                item.choice.clone(),
                item.detail.clone(),
                words(item.via),
            ]
        },
    );
    page.heading("##", "The description");
    page.0.push('\n');
    page.0.extend(
        purpose
            .project_description
            .trim()
            .lines()
            .map(|line| format!("> {}", text(line)).trim_end().to_owned() + "\n"),
    );
    page.0
}

pub(crate) fn absences(slug: &str, map: &AbsenceMap) -> String {
    let mut page = Page::new("Absence map", slug);
    page.facts(&[
        ("Status", &words(map.status)),
        ("Claims with no gaps", &map.claims_without_gaps.join(", ")),
    ]);
    page.list("Questions for the person", &map.required_missing_inputs);
    let columns = ["Id", "Missing", "Class", "Claims", "If unresolved", "Derived answer"];
    page.table("Absences", columns, &map.absences, |item| {
        let (class, claims) = (words(item.classification), item.related_purpose_claims.join(", "));
        [
            &item.absence_id,
            &item.description,
            &class,
            &claims,
            &item.consequence_if_unresolved,
            &item.derived_answer,
        ]
        .map(String::clone)
    });
    page.table(
        "Known unknowns",
        ["Unknown", "Impact", "Mitigation"],
        &map.known_unknowns,
        |item| {
            [&item.unknown_text, &item.impact_if_materialized, &item.mitigation_plan]
                .map(String::clone)
        },
    );
    page.heading("##", "Expensive late failures");
    for risk in Category::ALL
        .iter()
        .flat_map(|category| map.els_risks.iter().filter(|risk| risk.category == *category))
    {
        page.heading("###", &format!("{}: {}", risk.els_id, words(risk.category)));
        let facts = [
            ("Risk", &*risk.risk),
            ("Cost if found late", &risk.why_late_discovery_is_expensive),
            ("Mitigation", &risk.mitigation),
            ("Cheapest at", &words(risk.earliest_cheap_mitigation_stage)),
            ("Stays open", &yes_or_no(risk.residual_open_risk)),
        ];
        page.facts(if risk.not_applicable { &facts[..1] } else { &facts });
    }
    page.0
}

pub(crate) fn architecture(slug: &str, architecture: &Architecture) -> String {
    let mut page = Page::new("Architecture", slug);
    page.facts(&[("Status", &words(architecture.status))]);
    page.list("Why there is none", &architecture.rejection_reasons);
    for component in &architecture.minimal_inevitable_set {
        page.heading("##", &format!("{} {}", component.component_id, component.component_name));
        page.facts(&[
            ("Role", &words(component.classification)),
            ("Why", &component.justification),
            ("Serves", &component.purpose_claims_served.join(", ")),
            ("Without it", &component.impact_if_removed),
            ("Needs", &component.depends_on.join(", ")),
            ("Mitigates", &component.addresses_risks.join(", ")),
        ]);
    }
    page.table("Non-goals", ["Id", "Not built", "Why"], &architecture.non_goals, |item| {
        [&item.non_goal_id, &item.non_goal_text, &item.justification].map(String::clone)
    });
    page.table("Constraints", ["Id", "Met", "How"], &architecture.constraint_coverage, |item| {
        [item.constraint_id.clone(), yes_or_no(item.satisfied), item.how.clone()]
    });
    page.list("Evidence", &architecture.evidence_basis);
    page.0
}

pub(crate) fn acceptance(slug: &str, acceptance: &Acceptance) -> String {
    let mut page = Page::new("Acceptance", slug);
    let count = format!(
        "{}, against a minimum of {}",
        acceptance.acceptance_criteria.len(),
        acceptance.computed_minimum
    );
    page.facts(&[("Criteria", &count)]);
    for criterion in &acceptance.acceptance_criteria {
        page.heading("##", &criterion.acceptance_id);
        page.facts(&[
            ("Criterion", &criterion.criterion_text),
            ("Tests", &criterion.purpose_claim_refs.join(", ")),
            ("Method", &words(criterion.verification_method)),
            ("Passes", &criterion.pass_condition),
            ("Fails", &criterion.fail_condition),
        ]);
    }
    page.list("Not tested", &acceptance.non_goals_for_acceptance);
    page.0
}

pub(crate) fn challenge(slug: &str, challenge: &Challenge) -> String {
    let mut page = Page::new("Challenge", slug);
    page.list("Fundamental flaws", &challenge.fundamental_flaws);
    for result in &challenge.challenged_components {
        page.heading(
            "##",
            &format!(
                "{} {}: {}",
                result.component_id,
                result.component_name,
                words(result.challenge_result)
            ),
        );
        page.facts(&[
            ("Question", &result.challenge_question),
            ("Answer", &result.adjustment_rationale),
            ("Decision", &result.related_decision_id),
        ]);
    }
    page.table(
        "Non-goals",
        ["Not built", "Question", "Safe", "Risk"],
        &challenge.challenged_exclusions,
        |item| {
            [
                &item.non_goal_text,
                &item.challenge_question,
                &yes_or_no(item.exclusion_safe),
                &item.risk_if_excluded,
            ]
            .map(String::clone)
        },
    );
    page.table(
        "Mitigations",
        ["Risk", "Enough", "Note"],
        &challenge.challenged_els_risks,
        |item| {
            [
                item.els_id.clone(),
                yes_or_no(item.mitigation_sufficient),
                item.challenge_note.clone(),
            ]
        },
    );
    page.risks(&challenge.open_risks);
    page.0
}

pub(crate) fn decisions(slug: &str, decisions: &Decisions) -> String {
    let mut page = Page::new("Decisions", slug);
    for record in &decisions.decisions {
        page.heading("##", &record.decision_id);
        let reversal = format!(
            "{}: {}",
            words(record.reversibility_cost_if_wrong),
            record.reversibility_reason
        );
        let (owner, related) = (
            words(record.owner_of_decision),
            [&record.related_purpose_claims[..], &record.related_component_ids].concat().join(", "),
        );
        let others = record
            .alternatives_considered
            .iter()
            .map(|other| format!("{} ({})", other.alternative_text, other.rejection_rationale));
        let others: Vec<String> = others.collect();
        let mut facts =
            vec![("Decision", &*record.decision_statement), ("Why", &record.selected_rationale)];
        facts.extend(others.iter().map(|other| ("Turned down", other.as_str())));
        facts.extend([
            ("Cost to reverse", &*reversal),
            ("Mitigation", &record.mitigation_plan),
            ("Owner", &owner),
            ("The person's words", &record.quote),
            ("Concerns", &related),
        ]);
        page.facts(&facts);
    }
    page.0
}

pub(crate) fn approval(slug: &str, approval: &Approval) -> String {
    let mut page = Page::new("Approval", slug);
    page.facts(&[
        ("Status", &words(approval.status)),
        ("Next step", &words(approval.allowed_next_step)),
        ("Reopens", &approval.reopens),
    ]);
    page.list("Basis", &approval.approval_basis);
    page.list("Reasons", &approval.rejection_reasons);
    page.list("Missing inputs", &approval.required_missing_inputs);
    page.table("Gates", ["Gate", "Holds"], &approval.gates_verified.by_name(), |(gate, holds)| {
        [gate.replace('_', " "), yes_or_no(*holds)]
    });
    page.list("Components", &approval.minimal_inevitable_set);
    page.list("Non-goals", &approval.non_goals);
    page.risks(&approval.open_risks);
    page.list("Advice", &approval.advice);
    page.0
}

pub(crate) fn build_order(
    slug: &str,
    architecture: &Architecture,
    acceptance: &Acceptance,
    challenge: &Challenge,
) -> String {
    let mut page = Page::new("Build order", slug);
    page.0 += "\nEach component follows those that it needs. Among equals, core components come first, \
               then those that mitigate more risks.\n";
    let components = survivors(&architecture.minimal_inevitable_set, Some(challenge));
    let (order, index) =
        (build_order::order(&components), build_order::Index::of(components.iter().copied()));
    for (place, component) in order.iter().enumerate() {
        page.0 += &format!(
            "\n## {}. {} {}\n",
            place + 1,
            component.component_id,
            text(&component.component_name)
        );
        let needs: Vec<&str> = component
            .depends_on
            .iter()
            .filter(|name| index.find(name).is_some())
            .map(String::as_str)
            .collect();
        let mut results = challenge
            .challenged_components
            .iter()
            .filter(|result| result.challenge_result == Outcome::Adjusted);
        let adjusted = results.find(|result| result.component_id == component.component_id);
        // A criterion can pass once the last component that serves any of its claims is built.
        let is_due = |criterion: &&Criterion| {
            let serves = |other: &&Component| {
                other
                    .purpose_claims_served
                    .iter()
                    .any(|claim| criterion.purpose_claim_refs.contains(claim))
            };
            // One that tests only a constraint waits for the whole.
            order.iter().rposition(serves).unwrap_or(order.len() - 1) == place
        };
        let due: Vec<&str> = acceptance
            .acceptance_criteria
            .iter()
            .filter(is_due)
            .map(|criterion| criterion.acceptance_id.as_str())
            .collect();
        page.facts(&[
            ("Role", &words(component.classification)),
            ("Needs", &needs.join(", ")),
            ("Mitigates", &component.addresses_risks.join(", ")),
            (
                "Adjusted by the challenge",
                adjusted.map_or("", |result| &result.adjustment_rationale),
            ),
            ("Then these should pass", &due.join(", ")),
        ]);
    }
    page.0
}
