//! `init --hooks`.

use serde_json::{Value, json};

use crate::sandbox::*;

const GEMINI: &str = ".gemini/settings.json";

#[test]
fn each_host_gets_hooks_in_its_own_shape_and_only_once() {
    let sandbox = Sandbox::new();
    let line = "init --host claude,codex,cursor,gemini,copilot --hooks";
    sandbox.run(line).expect(0, &["Wrote .codex/hooks.json", "/hooks.\n", "no hook for copilot"]);
    let read = |file| serde_json::from_str::<Value>(&sandbox.read(file)).unwrap();
    for (host, file, edit, matcher, stop) in [
        ("claude", ".claude/settings.json", "PostToolUse", "Edit|Write", "Stop"),
        ("codex", ".codex/hooks.json", "PostToolUse", "apply_patch", "Stop"),
        ("gemini", GEMINI, "AfterTool", "write_file|replace", "AfterAgent"),
    ] {
        let hooks = json!([{"type": "command", "command": format!("gatewright hook {host}")}]);
        let events = json!({
            "SessionStart": [{"hooks": hooks}],
            edit: [{"matcher": matcher, "hooks": hooks}],
            stop: [{"hooks": hooks}],
        });
        assert_eq!(sandbox.read(file), format!("{:#}\n", json!({"hooks": events})));
    }
    let command = "gatewright hook cursor";
    let events = json!({
        "sessionStart": [{"command": command}],
        "postToolUse": [{"matcher": "Write", "command": command}],
        "stop": [{"command": command}],
    });
    assert_eq!(read(".cursor/hooks.json"), json!({"version": 1, "hooks": events}));

    let before = sandbox.tree(".");
    sandbox.run(line).expect(0, &[".cursor/hooks.json is up to date"]);
    assert_eq!(sandbox.tree("."), before);
    sandbox.run("init --hooks").expect(2, &["--host"]);
}

#[test]
fn every_byte_of_the_users_settings_stays() {
    let theirs = r#"{"hooks": [{"type": "command", "command": "make lint"}]}"#;
    for (old, kept) in [
        (format!("{{\n\t\"z\": 1.50, // mine\n\t\"hooks\": {{\n\t\t\"AfterAgent\": [\n\t\t\t{theirs} // lint, too\n\t\t]\n\t}}\n}}"), "]}, // lint, too\n\t\t\t{\n\t\t\t\t\"hooks\""),
        ("\u{feff}{\r\n    \"thème\": \"é\", /* } */\r\n}\r\n".into(), "/* } */\r\n    \"hooks\": {\r\n"),
        (format!(r#"{{"hooks":{{"AfterTool":[],"AfterAgent":[{theirs}]}},"a":1}}"#), r#"},"a":1}"#),
        (r#"{"hooks": {"AfterAgent": [{"hooks": [{"command": "/opt/gatewright hook gemini"}]}]}}"#.into(), "/opt/"),
    ] {
        let sandbox = Sandbox::with_file(GEMINI, &old);
        sandbox.run("init --host gemini --hooks").expect(0, &["Wrote .gemini/settings.json"]);
        let new = sandbox.read(GEMINI);
        let mut rest = new.chars();
        assert!(old.chars().all(|letter| rest.any(|other| other == letter)), "{new}");
        assert!(new.contains(kept), "{new}");
        assert_eq!(new.matches("gatewright hook gemini").count(), 3, "{new}");
        sandbox.run("init --host gemini --hooks").expect(0, &["settings.json is up to date"]);
    }
}

#[test]
fn settings_that_cannot_be_understood_are_left_alone() {
    for (old, cause) in [
        ("{\n\"hooks\": {", "not valid JSON (line 2"),
        ("[]", "no JSON object"),
        (r#"{"hooks": []}"#, "`hooks` is no object"),
        (r#"{"hooks": {"AfterAgent": {}}}"#, "`hooks.AfterAgent` is no list"),
    ] {
        let sandbox = Sandbox::with_file(GEMINI, old);
        sandbox.run("init --host gemini --hooks").expect(2, &[GEMINI, cause]);
        assert_eq!(sandbox.read(GEMINI), old);
    }
}
