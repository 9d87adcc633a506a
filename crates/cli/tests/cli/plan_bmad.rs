//! BMAD stories and specs.

use serde_json::json;

use crate::run_fixture::*;
use crate::sandbox::*;

const FOLDER: &str = "_bmad-output/implementation-artifacts";
const STORY: &str = "_bmad-output/implementation-artifacts/1-2-fines.md";
const NUMBERED: &str =
    "1. A late book costs money\n2. A waiver clears it\n3. Receipts are mailed\n";

fn story(status: &str, criteria: &str, tasks: &str) -> Sandbox {
    let text = format!(
        "# Story 1.2: Fines\n\nStatus: {status}\n\n## Story\n\nAs a clerk I want fines.\n\n## Acceptance Criteria\n\n{criteria}\n## Tasks / Subtasks\n\n{tasks}\n## Dev Notes\n\nMoney is in cents. See AC 9.\n- [ ] A box in a note\n"
    );
    Sandbox::with_file(STORY, text)
}

#[test]
fn a_task_is_an_outermost_box_or_a_heading() {
    let boxes = "- [x] **Task 1: Add it** (AC: 1)\n  - [x]1.1 Create `src/a.py`\n- [ ] Task 2 — Test it\n  - [ ] 2.1 Run\n\n### Review Follow-ups (AI)\n- [ ] [AI-Review] Tidy\n";
    let sandbox = story("review", NUMBERED, boxes);
    assert_eq!(sandbox.imported(STORY, "id"), json!(["1", "2", "L23"]));
    assert_eq!(sandbox.imported(STORY, "status"), json!(["done", "pending", "pending"]));
    assert_eq!(sandbox.imported(STORY, "files_touched")[0], json!(["src/a.py"]));
    let headings = story(
        "review",
        NUMBERED,
        "### Task 1: A (AC: 1)\n- [x] a\n- [x] b\n### Task 2: B\n- [ ] c\n",
    );
    assert_eq!(headings.imported(STORY, "status"), json!(["done", "pending"]));
}

#[test]
fn citations_are_held_against_the_criteria() {
    let labelled =
        "**AC1 — Cost**\n1. Given a\n2. Then b\n\n### AC-2: Waiver\n\n- AC3: Receipts are mailed\n";
    for criteria in [NUMBERED, labelled] {
        for (cited, expected) in [
            ("(AC: 2, 3)", &[][..]),
            ("(AC: #1-#3)", &[]),
            ("(AC: AC1–AC3)", &[]),
            ("(AC: all)", &[]),
            ("(AC 2)\n  - [ ] Mail it (AC #3), unlike Story 1.1 AC 7", &[]),
            ("(AC: 2)", &["medium UNCOVERED-REQUIREMENT"]),
            ("(AC: 2, 3, 4)", &["high UNKNOWN-SPEC-REFERENCE 2"]),
        ] {
            let tasks = format!("- [ ] Task 1: A (AC: 1)\n- [ ] Task 2: B {cited}\n");
            assert_eq!(
                story("ready-for-dev", criteria, &tasks).plan_findings(STORY),
                expected,
                "{cited}"
            );
        }
    }
    assert_eq!(story("ready-for-dev", NUMBERED, "- [ ] Task 1: A\n").plan_findings(STORY), NONE);
}

#[test]
fn a_done_story_has_no_open_box() {
    let open = "- [x] Task 1: A\n  - [ ] 1.1 B\n- [ ] Task 2: C\n";
    assert_eq!(story("Done", "", open).plan_findings(STORY), ["medium DONE-WITH-OPEN-CHILD 1,2"]);
    let sandbox = story("review", "", open);
    assert_eq!(sandbox.plan_findings(STORY), ["medium DONE-WITH-OPEN-CHILD 1"]);
    sandbox.write(
        &format!("{FOLDER}/sprint-status.yaml"),
        "development_status:\n  1-2-fines: done # today\n",
    );
    sandbox.run("check").expect(0, &["`sprint-status.yaml`", "2 boxes"]);
    let put_off = "- [x] Task 1: A\n  - [ ] 1.1 B (deferred)\n- [ ] ~~Task 2: C~~\n";
    assert_eq!(story("done", "", put_off).plan_findings(STORY), NONE);
}

#[test]
fn git_must_bear_out_the_file_list() {
    for (listed, expected) in [
        ("- `src/a.py` (new)\n- a.py\n| src/gone.py | Modified |\n- dist/out.js", &[][..]),
        ("- src/never.py (deleted)\n\n**Removed:**\n- src/other.py", &[]),
        ("- **New:** `src/never.py` — the rule", &["medium PHANTOM-FILE"]),
        ("- lib/a.py", &["low PHANTOM-FILE"]),
    ] {
        let sandbox = story("done", "", &format!("- [x] Task 1: A\n\n## File List\n\n{listed}\n"));
        sandbox.write("src/a.py", "A = 1\n").write("src/gone.py", "B = 1\n");
        sandbox.write(".gitignore", "dist/\n").commit();
        sandbox.git(&["rm", "--quiet", "src/gone.py"]);
        sandbox.commit();
        assert_eq!(sandbox.plan_findings(STORY), expected, "{listed}");
    }
}

#[test]
fn a_spec_has_a_task_for_each_file_and_commands_for_the_last() {
    let spec = "---\nstatus: 'ready-for-dev' # draft | done\n---\n## Intent\nCharge for late books.\n## Tasks & Acceptance\n\n**Execution:**\n- [ ] `fines.py` -- add `fine` -- it is the rule\n- [ ] `old.py` -- delete -- unused\n\n**Acceptance Criteria:**\n- Given a late book, then it costs\n\n## Verification\n- `ruff check` -- expected: no errors\n";
    let file = format!("{FOLDER}/spec-fines.md");
    let sandbox = Sandbox::with_file(&file, spec);
    sandbox.write(&format!("{FOLDER}/epic-1-retro.md"), "# Retrospective\n- [ ] Talk more\n");
    assert_eq!(sandbox.json("check")["inventory"]["plans"], 1);
    assert_eq!(sandbox.imported(&file, "files_touched"), json!([["fines.py"], []]));
    assert_eq!(sandbox.imported(&file, "acceptance_criteria")[1][0]["command"], "ruff check");
    sandbox
        .run(&format!("plan brief {file} L9"))
        .expect(0, &["Charge for late", "Given a late book"]);
}

#[test]
fn run_briefs_a_task_with_its_criteria_and_ticks_its_boxes() {
    let tasks = "- [x] Task 1: A (AC: 1, 3)\n- [«»] Task 2: B (AC: 2)\n  - [«»] 2.1 C\n";
    let sandbox = story("in-progress", NUMBERED, &tasks.replace("«»", " "));
    sandbox.commit();
    sandbox
        .build(&format!("run {STORY} --tick"), &format!("cat > \"$OUT/brief\"; {HONEST}"))
        .expect(0, &[]);
    let brief = sandbox.read_outside("brief");
    for part in ["2.1 C", "A waiver clears it", "As a clerk", "Money is in cents"] {
        assert!(brief.contains(part), "{part} in {brief}");
    }
    assert!(!brief.contains("Receipts"));
    let ticked = story("in-progress", NUMBERED, &tasks.replace("«»", "x")).read(STORY);
    assert_eq!(sandbox.git_says(&["show", &format!("{BRANCH}:{STORY}")]), ticked.trim());
}
