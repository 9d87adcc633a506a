//! A story's acceptance criteria, and the tasks' citations of them, such as `(AC: 1, 3-5)`.

use std::sync::Arc;

use gatewright_prose::Pattern;
use gatewright_source::Span;

use super::sections_titled;
use crate::coverage::Coverage;
use crate::load::Source;
use crate::model::{Plan, Spanned, SpecReference, Task};
use crate::read::citations::{IdRange, list};
use crate::read::steps::prose_lines;
use crate::spec::Spec;

pub(super) const PREFIX: &str = "AC-";

static TITLE: Pattern = Pattern::exact(r"(?i)^\W*(?:[0-9.]+ )?(?:Acceptance Criteria|验收标准)");
static LABELLED: Pattern = Pattern::exact(
    r"^(?:#+\s+|[-*+]\s+(?:\[.\]\s+)?|[0-9]+[.)]\s+|\|\s*)?[*\[]*AC[\s#-]*([0-9]+(?:\.[0-9]+)*[a-z]?)\b",
);
static NUMBERED: Pattern = Pattern::exact(r"^(?:#+\s+|\*\*)?([0-9]+[a-z]?)[.)](?:\*\*)?\s");
static CITATION: Pattern =
    Pattern::exact(r"\bACs?(?:[\s:#*-]|：)*(?:[0-9]|ACs?\b|AC[0-9]|(?i:all)\b)|(?i:\ball ACs?\b)");
static ID: Pattern = Pattern::exact(r"^(?:ACs?(?:[\s:#*-]|：)*)*#?([0-9]+(?:\.[0-9]+)*[a-z]?)");
static OTHER_STORY: Pattern =
    Pattern::exact(r"(?i)\b(?:story|epic)[\s-]*[0-9][\w.-]*(?:'s)?[\s,]*$");
static OF_OTHER_STORY: Pattern = Pattern::exact(r"(?i)^\s*(?:of|in|from)\s+(?:story|epic)");

pub(super) fn section(source: &Source) -> Option<Span> {
    const LABEL: &str = "\n**Acceptance Criteria:**";
    let text = source.text.as_str();
    sections_titled(source, &TITLE).first().copied().or_else(|| {
        let start = text.find(LABEL)? + LABEL.len();
        let next = source.markdown.headings.iter().find(|heading| heading.span.start() > start);
        Some(Span::new(start, next.map_or(text.len(), |heading| heading.span.start())))
    })
}

/// The criteria that are labelled `AC1`, or else the numbered items.
pub(super) fn as_spec(label: &'static str, source: Arc<Source>) -> Spec {
    let text = source.text.as_str();
    let section = section(&source).unwrap_or_default();
    let starts = |pattern: &Pattern| -> Vec<(String, Span)> {
        let start = |line: Span| {
            let [_, number] = pattern.groups(line.of(text))?;
            Some((format!("{PREFIX}{}", number?), line))
        };
        prose_lines(&source, section).filter_map(start).collect()
    };
    let (labelled, mut numbered) = (starts(&LABELLED), starts(&NUMBERED));
    // A list that starts again is numbered in a way that no task can cite.
    let mut seen = rustc_hash::FxHashSet::default();
    if !numbered.iter().all(|(id, _)| seen.insert(id.clone())) {
        numbered.clear();
    }
    // Only some items of a numbered list may have a label.
    let is_numbered = |(_, line): &(String, Span)| NUMBERED.is_match(line.of(text));
    let has_few_labels = labelled.len() < numbered.len() && labelled.iter().all(is_numbered);
    let starts = if has_few_labels { numbered } else { labelled };
    let ends = starts.iter().skip(1).map(|(_, next)| next.start()).chain([section.end()]);
    let items = starts
        .iter()
        .zip(ends)
        .map(|((id, line), end)| (id.clone(), *line, Span::new(line.start(), end).trimmed(text)));
    Spec::of_items(label, source.clone(), items.collect())
}

/// A task's own lines, and the heading that it stands under.
fn citing_text(source: &Source, task: &Task) -> [Span; 2] {
    let heading = source.markdown.headings_above(task.id.span.start()).next();
    [heading.map(|heading| heading.span).unwrap_or_default(), task.description.span]
}

/// Makes the story its own spec. What no task cites goes into every brief, so that some agent sees it.
pub(super) fn attach(plan: &mut Plan) {
    let spec = as_spec("product", plan.source.clone());
    if spec.requirements.is_empty() {
        plan.context.extend(section(&plan.source));
    } else {
        plan.tasks.iter_mut().for_each(|task| task.references = cited_by(&spec, task));
        plan.specs.insert(0, spec);
        let spec = &plan.specs[0];
        let criteria = spec.requirements.iter().zip(Coverage::of(plan, spec, &[]).is_cited);
        let uncited = criteria.filter(|(_, is_cited)| !is_cited);
        plan.context.extend(uncited.map(|(criterion, _)| criterion.whole));
    }
    plan.context.sort();
}

fn cited_by(spec: &Spec, task: &Task) -> Vec<SpecReference> {
    let (source, text) = (&*spec.source, spec.source.text.as_str());
    let defined = || spec.requirements.iter().filter_map(|it| it.id.as_deref());
    let mut ids: Vec<Spanned> = Vec::new();
    for line in citing_text(source, task).into_iter().flat_map(|span| prose_lines(source, span)) {
        let mut read_to = line.start();
        for cue in CITATION.find_iter(line.of(text)).map(|cue| cue.shifted(line.start())) {
            if cue.start() < read_to {
                continue;
            }
            let before = &text[read_to..cue.start()];
            let listed;
            (listed, read_to) = list(text, cue.start(), line.end(), &ID);
            if OTHER_STORY.is_match(before) || OF_OTHER_STORY.is_match(&text[read_to..line.end()]) {
                continue;
            }
            let at_cue = |id: &str| Spanned { text: id.to_owned(), span: cue };
            if cue.of(text).to_lowercase().contains("all") {
                ids.extend(defined().map(at_cue));
            }
            for IdRange { first, last } in listed {
                let [first, last] = [Some(first), last]
                    .map(|id| id.map(|id| Spanned { text: format!("{PREFIX}{}", id.text), ..id }));
                let place = |id: &Option<Spanned>| spec.find(&id.as_ref()?.text);
                let between =
                    place(&first).zip(place(&last)).map_or(0..0, |(from, to)| from + 1..to);
                ids.extend(first);
                ids.extend(defined().take(between.end).skip(between.start).map(at_cue));
                ids.extend(last);
            }
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    ids.into_iter().filter(|id| seen.insert(id.text.clone())).map(SpecReference::by_id).collect()
}
