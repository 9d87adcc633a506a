//! The I/O that the workflow asks for. A kill can cut any job short, so each is safe to repeat.

use std::fs;

use gatewright_drivers::Post;
use gatewright_source::Error;
use gatewright_workflow::Project;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Assignment;
use crate::assignment::Places;
use crate::gates::Attempt;
use crate::git::Git;
use crate::merge::INTEGRATION;
use crate::report::Finding;
use crate::rules::Rule;
use crate::worktree::{self, Worktree};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "job", rename_all = "snake_case")]
pub(crate) enum Job {
    /// Makes the run's branch.
    Begin,
    Prepare {
        task: usize,
        retry: Option<Retry>,
    },
    Save {
        task: usize,
        attempt: usize,
    },
    Gate {
        task: usize,
        base: String,
        commit: String,
        merged: Vec<String>,
    },
    Merge {
        task: usize,
        base: String,
        commit: String,
    },
    Decide {
        task: usize,
        decision: String,
    },
    /// A task's worktree, or the one for merges.
    Remove {
        task: Option<usize>,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Retry {
    pub base: String,
    /// `None` starts over, from wherever the run's branch is by then.
    pub from: Option<String>,
    pub reverted: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Prepared {
    /// The commit of the run's branch that the attempt builds on, and the ids of the tasks in it.
    pub base: String,
    pub merged: Vec<String>,
    /// What the worktree holds.
    pub commit: String,
    pub decisions: Vec<String>,
    /// Another job of a shared run has merged the task, in this commit.
    pub merged_as: Option<String>,
    pub findings: Vec<Finding>,
}

/// One task's post, held for the length of a job.
pub(crate) struct Site<'a> {
    pub project: Project<'a>,
    pub assignment: &'a Assignment,
    slug: &'a str,
    pub places: Places,
    pub post: Post,
}

pub fn perform(project: Project<'_>, inputs: &Value, job: &Value) -> Result<Value, Error> {
    let unreadable = |error: serde_json::Error| {
        Error::new(project.run_folder(), format!("the journal does not fit the run: {error}"))
    };
    let (assignment, job) = (
        Assignment::deserialize(inputs).map_err(unreadable)?,
        Job::deserialize(job).map_err(unreadable)?,
    );
    let task = match job {
        Job::Begin | Job::Remove { task: None } => None,
        Job::Prepare { task, .. }
        | Job::Save { task, .. }
        | Job::Gate { task, .. }
        | Job::Merge { task, .. }
        | Job::Decide { task, .. }
        | Job::Remove { task: Some(task) } => Some(task),
    };
    let slug = match task.map(|task| assignment.tasks.get(task)) {
        None => INTEGRATION,
        Some(Some(task)) => &task.work.slug,
        Some(None) => {
            return Err(Error::new(
                project.run_folder(),
                "the journal names a task that the run lacks",
            ));
        }
    };
    let site = Site::take(project, &assignment, slug)?;
    Ok(match job {
        Job::Begin => json!(site.make_branch()?),
        Job::Prepare { task, retry } => json!(site.prepare(task, retry)?),
        Job::Save { task, attempt } => json!(
            site.worktree()?
                .save(&format!("Task {}, attempt {attempt}", assignment.tasks[task].work.id))?
        ),
        Job::Gate { task, base, commit, merged } => {
            let (worktree, task) = (&site.worktree()?, &assignment.tasks[task]);
            let findings = Attempt {
                site: &site,
                worktree,
                task,
                base: &base,
                commit: &commit,
                merged: &merged,
            }
            .judge()?;
            findings.iter().for_each(|finding| {
                site.post
                    .log(&format!("{} {}: {}", finding.severity, finding.rule, finding.message))
            });
            json!(findings)
        }
        Job::Merge { task, base, commit } => json!(site.merge(task, &base, &commit, None)?),
        Job::Decide { task, decision } => {
            let tip = site.tip()?.commit;
            json!(site.merge(task, &tip, &tip, Some(&decision))?)
        }
        Job::Remove { task } => json!(site.remove(task.is_some())),
    })
}

impl<'a> Site<'a> {
    pub fn take(
        project: Project<'a>,
        assignment: &'a Assignment,
        slug: &'a str,
    ) -> Result<Self, Error> {
        let places = Places::of(project, slug);
        Ok(Self {
            project,
            assignment,
            slug,
            post: Post::take(&project.absolute(&places.post))?,
            places,
        })
    }

    pub fn git(&self) -> Git<'_> {
        Git::at(self.project.root, Some(&self.post))
    }

    pub fn worktree_folder(&self) -> String {
        self.project.absolute(&self.places.worktree)
    }

    /// Notes that a piece of work has begun, and says whether it had begun before.
    pub fn begin(&self, what: &str, which: &str) -> bool {
        let file = self.post.file(&format!("begun-{what}"));
        let had_begun = fs::read_to_string(&file).is_ok_and(|begun| begun == which);
        fs::write(file, which).ok();
        had_begun
    }

    fn open(&self) -> Option<Worktree<'_>> {
        Worktree::open(&self.git(), &self.post, &self.worktree_folder(), Some(&self.places.branch))
    }

    /// One that somebody has deleted is made again from its branch.
    pub fn worktree(&self) -> Result<Worktree<'_>, Error> {
        match self.open() {
            Some(worktree) => Ok(worktree),
            None if worktree::may_hold_work(&self.post, &self.worktree_folder()) => Err(Error::new(&self.places.worktree, "git has lost track of this worktree, and it may hold unsaved work")
                .hint("move the folder away and go on; the worktree is then made again from its branch")),
            None => self.make(&self.assignment.start).map(|(worktree, _)| worktree),
        }
    }

    fn make(&self, commit: &str) -> Result<(Worktree<'_>, Option<Finding>), Error> {
        let (folder, setup) = (self.worktree_folder(), self.assignment.commands.setup.as_ref());
        let mut worktree =
            Worktree::make(&self.git(), &self.post, &folder, Some(&self.places.branch), commit)?;
        let failure = self.require(Rule::SetupFailed, setup, &folder)?;
        let task = self.assignment.tasks.iter().find(|task| task.work.slug == self.slug);
        worktree.seal(setup.is_some(), task.map_or(&[], |task| &task.work.files))?;
        Ok((worktree, failure))
    }

    fn make_branch(&self) -> Result<bool, Error> {
        let reference = self.reference();
        if self.assignment.shared.is_none() && self.git().resolve(&reference).is_none() {
            self.git().run(&["update-ref", &reference, &self.assignment.start, ""])?;
        }
        Ok(true)
    }

    fn prepare(&self, index: usize, retry: Option<Retry>) -> Result<Prepared, Error> {
        let (tasks, tip) = (&self.assignment.tasks, self.tip()?);
        let commit_of = |wanted: usize| {
            tip.merged.iter().find(|(task, _)| *task == wanted).map(|(_, commit)| commit.clone())
        };
        let unmerged =
            tasks[index].work.waits_for.iter().filter(|&&other| commit_of(other).is_none());
        let unmerged = unmerged.map(|&other| {
            format!(
                "task {} is not on `{}`",
                tasks[other].work.id,
                self.assignment.branch(self.project)
            )
        });
        let mut prepared = Prepared {
            base: tip.commit.clone(),
            merged: tip.merged.iter().map(|(task, _)| tasks[*task].work.id.clone()).collect(),
            commit: tip.commit.clone(),
            decisions: tip.decisions.clone(),
            merged_as: commit_of(index),
            findings: unmerged.map(|said| Rule::DependencyUnmerged.finding("", said)).collect(),
        };
        match retry {
            _ if prepared.merged_as.is_some() || !prepared.findings.is_empty() => {}
            None => {
                // No agent has worked here yet, so a branch from before a kill holds nothing.
                if self.begin("prepare", "first") {
                    worktree::discard(&self.git(), &self.worktree_folder());
                    self.git().run(&[
                        "update-ref",
                        &format!("refs/heads/{}", self.places.branch),
                        &tip.commit,
                    ])?;
                }
                let (worktree, failure) = self.make(&tip.commit)?;
                worktree.build_on(&tip.commit)?;
                prepared.findings.extend(failure);
            }
            Some(Retry { base, from, reverted }) => {
                if from.is_some() && base != tip.commit {
                    let is_in_base = |commit: &String| {
                        self.git().run(&["merge-base", "--is-ancestor", commit, &base]).is_ok()
                    };
                    prepared.merged = tip
                        .merged
                        .iter()
                        .filter(|(_, commit)| is_in_base(commit))
                        .map(|(task, _)| tasks[*task].work.id.clone())
                        .collect();
                    prepared.base = base;
                }
                let worktree = self.worktree()?;
                worktree.save("Keep what was left in the worktree")?;
                prepared.commit = worktree.restart(
                    from.as_ref().unwrap_or(&tip.commit),
                    &prepared.base,
                    &reverted,
                    "Start another attempt",
                )?;
            }
        }
        Ok(prepared)
    }

    fn remove(&self, has_branch: bool) -> bool {
        let (git, folder) = (self.git(), self.worktree_folder());
        match Worktree::open(&git, &self.post, &folder, has_branch.then_some(&self.places.branch)) {
            Some(worktree) => worktree.remove(&git),
            None if has_branch && worktree::may_hold_work(&self.post, &folder) => false,
            None => worktree::discard(&git, &folder),
        }
    }
}
