//! Each condition and gate of the preflight, broken alone in a sound run.

use serde_json::{Value, json};

use crate::preflight_fixture::*;
use crate::sandbox::*;

/// Each line of `cases` is "edits => the only finding", with ` ; ` between edits.
fn refuses(step: &str, cases: &str) {
    let sandbox = at(step);
    let journal = sandbox.read(JOURNAL);
    for (edits, expected) in cases.trim().lines().map(|case| case.split_once(" => ").unwrap()) {
        let state = submit(sandbox.write(JOURNAL, &journal), step, &edits.replace(" ; ", "\n"));
        assert_eq!(objections(&state), [expected], "{edits}");
        assert_eq!(open_ids(&state), [format!("{step}@2")]);
    }
    assert_eq!(objections(&submit(&sandbox, step, "")), NONE);
}

fn decide(sandbox: &Sandbox, reply: &str, detail: &str) -> Value {
    sandbox.run_with(&format!("decide {RUN} {reply} --format json --detail"), &[detail]).json()
}

#[test]
fn phase_1_refuses_each_broken_condition() {
    refuses(
        "purpose",
        r#"
/purpose_claims = [] => NO-CLAIM /purpose_claims
/purpose_claims/0/falsifiable = false => NO-CLAIM /purpose_claims/0/falsifiable
/purpose_claims/0/claim_text = "Loans" => INVALID /purpose_claims/0/claim_text
/purpose_claims/0/quote = "members get reminders" => UNSUPPORTED-QUOTE /purpose_claims/0/quote
/purpose_claims/0/quote = "tool" => UNSUPPORTED-QUOTE /purpose_claims/0/quote
/purpose_claims/0/quote = "need to" => UNSUPPORTED-QUOTE /purpose_claims/0/quote
/purpose_claims/0/claim_text = "The app is delightful" => NO-CLAIM /purpose_claims/0/claim_text
/cri/monetization_model = "ads" ; /cri/monetization_quote = "our own server" => UNSUPPORTED-QUOTE /cri/monetization_quote
/cri/target_customer_or_user_class = "A wide range of users" => VAGUE-CUSTOMER /cri/target_customer_or_user_class
/cri/target_customer_or_user_class = "users" => VAGUE-CUSTOMER /cri/target_customer_or_user_class
/cri/target_customer_or_user_class = "Everyone." => VAGUE-CUSTOMER /cri/target_customer_or_user_class
/cri/target_customer_or_user_class = " " => BLANK-FIELD /cri/target_customer_or_user_class
/cri/primary_user_job_to_be_done = "Find a tool. Then call the member." => JOB-NOT-ONE-SENTENCE /cri/primary_user_job_to_be_done
/cri/business_outcome_hypothesis = "To be decided" => BLANK-FIELD /cri/business_outcome_hypothesis
/cri/monetization_model = - => ANSWER-INVALID /cri/monetization_model
/cri/monetization_model = "subscription" => UNSUPPORTED-QUOTE /cri/monetization_quote
/cri/for_profit = true => UNSUPPORTED-QUOTE /cri/monetization_quote
/cri/monetization_model = "unknown" => UNKNOWN-MONETIZATION /cri/monetization_model
/cri/must_have_constraints/0/quote = "ready by June" => UNSUPPORTED-QUOTE /cri/must_have_constraints/0/quote
/cri/must_have_constraints/0/quote = "Loans are free" => UNSUPPORTED-QUOTE /cri/must_have_constraints/0/quote
/required_missing_inputs = ["none"] => UNSUPPORTED-STATUS /required_missing_inputs"#,
    );
}

#[test]
fn phase_2_refuses_each_broken_condition() {
    refuses(
        "absences",
        r#"
/absences = [] => UNCHECKED-CLAIM /absences
/claims_without_gaps = ["PC-002"] => UNKNOWN-REFERENCE /claims_without_gaps/0
/absences/0/classification = "later" => ANSWER-INVALID /absences/0/classification
/els_categories_addressed/5 = - => ELS-INCOMPLETE /els_categories_addressed
/els_risks/4 = - => ELS-INCOMPLETE /els_categories_addressed/5/status
/els_categories_addressed/2/not_applicable_proof = "N/A" => ELS-INCOMPLETE /els_categories_addressed/2/not_applicable_proof
/els_risks/0/why_late_discovery_is_expensive = "" => BLANK-FIELD /els_risks/0/why_late_discovery_is_expensive"#,
    );
}

#[test]
fn phase_3_refuses_each_broken_condition() {
    refuses(
        "architecture",
        r#"
/minimal_inevitable_set/1 = {"component_name": "Chat", "classification": "supporting", "justification": "Members talk", "purpose_claims_served": [], "impact_if_removed": "No chat", "depends_on": [], "addresses_risks": []} => UNJUSTIFIED-COMPONENT /minimal_inevitable_set/1/purpose_claims_served
/minimal_inevitable_set/0/justification = "Optional, for later" => UNJUSTIFIED-COMPONENT /minimal_inevitable_set/0/justification
/minimal_inevitable_set/0/impact_if_removed = "" => BLANK-FIELD /minimal_inevitable_set/0/impact_if_removed
/minimal_inevitable_set/0/depends_on = ["Mailer"] => UNKNOWN-REFERENCE /minimal_inevitable_set/0/depends_on/0
/minimal_inevitable_set/0/depends_on = ["loan register"] => COMPONENT-CYCLE /minimal_inevitable_set/0/depends_on
/minimal_inevitable_set/0/addresses_risks = [] => UNADDRESSED-RISK /minimal_inevitable_set
/non_goals = [] => NO-NON-GOALS /non_goals
/constraint_coverage = [] => UNMET-CONSTRAINT /constraint_coverage
/acceptance_criteria/4 = - => TOO-FEW-CRITERIA /acceptance_criteria
/acceptance_criteria/0/criterion_text = "The desk page feels fast" => SUBJECTIVE-CRITERION /acceptance_criteria/0/criterion_text
/acceptance_criteria/0/pass_condition = "The form looks right" => SUBJECTIVE-CRITERION /acceptance_criteria/0/pass_condition
/acceptance_criteria/0/criterion_text = "Navigation works" ; /acceptance_criteria/0/pass_condition = "It works" => SUBJECTIVE-CRITERION /acceptance_criteria/0/criterion_text
/acceptance_criteria/0/purpose_claim_refs = [] => UNMAPPED-CRITERION /acceptance_criteria/0/purpose_claim_refs
/acceptance_criteria/0/purpose_claim_refs = ["PC-002"] => UNKNOWN-REFERENCE /acceptance_criteria/0/purpose_claim_refs/0"#,
    );
}

#[test]
fn more_claims_need_more_criteria_and_each_needs_a_component() {
    let sandbox = started();
    let claim = |text| json!({"claim_text": text, "falsifiable": true, "quote": "Loans are free"});
    let more = format!(
        "/purpose_claims/1 = {}\n/purpose_claims/2 = {}",
        claim("No member is charged"),
        claim("No fine is charged")
    );
    submit(&sandbox, "purpose", &more);
    let request = submit(&sandbox, "absences", r#"/claims_without_gaps = ["PC-002", "PC-003"]"#);
    assert_eq!(request["requests"][0]["context"]["minimum_criteria"], 6);
    let edits = r#"/minimal_inevitable_set/0/purpose_claims_served = ["PC-001", "PC-002"]
        /acceptance_criteria/0/purpose_claim_refs = ["PC-003"]"#;
    assert_eq!(
        objections(&submit(&sandbox, "architecture", edits)),
        [
            "TOO-FEW-CRITERIA /acceptance_criteria",
            "UNMAPPED-CRITERION /acceptance_criteria",
            "UNSERVED-CLAIM /minimal_inevitable_set"
        ]
    );
}

#[test]
fn phase_4_refuses_each_broken_condition() {
    refuses(
        "challenge",
        r#"
/challenged_components = [] => UNCHALLENGED /challenged_components
/challenged_components/1 = {"component_id": "COMP-001", "challenge_question": "And again?", "challenge_result": "confirmed", "adjustment_rationale": ""} => UNCHALLENGED /challenged_components/1/component_id
/challenged_exclusions = [] => UNCHALLENGED /challenged_exclusions
/challenged_els_risks = [] => UNCHALLENGED /challenged_els_risks
/challenged_components/1 = {"component_id": "COMP-002", "challenge_question": "Why not a cache?", "challenge_result": "confirmed", "adjustment_rationale": ""} => UNKNOWN-REFERENCE /challenged_components/1/component_id
/challenged_components/0/challenge_result = "removed" => UNSERVED-CLAIM /challenged_components
/decisions = [] => UNRECORDED-DECISION /decisions
/decisions/0/related_component_ids = [] => UNRECORDED-DECISION /challenged_components/0/challenge_result
/decisions/0/alternatives_considered/1 = - => WEAK-ALTERNATIVES /decisions/0/alternatives_considered
/decisions/0/alternatives_considered/1/alternative_text = "postgresql." => WEAK-ALTERNATIVES /decisions/0/alternatives_considered
/decisions/0/alternatives_considered/1/rejection_rationale = "It's worse" => WEAK-ALTERNATIVES /decisions/0/alternatives_considered/1/rejection_rationale
/decisions/0/owner_of_decision = "user_explicit" => UNSUPPORTED-QUOTE /decisions/0/quote
/decisions/0/owner_of_decision = "user_explicit" ; /decisions/0/quote = "We insist on SQLite" => UNSUPPORTED-QUOTE /decisions/0/quote
/decisions/0/owner_of_decision = "user_explicit" ; /decisions/0/quote = "on our own server" => UNSUPPORTED-QUOTE /decisions/0/quote
/decisions/0/reversibility_cost_if_wrong = "high" ; /decisions/0/owner_of_decision = "inferred_low_confidence" ; /decisions/0/mitigation_plan = "There is no mitigation plan." => UNGATED-DECISION /decisions/0/reversibility_cost_if_wrong"#,
    );
}

#[test]
fn no_answer_can_set_a_status_an_id_or_an_earlier_phase() {
    let changed_claim = r#"/purpose_claims = [{"claim_text": "Members can rent tools out"}]"#;
    for (step, edit) in [
        ("absences", changed_claim),
        ("challenge", "/status = \"approved\""),
        ("challenge", "/decisions/0/answers = \"DEC-001\""),
    ] {
        let state = submit(&at(step), step, edit);
        assert!(objections(&state)[0].starts_with("ANSWER-INVALID"), "{edit}");
    }
}

#[test]
fn a_phase_that_fails_ends_the_run_with_its_status() {
    let cases = [
        (
            "architecture",
            "/rejection_reasons = [\"PC-001 needs a tracker in each tool\"]\n/minimal_inevitable_set = []\n/acceptance_criteria = []",
        ),
        (
            "challenge",
            "/fundamental_flaws = [\"PC-001 needs a tracker in each tool\"]\n/decisions = []",
        ),
    ];
    for (step, edits) in cases {
        let sandbox = at(step);
        submit_to(&sandbox, RUN, &edited(answer(step), edits))
            .expect(1, &["\"rejected\"", "needs a tracker"]);
        let approval = artifact(&sandbox, "APPROVAL");
        assert_eq!(
            [&approval["status"], &approval["allowed_next_step"]],
            ["rejected", "rerun_preflight"]
        );
        assert!(!sandbox.tree(FOLDER).contains_key("PREFLIGHT_BUILD_ORDER.md"));
        assert_eq!(sandbox.shown(), NONE);
        sandbox.run("preflight gate tool-loans").expect(1, &["its status is rejected"]);
    }
}

#[test]
fn a_vague_or_contradictory_description_stops_after_phase_1() {
    let clash = r#"/contradictions = [{"first_quote": "Loans are free", "second_quote": "our own server", "explanation": "It costs money.", "reconciliation": ""}]"#;
    let vague = "/purpose_claims = []\n/cri/target_customer_or_user_class = \"\"\n/required_missing_inputs = [\"Who is it for?\"]";
    for (id, edits) in [("CX-001", clash), ("IN-001", vague)] {
        let sandbox = started();
        let state = submit(&sandbox, "purpose", edits);
        assert_eq!(
            (open_ids(&state), text(&state["outcome"])),
            (vec![id], "insufficient_information")
        );
        assert_eq!(artifact(&sandbox, "PURPOSE")["status"], "insufficient_information");
        assert_eq!((sandbox.tree(FOLDER).len(), sandbox.shown()), (4, vec![]));
        assert_eq!(
            open_ids(&decide(&sandbox, &format!("{id} answer"), "The council pays")),
            ["purpose@2"]
        );
        assert_eq!(open_ids(&submit(&sandbox, "purpose", "")), ["absences"]);
    }
}

const TWO_GAPS: &str = r#"/absences/0/classification = "askable"
    /absences/1 = {"description": "Who may look", "related_purpose_claims": [], "classification": "blocking", "consequence_if_unresolved": "No roles", "derived_answer": "", "question": "May members look?", "affects_purpose": true}"#;

#[test]
fn absences_are_asked_together_and_reopen_the_first_phase_that_they_affect() {
    let sandbox = at("absences");
    assert_eq!(open_ids(&submit(&sandbox, "absences", TWO_GAPS)), ["AB-001", "AB-002"]);
    let approval = artifact(&sandbox, "APPROVAL");
    assert_eq!(approval["allowed_next_step"], "user_input_required");
    assert_eq!(approval["required_missing_inputs"][1], "AB-002: May members look?");
    sandbox
        .run(&format!("decide {RUN} AB-002 defer"))
        .expect(2, &["choose one of: answer, cancel"]);
    assert_eq!(open_ids(&decide(&sandbox, "AB-001 defer", "")), ["AB-002"]);
    let state = decide(&sandbox, "AB-002 answer", "Yes, members see their own loans");
    assert_eq!(open_ids(&state), ["purpose@2"]);
    assert_eq!(sandbox.tree(FOLDER).len(), 0);

    let new_claim = r#"/purpose_claims/0/claim_text = "A member can see their own loans""#;
    assert_eq!(
        objections(&submit(&sandbox, "purpose", new_claim)),
        ["PURPOSE-CHANGED /purpose_claims"]
    );
    let excuse = |quote| {
        format!("{new_claim}\n/changes = {}", json!([{"changed": "PC-001", "quote": quote}]))
    };
    assert_eq!(
        objections(&submit(&sandbox, "purpose", &excuse("Loans are free"))),
        ["PURPOSE-CHANGED /purpose_claims"]
    );
    assert_eq!(
        open_ids(&submit(&sandbox, "purpose", &excuse("members see their own loans"))),
        ["absences@2"]
    );

    // An agent that lists the settled questions again does not make the person repeat themselves.
    let again = format!("{TWO_GAPS}\n/absences/0/related_purpose_claims = [\"PC-002\"]");
    assert_eq!(open_ids(&submit(&sandbox, "absences", &again)), ["architecture"]);
    let absences = &artifact(&sandbox, "ABSENCE_MAP")["absences"];
    assert_eq!(
        [&absences[0]["classification"], &absences[1]["classification"]],
        ["deferrable", "derivable"]
    );
}

#[test]
fn the_person_sets_the_monetization_model_or_excludes_it() {
    const UNKNOWN: &str = "/cri/for_profit = true\n/cri/monetization_model = \"unknown\"";
    let ask = || {
        let sandbox = started();
        submit(&sandbox, "purpose", UNKNOWN);
        assert_eq!(open_ids(&submit(&sandbox, "absences", "")), ["monetization"]);
        assert_eq!(
            artifact(&sandbox, "APPROVAL")["gates_verified"]["phase_1_monetization_gate"],
            false
        );
        sandbox
    };
    let sandbox = ask();
    decide(&sandbox, "monetization subscription", "");
    submit(&sandbox, "purpose", "/cri/monetization_model = \"ads\"");
    assert_eq!(artifact(&sandbox, "PURPOSE")["cri"]["monetization_model"], "subscription");
    assert_eq!(
        objections(&submit(&sandbox, "absences", "")),
        ["ELS-INCOMPLETE /els_categories_addressed/2/status"]
    );

    let sandbox = ask();
    assert_eq!(open_ids(&decide(&sandbox, "monetization exclude", "")), ["architecture"]);
    submit(&sandbox, "architecture", "");
    let second = r#"/challenged_exclusions/1 = {"non_goal_id": "NG-002", "challenge_question": "Can it last?", "exclusion_safe": false, "risk_if_excluded": "No income"}"#;
    assert_eq!(submit(&sandbox, "challenge", second)["outcome"], "approved");
    assert_eq!(
        artifact(&sandbox, "DECISIONS")["decisions"][1]["owner_of_decision"],
        "user_explicit"
    );
    assert!(
        text(&artifact(&sandbox, "APPROVAL")["open_risks"][0]["risk_text"]).contains("No income")
    );
}

#[test]
fn only_a_decide_that_names_it_settles_a_risk_a_constraint_or_a_costly_decision() {
    let sandbox = at("absences");
    submit(
        &sandbox,
        "absences",
        "/els_risks/1/residual_open_risk = true\n/els_risks/2/residual_open_risk = true",
    );
    submit(&sandbox, "architecture", "/constraint_coverage/0/satisfied = false");
    let costly = r#"/decisions/0/reversibility_cost_if_wrong = "high"
        /decisions/0/owner_of_decision = "user_explicit"
        /decisions/0/quote = "Keep the loans in SQLite""#;
    assert_eq!(
        objections(&submit(&sandbox, "challenge", costly)),
        ["UNCHALLENGED /challenged_els_risks"]
    );
    let all = format!(
        "{costly}\n/challenged_els_risks/1 = {}",
        json!({"els_id": "ELS-003", "mitigation_sufficient": false, "challenge_note": "No restore test"})
    );
    assert_eq!(open_ids(&submit(&sandbox, "challenge", &all)), ["MC-001", "ELS-002", "DEC-001"]);
    let gates = &artifact(&sandbox, "APPROVAL")["gates_verified"];
    assert_eq!(
        [&gates["phase_2_els_payment_privacy_gate"], &gates["phase_4_decision_gate"]],
        [false, false]
    );
    let reply = json!({"choice": "accept"}).to_string();
    Run::of(&mut sandbox.command(&format!("submit {RUN} - --request ELS-002")), &reply)
        .expect(2, &["a question for the person"]);
    for id in ["DEC-001", "MC-001"] {
        sandbox.run(&format!("decide {RUN} {id} accept")).expect(3, &[]);
        sandbox.run("preflight gate tool-loans").expect(1, &[]);
    }
    sandbox.run(&format!("decide {RUN} els-002 accept")).expect(0, &["approved"]);
    let decisions = artifact(&sandbox, "DECISIONS");
    let answered: Vec<&str> = decisions["decisions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|record| text(&record["answers"]))
        .collect();
    assert_eq!(answered, ["DEC-001", "ELS-002", "MC-001"]);
    assert_eq!(sandbox.shown(), NONE);
}

#[test]
fn a_mitigation_gates_a_costly_decision_and_a_doubted_one_opens_a_risk() {
    let costly = "/decisions/0/reversibility_cost_if_wrong = \"high\"\n/decisions/0/mitigation_plan = \"Export to CSV each night\"";
    let sandbox = at("challenge");
    assert_eq!(submit(&sandbox, "challenge", costly)["outcome"], "approved");
    assert_eq!(artifact(&sandbox, "CHALLENGE")["open_risks"][0]["related_decision_id"], "DEC-001");

    let sandbox = at("challenge");
    assert_eq!(
        open_ids(&submit(
            &sandbox,
            "challenge",
            "/challenged_els_risks/0/mitigation_sufficient = false"
        )),
        ["ELS-002"]
    );
    assert_eq!(
        open_ids(&decide(&sandbox, "ELS-002 mitigate", "Delete loans on return")),
        ["absences@2"]
    );
    assert_eq!(sandbox.tree(FOLDER).len(), 2);
}

#[test]
fn the_person_can_cancel_while_other_questions_are_open() {
    let sandbox = at("absences");
    submit(&sandbox, "absences", TWO_GAPS);
    sandbox
        .run(&format!("decide {RUN} AB-002 cancel"))
        .expect(1, &["rejected", "cancelled the project at AB-002"]);
    assert_eq!(artifact(&sandbox, "APPROVAL")["allowed_next_step"], "project_cancelled");
}

#[test]
fn a_business_cannot_be_called_free_without_the_persons_word() {
    let sandbox = Sandbox::with_file("idea.md", format!("{IDEA}It is my startup."));
    sandbox.run("preflight idea.md");
    assert_eq!(
        objections(&submit(&sandbox, "purpose", "")),
        ["UNSUPPORTED-QUOTE /cri/monetization_quote"]
    );
    assert_eq!(
        open_ids(&submit(&sandbox, "purpose", "/cri/monetization_quote = \"Loans are free\"")),
        ["absences"]
    );
}

#[test]
fn what_the_person_turned_down_does_not_pass_with_a_flag_flipped() {
    const COSTLY: &str = "/decisions/0/reversibility_cost_if_wrong = \"high\"";
    let sandbox = at("challenge");
    submit(&sandbox, "challenge", COSTLY);
    decide(&sandbox, "DEC-001 change", "Use PostgreSQL");
    submit(&sandbox, "architecture", "");
    assert_eq!(
        objections(&submit(&sandbox, "challenge", "")),
        ["UNGATED-DECISION /decisions/0/decision_statement"]
    );

    let sandbox = at("challenge");
    let again = |absences: &str, challenge: &str| {
        submit(&sandbox, "absences", absences);
        submit(&sandbox, "architecture", "");
        submit(&sandbox, "challenge", challenge)
    };
    submit(&sandbox, "challenge", "/challenged_els_risks/0/mitigation_sufficient = false");
    decide(&sandbox, "ELS-002 mitigate", "Delete loans on return");
    assert_eq!(open_ids(&again("", COSTLY)), ["ELS-002@2", "DEC-001"]);
    decide(&sandbox, "ELS-002 accept", "");
    decide(&sandbox, "DEC-001 accept", "");
    assert_eq!(artifact(&sandbox, "APPROVAL")["status"], "approved");
}

#[test]
fn an_acceptance_lasts_only_while_the_mitigation_is_the_one_that_was_shown() {
    let sandbox = at("absences");
    let round = |mitigation: &str| {
        submit(
            &sandbox,
            "absences",
            &format!(
                "/els_risks/1/residual_open_risk = true\n/els_risks/1/mitigation = \"{mitigation}\""
            ),
        );
        submit(&sandbox, "architecture", "/constraint_coverage/0/satisfied = false");
        submit(&sandbox, "challenge", "")
    };
    round("Delete loans on return");
    decide(&sandbox, "ELS-002 accept", "");
    decide(&sandbox, "MC-001 change", "Drop the reports");
    submit(&sandbox, "purpose", "");
    assert_eq!(open_ids(&round("Keep them for ever")), ["MC-001@2", "ELS-002@2"]);
}

#[test]
fn a_contradiction_that_the_person_lets_stand_rejects_at_once() {
    let sandbox = started();
    submit(
        &sandbox,
        "purpose",
        r#"/contradictions = [{"first_quote": "Loans are free", "second_quote": "our own server", "explanation": "It costs money.", "reconciliation": ""}]"#,
    );
    sandbox
        .run(&format!("decide {RUN} CX-001 neither"))
        .expect(1, &["lets the contradiction CX-001 stand"]);
}
