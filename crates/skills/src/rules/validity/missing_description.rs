use crate::rules::prelude::*;

rule! {
    RULE = "AS-SKILL-MISSING-DESCRIPTION", Error, "The skill has no `description`",
    explanation: "The description is all that an agent sees when it picks a skill. Without one \
        the skill is dropped or never chosen. A misspelt key is pointed out, and `--fix` corrects \
        it.",
    help: "Add a `description` that says what the skill does and when to use it.",
    topics: &[Clarity],
    bad: "
---
name: demo
descripton: Drafts notes. Use when asked for a changelog.
---
",
    good: "
---
name: demo
description: Drafts notes. Use when asked for a changelog.
---
",
}

pub(crate) fn check(_: &Workspace<'_>, skill: &Skill, out: &mut Findings) {
    let entry = skill.entry();
    let Some(present) = fields::parsed(entry).filter(|_| entry.field("description").is_none())
    else {
        return;
    };
    match fields::misspelling_of(entry, "description") {
        Some(typo) => {
            let message =
                format!("`description` is missing: `{}` looks like a slip for it", typo.key);
            out.report(&RULE, entry.at(typo.key_span), message)
                .help("Spell the key `description`.")
                .fix(fields::respell(typo, "description"))
        }
        None => out.report(
            &RULE,
            entry.at(fields::first_key(present)),
            "the front matter has no `description`",
        ),
    }
    .cause("description");
}
