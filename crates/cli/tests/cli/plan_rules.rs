use serde_json::{Value, json};

use crate::plan_fixture::plan;
use crate::sandbox::*;

fn findings(changes: Value) -> Vec<String> {
    Sandbox::with_plan(changes).plan_findings("plan.json")
}

#[test]
fn conflicts_see_through_spelling_folders_and_globs() {
    let pair = |first: &str, second: &str| {
        findings(
            json!({"tasks": [{"id": "1", "files_touched": [first]}, {"id": "2", "files_touched": [second]}]}),
        )
    };
    let same = [
        ("./src/a.py", "SRC\\A.py"),
        ("src/x/../a.py", "src//a.py"),
        ("src/", "src/deep/a.py"),
        ("src", "src/a.py"),
        ("src/*.py", "src/a.py"),
        ("**/*.py", "a.py"),
        ("src/**/*.ts", "src/ui/"),
        ("src/a*", "src/*.py"),
        ("src/{a,b}.py", "src/b.py"),
        ("app/[id].tsx", "app/[id].tsx"),
    ];
    let apart = [
        ("src/a.py", "src/a.pyi"),
        ("src/", "src2/a.py"),
        ("src/*.py", "src/deep/a.py"),
        ("src/*.py", "src/*.ts"),
        ("app/[id].tsx", "app/i.tsx"),
    ];
    same.iter().for_each(|(a, b)| assert_eq!(pair(a, b), ["high FILE-CONFLICT 1,2"], "{a} {b}"));
    apart.iter().for_each(|(a, b)| assert_eq!(pair(a, b), NONE, "{a} {b}"));
}

#[test]
fn the_fix_takes_the_direction_that_keeps_the_critical_path_short() {
    let tasks = json!({"tasks": [
        {"id": "1"}, {"id": "2", "depends_on": ["1"], "files_touched": ["a.py"]}, {"id": "3", "files_touched": ["a.py"]},
    ]});
    let sandbox = Sandbox::with_file("plan.json", plan(tasks.clone()).replace('\n', "\r\n"));
    sandbox.run("check --fix").expect(0, &["Applied 1 fix"]);
    let mut expected = tasks;
    expected["tasks"][1]["depends_on"] = json!(["1", "3"]);
    assert_eq!(sandbox.read("plan.json"), plan(expected).replace('\n', "\r\n"));
}

#[test]
fn a_cycle_is_printed_as_its_path() {
    let sandbox = Sandbox::with_plan(
        json!({"tasks": [{"id": "1", "depends_on": ["3"]}, {"id": "2", "depends_on": ["1"]}, {"id": "3", "depends_on": ["2"]}]}),
    );
    sandbox.run("check").expect(1, &["1 → 3 → 2 → 1"]);
    sandbox.run("plan show plan.json").expect(1, &["1 → 3 → 2 → 1"]);
}

const PRODUCT: &str = "# Loans\n## Requirements\n- **FR-001**: Members borrow a book.\n- Members renew a loan once.\n\n## User Stories\n\
    ### User Story 1 - Fines\n1. Given a late book, a fine is shown\n## Out of Scope\n- Members must not reserve.\n## Design Gaps\n- The empty state of the list\n";

#[test]
fn requirements_are_covered_by_id_quote_or_heading() {
    let outcome = |references: Value| {
        let sandbox = Sandbox::with_plan(json!({"tasks": [{"spec_references": references}]}));
        let report =
            sandbox.write("product.md", PRODUCT).json("plan check plan.json --product product.md");
        let brief = |finding: &Value| {
            format!("{} {}:{}", text(&finding["severity"]), text(&finding["path"]), finding["line"])
        };
        report["findings"].as_array().unwrap().iter().map(brief).collect::<Vec<_>>()
    };
    let cite = |section: &str, requirement: &str| json!({"spec": "product", "section": section, "requirement": requirement});
    let mut references = vec![
        json!({"spec": "product.md", "id": "FR-001"}),
        cite("User Story 1", "fines"),
        cite("Design Gaps", "the empty state of the list"),
    ];
    assert_eq!(outcome(references.clone().into()), ["high product.md:4"]);
    references.push(cite("Requirements", "Members keep a book for longer"));
    assert_eq!(outcome(references.clone().into()), ["medium product.md:4"]);
    references[3] = cite("Requirements", "A loan can be renewed once by members");
    assert_eq!(outcome(references.into()), NONE);
}

#[test]
fn references_to_what_a_spec_lacks() {
    let outcome = |reference: Value| {
        let sandbox = Sandbox::with_plan(
            json!({"specs": {"product": "product.md"}, "tasks": [{"spec_references": [reference]}]}),
        );
        sandbox.write("product.md", PRODUCT).plan_findings("plan.json --select PLAN-UNKNOWN")
    };
    for reference in [
        json!({"spec": "product", "id": "FR-009"}),
        json!({"spec": "product", "section": "Billing"}),
        json!({"spec": "marketing"}),
    ] {
        assert_eq!(outcome(reference), ["high UNKNOWN-SPEC-REFERENCE 1"]);
    }
    assert_eq!(
        outcome(json!({"spec": "product", "requirement": "Invoices go out by post"})),
        ["medium UNKNOWN-SPEC-REFERENCE 1"]
    );
    assert_eq!(outcome(json!({"spec": "tech", "section": "Not given, so not judged"})), NONE);
}

#[test]
fn phases_share_ids_and_edges() {
    let sandbox = Sandbox::with_file("one.json", plan(json!({"tasks": [{"id": "1"}]})));
    let second = |task: Value| {
        sandbox
            .write("plan.json", plan(json!({"tasks": [task]})))
            .plan_findings("plan.json --prior one.json")
    };
    assert_eq!(
        second(json!({"id": "2", "depends_on": ["1"], "files_touched": ["src/1.py"]})),
        NONE
    );
    assert_eq!(sandbox.plan_findings("plan.json"), ["error UNKNOWN-DEPENDENCY 2"]);
    assert_eq!(second(json!({"id": "1", "files_touched": []})), ["error DUPLICATE-ID 1"]);
    assert_eq!(
        second(json!({"id": "2", "files_touched": ["src/1.py"]})),
        ["high FILE-CONFLICT 2,1"]
    );
    assert_eq!(sandbox.plan_findings("plan.json --prior one.json --fix"), NONE);
}

#[test]
fn existing_code_must_be_named() {
    let sandbox = Sandbox::with_plan(
        json!({"tasks": [{"description": "Update the fines.", "files_touched": ["fines.py"]}]}),
    );
    sandbox.write("code/fines.py", "pass\n".repeat(6_000));
    assert_eq!(sandbox.plan_findings("plan.json"), NONE);
    assert_eq!(sandbox.plan_findings("plan.json --root code"), ["medium RESEARCH-ASSIGNMENT 1"]);
}

fn escalation(changes: Value) -> Value {
    let mut task = json!({
        "title": "Escalate: cap on fines", "files_touched": [], "spec_references": [{"spec": "defects/fines.md"}],
        "acceptance_criteria": [{"criterion": "The head librarian decides the cap", "verify_by": "manual"}],
    });
    task.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    task
}

#[test]
fn the_f8_rule_is_exact() {
    let outcome = |tasks: Value| {
        Sandbox::with_plan(json!({"tasks": tasks}))
            .write("defects/fines.md", "# Defect\n- **Failure Class**: F8\n")
            .plan_findings("plan.json --defects defects")
    };
    assert_eq!(outcome(json!([escalation(json!({}))])), NONE);
    let nobody = json!({"acceptance_criteria": [{"criterion": "Someone decides the cap", "verify_by": "manual"}]});
    let policy = json!({"acceptance_criteria": [{"criterion": "Fines go to the book's owner", "verify_by": "test"}]});
    for changes in
        [json!({"title": "escalate: cap"}), json!({"files_touched": ["a.py"]}), nobody, policy]
    {
        assert!(
            outcome(json!([escalation(changes)])).contains(&"error F8-ESCALATION 1".to_owned())
        );
    }
    assert_eq!(
        outcome(json!([escalation(json!({})), escalation(json!({"id": "2"}))])),
        ["error F8-ESCALATION 1,2"]
    );
}

#[test]
fn the_f8_rule_has_no_override() {
    let sandbox =
        Sandbox::with_plan(json!({"tasks": [escalation(json!({"files_touched": ["a.py"]}))]}));
    sandbox
        .write("defects/fines.md", "<!-- gatewright-ignore-file PLAN: no -->\nFailure Class: F8\n");
    sandbox.write(
        "gatewright.toml",
        "ignore = ['PLAN']\n[[suppressions]]\nid = 'PLAN'\npaths = ['**']\nreason = 'no'\n",
    );
    for flags in [
        "",
        "--ignore PLAN-F8-ESCALATION",
        "--select SEC",
        "--fail-on never",
        "--write-baseline known.json",
        "--baseline known.json",
    ] {
        sandbox.run(&format!("check {flags}")).expect(1, &["PLAN-F8-ESCALATION"]);
    }
}

#[test]
fn bad_plans_name_the_place_and_the_cause() {
    let sound = plan(json!({}));
    let cases = [
        (sound.replace("\"id\": \"1\",", "\"id\": \"1\""), "plan.json:4", "not valid JSON"),
        (
            plan(json!({"tasks": [{"depends_on": "2"}]})),
            "plan.json:13",
            "`depends_on` must be an array, not a string",
        ),
        (plan(json!({"tasks": [{"id": 1}]})), "plan.json:4", "ids must be strings"),
        (
            plan(json!({"tasks": [{"files_touched": ["/etc/hosts"]}]})),
            "plan.json:16",
            "leaves the project's root",
        ),
        (
            plan(json!({"specs": {"product": "../../secret.md"}})),
            "`specs.product`",
            "names no file in this project",
        ),
        (plan(json!({"schema": 2})), "plan format 2", "this release reads 1"),
    ];
    for (content, place, cause) in cases {
        Sandbox::with_file("plan.json", content)
            .run("check")
            .expect(1, &[place, cause, "1 error."]);
    }
    let many: Vec<Value> = (0..10_001)
        .map(|id| json!({"id": id.to_string(), "files_touched": [], "depends_on": []}))
        .collect();
    Sandbox::with_file("a.plan.json", json!({"tasks": many}).to_string())
        .run("check")
        .expect(2, &["a.plan.json: 10001 tasks is over the limit"]);
    Sandbox::with_file("plan.json", sound + &" ".repeat(16 << 20))
        .run("check")
        .expect(2, &["plan.json: larger than the limit of 16 MiB"]);
}

#[test]
fn another_programs_files_are_passed_over() {
    let sandbox =
        Sandbox::with_file("plan.json", r#"{"format_version": "1.2", "resource_changes": []}"#);
    sandbox
        .write("ci/plan.json", r#"{"tasks": [{"name": "build", "depends_on": ["lint"]}]}"#)
        .write("trip.plan.json", "{broken");
    sandbox
        .write(".vscode/tasks.json", r#"{"tasks": []}"#)
        .write("docs/tasks.md", "nothing")
        .run("check")
        .expect(0, &["Nothing to check"]);
}

#[test]
fn older_plans_are_read_leniently() {
    let task = json!({"acceptance_criteria": "- gives 0 [verify: test]\n- has types [verify: lint]", "status": "running", "retry_count": 1});
    assert_eq!(findings(json!({"tasks": [task], "notes": "extra"})), NONE);
}

#[test]
fn ten_thousand_tasks_on_one_file_are_one_finding() {
    let tasks: Vec<Value> =
        (1..=10_000).map(|id| json!({"id": id.to_string(), "files_touched": ["a.py"]})).collect();
    let finding = Sandbox::with_plan(json!({"tasks": tasks})).finding("PLAN");
    assert_eq!(finding["details"]["tasks"].as_array().unwrap().len(), 10_000);
}

#[test]
fn an_f8_defect_is_known_however_it_is_classed_and_cited() {
    for (class, expected) in
        [("Specification gap (F8)", true), ("F4, F8", true), ("F4, not F8", false)]
    {
        let findings =
            Sandbox::with_plan(json!({"tasks": [{"spec_references": [{"spec": "fines.md"}]}]}))
                .write("specs/defects/fines.md", format!("Failure Class: {class}\n"))
                .plan_findings("plan.json");
        assert_eq!(findings.contains(&"error F8-ESCALATION 1".to_owned()), expected, "{class}");
    }
}

#[test]
fn phases_cover_a_spec_together_and_share_their_concerns() {
    let phase = |id: &str, story: &str| json!({"specs": {"product": "product.md"}, "tasks": [{"id": id, "spec_references": [{"spec": "product", "id": story}]}]});
    let (mut first, mut second) = (phase("1", "FR-1"), phase("2", "FR-2"));
    first["cross_cutting_concerns"] = json!(["Times are in UTC"]);
    second["prior"] = json!(["a.plan.json"]);
    let sandbox = Sandbox::with_file("product.md", "- FR-1: Lend a book\n- FR-2: Show fines\n");
    sandbox.write("a.plan.json", plan(first)).write("b.plan.json", plan(second));
    assert_eq!(sandbox.plan_findings("."), NONE);
    sandbox.run("plan brief b.plan.json 2").expect(0, &["Times are in UTC"]);
}

#[test]
fn requirements_need_no_id_and_no_set_heading() {
    for (spec, finding) in [
        ("## Borrowing Rules\n- A book that is out cannot be lent.\n", "UNCOVERED-REQUIREMENT"),
        ("## Returns\n- The system must log each return.\n", "UNCOVERED-REQUIREMENT"),
        ("## Problem\n- Members must phone to renew.\n", "NO-REQUIREMENTS"),
    ] {
        let findings = Sandbox::with_plan(json!({}))
            .write("product.md", spec)
            .plan_findings("plan.json --product product.md");
        assert_eq!(findings.len(), 1, "{spec}");
        assert_eq!(findings[0].split(' ').nth(1), Some(finding), "{spec}");
    }
}

#[test]
fn one_fault_in_a_task_gives_its_one_finding() {
    let criterion =
        |text: &str| json!({"acceptance_criteria": [{"criterion": text, "verify_by": "test"}]});
    for (tasks, expected) in [
        (json!([criterion("POST /loans works correctly")]), &["medium VAGUE-CRITERION 1"][..]),
        (json!([criterion("Performance is acceptable")]), &["medium VAGUE-CRITERION 1"]),
        (json!([criterion("The output is deterministic")]), &[]),
        (json!([{"description": "Add lend_book(). Check how many books are out."}]), &[]),
        (
            json!([{"description": "Look through the code for limits."}]),
            &["medium RESEARCH-ASSIGNMENT 1"],
        ),
        (json!([{"files_touched": [""]}]), &["error INVALID"]),
        (
            json!([{"files_touched": ["a.py (modify)"]}, {"id": "2", "files_touched": ["a.py"]}]),
            &["high FILE-CONFLICT 1,2"],
        ),
    ] {
        assert_eq!(
            Sandbox::with_plan(json!({"tasks": tasks})).plan_findings("plan.json"),
            expected
        );
    }
    assert_eq!(
        Sandbox::with_plan(json!({"contract": "x"})).plan_findings("plan.json"),
        ["error INVALID"]
    );
}

#[test]
fn a_name_that_only_describes_another_thing_is_not_created() {
    let recreates = |description: &str| {
        let task = json!({"description": description, "files_touched": ["fees.py"]});
        let sandbox = Sandbox::with_plan(json!({"tasks": [task]}));
        sandbox.write("fees.py", "def fee():\n    return 1\nclass Loan:\n    days = 1\n");
        sandbox.write("schema.sql", "CREATE TABLE loans (id INT);");
        !sandbox.plan_findings("plan.json --select PLAN-RECREATES").is_empty()
    };
    for sound in [
        "Write fee() unit tests.",
        "Add `Loan` validation.",
        "Implement fee() rounding for partial days.",
        "Add fee() to `__all__`.",
        "Add fee() call to Loan.due.",
        "Create a loans table index on id.",
        "Create a `Loan` in lend() when the book is free.",
    ] {
        assert!(!recreates(sound), "{sound}");
    }
    for faulty in [
        "Add fee(days) to fees.py.",
        "Implement `fee(days) -> int`.",
        "Create the Loan model with a due date.",
        "Create the loans table.",
    ] {
        assert!(recreates(faulty), "{faulty}");
    }
}
