use crate::sandbox::*;

#[test]
fn mistakes_name_the_file_line_and_cause() {
    let mistakes = [
        (
            "\n[quality]\nskill_token_warnng = 5",
            "gatewright.toml:3: unknown key `skill_token_warnng`",
            "did you mean `skill_token_warning`?",
        ),
        ("fail_on = 'hihg'", "unknown value `hihg`", "did you mean `high`?"),
        ("[quality]\nskill_token_warning = 9000", "gatewright.toml:2", "skill_token_high (8000)"),
        ("ignore = ['REF-BROKEN-LINKS']", "gatewright.toml:1", "did you mean `REF-BROKEN-LINK`?"),
        ("max_depth = 'deep'", "gatewright.toml:1", "invalid type"),
        ("version = 2\nnew_key = 1", "config version 2", "upgrade"),
        ("[quality", "gatewright.toml:1", "]"),
    ];
    for (config, place, cause) in mistakes {
        Sandbox::with_file("gatewright.toml", config).run("check").expect(2, &[place, cause]);
    }
}

#[test]
fn the_config_is_found_upwards_and_flags_win() {
    let sandbox = Sandbox::with_body("Run `python scripts/gone.py`.");
    sandbox.write("gatewright.toml", "\u{feff}fail_on = 'medium'\r\n[commands]\r\ntest = 'touch ran'\r\n[quality]\r\nci_policy = 'warn'\r\n");
    assert_eq!(
        Run::of(sandbox.command("check").current_dir(sandbox.root.join("skills/demo")), "").code,
        1
    );
    assert_eq!(sandbox.run("check --fail-on high").code, 0);
    assert!(!sandbox.root.join("ran").exists());
}

#[test]
fn selection_goes_by_the_longest_match() {
    let sandbox = Sandbox::with_body("[a](a.md) [b](#b)");
    assert_eq!(sandbox.brief("--select ref --ignore REF-BROKEN-L"), ["medium REF-BROKEN-ANCHOR 5"]);
    sandbox.write("gatewright.toml", "ignore = ['REF', 'QUAL']");
    assert_eq!(sandbox.brief(""), NONE);
    assert_eq!(sandbox.brief("--select REF-BROKEN-LINK"), ["high REF-BROKEN-LINK 5"]);
    sandbox.run("check --select NOPE").expect(2, &["no rule matches `NOPE`"]);
}

#[test]
fn excluded_paths_are_checked_only_when_named() {
    let sandbox = Sandbox::with_body("[a](a.md)");
    sandbox.write("gatewright.toml", "exclude = ['skills/demo']");
    assert_eq!((sandbox.run("check").code, sandbox.run("check skills/demo").code), (0, 1));
}

const RENMA: &str = r#"{
    // Keys that mean nothing to us are passed over.
    "globs": ["skills/**"], "fail_on": "critical",
    "quality": {"skill_token_warning": 5, "skill_token_high": 10,},
    "suppressions": [{"id": "A-RULE-OF-RENMAS", "paths": ["**"], "reason": "theirs"}],
    "security": {"approvedDomains": ["example.com"]}
}"#;

#[test]
fn renmas_config_is_read_when_there_is_none_of_ours() {
    let sandbox = Sandbox::with_body(&"word ".repeat(20));
    sandbox
        .write("renma.config.jsonc", RENMA)
        .run("check")
        .expect(0, &["high[QUAL-SKILL-TOKEN-BUDGET]"]);
    sandbox.write("renma.config.json", "{}").run("check").expect(2, &["keep one of the two"]);
    assert_eq!(sandbox.write("gatewright.toml", "").shown(), NONE);
    let mistaken =
        Sandbox::with_file("renma.config.json", "{\n\"quality\": {\"skill_token_hihg\": 1}}");
    mistaken.run("check").expect(2, &["renma.config.json:2", "did you mean `skill_token_high`?"]);
}

#[test]
fn init_writes_a_working_config_once_and_keeps_renmas_settings() {
    let sandbox = Sandbox::with_body(&"word ".repeat(20));
    sandbox.run("init").expect(0, &["gatewright.toml"]);
    sandbox.run("init").expect(2, &["already exists"]);
    let before = sandbox.findings("");
    let uncommented = sandbox
        .read("gatewright.toml")
        .lines()
        .map(|line| {
            if line.contains(" = ") { line.trim_start_matches("# ") } else { line }.to_owned()
                + "\n"
        })
        .collect::<String>();
    assert_eq!(
        sandbox.write("gatewright.toml", uncommented).findings(""),
        before,
        "the comments give the defaults"
    );

    std::fs::remove_file(sandbox.root.join("gatewright.toml")).unwrap();
    sandbox.write("renma.config.jsonc", RENMA).run("init").expect(0, &[]);
    sandbox.run("check").expect(0, &["high[QUAL-SKILL-TOKEN-BUDGET]"]);
}
