//! Tasks that are headings, such as "Task 3: Add the model", with their steps below them.

use gatewright_prose::Pattern;
use gatewright_source::Span;
use gatewright_source::text::lines;
use rustc_hash::FxHashMap;

use super::{listed_files, steps};
use crate::load::Source;
use crate::model::{Plan, Spanned, Status, Task};

static TASK: Pattern = Pattern::exact(
    r"^(?:[\s*~]|\[[ xX]\]|✅)*(?i:Task|Iteration|任务|任務|タスク)\s*#?([A-Z]{0,3}[.-]?[0-9]+[A-Za-z]?(?:[.-][0-9]+[a-z]?)*|[A-Z]\b)\**\s*(?:\([^)]*\)\s*)?(:|：|\.\s|—|–|-\s|·|$)?[\s*]*",
);
/// Any numbered heading, such as "2. Add the model", "Tarea 2: …" or "Part B: …".
static NUMBERED: Pattern = Pattern::exact(
    r"^[\s*~]*(?:[A-Za-z\x80-\xff]+\s*)?([0-9]+[a-z]?(?:\.[0-9]+)*|\b[A-Z]\b)(?:\**\s*(:|：|\.\s|\)|—|–|-\s)|\s)[\s*]*",
);
/// The title of a section that holds the tasks.
pub(crate) static TASK_LIST: Pattern =
    Pattern::exact(r"(?i)^(?:Implementation )?(?:Tasks|Steps)\W*$");
static FINISHED: Pattern =
    Pattern::exact(r"✅|\[[xX]\]|(?:[(\[]|— |- )(?:DONE|COMPLETED?)\b|\((?i:done|completed?)\)");

struct Heading {
    line: Span,
    level: usize,
    /// The line without its hashes.
    text: Span,
}

struct Start {
    /// The index of its heading.
    at: usize,
    id: Span,
    title: Span,
}

/// The tasks in `within`. Each is named "Task N", or else is a numbered heading that has
/// steps or stands under "Tasks".
pub(crate) fn read(source: &Source, within: Span) -> Vec<Task> {
    let text = source.text.as_str();
    let headings = headings(source, within);
    let (ends, outer) = outline(&headings, within.end());
    let starts = starts(source, &headings, &outer, within);
    let mut tasks: Vec<Task> = Vec::new();
    let mut task_at: FxHashMap<usize, usize> = FxHashMap::default();
    let mut first_with_id: FxHashMap<&str, usize> = FxHashMap::default();
    for (index, start) in starts.iter().enumerate() {
        let next = starts.get(index + 1).map_or(within.end(), |it| headings[it.at].line.start());
        let mut task = task(source, &headings[start.at], start, ends[start.at].min(next));
        let mut above = std::iter::successors(outer[start.at], |&heading| outer[heading]);
        task.parent = above.find_map(|heading| task_at.get(&heading).copied());
        // Numbers that start again under another heading are no repeats.
        let first = *first_with_id.entry(start.id.of(text)).or_insert(start.at);
        if outer[first] != outer[start.at] {
            name_after_line(source, &mut task);
        }
        task_at.insert(start.at, index);
        tasks.push(task);
    }
    finish_parents(&mut tasks);
    tasks
}

pub(crate) fn name_after_line(source: &Source, task: &mut Task) {
    task.id.text = format!("L{}", source.text.line_number(task.id.span.start()));
    task.is_unnamed = true;
}

/// Gives the plan these tasks, to run in the order of the file.
pub(crate) fn set_in_order(plan: &mut Plan, tasks: Vec<Task>) {
    let mut order: Vec<usize> = (0..tasks.len()).collect();
    order.sort_by_key(|&index| tasks[index].parent);
    let families = order.chunk_by(|&a, &b| tasks[a].parent == tasks[b].parent);
    plan.sequences =
        families.map(|siblings| siblings.iter().map(|&task| vec![task]).collect()).collect();
    plan.own_tasks = tasks.len();
    plan.tasks = tasks;
}

/// They are found by line, since a fence inside a fence makes CommonMark take later tasks for code.
fn headings(source: &Source, within: Span) -> Vec<Heading> {
    let text = source.text.as_str();
    let heading = |line: Span| {
        let written = line.of(text);
        let rest = written.trim_start_matches('#');
        let level = written.len() - rest.len();
        let inner = Span::new(line.start() + level, line.end()).trimmed(text);
        ((1..=6).contains(&level) && rest.starts_with([' ', '\t'])).then_some(Heading {
            line,
            level,
            text: inner,
        })
    };
    let all: Vec<Heading> = lines(text, within).filter_map(heading).collect();
    let fence = |heading: &Heading| source.markdown.code_block_at(heading.line.start());
    let number = |heading: &Heading| {
        let [_, id] = TASK.groups(heading.text.of(text))?;
        Some((heading.level, id?.parse::<u32>().ok()?))
    };
    let shown: rustc_hash::FxHashSet<(usize, u32)> =
        all.iter().filter(|it| fence(it).is_none()).filter_map(number).collect();
    let highest = shown.iter().map(|&(_, number)| number).max().unwrap_or(0);
    let mut last = None;
    // A fenced task is real if it is the next one, and the count would otherwise skip it or
    // the fence never closes.
    let is_real = |heading: &Heading| {
        let own = number(heading);
        let is_real = fence(heading).is_none_or(|block| {
            own.is_some_and(|(level, number)| {
                last == Some((level, number.saturating_sub(1)))
                    && !shown.contains(&(level, number))
                    && (number < highest || text[block.content.end()..].trim().is_empty())
            })
        }) && source.markdown.comment_at(heading.line.start()).is_none();
        last = own.filter(|_| is_real).or(last);
        is_real
    };
    all.into_iter().filter(is_real).collect()
}

fn starts(
    source: &Source,
    headings: &[Heading],
    outer: &[Option<usize>],
    within: Span,
) -> Vec<Start> {
    let text = source.text.as_str();
    let matching = |pattern: &Pattern, keep: &dyn Fn(usize, bool) -> bool| -> Vec<Start> {
        let start = |(at, heading): (usize, &Heading)| {
            let written = heading.text.of(text);
            let [Some(lead), Some(id), separator] = pattern.groups(written)? else { return None };
            let id = Span::sized(heading.text.start() + lead.find(id)?, id.len());
            let title = Span::new(heading.text.start() + lead.len(), heading.text.end());
            keep(at, separator.is_some()).then_some(Start { at, id, title })
        };
        headings.iter().enumerate().filter_map(start).collect()
    };
    let has_steps = |at: usize| {
        let end = headings.get(at + 1).map_or(within.end(), |next| next.line.start());
        let own = Span::new(headings[at].line.end(), end);
        steps::within(source, own).next().is_some() || own.of(text).contains("**Files:**")
    };
    // "Task 3 notes" is no task, unless it has steps or no task is written otherwise.
    let mut found = matching(&TASK, &|at, is_set_off| is_set_off || has_steps(at));
    if found.is_empty() {
        found = matching(&TASK, &|at, _| headings[at].level > 1);
    }
    if found.is_empty() {
        let is_listed = |at: usize| {
            outer[at].is_some_and(|outer| TASK_LIST.is_match(headings[outer].text.of(text)))
        };
        found = matching(&NUMBERED, &|at, _| {
            headings[at].level > 1 && (has_steps(at) || is_listed(at))
        });
    }
    found
}

/// For each heading, where its section ends and the heading that it stands under.
fn outline(headings: &[Heading], end: usize) -> (Vec<usize>, Vec<Option<usize>>) {
    let (mut ends, mut outer, mut open) = (vec![end; headings.len()], Vec::new(), Vec::new());
    for (at, heading) in headings.iter().enumerate() {
        while let Some(closed) = open.pop_if(|it: &mut usize| headings[*it].level >= heading.level)
        {
            ends[closed] = heading.line.start();
        }
        outer.push(open.last().copied());
        open.push(at);
    }
    (ends, outer)
}

fn task(source: &Source, heading: &Heading, start: &Start, end: usize) -> Task {
    let (text, written) = (source.text.as_str(), heading.text.of(source.text.as_str()));
    let below = Span::new(heading.line.end(), end);
    let body = below.of(text).trim_end();
    let body = Span::sized(below.start(), body.strip_suffix("\n---").unwrap_or(body).len());
    let (ticked, open): (Vec<_>, Vec<_>) =
        steps::within(source, body).partition(|step| step.is_ticked);
    let is_done =
        FINISHED.is_match(written) || (!ticked.is_empty() && open.iter().all(|it| it.is_put_off));
    let status = match () {
        () if written.starts_with("~~") && !is_done => Status::Cancelled,
        () if is_done => Status::Done,
        () => Status::Pending,
    };
    let own_box = written.find("[ ]").filter(|&at| heading.text.start() + at < start.id.start());
    let done_mark = match own_box {
        Some(at) => Some((Span::sized(heading.text.start() + at + 1, 1), "x")),
        None => open.is_empty().then(|| (Span::empty(heading.text.end()), " ✅")),
    };
    let title = start.title.of(text).trim_end_matches(['*', '~', '#', ' ']);
    Task {
        id: Spanned::at(text, start.id),
        title: Spanned { text: title.to_owned(), span: start.title },
        description: Spanned::at(text, body.trimmed(text)),
        files: listed_files::of_task(source, start.title, body),
        status,
        done_mark,
        open_steps: if is_done { Vec::new() } else { open },
        ..Task::default()
    }
}

/// A task with no open step of its own is done when all the tasks under it are.
fn finish_parents(tasks: &mut [Task]) {
    let mut are_children_done = vec![None; tasks.len()];
    for index in (0..tasks.len()).rev() {
        if are_children_done[index] == Some(true) && tasks[index].open_steps.is_empty() {
            tasks[index].status = Status::Done;
        }
        if let Some(parent) = tasks[index].parent {
            *are_children_done[parent].get_or_insert(true) &= !tasks[index].is_open();
        }
    }
}
