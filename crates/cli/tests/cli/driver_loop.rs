//! What the one driving loop does for every workflow: calls together, limits, and waiting.

use serde_json::{Value, json};

use crate::preflight_fixture::{RUN, scripted_agent, started};
use crate::refine_fixture;
use crate::run_fixture::*;
use crate::sandbox::*;

const REFINE: &str = "refine skills/demo";
const NO_FINDINGS: &str = r#"echo '{"findings": []}'"#;
const AT_LIMIT: &str = r#"echo >> "$OUT/calls"; echo "Usage limit reached" >&2; exit 1"#;

/// Fails its first two calls, and then is `script`.
fn recovering(script: &str) -> String {
    format!(r#"[ "$(cat "$OUT/calls" | wc -l)" -ge 2 ] || {{ {AT_LIMIT}; }}; {script}"#)
}

#[test]
fn the_two_assessors_run_together() {
    let meet = format!(
        r#"echo >> "$OUT/here"; until [ $(wc -l < "$OUT/here") -ge 2 ]; do sleep 0.01; done; {NO_FINDINGS}"#
    );
    let run = refine_fixture::project("").build(&format!("{REFINE} --timeout 30"), &meet);
    assert_eq!((run.code, &run.json()["spent"]["calls"]), (0, &json!(2)), "{}", run.stderr);
}

#[test]
fn limits_hold_for_calls_that_are_open_together() {
    let sandbox = refine_fixture::project("");
    let script = format!(r#"echo >> "$OUT/calls"; {NO_FINDINGS}"#);
    sandbox.build(&format!("{REFINE} --max-calls 1"), &script).expect(3, &["limit of 1 calls"]);
    assert_eq!(sandbox.read_outside("calls"), "\n");

    let sandbox = refine_fixture::project("");
    for _ in 0..2 {
        let run = sandbox.build(&format!("{REFINE} --max-time 1"), "sleep 600");
        run.expect(3, &["limit of 1 s"]);
        assert_eq!(run.json()["spent"]["calls"], 2);
    }
    let journal = sandbox.read(".gatewright/runs/refine-1/journal.jsonl");
    let records = journal.lines().map(|line| line.parse::<Value>().unwrap());
    let of_calls: f64 = records.filter_map(|record| record["call"]["seconds"].as_f64()).sum();
    let of_run = sandbox.json("status refine-1")["spent"]["seconds"].as_f64().unwrap();
    assert!(of_run < of_calls, "time that two calls share counts once");
}

#[test]
fn the_limit_on_time_stops_a_builder_and_costs_it_no_attempt() {
    let sandbox = project(&[task("1", &[]), task("2", &[])], "");
    let run = sandbox.build("run plan.json --max-time 1", &format!("{HONEST}; sleep 600"));
    run.expect(3, &["limit of 1 s"]);
    let state = sandbox.build("next run-1", HONEST).json();
    assert_eq!([fate(&state, "1"), fate(&state, "2")], ["done 1", "done 1"]);
}

#[test]
fn another_process_can_answer_while_a_call_runs() {
    let sandbox = started();
    let (agent, program) = (scripted_agent(&sandbox), env!("CARGO_BIN_EXE_gatewright"));
    let script = format!("({agent}) | '{program}' submit {RUN} - > /dev/null; echo '{{}}'");
    sandbox
        .build(&format!("next {RUN} --max-calls 1 --timeout 30"), &script)
        .expect(3, &["purpose: answered by another"]);
}

#[test]
fn an_agent_that_fails_and_changes_nothing_costs_no_attempt() {
    let sandbox = project(&[task("1", &[]), task("2", &[]), task("3", &[])], "");
    let key = format!("ghp_{}", random_characters(36));
    for (line, calls) in [("run plan.json --jobs 1", 1), ("next run-1", 2), ("next run-1", 3)] {
        let run = sandbox.build(line, &format!("echo {key}; {AT_LIMIT}"));
        run.expect(3, &["Usage limit reached", "gatewright next run-1", "--wait"]);
        assert!(!(run.stdout + &run.stderr).contains(&key));
        assert_eq!(sandbox.read_outside("calls").len(), calls);
    }
    let state = sandbox.build("next run-1", HONEST).json();
    assert_eq!(["1", "2", "3"].map(|id| fate(&state, id)), ["done 1"; 3]);
    assert_eq!(of(&state, "1")["spent"]["calls"], 4);
}

#[test]
fn what_an_earlier_attempt_left_is_no_change_by_the_next() {
    let sandbox = project(&[task("1", &[])], "");
    // The first attempt is refused, and the second is cut short.
    let script =
        format!("{HONEST}; [ $GATEWRIGHT_ATTEMPT = 1 ] && exit 1; kill -INT $PPID; sleep 600");
    sandbox.build("run plan.json", &script).expect(2, &["interrupted"]);
    sandbox.build("next run-1", AT_LIMIT).expect(3, &["Usage limit reached"]);
    assert_eq!(fate(&sandbox.build("next run-1", HONEST).json(), "1"), "done 2");
}

#[test]
fn waiting_tries_again_by_itself_in_any_workflow() {
    let sandbox = project(&[task("1", &[])], "");
    let run = sandbox.build("run plan.json --wait", &recovering(HONEST));
    run.expect(0, &["Usage limit reached; trying again in 0.", "trying again in 1."]);
    assert_eq!(fate(&run.json(), "1"), "done 1");

    let sandbox = started();
    let script = recovering(scripted_agent(&sandbox));
    sandbox.build(&format!("next {RUN}"), &script).expect(2, &["Usage limit reached", "--wait"]);
    sandbox.write("../config/gatewright/config.toml", "version = 1\n[driver]\nwait = true\n");
    let mut command = sandbox.agent_command(&format!("next {RUN}"), &script);
    Run::of(command.env("XDG_CONFIG_HOME", sandbox.outside("config")), "").expect(0, &["approved"]);
}

#[test]
fn waiting_ends_at_the_limit_and_is_not_for_a_missing_program() {
    project(&[task("1", &[])], "")
        .build("run plan.json --wait --max-time 1", AT_LIMIT)
        .expect(3, &["Usage limit reached", "limit of 1 s"]);
    started().build(&format!("next {RUN} --wait"), "no-such-agent").expect(2, &["code 127"]);
}
