//! The I/O that a workflow can ask for, and its results. Paths start from the project's top folder.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Decision, Objection, Request};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Effect {
    Ask(Request),
    Read {
        paths: Vec<String>,
    },
    /// The first release also stored a `replace`. A replay works the write out again, so such a
    /// record only has to open.
    #[serde(alias = "replace")]
    Write(Write),
    /// Several programs and files that belong together, which the workflow's own crate carries out.
    Job {
        job: Value,
    },
}

/// A file as it was when it was read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub path: String,
    /// `None` if there was no such file.
    pub text: Option<String>,
}

/// Changes to files, which a kill at any moment may cut short. Doing it again finishes it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Write {
    /// It is locked meanwhile, and the names below start from it.
    pub folder: String,
    /// Nothing is written unless each of these is still as it was read.
    pub unchanged: Vec<Snapshot>,
    /// The files to delete before any is written.
    pub remove: Vec<String>,
    /// Written in order, so if the last file exists, the others are complete.
    pub files: Vec<NewFile>,
    /// Names that go last.
    pub remove_last: Vec<String>,
}

impl Write {
    /// New text for one file, unless it has changed since it was read.
    pub fn file(was: Snapshot, text: String) -> Self {
        let (folder, name) = was.path.rsplit_once('/').unwrap_or(("", &was.path));
        let (folder, files) = (folder.into(), vec![NewFile { name: name.into(), text }]);
        Self { folder, unchanged: vec![was], files, ..Self::default() }
    }

    /// In an order that has text reach its new file before it leaves the old one.
    pub fn replacing(mut replacements: Vec<Replacement>) -> Self {
        let length = |text: &Option<String>| text.as_ref().map_or(0, String::len) as i64;
        replacements.sort_by_key(|file| {
            (file.before.is_some(), length(&file.before) - length(&file.after))
        });
        let mut write = Self::default();
        for Replacement { path, before, after } in replacements {
            write.unchanged.push(Snapshot { path: path.clone(), text: before });
            match after {
                Some(text) => write.files.push(NewFile { name: path, text }),
                None => write.remove_last.push(path),
            }
        }
        write
    }
}

/// Unless `text` starts with a byte order mark, it takes the encoding of the file that it replaces.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NewFile {
    pub name: String,
    pub text: String,
}

/// A file as it was read and as it is to be. `None` is no file. Its encoding is kept.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Replacement {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// How a program ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finished {
    /// `None` after a signal or a timeout.
    pub code: Option<i32>,
    pub timed_out: bool,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EffectResult {
    /// An answer with no findings was accepted.
    Answer {
        answer: Value,
        digest: String,
        by: String,
        findings: Vec<Objection>,
    },
    Decision(Decision),
    Read {
        files: Vec<Snapshot>,
    },
    Write {
        written: bool,
    },
    Job {
        result: Value,
    },
}
