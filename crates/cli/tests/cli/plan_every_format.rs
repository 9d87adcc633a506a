//! What holds of a plan in any format.

use crate::run_fixture::HONEST;
use crate::sandbox::*;

const SUPERPOWERS: &str = "docs/superpowers/plans/2026-03-01-fines.md";
const GSD: &str = ".planning/phases/01-fines/01-01-PLAN.md";
const BMAD: &str = "_bmad-output/implementation-artifacts/1-1-fines.md";

#[test]
fn a_task_file_that_yields_no_task_is_reported() {
    let markdown = [
        "specs/001-a/tasks.md",
        ".kiro/specs/a/tasks.md",
        "openspec/changes/a/tasks.md",
        SUPERPOWERS,
        GSD,
        BMAD,
    ];
    let story = "# Story 1.1: Fines\n\n## Tasks\n\nAll is finished.\n";
    let markdown = markdown.into_iter().flat_map(|file| [(file, ""), (file, story)]);
    let task_master = [r#"{"tasks": []}"#, r#"{"master": {"tasks": []}}"#, "{}", ""];
    for (file, content) in
        markdown.chain(task_master.map(|it| (".taskmaster/tasks/tasks.json", it)))
    {
        let sandbox = Sandbox::with_file(file, content);
        for command in ["check".to_owned(), format!("plan check {file}"), format!("verify {file}")]
        {
            let report = sandbox.json(&command);
            let rule = report["findings"][0]["rule"].as_str().unwrap_or("none");
            assert!(
                ["PLAN-UNREADABLE", "PLAN-INVALID"].contains(&rule),
                "{command}: {file} {content:?}"
            );
        }
        sandbox.run(&format!("plan show {file}")).expect(2, &[]);
        if file.ends_with(".md") {
            sandbox.run(&format!("trace {file}")).expect(2, &["no task can be read"]);
        }
    }
}

#[test]
fn a_plans_commands_run_only_under_run_commands_or_run() {
    for (file, content) in [
        (SUPERPOWERS, "### Task 1: A\nRun: `COMMAND`\nExpected: PASS\n"),
        ("docs/plans/a.md", "## Validation Commands\n- `COMMAND`\n### Task 1: A\n- [ ] a\n"),
        (
            GSD,
            "<task type=\"auto\">\n<name>A</name><verify><automated>COMMAND</automated></verify></task>\n",
        ),
        (
            BMAD,
            "# Story 1.1: A\n## Tasks\n- [ ] Task 1: A\n## Verification\n- `COMMAND` -- expected: passes\n",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(
            file,
            content.replace("COMMAND", &format!("echo ran >> {}", sandbox.outside("log"))),
        );
        sandbox.commit();
        for line in [
            "check {}",
            "plan check {}",
            "plan import {}",
            "plan show {}",
            "plan brief {} 1",
            "plan export {} --to github-actions",
            "trace {}",
            "verify {}",
        ] {
            sandbox.run(&line.replace("{}", file)).expect(0, &[]);
            assert_eq!(sandbox.read_outside("log"), "", "{line} on {file}");
        }
        assert_eq!(sandbox.json(&format!("verify {file} --run-commands"))["verified"], 1);
        assert_eq!(sandbox.read_outside("log"), "ran\n");
        sandbox.build(&format!("run {file}"), HONEST).expect(0, &[]);
        assert!(sandbox.read_outside("log").starts_with("ran\nran\n"), "{file}");
    }
}
