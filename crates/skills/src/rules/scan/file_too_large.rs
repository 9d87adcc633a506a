use crate::rules::prelude::*;

rule! {
    RULE = "SCAN-FILE-TOO-LARGE", High, "`SKILL.md` is past the size limit",
    explanation: "A host loads the whole file into the prompt, and one of this size cannot fit. \
        Only its front matter is checked. The limit is `max_file_size_bytes`, 512 KiB by default; \
        a larger support file is listed as skipped instead.",
    help: "Move the bulk into files that the skill links to, or raise `max_file_size_bytes`.",
    topics: &[Unread],
    bad: "⟨60000 × Read the log. ⟩",
    good: "Read the log.",
}

pub(crate) fn check(workspace: &Workspace<'_>, skill: &Skill, out: &mut Findings) {
    if let Some(size) = skill.entry().oversize {
        let limit = workspace.settings.max_file_size_bytes;
        let message = format!(
            "the file has {size} bytes, over the limit of {limit}; its body was not checked"
        );
        out.report(&RULE, skill.entry().opening(), message)
            .detail("size", size)
            .detail("limit", limit)
            .cause("size");
    }
}
