//! A long plan in a few blocks: its phases, or else its chains and its wide waves.

use std::collections::{BTreeSet, HashMap};

use gatewright_plan::file::Status;
use gatewright_plan::schedule::{Schedule, ScheduledTask};
use gatewright_source::text::shorten;
use serde::Serialize;

/// More phases than this are no outline.
const MOST_PHASES: usize = 60;
const MOST_STRETCHES: usize = 24;

#[derive(Serialize)]
pub(crate) struct Block<'s> {
    pub title: String,
    /// Such as "T001 to T008".
    pub ids: String,
    /// In the plan's order.
    pub tasks: Vec<&'s ScheduledTask>,
    pub done: usize,
    pub first_wave: usize,
    pub last_wave: usize,
    /// The most of its tasks that share a wave.
    pub widest: usize,
}

impl<'s> Block<'s> {
    fn of(title: Option<&str>, tasks: Vec<&'s ScheduledTask>) -> Self {
        let mut waves: Vec<usize> = tasks.iter().map(|task| task.wave).collect();
        waves.sort_unstable();
        let ends = |part: fn(&ScheduledTask) -> String, link: &str| match tasks[..] {
            [only] => part(only),
            _ => format!("{} {link} {}", part(tasks[0]), part(tasks[tasks.len() - 1])),
        };
        Self {
            title: title.map_or_else(|| ends(|task| shorten(&task.title, 30), "→"), str::to_owned),
            ids: ends(|task| shorten(&task.id, 20), "to"),
            done: tasks.iter().filter(|task| task.status == Status::Done).count(),
            first_wave: waves[0],
            last_wave: waves[waves.len() - 1],
            widest: waves.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0),
            tasks,
        }
    }
}

/// The plan's phases in the order that they start, if it has several.
pub(crate) fn phases(schedule: &Schedule) -> Option<Vec<Block<'_>>> {
    let (mut places, mut phases) = (HashMap::new(), Vec::<Vec<&ScheduledTask>>::new());
    for task in &schedule.tasks {
        let place = *places.entry(&task.group).or_insert(phases.len());
        phases.resize_with(places.len(), Vec::new);
        phases[place].push(task);
    }
    let mut blocks: Vec<Block<'_>> =
        phases.into_iter().map(|tasks| Block::of(tasks[0].group.as_deref(), tasks)).collect();
    blocks.sort_by_key(|block| block.first_wave);
    (2..=MOST_PHASES).contains(&blocks.len()).then_some(blocks)
}

pub(crate) fn blocks(schedule: &Schedule) -> Vec<Block<'_>> {
    phases(schedule).unwrap_or_else(|| {
        let tasks = super::by_wave(schedule);
        let is_alone = |task: &ScheduledTask| schedule.waves[task.wave - 1].len() == 1;
        let stretches: Vec<_> =
            tasks.chunk_by(|a, b| a.wave == b.wave || (is_alone(a) && is_alone(b))).collect();
        let merged = stretches.chunks(stretches.len().div_ceil(MOST_STRETCHES).max(1));
        merged.map(|stretches| Block::of(None, stretches.concat())).collect()
    })
}

/// For each block, the earlier ones that some task of it waits for, without those that others imply.
pub(super) fn links(schedule: &Schedule, blocks: &[Block<'_>]) -> Vec<BTreeSet<usize>> {
    let numbered = blocks.iter().enumerate();
    let block_of: HashMap<&str, usize> =
        numbered.flat_map(|(at, block)| block.tasks.iter().map(move |it| (&*it.id, at))).collect();
    let holding = |ids: &Vec<String>| -> BTreeSet<usize> {
        ids.iter().filter_map(|id| block_of.get(id.as_str()).copied()).collect()
    };
    let joins: Vec<BTreeSet<usize>> = schedule.joins.iter().map(holding).collect();
    let (mut links, mut reached) = (Vec::new(), Vec::<BTreeSet<usize>>::new());
    for (at, block) in blocks.iter().enumerate() {
        let mut direct = BTreeSet::<usize>::new();
        for task in &block.tasks {
            direct.extend(holding(&task.depends_on));
            direct.extend(task.joins.iter().flat_map(|&join| &joins[join]));
        }
        direct.retain(|&other| other < at);
        let implied: BTreeSet<usize> =
            direct.iter().flat_map(|&it| &reached[it]).copied().collect();
        links.push(&direct - &implied);
        reached.push(&direct | &implied);
    }
    links
}
