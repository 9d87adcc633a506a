//! The code as it was before the work, and what differs from it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use gatewright_codemap::{CodeMap, SourceFile, SymbolId};
use gatewright_source::files::{Files, INPUT_LIMIT, Kind as Entry};
use gatewright_source::revision::Revision;
use gatewright_source::{Text, path};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::ours;
use crate::glob::PlanPath;
use crate::model::{Plan, Status};
use crate::{Plans, Source, words};

pub(super) struct Base<'a> {
    /// As the user or the plan gave it.
    pub name: String,
    plans: &'a Plans<'a>,
    files: Revision<'a>,
    parsed: RefCell<FxHashMap<usize, Option<Rc<SourceFile>>>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Difference {
    New,
    Changed,
    Same,
    /// With the reason.
    Unknown(&'static str),
}

/// The words of a file that the map cannot parse, without the lines that are only a comment.
fn substance(file: &str, text: &str) -> Vec<String> {
    let comment = match path::extension(file) {
        "yaml" | "yml" | "toml" | "ini" | "cfg" | "rb" | "ex" => Some("#"),
        "sql" => Some("--"),
        extension => (extension == "prisma" || words::is_source_file(file)).then_some("//"),
    };
    let lines = text.lines().filter(|line| {
        !line.trim().is_empty() && comment.is_none_or(|mark| !line.trim_start().starts_with(mark))
    });
    match path::has_extension(file, &["yaml", "yml"]) {
        true => lines.map(|line| line.trim_end().to_owned()).collect(),
        false => lines.flat_map(str::split_whitespace).map(str::to_owned).collect(),
    }
}

impl<'a> Base<'a> {
    /// An error says why there is nothing to compare with.
    pub fn open(plans: &'a Plans<'a>, name: &str) -> Result<Self, String> {
        let present = plans.tree.files;
        let top = path::ancestors(plans.code_root())
            .find(|folder| present.real(&path::join(folder, ".git")).is_ok())
            .ok_or("the code is in no git repository")?;
        let files = Revision::open(present, top, name).map_err(|error| error.cause)?;
        Ok(Self { name: name.into(), plans, files, parsed: RefCell::default() })
    }

    /// A commit's id is cut to a length that people can read.
    pub fn label(&self) -> &str {
        let is_id = self.name.len() >= 40 && self.name.bytes().all(|sign| sign.is_ascii_hexdigit());
        if is_id { &self.name[..12] } else { &self.name }
    }

    /// The bytes of a real path, or else what follows from not having them.
    fn bytes(&self, real: &str) -> Result<Vec<u8>, Difference> {
        if !self.files.is_versioned(real) {
            return Err(Difference::Unknown("this repository does not hold its history"));
        }
        match self.files.real(real) {
            Ok((file, Entry::File)) => (self.files.read(&file, INPUT_LIMIT))
                .map(|content| content.bytes)
                .map_err(|_| Difference::Unknown("git does not hold its earlier version")),
            Ok(_) => Err(Difference::Unknown("it is a folder")),
            Err(_) => Err(Difference::New),
        }
    }

    fn earlier_bytes(&self, file: &str) -> Result<Vec<u8>, Difference> {
        self.bytes(&self.plans.absolute(&PlanPath::new(file)))
    }

    /// The earlier version of a file of the map.
    fn earlier(&self, at: usize) -> Result<Rc<SourceFile>, Difference> {
        let now = &self.plans.map().files[at];
        let parse = || {
            let text = Text::decode(&self.earlier_bytes(&now.path).ok()?).as_str().to_owned();
            Some(Rc::new(SourceFile::read(now.path.clone(), now.language, text)))
        };
        let known = self.parsed.borrow_mut().entry(at).or_insert_with(parse).clone();
        known.ok_or_else(|| self.earlier_bytes(&now.path).err().unwrap_or(Difference::New))
    }

    fn compare(&self, at: usize, is_same: impl Fn(&SourceFile, &SourceFile) -> bool) -> Difference {
        match self.earlier(at) {
            Ok(old) if is_same(&old, &self.plans.map().files[at]) => Difference::Same,
            Ok(_) => Difference::Changed,
            Err(difference) => difference,
        }
    }

    pub fn of_file(&self, file: &str) -> Difference {
        if let Some(at) = self.plans.map().file(file) {
            return self.compare(at, |old, new| old.shape() == new.shape());
        }
        let old = match self.earlier_bytes(file) {
            Ok(bytes) => bytes,
            Err(difference) => return difference,
        };
        let real = self.plans.existing(&PlanPath::new(file));
        let Some(new) = real.and_then(|real| self.plans.tree.files.read(&real, INPUT_LIMIT).ok())
        else {
            return Difference::Changed;
        };
        let [before, after] = [&old, &new.bytes].map(|bytes| Text::decode(bytes));
        let is_same = match before.flaw.or(after.flaw) {
            _ if new.size > INPUT_LIMIT => return Difference::Unknown("it is too large"),
            Some(_) => old == new.bytes,
            None => substance(file, before.as_str()) == substance(file, after.as_str()),
        };
        if is_same { Difference::Same } else { Difference::Changed }
    }

    /// Whether a source file differs in anything but its inline tests.
    pub fn has_other_code(&self, file: &str) -> bool {
        let difference = self.plans.map().file(file).map_or_else(
            || self.of_file(file),
            |at| {
                self.compare(at, |old, new| old.shape_without_tests() == new.shape_without_tests())
            },
        );
        matches!(difference, Difference::New | Difference::Changed)
    }

    pub fn is_new(&self, id: SymbolId) -> bool {
        let map = self.plans.map();
        match self.earlier(id.file()) {
            Ok(old) => !(old.symbols.iter()).any(|symbol| {
                old.name(symbol) == map.name(id) && old.full_name(symbol) == map.full_name(id)
            }),
            Err(difference) => difference == Difference::New,
        }
    }

    /// A type's methods may stand in other files than the type.
    pub fn of_symbol(&self, map: &CodeMap, id: SymbolId) -> Difference {
        let of_part = |part: SymbolId| {
            let name = map.full_name(part);
            self.compare(part.file(), |old, new| old.shape_of(&name) == new.shape_of(&name))
        };
        let mut apart = (map.family(id).into_iter())
            .filter(|kin| kin.file() != id.file() && map.name(*kin) == map.name(id));
        if self.is_new(id) {
            return Difference::New;
        }
        match of_part(id) {
            Difference::Same if apart.any(|part| of_part(part) != Difference::Same) => {
                Difference::Changed
            }
            difference => difference,
        }
    }

    /// The ids of the tasks that the plan had already ticked.
    pub fn finished_tasks(&self, plan: &Plan) -> FxHashSet<String> {
        let Ok(bytes) = self.bytes(&plan.source.path) else { return FxHashSet::default() };
        let earlier = ours::read(Arc::new(Source::parse(&plan.source.path, bytes, false)));
        let done = earlier.tasks.into_iter().filter(|task| task.status == Status::Done);
        done.map(|task| task.id.text).collect()
    }
}
