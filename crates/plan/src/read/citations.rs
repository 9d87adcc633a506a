//! What a Markdown task says of other tasks and of its spec.

use gatewright_prose::Pattern;
use gatewright_source::Span;

use super::requirement_ids;
use crate::model::{Plan, Spanned, SpecReference};

static DEPENDS: Pattern = Pattern::exact(
    r"(?i)(?:\b|_)(?:depends(?: on)?|blocked by|dependencies|(after|requires))[*:\s]+",
);
static TASK_ID: Pattern =
    Pattern::exact(r"^(?:Tasks? )?(T-?[0-9]+[a-z]?(?:\.[0-9]+)*|[0-9]+(?:\.[0-9]+)*[a-z]?)");
static SEPARATOR: Pattern = Pattern::exact(
    r"^\s*(?:\([^)]*\)\s*)?(?:(-|–|—|〜|～|~|\.\.+|…|to\s|through\s)|,\s*and\s|,|、|，|・|/|&|\+|;|and\s)\s*",
);

/// One id, or the two ends of a range.
pub(crate) struct IdRange {
    pub first: Spanned,
    pub last: Option<Spanned>,
}

/// Reads "A, B and C–D" from `at`, and returns where it stopped.
pub(crate) fn list(text: &str, mut at: usize, end: usize, id: &Pattern) -> (Vec<IdRange>, usize) {
    let mut entries: Vec<IdRange> = Vec::new();
    let mut is_range = false;
    while let Some([Some(whole), Some(name)]) = id.groups(&text[at..end]) {
        at += whole.len();
        if text[at..end].starts_with(|next: char| next.is_ascii_alphanumeric()) {
            break;
        }
        let word = Spanned { text: name.to_owned(), span: Span::new(at - name.len(), at) };
        match entries.last_mut() {
            Some(entry) if is_range => entry.last = Some(word),
            _ => entries.push(IdRange { first: word, last: None }),
        }
        let Some([Some(separator), dash]) = SEPARATOR.groups(&text[at..end]) else { break };
        (at, is_range) = (at + separator.len(), dash.is_some());
    }
    (entries, at)
}

/// Whether `text` does nothing but join two ids.
pub(super) fn is_separator(text: &str) -> bool {
    text.len() < 80 && SEPARATOR.find(text, 0).is_some_and(|found| found.len() == text.len())
}

pub(crate) fn attach(plan: &mut Plan) {
    for index in 0..plan.own_tasks {
        plan.tasks[index].depends_on = dependencies(plan, index);
        plan.tasks[index].references = references(plan, plan.tasks[index].description.span);
    }
}

fn dependencies(plan: &Plan, index: usize) -> Vec<Spanned> {
    let (text, within) = (plan.source.text.as_str(), plan.tasks[index].description.span);
    let mut found = Vec::new();
    for cue in DEPENDS.find_iter(within.of(text)).map(|cue| cue.shifted(within.start())) {
        let is_loose = DEPENDS.groups::<2>(cue.of(text)).is_some_and(|[_, loose]| loose.is_some());
        let is_label = cue.of(text).contains(':') && !is_loose;
        for listed in list(text, cue.end(), within.end(), &TASK_ID).0 {
            let IdRange { first, last } = with_suffix(plan, listed);
            let place = |id: &Spanned| plan.resolve(&id.text).first().copied();
            // In running text a number may be a version or a count. So a doubtful id counts only if it
            // names an earlier task.
            let is_certain = !is_loose
                && (is_label
                    || (first.text.starts_with('T') && plan.tasks[index].id.text.starts_with('T')));
            if !is_certain
                && (place(&first).is_none_or(|other| other >= index)
                    || (is_loose && !first.text.starts_with('T')))
            {
                continue;
            }
            let between = place(&first)
                .zip(last.as_ref().and_then(place))
                .map_or(0..0, |(from, to)| from + 1..to);
            let inner = between.filter(|&other| other != index && !plan.tasks[other].is_unnamed);
            found.extend(inner.map(|other| Spanned {
                text: plan.tasks[other].id.text.clone(),
                span: first.span,
            }));
            found.extend(
                [first]
                    .into_iter()
                    .chain(last.filter(|last| last.text.starts_with('T') || place(last).is_some())),
            );
        }
    }
    found
}

/// `T012-MIN` and `T004-101` are one id each in a plan that has such a task.
fn with_suffix(plan: &Plan, listed: IdRange) -> IdRange {
    let start = listed.first.span.start();
    let rest = &plan.source.text.as_str()[start..];
    let word = rest.split(|it: char| !it.is_ascii_alphanumeric() && it != '-').next().unwrap_or("");
    if word.len() <= listed.first.text.len() || plan.resolve(word).is_empty() {
        return listed;
    }
    let first = Spanned { text: word.to_owned(), span: Span::sized(start, word.len()) };
    IdRange { first, last: None }
}

/// The requirements that the text at `within` cites, with ranges spelt out.
pub(crate) fn references(plan: &Plan, within: Span) -> Vec<SpecReference> {
    let (text, spec) = (plan.source.text.as_str(), plan.specs.first());
    requirement_ids::spell_out(text, spec, (plan.format.cited_ids)(text, within))
        .into_iter()
        .map(SpecReference::by_id)
        .collect()
}
