use crate::drivers::KINDS;
use crate::rules::prelude::*;

rule! {
    RULE = "PROFILE-UNILATERAL-DECISION", Error,
    "A decision rests on an agent's default alone (RQ-7)",
    explanation: "A decision is grounded in a pin, a system, an epic or a regulation, or is an \
        agent's default that the person approves.",
    help: "Cite one of those, or undo the change.",
    bad: r#"
=== product/architecture/decision-manifest-refine-quality-profile.yaml
⟨after a refinement, with this replaced⟩
kind: project_profile_pin → kind: agent_default_unilateral
"#,
    good: r#"
=== product/architecture/decision-manifest-refine-quality-profile.yaml
⟨unchanged since the refinement⟩
"#,
}

pub(crate) fn check(refined: &Refined, out: &mut Findings) {
    let Some(file) = &refined.manifest else { return };
    for decision in refined.decisions() {
        let kind = yaml::text(decision, "grounding_source.kind")
            .or(yaml::text(decision, "grounding_source"));
        if let Some(kind) =
            kind.filter(|kind| !KINDS.contains(kind) && *kind != "agent_default_with_user_approval")
        {
            out.report(
                &RULE,
                file.at_key(decision, "grounding_source.kind"),
                format!("`{}` is no ground for a decision", shorten(kind, 60)),
            );
        }
    }
}
