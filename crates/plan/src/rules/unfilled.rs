use crate::rules::prelude::*;

rule! {
    RULE = "PLAN-UNFILLED", Medium, "Spec Kit tasks rest on a file that was never filled in",
    explanation: "Agents are briefed from `spec.md` and `plan.md`, and planning again can put the \
        blank template back over the second. The rule also reports a requirement that is still \
        marked `NEEDS CLARIFICATION`, which is `low` once all tasks are done. A feature with no \
        `tasks.md` is a draft, and is left alone.",
    help: "Fill it in, or restore the filled version from git.",
    bad: "
=== specs/001-fares/plan.md
# Plan for [FEATURE]
**Language**: [which one]
**Storage**: [where the data goes]
=== specs/001-fares/tasks.md
- [ ] T001 Sell tickets
",
    good: "
=== specs/001-fares/plan.md
# Plan for fares
**Language**: Go
**Storage**: SQLite
=== specs/001-fares/tasks.md
- [ ] T001 Sell tickets
",
}

pub(crate) fn check(_: &Plans<'_>, plan: &Plan, out: &mut Findings) {
    plan.report_noticed(&RULE, out);
}
