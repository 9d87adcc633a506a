use std::collections::BTreeMap;

use crate::rules::prelude::*;

rule! {
    RULE = "PLAN-DONE-WITH-OPEN-CHILD", Medium, "A task is done while one of its subtasks is open",
    explanation: "Whoever goes by the parent will skip the rest. Optional, cancelled and \
        deferred subtasks do not count.",
    help: "Finish or cancel the subtask, or reopen the task.",
    bad: "
=== openspec/changes/add-export/tasks.md
- [x] 1.1 Write the export
  - [ ] 1.1.1 Quote commas
",
    good: "
=== openspec/changes/add-export/tasks.md
- [ ] 1.1 Write the export
  - [ ] 1.1.1 Quote commas
",
}

pub(crate) fn check(_: &Plans<'_>, plan: &Plan, out: &mut Findings) {
    let mut open_children: BTreeMap<usize, Vec<&Task>> = BTreeMap::new();
    for task in plan.own().iter().filter(|task| task.is_open() && !task.is_optional) {
        if let Some(parent) =
            task.parent.filter(|&parent| plan.tasks[parent].status == Status::Done)
        {
            open_children.entry(parent).or_default().push(task);
        }
    }
    for (parent, children) in open_children {
        let (parent, verb) = (&plan.tasks[parent], if children.len() == 1 { "is" } else { "are" });
        let message = format!(
            "task {} is done, but {} {verb} still open",
            parent.name(),
            list(children.iter().map(|child| child.name()))
        );
        let finding = out
            .report(&RULE, plan.at(parent.id.span), message)
            .about([parent].into_iter().chain(children.iter().copied()));
        children.iter().for_each(|child| _ = finding.related(plan.at(child.id.span), "open"));
    }
}
