//! Boxes that are no tasks, and tasks that have no box.

use gatewright_findings::Severity;
use gatewright_prose::Pattern;
use gatewright_prose::phrases::has_any;
use gatewright_source::Span;
use gatewright_source::text::shorten;
use rustc_hash::FxHashSet;

use super::Item;
use super::groups::is_phase;
use crate::model::Plan;
use crate::read::written_files;
use crate::rules::unreadable;

/// A list item with a task's id, after whatever stands where its box should.
static LOOKALIKE: Pattern = Pattern::exact(concat!(
    r"^\s*(?:[-*+]|[0-9]+[.)])\s*((?:\\?[\[(][^\])]{0,16})?[\])]+|[\[(]\s*[xX]?|[xX]\]?|(?:\xe2|\xf0)[\x80-\xff]{2,5})?",
    r"\s*\**(T-?[0-9]{2,}[a-z]?(?:\.[0-9]+)*|[0-9]+(?:\.[0-9]+)+)\**[.:]?\**\s",
));

const TITLES: &[&str] = &["checklist*", "criteria", "definition of done"];

/// Whether a line within a task is only the title of its criteria.
pub(super) fn announces_criteria(line: &str) -> bool {
    let title = line.trim_matches(['-', '*', '_', ':', ' ', '\t']).to_lowercase();
    let words = title.split(' ').count();
    words <= 3 && !title.contains('[') && (title == "acceptance" || has_any(&title, TITLES))
}

/// Takes out each list of boxes that judges the plan and asks for no work. In a plan that numbers its
/// tasks, that is a list with no number. Elsewhere its title must say so. If that would leave no task,
/// nothing is taken out, and the answer is false.
pub(super) fn drop_checklists(plan: &mut Plan, items: &mut Vec<Item>) -> bool {
    let source = plan.source.clone();
    let text = source.text.as_str();
    let named = items.iter().filter(|item| !item.task.is_unnamed).count();
    let is_numbered =
        named * 2 > items.len() || items.iter().any(|item| item.task.id.text.starts_with('T'));
    let mut dropped = FxHashSet::default();
    let mut left = items.len();
    for list in items.chunk_by(|a, b| a.section == b.section) {
        let Some(title) = list[0].title_above else { continue };
        let title = title.of(text).trim_matches(['#', '*', ':', ' ']);
        let is_called_so = has_any(&title.to_lowercase(), TITLES);
        let orders =
            list.iter().filter(|item| written_files::asks_for_work(item.sentence.of(text)));
        let is_checklist = list.iter().all(|item| item.task.is_unnamed)
            && (is_called_so || (is_numbered && !is_phase(title)))
            && orders.count() * 2 < list.len();
        if !is_checklist {
            continue;
        }
        left -= list.len();
        dropped.insert(list[0].section);
        if !is_called_so {
            let message = format!(
                "no box under \"{}\" has an id, so they are read as a checklist and not as tasks",
                shorten(title, 60)
            );
            let place = plan.at(list[0].sentence);
            (plan.noticed.report(&unreadable::RULE, place, message))
                .severity(Severity::Low)
                .help("If they are work to do, give each an id.");
        }
    }
    items.retain(|item| left == 0 || !dropped.contains(&item.section));
    left > 0
}

/// Reports the `lines` that declare a task but have no box that can be read. Each comes with its section.
pub(super) fn report_boxless(plan: &mut Plan, items: &[Item], lines: &[(Span, usize)]) {
    let source = plan.source.clone();
    let mut ids: FxHashSet<&str> = items.iter().map(|item| item.task.id.text.as_str()).collect();
    let is_numbered_with_t = ids.iter().any(|id| id.starts_with('T'));
    let lists: FxHashSet<(usize, usize)> = (items.iter())
        .filter(|item| !item.task.is_unnamed)
        .map(|item| (item.section, item.indent))
        .collect();
    for &(line, section) in lines {
        let written = line.of(source.text.as_str());
        let Some([Some(lead), wreck, Some(id)]) = LOOKALIKE.groups(written) else { continue };
        let is_among_tasks = lists.contains(&(section, super::item_indent(written)));
        let has_box_elsewhere = wreck.is_some() || written[lead.len()..].starts_with("[ ]");
        let is_task = id.starts_with('T') == is_numbered_with_t
            && (is_among_tasks || (has_box_elsewhere && is_numbered_with_t));
        // A note may speak of a task that is declared elsewhere.
        if is_task && ids.insert(id) {
            let message = format!("task {id} has no box that can be read, so it is left out");
            let place = plan.at(line.trimmed(source.text.as_str()));
            (plan.noticed.report(&unreadable::RULE, place, message))
                .cause("no box")
                .help("Start the line with `- [ ]`, or with `- [x]` if the task is done.");
        }
    }
}
