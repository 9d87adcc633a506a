//! R3: which of the assessors' findings are valid.

use gatewright_findings::{Finding, Pointer, Severity};
use gatewright_prose::quote::Quotable;
use gatewright_prose::stems::ContentStems;
use gatewright_prose::words::plain;
use gatewright_source::text::{lines, shorten};
use gatewright_source::{Span, path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::completeness::Gap;
use super::draft::Draft;
use super::examination::weight_of;
use super::report::{Issue, Source};
use super::review::Record;
use super::rules::{ASSESSED, VALIDITY};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Assessment {
    pub findings: Vec<Claim>,
    #[serde(default)]
    pub sample_requests: Vec<String>,
    #[serde(default)]
    pub missing: Vec<Gap>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    /// From the skill's folder.
    pub path: String,
    pub quote: String,
    pub severity: Harm,
    pub problem: String,
    /// What would mend it.
    #[serde(default)]
    pub remedy: String,
    /// The fault was not there before the last edits.
    #[serde(default)]
    pub follows_from_edit: bool,
}

// A model's judgement is a guess, so it is medium at most.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Harm {
    Low,
    Medium,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CrossExamination {
    pub verdicts: Vec<Verdict>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    pub id: String,
    pub upheld: bool,
    pub reason: String,
    pub quote: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Sifted {
    pub agreed: Vec<Issue>,
    pub disputed: Vec<Issue>,
    /// Why each of the others was dropped.
    pub dropped: Vec<String>,
}

/// More than anyone would act on in one iteration.
const MOST_CLAIMS: usize = 30;

pub(super) fn holds(text: &str, quote: &str) -> bool {
    Quotable::new(text).holds(quote)
        || (!plain(quote).trim().is_empty() && text.lines().any(|line| plain(line) == plain(quote)))
}

/// The quote starts on the last line from which the rest of the file still holds it.
fn line_of(text: &str, quote: &str) -> usize {
    let lines = Vec::from_iter(lines(text, Span::new(0, text.len())));
    lines.partition_point(|line| holds(&text[line.start()..], quote)).max(1)
}

/// Follows a finding's quote to where it is now. False if it is gone.
pub(super) fn relocate(issue: &mut Issue, draft: &Draft) -> bool {
    let own = draft.text(&issue.path).map(|text| (issue.path.as_str(), text));
    let found = own.into_iter().chain(draft.files()).find(|(_, text)| holds(text, &issue.quote));
    let Some((file, text)) = found else { return false };
    (issue.path, issue.line) = (file.to_owned(), line_of(text, &issue.quote));
    true
}

fn locate(claim: &Claim, skill: &str, draft: &Draft) -> Result<Issue, String> {
    let file = path::join(&format!("/{skill}"), &claim.path.replace('\\', "/"));
    let found = draft.files().find(|(known, _)| path::join("/", known) == file);
    let Some((file, text)) = found.filter(|(_, text)| holds(text, &claim.quote)) else {
        return Err(format!(
            "“{}” is not in {}",
            shorten(&claim.quote, 80),
            shorten(&claim.path, 80)
        ));
    };
    let line = line_of(text, &claim.quote);
    let severity =
        if matches!(claim.severity, Harm::Low) { Severity::Low } else { Severity::Medium };
    Ok(Issue {
        id: String::new(),
        source: Source::BothAssessors,
        rule: ASSESSED.id.into(),
        severity,
        path: file.to_owned(),
        line,
        message: claim.problem.clone(),
        help: claim.remedy.clone(),
        related: Vec::new(),
        quote: claim.quote.clone(),
        places: 1,
        weight: weight_of(severity),
    })
}

impl Issue {
    /// The same finding, whatever its id and line are in this iteration.
    pub(super) fn is_identical(&self, other: &Self) -> bool {
        self.quote == other.quote && self.message == other.message
    }

    /// Two assessors point at the same text, and complain of it in some of the same words.
    pub(super) fn is_same_complaint(&self, other: &Self) -> bool {
        let last_line = |issue: &Self| issue.line + issue.quote.trim().matches('\n').count();
        let (own, others) = (ContentStems::of(&self.message), ContentStems::of(&other.message));
        self.path == other.path
            && (self.quote == other.quote
                || (self.line <= last_line(other) && other.line <= last_line(self)))
            && own.share_in(&others).max(others.share_in(&own)) >= 0.25
    }
}

/// `standing` are findings that were valid before, and need no second look.
pub(super) fn sift(
    answers: [&Assessment; 2],
    standing: &[Issue],
    record: &Record,
    skill: &str,
    draft: &Draft,
) -> Sifted {
    let mut sifted = Sifted::default();
    let [first, mut second] = answers.map(|answer| {
        let mut issues: Vec<Issue> = Vec::new();
        for claim in answer.findings.iter().take(MOST_CLAIMS) {
            match locate(claim, skill, draft) {
                Ok(issue)
                    if standing
                        .iter()
                        .chain(record.refuted.iter().filter(|_| !claim.follows_from_edit))
                        .chain(&issues)
                        .any(|known| known.is_same_complaint(&issue)) => {}
                Ok(issue) => issues.push(issue),
                Err(reason) => sifted.dropped.push(reason),
            }
        }
        issues
    });
    for issue in first {
        match second
            .iter()
            .position(|other| other.is_same_complaint(&issue))
            .map(|at| second.remove(at))
        {
            Some(other) => {
                sifted.agreed.push(if other.severity < issue.severity { other } else { issue })
            }
            None => sifted.disputed.push(issue),
        }
    }
    sifted.disputed.extend(second);
    let claims = answers.iter().flat_map(|answer| &answer.findings);
    let of_edits: Vec<_> =
        claims.filter(|claim| claim.follows_from_edit).map(|claim| &claim.quote).collect();
    for (index, issue) in sifted.disputed.iter_mut().enumerate() {
        if !of_edits.contains(&&issue.quote) {
            record.discount_if_late(issue);
        }
        (issue.id, issue.source) = (format!("D{}", index + 1), Source::CrossExamination);
    }
    sifted
}

impl Sifted {
    pub fn objections(&self, answer: &CrossExamination) -> Vec<Finding<Pointer>> {
        let unjudged = self
            .disputed
            .iter()
            .filter(|issue| answer.verdicts.iter().all(|verdict| verdict.id != issue.id));
        unjudged
            .map(|issue| {
                Finding::new(
                    &VALIDITY,
                    "/verdicts".into(),
                    format!("`{}` has no verdict", issue.id),
                )
            })
            .collect()
    }

    /// Keeps in `disputed` only what was upheld with a real quote.
    pub fn after(mut self, answer: &CrossExamination, draft: &Draft) -> Self {
        self.disputed.retain(|issue| {
            let reason = match answer.verdicts.iter().find(|verdict| verdict.id == issue.id) {
                Some(verdict) if !verdict.upheld => &verdict.reason,
                Some(verdict) if draft.files().any(|(_, text)| holds(text, &verdict.quote)) => {
                    return true;
                }
                _ => "it was upheld with a quote that is not in the skill",
            };
            self.dropped.push(format!(
                "“{}” did not stand: {}",
                shorten(&issue.message, 100),
                shorten(reason, 200)
            ));
            false
        });
        self
    }
}
