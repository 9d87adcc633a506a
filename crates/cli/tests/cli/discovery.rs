use crate::sandbox::*;

const BROKEN: &str = "See [it](gone.md).\n";

fn skills(sandbox: &Sandbox, flags: &str) -> u64 {
    sandbox.json(&format!("check {flags}"))["inventory"]["skills"].as_u64().unwrap()
}

#[test]
fn skills_are_found_anywhere_but_in_ignored_dependency_and_fixture_folders() {
    let sandbox = Sandbox::with_file(".gitignore", "built/\n");
    let shipped = [".claude/skills/a", "skills/.curated/b", "c", "skills/test", "skills/vendor/d"];
    let passed_over =
        ["built/e", "node_modules/f", "tests/fixtures/g", "vendor/h", "c/assets/sample"];
    shipped.iter().chain(&passed_over).for_each(|folder| _ = sandbox.skill(folder, ""));
    assert_eq!(skills(&sandbox, ""), 5);
    passed_over.iter().for_each(|folder| {
        assert_eq!(skills(&sandbox, folder), 1, "{folder} is checked when named")
    });
}

#[test]
fn a_named_file_is_judged_in_its_skill_and_reported_alone() {
    let sandbox = Sandbox::with_body(&format!("{BROKEN}\nRead [more](references/more.md).\n"));
    sandbox.write("skills/demo/references/more.md", BROKEN);
    assert_eq!(sandbox.brief("skills/demo/references/more.md"), ["high REF-BROKEN-LINK 1"]);
    assert_eq!(sandbox.brief("skills/demo/SKILL.md --select REF").len(), 2);
}

#[test]
fn paths_are_shown_from_the_working_folder_and_fingerprints_are_not() {
    let sandbox = Sandbox::with_body(BROKEN);
    sandbox.write("docs/index.md", "");
    let run = Run::of(
        sandbox
            .command("check .. --select REF --format json")
            .current_dir(sandbox.root.join("docs")),
        "",
    );
    let finding = &run.json()["findings"][0];
    assert_eq!(finding["path"], "../skills/demo/SKILL.md");
    assert_eq!(finding["fingerprint"], sandbox.finding("REF")["fingerprint"]);
}

#[test]
fn nothing_to_check_says_what_was_looked_for() {
    Sandbox::with_file("notes.md", BROKEN)
        .run("check")
        .expect(0, &["Nothing to check", "SKILL.md"]);
}

#[test]
fn the_scan_limits_are_named_and_configurable() {
    let sandbox = Sandbox::with_body(&"word ".repeat(300));
    sandbox.write("skills/demo/references/big.md", "word ".repeat(300)).skill("a/b/c/deep", "");
    sandbox.write("gatewright.toml", "max_file_size_bytes = 1000\nmax_depth = 3\n");
    sandbox.run("check").expect(
        1,
        &[
            "SCAN-FILE-TOO-LARGE",
            "skipped a/b/c/deep: more than 3",
            "big.md: 1500 bytes is over the limit of 1000",
        ],
    );
}

#[test]
fn namesakes_clash_only_when_installed_together() {
    let sandbox = Sandbox::new();
    for (index, place) in
        ["skills", ".claude/skills", ".agents/skills", "plugins/a/skills", "plugins/b/skills"]
            .iter()
            .enumerate()
    {
        sandbox.skill(&format!("{place}/deploy"), &format!("Way {index}.\n"));
    }
    assert_eq!(sandbox.brief("--select ROUTE"), NONE);
    sandbox.write("skills/ship/SKILL.md", front_matter("deploy"));
    let finding = sandbox.finding("ROUTE");
    assert!(
        finding["path"] == "skills/ship/SKILL.md"
            && finding["related"][0]["path"] == "skills/deploy/SKILL.md"
    );
}

#[cfg(unix)]
#[test]
fn a_linked_skill_is_one_skill_at_its_real_path() {
    let sandbox = Sandbox::with_body("Read [the notes](notes.md) and [it](gone.md).\n");
    sandbox.write("skills/demo/notes.md", "Notes.\n");
    sandbox.link(".agents/skills", "../skills").link(".claude/skills/alias", "../../skills/demo");
    sandbox.link(".gemini/skills/other/SKILL.md", "../../../skills/demo/SKILL.md");
    for path in [".", ".claude", ".gemini", ".gemini/skills/other/SKILL.md"] {
        assert_eq!(skills(&sandbox, path), 1);
        assert_eq!(
            sandbox.brief(&format!("{path} --min-severity medium")),
            ["high REF-BROKEN-LINK 5"]
        );
        assert_eq!(sandbox.findings(path)[0]["path"], SKILL);
    }
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_project_is_followed_only_on_request() {
    let sandbox = Sandbox::new();
    sandbox.skill("../outside", BROKEN).link("skills/outside", "../../outside");
    sandbox.run("check").expect(0, &["skipped skills/outside", "--follow-links"]);
    sandbox.run("check --follow-links").expect(1, &["../outside/SKILL.md:5"]);
}
