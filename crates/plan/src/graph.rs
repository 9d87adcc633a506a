//! The order of a plan's tasks. A task's node has its index; further nodes join whole stages, so
//! that the number of edges stays linear.

mod joins;

use std::collections::VecDeque;
use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use petgraph::graph::DiGraph;

pub(crate) use self::joins::Joins;
use crate::model::Plan;

/// The first must finish before the second starts.
pub(crate) type Edge = (usize, usize);

pub(crate) struct Graph {
    tasks: usize,
    /// What each node waits for. There is no cycle here.
    before: Vec<Vec<usize>>,
    /// Every node, each after all that it waits for.
    order: Vec<usize>,
    /// A parent only groups its children, and is no work of its own.
    pub is_work: Vec<bool>,
    /// For each node, the length in tasks of the longest chain that ends with it (`head`) and that
    /// starts with it (`tail`).
    pub head: Vec<usize>,
    pub tail: Vec<usize>,
    /// Each cycle of declared dependencies: every task depends on the next, and the last on the first.
    pub cycles: Vec<Vec<usize>>,
    /// Whether each task lies on any such cycle.
    pub in_cycle: Vec<bool>,
    ancestors: OnceLock<Vec<FixedBitSet>>,
    joins: OnceLock<Joins>,
}

impl Graph {
    pub fn new(plan: &Plan, added: &[Edge]) -> Self {
        let tasks = plan.tasks.len();
        let mut declared = added.to_vec();
        for (later, task) in plan.tasks.iter().enumerate() {
            declared.extend(
                task.depends_on
                    .iter()
                    .flat_map(|id| plan.resolve(&id.text))
                    .map(|&earlier| (earlier, later)),
            );
        }
        let mut cycles = cycles(tasks, &declared);

        let mut nodes = tasks;
        let mut new_node = || {
            nodes += 1;
            nodes - 1
        };
        let mut start: Vec<usize> = (0..tasks).collect();
        let mut is_work = vec![true; tasks];
        for parent in plan.tasks.iter().filter_map(|task| task.parent) {
            if std::mem::take(&mut is_work[parent]) {
                start[parent] = new_node();
            }
        }
        let mut edges: Vec<Edge> =
            declared.iter().map(|&(earlier, later)| (earlier, start[later])).collect();
        for (child, parent) in
            plan.tasks.iter().enumerate().filter_map(|(child, task)| Some((child, task.parent?)))
        {
            edges.extend([(start[parent], start[child]), (child, parent)]);
        }
        let firm = edges.len();
        if plan.format.enforces_dependencies && cycles.0.is_empty() {
            cycles = cycles_through_parents(plan, &start, &edges, declared.len());
        }
        for pair in plan.sequences.iter().flat_map(|stages| stages.windows(2)) {
            let barrier = new_node();
            edges.extend(pair[0].iter().map(|&task| (task, barrier)));
            edges.extend(pair[1].iter().map(|&task| (barrier, start[task])));
        }
        // What a plan says outweighs what its layout implies.
        if firm < edges.len() {
            drop_cyclic(nodes, &mut edges, firm);
        }
        drop_cyclic(nodes, &mut edges, 0);
        is_work.resize(nodes, false);
        Self::measure(tasks, &edges, is_work, cycles)
    }

    fn measure(
        tasks: usize,
        edges: &[Edge],
        is_work: Vec<bool>,
        (cycles, in_cycle): Cycles,
    ) -> Self {
        let nodes = is_work.len();
        let mut before = vec![Vec::new(); nodes];
        edges.iter().for_each(|&(earlier, later)| before[later].push(earlier));
        let order: Vec<usize> = components(nodes, edges).into_iter().rev().flatten().collect();
        let (mut head, mut tail) = (vec![0; nodes], vec![0; nodes]);
        for &node in &order {
            head[node] = usize::from(is_work[node])
                + before[node].iter().map(|&earlier| head[earlier]).max().unwrap_or(0);
        }
        for &node in order.iter().rev() {
            tail[node] += usize::from(is_work[node]);
            for &earlier in &before[node] {
                tail[earlier] = tail[earlier].max(tail[node]);
            }
        }
        Self {
            tasks,
            before,
            order,
            is_work,
            head,
            tail,
            cycles,
            in_cycle,
            ancestors: OnceLock::new(),
            joins: OnceLock::new(),
        }
    }

    /// Every task that must finish before this one.
    pub fn ancestors(&self, task: usize) -> &FixedBitSet {
        let all = self.ancestors.get_or_init(|| {
            let mut all = vec![FixedBitSet::new(); self.before.len()];
            for &node in &self.order {
                let mut own = FixedBitSet::new();
                for &earlier in &self.before[node] {
                    own.union_with(&all[earlier]);
                    if earlier < self.tasks {
                        own.grow_and_insert(earlier);
                    }
                }
                all[node] = own;
            }
            all
        });
        &all[task]
    }

    /// The joins among all tasks, parents too.
    pub fn joins(&self) -> &Joins {
        self.joins.get_or_init(|| Joins::new(self, |_| true))
    }

    pub fn precedes(&self, earlier: usize, later: usize) -> bool {
        self.ancestors(later).contains(earlier)
    }

    /// A key that sorts each task after all that it waits for, and long chains first.
    pub fn rank(&self, task: usize) -> impl Ord + use<> {
        let is_parent = !self.is_work[task];
        // Of two parents that end together, the inner one is listed later and ends first.
        let place = if is_parent { self.tasks - task } else { task };
        (self.head[task], is_parent, std::cmp::Reverse(self.tail[task]), place)
    }

    /// The tasks that `task` waits for directly, looking through nodes that `keep` refuses.
    fn waits_for(&self, task: usize, keep: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut found, mut pending) = (Vec::new(), self.before[task].clone());
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(node) = pending.pop() {
            match seen.insert(node) {
                true if node < self.tasks && keep(node) => found.push(node),
                true => pending.extend(&self.before[node]),
                false => {}
            }
        }
        found.sort_unstable();
        found
    }
}

/// The strongly connected components, each before those that lead to it.
fn components(nodes: usize, edges: &[Edge]) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(nodes, edges.len());
    (0..nodes).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(edges.iter().map(|&(from, to)| (from as u32, to as u32)));
    // Kosaraju's needs no recursion, which a chain of 10,000 tasks would overflow.
    let components = petgraph::algo::kosaraju_scc(&graph).into_iter();
    components.map(|component| component.into_iter().map(|node| node.index()).collect()).collect()
}

fn component_of(nodes: usize, edges: &[Edge]) -> Vec<usize> {
    let mut labels = vec![0; nodes];
    for (label, component) in components(nodes, edges).into_iter().enumerate() {
        component.into_iter().for_each(|node| labels[node] = label);
    }
    labels
}

/// Drops the edges from index `from` on that lie on a cycle.
fn drop_cyclic(nodes: usize, edges: &mut Vec<Edge>, from: usize) {
    let labels = component_of(nodes, edges);
    edges
        .extract_if(from.., |&mut (earlier, later)| labels[earlier] == labels[later])
        .for_each(drop);
}

type Cycles = (Vec<Vec<usize>>, Vec<bool>);

/// For each group of tasks that depend on each other, the shortest cycle through its first task. Also
/// marks every task that is on a cycle.
fn cycles(tasks: usize, declared: &[Edge]) -> Cycles {
    let labels = component_of(tasks, declared);
    let mut needs = vec![Vec::new(); tasks];
    for &(earlier, later) in
        declared.iter().filter(|&&(earlier, later)| labels[earlier] == labels[later])
    {
        needs[later].push(earlier);
    }
    let mut is_reported = vec![false; tasks];
    let mut reached_from = vec![None; tasks];
    let mut cycles = Vec::new();
    for first in (0..tasks).filter(|&task| !needs[task].is_empty()) {
        if std::mem::replace(&mut is_reported[labels[first]], true) {
            continue;
        }
        let mut queue = VecDeque::from([first]);
        while let Some(task) = queue.pop_front().filter(|_| reached_from[first].is_none()) {
            for &next in &needs[task] {
                if reached_from[next].is_none() {
                    reached_from[next] = Some(task);
                    queue.push_back(next);
                }
            }
        }
        let way_back = std::iter::successors(reached_from[first], |&task| {
            reached_from[task].filter(|_| task != first)
        });
        let mut cycle: Vec<usize> = way_back.collect();
        cycle.reverse();
        cycles.push(cycle);
    }
    (cycles, needs.iter().map(|needed| !needed.is_empty()).collect())
}

/// Finds the deadlocks that arise because a subtask waits for all that its parent waits for, and a
/// parent waits for its subtasks. The first `declared` edges are written dependencies. One between a
/// parent and its own subtask is ignored, since people use it only to say that the two belong together.
fn cycles_through_parents(plan: &Plan, start: &[usize], edges: &[Edge], declared: usize) -> Cycles {
    let tasks = start.len();
    let mut task_of: Vec<usize> =
        (0..start.iter().max().map_or(0, |last| last + 1).max(tasks)).collect();
    start.iter().enumerate().for_each(|(task, &node)| task_of[node] = task);
    let is_parent_of = |parent: usize, child: usize| plan.tasks[child].parent == Some(parent);
    let binds = |&(index, &(earlier, later)): &(usize, &Edge)| {
        index >= declared
            || !(is_parent_of(earlier, task_of[later]) || is_parent_of(task_of[later], earlier))
    };
    let binding: Vec<Edge> =
        edges.iter().enumerate().filter(binds).map(|(_, &edge)| edge).collect();
    let (mut found, node_in_cycle) = cycles(task_of.len(), &binding);
    found.iter_mut().flatten().for_each(|node| *node = task_of[*node]);
    (found, (0..tasks).map(|task| node_in_cycle[task] || node_in_cycle[start[task]]).collect())
}
