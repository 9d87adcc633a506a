//! Which file or folder an import means, by each language's rules.

use gatewright_source::path;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::imports::PACKAGE;
use crate::{Language, SourceFile};

/// A package of the project that others import by name: a crate, a Go module or an npm package.
pub(crate) struct Package {
    pub name: String,
    pub folder: String,
}

impl Package {
    pub fn read(file: &str, text: &str) -> Option<Self> {
        let value = |lead: &str| {
            let line = text.lines().find_map(|line| line.trim().strip_prefix(lead))?;
            Some(line.trim_matches([' ', '=', ':', '"', ',', '\t']).to_owned())
        };
        let name = match path::name(file) {
            "Cargo.toml" => value("name ")?.replace('-', "_"),
            "go.mod" => value("module ")?,
            _ => value("\"name\"")?,
        };
        Some(Self { name, folder: folder_of(file).into() })
    }
}

pub(crate) const MANIFESTS: [&str; 3] = ["Cargo.toml", "go.mod", "package.json"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Module<'m> {
    File(usize),
    /// A Go package, or a Python one with no `__init__.py`.
    Folder(&'m str),
    JavaPackage(&'m str),
}

pub(crate) fn folder_of(file: &str) -> &str {
    file.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn upwards(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

fn join(folder: &str, relative: &str) -> String {
    path::join(&format!("/{folder}"), relative).split_off(1)
}

pub(crate) struct Modules<'m> {
    files: &'m [SourceFile],
    by_path: FxHashMap<&'m str, usize>,
    /// Every folder that has code at any depth.
    folders: FxHashSet<&'m str>,
    java_packages: FxHashSet<&'m str>,
    packages: FxHashMap<&'m str, &'m str>,
    /// The folders that hold each outermost Python package.
    python_roots: FxHashMap<&'m str, Vec<&'m str>>,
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
            java_packages: Default::default(),
            python_roots: Default::default(),
        };
        for file in files {
            let folder = folder_of(&file.path);
            modules.folders.extend(upwards(folder));
            if file.language == Language::Java {
                modules.java_packages.insert(java_package(file));
            }
            if path::name(&file.path) == "__init__.py"
                && !modules.is_python_package(folder_of(folder))
            {
                modules.python_roots.entry(path::name(folder)).or_default().push(folder_of(folder));
            }
        }
        modules
    }

    /// The package whose other files a file sees with no import.
    pub fn around(&self, file: usize) -> Option<Module<'m>> {
        let file = &self.files[file];
        match file.language {
            Language::Go => Some(Module::Folder(folder_of(&file.path))),
            Language::Java => Some(Module::JavaPackage(java_package(file))),
            _ => None,
        }
    }

    fn first(&self, stem: &str, endings: &[&str]) -> Option<Module<'m>> {
        let found = endings
            .iter()
            .find_map(|ending| self.by_path.get(format!("{stem}{ending}").trim_start_matches('/')));
        found.map(|&file| Module::File(file))
    }

    fn folder(&self, folder: &str) -> Option<Module<'m>> {
        self.folders.get(folder).map(|folder| Module::Folder(folder))
    }

    pub fn find(&self, from: usize, written: &str) -> Option<Module<'m>> {
        let (file, folder) = (&self.files[from], folder_of(&self.files[from].path));
        match file.language {
            _ if written.is_empty() => Some(Module::File(from)),
            Language::Rust => {
                self.first(&join(self.rust_folder(from), written), &[".rs", "/mod.rs"])
            }
            Language::Python => self.python(folder, written),
            Language::Go => {
                self.in_package(written).and_then(|(top, rest)| self.folder(&join(top, rest)))
            }
            Language::Java => self.java_packages.get(written).map(|name| Module::JavaPackage(name)),
            Language::Shell => {
                upwards(folder).find_map(|above| self.first(&join(above, written), &[""]))
            }
            _ => self.script(folder, written),
        }
    }

    /// A Python package's own module or package of that name.
    pub fn child(&self, module: Module<'m>, name: &str) -> Option<Module<'m>> {
        match module {
            Module::Folder(folder) => self.python_at(folder, name),
            Module::File(file) => self.files[file]
                .path
                .strip_suffix("__init__.py")
                .and_then(|folder| self.python_at(folder, name)),
            Module::JavaPackage(_) => None,
        }
    }

    fn in_package<'w>(&self, written: &'w str) -> Option<(&'m str, &'w str)> {
        upwards(written).find_map(|name| Some((*self.packages.get(name)?, &written[name.len()..])))
    }

    fn is_python_package(&self, folder: &str) -> bool {
        self.by_path.contains_key(join(folder, "__init__.py").as_str())
    }

    fn python_at(&self, folder: &str, dotted: &str) -> Option<Module<'m>> {
        let stem = join(folder, &dotted.replace('.', "/"));
        self.first(&stem, &["/__init__.py", ".py", ".pyi"]).or_else(|| self.folder(&stem))
    }

    fn python(&self, folder: &str, written: &str) -> Option<Module<'m>> {
        let dotted = written.trim_start_matches('.');
        if let Some(levels) = (written.len() - dotted.len()).checked_sub(1) {
            return self.python_at(upwards(folder).nth(levels)?, dotted);
        }
        // Inside a package, `import json` is not the `json.py` beside it.
        let own = upwards(folder).filter(|above| {
            !self.is_python_package(above)
                && (above.is_empty() || !self.is_python_package(folder_of(above)))
        });
        let others =
            self.python_roots.get(dotted.split('.').next()?).into_iter().flatten().copied();
        own.chain(others).chain(["src"]).find_map(|root| self.python_at(root, dotted))
    }

    fn script(&self, folder: &str, written: &str) -> Option<Module<'m>> {
        const ENDINGS: &[&str] = &[
            ".ts",
            ".tsx",
            ".js",
            ".jsx",
            ".mts",
            ".mjs",
            ".cjs",
            ".d.ts",
            "/index.ts",
            "/index.tsx",
            "/index.js",
            "/index.jsx",
        ];
        let stem = [".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx"]
            .iter()
            .find_map(|ending| written.strip_suffix(ending))
            .unwrap_or(written);
        let within = |top: &str, rest: &str| {
            ["src", ""].iter().find_map(|inner| self.first(&join(&join(top, inner), rest), ENDINGS))
        };
        match stem.split_once('/') {
            _ if stem.starts_with('.') => self.first(&join(folder, stem), ENDINGS),
            // These aliases mean a package's source by near-universal custom.
            Some(("@" | "~" | "src" | "#", rest)) => {
                upwards(folder).find_map(|above| within(above, rest))
            }
            _ => self.in_package(stem).and_then(|(top, rest)| within(top, rest)),
        }
    }

    /// Where a Rust file's own modules lie.
    fn rust_folder(&self, file: usize) -> &'m str {
        let own = &self.files[file].path;
        let is_root =
            matches!(path::name(folder_of(own)), "tests" | "examples" | "benches" | "bin")
                && self.rust_parent(file).is_none();
        if is_root || matches!(path::stem(own), "mod" | "lib" | "main") {
            folder_of(own)
        } else {
            own.trim_end_matches(".rs")
        }
    }

    pub fn rust_parent(&self, file: usize) -> Option<usize> {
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

    pub fn rust_crate(&self, name: &str) -> Option<Module<'m>> {
        self.first(self.packages.get(name)?, &["/src/lib.rs"])
    }
}

fn java_package(file: &SourceFile) -> &str {
    file.imports.iter().find(|import| import.local == PACKAGE).map_or("", |import| &import.module)
}
