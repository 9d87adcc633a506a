//! What the gates need to know of the tests in a file.

pub(crate) use gatewright_codemap::is_test_file;
use gatewright_codemap::{Code, Language};

/// A change to these files adds or alters tests, and no code that they could test.
pub(crate) fn are_only_tests<'f>(files: impl Iterator<Item = &'f str>) -> bool {
    let mut source = files.filter(|file| gatewright_plan::is_source_file(file)).peekable();
    source.peek().is_some() && source.all(is_test_file)
}

/// Their names.
pub(crate) fn tests_in(file: &str, text: &str) -> Vec<String> {
    let Some(language) = Language::of(file, text) else { return Vec::new() };
    let Some(tree) = language.parse(text) else { return Vec::new() };
    let suite = language.suite(file, Code::new(tree.root_node(), text));
    suite.tests.iter().map(|test| test.name.to_owned()).collect()
}
