//! What a Markdown task says of other tasks and of its spec.

use gatewright_prose::Pattern;
use gatewright_source::Span;

use crate::model::{Plan, ReferenceSpans, Spanned, SpecReference};
use crate::spec::Spec;

static DEPENDS: Pattern = Pattern::exact(
    r"(?i)(?:\b|_)(?:depends(?: on)?|blocked by|dependencies|(after|requires))[*:\s]+",
);
static TASK_ID: Pattern =
    Pattern::exact(r"^(?:Tasks? )?(T-?[0-9]+[a-z]?(?:\.[0-9]+)*|[0-9]+(?:\.[0-9]+)*[a-z]?)");
static SEPARATOR: Pattern = Pattern::exact(
    r"^\s*(?:\([^)]*\)\s*)?(?:(-|–|—|〜|~|\.\.+|…|to\s|through\s)|,\s*and\s|,|、|/|&|\+|;|and\s)\s*",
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
        for IdRange { first, last } in list(text, cue.end(), within.end(), &TASK_ID).0 {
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

/// The requirements that the text at `within` cites, with ranges spelt out.
pub(crate) fn references(plan: &Plan, within: Span) -> Vec<SpecReference> {
    let (text, spec) = (plan.source.text.as_str(), plan.specs.first());
    let mut ids: Vec<Spanned> = Vec::new();
    for IdRange { first, last } in (plan.format.cited_ids)(text, within) {
        ids.push(first.clone());
        ids.extend(
            spec.zip(last.as_ref())
                .into_iter()
                .flat_map(|(spec, last)| between(spec, &first, last)),
        );
        ids.extend(last.map(|last| completed(&first, last)));
    }
    ids.into_iter()
        .map(|id| SpecReference {
            spec: "product".into(),
            spans: ReferenceSpans { id: id.span, ..ReferenceSpans::default() },
            id: Some(id.text),
            ..SpecReference::default()
        })
        .collect()
}

/// The end of "2.1-4" is 2.4.
fn completed(first: &Spanned, last: Spanned) -> Spanned {
    match first.text.rsplit_once('.') {
        Some((group, _)) if !last.text.contains('.') => {
            Spanned { text: format!("{group}.{}", last.text), ..last }
        }
        _ => last,
    }
}

fn between(spec: &Spec, first: &Spanned, last: &Spanned) -> Vec<Spanned> {
    let Some(from) = spec.find(&first.text) else { return Vec::new() };
    let depth = first.text.matches('.').count();
    let number = |id: &str| {
        id.split(|character: char| !character.is_ascii_digit())
            .filter_map(|part| part.parse().ok())
            .collect::<Vec<u64>>()
    };
    let kind = |id: &str| {
        id.chars().take_while(|character| !character.is_ascii_digit()).collect::<String>()
    };
    let own_kind = kind(spec.requirements[from].id.as_deref().unwrap_or(""));
    let range = number(&first.text)..number(&completed(first, last.clone()).text);
    let ids = spec
        .requirements
        .iter()
        .enumerate()
        .filter(|&(index, _)| index != from)
        .filter_map(|(_, requirement)| requirement.id.as_deref());
    let inside = ids.filter(|id| {
        kind(id) == own_kind && id.matches('.').count() == depth && range.contains(&number(id))
    });
    inside.map(|id| Spanned { text: id.to_owned(), span: first.span }).collect()
}
