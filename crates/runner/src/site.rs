//! What one job works with: its task's folder of notes and logs, and the task's worktree.

mod commands;
mod masking;

use std::fs;

use gatewright_drivers::Post;
use gatewright_source::Error;
use gatewright_workflow::Project;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::commands::Checked;
use crate::assignment::Places;
use crate::git::Git;
use crate::report::Finding;
use crate::worktree::{self, Worktree};
use crate::{Assignment, Task};

/// The slug of the site for what belongs to the whole run. No task's slug starts so.
pub(crate) const INTEGRATION: &str = "_merge";

/// It is held for the length of a job.
pub(crate) struct Site<'a> {
    pub project: Project<'a>,
    pub assignment: &'a Assignment,
    slug: &'a str,
    pub places: Places,
    pub post: Post,
}

/// What one job leaves for a later one. It appears whole or not at all.
pub(crate) fn write_note(file: &str, note: &impl Serialize) -> Result<(), Error> {
    let staged = format!("{file}.new");
    (fs::write(&staged, serde_json::json!(note).to_string()))
        .and_then(|()| fs::rename(&staged, file))
        .map_err(|error| Error::io(file, &error))
}

pub(crate) fn read_note<T: DeserializeOwned>(file: &str) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

impl<'a> Site<'a> {
    pub fn take(
        project: Project<'a>,
        assignment: &'a Assignment,
        slug: &'a str,
    ) -> Result<Self, Error> {
        let (places, mask) =
            (Places::of(project, slug), masking::masker(project.root, &assignment.included));
        let post = Post::take(&project.absolute(&places.post), mask)?;
        Ok(Self { project, assignment, slug, post, places })
    }

    pub fn git(&self) -> Git<'_> {
        Git::at(self.project.root, Some(&self.post))
    }

    fn index(&self) -> Option<usize> {
        self.assignment.tasks.iter().position(|task| task.work.slug == self.slug)
    }

    pub fn task(&self) -> Option<&'a Task> {
        self.index().map(|index| &self.assignment.tasks[index])
    }

    /// A file that all the run's jobs can read.
    pub fn file_of_run(&self, name: &str) -> String {
        self.project.absolute(&format!("{}/{name}", Places::of(self.project, INTEGRATION).post))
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

    pub fn open_worktree(&self) -> Option<Worktree<'_>> {
        Worktree::open(&self.git(), &self.post, &self.worktree_folder(), &self.places.branch)
    }

    /// One that somebody has deleted is made again from its branch.
    pub fn worktree(&self) -> Result<Worktree<'_>, Error> {
        match self.open_worktree() {
            Some(worktree) => Ok(worktree),
            None if worktree::may_hold_work(&self.post, &self.worktree_folder()) => Err(Error::new(&self.places.worktree, "git has lost track of this worktree, and it may hold unsaved work")
                .hint("move the folder away and go on; the worktree is then made again from its branch")),
            None => self.make_worktree(&self.assignment.start).map(|(worktree, _)| worktree),
        }
    }

    /// The finding is that of a set-up which failed.
    pub fn make_worktree(&self, commit: &str) -> Result<(Worktree<'_>, Option<Finding>), Error> {
        let folder = self.worktree_folder();
        let mut worktree =
            Worktree::make(&self.git(), &self.post, &folder, &self.places.branch, commit)?;
        let (lent, failure) = self.set_up(&worktree.git)?;
        worktree.seal(self.task().map_or(&[], |task| &task.work.files), lent)?;
        Ok((worktree, failure))
    }

    /// Keeps a commit that would otherwise be on no branch, and gives the branch's name.
    pub fn set_aside(&self, kind: &str, commit: &str) -> Result<String, Error> {
        let branch = format!("gatewright-task/{}/_{kind}-{commit:.12}", self.project.run);
        self.git().run(&["update-ref", &format!("refs/heads/{branch}"), commit])?;
        Ok(branch)
    }
}
