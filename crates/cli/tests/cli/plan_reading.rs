//! Task lists as people really type them: boxes, ids, paths, checklists and checkpoints.

use serde_json::{Value, json};

use crate::sandbox::*;

const SPEC_KIT: &str = "specs/007-ferry/tasks.md";
const KIRO: &str = ".kiro/specs/ferry/tasks.md";

/// Each task as "id status".
fn tasks(sandbox: &Sandbox) -> Vec<String> {
    let imported = sandbox.run("plan import .").json();
    let brief = |task: &Value| format!("{} {}", text(&task["id"]), text(&task["status"]));
    imported["tasks"].as_array().unwrap().iter().map(brief).collect()
}

fn with_requirements(ids: &str, tasks: &str) -> Sandbox {
    let line = |id: &str| format!("- **{id}**: The ferry MUST do as {} says.\n", id.to_lowercase());
    let sandbox = Sandbox::with_file(SPEC_KIT, tasks);
    sandbox.write("specs/007-ferry/spec.md", ids.split(' ').map(line).collect::<String>());
    sandbox
}

#[test]
fn a_mistyped_box_is_read() {
    for (opening, status) in [
        ("-[ ] ", "pending"),
        ("- [ ]", "pending"),
        ("- [] ", "pending"),
        ("- [  ] ", "pending"),
        ("- \\[ \\] ", "pending"),
        ("\\- \\[x] ", "done"),
        ("- [x ] ", "done"),
        ("- [✔️] ", "done"),
        ("- [/] ", "pending"),
        ("- **[ ]** ", "pending"),
        ("• 【x】", "done"),
        ("[X] ", "done"),
    ] {
        let sandbox =
            Sandbox::with_file(SPEC_KIT, format!("- [ ] T001 Moor\n{opening}T002 Sail\n"));
        assert_eq!(tasks(&sandbox), ["T001 pending".into(), format!("T002 {status}")], "{opening}");
    }
}

#[test]
fn a_task_whose_box_cannot_be_read_is_reported() {
    for line in ["- [skip] T002", "- ( ) T002", "- [ T002", "- ☐ T002", "- T002 [ ]", "- T002"] {
        let sandbox = Sandbox::with_file(SPEC_KIT, format!("- [ ] T001 Moor\n{line} Sail\n"));
        assert_eq!(sandbox.shown(), ["medium PLAN-UNREADABLE 2"], "{line}");
    }
}

#[test]
fn links_footnotes_and_notes_are_neither_read_nor_reported() {
    let plan = "- [ ] T001 Moor\n  - [必須] 二本の綱\n  - []string of berths\n- [x](https://x.test)\n\
        - [1] The harbour rules\n- T001 takes longest\n\n## Notes\n\n- T009 was dropped\n\n[x]: x.md\n";
    let sandbox = Sandbox::with_file(SPEC_KIT, plan);
    assert_eq!(tasks(&sandbox), ["T001 pending"]);
    assert_eq!(sandbox.plan_findings("."), NONE);
}

#[test]
fn a_list_that_judges_the_plan_is_no_work() {
    let with = |rest: &str| Sandbox::with_file(SPEC_KIT, format!("- [ ] T001 Moor\n\n{rest}\n"));
    let called_so = with("## Phase 9: Review checklist\n- [ ] Each task is small");
    assert_eq!((tasks(&called_so).len(), called_so.plan_findings(".").len()), (1, 0));
    for rest in ["## Abnahme\n- [ ] Alle Tests laufen", "**Gate**\n- [x] No story is left out"] {
        assert_eq!(tasks(&with(rest)).len(), 1, "{rest}");
        assert_eq!(with(rest).plan_findings("."), ["low UNREADABLE"], "{rest}");
    }
    for rest in ["## Later\n- [ ] Add a horn", "## Phase 2\n- [ ] A louder horn", "- [ ] A horn"] {
        assert_eq!(tasks(&with(rest)).len(), 2, "{rest}");
    }
    let unnumbered =
        "## Deck\n- [ ] A rail\n## Testing\n- [ ] A trial\n## Success criteria\n- [ ] It floats\n";
    assert_eq!(tasks(&Sandbox::with_file("openspec/changes/a/tasks.md", unnumbered)).len(), 2);
}

#[test]
fn a_tasks_own_criteria_are_a_part_of_it() {
    for (plan, expected) in [
        (
            "### T001: Moor\n- [x] It holds\n### T002: Sail\n- [x] It moves\n- [ ] It stops\n",
            ["T001 done", "T002 pending"],
        ),
        (
            "- [x] T001 Moor\n  - **Acceptance**:\n    - [ ] It holds\n    - [ ] It stays\n- [ ] T002 Sail\n",
            ["T001 done", "T002 pending"],
        ),
        (
            "## Task 1: Moor\n\n**Criteria**\n- [x] It holds\n## Task 2: Sail\n\n**Criteria**\n- [ ] It moves\n",
            ["1 done", "2 pending"],
        ),
        ("- [ ] T001 Moor\n  - [ ] Tie the bow\n", ["T001 pending", "L2 pending"]),
    ] {
        let file = if plan.contains("T001") { SPEC_KIT } else { KIRO };
        let sandbox = Sandbox::with_file(file, plan);
        assert_eq!(tasks(&sandbox), expected, "{plan}");
        assert_eq!(sandbox.plan_findings("."), NONE, "{plan}");
    }
}

#[test]
fn an_uncited_requirement_weighs_less_the_more_the_tasks_speak_of_it() {
    let findings = |work: &str| {
        let sandbox =
            Sandbox::with_file(KIRO, format!("- [ ] 1. {work}\n  - _Requirements: 1.1_\n"));
        let spec = "### Requirement 1\n1. It SHALL float\n### Requirement 2\n1. It SHALL sound a horn in thick fog\n";
        sandbox.write(".kiro/specs/ferry/requirements.md", spec).plan_findings(".")
    };
    assert_eq!(findings("Weld the hull"), ["medium UNCOVERED-REQUIREMENT"]);
    assert_eq!(findings("Weld the hull, and sound the horn in fog"), ["low UNCOVERED-REQUIREMENT"]);
}

#[test]
fn an_unknown_id_may_be_that_of_a_feature_which_the_task_names() {
    let findings = |feature: &str| {
        let plan = format!("- [ ] T001 Keep to specs/{feature} and its limit (FR-031)\n");
        with_requirements("FR-001", &plan).plan_findings(".")
    };
    assert_eq!(findings("003-quay"), ["low UNKNOWN-SPEC-REFERENCE T001"]);
    assert_eq!(findings("007-ferry"), ["high UNKNOWN-SPEC-REFERENCE T001"]);
}

#[test]
fn ids_are_read_as_the_spec_defines_them() {
    let flat = "FR-001 FR-002 FR-002a FR-002b FR-003 FR-250";
    let three_parts = "FR-007-001 FR-007-002 FR-007-007 FR-007-101";
    for (defined, cited, expected) in [
        (three_parts, "FR-007-002", "FR-007-002"),
        (three_parts, "FR-007-002..101", "FR-007-002 FR-007-007 FR-007-101"),
        (three_parts, "FR-007-001/007", "FR-007-001 FR-007-007"),
        ("FR-TICKET-01 FR-TICKET-02", "FR-TICKET-02", "FR-TICKET-02"),
        ("SEC-1 SEC-2", "SEC-2, in UTF-8", "SEC-2"),
        (flat, "FR-001-002", "FR-001 FR-002a FR-002b FR-002"),
        (flat, "FR-001–002a", "FR-001 FR-002 FR-002a"),
        (flat, "FR-002a〜b", "FR-002a FR-002b"),
        (flat, "FR-001, 003 and 250", "FR-001 FR-003 FR-250"),
        (flat, "FR-001, 250 seats", "FR-001"),
        (flat, "FR-001、250席", "FR-001"),
        (flat, "FR-001 - 300ms", "FR-001"),
        (flat, "FR-001, a must", "FR-001"),
    ] {
        let sandbox = with_requirements(defined, &format!("- [ ] T001 Sell seats ({cited})\n"));
        let brief = sandbox.json("plan brief . T001");
        let references = brief["task"]["spec_references"].as_array().unwrap();
        let ids: Vec<&str> = references.iter().map(|reference| text(&reference["id"])).collect();
        assert_eq!(ids.join(" "), expected, "{cited}");
        let quoted = brief["sections"].to_string();
        assert_eq!(quoted.matches("MUST").count(), ids.len(), "{cited}: {quoted}");
        assert!(ids.iter().all(|id| quoted.contains(&format!("**{id}**"))), "{cited}: {quoted}");
    }
    for (defined, cited) in [(three_parts, "FR-007-003"), (flat, "FR-001/009")] {
        let sandbox = with_requirements(defined, &format!("- [ ] T001 Sell seats ({cited})\n"));
        assert_eq!(sandbox.plan_findings("."), ["high UNKNOWN-SPEC-REFERENCE T001"], "{cited}");
    }
}

#[test]
fn a_dependency_names_a_task_by_its_whole_id() {
    let plan = "- [ ] T007-01 [P] Moor\n- [ ] T007-02 [P] Board (depends on T007-01)\n";
    let schedule = Sandbox::with_file(SPEC_KIT, plan).json("plan show .");
    assert_eq!(schedule["waves"], json!([["T007-01"], ["T007-02"]]));
}

#[test]
fn a_file_of_any_kind_can_be_written_twice() {
    let findings = |file: &str| {
        let plan =
            format!("- [ ] T001 [P] Add fares in {file}\n- [ ] T002 [P] Add tides in {file}\n");
        Sandbox::with_file(SPEC_KIT, plan).plan_findings(".")
    };
    for file in
        ["web/quay.heex", "`r/tide.R`", "build.zig", "api/.env", "Justfile", "fähre/deck.ml"]
    {
        assert_eq!(findings(file), ["high FILE-CONFLICT T001,T002"], "{file}");
    }
    for word in
        ["ferry.example.com/a.html", "src/Ferry.Core", "trip.seatCount", "trip.seats if any"]
    {
        assert_eq!(findings(word), NONE, "{word}");
    }
}

#[test]
fn a_checkpoint_needs_no_wave_and_follows_what_it_checks() {
    let with = |title: &str| {
        let plan = format!(
            "- [ ] 1. Deck\n  - [ ] 1.1 Lay it\n    - _Requirements: 1.1_\n- [ ] 2. {title}\n\n\
            ```json\n{{\"waves\": [[\"1.1\"]]}}\n```\n"
        );
        Sandbox::with_file(KIRO, plan)
    };
    for title in ["Final checkpoint: it holds", "检查点 - 确保通过", "Zwischenstand prüfen"]
    {
        assert_eq!(with(title).plan_findings("."), NONE, "{title}");
        assert_eq!(with(title).json("plan show .")["waves"], json!([["1.1"], ["2"]]), "{title}");
    }
    assert_eq!(with("Add checkpoint storage").plan_findings("."), ["medium UNSCHEDULED 2"]);
}

#[test]
fn a_numbered_passage_outside_the_requirements_is_none() {
    let spec = "# Requirements\n\n## Input\n\n**1.3 Pages**\n- The login page\n\n\
        ### Requirement 1\n\n1. THE Shed SHALL lend a tool.\n";
    let tasks = "- [ ] 1. Lend a tool\n  - _Requirements: 1.1, 1.3_\n";
    let sandbox = Sandbox::with_file(".kiro/specs/shed/tasks.md", tasks);
    sandbox.write(".kiro/specs/shed/requirements.md", spec);
    let finding = sandbox.finding("PLAN-UNKNOWN-SPEC-REFERENCE");
    assert!(finding["message"].as_str().unwrap().contains("1.3"), "{finding}");
}

#[test]
fn a_quick_plan_may_be_only_prose() {
    for (folder, severity) in [("quick/001-icon/001", "low"), ("phases/01-icon/01-01", "medium")] {
        let file = format!(".planning/{folder}-PLAN.md");
        let sandbox = Sandbox::with_file(&file, "# Mend the icon\n\nUse the other one.\n");
        assert_eq!(sandbox.finding("PLAN-UNREADABLE")["severity"], severity);
    }
}
