//! Each plan format is one module under `formats/`. Other code asks a plan's [`Format`] what it can
//! express, and never which format it is.

mod bmad;
mod gsd;
mod kiro;
mod openspec;
pub(crate) mod ours;
mod spec_kit;
mod superpowers;
mod task_master;

use std::borrow::Cow;
use std::sync::Arc;

use gatewright_source::tree::Tree;
use gatewright_source::{Error, Span};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::brief::documents::Nearby;
use crate::load::{Loader, Source};
use crate::model::Plan;
use crate::read::citations::{self, IdRange};
use crate::spec::Spec;

pub static FORMATS: [&Format; 8] = [
    &ours::FORMAT,
    &spec_kit::FORMAT,
    &kiro::FORMAT,
    &openspec::FORMAT,
    &task_master::FORMAT,
    &superpowers::FORMAT,
    &gsd::FORMAT,
    &bmad::FORMAT,
];

#[derive(Debug)]
pub struct Format {
    /// Its name in JSON, which never changes.
    name: &'static str,
    /// Its name in messages.
    pub title: &'static str,
    /// Whether its plans are kept at this path. Every file of a project is asked, so this must be quick.
    pub(crate) place: fn(&Tree<'_>, &str) -> Fit,
    /// Whether the file found there, with this text, is really a plan.
    pub(crate) confirms: fn(&str, &str) -> bool,
    /// Whether a file that the user calls a plan, with this text, looks like one of its own.
    pub(crate) likeness: fn(&Tree<'_>, &str, &str) -> Fit,
    /// At least one plan. What cannot be read becomes a fault, and a task's `done_mark` says how it is ticked.
    pub(crate) read: fn(Arc<Source>) -> Vec<Plan>,
    /// The first of these that lies beside a plan is its spec.
    pub(crate) spec_files: &'static [&'static str],
    /// Reads a spec, which gets this label.
    pub(crate) read_spec: fn(&'static str, Arc<Source>) -> Spec,
    /// Set if the plans of one folder are a phase. It makes one plan of them, with a task for each.
    pub(crate) join: Option<Join>,
    /// Reads what needs the spec and the earlier phases, once they are loaded.
    pub(crate) link: fn(&mut Plan),
    /// Looks into the tool's other files, which may say that the plan is done. What is wrong there is added
    /// to what the plan has `noticed`.
    pub(crate) inspect: fn(&Loader<'_>, &mut Plan),
    /// The requirement ids that a part of a Markdown plan cites.
    pub(crate) cited_ids: fn(&str, Span) -> Vec<IdRange>,
    /// Whether tasks are expected to cite the requirement with this id.
    pub(crate) expects_citation: fn(&str) -> bool,
    /// The documents that a brief quotes, and those that it only names.
    pub(crate) documents: fn(&Nearby<'_>) -> [Vec<String>; 2],
    /// The passages of the spec that a task's brief needs besides those that the task cites.
    pub(crate) background: fn(&Plan, usize) -> Vec<Passage<'_>>,
    /// Whether the tool lets the plan at this path describe its work without a list of tasks.
    pub(crate) may_be_prose: fn(&str) -> bool,
    /// Set if one file can hold several plans.
    pub tags: Option<Tags>,

    /// It has a contract, which `verify` checks.
    pub has_contract: bool,
    /// Each task is written for an agent that sees nothing else: it is small, exact, and changes code.
    pub has_standalone_tasks: bool,
    /// A task lists every task that it needs, in earlier phases too.
    pub(crate) lists_dependencies: bool,
    /// The tool starts a task only when all that it or its parent depends on is done.
    pub(crate) enforces_dependencies: bool,
    pub(crate) files: Files,
    pub(crate) cites: Cites,
}

type Join = fn(&str, &[&Plan]) -> Plan;
pub(crate) type Passage<'p> = (&'p Source, Span);

#[derive(Debug)]
pub struct Tags {
    pub default: &'static str,
    /// The tag that the tool has chosen for the plan at this path, if any.
    pub current: fn(&Tree<'_>, &str) -> Result<Option<String>, Error>,
}

/// How we know which files a task writes.
#[derive(Debug, PartialEq)]
pub(crate) enum Files {
    Listed,
    /// By custom the task's own sentence names them.
    InProse,
    /// The description may happen to name some.
    Guessed,
}

/// How often tasks cite the requirements that they build.
#[derive(Debug, PartialEq)]
pub(crate) enum Cites {
    /// Every task gives the section, and quotes the requirement.
    Always,
    Usually,
    Rarely,
}

/// When several formats could own a file, the best fit wins, and then the first in [`FORMATS`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    No,
    LastResort,
    Possible,
    Likely,
    Certain,
}

impl Fit {
    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::No }
    }
}

/// A format that expresses the least. Each module overrides what differs.
const PLAIN: Format = Format {
    name: "",
    title: "",
    place: |_, _| Fit::No,
    confirms: |_, _| true,
    likeness: |_, _, _| Fit::No,
    read: |_| Vec::new(),
    spec_files: &[],
    read_spec: Spec::read,
    join: None,
    link: |_| {},
    inspect: |_, _| {},
    cited_ids: |_, _| Vec::new(),
    expects_citation: |id| id.starts_with(|it: char| it.is_ascii_digit()) || id.starts_with("FR-"),
    documents: |_| Default::default(),
    background: |_, _| Vec::new(),
    may_be_prose: |_| false,
    tags: None,
    has_contract: false,
    has_standalone_tasks: false,
    lists_dependencies: false,
    enforces_dependencies: false,
    files: Files::InProse,
    cites: Cites::Usually,
};

/// The base of the formats that [`crate::read::checklist`] reads.
const CHECKLIST: Format = Format { link: citations::attach, ..PLAIN };

impl Format {
    pub(crate) fn best(fit: impl Fn(&Self) -> Fit) -> Option<&'static Self> {
        let fits = FORMATS.iter().rev().map(|&format| (fit(format), format));
        fits.filter(|(fit, _)| *fit > Fit::No).max_by_key(|(fit, _)| *fit).map(|(_, format)| format)
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().copied().find(|format| format.name == name)
    }

    /// Stands in for the format of a run that the first release began, which did not record it.
    pub fn of_old_run(has_contract: bool) -> &'static Self {
        if has_contract { &ours::FORMAT } else { &PLAIN }
    }

    /// Each task lists all the files that it writes, so the list can be enforced.
    pub fn lists_files(&self) -> bool {
        self.files == Files::Listed
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for &'static Format {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Format::named(&name)
            .ok_or_else(|| de::Error::custom(format!("unknown plan format `{name}`")))
    }
}

impl JsonSchema for Format {
    fn schema_name() -> Cow<'static, str> {
        "Format".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "enum": FORMATS})
    }
}
