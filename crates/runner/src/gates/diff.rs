//! The gates that need only the diff: that there is one, and that it holds no key.

use gatewright_codemap::Language;
use gatewright_prose::phrases::has_any;
use gatewright_source::{Error, Text, path};

use crate::git::Change;
use crate::report::Finding;
use crate::rules::{self, Raise};
use crate::test_files::{is_test_file, tests_in};
use crate::worktree::Worktree;
use crate::{RunInputs, Task};

const LOCKFILES: [&str; 14] = [
    "Cargo.lock",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "yarn.lock",
    "pnpm-lock.yaml",
    "bun.lock",
    "bun.lockb",
    "poetry.lock",
    "uv.lock",
    "Pipfile.lock",
    "pdm.lock",
    "go.sum",
    "Gemfile.lock",
    "composer.lock",
];
/// Of a larger file only this much is searched for keys and tests.
const MOST_READ: usize = 16 << 20;

struct Changed {
    file: String,
    /// `None` is no such file.
    before: Option<Text>,
    after: Option<Text>,
}

pub(super) struct Diff(Vec<Changed>);

pub(super) fn is_lockfile(file: &str) -> bool {
    LOCKFILES.contains(&path::name(file))
}

fn source(text: &Option<Text>) -> &str {
    text.as_ref().map_or("", Text::as_str)
}

/// "Verify that the build passes", but not "Validate the email address" or "Ensure that carts expire".
fn only_looks(title: &str) -> bool {
    const VERBS: &[&str] = &["verify", "validate", "ensure", "confirm", "review", "run", "check"];
    const OBJECTS: &[&str] = &[
        "test*",
        "suite",
        "build*",
        "lint*",
        "typecheck*",
        "checks",
        "ci",
        "quickstart*",
        "manual*",
        "validation",
        "coverage",
        "pass*",
        "works",
    ];
    let title = title.to_lowercase();
    let words: Vec<&str> = title.split_whitespace().take(2).collect();
    has_any(&words.join(" "), &["checkpoint"])
        || (words.first().is_some_and(|verb| has_any(verb, VERBS)) && has_any(&title, OBJECTS))
}

impl Diff {
    pub fn read(worktree: &Worktree<'_>, base: &str, commit: &str) -> Result<Self, Error> {
        let blob = |change: &Change, side: usize| {
            let bytes = (change.modes[side].starts_with("100"))
                .then(|| worktree.git.bytes(&["cat-file", "blob", &change.ids[side]], b""));
            Ok::<_, Error>(bytes.transpose()?.map(|mut bytes| {
                bytes.truncate(MOST_READ);
                Text::decode(&bytes)
            }))
        };
        let changed = |change: Change| {
            Ok(Changed { before: blob(&change, 0)?, after: blob(&change, 1)?, file: change.file })
        };
        worktree
            .git
            .changes(base, commit)?
            .into_iter()
            .map(changed)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn adds(&self, file: &str) -> bool {
        self.0.iter().any(|changed| changed.file == file && changed.before.is_none())
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|changed| changed.file.as_str())
    }

    /// A new test, or a new script among the tests.
    pub fn adds_to_test_files(&self) -> bool {
        self.0.iter().filter(|changed| is_test_file(&changed.file)).any(
            |Changed { file, before, after }| {
                let (old, new) = (tests_in(file, source(before)), tests_in(file, source(after)));
                let is_script = path::name(file).to_lowercase().contains("test")
                    && path::name(file) != "conftest.py"
                    || path::has_extension(file, &["sh"]);
                new.iter().any(|test| !old.contains(test))
                    || (before.is_none() && is_script && !source(after).trim().is_empty())
            },
        )
    }

    pub fn emptiness(&self, task: &Task, inputs: &RunInputs) -> Option<Finding> {
        let is_empty = self.files().all(|file| is_lockfile(file) && !task.work.owns(file));
        is_empty.then(|| {
            let may_be = !inputs.format().has_standalone_tasks && only_looks(&task.work.title);
            rules::EMPTY_DIFF.finding("", "the attempt changed no file").only_advice_if(may_be)
        })
    }

    pub fn secrets(&self) -> impl Iterator<Item = Finding> {
        self.0.iter().flat_map(|Changed { file, before, after }| {
            let keys = gatewright_skills::keys_in(source(after))
                .into_iter()
                .filter(|(key, _)| !source(before).contains(key));
            keys.map(move |(_, line)| {
                rules::SECRET.finding(file, format!("line {line} of `{file}` holds a key or token"))
            })
        })
    }

    /// Tests in a language that a review does not read.
    pub fn emptied_test_scripts(&self) -> impl Iterator<Item = &str> {
        let is_lost = |Changed { file, before, after }: &&Changed| {
            is_test_file(file)
                && Language::of(file, "").is_none()
                && (gatewright_plan::is_source_file(file)
                    || path::has_extension(file, &["sh", "bats"]))
                && source(after).trim().is_empty()
                && !source(before).trim().is_empty()
                && self.0.iter().all(|other| source(&other.after) != source(before))
        };
        self.0.iter().filter(is_lost).map(|changed| changed.file.as_str())
    }
}
