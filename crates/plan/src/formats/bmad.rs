//! BMAD: a story, or the newer spec, under `implementation-artifacts`. It is its own spec, since
//! its tasks cite its acceptance criteria.

mod criteria;
mod file_list;
mod tasks;

use std::sync::Arc;

use gatewright_prose::Pattern;
use gatewright_source::{Span, path, sections};

use super::{Fit, Format, PLAIN};
use crate::load::{Loader, Source, first_line};
use crate::model::{Plan, Spanned};
use crate::read::checklist::groups;
use crate::read::commands::{self, Outcome};
use crate::read::{headed, steps};

pub(crate) static FORMAT: Format = Format {
    name: "bmad",
    title: "BMAD",
    place: |_, file| {
        let homes = ["/implementation-artifacts/", "/sprint-artifacts/", "/docs/stories/"];
        Fit::Likely.when(path::is_markdown(file) && homes.iter().any(|home| file.contains(home)))
    },
    // Retrospectives and reviews are kept there too.
    confirms: |file, text| {
        is_one(text) || (text.trim().is_empty() && STORY_FILE.is_match(path::name(file)))
    },
    likeness: |_, file, text| {
        let is_named_so = STORY.is_match(text) || text.contains("\n## Tasks & Acceptance");
        Fit::Certain.when(path::is_markdown(file) && is_named_so && is_one(text))
    },
    read: |source| vec![read(source)],
    read_spec: criteria::as_spec,
    inspect,
    expects_citation: |id| id.starts_with(criteria::PREFIX),
    documents: |nearby| {
        let planning = ["planning-artifacts/architecture.md", "planning-artifacts/prd.md"];
        [nearby.above(&["project-context.md"]), nearby.above(&planning)]
    },
    ..PLAIN
};

static STORY_FILE: Pattern = Pattern::exact(r"^[0-9]+[-.][0-9]+");
static STORY: Pattern = Pattern::exact(r"(?m)^# \W*(?i:Story)[ :]+[\w.-]*[0-9]");
static HAS_TASKS: Pattern =
    Pattern::exact(r"(?mi)^#{2,4} \W*(?:[0-9.]+ )?(?:Implementation )?Tasks\b");
static HAS_CRITERIA: Pattern =
    Pattern::exact(r"(?mi)^(?:#{2,4} \W*(?:[0-9.]+ )?|\*\*)Acceptance Criteria\W*$");
/// On one line, in front matter, or below a heading of its own.
static STATUS: Pattern =
    Pattern::exact(r"(?mi)^(?:[-> *]*status\**:|#+ status:?)[^A-Za-z]*([A-Za-z][A-Za-z -]*)");
/// The sections that every task's brief needs.
static NOTES: Pattern = Pattern::exact(
    r"(?i)^\W*(?:(?:User )?Story$|Intent|Overview|Boundaries|I/O|Code Map|(?:Dev|Design) Notes|Context for Dev)",
);
static VERIFICATION: Pattern =
    Pattern::exact(r"^\s*[-*]\s+`([^`]+)`\s*(?:--|—|–|-)\s*(?i:expected):\s*(.*)");

fn is_one(text: &str) -> bool {
    let (has_tasks, has_criteria) = (HAS_TASKS.is_match(text), HAS_CRITERIA.is_match(text));
    match STORY.is_match(text) {
        true => has_tasks || has_criteria || text.contains("(AC:"),
        false => has_tasks && has_criteria && STATUS.is_match(text),
    }
}

/// The outermost sections whose headings match, each without its heading.
fn sections_titled(source: &Source, title: &Pattern) -> Vec<Span> {
    let headings = &source.markdown.headings;
    let all = headings.iter().zip(sections::spans(headings, source.text.as_str().len()));
    let titled = all.filter(|(heading, _)| heading.level > 1 && title.is_match(&heading.text));
    let mut found: Vec<Span> =
        titled.map(|(heading, whole)| Span::new(heading.span.end(), whole.end())).collect();
    found.dedup_by(|inner, outer| outer.covers(*inner));
    found
}

fn read(source: Arc<Source>) -> Plan {
    static VERIFY: Pattern = Pattern::exact(r"^Verification$");
    let (mut plan, text) = (Plan::new(source.clone(), &FORMAT), source.text.as_str());
    plan.is_archived = path::name(path::parent(&source.path)).contains("archive");
    let mut tasks = tasks::read(&source);
    let verification = sections_titled(&source, &VERIFY);
    let commands = verification.iter().flat_map(|&section| steps::prose_lines(&source, section));
    let commands = commands.filter_map(|line| {
        let [_, Some(command), Some(expected)] = VERIFICATION.groups(line.of(text))? else {
            return None;
        };
        let said = Spanned { text: format!("`{command}`: {expected}"), span: line.trimmed(text) };
        Some(commands::criterion(said, command.into(), Outcome::of(expected) == Outcome::Passes))
    });
    // They hold once the whole change is made.
    if let Some(last) = tasks.last_mut() {
        last.criteria.extend(commands);
    }
    if let Some([Some(whole), Some(status)]) = STATUS.groups(text)
        && says_done(status)
    {
        let at = STATUS.find(text, 0).map_or(0, Span::start) + whole.len() - status.len();
        plan.called_done = Some((Span::sized(at, status.trim_end().len()), "its status"));
    }
    plan.file_list = file_list::read(&source);
    plan.context = sections_titled(&source, &NOTES);
    headed::set_in_order(&mut plan, tasks);
    groups::assign(&mut plan);
    plan
}

fn says_done(status: &str) -> bool {
    let word = status.split(' ').next().unwrap_or("").to_ascii_lowercase();
    ["done", "complete", "completed"].contains(&word.as_str())
}

fn inspect(loader: &Loader<'_>, plan: &mut Plan) {
    criteria::attach(plan);
    let sprint = || {
        let names = ["sprint-status.yaml", "../sprint-status.yaml"];
        names.iter().find_map(|name| loader.text_beside(plan, name))
    };
    let key = format!("{}:", path::stem(&plan.source.path));
    // Agents edit this file by line, and often leave it no valid YAML.
    let is_done = |line: &str| {
        let status = line.trim_start().strip_prefix(&key);
        status.is_some_and(|status| says_done(status.replace(['"', '\'', '#'], " ").trim()))
    };
    if plan.called_done.is_none() && sprint().is_some_and(|it| it.as_str().lines().any(is_done)) {
        plan.called_done = Some((first_line(&plan.source), "`sprint-status.yaml`"));
    }
}
