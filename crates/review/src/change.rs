//! The files that differ between a revision and the working tree, or another commit.

mod lines;
mod repository;

use gatewright_source::text::Flaw;
use gatewright_source::walk::Skipped;
use gatewright_source::{Error, Span, Text, path};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::repository::{Repository, default_base};
use crate::summary::MOST_FILES_WITH_NAMES;

/// A larger file is generated, or is data.
pub(crate) const MOST_BYTES: u64 = 2 << 20;
/// Of both versions of all files together, which bounds the memory of a review.
const MOST_TOTAL_BYTES: u64 = 256 << 20;

pub struct Change {
    pub repository: Repository,
    /// Sorted by path.
    pub files: Vec<ChangedFile>,
    /// Changed files that were not read, by their real paths.
    pub skipped: Vec<Skipped>,
}

pub struct ChangedFile {
    /// From the top of the repository: where it is now, or where it was if it is deleted.
    pub path: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

pub struct Version {
    pub path: String,
    pub text: Text,
    /// The lines that the other version lacks, without their indents, in order.
    pub own_lines: Vec<Span>,
}

impl Version {
    pub fn source(&self) -> &str {
        self.text.as_str()
    }

    /// Whether `span` meets a line that the other version lacks.
    pub fn is_changed(&self, span: Span) -> bool {
        let next = self.own_lines.partition_point(|line| line.end() <= span.start());
        self.own_lines.get(next).is_some_and(|line| line.start() < span.end())
    }
}

impl ChangedFile {
    /// The version that findings point into.
    pub fn shown(&self) -> &Version {
        self.after.as_ref().or(self.before.as_ref()).expect("a changed file has a version")
    }

    pub fn sources(&self) -> [&str; 2] {
        [&self.before, &self.after].map(|version| version.as_ref().map_or("", Version::source))
    }
}

impl Change {
    /// A test may have moved to a file that `is_wanted` refuses, so those are left out only of a large change.
    pub fn read(repository: Repository, is_wanted: impl Fn(&str) -> bool) -> Result<Self, Error> {
        let (mut files, mut skipped, mut budget) = (Vec::new(), Vec::new(), MOST_TOTAL_BYTES);
        let mut blobs = repository.blobs();
        let entries = repository.differences()?;
        let is_small = entries.len() <= MOST_FILES_WITH_NAMES;
        for entry in entries.into_iter().filter(|entry| is_small || is_wanted(&entry.path)) {
            let real = path::join(&repository.root, &entry.path);
            let mut skip = |reason: &str| skipped.push(Skipped::by_rule(&real, reason));
            if entry.is_link {
                skip("a symlink or a submodule");
                continue;
            } else if budget == 0 {
                skipped.push(Skipped::failed(
                    real,
                    "the change is larger than the limit of 256 MiB; review it in parts, by path",
                ));
                continue;
            }
            let [before, after] = match repository.contents(&entry, &mut blobs) {
                Ok(contents) => contents,
                Err(reason) => {
                    skipped.push(Skipped::failed(real, reason));
                    continue;
                }
            };
            if [&before, &after].into_iter().flatten().any(|content| content.size > MOST_BYTES) {
                skip("larger than the limit of 2 MiB");
                continue;
            }
            // Git lists a file that was only touched, as long as nothing refreshes the index.
            if before.as_ref().map(|content| &content.bytes)
                == after.as_ref().map(|content| &content.bytes)
            {
                continue;
            }
            let [before, after] = [before, after].map(|content| {
                Some(Version {
                    path: entry.path.clone(),
                    text: Text::decode(&content?.bytes),
                    own_lines: Vec::new(),
                })
            });
            let file = ChangedFile { path: entry.path, before, after };
            let [old, new] = file.sources();
            if [&file.before, &file.after]
                .into_iter()
                .flatten()
                .any(|version| version.text.flaw == Some(Flaw::Binary))
            {
                skip("binary data, not text");
            } else if file.before.is_none() || file.after.is_none() || old.lines().ne(new.lines()) {
                budget = budget.saturating_sub((old.len() + new.len()) as u64);
                files.push(file);
            }
        }
        pair_renames(&mut files);
        files.par_iter_mut().for_each(lines::compare);
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(Self { repository, files, skipped })
    }

    pub fn real(&self, file: &str) -> String {
        path::join(&self.repository.root, file)
    }

    pub fn file(&self, path: &str) -> Option<&ChangedFile> {
        self.files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(|at| &self.files[at])
    }

    /// Whether `span` meets a line that the change adds to this file.
    pub(crate) fn adds(&self, path: &str, span: Span) -> bool {
        let after = self.file(path).and_then(|file| file.after.as_ref());
        after.is_some_and(|after| after.is_changed(span))
    }

    /// A file's text after the change, whether or not it changed.
    pub fn text_now(&self, path: &str) -> Option<String> {
        match self.file(path) {
            Some(file) => file.after.as_ref().map(|version| version.source().to_owned()),
            None => self.repository.read_now(path),
        }
    }
}

/// Joins a deleted file with the new file that has most of its lines.
fn pair_renames(files: &mut Vec<ChangedFile>) {
    /// A line that many files have says nothing of which one is meant.
    const MOST_HOLDERS: usize = 8;
    if files.iter().all(|file| file.after.is_some()) {
        return;
    }
    let mut holders: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, file) in files.iter().enumerate().filter(|(_, file)| file.before.is_none()) {
        for line in lines::telling(file.sources()[1]) {
            let holders = holders.entry(line).or_default();
            holders.extend((holders.len() <= MOST_HOLDERS).then_some(index));
        }
    }
    let mut pairs: Vec<(usize, usize, usize)> = Vec::new();
    for (old, file) in files.iter().enumerate().filter(|(_, file)| file.after.is_none()) {
        let (mut votes, mut count) = (FxHashMap::<usize, usize>::default(), 0);
        for holders in lines::telling(file.sources()[0])
            .iter()
            .map(|line| holders.get(line).map_or(&[][..], Vec::as_slice))
        {
            if holders.len() <= MOST_HOLDERS {
                count += 1;
                holders.iter().for_each(|new| *votes.entry(*new).or_default() += 1);
            }
        }
        pairs.extend(
            votes
                .into_iter()
                .filter(|(_, votes)| votes * 2 > count)
                .map(|(new, votes)| (votes, old, new)),
        );
    }
    pairs.sort_unstable_by_key(|&(votes, old, new)| {
        (
            std::cmp::Reverse(votes),
            path::name(&files[old].path) != path::name(&files[new].path),
            old,
            new,
        )
    });
    for (_, old, new) in pairs {
        if files[new].before.is_none() {
            files[new].before = files[old].before.take();
        }
    }
    files.retain(|file| file.before.is_some() || file.after.is_some());
}
