//! One task's worktree: made, moved to a commit, saved to its branch, and removed.

mod leftovers;
pub(crate) mod lent;
mod not_work;
mod removal;
mod saving;
pub(crate) mod submodules;

use std::fs;

use gatewright_drivers::JobFolder;
use gatewright_source::{Error, path};
use serde::{Deserialize, Serialize};

pub(crate) use self::leftovers::stamp;
use self::not_work::NotWork;
use self::not_work::is_litter;
pub(crate) use self::removal::Removal;
use crate::git::{Git, one_worktree_at_a_time};
use crate::job_context::{read_note, write_note};

/// Written once the worktree is whole. Until then nothing in it is worth keeping.
#[derive(Serialize, Deserialize)]
struct Record {
    git_folder: String,
    #[serde(rename = "set_up")]
    not_work: NotWork,
}

pub(crate) struct Worktree<'a> {
    pub folder: String,
    pub git: Git<'a>,
    job_folder: &'a JobFolder,
    /// In full, from `refs/`.
    branch: String,
    record: Record,
}

const RECORD: &str = "worktree.json";
/// Holds the commit that the work builds on.
const BASE: &str = "base";

/// The folder was a whole worktree. If it does not open, git cannot say what of it is saved.
pub(crate) fn may_hold_work(job_folder: &JobFolder, folder: &str) -> bool {
    fs::metadata(job_folder.file(RECORD)).and(fs::metadata(folder)).is_ok()
}

/// Registers an empty worktree at `commit`. Gives its git, and the folder where git keeps its state.
pub(crate) fn add<'a>(
    main: &Git<'a>,
    folder: &str,
    commit: &str,
) -> Result<(Git<'a>, String), Error> {
    let turn = one_worktree_at_a_time();
    let how = ["--force", "--force", "--detach", "--no-checkout"];
    let add = ["-c", "core.sparseCheckout=false", "worktree", "add"];
    main.run(&[&add[..], &how, &[folder, commit]].concat())?;
    drop(turn);
    let link = fs::read_to_string(path::join(folder, ".git"))
        .map_err(|error| Error::io(folder, &error))?;
    let git_folder = std::path::Path::new(folder).join(link.trim_start_matches("gitdir:").trim());
    let git_folder = path::from_native(&git_folder).unwrap_or_default();
    Ok((main.in_worktree(folder, &git_folder), git_folder))
}

/// Removes a worktree that holds no work, even one that is half made or half removed.
pub(crate) fn discard(main: &Git<'_>, folder: &str) -> bool {
    fs::remove_dir_all(folder).ok();
    let _turn = one_worktree_at_a_time();
    main.run(&["worktree", "remove", "--force", "--force", folder]).ok();
    fs::metadata(folder).is_err()
}

impl<'a> Worktree<'a> {
    /// `None` if it has not been made, or is gone.
    pub fn open(
        main: &Git<'a>,
        job_folder: &'a JobFolder,
        folder: &str,
        branch: &str,
    ) -> Option<Self> {
        let record: Record = read_note(&job_folder.file(RECORD))?;
        fs::metadata(folder).and(fs::metadata(&record.git_folder)).ok()?;
        let branch = format!("refs/heads/{branch}");
        // We hold the post, so these are left from a git that was killed.
        for lock in ["index.lock", "HEAD.lock", &format!("../../{branch}.lock")] {
            fs::remove_file(path::join(&record.git_folder, lock)).ok();
        }
        let git = main.in_worktree(folder, &record.git_folder);
        Some(Self { folder: folder.into(), git, job_folder, branch, record })
    }

    /// Call `seal` once it is set up.
    pub fn make(
        main: &Git<'a>,
        job_folder: &'a JobFolder,
        folder: &str,
        branch: &str,
        commit: &str,
    ) -> Result<Self, Error> {
        fs::remove_file(job_folder.file(RECORD)).ok();
        fs::remove_dir_all(folder).ok();
        let ((git, git_folder), branch) =
            (add(main, folder, commit)?, format!("refs/heads/{branch}"));
        // A branch that is there already holds earlier work.
        if git.run(&["update-ref", &branch, commit, ""]).is_err() {
            git.run(&["rev-parse", "--verify", &branch])?;
        }
        git.run(&["symbolic-ref", "HEAD", &branch])?;
        git.run(&["read-tree", "--reset", "-u", "HEAD"])?;
        let record = Record { git_folder, not_work: NotWork::default() };
        Ok(Self { folder: folder.into(), git, job_folder, branch, record })
    }

    pub fn build_on(&self, base: &str) -> Result<(), Error> {
        let (staged, file) = (self.job_folder.file("base.new"), self.job_folder.file(BASE));
        let write = fs::write(&staged, base).and_then(|()| fs::rename(&staged, &file));
        write.map_err(|error| Error::io(file, &error))
    }

    pub fn base(&self) -> String {
        fs::read_to_string(self.job_folder.file(BASE)).unwrap_or_else(|_| self.branch.clone())
    }

    /// Takes what is in the worktree now as its prepared state.
    pub fn seal(&mut self, own_files: &[String], lent: Vec<String>) -> Result<(), Error> {
        self.record.not_work = NotWork::survey(&self.git, own_files, lent)?;
        self.note_as_prepared(self.inventory()?)?;
        write_note(&self.job_folder.file(RECORD), &self.record)
    }

    /// Makes the tracked files those of `commit`, but `reverted` as they are in `base`. Unsaved
    /// changes to them are lost. Files that git does not track stay.
    pub fn show(&self, commit: &str, base: &str, reverted: &[String]) -> Result<(), Error> {
        let tree = match reverted {
            [] => commit.to_owned(),
            _ => self.git.edited_tree(commit, |git| git.unstage(base, reverted))?,
        };
        self.keep_what_would_be_overwritten(&tree)?;
        self.git.run(&["read-tree", "--reset", "-u", &tree])?;
        self.record.not_work.redo_changes(&self.git)
    }

    /// Puts the worktree back to `commit` after commands have run in it.
    pub fn tidy(&self, commit: &str) -> Result<(), Error> {
        self.show(commit, commit, &[])?;
        for file in self.git.list(&not_work::UNTRACKED)? {
            if self.record.not_work.is_work(&file) {
                fs::remove_file(path::join(&self.folder, &file)).ok();
            }
        }
        Ok(())
    }

    /// `show`, as a new commit on the branch that has `base` behind it.
    pub fn restart(
        &self,
        commit: &str,
        base: &str,
        reverted: &[String],
        message: &str,
    ) -> Result<String, Error> {
        self.build_on(base)?;
        self.forget_going_back();
        self.show(commit, base, reverted)?;
        self.commit_index(&[base], message)
    }
}
