//! Puts what is in a worktree on its branch, whatever the agent did with git.

use std::fs;

use gatewright_source::{Error, path};

use super::not_work::UNTRACKED;
use super::{Worktree, submodules};
use crate::git::SUBMODULE_MODE;
use crate::job_context::{read_note, write_note};

/// Our last commit on the branch, which the agent may since have moved or deleted.
const SAVED: &str = "saved";
/// The last commit that the agent's HEAD shared with the base, if it had gone back from the base.
const WENT_BACK: &str = "went-back";
/// How the name of a `.git` folder starts once it is moved out of the worktree.
pub(super) const MOVED_REPOSITORY: &str = "repository-";

impl Worktree<'_> {
    /// Puts the files on the branch, as they are, and gives that commit.
    pub fn save(&self, message: &str) -> Result<String, Error> {
        let base = self.base();
        self.clear_hiding_flags()?;
        self.git.run(&["add", "--update"])?;
        self.stage_new_files()?;
        if self.unstage_what_is_no_work(&base)? {
            self.stage_new_files()?;
        }
        self.commit_index(&[], message)
    }

    pub fn last_saved(&self) -> Option<String> {
        read_note(&self.job_folder.file(SAVED))
    }

    pub fn went_back_to(&self) -> Option<String> {
        read_note(&self.job_folder.file(WENT_BACK))
    }

    pub(super) fn forget_going_back(&self) {
        fs::remove_file(self.job_folder.file(WENT_BACK)).ok();
    }

    /// Git does not look at a file that is marked `assume-unchanged` or `skip-worktree`.
    fn clear_hiding_flags(&self) -> Result<(), Error> {
        let listed = self.git.list(&["ls-files", "-z", "-v"])?;
        let hidden = listed.iter().filter(|line| line.starts_with(['h', 's', 'S']));
        // A file that a sparse checkout left out has not been deleted.
        let hidden: Vec<&str> = (hidden.filter_map(|line| line.get(2..)))
            .filter(|file| fs::symlink_metadata(path::join(&self.folder, file)).is_ok())
            .collect();
        for flag in ["--no-assume-unchanged", "--no-skip-worktree"] {
            if !hidden.is_empty() {
                self.git.run_on(&["update-index", flag, "-z", "--stdin"], hidden.join("\0"))?;
            }
        }
        Ok(())
    }

    fn stage_new_files(&self) -> Result<(), Error> {
        loop {
            // As bytes, since a name need not be UTF-8.
            let listed = self.git.bytes(&UNTRACKED, b"")?;
            let (repositories, files): (Vec<&[u8]>, Vec<&[u8]>) = (listed.split(|&byte| byte == 0))
                .filter(|way| !way.is_empty())
                .filter(|way| self.record.not_work.is_work(&String::from_utf8_lossy(way)))
                .partition(|way| way.ends_with(b"/"));
            if !files.is_empty() {
                let add = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
                self.git.run_on(&add, files.join(&0))?;
            }
            if repositories.is_empty() {
                return Ok(());
            }
            for inner in repositories {
                self.move_repository_aside(&String::from_utf8_lossy(inner))?;
            }
        }
    }

    /// Project generators run `git init`. Git would keep none of the files in such a folder.
    fn move_repository_aside(&self, inner: &str) -> Result<(), Error> {
        let aside =
            self.job_folder.file(&format!("{MOVED_REPOSITORY}{:08x}.git", fastrand::u32(..)));
        let own = path::join(&self.folder, &format!("{inner}.git"));
        fs::rename(&own, &aside).map_err(|error| Error::io(own, &error))?;
        self.job_folder
            .log(&format!("{inner}.git is moved to {aside}, so that the files beside it count"));
        Ok(())
    }

    /// The agent may have staged everything itself. True if a repository is untracked again.
    fn unstage_what_is_no_work(&self, base: &str) -> Result<bool, Error> {
        let not_work = &self.record.not_work;
        let staged = self.git.raw_diff(&["diff-index", "--cached", base])?;
        let mut unwanted: Vec<String> = not_work.untouched(&self.git).collect();
        let mut has_repository = false;
        for change in &staged {
            // A link to a commit is of no use unless `.gitmodules` says where to get it.
            let is_stray_link = change.modes[1] == SUBMODULE_MODE
                && change.modes[0] != SUBMODULE_MODE
                && !submodules::declared(&self.git).contains(&change.file);
            has_repository |= is_stray_link;
            if is_stray_link || (change.is_addition() && !not_work.is_work(&change.file)) {
                unwanted.push(change.file.clone());
            }
        }
        // A file that was committed against its attributes, as CRLF under `text`, only looks changed.
        let edited: Vec<_> = (staged.iter())
            .filter(|change| {
                change.modes[0] == change.modes[1] && change.modes[0].starts_with("100")
            })
            .filter(|change| !change.file.contains(['\n', '"', '\u{fffd}']))
            .collect();
        if !edited.is_empty() {
            let names: String = edited.iter().map(|change| change.file.clone() + "\n").collect();
            let hash = ["hash-object", "--no-filters", "--stdin-paths"];
            let ids = self.git.run_on(&hash, names).unwrap_or_default();
            let same = edited.iter().zip(ids.lines()).filter(|(change, id)| change.ids[0] == *id);
            unwanted.extend(same.map(|(change, _)| change.file.clone()));
        }
        if !unwanted.is_empty() {
            self.git.unstage(base, &unwanted)?;
        }
        Ok(has_repository)
    }

    /// The agent may have made commits of its own, or left the branch. Those are kept too.
    pub(super) fn commit_index(
        &self,
        more_parents: &[&str],
        message: &str,
    ) -> Result<String, Error> {
        let (git, saved) = (&self.git, self.last_saved());
        let tree = git.run(&["write-tree"])?;
        let asked = format!("{0}\nHEAD\n{0}^{{tree}}\n", self.branch);
        let known = git.run_on(&["cat-file", "--batch-check=%(objectname)"], asked)?;
        let mut known = known.lines().map(|id| Some(id).filter(|id| !id.ends_with(" missing")));
        let [tip, head, tip_tree] = std::array::from_fn(|_| known.next().flatten());
        let base = self.base();
        if more_parents.is_empty()
            && let Some(head) = head.filter(|head| Some(*head) != saved.as_deref())
            && !git.is_ancestor(&base, head)
            && let Ok(shared) = git.run(&["merge-base", &base, head])
        {
            write_note(&self.job_folder.file(WENT_BACK), &shared)?;
        }
        let mut parents: Vec<&str> = Vec::new();
        let wanted = [tip, head, saved.as_deref(), Some(&base)].into_iter().flatten();
        for parent in wanted.chain(more_parents.iter().copied()) {
            if !parents.contains(&parent) {
                parents.push(parent);
            }
        }
        let newest = match parents[..] {
            [only] => only.to_owned(),
            _ => git.run(&[&["merge-base", "--independent"], &parents[..]].concat())?,
        };
        let commit = match Some(newest.as_str()) == tip && Some(tree.as_str()) == tip_tree {
            true => newest,
            false => git.commit(&tree, &Vec::from_iter(newest.lines()), message)?,
        };
        if Some(commit.as_str()) != tip {
            git.run(&["update-ref", &self.branch, &commit])?;
        }
        git.run(&["symbolic-ref", "HEAD", &self.branch])?;
        write_note(&self.job_folder.file(SAVED), &commit)?;
        Ok(commit)
    }
}
