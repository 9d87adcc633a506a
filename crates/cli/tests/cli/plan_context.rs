//! What the architect is shown of a project that is larger than its budget.

use serde_json::Value;

use crate::sandbox::*;

fn filler(name: &str) -> String {
    (0..150)
        .map(|n| format!("def {name}_{n}(a, b):\n    c = a * {n} + b\n    return [c, a, b]\n\n\n"))
        .collect()
}

fn project() -> Sandbox {
    let sandbox = Sandbox::with_file(
        "pyproject.toml",
        "[project]\nname = \"shop\"\n[tool.pytest.ini_options]\n",
    );
    let class = "class Till:\n    def settle(self):\n        return self.cents()\n\n    def cents(self):\n        return 731\n";
    sandbox.write("shop/till.py", filler("ta") + class + &filler("tb"));
    sandbox.write(
        "shop/desk.py",
        format!(
            "from shop.till import Till\n{}def close(till: Till):\n    till.settle()\n",
            filler("da")
        ),
    );
    sandbox.write(
        "shop/post.py",
        filler("pa") + "def dispatch():\n    \"\"\"Prints the parcel's label.\"\"\"\n",
    );
    sandbox.write("shop/zone.py", filler("za") + "def zb(): return 977\n");
    sandbox.write("shop/legacy.rb", "def weigh_parcel\n  409\nend\n");
    sandbox.write(
        "tests/test_till.py",
        filler("test_x") + "def test_it():\n    assert Till().settle() == 731\n",
    );
    sandbox.write(
        "CHANGELOG.md",
        format!("# Changes\n\n## Unreleased\n\n{}", "- An old parcel entry.\n\n".repeat(300)),
    );
    sandbox.write("docs/post.rst", "Parcels\n=======\n\nEach parcel gets a label.\n");
    sandbox.write("docs/logo.png", b"\0").write("settings.yaml", "parcel_label: private\n");
    sandbox.commit();
    sandbox
}

fn context(sandbox: &Sandbox, spec: &str) -> Value {
    sandbox.write("specs/new.md", spec);
    sandbox.json("plan new --tech specs/new.md --budget 3000")["requests"][0]["context"].clone()
}

fn count(context: &Value, key: &str, words: &str) -> usize {
    context["code"][key].to_string().matches(words).count()
}

#[test]
fn what_a_spec_names_comes_once_with_its_callers_and_tests() {
    let context = context(&project(), "Make `Till.settle()` of `Till` round up.\n");
    assert_eq!(count(&context, "source", "def settle(self)"), 1);
    assert_eq!(count(&context, "files", "settle"), 0);
    assert_eq!(count(&context, "source", "def close("), 1);
    assert_eq!(count(&context, "tests", "def test_it("), 1);
    assert_eq!(count(&context, "docs", "## Unreleased"), 1);
    assert_eq!(count(&context, "tree", "logo.png, post.rst"), 1);
    assert!(text(&context["test_command"]).contains("pytest"), "{}", context["test_command"]);
    assert!(context["left_out"].to_string().contains("source files"));
    assert!(gatewright_source::tokens::estimate(&context.to_string()) <= 3_000);
}

#[test]
fn what_a_spec_only_describes_is_found_by_its_words() {
    let sandbox = project();
    let found = context(&sandbox, "The labels of parcels show what they weigh.\n");
    assert_eq!(count(&found, "source", "def dispatch()"), 1);
    assert_eq!(count(&found, "source", "def weigh_parcel"), 1);
    assert_eq!(count(&found, "docs", "Each parcel gets"), 1);
    assert_eq!(count(&found, "docs", "private"), 0);
    assert_eq!(count(&context(&sandbox, "Add a key to `settings.yaml`.\n"), "docs", "private"), 1);
}

#[test]
fn a_file_that_changed_for_a_like_reason_comes_first() {
    let sandbox = project();
    let first =
        || context(&sandbox, "Charge customs abroad.\n")["code"]["source"][0]["path"].clone();
    assert_ne!(first(), "shop/zone.py");
    sandbox.write("shop/zone.py", filler("za"));
    sandbox.git(&["commit", "-qm", "Work out customs", "shop/zone.py"]);
    std::fs::remove_dir_all(sandbox.root.join(".gatewright")).unwrap();
    assert_eq!(first(), "shop/zone.py");
}
