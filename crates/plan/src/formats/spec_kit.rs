//! Spec Kit: `specs/001-name/tasks.md`, with ids such as `T001` and tags that name user stories.

mod unfilled;

use gatewright_prose::Pattern;
use gatewright_source::tree::Tree;
use gatewright_source::{Span, path};

use super::{CHECKLIST, Cites, Fit, Format, Passage};
use crate::model::Plan;
use crate::read::checklist::{self, Dialect};
use crate::read::citations::{self, IdRange, list};

pub(crate) static FORMAT: Format = Format {
    name: "spec-kit",
    title: "Spec Kit",
    place: |tree, file| {
        Fit::Likely
            .when(checklist::is_below(file, "/specs/") && is_feature(tree, path::parent(file)))
    },
    likeness: |tree, file, text| {
        let has_spec = tree.holds(path::parent(file), "spec.md");
        Fit::Likely.when(path::is_markdown(file) && (has_spec || text.contains("] T0")))
    },
    read: |source| {
        vec![checklist::read(source, &FORMAT, Dialect { has_t_ids: true, ..Dialect::USUAL })]
    },
    spec_files: &["spec.md"],
    link,
    inspect: unfilled::inspect,
    cited_ids,
    expects_citation: |id| id.starts_with("FR-"),
    documents: |nearby| {
        let named = [
            nearby.beside(&["spec.md", "data-model.md", "research.md", "quickstart.md"]),
            nearby.above(&[".specify/memory/constitution.md"]),
            nearby.beside(&["contracts"]),
        ];
        [nearby.beside(&["plan.md"]), named.concat()]
    },
    background: stories,
    cites: Cites::Rarely,
    ..CHECKLIST
};

static FEATURE_ID: Pattern = Pattern::exact(r"\b[A-Z]{1,5}(?:-[A-Z][A-Z0-9]*)*-[A-Z]?[0-9]");
/// A whole id, or the short form that may follow one.
static ID: Pattern = Pattern::exact(
    r"^((?:[A-Z]{1,5}(?:-[A-Z][A-Z0-9]*)*-[A-Z]?)?[0-9]+(?:[.-][A-Z]?[0-9]+)*[a-z]?|[a-z])\b",
);
static OTHER_FEATURE: Pattern = Pattern::exact(
    r"(?i)(?:\b(?:spec|feature)[\s-]*#?[0-9]+|\b[0-9]{3}(?:-[a-z-]+)?)(?:'s)?[\s,(/:]*$",
);
static OF_OTHER_FEATURE: Pattern = Pattern::exact(
    r"(?i)^\s*(?:of|in|from)\s+(?:the\s+)?(?:(?:spec|feature)[\s-]*#?[0-9]|`?(?:specs/)?[0-9]{3}-)",
);
static STORY_TAG: Pattern = Pattern::exact(r"\[US-?[0-9][^\]]*\]");
static STORIES: Pattern =
    Pattern::exact(r"(?i)\b(?:US|User Story)[ -]?([0-9]+)(?:\s*(?:-|–)\s*US-?([0-9]+))?");

fn is_feature(tree: &Tree<'_>, folder: &str) -> bool {
    let is_numbered = path::name(folder).starts_with(|digit: char| digit.is_ascii_digit());
    (is_numbered && path::name(path::parent(folder)) == "specs")
        || (tree.holds(folder, "spec.md") && tree.holds(folder, "plan.md"))
}

/// A team may have its own kinds of id. `UTF-8` has that shape too, so the spec must define those.
fn link(plan: &mut Plan) {
    citations::attach(plan);
    let is_requirement = |id: &str| {
        ["FR-", "NFR-", "SC-"].iter().any(|kind| id.starts_with(kind))
            || (id.contains('-') && plan.specs.first().is_some_and(|spec| spec.find(id).is_some()))
    };
    for task in &mut plan.tasks {
        task.references.retain(|reference| reference.id.as_deref().is_some_and(is_requirement));
    }
}

fn cited_ids(text: &str, within: Span) -> Vec<IdRange> {
    let mut entries: Vec<IdRange> = Vec::new();
    let mut read_to = 0;
    for start in FEATURE_ID.find_iter(within.of(text)).map(|id| within.start() + id.start()) {
        if start >= read_to {
            let listed;
            (listed, read_to) = list(text, start, within.end(), &ID);
            let before = Span::new(start.saturating_sub(60).max(within.start()), start).of(text);
            let is_foreign = OTHER_FEATURE.is_match(before)
                || OF_OTHER_FEATURE.is_match(&text[read_to..within.end()]);
            entries.extend(listed.into_iter().filter(|_| !is_foreign));
        }
    }
    entries
}

/// The stories that a task's tags name, or else those that its headings do.
fn stories(plan: &Plan, index: usize) -> Vec<Passage<'_>> {
    let Some(spec) = plan.specs.first() else {
        return Vec::new();
    };
    let lines = plan.lineage(index).flat_map(|at| plan.tasks[at].description.text.lines().next());
    let mut labels: Vec<&str> =
        lines.flat_map(|line| STORY_TAG.find_iter(line).map(|tag| &line[tag.range()])).collect();
    if labels.is_empty() {
        labels.extend(plan.headings_over(index).map(|heading| heading.text.as_str()));
    }
    let ranges: Vec<_> = labels.into_iter().flat_map(story_numbers).collect();
    let is_named = |id: &str| {
        story_numbers(id).any(|own| ranges.iter().any(|range| range.contains(own.start())))
    };
    let stories = spec
        .requirements
        .iter()
        .filter(|story| story.id.as_deref().is_some_and(|id| !id.contains('.') && is_named(id)));
    stories.map(|story| (&*spec.source, story.whole)).collect()
}

fn story_numbers(label: &str) -> impl Iterator<Item = std::ops::RangeInclusive<u32>> {
    STORIES.find_iter(label).filter_map(|found| {
        let [_, first, last] = STORIES.groups(&label[found.range()])?;
        Some(first?.parse().ok()?..=last.or(first)?.parse().ok()?)
    })
}
