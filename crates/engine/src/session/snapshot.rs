//! The working tree as a git tree. Only objects are added: no file, index or ref changes, and no filter or hook runs.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use gatewright_review::Repository;
use gatewright_source::git::git;
use gatewright_source::{Error, path};

/// `review` reads no larger file, so a copy would only fill the repository.
const MOST_BYTES: u64 = 2 << 20;

fn ask(command: &mut Command) -> Result<String, Error> {
    let output = command.stderr(Stdio::piped()).output().map_err(|error| {
        Error::io("git", &error).hint("the hook needs git; install it, or put it on the PATH")
    })?;
    let said = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned();
    match output.status.success() {
        true => Ok(said(&output.stdout)),
        false => Err(Error::new("git", said(&output.stderr).replace('\n', " "))),
    }
}

pub(super) fn exists(root: &str, tree: &str) -> bool {
    ask(&mut git(root, &["cat-file", "-e", "--end-of-options", tree])).is_ok()
}

/// Before the first commit, that is the empty tree.
pub(super) fn of_head(root: &str) -> Result<String, Error> {
    ask(&mut git(root, &["rev-parse", "--verify", "HEAD^{tree}"]))
        .or_else(|_| ask(&mut git(root, &["mktree"])))
}

pub(super) fn of_working_tree(root: &str) -> Result<String, Error> {
    let trouble = |error| Error::io("a temporary copy of git's index", &error);
    let scratch = tempfile::tempdir().map_err(trouble)?;
    let (index, list) = (scratch.path().join("index"), scratch.path().join("list"));
    let own_index = ask(&mut git(root, &["rev-parse", "--git-path", "index"]))?;
    copy_index(&Path::new(root).join(own_index), &index).map_err(trouble)?;

    let mut settings = Repository::working_tree(root, "HEAD").without_filters();
    let no_hooks = format!("core.hooksPath={}", scratch.path().display());
    for setting in [no_hooks.as_str(), "core.splitIndex=false", "core.safecrlf=false"] {
        settings.extend(["-c".into(), setting.into()]);
    }
    let on_copy = |arguments: &[&str]| {
        let mut command = git(root, &[]);
        command.args(&settings).args(arguments).env("GIT_INDEX_FILE", &index);
        command
    };
    let changed = ask(&mut on_copy(&["diff-files", "-z", "--name-only", "--ignore-submodules"]))?;
    let untracked = ask(&mut on_copy(&["ls-files", "-z", "--others", "--exclude-standard"]))?;
    let (mut gone, mut present) = (String::new(), String::new());
    for file in changed.split_inclusive('\0').chain(untracked.split_inclusive('\0')) {
        let real = path::join(root, file.trim_end_matches('\0'));
        let is_storable = fs::symlink_metadata(&real).is_ok_and(|about| {
            about.is_symlink()
                || about.is_file() && about.len() <= MOST_BYTES && File::open(&real).is_ok()
        });
        if is_storable { &mut present } else { &mut gone }.push_str(file);
    }
    for (files, action) in [(gone, "--force-remove"), (present, "--add")] {
        let files = fs::write(&list, files).and_then(|()| File::open(&list)).map_err(trouble)?;
        ask(on_copy(&["update-index", action, "--replace", "-z", "--stdin"]).stdin(files))?;
    }
    ask(&mut on_copy(&["write-tree", "--missing-ok"]))
}

/// The copy keeps its time, by which git knows which entries are too recent to trust.
fn copy_index(from: &Path, to: &Path) -> io::Result<()> {
    let mut original = match File::open(from) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        opened => opened?,
    };
    let mut copy = File::create(to)?;
    io::copy(&mut original, &mut copy)?;
    copy.set_modified(original.metadata()?.modified()?)
}
