//! Replaces files so that a kill or a second writer loses nothing.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::TempPath;

use crate::{Error, boundary, path};

pub struct Change {
    /// A real path: a symlink here would be replaced, not written through.
    pub path: String,
    /// What the file held when it was read, or `None` if it must not exist.
    pub before: Option<Vec<u8>>,
    pub after: Vec<u8>,
}

/// How the name of a file starts until it is renamed into place.
pub const STAGED_PREFIX: &str = ".gatewright-";

pub struct FolderLock {
    _handle: Option<File>,
}

/// Locks `folder`, checks that no file has changed, stages them all, and only then renames.
pub fn write_all(folder: &str, changes: &[Change]) -> Result<(), Error> {
    write_locked(&lock(folder)?, changes)
}

/// `write_all`, for a caller that has more to do under the same lock.
pub fn write_locked(_: &FolderLock, changes: &[Change]) -> Result<(), Error> {
    let mut staged = Vec::new();
    for change in changes {
        boundary::admit(&change.path).map_err(|error| Error::io(&change.path, &error))?;
        staged.push(stage(change).map_err(|error| cannot_write(change, &error))?);
    }
    if let Some(change) = changes.iter().find(|change| fs::read(&change.path).ok() != change.before)
    {
        let error = Error::new(&change.path, "changed since it was read; nothing was written");
        return Err(error.hint("run the command again"));
    }
    for (change, file) in changes.iter().zip(staged) {
        file.persist(&change.path).map_err(|failure| cannot_write(change, &failure.error))?;
        // Not every system can sync a folder, and the data itself is already on disk.
        File::open(path::parent(&change.path)).and_then(|folder| folder.sync_all()).ok();
    }
    Ok(())
}

pub fn make_folder(folder: &str) -> io::Result<()> {
    boundary::admit(folder).and_then(|()| fs::create_dir_all(folder))
}

/// A file that is already gone is no error.
pub fn remove(file: &str) -> Result<(), Error> {
    match boundary::admit(file).and_then(|()| fs::remove_file(file)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::io(file, &error)),
        _ => Ok(()),
    }
}

fn cannot_write(change: &Change, error: &io::Error) -> Error {
    Error::new(&change.path, format!("cannot be written: {}", io::Error::from(error.kind())))
}

fn stage(change: &Change) -> io::Result<TempPath> {
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let mut staged = tempfile::Builder::new()
        .prefix(STAGED_PREFIX)
        .make_in(path::parent(&change.path), create)?;
    if let Ok(original) = fs::metadata(&change.path) {
        staged.as_file().set_permissions(original.permissions())?;
    }
    staged.write_all(&change.after)?;
    staged.as_file().sync_all()?;
    Ok(staged.into_temp_path())
}

/// The lock is on a folder because files are replaced by renaming. Where folders cannot be locked,
/// the check that files are unchanged stands alone.
pub fn lock(folder: &str) -> Result<FolderLock, Error> {
    let Ok(handle) = File::open(folder) else { return Ok(FolderLock { _handle: None }) };
    for _ in 0..100 {
        match handle.try_lock() {
            Ok(()) => return Ok(FolderLock { _handle: Some(handle) }),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(50)),
            Err(TryLockError::Error(_)) => return Ok(FolderLock { _handle: None }),
        }
    }
    Err(Error::new(folder, "another process is writing here").hint("try again when it has ended"))
}
