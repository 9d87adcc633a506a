//! The tests in a file, found by the forms that common runners look for.

use gatewright_codemap::CodeMap;
use gatewright_source::path;
use gatewright_source::phrases::has_any;

pub(crate) struct Test<'t> {
    pub name: &'t str,
    /// Without its first line, blank lines and indents.
    pub body: Vec<&'t str>,
}

pub(crate) fn is_test_file(file: &str) -> bool {
    let is_java_test = ["Test", "Tests"].iter().any(|ending| path::stem(file).ends_with(ending));
    (CodeMap::is_test(file) || is_java_test) && !path::is_markdown(file)
}

/// A change to these files adds or alters tests, and no code that they could test.
pub(crate) fn are_only_tests<'f>(files: impl Iterator<Item = &'f str>) -> bool {
    let mut source = files.filter(|file| gatewright_plan::is_source_file(file)).peekable();
    source.peek().is_some() && source.all(is_test_file)
}

fn name_on<'t>(line: &'t str, is_marked: bool) -> Option<&'t str> {
    let identifier = |text: &'t str| {
        text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()
    };
    let line =
        line.trim_start_matches("pub ").trim_start_matches("public ").trim_start_matches("async ");
    let declared = ["def ", "func ", "fn ", "void ", "function "]
        .iter()
        .find_map(|keyword| identifier(line.strip_prefix(keyword)?));
    let called = [
        "it(",
        "test(",
        "it.skip(",
        "test.skip(",
        "xit(",
        "it.only(",
        "test.only(",
        "it ",
        "@test ",
    ]
    .iter()
    .find_map(|call| {
        let title = line.strip_prefix(call)?;
        let quote = title.chars().next().filter(|quote| "\"'`".contains(*quote))?;
        title[1..].split(quote).next()
    });
    declared
        .filter(|name| is_marked || name.starts_with("test") || name.starts_with("Test"))
        .or(called)
}

/// Outside a test file only what is marked as a test counts, as in Rust.
pub(crate) fn tests_in<'t>(file: &str, text: &'t str) -> Vec<Test<'t>> {
    let (mut tests, mut is_marked, mut indent): (Vec<Test<'_>>, _, _) = (Vec::new(), false, None);
    for whole in text.lines().filter(|line| !line.trim().is_empty()) {
        let (line, depth) = (whole.trim(), whole.len() - whole.trim_start().len());
        match name_on(line, is_marked).filter(|_| is_marked || is_test_file(file)) {
            Some(name) if indent.is_none_or(|open| depth <= open) => {
                // A test may be all on one line.
                let rest = line
                    .split_once("):")
                    .or_else(|| line.split_once("=>"))
                    .or_else(|| line.split_once('{'))
                    .map(|(_, rest)| rest.trim_start_matches([' ', '{']).trim())
                    .filter(|rest| !rest.is_empty());
                tests.push(Test { name, body: rest.into_iter().collect() });
                (is_marked, indent) = (false, Some(depth));
            }
            _ if indent.is_some_and(|open| depth > open || line.starts_with([')', '{'])) => {
                tests.last_mut().into_iter().for_each(|test| test.body.push(line))
            }
            _ => {
                indent = None;
                is_marked |= line == "#[test]"
                    || line.starts_with("#[tokio::test")
                    || line.starts_with("@Test");
            }
        }
    }
    tests
}

impl Test<'_> {
    /// The same test under another name.
    pub fn has_body_of(&self, other: &Self) -> bool {
        !self.body.is_empty()
            && self.body.iter().filter(|line| other.body.contains(line)).count() * 5
                >= self.body.len() * 4
    }

    /// It calls nothing and compares only constants, so no change can make it fail.
    pub fn cannot_fail(&self) -> bool {
        const EMPTY: &[&str] = &[
            "pass",
            "return",
            "assert",
            "self",
            "asserttrue",
            "assertequal",
            "assertequals",
            "assert_eq",
            "expect",
            "tobe",
            "toequal",
            "tobetruthy",
            "true",
            "ok",
        ];
        let is_code = |line: &&&str| !line.starts_with(['#', '"']) && !line.starts_with("//");
        let mut words =
            self.body.iter().filter(is_code).flat_map(|line| {
                line.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            });
        words.all(|word| {
            word.bytes().all(|byte| byte.is_ascii_digit())
                || EMPTY.contains(&word.to_lowercase().as_str())
        })
    }
}

/// The lines that keep a test from running, or from counting.
pub(crate) fn skips(text: &str) -> Vec<&str> {
    const STARTS: &[&str] = &[
        "@unittest.skip",
        "@skip",
        "@unittest.expectedFailure",
        "@expectedFailure",
        "@pytest.mark.skip",
        "@pytest.mark.xfail",
        "pytest.skip(",
        "self.skipTest(",
        "raise unittest.SkipTest",
        "#[ignore",
        "t.Skip",
        "@Disabled",
        "@Ignore",
        "xit(",
        "xdescribe(",
        "xtest(",
    ];
    let is_skip = |line: &&str| {
        STARTS.iter().any(|start| line.starts_with(start))
            || (line.starts_with("pytestmark") && has_any(line, &["skip*", "xfail"]))
            || ["it", "test", "describe"].iter().any(|call| {
                [".skip", ".only", ".todo"]
                    .iter()
                    .any(|how| line.strip_prefix(call).is_some_and(|rest| rest.starts_with(how)))
            })
    };
    text.lines().map(str::trim).filter(is_skip).collect()
}
