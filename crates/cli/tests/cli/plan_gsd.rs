//! GSD plans: one file, a phase of them, and their `must_haves`.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::run_fixture::*;
use crate::sandbox::*;

const PHASE: &str = ".planning/phases/03-fines";
const FIRST: &str = ".planning/phases/03-fines/03-01-PLAN.md";
const TASK: &str = "<task type=\"auto\">\n<name>Task 1: Write it</name>\n</task>\n";

fn plan(head: &str, tasks: &str) -> String {
    format!(
        "---\nphase: 03-fines\n{head}\n---\n<objective>\nCharge for late books.\n</objective>\n<tasks>\n{tasks}</tasks>\n"
    )
}

fn phase(heads: &[impl AsRef<str>]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (number, head) in (1..).zip(heads) {
        sandbox.write(&format!("{PHASE}/03-0{number}-PLAN.md"), plan(head.as_ref(), TASK));
    }
    sandbox
}

/// How many hold and how many are unverified, and each finding as "severity RULE".
fn verdicts(sandbox: &Sandbox) -> (u64, usize, Vec<String>) {
    let report = sandbox.json(&format!("verify {FIRST}"));
    let findings = report["findings"].as_array().unwrap().iter();
    let findings = findings.filter_map(|finding| {
        let rule = text(&finding["rule"]).strip_prefix("CONTRACT-")?;
        Some(format!("{} {rule}", text(&finding["severity"])))
    });
    let unverified = report["unverified"].as_array().unwrap().len();
    (number(&report["verified"]), unverified, findings.collect())
}

#[test]
fn the_tasks_of_a_file_are_its_elements() {
    let tasks = "<task type=\"auto\">\n  <name>Task 1: Add a &lt;b&gt;</name>\n  <files>src/a.ts, src/b.ts (new)\n  src/c.ts (delete)</files>\n  <action>if (a < b && c) {}</action>\n  <verify><automated>npm test &amp;&amp; tsc</automated></verify>\n</task>\n\
        <task type=\"checkpoint:human-verify\" gate=\"blocking\">\n<what-built>The page</what-built>\n</task>\n";
    let sandbox = Sandbox::with_file(FIRST, plan("wave: 1", tasks).replace('\n', "\r\n"));
    assert_eq!(sandbox.imported(FIRST, "title"), json!(["Add a <b>", "Escalate: The page"]));
    assert_eq!(sandbox.imported(FIRST, "files_touched"), json!([["src/a.ts", "src/b.ts"], []]));
    assert_eq!(sandbox.imported(FIRST, "depends_on"), json!([[], ["1"]]));
    assert_eq!(sandbox.imported(FIRST, "acceptance_criteria")[0][0]["command"], "npm test && tsc");
}

#[test]
fn a_plan_without_elements_is_read_by_its_layout() {
    for (body, titles) in [
        ("## Tasks\n### Task 1: A\n### Task 2: B\n", json!(["A", "B"])),
        ("## Tasks\n### 1. A\n### 2. B\n## Risks\n### 1. C\n", json!(["A", "B"])),
        ("## Problem\n1. C\n## Steps\n1. **A**\n   1. C\n2. B\n", json!(["A", "B"])),
        ("---\nfiles_modified: [a.ts]\n---\n# A\nDo it.\n", json!(["A"])),
    ] {
        assert_eq!(Sandbox::with_file(FIRST, body).imported(FIRST, "title"), titles, "{body}");
    }
}

#[test]
fn a_summary_makes_a_plan_done() {
    let sandbox = phase(&["wave: 1", "wave: 1", "wave: 1", "status: Superseded"]);
    sandbox.write(&format!("{PHASE}/03-01-SUMMARY.md"), "Built.\n");
    sandbox.write(&format!("{PHASE}/03-02-SUMMARY.md"), "---\nstatus: halted\n---\n");
    assert_eq!(
        sandbox.imported(PHASE, "status"),
        json!(["done", "pending", "pending", "cancelled"])
    );
    assert_eq!(sandbox.imported(FIRST, "status"), json!(["done"]));
}

#[test]
fn the_order_of_a_phase_is_checked() {
    let first = "wave: 1\ndepends_on: []\nfiles_modified: [src/a.ts]";
    for (second, expected) in [
        (
            "wave: 1\nfiles_modified:\n  - ./src/a.ts (edit)",
            &["high FILE-CONFLICT 03-01,03-02"][..],
        ),
        ("wave: 2\nfiles_modified: [src/a.ts]", &[]),
        ("wave: 1\ndepends_on: [01]\nfiles_modified: [src/a.ts]", &[]),
        ("wave: 1\ngap_closure: true\nfiles_modified: [src/a.ts]", &[]),
        ("wave: 2\ndepends_on: [\"03-07\"]", &["error UNKNOWN-DEPENDENCY 03-02"]),
        ("wave: 2\ndepends_on: [\"02-07\", Phase 1, 3-1, 03-01-PLAN.md]", &[]),
        ("wave: 2\nmust_haves:\n  truths:\n    - \"a\\.b\"", &["low INVALID"]),
    ] {
        assert_eq!(phase(&[first, second]).plan_findings(PHASE), expected, "{second}");
    }
    let cycle = phase(&["depends_on: [03-02]", "depends_on: [03-01]"]);
    assert_eq!(cycle.plan_findings(PHASE), ["error CYCLE 03-01,03-02"]);
    let rivals = phase(&[first, first, "wave: 1"]);
    assert_eq!(rivals.plan_findings(&format!("{PHASE}/03-02-PLAN.md")).len(), 1);
    assert_eq!(rivals.plan_findings(&format!("{PHASE}/03-03-PLAN.md")), NONE);
}

#[test]
fn must_haves_are_checked_against_the_code() {
    let code = "import {\n  rate,\n} from './rates';\n// export function waive() {}\nexport function fine(days) { return days * rate; }\nexport function refund() { throw new Error('not implemented'); }\nexport function onClose() {}\n";
    let artifact = |more: &str| format!("artifacts:\n    - path: src/fines.ts\n      {more}");
    let link = |more: &str| {
        format!("key_links:\n    - from: src/fines.ts\n      to: src/rates.ts\n      {more}")
    };
    for (must_haves, holds, unverified, finding) in [
        ("truths: [A late book costs money]".into(), 0, 1, None),
        ("artifacts: [{path: src/other.ts, contains: x}]".into(), 0, 1, Some("high MISSING-FILE")),
        (artifact("min_lines: 5"), 2, 0, None),
        (artifact("min_lines: 50"), 1, 0, Some("low STUB")),
        (artifact("exports: [fine, GET /fines]"), 2, 1, None),
        (artifact("exports: onClose"), 1, 1, None),
        (artifact("exports: waive"), 1, 0, Some("high MISSING-SYMBOL")),
        (artifact("exports: [refund]"), 1, 0, Some("high STUB")),
        (artifact("contains: \"fine(days\""), 2, 0, None),
        (artifact("contains: 'days \\* r.te'"), 2, 0, None),
        (artifact("contains: interest"), 1, 0, Some("medium MISSING-FIELD")),
        (link("pattern: import.*rate.*from"), 1, 0, None),
        (link("pattern: '(?=rate)'"), 0, 1, None),
        (link("pattern: interest"), 0, 0, Some("low MISSING-RELATIONSHIP")),
    ] {
        let sandbox = phase(&[format!("must_haves:\n  {must_haves}")]);
        sandbox.write("src/fines.ts", code).write("src/rates.ts", "export const rate = 10;\n");
        let expected = (holds, unverified, Vec::from_iter(finding.map(String::from)));
        assert_eq!(verdicts(&sandbox), expected, "{must_haves}");
    }
}

#[test]
fn a_done_plan_is_judged_by_whether_its_promises_were_ever_kept() {
    let artifacts = "{path: src/gone.ts}, {path: src/a.ts, exports: [old, never]}, {path: lib/a.ts}, {path: src/a.js}, {path: src/none.ts}";
    let sandbox = phase(&[format!("must_haves:\n  artifacts: [{artifacts}]")]);
    sandbox.write(&format!("{PHASE}/03-01-SUMMARY.md"), "Built.\n");
    sandbox.write("src/gone.ts", "export const b = 1;\n");
    sandbox.write("src/a.ts", "export const old = 1;\n").commit();
    sandbox.git(&["rm", "--quiet", "src/gone.ts"]);
    sandbox.write("src/a.ts", "export const renamed = 1;\n").commit();
    let (holds, unverified, mut findings) = verdicts(&sandbox);
    findings.sort();
    // The third is the ticked task, which names nothing.
    assert_eq!((holds, unverified), (1, 3));
    let moved = "low MISSING-FILE";
    assert_eq!(findings, [moved, moved, "medium MISSING-FILE", "medium MISSING-SYMBOL"]);
    sandbox.git(&["rm", "--quiet", &format!("{PHASE}/03-01-SUMMARY.md")]);
    let (_, _, findings) = verdicts(&sandbox);
    assert!(
        findings.len() == 4 && findings.iter().all(|it| it.starts_with("high")),
        "{findings:?}"
    );
}

#[test]
fn an_imported_plan_keeps_its_must_haves() {
    let sandbox = phase(&["must_haves:\n  artifacts:\n    - path: src/a.ts"]);
    sandbox.write("plan.json", sandbox.run(&format!("plan import {FIRST}")).stdout);
    sandbox.run("verify plan.json").expect(1, &["CONTRACT-MISSING-FILE"]);
}

#[test]
fn a_brief_has_the_objective_the_decisions_and_the_requirements() {
    let sandbox =
        phase(&["requirements: [FINE-01]\nmust_haves:\n  truths: [It adds up]", "wave: 2"]);
    sandbox.write(&format!("{PHASE}/03-CONTEXT.md"), "Money is in cents.\n");
    sandbox.write(
        ".planning/REQUIREMENTS.md",
        "- [ ] **FINE-01**: A day costs ten\n- [ ] **FINE-02**: Other\n",
    );
    for named in [format!("{FIRST} 1"), format!("{PHASE} 03-01")] {
        let parts =
            ["Charge for late", "Money is in cents", "A day costs ten", "truths: It adds up"];
        sandbox.run(&format!("plan brief {named}")).expect(0, &parts);
    }
    sandbox.run(&format!("trace {FIRST}")).expect(0, &["FINE-01"]);
}

#[test]
fn run_builds_a_phase_by_its_waves_and_writes_the_summaries() {
    let promise =
        "wave: 2\nmust_haves:\n  artifacts:\n    - path: src/03-03.py\n      contains: mended";
    let sandbox = phase(&["wave: 1", "wave: 1", promise]);
    sandbox.write(&format!("{PHASE}/03-01-SUMMARY.md"), "Built.\n").commit();
    let agent = format!(
        "{HONEST}; if grep -q 'was refused'; then test -f src/03-02.py && echo '# mended' >> src/03-03.py; fi"
    );
    let run = sandbox.build(&format!("run {PHASE} --tick"), &agent);
    assert_eq!((run.code, &of(&run.json(), "03-03")["attempts"]), (0, &json!(2)), "{}", run.stdout);
    assert_eq!(sandbox.files_on(BRANCH), "src/03-02.py src/03-03.py");
    sandbox.git(&["merge", "--quiet", BRANCH]);
    assert_eq!(sandbox.imported(PHASE, "status"), json!(["done", "done", "done"]));
}

#[test]
fn run_writes_the_summary_of_one_plan_only_after_its_last_task() {
    for (agent, summaries) in
        [(HONEST.into(), 1), (format!("test $GATEWRIGHT_TASK = 1 && {{ {HONEST}; }}"), 0)]
    {
        let sandbox = phase(&["wave: 1", "wave: 1"]);
        let second = format!("{PHASE}/03-02-PLAN.md");
        sandbox.write(&second, plan("depends_on: [03-01]", &TASK.repeat(2))).commit();
        let run = sandbox.build(&format!("run {second} --tick"), &agent);
        assert!(run.stderr.contains("03-01, which is not done"), "{}", run.stderr);
        let files = sandbox.git_says(&["ls-tree", "-r", "--name-only", BRANCH]);
        assert!(files.contains("src/1.py"));
        assert_eq!(files.matches("03-02-SUMMARY.md").count(), summaries);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    /// Each plan is a wave, a file, and the earlier plans that it needs.
    #[test]
    fn plans_conflict_exactly_when_they_share_a_wave_and_a_file(
        plans in prop::collection::vec((1..4usize, 0..3usize, prop::collection::vec(0..8usize, 0..2)), 2..8),
    ) {
        let (mut waves, mut heads): (Vec<usize>, Vec<String>) = Default::default();
        for (own, (wave, file, needs)) in plans.iter().enumerate() {
            let needs = needs.iter().filter(|&&other| other < own);
            waves.push(needs.clone().map(|&other| waves[other] + 1).fold(*wave, usize::max));
            let needs: Vec<String> = needs.map(|other| format!("03-0{}", other + 1)).collect();
            heads.push(format!("wave: {wave}\ndepends_on: {needs:?}\nfiles_modified: [src/{file}.ts]"));
        }
        let sandbox = phase(&heads);
        let place = |plan: usize| (waves[plan], plans[plan].1);
        let has_rival = |&plan: &usize| (0..plans.len()).any(|other| other != plan && place(other) == place(plan));
        let expected: Vec<Value> = (0..plans.len()).filter(has_rival).map(|plan| json!(format!("03-0{}", plan + 1))).collect();
        let findings = sandbox.findings("--select PLAN-FILE-CONFLICT");
        let mut reported: Vec<Value> = findings.iter().flat_map(|it| it["details"]["tasks"].as_array().unwrap().clone()).collect();
        reported.sort_by_key(Value::to_string);
        prop_assert_eq!(reported, expected);
    }
}
