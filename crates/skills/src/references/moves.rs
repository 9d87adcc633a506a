//! Whether a file with the right name is probably the one that a broken path meant.

use gatewright_source::path;

use super::{BUNDLED_FOLDERS, Reference};
use crate::document::Document;
use crate::workspace::Workspace;

/// It is, if a folder was added, dropped or respelt. `go/setup.md` is not `python/setup.md`.
pub(crate) fn is_probable(
    workspace: &Workspace<'_>,
    document: &Document,
    reference: &Reference,
    found: &str,
) -> bool {
    let wanted = reference.wanted();
    let skill = workspace.skill_of(document);
    let is_own = skill.is_some_and(|skill| path::is_within(found, &skill.folder));
    let common = path::ancestors(path::parent(found)).find(|above| path::is_within(&wanted, above));
    let folders = |file| -> Vec<&str> {
        let way = common.and_then(|common| path::below(path::parent(file), common));
        way.unwrap_or("").split_terminator('/').collect()
    };
    let (old, new) = (folders(wanted.as_str()), folders(found));
    let is_related = is_among(&old, &new) || is_among(&new, &old);
    if !is_own {
        // In a whole repository a name proves little, and a bare path may be anyone's.
        let has_same_folder = path::name(path::parent(&wanted)) == path::name(path::parent(found));
        return reference.is_link()
            && is_related
            && (has_same_folder || old.len().abs_diff(new.len()) <= 1);
    }
    // A bare path with one folder more may lead into something that is installed there.
    if !reference.is_link() && new.len() < old.len() {
        return false;
    }
    let is_bundled = |way: &[&str]| matches!(way, [only] if BUNDLED_FOLDERS.contains(only));
    is_related || (reference.is_link() && is_bundled(&old) && is_bundled(&new))
}

/// Each of `few` has its like in `many`, in the same order.
fn is_among(few: &[&str], many: &[&str]) -> bool {
    let mut rest = many.iter();
    few.iter().all(|folder| rest.any(|other| are_alike(folder, other)))
}

/// `reference` and `references`, or `diagrams` and `mermaid_diagrams`.
fn are_alike(a: &str, b: &str) -> bool {
    let ends_with = |long: &str, short: &str| {
        let rest = long.trim_end_matches('s').strip_suffix(short.trim_end_matches('s'));
        rest.is_some_and(|rest| rest.is_empty() || rest.ends_with(['-', '_']))
    };
    ends_with(a, b) || ends_with(b, a)
}
