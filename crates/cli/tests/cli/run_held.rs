//! Suites that fail through no fault of a task: tests that come first, a red HEAD, a shared port.

use std::collections::BTreeSet;

use crate::run_fixture::*;
use crate::sandbox::*;

fn test_first(code: &str) -> String {
    let test = python_test("mul", "mul.mul(2, 3) == 6");
    format!(
        r#"case $(tee "$OUT/brief" | head -1) in
        *"Write tests"*) echo '{test}' > tests/test_mul.py ;;
        *Implement*) test -e tests/test_mul.py && echo 'def mul(a, b): return {code}' > mul.py ;;
        *) echo x=1 > $T.py; cat > /dev/null ;;
        esac"#
    )
}

fn fates(run: &Run) -> Vec<String> {
    let state = run.json();
    state["tasks"].as_array().unwrap().iter().map(|task| fate(&state, text(&task["id"]))).collect()
}

#[test]
fn failing_tests_go_in_together_with_the_task_that_makes_them_pass() {
    let sandbox =
        calculator(&["Write tests for mul", "Add a model", "Implement mul", "Add a view"]);
    let run = sandbox.build_spec_kit("--tick", &test_first("a * b"));
    assert_eq!(fates(&run), ["done 1"; 4]);
    assert_eq!(
        sandbox.git_says(&[
            "log",
            "--reverse",
            "--format=%s",
            "--name-only",
            &format!("main..{BRANCH}")
        ]),
        format!(
            "Task T002: Add a model\n\nT002.py\n{SPEC_KIT}\nTask T003: Implement mul\n\nmul.py\n{SPEC_KIT}\ntests/test_mul.py\nTask T004: Add a view\n\nT004.py\n{SPEC_KIT}"
        )
    );
    assert!(sandbox.is_green_throughout(BRANCH));
    assert_eq!(
        sandbox.git_says(&["show", &format!("{BRANCH}:{SPEC_KIT}")]).matches("[x]").count(),
        4
    );
    assert!(!sandbox.read(SPEC_KIT).contains("[x]"));
    run.expect(0, &["2 proved by tests"]);
}

#[test]
fn code_that_does_not_make_the_held_tests_pass_stays_out() {
    let sandbox = calculator(&["Write tests for mul", "Implement mul"]);
    let run = sandbox.build_spec_kit("--tick", &test_first("a + b"));
    assert_eq!(fates(&run), ["failed 3 implementation_error RUN-TEST-FAILED"; 2]);
    assert_eq!(sandbox.git_says(&["rev-parse", BRANCH]), sandbox.git_says(&["rev-parse", "main"]));
    assert!(sandbox.git_says(&["show", "gatewright-task/run-1/t002:mul.py"]).ends_with("a + b"));
}

#[test]
fn failing_tests_with_no_task_after_them_are_refused() {
    let sandbox = calculator(&["Write tests for mul"]);
    let run = sandbox.build_spec_kit("", &test_first(""));
    assert_eq!(fates(&run), ["failed 3 implementation_error RUN-TEST-FAILED"]);
}

fn red(tasks: &[&str]) -> Sandbox {
    let sandbox = calculator(tasks);
    for name in ["one", "two"] {
        sandbox.write(&format!("{name}.py"), "is_mended = False\n");
        sandbox.write(
            &format!("tests/test_{name}.py"),
            python_test(name, &format!("{name}.is_mended")),
        );
    }
    sandbox.commit();
    sandbox
}

#[test]
fn a_suite_that_fails_at_head_is_named_first_and_costs_no_retry() {
    let sandbox = red(&["[P] Add a", "[P] Add b", "Add c"]);
    let run = sandbox.build_spec_kit("", "echo x=1 > $T.py");
    assert_eq!(
        fates(&run),
        [
            "failed 1 implementation_error RUN-TEST-FAILED",
            "failed 1 implementation_error RUN-TEST-FAILED",
            "failed 1 implementation_error RUN-TEST-FAILED"
        ]
    );
    assert!(run.stderr.lines().next().unwrap().contains("Before any task"), "{}", run.stderr);
    assert!(
        messages(&run.json(), "T001", "RUN-TEST-FAILED")
            .contains("also fails without this task's change")
    );
}

#[test]
fn a_plan_that_mends_the_suite_in_parts_is_built() {
    for parallel in ["[P] ", ""] {
        let tasks = ["Mend one", "Mend two"].map(|title| format!("{parallel}{title}"));
        let sandbox = red(&[&tasks[0], &tasks[1], "Add c"]);
        let script = "case $T in T001) F=one ;; T002) F=two ;; *) F=c ;; esac; echo 'is_mended = True' > $F.py";
        assert_eq!(fates(&sandbox.build_spec_kit("", script)), ["done 1"; 3]);
        assert!(sandbox.is_green_throughout(BRANCH));
    }
}

#[test]
fn a_test_run_that_fails_beside_others_is_repeated_alone() {
    // The gates of all three start together, and the folder stands for a port.
    let config = "[commands]\ntest = 'mkdir \"$OUT/port\" && sleep 0.2 && rmdir \"$OUT/port\" && echo $GATEWRIGHT_PORT >> \"$OUT/tested\"'\n";
    let sandbox = project(&[task("1", &[]), task("2", &[]), task("3", &[])], config);
    let script = format!(
        r#"echo $GATEWRIGHT_PORT >> "$OUT/ports"; until [ $(wc -l < "$OUT/ports") -ge 3 ]; do sleep 0.01; done; {HONEST}"#
    );
    assert_eq!(fates(&sandbox.build("run plan.json", &script)), ["done 1"; 3]);
    let ports = |name: &str| -> BTreeSet<u16> {
        sandbox.read_outside(name).lines().map(|port| port.parse().unwrap()).collect()
    };
    assert!(ports("ports").len() == 3 && ports("ports").iter().all(|port| port % 10 == 0));
    assert!(ports("ports").is_subset(&ports("tested")));
}

#[test]
fn ticking_needs_a_committed_plan() {
    let sandbox = calculator(&["Add a"]);
    sandbox.write("specs/002-new/tasks.md", "- [ ] T001 Add b\n");
    sandbox.build("run specs/002-new --tick", "true").expect(2, &["is not committed"]);
}
