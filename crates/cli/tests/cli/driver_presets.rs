//! What the presets permit and read under `run`, against stand-ins.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::run_fixture::*;
use crate::sandbox::*;

/// Runs the plan with `script` standing in for the agent `name`, which then prints `output`.
fn build(sandbox: &Sandbox, name: &str, script: &str, output: &str) -> Run {
    let program = sandbox.outside(&format!("bin/{name}"));
    sandbox
        .write(&sandbox.outside("output"), output)
        .write(&program, format!("#!/bin/sh\n{script}\ncat \"$OUT/output\"\n"));
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = sandbox.command(&format!("run plan.json --agent {name} --format json"));
    command.env("PATH", sandbox.outside("bin") + ":/usr/bin:/bin").env("OUT", sandbox.outside(""));
    Run::of(command.env("XDG_CONFIG_HOME", sandbox.outside("config")), "")
}

fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

#[test]
fn an_agent_may_run_the_projects_checks_whose_text_is_never_a_permission() {
    let config = r#"[commands]
test = "test -d src && echo 'ran: *), Bash(*'"
"#;
    let script = format!(
        r#"{HONEST}; cat > "$OUT/brief"; echo "$* $OPENCODE_CONFIG_CONTENT" > "$OUT/permits"
        cd /; {{ gatewright-test extra; gatewright-lint; }} > "$OUT/checks" 2>&1"#
    );
    for (name, permits) in [
        ("claude", "--allowedTools Bash(gatewright-test) Bash(gatewright-lint) --"),
        ("gemini", "--allowed-tools run_shell_command(gatewright-test),"),
        ("opencode", r#"{"action": "shell", "resource": "*", "effect": "deny"}"#),
    ] {
        let sandbox = project(&[task("1", &[])], config);
        build(&sandbox, name, &script, "{}").expect(0, &[]);
        let given = sandbox.read_outside("permits");
        assert!(
            given.contains(permits) && !given.contains("ran:") && !given.contains("--auto"),
            "{given}"
        );
        assert_eq!(
            sandbox.read_outside("checks"),
            "ran: *), Bash(*\nThis project has no lint command.\n"
        );
        let brief = sandbox.read_outside("brief");
        assert!(brief.contains("`gatewright-test`") && !brief.contains("gatewright-lint"));
    }
}

#[test]
fn each_task_has_the_tokens_and_cost_that_its_agent_reports() {
    let result = json!({"type": "result", "is_error": false, "result": "Done {", "total_cost_usd": 0.25,
        "usage": {"input_tokens": 3, "cache_read_input_tokens": 4, "output_tokens": 9}});
    let talk = |size| json!({"type": "assistant", "message": {"text": "x".repeat(size)}});
    let step = |input, output| {
        let tokens = json!({"input": input, "output": output, "reasoning": 1, "cache": {"read": 1, "write": 0}});
        json!({"type": "step_finish", "part": {"cost": 0.125, "tokens": tokens}})
    };
    let model =
        |prompt| json!({"tokens": {"prompt": prompt, "candidates": 3, "thoughts": prompt - 2}});
    let cases = [
        ("claude", result.to_string(), Some(0.25)),
        ("claude", json!([talk(900), result, {"type": "system"}]).to_string(), Some(0.25)),
        // More than is kept of an agent's output.
        ("claude", json!([talk(3 << 20), result]).to_string(), Some(0.25)),
        (
            "codex",
            lines(&[
                json!({"type": "turn.completed", "usage": {"input_tokens": 7, "cached_input_tokens": 5, "output_tokens": 9}}),
            ]),
            None,
        ),
        (
            "gemini",
            json!({"response": "Done", "stats": {"models": {"a": model(3), "b": model(4)}}})
                .to_string(),
            None,
        ),
        ("opencode", lines(&[step(2, 3), step(3, 4)]), Some(0.25)),
    ];
    for (name, output, cost) in cases {
        let sandbox = project(&[task("1", &[]), task("2", &[])], "");
        let state = build(&sandbox, name, HONEST, &output).json();
        let spent = &of(&state, "2")["spent"];
        assert_eq!(
            (&spent["input_tokens"], &spent["output_tokens"]),
            (&json!(7), &json!(9)),
            "{name}"
        );
        assert_eq!(spent.get("cost_usd"), cost.map(Value::from).as_ref(), "{name}");
        assert_eq!(state["spent"]["cost_usd"].as_f64(), cost.map(|cost| cost * 2.0));
        assert!(spent["seconds"].as_f64().unwrap() > 0.0);
        let price = if cost.is_some() { ", $0.25\n" } else { "\n" };
        sandbox
            .run("status run-1")
            .expect(0, &["spent: 1 call, ", &format!(" s, 7 tokens in, 9 out{price}")]);
    }
}

#[test]
fn a_failure_that_a_preset_reports_makes_the_run_wait() {
    let error = json!({"message": "Please log in"});
    let cases = [
        ("claude", "", json!([{"type": "system"}, {"type": "result", "is_error": true, "result": "Please log in"}]).to_string()),
        ("claude", "echo Please log in; exit 1", String::new()),
        ("codex", "", lines(&[json!({"type": "turn.failed", "error": error})])),
        ("gemini", "", json!({"error": error}).to_string()),
        ("opencode", "", lines(&[json!({"type": "error", "error": error})])),
    ];
    for (name, script, output) in cases {
        build(&project(&[task("1", &[])], ""), name, script, &output)
            .expect(3, &["changed nothing: Please log in"]);
    }
}

#[test]
fn a_users_own_preset_is_run_as_it_is_written() {
    let sandbox = project(&[task("1", &[])], "[commands]\ntest = \"true\"\n");
    sandbox.write(
        "../config/gatewright/config.toml",
        "version = 1\n[presets.claude]\ncommand = ['claude']\nbuild = ['claude', 'go']\nanswer = ['/said']\noutput_tokens = ['/used']\n",
    );
    let script = format!(r#"{HONEST}; echo "$*" > "$OUT/flags"; cat > "$OUT/brief""#);
    let run = build(&sandbox, "claude", &script, r#"{"said": "Done", "used": 5}"#);
    assert_eq!((run.code, &run.json()["spent"]["output_tokens"]), (0, &json!(5)));
    assert_eq!(sandbox.read_outside("flags"), "go\n");
    assert!(!sandbox.read_outside("brief").contains("gatewright-test"));
}
