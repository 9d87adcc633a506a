//! Renma's metadata: ids, owners, lifecycle and declared dependencies.

use std::sync::Arc;

use gatewright_source::data::{Field, Value};
use gatewright_source::{Span, path};
use jiff::civil::Date;
use rustc_hash::FxHashMap;

use crate::document::{Document, Role};
use crate::workspace::Workspace;

pub(crate) const INACTIVE: [&str; 3] = ["suspended", "deprecated", "archived"];

impl Document {
    /// A skill keeps `some_key` as `renma.some-key` under `metadata`; other files at the top level.
    pub(crate) fn governed(&self, key: &str) -> Option<&Field> {
        match self.role {
            Role::Manifest => None,
            Role::Skill => self.root()?.get("metadata")?.fields().iter().find(|field| {
                let kebab = key.bytes().map(|byte| if byte == b'_' { b'-' } else { byte });
                field.key.strip_prefix("renma.").is_some_and(|rest| rest.bytes().eq(kebab))
            }),
            _ => self.field(key),
        }
    }

    pub(crate) fn governed_text(&self, key: &str) -> Option<&str> {
        self.governed(key)?.node.text().map(str::trim).filter(|text| !text.is_empty())
    }

    pub(crate) fn governed_list(&self, key: &str) -> Vec<(String, Span)> {
        self.governed(key).and_then(list_items).unwrap_or_default()
    }

    pub(crate) fn governed_date(&self, key: &str) -> Option<(Date, Span)> {
        Some((parse_date(self.governed_text(key)?)?, self.governed(key)?.span()))
    }

    pub(crate) fn has_renma_metadata(&self) -> bool {
        match self.role {
            Role::Skill => (self.field("metadata").iter()).any(|metadata| {
                metadata.node.fields().iter().any(|field| field.key.starts_with("renma."))
            }),
            Role::Shared | Role::Lens => self.field("id").is_some(),
            _ => false,
        }
    }

    pub(crate) fn declared_owner(&self) -> Option<&str> {
        let plain = || {
            self.root()?
                .get("metadata")?
                .get("owner")?
                .text()
                .filter(|owner| !owner.trim().is_empty())
        };
        self.governed_text("owner").or_else(plain).or_else(|| self.field_text("owner"))
    }

    pub(crate) fn is_inactive(&self) -> bool {
        self.governed_text("status").is_some_and(|status| INACTIVE.contains(&status))
    }

    /// A skill, or a file that skills draw on.
    pub(crate) fn is_asset(&self) -> bool {
        self.asset.is_some() || matches!(self.role, Role::Shared | Role::Lens)
    }
}

/// A YAML list, a JSON array in a string, or text with commas. `None` if it is malformed.
pub(crate) fn list_items(field: &Field) -> Option<Vec<(String, Span)>> {
    let span = field.span();
    match &field.node.value {
        Value::List(items) => {
            items.iter().map(|item| Some((item.text()?.to_owned(), item.span))).collect()
        }
        Value::Scalar(text, _) if text.trim_start().starts_with('[') => {
            let items: Vec<String> = serde_json::from_str(text).ok()?;
            Some(items.into_iter().map(|item| (item, span)).collect())
        }
        Value::Scalar(text, _) => Some(
            text.split(',')
                .map(str::trim)
                .filter(|item| !item.is_empty())
                .map(|item| (item.to_owned(), span))
                .collect(),
        ),
        Value::Map(_) => None,
    }
}

pub fn parse_date(text: &str) -> Option<Date> {
    text.parse().ok().filter(|_| text.len() == "YYYY-MM-DD".len())
}

/// The days in a cycle such as `P90D`.
pub(crate) fn parse_cycle(text: &str) -> Option<i32> {
    text.strip_prefix('P')?.strip_suffix('D')?.parse().ok().filter(|&days| days > 0)
}

/// The first asset with each id.
pub(crate) struct Catalog(FxHashMap<String, Arc<str>>);

impl Catalog {
    pub fn new(workspace: &Workspace<'_>) -> Self {
        let mut ids = FxHashMap::default();
        for document in workspace.documents().filter(|document| document.is_asset()) {
            if let Some(id) = document.governed_text("id") {
                ids.entry(id.to_owned()).or_insert_with(|| document.path.clone());
            }
        }
        Self(ids)
    }
}

pub(crate) struct Dependency<'w> {
    pub name: String,
    pub span: Span,
    pub is_required: bool,
    pub target: Option<&'w Document>,
}

impl Workspace<'_> {
    /// The asset with this id, or at this path from the project's top folder.
    pub(crate) fn asset(&self, name: &str) -> Option<&Document> {
        match self.catalog().0.get(name) {
            Some(file) => self.document(file),
            None => self.document(&path::join(&self.tree.root, name)),
        }
    }

    /// Sure only if the whole project was walked: an id could be declared anywhere.
    pub(crate) fn lacks_asset(&self, name: &str) -> bool {
        let is_judged = self.walk.is_whole_project || path::is_markdown(name);
        is_judged
            && self.asset(name).is_none()
            && !self.tree.exists(&path::join(&self.tree.root, name))
    }

    pub(crate) fn dependencies(&self, document: &Document) -> Vec<Dependency<'_>> {
        let keys = [
            ("requires_context", true),
            ("requires_lens", true),
            ("optional_context", false),
            ("optional_lens", false),
        ];
        let declared = keys.into_iter().flat_map(|(key, is_required)| {
            let items = document.governed_list(key).into_iter();
            items.map(move |(name, span)| Dependency {
                target: self.asset(&name),
                name,
                span,
                is_required,
            })
        });
        declared.collect()
    }
}
