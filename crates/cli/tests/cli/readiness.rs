use crate::sandbox::*;

const SOUND: &str = "Before you begin, list the inputs. Do not use for mail. Verify the output. You are done when it is sent.\n";

/// "score level", then each check that did not pass, with its penalty.
fn verdict(sandbox: &Sandbox) -> Vec<String> {
    let run = sandbox.run("readiness --format json");
    let report = run.json();
    assert_eq!(run.code == 0, report["level"] == "ready");
    let checks = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|check| check["status"] == "warn" || check["status"] == "fail");
    let checks = checks.map(|check| {
        format!("{} {} {}", text(&check["status"]), text(&check["id"]), check["penalty"])
    });
    [format!("{} {}", report["score"], text(&report["level"]))].into_iter().chain(checks).collect()
}

fn with_metadata(metadata: &str) -> Sandbox {
    Sandbox::with_file(
        SKILL,
        format!(
            "---\nname: demo\ndescription: Use when asked.\nmetadata:\n  {metadata}\n---\n{SOUND}"
        ),
    )
}

#[test]
fn an_ordinary_repository_is_ready_with_no_owner_or_layout() {
    let sandbox = Sandbox::with_body(SOUND);
    sandbox.write("scripts/build.sh", "true");
    assert_eq!(verdict(&sandbox), ["100 ready"]);
    sandbox.run("readiness").expect(0, &["not applicable", "Ready: 100 of 100."]);
}

#[test]
fn wording_costs_points_once() {
    let without = |words: &[&str]| {
        verdict(&Sandbox::with_body(
            &words.iter().fold(SOUND.to_owned(), |body, word| body.replace(word, "")),
        ))
    };
    assert_eq!(without(&["inputs"]), ["95 ready", "warn workflow.required_inputs 5"]);
    assert_eq!(without(&["Verify", "Do not"]), ["90 ready", "warn workflow.clarity 10"]);
    assert_eq!(without(&["inputs", "done"])[0], "85 needs_attention");
    Sandbox::with_body(&SOUND.replace("done", ""))
        .run("readiness --format markdown")
        .expect(0, &["Ready with advisories", "completion\\_criteria (+10)"]);
}

#[test]
fn gates_fail_whatever_the_score() {
    let with = |line: &str| verdict(&Sandbox::with_body(&format!("{SOUND}\n{line}")));
    assert_eq!(with("[a](references/a.md)"), ["100 not_ready", "fail skills.support_integrity 0"]);
    assert_eq!(with("Keep \u{202e}it."), ["100 not_ready", "fail security.blocking 0"]);
    assert_eq!(
        with("3. Identify the expected output, artifact, or handoff."),
        ["80 not_ready", "fail assets.scaffold_completeness 20"]
    );
    assert_eq!(
        with("Run `sh scripts/a.sh`."),
        ["85 not_ready", "fail skills.support_integrity 0", "fail paths.helper_commands 15"]
    );
    assert_eq!(verdict(&Sandbox::new()), ["90 not_ready", "fail assets.minimum_inventory 10"]);
    let invalid = verdict(Sandbox::new().skill("skills/a_b", SOUND).skill("skills/c_d", SOUND));
    assert_eq!(
        invalid,
        ["60 not_ready", "fail diagnostics.errors 40", "fail specification.agent_skills 0"]
    );
}

#[test]
fn a_named_file_that_was_skipped_fails_support_integrity() {
    let sandbox = Sandbox::with_body(&format!("{SOUND}[a](a.md)"));
    sandbox.write("skills/demo/a.md", "word ".repeat(200_000));
    assert_eq!(verdict(&sandbox), ["100 not_ready", "fail skills.support_integrity 0"]);
}

#[test]
fn declared_context_and_renmas_layout_are_scored() {
    let required = verdict(&with_metadata("renma.requires-context: '[\"gone\"]'"));
    assert_eq!(
        required,
        ["70 not_ready", "fail graph.unresolved_edges 30", "fail workflow.context_closure 0"]
    );
    let optional = with_metadata("renma.optional-context: '[\"gone\", \"docs/a.md\"]'");
    assert_eq!(
        verdict(optional.write("docs/a.md", "")),
        ["90 ready", "warn workflow.optional_context 5", "warn layout.context_root 5"]
    );
    assert_eq!(
        verdict(optional.write("scripts/a.sh", ""))[..2],
        ["75 not_ready", "fail layout.helper_root 15"]
    );
}

#[test]
fn owners_come_from_metadata_or_codeowners() {
    let sandbox = with_metadata("owner: docs");
    sandbox.skill("skills/b", SOUND).skill("skills/c", SOUND);
    assert_eq!(verdict(&sandbox), ["87 needs_attention", "warn ownership.coverage 13"]);
    assert_eq!(
        verdict(sandbox.write(".github/CODEOWNERS", "# all\n/skills/ @team\n/skills/c/\n")),
        ["93 ready", "warn ownership.coverage 7"]
    );
    assert_eq!(
        verdict(sandbox.write(".github/CODEOWNERS", "/skills/* @team\n"))[0],
        "87 needs_attention"
    );
    assert_eq!(verdict(sandbox.write(".github/CODEOWNERS", "* @team\n")), ["100 ready"]);
}

#[test]
fn a_large_asset_that_exists_is_no_fault() {
    let sandbox = Sandbox::with_body(&format!("{SOUND}[a](data/a.csv) [b](assets/b.md)"));
    for file in ["data/a.csv", "assets/b.md"] {
        sandbox.write(&format!("skills/demo/{file}"), "word ".repeat(200_000));
    }
    assert_eq!(verdict(&sandbox), ["100 ready"]);
}

#[test]
fn each_skill_has_its_own_score_and_advice_is_ranked_by_the_skills_it_lifts() {
    let sandbox = Sandbox::with_body(SOUND);
    let vague = SOUND.replace("inputs", "").replace("done", "");
    sandbox.skill("skills/a_b", SOUND).skill("skills/c", &vague).skill("skills/d", &vague);
    let report = sandbox.json("readiness");
    let list = |key: &str, fields: [&str; 3]| {
        let row = |row: &serde_json::Value| fields.map(|field| row[field].to_string()).join(" ");
        Vec::from_iter(
            report[key].as_array().unwrap().iter().map(|item| row(item).replace('"', "")),
        )
    };
    assert_eq!((number(&report["score"]), number(&report["ready_skills"])), (45, 3));
    assert_eq!(
        list("skills", ["name", "score", "level"]),
        ["a_b 60 not_ready", "c 94 ready", "d 94 ready", "demo 100 ready"]
    );
    assert_eq!(
        list("advice", ["check", "skills", "lifts"]),
        [
            "diagnostics.errors 1 1",
            "specification.agent_skills 1 1",
            "workflow.completion_criteria 2 0",
            "workflow.required_inputs 2 0"
        ]
    );
    assert!(sandbox.run("readiness").stdout.starts_with("3 of 4 skills are ready."));
    for format in ["markdown", "html"] {
        let run = sandbox.run(&format!("readiness --format {format}"));
        run.expect(1, &["3 of 4 skills are ready.", "would lift 1", "Each skill"]);
    }
}
