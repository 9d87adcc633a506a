//! `next`, `submit`, `decide` and `status`.

use std::process::Stdio;

use serde_json::Value;

use crate::preflight_fixture::*;
use crate::sandbox::*;

fn send(sandbox: &Sandbox, flags: &str, text: &str) -> Run {
    Run::of(&mut sandbox.command(&format!("submit {RUN} - --format json {flags}")), text)
}

#[test]
fn every_answer_schema_is_one_that_model_apis_accept() {
    fn check(schema: &Value) {
        let allowed = [
            "type",
            "description",
            "enum",
            "items",
            "properties",
            "required",
            "additionalProperties",
        ];
        assert!(
            schema.as_object().unwrap().keys().all(|key| allowed.contains(&key.as_str())),
            "{schema}"
        );
        match text(&schema["type"]) {
            "object" => {
                let fields = schema["properties"].as_object().unwrap();
                assert_eq!(
                    (&schema["required"], &schema["additionalProperties"]),
                    (&fields.keys().cloned().collect(), &false.into())
                );
                fields.values().for_each(check);
            }
            "array" => check(&schema["items"]),
            _ => {}
        }
    }
    STEPS
        .iter()
        .for_each(|step| check(&Sandbox::new().run(&format!("schema answer-{step}")).json()));
}

#[test]
fn three_refusals_go_to_the_person_who_guides_or_abandons() {
    let sandbox = started();
    let refuse = |round: usize| {
        let answers = [
            "I cannot".to_owned(),
            "{\"purpose_claims\": [".into(),
            format!("{{\"try\": {round}}}"),
        ];
        answers.map(|answer| send(&sandbox, "", &answer).json())
    };
    let [first, second, third] = refuse(1);
    assert_eq!(first["requests"][0]["context"]["previous_answer"], "I cannot");
    assert!(text(&second["requests"][0]["findings"][0]["message"]).contains("cut off"));
    assert_eq!(
        (open_ids(&third), text(&third["requests"][0]["for"])),
        (vec!["purpose-help"], "human")
    );
    sandbox.run(&format!("decide {RUN} purpose-help guide")).expect(2, &["needs a detail"]);
    sandbox
        .run_with(&format!("decide {RUN} purpose-help guide --detail"), &["- Send JSON"])
        .expect(3, &["purpose@4", "- Send JSON"]);
    sandbox.run(&format!("decide {RUN} purpose@4 accept")).expect(2, &["for an agent"]);
    refuse(2);
    sandbox.run(&format!("decide {RUN} purpose-help@2 abandon")).expect(1, &["abandoned"]);
    assert_eq!(sandbox.json(&format!("status {RUN}"))["status"], "stopped");
    send(&sandbox, "", &answer("purpose").to_string()).expect(2, &["the run has ended"]);
}

#[test]
fn a_repeat_is_harmless_and_a_stale_or_huge_answer_costs_no_attempt() {
    let sandbox = started();
    let chatty = format!(
        "Here {{it}} is, like {{\"a\": 1}}:\r\n```json\r\n{:#}\r\n```\r\nDone.",
        answer("purpose")
    )
    .replace("\"none\"", "\"None\"");
    assert_eq!(open_ids(&send(&sandbox, "", &format!("\u{feff}{chatty}")).json()), ["absences"]);
    let journal = sandbox.read(JOURNAL);
    send(&sandbox, "", &chatty).expect(3, &["on record already"]);
    send(&sandbox, "--request purpose", &chatty).expect(3, &["on record already"]);
    let other = edited(answer("purpose"), "/provisional_scope = [\"Fines\"]").to_string();
    send(&sandbox, "", &other).expect(2, &["`purpose` is stale", "open now: absences"]);
    send(&sandbox, "--request purpose", &other).expect(2, &["`purpose` is stale"]);
    send(&sandbox, "--request challenge", &other).expect(2, &["no open request"]);
    send(&sandbox, "", "\n").expect(2, &["the answer is empty"]);
    sandbox.write("big.json", format!("{{\"a\": \"{}\"}}", "x".repeat(20 << 20)));
    sandbox
        .run(&format!("submit {RUN} big.json"))
        .expect(2, &["big.json: larger than the limit of 16 MiB"]);
    sandbox.run(&format!("next {RUN}")).expect(3, &["Request absences"]);
    sandbox.run(&format!("status {RUN}")).expect(3, &["waiting for an agent"]);
    assert_eq!(sandbox.read(JOURNAL), journal);
    for depth in [100, 127, 100_000] {
        let deep = format!("{}1{}", "{\"a\":".repeat(depth), "}".repeat(depth));
        send(sandbox.write(JOURNAL, &journal), "", &deep).expect(3, &["not JSON"]);
    }
    assert_eq!(open_ids(&submit(&sandbox, "absences", "")), ["architecture"]);
}

#[test]
fn of_two_racing_submits_one_wins() {
    for round in 0..10 {
        let sandbox = started();
        let flags = ["", "--request purpose"][round % 2];
        let racers = ["a", "b"].map(|name| {
            sandbox.write(
                name,
                edited(answer("purpose"), &format!("/provisional_scope = [\"{name}\"]"))
                    .to_string(),
            );
            sandbox.command(&format!("submit {RUN} {name} {flags}"))
        });
        let children = racers
            .map(|mut racer| racer.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        let codes = children.map(|mut child| child.wait().unwrap().code().unwrap());
        assert!(codes == [3, 2] || codes == [2, 3], "{codes:?}");
        assert_eq!(
            artifact(&sandbox, "PURPOSE")["provisional_scope"][0],
            if codes[0] == 3 { "a" } else { "b" }
        );
        assert_eq!(open_ids(&sandbox.json(&format!("next {RUN}"))), ["absences"]);
    }
}

#[test]
fn a_damaged_or_newer_journal_is_named_with_its_line() {
    let sandbox = at("absences");
    let journal = sandbox.read(JOURNAL);
    sandbox
        .write(JOURNAL, journal.replacen("\n{", "\n{{", 1))
        .run(&format!("next {RUN}"))
        .expect(2, &[&format!("{JOURNAL}:2: this line is damaged")]);
    sandbox
        .write(JOURNAL, journal.replacen("\"version\":1", "\"version\":2", 1))
        .run("status")
        .expect(2, &["newer gatewright"]);
    sandbox.write(JOURNAL, format!("\u{feff}{}", journal.replace('\n', "\r\n")));
    assert_eq!(open_ids(&submit(&sandbox, "absences", "")), ["architecture"]);
}

#[test]
fn a_journal_of_version_1_opens_finished_or_waiting() {
    let journal = include_str!("../data/release-1/journal-v1.jsonl");
    Sandbox::with_file(JOURNAL, journal)
        .run(&format!("status {RUN}"))
        .expect(0, &["approved", "tool-library-desk"]);
    let decided = journal.find(r#""type":"result","id":"ELS-002""#).unwrap();
    let sandbox = Sandbox::with_file(JOURNAL, &journal[..decided]);
    assert_eq!(open_ids(&sandbox.json(&format!("next {RUN}"))), ["ELS-002"]);
    sandbox.run(&format!("decide {RUN} ELS-002 accept")).expect(0, &["Acceptance criteria: 13"]);
    sandbox.run("preflight gate tool-library-desk").expect(0, &[]);
}

#[test]
fn replay_reruns_no_gate() {
    // As if the answer had been accepted under laxer rules.
    let sandbox = at("absences");
    sandbox.write(JOURNAL, sandbox.read(JOURNAL).replace("Volunteers at a tool library", "users"));
    let state = sandbox.json(&format!("next {RUN}"));
    assert_eq!((open_ids(&state), objections(&state)), (vec!["absences"], vec![]));
    ["absences", "architecture"].iter().for_each(|step| _ = submit(&sandbox, step, ""));
    submit_to(&sandbox, RUN, &answer("challenge")).expect(1, &["PREFLIGHT-VAGUE-CUSTOMER"]);
}

#[cfg(unix)]
#[test]
fn a_question_is_asked_at_the_terminal_and_the_journal_says_so() {
    use std::io::{Read, Write};

    let sandbox = at("challenge");
    submit(&sandbox, "challenge", "/decisions/0/reversibility_cost_if_wrong = \"high\"");
    let (mut master, terminal) = pseudo_terminal();
    let mut child = sandbox
        .command(&format!("next {RUN}"))
        .stdin(terminal())
        .stdout(terminal())
        .stderr(terminal())
        .spawn()
        .unwrap();
    master.write_all(b"yes\nAccept I know SQLite\n").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0));
    let mut shown = vec![0; 4096];
    let length = master.read(&mut shown).unwrap();
    assert!(String::from_utf8_lossy(&shown[..length]).contains("Is it your decision?"));
    assert!(
        sandbox
            .read(JOURNAL)
            .contains(r#""choice":"accept","detail":"I know SQLite","via":"terminal""#)
    );
}
