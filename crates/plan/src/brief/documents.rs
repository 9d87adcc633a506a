//! The design, proposal and other documents that another tool keeps with its tasks.

use gatewright_source::files::{INPUT_LIMIT, Kind, read_text};
use gatewright_source::tree::{Lookup, Tree};
use gatewright_source::{Span, path};
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::Plan;

/// In bytes. It is small because every task's brief repeats the quotes, and the journal holds every brief.
const MOST_QUOTED: usize = 16_000;
/// In bytes, of the plan's own file.
const MOST_CONTEXT: usize = 32_000;
const MOST_DOCUMENTS: usize = 60;
/// Symlinks can make a loop of folders.
const DEEPEST: usize = 3;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Document {
    pub path: String,
    /// Its start, or all of it. Empty if it is only named.
    pub text: String,
    /// The first line that `text` leaves out. Null if it is quoted whole.
    pub rest_from_line: Option<usize>,
    /// Why it could not be read.
    pub unreadable: Option<String>,
}

/// Finds documents from the folder of a plan. A name stands for a file, or for all files below a folder.
pub(crate) struct Nearby<'a> {
    tree: &'a Tree<'a>,
    folder: String,
}

impl<'a> Nearby<'a> {
    pub fn of(tree: &'a Tree<'a>, folder: &str) -> Self {
        Self { tree, folder: folder.to_owned() }
    }

    pub fn beside(&self, names: &[&str]) -> Vec<String> {
        names
            .iter()
            .flat_map(|name| files_at(self.tree, &path::join(&self.folder, name), 0))
            .collect()
    }

    /// The files beside the plan whose names end so.
    pub fn ending_in(&self, endings: &[&str]) -> Vec<String> {
        let listing = self.tree.listing(&self.folder);
        let names = listing.iter().flatten().map(|entry| entry.name.as_str());
        self.beside(&Vec::from_iter(names.filter(|it| endings.iter().any(|end| it.ends_with(end)))))
    }

    /// Each name is taken from the nearest folder that has it, going up.
    pub fn above(&self, names: &[&str]) -> Vec<String> {
        let nearest = |name: &&str| {
            path::ancestors_within(&self.folder, &self.tree.root)
                .map(|base| files_at(self.tree, &path::join(base, name), 0))
                .find(|files| !files.is_empty())
        };
        names.iter().filter_map(nearest).flatten().collect()
    }
}

impl Plan {
    /// Documents that say how to build are quoted, since a worktree lacks files that are not committed.
    /// The others are only named.
    pub fn documents(&self, tree: &Tree<'_>) -> Vec<Document> {
        let Some(folder) = self.home(tree) else { return Vec::new() };
        let [quoted, named] = (self.format.documents)(&Nearby { tree, folder });
        let mut room = MOST_QUOTED;
        let quoted = quoted.into_iter().map(|file| quote(tree, file, &mut room));
        let own = self.quoted_context().1.map(|cut| Document {
            rest_from_line: Some(self.source.text.line_number(cut)),
            ..only_named(self.source.path.to_string())
        });
        let named = own.into_iter().chain(named.into_iter().map(only_named));
        quoted.chain(named).take(MOST_DOCUMENTS).collect()
    }

    /// As much of the plan's context as a brief quotes, and where the rest of it starts.
    pub(super) fn quoted_context(&self) -> (Vec<Span>, Option<usize>) {
        let (mut quoted, mut room, mut cut) = (Vec::new(), MOST_CONTEXT, None);
        for &passage in &self.context {
            let whole = passage.of(self.source.text.as_str());
            let fits = Span::sized(passage.start(), whole_lines(whole, room));
            quoted.push(fits.trimmed(self.source.text.as_str()));
            room -= fits.len();
            if fits != passage {
                cut = Some(fits.end());
                break;
            }
        }
        quoted.retain(|passage| !passage.is_empty());
        (quoted, cut)
    }

    /// The folder of the tool's own file, which an imported plan names as its `source`.
    fn home(&self, tree: &Tree<'_>) -> Option<String> {
        let own = if self.is_folder { &self.source.path } else { path::parent(&self.source.path) };
        let Some(root) = &self.root else { return Some(own.to_owned()) };
        let written = root.get("source")?.filled("path")?;
        let (file, kind) = path::ancestors_within(own, &tree.root)
            .find_map(|base| find(tree, &path::join(base, written)))?;
        Some(if kind == Kind::Folder { &file } else { path::parent(&file) }.to_owned())
    }
}

/// In any letter case, and only inside the project, so that a symlink cannot have other files quoted.
fn find(tree: &Tree<'_>, wanted: &str) -> Option<(String, Kind)> {
    let found = match tree.lookup(wanted) {
        Lookup::OtherCase(spelt) => tree.lookup(&spelt),
        found => found,
    };
    match found {
        Lookup::Found(real, kind) if path::is_within(&real, &tree.root) => Some((real, kind)),
        _ => None,
    }
}

/// That file, or the files below that folder.
fn files_at(tree: &Tree<'_>, wanted: &str, depth: usize) -> Vec<String> {
    match find(tree, wanted) {
        Some((file, Kind::File)) => vec![file],
        Some((folder, Kind::Folder)) if depth < DEEPEST => {
            let listing = tree.listing(&folder);
            let entries = listing.iter().flatten().filter(|entry| !entry.name.starts_with('.'));
            entries
                .flat_map(|entry| files_at(tree, &path::join(&folder, &entry.name), depth + 1))
                .take(MOST_DOCUMENTS)
                .collect()
        }
        _ => Vec::new(),
    }
}

fn only_named(path: String) -> Document {
    Document { path, text: String::new(), rest_from_line: Some(1), unreadable: None }
}

/// The length of as many whole lines as there is `room` for.
fn whole_lines(text: &str, room: usize) -> usize {
    match text.len() <= room {
        true => text.len(),
        false => text[..text.floor_char_boundary(room)].rfind('\n').map_or(0, |at| at + 1),
    }
}

fn quote(tree: &Tree<'_>, file: String, room: &mut usize) -> Document {
    let text = match read_text(tree.files, &file, INPUT_LIMIT) {
        Ok(text) => text,
        Err(error) => return Document { unreadable: Some(error.cause), ..only_named(file) },
    };
    let whole = text.as_str();
    let end = whole_lines(whole, *room);
    *room -= end;
    Document {
        text: whole[..end].trim_end().replace('\r', ""),
        rest_from_line: (end < whole.len()).then(|| text.line_number(end)),
        ..only_named(file)
    }
}
