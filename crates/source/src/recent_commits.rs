//! What the latest commits say, and which files each one changed.

use std::process::Stdio;

use crate::git::{admit_history, git};

pub struct Commit {
    pub message: String,
    /// From the folder that was asked about.
    pub files: Vec<String>,
}

/// Those of `HEAD` that are no merge, the newest first. `None` where git has no history to give.
pub fn recent_commits(folder: &str, most: usize) -> Option<Vec<Commit>> {
    admit_history(folder).ok()?;
    let mut ids =
        git(folder, &["rev-list", "--no-merges", &format!("--max-count={most}"), "HEAD", "--"])
            .stdout(Stdio::piped())
            .spawn()
            .ok()?;
    let flags =
        "--stdin -r -z --relative --name-only --no-renames --no-show-signature --format=%x01%B";
    let changes = ids
        .stdout
        .take()
        .map(|ids| git(folder, &["diff-tree"]).args(flags.split(' ')).stdin(ids).output());
    ids.wait().ok()?;
    let commit = |entry: &str| {
        let (message, files) = entry.split_once('\0')?;
        let files = files.trim_start_matches('\n').split_terminator('\0');
        Some(Commit { message: message.into(), files: files.map(String::from).collect() })
    };
    Some(
        String::from_utf8_lossy(&changes?.ok()?.stdout).split('\u{1}').filter_map(commit).collect(),
    )
}
