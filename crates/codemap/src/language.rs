//! The languages. All that is particular to one is in its module's [`Definition`].

mod component;
mod csharp;
mod go;
mod java;
mod python;
mod rust;
mod script;
mod shell;
mod typescript_spelling;

use std::cell::RefCell;
use std::sync::OnceLock;

use gatewright_source::{Span, path};
use schemars::JsonSchema;
use serde::Serialize;
use tree_sitter::{Node, Parser, Tree};

use crate::extract::Walker;
use crate::imports::{Import, PACKAGE};
use crate::modules::{Module, Modules};
use crate::reach::Declared;
use crate::{Code, Kind, SourceFile, Suite, Switch};

macro_rules! languages {
    ($($name:ident: $definition:path,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
        #[serde(rename_all = "lowercase")]
        pub enum Language {
            $($name),*
        }

        const LANGUAGES: &[(Language, &Definition)] = &[$((Language::$name, &$definition)),*];
    };
}

languages! {
    Rust: rust::RUST,
    Python: python::PYTHON,
    TypeScript: script::TYPESCRIPT,
    Tsx: script::TSX,
    JavaScript: script::JAVASCRIPT,
    Go: go::GO,
    Java: java::JAVA,
    Shell: shell::SHELL,
    CSharp: csharp::CSHARP,
    Vue: component::VUE,
    Svelte: component::SVELTE,
    Astro: component::ASTRO,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Other,
    Name,
    /// A name that can only be a new variable.
    NewName,
    /// What follows it is a member, not a name of its own.
    Dot,
    /// A comment, or text that holds no code.
    Opaque,
    Import,
    Export,
    /// It defines what its `name` field names.
    Defines(Kind),
    /// A symbol at the top or in a class, or when its value is a function; else a local variable.
    Variable(&'static str, &'static str),
    /// The names in this field are new variables.
    Binds(&'static str),
    /// Its own name children are new variables.
    BindsChildren,
    /// Its `name` field is a label.
    Labels,
    Command,
}

/// Kinds of node, parted by spaces, and what they mean.
type Roles = &'static [(&'static str, Role)];

type UseFinder = fn(&str) -> Vec<Span>;

type NameReader = fn(&str) -> Option<String>;

/// Where a class's members can be named without `self` or the like.
#[derive(PartialEq, Eq)]
pub(crate) enum BareMembers {
    Nowhere,
    InClassBody,
    InMethodsToo,
}

/// A language states what differs from [`Definition::plain`].
pub(crate) struct Definition {
    extensions: &'static [&'static str],
    /// What the `#!` line of a script with no extension holds.
    interpreters: &'static [&'static str],
    grammar: fn() -> tree_sitter::Language,
    /// The text as the grammar can read it, with every byte in its place.
    pub respell: Option<fn(&str) -> Vec<u8>>,
    /// The chains of names that the markup around a component's scripts uses.
    pub uses_in_markup: Option<UseFinder>,
    roles: Roles,
    /// Takes over a definition that its role does not describe, and then gives `None`.
    pub define: fn(&mut Walker<'_>, Node<'_>, Node<'_>, Kind) -> Option<Kind>,
    /// Whether a name is the key of a literal, given the text after it.
    pub is_key: fn(Node<'_>, &str) -> bool,
    /// The imports of a statement, and whether it also holds code.
    pub imports: fn(Code<'_>) -> (Vec<Import>, bool),
    /// The imports that a variable's name and value amount to.
    pub imports_by_call: fn(Code<'_>, Code<'_>) -> Option<Vec<Import>>,
    /// The module that an import in this file means.
    pub find_module: for<'m> fn(&Modules<'m>, usize, &str) -> Option<Module<'m>>,
    /// The module of this name inside another, where no import is needed to reach it.
    submodule: for<'m> fn(&Modules<'m>, Module<'m>, &str) -> Option<Module<'m>>,
    /// The package whose other files a file sees with no import.
    pub package_around: for<'m> fn(&'m SourceFile) -> Option<Module<'m>>,
    /// The manifest of a package that others import by name, and that name in its text.
    manifest: Option<(&'static str, NameReader)>,
    /// Where the file would be that an import of the project's own means, without its extension.
    pub expected_place: fn(&Modules<'_>, usize, &str) -> Option<String>,
    /// The package that an import needs, unless it comes with the language or is named by its path.
    pub dependency: for<'f> fn(&'f SourceFile, &'f Import) -> Option<&'f str>,
    /// The import that a use makes on the spot, given its chain of names and the text after it.
    pub inline_import: fn(&str, &str) -> Option<Import>,
    /// Parts of the paths of the files that declare such packages.
    declared_in: &'static [&'static str],
    /// What a method calls its own object or type.
    pub own_words: &'static [&'static str],
    pub bare_members: BareMembers,
    /// What comes before a class's bases.
    pub before_bases: &'static str,
    /// Modules and types are reached with `::`, from `crate`, `super` and `self`.
    pub has_paths: bool,
    /// Functions may be the properties of an object literal, and blocks have variables of their own.
    pub has_object_literals: bool,
    /// One type, as in `int a, b`, stands before several declared names.
    pub has_shared_types: bool,
    /// Namespaces nest, any file may add to one, and a class may be spread over several files.
    pub has_namespaces: bool,
    pub has_embedded_types: bool,
    pub has_docstrings: bool,
    /// A command's whole word is one name, dots and dashes too.
    pub has_commands: bool,
    /// Whether other projects can use a function or class, given the text before its name.
    pub is_public: fn(&Declared<'_>, &str) -> bool,
    /// The functions beside `main` that the language calls by itself.
    pub entry_points: &'static [&'static str],
    /// Tests may stand in any file, so a file's name says nothing.
    pub has_inline_tests: bool,
    /// Whether the usual runner looks for tests in a file of this path.
    pub collects: fn(&str) -> bool,
    tests: for<'t> fn(Code<'t>) -> Suite<'t>,
    /// Names in a mark, or dotted ends of what a test calls, and what they do.
    switches: &'static [(&'static str, Switch)],
}

impl Definition {
    const fn plain(
        extensions: &'static [&'static str],
        grammar: fn() -> tree_sitter::Language,
        roles: Roles,
    ) -> Self {
        Self {
            extensions,
            interpreters: &[],
            grammar,
            respell: None,
            uses_in_markup: None,
            roles,
            define: |_, _, _, kind| Some(kind),
            is_key: |_, _| false,
            imports: |_| (Vec::new(), false),
            imports_by_call: |_, _| None,
            find_module: |_, _, _| None,
            submodule: |_, _, _| None,
            package_around: |_| None,
            manifest: None,
            expected_place: |_, _, _| None,
            dependency: |_, _| None,
            inline_import: |_, _| None,
            declared_in: &[],
            own_words: &[],
            bare_members: BareMembers::Nowhere,
            before_bases: " extends ",
            has_paths: false,
            has_object_literals: false,
            has_shared_types: false,
            has_namespaces: false,
            has_embedded_types: false,
            has_docstrings: false,
            has_commands: false,
            is_public: |own, _| !own.name.starts_with('_'),
            entry_points: &[],
            has_inline_tests: false,
            collects: |_| false,
            tests: |_| Suite::default(),
            switches: &[],
        }
    }

    fn declared_package(file: &SourceFile) -> Option<Module<'_>> {
        let own = file.imports.iter().find(|import| import.local == PACKAGE);
        Some(Module::Named(own.map_or("", |import| &import.module)))
    }
}

/// Hides text from a grammar, and keeps its lines.
fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
}

/// How to read a package's name from the file of this name, if that is a manifest.
pub(crate) fn manifest_reader(name: &str) -> Option<NameReader> {
    let mut manifests = LANGUAGES.iter().filter_map(|(_, definition)| definition.manifest);
    manifests.find(|(own, _)| *own == name).map(|(_, read)| read)
}

/// A folder may hold files of any language, so each is asked.
pub(crate) fn submodule<'m>(
    modules: &Modules<'m>,
    module: Module<'m>,
    name: &str,
) -> Option<Module<'m>> {
    LANGUAGES.iter().find_map(|(_, definition)| (definition.submodule)(modules, module, name))
}

/// The value on the first line of a manifest that starts with `lead`.
fn value_after(text: &str, lead: &str) -> Option<String> {
    let line = text.lines().find_map(|line| line.trim().strip_prefix(lead))?;
    Some(line.trim_matches([' ', '=', ':', '"', ',', '\t']).to_owned())
}

impl Language {
    /// By the file's name, or for a file with no extension by its first line.
    pub fn of(file: &str, text: &str) -> Option<Self> {
        let extension = path::extension(file).to_ascii_lowercase();
        let first_line =
            text.lines().next().filter(|line| extension.is_empty() && line.starts_with("#!"));
        let is_it = |definition: &Definition| {
            definition.extensions.contains(&extension.as_str())
                || first_line.is_some_and(|line| {
                    definition.interpreters.iter().any(|name| line.contains(name))
                })
        };
        LANGUAGES.iter().find(|(_, definition)| is_it(definition)).map(|(language, _)| *language)
    }

    pub(crate) fn definition(self) -> &'static Definition {
        LANGUAGES[self as usize].1
    }

    /// By the id of a node's kind. One walk with a table costs far less than compiling and running queries.
    pub(crate) fn roles(self) -> &'static [Role] {
        static TABLES: [OnceLock<Vec<Role>>; LANGUAGES.len()] =
            [const { OnceLock::new() }; LANGUAGES.len()];
        TABLES[self as usize].get_or_init(|| {
            let (grammar, roles) = ((self.definition().grammar)(), self.definition().roles);
            let role = |id: u16| {
                let kind = grammar.node_kind_for_id(id)?;
                let (_, role) =
                    roles.iter().find(|(kinds, _)| kinds.split(' ').any(|known| known == kind))?;
                // The keyword `class` has the name of the node `class`.
                (grammar.node_kind_is_named(id) || *role == Role::Dot || kind == "this")
                    .then_some(*role)
            };
            (0..grammar.node_kind_count())
                .map(|id| role(id as u16).unwrap_or(Role::Other))
                .collect()
        })
    }

    pub fn parse(self, text: &str) -> Option<Tree> {
        thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
        let Definition { grammar, respell, .. } = self.definition();
        PARSER.with_borrow_mut(|parser| {
            parser.set_language(&grammar()).ok()?;
            match respell {
                Some(respell) => parser.parse(respell(text), None),
                None => parser.parse(text, None),
            }
        })
    }

    /// Whether the usual runner looks for tests in a file of this path.
    pub fn collects(self, file: &str) -> bool {
        (self.definition().collects)(file)
    }

    /// Whether its tests can be found, and so a change to them judged.
    pub fn has_tests(self) -> bool {
        !self.definition().switches.is_empty()
    }

    /// Its own extensions, and those of the languages that it mixes with.
    pub fn kindred_extensions(self) -> Vec<&'static str> {
        let kindred = LANGUAGES.iter().filter(|(_, other)| other.roles == self.definition().roles);
        kindred.flat_map(|(_, definition)| definition.extensions).copied().collect()
    }

    /// Whether the file may declare a package that code in this language imports.
    pub fn is_manifest(self, file: &str) -> bool {
        let is_text = !path::is_markdown(file) && !path::has_extension(file, &["rst"]);
        is_text && self.definition().declared_in.iter().any(|part| file.contains(part))
    }

    /// The tests under `root`, the top node of `file`.
    pub fn suite<'t>(self, file: &str, root: Code<'t>) -> Suite<'t> {
        let may_hold_tests = self.collects(file) || crate::is_test_file(file);
        if may_hold_tests { (self.definition().tests)(root) } else { Suite::default() }
    }

    /// What a mark, or a call in a test, does to the test.
    pub fn switch(self, names: &[&str]) -> Option<Switch> {
        let is_named = |dotted: &str| {
            let wanted: Vec<&str> = dotted.split('.').collect();
            names.windows(wanted.len()).any(|run| run == wanted)
        };
        let mut switches = self.definition().switches.iter();
        switches.find(|(all, _)| all.split(' ').any(is_named)).map(|(_, switch)| *switch)
    }
}
