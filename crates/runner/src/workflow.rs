//! The scheduler. Each replay follows every task as far as the journal goes, then lets some go on.

mod life;

use std::cmp::Reverse;

use gatewright_workflow::{Flow, Halt, Standing, Steps};
use serde_json::{Map, json};

use self::life::{Life, Turn};
use crate::Assignment;
use crate::jobs::Job;
use crate::report::{Status, TaskReport};

pub fn run(steps: &mut Steps<'_>) -> Flow<Standing> {
    let assignment: Assignment = steps.inputs()?;
    if !assignment.is_in_order() {
        return Err(Halt::Broken("the record of `inputs` names a task that is not there".into()));
    }
    steps.job::<bool>("begin", &Job::Begin)?;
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
        lives.into_iter().filter(|life| !life.is_elsewhere()).map(|life| life.report).collect();
    steps.standing = standing(steps, &assignment, &reports, is_over);
    if !is_over {
        return Err(Halt::Waiting);
    }
    steps.job::<bool>("end", &Job::Remove { task: None })?;
    let passed =
        reports.iter().all(|report| matches!(report.status, Status::Done | Status::Skipped));
    Ok(Standing { passed, ..steps.standing.clone() })
}

/// The tasks with the longest way still ahead go first.
fn schedule(steps: &mut Steps<'_>, assignment: &Assignment, lives: &mut [Life<'_>]) {
    let mut order: Vec<usize> =
        (0..lives.len()).filter(|&index| lives[index].wants.is_some()).collect();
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

fn standing(
    steps: &Steps<'_>,
    assignment: &Assignment,
    reports: &[TaskReport],
    is_over: bool,
) -> Standing {
    let count = |status: Status| reports.iter().filter(|report| report.status == status).count();
    let branch = assignment.branch(steps.project);
    let place = assignment
        .shared
        .as_ref()
        .map_or(branch.clone(), |shared| format!("{branch} on {}", shared.remote));
    let others = [
        (Status::Failed, "failed"),
        (Status::Blocked, "blocked by a failure"),
        (Status::Skipped, "closed before the run"),
    ];
    let others = others
        .into_iter()
        .filter(|(status, _)| count(*status) > 0)
        .map(|(status, what)| format!(", {} {what}", count(status)));
    let mut summary = vec![format!(
        "Merged into {place}: {} of {}{}.",
        count(Status::Done),
        reports.len() - count(Status::Skipped),
        others.collect::<String>()
    )];
    let missing_gates = assignment.missing_gates();
    summary.extend(missing_gates.iter().map(|gate| format!("No gate for {gate}.")));
    if is_over && count(Status::Failed) > 0 && assignment.shared.is_none() {
        summary.push(format!(
            "This run is over. To go on, merge {branch}, mend the cause, and run the plan again."
        ));
    }
    let outcome = match () {
        () if count(Status::Failed) > 0 => Some("failed"),
        () => is_over.then_some("built"),
    };
    Standing {
        outcome: outcome.map(str::to_owned),
        passed: false,
        summary,
        artifacts: Vec::new(),
        details: Map::from_iter([
            ("branch".to_owned(), json!(branch)),
            ("missing_gates".to_owned(), json!(missing_gates)),
        ]),
        tasks: Some(reports.iter().map(|report| json!(report)).collect()),
    }
}
