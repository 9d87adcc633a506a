//! Kiro's "Task Dependency Graph": fenced JSON that puts the tasks in waves.

use gatewright_source::Span;
use gatewright_source::data::Node;
use gatewright_source::json::{self, Dialect};

use crate::model::{Fault, Plan, Spanned, Task};
use crate::read::written_files::asks_for_work;

/// If the plan has waves, they order it in place of its layout.
pub(super) fn apply(mut plan: Plan) -> Plan {
    let Some((span, waves)) = read(&mut plan) else { return plan };
    let mut unknown = Vec::new();
    let mut is_placed = vec![false; plan.tasks.len()];
    let mut sequence = Vec::new();
    for wave in waves {
        let (known, strays): (Vec<Spanned>, Vec<Spanned>) =
            wave.into_iter().partition(|id| !plan.resolve(&id.text).is_empty());
        unknown.extend(strays);
        let tasks = known.iter().flat_map(|id| plan.resolve(&id.text).iter().copied());
        sequence.push(
            tasks
                .filter(|&task| !std::mem::replace(&mut is_placed[task], true))
                .collect::<Vec<_>>(),
        );
    }
    sequence.retain(|wave| !wave.is_empty());
    let is_listed = is_placed.clone();
    for index in 0..plan.tasks.len() {
        is_placed[index] |= plan.tasks[index].parent.is_some_and(|parent| is_placed[parent]);
        plan.tasks[index].is_unscheduled = !is_placed[index];
    }
    // The layout still orders the children of a task that a wave lists whole.
    plan.sequences.retain(|children| {
        plan.tasks[children[0][0]].parent.is_some_and(|parent| is_placed[parent])
            && !children.iter().flatten().any(|&child| is_listed[child])
    });
    plan.sequences.push(sequence);
    plan.waves = Some((span, unknown));
    place_checkpoints(&mut plan);
    plan
}

/// Kiro leaves checkpoints out of its waves. Each comes after the tasks that stand above it.
fn place_checkpoints(plan: &mut Plan) {
    let text = plan.source.text.as_str();
    let cites = |task: &Task| !super::cited_ids(text, task.description.span).is_empty();
    let mut is_parent = vec![false; plan.tasks.len()];
    plan.tasks.iter().filter_map(|task| task.parent).for_each(|parent| is_parent[parent] = true);
    // In any language, a checkpoint is the lone task that builds nothing among subtasks that cite what they build.
    let is_shape_telling = (plan.tasks.iter().filter(|task| !task.is_unscheduled)).fold(
        (true, false),
        |(are_subtasks, any_cites), task| {
            (are_subtasks && task.parent.is_some(), any_cites || cites(task))
        },
    ) == (true, true);
    let mut above = Vec::new();
    for (index, task) in plan.tasks.iter_mut().enumerate() {
        let is_lone = task.parent.is_none() && task.files.is_empty() && !cites(task);
        let builds_nothing = is_lone && !asks_for_work(&task.title.text);
        let is_checkpoint = task.is_checkpoint() || (is_shape_telling && builds_nothing);
        if task.is_unscheduled && is_checkpoint && !is_parent[index] {
            task.is_unscheduled = false;
            plan.sequences.push(vec![std::mem::take(&mut above), vec![index]]);
        }
        above.extend((!is_parent[index]).then_some(index));
    }
}

fn read(plan: &mut Plan) -> Option<(Span, Vec<Vec<Spanned>>)> {
    let text = plan.source.text.as_str();
    let mut blocks = plan.source.markdown.code_blocks.iter().map(|block| block.content);
    let block = blocks.find(|block| {
        block.of(text).trim_start().starts_with('{') && block.of(text).contains("\"waves\"")
    })?;
    let root = match json::parse(block.of(text), Dialect::Commented) {
        Ok(root) => root,
        Err(error) => {
            plan.faults.push(Fault::Invalid(
                error.span.shifted(block.start()),
                format!("the waves are not valid JSON: {}", error.message),
            ));
            return None;
        }
    };
    let field = root.field("waves")?;
    let id = |node: &Node| {
        let id = node.get("id").unwrap_or(node);
        Some(Spanned {
            text: id.text()?.trim_end_matches('.').to_owned(),
            span: id.span.shifted(block.start()),
        })
    };
    let wave = |wave: &Node| {
        wave.get("tasks").unwrap_or(wave).list().unwrap_or_default().iter().filter_map(id).collect()
    };
    Some((field.key_span.shifted(block.start()), field.node.items().iter().map(wave).collect()))
}
