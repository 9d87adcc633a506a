//! What surrounds a task in another tool's plan: its headings, its parents and its story.

use gatewright_source::Span;
use gatewright_source::markdown::Heading;
use schemars::JsonSchema;
use serde::Serialize;

use crate::load::Source;
use crate::model::{Format, Plan};
use crate::read::pattern::Pattern;
use crate::spec::Spec;

static STORY_TAG: Pattern = Pattern::new(r"\[US-?[0-9][^\]]*\]");
static STORIES: Pattern =
    Pattern::new(r"(?i)\b(?:US|User Story)[ -]?([0-9]+)(?:\s*(?:-|–)\s*US-?([0-9]+))?");

/// A task or a heading that a task stands under.
#[derive(Serialize, JsonSchema)]
pub struct Parent {
    /// Null for a heading.
    pub id: Option<String>,
    pub title: String,
    pub details: String,
    pub criteria: Vec<String>,
}

impl Plan {
    /// Outermost first.
    pub(super) fn parents(&self, index: usize) -> Vec<Parent> {
        let text = self.source.text.as_str();
        let heading = |heading: &Heading| Parent {
            id: None,
            title: heading.text.clone(),
            details: self.introduction(heading).of(text).trim().replace('\r', ""),
            criteria: Vec::new(),
        };
        let mut parents: Vec<Parent> = (self.lineage(index).skip(1))
            .map(|parent| &self.tasks[parent])
            .map(|task| Parent {
                id: Some(task.id.text.clone()),
                title: task.title.text.clone(),
                details: task.description.text.clone(),
                criteria: task.criteria.iter().map(|it| it.text.text.clone()).collect(),
            })
            .chain(self.headings_over(index).map(heading))
            .collect();
        parents.reverse();
        parents
    }

    /// Innermost first, without the file's title and the headings that are tasks.
    fn headings_over(&self, index: usize) -> impl Iterator<Item = &Heading> {
        let outermost = self.lineage(index).last().unwrap_or(index);
        let start = self.tasks[outermost].id.span.start();
        let headings = self.source.markdown.headings_above(start);
        headings.filter(move |heading| heading.level > 1 && !heading.span.contains(start))
    }

    /// The text between a heading and the next heading or task.
    fn introduction(&self, heading: &Heading) -> Span {
        let (start, headings) = (heading.span.end(), &self.source.markdown.headings);
        let next_heading = headings.get(headings.partition_point(|it| it.span.start() < start));
        let next_task = self.own().get(self.own().partition_point(|it| it.id.span.start() < start));
        let ends = [
            next_heading.map(|next| next.span.start()),
            next_task.map(|next| self.source.text.line_at(next.id.span.start()).start()),
        ];
        Span::new(start, ends.into_iter().flatten().min().unwrap_or(start).max(start))
    }

    /// The Spec Kit stories that its tags name, or else those that its headings do.
    pub(super) fn stories(&self, index: usize) -> Vec<(&Source, Span)> {
        let Some(spec) = self.specs.first().filter(|_| self.format == Format::SpecKit) else {
            return Vec::new();
        };
        let lines =
            self.lineage(index).flat_map(|at| self.tasks[at].description.text.lines().next());
        let mut labels: Vec<&str> = lines
            .flat_map(|line| STORY_TAG.regex().find_iter(line).map(|tag| &line[tag.range()]))
            .collect();
        if labels.is_empty() {
            labels.extend(self.headings_over(index).map(|heading| heading.text.as_str()));
        }
        let ranges: Vec<_> = labels.into_iter().flat_map(story_numbers).collect();
        let is_named = |id: &str| {
            story_numbers(id).any(|own| ranges.iter().any(|range| range.contains(own.start())))
        };
        let stories = spec.requirements.iter().filter(|story| {
            story.id.as_deref().is_some_and(|id| !id.contains('.') && is_named(id))
        });
        stories.map(|story| (&*spec.source, story.whole)).collect()
    }
}

fn story_numbers(label: &str) -> impl Iterator<Item = std::ops::RangeInclusive<u32>> {
    STORIES.regex().find_iter(label).filter_map(|found| {
        let [_, first, last] = STORIES.groups(&label[found.range()])?;
        Some(first?.parse().ok()?..=last.or(first)?.parse().ok()?)
    })
}

/// The heading and story that stand before a numbered criterion and its siblings.
pub(super) fn lead_of(spec: &Spec, criterion: usize) -> Option<Span> {
    let parent = spec.requirements[criterion].parent?;
    let first_child = spec.requirements.get(parent + 1)?;
    Some(Span::new(spec.requirements[parent].whole.start(), first_child.whole.start()))
}
