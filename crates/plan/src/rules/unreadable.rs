use crate::load::first_line;
use crate::rules::prelude::*;

rule! {
    RULE = "PLAN-UNREADABLE", Medium, "A task, or a whole task file, cannot be read",
    explanation: "A file may be empty, a summary or a table. No tasks never means that all is \
        done, and nothing in such a file was checked. A line with a task's id and no box is left \
        out of every command. A list of boxes that is taken for a checklist is `low`.",
    help: "Write each task as a list item with a box: `- [ ] 1.1 Do this`.",
    bad: "
=== openspec/changes/add-export/tasks.md
All the work is finished.
",
    good: "
=== openspec/changes/add-export/tasks.md
- [x] 1.1 Write the export
",
}

pub(crate) fn check(_: &Plans<'_>, plan: &Plan, out: &mut Findings) {
    plan.report_noticed(&RULE, out);
    // A new Task Master tag starts empty.
    if plan.own().is_empty() && plan.faults.is_empty() && plan.tag.is_none() {
        out.report(&RULE, plan.at(first_line(&plan.source)), "no task can be read from this file")
            .cause("file");
    }
}
