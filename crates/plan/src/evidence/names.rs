//! A search for names by their words, which works in any language, in the tree and in the history.

mod line;

use std::ops::ControlFlow;

use gatewright_source::history::{Age, Unknown};
use gatewright_source::{Text, path};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::line::Role;
use super::mentions::{Mention, Tie};
use super::verdict::Case;
use super::{Code, words};

/// Larger files are generated.
pub(super) const MOST_BYTES: u64 = 1 << 20;

/// The best place of a name in one file.
#[derive(Debug, Clone)]
pub(super) struct Sighting {
    pub file: String,
    pub line: usize,
    pub role: Role,
    /// As the file spells it.
    pub spelling: String,
    /// The commit, if it was seen in the history.
    pub age: Option<Age>,
}

pub(super) struct Names<'a> {
    code: &'a Code<'a>,
    /// The folders in which tools keep the plans, which name everything that they plan.
    homes: FxHashSet<&'a str>,
    in_tree: FxHashMap<Key, Vec<Sighting>>,
    in_history: FxHashMap<Key, Vec<Sighting>>,
    /// Why the search of the history was not whole.
    pub doubt: Option<Unknown>,
}

/// A name in lower case, without separators.
type Key = Vec<u8>;

fn key(name: &[u8]) -> impl Iterator<Item = u8> {
    name.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase)
}

/// The keys that are wanted, and for each whether only a definition counts.
struct Wanted {
    keys: FxHashMap<Key, bool>,
    /// By first letter, a bit for each length that a key has. It spares most words the look-up.
    lengths: [u64; 256],
}

impl Wanted {
    fn of<'m>(mentions: impl Iterator<Item = &'m Mention>) -> Self {
        let mut wanted = Self { keys: FxHashMap::default(), lengths: [0; 256] };
        for mention in mentions {
            let own: Key = key(searched(mention).as_bytes()).collect();
            wanted.lengths[usize::from(*own.first().unwrap_or(&0))] |= 1 << (own.len() % 64);
            *wanted.keys.entry(own).or_insert(true) &= mention.is_wordlike;
        }
        wanted
    }

    /// The best sighting of each wanted name in one file.
    fn scan(&self, file: &str, bytes: &[u8], age: Option<Age>) -> FxHashMap<Key, Sighting> {
        let (mut found, mut own) = (FxHashMap::<Key, Sighting>::default(), Key::new());
        let decoded = bytes.starts_with(&[0xff, 0xfe]).then(|| Text::decode(bytes));
        let bytes = decoded.as_ref().map_or(bytes, |text| text.as_str().as_bytes());
        let is_prose = words::is_prose(file);
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
        let (mut at, mut counted, mut line) = (0, 0, 1);
        for run in bytes.split(|byte| !is_part(byte)) {
            let start = at;
            at += run.len() + 1;
            if run.len() < 3 {
                continue;
            }
            // `dry-run` is one name, and `a-b` may be two.
            let parts = run.contains(&b'-').then(|| run.split(|byte| *byte == b'-'));
            let mut offset = start;
            let parts = parts.into_iter().flatten().map(|part| {
                offset += part.len() + 1;
                (offset - part.len() - 1, part)
            });
            for (start, word) in [(start, run)].into_iter().chain(parts) {
                own.clear();
                own.extend(key(word));
                let first = usize::from(*own.first().unwrap_or(&0));
                if self.lengths[first] & (1 << (own.len() % 64)) == 0 {
                    continue;
                }
                let Some(&needs_definition) = self.keys.get(&own) else { continue };
                let least = if needs_definition { Role::Use } else { Role::Comment };
                let best = found.get(&own).map_or(least, |earlier| earlier.role);
                if best == Role::Definition {
                    continue;
                }
                let role = if is_prose { Role::Use } else { line::role(bytes, start, word.len()) };
                if role > best {
                    line += bytes[counted..start.max(counted)]
                        .iter()
                        .filter(|it| **it == b'\n')
                        .count();
                    counted = start.max(counted);
                    let spelling = String::from_utf8_lossy(word).into_owned();
                    found.insert(
                        own.clone(),
                        Sighting { file: file.into(), line, role, spelling, age },
                    );
                }
            }
        }
        found
    }
}

/// For a path, which is searched when the program may write the file itself, that is its name.
fn searched(mention: &Mention) -> &str {
    if mention.is_path { path::stem(&mention.text) } else { &mention.text }
}

impl<'a> Names<'a> {
    pub fn in_tree<'c>(
        code: &'a Code<'a>,
        cases: impl Iterator<Item = &'c Case<'c>> + Clone,
    ) -> Self {
        let plans = code.plans.plans.iter();
        let home = |plan: &'a crate::Plan| {
            let own = &*plan.source.path;
            path::below(
                if plan.format.has_standalone_tasks { own } else { path::parent(own) },
                code.plans.code_root(),
            )
        };
        let homes = plans.filter_map(home).filter(|home| !home.is_empty()).collect();
        let mut names = Self {
            code,
            homes,
            in_tree: FxHashMap::default(),
            in_history: FxHashMap::default(),
            doubt: None,
        };
        let wanted = Wanted::of(cases.clone().flat_map(Case::searched));
        if wanted.keys.is_empty() {
            return names;
        }
        let named: FxHashSet<&str> = cases.flat_map(Case::files).collect();
        let files = (code.files().par_iter())
            .filter(|file| names.may_hold_work(file) || named.contains(file.as_str()));
        let found: Vec<_> = files.map(|file| wanted.scan(file, &code.read(file), None)).collect();
        for (key, sighting) in found.into_iter().flatten() {
            names.in_tree.entry(key).or_default().push(sighting);
        }
        names
    }

    /// Whether a name in this file shows that something was built.
    pub fn may_hold_work(&self, file: &str) -> bool {
        let is_plan = ["tasks.json", "plan.json"].iter().any(|name| file.ends_with(name));
        let is_record = words::is_data(file) && (words::is_hidden(file) || is_plan);
        let is_planned = || {
            let folders = file.match_indices('/').map(|(at, _)| &file[..at]);
            folders.chain([file]).any(|way| self.homes.contains(way))
                || (file.starts_with("specs/") && file.contains("/contracts/"))
        };
        !gatewright_source::walk::is_in_dependency(file)
            && !words::is_prose(file)
            && !words::is_output(file)
            && !is_record
            && !is_planned()
    }

    /// Searches the history for the names of the ticked tasks that the tree does not bear out.
    pub fn search_history<'c>(&mut self, cases: impl Iterator<Item = &'c Case<'c>>) {
        let open = cases.filter(|case| case.needs_history(self));
        let mut wanted = Wanted::of(open.flat_map(Case::names).filter(|it| it.tie != Tie::Loose));
        let Some(history) = (!wanted.keys.is_empty()).then(|| self.code.history().ok()).flatten()
        else {
            return;
        };
        let mut seen: FxHashMap<Key, Vec<Sighting>> = FxHashMap::default();
        let outcome = history.read_versions(
            |file| self.may_hold_work(file),
            MOST_BYTES,
            |file, age, bytes| {
                for (key, sighting) in wanted.scan(file, bytes, Some(age)) {
                    // Once a use is known, only a definition is news, and after that nothing is.
                    match sighting.role == Role::Definition {
                        true => wanted.keys.remove(&key),
                        false => wanted.keys.insert(key.clone(), true),
                    };
                    seen.entry(key).or_default().push(sighting);
                }
                if wanted.keys.is_empty() {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            },
        );
        (self.in_history, self.doubt) = (seen, outcome.err());
    }

    pub fn here(&self, mention: &Mention) -> impl Iterator<Item = &Sighting> {
        sightings(&self.in_tree, mention)
    }

    pub fn earlier(&self, mention: &Mention) -> impl Iterator<Item = &Sighting> {
        sightings(&self.in_history, mention)
    }
}

fn sightings<'s>(
    all: &'s FxHashMap<Key, Vec<Sighting>>,
    mention: &Mention,
) -> impl Iterator<Item = &'s Sighting> {
    let own: Key = key(searched(mention).as_bytes()).collect();
    all.get(&own).into_iter().flatten().filter(move |sighting| {
        !mention.is_wordlike || (sighting.role > Role::Use && sighting.spelling == mention.text)
    })
}
