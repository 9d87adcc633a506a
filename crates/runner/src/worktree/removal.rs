//! The one check before a task's worktree goes: all that differs from its prepared state is on a branch.

use std::fs;

use gatewright_source::Error;
use serde::{Deserialize, Serialize};

use super::leftovers::OVERWRITTEN;
use super::saving::MOVED_REPOSITORY;
use super::{RECORD, Worktree, discard};
use crate::git::Git;
use crate::report::some_of;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Removal {
    pub is_removed: bool,
    /// Sentences that say where work lies which is not in the task's last attempt.
    pub kept: Vec<String>,
}

impl From<bool> for Removal {
    fn from(is_removed: bool) -> Self {
        Self { is_removed, kept: Vec::new() }
    }
}

impl Worktree<'_> {
    /// `post_folder` is where the user finds the task's log.
    pub fn remove(self, main: &Git<'_>, post_folder: &str) -> Removal {
        let mut kept = Vec::new();
        let obstacle = self.secure(&mut kept).unwrap_or_else(|error| {
            Some(format!("git cannot say what of the worktree is saved ({error})"))
        });
        for entry in fs::read_dir(self.job_folder.file("")).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let has_commits = || {
                let git_folder = format!("--git-dir={}", self.job_folder.file(&name));
                main.run(&[&git_folder, "rev-list", "-1", "--all"]).is_ok_and(|id| !id.is_empty())
            };
            if name == OVERWRITTEN {
                kept.push(format!(
                    "ignored files that a checkout replaced are in {post_folder}/{name}"
                ));
            } else if name.starts_with(MOVED_REPOSITORY) && has_commits() {
                kept.push(format!(
                    "the history of a repository that it made is in {post_folder}/{name}"
                ));
            }
        }
        if let Some(obstacle) = obstacle {
            kept.push(obstacle);
            return Removal { is_removed: false, kept };
        }
        fs::remove_file(self.job_folder.file(RECORD)).ok();
        Removal { is_removed: discard(main, &self.folder), kept }
    }

    /// Puts on the branch what can go there. Gives the reason why the worktree must stay, if it must.
    fn secure(&self, kept: &mut Vec<String>) -> Result<Option<String>, Error> {
        let (gated, saved) = (self.last_saved(), self.save("Keep what was left in the worktree")?);
        if let Some(gated) = gated.filter(|gated| *gated != saved) {
            let late: Vec<String> =
                self.git.changes(&gated, &saved)?.into_iter().map(|change| change.file).collect();
            kept.extend((!late.is_empty()).then(|| {
                let branch = self.branch.trim_start_matches("refs/heads/");
                format!("{} changed after the gates, and that is only on {branch}", some_of(&late))
            }));
        }
        // The worktree's own log is all that leads to a commit which was made on a detached HEAD.
        let visited =
            self.git.run(&["rev-list", "--walk-reflogs", "HEAD", "--"]).unwrap_or_default();
        let stranded = self.git.run_on(
            &["rev-list", "--stdin", "--not", "--branches", "--remotes", "--tags"],
            visited + "\n",
        )?;
        if !stranded.is_empty() {
            self.commit_index(
                &Vec::from_iter(stranded.lines()),
                "Keep commits that were on no branch",
            )?;
        }
        let leftovers = self.leftovers(&self.inventory()?);
        Ok(match () {
            () if !leftovers.is_empty() => {
                Some(format!("no branch can hold {}, so the worktree stays", some_of(&leftovers)))
            }
            () if self.is_in_use() => Some("a program is still running in the worktree".into()),
            () => None,
        })
    }

    /// Only Linux can tell.
    fn is_in_use(&self) -> bool {
        let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
        processes
            .filter_map(|process| fs::read_link(process.path().join("cwd")).ok())
            .any(|folder| folder.starts_with(&self.folder))
    }
}
