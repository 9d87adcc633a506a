//! A plan as a Mermaid graph. Nodes are named by position and labels are escaped, so a plan's text is
//! never Mermaid syntax.

use std::collections::HashMap;

use gatewright_plan::schedule::Schedule;
use gatewright_source::text::shorten;

use super::{Detail, mermaid_label, order_note, outline};
use crate::summary::count;

pub fn mermaid(schedule: &Schedule, detail: Detail) -> String {
    let mut lines = if detail.draws_tasks(schedule) { tasks(schedule) } else { blocks(schedule) };
    lines.extend(order_note(schedule).map(|note| format!("  note>\"{}\"]", mermaid_label(note))));
    lines.join("\n") + "\n"
}

fn label(text: &str) -> String {
    mermaid_label(&shorten(text, 70))
}

fn blocks(schedule: &Schedule) -> Vec<String> {
    let blocks = outline::blocks(schedule);
    let mut lines = vec!["flowchart TD".to_owned()];
    for (node, block) in blocks.iter().enumerate() {
        let pace = match block.widest {
            _ if block.tasks.len() == 1 => String::new(),
            1 => ", one after another".to_owned(),
            widest => format!(", up to {widest} at once"),
        };
        let (title, ids, tasks) =
            (label(&block.title), label(&block.ids), count(block.tasks.len(), "task"));
        lines.push(format!("  b{node}[\"{title}<br>{ids}: {tasks}{pace}, {} done\"]", block.done));
    }
    for (node, earlier) in outline::links(schedule, &blocks).iter().enumerate() {
        lines.extend(earlier.iter().map(|earlier| format!("  b{earlier} --> b{node}")));
    }
    lines
}

fn tasks(schedule: &Schedule) -> Vec<String> {
    let numbered = || schedule.tasks.iter().enumerate();
    let nodes: HashMap<&str, usize> = numbered().rev().map(|(node, it)| (&*it.id, node)).collect();
    let nodes_of =
        |ids: &[String]| Vec::from_iter(ids.iter().filter_map(|id| nodes.get(&**id).copied()));
    let mut lines = vec!["flowchart LR".to_owned()];
    for (node, task) in numbered() {
        let class = if task.is_critical { ":::critical" } else { "" };
        lines.push(format!("  t{node}[\"{}: {}\"]{class}", label(&task.id), label(&task.title)));
    }
    for (at, phase) in outline::phases(schedule).iter().flatten().enumerate() {
        lines.push(format!("  subgraph p{at}[\"{}\"]", label(&phase.title)));
        lines.extend(phase.tasks.iter().map(|task| format!("    t{}", nodes[&*task.id])));
        lines.push("  end".into());
    }
    for (join, members) in schedule.joins.iter().enumerate() {
        lines.push(format!("  j{join}((\"all done\"))"));
        lines.extend(nodes_of(members).iter().map(|earlier| format!("  t{earlier} --> j{join}")));
    }
    for (node, task) in numbered() {
        for earlier in nodes_of(&task.depends_on) {
            let other = &schedule.tasks[earlier];
            let is_critical = task.is_critical && other.is_critical && other.wave + 1 == task.wave;
            lines.push(format!("  t{earlier} {} t{node}", if is_critical { "==>" } else { "-->" }));
        }
        lines.extend(task.joins.iter().map(|join| format!("  j{join} --> t{node}")));
    }
    lines.push("  classDef critical stroke:#d9480f,stroke-width:3px".into());
    lines
}
