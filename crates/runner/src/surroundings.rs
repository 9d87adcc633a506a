//! Notices an agent that reaches out of its worktree, into the user's checkout or stash.

use std::collections::BTreeMap;
use std::fs;

use gatewright_source::{Error, path};
use serde::{Deserialize, Serialize};

use crate::checkout::uncommitted;
use crate::job_context::{JobContext, read_note, write_note};
use crate::report::{Finding, some_of};
use crate::rules::{self, Raise};
use crate::worktree::stamp;

const NOTE: &str = "surroundings.json";

#[derive(Serialize, Deserialize)]
struct Surroundings {
    /// HEAD, and each uncommitted file, with a stamp.
    checkout: BTreeMap<String, String>,
    stash: Vec<String>,
}

/// Our own output may be on its way into a file of the checkout.
#[cfg(unix)]
fn is_our_output(file: &str) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |file: &str| fs::metadata(file).ok().map(|about| (about.dev(), about.ino()));
    identity(file)
        .is_some_and(|own| ["/dev/stdout", "/dev/stderr"].map(identity).contains(&Some(own)))
}

#[cfg(not(unix))]
fn is_our_output(_: &str) -> bool {
    false
}

impl JobContext<'_> {
    fn surroundings(&self) -> Result<Surroundings, Error> {
        let git = self.git();
        let files = uncommitted(&git)?.into_iter().filter_map(|file| {
            let place = path::join(self.project.root, &file);
            (!is_our_output(&place)).then(|| (file, stamp(&place)))
        });
        let head =
            git.run(&["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]).unwrap_or_default();
        let stash =
            git.run(&["rev-list", "--walk-reflogs", "refs/stash", "--"]).unwrap_or_default();
        Ok(Surroundings {
            checkout: files.chain([("HEAD".into(), head)]).collect(),
            stash: stash.lines().map(str::to_owned).collect(),
        })
    }

    /// Call it before an agent starts.
    pub(crate) fn note_surroundings(&self) -> Result<(), Error> {
        write_note(&self.job_folder.file(NOTE), &self.surroundings()?)
    }

    /// Stash entries that came or went are put on branches, so that neither kind is lost.
    pub(crate) fn changes_to_surroundings(&self, was_driven: bool) -> Result<Vec<Finding>, Error> {
        let Some(before) = read_note::<Surroundings>(&self.job_folder.file(NOTE)) else {
            return Ok(Vec::new());
        };
        let (now, mut findings) = (self.surroundings()?, Vec::new());
        let mut changed: Vec<String> = (now.checkout.keys().chain(before.checkout.keys()))
            .filter(|file| now.checkout.get(*file) != before.checkout.get(*file))
            .cloned()
            .collect();
        changed.sort_unstable();
        changed.dedup();
        if was_driven && !changed.is_empty() {
            let said =
                format!("{} changed in your own checkout while the agent ran", some_of(&changed));
            findings.push(rules::CHECKOUT_CHANGED.finding(&changed[0], said));
        }
        for (one, other, verb) in [(&now, &before, "gained"), (&before, &now, "lost")] {
            for entry in one.stash.iter().filter(|entry| !other.stash.contains(entry)) {
                let branch = self.set_aside("stash", entry)?;
                let said = format!(
                    "your stash {verb} an entry during this task; `git stash apply {branch}` brings back its changes"
                );
                findings.push(rules::STASH_CHANGED.finding("", said));
            }
        }
        Ok(findings)
    }
}
