//! R6 and the order of steps.

use serde_json::json;

use crate::refine_fixture::*;
use crate::sandbox::*;

/// What R6 says to a step that puts `new` in place of the whole body.
fn objection(old: &str, new: &str) -> String {
    let sandbox = project("");
    sandbox.skill("skills/demo", &format!("# Backups\n{old}\n")).commit();
    let request = planning(&sandbox, &[complaint("medium", "# Backups")]);
    let edit = json!({"action": "replace", "path": "SKILL.md", "first_line": 5, "last_line": lines(&request).len(), "quote": "# Backups", "text": format!("# Backups\n{new}")});
    let state = submit(&sandbox, &request, &plan(&[edit]));
    let give_up = json!({"steps": [], "declined": [{"finding": "F1", "reason": "No other way."}]});
    let state = drive(&sandbox, state, |_| vec![], |_| give_up.clone());
    sandbox.skill("skills/demo", &format!("# Backups\n{new}\n"));
    assert_eq!(sandbox.brief("--since HEAD --select CHANGE"), NONE, "a diff shows a new order");
    rulings(&state, "R6")
}

#[test]
fn steps_must_keep_their_order() {
    for (old, new) in [
        ("1. Dump the data.\n2. Drop the table.", "1. Drop the table.\n2. Dump the data."),
        ("1. Dump the data.\n2. Drop the table.", "- Drop the old table.\n- Dump the data."),
        (
            "## Step 1: Dump the data\nSlowly.\n## Step 2: Drop the table\nQuickly.",
            "## Step 1: Drop the table\nQuickly.\n## Step 2: Dump the data\nSlowly.",
        ),
        (
            "**Step 1:** Dump the data.\n\n**Step 2:** Drop the table.",
            "**Step 1:** Drop the table.\n\n**Step 2:** Dump the data.",
        ),
        ("```sh\nDump data\nDrop table\n```", "```sh\nDrop table\nDump data\n```"),
    ] {
        let said = objection(old, new);
        let (moved, passed) = said.split_once(" came after ").unwrap_or_default();
        assert!(moved.contains("Drop") && passed.contains("Dump"), "{new}: {said}");
    }
}

#[test]
fn what_has_no_order_may_move() {
    for (old, new) in [
        ("- Keep a copy.\n- Name the owner.", "- Name the owner.\n- Keep a copy."),
        (
            "## Save\n1. Lock it.\n2. Dump it.\n## Load\n1. Stop it.\n2. Read it.",
            "## Load\n1. Stop it.\n2. Read it.\n## Save\n1. Lock it.\n2. Dump it.",
        ),
        (
            "1. Test it.\n2. Pack it.\n3. Test it.",
            "1. Fetch the tools.\n2. Test it.\n3. Pack it.\n4. Test it.",
        ),
    ] {
        assert_eq!(objection(old, new), "", "{new}");
    }
}
