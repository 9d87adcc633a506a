//! Names that lead nowhere: packages that nothing declares, and symbols that are missing, removed or unused.

mod dependencies;
mod missing;
mod unwired;

use gatewright_codemap::Language;
use gatewright_source::walk::Skipped;

use crate::Change;
use crate::report::Reporter;
use crate::summary::{MOST_FILES_WITH_NAMES, Summary};

/// The extensions of the files that can use what this file defines.
pub(crate) fn kindred_extensions(file: &str) -> Vec<&'static str> {
    Language::of(file, "").map(Language::kindred_extensions).unwrap_or_default()
}

/// Every file after the change, tracked or new, sorted.
fn all_paths(change: &Change) -> Vec<&str> {
    let is_there = |file: &&str| change.file(file).is_none_or(|changed| changed.after.is_some());
    let renamed: rustc_hash::FxHashSet<&str> = change
        .files
        .iter()
        .filter_map(|file| file.before.as_ref().filter(|old| old.path != file.path))
        .map(|old| old.path.as_str())
        .collect();
    let tracked = change
        .repository
        .tracked()
        .iter()
        .map(String::as_str)
        .filter(|file| !renamed.contains(file));
    let mut paths: Vec<&str> = tracked
        .chain(change.files.iter().map(|file| file.path.as_str()))
        .filter(is_there)
        .collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}

pub(crate) fn judge(change: &Change, summaries: &[Summary], out: &mut Reporter<'_>) {
    if change.files.len() > MOST_FILES_WITH_NAMES {
        let reason = format!(
            "the rules about imports and references do not run on a change of more than {MOST_FILES_WITH_NAMES} files; review it in parts, by path"
        );
        out.skipped.push(Skipped::by_rule(&change.repository.root, reason));
    } else if summaries
        .iter()
        .any(|summary| summary.file.is_some() || !summary.definitions[0].is_empty())
    {
        let paths = all_paths(change);
        dependencies::judge(change, summaries, &paths, out);
        missing::judge(change, summaries, &paths, out);
        unwired::judge(change, summaries, out);
    }
}
