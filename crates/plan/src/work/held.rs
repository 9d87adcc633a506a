//! The tasks that a tool which enforces dependencies would never start while their statuses stand.
//!
//! Task Master, for one, starts only what is `pending` or `in-progress`, and only `done` satisfies a dependency.

use gatewright_source::text::shorten;

use crate::model::{Plan, Status};

/// For each task that is neither done nor cancelled, why it must not be built.
pub(super) fn reasons(plan: &Plan) -> Vec<Option<String>> {
    let tasks = &plan.tasks;
    if !plan.format.enforces_dependencies {
        return vec![None; tasks.len()];
    }
    let is_cancelled =
        |task: usize| tasks[task].status == Status::Cancelled && tasks[task].paused_as.is_none();
    let reason = |task: usize, cause: usize| {
        let status = shorten(tasks[cause].paused_as.as_deref().unwrap_or("cancelled"), 20);
        let name = tasks[cause].name();
        match () {
            () if cause == task => format!("its status is `{status}`"),
            () if tasks[task].parent == Some(cause) => {
                format!("part of {name}, whose status is `{status}`")
            }
            () => format!("needs {name}, whose status is `{status}`"),
        }
    };
    let causes = causes(plan, is_cancelled).into_iter().enumerate();
    causes
        .map(|(task, cause)| {
            cause.filter(|_| !plan.lineage(task).any(is_cancelled)).map(|cause| reason(task, cause))
        })
        .collect()
}

/// For each task that cannot start, the task whose status is the cause.
fn causes(plan: &Plan, is_cancelled: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
    let tasks = &plan.tasks;
    let (mut children, mut dependents) =
        (vec![Vec::new(); tasks.len()], vec![Vec::new(); tasks.len()]);
    for (index, task) in tasks.iter().enumerate() {
        task.parent.into_iter().for_each(|parent| children[parent].push(index));
        let needed = task.depends_on.iter().flat_map(|id| plan.resolve(&id.text));
        // Between a parent and its subtask, a dependency only says what belongs together.
        needed
            .filter(|&&other| task.parent != Some(other) && tasks[other].parent != Some(index))
            .for_each(|&other| dependents[other].push(index));
    }
    let is_done = |task: usize| plan.lineage(task).any(|task| tasks[task].status == Status::Done);
    let mut pending: std::collections::VecDeque<(usize, usize)> = (0..tasks.len())
        .filter(|&task| tasks[task].paused_as.is_some() || is_cancelled(task))
        .map(|task| (task, task))
        .collect();
    let mut causes = vec![None; tasks.len()];
    while let Some((task, cause)) = pending.pop_front() {
        if causes[task].is_some() || is_done(task) {
            continue;
        }
        causes[task] = Some(cause);
        let mut stopped = std::mem::take(&mut children[task]);
        stopped.append(&mut dependents[task]);
        // Its siblings go on, but its parent cannot finish, unless the subtask was given up.
        if let Some(parent) = tasks[task].parent.filter(|_| !is_cancelled(task)) {
            stopped.append(&mut dependents[parent]);
        }
        pending.extend(stopped.into_iter().map(|other| (other, cause)));
    }
    causes
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::{Value, json};

    use crate::Format;
    use crate::load::Source;

    /// Each task as "id: open", "id: closed" or "id: why it is held".
    fn fates(tasks: Value) -> Vec<String> {
        let source = Source::parse("tasks.json", json!({"tasks": tasks}).to_string().into(), false);
        let mut plan = (Format::named("task-master").unwrap().read)(Arc::new(source)).remove(0);
        plan.own_tasks = plan.tasks.len();
        let mut work = plan.work();
        work.sort_by(|a, b| a.id.cmp(&b.id));
        let fates = work.iter().map(|work| match (&work.held, work.is_closed) {
            (Some(reason), true) => format!("{}: {reason}", work.id),
            (None, true) => format!("{}: closed", work.id),
            (None, false) => format!("{}: open", work.id),
            (Some(_), false) => panic!("{} is held, but not closed", work.id),
        });
        fates.collect()
    }

    #[test]
    fn a_status_decides_for_the_task_and_for_all_that_needs_it() {
        for (status, own, lets_others_start) in [
            ("pending", "open", true),
            ("In-Progress", "open", true),
            ("", "open", true),
            ("done", "closed", true),
            ("completed", "closed", true),
            ("cancelled", "closed", false),
            ("deferred", "its status is `deferred`", false),
            ("blocked", "its status is `blocked`", false),
            ("review", "its status is `review`", false),
            ("on-ice", "its status is `on-ice`", false),
        ] {
            let later = match lets_others_start {
                true => "open".to_owned(),
                false => format!("needs 1, whose status is `{status}`"),
            };
            let tasks = json!([{"id": 1, "status": status}, {"id": 2, "dependencies": [1]}, {"id": 3, "dependencies": ["2"]}]);
            assert_eq!(
                fates(tasks),
                [format!("1: {own}"), format!("2: {later}"), format!("3: {later}")]
            );
        }
    }

    #[test]
    fn a_hold_passes_through_families_and_stops_at_what_is_done() {
        let tasks = json!([
            {"id": 1, "subtasks": [{"id": 1, "status": "blocked"}, {"id": 2}, {"id": 3, "dependencies": [1]}]},
            {"id": 2, "dependencies": [1], "subtasks": [{"id": 1}]},
            {"id": 3, "status": "deferred", "subtasks": [{"id": 1}, {"id": 2, "status": "done"}]},
            {"id": 4, "status": "done", "dependencies": [3], "subtasks": [{"id": 1, "status": "review"}]},
            {"id": 5, "dependencies": [4, "3.2"], "subtasks": [{"id": 1, "status": "cancelled"}, {"id": 2}]},
            {"id": 6, "dependencies": [5]},
        ]);
        let expected = [
            "1.1: its status is `blocked`",
            "1.2: open",
            "1.3: needs 1.1, whose status is `blocked`",
            "2.1: needs 1.1, whose status is `blocked`",
            "3.1: part of 3, whose status is `deferred`",
            "3.2: closed",
            "4.1: closed",
            "5.1: closed",
            "5.2: open",
            "6: open",
        ];
        assert_eq!(fates(tasks), expected);
    }
}
