use crate::sandbox::*;

#[test]
fn text_shows_the_line_folds_a_rule_and_counts_what_it_hid() {
    let sandbox = Sandbox::with_body(
        &(0..13).map(|number| format!("See [it](a{number}.md).\n")).collect::<String>(),
    );
    let run = sandbox.run("check");
    let snippet = "high[REF-BROKEN-LINK]: `a0.md` does not exist\n --> skills/demo/SKILL.md:5:10\n  |\n5 | See [it](a0.md).\n  |          ^^^^^\n";
    run.expect(
        1,
        &[snippet, "and 3 more of REF-BROKEN-LINK", "13 high.", "lesser findings hidden"],
    );
    assert_eq!(run.stdout.matches("high[").count(), 10);
    assert_eq!(sandbox.run("check --select REF-BROKEN-LINK").stdout.matches("high[").count(), 13);
    assert_eq!(sandbox.findings("--select REF").len(), 13);
}

#[test]
fn fail_on_sets_the_exit_code_and_min_severity_does_not() {
    let sandbox = Sandbox::with_body("[a](a.md)");
    let flags = [
        "",
        "--fail-on error",
        "--fail-on never",
        "--fail-on low --ignore REF",
        "--min-severity error",
    ];
    assert_eq!(flags.map(|flags| sandbox.run(&format!("check {flags}")).code), [1, 0, 0, 1, 1]);
}

#[test]
fn colour_follows_the_environment() {
    let sandbox = Sandbox::with_body("[a](a.md)");
    let plain = sandbox.run("check").stdout;
    assert!(plain.contains("Checked") && !plain.contains('\x1b'));
    assert!(
        Run::of(sandbox.command("check").env("CLICOLOR_FORCE", "1"), "").stdout.contains('\x1b')
    );
    assert!(
        !Run::of(sandbox.command("check").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"), "")
            .stdout
            .contains('\x1b')
    );
}

#[test]
fn annotations_escape_what_would_start_another_command() {
    let sandbox = Sandbox::with_file("a,b/CLAUDE.md", "[a](<x%0A::error::y.md>)\n");
    let expected = "::error file=a%2Cb/CLAUDE.md,line=1,col=6,endLine=1,endColumn=23,title=REF-BROKEN-LINK::`x ::error::y.md` does not exist%0A";
    let run = sandbox.run("check --format github");
    assert!(run.stdout.starts_with(expected) && run.stdout.lines().count() == 1, "{}", run.stdout);
}

#[test]
fn markdown_keeps_a_users_text_as_text() {
    let sandbox = Sandbox::with_file(
        SKILL,
        "---\nname: demo\ndescription: Hi <img src=x> @team [a](b) #1\n---\n",
    );
    sandbox
        .run("check --format markdown")
        .expect(1, &["### High", "Hi &lt;img src=x&gt; @&#8288;team \\[a\\](b)"]);
}

#[test]
fn sarif_has_encoded_paths_regions_and_rules() {
    let run = Sandbox::with_file("a é/CLAUDE.md", "😀 [a](a.md)\n").run("check --format sarif");
    let log = &run.json()["runs"][0];
    let location = &log["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "a%20%C3%A9/CLAUDE.md");
    assert_eq!(
        location["region"],
        serde_json::json!({"startLine": 1, "startColumn": 7, "endLine": 1, "endColumn": 11})
    );
    assert_eq!(log["tool"]["driver"]["rules"][0]["id"], text(&log["results"][0]["ruleId"]));
}

#[test]
fn output_is_the_same_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    for number in 0..40 {
        sandbox.skill(
            &format!("skills/s{number}"),
            &format!(
                "[a](a.md)\n## Part {}\n{}",
                number % 3,
                "Say it again, at length. ".repeat(12)
            ),
        );
    }
    let output = |threads: &str| {
        Run::of(sandbox.command("check --format json").env("RAYON_NUM_THREADS", threads), "").stdout
    };
    assert!(output("1").contains("MAINT-REPEATED-SECTION"));
    assert_eq!(output("1"), output("7"));
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Sandbox::new().command("rules").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
