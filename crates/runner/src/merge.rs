//! The run's branch: one commit for each task, added only once the result has passed again.

use std::time::Duration;

use gatewright_source::Error;
use gatewright_source::text::shorten;
use serde::{Deserialize, Serialize};

use crate::Task;
use crate::git::{failure, one_worktree_at_a_time};
use crate::jobs::Site;
use crate::report::Finding;
use crate::rules::Rule;
use crate::worktree::Worktree;

/// The slug of the worktree in which merges are tested. No task's slug starts so.
pub(crate) const INTEGRATION: &str = "_merge";
const TASK: &str = "Gatewright-Task";
pub(crate) const WORK: &str = "Gatewright-Work";
const DECISION: &str = "Gatewright-Decision";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub(crate) enum Merge {
    Merged {
        commit: String,
    },
    /// `retry_from` is the merge that failed its tests; after a conflict there is none.
    Refused {
        tip: String,
        retry_from: Option<String>,
        findings: Vec<Finding>,
    },
}

/// What the run's branch holds.
#[derive(Default)]
pub(crate) struct Tip {
    pub commit: String,
    /// Each merged task's index and commit.
    pub merged: Vec<(usize, String)>,
    /// What the person decided for escalations.
    pub decisions: Vec<String>,
}

impl Site<'_> {
    pub(crate) fn reference(&self) -> String {
        format!("refs/heads/{}", self.assignment.branch(self.project))
    }

    pub(crate) fn tip(&self) -> Result<Tip, Error> {
        let (reference, start) = (self.reference(), &self.assignment.start);
        let (head, range) = match &self.assignment.shared {
            None => (reference.clone(), format!("{start}..{reference}")),
            Some(shared)
                if self.git().run(&["ls-remote", "--", &shared.remote, &reference])?.is_empty() =>
            {
                (start.clone(), format!("{start}..{start}"))
            }
            Some(shared) => {
                let copy = format!("refs/gatewright/{}", self.project.run);
                self.git().run(&[
                    "fetch",
                    "--quiet",
                    "--no-tags",
                    "--no-write-fetch-head",
                    "--",
                    &shared.remote,
                    &format!("+{reference}:{copy}"),
                ])?;
                (copy.clone(), copy)
            }
        };
        // Named by its id, since the branch may move between the two calls.
        let mut tip =
            Tip { commit: self.git().run(&["rev-parse", "--verify", &head])?, ..Tip::default() };
        let mark = format!("{TASK}: {}/", self.assignment.name(self.project));
        let listed = self.git().run(&[
            "rev-list",
            "--reverse",
            "--format=%B",
            "--fixed-strings",
            &format!("--grep={mark}"),
            &range.replace(&head, &tip.commit),
        ])?;
        let mut commit = "";
        for line in listed.lines() {
            commit = line.strip_prefix("commit ").unwrap_or(commit);
            let task = line.strip_prefix(&mark).and_then(|slug| {
                self.assignment.tasks.iter().position(|task| task.work.slug == slug)
            });
            tip.merged.extend(task.map(|task| (task, commit.to_owned())));
            tip.decisions.extend(
                line.strip_prefix(DECISION)
                    .map(|rest| rest.trim_start_matches([':', ' ']).to_owned()),
            );
        }
        Ok(tip)
    }

    fn message(&self, task: &Task, decision: Option<&str>) -> String {
        let decided = decision.map(|decision| {
            format!(
                "\n{DECISION}: {}: {}",
                shorten(&task.work.title, 200),
                shorten(decision, 4_000)
            )
        });
        let (id, title, name) = (
            shorten(&task.work.id, 40),
            shorten(&task.work.title, 100),
            self.assignment.name(self.project),
        );
        format!(
            "Task {id}: {title}\n\n{TASK}: {name}/{}\n{WORK}: {}{}",
            task.work.slug,
            task.digest(&self.assignment.plan),
            decided.unwrap_or_default()
        )
    }

    /// Only the task's last tree is taken, so nothing that an earlier attempt held reaches the branch.
    pub(crate) fn merge(
        &self,
        index: usize,
        base: &str,
        commit: &str,
        decision: Option<&str>,
    ) -> Result<Merge, Error> {
        let task = &self.assignment.tasks[index];
        let message = self.message(task, decision);
        let squashed = self.git().commit(&format!("{commit}^{{tree}}"), &[base], &message)?;
        // Each lost race means that another task is in, so this many tries are enough.
        for _ in 0..self.assignment.tasks.len() + 3 {
            let tip = self.tip()?;
            if let Some((_, commit)) = tip.merged.iter().find(|(merged, _)| *merged == index) {
                return Ok(Merge::Merged { commit: commit.clone() });
            }
            let merged = match tip.commit == base {
                true => squashed.clone(),
                false => match self.merged_tree(&tip.commit, &squashed)? {
                    Ok(tree) => self.git().commit(&tree, &[&tip.commit], &message)?,
                    Err(files) => {
                        let said = format!(
                            "other tasks have since changed {}; `git diff {base} {commit}` shows this attempt",
                            files.join(", ")
                        );
                        return Ok(Merge::Refused {
                            retry_from: None,
                            tip: tip.commit,
                            findings: vec![
                                Rule::MergeConflict
                                    .finding(files.first().map_or("", String::as_str), said),
                            ],
                        });
                    }
                },
            };
            let findings = if decision.is_some() {
                Vec::new()
            } else {
                self.test_merged(index, &tip, &merged)?
            };
            if !findings.is_empty() {
                return Ok(Merge::Refused { tip: tip.commit, retry_from: Some(merged), findings });
            }
            if self.publish(&tip.commit, &merged)? {
                return Ok(Merge::Merged { commit: merged });
            }
            self.post.log("another job pushed first; merging again");
            std::thread::sleep(Duration::from_millis(fastrand::u64(20..300)));
        }
        Err(Error::new(
            self.assignment.branch(self.project),
            "keeps moving, so the task could not be added",
        ))
    }

    /// The tree, or the files in conflict.
    fn merged_tree(&self, ours: &str, theirs: &str) -> Result<Result<String, Vec<String>>, Error> {
        let arguments =
            ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
        let output = self.git().output(&arguments, "")?;
        let said = String::from_utf8_lossy(&output.stdout);
        let mut parts = said.split('\0').filter(|part| !part.is_empty()).map(str::to_owned);
        match (output.status.code(), parts.next()) {
            (Some(0), Some(tree)) => Ok(Ok(tree)),
            (Some(1), Some(_)) => Ok(Err(parts.collect())),
            _ => Err(failure(&arguments, &output)),
        }
    }

    /// In a worktree of its own, so that no file which git ignores can make the tests pass.
    fn test_merged(&self, index: usize, tip: &Tip, merged: &str) -> Result<Vec<Finding>, Error> {
        let (tasks, commands) = (&self.assignment.tasks, &self.assignment.commands);
        let held = tip.merged.iter().map(|(task, _)| &tasks[*task]).chain([&tasks[index]]);
        // With no test command for the project, the tasks' own stand in for it.
        let tested: Vec<String> = held
            .filter(|task| commands.test.is_none() && !task.work.test_commands.is_empty())
            .map(|task| task.work.id.clone())
            .collect();
        if commands.test.is_none() && commands.lint.is_none() && tested.is_empty() {
            return Ok(Vec::new());
        }
        self.post.log("testing the merge");
        let site = Site::take(self.project, self.assignment, INTEGRATION)?;
        let (git, folder) = (site.git(), site.worktree_folder());
        let mut worktree = match Worktree::open(&git, &site.post, &folder, None) {
            Some(mut worktree) => worktree.detach_at(merged).map(|()| worktree)?,
            None => Worktree::make(&git, &site.post, &folder, None, merged)?,
        };
        let mut findings =
            Vec::from_iter(self.require(Rule::SetupFailed, commands.setup.as_ref(), &folder)?);
        worktree.seal(commands.setup.is_some(), &[])?;
        if findings.is_empty() {
            findings = self.run_commands(&folder)?;
        }
        if !tested.is_empty() {
            findings
                .extend(self.verify(&folder, &tested, &[])?.into_iter().filter(Finding::blocks));
        }
        findings.iter_mut().for_each(|finding| {
            finding.message = format!("after the merge, in a clean worktree, {}", finding.message)
        });
        Ok(findings)
    }

    /// False if the branch has moved from `tip`.
    fn publish(&self, tip: &str, merged: &str) -> Result<bool, Error> {
        let reference = self.reference();
        let Some(shared) = &self.assignment.shared else {
            let turn = one_worktree_at_a_time();
            let checked_out =
                self.git().run(&["for-each-ref", "--format=%(worktreepath)", &reference])?;
            drop(turn);
            if !checked_out.is_empty() {
                return Err(Error::new(
                    self.assignment.branch(self.project),
                    format!("is checked out in {checked_out}, and a merge would move it"),
                )
                .hint("switch to another branch there, and go on"));
            }
            return self.git().run(&["update-ref", &reference, merged, tip]).map(|_| true);
        };
        match self.git().run(&[
            "push",
            "--quiet",
            "--",
            &shared.remote,
            &format!("{merged}:{reference}"),
        ]) {
            Ok(_) => Ok(true),
            Err(_) if self.tip()?.commit != tip => Ok(false),
            // The winner of the race may still hold the branch's lock.
            Err(error) if error.cause.contains("cannot lock ref") => Ok(false),
            Err(error) => Err(error),
        }
    }
}
