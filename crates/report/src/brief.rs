//! One task's brief, as Markdown for an agent to read.

use gatewright_plan::brief::{Brief, Document, Parent};

use crate::escape::terminal;

pub fn markdown(brief: &Brief) -> String {
    let task = &brief.task;
    let criterion = |criterion: &gatewright_plan::file::Criterion| {
        let how = [&criterion.verify_by, &criterion.command]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(": ");
        if how.is_empty() {
            criterion.criterion.clone()
        } else {
            let guard = if criterion.regression_guard { "; a regression guard" } else { "" };
            format!("{} (verify by {how}{guard})", criterion.criterion)
        }
    };
    let needs_its_plan = !brief.format.has_standalone_tasks;
    let is_quoted =
        |text: &str| brief.sections.iter().any(|section| section.text.contains(text.trim()));
    let cited = task.spec_references.iter().map(|reference| {
        if let Some(id) =
            reference.id.as_ref().filter(|_| needs_its_plan && is_quoted(&reference.requirement))
        {
            return id.clone();
        }
        let parts = [
            reference.id.as_deref().unwrap_or(""),
            &reference.spec,
            &reference.section,
            &reference.requirement,
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" / ")
    });
    let entities = |is_change: bool| {
        let own =
            brief.entities.iter().filter(|entity| (entity["action"] == "change") == is_change);
        let shown = |entity: &serde_json::Value| {
            let mut entity = entity.clone();
            entity
                .as_object_mut()
                .into_iter()
                .for_each(|keys| keys.retain(|key, _| key != "action"));
            entity.to_string()
        };
        own.map(shown).collect()
    };
    let lists: [(&str, Vec<String>); 13] = [
        ("Acceptance criteria", task.acceptance_criteria.iter().map(criterion).collect()),
        ("Files", task.files_touched.clone()),
        ("What must hold afterwards", task.must_haves.iter().flat_map(must_haves).collect()),
        ("Entities to create", entities(false)),
        ("Entities to change, each in more than comments and layout", entities(true)),
        ("Relationships to create", brief.relationships.iter().map(ToString::to_string).collect()),
        (
            "Entities that earlier tasks create or change",
            brief.available.iter().map(ToString::to_string).collect(),
        ),
        (
            "Other tasks",
            brief
                .related_tasks
                .iter()
                .filter(|other| {
                    !brief.parents.iter().any(|parent| parent.id.as_ref() == Some(&other.id))
                })
                .map(|other| format!("{} {}: {}", other.relation, other.id, other.title))
                .collect(),
        ),
        ("Assumptions", task.assumptions.clone()),
        ("Cross-cutting concerns", brief.cross_cutting_concerns.clone()),
        ("Requirements", cited.collect()),
        ("Cited, but not found", brief.unresolved.clone()),
        (
            "Also read, where it bears on the task",
            brief.documents.iter().filter_map(left_to_read).collect(),
        ),
    ];
    let mut blocks = vec![
        format!("# Task {}: {}", terminal(&task.id), terminal(&task.title)),
        printable(&task.description),
    ];
    blocks.extend(
        (!task.rationale.is_empty())
            .then(|| format!("Why it is a task of its own: {}", printable(&task.rationale))),
    );
    if needs_its_plan {
        let tag =
            brief.tag.as_ref().map(|tag| format!(", under the tag `{tag}`")).unwrap_or_default();
        blocks.push(printable(&format!("This task is from the plan {}{tag}.", brief.plan)));
    }
    for (title, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
        let items: Vec<String> = items
            .iter()
            .map(|item| format!("- {}", printable(item).replace('\n', "\n  ")))
            .collect();
        blocks.push(format!("## {title}\n\n{}", items.join("\n")));
    }
    blocks.extend(brief.parents.iter().map(parent));
    blocks.extend(brief.sections.iter().map(|it| excerpt(&it.path, it.line, &it.text)));
    let quoted = brief.documents.iter().filter(|document| !document.text.is_empty());
    blocks.extend(quoted.map(|document| excerpt(&document.path, 1, &document.text)));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// Each item of each list, after the list's name.
fn must_haves(lists: &serde_json::Value) -> Vec<String> {
    let items = |value: &serde_json::Value| -> Vec<String> {
        let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        listed.iter().map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned)).collect()
    };
    let Some(lists) = lists.as_object() else { return items(lists) };
    let named = lists.iter().map(|(name, list)| (name, items(list)));
    named
        .flat_map(|(name, items)| items.into_iter().map(move |it| format!("{name}: {it}")))
        .collect()
}

fn printable(text: &str) -> String {
    text.lines().map(terminal).collect::<Vec<_>>().join("\n")
}

fn left_to_read(document: &Document) -> Option<String> {
    let path = &document.path;
    Some(match (&document.unreadable, document.rest_from_line?) {
        (Some(cause), _) => format!("{path}, which could not be quoted: {cause}"),
        (None, 1) => path.clone(),
        (None, line) => format!("{path} from line {line}; its start is quoted below"),
    })
}

fn parent(parent: &Parent) -> String {
    let task = parent.id.as_ref().map(|id| format!("task {id}: ")).unwrap_or_default();
    let heading = format!("## Part of {}", terminal(&format!("{task}{}", parent.title)));
    let details = parent.details.strip_prefix(&format!("{}\n", parent.title));
    let details = Some(details.unwrap_or(&parent.details).to_owned());
    let criteria = parent.criteria.iter().map(|criterion| format!("To test it: {criterion}"));
    let parts: Vec<String> = details
        .into_iter()
        .filter(|it| !it.is_empty() && *it != parent.title)
        .chain(criteria)
        .collect();
    if parts.is_empty() { heading } else { format!("{heading}\n\n{}", fenced(&parts.join("\n\n"))) }
}

fn excerpt(path: &str, line: usize, text: &str) -> String {
    format!("## From {}:{line}\n\n{}", terminal(path), fenced(text))
}

/// The fence is longer than any in the text, so a spec's own headings stay inside it.
fn fenced(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}markdown\n{}\n{fence}", printable(text))
}
