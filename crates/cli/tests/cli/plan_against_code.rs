//! Another tool's plan against the code that it starts from.

use crate::sandbox::*;

fn findings(tasks: &str) -> Vec<String> {
    let sandbox = Sandbox::with_file("specs/002-quay/tasks.md", tasks);
    let desk = "from boat import Boat\n\ndef sell(boat: Boat):\n    return boat.seats\n\n\
        def hold(boat: Boat):\n    return boat.seats\n\ndef free(boat: Boat):\n    return boat.seats\n";
    sandbox
        .write("src/boat.py", "class Boat:\n    seats = 9\n    flag = 'red'\n")
        .write("src/desk.py", desk);
    sandbox.write("specs/001-tide/contracts/api.py", "class TideTable:\n    days = 7\n");
    sandbox.plan_findings("specs/002-quay")
}

#[test]
fn only_defining_a_thing_again_recreates_it() {
    for task in ["Create the `Boat` class in src/boat.py", "Create src/boat.py"] {
        assert_eq!(
            findings(&format!("- [ ] T001 {task}\n")),
            ["high RECREATES-EXISTING T001"],
            "{task}"
        );
    }
    assert_eq!(findings("- [ ] T001 Create `sell()` in src/web.py\n"), NONE);
    assert_eq!(findings("- [ ] T001 Create `TideTable` in src/tide.py\n"), NONE);
    for task in [
        "create a `Boat` with two seats",
        "build the `Boat` from the form",
        "add `Boat` to `FLEET`",
        "add Boat, Raft and Punt to __all__",
        "write src/boat.py",
    ] {
        assert_eq!(findings(&format!("- [ ] T001 In src/boat.py, {task}\n")), NONE, "{task}");
    }
}

#[test]
fn a_change_to_a_class_concerns_only_the_users_of_what_changes() {
    let with = |change: &str| {
        findings(&format!(
            "- [ ] T001 [P] In src/boat.py, {change}\n- [ ] T002 [P] Update src/desk.py\n"
        ))
    };
    for change in ["update `Boat`: drop `seats`", "rename `Boat` to `Ferry` and keep its `flag`"] {
        assert_eq!(with(change), ["medium BRIDGE-UNORDERED T001,T002"], "{change}");
    }
    assert_eq!(with("update `Boat`: drop `flag`"), NONE);
    assert_eq!(with("extend `Boat` with a length"), ["low BRIDGE-UNORDERED T001,T002"]);
}
