//! Random graphs, against an oracle that is too plain to be wrong.

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::sandbox::*;

/// Each task's dependencies and files, by number.
type Graph = Vec<(Vec<usize>, Vec<usize>)>;

/// Without cycles, a task may depend on those of a lower rank, wherever they stand in the list.
fn graphs(allows_cycles: bool) -> impl Strategy<Value = Graph> {
    let task = (
        prop::collection::vec(0..12usize, 0..3),
        prop::collection::vec(0..5usize, 0..3),
        any::<u32>(),
    );
    prop::collection::vec(task, 1..12).prop_map(move |tasks| {
        let may_need =
            |own: u32, other: usize| other < tasks.len() && (allows_cycles || tasks[other].2 < own);
        tasks
            .iter()
            .map(|(needs, files, rank)| {
                (
                    needs.iter().copied().filter(|&other| may_need(*rank, other)).collect(),
                    files.clone(),
                )
            })
            .collect()
    })
}

fn lay_out(graph: &Graph) -> Sandbox {
    let task = |(id, (needs, files)): (usize, &(Vec<usize>, Vec<usize>))| {
        let needs: Vec<String> = needs.iter().map(usize::to_string).collect();
        json!({"id": id.to_string(), "depends_on": needs, "files_touched": files.iter().map(|file| format!("{file}.py")).collect::<Vec<_>>()})
    };
    Sandbox::with_plan(json!({"tasks": graph.iter().enumerate().map(task).collect::<Vec<_>>()}))
}

fn needs(graph: &Graph, task: usize, other: usize) -> bool {
    let mut reached: BTreeSet<usize> = graph[task].0.iter().copied().collect();
    for _ in graph {
        reached.extend(reached.clone().into_iter().flat_map(|next| graph[next].0.clone()));
    }
    reached.contains(&other)
}

/// Each file, with each task that writes it while unordered against another.
fn conflicts(graph: &Graph) -> BTreeSet<(usize, usize)> {
    let clash = |file: usize, a: usize, b: usize| {
        a != b && graph[b].1.contains(&file) && !needs(graph, a, b) && !needs(graph, b, a)
    };
    let claims = graph
        .iter()
        .enumerate()
        .flat_map(|(task, (_, files))| files.iter().map(move |&file| (file, task)));
    claims.filter(|&(file, task)| (0..graph.len()).any(|other| clash(file, task, other))).collect()
}

fn wave(graph: &Graph, task: usize) -> usize {
    graph[task].0.iter().map(|&other| wave(graph, other) + 1).max().unwrap_or(0)
}

fn length(graph: &Graph) -> usize {
    (0..graph.len()).map(|task| wave(graph, task) + 1).max().unwrap()
}

fn numbers(list: &Value) -> Vec<usize> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| text(item).trim_end_matches(".py").parse().unwrap())
        .collect()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn conflicts_match(graph in graphs(false)) {
        let mut found = BTreeSet::new();
        for finding in lay_out(&graph).findings("--select PLAN-FILE") {
            for file in numbers(&finding["details"]["files"]) {
                found.extend(numbers(&finding["details"]["tasks"]).into_iter().map(|task| (file, task)));
            }
        }
        prop_assert_eq!(found, conflicts(&graph));
    }

    #[test]
    fn each_tangle_gives_one_real_cycle(graph in graphs(true)) {
        let cycles: Vec<Vec<usize>> = lay_out(&graph).findings("--select PLAN-CYCLE").iter().map(|finding| numbers(&finding["details"]["tasks"])).collect();
        for cycle in &cycles {
            prop_assert!(!cycle.is_empty() && cycle.iter().zip(cycle.iter().cycle().skip(1)).all(|(&task, next)| graph[task].0.contains(next)));
        }
        for task in 0..graph.len() {
            let own = cycles.iter().filter(|cycle| needs(&graph, task, cycle[0]) && needs(&graph, cycle[0], task));
            prop_assert_eq!(own.count(), usize::from(needs(&graph, task, task)));
        }
    }

    #[test]
    fn waves_and_the_critical_path_match(graph in graphs(false)) {
        let schedule = lay_out(&graph).json("plan show plan.json");
        let expected: Vec<Vec<usize>> = (0..length(&graph)).map(|number| (0..graph.len()).filter(|&task| wave(&graph, task) == number).collect()).collect();
        prop_assert_eq!(schedule["waves"].as_array().unwrap().iter().map(numbers).collect::<Vec<_>>(), expected);
        let path = numbers(&schedule["critical_path"]);
        prop_assert!(path.len() == length(&graph) && path.windows(2).all(|pair| graph[pair[1]].0.contains(&pair[0])));
    }

    #[test]
    fn a_fix_leaves_no_conflict_and_no_cycle_and_adds_the_cheapest_edge(graph in graphs(false)) {
        let sandbox = lay_out(&graph);
        sandbox.run("check --fix");
        let tasks: Value = sandbox.read("plan.json").parse::<Value>().unwrap()["tasks"].take();
        let fixed: Graph = tasks.as_array().unwrap().iter().map(|task| (numbers(&task["depends_on"]), numbers(&task["files_touched"]))).collect();
        prop_assert!(conflicts(&fixed).is_empty() && !(0..fixed.len()).any(|task| needs(&fixed, task, task)));
        prop_assert_eq!(fixed.len(), graph.len());
        prop_assert!(fixed.iter().zip(&graph).all(|(after, before)| after.0.starts_with(&before.0) && after.1 == before.1));
        if let [(_, a), (_, b)] = Vec::from_iter(conflicts(&graph))[..] {
            let with_edge = |later: usize, earlier: usize| {
                let mut graph = graph.clone();
                graph[later].0.push(earlier);
                length(&graph)
            };
            prop_assert_eq!(length(&fixed), with_edge(a, b).min(with_edge(b, a)));
        }
    }

    #[test]
    fn no_task_file_panics(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..60)) {
        let sandbox = Sandbox::new();
        for file in ["specs/001-a/tasks.md", "specs/001-a/spec.md", ".kiro/specs/a/tasks.md", ".kiro/specs/a/requirements.md"] {
            sandbox.write(file, pieces.concat());
        }
        prop_assert!(sandbox.run("check --min-severity low").code < 2);
        for line in ["plan show specs", "plan import .kiro", "plan brief .kiro 1"] {
            let run = sandbox.run(line);
            prop_assert!(run.code == 0 || run.stderr.starts_with("error: "));
        }
    }
}

const PIECES: &[&str] = &[
    "\n",
    "\n",
    "\n- [ ] ",
    "\n- [x] ",
    "\n  - [ ]* ",
    "\n- [✓] ",
    "\n### ",
    "\n### Requirement ",
    "\n- ",
    "\n| ",
    "1",
    "1. ",
    "1.1 ",
    "2 ",
    "T001 ",
    "T002 ",
    "[P] ",
    "(P) ",
    "FR-001",
    "–",
    "〜",
    "-",
    ", ",
    "、",
    "é",
    "語",
    "：",
    "_Requirements: ",
    "_要件: ",
    "_Depends: ",
    "depends on ",
    "after ",
    "Property ",
    "(",
    ")",
    "**",
    "~~",
    "`",
    "Create ",
    "src/a.py ",
    " in ",
    "\n```json\n{\"waves\": [[\"1\", \"1.1\"], [\"2\"]]}\n```\n",
    "<!--",
    "\r\n",
    "\t",
    "Implementation Status",
    "MUST ",
];
