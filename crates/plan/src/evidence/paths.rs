//! Finds the file that a task names, also where it was built under a slightly different path.

use std::sync::OnceLock;

use gatewright_codemap::is_test_file;
use gatewright_source::history::{Age, Life};
use gatewright_source::path;
use gatewright_source::tree::Lookup;
use gatewright_source::walk::is_in_dependency;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::{Mention, Tie};
use super::{Clue, Code, State, words};
use crate::glob::PlanPath;
use crate::model::Plan;

pub(super) struct Paths<'a> {
    code: &'a Code<'a>,
    /// The paths that tasks name. Each is its own task's work, and no stand-in for another's.
    claimed: FxHashSet<&'a str>,
    plan_files: FxHashSet<&'a str>,
    index: OnceLock<Index<'a>>,
}

/// Every file and folder of the tree and of the history.
struct Index<'a> {
    known: Vec<Known<'a>>,
    /// By each word of the name, by all of them together, and by the name as it is.
    by_word: FxHashMap<String, Vec<usize>>,
}

struct Known<'a> {
    path: &'a str,
    is_here: bool,
    is_folder: bool,
    life: Option<&'a Life>,
    name: Name,
}

/// A path without its extension, digits, separators and marks of a test.
struct Name {
    words: Vec<String>,
    folder: Vec<String>,
    is_test: bool,
    /// The file stands for its folder, as `loans/index.ts` does for the module `loans`.
    is_index: bool,
}

/// How well a file answers to a path, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    SamePath,
    SameFolder,
    SameName,
    NearName,
}

impl Name {
    fn of(file: &str, is_folder: bool) -> Self {
        let words = |name: &str| {
            let own = words::of(name).into_iter().map(words::root);
            own.filter(|word| !["test", "spec"].contains(&word.as_str())).collect::<Vec<_>>()
        };
        let mut parts = file.trim_end_matches('/').rsplit('/');
        let last = parts.next().unwrap_or("");
        let mut own = words(if is_folder { last } else { path::stem(last) });
        let is_index = matches!(&own[..], [only] if only == "index" || only == "mod" || last.starts_with("__"));
        if is_index {
            own = parts.next().map_or(own, words);
        }
        Self {
            words: own,
            folder: words(parts.next().unwrap_or("")),
            is_test: is_test_file(file),
            is_index,
        }
    }

    /// Whether each of its words is in the other's name or folder.
    fn is_within(&self, other: &Self) -> bool {
        self.words.iter().all(|word| other.words.contains(word) || other.folder.contains(word))
    }
}

impl Known<'_> {
    /// Whether it came with the plan or after it.
    fn is_new_since(&self, plan: Option<Age>) -> bool {
        self.life.zip(plan).is_none_or(|(life, plan)| life.born <= plan)
    }
}

impl<'a> Paths<'a> {
    pub fn new(code: &'a Code<'a>, mentions: impl Iterator<Item = &'a Mention>) -> Self {
        let paths = mentions.filter(|mention| mention.is_path && mention.tie != Tie::Loose);
        let (plans, root) = (code.plans.plans.iter(), code.plans.code_root());
        let plan_files = plans.filter_map(|plan| path::below(&plan.source.path, root)).collect();
        Self {
            code,
            plan_files,
            claimed: paths.map(|it| it.text.as_str()).collect(),
            index: OnceLock::new(),
        }
    }

    /// Whether the tree has just this path.
    pub fn is_here(&self, written: &str) -> bool {
        self.code.plans.locate(&PlanPath::new(written)).is_some()
    }

    /// `None` for a path that can be no evidence: one of the plan's own documents, one that git
    /// ignores, or one in a submodule that is not there.
    pub fn find(&self, plan: &Plan, mention: &Mention) -> Option<Clue> {
        let (plans, wanted) = (self.code.plans, PlanPath::new(&mention.text));
        let (real, home) = (plans.absolute(&wanted), path::parent(&plan.source.path));
        let is_document = |file: &str| home != plans.code_root() && path::is_within(file, home);
        let is_beside = || plans.tree.exists(&path::join(home, wanted.as_str()));
        if wanted.as_str().starts_with("..")
            || (plan.source.is_markdown()
                && is_document(home)
                && (is_document(&real) || is_beside()))
        {
            return None;
        }
        let mut clue = Clue::absent(mention);
        let found = match plans.tree.lookup(real.trim_end_matches('/')) {
            Lookup::Unknown => return None,
            Lookup::Found(file, _) | Lookup::OtherCase(file) => Some(file),
            Lookup::Missing => None,
        };
        if let Some(file) = found {
            let file = path::below(&file, plans.code_root())?;
            return Some(Clue { state: State::Found, file: Some(file.into()), ..clue });
        }
        match self.nearest(plan, &wanted, mention.tie) {
            Some(known) if known.is_here => {
                (clue.state, clue.file) = (State::Found, Some(known.path.into()));
            }
            Some(known) => {
                let commit = self.code.history().ok().zip(known.life);
                clue.commit = commit.map(|(all, life)| all.commit(life.last_written).into());
                (clue.state, clue.file) = (State::Removed, Some(known.path.into()));
            }
            None if plans.tree.is_ignored(&real) || self.is_foreign(mention) => return None,
            None => {}
        }
        Some(clue)
    }

    /// Whether a path that is no source file starts in a folder that the project never had, as a
    /// module's address or a folder of the user's does.
    fn is_foreign(&self, file: &Mention) -> bool {
        let Some((first, _)) = file.text.split_once('/') else { return false };
        let is_usual = crate::is_source_file(&file.text)
            || words::is_prose(&file.text)
            || words::is_data(&file.text);
        file.tie != Tie::Made && !is_usual && !self.index().by_word.contains_key(first)
    }

    /// Whether no task names the file, and it came with the plan or after it.
    pub fn is_spare(&self, plan: &Plan, file: &str) -> bool {
        !self.claimed.contains(file)
            && self.births(plan, file).is_none_or(|(file, plan)| file <= plan)
    }

    /// The commits that first had the file and the plan.
    pub fn births(&self, plan: &Plan, file: &str) -> Option<(Age, Age)> {
        let born = self.code.history().ok()?.files.get(file).map_or(0, |life| life.born + 1);
        Some((born, self.birth(plan)? + 1))
    }

    /// A tool that archives a plan moves it, and puts a date before the name of its folder.
    fn birth(&self, plan: &Plan) -> Option<Age> {
        let own = Name::of(&plan.source.path, false);
        let index = self.index();
        let rarest = index.by_word.get(own.words.first()?)?.iter().map(|&at| &index.known[at]);
        let is_it = |known: &&Known<'_>| {
            path::name(known.path) == path::name(&plan.source.path)
                && known.name.folder == own.folder
        };
        rarest.filter(is_it).filter_map(|known| Some(known.life?.born)).max()
    }

    fn nearest(&self, plan: &Plan, wanted: &PlanPath, tie: Tie) -> Option<&Known<'a>> {
        let (index, written) = (self.index(), wanted.as_str().trim_end_matches('/'));
        let is_folder = wanted.as_str().ends_with('/') || path::extension(written).is_empty();
        let name = Name::of(written, is_folder);
        let key = [name.words.concat(), path::name(written).to_owned()];
        let sharing = name.words.iter().chain(&key).filter_map(|word| index.by_word.get(word));
        let mut candidates: Vec<usize> = sharing.flatten().copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        let candidates = || candidates.iter().map(|&at| &index.known[at]);
        let is_namesake = |known: &Known<'_>| known.name.words.concat() == key[0];
        let namesakes = candidates().filter(|known| {
            is_namesake(known) && !known.is_folder && known.name.is_test == name.is_test
        });
        let homes = namesakes.map(|known| &known.name.folder).collect::<FxHashSet<_>>().len();
        let planned = self.birth(plan);
        let likeness = |known: &Known<'_>| {
            if ends_alike(known.path, written) {
                return Some(Likeness::SamePath);
            }
            let is_free = !self.claimed.contains(known.path);
            let is_in_folder = known.name.folder == name.folder && written.contains('/');
            // A page about the mailer is not the mailer, and neither is a report on its coverage.
            let is_its_kind = match known.is_folder || is_folder {
                true => known.is_folder && is_folder,
                false => {
                    are_kin(known.path, written)
                        || (is_in_folder && is_namesake(known) && may_stand_in(known.path, written))
                }
            };
            let is_apart = (words::is_hidden(known.path) && !words::is_hidden(written))
                || self.plan_files.contains(known.path);
            if tie == Tie::Loose
                || !is_its_kind
                || is_apart
                || known.name.is_test != name.is_test
                || name.words.is_empty()
            {
                return None;
            }
            let is_beside = is_in_folder || !written.contains('/');
            let is_new = is_free && known.is_new_since(planned);
            let shared = name.words.iter().filter(|it| known.name.words.contains(it)).count();
            // A file that the task only changes was there before, so no new file stands in for it.
            let is_near = (tie == Tie::Made || (name.is_test && shared > 1))
                && name.words.len().abs_diff(known.name.words.len()) < 2
                && (name.is_within(&known.name) || known.name.is_within(&name));
            // `services/mail_service.py` says no more than `services/mail.py`.
            let says_the_same = name.is_within(&known.name) && known.name.is_within(&name);
            match is_namesake(known) {
                true if is_in_folder && path::stem(known.path) == path::stem(written) => {
                    Some(Likeness::SameFolder)
                }
                false if says_the_same && !known.is_folder && (is_in_folder || is_new) => {
                    Some(Likeness::NearName)
                }
                true if is_beside && is_free => Some(Likeness::SameFolder),
                _ if known.is_folder => {
                    (is_new && is_namesake(known)).then_some(Likeness::SameName)
                }
                true if name.words.len() > 1 => (is_free
                    || path::name(known.path) == path::name(written))
                .then_some(Likeness::SameName),
                true => (is_free && (homes == 1 || (is_new && homes <= 3)))
                    .then_some(Likeness::SameName),
                false => (is_new
                    && is_near
                    && !known.name.is_index
                    && (is_in_folder || (shared > 1 && known.is_here)))
                    .then_some(Likeness::NearName),
            }
        };
        let ranked = candidates().filter_map(|known| {
            let likeness = likeness(known)?;
            Some((
                (likeness == Likeness::NearName, !known.is_here, likeness, known.is_folder),
                known,
            ))
        });
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, known)| known)
    }

    fn index(&self) -> &Index<'a> {
        self.index.get_or_init(|| {
            let history = self.code.history().ok();
            let here = self.code.files().iter().map(|file| (file, true));
            let earlier = history.iter().flat_map(|it| it.files.keys()).map(|file| (file, false));
            let (mut known, mut places) = (Vec::<Known<'a>>::new(), FxHashMap::default());
            let earlier = earlier.filter(|(file, _)| !is_in_dependency(file));
            for (file, is_here) in here.chain(earlier) {
                let life = history.and_then(|history| history.files.get(file));
                let folders = file.match_indices('/').map(|(at, _)| &file[..at]);
                for way in folders.chain([file.as_str()]) {
                    let (at, is_folder) = (*places.entry(way).or_insert(known.len()), way != file);
                    match known.get_mut(at) {
                        // A folder is as old as its oldest file.
                        Some(seen) if life.map(|it| it.born) > seen.life.map(|it| it.born) => {
                            seen.life = life
                        }
                        Some(_) => {}
                        None => known.push(Known {
                            path: way,
                            is_here,
                            is_folder,
                            life,
                            name: Name::of(way, is_folder),
                        }),
                    }
                }
            }
            let mut by_word: FxHashMap<String, Vec<usize>> = FxHashMap::default();
            for (at, Known { name, path, .. }) in known.iter().enumerate() {
                let whole = (name.words.len() != 1).then(|| name.words.concat());
                for word in name.words.iter().cloned().chain(whole).chain([path::name(path).into()])
                {
                    by_word.entry(word).or_default().push(at);
                }
            }
            Index { known, by_word }
        })
    }
}

/// Whether the two are written in one language, or in its dialects.
fn are_kin(one: &str, other: &str) -> bool {
    const DIALECTS: [&[&str]; 4] = [
        &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte"],
        &["java", "kt"],
        &["yaml", "yml", "json", "toml"],
        &["md", "mdx", "rst", "txt"],
    ];
    path::extension(one).eq_ignore_ascii_case(path::extension(other))
        || DIALECTS
            .iter()
            .any(|all| path::has_extension(one, all) && path::has_extension(other, all))
}

/// Whether a file could be what was `written` with another extension. Only code stands in for code.
fn may_stand_in(known: &str, written: &str) -> bool {
    !words::is_output(known) && (!crate::is_source_file(written) || crate::is_source_file(known))
}

/// Whether the two are one path, but for the folder that each starts from.
fn ends_alike(known: &str, written: &str) -> bool {
    let ends_with = |long: &str, short: &str| {
        long.strip_suffix(short).is_some_and(|start| start.is_empty() || start.ends_with('/'))
    };
    ends_with(known, written) || (known.contains('/') && ends_with(written, known))
}
