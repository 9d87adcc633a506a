//! A phase as one plan, whose tasks are its plan files.

use std::collections::BTreeMap;
use std::sync::Arc;

use gatewright_source::Span;
use rustc_hash::FxHashMap;

use super::{FORMAT, front_matter, id_of, is_superseded, numbers_of, summary_of, tasks};
use crate::load::Source;
use crate::model::{Criterion, Fault, Plan, Spanned, Status, Task};
use crate::spec::{Spec, id_key};

/// `members` are in the order of their names.
pub(super) fn join(folder: &str, members: &[&Plan]) -> Plan {
    let mut phase = Plan::new(Arc::new(Source::parse(folder, Vec::new(), false)), &FORMAT);
    let ids: Vec<String> = members.iter().map(|plan| id_of(&plan.source.path)).collect();
    let mut by_name = FxHashMap::default();
    for id in ids.iter().rev() {
        let numbers = numbers_of(id);
        let own_number = numbers.rsplit('-').next().unwrap_or("");
        by_name.extend([own_number, &numbers, id].map(|name| (key(name), id)));
    }
    for (plan, id) in members.iter().zip(&ids) {
        let mut task = as_task(plan, id.clone());
        task.depends_on = dependencies(plan, id, &by_name);
        phase.tasks.push(task);
        let broken = plan.faults.iter().filter(|fault| matches!(fault, Fault::Invalid(..)));
        let cause = || format!("the front matter of plan {id} is not valid YAML");
        phase.faults.extend(broken.map(|_| Fault::Invalid(Span::default(), cause())));
    }
    let spec = members.iter().find_map(|plan| plan.specs.first());
    phase.specs.extend(spec.map(|spec| Spec::read(spec.label, spec.source.clone())));
    phase.own_tasks = phase.tasks.len();
    phase.is_folder = true;
    phase.is_archived = members.iter().all(|plan| plan.is_archived);
    phase.waves = Some((Span::default(), Vec::new()));
    phase.sequences = vec![waves(&phase, members)];
    phase
}

/// `3-1` is `03-01`.
fn key(name: &str) -> String {
    name.split('-').map(id_key).collect::<Vec<_>>().join("-")
}

fn as_task(plan: &Plan, id: String) -> Task {
    let mut task = tasks::as_one_task(&plan.source, plan.head.as_ref(), id);
    let own = plan.own();
    task.status = match () {
        () if is_superseded(plan) => Status::Cancelled,
        () if plan.called_done.is_some() => Status::Done,
        () => Status::Pending,
    };
    let checkpoints = own.iter().filter(|it| it.is_escalation()).map(|checkpoint| Criterion {
        text: checkpoint.title.clone(),
        verify_by: Some("manual".into()),
        ..Criterion::default()
    });
    let work = || own.iter().filter(|it| !it.is_escalation());
    task.criteria = work().flat_map(|it| it.criteria.iter().cloned()).chain(checkpoints).collect();
    task.references = work().next().map(|it| it.references.clone()).unwrap_or_default();
    task.must_haves = plan.head.as_ref().and_then(|head| head.get("must_haves")).cloned();
    task.done_file = Some(summary_of(&plan.source.path));
    task.phase = Some(plan.source.path.clone());
    task
}

/// Phases run one after another, so only a dependency within this one orders anything.
fn dependencies(plan: &Plan, id: &str, by_name: &FxHashMap<String, &String>) -> Vec<Spanned> {
    let phase_of = |id: &str| Some(key(numbers_of(id).rsplit_once('-')?.0));
    let resolve = |written: Spanned| {
        let name = id_of(&format!("{}.md", written.text.trim_end_matches(".md")));
        let known = by_name.get(&key(&name)).or_else(|| {
            by_name.get(&key(&numbers_of(&name))).filter(|_| phase_of(&name).is_some())
        });
        match known {
            // A lone number that is the plan's own names a phase.
            Some(&other) if other == id && phase_of(&name).is_none() => None,
            Some(&other) => Some(Spanned { text: other.clone(), ..written }),
            None => (phase_of(id).is_some() && phase_of(&name) == phase_of(id)).then_some(written),
        }
    };
    front_matter::texts(plan, "depends_on").into_iter().filter_map(resolve).collect()
}

/// A plan is in the wave that it declares, or later if it depends on one that is. Plans that close
/// gaps count their waves anew, after the others.
fn waves(phase: &Plan, members: &[&Plan]) -> Vec<Vec<usize>> {
    let field = |plan: usize, key: &str| members[plan].head.as_ref()?.get(key);
    let declared = |plan: usize| field(plan, "wave")?.text()?.parse::<u32>().ok();
    let closes_gaps =
        |plan: usize| field(plan, "gap_closure").and_then(|it| it.text()) == Some("true");
    let graph = crate::graph::Graph::new(phase, &[]);
    let mut order: Vec<usize> = (0..members.len()).collect();
    order.sort_by_key(|&plan| (graph.head[plan], plan));
    let mut wave_of = vec![(false, 0); members.len()];
    for plan in order {
        // One that says nothing of its order comes after the file before it.
        let is_silent = declared(plan).is_none() && field(plan, "depends_on").is_none();
        let needed = phase.tasks[plan].depends_on.iter();
        let earlier = needed.flat_map(|id| phase.resolve(&id.text)).copied();
        let earlier = earlier.chain(plan.checked_sub(1).filter(|_| is_silent));
        let after =
            earlier.map(|other| (wave_of[other].0, u32::saturating_add(wave_of[other].1, 1)));
        wave_of[plan] = after.fold((closes_gaps(plan), declared(plan).unwrap_or(1)), Ord::max);
    }
    let mut waves: BTreeMap<(bool, u32), Vec<usize>> = BTreeMap::new();
    wave_of
        .into_iter()
        .enumerate()
        .for_each(|(plan, wave)| waves.entry(wave).or_default().push(plan));
    waves.into_values().collect()
}
