//! What surrounds a task in another tool's plan: its headings and its parents.

use gatewright_source::Span;
use gatewright_source::markdown::Heading;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::Plan;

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
    pub(crate) fn headings_over(&self, index: usize) -> impl Iterator<Item = &Heading> {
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
}
