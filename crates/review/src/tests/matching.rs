//! Follows each test from one version to the next, through moves and renames.

use rustc_hash::FxHashMap;

use super::{Role, Unit};
use crate::summary::Summary;

pub(crate) struct Matched<'s> {
    pub pairs: Vec<(&'s Unit, &'s Unit)>,
    pub removed: Vec<&'s Unit>,
    pub added: Vec<&'s Unit>,
}

/// No test is compared with more than this many others, which keeps the cost linear.
const MOST_CANDIDATES: usize = 200;

/// Each pass pairs those that agree in a key and are alike enough. The surest keys come first.
pub(super) fn pair(summaries: &[Summary]) -> Matched<'_> {
    let mut matched = Matched {
        pairs: Vec::new(),
        removed: summaries.iter().flat_map(|summary| &summary.units.before).collect(),
        added: summaries.iter().flat_map(|summary| &summary.units.after).collect(),
    };
    matched.pass(0.0, |unit| format!("{} {} {}", unit.file, unit.scope, unit.name));
    matched.pass(1.0, |unit| unit.words.join(" "));
    matched.pass(0.0, |unit| format!("{} {}", unit.file, unit.name));
    matched.pass(0.5, |unit| unit.name.clone());
    matched.pass(0.7, |unit| unit.file.to_string());
    matched.pass(0.85, |_| String::new());
    matched
}

impl<'s> Matched<'s> {
    fn pass(&mut self, least: f64, key: impl Fn(&Unit) -> String) {
        let mut groups: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        self.added
            .iter()
            .enumerate()
            .for_each(|(at, unit)| groups.entry(key(unit)).or_default().push(at));
        let mut offers: Vec<(f64, usize, usize)> = Vec::new();
        for (old, unit) in self.removed.iter().enumerate() {
            let group = groups.get(&key(unit)).map_or(&[][..], Vec::as_slice);
            let is_comparable = |new: &&usize| {
                self.added[**new].role == unit.role
                    && (unit.role != Role::Rest || self.added[**new].file == unit.file)
            };
            let candidates = group.iter().take(MOST_CANDIDATES).filter(is_comparable);
            offers.extend(
                candidates
                    .map(|&new| (unit.likeness(self.added[new]), old, new))
                    .filter(|(likeness, ..)| *likeness >= least),
            );
        }
        offers.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut removed, mut added): (Vec<_>, Vec<_>) =
            (self.removed.drain(..).map(Some).collect(), self.added.drain(..).map(Some).collect());
        for (_, old, new) in offers {
            if removed[old].is_some() && added[new].is_some() {
                self.pairs.extend(removed[old].take().zip(added[new].take()));
            }
        }
        (self.removed, self.added) =
            (removed.into_iter().flatten().collect(), added.into_iter().flatten().collect());
    }
}
