use crate::rules::prelude::*;
use crate::rules::validity::invalid_encoding;

rule! {
    RULE = "SCAN-INVALID-TEXT", Medium, "A Markdown file other than `SKILL.md` is not text",
    explanation: "An agent that opens the file gets garbled text or an error. What could be \
        decoded is still checked.",
    help: "Save the file as UTF-8.",
    bad: "
See [the menu](menu.md).
=== skills/demo/menu.md
Caf⟨byte E9⟩ au lait.
",
    good: "
See [the menu](menu.md).
=== skills/demo/menu.md
Café au lait.
",
}

pub(crate) fn check(_: &Workspace<'_>, document: &Document, out: &mut Findings) {
    // macOS leaves binary `._name.md` files beside the real ones.
    let is_checked = document.is_markdown
        && document.role != Role::Skill
        && !path::name(&document.path).starts_with("._");
    if let Some((span, message)) = invalid_encoding::describe(document).filter(|_| is_checked) {
        out.report(&RULE, document.at(span), message);
    }
}
