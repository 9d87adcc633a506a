//! Which file or folder an import means, as far as languages have that in common.

use gatewright_source::path;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::SourceFile;
use crate::imports::PACKAGE;
use crate::language::manifest_reader;

/// A package of the project that others import by name: a crate, a Go module or an npm package.
pub(crate) struct Package {
    pub name: String,
    pub folder: String,
}

impl Package {
    pub fn read(file: &str, text: &str) -> Option<Self> {
        let name = manifest_reader(path::name(file))?(text)?;
        Some(Self { name, folder: folder_of(file).into() })
    }
}

/// It makes its folder a package.
pub(crate) const PACKAGE_MARKER: &str = "__init__.py";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Module<'m> {
    File(usize),
    /// A Go package, or a Python one with no `__init__.py`.
    Folder(&'m str),
    /// A package that its files declare, as in Java.
    Named(&'m str),
}

pub fn folder_of(file: &str) -> &str {
    file.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn upwards(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

/// `A.B.C`, `A.B` and `A`.
pub(crate) fn outwards(namespace: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(namespace), |inner| Some(inner.rsplit_once('.')?.0))
}

pub(crate) fn join(folder: &str, relative: &str) -> String {
    path::join(&format!("/{folder}"), relative).split_off(1)
}

pub(crate) struct Modules<'m> {
    pub files: &'m [SourceFile],
    pub by_path: FxHashMap<&'m str, usize>,
    /// Every folder that has code at any depth.
    folders: FxHashSet<&'m str>,
    pub named: FxHashSet<&'m str>,
    pub namespaces: FxHashSet<&'m str>,
    packages: FxHashMap<&'m str, &'m str>,
    /// The folders that hold each outermost Python package.
    pub package_roots: FxHashMap<&'m str, Vec<&'m str>>,
}

impl<'m> Modules<'m> {
    pub fn new(files: &'m [SourceFile], packages: &'m [Package]) -> Self {
        let by_path: FxHashMap<&str, usize> =
            files.iter().enumerate().map(|(at, file)| (file.path.as_str(), at)).collect();
        let packages = packages
            .iter()
            .map(|package| (package.name.as_str(), package.folder.as_str()))
            .collect();
        let mut modules = Self {
            files,
            by_path,
            packages,
            folders: Default::default(),
            named: Default::default(),
            namespaces: Default::default(),
            package_roots: Default::default(),
        };
        for file in files {
            let folder = folder_of(&file.path);
            modules.folders.extend(upwards(folder));
            let language = file.language.definition();
            if language.has_namespaces {
                let declared = file.imports.iter().filter(|import| import.local == PACKAGE);
                modules.namespaces.extend(declared.flat_map(|import| outwards(&import.module)));
            } else if let Some(Module::Named(name)) = (language.package_around)(file) {
                modules.named.insert(name);
            }
            if path::name(&file.path) == PACKAGE_MARKER
                && !modules.by_path.contains_key(join(folder_of(folder), PACKAGE_MARKER).as_str())
            {
                modules
                    .package_roots
                    .entry(path::name(folder))
                    .or_default()
                    .push(folder_of(folder));
            }
        }
        modules
    }

    /// The package whose other files a file sees with no import.
    pub fn around(&self, file: usize) -> Option<Module<'m>> {
        let file = &self.files[file];
        (file.language.definition().package_around)(file)
    }

    pub fn first(&self, stem: &str, endings: &[&str]) -> Option<Module<'m>> {
        let found = endings
            .iter()
            .find_map(|ending| self.by_path.get(format!("{stem}{ending}").trim_start_matches('/')));
        found.map(|&file| Module::File(file))
    }

    pub fn folder(&self, folder: &str) -> Option<Module<'m>> {
        self.folders.get(folder).map(|folder| Module::Folder(folder))
    }

    pub fn find(&self, from: usize, written: &str) -> Option<Module<'m>> {
        match written {
            "" => Some(Module::File(from)),
            _ => (self.files[from].language.definition().find_module)(self, from, written),
        }
    }

    pub fn in_package<'w>(&self, written: &'w str) -> Option<(&'m str, &'w str)> {
        upwards(written).find_map(|name| Some((*self.packages.get(name)?, &written[name.len()..])))
    }

    /// The file that declares this one as a module.
    pub fn parent_module(&self, file: usize) -> Option<usize> {
        let own = &self.files[file].path;
        let folder = match path::stem(own) {
            "lib" | "main" => return None,
            "mod" => folder_of(folder_of(own)),
            _ => folder_of(own),
        };
        match self.first(folder, &["/mod.rs", "/lib.rs", "/main.rs", ".rs"])? {
            Module::File(parent) => Some(parent).filter(|parent| *parent != file),
            _ => None,
        }
    }

    pub fn crate_root(&self, name: &str) -> Option<Module<'m>> {
        self.first(self.packages.get(name)?, &["/src/lib.rs"])
    }
}
