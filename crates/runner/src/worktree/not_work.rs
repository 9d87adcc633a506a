//! What lies in a worktree and is no one's work: caches, lent files, and what the set-up command did.

use std::collections::BTreeSet;
use std::fs;

use gatewright_source::{Error, path};
use serde::{Deserialize, Serialize};

use crate::git::Git;

/// What tools leave behind, even where git does not ignore it.
pub(super) const LITTER: [&str; 8] = [
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    "node_modules",
    ".venv",
    ".DS_Store",
    ".gatewright",
];
/// If the set-up command makes more files than this, its new folders are left out whole.
const MOST_FILES: usize = 1_000;
/// Lists what is neither tracked nor ignored. A repository inside the worktree ends in `/`.
pub(super) const UNTRACKED: [&str; 4] = ["ls-files", "-z", "--others", "--exclude-standard"];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct NotWork {
    /// Files, and folders that end in `/`.
    made: BTreeSet<String>,
    changed: Vec<Change>,
    /// Folders that have the name of litter, and that the project tracks or the task names.
    vendored: BTreeSet<String>,
    /// What the task names.
    pub own_files: Vec<String>,
}

/// A tracked file, and its blobs.
#[derive(Serialize, Deserialize)]
struct Change {
    file: String,
    before: String,
    after: String,
}

/// `way` as far as its last part that has the name of litter.
fn litter_in(way: &str) -> Option<&str> {
    path::ancestors(way.trim_end_matches('/')).find(|folder| LITTER.contains(&path::name(folder)))
}

pub(super) fn is_litter(way: &str) -> bool {
    litter_in(way).is_some()
}

fn blob_on_disk(git: &Git<'_>, file: &str) -> Option<String> {
    git.run(&["hash-object", "-w", "--no-filters", "--", file]).ok()
}

fn blob_in_index(git: &Git<'_>, file: &str) -> Option<String> {
    git.resolve(&format!(":0:{file}"))
}

impl NotWork {
    /// `own_files` are work, even if the set-up command made them. `lent` never are.
    pub fn survey(git: &Git<'_>, own_files: &[String], lent: Vec<String>) -> Result<Self, Error> {
        let litter = LITTER.map(|name| format!("--exclude={name}"));
        let listing = [&UNTRACKED[..], &litter.each_ref().map(String::as_str)].concat();
        let mut made = git.list(&listing)?;
        if made.len() > MOST_FILES {
            made = git.list(&[&listing[..], &["--directory", "--no-empty-directory"]].concat())?;
        }
        let own_files: Vec<String> =
            own_files.iter().map(|own| own.trim_start_matches("./").to_owned()).collect();
        made.retain(|made| {
            !own_files.iter().any(|own| path::is_within(own, made.trim_end_matches('/')))
        });
        // Each file is listed with `H`, and once more with `C` if it has changed.
        let tracked = git.list(&["ls-files", "-z", "-t", "--cached", "--modified"])?;
        let change = |file: &str| {
            let (before, after) = (blob_in_index(git, file)?, blob_on_disk(git, file)?);
            Some(Change { before, after, file: file.to_owned() })
        };
        let changed = tracked.iter().filter_map(|line| change(line.strip_prefix("C ")?)).collect();
        let known = tracked
            .iter()
            .filter_map(|line| line.get(2..))
            .chain(own_files.iter().map(|own| &**own));
        let vendored = known.filter_map(litter_in).map(str::to_owned).collect();
        Ok(Self { made: made.into_iter().chain(lent).collect(), changed, vendored, own_files })
    }

    pub fn is_litter(&self, way: &str) -> bool {
        litter_in(way).is_some_and(|folder| !self.vendored.contains(folder))
    }

    pub fn vendors(&self, name: &str) -> bool {
        self.vendored.iter().any(|folder| path::name(folder) == name)
    }

    /// Whether a file that git does not track yet belongs in a commit.
    pub fn is_work(&self, way: &str) -> bool {
        let was_made = path::ancestors(way.trim_end_matches('/'))
            .any(|part| self.made.contains(part) || self.made.contains(&format!("{part}/")));
        !was_made && !self.is_litter(way)
    }

    /// The tracked files that the set-up changed, and nobody since.
    pub fn untouched<'s>(&'s self, git: &'s Git<'_>) -> impl Iterator<Item = String> {
        (self.changed.iter())
            .filter(|change| blob_on_disk(git, &change.file).as_ref() == Some(&change.after))
            .map(|change| change.file.clone())
    }

    /// After a checkout, makes the set-up's changes again.
    pub fn redo_changes(&self, git: &Git<'_>) -> Result<(), Error> {
        for Change { file, before, after } in &self.changed {
            let place = path::join(git.folder(), file);
            if blob_in_index(git, file).as_ref() == Some(before)
                && let Ok(blob) = git.bytes(&["cat-file", "blob", after], b"")
                && fs::symlink_metadata(&place).is_ok_and(|about| about.is_file())
            {
                fs::write(place, blob).map_err(|error| Error::io(file, &error))?;
            }
        }
        Ok(())
    }
}
