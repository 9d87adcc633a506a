use crate::rules::prelude::*;

rule! {
    RULE = "AS-SKILL-NAME-MISMATCH", Medium, "The `name` differs from the skill's folder",
    explanation: "The specification requires the two to match. Some hosts go by the folder and \
        some by the name, and strict ones skip the skill. An error under `--strict`; low for a \
        skill at the top of a git repository, whose folder is named by whoever clones it. The fix \
        is unsafe because other files may use the old name.",
    help: "Give the skill and its folder the same name.",
    bad: "
---
name: release-notes
description: Drafts notes. Use when asked for a changelog.
---
",
    good: "
---
name: demo
description: Drafts notes. Use when asked for a changelog.
---
",
}

pub(crate) fn check(workspace: &Workspace<'_>, skill: &Skill, out: &mut Findings) {
    let entry = skill.entry();
    let (Some(field), Some(written)) = (entry.field("name"), entry.field_text("name")) else {
        return;
    };
    let (name, folder) = (fields::normalized(written), skill.folder_name());
    if fields::name_fault(&name).is_some() || name == fields::normalized(folder) {
        return;
    }
    let is_repository = workspace.tree.holds(&skill.folder, ".git");
    let lenient = if is_repository { Severity::Low } else { Severity::Medium };
    out.report(
        &RULE,
        skill.place_of("name"),
        format!("name `{written}` differs from the folder `{folder}`"),
    )
    .severity(fields::severity_unless_strict(workspace.settings, lenient))
    .fix(fields::rename_after_folder(skill, field).filter(|_| !is_repository));
}
