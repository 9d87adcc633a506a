//! The tests of a file, in one form for every language.

use gatewright_source::{Span, path};

use crate::{Code, Language};

#[derive(Clone)]
pub struct Test<'t> {
    /// Its own name or title, and where that is written.
    pub name: &'t str,
    pub name_span: Span,
    /// The classes, modules or groups that it stands in, outermost first.
    pub scope: Vec<&'t str>,
    /// All of it, with its own decorators or attributes.
    pub span: Span,
    /// `None` for a title with no code.
    pub body: Option<Code<'t>>,
    /// Decorators, attributes and modifiers such as `it.skip`: those of its scope, then its own.
    pub marks: Vec<Code<'t>>,
}

#[derive(Default)]
pub struct Suite<'t> {
    pub tests: Vec<Test<'t>>,
    /// The parts of a file of ordinary code that are only there for tests.
    pub test_code: Vec<Span>,
}

/// What a mark, or a call inside a test, does to whether the test counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    Skip,
    SkipIf,
    ExpectFailure,
    /// The others are skipped.
    Only,
}

/// What a search for tests has passed through on its way down.
#[derive(Clone, Default)]
pub(crate) struct Enclosure<'t> {
    pub scope: Vec<&'t str>,
    pub marks: Vec<Code<'t>>,
}

impl<'t> Enclosure<'t> {
    /// `None` past a depth that no real suite has, which bounds the search.
    pub fn enter(&self, name: &'t str, marks: &[Code<'t>]) -> Option<Self> {
        (self.scope.len() < 32).then(|| Self {
            scope: [&self.scope[..], &[name]].concat(),
            marks: [&self.marks, marks].concat(),
        })
    }

    pub fn test(
        &self,
        name: Code<'t>,
        whole: Code<'t>,
        body: Option<Code<'t>>,
        marks: &[Code<'t>],
    ) -> Test<'t> {
        Test {
            name: name.text().trim_matches(['"', '\'', '`']),
            name_span: name.span(),
            scope: self.scope.clone(),
            span: marks.iter().fold(whole.span(), |span, mark| span.join(mark.span())),
            body,
            marks: [&self.marks, marks].concat(),
        }
    }
}

impl Test<'_> {
    pub fn full_name(&self) -> String {
        [&self.scope[..], &[self.name]].concat().join(" › ")
    }
}

impl Suite<'_> {
    /// Its tests, and the code that is only there for them.
    pub fn spans(&self) -> Vec<Span> {
        self.test_code.iter().copied().chain(self.tests.iter().map(|test| test.span)).collect()
    }
}

/// Whether a file is a test, or lies among tests to support them.
pub fn is_test_file(file: &str) -> bool {
    let is_named_so = |language: Language| {
        let definition = language.definition();
        !definition.has_inline_tests && (definition.collects)(file)
    };
    !path::is_markdown(file)
        && (crate::CodeMap::is_test(file) || Language::of(file, "").is_some_and(is_named_so))
}
