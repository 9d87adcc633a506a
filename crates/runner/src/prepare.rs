//! Readies a task's worktree for an attempt.

use gatewright_source::Error;
use serde::{Deserialize, Serialize};

use crate::job_context::JobContext;
use crate::report::Finding;
use crate::worktree;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Retry {
    pub base: String,
    /// `None` starts over, from wherever the run's branch is by then.
    pub from: Option<String>,
    pub reverted: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Prepared {
    /// What the attempt builds on: a commit of the run's branch, with any held work that it needs.
    pub base: String,
    /// The ids of the merged tasks in `base`.
    pub merged: Vec<String>,
    /// What the worktree holds.
    pub commit: String,
    pub decisions: Vec<String>,
    /// Another job of a shared run has merged the task, in this commit.
    pub merged_as: Option<String>,
    pub findings: Vec<Finding>,
}

impl JobContext<'_> {
    pub(crate) fn prepare(&self, index: usize, retry: Option<Retry>) -> Result<Prepared, Error> {
        let (tasks, (tip, held)) = (&self.inputs.tasks, self.tip_and_held()?);
        let mut prepared = Prepared {
            merged: tip.merged.iter().map(|(task, _)| tasks[*task].work.id.clone()).collect(),
            decisions: tip.decisions.clone(),
            merged_as: tip.commit_of(index).map(str::to_owned),
            findings: self.missing_dependencies(index, &tip, &held),
            ..Prepared::default()
        };
        if prepared.merged_as.is_some() || !prepared.findings.is_empty() {
            return Ok(prepared);
        }
        prepared.base = self.foundation(&tip, &self.needed_by(index, &held))?;
        match retry {
            None => {
                // No agent has worked here yet, so a branch from before a kill holds nothing.
                if self.begin("prepare", "first") {
                    worktree::discard(&self.git(), &self.worktree_folder());
                    let branch = format!("refs/heads/{}", self.paths.branch);
                    self.git().run(&["update-ref", &branch, &prepared.base])?;
                }
                let (worktree, failure) = self.make_worktree(&prepared.base)?;
                worktree.build_on(&prepared.base)?;
                prepared.findings.extend(failure);
                prepared.commit = prepared.base.clone();
            }
            Some(Retry { base, from, reverted }) => {
                if from.is_some() && base != prepared.base {
                    let in_base = tip
                        .merged
                        .iter()
                        .filter(|(_, commit)| self.git().is_ancestor(commit, &base));
                    prepared.merged =
                        in_base.map(|(task, _)| tasks[*task].work.id.clone()).collect();
                    prepared.base = base;
                }
                let worktree = self.worktree()?;
                let left = worktree.save("Keep what was left in the worktree")?;
                // Where the last attempt goes on as it was, so do the person's edits to it.
                let from = match from {
                    Some(from) if self.git().is_ancestor(&from, &left) => left,
                    from => from.unwrap_or_else(|| prepared.base.clone()),
                };
                prepared.commit =
                    worktree.restart(&from, &prepared.base, &reverted, "Start another attempt")?;
            }
        }
        self.note_surroundings()?;
        Ok(prepared)
    }
}
