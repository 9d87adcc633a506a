//! Task Master's `tasks.json`, tagged and legacy.

use std::sync::Arc;

use gatewright_findings::Severity;
use gatewright_source::data::Node;
use gatewright_source::files::{INPUT_LIMIT, read_text};
use gatewright_source::tree::Tree;
use gatewright_source::{Error, Span, path};
use rustc_hash::FxHashSet;

use super::{Files, Fit, Format, PLAIN, Tags};
use crate::load::Source;
use crate::model::{Criterion, Fault, Plan, Spanned, Task};
use crate::read::json::{self, JsonReader, count_keys};
use crate::read::written_files;
use crate::rules::{About, subtask_id};

pub(crate) static FORMAT: Format = Format {
    name: "task-master",
    title: "Task Master",
    place: |_, file| {
        let is_named = path::name(file).eq_ignore_ascii_case("tasks.json");
        Fit::Likely.when(is_named && path::name(path::parent(file)) == "tasks")
    },
    confirms: |file, text| {
        file.contains("/.taskmaster/") || count_keys(text, &["tasks"]) + count_keys(text, KEYS) >= 3
    },
    likeness: |_, file, text| {
        let has_keys = count_keys(text, KEYS) > 0 && count_keys(text, &["depends_on"]) == 0;
        Fit::Likely.when(has_keys && !path::is_markdown(file))
    },
    read,
    documents: |nearby| {
        let mut found = nearby.above(&[".taskmaster/docs", "scripts/prd.txt"]);
        found.retain(|file| path::name(file).to_lowercase().contains("prd"));
        // Nothing records which of several a tag was made from.
        if found.len() == 1 { [found, Vec::new()] } else { [Vec::new(), found] }
    },
    tags: Some(Tags { default: "master", current: current_tag }),
    enforces_dependencies: true,
    files: Files::Guessed,
    ..PLAIN
};

const KEYS: &[&str] = &["dependencies", "subtasks", "testStrategy"];

/// The tag that was last switched to, or else the configured default.
fn current_tag(tree: &Tree<'_>, plan_file: &str) -> Result<Option<String>, Error> {
    let exists = |way: &String| tree.files.real(way).is_ok();
    let folders = path::ancestors_within(path::parent(plan_file), &tree.root);
    let home = folders.map(|above| path::join(above, ".taskmaster")).find(exists);
    for (name, pointer) in [("state.json", "/currentTag"), ("config.json", "/global/defaultTag")] {
        let Some(file) = home.as_ref().map(|home| path::join(home, name)).filter(exists) else {
            continue;
        };
        let text =
            read_text(tree.files, &file, INPUT_LIMIT).map_err(|it| Error::new(&file, it.cause))?;
        let settings: serde_json::Value =
            serde_json::from_str(text.as_str()).map_err(|it| Error::new(&file, it.to_string()))?;
        let tag = settings.pointer(pointer).and_then(|tag| tag.as_str());
        if let Some(tag) = tag.filter(|tag| !tag.is_empty()) {
            return Ok(Some(tag.to_owned()));
        }
    }
    Ok(None)
}

fn read(source: Arc<Source>) -> Vec<Plan> {
    let mut empty = Plan::new(source.clone(), &FORMAT);
    let Some(root) = json::parse(&mut empty) else { return vec![empty] };
    if root.get("tasks").is_some_and(|tasks| tasks.get("tasks").is_none()) {
        return vec![read_tag(empty, &root)];
    }
    let tags = root.fields().iter().filter(|field| field.node.get("tasks").is_some());
    let plans: Vec<Plan> = tags
        .map(|field| {
            let mut plan = Plan::new(source.clone(), &FORMAT);
            plan.tag = Some(field.key.clone());
            read_tag(plan, &field.node)
        })
        .collect();
    if plans.is_empty() { vec![empty] } else { plans }
}

fn read_tag(mut plan: Plan, tag: &Node) -> Plan {
    let mut reader = JsonReader { faults: &mut plan.faults, allows_numeric_ids: true };
    let mut dotted = Vec::new();
    for node in reader.objects(tag, "tasks") {
        let parent = plan.tasks.len();
        plan.tasks.push(task(&mut reader, node, parent));
        let prefix = format!("{}.", plan.tasks[parent].id.text);
        for child in reader.objects(node, "subtasks") {
            let mut subtask = task(&mut reader, child, plan.tasks.len());
            dotted.extend(subtask.id.text.contains('.').then_some(plan.tasks.len()));
            if !subtask.id.text.starts_with(&prefix) {
                subtask.id.text.insert_str(0, &prefix);
            }
            plan.tasks.push(Task { parent: Some(parent), ..subtask });
        }
    }
    report_dotted(&mut plan, &dotted);
    let unnamed = plan.tasks.iter().enumerate().filter(|(_, task)| task.is_unnamed);
    plan.faults.extend(unnamed.map(|(index, _)| Fault::Missing(index, vec!["id"])));
    // In a subtask a bare number is a sibling, or failing that a top-level task.
    let ids: FxHashSet<String> = plan.tasks.iter().map(|task| task.id.text.clone()).collect();
    for index in 0..plan.tasks.len() {
        let Some(parent) =
            plan.tasks[index].parent.map(|parent| plan.tasks[parent].id.text.clone())
        else {
            continue;
        };
        let Task { id, depends_on, .. } = &mut plan.tasks[index];
        for dependency in depends_on.iter_mut().filter(|dependency| !dependency.text.contains('.'))
        {
            let sibling = format!("{parent}.{}", dependency.text);
            // Read as a sibling, subtask 3.1's `1` would be itself; task 1 is what was meant.
            let means_task =
                ids.contains(&dependency.text) && (sibling == id.text || !ids.contains(&sibling));
            if !means_task {
                dependency.text = sibling;
            }
        }
    }
    plan
}

/// One finding for the plan, at the first of these subtasks that is still open.
fn report_dotted(plan: &mut Plan, dotted: &[usize]) {
    let tasks = || dotted.iter().map(|&index| &plan.tasks[index]);
    let Some(first) = tasks().find(|task| task.is_open()).or(tasks().next()) else { return };
    let message = match dotted.len() - 1 {
        0 => format!("subtask {} has a dot in its `id`", first.name()),
        others => format!("subtask {} and {others} more have a dot in their `id`", first.name()),
    };
    let place = plan.at(first.id.span);
    (plan.noticed.report(&subtask_id::RULE, place, message))
        .severity(if first.is_open() { Severity::Medium } else { Severity::Low })
        .about(tasks());
}

/// Task Master starts no task of a status that it does not know, either.
fn is_pause(status: &str) -> bool {
    !matches!(status, "pending" | "in-progress" | "done" | "completed" | "cancelled" | "canceled")
}

fn task(reader: &mut JsonReader<'_>, node: &Node, index: usize) -> Task {
    let id = node.get("id").and_then(|id| reader.id(id, "`id`"));
    let [title, description, details, strategy] =
        ["title", "description", "details", "testStrategy"].map(|key| reader.text(node, key));
    let written = |field: &Spanned| {
        let mut files = written_files::in_sentence(&field.text, Span::new(0, field.text.len()));
        files.iter_mut().for_each(|file| file.path.span = field.span);
        files
    };
    let files = Some(written(&title))
        .filter(|files| !files.is_empty())
        .unwrap_or_else(|| written(&description));
    let text = [description.text.trim(), details.text.trim()].join("\n\n").trim().to_owned();
    Task {
        is_unnamed: id.is_none(),
        id: id.unwrap_or_else(|| json::id_by_place(node, index)),
        title,
        description: Spanned { text, span: description.span },
        criteria: Vec::from_iter(
            (!strategy.text.trim().is_empty())
                .then(|| Criterion { text: strategy, ..Criterion::default() }),
        ),
        depends_on: reader.ids(node, "dependencies"),
        files,
        status: json::status(node),
        paused_as: node.filled("status").map(str::to_lowercase).filter(|status| is_pause(status)),
        done_mark: json::done_mark(node).or_else(|| {
            Some((Span::empty(node.fields().first()?.node.span.end()), r#", "status": "done""#))
        }),
        ..Task::default()
    }
}
