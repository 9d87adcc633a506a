//! Which lines each version of a file has to itself. A line that only moved belongs to both.

use gatewright_source::Span;
use gatewright_source::text::lines;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ChangedFile, Version};

fn filled(text: &str) -> Vec<Span> {
    let all = lines(text, Span::new(0, text.len()));
    all.map(|line| line.trimmed(text)).filter(|line| !line.is_empty()).collect()
}

/// The distinct lines that are more than a bracket or a keyword.
pub(super) fn telling(text: &str) -> FxHashSet<&str> {
    text.lines().map(str::trim).filter(|line| line.len() > 8).collect()
}

pub(super) fn compare(file: &mut ChangedFile) {
    let [old, new] = file.sources();
    let (before, after) = (filled(old), filled(new));
    let is_same = |(a, b): &(&Span, &Span)| a.of(old) == b.of(new);
    let start = before.iter().zip(&after).take_while(is_same).count();
    let end =
        before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(is_same).count();
    let (before, after) = (&before[start..before.len() - end], &after[start..after.len() - end]);
    let own = [surplus(before, old, after, new), surplus(after, new, before, old)];
    for (version, own) in [&mut file.before, &mut file.after].into_iter().zip(own) {
        version.iter_mut().for_each(|version| version.own_lines.clone_from(&own));
    }
}

/// The lines of `own` that `other` has fewer of. Of equal lines, those in new company are taken.
fn surplus(own: &[Span], text: &str, other: &[Span], other_text: &str) -> Vec<Span> {
    let (mut counts, mut pairs) =
        (FxHashMap::<&str, usize>::default(), FxHashMap::<_, usize>::default());
    let with_previous = |lines: &[Span], at: usize, text| {
        (at.checked_sub(1).map(|at| lines[at].of(text)), lines[at].of(text))
    };
    for at in 0..other.len() {
        *counts.entry(other[at].of(other_text)).or_default() += 1;
        *pairs.entry(with_previous(other, at, other_text)).or_default() += 1;
    }
    let take = |count: Option<&mut usize>| {
        count.filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    };
    let mut rest: Vec<usize> = (0..own.len()).collect();
    rest.retain(|&at| {
        !(take(pairs.get_mut(&with_previous(own, at, text)))
            && take(counts.get_mut(own[at].of(text))))
    });
    rest.into_iter().map(|at| own[at]).filter(|line| !take(counts.get_mut(line.of(text)))).collect()
}

impl ChangedFile {
    /// Where something that was at `old` would be now: the nearest line above it that both versions have once.
    pub fn trace(&self, old: Span) -> Span {
        let (Some(before), Some(after)) = (&self.before, &self.after) else { return old };
        let once = |version: &Version, line: &str| {
            let mut found =
                version.source().match_indices(line).map(|(at, _)| Span::sized(at, line.len()));
            found.next().filter(|_| found.next().is_none())
        };
        let above = before.source()[..old.start()]
            .lines()
            .rev()
            .map(str::trim)
            .filter(|line| line.len() > 3);
        let first_line = || filled(after.source()).first().copied().unwrap_or_default();
        above
            .take(200)
            .find_map(|line| once(before, line).and(once(after, line)))
            .unwrap_or_else(first_line)
    }
}
