//! A plan's tasks as work to be scheduled.

mod held;
mod task_set;

use gatewright_source::path;
use serde::{Deserialize, Serialize};

pub use self::task_set::TaskSet;
use crate::glob;
use crate::graph::Joins;
use crate::model::{Plan, Task};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Work {
    pub id: String,
    /// Unique, and fit for a branch, a folder and a job.
    pub slug: String,
    pub title: String,
    pub description: String,
    pub model: String,
    pub files: Vec<String>,
    /// Those of its files that it says in so many words to create.
    #[serde(default)]
    pub new_files: Vec<String>,
    /// The indices of the open tasks that it waits for. Each is lower than its own.
    pub waits_for: TaskSet,
    /// The length in tasks of the longest chain that starts with this one. Longer chains are started first.
    #[serde(rename = "tail")]
    pub chain_length: usize,
    /// It is ticked, cancelled or held.
    pub is_closed: bool,
    /// Why it is not to be built in this run, though it is still to do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held: Option<String>,
    pub is_escalation: bool,
    pub manual_criteria: Vec<String>,
    /// The commands of its `test` criteria.
    pub test_commands: Vec<String>,
    /// Those of them that only pin what was true before.
    #[serde(default)]
    pub guard_commands: Vec<String>,
    /// The file that marks it done by being there, as a path from the plan's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub done_file: Option<String>,
}

impl Plan {
    /// Its own tasks, without those that only group others, each after all that it waits for.
    pub fn work(&self) -> Vec<Work> {
        let graph = self.graph();
        let mut order: Vec<usize> =
            (0..self.own_tasks).filter(|&task| graph.is_work[task]).collect();
        order.sort_by_key(|&task| (graph.head[task], task));
        let held = held::reasons(self);
        let is_closed = |task: usize| {
            held[task].is_some() || self.lineage(task).any(|task| !self.tasks[task].is_open())
        };
        let mut position = vec![None; self.tasks.len()];
        order
            .iter()
            .enumerate()
            .filter(|&(_, &task)| !is_closed(task))
            .for_each(|(at, &task)| position[task] = Some(at));
        let joins = Joins::new(graph, |task| position[task].is_some());
        let set_of = |tasks: &Vec<usize>| tasks.iter().filter_map(|&task| position[task]).collect();
        let joined: Vec<TaskSet> = joins.members.iter().map(set_of).collect();
        let waits_for = |task: usize| {
            let (direct, own) = joins.before(graph, task);
            own.iter().fold(set_of(&direct), |set: TaskSet, &join| set.union(&joined[join]))
        };
        let mut slugs = rustc_hash::FxHashSet::default();
        let work = |&index: &usize| {
            let task = &self.tasks[index];
            let criteria = |how: &'static str| {
                task.criteria
                    .iter()
                    .filter(move |criterion| criterion.verify_by.as_deref() == Some(how))
            };
            let numbered = (1..).map(|number| {
                if number == 1 { slug(task) } else { format!("{}_{number}", slug(task)) }
            });
            Work {
                id: task.id.text.clone(),
                slug: numbered
                    .into_iter()
                    .find(|slug| slugs.insert(slug.clone()))
                    .unwrap_or_default(),
                title: task.title.text.clone(),
                description: task.description.text.clone(),
                model: task.agent_model.clone(),
                files: task.files.iter().map(|file| file.path.text.clone()).collect(),
                new_files: (task.files.iter().filter(|file| file.is_new))
                    .map(|file| file.path.text.clone())
                    .collect(),
                waits_for: waits_for(index),
                chain_length: graph.tail[index],
                is_closed: is_closed(index),
                held: held[index].clone(),
                done_file: task.done_file.clone(),
                is_escalation: task.is_escalation(),
                manual_criteria: criteria("manual")
                    .map(|criterion| criterion.text.text.clone())
                    .collect(),
                test_commands: criteria("test")
                    .filter_map(|criterion| criterion.command.clone())
                    .collect(),
                guard_commands: criteria("test")
                    .filter(|criterion| criterion.is_regression_guard)
                    .filter_map(|criterion| criterion.command.clone())
                    .collect(),
            }
        };
        order.iter().map(work).collect()
    }

    /// What `verify` needs, in a form that names no other file. `None` if there is nothing to verify.
    pub fn contract_alone(&self) -> Option<String> {
        let has_checks = |task: &Task| {
            task.must_haves.is_some() || task.criteria.iter().any(|it| it.command.is_some())
        };
        if !self.format.has_contract && self.own().iter().any(has_checks) {
            let mut file = self.import(|file| path::name(file).into())?;
            (file.specs, file.cross_cutting_concerns) = (None, Vec::new());
            file.tasks.iter_mut().for_each(|task| task.description.clear());
            return serde_json::to_string(&file).ok();
        }
        let mut file: serde_json::Map<String, serde_json::Value> =
            serde_json::from_str(self.source.text.as_str())
                .ok()
                .filter(|_| self.format.has_contract)?;
        file.retain(|key, _| !matches!(key.as_str(), "specs" | "prior"));
        Some(serde_json::Value::Object(file).to_string())
    }
}

fn slug(task: &Task) -> String {
    let parts = task
        .id
        .text
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|part| !part.is_empty());
    let slug: String =
        parts.collect::<Vec<_>>().join("-").to_ascii_lowercase().chars().take(40).collect();
    if slug.is_empty() { "task".into() } else { slug }
}

impl Work {
    /// Whether one of its paths, folders or globs covers `file`.
    pub fn owns(&self, file: &str) -> bool {
        let file = file.to_lowercase().replace(['*', '?'], "_");
        let covers = |pattern: String| {
            glob::overlap(&pattern, &file) || glob::overlap(&format!("{pattern}/**"), &file)
        };
        self.patterns().any(covers)
    }

    pub fn shares_a_file_with(&self, other: &Self) -> bool {
        self.patterns().any(|own| other.patterns().any(|other| glob::overlap(&own, &other)))
    }

    fn patterns(&self) -> impl Iterator<Item = String> {
        self.files.iter().flat_map(|written| glob::patterns(&slots_as_stars(written)))
    }
}

/// `migrations/<timestamp>_add.sql` leaves a part of the name to the agent.
fn slots_as_stars(written: &str) -> String {
    let mut parts = written.split('<');
    let start = parts.next().unwrap_or("").to_owned();
    parts.fold(start, |path, part| path + "*" + part.split_once('>').map_or(part, |(_, rest)| rest))
}
