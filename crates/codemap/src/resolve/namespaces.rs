//! What C# adds to the search for a name: namespaces, partial classes and `global using`.

use rustc_hash::FxHashMap;

use super::Resolver;
use crate::extract::TOP;
use crate::imports::{Import, PACKAGE};
use crate::modules::{Module, folder_of, upwards};
use crate::{SourceFile, SymbolId};

/// Each part of a class is linked to at most this many others.
const MOST_PARTS: usize = 64;

fn with_namespaces(files: &[SourceFile]) -> impl Iterator<Item = (usize, &SourceFile)> {
    files.iter().enumerate().filter(|(_, file)| file.language.definition().has_namespaces)
}

impl<'m> Resolver<'m> {
    pub(super) fn fill_namespaces(&mut self) {
        let mut partial: FxHashMap<_, Vec<SymbolId>> = FxHashMap::default();
        for (at, file) in with_namespaces(self.files) {
            let declared: Vec<&Import> =
                file.imports.iter().filter(|import| import.local == PACKAGE).collect();
            let types = file.symbols.iter().enumerate();
            for (index, symbol) in
                types.filter(|(_, own)| own.parent == TOP && own.kind.has_members())
            {
                let before =
                    declared.partition_point(|import| import.span.start() <= symbol.span.start());
                let around = declared[..before]
                    .iter()
                    .rev()
                    .take(16)
                    .find(|import| import.span.covers(symbol.span));
                let key =
                    (Module::Named(around.map_or("", |import| &import.module)), file.name(symbol));
                let id = SymbolId::new(at, index);
                self.in_packages.entry(key).or_insert(id);
                if file.text[symbol.span.start()..symbol.name.start()].contains("partial ") {
                    partial.entry(key).or_default().push(id);
                }
            }
        }
        for parts in partial.into_values() {
            for part in &parts {
                let others = parts.iter().copied().filter(|other| other != part);
                self.impls.insert(*part, others.take(MOST_PARTS).collect());
            }
        }
    }

    /// They hold for a whole project, whose folder is taken to be that of their file.
    pub(super) fn share_global_usings(&mut self) {
        let mut by_folder: FxHashMap<&str, Vec<&'m Import>> = FxHashMap::default();
        for (_, file) in with_namespaces(self.files) {
            let folder = folder_of(&file.path);
            let global = file
                .imports
                .iter()
                .filter(|import| import.span.of(&file.text).starts_with("global"));
            by_folder
                .entry(folder.strip_suffix("/Properties").unwrap_or(folder))
                .or_default()
                .extend(global);
        }
        for (at, file) in with_namespaces(self.files) {
            for import in
                upwards(folder_of(&file.path)).filter_map(|folder| by_folder.get(folder)).flatten()
            {
                self.scopes[at].imports.entry(&import.local).or_default().push(import);
            }
        }
    }
}
