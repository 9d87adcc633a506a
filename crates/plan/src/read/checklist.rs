//! Task lists in Markdown, as Spec Kit, Kiro and OpenSpec write them.
//!
//! They are read by line: people indent tasks in ways that CommonMark takes for code or for a
//! paragraph's tail.

pub(super) mod boxes;
pub(crate) mod groups;
mod strays;

use std::sync::Arc;

use gatewright_prose::Pattern;
use gatewright_source::text::lines;
use gatewright_source::{Span, path};
use rustc_hash::FxHashMap;

use super::written_files;
use crate::formats::Format;
use crate::load::Source;
use crate::model::{Plan, Spanned, Status, Task};

static TASK_HEADING: Pattern =
    Pattern::exact(r"^(#{2,6})\s+\**(?:(?:Task|タスク|任务)\s*[0-9]|T[0-9]{3})");
static ID: Pattern = Pattern::exact(
    r"^((?:[*~`]|Task\s+|タスク\s*|任务\s*)*)(T-?[0-9]+[A-Za-z]?(?:[.-][0-9]+[a-z]?)*(?:-[A-Z]+[0-9]*)?|[A-Z]\.?[0-9]+(?:\.[0-9]+)*|[0-9]+[a-z]?(?:\.(?:[0-9]+[a-z]?|[A-Z]))*)(\\?\.?)([*~`:]*)(?:\s+|$|：|(（))",
);
static TAG: Pattern = Pattern::exact(r"^\**(?:\[[^\]]{1,40}\]|\(P\))\**(?:\s+|$)");
static OPTIONAL: Pattern = Pattern::exact(
    r"(?i)(?:[(\[]|（|【)\**(?:optional|可选|可選|任意|オプション)\**(?:[)\],]|）|】)",
);
static BULLET: Pattern = Pattern::exact(r"^\s*(?:[-*+]|[0-9]+[.)])\s");

/// A task while its lines are being gathered.
struct Item {
    task: Task,
    indent: usize,
    /// Tasks with the same value stand under one heading.
    section: usize,
    /// The heading or bold label of its section. It has none if it is, or is under, a heading that is a task.
    title_above: Option<Span>,
    is_parallel: bool,
    /// Its title with the lines that it wraps onto.
    sentence: Span,
    is_heading: bool,
    /// Whether all the boxes that it has taken in are ticked, if there are any.
    are_parts_ticked: Option<bool>,
    /// The indent of a line of its own that announces criteria, such as "Acceptance:".
    criteria_indent: Option<usize>,
}

impl Item {
    /// Takes a box with no id as a part of its own text, if that box is one of its criteria or steps.
    fn takes_in(&mut self, part: &Self, text: &str, has_boxes: bool) -> bool {
        let last_line = self.task.description.span.of(text).lines().next_back().unwrap_or("");
        if last_line.len() < self.task.description.span.len()
            && strays::announces_criteria(last_line)
        {
            self.criteria_indent = Some(item_indent(last_line));
        }
        let is_under_heading =
            self.is_heading && (!has_boxes || self.task.id.text.starts_with('T'));
        let is_criterion =
            self.criteria_indent.is_some_and(|indent| part.indent >= indent.max(self.indent + 1));
        let is_part =
            part.task.is_unnamed && !part.is_heading && (is_under_heading || is_criterion);
        if is_part {
            self.are_parts_ticked =
                Some(self.are_parts_ticked != Some(false) && !part.task.is_open());
        }
        is_part
    }
}

/// Where the tools differ.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    /// Tasks are numbered `T001`. So a lone number is no id, and a heading with such an id is always a task.
    pub has_t_ids: bool,
    /// `[P]` or `(P)` lets a task run with its neighbours.
    pub has_parallel_marks: bool,
}

impl Dialect {
    pub const USUAL: Self = Self { has_t_ids: false, has_parallel_marks: true };
}

/// Whether `file` is a `tasks.md` in some subfolder of `folder`.
pub(crate) fn is_below(file: &str, folder: &str) -> bool {
    path::name(file).eq_ignore_ascii_case("tasks.md") && path::parent(file).contains(folder)
}

pub(crate) fn read(source: Arc<Source>, format: &'static Format, dialect: Dialect) -> Plan {
    let mut plan = Plan::new(source.clone(), format);
    plan.is_archived = source.path.contains("/changes/archive/")
        || source.path.contains("/specs/archive/")
        || source.path.contains("/specs/_archive/");
    let (mut items, mut other_lines) = gather(&source, dialect, true);
    if !strays::drop_checklists(&mut plan, &mut items) {
        // No box is work, so the tasks are headings, if any heading is one.
        let by_heading = gather(&source, dialect, false);
        if by_heading.0.iter().any(|item| item.is_heading) {
            (items, other_lines) = by_heading;
        }
    }
    strays::report_boxless(&mut plan, &items, &other_lines);
    nest(&mut items);
    let text = source.text.as_str();
    for item in &mut items {
        // A heading seldom has a box of its own, so people tick those below it.
        if item.is_heading && item.are_parts_ticked == Some(true) && item.task.is_open() {
            item.task.status = Status::Done;
        }
        let Task { title, description, files, .. } = &mut item.task;
        title.text = item.sentence.of(text).split_whitespace().collect::<Vec<_>>().join(" ");
        description.span = description.span.trimmed(text);
        description.text = description.span.of(text).replace('\r', "");
        *files = written_files::in_task(text, item.sentence, description.span);
    }
    plan.sequences = stages(&items);
    plan.tasks = items.into_iter().map(|item| item.task).collect();
    plan.own_tasks = plan.tasks.len();
    groups::assign(&mut plan);
    plan
}

/// The tasks, and the list items that are none, each with its section.
fn gather(source: &Source, dialect: Dialect, has_boxes: bool) -> (Vec<Item>, Vec<(Span, usize)>) {
    let (text, markdown) = (source.text.as_str(), &source.markdown);
    let is_literal = |line: Span| {
        let at = line.trimmed(text).start();
        markdown.code_block_at(at).is_some_and(|block| block.language.is_some())
            || markdown.comment_at(at).is_some()
    };
    let (mut other_lines, mut title_above, mut is_under_task) = (Vec::new(), None, false);
    let (mut items, mut section, mut is_open, mut after_blank) =
        (Vec::<Item>::new(), 0, false, false);
    for line in lines(text, Span::new(0, text.len())) {
        let written = line.of(text);
        let is_markup = !is_literal(line);
        let is_heading = is_markup && written.starts_with('#');
        let is_label = is_markup && written.starts_with("**") && after_blank;
        let item = is_markup.then(|| start_item(source, line, dialect, has_boxes)).flatten();
        let item = match (item, items.last_mut().filter(|_| is_open)) {
            (Some(item), Some(last)) => (!last.takes_in(&item, text, has_boxes)).then_some(item),
            (item, _) => item,
        };
        let follows_blank = std::mem::replace(&mut after_blank, written.trim().is_empty());
        let starts_section = item.is_none()
            && (is_heading
                || (is_label && !items.last().is_some_and(|last| is_open && last.is_heading)));
        section += usize::from(starts_section);
        is_under_task = if is_heading { item.is_some() } else { is_under_task };
        if starts_section || is_under_task {
            title_above = (!is_under_task).then_some(line);
        }
        if is_markup && item.is_none() && BULLET.is_match(written) {
            other_lines.push((line, section));
        }
        match (item, items.last_mut()) {
            (Some(item), _) => {
                items.push(Item { section, title_above, ..item });
                is_open = true;
            }
            (None, Some(last)) if is_open && !after_blank => {
                let is_outdented = !last.is_heading
                    && !written.starts_with([' ', '\t'])
                    && (follows_blank || BULLET.is_match(written));
                is_open = !is_heading && !is_outdented && written.trim() != "---";
                if is_open {
                    let wraps = last.sentence.end() == last.task.description.span.end()
                        && !follows_blank
                        && !last.is_heading
                        && is_markup;
                    if wraps && !BULLET.is_match(written) && !written.trim_start().starts_with('_')
                    {
                        last.sentence = last.sentence.join(line);
                    }
                    last.task.description.span = last.task.description.span.join(line);
                }
            }
            _ => {}
        }
    }
    (items, other_lines)
}

fn start_item(source: &Source, line: Span, dialect: Dialect, has_boxes: bool) -> Option<Item> {
    let written = line.of(source.text.as_str());
    let opening = boxes::opening(written);
    let (lead, hashes) = match (&opening, TASK_HEADING.groups(written)) {
        (Some(opening), _) => (opening.lead, opening.hashes),
        // Among boxes, "Task 2" is only the heading of a group.
        (None, Some([Some(start), Some(hashes)]))
            if !has_boxes || (dialect.has_t_ids && !start.contains("Task")) =>
        {
            (written.len() - written[hashes.len()..].trim_start().len(), Some(hashes))
        }
        _ => return None,
    };
    let (span, done) =
        opening.as_ref().map_or_else(|| (end_of_heading(written), " ✅"), |it| (it.inside, "x"));
    let mut task = Task {
        is_optional: opening.as_ref().is_some_and(|it| it.is_optional)
            || OPTIONAL.is_match(written),
        done_mark: Some((span.shifted(line.start()), done)),
        ..Task::default()
    };
    let mut rest = &written[lead..];
    let is_struck = rest.starts_with("~~");
    let at = |part: &str| line.end() - part.len();
    // A title may start with a number ("3 retries…") or a name such as `S3`, so these are ids only if set off.
    let is_id = |id: &str, dot: &str, before: &str| {
        let is_set_off = !dot.is_empty() || !before.is_empty() || hashes.is_some();
        id.starts_with('T') || id.contains('.') || (is_set_off && !dialect.has_t_ids)
    };
    match ID.groups(rest) {
        Some([Some(whole), Some(before), Some(id), Some(dot), Some(after), bracket])
            if is_id(id, dot, before) =>
        {
            task.is_optional |= before.is_empty() && after == "*";
            task.id = Spanned {
                text: id.to_owned(),
                span: Span::sized(at(rest) + before.len(), id.len()),
            };
            rest = &rest[whole.len() - bracket.map_or(0, str::len)..];
        }
        _ => {
            task.id = Spanned {
                text: format!("L{}", source.text.line_number(line.start())),
                span: Span::new(at(rest), line.end()),
            };
            task.is_unnamed = true;
        }
    }
    let described_from = at(rest);
    let mut is_parallel = hashes.is_some() && rest.contains("[P]");
    while let Some([Some(tag)]) = TAG.groups(rest) {
        is_parallel |= tag.contains("[P]") || tag.contains("(P)");
        rest = &rest[tag.len()..];
    }
    is_parallel |= rest.trim_end().ends_with("(P)") || rest.trim_end().ends_with("[P]");
    task.status = match () {
        () if is_struck => Status::Cancelled,
        () if opening.is_some_and(|it| it.is_ticked) => Status::Done,
        () if hashes.is_some() && rest.contains('✅') => Status::Done,
        () => Status::Pending,
    };
    let sentence = Span::new(at(rest), line.end());
    (task.title.span, task.description.span) = (sentence, Span::new(described_from, line.end()));
    Some(Item {
        task,
        indent: hashes.map_or_else(|| item_indent(written), str::len),
        section: 0,
        title_above: None,
        are_parts_ticked: None,
        criteria_indent: None,
        is_parallel: is_parallel && dialect.has_parallel_marks,
        sentence,
        is_heading: hashes.is_some(),
    })
}

/// Deeper than any heading's.
fn item_indent(written: &str) -> usize {
    let spaces = written.chars().take_while(|character| character.is_whitespace());
    8 + spaces.map(|space| if space == '\t' { 4 } else { 1 }).sum::<usize>()
}

/// Where a heading that has no box gets its tick.
fn end_of_heading(written: &str) -> Span {
    let unclosed = written.trim_end().trim_end_matches('#');
    let title = if unclosed.ends_with([' ', '\t']) { unclosed } else { written };
    Span::empty(title.trim_end().len())
}

/// A task's id gives its parent (`2.1` is under `2`); failing that, its indentation does.
fn nest(items: &mut [Item]) {
    let mut by_id: FxHashMap<String, usize> = FxHashMap::default();
    let mut outer: Vec<usize> = Vec::new();
    for index in 0..items.len() {
        let item = &items[index];
        // One stray space is no nesting.
        let holds = |&other: &usize| {
            items[other].section == item.section
                && items[other].indent + usize::from(!items[other].is_heading) < item.indent
        };
        outer.truncate(outer.iter().rposition(holds).map_or(0, |at| at + 1));
        let by_number =
            item.task.id.text.rsplit_once('.').and_then(|(parent, _)| by_id.get(parent));
        let parent = by_number.or(outer.last()).copied();
        by_id.insert(item.task.id.text.clone(), index);
        items[index].task.parent = parent;
        outer.push(index);
    }
}

/// For each parent, and for the top level, its tasks in stages: in file order, except that
/// neighbours marked parallel under one heading share a stage.
fn stages(items: &[Item]) -> Vec<Vec<Vec<usize>>> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by_key(|&index| items[index].task.parent);
    let share_a_stage = |&a: &usize, &b: &usize| {
        items[a].is_parallel && items[b].is_parallel && items[a].section == items[b].section
    };
    let families = order.chunk_by(|&a, &b| items[a].task.parent == items[b].task.parent);
    families.map(|siblings| siblings.chunk_by(share_a_stage).map(<[_]>::to_vec).collect()).collect()
}
