//! Chooses the dependencies that settle file conflicts, and writes them into our JSON.

use std::collections::{BTreeMap, BTreeSet};

use gatewright_findings::{Edit, Fix, Safety};
use gatewright_source::Span;

use crate::conflicts::Conflict;
use crate::graph::{Edge, Graph};
use crate::model::Plan;

/// A budget for recomputing the graph as dependencies are added, counted in tasks. Once it is spent, the
/// remaining conflicts are ordered by the last graph, which cannot make a cycle either.
const REMEASURED_TASKS: usize = 20_000;

/// A fix for each conflict, where one can be written.
pub(crate) fn fixes(plan: &Plan, conflicts: &[Conflict<'_>]) -> Vec<Option<Fix>> {
    let can_edit = plan.root.is_some() && plan.graph().cycles.is_empty();
    let mut added: Vec<Edge> = Vec::new();
    let mut remeasured: Option<Graph> = None;
    let mut chosen = Vec::new();
    for (index, conflict) in conflicts.iter().enumerate() {
        let graph = remeasured.as_ref().unwrap_or(plan.graph());
        let will_remeasure = (index + 1) * plan.tasks.len() <= REMEASURED_TASKS;
        let edges = if can_edit && conflict.is_live {
            choose(plan, graph, conflict, will_remeasure)
        } else {
            Vec::new()
        };
        added.extend(&edges);
        if will_remeasure && !edges.is_empty() && index + 1 < conflicts.len() {
            remeasured = Some(Graph::new(plan, &added));
        }
        chosen.push(edges);
    }
    // Every fix that touches a task makes the same edit to it, so the fixes do not collide.
    let mut needs: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
    added.iter().for_each(|&(earlier, later)| _ = needs.entry(later).or_default().insert(earlier));
    let edits: BTreeMap<usize, Option<Edit>> =
        needs.iter().map(|(&later, earlier)| (later, edit(plan, later, earlier))).collect();
    let fix = |edges: Vec<Edge>| {
        let title = match edges[..] {
            [] => return None,
            [(earlier, later)] => format!(
                "make task {} depend on task {}",
                plan.tasks[later].name(),
                plan.tasks[earlier].name()
            ),
            _ => format!("add {} dependencies, to run these tasks one after another", edges.len()),
        };
        let edits = edges.iter().map(|(_, later)| edits[later].clone()).collect::<Option<_>>()?;
        Some(Fix { title, safety: Safety::Safe, edits })
    };
    chosen.into_iter().map(fix).collect()
}

fn choose(plan: &Plan, graph: &Graph, conflict: &Conflict<'_>, may_reorder: bool) -> Vec<Edge> {
    let mut tasks: Vec<usize> = conflict.claims.iter().map(|&(task, _)| task).collect();
    tasks.sort_by_key(|&task| (task < plan.own_tasks, graph.rank(task)));
    if let [first, second] = tasks[..]
        && may_reorder
        && first < plan.own_tasks
        && !graph.precedes(first, second)
        && graph.head[second] + graph.tail[first] < graph.head[first] + graph.tail[second]
    {
        tasks.reverse();
    }
    // With a repeated id, a new dependency could mean another task.
    let is_sound = |&(earlier, later): &Edge| {
        later < plan.own_tasks
            && !graph.precedes(later, earlier)
            && plan.resolve(&plan.tasks[earlier].id.text) == [earlier]
    };
    tasks
        .windows(2)
        .map(|pair| (pair[0], pair[1]))
        .filter(|&(earlier, later)| !graph.precedes(earlier, later))
        .filter(is_sound)
        .collect()
}

/// Adds ids to a `depends_on` array, in the layout that it has.
fn edit(plan: &Plan, later: usize, earlier: &BTreeSet<usize>) -> Option<Edit> {
    let (list, source) = (plan.tasks[later].depends_on_list?, plan.source.text.as_str());
    let inner = Span::new(list.start() + 1, list.end() - 1);
    let items = inner.trimmed(source);
    let ids = earlier
        .iter()
        .map(|&task| serde_json::Value::from(plan.tasks[task].id.text.as_str()).to_string());
    if items.is_empty() {
        return Some(Edit { span: inner, replacement: ids.collect::<Vec<_>>().join(", ") });
    }
    let gap =
        Some(&source[inner.start()..items.start()]).filter(|gap| gap.contains('\n')).unwrap_or(" ");
    Some(Edit {
        span: Span::empty(items.end()),
        replacement: ids.map(|id| format!(",{gap}{id}")).collect(),
    })
}
