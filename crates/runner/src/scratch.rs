//! Copies of a project in which its tests can be run and its files edited, with no trace in the user's repository.
//!
//! Each is a repository of its own that reads the user's objects. A linked worktree would stay registered after a kill.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

use gatewright_drivers::{JobFolder, Masker};
use gatewright_plan::verify::folder_for;
use gatewright_source::{Error, boundary, path};
use gatewright_workflow::Finished;
use tempfile::TempDir;

use crate::Commands;
use crate::git::{Git, SUBMODULE_MODE};
use crate::job_context::{masker, variables};
use crate::trial::{PREFIX, neutral_ground};
use crate::worktree::{lent, submodules};

/// Text that no language reads.
pub const BROKEN: &str = crate::trial::BROKEN;
/// The process that uses a copy keeps this file beside it locked.
const OWNER: &str = ".gatewright/owner";
/// `sitecustomize.py` knows its own folder by this form.
const NOTES: &str = ".gatewright/tasks/review";

/// What every copy is made from.
pub struct Original<'a> {
    pub root: &'a str,
    /// The revision that a copy starts at.
    pub base: &'a str,
    pub commands: &'a Commands,
    /// Where the commands run, from the project's top.
    pub folder: &'a str,
}

pub struct Scratch<'a> {
    original: &'a Original<'a>,
    folder: String,
    job_folder: JobFolder,
    masker: Masker,
    _owner: File,
    _holder: TempDir,
}

/// Removes the copies that a killed process has left.
fn sweep(ground: &Path, prefix: &str) {
    for entry in fs::read_dir(ground).into_iter().flatten().flatten() {
        // The notes are made only once the owner has its lock.
        if entry.file_name().to_string_lossy().starts_with(prefix)
            && entry.path().join(NOTES).exists()
            && File::open(entry.path().join(OWNER)).is_ok_and(|owner| owner.try_lock().is_ok())
        {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}

impl<'a> Scratch<'a> {
    /// The base, with `changed` as they are in the user's working tree.
    pub fn new(original: &'a Original<'a>, changed: &[String]) -> Result<Self, Error> {
        let Original { root, base, commands, folder: commands_folder } = *original;
        let (ground, users) = (neutral_ground(root)?, Git::at(root, None));
        let prefix = format!("{PREFIX}review-{:.8}-", gatewright_workflow::digest(root));
        sweep(&ground, &prefix);
        let name = Some(path::name(root)).filter(|name| !name.is_empty()).unwrap_or("project");
        let make = || {
            let mut builder = tempfile::Builder::new();
            // It may be lent files with secrets in them.
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let holder = builder.prefix(&prefix).tempdir_in(&ground)?;
            fs::create_dir(holder.path().join(name))?;
            fs::create_dir(holder.path().join(path::parent(OWNER)))?;
            let owner = File::create(holder.path().join(OWNER))?;
            owner.lock()?;
            io::Result::Ok((holder, owner))
        };
        let (holder, owner) =
            make().map_err(|error| Error::io(ground.to_string_lossy(), &error))?;
        let top = path::from_native(holder.path()).unwrap_or_default();
        boundary::add_scratch(top.clone());
        let included = lent::included(&users, commands_folder)?;
        let masker = masker(root, &included);
        let job_folder = JobFolder::take(&path::join(&top, NOTES), masker.clone())?;
        let scratch = Self {
            original,
            folder: path::join(&top, name),
            job_folder,
            masker,
            _owner: owner,
            _holder: holder,
        };
        let (git, commit) = (scratch.git(), format!("{base}^{{commit}}"));
        let commit = users.run(&["rev-parse", "--verify", "--end-of-options", &commit])?;
        submodules::borrow(&users, &git)?;
        git.run(&["update-ref", "--no-deref", "HEAD", &commit])?;
        git.run(&["read-tree", "--reset", "-u", "HEAD"])?;
        scratch.take_from_working_tree(changed)?;
        submodules::check_out(&users, &git)?;
        lent::lend(root, &scratch.folder, &included, commands, commands_folder)?;
        Ok(scratch)
    }

    fn git(&self) -> Git<'_> {
        Git::at(&self.folder, Some(&self.job_folder))
    }

    /// Where `file` is in the copy. A symlink on the way must not lead a write out of it.
    fn place(&self, file: &str) -> Result<String, Error> {
        let place = path::join(&self.folder, file);
        match boundary::stays_within(&self.folder, path::parent(&place)) {
            true => Ok(place),
            false => Err(Error::new(file, "a symlink leads it out of the scratch copy")),
        }
    }

    /// Makes these files what they are in the user's working tree, where they may be absent.
    pub fn take_from_working_tree(&self, files: &[String]) -> Result<(), Error> {
        for file in files {
            // Its folder has become a symlink, so the file is gone already.
            let Ok(to) = self.place(file) else { continue };
            let from = path::join(self.original.root, file);
            if fs::metadata(path::join(&from, ".git")).is_ok() {
                if let Some(commit) = Git::at(&from, None).resolve("HEAD") {
                    let link = format!("{SUBMODULE_MODE},{commit},{}", file.trim_end_matches('/'));
                    self.git().run(&[
                        "update-index",
                        "--add",
                        "--replace",
                        "--cacheinfo",
                        &link,
                    ])?;
                }
                continue;
            }
            fs::remove_file(&to).or_else(|_| fs::remove_dir_all(&to)).ok();
            let copy = || {
                let Some(about) = fs::symlink_metadata(&from)
                    .ok()
                    .filter(|about| about.is_file() || about.is_symlink())
                else {
                    return Ok(());
                };
                fs::create_dir_all(path::parent(&to))?;
                if about.is_symlink() {
                    return lent::link(&fs::read_link(&from)?, to.as_ref());
                }
                // `fs::copy` keeps the time on some systems, and a build would then miss the edit.
                io::copy(&mut File::open(&from)?, &mut File::create(&to)?)?;
                fs::set_permissions(&to, about.permissions())
            };
            copy().map_err(|error| Error::io(file, &error))?;
        }
        Ok(())
    }

    /// Makes these files what they are in the base, where they may be absent.
    pub fn take_from_base(&self, files: &[String]) -> Result<(), Error> {
        for file in files {
            fs::remove_file(self.place(file)?).ok();
        }
        let known =
            std::collections::HashSet::<String>::from_iter(self.git().list(&["ls-files", "-z"])?);
        let wanted =
            files.iter().filter(|file| known.contains(*file)).map(|file| format!("{file}\0"));
        self.git()
            .run_on(&["checkout-index", "--force", "-z", "--stdin"], String::from_iter(wanted))
            .map(drop)
    }

    pub fn write(&self, file: &str, bytes: &[u8]) -> Result<(), Error> {
        let place = self.place(file)?;
        // A new file, since the old one may be read-only or a link.
        let permissions = fs::metadata(&place).map(|about| about.permissions());
        fs::remove_file(&place).ok();
        (fs::create_dir_all(path::parent(&place)).and_then(|()| fs::write(&place, bytes)))
            .and_then(|()| permissions.map_or(Ok(()), |kept| fs::set_permissions(&place, kept)))
            .map_err(|error| Error::io(file, &error))
    }

    /// Secrets in the output are masked.
    pub fn shell(&self, line: &str, timeout: Duration) -> Result<Finished, Error> {
        let beside_config = path::join(&self.folder, self.original.folder);
        let folder =
            folder_for(line, &self.folder, &beside_config, |file| fs::metadata(file).is_ok());
        let variables =
            variables(self.original.root, &self.folder, &self.job_folder.file("python"))?;
        self.job_folder.shell(line, folder, &variables, timeout)
    }

    pub fn mask(&self, text: &str) -> String {
        (self.masker)(text)
    }

    /// The end of a command's output, without the name of this folder, which will be gone when anyone reads it.
    pub fn tail(&self, finished: &Finished) -> String {
        crate::report::tail(finished).replace(&self.folder, ".")
    }
}
