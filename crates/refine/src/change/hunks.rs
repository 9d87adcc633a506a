//! The runs of units that a diff shows as removed, and whether a reader could miss a loss in them.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::content::{Fate, Page};
use crate::rewording::is_same_wording;
use crate::units::{Kind, Unit};

/// What keeps a reader of the diff from seeing a loss.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cover {
    /// Most of the text around it stands elsewhere now, so all of it looks moved.
    Move,
    /// Much of the file was replaced or spread over others.
    Rewrite,
    /// The same, with much less text than before. A reviewer then knows that text went, but not which.
    Trim,
}

pub(super) struct Hunk {
    pub old: Range<usize>,
    /// What stands in its place, in the file's later version.
    pub new: Range<usize>,
    pub cover: Option<Cover>,
}

/// A reviewer can compare fewer changed units than this by eye.
const MANY_UNITS: usize = 20;

pub(super) struct Diff<'d> {
    page: &'d Page<'d>,
    fates: &'d [Fate],
    new: &'d [Page<'d>],
    hunks: Vec<Hunk>,
}

impl<'d> Diff<'d> {
    pub fn of(page: &'d Page<'d>, fates: &'d [Fate], new: &'d [Page<'d>]) -> Self {
        let mut diff = Self { page, fates, new, hunks: Vec::new() };
        let (mut hunks, mut next) = (Vec::new(), (0, 0));
        for (was, is) in diff.unmoved().into_iter().chain([(fates.len(), diff.heir().len())]) {
            hunks.push(Hunk { old: next.0..was, new: next.1..is, cover: None });
            next = (was + 1, is + 1);
        }
        let added: usize = hunks.iter().map(|hunk| size(&diff.heir()[hunk.new.clone()])).sum();
        hunks.retain(|hunk| !hunk.old.is_empty());
        let (mut removed, mut removed_units, mut moved) = (0, 0, 0);
        for hunk in &mut hunks {
            let elsewhere: Vec<usize> =
                hunk.old.clone().filter(|&index| diff.has_moved(index, hunk)).collect();
            let moved_here = size(elsewhere.iter().map(|&index| &page.units[index]));
            let removed_here = size(&page.units[hunk.old.clone()]);
            let is_move = moved_here * 3 >= removed_here * 2 && diff.is_no_accident(&elsewhere);
            hunk.cover = is_move.then_some(Cover::Move);
            removed += removed_here;
            removed_units += hunk.old.len();
            moved += moved_here;
        }
        // A deletion with little in its place is plain to see, however long it is.
        let is_rewritten = removed_units >= MANY_UNITS
            && (moved * 4 >= removed || (removed * 2 >= size(&page.units) && added * 4 >= removed));
        let cover = if (added + moved) * 4 >= removed * 3 { Cover::Rewrite } else { Cover::Trim };
        for hunk in hunks.iter_mut().filter(|_| is_rewritten) {
            hunk.cover.get_or_insert(cover);
        }
        diff.hunks = hunks;
        diff
    }

    fn heir(&self) -> &'d [Unit] {
        self.page.heir.map_or(&[], |heir| &self.new[heir].units)
    }

    /// The longest run of units that are as they were and in their old order, by old and new index.
    fn unmoved(&self) -> Vec<(usize, usize)> {
        let kept = self.fates.iter().enumerate().filter_map(|(was, fate)| {
            let (_, is) = fate.now.filter(|&(file, _)| Some(file) == self.page.heir)?;
            (self.heir()[is].key == self.page.units[was].key).then_some((was, is))
        });
        let kept: Vec<_> = kept.collect();
        // For each length, the run that ends earliest; and for each unit, the one before it in its run.
        let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
        for (at, &(_, is)) in kept.iter().enumerate() {
            let length = ends.partition_point(|&end| kept[end].1 < is);
            previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
            match ends.get_mut(length) {
                Some(end) => *end = at,
                None => ends.push(at),
            }
        }
        let backwards = std::iter::successors(ends.last().copied(), |&at| previous[at]);
        let mut run: Vec<_> = backwards.map(|at| kept[at]).collect();
        run.reverse();
        run
    }

    /// Whether the unit, or most of it, stands outside its hunk now.
    pub fn has_moved(&self, index: usize, hunk: &Hunk) -> bool {
        let (unit, fate) = (&self.page.units[index], &self.fates[index]);
        if matches!(unit.kind, Kind::Heading(_)) || !unit.is_guarded(self.page.document) {
            return false;
        }
        // With no place and no harm, it gave way to a pointer to its copy.
        let Some((file, position)) = fate.now else { return fate.harm.is_none() };
        if Some(file) == self.page.heir && hunk.new.contains(&position) {
            return false;
        }
        match (unit.sentences(), self.new[file].units[position].sentences()) {
            ([was], [is]) => is_same_wording(was, &[is]),
            (was, is) => {
                let keys: FxHashSet<u64> = is.iter().map(|sentence| sentence.key).collect();
                was.iter().filter(|sentence| keys.contains(&sentence.key)).count() * 2 >= was.len()
            }
        }
    }

    /// One unit may resemble another by chance. Two that arrive whole do not, nor does a longer one in another file.
    fn is_no_accident(&self, moved: &[usize]) -> bool {
        let has_left = |&index: &usize| {
            self.fates[index].now.is_some_and(|(file, _)| Some(file) != self.page.heir)
                && self.page.units[index].sentences().len() > 1
        };
        moved.iter().filter(|&&index| self.fates[index].harm.is_none()).count() >= 2
            || moved.iter().any(has_left)
    }

    /// `None` for a unit that the diff shows as unchanged.
    pub fn hunk_of(&self, index: usize) -> Option<&Hunk> {
        let hunk = self.hunks.get(self.hunks.partition_point(|hunk| hunk.old.end <= index))?;
        hunk.old.contains(&index).then_some(hunk)
    }

    pub fn replacement(&self, hunk: &Hunk) -> &'d [Unit] {
        &self.heir()[hunk.new.clone()]
    }
}

/// In bytes.
fn size<'u>(units: impl IntoIterator<Item = &'u Unit>) -> usize {
    units.into_iter().map(|unit| unit.span.len()).sum()
}
