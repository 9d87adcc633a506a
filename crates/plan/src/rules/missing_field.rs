use crate::model::Fault;
use crate::rules::prelude::*;

rule! {
    RULE = "PLAN-MISSING-FIELD", Error, "A task lacks one of its ten fields",
    explanation: "Each task needs `id`, `title`, `description`, `acceptance_criteria`, \
        `depends_on`, `agent_model`, `files_touched`, `spec_references`, `rationale` and \
        `assumptions`. Only `depends_on`, `files_touched` and `assumptions` may be empty. An \
        imported plan needs only ids.",
    help: "Add the field.",
    bad: r#"
=== plan.json
⟨plan: "tasks": [{"id": "1", "rationale": ""}]⟩
"#,
    good: r#"
=== plan.json
⟨plan: "tasks": [{"id": "1", "rationale": "First, because every other task needs it."}]⟩
"#,
}

pub(crate) fn check(_: &Plans<'_>, plan: &Plan, out: &mut Findings) {
    for fault in &plan.faults {
        let Fault::Missing(index, fields) = fault else { continue };
        let task = &plan.tasks[*index];
        let message = format!(
            "task {} has no {}",
            task.name(),
            fields.iter().map(|field| format!("`{field}`")).collect::<Vec<_>>().join(", ")
        );
        out.report(&RULE, plan.at(task.id.span), message)
            .about([task])
            .detail("fields", fields.clone());
    }
}
