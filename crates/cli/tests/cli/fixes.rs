use crate::sandbox::*;

#[track_caller]
fn assert_fixed(flags: &str, before: &str, after: &str) {
    let sandbox = Sandbox::with_file(SKILL, before);
    sandbox.write("skills/demo/references/guide.md", "# Guide\n");
    for _ in 0..2 {
        sandbox.run(&format!("check {flags}"));
        assert_eq!(sandbox.read(SKILL), after);
    }
}

#[test]
fn values_are_quoted_and_keep_their_text() {
    let values = [
        (r#"Use for: "notes" in C:\docs"#, r#""Use for: \"notes\" in C:\\docs""#),
        ("Reads #ops daily", "\"Reads #ops daily\""),
        ("Starts here\n  and then: goes on", "\"Starts here\n  and then: goes on\""),
        (r#""Say "hi" back""#, r#""Say \"hi\" back""#),
        (r#""Audit" or "review""#, r#""\"Audit\" or \"review\"""#),
        ("'It's mine'", "\"It's mine\""),
    ];
    for (before, after) in values {
        let skill = |value: &str| {
            format!("---\nname: demo # kept\ndescription: {value}\nlicense: MIT\n---\nBody: text\n")
        };
        assert_fixed("--fix", &skill(before), &skill(after));
    }
}

#[test]
fn one_run_mends_faults_that_hide_each_other_and_keeps_bom_and_line_ends() {
    assert_fixed(
        "--fix",
        "\u{feff}<!-- MIT -->\r\n---\r\ndescripton: Use for: notes\r\n---\r\n[a](References/GUIDE.md#guide)",
        "\u{feff}---\r\nname: demo\r\ndescription: \"Use for: notes\"\r\n---\r\n<!-- MIT -->\r\n[a](references/guide.md#guide)",
    );
}

#[test]
fn renames_and_guesses_need_unsafe_fixes() {
    let before = "---\nname: other\ndescription: x\nallowed_tools: Read\n---\n[a](guide.md) [b](./guide.md)\n";
    let after = "---\nname: demo\ndescription: x\nallowed-tools: Read\n---\n[a](references/guide.md) [b](./references/guide.md)\n";
    assert_fixed("--fix", before, before);
    assert_fixed("--unsafe-fixes", before, before);
    assert_fixed("--fix --unsafe-fixes --select SEC", before, before);
    assert_fixed("--fix --unsafe-fixes", before, after);
}

#[test]
fn a_file_with_two_possible_places_is_not_guessed() {
    let sandbox = Sandbox::with_body("[a](guide.md)");
    sandbox.write("skills/demo/a/guide.md", "").write("skills/demo/b/guide.md", "");
    assert!(sandbox.finding("REF")["fix"].is_null());
}

#[test]
fn a_diff_writes_nothing_and_git_can_apply_it() {
    let before = "---\nname: demo\ndescription: Use for: notes\n---\n";
    let sandbox = Sandbox::with_file(SKILL, before);
    let run = sandbox.run("check --diff");
    assert_eq!((run.code, sandbox.read(SKILL)), (1, before.into()));
    sandbox.write("fix.patch", run.stdout).git(&["apply", "fix.patch"]);
    assert_eq!(sandbox.shown(), NONE);
    assert_eq!(sandbox.run("check --diff").code, 0);
}

#[test]
fn utf16_stays_utf16() {
    let encode = |value: &str| {
        format!("\u{feff}---\nname: demo\ndescription: {value}\n---\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>()
    };
    let sandbox = Sandbox::with_file(SKILL, encode("é: b"));
    sandbox.run("check --fix").expect(0, &["Applied 1 fix."]);
    assert_eq!(std::fs::read(sandbox.root.join(SKILL)).unwrap(), encode("\"é: b\""));
}

#[test]
fn a_file_with_bad_bytes_is_left_as_it_is() {
    let bytes = b"---\nname: demo\ndescription: caf\xe9: b\n---\n";
    let sandbox = Sandbox::with_file(SKILL, bytes);
    assert_eq!(sandbox.run("check --fix").code, 1);
    assert_eq!(std::fs::read(sandbox.root.join(SKILL)).unwrap(), bytes);
}

#[cfg(unix)]
#[test]
fn the_real_file_is_written_and_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::with_file(SKILL, "---\nname: demo\ndescription: a: b\n---\n");
    std::fs::set_permissions(sandbox.root.join(SKILL), PermissionsExt::from_mode(0o754)).unwrap();
    sandbox.link(".claude/skills/demo/SKILL.md", "../../../skills/demo/SKILL.md");
    sandbox.run("check .claude --fix").expect(0, &["Applied 1 fix."]);
    assert!(sandbox.root.join(".claude/skills/demo/SKILL.md").is_symlink());
    assert_eq!(sandbox.root.join(SKILL).metadata().unwrap().permissions().mode() & 0o777, 0o754);
}

#[test]
fn a_fix_does_no_harm() {
    assert_fixed(
        "--fix --unsafe-fixes",
        "---\nname: demo\ndescription: Use for: notes.  # short\nallowed_tools: A\nallowedTools: B\n---\n[a](#step-3)\n## Step 1\n",
        "---\nname: demo\ndescription: \"Use for: notes.\"  # short\nallowed-tools: A\nallowedTools: B\n---\n[a](#step-3)\n## Step 1\n",
    );
}
