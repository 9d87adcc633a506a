//! Replaces files in several folders, so that a kill at any moment loses nothing.

use std::fs;

use gatewright_source::files::{Disk, INPUT_LIMIT, read_text};
use gatewright_source::write::{self, Change};
use gatewright_source::{Error, Text, path};
use gatewright_workflow::Replacement;

use crate::effects::{is_left_by_a_kill, remove_from, resolve};

/// False, with nothing written, if a file is neither as it was read nor already replaced.
pub(crate) fn replace_files(root: &str, replacements: &[Replacement]) -> Result<bool, Error> {
    let lock = write::lock(root)?;
    let (mut changes, mut removals) = (Vec::new(), Vec::new());
    for Replacement { path, before, after } in replacements {
        let file = resolve(root, path);
        let present = match fs::symlink_metadata(&file) {
            Ok(about) if !about.is_file() => return Ok(false),
            Ok(_) => Some(read_text(&Disk, &file, INPUT_LIMIT)?),
            Err(_) => None,
        };
        let now = present.as_ref().map(Text::verbatim);
        match after {
            _ if now == *after => {}
            _ if now != *before => return Ok(false),
            None => removals.push(file),
            Some(text) => {
                let before = present.as_ref().zip(now).map(|(present, now)| present.encode(&now));
                changes.push(Change {
                    path: file,
                    before,
                    after: present.unwrap_or_default().encode(text),
                });
            }
        }
    }
    // Write the files that gain text first, so that moved text is always in at least one file.
    changes.sort_by_key(|change| {
        (
            change.before.is_some(),
            change.before.as_ref().map_or(0, Vec::len) as i64 - change.after.len() as i64,
        )
    });
    for folder in changes.iter().map(|change| path::parent(&change.path)) {
        write::make_folder(folder).map_err(|error| Error::io(folder, &error))?;
        remove_from(folder, is_left_by_a_kill)?;
    }
    write::write_locked(&lock, &changes)?;
    for file in removals {
        fs::remove_file(&file).map_err(|error| Error::io(&file, &error))?;
    }
    Ok(true)
}
