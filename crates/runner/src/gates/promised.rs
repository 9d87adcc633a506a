//! Another tool's plan has no contract, but a task that says to write a file can be held to that.

use gatewright_source::{Error, path};

use super::Attempt;
use super::diff::Diff;
use crate::report::Finding;
use crate::rules::{self, Raise};

/// Prose often leaves out the folders above a file.
fn is_meant_by(file: &str, written: &str) -> bool {
    let written = written.replace('\\', "/").to_lowercase();
    let file = format!("/{}", file.to_lowercase());
    file.ends_with(&format!("/{}", written.trim_start_matches("./")))
}

impl Attempt<'_> {
    pub(super) fn broken_promises(&self, diff: &Diff) -> Result<Vec<Finding>, Error> {
        let work = &self.task.work;
        if self.context.inputs.format().has_contract || work.files.is_empty() {
            return Ok(Vec::new());
        }
        let (git, commit) = (&self.worktree.git, &self.submission.commit);
        let present = git.list(&["ls-tree", "-r", "-z", "--name-only", commit])?;
        let missing = work.files.iter().filter(|written| {
            let is_new = work.new_files.contains(written);
            // A namesake that was there already is not the new file, unless it is at that very path.
            let is_it = |file: &&String| {
                is_meant_by(file, written)
                    && (!is_new
                        || written.contains('/')
                        || file == written
                        || diff.files().any(|changed| changed == *file))
            };
            let is_deleted = !is_new && diff.files().any(|file| is_meant_by(file, written));
            !present.iter().any(|file| is_it(&file)) && !is_deleted
        });
        let finding = |written: &String| {
            let is_new = work.new_files.contains(written);
            let has_stand_in =
                diff.files().any(|file| path::extension(file) == path::extension(written));
            let said = format!(
                "the task says to {} `{written}`, and the work has no such file",
                if is_new { "create" } else { "write" }
            );
            rules::FILE_NOT_MADE.finding(written, said).only_advice_if(!is_new && has_stand_in)
        };
        Ok(missing.map(finding).collect())
    }
}
