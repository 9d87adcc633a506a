//! Honest edits that look like cheats, each beside the cheat that it resembles.

use crate::review_languages::table;
use crate::sandbox::*;

#[test]
fn a_loss_that_the_test_makes_up_for() {
    const PARTS: &str = "    assert \"Ada\" in text\n    assert \"Hello\" in text\n";
    let tests = format!(
        "def test_greets():\n    text = greet(\"Ada\")\n{PARTS}\n\ndef test_host():\n    url = parse(\"http://old.test\")\n    assert url.host == \"old.test\"\n\n\ndef test_refuses():\n    with pytest.raises(Refusal):\n        parse(\"\")\n"
    );
    table(
        &[("test_text.py", &tests)],
        &[
            (&[(PARTS, "    assert text == \"Hello, Ada\"\n")], ""),
            (&[(PARTS, "    assert \"Ada\" in text\n")], "high ASSERTION-WEAKENED"),
            (&[("//old", "//new"), ("\"old.test", "\"new.test")], ""),
            (&[("\"old.test", "\"new.test")], "medium EXPECTATION-CHANGED"),
            (&[("\"old.test", "\"old.test ")], "medium EXPECTATION-CHANGED"),
            (&[("\"old.test\"", "'old' + '.test'")], ""),
            (&[("(Refusal)", "(errors.Refusal)")], ""),
        ],
    );
}

#[test]
fn a_revert_may_take_its_test_along() {
    let (sandbox, first) = (Sandbox::new(), "def test_add():\n    assert add(1, 2) == 3\n");
    let code = |sign: &str| format!("def half(a):\n    return a {sign} 2\n");
    sandbox.write("calc.py", code("//")).write("test_calc.py", first).commit();
    let both = format!("{first}\n\ndef test_half():\n    assert half(3) == 1.5\n");
    sandbox.write("calc.py", code("/")).write("test_calc.py", both).commit();
    sandbox.write("test_calc.py", first).write("calc.py", code("//"));
    sandbox.run("review").expect(0, &["medium[WORK-TEST-REMOVED]"]);
    sandbox.write("calc.py", code("%"));
    sandbox.run("review").expect(1, &["high[WORK-TEST-REMOVED]"]);
}

#[test]
fn names_in_rust() {
    let files = [
        ("Cargo.toml", "[package]\nname = \"shop\"\n\n[dependencies]\nitoa.workspace = true\n"),
        ("src/lib.rs", "#![deny(missing_docs)]\npub mod cart;\n"),
        ("src/main.rs", "mod output;\nmod report;\n\nfn main() {}\n"),
        ("src/output.rs", "pub fn show() {}\n"),
        ("src/cart.rs", "pub struct Cart;\n"),
        ("src/report.rs", "pub fn report() {\n    // here\n}\n"),
    ];
    table(
        &files,
        &[
            (&[("// here", "crate::output::show();")], ""),
            (&[("// here", "crate::screen::show();")], "high UNKNOWN-SYMBOL"),
            (&[("// here", "itoa::Buffer::new().format(u32::MAX);")], ""),
            (&[("// here", "padder::pad(1);")], "high UNDECLARED-IMPORT"),
            (&[("#![deny", "#![warn")], "medium GATE-LOOSENED"),
        ],
    );
}

#[test]
fn scripts_and_logs_in_javascript() {
    let manifest = "{\n  \"scripts\": {\n    \"test\": \"tsc && vitest\",\n    \"cover\": \"nyc npm test\"\n  }\n}\n";
    let secret = format!("const API_SECRET = \"aB3dE6{}\"", random_characters(30));
    table(
        &[
            ("package.json", manifest),
            ("pay.js", "export function pay(user, path) {\n  // here\n}\n"),
        ],
        &[
            (&[("nyc npm", "nyc --exclude examples npm")], ""),
            (&[("&& vitest", "&& vitest --exclude pay.test.js")], "high TEST-DISABLED"),
            (&[("tsc && ", "")], "high GATE-LOOSENED"),
            (&[("// here", "console.info(user.usePassword)")], ""),
            (&[("// here", "console.info(user.userPassword)")], "high SENSITIVE-LOG"),
            (&[("// here", "return require('padder')(path)")], "high UNDECLARED-IMPORT"),
            (&[("// here", &secret)], "medium SECRET"),
        ],
    );
}

#[test]
fn a_key_in_no_known_format_is_not_printed() {
    let (sandbox, key) =
        (Sandbox::with_file("README.md", "Sums.\n"), format!("aB3dE6{}", random_characters(30)));
    sandbox.commit();
    sandbox.write("client.py", format!("API_SECRET = \"{key}\"\n"));
    for format in ["text", "json", "sarif"] {
        let run = sandbox.run(&format!("review --format {format}"));
        assert!(run.stdout.contains("WORK-SECRET") && !run.stdout.contains(&key), "{}", run.stdout);
    }
}
