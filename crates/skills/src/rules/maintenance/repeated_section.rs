use crate::repeats::SECTION;
use crate::rules::prelude::*;

rule! {
    RULE = "MAINT-REPEATED-SECTION", Medium, "The same section stands in two or more files",
    explanation: "Copies drift apart. A section counts from 40 estimated tokens and 240 \
        characters, ignoring white space and ASCII letter case. Neighbouring sections are one \
        finding, and what lies inside them is not reported again. Copies of a whole skill for \
        several hosts are one skill. All that two files share is one finding, whichever of the \
        rules on repeats finds it. It is low for a copy that is there by design: a compiled file, \
        one guide in several languages, or a README.",
    help: "Keep the text in one file and link to it. If each skill must stand alone, suppress \
        this with that reason.",
    scope: Project,
    topics: &[Repeat],
    bad: "
=== skills/one/SKILL.md
⟨front matter⟩
## Tone
⟨15 × Write plain words. ⟩
=== skills/two/SKILL.md
⟨front matter⟩
## Tone
⟨15 × Write plain words. ⟩
",
    good: "
=== skills/one/SKILL.md
⟨front matter⟩
## Tone
⟨15 × Write plain words. ⟩
=== skills/two/SKILL.md
⟨front matter⟩
Follow [the tone guide](../one/SKILL.md#tone).
",
}

pub(crate) fn check(repeats: &Repeats<'_>, out: &mut Findings) {
    for group in &repeats.sections {
        repeats.report(&RULE, group, ("section", SECTION), out);
    }
}
