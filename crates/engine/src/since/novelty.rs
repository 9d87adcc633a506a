//! Tells the findings that a change brought from those that were there, wherever they have moved.

use std::hash::Hash;

use gatewright_findings::{Finding, Topic};
use gatewright_refine::lineage::Lineage;
use gatewright_source::text::line_around;
use rustc_hash::FxHashMap;

use crate::contents::Contents;

/// What stays the same about a finding when its file is renamed or edited elsewhere.
struct Identity<'f> {
    finding: &'f Finding,
    /// Its own file first, then the others that it names.
    files: Vec<&'f str>,
    skill: &'f str,
    subject: &'f str,
    line: &'f str,
}

impl<'f> Identity<'f> {
    fn of(
        finding: &'f Finding,
        contents: &'f Contents<'_>,
        now: impl Fn(&'f str) -> &'f str,
    ) -> Self {
        let (file, span) = (&*finding.place.path, finding.place.span);
        let source = contents.text(file).map_or("", |text| text.as_str());
        let others = finding
            .related
            .iter()
            .map(|related| &*related.place.path)
            .filter(|other| *other != file);
        Self {
            finding,
            files: [file].into_iter().chain(others).map(&now).collect(),
            skill: now(contents.skills().skill_holding(file).map_or(file, |skill| &skill.folder)),
            subject: finding
                .cause
                .as_deref()
                .unwrap_or_else(|| span.of(source).lines().next().unwrap_or("")),
            line: line_around(source, span.start().min(source.len()), 200).of(source).trim(),
        }
    }

    /// One that has grown more severe, or has spread to more files, is news.
    fn covers(&self, later: &Self) -> bool {
        self.finding.severity >= later.finding.severity && self.files.len() >= later.files.len()
    }
}

struct Pairing<'f> {
    earlier: Vec<Identity<'f>>,
    later: Vec<Identity<'f>>,
    is_taken: Vec<bool>,
    is_known: Vec<bool>,
}

impl<'f> Pairing<'f> {
    fn pair_by<Key: Hash + Eq>(&mut self, key: impl Fn(&Identity<'f>, &'f str) -> Key) {
        let mut free: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, identity) in
            self.earlier.iter().enumerate().rev().filter(|&(index, _)| !self.is_taken[index])
        {
            for file in &identity.files {
                free.entry((identity.finding.rule.id, key(identity, file)))
                    .or_default()
                    .push(index);
            }
        }
        for (identity, is_known) in
            self.later.iter().zip(&mut self.is_known).filter(|(_, is_known)| !**is_known)
        {
            let Some(candidates) =
                free.get_mut(&(identity.finding.rule.id, key(identity, identity.files[0])))
            else {
                continue;
            };
            let fits =
                |&index: &usize| !self.is_taken[index] && self.earlier[index].covers(identity);
            if let Some(at) = candidates.iter().rposition(fits) {
                (self.is_taken[candidates.remove(at)], *is_known) = (true, true);
            }
        }
    }
}

/// Removes from `findings` those that `earlier` has too, and counts them.
pub(super) fn take_known(
    findings: &mut Vec<Finding>,
    after: &Contents<'_>,
    earlier: &[Finding],
    before: &Contents<'_>,
    lineage: &Lineage<'_>,
) -> usize {
    let mut pairing = Pairing {
        earlier: earlier
            .iter()
            .map(|finding| Identity::of(finding, before, |file| lineage.now(file)))
            .collect(),
        later: findings.iter().map(|finding| Identity::of(finding, after, |file| file)).collect(),
        is_taken: vec![false; earlier.len()],
        is_known: vec![false; findings.len()],
    };
    pairing.pair_by(|identity, file| (file, identity.subject, identity.line));
    pairing.pair_by(|identity, file| (file, identity.subject));
    pairing.pair_by(|identity, _| (identity.skill, identity.line));
    // What is said of a whole file points at its opening, which any edit may change.
    pairing.pair_by(|identity, file| (file, identity.finding.message.as_str()));
    // A repeat is reported in one of its files, and which one can change though the text does not.
    pairing.pair_by(|identity, file| {
        let is_repeat = identity.finding.rule.is_about(Topic::Repeat);
        (if is_repeat { "" } else { file }, identity.subject, identity.line)
    });
    let mut is_known = pairing.is_known.into_iter();
    let causes = findings.extract_if(.., |_| is_known.next().unwrap_or(false)).collect();
    gatewright_findings::merge_causes(causes).len()
}
