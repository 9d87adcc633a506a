//! Other tools' plans, read in place.

use serde_json::json;

use crate::sandbox::*;

const SPEC_KIT: &str = "specs/001-loans/tasks.md";
const KIRO: &str = ".kiro/specs/cart/tasks.md";
const TASK_MASTER: &str = ".taskmaster/tasks/tasks.json";

fn spec_kit(tasks: &str) -> Vec<String> {
    let sandbox = Sandbox::with_file(SPEC_KIT, tasks);
    let spec: String = (1..=5)
        .map(|number| format!("- **FR-00{number}**: The system MUST do thing {number}.\n"))
        .collect();
    sandbox.write("specs/001-loans/spec.md", spec).plan_findings(SPEC_KIT)
}

fn kiro(tasks: &str) -> Vec<String> {
    let requirements = "### Requirement 1\n1. It SHALL add\n2. It SHALL drop\n3. It SHALL keep\n### 要件 2\n1. It SHALL total prices\n### Requirement 3 (future)\n1. It SHALL ship\n";
    Sandbox::with_file(KIRO, tasks)
        .write(".kiro/specs/cart/requirements.md", requirements)
        .plan_findings(KIRO)
}

#[test]
fn every_way_of_writing_a_task_is_read() {
    let tasks = "\u{feff}- [ ] T001 a\r\n* [X] **T002** b\r\n  + [~] T002.1 c\r\n1) [x] T003a [P] [US1, US2] d\r\n- [ ] no id\r\n- [P] tasks = parallel\r\n~~~\r\n- [ ] T009 fenced\r\n~~~\r\n";
    let imported = Sandbox::with_file(SPEC_KIT, tasks).run("plan import specs").json();
    let read: Vec<String> = imported["tasks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|task| {
            format!("{} {} {}", text(&task["id"]), text(&task["status"]), text(&task["title"]))
        })
        .collect();
    assert_eq!(
        read,
        ["T001 pending a", "T002 done b", "T002.1 pending c", "T003a done d", "L5 pending no id"]
    );
    let headings = Sandbox::with_file(KIRO, "## Task 1: a\n### [x] 1.1 b\n### [ ] 1.2 c\n")
        .run("plan import .kiro")
        .json();
    assert_eq!(headings["tasks"][1]["depends_on"], json!(["1.1"]));
}

#[test]
fn only_neighbouring_parallel_tasks_that_write_a_file_conflict() {
    let first = "- [ ] T001 [P] Add lending to src/loans.py\n";
    assert_eq!(
        spec_kit(&format!("{first}- [ ] T002 [P] Test returns\n  in `src/loans.py`\n")),
        ["high FILE-CONFLICT T001,T002"]
    );
    assert_eq!(
        spec_kit(&format!("{first}- [x] T002 [P] Update src/loans.py\n")),
        ["low FILE-CONFLICT T001,T002"]
    );
    let harmless = [
        "- [ ] T002 Update src/loans.py",
        "## Next\n- [ ] T002 [P] Update src/loans.py",
        "- [ ] T002 [P13] Update src/loans.py",
        "- [ ] T002 [P] Update src/loans.py (depends on T001)",
        "- [ ] T002 [P] Add docs/a.md following src/loans.py",
        "- [ ] T002 [P] Write tests for src/loans.py in tests/test_loans.py",
        "- [ ] T002 [P] Review src/loans.py",
    ];
    harmless
        .iter()
        .for_each(|second| assert_eq!(spec_kit(&format!("{first}{second}\n")), NONE, "{second}"));
    assert_eq!(
        spec_kit(
            "- [ ] T001 [P] Export it in __init__.py\n- [ ] T002 [P] Export it in __init__.py\n"
        ),
        NONE
    );
}

#[test]
fn spec_kit_coverage_is_judged_only_where_most_is_cited() {
    assert_eq!(spec_kit("- [ ] T001 Lend (FR-001, FR-002), as spec 007 FR-031 does\n"), NONE);
    assert_eq!(spec_kit("- [ ] T001 Lend (FR-001–FR-003/004)\n"), ["medium UNCOVERED-REQUIREMENT"]);
}

#[test]
fn kiro_citations_in_all_their_forms() {
    for cited in [
        "_Requirements: 1.1, 1.2, 1.3, 2.1_",
        "_Req 1.1–1.3, 2_",
        "_Requirements: 1.1, 1.2,\n    1.3, 2.1_",
        "_要件: 1.1〜1.3、2.1a_",
        "**Validates: Requirements R1, R2**",
        "_Requirements: 1, Property 7, 2.1_",
    ] {
        assert_eq!(kiro(&format!("- [ ] 1. Build\n  - {cited}\n")), NONE, "{cited}");
    }
    assert_eq!(
        kiro("- [ ] 1. Build\n  - _Requirements: 1.1_\n"),
        ["medium UNCOVERED-REQUIREMENT", "medium UNCOVERED-REQUIREMENT"]
    );
    assert_eq!(
        kiro("- [ ] 1. Build\n  - _Requirements: 1, 2.1, 2.4_\n"),
        ["high UNKNOWN-SPEC-REFERENCE 1"]
    );
    assert_eq!(kiro("- [ ] 1. Build\n"), NONE);
}

#[test]
fn kiro_waves_set_the_order() {
    let plan = |waves: &str| {
        kiro(&format!(
            "- [ ] 1. Data\n- [ ] 1.1 Write `src/a.ts`\n- [ ]* 1.2 Test it\n- [ ] 2. Extend `src/a.ts`\n\n```json\n{{\"waves\": {waves}}}\n```\n"
        ))
    };
    assert_eq!(plan(r#"[["1.1"], ["2"]]"#), NONE);
    assert_eq!(plan(r#"[{"id": 0, "tasks": ["1", "2"]}]"#), ["high FILE-CONFLICT 1.1,2"]);
    assert_eq!(plan(r#"[["1.1", "9"]]"#), ["medium UNSCHEDULED 2", "error UNKNOWN-DEPENDENCY"]);
}

#[test]
fn an_open_optional_child_is_fine_and_an_archive_is_advice() {
    assert_eq!(kiro("- [x] 1. Data\n  - [ ]* 1.1 Test it\n"), NONE);
    let archived = Sandbox::with_file(
        "openspec/changes/archive/2026-01-02-a/tasks.md",
        "- [x] 1.1 a\n  - [ ] 1.1.1 b\n",
    );
    assert_eq!(archived.plan_findings("."), ["low DONE-WITH-OPEN-CHILD 1.1,1.1.1"]);
}

#[test]
fn task_master_ids_compare_as_text_within_a_tag_and_a_parent() {
    let tags = r#"{"master": {"tasks": [
        {"id": "1", "dependencies": []},
        {"id": 29, "dependencies": [1], "subtasks": [
            {"id": 29.1, "testStrategy": null}, {"id": 29.10, "dependencies": [1]}, {"id": 3, "dependencies": ["29.10"]}]}]},
        "other": {"tasks": [{"id": 1, "dependencies": [29]}]}}"#;
    let sandbox = Sandbox::with_file(TASK_MASTER, tags);
    assert_eq!(
        sandbox.plan_findings("."),
        ["medium SUBTASK-ID 29.1,29.10", "error UNKNOWN-DEPENDENCY 1"]
    );
    assert_eq!(sandbox.json("check")["inventory"]["plans"], 2);
    assert_eq!(sandbox.json("plan show .")["waves"], json!([["1"], ["29.1"], ["29.10"], ["29.3"]]));
    sandbox.run("plan import . --tag none").expect(2, &["master, other"]);
    let legacy = Sandbox::with_file(
        "tasks/tasks.json",
        r#"{"tasks": [{"id": 1, "dependencies": [1], "subtasks": []}]}"#,
    );
    assert_eq!(legacy.shown(), ["error PLAN-CYCLE 1"]);
}

#[test]
fn a_comment_suppresses_a_finding_in_a_task_file() {
    let tasks =
        "<!-- gatewright-ignore PLAN-DUPLICATE-ID: merged lists -->\n- [ ] T001 a\n- [ ] T001 b\n";
    assert_eq!(Sandbox::with_file(SPEC_KIT, tasks).brief(""), NONE);
}

#[test]
fn route_groups_and_files_without_an_extension_conflict() {
    for file in ["app/(shop)/[id]/page.tsx", "`docker/Dockerfile`", "Makefile", ".gitignore"] {
        let tasks =
            format!("- [ ] T001 [P] Add lending in {file}\n- [ ] T002 [P] Add fines in {file}\n");
        assert_eq!(spec_kit(&tasks), ["high FILE-CONFLICT T001,T002"], "{file}");
    }
}

#[test]
fn another_features_requirement_is_not_looked_up() {
    assert_eq!(spec_kit("- [ ] T001 Keep the limit (FR-020 of spec 002)\n"), NONE);
}

#[test]
fn a_deadlock_through_subtasks_is_a_cycle_before_and_after_import() {
    let tasks = json!({"tasks": [
        {"id": 1, "title": "a", "subtasks": [{"id": 1, "title": "b", "dependencies": ["2.1"]}]},
        {"id": 2, "title": "c", "dependencies": [1], "subtasks": [{"id": 1, "title": "d"}]},
    ]});
    let sandbox = Sandbox::with_file(TASK_MASTER, tasks.to_string());
    assert_eq!(sandbox.plan_findings(TASK_MASTER), ["error CYCLE 1,1.1,2.1,2"]);
    sandbox.write("plan.json", sandbox.run("plan import .taskmaster").json().to_string());
    assert_eq!(sandbox.plan_findings("plan.json"), ["error CYCLE 1,1.1,2.1"]);
}

#[test]
fn a_repeated_id_is_neither_briefed_nor_made_to_wait_for_itself() {
    let sandbox = Sandbox::with_file(SPEC_KIT, "- [ ] T002 a\n- [ ] T002 b\n");
    sandbox.run("plan brief specs T002").expect(2, &["more than one task `T002`"]);
    assert_eq!(sandbox.run("plan import specs").json()["tasks"][1]["depends_on"], json!([]));
}

#[test]
fn no_break_spaces_are_spaces() {
    let tasks = "- [ ] T001 [P] Add lending in src/a.py\n- [ ] T002 [P] Add fines in src/a.py\n";
    assert_eq!(spec_kit(&tasks.replace(' ', "\u{a0}")), ["high FILE-CONFLICT T001,T002"]);
}
