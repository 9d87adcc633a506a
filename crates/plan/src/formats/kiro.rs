//! Kiro: `.kiro/specs/NAME/tasks.md`, whose tasks cite numbered criteria and may be put in waves.

mod waves;

use gatewright_prose::Pattern;
use gatewright_source::text::lines;
use gatewright_source::{Span, path};

use super::{CHECKLIST, Fit, Format, Passage};
use crate::model::{Plan, SpecReference};
use crate::read::checklist::{self, Dialect};
use crate::read::citations::{IdRange, list};

pub(crate) static FORMAT: Format = Format {
    name: "kiro",
    title: "Kiro",
    place: |_, file| Fit::Certain.when(checklist::is_below(file, "/.kiro/specs/")),
    likeness: |tree, file, text| match path::is_markdown(file) {
        true if FORMAT.spec_files.iter().any(|spec| tree.holds(path::parent(file), spec)) => {
            Fit::Certain
        }
        is_markdown => Fit::Possible.when(is_markdown && text.contains("_Requirements:")),
    },
    read: |source| vec![waves::apply(checklist::read(source, &FORMAT, Dialect::USUAL))],
    spec_files: &["requirements.md", "bugfix.md"],
    cited_ids,
    documents: |nearby| {
        let specs = nearby.beside(&["requirements.md", "bugfix.md", "research.md"]);
        [nearby.beside(&["design.md"]), [specs, nearby.above(&[".kiro/steering"])].concat()]
    },
    background: stories,
    ..CHECKLIST
};

static LABEL: Pattern = Pattern::exact(
    r"(?i)(?:[_*]\(?(?:Validates:?\s*)?|^\s*[-*]\s+(?:Validates:\s*)?)(?:Requirements?|Reqs?\.?|要件|需求)[*_]*(?:[:\s]|：)[*_\s]*",
);
static ID: Pattern = Pattern::exact(
    r"^(?i:Requirements?\s*|要件\s*|Req\s*)?([A-Z]{1,5}(?:-[A-Z][A-Z0-9]*)*-[0-9]+(?:[.-][0-9]+)*[a-z]?|[A-Z]{0,4}[0-9]+(?:\.[0-9]+)*[a-z]?)",
);

fn cited_ids(text: &str, within: Span) -> Vec<IdRange> {
    let mut entries = Vec::new();
    for line in lines(text, within) {
        let Some(label) = LABEL.find(line.of(text), 0) else { continue };
        let mut at = line.start() + label.end();
        let line = with_wrapped_lines(text, line, within);
        // "Property 3" and other words may stand between the ids.
        loop {
            let (listed, stop) = list(text, at, line.end(), &ID);
            entries.extend(listed);
            let rest = text[stop..line.end()].split(['(', '（', '_', '|']).next().unwrap_or("");
            let is_other_list = rest.contains("Design") || rest.contains("Properties");
            let Some(comma) = rest.find(',').filter(|_| !is_other_list) else { break };
            at = line.end() - text[stop + comma + 1..line.end()].trim_start().len();
            if rest.contains("Property")
                && !text[at..].split(',').next().unwrap_or("").contains(['.', '-'])
            {
                break;
            }
        }
    }
    entries
}

/// A list that breaks after a comma goes on in the next line.
fn with_wrapped_lines(text: &str, line: Span, within: Span) -> Span {
    const MOST_LINES: usize = 10;
    let following = lines(text, Span::new(line.start(), within.end())).skip(1).take(MOST_LINES);
    let mut whole = line;
    for next in following {
        if !whole.of(text).trim_end().ends_with([',', '、']) {
            break;
        }
        whole = whole.join(next);
    }
    whole
}

/// The heading and story that stand before each criterion that a task cites.
fn stories(plan: &Plan, index: usize) -> Vec<Passage<'_>> {
    let story = |reference: &SpecReference| {
        let spec = plan.spec_of(reference)?;
        let parent = spec.requirements[*spec.cited_by(reference).first()?].parent?;
        let end = spec.requirements.get(parent + 1)?.whole.start();
        Some((&*spec.source, Span::new(spec.requirements[parent].whole.start(), end)))
    };
    plan.lineage(index).flat_map(|task| &plan.tasks[task].references).filter_map(story).collect()
}
