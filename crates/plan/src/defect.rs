//! A defect report: its path, failure class, evidence and body.

use std::sync::Arc;

use gatewright_findings::Place;
use gatewright_prose::Pattern;
use gatewright_prose::negation::{self, Denial};
use gatewright_source::text::lines;
use gatewright_source::{Span, path};

use crate::glob;
use crate::load::Source;
use crate::model::{Plan, SpecReference, Task};

pub(crate) struct Defect {
    pub source: Arc<Source>,
    /// The number of its failure class, F1 to F8.
    pub class: Option<u8>,
    pub evidence: Option<String>,
    /// The line that gives the class, or else the first.
    pub span: Span,
}

static CLASS: Pattern = Pattern::exact(r"(?i)^[-*_>|\s]*failure[ _-]class(?:es)?[*_\s]*[:|](.*)");
static EVIDENCE: Pattern = Pattern::exact(r"(?i)^[-*_>\s]*evidence[*_\s]*:[*_\s]*");

impl Defect {
    pub fn read(source: Arc<Source>) -> Self {
        let text = source.text.as_str();
        let is_stated = |line: &Span| {
            source.markdown.code_block_at(line.start()).is_none()
                && source.markdown.comment_at(line.start()).is_none()
        };
        let stated = || lines(text, Span::new(0, text.len())).filter(is_stated);
        let class = stated()
            .find_map(|line| Some((class_in(CLASS.groups::<2>(line.of(text))?[1]?)?, line)));
        let evidence = stated().find_map(|line| {
            Some(line.of(text)[EVIDENCE.groups::<1>(line.of(text))?[0]?.len()..].trim().to_owned())
        });
        let span = class.map_or_else(|| source.text.line_at(0), |(_, line)| line);
        Self { class: class.map(|(class, _)| class), evidence, span, source }
    }

    pub fn place(&self) -> Place {
        Place { path: self.source.path.clone(), span: self.span }
    }

    pub fn name(&self) -> &str {
        path::name(&self.source.path)
    }

    pub fn tasks<'p>(&self, plan: &'p Plan) -> Vec<&'p Task> {
        plan.tasks
            .iter()
            .filter(|task| {
                task.references
                    .iter()
                    .any(|reference| names_file(&reference.spec, &self.source.path))
            })
            .collect()
    }
}

impl Plan {
    pub(crate) fn defect_of(&self, reference: &SpecReference) -> Option<&Defect> {
        self.defects.iter().find(|defect| names_file(&reference.spec, &defect.source.path))
    }
}

/// The first class that is named. Among several F8 wins, as its rule is the strictest.
fn class_in(value: &str) -> Option<u8> {
    let lower = value.to_lowercase();
    let denial = negation::all_in(&lower).find(|word| {
        negation::reaching(&lower[word.range()], &lower[word.end()..]) == Some(Denial::Verb)
    });
    let affirmed = denial.map_or(&*lower, |word| &lower[..word.start()]);
    let classes: Vec<u8> = affirmed
        .split(|character: char| !character.is_ascii_alphanumeric())
        .filter_map(|word| word.strip_prefix('f')?.parse().ok())
        .filter(|class| (1..=8).contains(class))
        .collect();
    let is_gap =
        classes.contains(&8) || (classes.is_empty() && affirmed.contains("specification gap"));
    if is_gap { Some(8) } else { classes.first().copied() }
}

/// Whether `written` is the file's whole path, or the end of it down to its name.
pub(crate) fn names_file(written: &str, file: &str) -> bool {
    written.trim_end().ends_with(path::name(file))
        && file.ends_with(&format!(
            "/{}",
            glob::PlanPath::new(written).as_str().trim_start_matches("../")
        ))
}

/// Whether a file of this name, in a folder of defects, is one.
pub fn is_defect_report(name: &str) -> bool {
    path::is_markdown(name)
        && !["readme", "template", "_template"].contains(&path::stem(name).to_lowercase().as_str())
}
