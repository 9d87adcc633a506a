//! Was the ticked task built? What a task names is looked up in the tree and in git's history.

mod mentions;
mod names;
mod paths;
mod stubs;
mod verdict;
mod words;

use std::sync::OnceLock;

use gatewright_codemap::source_files;
use gatewright_findings::{Findings, Place};
use gatewright_source::history::{History, Unknown};
use gatewright_source::{Span, path};
use schemars::JsonSchema;
use serde::Serialize;

use self::mentions::Mention;
use self::names::Names;
use self::paths::Paths;
use self::verdict::Case;
use crate::Plans;
use crate::model::{Plan, Status, Task};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It is in the tree.
    Found,
    /// Some commit has it, and the tree does not.
    Removed,
    /// It is in no commit and not in the tree, or it is only a stub.
    NoTrace,
    /// It is not in the tree, and git does not have the whole history.
    CannotTell,
    /// The task names no file and no symbol.
    NothingToLookUp,
}

/// A path or a name that was looked for, and what came of it.
#[derive(Debug, Clone)]
pub struct Clue {
    pub text: String,
    pub is_path: bool,
    pub state: State,
    /// The file that has or had it, from the code's folder.
    pub file: Option<String>,
    pub line: Option<usize>,
    /// A commit that had it, if it is gone.
    pub commit: Option<String>,
    /// What its body holds, if it is only a stub.
    pub stub: Option<String>,
}

/// How much a task's missing files show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Absence {
    Paths,
    PathsAndNames,
}

#[derive(Debug)]
pub struct Evidence {
    /// An index of the plan's tasks.
    pub(crate) task: usize,
    pub id: String,
    pub title: String,
    pub place: Place,
    /// If not, it is listed because all of its work is there.
    pub is_ticked: bool,
    pub state: State,
    pub clues: Vec<Clue>,
    /// Why it cannot be told, and the cure.
    pub reason: Option<&'static str>,
    pub(crate) absence: Option<Absence>,
}

/// Which tasks are looked up.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Only those that could be findings: they are ticked, and their files are not in the tree.
    Doubtful,
    Every,
}

const NO_CODE: &str = "this repository holds no code; name the code's folder with `--root`";

/// The code that plans are held against.
struct Code<'a> {
    plans: &'a Plans<'a>,
    /// From the code's folder, sorted.
    files: OnceLock<Vec<String>>,
}

impl Code<'_> {
    fn files(&self) -> &[String] {
        self.files.get_or_init(|| {
            let (tree, root) = (self.plans.tree, self.plans.code_root());
            let (files, _) = source_files(tree, root, &[]);
            files.iter().map(|file| path::relative(file, root)).collect()
        })
    }

    fn history(&self) -> Result<&History, Unknown> {
        self.plans.history()
    }

    /// Why the absence of a thing proves nothing here.
    fn doubt(&self) -> Option<&'static str> {
        match self.history() {
            Err(unknown) => Some(unknown.explanation()),
            Ok(history) => {
                let is_code = |file: &String| !file.starts_with('.') && words::is_code(file);
                (!self.files().iter().chain(history.files.keys()).any(is_code)).then_some(NO_CODE)
            }
        }
    }

    /// Only the start is read of a file that is too large to have been written by hand.
    fn read(&self, file: &str) -> Vec<u8> {
        let real = path::join(self.plans.code_root(), file);
        self.plans.tree.files.read(&real, names::MOST_BYTES).map(|it| it.bytes).unwrap_or_default()
    }
}

/// The evidence for each plan's tasks, in the order of `plans.plans`.
pub fn gather(plans: &Plans<'_>, reach: Reach) -> Vec<Vec<Evidence>> {
    let mut gathered: Vec<Vec<Evidence>> = plans.plans.iter().map(|_| Vec::new()).collect();
    let is_in_git = || path::ancestors(plans.code_root()).any(|it| plans.tree.holds(it, ".git"));
    let has_ticks = || plans.plans.iter().flat_map(Plan::own).any(|it| it.status == Status::Done);
    if reach == Reach::Doubtful && !(has_ticks() && is_in_git()) {
        return gathered;
    }
    let code = Code { plans, files: OnceLock::new() };
    let mentioned: Vec<Vec<Vec<Mention>>> = plans.plans.iter().map(mentions::in_plan).collect();
    let paths = Paths::new(&code, mentioned.iter().flatten().flatten());
    let mut cases = Vec::new();
    for (number, (plan, mentioned)) in plans.plans.iter().zip(&mentioned).enumerate() {
        for (index, (task, mentions)) in plan.own().iter().zip(mentioned).enumerate() {
            let is_wanted = match (task.status, reach) {
                (Status::Done, Reach::Every) => true,
                (Status::Done, Reach::Doubtful) => {
                    verdict::lacks_its_files(mentions, &paths) && code.doubt().is_none()
                }
                (Status::Pending, Reach::Every) => !plan.format.has_standalone_tasks,
                _ => false,
            };
            if is_wanted {
                cases.push((number, Case::new(plan, index, mentions, &paths)));
            }
        }
    }
    cases.retain(|(_, case)| reach == Reach::Every || case.has_no_file());
    let mut names = Names::in_tree(&code, cases.iter().map(|(_, case)| case));
    names.search_history(cases.iter().map(|(_, case)| case));
    for (number, case) in &cases {
        gathered[*number].extend(case.judge(&code, &names));
    }
    gathered
}

/// The evidence for every task of each plan, and the findings that follow from it.
pub fn examine(plans: &Plans<'_>) -> (Vec<Vec<Evidence>>, Findings) {
    let gathered = gather(plans, Reach::Every);
    let findings = plans.plans.iter().zip(&gathered).map(|(plan, evidence)| {
        let mut out = Findings::default();
        crate::rules::phantom_done::report(plan, evidence, &mut out);
        stubs::report(plan, evidence, &mut out);
        crate::rules::settle(plan, out)
    });
    let findings = findings.fold(Findings::default(), Findings::merged);
    (gathered, findings)
}

/// Where a task writes `text`, or else its title.
pub(crate) fn place_of(plan: &Plan, task: &Task, text: &str) -> Place {
    let source = plan.source.text.as_str();
    let listed = task.files.iter().find(|file| file.path.span.of(source) == text);
    let start =
        task.title.span.start().min(task.description.span.start().max(task.id.span.start()));
    // In JSON the text has escapes and the keys between its parts.
    let within = Span::new(start, source.len().min(start + 2 * task.description.text.len() + 600));
    let searched = || {
        let at = within.of(source).find(text)?;
        Some(Span::sized(source.floor_char_boundary(start) + at, text.len()))
    };
    plan.at(listed.map(|file| file.path.span).or_else(searched).unwrap_or(task.title.span))
}
