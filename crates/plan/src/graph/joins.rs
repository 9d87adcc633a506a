//! What each task waits for directly, without a pair for every two tasks of two wide stages.

use std::collections::BTreeMap;

use super::Graph;

/// A node is a join if more than this many tasks lie on each side of it.
const WIDE: usize = 40;

pub(crate) struct Joins {
    /// Whether each node is a task that others are said to wait for. The rest are looked through.
    is_kept: Vec<bool>,
    /// For each node, at least the number of kept tasks that it waits for directly.
    behind: Vec<usize>,
    /// The joins that tasks wait for, each with its index in `members`.
    numbers: BTreeMap<usize, usize>,
    /// The tasks that each join stands for.
    pub members: Vec<Vec<usize>>,
}

impl Joins {
    pub fn new(graph: &Graph, keep: impl Fn(usize) -> bool) -> Self {
        let nodes = graph.before.len();
        let is_kept: Vec<bool> = (0..nodes).map(|node| node < graph.tasks && keep(node)).collect();
        let (mut behind, mut ahead) = (vec![0_usize; nodes], vec![0_usize; nodes]);
        for &node in &graph.order {
            let counts =
                graph.before[node].iter().map(|&it| if is_kept[it] { 1 } else { behind[it] });
            behind[node] = counts.fold(0, usize::saturating_add);
        }
        let mut joins = Self { is_kept, behind, numbers: BTreeMap::new(), members: Vec::new() };
        for &node in graph.order.iter().rev() {
            let is_passed = !joins.is_kept[node];
            let is_join = is_passed && ahead[node].min(joins.behind[node]) > WIDE;
            if is_join {
                joins.numbers.insert(node, 0);
            }
            let passed_on = if is_passed && !is_join { ahead[node] } else { 0 };
            let asking = passed_on.saturating_add(usize::from(node < graph.tasks));
            graph.before[node].iter().for_each(|&it| ahead[it] = ahead[it].saturating_add(asking));
        }
        for (&node, number) in &mut joins.numbers {
            *number = joins.members.len();
            joins.members.push(graph.waits_for(node, |task| joins.is_kept[task]));
        }
        joins
    }

    /// The kept tasks that `task` waits for directly, and the joins that it waits for, both in order.
    pub fn before(&self, graph: &Graph, task: usize) -> (Vec<usize>, Vec<usize>) {
        let (mut tasks, mut joins) = (Vec::new(), Vec::new());
        let (mut pending, mut seen) =
            (graph.before[task].clone(), rustc_hash::FxHashSet::default());
        while let Some(node) = pending.pop() {
            match self.numbers.get(&node) {
                _ if !seen.insert(node) => {}
                Some(&join) => joins.push(join),
                None if self.is_kept[node] => tasks.push(node),
                None if self.behind[node] > 0 => pending.extend(&graph.before[node]),
                None => {}
            }
        }
        tasks.sort_unstable();
        joins.sort_unstable();
        (tasks, joins)
    }
}
