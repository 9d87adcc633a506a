//! A feature's files that are still their templates, and requirements that still ask a question.

use gatewright_findings::{Place, Severity};
use gatewright_prose::Pattern;
use gatewright_source::files::{INPUT_LIMIT, read_text};
use gatewright_source::text::lines;
use gatewright_source::{Span, path};

use crate::brief::documents::Nearby;
use crate::load::{Loader, Source};
use crate::model::Plan;
use crate::rules::unfilled::RULE;

/// A template leaves a place to fill as words in brackets at the end of a line.
static SLOT: Pattern = Pattern::exact(r"(?:^|[\s*:]|：)\[[^\[\]]{4,}\]\s*$");
const FEWEST_SLOTS: usize = 3;
const QUESTION: &str = "[NEEDS CLARIFICATION";

pub(super) fn inspect(loader: &Loader<'_>, plan: &mut Plan) {
    let folder = path::parent(&plan.source.path).to_owned();
    let text_of = |file: &str| read_text(loader.tree.files, file, INPUT_LIMIT).ok();
    // Nearly every design is filled in, and is then not worth parsing.
    let design = (loader.file_at(&path::join(&folder, "plan.md")))
        .filter(|file| text_of(file).is_none_or(|it| slots(it.as_str()).len() >= FEWEST_SLOTS))
        .and_then(|file| loader.companion(&file));
    let spec = plan.specs.first().map(|spec| spec.source.clone());
    let mut is_spec_blank = false;
    for (kind, source) in [("spec", spec), ("plan", design), ("tasks", Some(plan.source.clone()))] {
        let Some(source) = source else { continue };
        let template = || {
            let name = format!(".specify/templates/{kind}-template.md");
            Some(
                text_of(Nearby::of(loader.tree, &folder).above(&[&name]).first()?)?.as_str().into(),
            )
        };
        if let Some(slots) = unfilled(&source, template) {
            let (name, count) = (path::name(&source.path), slots.len());
            let message =
                format!("`{name}` is still the template, with {count} places left to fill");
            let place = Place { path: source.path.clone(), span: slots[0] };
            plan.noticed.report(&RULE, place, message).cause("template");
            is_spec_blank |= kind == "spec";
        }
    }
    if !is_spec_blank {
        open_questions(plan);
    }
}

fn slots(text: &str) -> Vec<Span> {
    let is_slot = |line: &&str| line.trim_end().ends_with(']') && SLOT.is_match(line);
    let all = lines(text, Span::new(0, text.len()));
    all.filter(|line| is_slot(&line.of(text))).map(|line| line.trimmed(text)).collect()
}

/// The slots of a file that is still a template. People put real values in brackets too, so there must be
/// a sign of the template: its title, its own lines, or its hints.
fn unfilled(source: &Source, template: impl Fn() -> Option<String>) -> Option<Vec<Span>> {
    let text = source.text.as_str();
    let mut slots = slots(text);
    slots.retain(|line| is_prose(source, line.end() - 1));
    if slots.len() < FEWEST_SLOTS {
        return None;
    }
    let template = template().unwrap_or_default();
    let is_templates = |line: &&Span| {
        let slot = line.of(text).rsplit('[').next().unwrap_or("");
        slot.contains("e.g.") || slot.contains(" or NEEDS") || template.contains(line.of(text))
    };
    let has_blank_title = slots[0].of(text).starts_with("# ") && {
        let name = slots[0].of(text).rsplit('[').next().unwrap_or("");
        !name.contains(|letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit())
    };
    let is_template =
        has_blank_title || slots.iter().filter(is_templates).nth(FEWEST_SLOTS - 1).is_some();
    is_template.then_some(slots)
}

fn is_prose(source: &Source, at: usize) -> bool {
    let markdown = &source.markdown;
    markdown.code_block_at(at).is_none()
        && markdown.code_span_at(at).is_none()
        && markdown.comment_at(at).is_none()
}

/// Only a requirement's own line counts, since the template's instructions name the mark too.
fn open_questions(plan: &mut Plan) {
    let Some(spec) = plan.specs.first() else { return };
    let is_under_way = plan.tasks.iter().any(|task| task.is_open());
    for requirement in spec.requirements.iter().filter(|requirement| requirement.needs_task) {
        let mark = requirement.span.of(spec.source.text.as_str()).find(QUESTION);
        let mark = mark.filter(|at| is_prose(&spec.source, requirement.span.start() + at));
        let Some((id, _)) = requirement.id.as_deref().zip(mark) else { continue };
        let message = format!("{id} still needs clarification, though its tasks are written");
        (plan.noticed.report(&RULE, spec.at(requirement.span), message))
            .severity(if is_under_way { Severity::Medium } else { Severity::Low })
            .help("Answer the question in the spec, and see that the tasks agree.");
    }
}
