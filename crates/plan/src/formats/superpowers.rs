//! superpowers and ralphex: one Markdown file whose tasks are headings, in the order of the file.

mod criteria;

use std::sync::Arc;

use gatewright_prose::Pattern;
use gatewright_source::{Span, path};

use super::{Fit, Format, PLAIN};
use crate::load::Source;
use crate::model::Plan;
use crate::read::checklist::groups;
use crate::read::headed;

pub(crate) static FORMAT: Format = Format {
    name: "superpowers",
    title: "superpowers",
    place: |_, file| {
        let is_there = file.contains("/docs/plans/") || file.contains(OWN_FOLDER);
        Fit::Possible.when(is_there && path::is_markdown(file))
    },
    // Any project may have a `docs/plans`, and designs are kept there too.
    confirms: |file, text| {
        is_one(text) || (file.contains(OWN_FOLDER) && DATED.is_match(path::name(file)))
    },
    likeness: |_, file, text| match path::is_markdown(file) && is_one(text) {
        true if HEAD.is_match(text) || text.contains("\n## Validation Commands") => Fit::Certain,
        is_one => Fit::Possible.when(is_one && !path::name(file).eq_ignore_ascii_case("tasks.md")),
    },
    read: |source| vec![read(source)],
    ..PLAIN
};

const OWN_FOLDER: &str = "/superpowers/plans/";

static DATED: Pattern = Pattern::exact(r"^[0-9]{4}-?[0-9]{2}-?[0-9]{2}");
/// The quoted line with which the tool opens a plan.
static HEAD: Pattern = Pattern::exact(r"(?m)^>.*\bsuperpowers:(?:executing|subagent).*(?:\n>.*)*");
static TASK: Pattern = Pattern::exact(r"(?m)^#{2,4} \**(?:Task|Iteration) [A-Z]?[0-9]");
static STEP: Pattern = Pattern::exact(r"(?m)^\s*[-*] \[[ xX]\]|^\*\*(?:Files|Step [0-9])");

fn is_one(text: &str) -> bool {
    HEAD.is_match(text) || (TASK.is_match(text) && STEP.is_match(text))
}

fn read(source: Arc<Source>) -> Plan {
    let (mut plan, text) = (Plan::new(source.clone(), &FORMAT), source.text.as_str());
    let folder = path::name(path::parent(&source.path));
    plan.is_archived = ["completed", "done", "archive", "archived"].contains(&folder);
    let mut tasks = headed::read(&source, Span::new(0, text.len()));
    let shared = criteria::of_every_task(&source);
    for task in &mut tasks {
        task.criteria = criteria::of_steps(&source, task.description.span);
        task.criteria.extend(shared.iter().cloned());
    }
    if let Some(first) = tasks.first() {
        let end = source.text.line_at(first.id.span.start()).start();
        // The tool's own line tells an agent to carry out the whole plan, so a brief leaves it out.
        plan.context = match HEAD.find(&text[..end], 0) {
            Some(head) => vec![Span::new(0, head.start()), Span::new(head.end(), end)],
            None => vec![Span::new(0, end)],
        };
    }
    headed::set_in_order(&mut plan, tasks);
    groups::assign(&mut plan);
    plan
}
