//! Faults that lie in a tool's own conventions: OpenSpec's deltas, Spec Kit's templates, Task Master's ids.

use serde_json::json;

use crate::sandbox::*;

const MAIN: &str = "openspec/specs/fares/spec.md";
const DELTA: &str = "openspec/changes/new-fares/specs/fares/spec.md";

fn requirement(name: &str, scenarios: &[&str]) -> String {
    let scenarios = scenarios.iter().map(|name| format!("#### Scenario: {name}\n- It is sold\n"));
    format!("### Requirement: {name}\nIt SHALL be sold.\n{}", scenarios.collect::<String>())
}

fn change(delta: &str) -> Sandbox {
    let sandbox = Sandbox::with_file("openspec/changes/new-fares/tasks.md", "- [ ] 1.1 Sell\n");
    let (day, car) =
        (requirement("Day ticket", &["Adult", "Child"]), requirement("Car", &["Small"]));
    sandbox.write(MAIN, format!("# Fares\n## Requirements\n{day}{car}")).write(DELTA, delta);
    sandbox
}

fn rename(from: &str, to: &str) -> String {
    format!(
        "## RENAMED Requirements\n- FROM: `### Requirement: {from}`\n- TO: `### Requirement: {to}`\n"
    )
}

#[test]
fn a_delta_is_judged_as_openspec_would_archive_it() {
    let added =
        |name, scenarios| format!("## ADDED Requirements\n{}", requirement(name, scenarios));
    let modified =
        |name, scenarios| format!("## Modified Requirements\n{}", requirement(name, scenarios));
    let removed = |name: &str| format!("## REMOVED Requirements\n- `### Requirement: {name}`\n");
    let dog = added("Dog", &["Small"]);
    for sound in [
        dog.replace('\n', "\r\n") + "## Notes\n```\n### Requirement: Sample\n```\n",
        added("Car", &["Small"]),
        modified("Day ticket ###", &["Child", "Senior", "Adult"]),
        rename("Car", "Vehicle") + &modified("Vehicle", &["Small"]),
        rename("Automobile", "Car"),
        removed("Car"),
    ] {
        assert_eq!(change(&sound).shown(), NONE, "{sound}");
    }
    for (faulty, expected) in [
        (modified("Day Ticket", &["Adult", "Child"]), "high PLAN-DELTA-REFUSED 2"),
        (modified("Day ticket", &["Adult", "Kid"]), "high PLAN-DELTA-REFUSED 2"),
        (added("Car", &["Large"]), "high PLAN-DELTA-REFUSED 2"),
        (added("Dog", &[]), "high PLAN-DELTA-REFUSED 2"),
        (removed("car"), "high PLAN-DELTA-REFUSED 2"),
        (rename("Bus", "Coach"), "high PLAN-DELTA-REFUSED 2"),
        (rename("Car", "Day ticket"), "high PLAN-DELTA-REFUSED 2"),
        (dog.clone() + &dog, "high PLAN-DELTA-REFUSED 7"),
        (requirement("Dog", &["Small"]), "high PLAN-DELTA-REFUSED 1"),
        (requirement("Cat", &["Small"]) + &dog, "high PLAN-DELTA-LOST 1"),
        (dog.clone() + "### Cat\n#### Scenario: Large\n", "high PLAN-DELTA-LOST 6"),
        (removed("Bus"), "medium PLAN-DELTA-LOST 2"),
    ] {
        assert_eq!(change(&faulty).shown(), [expected], "{faulty}");
    }
}

#[test]
fn a_delta_is_judged_among_the_other_files_of_its_project() {
    let sandbox = change(&format!("## MODIFIED Requirements\n{}", requirement("Dog", &["Small"])));
    let adds = format!("## ADDED Requirements\n{}", requirement("Dog", &["Small"]));
    sandbox.write("openspec/changes/pets/specs/fares/spec.md", &adds);
    assert_eq!(sandbox.plan_findings("."), ["low DELTA-REFUSED"]);
    assert_eq!(sandbox.write(DELTA, &adds).write(MAIN, &adds).finding("PLAN-DELTA")["path"], MAIN);
    let misplaced = "openspec/changes/new-fares/specs/pets.md";
    assert_eq!(change(&adds).write(misplaced, &adds).finding("PLAN-DELTA")["path"], misplaced);
    let archived = Sandbox::with_file("openspec/changes/archive/old/tasks.md", "- [x] 1.1 Sell\n");
    archived.write("openspec/changes/archive/old/specs/fares/spec.md", rename("Bus", "Coach"));
    assert_eq!(archived.plan_findings("."), NONE);
}

#[test]
fn tasks_must_not_rest_on_a_template() {
    let shown = |file: &str, text: &str| {
        let sandbox = Sandbox::with_file("specs/001-fares/tasks.md", "- [ ] T001 Sell\n");
        let own = "[Worum geht es]\n\n**Sprache**: [welche]\n\n**Ablage**: [wohin]\n";
        sandbox.write(".specify/templates/plan-template.md", own);
        sandbox.write(&format!("specs/001-fares/{file}"), text.replace("OWN", own)).shown()
    };
    assert_eq!(shown("plan.md", "# Plan: Fares\nOWN"), ["medium PLAN-UNFILLED 2"]);
    let blank = "# Spec: [NAME]\n- **FR-001**: It MUST [do what]\n- **FR-002**: [NEEDS CLARIFICATION: how]\n";
    assert_eq!(shown("spec.md", blank), ["medium PLAN-UNFILLED 1"]);
    let asks = "# Fares\n- **FR-001**: It MUST cost [NEEDS CLARIFICATION: how much?]\n";
    assert_eq!(shown("spec.md", asks), ["medium PLAN-UNFILLED 2"]);
    for filled in [
        "# Plan: Fares\n**Date**: [DATE]\n",
        "# Plan: [Fares]\n**Language**: [Go 1.24]\n**Storage**: [SQLite]\n",
        "# Plan: Fares\n```\nOWN```\n<!--\nOWN-->\n",
    ] {
        assert_eq!(shown("plan.md", filled), NONE, "{filled}");
    }
    assert_eq!(shown("spec.md", "# Fares\n- Mark doubts as [NEEDS CLARIFICATION: why]\n"), NONE);
}

#[test]
fn task_master_tasks_conflict_over_a_file_only_if_they_set_out_to_write() {
    let findings = |verb: &str| {
        let tasks = json!({"tasks": [{"id": 1, "title": format!("{verb} the fares in src/fares.py")}, {"id": 2, "title": "Add a toll to src/fares.py"}]});
        Sandbox::with_file(".taskmaster/tasks/tasks.json", tasks.to_string()).plan_findings(".")
    };
    assert_eq!(findings("Update"), ["medium FILE-CONFLICT 1,2"]);
    assert_eq!(findings("Count"), ["low FILE-CONFLICT 1,2"]);
}

#[test]
fn a_subtasks_id_has_no_dot() {
    let findings = |id, status: &str| {
        let tasks = json!({"tasks": [{"id": 4, "subtasks": [{"id": id, "status": status}]}]});
        Sandbox::with_file(".taskmaster/tasks/tasks.json", tasks.to_string()).plan_findings(".")
    };
    assert_eq!(findings(json!("4.1"), "pending"), ["medium SUBTASK-ID 4.1"]);
    assert_eq!(findings(json!(4.1), "done"), ["low SUBTASK-ID 4.1"]);
    assert_eq!(findings(json!("1"), "pending"), NONE);
}
