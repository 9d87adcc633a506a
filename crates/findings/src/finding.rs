use std::sync::Arc;

use gatewright_source::Span;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use crate::group::{Group, Groups};
use crate::{Confidence, Fix, Rule, Severity};

/// Some text in a file, which is given by its real path.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub path: Arc<str>,
    pub span: Span,
}

/// A JSON pointer into an answer. It is empty for the answer as a whole.
pub type Pointer = String;

#[derive(Debug, Clone)]
pub struct Related<At = Place> {
    pub place: At,
    pub message: String,
}

/// A fault as any gate reports it. `At` says where: bytes in a file, or a [`Pointer`] into an answer.
/// Reports and journals hold views of it, such as [`crate::reported::Reported`].
#[derive(Debug, Clone)]
pub struct Finding<At = Place> {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub confidence: Confidence,
    pub place: At,
    pub message: String,
    pub help: Option<String>,
    pub details: Map<String, Value>,
    pub related: Vec<Related<At>>,
    pub fix: Option<Fix>,
    /// Findings of one rule, file and cause are shown as one. It also stands in for the text at
    /// fault in the fingerprint.
    pub cause: Option<String>,
    pub groups: Groups,
    /// The file that goes into the fingerprint, where that is not the file of `place`.
    pub filed_under: Option<String>,
}

impl<At> Finding<At> {
    pub fn new(rule: &'static Rule, place: At, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.severity,
            confidence: rule.confidence,
            place,
            message: message.into(),
            help: None,
            details: Map::new(),
            related: Vec::new(),
            fix: None,
            cause: None,
            groups: Groups::default(),
            filed_under: None,
        }
    }

    /// The same finding with another kind of place, and without its related places.
    pub fn at<To>(self, place: To) -> Finding<To> {
        let Self { rule, severity, confidence, message, help, details, fix, cause, .. } = self;
        let blank = Finding::new(rule, place, message);
        Finding { severity, confidence, help, details, fix, cause, ..blank }
    }

    /// Its own help, or else its rule's.
    pub fn advice(&self) -> &str {
        self.help.as_deref().unwrap_or(self.rule.help)
    }

    pub fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = severity;
        self
    }

    pub fn confidence(&mut self, confidence: Confidence) -> &mut Self {
        self.confidence = confidence;
        self
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub fn detail(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        self.details.insert(key.to_owned(), value.into());
        self
    }

    pub fn related(&mut self, place: At, message: impl Into<String>) -> &mut Self {
        self.related.push(Related { place, message: message.into() });
        self
    }

    pub fn fix(&mut self, fix: impl Into<Option<Fix>>) -> &mut Self {
        self.fix = fix.into();
        self
    }

    /// Reports show the findings of a group as one, whatever their rules and files.
    pub fn group(&mut self, group: Group) -> &mut Self {
        self.groups.cause = Some(group);
        self
    }

    pub fn cause(&mut self, cause: impl Into<String>) -> &mut Self {
        self.cause = Some(cause.into());
        self
    }
}

/// What gates report into.
#[derive(Debug)]
pub struct Findings<At = Place> {
    pub list: Vec<Finding<At>>,
    /// Text that no output may show, whether or not its finding is shown.
    pub secrets: Vec<Place>,
}

impl<At> Default for Findings<At> {
    fn default() -> Self {
        Self { list: Vec::new(), secrets: Vec::new() }
    }
}

impl<At> Findings<At> {
    pub fn report(
        &mut self,
        rule: &'static Rule,
        place: At,
        message: impl Into<String>,
    ) -> &mut Finding<At> {
        self.list.push_mut(Finding::new(rule, place, message))
    }

    pub fn merged(mut self, other: Self) -> Self {
        self.list.extend(other.list);
        self.secrets.extend(other.secrets);
        self
    }
}

/// The message of a related place that has the same fault.
pub const ALSO_HERE: &str = "also here";

/// Sorts findings, and folds each repeat of a cause into its first and most severe finding.
pub fn merge_causes(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|a, b| (b.severity, &a.place).cmp(&(a.severity, &b.place)));
    let mut merged: Vec<Finding> = Vec::with_capacity(findings.len());
    let mut firsts = FxHashMap::default();
    for finding in findings {
        let key =
            finding.cause.clone().map(|cause| (finding.rule.id, finding.place.path.clone(), cause));
        match key.map(|key| *firsts.entry(key).or_insert(merged.len())) {
            Some(first) if first < merged.len() => {
                let first = merged[first].related(finding.place, ALSO_HERE);
                first.fix = first.fix.take().or(finding.fix);
            }
            _ => merged.push(finding),
        }
    }
    merged
        .sort_by(|a, b| (&a.place, a.rule.id, &a.message).cmp(&(&b.place, b.rule.id, &b.message)));
    merged
}
