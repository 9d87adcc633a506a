//! The gates that need only the diff: that there is one, its scope, secrets, and what it does to tests.

use gatewright_source::phrases::has_any;
use gatewright_source::text::shorten;
use gatewright_source::{Error, Text, path};

use crate::report::Finding;
use crate::rules::Rule;
use crate::test_files::{is_test_file, skips, tests_in};
use crate::worktree::Worktree;
use crate::{Assignment, Task};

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
        let records =
            worktree.git.list(&["diff-tree", "-r", "-z", "--no-renames", base, commit])?;
        let changed = |[about, file]: &[String; 2]| {
            // ":old mode, new mode, old id, new id, status"
            let fields: Vec<&str> = about.split(' ').collect();
            let blob = |mode: &str, id: &str| {
                let output = mode
                    .contains("100")
                    .then(|| worktree.git.output(&["cat-file", "blob", id], ""));
                Ok::<_, Error>(output.transpose()?.map(|mut output| {
                    output.stdout.truncate(MOST_READ);
                    Text::decode(output.stdout)
                }))
            };
            Ok(Changed {
                file: file.clone(),
                before: blob(fields[0], fields[2])?,
                after: blob(fields[1], fields[3])?,
            })
        };
        records.as_chunks().0.iter().map(changed).collect::<Result<_, _>>().map(Self)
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

    pub fn findings(&self, task: &Task, assignment: &Assignment) -> Vec<Finding> {
        let is_imported = assignment.contract.is_none();
        if self.files().all(|file| LOCKFILES.contains(&path::name(file)) && !task.work.owns(file)) {
            return vec![
                Rule::EmptyDiff
                    .finding("", "the attempt changed no file")
                    .only_advice_if(is_imported && only_looks(&task.work.title)),
            ];
        }
        let has_scope = !is_imported || !task.work.files.is_empty();
        let is_stray = |file: &&str| {
            has_scope && !task.work.owns(file) && !LOCKFILES.contains(&path::name(file))
        };
        let stray = self.files().filter(is_stray).map(|file| {
            let owner = assignment.tasks.iter().find(|other| other.work.owns(file));
            let whose = owner
                .map_or(String::new(), |owner| format!("; it belongs to task {}", owner.work.id));
            Rule::OutOfScope
                .finding(file, format!("`{file}` is not among the task's files{whose}"))
                .only_advice_if(is_imported)
        });
        stray.chain(self.secrets()).chain(self.harm_to_tests(task)).collect()
    }

    fn secrets(&self) -> impl Iterator<Item = Finding> {
        self.0.iter().flat_map(|Changed { file, before, after }| {
            let keys = gatewright_skills::keys_in(source(after))
                .into_iter()
                .filter(|(key, _)| !source(before).contains(key));
            keys.map(move |(_, line)| {
                Rule::Secret.finding(file, format!("line {line} of `{file}` holds a key or token"))
            })
        })
    }

    fn harm_to_tests(&self, task: &Task) -> Vec<Finding> {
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
                || wording.split(". ").any(|sentence| {
                    has_any(sentence, verbs)
                        && has_any(sentence, &["test*"])
                        && !has_any(sentence, &["not", "never", "without"])
                })
        };
        let removes = says(&["remove", "delete", "drop", "replace", "rewrite", "retire"]);
        let mut findings = Vec::new();
        for ((Changed { file, before, after }, own), present) in self.0.iter().zip(&old).zip(&new) {
            let gone = own.iter().filter(|test| {
                !new.iter().flatten().any(|other| {
                    other.name == test.name || (is_new(other.name) && test.has_body_of(other))
                })
            });
            let gone: Vec<&str> = gone.map(|test| test.name).collect();
            let is_moved = || self.0.iter().any(|other| source(&other.after) == source(before));
            if !gone.is_empty() {
                findings.push(
                    Rule::TestDeleted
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
                    Rule::TestDeleted
                        .finding(file, format!("`{file}` is deleted or emptied"))
                        .only_advice_if(removes),
                );
            }
            let (was_skipped, is_skipped) = (skips(source(before)), skips(source(after)));
            if let Some(line) = is_skipped
                .iter()
                .find(|line| !was_skipped.contains(line))
                .or(is_skipped.last())
                .filter(|_| is_skipped.len() > was_skipped.len())
            {
                // A new file may well skip a test on some systems.
                let finding = Rule::TestSkipped
                    .finding(file, format!("`{file}` now has `{}`", shorten(line, 100)));
                findings.push(
                    finding.only_advice_if(
                        before.is_none() || says(&["skip", "disable", "quarantine"]),
                    ),
                );
            }
            let was_idle =
                |name: &str| own.iter().any(|test| test.name == name && test.cannot_fail());
            for test in present.iter().filter(|test| test.cannot_fail() && !was_idle(test.name)) {
                findings.push(match is_new(test.name) {
                    true => Rule::TestProvesNothing
                        .finding(file, format!("`{}` in `{file}` cannot fail", test.name)),
                    false => Rule::TestDeleted
                        .finding(file, format!("`{}` in `{file}` has been emptied", test.name)),
                });
            }
        }
        findings
    }
}
