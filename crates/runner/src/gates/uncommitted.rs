//! Work that is in the worktree and in no commit. It would pass the gates and be missing from the branch.

use std::fs;

use gatewright_source::{Error, path};

use super::Attempt;
use super::diff::Diff;
use crate::report::{Finding, some_of};
use crate::rules::{self, Raise};
use crate::worktree::submodules;

const MOST_FINDINGS: usize = 10;

impl Attempt<'_> {
    /// `leftovers` is what differs from the prepared state and is not in the commit.
    pub(super) fn uncommitted_work(
        &self,
        diff: &Diff,
        leftovers: &[String],
    ) -> Result<Vec<Finding>, Error> {
        let (mut findings, mut ignored) = (Vec::new(), leftovers.to_vec());
        if leftovers.is_empty() {
            return Ok(findings);
        }
        for (way, _) in submodules::links(&self.worktree.git)? {
            let inside: Vec<String> =
                ignored.extract_if(.., |file| path::is_within(file, &way)).collect();
            let git = self.worktree.git.in_folder(&path::join(&self.worktree.folder, &way));
            let is_work = !inside.is_empty()
                && (fs::metadata(path::join(git.folder(), ".git")).is_err()
                    || inside.iter().any(|file| path::name(file) == ".git")
                    || !submodules::uncommitted(&git)?.is_empty());
            findings.extend(is_work.then(|| {
                let said = format!(
                    "the submodule `{way}` holds work that its own remote lacks: {}",
                    some_of(&inside)
                );
                rules::SUBMODULE_WORK.finding(&way, said)
            }));
        }
        let (work, is_guess) = (&self.task.work, !self.context.inputs.format().lists_files());
        let named = || work.files.iter().map(|file| file.trim_start_matches("./"));
        let is_lent = |file: &str| {
            self.context
                .inputs
                .included
                .iter()
                .any(|way| path::is_within(file, way.trim_end_matches('/')))
        };
        let own =
            ignored.iter().filter(|file| work.owns(file) && !is_lent(file)).filter_map(|file| {
                // In a folder that the task owns, only its kind tells source from build output.
                let is_alike = |other: &str| {
                    !path::extension(file).is_empty()
                        && path::extension(other) == path::extension(file)
                };
                let is_named =
                    |own: &str| own == file || (own.ends_with('/') && self.is_ignored(own));
                let is_sure = named().any(|own| is_named(own) || is_alike(own));
                let said = format!("git ignores `{file}`, so it is left out of the merge");
                (is_sure || diff.files().any(is_alike)).then(|| {
                    rules::IGNORED_FILE.finding(file, said).only_advice_if(is_guess || !is_sure)
                })
            });
        findings.extend(own.take(MOST_FINDINGS));
        Ok(findings)
    }

    fn is_ignored(&self, way: &str) -> bool {
        self.worktree.git.run(&["check-ignore", "--quiet", "--", way]).is_ok()
    }
}
