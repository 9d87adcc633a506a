//! A story's tasks: the outermost boxes or the "Task N" headings of its task section. The boxes
//! below one are its steps, since they are too small to be built one by one.

use gatewright_prose::Pattern;
use gatewright_source::Span;

use super::{criteria, sections_titled};
use crate::load::Source;
use crate::model::{Spanned, Status, Task};
use crate::read::steps::{self, Step};
use crate::read::{headed, listed_files};

static TASKS: Pattern = Pattern::exact(r"(?i)^\W*(?:[0-9.]+ )?(?:Implementation )?Tasks\b");
static ANY: Pattern = Pattern::exact("");
static ID: Pattern = Pattern::exact(
    r"^[*~]*(?:(?i:Task|任务|タスク)\s*([A-Z]?[0-9]+[a-z]?(?:\.[0-9]+[a-z]?)*)\b|((?:T[0-9]+(?:\.[0-9]+)*|[0-9]+(?:\.[0-9]+)+)[a-z]?)\b|([0-9]+)[.:])(?:[\s*:.-]|：|—|–)*",
);

pub(super) fn read(source: &Source) -> Vec<Task> {
    let text = source.text.as_str();
    let mut sections = sections_titled(source, &TASKS);
    // In another language, it is the section whose boxes cite criteria.
    if sections.is_empty() {
        let cites = |step: Step| step.text.of(text).contains("(AC");
        sections = sections_titled(source, &ANY);
        sections.retain(|&section| steps::within(source, section).any(cites));
    }
    let listed_criteria = criteria::section(source);
    let mut tasks: Vec<Task> = Vec::new();
    for mut section in sections {
        if let Some(inner) = listed_criteria.filter(|inner| section.covers(*inner)) {
            section = Span::new(section.start(), inner.start());
        }
        tasks.extend(in_section(source, section));
    }
    // Numbers that start again under another heading are no repeats.
    let heading_of = |task: &Task| {
        let mut above = source.markdown.headings_above(task.id.span.start());
        above.find(|heading| !heading.span.contains(task.id.span.start())).map(|it| it.span)
    };
    let mut first_with_id = rustc_hash::FxHashMap::default();
    for task in &mut tasks {
        let own = heading_of(task);
        if *first_with_id.entry(task.id.text.clone()).or_insert(own) != own {
            headed::name_after_line(source, task);
        }
    }
    tasks
}

fn in_section(source: &Source, section: Span) -> Vec<Task> {
    let text = source.text.as_str();
    let mut tasks = headed::read(source, section);
    // A numbered heading over boxes that are tasks themselves only groups them.
    let is_task = |step: Step| {
        step.indent < 2 && step.text.of(text).trim_start_matches('*').starts_with("Task ")
    };
    let is_group =
        |task: &Task| !source.text.line_at(task.id.span.start()).of(text).contains("Task");
    if tasks.iter().all(is_group) && steps::within(source, section).any(is_task) {
        tasks.clear();
    }
    let is_taken = |line: Span| {
        Span::find(&tasks, line.end().saturating_sub(1), |task| task.description.span).is_some()
    };
    let mut boxes: Vec<(Step, Span)> = Vec::new();
    let mut is_open = false;
    for line in steps::prose_lines(source, section).filter(|line| !line.trimmed(text).is_empty()) {
        let line = Span::new(line.start(), line.trimmed(text).end());
        let step = Step::on(text, line).filter(|_| !is_taken(line));
        match (step, boxes.last_mut().filter(|_| is_open)) {
            (Some(step), Some((own, whole))) if step.indent > own.indent + 1 => {
                *whole = whole.join(line)
            }
            (Some(step), _) => {
                boxes.push((step, line));
                is_open = true;
            }
            (None, Some((_, whole))) if line.of(text).starts_with([' ', '\t']) => {
                *whole = whole.join(line)
            }
            (None, _) => is_open = false,
        }
    }
    // The indices change below, and a story is built from top to bottom anyway.
    tasks.iter_mut().for_each(|task| task.parent = None);
    tasks.extend(boxes.into_iter().map(|(own, whole)| boxed(source, own, whole)));
    tasks.sort_by_key(|task| task.id.span.start());
    tasks
}

fn boxed(source: &Source, own: Step, whole: Span) -> Task {
    let text = source.text.as_str();
    // A fenced example may be the last thing in it.
    let next = text[whole.end()..].len() - text[whole.end()..].trim_start().len();
    let fence = source.markdown.code_block_at(whole.end() + next);
    let whole = fence.map_or(whole, |block| whole.join(block.span.trimmed(text)));
    let [lead, ids @ ..] = ID.groups::<4>(own.text.of(text)).unwrap_or([None; 4]);
    let id = lead
        .zip(ids.into_iter().flatten().next())
        .and_then(|(lead, id)| Some(Span::sized(own.text.start() + lead.find(id)?, id.len())));
    let title = Span::new(own.text.start() + lead.map_or(0, str::len), own.text.end());
    let below = Span::new(own.line.end(), whole.end());
    let mut task = Task {
        id: Spanned::at(text, id.unwrap_or(own.text)),
        title: Spanned { text: title.of(text).replace("**", ""), span: title },
        description: Spanned::at(text, Span::new(own.text.start(), whole.end())),
        files: listed_files::of_task(source, title, below),
        status: match own.is_ticked {
            true => Status::Done,
            false if own.text.of(text).starts_with("~~") => Status::Cancelled,
            false => Status::Pending,
        },
        done_mark: Some((own.mark, "x")),
        is_optional: own.is_put_off && !own.is_ticked,
        open_steps: steps::within(source, below).filter(|step| !step.is_ticked).collect(),
        ..Task::default()
    };
    if id.is_none() {
        headed::name_after_line(source, &mut task);
    }
    task
}
