//! A plan's waves and critical path, taking every task to be one step long.

use schemars::JsonSchema;
use serde::Serialize;

use crate::graph::Joins;
use crate::model::{Plan, Status};

#[derive(Serialize, JsonSchema)]
pub struct Schedule {
    /// The tasks that are work of their own; one that only groups subtasks is left out.
    pub tasks: Vec<ScheduledTask>,
    /// Each task is in the earliest wave that its dependencies allow.
    pub waves: Vec<Vec<String>>,
    /// A longest chain of tasks, from first to last.
    pub critical_path: Vec<String>,
    /// Tasks for each wave: how much sooner unlimited agents finish than one.
    pub parallelism: f64,
    pub widest_wave: usize,
    pub order: Order,
    /// Where over 40 tasks each wait for the same 40 or more, those are listed once, here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joins: Vec<Vec<String>>,
}

/// Where the order of the tasks comes from.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// Dependencies or waves.
    Declared,
    /// Some dependencies, and otherwise each task's place in the file.
    Mixed,
    /// Only each task's place in the file, and its parallel mark.
    File,
}

#[derive(Serialize, JsonSchema)]
pub struct ScheduledTask {
    pub id: String,
    pub title: String,
    pub status: Status,
    /// From 1.
    pub wave: usize,
    pub is_critical: bool,
    pub depends_on: Vec<String>,
    /// It also waits for the tasks at these indices of the schedule's `joins`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joins: Vec<usize>,
    /// Its phase, or in a plan without phases the task that it is a part of.
    pub group: Option<String>,
}

impl Plan {
    /// The schedule, or the line and cause of what leaves the plan without one.
    pub fn schedule(&self) -> Result<Schedule, (usize, String)> {
        let (graph, line) = (self.graph(), |span: gatewright_source::Span| {
            self.source.text.line_number(span.start())
        });
        if let Some(cycle) = graph.cycles.first() {
            return Err((line(self.tasks[cycle[0]].id.span), self.describe_cycle(cycle)));
        }
        if let Some(id) = self
            .own()
            .iter()
            .flat_map(|task| &task.depends_on)
            .find(|id| self.resolve(&id.text).is_empty())
        {
            return Err((
                line(id.span),
                format!("a task depends on `{}`, which does not exist", id.text),
            ));
        }
        let work: Vec<usize> = (0..self.tasks.len()).filter(|&task| graph.is_work[task]).collect();
        let joins = Joins::new(graph, |task| graph.is_work[task]);
        let length = work.iter().map(|&task| graph.head[task]).max().unwrap_or(0);
        let last = work.iter().copied().find(|&task| graph.head[task] == length);
        let mut path: Vec<usize> = std::iter::successors(last, |&task| {
            let (direct, own) = joins.before(graph, task);
            let earlier = direct.iter().chain(own.iter().flat_map(|&join| &joins.members[join]));
            earlier.copied().find(|&other| graph.head[other] + 1 == graph.head[task])
        })
        .collect();
        path.reverse();
        let id = |task: usize| self.tasks[task].id.text.clone();
        let mut waves = vec![Vec::new(); length];
        work.iter().for_each(|&task| waves[graph.head[task] - 1].push(id(task)));
        let ids = |tasks: &Vec<usize>| tasks.iter().copied().map(id).collect();
        let has_phases = self.tasks.iter().any(|task| task.group != self.tasks[0].group);
        let has_parents = work.len() < self.tasks.len();
        let scheduled = |&task: &usize| {
            let (direct, joins) = joins.before(graph, task);
            let outermost = &self.tasks[self.lineage(task).last().unwrap_or(task)];
            let parent = || format!("{} {}", outermost.id.text, outermost.title.text);
            ScheduledTask {
                id: id(task),
                title: self.tasks[task].title.text.clone(),
                status: self.tasks[task].status,
                wave: graph.head[task],
                is_critical: path[graph.head[task] - 1] == task,
                depends_on: ids(&direct),
                joins,
                group: if has_parents && !has_phases {
                    Some(parent())
                } else {
                    outermost.group.clone()
                },
            }
        };
        Ok(Schedule {
            tasks: work.iter().map(scheduled).collect(),
            parallelism: (100.0 * work.len() as f64 / length.max(1) as f64).round() / 100.0,
            widest_wave: waves.iter().map(Vec::len).max().unwrap_or(0),
            critical_path: path.iter().copied().map(id).collect(),
            waves,
            order: self.order(),
            joins: joins.members.iter().map(ids).collect(),
        })
    }

    fn order(&self) -> Order {
        match () {
            () if self.waves.is_some() || self.sequences.iter().all(|it| it.len() < 2) => {
                Order::Declared
            }
            () if self.tasks.iter().any(|task| !task.depends_on.is_empty()) => Order::Mixed,
            () => Order::File,
        }
    }

    /// Gives the path as "1 → 3 → 2 → 1", where each task depends on the next.
    pub(crate) fn describe_cycle(&self, cycle: &[usize]) -> String {
        const MOST_SHOWN: usize = 30;
        let mut names: Vec<String> =
            cycle.iter().take(MOST_SHOWN).map(|&task| self.tasks[task].name()).collect();
        names.extend(
            (cycle.len() > MOST_SHOWN).then(|| format!("{} more", cycle.len() - MOST_SHOWN)),
        );
        format!("tasks depend on each other in a cycle: {} → {}", names.join(" → "), names[0])
    }
}
