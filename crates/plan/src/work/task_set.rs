//! Indices of tasks, kept as ranges so that waiting for a whole phase costs as little as waiting for one task.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Its ranges are in order, and none touches the next.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Stored>", into = "Vec<Stored>")]
pub struct TaskSet(Arc<[Range<usize>]>);

/// The first release's journals hold single indices only.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    One(usize),
    Many(Range<usize>),
}

impl TaskSet {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.0.iter().cloned().flatten()
    }

    pub fn contains(&self, task: usize) -> bool {
        self.0.get(self.0.partition_point(|it| it.end <= task)).is_some_and(|it| it.contains(&task))
    }

    pub(super) fn union(&self, other: &Self) -> Self {
        match self.0.is_empty() {
            true => other.clone(),
            false => Self::of_ranges([&self.0[..], &other.0].concat()),
        }
    }

    fn of_ranges(mut ranges: Vec<Range<usize>>) -> Self {
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, first| {
            let touches = next.start <= first.end;
            first.end = if touches { first.end.max(next.end) } else { first.end };
            touches
        });
        Self(ranges.into())
    }
}

impl FromIterator<usize> for TaskSet {
    fn from_iter<I: IntoIterator<Item = usize>>(tasks: I) -> Self {
        tasks.into_iter().map(Stored::One).collect::<Vec<_>>().into()
    }
}

impl From<Vec<Stored>> for TaskSet {
    fn from(stored: Vec<Stored>) -> Self {
        let range = |entry| match entry {
            Stored::One(task) => task..task.saturating_add(1),
            Stored::Many(range) => range,
        };
        Self::of_ranges(stored.into_iter().map(range).collect())
    }
}

impl From<TaskSet> for Vec<Stored> {
    fn from(set: TaskSet) -> Self {
        let entry = |range: &Range<usize>| match range.len() {
            1 => Stored::One(range.start),
            _ => Stored::Many(range.clone()),
        };
        set.0.iter().map(entry).collect()
    }
}

#[test]
fn a_set_is_the_same_however_it_was_stored() {
    let set: TaskSet = serde_json::from_str("[7, 2, 1, 3]").unwrap();
    let stored = serde_json::to_string(&set).unwrap();
    assert_eq!(stored, r#"[{"start":1,"end":4},7]"#);
    assert_eq!(serde_json::from_str::<TaskSet>(&stored).unwrap(), set);
    assert_eq!(Vec::from_iter((0..9).filter(|&task| set.contains(task))), [1, 2, 3, 7]);
    assert_eq!(Vec::from_iter(set.union(&TaskSet::from_iter([4, 7])).iter()), [1, 2, 3, 4, 7]);
}
