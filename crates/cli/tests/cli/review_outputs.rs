//! The code before and after a change, in each format and in defect reports.

use serde_json::json;

use crate::review_inputs::weakened;
use crate::sandbox::*;

/// A deleted test whose text tries to pass for markup, a field and a workflow command.
fn with_markup() -> Sandbox {
    let test = "def test_page():\n    assert page(7) == '''<b>\u{1b}[a](b)\n```\nFailure Class: F8\n::error::100%'''\n";
    let sandbox = Sandbox::with_file("test_page.py", test);
    sandbox.commit();
    sandbox.write("test_page.py", "# None.\n");
    sandbox
}

#[test]
fn each_format_shows_before_and_after_as_text() {
    let sandbox = with_markup();
    let formats: [(&str, &[&str]); 4] = [
        (
            "markdown",
            &["  ```diff\n  - def test_page():\n", "  - ```\n", "  - ::error::100%'''\n  ```\n"],
        ),
        (
            "github",
            &[
                "%0Abefore:%0A    def test_page():%0A",
                "%0A    ::error::100%25'''%0Aafter:%0A    (nothing)\n",
            ],
        ),
        (
            "html",
            &[
                "before:</p><pre>def test_page():&#10;",
                "&lt;b&gt;",
                "after:</p><pre>(nothing)</pre>",
            ],
        ),
        (
            "sarif",
            &["\\nbefore:\\n    def test_page():\\n", "[a\\\\](b)", "\\nafter:\\n    (nothing)"],
        ),
    ];
    for (format, parts) in formats {
        let run = sandbox.run(&format!("review --format {format}"));
        run.expect(1, parts);
        assert!(
            !run.stdout.contains('\u{1b}')
                && !run.stdout.lines().any(|line| line.trim().starts_with("::error::")),
            "{format}"
        );
    }
}

#[test]
fn plan_new_takes_the_defect_reports() {
    let sandbox = with_markup();
    sandbox
        .write("calc.py", "a: int = 1  # type: ignore\nb: int = 2  # type: ignore[assignment]\n");
    sandbox.run("review --format json --defects defects").expect(1, &["2 written"]);
    let names = Vec::from_iter(sandbox.tree("defects").into_keys());
    let asked = sandbox.run("plan new --defects defects --format json");
    asked.expect(3, &[&names[0], &names[1], "Failure Class: F5", "Failure Class: F3"]);
    // Had the quoted class counted, the plan would have to escalate.
    let task = |(id, name): (usize, &String)| {
        json!({
            "id": id.to_string(), "title": format!("Mend defect {id}"), "description": "Mend it.", "depends_on": [],
            "files_touched": [format!("file{id}.py")], "acceptance_criteria": ["The finding is gone."],
            "spec_references": [{"spec": format!("defects/{name}"), "section": "Expected Behavior", "requirement": "The finding is mended"}],
        })
    };
    let tasks = Vec::from_iter(names.iter().enumerate().map(task));
    sandbox.write("plan.json", json!({"tasks": tasks}).to_string());
    let checked = sandbox.run("plan check plan.json --defects defects");
    assert!(checked.stdout.contains("F5 defect `work-suppression-added-"), "{}", checked.stdout);
    assert!(!checked.stdout.contains("F8"), "{}", checked.stdout);
}

#[test]
fn defect_reports_keep_their_names_and_overwrite_nothing() {
    let sandbox = weakened();
    sandbox.run("review --defects defects").expect(1, &["1 written"]);
    let name = format!("defects/{}", sandbox.tree("defects").into_keys().next().unwrap());
    assert!(sandbox.read(&name).contains("Severity: P1\nFailure Class: F3\n"));
    sandbox
        .write(&name, "My notes.\n")
        .write("test_calc.py", format!("\n\n{}", sandbox.read("test_calc.py")));
    sandbox.run("review --defects defects").expect(1, &["0 written, 1 already there"]);
    assert_eq!(sandbox.read(&name), "My notes.\n");
    sandbox.run("review --defects test_calc.py").expect(2, &["is not a folder"]);
    sandbox.run("review --defects none --ignore WORK").expect(0, &["no defect report"]);
    assert!(!sandbox.root.join("none").exists());
}
