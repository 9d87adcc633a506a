//! The `<task>` elements of a plan. They only look like XML: their text holds code and bare `<` and `&`.

use gatewright_prose::Pattern;
use gatewright_source::Span;
use gatewright_source::data::Node;
use gatewright_source::front_matter::Envelope;
use gatewright_source::text::{lines, shorten};

use crate::load::{Source, first_line};
use crate::model::{Criterion, FileClaim, Spanned, Task};
use crate::read::{commands, headed, listed_files, steps};

static OPENING: Pattern = Pattern::exact(r#"(?m)^[ \t]*<task(?:\s(?:"[^"\n]*"|[^>"])*)?>"#);
static TYPE: Pattern = Pattern::exact(r#"\stype=["']([^"']*)"#);
static TITLE: Pattern = Pattern::exact(r#"\s(?:title|name)="([^"]*)"#);
static NUMBER: Pattern =
    Pattern::exact(r"^(?i:Task)\s*([0-9]+(?:\.[0-9]+)*[a-z]?)\s*(?::|：|—|-\s)\s*");
static ITEM: Pattern = Pattern::exact(r"^[0-9]+[.)]\s+");
static MARKER: Pattern = Pattern::exact(r"^\s*(?:[-*]\s+)?(?:<file>)?");

/// A plan that was written without elements has headings or a numbered list. Failing those too, a
/// file whose front matter says what it builds is one task.
pub(super) fn read(source: &Source, head: Option<&Node>) -> Vec<Task> {
    let text = source.text.as_str();
    let body = Span::new(Envelope::find(text).body_start(), text.len());
    let openings: Vec<Span> =
        OPENING.find_iter(body.of(text)).map(|tag| tag.shifted(body.start())).collect();
    let ends = openings.iter().skip(1).map(|next| next.start()).chain([text.len()]);
    let mut tasks: Vec<Task> = (openings.iter().zip(ends))
        .map(|(&tag, limit)| {
            let end = text[tag.end()..limit].find("</task>").map_or(limit, |at| tag.end() + at);
            task(text, tag.trimmed(text), Span::new(tag.end(), end))
        })
        .collect();
    let mut seen = rustc_hash::FxHashSet::default();
    if !tasks.iter().all(|task| !task.id.text.is_empty() && seen.insert(task.id.text.clone())) {
        (1..).zip(&mut tasks).for_each(|(number, task)| task.id.text = format!("{number}"));
    }
    if tasks.is_empty() {
        tasks = headed::read(source, body);
    }
    if tasks.is_empty() {
        tasks = numbered_items(source);
    }
    let is_a_unit =
        head.is_some_and(|head| head.get("files_modified").or(head.get("must_haves")).is_some());
    if tasks.is_empty() && is_a_unit && !body.trimmed(text).is_empty() {
        tasks.push(as_one_task(source, head, "1".into()));
    }
    tasks
}

fn numbered_items(source: &Source) -> Vec<Task> {
    let (text, headings) = (source.text.as_str(), &source.markdown.headings);
    let Some(at) = headings.iter().position(|it| headed::TASK_LIST.is_match(&it.text)) else {
        return Vec::new();
    };
    let end = headings.get(at + 1).map_or(text.len(), |next| next.span.start());
    let lines = steps::prose_lines(source, Span::new(headings[at].span.end(), end));
    let items: Vec<(Span, Span)> =
        lines.filter_map(|line| Some((line, ITEM.find(line.of(text), 0)?))).collect();
    let ends = items.iter().skip(1).map(|(next, _)| next.start()).chain([end]);
    let task = |(number, (&(line, marker), end)): (usize, (&(Span, Span), usize))| {
        let title = Span::new(line.start() + marker.end(), line.end());
        Task {
            id: Spanned { text: number.to_string(), span: marker.shifted(line.start()) },
            title: Spanned { text: title.of(text).replace("**", ""), span: title },
            description: Spanned::at(text, Span::new(title.start(), end).trimmed(text)),
            files: listed_files::of_task(source, title, Span::new(line.end(), end)),
            ..Task::default()
        }
    };
    (1..).zip(items.iter().zip(ends)).map(task).collect()
}

/// The whole file as one task.
pub(super) fn as_one_task(source: &Source, head: Option<&Node>, id: String) -> Task {
    let text = source.text.as_str();
    let body = Span::new(Envelope::find(text).body_start(), text.len()).trimmed(text);
    let objective = element(text, body, "objective").and_then(|it| lines(text, it).next());
    let heading = source.markdown.headings.first().map(|heading| heading.text.as_str());
    let title = (head.and_then(|head| head.filled("title")))
        .or(objective.map(|line| line.of(text)))
        .or(heading)
        .unwrap_or(&id);
    let listed = head.and_then(|head| head.get("files_modified")).map_or(&[][..], Node::items);
    let file = |item: &Node| {
        // Models add remarks: `src/a.ts (new)`.
        let written = item.text()?.split(" (").next()?.trim();
        let file = listed_files::as_path(&format!("`{written}`"), Span::new(0, written.len() + 2))?;
        Some(FileClaim { path: Spanned { span: item.span, ..file }, is_new: false })
    };
    Task {
        title: Spanned { text: shorten(title, 120), span: objective.unwrap_or(first_line(source)) },
        id: Spanned { text: id, span: first_line(source) },
        description: Spanned::at(text, body),
        files: listed.iter().filter_map(file).collect(),
        ..Task::default()
    }
}

/// What every task's brief needs. The rest is addressed to GSD's own agent.
pub(super) fn context(source: &Source) -> Vec<Span> {
    let text = source.text.as_str();
    let body = Span::new(Envelope::find(text).body_start(), text.len());
    let parts = ["objective", "context", "interfaces", "verification", "success_criteria"];
    let before_tasks = Span::new(body.start(), text.find("<tasks>").unwrap_or(0).max(body.start()));
    let after_tasks = Span::new(text.rfind("</task>").unwrap_or(0).max(body.start()), body.end());
    let found =
        |name: &&str| element(text, before_tasks, name).or(element(text, after_tasks, name));
    parts.iter().filter_map(found).collect()
}

/// The inside of the first element with this name.
fn element(text: &str, within: Span, name: &str) -> Option<Span> {
    let start = within.start() + within.of(text).find(&format!("<{name}>"))? + name.len() + 2;
    let length = text[start..within.end()].find(&format!("</{name}>"))?;
    Some(Span::sized(start, length).trimmed(text))
}

fn task(text: &str, tag: Span, body: Span) -> Task {
    let attribute = |pattern: &Pattern| pattern.groups(tag.of(text)).and_then(|[_, value]| value);
    let kind = attribute(&TYPE).unwrap_or("auto");
    let named = ["name", "title", "decision", "what-built", "action", "description"];
    let name = named.iter().find_map(|name| element(text, body, name));
    let name = name.filter(|_| attribute(&TITLE).is_none());
    let first = name.or(Some(body.trimmed(text))).and_then(|name| lines(text, name).next());
    let written = attribute(&TITLE).or(first.map(|line| line.of(text))).unwrap_or("");
    let [number, id] = NUMBER.groups(written).unwrap_or([None; 2]);
    let title = shorten(&unescaped(&written[number.map_or(0, str::len)..]), 200);
    // A checkpoint waits for a person, as an escalation does.
    let is_checkpoint = kind.starts_with("checkpoint");
    Task {
        id: Spanned { text: id.unwrap_or("").to_owned(), span: tag },
        title: Spanned {
            text: if is_checkpoint { format!("Escalate: {title}") } else { title },
            span: name.and(first).unwrap_or(tag),
        },
        description: Spanned::at(text, body.trimmed(text)),
        criteria: criteria(text, body, is_checkpoint),
        files: files(text, body),
        ..Task::default()
    }
}

fn files(text: &str, body: Span) -> Vec<FileClaim> {
    let listed = element(text, body, "files").into_iter().flat_map(|list| lines(text, list));
    let entries = listed.flat_map(|line| {
        let start = line.start() + MARKER.find(line.of(text), 0).map_or(0, Span::end);
        let end = line.start() + line.of(text).trim_end_matches("</file>").len();
        listed_files::entries(text, Span::new(start, end.max(start)))
    });
    entries.collect()
}

fn criteria(text: &str, body: Span, is_checkpoint: bool) -> Vec<Criterion> {
    let after = |last: &Span| element(text, Span::new(last.end(), body.end()), "automated");
    let automated = std::iter::successors(element(text, body, "automated"), after);
    let commands = automated.map(|span| {
        let written = unescaped(span.of(text));
        let is_quoted = written.starts_with('`') && written.matches('`').count() == 2;
        let command =
            commands::joined(if is_quoted { written.trim_matches('`') } else { &written });
        let said = Spanned { text: format!("`{}` passes", shorten(&command, 300)), span };
        let is_plain = !command.contains('`');
        commands::criterion(said, command, is_plain)
    });
    let outcome = ["how-to-verify", "done", "verify"].iter().find_map(|it| element(text, body, it));
    let outcome = outcome.filter(|it| !it.is_empty() && !it.of(text).contains("<automated>"));
    let outcome = outcome.map(|span| Criterion {
        text: Spanned { text: shorten(span.of(text), 1_000), span },
        verify_by: is_checkpoint.then(|| "manual".into()),
        ..Criterion::default()
    });
    commands.chain(outcome).collect()
}

fn unescaped(text: &str) -> String {
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];
    entities.iter().fold(text.to_owned(), |text, (entity, plain)| text.replace(entity, plain))
}
