use crate::sandbox::*;

fn with_fields(fields: &str) -> Sandbox {
    Sandbox::with_file(SKILL, format!("---\n{fields}\n---\n\nDo the job.\n"))
}

fn is_strictly_valid(sandbox: &Sandbox) -> bool {
    sandbox.run("check --strict --select AS- --fail-on error").code == 0
}

#[test]
fn strict_gives_the_reference_verdict() {
    let long = |key: &str, length: usize| format!("name: demo\n{key}: {}", "語".repeat(length));
    let valid = [
        "name: demo\ndescription: 42".to_owned(),
        "name: demo\ndescription: null".into(),
        "name: ' demo '\ndescription: x".into(),
        "name: ｄｅｍｏ\ndescription: x".into(),
        "name: demo\ndescription: x\ncompatibility:\nlicense:\n  - MIT".into(),
        "name: demo\ndescription: x\nmetadata:\n  deep:\n    tags: [a, b]\nallowed-tools:\n  - Read".into(),
        long("description", 1_024),
        long("compatibility", 500) + "\ndescription: x",
    ];
    let invalid = [
        "description: x".to_owned(),
        "name: demo".into(),
        "name: other\ndescription: x".into(),
        "name: demo\ndescription: '  '".into(),
        "name: demo\ndescription:".into(),
        "name:\ndescription: x".into(),
        "name: demo\ndescription: x\nmodel: inherit".into(),
        "name: demo\ndescription: x\nname: demo".into(),
        "name: demo\ndescription: x\ncompatibility:\n  - git".into(),
        "just text".into(),
        long("description", 1_025),
        long("compatibility", 501) + "\ndescription: x",
    ];
    valid.iter().for_each(|fields| assert!(is_strictly_valid(&with_fields(fields)), "{fields}"));
    invalid.iter().for_each(|fields| assert!(!is_strictly_valid(&with_fields(fields)), "{fields}"));
}

#[test]
fn names_may_be_in_any_script_but_keep_their_form() {
    let (longest, too_long) = ("a".repeat(64), "a".repeat(65));
    let names = [
        ("合同-2", true),
        ("отчёт", true),
        (&longest, true),
        (&too_long, false),
        ("a--b", false),
        ("a-", false),
        ("a_b", false),
        ("Ab", false),
    ];
    for (name, is_valid) in names {
        assert_eq!(is_strictly_valid(Sandbox::new().skill(name, "")), is_valid, "{name}");
    }
}

#[test]
fn by_default_host_fields_pass_and_slips_are_medium() {
    let sandbox = with_fields(
        "name: demo\ndescription: x\nargument-hint: '[tag]'\nmodel: inherit\nversion: 2\nuser-invokable: true\nagents: [a]\nallowed-tools: NewTool mcp__server",
    );
    let expected = [
        "low AS-SKILL-UNKNOWN-FIELD 6",
        "medium AS-SKILL-UNKNOWN-FIELD 7",
        "low AS-SKILL-UNKNOWN-FIELD 8",
    ];
    assert_eq!(sandbox.brief("--select AS-"), expected);
}

#[test]
fn a_misspelt_required_key_is_one_finding() {
    assert_eq!(
        with_fields("name: demo\ndescriptoin: x").shown(),
        ["error AS-SKILL-MISSING-DESCRIPTION 3"]
    );
}

#[test]
fn a_folded_description_is_measured_whole_and_may_hold_anything() {
    let folded = |lines: usize| {
        format!(
            "name: demo\ndescription: >-\n{}",
            "  Use when: the #ops channel asks.\n".repeat(lines)
        )
    };
    assert_eq!(with_fields(&folded(3)).shown(), NONE);
    assert_eq!(with_fields(&folded(40)).shown(), ["error AS-SKILL-DESCRIPTION-TOO-LONG 3"]);
}

#[test]
fn broken_front_matter_names_its_cause_and_the_body_is_still_checked() {
    let causes = [
        ("---\nname: demo\ndescription: Use for: notes\n---\n", 3, "colon and a space"),
        ("---\nname: demo\ndescription: `git` helper\n---\n", 3, "starts with"),
        ("---\nname: demo\ndescription: \"Say \"hi\" back\"\n---\n", 3, "ends it early"),
        ("---\nname: demo\ndescription: x\nname: demo\n---\n", 4, "duplicate key `name`"),
        ("<!-- licence -->\n\n---\nname: demo\ndescription: x\n---\n", 3, "a comment comes before"),
        ("\n---\nname: demo\ndescription: x\n---\n", 2, "white space comes before"),
        ("---\nname: demo\ndescription: x\n\n", 1, "never closed"),
        ("---\nname:\u{a0}demo\ndescription: x\n---\n", 2, "no-break space"),
        ("# Demo\n", 1, "no front matter"),
    ];
    for (head, line, cause) in causes {
        let sandbox = Sandbox::with_file(SKILL, format!("{head}\nSee [it](gone.md).\n"));
        let finding = sandbox.finding("AS-");
        assert!(
            finding["rule"] == "AS-SKILL-INVALID-FRONTMATTER" && finding["line"] == line,
            "{finding}"
        );
        assert!(text(&finding["message"]).contains(cause), "{finding}");
        assert_eq!(sandbox.finding("REF-")["rule"], "REF-BROKEN-LINK");
    }
}

#[test]
fn a_cut_description_shows_what_the_host_sees() {
    let finding =
        with_fields("name: demo\ndescription: Reads the #ops channel daily.").finding("HOST-");
    assert!(finding["severity"] == "high" && finding["line"] == 3 && finding["column"] == 24);
    assert_eq!(finding["details"]["seen"], "Reads the");
    assert_eq!(
        with_fields("name: demo\ndescription: Writes C# code. # shorten this").shown(),
        NONE
    );
}

#[test]
fn a_lower_case_file_is_valid_but_not_portable() {
    let sandbox = Sandbox::with_file("skills/demo/skill.md", front_matter("demo"));
    assert_eq!(sandbox.shown(), ["medium HOST-FILE-NAME 1"]);
    assert!(is_strictly_valid(&sandbox));
}

#[test]
fn other_encodings_and_line_ends_read_as_the_clean_file_does() {
    let clean = front_matter("demo") + "# Café\n\nSee 😀 [it](gone.md).\n";
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let marked = format!("\u{feff}{clean}");
    let variants = [
        marked.clone().into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
    ];
    let expected = Sandbox::with_file(SKILL, &clean).findings("");
    assert_eq!(expected.last().unwrap()["column"], 12);
    variants
        .iter()
        .for_each(|bytes| assert_eq!(Sandbox::with_file(SKILL, bytes).findings(""), expected));

    // Without the mark, nothing is guessed.
    let unmarked = Sandbox::with_file(SKILL, utf16(&clean, u16::to_le_bytes));
    unmarked.run("check").expect(1, &["binary data, not text"]);
}
