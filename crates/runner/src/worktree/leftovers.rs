//! What a worktree holds that no commit can: ignored files, and work inside other repositories.

use std::collections::BTreeMap;
use std::fs;

use gatewright_source::{Error, path};

use super::not_work::LITTER;
use super::{RECORD, Worktree, submodules};
use crate::git::Git;
use crate::job_context::{read_note, write_note};

/// The inventory that set-up and the project's own commands account for.
const PREPARED: &str = "prepared.json";
/// Holds copies of the ignored files that a checkout wrote over.
pub(super) const OVERWRITTEN: &str = "overwritten";
/// Where git ignores these, a build can make them again.
const BUILD_OUTPUT: &str = "target/ build/ dist/ out/ coverage/ htmlcov/ .cache/ .next/ .nuxt/ \
    .turbo/ .gradle/ .tox/ .nox/ .hypothesis/ *.egg-info/ .coverage .eslintcache *.tsbuildinfo \
    *.pyc *.o *.obj *.a *.so *.dll *.dylib *.exe *.class";
/// A tool marks a folder as its own with one of these.
const MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// Paths, each with a stamp that changes when its content does.
pub(crate) type Inventory = BTreeMap<String, String>;

pub(crate) fn stamp(file: &str) -> String {
    let about = fs::symlink_metadata(file).ok();
    format!("{:?}", about.map(|about| (about.len(), about.modified().ok())))
}

/// Every file that git does not track, ignored or not, but for those that match `passed_over`.
fn untracked(git: &Git<'_>, passed_over: &[&str]) -> Result<Vec<String>, Error> {
    let flags: Vec<String> = passed_over.iter().map(|name| format!("--exclude={name}")).collect();
    let flags = flags.iter().map(String::as_str);
    let mut files =
        git.list(&Vec::from_iter(["ls-files", "-z", "--others"].into_iter().chain(flags)))?;
    let marked: Vec<String> = (files.iter().filter(|file| MARKERS.contains(&path::name(file))))
        .filter_map(|marker| Some(marker.rsplit_once('/')?.0.to_owned()))
        .collect();
    files.retain(|file| !marked.iter().any(|folder| path::is_within(file, folder)));
    Ok(files)
}

/// Adds `files` of the repository at `prefix`, and all that the repositories inside it have not published.
fn take_stock(
    git: &Git<'_>,
    prefix: &str,
    files: Vec<String>,
    inventory: &mut Inventory,
) -> Result<(), Error> {
    let mut inner = Vec::from_iter(submodules::links(git)?.into_iter().map(|(way, _)| way));
    for file in files {
        match file.strip_suffix('/') {
            Some(repository) => inner.push(repository.to_owned()),
            None => {
                _ = inventory
                    .insert(format!("{prefix}{file}"), stamp(&path::join(git.folder(), &file)))
            }
        }
    }
    for way in inner {
        let (folder, prefix) = (path::join(git.folder(), &way), format!("{prefix}{way}/"));
        if fs::metadata(path::join(&folder, ".git")).is_err() {
            // Git sees no file in the folder of a submodule that is not checked out.
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
                let name = entry.file_name().to_string_lossy().into_owned();
                inventory.insert(format!("{prefix}{name}"), stamp(&path::join(&folder, &name)));
            }
            continue;
        }
        let git = git.in_folder(&folder);
        let unpublished = submodules::unpublished(&git)?;
        if !unpublished.is_empty() {
            inventory.insert(format!("{prefix}.git"), unpublished);
        }
        let passed_over: Vec<&str> =
            LITTER.into_iter().chain(BUILD_OUTPUT.split_whitespace()).collect();
        let mut files = untracked(&git, &passed_over)?;
        files.extend(submodules::uncommitted(&git)?);
        take_stock(&git, &prefix, files, inventory)?;
    }
    Ok(())
}

impl Worktree<'_> {
    /// All that is not in the index, and is neither a cache nor build output.
    pub fn inventory(&self) -> Result<Inventory, Error> {
        let not_work = &self.record.not_work;
        let litter = LITTER.into_iter().filter(|name| !not_work.vendors(name));
        let passed_over: Vec<&str> = litter.chain(BUILD_OUTPUT.split_whitespace()).collect();
        let mut files = untracked(&self.git, &passed_over)?;
        // What the task names is its work, whatever it looks like.
        let is_file = |own: &&str| {
            fs::metadata(path::join(&self.folder, own)).is_ok_and(|about| about.is_file())
        };
        let named: Vec<&str> =
            not_work.own_files.iter().map(String::as_str).filter(is_file).collect();
        if !named.is_empty() {
            let listing = ["--literal-pathspecs", "ls-files", "-z", "--others", "--"];
            files.extend(self.git.list(&[&listing[..], &named].concat()).unwrap_or_default());
        }
        files.retain(|file| !not_work.is_litter(file));
        let mut inventory = Inventory::new();
        take_stock(&self.git, "", files, &mut inventory)?;
        Ok(inventory)
    }

    fn prepared(&self, inventory: &Inventory) -> Inventory {
        read_note(&self.job_folder.file(PREPARED)).unwrap_or_else(|| {
            // The first release took no inventory, and its record is as old as the set-up.
            let time =
                |file: &str| fs::symlink_metadata(file).and_then(|about| about.modified()).ok();
            let sealed = time(&self.job_folder.file(RECORD));
            let mut prepared = inventory.clone();
            prepared.retain(|way, _| {
                !self.record.not_work.is_work(way) || time(&path::join(&self.folder, way)) <= sealed
            });
            prepared
        })
    }

    pub(super) fn note_as_prepared(&self, inventory: Inventory) -> Result<(), Error> {
        write_note(&self.job_folder.file(PREPARED), &inventory)
    }

    /// What the project's commands have written since `before` is their output, and no work.
    pub fn note_output_since(&self, before: &Inventory) -> Result<(), Error> {
        let mut prepared = self.prepared(before);
        prepared.extend(
            self.inventory()?.into_iter().filter(|(way, now)| before.get(way) != Some(now)),
        );
        self.note_as_prepared(prepared)
    }

    /// The paths in `inventory` that differ from the prepared state.
    pub fn leftovers(&self, inventory: &Inventory) -> Vec<String> {
        let prepared = self.prepared(inventory);
        let differing = inventory.iter().filter(|(way, now)| prepared.get(*way) != Some(now));
        differing.map(|(way, _)| way.clone()).collect()
    }

    /// A checkout of `tree` writes over an ignored file without a word.
    pub(super) fn keep_what_would_be_overwritten(&self, tree: &str) -> Result<(), Error> {
        let differing = self.git.raw_diff(&["diff-index", "--cached", "-R", tree])?;
        let in_the_way = differing.iter().filter(|change| change.is_addition());
        for change in in_the_way {
            let (file, copy) = (
                path::join(&self.folder, &change.file),
                self.job_folder.file(&format!("{OVERWRITTEN}/{}", change.file)),
            );
            let is_known = || {
                self.git
                    .run(&["hash-object", "--", &change.file])
                    .is_ok_and(|id| id == change.ids[1])
            };
            if fs::symlink_metadata(&file).is_ok_and(|about| about.is_file()) && !is_known() {
                (fs::create_dir_all(path::parent(&copy)).and_then(|()| fs::copy(&file, &copy)))
                    .map_err(|error| Error::io(&copy, &error))?;
            }
        }
        Ok(())
    }
}
