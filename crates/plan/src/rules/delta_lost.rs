use crate::rules::prelude::*;

rule! {
    RULE = "PLAN-DELTA-LOST", High, "OpenSpec will archive a change without a part of it",
    explanation: "A requirement outside the ADDED, MODIFIED, REMOVED and RENAMED sections, or \
        with another form of heading, never reaches the main spec as one. Removing a requirement \
        that the main spec lacks does nothing. That is `medium`, and `low` once all tasks are done.",
    help: "Move it under `## ADDED Requirements` or `## MODIFIED Requirements`.",
    bad: "
=== openspec/changes/add-fares/specs/fares/spec.md
## ADDED Requirements
### Requirement: Day ticket
It SHALL cost five.
#### Scenario: Adult
## Further Requirements
### Requirement: Bicycles
They SHALL go free.
#### Scenario: One bicycle
=== openspec/changes/add-fares/tasks.md
- [ ] 1.1 Sell tickets
",
    good: "
=== openspec/changes/add-fares/specs/fares/spec.md
## ADDED Requirements
### Requirement: Day ticket
It SHALL cost five.
#### Scenario: Adult
### Requirement: Bicycles
They SHALL go free.
#### Scenario: One bicycle
=== openspec/changes/add-fares/tasks.md
- [ ] 1.1 Sell tickets
",
}

pub(crate) fn check(_: &Plans<'_>, plan: &Plan, out: &mut Findings) {
    plan.report_noticed(&RULE, out);
}
