//! What is there in name only, in the languages that the code map reads.

use gatewright_codemap::inspect::Inspector;
use gatewright_codemap::{Kind, Language, SourceFile, Symbol};
use gatewright_findings::{Findings, Severity};
use gatewright_prose::phrases::has_any;
use gatewright_source::text::shorten;
use gatewright_source::{Text, path};

use super::{Evidence, place_of};
use crate::model::{Plan, Task};
use crate::rules::About;

/// Whether a stub is all that the task asks for.
pub(super) fn are_wanted(task: &Task) -> bool {
    const WORDS: &[&str] = &[
        "stub*",
        "skeleton*",
        "scaffold*",
        "placeholder*",
        "empty",
        "no-op",
        "noop",
        "abstract",
        "interfa*",
        "protocol*",
        "base class",
        "structure",
        "marker",
    ];
    has_any(&task.description.text.to_lowercase(), WORDS)
        || has_any(&task.title.text.to_lowercase(), WORDS)
}

/// The line and the body of the stub that `name`, or else the whole file, is.
pub(super) fn find(file: &str, bytes: &[u8], name: Option<&str>) -> Option<(usize, String)> {
    let text = Text::decode(bytes);
    let language = Language::of(file, text.as_str())?;
    if name.is_none() && text.as_str().trim().is_empty() {
        return (!path::stem(file).starts_with("__")).then(|| (1, "nothing in it".into()));
    }
    if !may_hold_stub(text.as_str()) {
        return None;
    }
    let tree = language.parse(text.as_str())?;
    let source = SourceFile::of_tree(file.into(), language, text.as_str().into(), Some(&tree));
    let is_named = |symbol: &Symbol| name.is_none_or(|name| source.name(symbol) == name);
    let is_meant = |symbol: &&Symbol| match symbol.kind.is_callable() {
        true if ["__init__", "constructor", "new"].contains(&source.name(symbol)) => false,
        true => is_named(symbol) || source.parent(symbol).is_some_and(is_named),
        false => false,
    };
    let mut meant: Vec<&Symbol> = source.symbols.iter().filter(is_meant).collect();
    let has_content = |symbol: &Symbol| match symbol.kind {
        Kind::Field => is_named(symbol) || source.parent(symbol).is_some_and(is_named),
        kind => matches!(kind, Kind::Constant | Kind::Type | Kind::Interface) && is_named(symbol),
    };
    if meant.is_empty() {
        meant.extend(source.symbols.iter().filter(|it| it.kind == Kind::Class && is_named(it)));
    }
    let inspector = Inspector::with_tree(&source, tree);
    let bodies: Vec<String> = meant.iter().map(|it| inspector.stub(it)).collect::<Option<_>>()?;
    let body = bodies.into_iter().next()?;
    // A type with fields and an empty marker method is whole.
    let is_whole = !body.starts_with('`') && source.symbols.iter().any(has_content);
    (!is_whole).then_some((meant[0].line as usize, body))
}

/// Parsing costs far more than this look for what each kind of stub must have.
fn may_hold_stub(text: &str) -> bool {
    let lower = text.to_lowercase();
    let has_empty_body =
        || text.split('{').skip(1).any(|rest| rest.trim_start().starts_with(['}', '/', ':']));
    [
        "implement",
        "todo",
        "fixme",
        "unsupportedop",
        "placeholder",
        "for now",
        "pass",
        "...",
        "\"\"\"",
    ]
    .iter()
    .any(|mark| lower.contains(mark))
        || has_empty_body()
}

pub(super) fn report(plan: &Plan, evidence: &[Evidence], out: &mut Findings) {
    // A contract has its own finding for a stub.
    for own in evidence.iter().filter(|own| own.is_ticked && !plan.format.has_standalone_tasks) {
        let task = &plan.tasks[own.task];
        let stub = own.clues.iter().find_map(|clue| Some((clue, clue.stub.as_ref()?)));
        let Some((clue, body)) = stub.filter(|_| own.state == super::State::NoTrace) else {
            continue;
        };
        let message = format!(
            "task {} is ticked, but `{}` is a stub: {}:{} has {body}",
            task.name(),
            shorten(&clue.text, 120),
            clue.file.as_deref().unwrap_or(""),
            clue.line.unwrap_or(1),
        );
        let place = place_of(plan, task, &clue.text);
        out.report(&crate::verify::rules::STUB, place, message)
            .severity(Severity::Medium)
            .about([task])
            .cause(&clue.text);
    }
}
