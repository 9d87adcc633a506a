//! Keeps this process's reads and writes inside one folder, once `confine` has named it.
//!
//! `Disk` and the writers ask `admit` about each path, so it does not matter who named the path:
//! an argument, a symlink, a plan, a journal or a revision.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{fs, io};

use crate::path;

static FOLDER: OnceLock<String> = OnceLock::new();
static SCRATCH: Mutex<Vec<String>> = Mutex::new(Vec::new());
static REFUSED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// More than any system follows in one path.
const MOST_LINKS: u32 = 64;

#[derive(Debug, thiserror::Error)]
#[error("leads outside the folder that this server may use")]
struct Outside;

/// `folder` is a real path. It holds until the process ends.
pub fn confine(folder: String) {
    FOLDER.get_or_init(|| folder);
}

/// Admits a temporary folder too, which this process has just made for itself.
pub fn add_scratch(folder: String) {
    SCRATCH.lock().unwrap_or_else(PoisonError::into_inner).push(folder);
}

pub(crate) fn folder() -> Option<&'static str> {
    FOLDER.get().map(String::as_str)
}

pub fn admit(wanted: &str) -> io::Result<()> {
    let Some(folder) = folder().filter(|folder| !stays_within(folder, wanted)) else {
        return Ok(());
    };
    let scratch = SCRATCH.lock().unwrap_or_else(PoisonError::into_inner);
    if scratch.iter().any(|scratch| stays_within(scratch, wanted)) {
        return Ok(());
    }
    // The search for a project's top tries names in each folder above it, which is no news.
    let above = path::parent(wanted);
    let is_search =
        above != folder && path::is_within(folder, above) && !path::is_within(folder, wanted);
    if !is_search {
        REFUSED.lock().unwrap_or_else(PoisonError::into_inner).insert(wanted.to_owned());
    }
    Err(io::Error::other(Outside))
}

pub(crate) fn is_refusal(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<Outside>())
}

/// What `admit` has refused. Its caller may have taken such a file to be absent, and said nothing.
pub fn refused() -> BTreeSet<String> {
    REFUSED.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Whether `wanted`, which need not exist, leads into the real `folder`. It may start from there.
pub fn stays_within(folder: &str, wanted: &str) -> bool {
    let end = follow(folder.into(), Path::new(wanted), &mut { MOST_LINKS });
    end.and_then(|end| path::from_native(&end)).is_some_and(|end| path::is_within(&end, folder))
}

/// Unlike `canonicalize`, this follows a dead link too, since a write through it makes its target.
fn follow(mut at: PathBuf, way: &Path, links_left: &mut u32) -> Option<PathBuf> {
    for part in way.components() {
        match part {
            Component::CurDir => {}
            // A writer would make the missing folder first, wherever that is.
            Component::ParentDir if !at.exists() => return None,
            Component::ParentDir => _ = at.pop(),
            _ => at.push(part),
        }
        if let Ok(target) = fs::read_link(&at) {
            *links_left = links_left.checked_sub(1)?;
            at.pop();
            at = follow(at, &target, links_left)?;
        }
    }
    Some(at)
}
