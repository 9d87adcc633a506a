//! `check` on preflights that another tool wrote.

use crate::preflight_fixture::*;
use crate::sandbox::*;

/// The findings of `medium` and above after edits of the form "FILE /pointer = JSON".
fn findings_after(edits: &[&str]) -> Vec<String> {
    let sandbox = Sandbox::new();
    write_foreign(&sandbox, "idea");
    for (name, edit) in edits.iter().map(|edit| edit.split_once(' ').unwrap()) {
        edit_file(&sandbox, &format!("idea/PREFLIGHT_{name}.json"), edit);
    }
    let brief = |finding: &serde_json::Value| {
        format!("{} {}", text(&finding["severity"]), &text(&finding["rule"])["PREFLIGHT-".len()..])
    };
    sandbox.findings("--min-severity medium").iter().map(brief).collect()
}

const OPEN_RISK: &str = "ABSENCE_MAP /els_risks/1/residual_open_risk = true";
const EXPLICIT: &str = "DECISIONS /decisions/0/owner_of_decision = \"user_explicit\"";
const COSTLY: &str = "DECISIONS /decisions/0/reversibility_cost_if_wrong = \"high\"";

#[test]
fn an_approval_that_its_artifacts_do_not_support_is_an_error_at_the_cause() {
    let sandbox = Sandbox::with_file(".gitignore", "v2/.buildr/\n");
    write_foreign(&sandbox, "v2/.buildr/preflight/idea");
    sandbox.run("check").expect(0, &["1 preflight (15 files): no findings."]);
    sandbox.run("preflight gate v2/.buildr/preflight/idea").expect(1, &["it has no seal"]);
    let file = "v2/.buildr/preflight/idea/PREFLIGHT_ABSENCE_MAP.json";
    edit_file(&sandbox, file, OPEN_RISK.split_once(' ').unwrap().1);
    let finding = sandbox.finding("PREFLIGHT");
    let line = sandbox
        .read(file)
        .lines()
        .position(|line| line.contains("\"residual_open_risk\": true"))
        .unwrap()
        + 1;
    assert_eq!((text(&finding["path"]), &finding["line"]), (file, &line.into()));
    assert!(text(&finding["related"][0]["path"]).ends_with("PREFLIGHT_APPROVAL.json"));
    sandbox
        .write("gatewright.toml", "exclude = [\"v2\"]\n")
        .run("check")
        .expect(0, &["Nothing to check"]);
}

#[test]
fn the_bare_formats_own_ways_through_a_gate_are_known() {
    let statement = |text: &str| format!("DECISIONS /decisions/0/decision_statement = \"{text}\"");
    assert_eq!(
        findings_after(&[OPEN_RISK, EXPLICIT, &statement("The owner accepts ELS-002")]),
        ["medium UNVERIFIED-CLAIM"]
    );
    assert_eq!(
        findings_after(&[OPEN_RISK, EXPLICIT, &statement("The owner accepts keeping history")]),
        ["medium UNACCEPTED-RISK", "medium UNVERIFIED-CLAIM"]
    );
    assert_eq!(
        findings_after(&[OPEN_RISK, EXPLICIT, &statement("The site is written in Go")]),
        ["error UNACCEPTED-RISK", "medium UNVERIFIED-CLAIM"]
    );
    let unknown = r#"ABSENCE_MAP /known_unknowns/0 = {"unknown_text": "Whether DEC-001 scales", "impact_if_materialized": "A migration", "mitigation_plan": "Measure in week one"}"#;
    let risk = r#"CHALLENGE /open_risks/0 = {"risk_text": "Lock-in", "severity": "high", "mitigation_plan": "Nightly export", "related_decision_id": "DEC-001"}"#;
    assert_eq!(findings_after(&[COSTLY, unknown]), NONE);
    assert_eq!(findings_after(&[COSTLY, risk]), NONE);
    assert_eq!(
        findings_after(&[COSTLY, &risk.replace("Nightly export", "TBD")]),
        ["error UNGATED-DECISION"]
    );
    let excluded = [
        "PURPOSE /cri/monetization_model = \"unknown\"",
        "APPROVAL /non_goals/1 = \"Monetization\"",
        EXPLICIT,
        &statement("Monetization is left for later"),
    ];
    assert_eq!(findings_after(&excluded), ["medium UNVERIFIED-CLAIM"]);
    assert_eq!(findings_after(&excluded[..2]), ["error UNKNOWN-MONETIZATION"]);
}

#[test]
fn each_fault_of_an_approval_file_is_found() {
    for edit in [
        "APPROVAL /approval_basis = []",
        "APPROVAL /approval_basis = [\"Approved pending a word with legal\"]",
        "APPROVAL /allowed_next_step = \"rerun_preflight\"",
        "APPROVAL /required_missing_inputs = [\"The budget\"]",
        "ARCHITECTURE /status = \"rejected\"",
        "PURPOSE /status = \"insufficient_information\"",
    ] {
        assert_eq!(findings_after(&[edit]), ["error UNSUPPORTED-STATUS"], "{edit}");
    }
    assert_eq!(
        findings_after(&["APPROVAL /minimal_inevitable_set/1 = \"COMP-007 Chat\""]),
        ["error UNKNOWN-REFERENCE"]
    );
    assert_eq!(findings_after(&["APPROVAL /status = \"maybe\""]), ["error INVALID"]);
    assert_eq!(findings_after(&["ACCEPTANCE /computed_minimum = 2"]), ["error TOO-FEW-CRITERIA"]);
    assert_eq!(findings_after(&["PURPOSE /cri = -"]), ["error INVALID"]);
}

#[test]
fn plain_words_that_only_look_like_faults_pass() {
    let criterion = |text: &str| {
        format!("ACCEPTANCE /acceptance_criteria/0/criterion_text = {}", serde_json::json!(text))
    };
    for text in [
        "A Professional plan looks up 3 loans",
        "The page shows \"Looks good!\" after saving",
        "The feels-like temperature is stored",
        "借りた人の名前が表示されること",
        "Sign-in works",
    ] {
        assert_eq!(findings_after(&[&criterion(text)]), NONE, "{text}");
    }
    let edits = [
        "PURPOSE /cri/target_customer_or_user_class = \"Users of the town's tool library\"",
        "PURPOSE /cri/primary_user_job_to_be_done = \"Tell Dr. Lee, in the U.S. Virgin Islands, who has a 2.5 kg drill.\"",
        "PURPOSE /provisional_scope = null",
        "PURPOSE /reviewed_by = {\"name\": 3}",
        "ARCHITECTURE /minimal_inevitable_set/0/justification = \"It stores loans; a member's phone is optional\"",
        "APPROVAL /minimal_inevitable_set/0 = \"COMP-001: the register\"",
        "APPROVAL /approval_basis/1 = \"Nothing is pending review\"",
    ];
    assert_eq!(findings_after(&edits), NONE);
}

#[test]
fn an_honest_stop_and_an_audit_copy_are_no_faults_and_a_broken_file_is_one() {
    let sandbox = Sandbox::new();
    write_foreign(&sandbox, "idea");
    let kept = ["PREFLIGHT_APPROVAL.json", "PREFLIGHT_DECISIONS.json", "PREFLIGHT_ACCEPTANCE.json"];
    kept.iter().for_each(|name| {
        _ = sandbox.write(&format!("audit/{name}"), sandbox.read(&format!("idea/{name}")))
    });
    let stop = r#"{"status": "insufficient_information", "purpose_claims": [], "required_missing_inputs": ["Who is it for?"]}"#;
    sandbox
        .write("stopped/preflight_purpose.json", stop)
        .write("stopped/PREFLIGHT_PURPOSE.md", "# Too vague");
    sandbox.write("docs/PREFLIGHT_DECISIONS.md", "# Before take-off");
    sandbox.run("check").expect(0, &["Checked 3 preflights", "no findings."]);
    sandbox
        .write("idea/PREFLIGHT_CHALLENGE.json", "{\n\"open_risks\": [,]}")
        .write("idea/PREFLIGHT_DECISIONS.json", "[]");
    assert_eq!(sandbox.brief(""), ["error PREFLIGHT-INVALID 2", "error PREFLIGHT-INVALID 1"]);
    edit_file(
        &sandbox,
        "audit/PREFLIGHT_APPROVAL.json",
        "/meta/generator = \"gatewright\"\n/meta/format_version = 2",
    );
    sandbox.run("check audit").expect(2, &["format version 2 is from a newer gatewright"]);
}

proptest::proptest! {
    #![proptest_config(seeded(60))]
    #[test]
    fn no_value_in_any_field_crashes_check(file in 0..7usize, line in 0..200usize, value in r#"null|true|-1|1e99|""|"\\u0000é"|\[\]|\{\}|\[\[1\]\]"#) {
        let sandbox = Sandbox::new();
        write_foreign(&sandbox, "idea");
        let name = sandbox.tree("idea").into_keys().filter(|name| name.ends_with(".json")).nth(file).unwrap();
        let mut lines: Vec<String> = sandbox.read(&format!("idea/{name}")).lines().map(String::from).collect();
        let scalars: Vec<usize> = (0..lines.len()).filter(|&at| lines[at].contains("\": ") && !lines[at].ends_with(['[', '{'])).collect();
        let changed = &mut lines[scalars[line % scalars.len()]];
        *changed = format!("{}\": {value}{}", changed.split_once("\": ").unwrap().0, if changed.ends_with(',') { "," } else { "" });
        let run = sandbox.write(&format!("idea/{name}"), lines.join("\n")).run("check --format json");
        assert!(run.code <= 1 && run.json()["inventory"]["preflights"] == 1);
    }
}
