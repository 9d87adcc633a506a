//! What a spec and a plan say of code that exists: names, sizes and paths.

use serde_json::{Value, json};

use crate::code_map::column;
use crate::sandbox::*;

fn aligned(spec: &str, files: &[(&str, &str)]) -> Value {
    let sandbox = Sandbox::with_file("spec.md", spec);
    files.iter().for_each(|(path, code)| _ = sandbox.write(path, code));
    sandbox.json("map --align spec.md")["alignment"].clone()
}

#[test]
fn private_methods_and_members_of_objects_align() {
    let code = "export class Kettle {\n  #heat() {}\n  boil() { this.#heat() }\n}\nexport const api = {\n  pour() {},\n  fill,\n  limits: { litres: 2 },\n}\nres.send = function () {}\n";
    for (name, found) in [
        ("Kettle.#heat()", json!("a.ts:2")),
        ("Kettle#heat()", json!("a.ts:2")),
        ("this.#heat()", json!("a.ts:2")),
        ("#heat", json!("a.ts:2")),
        ("api.pour()", json!("a.ts:6")),
        ("api.fill()", json!("a.ts:7")),
        ("api.limits.litres", json!("a.ts:8")),
        ("res.send()", json!("a.ts:10")),
        ("Kettle.#cool()", Value::Null),
        ("api.drain()", Value::Null),
    ] {
        let claims = aligned(&format!("Change `{name}`.\n"), &[("a.ts", code)]);
        let status = if found.is_null() { "missing" } else { "confirmed" };
        assert_eq!(
            (column(&claims, "status"), &claims[0]["found"]),
            (vec![status], &found),
            "{name}"
        );
    }
    let map = Sandbox::with_file("a.ts", code).json("map");
    assert_eq!(column(&map["references"], "to"), ["a.ts::Kettle.#heat"]);
}

#[test]
fn a_bare_name_is_ambiguous_until_the_spec_tells_which() {
    let files = [
        ("a/cart.py", "class Cart:\n    def total(self): pass\n"),
        (
            "a/bill.py",
            "class Bill:\n    @overload\n    def total(self): ...\n    def total(self): pass\n",
        ),
        ("b/bill.py", ""),
        ("tests/test_a.py", "def total(): pass\n"),
    ];
    let open = aligned("Round `total()` in `bill.py`.\n\nSee `cart.py`.", &files);
    assert_eq!(column(&open, "status"), ["ambiguous", "ambiguous", "confirmed"]);
    assert_eq!(open[0]["candidates"], json!(["a/bill.py:3 Bill.total", "a/cart.py:2 Cart.total"]));
    for spec in
        ["Round `total()` in `a/cart.py`.", "Round `total()` of `Cart`.", "Round `Cart.total()`."]
    {
        assert_eq!(aligned(spec, &files)[0]["found"], "a/cart.py:2", "{spec}");
    }
}

fn findings(rule: &str, tasks: Value, files: &[(&str, &str)]) -> Vec<String> {
    let sandbox = Sandbox::with_plan(json!({"tasks": tasks}));
    files.iter().for_each(|(path, code)| _ = sandbox.write(path, code));
    sandbox.plan_findings(&format!("plan.json --select PLAN-{rule}"))
}

#[test]
fn a_task_is_as_big_as_its_change() {
    let code = format!(
        "class Fines:\n    def half(self): pass\n    def settle(self):\n{}",
        "        pass\n".repeat(3_100)
    );
    for (description, wanted) in [
        ("Change Fines.half() in fines.py to round down.", &[][..]),
        ("Extend Fines with waive(), which calls settle().", &[]),
        ("Change settle() to use cents.", &["medium TASK-TOO-BIG 1"]),
        ("Rewrite the `Fines` class.", &["medium TASK-TOO-BIG 1"]),
        ("Split fines.py by topic.", &["medium TASK-TOO-BIG 1"]),
    ] {
        let tasks = json!([{"description": description, "files_touched": ["fines.py"]}]);
        assert_eq!(
            findings("TASK-TOO-BIG", tasks, &[("fines.py", &code)]),
            wanted,
            "{description}"
        );
    }
}

#[test]
fn a_file_of_nearly_an_existing_name_must_be_said_to_be_new() {
    let files = [
        ("src/reader.py", "def read_rows(): pass\n"),
        ("tests/test_options.py", ""),
        ("CHANGES.rst", ""),
        ("db/001_loans.sql", ""),
    ];
    for (description, touched, is_reported) in [
        ("Extend read_rows() to skip blanks.", &["src/raeder.py"][..], true),
        ("Test the flag.", &["tests/test_option.py"], true),
        ("Note the flag.", &["CHANGES.md"], true),
        ("Create tests/test_option.py.", &["tests/test_option.py"], false),
        ("Add Header, which uses read_rows().", &["src/header.py"], false),
        ("Update 002_loans.sql.", &["db/002_loans.sql"], false),
        ("Turn it into Markdown.", &["CHANGES.md", "CHANGES.rst"], false),
    ] {
        let tasks = json!([{"description": description, "files_touched": touched}]);
        let wanted = Vec::from_iter(is_reported.then_some("high MISTYPED-FILE 1"));
        assert_eq!(findings("MISTYPED-FILE", tasks, &files), wanted, "{description}");
    }
}
