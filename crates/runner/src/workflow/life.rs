//! One task, from its first worktree to its merge or its failure.

use gatewright_source::text::shorten;
use gatewright_workflow::{
    Choice, Flow, Halt, Objection, Prompt, Question, Steps, context_of, spelling,
};
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::agent::{Answer, Claim};
use crate::assignment::Places;
use crate::jobs::{Job, Prepared, Retry};
use crate::merge::Merge;
use crate::report::{Finding, Status, TaskReport};
use crate::rules::Rule;
use crate::{Assignment, Task, brief, failure};

/// The first, and two retries.
const ATTEMPTS: usize = 3;
/// A conflict is no fault of the agent's, so this many cost no attempt.
const FREE_CONFLICTS: usize = 2;

/// What tasks have to queue for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Turn {
    Build,
    Merge,
}

pub(super) struct Life<'a> {
    assignment: &'a Assignment,
    index: usize,
    task: &'a Task,
    pub report: TaskReport,
    pub holds: Option<Turn>,
    /// The step and job that it would go on with.
    pub wants: Option<(Turn, String, Job)>,
    /// An attempt has begun and is neither merged nor refused.
    is_under_way: bool,
    conflicts: usize,
    said: String,
    has_ended: bool,
}

/// How an attempt ended.
enum Verdict {
    Merged(String),
    Retry(Retry),
    Hopeless,
}

impl<'a> Life<'a> {
    pub fn new(assignment: &'a Assignment, index: usize) -> Self {
        let task = &assignment.tasks[index];
        let report = TaskReport {
            id: task.work.id.clone(),
            title: task.work.title.clone(),
            model: task.work.model.clone(),
            ..TaskReport::default()
        };
        Self {
            assignment,
            index,
            task,
            report,
            holds: None,
            wants: None,
            is_under_way: false,
            conflicts: 0,
            said: String::new(),
            has_ended: false,
        }
    }

    /// It is another job's task.
    pub fn is_elsewhere(&self) -> bool {
        self.assignment.shared.as_ref().is_some_and(|shared| shared.task != self.index)
    }

    pub fn is_over(&self) -> bool {
        self.has_ended || self.is_elsewhere()
    }

    /// Tasks that share a file, or have met a conflict, go one after the other.
    pub fn excludes(&self, other: &Self) -> bool {
        self.is_under_way
            && self.index != other.index
            && ((self.conflicts > 0 && other.conflicts > 0)
                || self.task.work.shares_a_file_with(&other.task.work))
    }

    fn set(&mut self, status: Status, stage: impl Into<String>) {
        (self.report.status, self.report.stage) = (status, stage.into());
    }

    fn step(&self, name: &str) -> String {
        format!("task-{}:{name}", self.task.work.slug)
    }

    /// `earlier` holds every task that this one can depend on.
    pub fn follow(&mut self, steps: &mut Steps<'_>, earlier: &[Self]) -> Flow<()> {
        let unmerged = self
            .task
            .work
            .waits_for
            .iter()
            .map(|&other| &earlier[other])
            .filter(|other| other.report.status != Status::Done && !other.is_elsewhere());
        let (lost, open): (Vec<&Self>, Vec<&Self>) = unmerged
            .partition(|other| matches!(other.report.status, Status::Failed | Status::Blocked));
        let ids = |lives: &[&Self]| {
            shorten(
                &lives.iter().map(|life| life.report.id.as_str()).collect::<Vec<_>>().join(", "),
                40,
            )
        };
        let held_back = match () {
            () if self.task.work.is_closed => {
                Some((Status::Skipped, "closed before the run".into()))
            }
            () if !lost.is_empty() => Some((Status::Blocked, format!("needs {}", ids(&lost)))),
            () if !open.is_empty() => Some((Status::Pending, format!("after {}", ids(&open)))),
            () => None,
        };
        if let Some((status, stage)) = held_back {
            self.has_ended = status != Status::Pending;
            self.set(status, stage);
            return Ok(());
        }
        let flow =
            if self.task.work.is_escalation { self.escalate(steps) } else { self.build(steps) };
        self.has_ended = flow.is_ok();
        if matches!(flow, Err(Halt::Waiting)) { Ok(()) } else { flow }
    }

    /// A job that needs a turn is taken up only if the scheduler has begun it.
    fn in_turn<T: DeserializeOwned>(
        &mut self,
        steps: &mut Steps<'_>,
        turn: Turn,
        job: Job,
    ) -> Flow<T> {
        let step = self.step(if turn == Turn::Build { "prepare" } else { "merge" });
        if !steps.has_begun(&step) {
            self.set(
                if turn == Turn::Build { Status::Pending } else { Status::Running },
                if turn == Turn::Build { "ready" } else { "waiting to merge" },
            );
            self.wants = Some((turn, step, job));
            return Err(Halt::Waiting);
        }
        self.take(turn);
        steps.job(&step, &job)
    }

    fn take(&mut self, turn: Turn) {
        (self.holds, self.is_under_way) = (Some(turn), true);
        self.set(Status::Running, if turn == Turn::Build { "setting up" } else { "merging" });
    }

    pub fn go_on(&mut self, steps: &mut Steps<'_>) {
        if let Some((turn, step, job)) = self.wants.take() {
            self.take(turn);
            // It has only now been asked for, so it has no result yet.
            steps.job::<serde_json::Value>(&step, &job).ok();
        }
    }

    fn ask_person(
        &mut self,
        steps: &mut Steps<'_>,
        name: &str,
        text: String,
        about: Vec<(&str, serde_json::Value)>,
        choices: Vec<Choice>,
    ) -> Flow<gatewright_workflow::Decision> {
        self.set(Status::Waiting, "for the person");
        steps.question(&Question::new(self.step(name), text, about, choices))
    }

    fn escalate(&mut self, steps: &mut Steps<'_>) -> Flow<()> {
        let choices = vec![
            Choice::with_detail("resolve", "say what holds; later tasks are told"),
            Choice::plain("abandon", "leave it open, and with it the tasks that need it"),
        ];
        let about = vec![
            ("description", json!(self.task.work.description)),
            ("criterion", json!(self.task.work.manual_criteria)),
        ];
        let decision =
            self.ask_person(steps, "escalation", self.task.work.title.clone(), about, choices)?;
        if decision.choice == "abandon" {
            self.report.findings =
                vec![Rule::AgentBlocked.finding("", "the person left the question open")];
            self.fail();
            return Ok(());
        }
        let merge = self.in_turn(
            steps,
            Turn::Merge,
            Job::Decide { task: self.index, decision: decision.detail },
        )?;
        (self.holds, self.is_under_way) = (None, false);
        if let Merge::Merged { commit } = merge {
            self.report.commit = Some(commit);
        }
        self.set(Status::Done, "decided");
        Ok(())
    }

    fn fail(&mut self) {
        let failure =
            failure::classify(self.assignment, self.task, &self.said, &self.report.findings);
        self.set(Status::Failed, spelling(failure.class).replace('_', " "));
        self.report.failure = Some(failure);
    }

    fn build(&mut self, steps: &mut Steps<'_>) -> Flow<()> {
        let mut retry = None;
        loop {
            let verdict = self.attempt(steps, retry)?;
            (self.holds, self.is_under_way) = (None, false);
            match verdict {
                Verdict::Merged(commit) => {
                    self.report.commit = Some(commit);
                    break self.set(Status::Done, "merged");
                }
                Verdict::Retry(next)
                    if self.report.attempts < ATTEMPTS + self.conflicts.min(FREE_CONFLICTS) =>
                {
                    retry = Some(next)
                }
                _ => break self.fail(),
            }
        }
        if steps.job(&self.step("remove"), &Job::Remove { task: Some(self.index) })? {
            self.report.worktree = None;
        }
        Ok(())
    }

    fn attempt(&mut self, steps: &mut Steps<'_>, retry: Option<Retry>) -> Flow<Verdict> {
        let (task, places) = (self.index, Places::of(steps.project, &self.task.work.slug));
        let prepared: Prepared = self.in_turn(steps, Turn::Build, Job::Prepare { task, retry })?;
        self.report.log = Some(places.log());
        if let Some(commit) = prepared.merged_as {
            return Ok(Verdict::Merged(commit));
        }
        if !prepared.findings.is_empty() {
            self.report.findings = prepared.findings;
            return Ok(Verdict::Hopeless);
        }
        (self.report.branch, self.report.worktree) =
            (Some(places.branch.clone()), Some(places.worktree.clone()));
        let answer = self.hand_out(steps, &places, &prepared)?;
        self.set(Status::Running, "at the gates");
        let commit: String =
            steps.job(&self.step("save"), &Job::Save { task, attempt: self.report.attempts })?;
        let (base, merged) = (prepared.base, prepared.merged);
        self.report.findings = self.of_the_claim(answer.status, commit == base, &answer.summary);
        self.said = answer.summary;
        match answer.status {
            Claim::Blocked => return Ok(Verdict::Hopeless),
            Claim::Done => {
                self.report.findings = steps.job(
                    &self.step("gate"),
                    &Job::Gate { task, base: base.clone(), commit: commit.clone(), merged },
                )?
            }
            _ => {}
        }
        self.holds = None;
        if self.report.findings.iter().any(Finding::blocks) || !self.is_accepted(steps, &places)? {
            let stray = self
                .report
                .findings
                .iter()
                .filter(|finding| finding.blocks() && Rule::OutOfScope.is(finding));
            return Ok(Verdict::Retry(Retry {
                base,
                from: Some(commit),
                reverted: stray.map(|finding| finding.path.clone()).collect(),
            }));
        }
        Ok(match self.in_turn(steps, Turn::Merge, Job::Merge { task, base, commit })? {
            Merge::Merged { commit } => Verdict::Merged(commit),
            Merge::Refused { tip, retry_from, findings } => {
                self.conflicts += usize::from(retry_from.is_none());
                self.report.findings.extend(findings);
                Verdict::Retry(Retry { base: tip, from: retry_from, reverted: Vec::new() })
            }
        })
    }

    fn hand_out(
        &mut self,
        steps: &mut Steps<'_>,
        places: &Places,
        prepared: &Prepared,
    ) -> Flow<Answer> {
        let refused: Vec<Finding> = self
            .report
            .findings
            .drain(..)
            .filter(|finding| !Rule::Unverified.is(finding))
            .collect();
        if let Some(model) = self
            .assignment
            .planning_model
            .as_ref()
            .filter(|_| refused.iter().any(|finding| Rule::TimedOut.is(finding)))
        {
            self.report.model.clone_from(model);
        }
        self.report.attempts += 1;
        self.report.spent = steps.spent_on(&format!("task-{}", self.task.work.slug));
        self.report.earlier_findings.extend(refused.iter().cloned());
        self.set(Status::Running, "with an agent");
        let (report, worktree) = (&self.report, steps.project.absolute(&places.worktree));
        let prompt = || {
            let context = [
                ("task", json!(report.id)),
                ("attempt", json!(report.attempts)),
                ("model", json!(report.model)),
                ("worktree", json!(worktree)),
                ("branch", json!(places.branch)),
                ("commit", json!(prepared.commit)),
            ];
            let objection = |finding: &Finding| Objection {
                rule: finding.rule.clone(),
                severity: finding.severity,
                pointer: String::new(),
                message: finding.message.clone(),
                help: finding.help.clone(),
            };
            Prompt {
                instructions: brief::compose(
                    self.assignment,
                    self.task,
                    &prepared.decisions,
                    &refused,
                ),
                context: context_of(context),
                findings: refused.iter().map(objection).collect(),
            }
        };
        Ok(steps
            .ask(&format!("task-{}", self.task.work.slug), prompt, |_: Answer, _| Vec::new())?
            .answer)
    }

    fn of_the_claim(&self, claim: Claim, is_unchanged: bool, said: &str) -> Vec<Finding> {
        let finding = match claim {
            Claim::Done => return Vec::new(),
            Claim::Blocked => Rule::AgentBlocked
                .finding("", format!("the agent cannot do it: {}", shorten(said, 400))),
            Claim::Failed => Finding {
                output: said.into(),
                ..Rule::AgentFailed.finding(
                    "",
                    format!(
                        "the agent failed: {}",
                        shorten(said.lines().last().unwrap_or(""), 200)
                    ),
                )
            },
            Claim::TimedOut => {
                Rule::TimedOut.finding("", "the agent ran out of time, and was stopped")
            }
        };
        [finding]
            .into_iter()
            .chain(is_unchanged.then(|| Rule::EmptyDiff.finding("", "the attempt changed no file")))
            .collect()
    }

    fn is_accepted(&mut self, steps: &mut Steps<'_>, places: &Places) -> Flow<bool> {
        if self.task.work.manual_criteria.is_empty() {
            return Ok(true);
        }
        let text = format!(
            "Task {} ({}) has passed its gates. Do its manual criteria hold?",
            self.report.id, self.report.title
        );
        let about = vec![
            ("criterion", json!(self.task.work.manual_criteria)),
            ("worktree", json!(places.worktree)),
        ];
        let choices = vec![
            Choice::plain("accept", "merge it"),
            Choice::with_detail("reject", "say what is wrong; the agent tries again"),
        ];
        let decision = self.ask_person(steps, "manual", text, about, choices)?;
        self.report.findings.extend(
            (decision.choice == "reject").then(|| {
                Rule::Rejected.finding("", format!("the person says: {}", decision.detail))
            }),
        );
        Ok(decision.choice == "accept")
    }
}
