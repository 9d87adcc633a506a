//! Our own JSON. Keys that it does not know are passed over, as real plans have many.

use std::sync::Arc;

use gatewright_source::data::Node;
use gatewright_source::path;
use gatewright_source::text::shorten;

use super::{Cites, Files, Fit, Format, PLAIN};
use crate::file::VERSION;
use crate::load::{Source, first_line};
use crate::model::{
    Criterion, Fault, FileClaim, Plan, ReferenceSpans, Spanned, SpecReference, Task,
};
use crate::read::json::{self, JsonReader, count_keys};

pub(crate) static FORMAT: Format = Format {
    name: "gatewright",
    title: "plan.json",
    place: |_, file| Fit::Likely.when(has_our_name(file)),
    confirms: |_, text| has_our_keys(text),
    likeness: |_, file, _| Fit::LastResort.when(!path::is_markdown(file)),
    read: |source| vec![read(source)],
    expects_citation: |_| true,
    has_contract: true,
    has_standalone_tasks: true,
    lists_dependencies: true,
    files: Files::Listed,
    cites: Cites::Always,
    ..PLAIN
};

const VERIFY_BY: [&str; 5] = ["test", "schema_check", "file_exists", "lint", "manual"];

/// `plan.json` or `NAME.plan.json`.
fn has_our_name(file: &str) -> bool {
    let mut parts = path::name(file).rsplit('.');
    ["json", "plan"]
        .iter()
        .all(|wanted| parts.next().is_some_and(|it| it.eq_ignore_ascii_case(wanted)))
}

/// Many programs write a `plan.json`.
fn has_our_keys(text: &str) -> bool {
    let of_tasks = ["files_touched", "spec_references", "agent_model", "verify_by"];
    let ours = count_keys(text, &of_tasks)
        + count_keys(text, &["created_by_task", "cross_cutting_concerns", "entities"]);
    count_keys(text, &["tasks"]) == 1
        && ours > 0
        && ours + count_keys(text, &["contract", "acceptance_criteria", "depends_on"]) > 1
}

/// A file that `plan import` wrote keeps the format that it came from, and may lack what that lacks.
pub(crate) fn read(source: Arc<Source>) -> Plan {
    let mut plan = Plan::new(source, &FORMAT);
    let Some(root) = json::parse(&mut plan) else { return plan };
    if let Some(version) = root
        .get("schema")
        .filter(|version| version.is_plain() && version.text() != Some(&VERSION.to_string()))
    {
        let message = format!(
            "plan format {} is unknown; this release reads {VERSION}",
            shorten(version.text().unwrap_or(""), 20)
        );
        plan.faults.push(Fault::Invalid(version.span, message));
        return plan;
    }
    let origin = root.get("source").and_then(|source| source.get("format")?.text());
    plan.format = origin.and_then(Format::named).unwrap_or(&FORMAT);
    let is_imported = *plan.format != FORMAT;
    let mut reader = JsonReader { faults: &mut plan.faults, allows_numeric_ids: false };
    for (index, node) in reader.objects(&root, "tasks").into_iter().enumerate() {
        plan.tasks.push(task(&mut reader, node, index, is_imported));
        let missing = missing_fields(node, is_imported);
        reader.faults.extend((!missing.is_empty()).then_some(Fault::Missing(index, missing)));
    }
    let concerns = reader.strings(&root, "cross_cutting_concerns");
    plan.concerns = concerns.into_iter().map(|concern| concern.text).collect();
    // Plans from elsewhere may use this key for something else.
    let deferred = root
        .get("deferred")
        .and_then(Node::list)
        .into_iter()
        .flatten()
        .filter(|item| item.filled("spec").is_some());
    plan.deferred = deferred.map(|reference| spec_reference(&mut reader, reference)).collect();
    check_other_parts(&mut reader, &root);
    if root.get("tasks").is_none_or(is_blank) && !is_imported {
        let span =
            root.field("tasks").map_or_else(|| first_line(&plan.source), |field| field.key_span);
        plan.faults.push(Fault::Invalid(span, "the plan has no `tasks`".into()));
    }
    plan.root = Some(root);
    plan
}

fn is_blank(node: &Node) -> bool {
    node.is_null()
        || node.text().is_some_and(|text| text.trim().is_empty())
        || node.list().is_some_and(<[Node]>::is_empty)
}

fn missing_fields(task: &Node, is_imported: bool) -> Vec<&'static str> {
    const FILLED: [&str; 7] = [
        "id",
        "title",
        "description",
        "acceptance_criteria",
        "agent_model",
        "spec_references",
        "rationale",
    ];
    const MAY_BE_EMPTY: [&str; 3] = ["depends_on", "files_touched", "assumptions"];
    let filled = FILLED.into_iter().filter(|key| task.get(key).is_none_or(is_blank));
    let present = MAY_BE_EMPTY.into_iter().filter(|key| task.get(key).is_none_or(Node::is_null));
    filled.chain(present).filter(|key| !is_imported || *key == "id").collect()
}

fn task(reader: &mut JsonReader<'_>, node: &Node, index: usize, is_imported: bool) -> Task {
    let id = node.get("id").filter(|id| !is_blank(id)).and_then(|id| reader.id(id, "`id`"));
    Task {
        is_unnamed: id.is_none(),
        id: id.unwrap_or_else(|| json::id_by_place(node, index)),
        title: reader.text(node, "title"),
        description: reader.text(node, "description"),
        criteria: criteria(reader, node, is_imported),
        depends_on: reader.ids(node, "depends_on"),
        depends_on_list: node
            .get("depends_on")
            .filter(|list| list.list().is_some())
            .map(|list| list.span),
        agent_model: reader.text(node, "agent_model").text,
        files: files(reader, node),
        references: reader
            .objects(node, "spec_references")
            .into_iter()
            .map(|reference| spec_reference(reader, reference))
            .collect(),
        rationale: reader.text(node, "rationale"),
        assumptions: reader
            .strings(node, "assumptions")
            .into_iter()
            .map(|assumption| assumption.text)
            .collect(),
        status: json::status(node),
        done_mark: json::done_mark(node),
        must_haves: node.get("must_haves").filter(|_| is_imported).cloned(),
        is_optional: node.get("optional").and_then(Node::text) == Some("true"),
        ..Task::default()
    }
}

fn files(reader: &mut JsonReader<'_>, task: &Node) -> Vec<FileClaim> {
    let mut files = Vec::new();
    for mut path in reader.strings(task, "files_touched") {
        // Models add remarks: `src/loans.py (modify)`.
        if let Some(at) = path.text.rfind(" (").filter(|_| path.text.ends_with(')')) {
            path.text.truncate(at);
        }
        if path.text.trim().is_empty() {
            reader
                .faults
                .push(Fault::Invalid(path.span, "a path in `files_touched` is empty".into()));
        } else {
            files.push(FileClaim { path, is_new: false });
        }
    }
    files
}

fn criteria(reader: &mut JsonReader<'_>, task: &Node, is_imported: bool) -> Vec<Criterion> {
    // Older plans hold one string of `- text [verify: test]` lines.
    if let Some(node) =
        task.get("acceptance_criteria").filter(|node| node.text().is_some() && !node.is_plain())
    {
        let lines = node
            .text()
            .unwrap_or("")
            .lines()
            .map(|line| line.trim().trim_start_matches("- "))
            .filter(|line| !line.is_empty());
        let criterion = |line: &str| {
            let (text, hint) = line
                .strip_suffix(']')
                .and_then(|line| line.rsplit_once("[verify:"))
                .map_or((line, None), |(text, hint)| (text, Some(hint)));
            Criterion {
                text: Spanned { text: text.trim().to_owned(), span: node.span },
                verify_by: hint.map(|hint| hint.trim().to_owned()),
                ..Criterion::default()
            }
        };
        return lines.map(criterion).collect();
    }
    let mut criteria = Vec::new();
    for node in reader.objects(task, "acceptance_criteria") {
        let faults_before = reader.faults.len();
        let [text, hint, command] =
            ["criterion", "verify_by", "command"].map(|key| reader.text(node, key));
        let is_known = VERIFY_BY.contains(&hint.text.as_str());
        match () {
            () if reader.faults.len() > faults_before => {}
            () if text.text.trim().is_empty() => reader.faults.push(Fault::Invalid(
                node.span,
                "a criterion needs its text under `criterion`".into(),
            )),
            () if is_known || (is_imported && hint.text.is_empty()) => {}
            () => reader.faults.push(Fault::Invalid(
                hint.span,
                format!("`verify_by` must be one of {}", VERIFY_BY.join(", ")),
            )),
        }
        criteria.push(Criterion {
            text,
            verify_by: is_known.then_some(hint.text),
            command: Some(command.text).filter(|command| !command.is_empty()),
            is_regression_guard: node.get("regression_guard").and_then(Node::text) == Some("true"),
        });
    }
    criteria
}

fn spec_reference(reader: &mut JsonReader<'_>, node: &Node) -> SpecReference {
    let [spec, section, requirement, id] =
        ["spec", "section", "requirement", "id"].map(|key| reader.text(node, key).text);
    if node.get("spec").is_none_or(is_blank) {
        reader.faults.push(Fault::Invalid(node.span, "a spec reference needs `spec`".into()));
    }
    let at = |key| node.get(key).map_or(node.span, |value| value.span);
    let spans = ReferenceSpans {
        spec: at("spec"),
        section: at("section"),
        requirement: at("requirement"),
        id: at("id"),
    };
    SpecReference {
        spec,
        section,
        requirement,
        id: Some(id).filter(|id| !id.trim().is_empty()),
        spans,
    }
}

fn check_other_parts(reader: &mut JsonReader<'_>, root: &Node) {
    for item in reader.objects(root, "validation") {
        let severity = reader.text(item, "severity");
        if !["critical", "warning", "note"].contains(&severity.text.to_ascii_lowercase().as_str()) {
            reader.faults.push(Fault::Invalid(
                severity.span,
                "`severity` must be one of critical, warning, note".into(),
            ));
        }
    }
    reader.text(root, "base");
    reader.objects(root, "waived_targets");
    let mut object = |key: &str| {
        root.get(key)
            .filter(|node| !node.is_null() && reader.expect(node, &format!("`{key}`"), "an object"))
    };
    object("specs");
    if let Some(contract) = object("contract") {
        for item in
            [reader.objects(contract, "entities"), reader.objects(contract, "relationships")]
                .concat()
        {
            item.get("created_by_task")
                .filter(|id| !id.is_null())
                .and_then(|id| reader.id(id, "`created_by_task`"));
            reader.list(item, "key_fields");
        }
    }
}
