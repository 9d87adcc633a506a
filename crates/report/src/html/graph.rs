//! Places a plan's tasks: a column for each wave, and each task near those that it waits for.

use std::collections::HashMap;

use gatewright_plan::schedule::Schedule;
use serde_json::{Value, json};

const BOX: (usize, usize) = (188, 62);
const STEP: (usize, usize) = (244, 82);
const MARGIN: (usize, usize) = (12, 36);
/// A larger graph is no longer a picture, and the table has every task.
const MOST_TASKS: usize = 400;
/// In narrow letters.
const LINE: usize = 26;

pub(super) fn lay_out(schedule: &Schedule) -> Option<Value> {
    let tasks = &schedule.tasks;
    if tasks.len() > MOST_TASKS {
        return None;
    }
    let index: HashMap<&str, usize> =
        tasks.iter().enumerate().rev().map(|(at, task)| (task.id.as_str(), at)).collect();
    let earlier = |task: usize| {
        let joined = tasks[task].joins.iter().flat_map(|&join| &schedule.joins[join]);
        tasks[task].depends_on.iter().chain(joined).filter_map(|id| index.get(id.as_str()).copied())
    };
    let mut rows = vec![0; tasks.len()];
    for wave in 1..=schedule.waves.len() {
        let mut members: Vec<usize> =
            (0..tasks.len()).filter(|&task| tasks[task].wave == wave).collect();
        // The critical path runs straight along the top.
        members.sort_by_key(|&task| {
            (
                !tasks[task].is_critical,
                earlier(task).map(|other| rows[other] * 100).sum::<usize>()
                    / earlier(task).count().max(1),
            )
        });
        members.into_iter().enumerate().for_each(|(row, task)| rows[task] = row);
    }
    let corner =
        |task: usize| (MARGIN.0 + (tasks[task].wave - 1) * STEP.0, MARGIN.1 + rows[task] * STEP.1);
    let mut edges = Vec::new();
    for (to, task) in tasks.iter().enumerate() {
        for from in earlier(to) {
            let ((x1, y1), (x2, y2)) = (corner(from), corner(to));
            let (x1, y1, y2, bend) =
                (x1 + BOX.0, y1 + BOX.1 / 2, y2 + BOX.1 / 2, (STEP.0 - BOX.0) / 2);
            let is_next = tasks[from].wave + 1 == task.wave;
            // One that passes a wave keeps to the gap between two rows.
            let (lane, left, right) = (y1 + STEP.1 / 2, x1 + 2 * bend, x2.saturating_sub(2 * bend));
            let start = if is_next {
                format!("C{0} {y1} {0} {y2}", x1 + bend)
            } else {
                format!(
                    "C{0} {y1} {0} {lane} {left} {lane}L{right} {lane}C{1} {lane} {1} {y2}",
                    x1 + bend,
                    right + bend
                )
            };
            edges.push(json!({"path": format!("M{x1} {y1}{start} {} {y2}", x2.saturating_sub(2)), "is_critical": is_next && task.is_critical && tasks[from].is_critical}));
        }
    }
    edges.sort_by_key(|edge| edge["is_critical"] == true);
    let node = |task: usize| json!({"x": corner(task).0, "y": corner(task).1, "task": tasks[task], "label": wrapped(&tasks[task].id)[0], "lines": wrapped(&tasks[task].title)});
    Some(json!({
        "width": 2 * MARGIN.0 + schedule.waves.len().saturating_sub(1) * STEP.0 + BOX.0,
        "height": MARGIN.1 + schedule.widest_wave * STEP.1,
        "box": BOX,
        "columns": (0..schedule.waves.len()).map(|wave| MARGIN.0 + wave * STEP.0).collect::<Vec<_>>(),
        "nodes": (0..tasks.len()).map(node).collect::<Vec<_>>(),
        "edges": edges,
    }))
}

/// Two lines at most, since SVG does not wrap text.
fn wrapped(text: &str) -> [String; 2] {
    let cut = |text: &str| {
        let mut width = 0;
        let end = text.find(|letter: char| {
            width += if letter >= '\u{2e80}' { 2 } else { 1 };
            width > LINE
        });
        end.map(|end| {
            text[..text.ceil_char_boundary(end + 1)]
                .rfind(' ')
                .filter(|space| *space > LINE / 3)
                .unwrap_or(end)
        })
    };
    let (first, rest) = text.split_at(cut(text).unwrap_or(text.len()));
    let rest = rest.trim_start();
    [first.to_owned(), cut(rest).map_or(rest.to_owned(), |end| format!("{}…", &rest[..end]))]
}
