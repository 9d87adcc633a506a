//! The scheduler. Each replay follows every task as far as the journal goes, then lets some go on.

mod attempt;
mod summary;
mod task_run;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use gatewright_workflow::{Flow, Halt, Progress, Steps};

use self::summary::progress;
use self::task_run::{TaskRun, Turn};
use crate::RunInputs;
use crate::jobs::{Ending, Job, Recorded};
use crate::report::{Status, TaskReport};
use crate::trial::Baseline;

pub fn run(steps: &mut Steps<'_>) -> Flow<Progress> {
    let inputs: RunInputs = steps.inputs()?;
    if !inputs.is_in_order() {
        return Err(Halt::Broken("the record of `inputs` names a task that is not there".into()));
    }
    let baseline = steps.job::<Recorded<bool, Baseline>>("begin", &Job::Begin)?.whole();
    let mut task_runs: Vec<TaskRun<'_>> = Vec::new();
    for index in 0..inputs.tasks.len() {
        let mut task_run = TaskRun::new(&inputs, index);
        if !task_run.is_elsewhere() {
            task_run.follow(steps, &task_runs)?;
        }
        task_runs.push(task_run);
    }
    schedule(steps, &inputs, &mut task_runs);
    let is_over = task_runs.iter().all(TaskRun::is_over);
    let reports: Vec<TaskReport> = task_runs
        .into_iter()
        .filter(|task_run| !task_run.is_elsewhere())
        .map(TaskRun::into_report)
        .collect();
    steps.progress = progress(steps.project, &inputs, &baseline, &reports, is_over);
    if !is_over {
        return Err(Halt::Waiting);
    }
    let ending = steps.job::<Recorded<bool, Ending>>("end", &Job::End)?.whole();
    let notices =
        ending.notices.iter().map(|notice| format!("{}: {}.", notice.rule, notice.message));
    steps.progress.summary.extend(notices);
    let passed =
        reports.iter().all(|report| matches!(report.status, Status::Done | Status::Skipped));
    Ok(Progress { passed, ..steps.progress.clone() })
}

/// The tasks with the longest way still ahead go first.
fn schedule(steps: &mut Steps<'_>, inputs: &RunInputs, task_runs: &mut [TaskRun<'_>]) {
    // Held work waits until another task has taken it in, or until none is left that could.
    let taken_in: BTreeSet<usize> =
        task_runs.iter().flat_map(|task_run| task_run.merged_with.clone()).collect();
    let is_all_held = task_runs.iter().all(|task_run| task_run.is_over() || task_run.is_held);
    let mut order: Vec<usize> = (0..task_runs.len())
        .filter(|&index| task_runs[index].wants.is_some())
        .filter(|index| !task_runs[*index].is_held || is_all_held || taken_in.contains(index))
        .collect();
    order.sort_by_key(|&index| {
        (Reverse(inputs.tasks[index].work.chain_length), task_runs[index].report.attempts == 0)
    });
    let holding = |task_runs: &[TaskRun<'_>], turn: Turn| {
        task_runs.iter().filter(|task_run| task_run.holds == Some(turn)).count()
    };
    let (mut building, mut merging) =
        (holding(task_runs, Turn::Build), holding(task_runs, Turn::Merge));
    for index in order {
        let task_run = &task_runs[index];
        match task_run.wants.as_ref().map(|(turn, ..)| *turn) {
            Some(Turn::Merge) if merging == 0 => merging += 1,
            Some(Turn::Build)
                if building < inputs.jobs
                    && !task_runs.iter().any(|other| other.excludes(task_run)) =>
            {
                building += 1
            }
            _ => continue,
        }
        task_runs[index].go_on(steps);
    }
}
