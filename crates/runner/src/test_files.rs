//! What the gates need to know of the tests in a file.

pub(crate) use gatewright_codemap::is_test_file;
use gatewright_codemap::{Code, Language};

pub(crate) struct Test {
    pub name: String,
    pub body: Vec<String>,
    /// The marks and calls that keep it from running, or from counting.
    pub skips: Vec<String>,
}

/// A change to these files adds or alters tests, and no code that they could test.
pub(crate) fn are_only_tests<'f>(files: impl Iterator<Item = &'f str>) -> bool {
    let mut source = files.filter(|file| gatewright_plan::is_source_file(file)).peekable();
    source.peek().is_some() && source.all(is_test_file)
}

pub(crate) fn tests_in(file: &str, text: &str) -> Vec<Test> {
    let Some(language) = Language::of(file, text) else { return Vec::new() };
    let Some(tree) = language.parse(text) else { return Vec::new() };
    let read = |test: gatewright_codemap::Test<'_>| {
        let statements = test.body.map(Code::children).unwrap_or_default();
        let is_skip =
            |code: &&Code<'_>| language.switch(&Vec::from_iter(code.leading_names())).is_some();
        let skips = test.marks.iter().chain(&statements).filter(is_skip);
        let tokens = test.body.map(Code::tokens).unwrap_or_default();
        Test {
            name: test.name.to_owned(),
            body: tokens.iter().map(|token| token.text().to_owned()).collect(),
            skips: skips.map(|code| code.text().to_owned()).collect(),
        }
    };
    language.suite(file, Code::new(tree.root_node(), text)).tests.into_iter().map(read).collect()
}

impl Test {
    /// It calls nothing and compares only constants, so no change can make it fail.
    pub fn cannot_fail(&self) -> bool {
        const EMPTY: &str = "pass return assert self asserttrue assertequal assertequals assert_eq expect tobe toequal tobetruthy true ok";
        let mut names = self.body.iter().filter(|token| token.starts_with(char::is_alphabetic));
        names.all(|name| EMPTY.split(' ').any(|known| name.eq_ignore_ascii_case(known)))
    }
}
