//! Submodules in a worktree. They are filled from the user's own copies, so no network is needed.

use std::fs;

use gatewright_source::{Error, path};

use crate::git::{Git, SUBMODULE_MODE};

const FETCH: [&str; 5] = ["fetch", "--quiet", "--update-shallow", "--tags", "--"];

/// The path and commit of each submodule in the index.
pub(crate) fn links(git: &Git<'_>) -> Result<Vec<(String, String)>, Error> {
    let link = |line: &String| {
        let (about, way) = line.strip_prefix(SUBMODULE_MODE)?.split_once('\t')?;
        Some((way.to_owned(), about.split_whitespace().next()?.to_owned()))
    };
    Ok(git.list(&["ls-files", "-z", "--stage"])?.iter().filter_map(link).collect())
}

/// The paths that `.gitmodules` gives.
pub(super) fn declared(git: &Git<'_>) -> Vec<String> {
    let paths = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
    let entries = git.list(&paths).unwrap_or_default();
    entries.iter().filter_map(|entry| Some(entry.split_once('\n')?.1.to_owned())).collect()
}

/// The commits that were made in a repository and that no remote has, or nothing.
pub(crate) fn unpublished(git: &Git<'_>) -> Result<String, Error> {
    let own = ["rev-list", "--ignore-missing", "HEAD", "--branches", "refs/stash"];
    git.run(&[&own[..], &["--not", "--remotes", "--tags"]].concat())
}

/// The files that are changed or new, and not ignored.
pub(crate) fn uncommitted(git: &Git<'_>) -> Result<Vec<String>, Error> {
    let mut files = crate::checkout::uncommitted(git)?;
    files.retain(|file| !super::is_litter(file));
    Ok(files)
}

/// Checks out each submodule that the user has checked out. Any other is left to `setup`.
pub(crate) fn check_out(users: &Git<'_>, worktree: &Git<'_>) -> Result<(), Error> {
    if fs::metadata(path::join(worktree.folder(), ".gitmodules")).is_err() {
        return Ok(());
    }
    for (way, commit) in links(worktree)? {
        let [theirs, own] =
            [users, worktree].map(|git| git.in_folder(&path::join(git.folder(), &way)));
        if fs::metadata(path::join(theirs.folder(), ".git")).is_err() {
            continue;
        }
        borrow(&theirs, &own)?;
        if let Ok(url) = theirs.run(&["config", "remote.origin.url"]) {
            own.run(&["remote", "add", "--", "origin", &url])?;
        }
        if own.resolve(&format!("{commit}^{{commit}}")).is_none() {
            own.run(&[&FETCH[..], &["origin", &commit]].concat()).map_err(|_| {
                let cure = "run `git submodule update --init --recursive`";
                Error::new(&way, format!("this submodule lacks the commit {commit:.12}; {cure}"))
            })?;
        }
        own.run(&["checkout", "--quiet", "--detach", &commit])?;
        check_out(&theirs, &own)?;
    }
    Ok(())
}

/// Makes `own` a repository that reads the objects of `theirs` and has its tags. `theirs` is not written to.
pub(crate) fn borrow(theirs: &Git<'_>, own: &Git<'_>) -> Result<(), Error> {
    let format = format!("--object-format={}", theirs.run(&["rev-parse", "--show-object-format"])?);
    own.run(&["init", "--quiet", "--template=", &format])?;
    let objects = theirs.run(&["rev-parse", "--path-format=absolute", "--git-path", "objects"])?;
    let alternates = path::join(own.folder(), ".git/objects/info/alternates");
    fs::write(&alternates, objects + "\n").map_err(|error| Error::io(alternates, &error))?;
    // Only a shallow clone has this file, without which git looks for the parents that it lacks.
    let shallow = theirs.run(&["rev-parse", "--path-format=absolute", "--git-path", "shallow"])?;
    fs::copy(shallow, path::join(own.folder(), ".git/shallow")).ok();
    let refs = [theirs.folder(), "+refs/remotes/*:refs/remotes/*"];
    own.run(&[&FETCH[..], &refs].concat()).map(drop)
}
