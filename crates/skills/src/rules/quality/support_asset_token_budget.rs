use crate::budget::Budget;
use crate::rules::prelude::*;
use crate::settings::AssetKind;

rule! {
    RULE = "QUAL-SUPPORT-ASSET-TOKEN-BUDGET", Medium,
    "A context, reference, profile or example is over its token budget",
    explanation: "An agent reads such a file whole. The medium and high thresholds, in estimated \
        tokens of the full file, are 6,400 and 8,000 for a context, 7,200 and 9,000 for a \
        reference, 3,200 and 4,000 for a profile, and 4,800 and 6,000 for an example; \
        `quality.KIND_token_warning` and `quality.KIND_token_high` change them. A valid \
        `token_budget_override` raises the warning threshold, and the high one with it if it must.",
    help: "Split it where its meaning allows. If a person agrees that it must stay whole, record \
        that with `token_budget_override` and `token_budget_rationale`.",
    topics: &[Size],
    bad: "
Look the code up in [the list](references/codes.md).
=== skills/demo/references/codes.md
⟨2500 × Code means this. ⟩
",
    good: "
Look the code up in [the list](references/codes.md).
=== skills/demo/references/codes.md
---
token_budget_override: 8000
token_budget_rationale: One table, searched from top to bottom.
---
⟨2500 × Code means this. ⟩
",
}

pub(crate) fn check(workspace: &Workspace<'_>, document: &Document, out: &mut Findings) {
    let Some(kind) = document.asset.filter(|&kind| kind != AssetKind::Skill) else { return };
    let declared = document.budget_override();
    let quality = &workspace.settings.quality;
    let (budget, (warning, high)) = (Budget::new(quality, kind, declared), quality.budget(kind));
    if let Some(finding) = budget.enforce(&RULE, document, document.file_tokens(), out) {
        finding
            .detail("assetKind", kind.name())
            .detail("declaredOverride", declared)
            .detail("overrideAffectsEffectiveWarning", budget.warning > warning)
            .detail("overrideValidationBaseline", kind.override_baseline())
            .detail("repositoryWarningThreshold", warning)
            .detail("repositoryHighThreshold", high)
            .detail("effectiveWarningThreshold", budget.warning)
            .detail("effectiveHighThreshold", budget.high)
            .detail("defaultLimit", kind.default_budget().0)
            .detail("effectiveLimit", budget.warning);
    }
}
