//! Knows a plan by its place and, for JSON, by its keys.

use gatewright_source::path;
use gatewright_source::tree::Tree;

use crate::model::Format;

/// The format of the plan that a file in this place would be.
pub(crate) fn by_place(tree: &Tree<'_>, file: &str) -> Option<Format> {
    let (name, folder) = (path::name(file), path::parent(file));
    let is = |wanted: &str| name.eq_ignore_ascii_case(wanted);
    if is("tasks.md") {
        let is_numbered = path::name(folder).starts_with(|digit: char| digit.is_ascii_digit());
        let has_siblings = tree.holds(folder, "spec.md") && tree.holds(folder, "plan.md");
        return match path::name(path::parent(folder)) {
            _ if folder.contains("/.kiro/specs/") => Some(Format::Kiro),
            _ if folder.contains("/openspec/changes/") => Some(Format::OpenSpec),
            _ if folder.contains("/specs/") && has_siblings => Some(Format::SpecKit),
            "specs" if is_numbered => Some(Format::SpecKit),
            _ => None,
        };
    }
    if is("tasks.json") && path::name(folder) == "tasks" {
        return Some(Format::TaskMaster);
    }
    let ending = name.get(name.len().saturating_sub(".plan.json".len())..).unwrap_or("");
    (is("plan.json") || ending.eq_ignore_ascii_case(".plan.json")).then_some(Format::Gatewright)
}

fn count_keys(text: &str, keys: &[&str]) -> usize {
    keys.iter().filter(|key| text.contains(&format!("\"{key}\""))).count()
}

/// Many programs write a `plan.json` or a `tasks.json`. The text is searched, not parsed, so that a
/// broken file of ours is still known for ours.
pub(crate) fn is_confirmed(format: Format, file: &str, text: &str) -> bool {
    const OUR_KEYS: &[&str] = &[
        "files_touched",
        "spec_references",
        "agent_model",
        "verify_by",
        "created_by_task",
        "cross_cutting_concerns",
        "entities",
    ];
    match format {
        Format::Gatewright => {
            let ours = count_keys(text, OUR_KEYS);
            count_keys(text, &["tasks"]) == 1
                && ours > 0
                && ours + count_keys(text, &["contract", "acceptance_criteria", "depends_on"]) > 1
        }
        Format::TaskMaster => {
            file.contains("/.taskmaster/")
                || count_keys(text, &["tasks", "dependencies", "subtasks", "testStrategy"]) >= 3
        }
        _ => true,
    }
}

/// The format of a file that the user calls a plan, wherever it lies.
pub(crate) fn by_content(tree: &Tree<'_>, file: &str, text: &str) -> Format {
    let folder = path::parent(file);
    if !path::is_markdown(file) {
        let is_task_master = count_keys(text, &["dependencies", "subtasks", "testStrategy"]) > 0
            && count_keys(text, &["depends_on"]) == 0;
        return if is_task_master { Format::TaskMaster } else { Format::Gatewright };
    }
    match () {
        () if tree.holds(folder, "requirements.md") || tree.holds(folder, "bugfix.md") => {
            Format::Kiro
        }
        () if tree.holds(folder, "spec.md") || text.contains("] T0") => Format::SpecKit,
        () if text.contains("_Requirements:") => Format::Kiro,
        () => Format::OpenSpec,
    }
}
