//! `CODEOWNERS`, as GitHub reads it: the last pattern that matches decides.

use gatewright_source::files::{INPUT_LIMIT, read_text};
use gatewright_source::path;
use gatewright_source::tree::Tree;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

pub(crate) struct CodeOwners {
    root: String,
    patterns: Vec<Pattern>,
}

struct Pattern {
    matcher: Gitignore,
    /// Unlike in `.gitignore`, `docs/*` does not reach into the folders of `docs`.
    reaches_into_folders: bool,
    has_owner: bool,
}

impl CodeOwners {
    pub fn read(tree: &Tree<'_>) -> Self {
        let places = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];
        let text = places.iter().find_map(|place| {
            read_text(tree.files, &path::join(&tree.root, place), INPUT_LIMIT).ok()
        });
        let lines = text.iter().flat_map(|text| text.as_str().lines());
        Self {
            root: tree.root.clone(),
            patterns: lines.filter_map(|line| Pattern::parse(&tree.root, line)).collect(),
        }
    }

    pub fn covers(&self, file: &str) -> bool {
        let matches = |pattern: &&Pattern| match pattern.reaches_into_folders {
            true => pattern.matcher.matched_path_or_any_parents(file, false).is_ignore(),
            false => pattern.matcher.matched(file, false).is_ignore(),
        };
        path::is_within(file, &self.root)
            && self.patterns.iter().rev().find(matches).is_some_and(|pattern| pattern.has_owner)
    }
}

impl Pattern {
    fn parse(root: &str, line: &str) -> Option<Self> {
        let line = line.trim().replace("\\ ", "?");
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
        let glob = words.next()?;
        let matcher = GitignoreBuilder::new(root).add_line(None, glob).ok()?.build().ok()?;
        Some(Self {
            matcher,
            reaches_into_folders: !glob.ends_with("/*"),
            has_owner: words.next().is_some(),
        })
    }
}
