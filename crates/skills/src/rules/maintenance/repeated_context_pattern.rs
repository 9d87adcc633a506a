use crate::repeats::PASSAGE;
use crate::rules::prelude::*;

rule! {
    RULE = "MAINT-REPEATED-CONTEXT-PATTERN", Medium,
    "The same passage stands in three or more files",
    explanation: "A passage is a run of 40 estimated tokens outside code blocks, with at least \
        140 characters, 12 distinct tokens and 14 that are more than filler. Matches within 8 \
        lines of each other are one finding.",
    help: "Keep the text in one file and link to it. If each skill must stand alone, suppress \
        this with that reason.",
    scope: Project,
    topics: &[Repeat],
    bad: "
=== skills/one/SKILL.md
⟨front matter⟩
⟨3 × Staging resets every night, so seed its database, warm both caches and wait until health checks turn green. ⟩
=== skills/two/SKILL.md
⟨front matter⟩
⟨3 × Staging resets every night, so seed its database, warm both caches and wait until health checks turn green. ⟩
=== skills/three/SKILL.md
⟨front matter⟩
⟨3 × Staging resets every night, so seed its database, warm both caches and wait until health checks turn green. ⟩
",
    good: "
=== skills/one/SKILL.md
⟨front matter⟩
⟨3 × Staging resets every night, so seed its database, warm both caches and wait until health checks turn green. ⟩
=== skills/two/SKILL.md
⟨front matter⟩
First [prepare staging](../one/SKILL.md).
",
}

pub(crate) fn check(repeats: &Repeats<'_>, out: &mut Findings) {
    for group in &repeats.passages {
        repeats.report(&RULE, group, ("passage", PASSAGE), out);
    }
}
