//! The map as programs receive it. Paths start from the mapped folder.

use schemars::JsonSchema;
use serde::Serialize;

use crate::tables::Table;
use crate::{Cluster, CodeMap, HIGH_IMPACT, Impact, Kind, Language, SymbolId};

#[derive(Serialize, JsonSchema)]
pub struct MapReport<'m> {
    pub files: Vec<FileEntry<'m>>,
    pub symbols: Vec<SymbolEntry<'m>>,
    pub references: Vec<ReferenceEntry<'m>>,
    pub tables: Vec<Table>,
    pub clusters: &'m [Cluster],
    /// The ids of the symbols with a blast radius of ten or more, the most used first.
    pub high_impact: Vec<&'m str>,
}

#[derive(Serialize, JsonSchema)]
pub struct FileEntry<'m> {
    pub path: &'m str,
    pub language: Language,
    /// It may also be valid syntax that the parser does not know.
    pub has_syntax_error: bool,
    /// An index into `clusters`.
    pub cluster: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct SymbolEntry<'m> {
    /// `path::Parent.name`
    pub id: &'m str,
    pub name: &'m str,
    pub kind: Kind,
    pub path: &'m str,
    pub line: u32,
    pub end_line: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<&'m str>,
    #[serde(flatten)]
    pub impact: Impact,
}

#[derive(Serialize, JsonSchema)]
pub struct ReferenceEntry<'m> {
    pub path: &'m str,
    pub line: u32,
    /// A symbol's id; the file's path for code at its top.
    pub from: &'m str,
    pub to: &'m str,
}

/// Every symbol's id, made once for all the entries that name it.
pub struct Ids(Vec<Vec<String>>);

impl CodeMap {
    pub fn id(&self, id: SymbolId) -> String {
        format!("{}::{}", self.path(id), self.full_name(id))
    }

    pub fn ids(&self) -> Ids {
        let of_file = |(at, file): (usize, &crate::SourceFile)| {
            (0..file.symbols.len()).map(|index| self.id(SymbolId::new(at, index))).collect()
        };
        Ids(self.files.iter().enumerate().map(of_file).collect())
    }

    pub fn high_impact(&self) -> Vec<SymbolId> {
        let mut symbols: Vec<SymbolId> =
            self.symbols().filter(|id| self.impact(*id).blast_radius >= HIGH_IMPACT).collect();
        symbols.sort_by_key(|id| {
            std::cmp::Reverse((self.impact(*id).dependents, self.impact(*id).blast_radius))
        });
        symbols
    }

    pub fn report<'m>(&'m self, ids: &'m Ids) -> MapReport<'m> {
        let id = |symbol: SymbolId| ids.0[symbol.file()][symbol.index()].as_str();
        let file = |(file, cluster): (&'m crate::SourceFile, &Option<usize>)| FileEntry {
            path: &file.path,
            language: file.language,
            has_syntax_error: file.has_syntax_error,
            cluster: *cluster,
        };
        let entry = |own: SymbolId| {
            let symbol = self.symbol(own);
            let fields = if symbol.kind.has_members() { self.fields(own) } else { Vec::new() };
            SymbolEntry {
                id: id(own),
                name: self.name(own),
                kind: symbol.kind,
                path: self.path(own),
                line: symbol.line,
                end_line: symbol.end_line,
                fields,
                impact: self.impact(own),
            }
        };
        let reference = |reference: &crate::Reference| {
            let path = self.files[reference.file as usize].path.as_str();
            ReferenceEntry {
                path,
                line: reference.line,
                from: reference.from.map_or(path, id),
                to: id(reference.to),
            }
        };
        MapReport {
            files: self.files.iter().zip(&self.cluster_of).map(file).collect(),
            symbols: self.symbols().map(entry).collect(),
            references: self.references.iter().map(reference).collect(),
            tables: crate::tables::distinct(&self.tables),
            clusters: &self.clusters,
            high_impact: self.high_impact().into_iter().map(id).collect(),
        }
    }
}
