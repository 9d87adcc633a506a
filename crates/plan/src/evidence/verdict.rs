//! Weighs what was found of one task.

use std::cmp::Reverse;

use gatewright_codemap::is_test_file;
use gatewright_source::Text;

use super::mentions::{Mention, Tie, main_paths, writes_only_tests};
use super::names::{Names, Role, Sighting};
use super::paths::Paths;
use super::{Absence, Clue, Code, Evidence, State, stubs, words};
use crate::model::{Plan, Status, Task};

/// A task whose paths have been looked up.
pub(super) struct Case<'a> {
    plan: &'a Plan,
    index: usize,
    mentions: &'a [Mention],
    finder: &'a Paths<'a>,
    paths: Vec<(&'a Mention, Clue)>,
}

/// Whether the task names files, and the tree has none of them at just that path.
pub(super) fn lacks_its_files(mentions: &[Mention], paths: &Paths<'_>) -> bool {
    main_paths(mentions).next().is_some() && !main_paths(mentions).any(|it| paths.is_here(&it.text))
}

/// Whether a missing file is one that the program writes or reads when it runs: its source names it.
fn is_written_at_run_time(file: &Mention, code: &Code<'_>, names: &Names<'_>) -> bool {
    let name = gatewright_source::path::name(&file.text);
    let names_it = |it: &Sighting| {
        words::is_code(&it.file) && Text::decode(&code.read(&it.file)).as_str().contains(name)
    };
    let is_by_hand = words::is_code(name) || (file.tie == Tie::Made && words::is_prose(name));
    file.is_path && !is_by_hand && names.here(file).take(20).any(names_it)
}

impl Clue {
    pub(super) fn absent(mention: &Mention) -> Self {
        let (text, is_path, state) = (mention.text.clone(), mention.is_path, State::NoTrace);
        Self { text, is_path, state, file: None, line: None, commit: None, stub: None }
    }
}

impl<'a> Case<'a> {
    pub fn new(
        plan: &'a Plan,
        index: usize,
        mentions: &'a [Mention],
        finder: &'a Paths<'a>,
    ) -> Self {
        let paths = mentions.iter().filter(|mention| mention.is_path);
        let paths = paths.filter_map(|it| Some((it, finder.find(plan, it)?))).collect();
        Self { plan, index, mentions, finder, paths }
    }

    fn task(&self) -> &'a Task {
        &self.plan.tasks[self.index]
    }

    pub fn names(&self) -> impl Iterator<Item = &'a Mention> + use<'a> {
        self.mentions.iter().filter(|mention| !mention.is_path)
    }

    /// Its names, and its missing files that are no code: the program may write those when it runs.
    pub fn searched(&self) -> impl Iterator<Item = &'a Mention> {
        let missing = self.paths.iter().filter(|(_, clue)| clue.state == State::NoTrace);
        let written = missing.map(|(mention, _)| *mention).filter(|it| !words::is_code(&it.text));
        self.names().chain(written)
    }

    /// The files in the tree that answer to its paths.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let found = self.paths.iter().filter(|(_, clue)| clue.state == State::Found);
        found.filter_map(|(_, clue)| clue.file.as_deref())
    }

    fn closest_tie(&self) -> Option<Tie> {
        self.paths.iter().map(|(it, _)| it.tie).min().filter(|tie| *tie != Tie::Loose)
    }

    /// Of the paths that can be evidence, those that it is most closely tied to.
    fn main(&self) -> impl Iterator<Item = &(&'a Mention, Clue)> {
        let closest = self.closest_tie();
        self.paths.iter().filter(move |(mention, _)| Some(mention.tie) == closest)
    }

    fn state_of_paths(&self) -> Option<State> {
        self.main().map(|(_, clue)| clue.state).min()
    }

    pub fn has_no_file(&self) -> bool {
        self.state_of_paths() == Some(State::NoTrace)
    }

    pub fn needs_history(&self, names: &Names<'_>) -> bool {
        self.task().status == Status::Done
            && match self.state_of_paths() {
                Some(State::NoTrace) => !self.is_built_elsewhere(|name| names.here(name)),
                Some(State::Removed) => false,
                _ => self.names().all(|name| self.best(name, names).is_none()),
            }
    }

    /// The place in the tree that shows most: a definition before a use, and its own files first.
    fn best<'n>(&self, name: &'n Mention, names: &'n Names<'_>) -> Option<&'n Sighting> {
        let is_own = |sighting: &Sighting| self.files().any(|file| file == sighting.file);
        // Some file defines almost any everyday word.
        let is_common =
            name.is_wordlike && name.tie == Tie::Loose && words::of(&name.text).len() == 1;
        let counted = (names.here(name))
            .filter(|it| is_own(it) || (!is_common && names.may_hold_work(&it.file)));
        counted.min_by_key(|it| {
            let is_aside = is_test_file(&it.file) || !words::is_code(&it.file);
            (!is_own(it), Reverse(it.role), is_aside, it.spelling != name.text)
        })
    }

    /// The names that it builds itself, of the closest tie.
    fn own_names(&self) -> Vec<&'a Mention> {
        let own = || self.names().filter(|name| !name.is_borrowed);
        let closest = own().map(|name| name.tie.max(Tie::Stated)).min();
        own().filter(|name| Some(name.tie.max(Tie::Stated)) == closest).collect()
    }

    /// Whether its names show that the work went to another file. A call from elsewhere does not.
    fn is_built_elsewhere<'n, I>(&self, sightings: impl Fn(&'a Mention) -> I) -> bool
    where
        I: Iterator<Item = &'n Sighting>,
    {
        let is_test = writes_only_tests(self.mentions);
        let shows_work = |it: &Sighting| match is_test {
            true => is_test_file(&it.file) && self.finder.is_spare(self.plan, &it.file),
            false => it.role == Role::Definition && !is_test_file(&it.file),
        };
        let mut own = self.own_names();
        if is_test {
            own = self.names().collect();
        } else if own.is_empty() {
            own.extend(self.names().filter(|name| name.tie <= Tie::Stated));
        }
        let shown = own.iter().filter(|name| sightings(name).any(shows_work)).count();
        let is_code = self.main().any(|(mention, _)| !words::is_prose(&mention.text));
        is_code && 2 * shown > own.len()
    }

    /// `None` for an open task, unless all of its work is there.
    pub fn judge(&self, code: &Code<'_>, names: &Names<'_>) -> Option<Evidence> {
        let task = self.task();
        let is_ticked = task.status == Status::Done;
        if !is_ticked && self.main().any(|(_, clue)| clue.state != State::Found) {
            return None;
        }
        let named = self.names().map(|name| (name, self.clue(name, code, names)));
        let mut all: Vec<(&Mention, Clue)> = self.paths.iter().cloned().chain(named).collect();
        all.retain(|(mention, clue)| match clue.state {
            State::Found => true,
            State::NoTrace if is_written_at_run_time(mention, code, names) => false,
            _ => mention.tie != Tie::Loose,
        });
        let (mut state, mut absence) = self.weigh(&all, code, names);
        if state == State::Found
            && !stubs::are_wanted(task)
            && self.mark_stubs(&mut all, code, names)
        {
            state = State::NoTrace;
        }
        if !(is_ticked || (state == State::Found && self.is_all_there(&all))) {
            return None;
        }
        let is_stub = all.iter().any(|(_, clue)| clue.stub.is_some());
        let partial = names.doubt.filter(|_| all.iter().any(|(it, _)| !it.is_path));
        let reason = (state == State::NoTrace && !is_stub)
            .then(|| code.doubt().or(partial.map(|it| it.explanation())))
            .flatten();
        if reason.is_some() {
            (state, absence) = (State::CannotTell, None);
        }
        let clues = all.into_iter().map(|(_, clue)| clue).collect();
        let (id, title, place) =
            (task.id.text.clone(), task.title.text.clone(), self.plan.at(task.title.span));
        Some(Evidence {
            task: self.index,
            id,
            title,
            place,
            is_ticked,
            state,
            clues,
            reason,
            absence,
        })
    }

    fn clue(&self, name: &Mention, code: &Code<'_>, names: &Names<'_>) -> Clue {
        let earlier = || names.earlier(name).max_by_key(|sighting| sighting.role);
        let Some(Sighting { file, line, age, .. }) = self.best(name, names).or_else(earlier) else {
            return Clue::absent(name);
        };
        let commit = age.and_then(|age| Some(code.history().ok()?.commit(age).to_owned()));
        let state = if age.is_some() { State::Removed } else { State::Found };
        Clue { state, file: Some(file.clone()), line: Some(*line), commit, ..Clue::absent(name) }
    }

    fn weigh(
        &self,
        all: &[(&Mention, Clue)],
        code: &Code<'_>,
        names: &Names<'_>,
    ) -> (State, Option<Absence>) {
        let main = self.closest_tie();
        let of_paths = all
            .iter()
            .filter(|(it, _)| it.is_path && Some(it.tie) == main)
            .map(|(_, clue)| clue.state)
            .min();
        let named = || all.iter().filter(|(mention, _)| !mention.is_path);
        let of_names = named().map(|(_, clue)| clue.state).min();
        let is_elsewhere = || {
            self.is_built_elsewhere(|name| {
                names.here(name).filter(|it| names.may_hold_work(&it.file))
            })
        };
        let state = match (of_paths, of_names) {
            (None, _) => {
                all.iter().map(|(_, clue)| clue.state).min().unwrap_or(State::NothingToLookUp)
            }
            (Some(State::Found), None | Some(State::Found)) => State::Found,
            (Some(State::Found), Some(_))
                if named().all(|(it, _)| it.tie > Tie::Stated || it.is_wordlike) =>
            {
                State::Found
            }
            (Some(State::Found), Some(_)) if self.has_likeness_of_a_name(code) => State::Found,
            (Some(State::Found), Some(of_names)) => of_names,
            _ if is_elsewhere() || self.made_another_file(all) || self.is_in_other_file(names) => {
                State::Found
            }
            (Some(State::Removed), _) => State::Removed,
            _ if self.is_built_elsewhere(|name| names.earlier(name)) => State::Removed,
            _ => {
                // A passing name beside a file that the planner may have guessed shows no more.
                let is_its_work =
                    |name: &&Mention| name.tie <= Tie::Stated || main == Some(Tie::Made);
                let own: Vec<_> = self.own_names().into_iter().filter(is_its_work).collect();
                let mut own = named()
                    .filter(|(it, _)| own.iter().any(|name| name.text == it.text))
                    .peekable();
                let is_whole =
                    own.peek().is_some() && own.all(|(_, clue)| clue.state == State::NoTrace);
                return (
                    State::NoTrace,
                    Some(if is_whole { Absence::PathsAndNames } else { Absence::Paths }),
                );
            }
        };
        (state, None)
    }

    /// Whether another of the task's files defines something that the task makes.
    fn is_in_other_file(&self, names: &Names<'_>) -> bool {
        let is_own =
            |it: &Sighting| it.role == Role::Definition && self.files().any(|file| file == it.file);
        self.own_names().iter().any(|name| name.tie != Tie::Loose && names.here(name).any(is_own))
    }

    /// Whether a file that the task mentions in passing is its own, and newer than the plan.
    fn made_another_file(&self, all: &[(&Mention, Clue)]) -> bool {
        let found = all.iter().filter(|(it, clue)| {
            it.is_path && it.tie != Tie::Loose && !it.is_borrowed && clue.state == State::Found
        });
        found
            .filter_map(|(_, clue)| self.finder.births(self.plan, clue.file.as_ref()?))
            .any(|(file, plan)| file < plan)
    }

    /// Whether its files have the words of one of its names, which was then built under a like name.
    fn has_likeness_of_a_name(&self, code: &Code<'_>) -> bool {
        self.files().any(|file| {
            let text = Text::decode(&code.read(file)).as_str().to_lowercase();
            // A folder has no text.
            (text.is_empty() && !words::is_code(file))
                || self.names().filter(|name| name.tie != Tie::Loose).any(|name| {
                    let own: Vec<String> =
                        words::of(&name.text).into_iter().map(words::singular).collect();
                    3 * own.iter().filter(|word| text.contains(*word)).count() >= 2 * own.len()
                })
        })
    }

    /// Marks the first of its names that is defined only as a stub, or else its files if all are stubs.
    fn mark_stubs(&self, all: &mut [(&Mention, Clue)], code: &Code<'_>, names: &Names<'_>) -> bool {
        let own = self.own_names();
        let mark = |clue: &mut Clue, (line, body): (usize, String)| {
            (clue.state, clue.line, clue.stub) = (State::NoTrace, Some(line), Some(body));
        };
        let is_own =
            |name: &Mention| name.tie != Tie::Loose && own.iter().any(|it| it.text == name.text);
        for (name, clue) in all.iter_mut().filter(|(it, _)| !it.is_path && is_own(it)) {
            let is_in_own_file = self.files().any(|file| Some(file) == clue.file.as_deref());
            let mut definitions = names.here(name).filter(|it| {
                it.role > Role::Use
                    && if is_in_own_file {
                        Some(&it.file) == clue.file.as_ref()
                    } else {
                        !is_test_file(&it.file)
                    }
            });
            let stub =
                |it: &Sighting| stubs::find(&it.file, &code.read(&it.file), Some(&it.spelling));
            let Some(first) = definitions.next() else { continue };
            // Among several functions, one that is merely empty is a hook with nothing to do.
            let found = stub(first).filter(|(_, body)| own.len() == 1 || body.contains('`'));
            if let Some(found) = found.filter(|_| definitions.all(|it| stub(it).is_some())) {
                clue.file = Some(first.file.clone());
                mark(clue, found);
                return true;
            }
        }
        let main = self.closest_tie();
        let has_name = all.iter().any(|(it, clue)| !it.is_path && clue.state == State::Found);
        let mut files: Vec<&mut Clue> = (all.iter_mut())
            .filter(|(it, clue)| {
                it.is_path && Some(it.tie) == main && clue.state == State::Found && !has_name
            })
            .map(|(_, clue)| clue)
            .collect();
        let stub = |clue: &&mut Clue| {
            stubs::find(clue.file.as_ref()?, &code.read(clue.file.as_ref()?), None)
        };
        let found: Vec<_> = files.iter().map(stub).collect::<Option<_>>().unwrap_or_default();
        let has_stubs = !found.is_empty();
        files.iter_mut().zip(found).for_each(|(clue, found)| mark(clue, found));
        has_stubs
    }

    /// Whether all that an open task names is there, and some of it is new with this task.
    fn is_all_there(&self, all: &[(&Mention, Clue)]) -> bool {
        let is_new = |(mention, clue): &(&Mention, Clue)| {
            let file = clue.file.as_deref().unwrap_or("");
            let is_newer =
                || self.finder.births(self.plan, file).is_some_and(|(file, plan)| file < plan);
            let is_in_place = match mention.is_path {
                true => file.ends_with(&mention.text),
                false => self.files().any(|own| own == file),
            };
            !mention.is_borrowed
                && is_in_place
                && (mention.tie == Tie::Made
                    || (mention.is_path && mention.tie == Tie::Stated && is_newer()))
        };
        let is_there = |(mention, clue): &(&Mention, Clue)| {
            mention.tie > Tie::Stated || clue.state == State::Found
        };
        all.iter().all(is_there) && all.iter().any(is_new)
    }
}
