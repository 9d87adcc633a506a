//! `init --host`.

use crate::sandbox::*;

#[test]
fn our_skills_install_for_each_host_and_pass_the_strict_check() {
    for (host, folder) in [
        ("claude", ".claude"),
        ("codex", ".agents"),
        ("cursor", ".cursor"),
        ("gemini", ".gemini"),
        ("copilot", ".github"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("init --host {host}")).expect(
            0,
            &[
                "Wrote gatewright.toml",
                &format!("Wrote {folder}/skills/gatewright-preflight/SKILL.md"),
            ],
        );
        let report = sandbox.json("check --strict");
        assert_eq!(report["findings"], serde_json::json!([]));
        assert!(number(&report["inventory"]["skills"]) > 0);
    }
}

#[test]
fn a_second_install_keeps_the_config_and_the_users_edits() {
    let (sandbox, skill) = (
        Sandbox::with_file("gatewright.toml", "# mine\n"),
        ".claude/skills/gatewright-preflight/SKILL.md",
    );
    sandbox.run("init --host claude").expect(0, &[]);
    sandbox
        .write(skill, sandbox.read(skill).replace('\n', "\r\n"))
        .run("init --host claude,codex")
        .expect(0, &["is up to date", "Wrote .agents"]);
    let edited = sandbox.read(skill) + "Answer in Dutch.\n";
    sandbox.write(skill, &edited).run("init --host claude").expect(2, &["has been edited"]);
    assert_eq!([sandbox.read(skill), sandbox.read("gatewright.toml")], [edited, "# mine\n".into()]);
}
