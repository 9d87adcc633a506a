use crate::budget::Budget;
use crate::rules::prelude::*;
use crate::settings::AssetKind;

rule! {
    RULE = "QUAL-SKILL-TOKEN-BUDGET", Medium, "The body of `SKILL.md` is over its token budget",
    explanation: "The whole body enters the prompt each time the skill is used. Above 6,400 \
        estimated tokens the finding is medium, and above 8,000 high; \
        `quality.skill_token_warning` and `quality.skill_token_high` change that. The three \
        largest sections are listed to show where the bulk is, not as orders to split: a long, \
        focused workflow can be right.",
    help: "Keep routing, steps, constraints and completion criteria here; move detail into \
        `references/` and link to it.",
    topics: &[Size],
    bad: "
## Every error code

⟨2500 × Code means this. ⟩
",
    good: "
Look the code up in [the list](references/codes.md).
=== skills/demo/references/codes.md
⟨2000 × Code means this. ⟩
",
}

pub(crate) fn check(workspace: &Workspace<'_>, skill: &Skill, out: &mut Findings) {
    let budget = Budget::new(&workspace.settings.quality, AssetKind::Skill, None);
    budget.enforce(&RULE, skill.entry(), skill.entry().body_tokens, out);
}
