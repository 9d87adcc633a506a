//! A trace as a tree and as a Mermaid graph.

use gatewright_engine::trace::{Node, Stage, Trace};
use gatewright_source::text::shorten;
use gatewright_workflow::spelling;

use crate::escape::terminal;
use crate::schedule::mermaid_label;
use crate::style::{BOLD, DIM, GREEN, RED, paint};
use crate::summary::count;

pub(crate) fn title(node: &Node, most: usize) -> String {
    match node.kind {
        Stage::Symbol => node.id.clone(),
        Stage::Entity => format!("{} ({})", node.id, node.text),
        _ => format!("{} {}", node.id, shorten(&node.text, most)).trim().to_owned(),
    }
}

pub(crate) fn children(trace: &Trace, node: usize) -> impl Iterator<Item = usize> {
    let first = trace.edges.partition_point(|edge| edge.from < node);
    trace.edges[first..].iter().take_while(move |edge| edge.from == node).map(|edge| edge.to)
}

pub(crate) fn gaps(trace: &Trace, node: usize) -> impl Iterator<Item = &str> {
    let first = trace.gaps.partition_point(|gap| gap.node < node);
    trace.gaps[first..]
        .iter()
        .take_while(move |gap| gap.node == node)
        .map(|gap| gap.message.as_str())
}

/// The nodes that nothing leads to, the earliest stage first.
pub(crate) fn roots(trace: &Trace) -> Vec<usize> {
    let mut is_root = vec![true; trace.nodes.len()];
    trace.edges.iter().for_each(|edge| is_root[edge.to] = false);
    let mut roots: Vec<usize> = (0..is_root.len()).filter(|&node| is_root[node]).collect();
    roots.sort_by_key(|&node| trace.nodes[node].kind);
    roots
}

pub(crate) fn headline(trace: &Trace) -> String {
    if trace.nodes.is_empty() {
        return "Nothing to trace: found no preflight and no current plan.".into();
    }
    let of_stage =
        |stage: Stage| (0..trace.nodes.len()).filter(move |&at| trace.nodes[at].kind == stage);
    let counted = |stage: &Stage| count(of_stage(*stage).count(), &spelling(stage));
    let stages = trace.stages.iter().map(counted).collect::<Vec<_>>().join(" → ");
    let result = match trace.gaps.len() {
        0 if trace.edges.is_empty() => "nothing could be linked, so nothing is proved".into(),
        0 if !is_proof(trace) => "no task reaches the code, so nothing is proved of it".into(),
        0 => "no gaps".into(),
        gaps => count(gaps, "gap"),
    };
    format!("Traced {stages}: {result}.")
}

/// Whether there are links and no gaps, and the tasks, if there are any, lead to some code.
fn is_proof(trace: &Trace) -> bool {
    let has = |stage| trace.stages.contains(&stage);
    trace.gaps.is_empty() && !trace.edges.is_empty() && (has(Stage::Symbol) || !has(Stage::Task))
}

pub(crate) fn notes(trace: &Trace) -> Vec<String> {
    let tasks = || (0..trace.nodes.len()).filter(|&at| trace.nodes[at].kind == Stage::Task);
    let loose = tasks().filter(|&task| children(trace, task).next().is_none()).count();
    let all = count(tasks().count(), "task");
    let untied = (loose > 0 && trace.stages.contains(&Stage::Symbol))
        .then(|| format!("Nothing ties {loose} of the {all} to the code."));
    untied.into_iter().chain(trace.notes.iter().cloned()).collect()
}

pub fn text(trace: &Trace) -> String {
    let (mut out, mut is_shown) = (String::new(), vec![false; trace.nodes.len()]);
    let mut pending: Vec<(usize, usize)> =
        roots(trace).into_iter().rev().map(|node| (node, 0)).collect();
    while let Some((index, depth)) = pending.pop() {
        let (node, indent) = (&trace.nodes[index], "  ".repeat(depth));
        let is_repeat = std::mem::replace(&mut is_shown[index], true);
        let aside = match node.kind {
            _ if is_repeat => "  as above".to_owned(),
            Stage::Symbol => format!("  {}:{}", node.path, node.line),
            _ => String::new(),
        };
        out += &format!(
            "{indent}{} {}{}\n",
            paint(DIM, spelling(node.kind)),
            terminal(&title(node, if is_repeat { 30 } else { 70 })),
            paint(DIM, terminal(&aside))
        );
        if !is_repeat {
            out.extend(gaps(trace, index).map(|gap| {
                format!(
                    "{indent}  {} {} ({}:{})\n",
                    paint(RED, "GAP"),
                    terminal(gap),
                    terminal(&node.path),
                    node.line
                )
            }));
            pending.extend(
                children(trace, index)
                    .map(|child| (child, depth + 1))
                    .collect::<Vec<_>>()
                    .into_iter()
                    .rev(),
            );
        }
    }
    let gap = if out.is_empty() { "" } else { "\n" };
    format!(
        "{out}{gap}{}\n{}",
        paint(if is_proof(trace) { GREEN } else { BOLD }, headline(trace)),
        notes(trace).iter().map(|note| format!("{note}\n")).collect::<String>()
    )
}

pub fn mermaid(trace: &Trace) -> String {
    let mut lines = vec!["flowchart LR".to_owned()];
    for (index, node) in trace.nodes.iter().enumerate() {
        let own = [format!("{} {}", spelling(node.kind), title(node, 50))]
            .into_iter()
            .chain(gaps(trace, index).map(|gap| format!("GAP: {gap}")));
        let label: Vec<String> = own.map(|line| mermaid_label(&line)).collect();
        lines.push(format!(
            "  n{index}[\"{}\"]{}",
            label.join("<br>"),
            if label.len() > 1 { ":::gap" } else { "" }
        ));
    }
    lines.extend(trace.edges.iter().map(|edge| format!("  n{} --> n{}", edge.from, edge.to)));
    lines.push("  classDef gap stroke:#d33,stroke-width:3px".into());
    lines.join("\n") + "\n"
}
