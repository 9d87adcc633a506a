//! Marks a task done in its plan's own file.

use std::cmp::Reverse;
use std::sync::Arc;

use gatewright_source::{Span, Text};

use crate::formats::{Format, ours};
use crate::load::Source;
use crate::model::{Plan, Status, Task};

/// `bytes` with task `id` done, and with it each parent that has no child left to do. Every other
/// byte is kept. In our own JSON, a task that has no `status` is left as it is.
///
/// `format` and `tag` are the plan's own. An error is a cause, to be shown after the file's name.
pub fn tick(
    path: &str,
    bytes: &[u8],
    format: &Format,
    tag: Option<&str>,
    id: &str,
) -> Result<Vec<u8>, String> {
    let original = Text::decode(bytes);
    if original.flaw.is_some() {
        return Err("is not valid text".into());
    }
    let plan = read_plan(Source::parse(path, bytes.to_vec(), false), format, tag)?;
    let mut marks: Vec<_> = finished_by(&plan, id)?.into_iter().flat_map(marks).collect();
    marks.sort_by_key(|(span, _)| Reverse(span.start()));
    let mut content = original.verbatim();
    for (span, mark) in marks {
        // The reader replaced no-break spaces with plain ones, which shifts bytes, so convert its
        // offsets by counting characters.
        let [start, end] = [span.start(), span.end()].map(|offset| {
            let characters = plan.source.text.as_str()[..offset].chars().count();
            content.chars().take(characters).map(char::len_utf8).sum::<usize>()
        });
        content.replace_range(start..end, mark);
    }
    Ok(original.encode(&content))
}

/// Its own mark, and those of its steps.
fn marks(task: &Task) -> impl Iterator<Item = (Span, &'static str)> {
    task.open_steps.iter().map(|step| (step.mark, "x")).chain(task.done_mark)
}

/// The text of a file that marks a plan as done by being there.
pub const SUMMARY: &str =
    "# Summary\n\n`gatewright run` built this plan, and merged it once its gates had passed.\n";

fn read_plan(source: Source, format: &Format, tag: Option<&str>) -> Result<Plan, String> {
    let source = Arc::new(source);
    // What `plan import` wrote is our JSON, though its format is that of the tool that it came from.
    let ours = ours::read(source.clone());
    let mut plans = if ours.format == format { vec![ours] } else { (format.read)(source) };
    if let Some((line, cause)) = plans.iter().find_map(|plan| match plan.tag {
        None => plan.unusable(),
        Some(_) => None,
    }) {
        return Err(format!("line {line}: {cause}"));
    }
    let wanted = tag.or(format.tags.as_ref().filter(|_| plans.len() > 1).map(|tags| tags.default));
    plans.retain(|plan| wanted.is_none() || plan.tag.as_deref() == wanted);
    plans.into_iter().next().ok_or_else(|| format!("has no tag `{}`", wanted.unwrap_or("")))
}

/// The task and the parents that it completes, without those that are done already.
fn finished_by<'p>(plan: &'p Plan, id: &str) -> Result<Vec<&'p Task>, String> {
    let tasks = &plan.tasks;
    let named: Vec<usize> = (0..tasks.len()).filter(|&task| tasks[task].id.text == id).collect();
    let index = match named[..] {
        [index] => index,
        [] => return Err(format!("has no task `{id}`")),
        _ => return Err(format!("has more than one task `{id}`")),
    };
    if tasks[index].status == Status::Done {
        return Ok(Vec::new());
    }
    let is_complete = |parent: usize, finished: &[usize]| {
        (0..tasks.len())
            .filter(|child| tasks[*child].parent == Some(parent) && !finished.contains(child))
            .all(|child| !tasks[child].is_open() && tasks[child].paused_as.is_none())
    };
    if !is_complete(index, &[]) {
        return Err(format!("task `{id}` has subtasks that are not done"));
    }
    let mut finished = vec![index];
    for parent in plan.lineage(index).skip(1) {
        if !tasks[parent].is_open() || !is_complete(parent, &finished) {
            break;
        }
        finished.push(parent);
    }
    Ok(finished.into_iter().map(|task| &tasks[task]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `«old|new»` marks what must change.
    fn sides(marked: &str) -> [String; 2] {
        [0, 1].map(|side| {
            let parts = marked.split(['«', '»']).enumerate();
            let chosen = parts.map(|(at, part)| part.split('|').nth(side * (at % 2)).unwrap());
            chosen.collect()
        })
    }

    fn name(text: &str) -> &'static str {
        if text.starts_with('{') { "tasks.json" } else { "tasks.md" }
    }

    #[test]
    fn only_the_marks_change_in_every_encoding() {
        let cases = [
            ("spec-kit", None, "T002", "- [ ] T001 A\n- [« |x»] T002 [P] B [ ] c\n"),
            ("spec-kit", None, "T001", "```md\n- [ ] T001 A\n```\n* [«~|x»] **T001** A"),
            ("spec-kit", None, "T001", "- [X] T001 A\n"),
            ("spec-kit", None, "T002", "#### T001: A\n#### T002: B [P]«| ✅»  \nText\n"),
            ("openspec", None, "L2", "## Café\n1. [«|x»] No id\n"),
            ("openspec", None, "1.2", "- [ ] 1.1 図\u{a0}a\n-\u{a0}[«\u{a0}|x»]\u{a0}1.2 B\n"),
            ("openspec", None, "1.1", "-[« |x»]1.1 A\n"),
            ("openspec", None, "1.1", "\\- \\[«  |x»\\] 1.1 A\n"),
            ("spec-kit", None, "T001", "［«\u{3000}|x»］ T001 A\n"),
            ("openspec", None, "1.1", "- [«🚧|x»] 1.1 A\n"),
            ("kiro", None, "1.1", "### Task 1.1: Port to C#«| ✅» ###\n### Task 1.2: B\n"),
            ("kiro", None, "19.1", "### [« |x»] 19.1 A\n"),
            ("kiro", None, "1.1", "- [ ] 1. P\n  - [« |x»] 1.1 A\n  - [ ]* 1.2 B\n"),
            (
                "kiro",
                None,
                "1.2",
                "- [« |x»] 1. P\n- [x] 1.1 A\n- [« |x»]* 1.2 B\n- [ ] ~~1.3 C~~\n",
            ),
            (
                "kiro",
                None,
                "1.1.1",
                "- [« |x»] 1. P\n- [« |x»] 1.1 Q\n- [« |x»] 1.1.1 A\n- [ ] 2. B",
            ),
            (
                "task-master",
                None,
                "1",
                r#"{"tasks": [{"id": 1«|, "status": "done"», "title": "A"}]}"#,
            ),
            (
                "task-master",
                Some("b"),
                "1",
                r#"{"master": {"tasks": [{"id": 1, "status": "pending"}]},
                    "b": {"tasks": [{"id": 1, "status" : «"in-progress"|"done"»}]}}"#,
            ),
            (
                "task-master",
                None,
                "1.1",
                r#"{"tasks": [{"id": 1, "subtasks": [{"id": 1, "status": «null|"done"»},
                    {"id": 2, "status": "cancelled"}], "status": «"pending"|"done"»}]}"#,
            ),
            (
                "task-master",
                None,
                "1.1",
                r#"{"tasks": [{"id": 1, "status": "pending", "subtasks": [
                    {"id": 1, "status": «"pending"|"done"»}, {"id": 2, "status": "deferred"}]}]}"#,
            ),
            ("gatewright", None, "1", r#"{"tasks": [{"id": "1", "status": «"pending"|"done"»}]}"#),
            ("gatewright", None, "1", r#"{"tasks": [{"id": "1"}]}"#),
            (
                "kiro",
                None,
                "1",
                r#"{"source": {"format": "kiro"}, "tasks": [{"id": "1", "status": «"pending"|"done"»}]}"#,
            ),
        ];
        let encodings: [fn(&str) -> Vec<u8>; 5] = [
            |text| text.into(),
            |text| text.replace('\n', "\r").into(),
            |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
            |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for (format, tag, id, marked) in cases {
            for encode in encodings {
                let [before, after] = sides(marked).map(|text| encode(&text));
                for bytes in [&before, &after] {
                    let ticked = tick(name(marked), bytes, Format::named(format).unwrap(), tag, id);
                    assert_eq!(ticked.as_ref(), Ok(&after), "{marked}");
                }
            }
        }
    }

    #[test]
    fn what_cannot_be_ticked_is_an_error() {
        let cases = [
            ("kiro", None, "- [ ] 2. A\n", "has no task `1`"),
            ("kiro", None, "- [ ] 1. A\n- [ ] 1. B\n", "more than one task `1`"),
            ("kiro", None, "- [ ] 1. A\n- [ ] 1.1 B\n", "subtasks that are not done"),
            ("kiro", None, "- [ ] 1. A\0\n", "not valid text"),
            ("task-master", Some("a"), "{\"a\": ", "line 1: the plan is not valid JSON"),
            ("task-master", Some("b"), r#"{"a": {"tasks": [{"id": 1}]}}"#, "has no tag `b`"),
        ];
        for (format, tag, text, cause) in cases {
            let error = tick(name(text), text.as_bytes(), Format::named(format).unwrap(), tag, "1")
                .unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
