//! The rules of `check --since`. In an example, files under `before/` are the earlier revision.

gatewright_findings::rules! {
    scope: Change;

    CONTENT_LOST = "CHANGE-CONTENT-LOST", Medium, "A change dropped something that the skill said",
    explanation: "Only under `--since`. A section, paragraph, sentence, step, table row or code block \
        is gone, or has lost a number, flag, name or negation. It is medium where a diff would hide \
        that: in a move, a split or a rewrite, or when nothing leads to the text's file any more. It is \
        also medium for a dropped prohibition, and for something that the skill still relies on. Any \
        other edit or deletion is low. A file's losses are shown as one finding, the worst first. \
        Reordering, rewrapping, new markup, mended typos and most rewordings are no loss. Edits to \
        scripts and READMEs are not judged.",
    help: "Put it back, or tell the reviewer that it was meant to go.",
    confidence: Medium,
    bad: "
Push the tag.
=== before/skills/demo/SKILL.md
⟨front matter⟩
Push the tag. Never force it.
",
    good: "
- Never force it.
- Push the tag.
=== before/skills/demo/SKILL.md
⟨front matter⟩
Push the tag. Never force it.
";

    PURPOSE_DRIFT = "CHANGE-PURPOSE-DRIFT", Medium,
    "A changed description will be picked for other requests",
    explanation: "Only under `--since`. The description has lost many of its words, a trigger or what \
        it was not for; or a trigger that went to this skill now matches a sibling better. A lost exclusion is \
        medium, and the rest is low, since the diff shows it. Words are compared, so a synonym can count as a loss. Adding to a description is fine.",
    help: "Keep the words that requests are matched by, or tell the reviewer that the skill's job has changed.",
    confidence: Medium,
    bad: "
---
name: demo
description: Drafts release notes. Use when asked for release notes.
---
=== before/skills/demo/SKILL.md
---
name: demo
description: Drafts release notes. Use when asked for release notes or a changelog.
---
",
    good: "
---
name: demo
description: Drafts release notes from commits. Use when asked for a changelog or release notes.
---
=== before/skills/demo/SKILL.md
---
name: demo
description: Drafts release notes. Use when asked for release notes or a changelog.
---
";

    BROKE_REFERENCE = "CHANGE-BROKE-REFERENCE", High,
    "A reference that worked before the change leads nowhere now",
    explanation: "Only under `--since`. A file, heading or skill was renamed, moved or deleted, and a \
        skill, agent, command, manifest, `CLAUDE.md` or README still points at it. Where the new \
        place is known, `--unsafe-fixes` points the reference there.",
    help: "Point it at the new place, or keep the old one.",
    bad: "
Use [our tone](references/tone.md).
=== skills/demo/references/voice.md
Write plain words.
=== before/skills/demo/SKILL.md
⟨front matter⟩
Use [our tone](references/tone.md).
=== before/skills/demo/references/tone.md
Write plain words.
",
    good: "
Use [our tone](references/voice.md).
=== skills/demo/references/voice.md
Write plain words.
=== before/skills/demo/SKILL.md
⟨front matter⟩
Use [our tone](references/tone.md).
=== before/skills/demo/references/tone.md
Write plain words.
";

    POLICY_WEAKENED = "POLICY-WEAKENED", High, "A change loosens the gates that it is judged by",
    explanation: "Only under `--since`. A token budget was raised, or `quality.ci_policy` lowered. The \
        stricter `ci_policy` of the two revisions decides: high for `fail`, medium for `warn`, and \
        nothing for `off`. Other loosening is medium: a higher `fail_on`, `strict` switched off, a new \
        `ignore`, `exclude` or suppression, a lower scan limit, or a file's `token_budget_override`. Neither the config \
        nor a comment can silence this rule.",
    help: "Undo it, or have the owner of the policy approve it in a change of its own.",
    silenced_by: CommandLine,
    bad: "
=== gatewright.toml
[quality]
skill_token_warning = 7000
=== before/gatewright.toml
[quality]
skill_token_warning = 6000
",
    good: "
=== gatewright.toml
[quality]
skill_token_warning = 5000
=== before/gatewright.toml
[quality]
skill_token_warning = 6000
";
}
