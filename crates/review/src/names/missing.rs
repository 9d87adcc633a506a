//! Uses of a name that the project's own code lacks: it never had it, or the change removed it.
//!
//! Only the files that matter are parsed, so the cost follows the change and not the project.

use std::collections::BTreeSet;

use gatewright_codemap::{Holder, Language, Missing, Sketch, SourceFile, folder_of};
use gatewright_findings::Severity;
use gatewright_source::path;
use gatewright_source::walk::Skipped;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Change;
use crate::report::{Reporter, Site};
use crate::rules::{DANGLING_REFERENCE, UNKNOWN_SYMBOL};
use crate::summary::{Definition, Summary};
use crate::tokens::words;

const MOST_FILES: usize = 300;
const MOST_CLASSES: usize = 50;
/// How many modules deep an import is followed.
const MOST_ROUNDS: usize = 4;
/// With one of these a module may have any name.
const WILDCARDS: &[&str] = &[
    "import *",
    "export *",
    "export type *",
    "::*",
    "__getattr__",
    "globals()",
    "locals()",
    "sys.modules[__name__]",
    "include!",
    "__exportStar",
    "export =",
    "exports = require",
    "Object.assign",
    "Object.defineProperty",
];
/// A project that drops its own version of one of these goes on to use the language's.
const BUILT_IN: &[&str] = &[
    "min",
    "max",
    "any",
    "clear",
    "open",
    "input",
    "range",
    "str",
    "id",
    "type",
    "filter",
    "map",
    "Result",
    "Error",
    "Option",
    "URL",
    "fetch",
    "Map",
    "Set",
    "Promise",
    "Request",
    "Response",
    "Headers",
    "Buffer",
    "String",
    "toString",
    "equals",
    "hashCode",
    "clone",
    "default",
    "from",
    "into",
    "values",
    "valueOf",
    "name",
    "getClass",
    "class",
    "this",
    "super",
    "ordinal",
    "compareTo",
    "wait",
    "notify",
    "notifyAll",
];

type Removed<'s> = FxHashMap<&'s str, Vec<(usize, &'s Definition)>>;

pub(super) fn judge(
    change: &Change,
    summaries: &[Summary],
    paths: &[&str],
    out: &mut Reporter<'_>,
) {
    let mut removed = Removed::default();
    for (file, summary) in summaries.iter().enumerate() {
        summary.definitions[0]
            .iter()
            .for_each(|gone| removed.entry(&gone.name).or_default().push((file, gone)));
    }
    let names: Vec<&str> = removed.keys().copied().collect();
    let extensions: BTreeSet<&str> = removed
        .values()
        .flatten()
        .flat_map(|(file, _)| super::kindred_extensions(&change.files[*file].path))
        .collect();
    let mut users: Vec<String> = names
        .chunks(500)
        .flat_map(|names| change.repository.search(names, &Vec::from_iter(extensions.clone())))
        .collect();
    users.retain(|user| change.file(user).is_none());
    if users.len() > MOST_FILES {
        let reason = format!(
            "{} files hold the name of something that the change removes, and only the first {MOST_FILES} were searched for uses",
            users.len()
        );
        out.skipped.push(Skipped::by_rule(&change.repository.root, reason));
        users.truncate(MOST_FILES);
    }
    let read = |files: &[String]| -> Vec<SourceFile> {
        let read = |file: &String| {
            change.text_now(file).and_then(|text| {
                Some(SourceFile::read(file.clone(), Language::of(file, "")?, text))
            })
        };
        files.par_iter().filter_map(read).collect()
    };
    let mut sketch = Sketch::new(paths, |manifest| change.text_now(manifest));
    sketch.add(summaries.iter().filter_map(|summary| summary.file.clone()).chain(read(&users)));
    sketch.add(read(&java_classes_named(change, paths)));
    let subjects: Vec<&str> = change
        .files
        .iter()
        .map(|file| file.path.as_str())
        .chain(users.iter().map(String::as_str))
        .collect();
    let is_of_interest = |missing: &Missing| {
        removed.contains_key(missing.name.as_str())
            || matches!(&missing.holder, Holder::NoModule(_))
            || ((!matches!(missing.holder, Holder::Scope) || missing.file.ends_with(".go"))
                && change.adds(&missing.file, missing.span))
    };
    for round in 1..=MOST_ROUNDS {
        let mut found = sketch.missing(&subjects);
        found.retain(is_of_interest);
        // A module that has the word is read, to see whether it defines it or hands on to another.
        let has_word = |file: &&String, name: &str| {
            change.text_now(file).is_some_and(|text| text.contains(name))
        };
        let unread: BTreeSet<String> = (found.iter())
            .flat_map(|missing| {
                missing
                    .holder
                    .files()
                    .iter()
                    .filter(|file| sketch.file(file).is_none() && has_word(file, &missing.name))
                    .take(2)
            })
            .cloned()
            .collect();
        if unread.is_empty() || round == MOST_ROUNDS {
            let judge = Judge { change, paths, sketch: &sketch, removed: &removed };
            return found.iter().for_each(|missing| judge.report(missing, out));
        }
        sketch.add(read(&Vec::from_iter(unread.into_iter().take(MOST_FILES))));
    }
}

/// Java needs no import within a package, so a class is found by its file's name.
fn java_classes_named(change: &Change, paths: &[&str]) -> Vec<String> {
    let is_java = |file: &str| path::has_extension(file, &["java"]);
    let changed = change.files.iter().filter(|file| is_java(&file.path));
    let named: BTreeSet<&str> = (changed.filter_map(|file| file.after.as_ref()))
        .flat_map(|after| after.own_lines.iter().flat_map(|line| words(line.of(after.source()))))
        .collect();
    let is_named = |file: &&&str| {
        !named.is_empty()
            && path::name(file).strip_suffix(".java").is_some_and(|class| named.contains(class))
            && change.file(file).is_none()
    };
    paths.iter().filter(is_named).take(MOST_CLASSES).map(|file| (*file).to_owned()).collect()
}

struct Judge<'j> {
    change: &'j Change,
    paths: &'j [&'j str],
    sketch: &'j Sketch,
    removed: &'j Removed<'j>,
}

impl Judge<'_> {
    /// Whether the file may give `name` in a way that the map does not see.
    fn may_give(&self, file: &str, name: &str) -> bool {
        let Some(text) = self.change.text_now(file) else { return true };
        let is_commonjs = text.contains("module.exports")
            && (!text.contains("module.exports = {") || text.contains("..."));
        let has_word = self.sketch.file(file).map_or_else(
            || words(&text).any(|word| word == name),
            |parsed| parsed.has_syntax_error || parsed.may_bind(name),
        );
        // A script's types are declared beside it.
        let has_types = file
            .strip_suffix(".js")
            .is_some_and(|stem| self.paths.contains(&format!("{stem}.d.ts").as_str()));
        has_word
            || has_types
            || text.contains(&format!(" as {name};"))
            || is_commonjs
            || WILDCARDS.iter().any(|sign| {
                text.lines().any(|line| {
                    line.contains(sign)
                        && !line.starts_with("    def ")
                        && !line.contains("super::*")
                        && !line.contains("* as")
                })
            })
    }

    /// A library and a program may share a folder, and only the manifest knows the root of a folder of tests.
    fn may_have_another_root(&self, user: &SourceFile, files: &[String], name: &str) -> bool {
        let [root] = files else { return false };
        let beside = |other: &str| root.replace(path::name(root), other);
        user.language == Language::Rust
            && match path::name(root) {
                "lib.rs" | "main.rs" => [beside("lib.rs"), beside("main.rs")].iter().any(|other| {
                    other != root
                        && self.paths.contains(&other.as_str())
                        && self.may_give(other, name)
                }),
                _ => !root.contains("src/") || user.text.contains(&format!("crate::{name}")),
            }
    }

    /// A call of a plain name that no file of its package has. A build may still generate it.
    fn is_unknown_in_go(&self, user: &SourceFile, Missing { name, span, .. }: &Missing) -> bool {
        const OF_GO: &str = "append cap close complex copy delete imag len make new panic print println real recover \
            bool byte error float int rune string uint uintptr";
        let mut siblings = self.paths.iter().filter(|other| {
            other.ends_with(".go")
                && **other != user.path
                && folder_of(other) == folder_of(&user.path)
        });
        user.language == Language::Go
            && user.text[span.end()..].starts_with('(')
            && OF_GO
                .split_whitespace()
                .all(|known| known != name.trim_end_matches(char::is_numeric))
            && !user.may_bind(name)
            && !siblings
                .any(|other| self.change.text_now(other).is_none_or(|text| text.contains(name)))
    }

    fn removal(
        &self,
        missing: &Missing,
        is_from: impl Fn(&str, &Definition) -> bool,
    ) -> Option<Site> {
        let all = self.removed.get(missing.name.as_str())?.iter();
        let (file, gone) =
            all.into_iter().find(|(file, gone)| is_from(&self.change.files[*file].path, gone))?;
        Some((*file, gone.span))
    }

    fn report(&self, missing: &Missing, out: &mut Reporter<'_>) {
        let Missing { file, name, span, holder } = missing;
        let Some(user) = self.sketch.file(file).filter(|user| !user.has_syntax_error) else {
            return;
        };
        let is_new = self.change.adds(file, *span);
        let has_stem = |stem: &str| {
            self.paths.iter().any(|known| {
                path::name(known).split('.').next() == Some(stem)
                    || known.contains(&format!("/{stem}/"))
            })
        };
        let (removal, lacker, mut severity) = match holder {
            _ if name.starts_with("__")
                || BUILT_IN.contains(&name.as_str())
                || user.text.contains(&format!("{name}!")) =>
            {
                return;
            }
            Holder::Module(files)
                if files.iter().any(|file| self.may_give(file, name))
                    || (user.language == Language::Python && has_stem(name)) =>
            {
                return;
            }
            Holder::Module(files) if self.may_have_another_root(user, files, name) => return,
            Holder::Module(files) => {
                let is_from = |holder: &str, gone: &Definition| {
                    gone.owner.is_none()
                        && (files.iter().any(|file| file == holder)
                            || files
                                .first()
                                .is_some_and(|file| path::parent(file) == path::parent(holder)))
                };
                let lacker = if files.len() == 1 { &files[0] } else { path::parent(&files[0]) };
                (self.removal(missing, is_from), lacker.to_owned(), Severity::High)
            }
            Holder::Type { name: owner, file, is_closed } => {
                let removal = self.removal(missing, |_, gone| gone.owner.as_ref() == Some(owner));
                if self.sketch.defines(name)
                    || self.sketch.file(file).is_none_or(|holder| holder.may_bind(name))
                    || !(*is_closed || removal.is_some())
                {
                    return;
                }
                (
                    removal,
                    owner.clone(),
                    if *is_closed && removal.is_some() { Severity::High } else { Severity::Medium },
                )
            }
            Holder::Scope => {
                let shares_package = |holder: &str| {
                    matches!(user.language, Language::Go | Language::Java)
                        && folder_of(holder) == folder_of(file)
                };
                let is_from = |holder: &str, gone: &Definition| {
                    gone.kind != gatewright_codemap::Kind::Field
                        && (holder == file
                            && (gone.owner.is_none() || user.language == Language::Java)
                            || gone.owner.is_none() && shares_package(holder))
                };
                let Some(removal) = self.removal(missing, is_from) else {
                    if is_new && self.is_unknown_in_go(user, missing) {
                        let said = format!("this package has no `{name}`");
                        out.report_in(&UNKNOWN_SYMBOL, file, &user.text, *span, said)
                            .severity(Severity::Medium)
                            .cause(name);
                    }
                    return;
                };
                if user.may_bind(name)
                    || ["globals()", "include!"].iter().any(|sign| user.text.contains(sign))
                {
                    return;
                }
                let is_inherited = user.language == Language::Java
                    && (user.text.contains(" extends ") || user.text.contains(".*;"));
                (
                    Some(removal),
                    file.clone(),
                    if is_inherited { Severity::Low } else { Severity::High },
                )
            }
            Holder::NoModule(stem) => {
                let was = |old: &crate::Version| {
                    old.path.rsplit_once('.').is_some_and(|(own, _)| {
                        own == stem
                            || own.strip_suffix("/index").or(own.strip_suffix("/__init__"))
                                == Some(stem)
                    })
                };
                let deleted = self.change.files.iter().position(|changed| {
                    changed.before.as_ref().is_some_and(was)
                        && !changed.after.as_ref().is_some_and(was)
                });
                // Data, a compiled module, or something that a build makes.
                let is_there = self.paths.iter().any(|known| {
                    known.starts_with(stem.as_str())
                        && !known[stem.len()..].starts_with(char::is_alphanumeric)
                });
                if is_there
                    || (deleted.is_none() && (!is_new || self.change.repository.is_ignored(stem)))
                {
                    return;
                }
                let removal = deleted.map(|file| {
                    (
                        file,
                        self.change.files[file]
                            .before
                            .as_ref()
                            .map(|old| old.text.line_at(0))
                            .unwrap_or_default(),
                    )
                });
                (
                    removal,
                    "the project".to_owned(),
                    if removal.is_some() { Severity::High } else { Severity::Medium },
                )
            }
        };
        // A guarded import is meant to fail.
        if user.text[span.end()..].lines().take(4).any(|line| line.contains("except ImportError"))
            || user.text[..span.start()]
                .lines()
                .rev()
                .take(3)
                .any(|line| line.contains("raises(") || line.contains("@ts-expect-error"))
        {
            return;
        } else if file.contains("example") || file.contains("bench") {
            severity = severity.min(Severity::Medium);
        }
        match removal {
            Some(site) => {
                let before = out.quote_before(site);
                let said = format!(
                    "`{name}` is still used here, and the change removes it from `{}`",
                    self.change.files[site.0].before.as_ref().map_or("", |old| &old.path)
                );
                out.report_in(&DANGLING_REFERENCE, file, &user.text, *span, said)
                    .severity(severity)
                    .cause(name)
                    .detail("before", before);
            }
            None if is_new => {
                let said = if lacker == "the project" {
                    format!("the project has no module `{name}`")
                } else {
                    format!("`{lacker}` has no `{name}`")
                };
                out.report_in(&UNKNOWN_SYMBOL, file, &user.text, *span, said)
                    .severity(severity)
                    .cause(name);
            }
            None => {}
        }
    }
}
