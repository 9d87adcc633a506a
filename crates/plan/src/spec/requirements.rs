//! Tells a spec's requirements, and what it calls built, from the rest of its text.

mod wishes;

use gatewright_prose::Pattern;
use gatewright_prose::negation;
use gatewright_prose::phrases::has_any;
use gatewright_source::Span;
use gatewright_source::markdown::BlockKind;

use super::{Requirement, Spec, id_key};
use crate::load::Source;
use crate::words::{self, ContentStems};

static NUMBERED_HEADING: Pattern = Pattern::exact(
    r"^(?i:(requirement|req\.?|要件|需求|requisito)|(user story|story)|R)[\s-]*([0-9]+(?:\.[0-9]+)*)(?:$|[^0-9A-Za-z])",
);
static LEADING_ID: Pattern = Pattern::exact(
    r"^[*_`\[]*([A-Z]{1,5}(?:(?:-[A-Z][A-Z0-9]*)*-[A-Z]?[0-9]+(?:[.-][A-Z]?[0-9]+)*|[0-9]+(?:\.[0-9]+)*)[a-z]?)(?:$|[^0-9A-Za-z])",
);
static ITEM_MARKER: Pattern = Pattern::exact(r"^(?:[-*+]|([0-9]+[a-z]?)[.)])\s+(?:\[(.)\]\s+)?");
static WRITTEN_OUT_NUMBER: Pattern =
    Pattern::exact(r"^(?:[-*+]\s+)?\**([1-9][0-9]*\.[0-9]+[a-z]?)\**[.:]?\**\s");

const REQUIRED: &[&str] = &[
    "requirement*",
    "user stor*",
    "stories",
    "acceptance criteria",
    "design gap*",
    "remaining work",
    "rules",
    "要件",
    "需求",
];
/// "Must" here describes how things are, not what to build.
const BACKGROUND: &[&str] = &[
    "problem*",
    "background",
    "context",
    "overview",
    "motivation",
    "today",
    "current*",
    "users",
    "persona*",
    "dependenc*",
    "constraint*",
    "note*",
    "example*",
    "decision*",
];
const NOT_REQUIRED: &[&str] = &[
    "out of scope",
    "non goal*",
    "future",
    "open question*",
    "unresolved",
    "success",
    "risk*",
    "assumption*",
    "glossary",
    "current behavior",
    "clarification*",
    "checklist",
    "nice to have",
    "deferred to",
    "removed",
    "alternatives",
    "decomposition",
    "将来",
    "対象外",
];

pub(super) fn read_into(spec: &mut Spec, source: &Source) {
    let mut reader = Reader::new(spec, source);
    source.markdown.blocks.iter().for_each(|block| reader.block(block.kind, block.span));
}

struct Reader<'a> {
    spec: &'a mut Spec,
    source: &'a Source,
    /// The requirements that hold the present block, outermost first.
    open: Vec<usize>,
    headings: usize,
    is_header_row: bool,
    /// It has headings such as "Requirement 2", so a `6.3` outside them only numbers a passage.
    has_numbered_headings: bool,
}

impl<'a> Reader<'a> {
    fn new(spec: &'a mut Spec, source: &'a Source) -> Self {
        let is_numbered = |text: &str| matches!(NUMBERED_HEADING.groups(text), Some([_, Some(_)]));
        let has_numbered_headings = source.markdown.headings.iter().any(|it| is_numbered(&it.text));
        Self {
            spec,
            source,
            open: Vec::new(),
            headings: 0,
            is_header_row: false,
            has_numbered_headings,
        }
    }

    fn block(&mut self, kind: BlockKind, span: Span) {
        let text = self.source.text.as_str();
        self.open.retain(|&outer| self.spec.requirements[outer].whole.contains(span.start()));
        let span = span.trimmed(text);
        match kind {
            BlockKind::Heading => self.heading(),
            BlockKind::Table => self.is_header_row = true,
            BlockKind::Row if !std::mem::take(&mut self.is_header_row) => {
                self.statement(span, span.of(text).trim_start_matches(['|', ' ']), true)
            }
            BlockKind::Item => self.statement(span, span.of(text), true),
            BlockKind::Paragraph
                if self.source.markdown.blocks_at(span.start()).nth(1).is_none() =>
            {
                self.paragraph(span)
            }
            _ => {}
        }
    }

    fn heading(&mut self) {
        let (heading, whole) =
            (&self.source.markdown.headings[self.headings], self.spec.sections[self.headings].span);
        self.headings += 1;
        let id = match NUMBERED_HEADING.groups(&heading.text) {
            Some([_, _, story, Some(number)]) => {
                Some(format!("{}{number}", if story.is_some() { "US" } else { "" }))
            }
            _ => LEADING_ID
                .groups(&heading.text)
                .and_then(|[_, id]| id)
                .filter(|id| id.contains('-') || id.starts_with("US"))
                .map(str::to_owned),
        };
        let is_named = heading.text.starts_with("Requirement:");
        if (id.is_some() || is_named) && !self.is_under(heading.span, &["implementation status"]) {
            self.add(id, &heading.text, heading.span, whole);
        }
    }

    /// Items such as `1.2 WHEN …` are no Markdown list, so several may share a paragraph.
    fn paragraph(&mut self, span: Span) {
        let text = self.source.text.as_str();
        let starts_item = |line: &Span| {
            WRITTEN_OUT_NUMBER.is_match(line.of(text))
                || (line.of(text).starts_with("**") && LEADING_ID.is_match(line.of(text)))
        };
        let mut starts: Vec<usize> = gatewright_source::text::lines(text, span)
            .filter(starts_item)
            .map(Span::start)
            .collect();
        starts.insert(0, span.start());
        starts.push(span.end());
        starts.dedup();
        for pair in starts.windows(2) {
            let part = Span::new(pair[0], pair[1]).trimmed(text);
            self.open.retain(|&outer| self.spec.requirements[outer].whole.contains(part.start()));
            self.statement(part, part.of(text), false);
        }
    }

    fn statement(&mut self, whole: Span, written: &str, is_listed: bool) {
        let span = Span::new(
            whole.start(),
            self.source.text.line_at(whole.start()).end().min(whole.end()),
        );
        let [marker, number, tick] = ITEM_MARKER.groups(written).unwrap_or([None; 3]);
        let rest = &written[marker.map_or(0, str::len)..];
        let own = rest
            .lines()
            .enumerate()
            .take_while(|(index, line)| *index == 0 || !ITEM_MARKER.is_match(line.trim_start()));
        let own = own.map(|(_, line)| line).collect::<Vec<_>>().join(" ");
        let leading = LEADING_ID.groups(rest).and_then(|[_, id]| id);
        if self.is_under(span, &["implementation status"])
            && !self.is_under(span, &["gap*", "remaining"])
        {
            return self.status(span, leading, &own, tick, is_listed);
        }
        let parent = self.open.last().map(|&parent| &self.spec.requirements[parent]);
        let is_nested = self
            .source
            .markdown
            .blocks_at(whole.start())
            .filter(|block| block.kind == BlockKind::Item)
            .nth(1)
            .is_some();
        let numbered = parent
            .and_then(|parent| parent.id.as_deref())
            .zip(number)
            .filter(|_| !is_nested)
            .map(|(parent, number)| format!("{parent}.{number}"));
        let written_out = (WRITTEN_OUT_NUMBER.groups(written).and_then(|[_, id]| id))
            .filter(|_| parent.is_some() || !self.has_numbered_headings);
        let is_required = self.is_under(span, REQUIRED);
        // `S3` or `H2` opens ordinary sentences too.
        let leading = leading.filter(|id| {
            id.contains('-')
                || rest.starts_with('*')
                || is_required
                || self.is_under(span, &["success"])
        });
        let id = written_out.or(leading).map(str::to_owned).or(numbered);
        let lower = own.to_lowercase();
        let is_story = (lower.starts_with("as a")
            && has_any(&lower, &["i want", "i can", "i need"]))
            || has_any(&own, &["MUST", "SHALL"]);
        let is_binding = has_any(&lower, &["must", "shall"])
            && (is_required || (is_listed && !self.is_under(span, BACKGROUND)));
        let is_loose = parent.is_none()
            && !is_nested
            && (is_story || is_binding || (is_required && is_listed));
        if id.is_some() || is_loose {
            self.add(id, &own, span, whole);
        }
    }

    fn status(
        &mut self,
        span: Span,
        id: Option<&str>,
        text: &str,
        tick: Option<&str>,
        is_listed: bool,
    ) {
        const DONE: &[&str] = &[
            "done",
            "complete",
            "completed",
            "implemented",
            "built",
            "shipped",
            "exists",
            "in place",
            "✅",
            "✔",
            "✓",
        ];
        const NOT_DONE: &[&str] = &[
            "partial*",
            "in progress",
            "todo",
            "planned",
            "pending",
            "missing",
            "remaining",
            "yet",
            "❌",
        ];
        let lower = text.to_lowercase();
        let heading = self
            .source
            .markdown
            .headings_above(span.start())
            .next()
            .map_or_else(String::new, |heading| heading.text.to_lowercase());
        let is_open = |text: &str| negation::is_in(text) || has_any(text, NOT_DONE);
        let is_done = match tick {
            Some(mark) => mark.eq_ignore_ascii_case("x"),
            None => {
                !is_open(&lower)
                    && (has_any(&lower, DONE)
                        || (is_listed && has_any(&heading, DONE) && !is_open(&heading)))
            }
        };
        if is_done {
            let subject = DONE
                .iter()
                .chain(&["already"])
                .fold(words::plain(text), |text, word| text.replace(&format!(" {word} "), " "));
            let (id, stems) = (id.map(str::to_owned), ContentStems::of(&subject));
            self.spec.built.push(Requirement {
                id,
                text: subject,
                stems,
                span,
                whole: span,
                parent: None,
                needs_task: false,
            });
        }
    }

    fn add(&mut self, id: Option<String>, text: &str, span: Span, whole: Span) {
        const PUT_OFF: &[&str] = &[
            "(future",
            "[future",
            "(deferred",
            "[deferred",
            "(optional",
            "(removed",
            "(out of scope",
            "(superseded",
            "(withdrawn",
            "future work",
            "future enhancement*",
            "| could |",
            "| won't |",
            "~~",
            "（将来",
            "(将来",
            "廃止",
        ];
        let index = self.spec.requirements.len();
        // "**FR-001** is satisfied when…" is no second definition.
        if id
            .as_deref()
            .is_some_and(|id| *self.spec.by_id.entry(id_key(id)).or_insert(index) != index)
        {
            return;
        }
        let parent = self.open.last().copied();
        let is_measure = id.as_deref().is_some_and(|id| {
            ["SC", "OQ", "DD", "Q"]
                .iter()
                .any(|kind| id_key(id).trim_end_matches(char::is_numeric) == *kind)
        });
        let needs_task = parent.is_none_or(|parent| self.spec.requirements[parent].needs_task)
            && !is_measure
            && !self.is_under(span, NOT_REQUIRED)
            && !has_any(&span.of(self.source.text.as_str()).to_lowercase(), PUT_OFF);
        let wording =
            id.as_deref().and_then(|id| text.split_once(id)).map_or(text, |(_, rest)| rest);
        self.spec.requirements.push(Requirement {
            id,
            text: words::plain(wording),
            stems: ContentStems::of(wording),
            span,
            whole,
            parent,
            needs_task,
        });
        self.open.push(index);
    }

    /// Whether a heading above `span` has one of these phrases. The title of the file does not
    /// count, nor does the free title of a requirement.
    fn is_under(&self, span: Span, phrases: &[&str]) -> bool {
        let headings = self
            .source
            .markdown
            .headings_above(span.start())
            .filter(|heading| heading.level > 1 || self.headings == 1);
        let mut titles = headings.filter(|heading| {
            !NUMBERED_HEADING.is_match(&heading.text) && !LEADING_ID.is_match(&heading.text)
        });
        titles.any(|heading| has_any(&words::plain(&heading.text), phrases))
    }
}
