//! What assessors, the cross-examiner and the planner are shown.

use gatewright_findings::Severity;
use gatewright_findings::mask::Mask;
use gatewright_source::{path, tokens};
use gatewright_workflow::{Prompt, context_of};
use serde_json::{Value, json};

use super::completeness::Reply;
use super::edits::Bench;
use super::examination::{Examination, Subject};
use super::report::{Issue, Source};
use super::review::{Record, lines_only_in};
use crate::Settings;
use crate::purpose::Anchor;

/// Other Markdown is shown while the files stay within this. Those with a finding or an edit always are.
const CONTEXT_TOKENS: usize = 12_000;
const MOST_SAMPLES: usize = 20;

pub(super) struct Briefing<'a> {
    pub bench: Bench<'a>,
    pub subject: &'a Subject,
    pub anchor: &'a Anchor,
    pub replies: &'a [Reply],
    pub mask: &'a Mask,
}

impl Briefing<'_> {
    fn way(&self, file: &str) -> String {
        let project = self.bench.project;
        path::relative(&project.absolute(file), &project.absolute(self.bench.skill))
    }

    fn listed(&self, issues: &[Issue], more: impl Fn(&Issue, &mut Value)) -> Value {
        let entry = |issue: &Issue| {
            let Issue { id, rule, severity, line, message, help, related, quote, .. } = issue;
            let mut entry = json!({
                "id": id, "rule": rule, "severity": severity, "path": self.way(&issue.path), "line": line,
                "quote": quote, "message": message, "help": help, "related": related,
            });
            more(issue, &mut entry);
            entry
                .as_object_mut()
                .into_iter()
                .for_each(|fields| fields.retain(|_, value| *value != "" && *value != json!([])));
            entry
        };
        issues.iter().map(entry).collect()
    }

    fn prompt(&self, instructions: &str, issues: &[Issue], own: Vec<(&str, Value)>) -> Prompt {
        let changes = self.bench.draft.changes();
        let is_about = |issue: &Issue, file: &str| {
            let is_named =
                |place: &String| place.strip_prefix(file).is_some_and(|rest| rest.starts_with(':'));
            (issue.severity >= Severity::Medium || issue.source != Source::Check)
                && (issue.path == file || issue.related.iter().any(is_named))
        };
        let is_needed = |file: &str| {
            file == self.subject.entry
                || changes.iter().any(|change| change.path == file)
                || issues.iter().any(|issue| is_about(issue, file))
        };
        let mut files: Vec<_> = self
            .bench
            .draft
            .files()
            .filter(|(file, _)| !self.way(file).starts_with(".."))
            .collect();
        files.sort_by_key(|&(file, _)| {
            (
                file != self.subject.entry,
                !is_needed(file),
                issues.iter().all(|issue| issue.path != file),
            )
        });
        let (mut shown, mut left_out, mut spent) = (Vec::new(), Vec::new(), 0);
        for (file, text) in files {
            let size = tokens::estimate(text);
            if is_needed(file) || (path::is_markdown(file) && spent + size <= CONTEXT_TOKENS) {
                spent += size;
                let lines: Vec<_> = text
                    .lines()
                    .zip(1..)
                    .map(|(line, number)| format!("{number}|{line}"))
                    .collect();
                shown.push(json!({"path": self.way(file), "tokens": size, "lines": lines}));
            } else {
                left_out.push(self.way(file));
            }
        }
        let purpose = json!({
            "name": self.anchor.listing.name,
            "description": self.anchor.listing.description,
            "sample_requests": Vec::from_iter(self.anchor.sample_requests.iter().take(MOST_SAMPLES)),
        });
        let shared = [("purpose", purpose), ("from_the_person", json!(self.replies))];
        let files = [("files_not_shown", json!(left_out)), ("files", json!(shown))];
        let mut context = context_of(shared.into_iter().chain(own).chain(files));
        context.values_mut().for_each(|value| self.mask.apply_within(value));
        Prompt::new(instructions, context)
    }

    pub fn assess(&self, known: &[Issue], record: &Record) -> Prompt {
        let plainly = |issues: &[Issue]| self.listed(issues, |_, _| {});
        let mut own = vec![("known_findings", plainly(known))];
        let mut prompt = match &record.read {
            None => self.prompt(include_str!("../../prompts/assess.md"), known, own),
            Some(read) => {
                let only_in = |draft, other| {
                    let files = lines_only_in(draft, other).into_iter();
                    files
                        .map(|(file, lines)| (self.way(file), lines))
                        .filter(|(way, _)| !way.starts_with(".."))
                        .map(|(way, lines)| json!({"path": way, "lines": lines}))
                        .collect()
                };
                own.extend([
                    ("refuted_findings", plainly(&record.refuted)),
                    ("mended_findings", plainly(&record.mended)),
                    ("added_lines", only_in(self.bench.draft, read)),
                    ("removed_lines", only_in(read, self.bench.draft)),
                ]);
                let issues = [known, &record.mended].concat();
                self.prompt(include_str!("../../prompts/reassess.md"), &issues, own)
            }
        };
        // Neither assessor is to be steered by what an assessor said before.
        prompt.context["purpose"]
            .as_object_mut()
            .map(|purpose| purpose.shift_remove("sample_requests"));
        prompt
    }

    pub fn cross_examine(&self, disputed: &[Issue]) -> Prompt {
        self.prompt(
            include_str!("../../prompts/cross_examine.md"),
            disputed,
            vec![("disputed", self.listed(disputed, |_, _| {}))],
        )
    }

    pub fn plan(
        &self,
        findings: &[Issue],
        examination: &Examination,
        earlier: &[String],
        settings: &Settings,
    ) -> Prompt {
        let listed = self.listed(findings, |issue, entry| {
            entry["allowance"] = issue.allowance(settings).map_or(json!("no limit"), Value::from)
        });
        let own = vec![
            ("findings", listed),
            ("budgets", json!(examination.budgets)),
            ("section_tokens", self.section_tokens(findings)),
            ("files_that_link_here", json!(self.subject.consumers)),
            ("earlier_attempts", json!(earlier)),
        ];
        self.prompt(include_str!("../../prompts/plan.md"), findings, own)
    }

    /// For files over their budget, since a model cannot count tokens.
    fn section_tokens(&self, findings: &[Issue]) -> Value {
        use gatewright_source::{front_matter::Envelope, markdown::Markdown, sections};
        let over = findings.iter().filter(|issue| issue.is_over_budget());
        let sections = |issue: &Issue| {
            let text = self.bench.draft.text(&issue.path)?;
            let headings = Markdown::parse(text, Envelope::find(text).body_start()).headings;
            let lines = gatewright_source::Text::of(text);
            let line = |offset: usize| lines.line_number(offset) - 1;
            let sized = headings
                .iter()
                .zip(sections::spans(&headings, text.len()))
                .filter(|(heading, _)| heading.level <= 3)
                .take(200);
            let rows = sized.map(|(heading, span)| {
                let last = line(span.start()) + span.of(text).lines().count();
                format!(
                    "lines {}-{last}, {} tokens: {}",
                    line(span.start()) + 1,
                    tokens::estimate(span.of(text)),
                    heading.span.of(text)
                )
            });
            Some((self.way(&issue.path), rows.collect::<Value>()))
        };
        over.filter_map(sections).collect()
    }
}
