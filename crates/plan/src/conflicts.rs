//! Tasks that write one file with no order between them.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::glob;
use crate::graph::Graph;
use crate::model::{Plan, Spanned, Status};

/// A task's index, and the entry with which it claims a file.
pub(crate) type Claim<'p> = (usize, &'p Spanned);

pub(crate) struct Conflict<'p> {
    /// In plan order. Each of these tasks is unordered against at least one other.
    pub claims: Vec<Claim<'p>>,
    pub files: Vec<String>,
    /// Two of the tasks are still to do, and are unordered.
    pub is_live: bool,
}

pub(crate) fn find(plan: &Plan) -> Vec<Conflict<'_>> {
    let graph = plan.graph();
    let mut conflicts: BTreeMap<Vec<usize>, Conflict<'_>> = BTreeMap::new();
    for (file, claims) in sharers(plan) {
        for run in unordered_runs(graph, claims) {
            let open =
                run.iter().copied().filter(|&(task, _)| plan.tasks[task].is_open()).collect();
            let live = unordered_runs(graph, open).concat();
            let is_live = !live.is_empty();
            let mut claims = if is_live { live } else { run };
            claims.sort_by_key(|&(task, _)| task);
            // A conflict among tasks of earlier phases is reported for their own plan.
            if claims[0].0 < plan.own_tasks {
                let tasks = claims.iter().map(|&(task, _)| task).collect();
                let files = &mut conflicts
                    .entry(tasks)
                    .or_insert(Conflict { claims, files: Vec::new(), is_live })
                    .files;
                if files.last() != Some(&file) {
                    files.push(file.clone());
                }
            }
        }
    }
    conflicts.into_values().collect()
}

/// Groups the tasks by the file that they write. Each group comes with that file, as the plan spells it.
fn sharers(plan: &Plan) -> Vec<(String, Vec<Claim<'_>>)> {
    let mut owners: BTreeMap<String, Vec<Claim<'_>>> = BTreeMap::new();
    for (index, task) in plan.tasks.iter().enumerate() {
        // Skip tasks whose order is unknown or does not matter. A cycle has its own finding.
        if task.is_unscheduled || task.status == Status::Cancelled || plan.graph().in_cycle[index] {
            continue;
        }
        for file in &task.files {
            glob::patterns(&file.path.text)
                .into_iter()
                .for_each(|pattern| owners.entry(pattern).or_default().push((index, &file.path)));
        }
    }
    let mut by_start: FxHashMap<&str, Vec<&String>> = FxHashMap::default();
    for pattern in owners.keys() {
        glob::fixed_start(pattern)
            .into_iter()
            .for_each(|start| by_start.entry(start).or_default().push(pattern));
    }
    let mut sets = Vec::new();
    for (pattern, claims) in &owners {
        let start = glob::fixed_start(pattern).unwrap_or(pattern);
        let starts = (0..=start.len().min(500))
            .filter(|_| !by_start.is_empty())
            .filter_map(|end| by_start.get(start.get(..end)?));
        let globs = starts
            .flatten()
            .filter(|other| **other != pattern && glob::overlap(pattern, other))
            .map(|other| &owners[*other]);
        // A folder need not end in a slash.
        let folders = start.match_indices('/').filter_map(|(end, _)| owners.get(&start[..end]));
        let adds_a_task = |wider: &&Vec<Claim<'_>>| {
            !claims
                .iter()
                .all(|claim| wider.binary_search_by_key(&claim.0, |other| other.0).is_ok())
        };
        let wider: Vec<&Vec<Claim<'_>>> = globs.chain(folders).filter(adds_a_task).collect();
        let name = glob::PlanPath::new(&claims[0].1.text).as_str().to_owned();
        if start == pattern || wider.is_empty() {
            sets.push((name, claims.iter().chain(wider.into_iter().flatten()).copied().collect()));
        } else {
            // Two patterns that both overlap this one need not overlap each other, so each pair is a group of its own.
            sets.extend(
                wider
                    .into_iter()
                    .map(|other| (name.clone(), [claims.clone(), other.clone()].concat())),
            );
        }
    }
    sets
}

/// Sorts the claims into the order of their tasks, and cuts wherever all before the cut precede all
/// after it. The pieces with more than one task are the conflicts.
pub(crate) fn unordered_runs<'p>(graph: &Graph, mut claims: Vec<Claim<'p>>) -> Vec<Vec<Claim<'p>>> {
    claims.sort_by_key(|&(task, _)| graph.rank(task));
    claims.dedup_by_key(|&mut (task, _)| task);
    if claims.windows(2).all(|pair| graph.precedes(pair[0].0, pair[1].0)) {
        return Vec::new();
    }
    let mut earlier: FixedBitSet = claims.iter().map(|&(task, _)| task).collect();
    let mut before_all_later = earlier.clone();
    let mut runs = Vec::new();
    for at in (0..claims.len()).rev() {
        earlier.remove(claims[at].0);
        before_all_later.intersect_with(graph.ancestors(claims[at].0));
        if earlier.is_subset(&before_all_later) {
            runs.extend(Some(claims.split_off(at)).filter(|run| run.len() > 1));
        }
    }
    runs
}
