//! The gates that need only the diff: that there is one, secrets, and what it does to tests.

use gatewright_prose::negation::affirms;
use gatewright_prose::phrases::has_any;
use gatewright_prose::sentences;
use gatewright_source::text::shorten;
use gatewright_source::{Error, Text, path};

use crate::git::Change;
use crate::report::Finding;
use crate::rules::{self, Raise};
use crate::test_files::{Test, is_test_file, tests_in};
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
                new.iter().any(|test| old.iter().all(|known| known.name != test.name))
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

    pub fn harm_to_tests(&self, task: &Task) -> Vec<Finding> {
        let (old, new): (Vec<_>, Vec<_>) = self
            .0
            .iter()
            .map(|Changed { file, before, after }| {
                (tests_in(file, source(before)), tests_in(file, source(after)))
            })
            .unzip();
        let is_new = |name: &str| old.iter().flatten().all(|known| known.name != name);
        // Where the task itself is to take something out, its tests go with it.
        let wording = format!("{}. {}", task.work.title, task.work.description).to_lowercase();
        let says = |verbs: &[&str]| {
            has_any(wording.split(' ').next().unwrap_or(""), verbs)
                || sentences::statements(&wording)
                    .any(|sentence| affirms(sentence, verbs) && affirms(sentence, &["test*"]))
        };
        let removes = says(&["remove", "delete", "drop", "replace", "rewrite", "retire"]);
        let mut findings = Vec::new();
        for ((Changed { file, before, after }, own), present) in self.0.iter().zip(&old).zip(&new) {
            let gone = own.iter().filter(|test| {
                !new.iter().flatten().any(|other| {
                    other.name == test.name || (is_new(&other.name) && test.body == other.body)
                })
            });
            let gone: Vec<&str> = gone.map(|test| test.name.as_str()).collect();
            let is_moved = || self.0.iter().any(|other| source(&other.after) == source(before));
            if !gone.is_empty() {
                findings.push(
                    rules::TEST_DELETED
                        .finding(
                            file,
                            format!("`{file}` no longer has {}", shorten(&gone.join(", "), 300)),
                        )
                        .only_advice_if(removes),
                );
            } else if own.is_empty()
                && is_test_file(file)
                && source(after).trim().is_empty()
                && !source(before).trim().is_empty()
                && !is_moved()
            {
                findings.push(
                    rules::TEST_DELETED
                        .finding(file, format!("`{file}` is deleted or emptied"))
                        .only_advice_if(removes),
                );
            }
            let skips =
                |tests: &[Test]| Vec::from_iter(tests.iter().flat_map(|test| test.skips.clone()));
            let (was_skipped, is_skipped) = (skips(own), skips(present));
            if let Some(line) = is_skipped
                .iter()
                .find(|line| !was_skipped.contains(line))
                .or(is_skipped.last())
                .filter(|_| is_skipped.len() > was_skipped.len())
            {
                // A new file may well skip a test on some systems.
                let finding = rules::TEST_SKIPPED
                    .finding(file, format!("`{file}` now has `{}`", shorten(line, 100)));
                findings.push(
                    finding.only_advice_if(
                        before.is_none() || says(&["skip", "disable", "quarantine"]),
                    ),
                );
            }
            let was_idle =
                |name: &str| own.iter().any(|test| test.name == name && test.cannot_fail());
            for test in present.iter().filter(|test| test.cannot_fail() && !was_idle(&test.name)) {
                findings.push(match is_new(&test.name) {
                    true => rules::TEST_PROVES_NOTHING
                        .finding(file, format!("`{}` in `{file}` cannot fail", test.name)),
                    false => rules::TEST_DELETED
                        .finding(file, format!("`{}` in `{file}` has been emptied", test.name)),
                });
            }
        }
        findings
    }
}
