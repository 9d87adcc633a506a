use crate::rules::prelude::*;

rule! {
    RULE = "META-INACTIVE-DEPENDENCY", High,
    "A declared context is suspended, deprecated or archived",
    explanation: "The skill rests on text that its owner has withdrawn. An optional context is \
        medium.",
    help: "Depend on the asset that replaces it.",
    scope: Project,
    topics: &[Dependency],
    bad: r#"
---
name: demo
description: Drafts notes. Use when asked for a changelog.
metadata:
  renma.requires-context: '["contexts/style.md"]'
---
=== contexts/style.md
---
status: deprecated
---
"#,
    good: r#"
---
name: demo
description: Drafts notes. Use when asked for a changelog.
metadata:
  renma.requires-context: '["contexts/style.md"]'
---
=== contexts/style.md
---
status: stable
---
"#,
}

pub(crate) fn check(workspace: &Workspace<'_>, document: &Document, out: &mut Findings) {
    for dependency in workspace.dependencies(document).iter().filter(|_| !document.is_inactive()) {
        let Some(target) = dependency.target.filter(|target| target.is_inactive()) else {
            continue;
        };
        let Some(status) = target.governed("status") else { continue };
        let message = format!(
            "context `{}` is {}",
            shorten(&dependency.name, 100),
            status.node.text().unwrap_or("")
        );
        out.report(&RULE, document.at(dependency.span), message)
            .severity(if dependency.is_required { Severity::High } else { Severity::Medium })
            .detail("required", dependency.is_required)
            .related(target.at(status.span()), "its status");
    }
}
