//! A small sound preflight: as an agent's four answers, and as a folder that another tool wrote.

use serde_json::{Value, json};

use crate::sandbox::*;

pub const IDEA: &str = "# Tool loans\n\nOur volunteers need to see which member has each tool. \
    Loans are free. It must run on our own server. Keep the loans in SQLite.\n";
pub const RUN: &str = "preflight-1";
pub const FOLDER: &str = ".gatewright/preflight/tool-loans";
pub const JOURNAL: &str = ".gatewright/runs/preflight-1/journal.jsonl";
pub const STEPS: [&str; 4] = ["purpose", "absences", "architecture", "challenge"];

const CATEGORIES: [&str; 6] = [
    "security_abuse_and_threats",
    "privacy_and_data_governance",
    "payments_and_money_movement",
    "operational_reliability",
    "accessibility_and_inclusive_design",
    "legal_and_policy_constraints",
];

pub fn answer(step: &str) -> Value {
    let risk = |index: usize, risk: &str| {
        json!({"category": CATEGORIES[index], "risk": risk, "why_late_discovery_is_expensive": "Every screen would change",
            "mitigation": "Build it into the register", "residual_open_risk": false,
            "earliest_cheap_mitigation_stage": if index == 0 { "workspace_gen" } else { "execution" }})
    };
    let category = |name: &str| match name == CATEGORIES[2] {
        true => {
            json!({"category": name, "status": "not_applicable", "not_applicable_proof": "Loans are free"})
        }
        false => json!({"category": name, "status": "analyzed", "not_applicable_proof": ""}),
    };
    let criterion = |text: &str| {
        json!({"criterion_text": text, "verification_method": "automated_test", "purpose_claim_refs": ["PC-001"],
            "pass_condition": "The register holds that row", "fail_condition": "The register holds any other row"})
    };
    let alternative =
        |text: &str, why: &str| json!({"alternative_text": text, "rejection_rationale": why});
    let criteria = [
        "A loan names one member",
        "A lent tool cannot be lent again",
        "A return frees the tool",
        "A stranger cannot list loans",
        "A loan outlives a restart",
    ];
    match step {
        "purpose" => json!({
            "purpose_claims": [{"claim_text": "A volunteer can see who has any tool", "falsifiable": true, "quote": "see which member has each tool"}],
            "assumptions": [{"assumption_text": "Each tool has a number", "source": "inferred"}],
            "exclusions": [], "provisional_scope": [],
            "cri": {"target_customer_or_user_class": "Volunteers at a tool library",
                "primary_user_job_to_be_done": "Find out who has a tool.", "business_outcome_hypothesis": "Fewer tools are lost",
                "for_profit": false, "monetization_model": "none", "monetization_quote": "",
                "must_have_constraints": [{"constraint_text": "Runs on the library's server", "source": "user_stated", "quote": "must run on our own server"}],
                "kill_switch_triggers": []},
            "contradictions": [], "required_missing_inputs": [], "changes": []}),
        "absences" => json!({
            "absences": [{"description": "The length of a loan", "related_purpose_claims": ["PC-001"], "classification": "derivable",
                "consequence_if_unresolved": "Nothing is ever overdue", "derived_answer": "Two weeks", "question": "", "affects_purpose": false}],
            "claims_without_gaps": [], "known_unknowns": [],
            "els_risks": [risk(0, "A stranger reads who has a tool"), risk(1, "Old loans show what a member does at home"),
                risk(3, "A dead disk loses the open loans"), risk(4, "The desk has no mouse"), risk(5, "A minor borrows a saw")],
            "els_categories_addressed": CATEGORIES.map(category)}),
        "architecture" => json!({
            "minimal_inevitable_set": [{"component_name": "Loan register", "classification": "core", "justification": "Only a stored loan can say who has a tool",
                "purpose_claims_served": ["PC-001"], "impact_if_removed": "PC-001 fails", "depends_on": [], "addresses_risks": ["ELS-001"]}],
            "non_goals": [{"non_goal_text": "Online reservations", "justification": "Members come to the desk"}],
            "constraint_coverage": [{"constraint_id": "MC-001", "satisfied": true, "how": "It is one process"}],
            "evidence_basis": [], "rejection_reasons": [],
            "acceptance_criteria": criteria.map(criterion), "non_goals_for_acceptance": []}),
        "challenge" => json!({
            "challenged_components": [{"component_id": "COMP-001", "challenge_question": "Would a spreadsheet do?", "challenge_result": "confirmed", "adjustment_rationale": "It cannot refuse a second loan"}],
            "challenged_exclusions": [{"non_goal_id": "NG-001", "challenge_question": "Will members expect it?", "exclusion_safe": true, "risk_if_excluded": ""}],
            "challenged_els_risks": [{"els_id": "ELS-002", "mitigation_sufficient": true, "challenge_note": "Old loans are deleted"}],
            "insufficient_criteria": [], "open_risks": [], "fundamental_flaws": [],
            "decisions": [{"decision_statement": "Loans are kept in SQLite", "selected_rationale": "One desk writes, and PC-001 needs no more",
                "alternatives_considered": [alternative("PostgreSQL", "Nobody there can run it"), alternative("A shared spreadsheet", "It allows two loans of one tool")],
                "reversibility_cost_if_wrong": "medium", "reversibility_reason": "One table to copy", "owner_of_decision": "inferred_high_confidence",
                "quote": "", "mitigation_plan": "", "related_purpose_claims": ["PC-001"], "related_component_ids": ["COMP-001"]}]}),
        _ => panic!("no step {step}"),
    }
}

/// Applies lines of `/pointer = JSON`. An index past the end adds an item, and `-` removes.
pub fn edited(mut value: Value, edits: &str) -> Value {
    for (pointer, new) in edits.lines().map(|line| line.trim().split_once(" = ").unwrap()) {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match (value.pointer_mut(parent).unwrap_or_else(|| panic!("no {parent}")), new) {
            (Value::Array(items), "-") => _ = items.remove(key.parse().unwrap()),
            (Value::Object(fields), "-") => _ = fields.shift_remove(key).unwrap(),
            (Value::Array(items), _) if key.parse() == Ok(items.len()) => {
                items.push(new.parse().unwrap())
            }
            (Value::Array(items), _) => items[key.parse::<usize>().unwrap()] = new.parse().unwrap(),
            (owner, _) => owner[key] = new.parse().unwrap(),
        }
    }
    value
}

pub fn edit_file(sandbox: &Sandbox, path: &str, edits: &str) {
    sandbox.write(
        path,
        format!(
            "{:#}\n",
            edited(sandbox.read(path).trim_start_matches('\u{feff}').parse().unwrap(), edits)
        ),
    );
}

pub fn started() -> Sandbox {
    let sandbox = Sandbox::with_file("idea.md", IDEA);
    sandbox.run("preflight idea.md").expect(3, &[RUN]);
    sandbox
}

pub fn submit_to(sandbox: &Sandbox, run: &str, answer: &Value) -> Run {
    Run::of(&mut sandbox.command(&format!("submit {run} - --format json")), &answer.to_string())
}

/// Sends the sound answer to `step` with these edits, and gives the run's state.
pub fn submit(sandbox: &Sandbox, step: &str, edits: &str) -> Value {
    submit_to(sandbox, RUN, &edited(answer(step), edits)).json()
}

/// A run whose open request is `step`, or a finished run for any other word.
pub fn at(step: &str) -> Sandbox {
    let sandbox = started();
    for earlier in STEPS.iter().take_while(|earlier| **earlier != step) {
        assert_eq!(objections(&submit(&sandbox, earlier, "")), NONE);
    }
    sandbox
}

pub fn open_ids(state: &Value) -> Vec<&str> {
    state["requests"].as_array().unwrap().iter().map(|request| text(&request["id"])).collect()
}

/// Each finding of the first request, as "RULE pointer".
pub fn objections(state: &Value) -> Vec<String> {
    let findings = state["requests"][0]["findings"].as_array().into_iter().flatten();
    findings
        .map(|finding| {
            format!(
                "{} {}",
                text(&finding["rule"]).trim_start_matches("PREFLIGHT-"),
                text(&finding["pointer"])
            )
        })
        .collect()
}

pub fn artifact(sandbox: &Sandbox, name: &str) -> Value {
    sandbox.read(&format!("{FOLDER}/PREFLIGHT_{name}.json")).parse().unwrap()
}

/// An agent command that logs each request's id in `asked`, and gives the sound answer.
pub fn scripted_agent(sandbox: &Sandbox) -> &'static str {
    for step in STEPS {
        sandbox.write(&format!("answers/{step}.json"), answer(step).to_string());
    }
    r#"echo "$GATEWRIGHT_REQUEST" >> asked; cat "answers/${GATEWRIGHT_REQUEST%@*}.json""#
}

/// An approved folder with only the keys of the bare format.
pub fn write_foreign(sandbox: &Sandbox, folder: &str) {
    fn strip(value: &mut Value) {
        const OURS: &str = "quote for_profit monetization_quote contradictions changes claims_without_gaps derived_answer \
            question affects_purpose mitigation depends_on addresses_risks constraint_coverage non_goal_id \
            insufficient_criteria fundamental_flaws mitigation_plan";
        match value {
            Value::Array(items) => items.iter_mut().for_each(strip),
            Value::Object(fields) => {
                fields.retain(|key, _| !OURS.split_whitespace().any(|ours| ours == key));
                fields.values_mut().for_each(strip);
            }
            _ => {}
        }
    }
    let numbered = |list: &str, key: &str, prefix: &str, count: usize| -> String {
        (0..count)
            .map(|index| format!("/{list}/{index}/{key} = \"{prefix}-{:03}\"\n", index + 1))
            .collect()
    };
    let complete = "/status = \"complete\"\n";
    let gates = [
        "phase_1_cri_complete",
        "phase_1_monetization_gate",
        "phase_2_els_complete",
        "phase_2_els_payment_privacy_gate",
        "phase_3_acceptance_minimum_met",
        "phase_4_decision_gate",
    ];
    let approval = json!({"status": "approved", "allowed_next_step": "workspace_generation", "approval_basis": ["Every gate was verified"],
        "non_goals": ["Online reservations"], "minimal_inevitable_set": ["Loan register"], "open_risks": [],
        "gates_verified": gates.map(|gate| (gate, true)).into_iter().collect::<Value>()});
    let files = [
        ("PURPOSE", "purpose_extraction", answer("purpose"), numbered("purpose_claims", "claim_id", "PC", 1) + complete + "/cri/must_have_constraints/0/source = \"unknown\""),
        ("ABSENCE_MAP", "absence_mapping", answer("absences"), numbered("absences", "absence_id", "AB", 1) + &numbered("els_risks", "els_id", "ELS", 5) + complete),
        ("ARCHITECTURE", "minimal_inevitable_architecture", answer("architecture"), numbered("minimal_inevitable_set", "component_id", "COMP", 1) + complete + "/acceptance_criteria = -"),
        ("ACCEPTANCE", "minimal_inevitable_architecture", answer("architecture"), numbered("acceptance_criteria", "acceptance_id", "AC", 5)
            + "/minimal_inevitable_set = -\n/purpose_claims_count = 1\n/computed_minimum = 5\n/minimum_criteria_count_formula = \"max(5, ceil(purpose_claims_count * 2))\""),
        ("CHALLENGE", "skeptical_challenge", answer("challenge"), "/decisions = -\n/challenged_components/0/component_name = \"Loan register\"\n/challenged_exclusions/0/non_goal_text = \"Online reservations\"".into()),
        ("DECISIONS", "skeptical_challenge", json!({"decisions": answer("challenge")["decisions"]}), numbered("decisions", "decision_id", "DEC", 1)),
        ("APPROVAL", "approval_synthesis", approval, String::new()),
    ];
    for (name, phase, mut value, edits) in files {
        strip(&mut value);
        value["meta"] = json!({"phase_name": phase, "project_slug": "idea", "timestamp_utc": "2026-01-02T03:04:05Z"});
        sandbox.write(
            &format!("{folder}/PREFLIGHT_{name}.json"),
            format!("{:#}\n", edited(value, &edits)),
        );
        sandbox.write(&format!("{folder}/PREFLIGHT_{name}.md"), format!("# {name}\n"));
    }
    sandbox.write(&format!("{folder}/PREFLIGHT_BUILD_ORDER.md"), "# Order\n");
}
