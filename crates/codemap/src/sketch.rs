//! A project of which only some files are read, to find the names in them that lead nowhere.

use gatewright_source::{Span, path};

use crate::imports::Import;
use crate::language::manifest_reader;
use crate::modules::Package;
use crate::resolve::Resolver;
use crate::{Kind, Language, SourceFile};

/// A file that is not read has no symbols, so every name seems to be missing from it.
pub struct Sketch {
    /// Sorted by path.
    files: Vec<SourceFile>,
    packages: Vec<Package>,
}

pub struct Missing {
    pub file: String,
    pub span: Span,
    pub name: String,
    pub holder: Holder,
}

/// Where a name was looked for.
pub enum Holder {
    /// The files of a module or package.
    Module(Vec<String>),
    /// `is_closed` says that it has no base, from which a member might come.
    Type { name: String, file: String, is_closed: bool },
    /// The scopes around the use.
    Scope,
    /// An import of the project's own leads to no file at this path, which has no extension.
    NoModule(String),
}

impl Holder {
    pub fn files(&self) -> &[String] {
        match self {
            Self::Module(files) => files,
            _ => &[],
        }
    }
}

impl Sketch {
    /// `paths` are sorted. `read` gives the text of a manifest.
    pub fn new(paths: &[&str], read: impl Fn(&str) -> Option<String>) -> Self {
        const MOST_MANIFESTS: usize = 300;
        let unread = |file: &&str| {
            Some(SourceFile::of_tree((*file).into(), Language::of(file, "")?, String::new(), None))
        };
        let manifests = paths
            .iter()
            .filter(|file| manifest_reader(path::name(file)).is_some())
            .take(MOST_MANIFESTS);
        Self {
            files: paths.iter().filter_map(unread).collect(),
            packages: manifests.filter_map(|file| Package::read(file, &read(file)?)).collect(),
        }
    }

    fn index(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    pub fn add(&mut self, files: impl IntoIterator<Item = SourceFile>) {
        for file in files {
            if let Some(at) = self.index(&file.path) {
                self.files[at] = file;
            }
        }
    }

    /// `None` unless it has been read.
    pub fn file(&self, path: &str) -> Option<&SourceFile> {
        self.index(path).map(|at| &self.files[at]).filter(|file| !file.text.is_empty())
    }

    /// Whether any file that has been read has a symbol of this name.
    pub fn defines(&self, name: &str) -> bool {
        self.files.iter().any(|file| {
            file.symbols.iter().any(|symbol| symbol.kind != Kind::Impl && file.name(symbol) == name)
        })
    }

    pub fn missing(&self, users: &[&str]) -> Vec<Missing> {
        let resolver = Resolver::new(&self.files, &self.packages);
        users
            .iter()
            .filter_map(|user| self.index(user))
            .flat_map(|at| resolver.missing_in(at))
            .collect()
    }
}

impl SourceFile {
    /// Whether `name` is written anywhere but in a plain use of it, a comment or a string. Any such
    /// place may be a way to define it.
    pub fn may_bind(&self, name: &str) -> bool {
        let is_part = crate::extract::is_name_character;
        self.text.match_indices(name).any(|(at, _)| {
            let (before, after) = (&self.text[..at], &self.text[at + name.len()..]);
            let line = before.rsplit('\n').next().unwrap_or("");
            let is_remark =
                ["//", "# ", "* ", "/*"].iter().any(|mark| line.trim_start().starts_with(mark))
                    || line.matches(['"', '`']).count() % 2 == 1;
            let is_used = || {
                let used = &self.uses[..self.uses.partition_point(|used| used.chain.start() <= at)];
                let is_assigned =
                    after.trim_start().starts_with('=') && !after.trim_start().starts_with("==");
                used.last().is_some_and(|used| used.chain.contains(at))
                    && !is_assigned
                    && (line.trim_end().ends_with('=') || !after.starts_with([',', ':', '}', ' ']))
            };
            !before.ends_with(is_part) && !after.starts_with(is_part) && !is_remark && !is_used()
        })
    }

    /// The packages from outside the project's own folders that it imports, each with its statement.
    pub fn dependencies(&self) -> Vec<(String, Span)> {
        let language = self.language.definition();
        let inline: Vec<Import> = (self.uses.iter())
            .filter_map(|used| {
                let (chain, after) = (used.chain.of(&self.text), &self.text[used.chain.end()..]);
                let line =
                    gatewright_source::text::line_around(&self.text, used.chain.start(), 120);
                Some(Import {
                    span: line.trimmed(&self.text),
                    ..(language.inline_import)(chain, after)?
                })
            })
            .collect();
        let dependency = |import| Some((language.dependency)(self, import)?.to_owned());
        let imports = self.imports.iter().chain(&inline);
        imports.filter_map(|import| Some((dependency(import)?, import.span))).collect()
    }
}
