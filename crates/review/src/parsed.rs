//! One version of a source file, with its syntax tree.

use gatewright_codemap::{Code, Language, SourceFile, Suite, Tree, is_test_file};
use gatewright_source::Span;

use crate::Version;

pub(crate) struct Parsed<'v> {
    pub version: &'v Version,
    pub language: Language,
    pub tree: Tree,
    pub file: SourceFile,
}

impl<'v> Parsed<'v> {
    pub fn of(version: &'v Version) -> Option<Self> {
        let language = Language::of(&version.path, version.source())
            .filter(|language| language.has_tests())?;
        let tree = language.parse(version.source())?;
        let file = SourceFile::of_tree(
            version.path.clone(),
            language,
            version.source().to_owned(),
            Some(&tree),
        );
        Some(Self { version, language, tree, file })
    }

    pub fn root(&self) -> Code<'_> {
        Code::new(self.tree.root_node(), self.version.source())
    }

    pub fn suite(&self) -> Suite<'_> {
        self.language.suite(&self.version.path, self.root())
    }

    /// The parts that are tests, or are only there for them.
    pub fn test_code(&self, suite: &Suite<'_>) -> Vec<Span> {
        if is_test_file(&self.version.path) {
            return vec![Span::new(0, self.version.source().len())];
        }
        suite.spans()
    }

    /// Visits each node that meets a line which the other version lacks.
    pub fn walk_changed<'s>(&'s self, mut visit: impl FnMut(Code<'s>)) {
        self.root().walk(|code| {
            let is_changed = self.version.is_changed(code.span());
            if is_changed {
                visit(code);
            }
            is_changed
        });
    }
}
