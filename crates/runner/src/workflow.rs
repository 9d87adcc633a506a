//! The scheduler. Each replay follows every task as far as the journal goes, then lets some go on.

mod attempt;
mod life;
mod summary;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use gatewright_workflow::{Flow, Halt, Standing, Steps};

use self::life::{Life, Turn};
use self::summary::standing;
use crate::Assignment;
use crate::jobs::{Ending, Job, Recorded};
use crate::report::{Status, TaskReport};
use crate::trial::Baseline;

pub fn run(steps: &mut Steps<'_>) -> Flow<Standing> {
    let assignment: Assignment = steps.inputs()?;
    if !assignment.is_in_order() {
        return Err(Halt::Broken("the record of `inputs` names a task that is not there".into()));
    }
    let baseline = steps.job::<Recorded<bool, Baseline>>("begin", &Job::Begin)?.whole();
    let mut lives: Vec<Life<'_>> = Vec::new();
    for index in 0..assignment.tasks.len() {
        let mut life = Life::new(&assignment, index);
        if !life.is_elsewhere() {
            life.follow(steps, &lives)?;
        }
        lives.push(life);
    }
    schedule(steps, &assignment, &mut lives);
    let is_over = lives.iter().all(Life::is_over);
    let reports: Vec<TaskReport> =
        lives.into_iter().filter(|life| !life.is_elsewhere()).map(Life::into_report).collect();
    steps.standing = standing(steps.project, &assignment, &baseline, &reports, is_over);
    if !is_over {
        return Err(Halt::Waiting);
    }
    let ending = steps.job::<Recorded<bool, Ending>>("end", &Job::End)?.whole();
    let notices =
        ending.notices.iter().map(|notice| format!("{}: {}.", notice.rule, notice.message));
    steps.standing.summary.extend(notices);
    let passed =
        reports.iter().all(|report| matches!(report.status, Status::Done | Status::Skipped));
    Ok(Standing { passed, ..steps.standing.clone() })
}

/// The tasks with the longest way still ahead go first.
fn schedule(steps: &mut Steps<'_>, assignment: &Assignment, lives: &mut [Life<'_>]) {
    // Held work waits until another task has taken it in, or until none is left that could.
    let taken_in: BTreeSet<usize> =
        lives.iter().flat_map(|life| life.merged_with.clone()).collect();
    let is_all_held = lives.iter().all(|life| life.is_over() || life.is_held);
    let mut order: Vec<usize> = (0..lives.len())
        .filter(|&index| lives[index].wants.is_some())
        .filter(|index| !lives[*index].is_held || is_all_held || taken_in.contains(index))
        .collect();
    order.sort_by_key(|&index| {
        (Reverse(assignment.tasks[index].work.tail), lives[index].report.attempts == 0)
    });
    let holding = |lives: &[Life<'_>], turn: Turn| {
        lives.iter().filter(|life| life.holds == Some(turn)).count()
    };
    let (mut building, mut merging) = (holding(lives, Turn::Build), holding(lives, Turn::Merge));
    for index in order {
        let life = &lives[index];
        match life.wants.as_ref().map(|(turn, ..)| *turn) {
            Some(Turn::Merge) if merging == 0 => merging += 1,
            Some(Turn::Build)
                if building < assignment.jobs
                    && !lives.iter().any(|other| other.excludes(life)) =>
            {
                building += 1
            }
            _ => continue,
        }
        lives[index].go_on(steps);
    }
}
