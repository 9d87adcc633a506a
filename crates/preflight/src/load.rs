//! Finds and reads the preflights of a project, and gives their faults a place in a file.

use std::collections::{BTreeMap, BTreeSet};

use gatewright_findings::{Active, Findings, Place, Related};
use gatewright_source::files::{INPUT_LIMIT, Kind as FileKind, read_text};
use gatewright_source::tree::{Lookup, Tree};
use gatewright_source::walk::{Skipped, Walk};
use gatewright_source::{Span, Text, path};

use crate::Folder;
use crate::artifact::{Kind, file_names};
use crate::rules::{self, Spot};

/// Where our preflights go, from the project's top.
pub const STAGING: &str = ".gatewright/preflight";
/// Git ignores these, so the walk does not reach them.
const IGNORED_HOMES: [&str; 3] = [STAGING, "v2/.buildr/preflight", ".buildr/preflight"];

#[derive(Default)]
pub struct Preflights {
    pub found: Vec<Found>,
    pub skipped: Vec<Skipped>,
    /// Preflights that were found, readable or not.
    pub count: usize,
    texts: BTreeMap<String, Text>,
}

pub struct Found {
    /// The real path of the folder.
    pub path: String,
    pub folder: Folder,
    /// The real path of each file, by its proper name.
    paths: BTreeMap<String, String>,
}

fn proper_name(name: &str) -> Option<String> {
    let start =
        name.get(.."PREFLIGHT_".len()).filter(|start| start.eq_ignore_ascii_case("PREFLIGHT_"));
    start.and_then(|_| file_names().find(|proper| proper.eq_ignore_ascii_case(name)))
}

impl Preflights {
    /// The folders with an artifact in the walk, and the ignored ones in or around `named`.
    pub fn folders<'n>(
        tree: &Tree<'_>,
        walk: &Walk,
        named: impl Iterator<Item = &'n String>,
    ) -> BTreeSet<String> {
        let links = walk.aliases.iter().map(|(link, _)| link);
        let files = walk.files.iter().chain(&walk.special).chain(links);
        let artifacts = files.filter(|file| proper_name(path::name(file)).is_some());
        let mut folders: BTreeSet<String> =
            artifacts.map(|file| path::parent(file).to_owned()).collect();
        for named in named {
            folders.insert(named.clone());
            let homes =
                [&tree.root, named].map(|top| IGNORED_HOMES.map(|home| path::join(top, home)));
            for home in homes.as_flattened().iter().filter(|home| path::is_within(home, named)) {
                let Lookup::Found(home, FileKind::Folder) = tree.lookup(home) else { continue };
                let listing = tree.listing(&home);
                let entries = listing.as_deref().unwrap_or_default().iter();
                let inner = entries.filter(|entry| entry.kind == FileKind::Folder);
                let inner = inner.map(|entry| path::join(&home, &entry.name));
                folders.extend(inner.filter(|folder| path::is_within(folder, &tree.root)));
            }
        }
        folders
    }

    pub fn load(tree: &Tree<'_>, folders: impl IntoIterator<Item = String>) -> Self {
        let mut preflights = Self::default();
        for folder in folders {
            let listing = tree.listing(&folder);
            let entries = listing.as_deref().unwrap_or_default().iter();
            let paths: BTreeMap<String, String> = entries
                .filter_map(|entry| {
                    Some((proper_name(&entry.name)?, path::join(&folder, &entry.name)))
                })
                .collect();
            // One or two Markdown files may have these names by chance, so they are not taken for a preflight.
            if paths.len() > 2 || paths.keys().any(|name| name.ends_with(".json")) {
                preflights.count += 1;
                if let Err(refusal) = preflights.read(tree, &folder, paths) {
                    preflights.skipped.push(refusal);
                }
            }
        }
        preflights
    }

    fn read(
        &mut self,
        tree: &Tree<'_>,
        at: &str,
        paths: BTreeMap<String, String>,
    ) -> Result<(), Skipped> {
        let mut texts = BTreeMap::new();
        for (name, file) in &paths {
            if tree.files.real(file).is_ok_and(|(real, _)| !path::is_within(&real, &tree.root)) {
                return Err(Skipped::failed(file, "symlink leaves the project"));
            }
            let text = read_text(tree.files, file, INPUT_LIMIT)
                .map_err(|error| Skipped::failed(error.path, error.cause))?;
            texts.insert(name.clone(), text.as_str().to_owned());
            self.texts.insert(file.clone(), text);
        }
        let folder = Folder::parse(texts);
        if let Some(version) = folder.newer_version() {
            return Err(Skipped::failed(
                at,
                format!("format version {version} is from a newer gatewright"),
            ));
        }
        self.found.push(Found { path: at.to_owned(), folder, paths });
        Ok(())
    }

    pub fn text(&self, real_path: &str) -> Option<&Text> {
        self.texts.get(real_path)
    }

    pub fn file_count(&self) -> usize {
        self.texts.len()
    }

    pub fn check(&self, active: &Active) -> Findings {
        let mut out = Findings::default();
        for found in &self.found {
            for mut fault in rules::faults(&found.folder, active) {
                let Some(place) = found.place(&fault.place) else { continue };
                if let Spot::Json(_, pointer) = fault.place.clone() {
                    fault.detail("pointer", pointer);
                }
                let related = std::mem::take(&mut fault.related);
                let finding = out.list.push_mut(fault.at(place));
                for Related { place: spot, message } in related {
                    found.place(&spot).map(|place| finding.related(place, message));
                }
            }
        }
        out
    }
}

impl Found {
    fn place(&self, spot: &Spot) -> Option<Place> {
        let at =
            |name: &str, span| Some(Place { path: self.paths.get(name)?.as_str().into(), span });
        let first_line = |name: &str| {
            at(name, Span::new(0, self.folder.texts.get(name)?.lines().next().map_or(0, str::len)))
        };
        match spot {
            Spot::Json(kind, pointer) => match self.folder.parsed.get(kind) {
                Some(parsed) => at(&kind.json(), parsed.node.span_at(pointer)),
                None => first_line(&Kind::json(*kind)),
            },
            Spot::Text(kind, span) => at(&kind.json(), *span),
            Spot::File(name) => first_line(name),
        }
    }
}
