//! Files of the user's checkout that git does not track and a worktree needs. They are never committed.

use std::path::Path;
use std::{fs, io};

use gatewright_source::{Error, path};

use crate::Commands;
use crate::git::Git;

const LIST: &str = ".worktreeinclude";

/// What the `.worktreeinclude` files at the top and in `folder` match. A whole folder ends in `/`.
pub(crate) fn included(git: &Git<'_>, folder: &str) -> Result<Vec<String>, Error> {
    let has_list =
        |way: &str| fs::metadata(path::join(git.folder(), &format!("{way}/{LIST}"))).is_ok();
    if !has_list("") && !has_list(folder) {
        return Ok(Vec::new());
    }
    let matching = ["ls-files", "-z", "--others", "--ignored", "--directory"];
    let mut found = git.list(&[&matching[..], &["--exclude-per-directory", LIST]].concat())?;
    found.retain(|way| !way.split('/').any(|part| part == ".gatewright"));
    Ok(found)
}

/// Copies in the included files and links the Python environment. Gives their paths.
pub(crate) fn lend(
    root: &str,
    worktree: &str,
    included: &[String],
    commands: &Commands,
    commands_folder: &str,
) -> Result<Vec<String>, Error> {
    let mut lent = Vec::new();
    let mut place = |way: &str, how: fn(&Path, &Path) -> io::Result<()>| {
        let (from, to) = (path::join(root, way), path::join(worktree, way));
        if fs::symlink_metadata(&from).is_ok() && fs::symlink_metadata(&to).is_err() {
            (fs::create_dir_all(path::parent(&to)).and_then(|()| how(from.as_ref(), to.as_ref())))
                .map_err(|error| Error::io(&from, &error))?;
            lent.push(way.to_owned());
        }
        Ok::<_, Error>(())
    };
    included.iter().try_for_each(|way| place(way, copy))?;
    environments(root, commands, commands_folder).iter().try_for_each(|way| place(way, link))?;
    Ok(lent)
}

/// The virtual environments that a command such as `.venv/bin/pytest` names, where no `setup` makes one.
fn environments(root: &str, commands: &Commands, commands_folder: &str) -> Vec<String> {
    let Commands { setup, test, lint, .. } = commands;
    let lines = [test, lint].into_iter().flatten().filter(|_| setup.is_none());
    let folders = lines.flat_map(|line| line.split_whitespace()).filter_map(|word| {
        let (folder, _) = word.trim_matches(['"', '\'']).split_once("/bin/")?;
        let folder = path::join(&path::join(root, commands_folder), folder);
        fs::metadata(path::join(&folder, "pyvenv.cfg")).ok()?;
        path::below(&folder, root).map(str::to_owned)
    });
    folders.collect()
}

/// A link that is listed itself is followed, since its target may not be in the worktree.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::copy(from, to).map(drop);
    } else if !from.is_dir() {
        return Ok(());
    }
    fs::create_dir(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        let (from, to) = (from.join(&name), to.join(&name));
        fs::read_link(&from).map_or_else(|_| copy(&from, &to), |target| link(&target, &to))
    })
}

#[cfg(unix)]
pub(crate) fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
pub(crate) fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_dir(target, link)
}
