//! Carries out a workflow's `Write`, so that a kill at any moment loses nothing.

use std::collections::BTreeSet;
use std::fs;

use gatewright_source::files::{Disk, Files, Kind};
use gatewright_source::write::{self, Change, STAGED_PREFIX, remove};
use gatewright_source::{Error, Text, path};
use gatewright_workflow::Write;

use crate::effects::{resolve, snapshot};

/// False, with nothing written, if a file is neither as it was read nor as it is to be.
pub(crate) fn write(root: &str, wanted: &Write) -> Result<bool, Error> {
    let folder = resolve(root, &wanted.folder);
    write::make_folder(&folder).map_err(|error| Error::io(&folder, &error))?;
    let lock = write::lock(&folder)?;
    let at = |name: &String| resolve(&folder, name);
    let removed = wanted.remove.iter().chain(&wanted.remove_last).map(|name| (at(name), None));
    let texts = wanted.files.iter().map(|file| (at(&file.name), file.text.as_str()));
    let written =
        texts.clone().map(|(file, text)| (file, Some(text.trim_start_matches('\u{feff}'))));
    let own_states = BTreeSet::from_iter(removed.chain(written));
    for earlier in &wanted.unchanged {
        let file = resolve(root, &earlier.path);
        if !is_file_or_absent(&file) {
            return Ok(false);
        }
        // A write that a kill cut short has made some of its own changes already.
        let now = snapshot(root, &earlier.path)?;
        if now != *earlier && !own_states.contains(&(file, now.text.as_deref())) {
            return Ok(false);
        }
    }
    wanted.remove.iter().try_for_each(|name| remove(&at(name)))?;
    let mut changes = Vec::new();
    for (file, text) in texts {
        changes.extend(change(file, text)?);
    }
    let folders = BTreeSet::from_iter(changes.iter().map(|change| path::parent(&change.path)));
    folders.into_iter().try_for_each(prepare)?;
    write::write_locked(&lock, &changes)?;
    wanted.remove_last.iter().try_for_each(|name| remove(&at(name))).map(|()| true)
}

/// A symlink counts as what it leads to, and one that leads nowhere as neither.
fn is_file_or_absent(file: &str) -> bool {
    fs::symlink_metadata(file).is_err() || matches!(Disk.real(file), Ok((_, Kind::File)))
}

/// `None` if the file already holds `text`.
fn change(file: String, text: &str) -> Result<Option<Change>, Error> {
    if !is_file_or_absent(&file) {
        return Err(Error::new(file, "not a regular file"));
    }
    let Ok((path, _)) = Disk.real(&file) else {
        return Ok(Some(Change { path: file, before: None, after: text.into() }));
    };
    let before = fs::read(&path).map_err(|error| Error::io(&file, &error))?;
    let after =
        if text.starts_with('\u{feff}') { text.into() } else { Text::decode(&before).encode(text) };
    Ok((before != after).then_some(Change { path, before: Some(before), after }))
}

/// Makes the folder, and clears it of the files that a killed writer had staged.
fn prepare(folder: &str) -> Result<(), Error> {
    let listing = (write::make_folder(folder).and_then(|()| Disk.list(folder)))
        .map_err(|error| Error::io(folder, &error))?;
    let is_staged = |name: &str| name.strip_prefix(STAGED_PREFIX).is_some_and(|id| id.len() == 6);
    let mut staged = listing.iter().filter(|entry| is_staged(&entry.name));
    staged.try_for_each(|entry| remove(&path::join(folder, &entry.name)))
}
