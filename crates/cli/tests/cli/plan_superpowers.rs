//! superpowers and ralphex plans, whose tasks are headings.

use serde_json::{Value, json};

use crate::run_fixture::*;
use crate::sandbox::*;

const PLAN: &str = "docs/superpowers/plans/2026-03-01-fines.md";
const HEAD: &str = "# Fines\n\n> **For agentic workers:** use superpowers:executing-plans on every task.\n\n**Goal:** Charge for late books.\n\n## Global Constraints\n\nMoney is in cents.\n\n";

impl Sandbox {
    /// One key of each task that `plan import` gives.
    pub fn imported(&self, plan: &str, key: &str) -> Value {
        let imported = self.run(&format!("plan import {plan}")).json();
        imported["tasks"].as_array().unwrap().iter().map(|task| task[key].clone()).collect()
    }
}

fn with_tasks(tasks: &str) -> Sandbox {
    Sandbox::with_file(PLAN, format!("{HEAD}{tasks}"))
}

#[test]
fn a_task_is_a_heading_and_its_boxes_are_steps() {
    for (tasks, ids, statuses) in [
        (
            "### Task 1: A\n- [x] **Step 1**\n- [X] Step 2\n### Task 2: B\n- [x] one\n-[ ] two\n### Task 3: C\n",
            json!(["1", "2", "3"]),
            json!(["done", "pending", "pending"]),
        ),
        (
            "## Task B3 — A ✅\n- [ ] one\n## Task 1.2. B\n## ~~Task 7a: C~~\n## Task 1 notes\n",
            json!(["B3", "1.2", "7a"]),
            json!(["done", "pending", "cancelled"]),
        ),
        (
            "### 任务 1：甲\n- [x] 一\n### 任务 2：乙\n",
            json!(["1", "2"]),
            json!(["done", "pending"]),
        ),
        ("### 1. A\n- [x] one\n### 2. Notes\ntext\n", json!(["1"]), json!(["done"])),
        (
            "## Task 1: A\n### Task 1.1: B\n- [x] one\n## Task 2: C\n",
            json!(["1", "1.1", "2"]),
            json!(["done", "done", "pending"]),
        ),
        // An example is no task, and a fence inside a fence hides none.
        (
            "### Task 1: A\n````md\n### Task 9: No\n- [x] no\n````\n```md\n```sh\nls\n```\n```\n### Task 2: B\n- [x] one\n",
            json!(["1", "2"]),
            json!(["pending", "done"]),
        ),
    ] {
        for text in
            [format!("{HEAD}{tasks}"), format!("\u{feff}{HEAD}{tasks}").replace('\n', "\r\n")]
        {
            let sandbox = Sandbox::with_file(PLAN, text);
            assert_eq!(sandbox.imported(PLAN, "id"), ids, "{tasks}");
            assert_eq!(sandbox.imported(PLAN, "status"), statuses, "{tasks}");
        }
    }
}

#[test]
fn a_repeated_number_is_a_fault_only_under_one_heading() {
    let repeated = with_tasks("### Task 1: A\n### Task 1: B\n");
    assert_eq!(repeated.plan_findings(PLAN), ["error DUPLICATE-ID 1"]);
    let parts = with_tasks("## Server\n### Task 1: A\n## Client\n### Task 1: B\n");
    assert_eq!(parts.plan_findings(PLAN), NONE);
}

#[test]
fn a_task_has_the_files_that_it_writes() {
    let sandbox = with_tasks(
        "### Task 1: A\n**Files:**\n- Create: `src/a.py`, `src/b.py` (like `src/old.py`)\n- **Modify:** `src/c.py:10-20` — call `fine.total`\n- Test: tests/test_a.py\n- Delete: `src/d.py`\n- Read: `src/e.py`\n- Move: `src/f.py` → `src/g.py`\n\n**Interfaces:**\n- Consumes: `src/h.py`\n\
        ### Task 2: B\n**Files:** Modify `app/(shop)/[id].tsx`; Create `Makefile`\n\
        ### Task 3: C\n- [ ] create `pkg/a.go`\n- [ ] delete `pkg/b.go`\n",
    );
    let first = ["src/a.py", "src/b.py", "src/c.py", "tests/test_a.py", "src/g.py"];
    assert_eq!(
        sandbox.imported(PLAN, "files_touched"),
        json!([first, ["app/(shop)/[id].tsx", "Makefile"], ["pkg/a.go"]])
    );
}

#[test]
fn a_command_is_run_only_if_its_exit_code_is_the_verdict() {
    for (step, expected) in [
        (
            "Run: `pytest a.py`\nExpected: PASS (2 tests); if it fails, look again",
            json!([["test", "pytest a.py"]]),
        ),
        (
            "```bash\n# both\ncd web\nnpm test\n```\n\nExpected: 3 passed, 0 failed",
            json!([["test", "cd web && npm test"]]),
        ),
        ("Run: `tsc --noEmit`\n\n**Expected:** no errors.", json!([["lint", "tsc --noEmit"]])),
        ("Run: `pytest a.py`\nExpected: FAIL with \"not defined\"", json!([])),
        ("Run: `pytest a.py`\nExpected: collection fails with ImportError", json!([])),
        (
            "- [ ] **Step 2: Run it to verify it fails**\nRun: `pytest a.py`\nExpected: `fine` is missing",
            json!([]),
        ),
        ("Run: `grep fine a.py`\nExpected: no output", json!([[null, null]])),
        ("Run: `pytest a.py`\nExpected: PASS after Task 4", json!([[null, null]])),
        ("Run: `pytest | tail -3`\nExpected: PASS", json!([[null, null]])),
        ("Run: `cd /home/ann/app && pytest`\nExpected: PASS", json!([[null, null]])),
        ("Run: `git commit -am x`\nExpected: succeeds", json!([[null, null]])),
    ] {
        let criteria =
            with_tasks(&format!("### Task 1: A\n{step}\n")).imported(PLAN, "acceptance_criteria");
        let read = criteria[0].as_array().unwrap().iter();
        let read: Value = read.map(|it| json!([it["verify_by"], it["command"]])).collect();
        assert_eq!(read, expected, "{step}");
    }
}

#[test]
fn docs_plans_holds_a_plan_only_where_it_has_tasks() {
    let ralphex = "# Plan\n## Validation Commands\n- `go vet ./...`\n### Task 1: A\n- [ ] one\n### Iteration 2: B\n- [ ] two\n";
    let sandbox = Sandbox::with_file("docs/plans/auth.md", ralphex);
    sandbox.write("docs/plans/2026-03-01-design.md", "# Design\n- [ ] Decide\n");
    sandbox.write("docs/superpowers/plans/README.md", "# Our plans\n");
    assert_eq!(sandbox.json("check")["inventory"]["plans"], 1);
    let criteria = sandbox.imported("docs/plans/auth.md", "acceptance_criteria");
    assert_eq!([&criteria[0][0]["command"], &criteria[1][0]["command"]], ["go vet ./..."; 2]);
}

#[test]
fn a_helper_of_its_test_is_not_what_a_task_creates() {
    let task = "### Task 1: Create `start_server`\n**Files:**\n- Modify: `server.py`\n- Test: `tests/test_server.py`\n";
    for (file, expected) in
        [("tests/test_server.py", &[][..]), ("server.py", &["high RECREATES-EXISTING 1"])]
    {
        let sandbox = with_tasks(task);
        sandbox.write("server.py", "PORT = 1\n").write("tests/test_server.py", "PORT = 1\n");
        sandbox.write(file, "def start_server(port):\n    return port + 1\n");
        assert_eq!(sandbox.plan_findings(PLAN), expected, "{file}");
    }
}

#[test]
fn a_brief_has_the_head_of_the_plan_and_no_other_task() {
    let sandbox = with_tasks("### Task 1: A\nFirst words.\n### Task 2: B\nSecond words.\n");
    let brief = sandbox.run(&format!("plan brief {PLAN} 2"));
    brief.expect(
        0,
        &["Second words.", "Charge for late books.", "Money is in cents.", "builds on 1"],
    );
    assert!(!brief.stdout.contains("First words") && !brief.stdout.contains("executing-plans"));
}

#[test]
fn run_gates_a_task_by_its_command_and_ticks_its_steps() {
    let tasks = "### Task 1: Write it\n- [«»] **Step 1**\nRun: `grep -q right src/a.txt`\nExpected: PASS\n- [«»] **Step 2**\n```md\n- [ ] example\n```\n### Task 2: Write more‹›\n";
    let sandbox = with_tasks(&tasks.replace("«»", " ").replace("‹›", ""));
    sandbox.commit();
    let agent = r#"mkdir -p src; if grep -q "was refused"; then echo right; else echo "$GATEWRIGHT_TASK"; fi >> src/a.txt"#;
    let run = sandbox.build(&format!("run {PLAN} --tick"), agent);
    assert_eq!((run.code, &of(&run.json(), "1")["attempts"]), (0, &json!(2)), "{}", run.stdout);
    let ticked = format!("{HEAD}{}", tasks.replace("«»", "x").replace("‹›", " ✅"));
    assert_eq!(sandbox.git_says(&["show", &format!("{BRANCH}:{PLAN}")]), ticked.trim());
}
