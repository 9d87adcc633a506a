use gatewright_source::path;

use crate::rules::prelude::*;

rule! {
    RULE = "PLAN-PHANTOM-DONE", Medium, "A ticked task's new file has never existed",
    explanation: "Agents tick boxes. The rule reports a finished task that says it creates a \
        file, when no file of that name is in the tree or in any commit. It is silent without the \
        whole git history, and in a repository that holds no code.",
    help: "Untick the task, or name the file where the work went.",
    confidence: Medium,
    bad: "
=== specs/001-fines/tasks.md
- [x] T001 Create the reminder in src/reminders.py
=== src/fines.py
RATE = 20
",
    good: "
=== specs/001-fines/tasks.md
- [x] T001 Create the reminder in src/reminders.py
=== src/reminders.py
DAYS = 3
",
}

pub(crate) fn check(plans: &Plans<'_>, plan: &Plan, out: &mut Findings) {
    for task in plan.own().iter().filter(|task| task.status == Status::Done) {
        for file in task.files.iter().filter(|file| file.is_new).map(|file| &file.path) {
            let is_known = || {
                plans
                    .known_names()
                    .is_none_or(|names| names.contains(&path::name(&file.text).to_lowercase()))
            };
            if plans.existing(&PlanPath::new(&file.text)).is_none()
                && !is_known()
                && !plans.tree.is_ignored(&plans.absolute(&PlanPath::new(&file.text)))
            {
                let message = format!(
                    "task {} is ticked, but `{}` is nowhere in the tree or in git history",
                    task.name(),
                    shorten(&file.text, 120)
                );
                out.report(&RULE, plan.at(file.span), message).about([task]).cause(&file.text);
            }
        }
    }
}
