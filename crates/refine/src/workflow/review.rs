//! What the assessors are asked once a skill has been edited: whether the edits are sound.
//!
//! A reader who is asked for the faults of a whole skill finds new ones every time, so a loop that
//! asked this again and again would never end.

use gatewright_findings::Severity;
use rustc_hash::FxHashSet;

use super::assessment::holds;
use super::draft::Draft;
use super::report::Issue;

/// What the assessors have seen and said so far.
#[derive(Default)]
pub(super) struct Record {
    /// The version that they read last.
    pub read: Option<Draft>,
    /// The findings that a step has mended since, by the planner's account.
    pub mended: Vec<Issue>,
    /// Findings that did not stand in a cross-examination.
    pub refuted: Vec<Issue>,
    /// Findings that stood against the planner's objection.
    pub confirmed: Vec<Issue>,
}

impl Record {
    /// Makes a lone assessor's finding `low` if three other readings of that text passed it over.
    pub fn discount_if_late(&self, issue: &mut Issue) {
        let was_read = |draft: &Draft| draft.files().any(|(_, text)| holds(text, &issue.quote));
        let is_unmended = self.mended.iter().any(|mended| mended.is_same_complaint(issue));
        if self.read.as_ref().is_some_and(was_read) && !is_unmended {
            issue.set_severity(Severity::Low);
        }
    }
}

/// For each file of `draft`, its numbered lines that no file of `other` has. So moved text is left out.
pub(super) fn lines_only_in<'d>(draft: &'d Draft, other: &Draft) -> Vec<(&'d str, Vec<String>)> {
    let known: FxHashSet<&str> =
        other.files().flat_map(|(_, text)| text.lines()).map(str::trim).chain([""]).collect();
    let own_lines = |(file, text): (&'d str, &str)| {
        let lines = text.lines().zip(1..).filter(|(line, _)| !known.contains(line.trim()));
        (file, lines.map(|(line, number)| format!("{number}|{line}")).collect::<Vec<_>>())
    };
    draft.files().map(own_lines).filter(|(_, lines)| !lines.is_empty()).collect()
}
