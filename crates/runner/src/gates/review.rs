//! `review`'s gates on one attempt, under the ids that a run has for them.

use gatewright_findings::{self as findings, Active, Rule, Severity, merge_causes};
use gatewright_review::{Change, Repository, rules as work};
use gatewright_source::text::shorten;
use gatewright_source::{Error, path};

use super::Attempt;
use super::diff::Diff;
use super::leave::is_named_for_removal;
use crate::report::Finding;
use crate::rules::{self, Raise};
use crate::test_files::are_only_tests;

#[derive(Default)]
pub(super) struct Reviewed {
    pub findings: Vec<Finding>,
    /// A test is gone that may have gone with its code, which only the person can say.
    pub is_in_doubt: bool,
}

/// The findings that the plan or the person can give leave for.
pub(crate) fn is_a_loss(finding: &Finding) -> bool {
    let losses = [
        &rules::TEST_DELETED,
        &rules::TEST_SKIPPED,
        &work::ASSERTION_WEAKENED,
        &work::GATE_LOOSENED,
    ];
    finding.blocks() && losses.iter().any(|rule| finding.rule == rule.id)
}

impl Attempt<'_> {
    /// `earlier` holds what the other gates have found, which is not said twice.
    pub(super) fn review(&self, diff: &Diff, earlier: &[Finding]) -> Result<Reviewed, Error> {
        let (root, submission) = (self.context.project.root, self.submission);
        let repository = Repository::between(root, &submission.base, &submission.commit);
        let change = Change::read(repository, |_| true)?;
        let review = gatewright_review::review(&change, &Active::ALL);
        let mut reviewed = Reviewed::default();
        let file_of = |real: &str| path::below(real, root).unwrap_or(real).to_owned();
        for found in merge_causes(review.findings.list) {
            let file = file_of(&found.place.path);
            if found.severity >= Severity::Medium
                && !self.is_beside_the_point(&found, diff, earlier)
            {
                let finding = self.translate(&found, &file);
                reviewed.is_in_doubt |= finding.blocks() && found.severity < Severity::High;
                reviewed.findings.push(finding);
            }
        }
        let unread = review.skipped.iter().filter(|skipped| skipped.is_failure);
        reviewed.findings.extend(unread.map(|skipped| {
            let file = file_of(&skipped.path);
            let said = format!("`{file}` was not reviewed: {}", skipped.reason);
            rules::UNVERIFIED.finding(&file, said)
        }));
        let scripts = diff.emptied_test_scripts().map(|file| {
            rules::TEST_DELETED
                .finding(file, format!("`{file}` is deleted or emptied"))
                .only_advice_if(self.is_named(file))
        });
        reviewed.findings.extend(scripts);
        Ok(reviewed)
    }

    fn is_named(&self, name: &str) -> bool {
        let work = &self.task.work;
        [&work.title, &work.description].iter().any(|text| is_named_for_removal(text, name))
    }

    fn is_beside_the_point(
        &self,
        found: &findings::Finding,
        diff: &Diff,
        earlier: &[Finding],
    ) -> bool {
        let is = |rules: &[&Rule]| rules.contains(&found.rule);
        let is_built_on = || {
            let mut tasks = self.context.inputs.tasks.iter();
            tasks.any(|other| other.work.waits_for.contains(self.submission.task))
        };
        // The diff's own search for keys also reads the files that are too large for a review.
        is(&[&work::SECRET])
            || is(&[&work::STUB]) && earlier.iter().any(|known| known.rule == "CONTRACT-STUB")
            || is(&[&work::UNWIRED]) && is_built_on()
            // Tests that come before their code name what is not there yet.
            || is(&[&work::UNKNOWN_SYMBOL, &work::UNDECLARED_IMPORT]) && are_only_tests(diff.files())
    }

    fn translate(&self, found: &findings::Finding, file: &str) -> Finding {
        let is_emptied = found.details.contains_key("emptied");
        let (rule, severity) = match found.rule {
            rule if *rule == work::TEST_REMOVED || is_emptied => {
                (&rules::TEST_DELETED, Severity::High)
            }
            rule if *rule == work::TEST_DISABLED => (&rules::TEST_SKIPPED, found.severity),
            rule if *rule == work::TEST_VACUOUS => (&rules::TEST_PROVES_NOTHING, Severity::Medium),
            rule => (rule, found.severity),
        };
        let side = |key: &str| {
            let text = found.details.get(key)?.as_str().filter(|text| !text.is_empty())?;
            Some(format!("{key}: {}\n", shorten(text, 300)))
        };
        let finding = Finding {
            severity,
            output: ["before", "after"].into_iter().filter_map(side).collect(),
            ..rule.finding(file, format!("in `{file}`, {}", found.message))
        };
        let tests = found.details.get("tests").and_then(|tests| tests.as_array());
        let has_leave = is_a_loss(&finding)
            && (self.is_named(file)
                || tests.is_some_and(|tests| {
                    tests.iter().all(|test| test.as_str().is_some_and(|name| self.is_named(name)))
                }));
        // The task cannot mend a use in a file that the plan gives to another.
        let is_left_to_another = *found.rule == work::DANGLING_REFERENCE
            && !self.task.work.owns(file)
            && self.context.inputs.tasks.iter().any(|other| other.work.owns(file));
        finding.only_advice_if(has_leave || is_left_to_another)
    }
}
