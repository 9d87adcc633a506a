//! The I/O that a workflow can ask for, and its results. Paths start from the project's top folder.

use std::collections::BTreeMap;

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
    Write(Write),
    Replace {
        files: Vec<Replacement>,
    },
    /// A line for the shell.
    Command(Command<String>),
    Git(Command<Vec<String>>),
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

/// Changes to the files of one folder. Doing it twice is the same as doing it once.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Write {
    pub folder: String,
    /// Nothing is written unless each of these is still as it was read.
    pub unchanged: Vec<Snapshot>,
    /// The files to delete before any is written.
    pub remove: Vec<String>,
    /// Written in order, so if the last file exists, the others are complete.
    pub files: Vec<NewFile>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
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

/// A program that was cut short by a kill is run again, so it must be safe to repeat.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Command<Words> {
    pub words: Words,
    pub folder: String,
    pub input: String,
    pub environment: BTreeMap<String, String>,
    pub timeout_seconds: u64,
}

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
    Finished(Finished),
    Job {
        result: Value,
    },
}
