//! R6: whether each unit of a skill was kept, moved, reworded or lost.

use std::collections::VecDeque;

use gatewright_findings::Place;
use gatewright_skills::Document;
use gatewright_source::path;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::rewording::{Pool, Weights};
use crate::sentence::Sentence;
use crate::units::{self, Kind, Unit};

/// One version of a file.
pub(crate) struct Page<'d> {
    pub document: &'d Document,
    /// An agent that starts at `SKILL.md` can find it.
    pub is_reached: bool,
    /// The index of its later version.
    pub heir: Option<usize>,
    pub units: Vec<Unit>,
}

impl<'d> Page<'d> {
    pub fn new(document: &'d Document, is_reached: bool, heir: Option<usize>) -> Self {
        Self { document, is_reached, heir, units: units::read(document) }
    }

    /// The heading above the unit, if that is one such as "Never".
    pub fn ban_above(&self, index: usize) -> Option<&Unit> {
        let heading =
            self.units[..index].iter().rfind(|unit| matches!(unit.kind, Kind::Heading(_)));
        heading.filter(|heading| heading.is_ban())
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct Tally {
    pub kept: usize,
    pub moved: usize,
    pub reworded: usize,
    pub lost: usize,
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { kept, moved, reworded, lost } = self;
        write!(out, "{kept} kept, {moved} moved, {reworded} reworded, {lost} lost")
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, more: Self) {
        self.kept += more.kept;
        self.moved += more.moved;
        self.reworded += more.reworded;
        self.lost += more.lost;
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Harm {
    Gone,
    /// These sentences of it are gone.
    Cut(String),
    /// The facts, and the sentence that had them.
    Dropped(Vec<String>, String),
    /// The negation that was put in, and the sentence before that.
    Reversed(String, String),
    /// The forbidding heading that an item has left, and the item.
    Unbanned(String, String),
    /// It is whole, in a file that nothing leads to.
    Stranded,
    /// The step, and the one that it used to follow.
    Reordered(String, String),
}

/// A page, and a unit in it.
type At = (usize, usize);

#[derive(Clone, Default)]
pub(crate) struct Fate {
    pub now: Option<At>,
    pub harm: Option<Harm>,
    is_reworded: bool,
}

pub(crate) struct Versions<'p, 'd> {
    pub old: &'p [Page<'d>],
    pub new: &'p [Page<'d>],
    /// Files that did not change, where text may have had a copy.
    pub unchanged: &'p [&'d Document],
    /// Names of files and of the skill, as they were and are.
    pub renamed: &'p [(String, String)],
    pub least_share: f64,
    /// The same for a passage that gave way to one as long, in the same place.
    pub least_share_in_place: f64,
}

impl Versions<'_, '_> {
    /// For each old page, the fate of each unit.
    pub fn fates(&self) -> Vec<Vec<Fate>> {
        let mut fates: Vec<Vec<Fate>> =
            self.old.iter().map(|page| vec![Fate::default(); page.units.len()]).collect();
        let mut taken = FxHashSet::default();
        // The nearest copy goes first, so that of two equal steps the deleted one is left over.
        self.match_whole(&mut fates, &mut taken, |page, unit| (page, unit.section));
        self.match_whole(&mut fates, &mut taken, |page, _| (page, 0));
        self.match_whole(&mut fates, &mut taken, |_, _| (None, 0));
        self.match_sentences(&mut fates, &taken);
        self.excuse_copies(&mut fates, &taken);
        for (page, fates) in self.old.iter().zip(&mut fates) {
            for (unit, fate) in page.units.iter().zip(fates.iter_mut()) {
                if !unit.is_guarded(page.document) {
                    fate.harm = None;
                } else if page.is_reached
                    && fate.now.is_some_and(|(now, _)| !self.new[now].is_reached)
                {
                    fate.harm = Some(Harm::Stranded);
                }
            }
            self.find_lifted_bans(page, fates);
            excuse_headings(page, fates);
        }
        fates
    }

    /// Finds items that have left a forbidding heading. An item under "Never" says the opposite under "Do".
    fn find_lifted_bans(&self, page: &Page<'_>, fates: &mut [Fate]) {
        let is_heading = |unit: &&Unit| matches!(unit.kind, Kind::Heading(_));
        let mut heading = None;
        for (unit, fate) in page.units.iter().zip(fates) {
            heading = Some(unit).filter(is_heading).or(heading);
            let Some((now, index)) =
                fate.now.filter(|_| unit.kind == Kind::Item && fate.harm.is_none())
            else {
                continue;
            };
            let (units, above) = (&self.new[now].units, heading);
            let is_still_there =
                || units.iter().any(|other| Some(other.key) == above.map(|above| above.key));
            if units[index].section != unit.section
                && above.is_some_and(Unit::is_ban)
                && !unit.forbids()
                && !units[index].forbids()
                && !units[..index].iter().rfind(is_heading).is_some_and(Unit::forbids)
                && is_still_there()
            {
                let title = above.map_or("", |above| above.span.of(page.document.source()));
                fate.harm =
                    Some(Harm::Unbanned(title.into(), unit.span.of(page.document.source()).into()));
            }
        }
    }

    fn match_whole(
        &self,
        fates: &mut [Vec<Fate>],
        taken: &mut FxHashSet<At>,
        scope: impl Fn(Option<usize>, &Unit) -> (Option<usize>, u64),
    ) {
        let mut free: FxHashMap<_, VecDeque<At>> = FxHashMap::default();
        let mut pages: Vec<_> = self.new.iter().enumerate().collect();
        pages.sort_by_key(|(_, page)| !page.is_reached);
        for (number, page) in pages {
            for (index, unit) in page
                .units
                .iter()
                .enumerate()
                .filter(|&(index, _)| !taken.contains(&(number, index)))
            {
                free.entry((scope(Some(number), unit), unit.key))
                    .or_default()
                    .push_back((number, index));
            }
        }
        for (page, fates) in self.old.iter().zip(fates) {
            for (unit, fate) in page.units.iter().zip(fates).filter(|(_, fate)| fate.now.is_none())
            {
                fate.now =
                    free.get_mut(&(scope(page.heir, unit), unit.key)).and_then(VecDeque::pop_front);
                taken.extend(fate.now);
            }
        }
    }

    fn added<'s>(&'s self, taken: &'s FxHashSet<At>) -> impl Iterator<Item = (At, &'s Unit)> {
        let units = self.new.iter().enumerate().flat_map(|(number, page)| {
            page.units.iter().enumerate().map(move |(index, unit)| ((number, index), unit))
        });
        units.filter(|(at, _)| !taken.contains(at))
    }

    fn match_sentences(&self, fates: &mut [Vec<Fate>], taken: &FxHashSet<At>) {
        let in_place: Vec<Vec<bool>> = self
            .old
            .iter()
            .zip(&*fates)
            .map(|(page, fates)| self.rewritten_in_place(page, fates, taken))
            .collect();
        let added: Vec<(At, &Sentence)> = self
            .added(taken)
            .flat_map(|(at, unit)| unit.sentences().iter().map(move |sentence| (at, sentence)))
            .collect();
        let mut free: FxHashMap<u64, VecDeque<usize>> = FxHashMap::default();
        added.iter().enumerate().for_each(|(index, (_, sentence))| {
            free.entry(sentence.key).or_default().push_back(index)
        });
        let (mut used, mut open) = (vec![false; added.len()], Vec::new());
        for (number, page) in self.old.iter().enumerate() {
            let mut previous = page.heir.map(|heir| (heir, 0));
            for (index, (unit, fate)) in page.units.iter().zip(&mut fates[number]).enumerate() {
                if fate.now.is_some() {
                    previous = fate.now;
                    continue;
                }
                for sentence in unit.sentences() {
                    let renamed = self.under_new_names(sentence);
                    let keys = [sentence.key]
                        .into_iter()
                        .chain(renamed.as_ref().map(|renamed| renamed.key));
                    match keys.into_iter().find_map(|key| free.get_mut(&key)?.pop_front()) {
                        Some(found) => (used[found], fate.now) = (true, Some(added[found].0)),
                        None => open.push(((number, index), sentence, renamed, previous)),
                    }
                }
            }
        }
        if open.is_empty() {
            return;
        }
        let (places, fresh): (Vec<At>, Vec<&Sentence>) =
            added.iter().zip(used).filter(|(_, is_used)| !is_used).map(|(added, _)| *added).unzip();
        let units = self.old.iter().flat_map(|page| &page.units).filter(|_| !fresh.is_empty());
        // A sample is enough to tell common words from rare ones.
        let weights = Weights::of(units.take(400).flat_map(Unit::sentences));
        let pool = Pool::new(fresh, &weights);
        for ((number, index), written, renamed, previous) in open {
            let (sentence, fate) = (renamed.as_ref().unwrap_or(written), &mut fates[number][index]);
            fate.is_reworded = true;
            let nearby =
                previous.map_or(0, |previous| places.partition_point(|place| *place < previous));
            let counterpart = pool.closest(sentence, nearby..places.len());
            let least =
                if in_place[number][index] { self.least_share_in_place } else { self.least_share };
            let harm = match counterpart.filter(|found| found.share >= least && found.share > 0.0) {
                None => Some(Harm::Cut(written.text.clone())),
                Some(found) => {
                    fate.now = fate.now.or(Some(places[found.members[0]]));
                    let dropped = pool.dropped(sentence, &found);
                    let reversal = pool
                        .reversal(sentence, &found)
                        .map(|word| Harm::Reversed(word.clone(), written.text.clone()));
                    (!dropped.is_empty())
                        .then(|| Harm::Dropped(dropped, written.text.clone()))
                        .or(reversal)
                }
            };
            fate.harm = match (fate.harm.take(), harm) {
                (earlier, None) => earlier,
                (None, harm) => harm,
                (
                    Some(Harm::Cut(first) | Harm::Dropped(_, first) | Harm::Reversed(_, first)),
                    _,
                ) => Some(Harm::Cut(format!("{first} {}", written.text))),
                (earlier, _) => earlier,
            };
        }
        for fate in fates.iter_mut().flatten().filter(|fate| fate.now.is_none()) {
            fate.harm = Some(Harm::Gone);
        }
    }

    /// For each unit, whether it is in a passage that was replaced by as many units with nearly as many words.
    fn rewritten_in_place(
        &self,
        page: &Page<'_>,
        fates: &[Fate],
        taken: &FxHashSet<At>,
    ) -> Vec<bool> {
        let words = |units: &[Unit]| {
            units
                .iter()
                .flat_map(Unit::sentences)
                .map(|sentence| sentence.words.len())
                .sum::<usize>()
        };
        let mut marks = Vec::new();
        for run in fates.chunk_by(|a, b| a.now.is_none() && b.now.is_none()) {
            let start = marks.len();
            let before = start.checked_sub(1).map_or(page.heir.map(|heir| (heir, 0)), |at| {
                fates[at].now.map(|(now, index)| (now, index + 1))
            });
            let is_in_place =
                before.filter(|_| run[0].now.is_none()).is_some_and(|(now, first)| {
                    let length = (first..self.new[now].units.len())
                        .take_while(|&index| !taken.contains(&(now, index)))
                        .count();
                    length >= run.len()
                        && words(&self.new[now].units[first..first + length]) * 10
                            >= words(&page.units[start..start + run.len()]) * 9
                });
            marks.resize(start + run.len(), is_in_place);
        }
        marks
    }

    fn under_new_names(&self, sentence: &Sentence) -> Option<Sentence> {
        let mut applying =
            self.renamed.iter().filter(|(was, _)| sentence.text.contains(was)).peekable();
        applying.peek()?;
        let text = applying.fold(sentence.text.clone(), |text, (was, is)| text.replace(was, is));
        Some(Sentence::new(&text, sentence.is_code))
    }

    /// Text that another file also has may be replaced by a pointer to that file, and is then not lost.
    fn excuse_copies(&self, fates: &mut [Vec<Fate>], taken: &FxHashSet<At>) {
        if fates.iter().flatten().all(|fate| fate.harm != Some(Harm::Gone)) {
            return;
        }
        let pointers: String = self
            .added(taken)
            .map(|((page, _), unit)| unit.span.of(self.new[page].document.source()))
            .collect();
        let reached = self.new.iter().filter(|page| page.is_reached).map(|page| page.document);
        let named = self
            .unchanged
            .iter()
            .copied()
            .chain(reached)
            .filter(|document| pointers.contains(path::name(&document.path)));
        let copies: FxHashMap<u64, &Document> = named
            .flat_map(|document| {
                units::read(document).into_iter().map(move |unit| (unit.key, document))
            })
            .collect();
        for (page, fates) in self.old.iter().zip(fates) {
            for (unit, fate) in page.units.iter().zip(fates) {
                if fate.harm == Some(Harm::Gone)
                    && copies.get(&unit.key).is_some_and(|copy| copy.path != page.document.path)
                {
                    *fate = Fate::default();
                }
            }
        }
    }

    pub fn tally(&self, fates: &[Vec<Fate>]) -> Tally {
        let mut tally = Tally::default();
        for (page, fates) in self.old.iter().zip(fates) {
            for fate in fates {
                *match fate {
                    Fate { harm: Some(_), .. } => &mut tally.lost,
                    Fate { is_reworded: true, .. } => &mut tally.reworded,
                    Fate { now, .. } if now.map(|(now, _)| now) == page.heir => &mut tally.kept,
                    _ => &mut tally.moved,
                } += 1;
            }
        }
        tally
    }

    pub fn place(&self, (page, unit): At) -> Place {
        self.new[page].document.at(self.new[page].units[unit].span)
    }
}

/// A heading or a table's head may be renamed or dropped while its text stays, unless it forbids that text or is all there is.
fn excuse_headings(page: &Page<'_>, fates: &mut [Fate]) {
    for (index, unit) in page.units.iter().enumerate() {
        let is_next_kept = || fates.get(index + 1).is_some_and(|fate| fate.harm.is_none());
        if fates[index].harm == Some(Harm::Gone)
            && unit.is_table_head(page.document)
            && is_next_kept()
        {
            fates[index].harm = None;
        }
        let (Kind::Heading(level), Some(_)) = (unit.kind, &fates[index].harm) else { continue };
        let forbids = unit.forbids();
        let is_inside = |unit: &&Unit| !matches!(unit.kind, Kind::Heading(other) if other <= level);
        let body =
            &fates[index + 1..][..page.units[index + 1..].iter().take_while(is_inside).count()];
        let is_body_kept = body.iter().any(|fate| fate.harm != Some(Harm::Gone));
        let is_excused = match &fates[index].harm {
            Some(Harm::Gone) => is_body_kept && !forbids,
            Some(Harm::Dropped(facts, _)) => facts
                .iter()
                .all(|fact| fact.contains(' ') && !fact.starts_with(|c: char| c.is_ascii_digit())),
            _ => false,
        };
        if is_excused {
            fates[index].harm = None;
        }
    }
}
