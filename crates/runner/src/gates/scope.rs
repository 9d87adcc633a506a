//! Whether a change keeps to its task's files, and whether the plan gave it the files that it needs.

use std::fs;

use gatewright_source::path;

use super::Attempt;
use super::diff::{Diff, is_lockfile};
use crate::report::Finding;
use crate::rules::{self, Raise};

impl Attempt<'_> {
    /// Gives the files that the person should be asked about.
    pub(super) fn judge_scope(&self, diff: &Diff, findings: &mut Vec<Finding>) -> Vec<String> {
        let (inputs, work) = (self.context.inputs, &self.task.work);
        let is_advice = !inputs.format().lists_files();
        if is_advice && work.files.is_empty() {
            return Vec::new();
        }
        let is_allowed = |file: &str| self.submission.allowed.iter().any(|allowed| allowed == file);
        let (mut unowned, mut has_trespassed) = (Vec::new(), false);
        for file in
            diff.files().filter(|file| !work.owns(file) && !is_lockfile(file) && !is_allowed(file))
        {
            let owner =
                inputs.tasks.iter().find(|other| !other.work.is_closed && other.work.owns(file));
            let whose = owner
                .map_or(String::new(), |owner| format!("; it belongs to task {}", owner.work.id));
            let said = format!("`{file}` is not among the task's files{whose}");
            findings.push(rules::OUT_OF_SCOPE.finding(file, said).only_advice_if(is_advice));
            has_trespassed |= owner.is_some();
            unowned.extend(owner.is_none().then(|| file.to_owned()));
        }
        // A file that the plan names is not there, and one of its kind that is there has changed.
        let stands_in = |file: &String| {
            !diff.adds(file)
                && work.files.iter().any(|named| {
                    path::extension(named) == path::extension(file)
                        && !named.contains(['*', '{', '<'])
                        && fs::metadata(path::join(&self.worktree.folder, named)).is_err()
                })
        };
        let is_needed = |file: &String| self.submission.put_back.contains(file) || stands_in(file);
        if is_advice || has_trespassed || !unowned.iter().any(is_needed) {
            Vec::new()
        } else {
            unowned
        }
    }
}
