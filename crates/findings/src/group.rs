//! Shows findings that have one cause as one, across rules and files.
//!
//! This comes last. Comments, fixes, `--since` and baselines have each seen the single findings, so
//! a baseline does not depend on how they are grouped, and one new member of a known group is news.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};

use crate::reported::{Reported, ReportedPlace};
use crate::{Scope, Severity, Topic};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Group {
    key: u64,
    /// Fewer members than this stay apart.
    least: usize,
    /// Ends the message, after "and 3 more".
    others: &'static str,
}

impl Group {
    pub fn new(key: impl Hash, others: &'static str) -> Self {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        Self { key: hasher.finish(), least: 2, others }
    }

    /// For faults that are each their own cause while they are few.
    pub fn if_many(self) -> Self {
        Self { least: 4, ..self }
    }
}

/// The groups that a finding belongs to.
#[derive(Debug, Clone, Copy, Default)]
pub struct Groups {
    /// The same fault in the copies of a file.
    pub copies: Option<Group>,
    pub cause: Option<Group>,
    /// Among members of one severity, the heaviest speaks for the group.
    pub weight: usize,
}

/// Keeps the order. Each group stands where its most severe member did.
pub fn fold(findings: Vec<Reported>) -> Vec<Reported> {
    let originals = fold_by(findings, |groups| groups.copies);
    fold_by(originals, |groups| groups.cause)
}

/// As [`fold`], for the review of a change. Its repeats are one finding, and so are those of the
/// busiest rules, until few enough are left to read.
pub fn fold_change(findings: Vec<Reported>) -> Vec<Reported> {
    const MOST_SHOWN: usize = 10;
    let is_repeat = |finding: &Reported| finding.rule.is_about(Topic::Repeat);
    let mut findings = join_shown(fold(findings), is_repeat, "that this change repeats");
    loop {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for finding in findings.iter().filter(|finding| is_shown(finding)) {
            *counts.entry(finding.rule.id).or_default() += 1;
        }
        let is_too_many = counts.values().sum::<usize>() > MOST_SHOWN;
        let busiest = counts.into_iter().max_by_key(|&(_, count)| count);
        let Some((id, _)) = busiest.filter(|&(_, count)| is_too_many && count > 1) else {
            return findings;
        };
        findings = join_shown(findings, |finding| finding.rule.id == id, "of this rule");
    }
}

fn is_shown(finding: &Reported) -> bool {
    finding.severity >= Severity::Medium
}

fn join_shown(
    mut findings: Vec<Reported>,
    is_member: impl Fn(&Reported) -> bool,
    others: &'static str,
) -> Vec<Reported> {
    for finding in &mut findings {
        let joins = is_shown(finding) && is_member(finding);
        finding.groups.cause = joins.then(|| Group::new((), others));
    }
    fold_by(findings, |groups| groups.cause)
}

fn fold_by(findings: Vec<Reported>, group_of: fn(Groups) -> Option<Group>) -> Vec<Reported> {
    let mut members: FxHashMap<Group, Vec<usize>> = FxHashMap::default();
    for (index, finding) in findings.iter().enumerate() {
        if let Some(group) = group_of(finding.groups) {
            members.entry(group).or_default().push(index);
        }
    }
    let mut slots: Vec<Option<Reported>> = findings.into_iter().map(Some).collect();
    for (group, indices) in members.into_iter().filter(|(group, list)| list.len() >= group.least) {
        let mut taken: Vec<(usize, Reported)> =
            indices.into_iter().filter_map(|index| Some((index, slots[index].take()?))).collect();
        // A host's hidden folder holds the copy, not the original.
        let is_hidden = |path: &str| path.starts_with('.') && !path.starts_with("..");
        taken.sort_by_key(|(_, finding)| {
            let rank = (finding.severity, finding.groups.weight, finding.fix.is_some());
            (Reverse(rank), is_hidden(&finding.path))
        });
        let (index, first) = taken.remove(0);
        let others = taken.into_iter().map(|(_, finding)| finding).collect();
        slots[index] = Some(joined(first, others, group));
    }
    slots.into_iter().flatten().collect()
}

fn joined(mut first: Reported, mut others: Vec<Reported>, group: Group) -> Reported {
    let count = others.len();
    let more_fixes = others.iter().filter(|other| other.fix.is_some()).count();
    if let Some(fix) = first.fix.as_mut().filter(|_| more_fixes > 0) {
        fix.title += &format!(", and mend {more_fixes} more");
    }
    // The whole of a lost text is only in the details, and no file has it any more.
    if first.rule.scope == Scope::Change {
        let mut all: Vec<Value> = Vec::new();
        let mut keep = |details: &mut Map<String, Value>, is_first: bool| {
            let earlier = details.shift_remove("others");
            all.extend((!is_first).then(|| details.clone().into()));
            if let Some(Value::Array(earlier)) = earlier {
                all.extend(earlier);
            }
        };
        keep(&mut first.details, true);
        others.iter_mut().for_each(|other| keep(&mut other.details, false));
        first.details.insert("others".into(), all.into());
    }
    let (mut places, mut further) = (Vec::new(), Vec::new());
    for Reported { path, line, message, related, .. } in others {
        let message = if message == first.message { "also here".into() } else { message };
        places.push(ReportedPlace { path, line, message });
        further.extend(related);
    }
    let mut seen = FxHashSet::default();
    further.retain(|place| seen.insert((place.path.clone(), place.line)));
    first.related.extend(places.into_iter().chain(further));
    first.message += &format!(", and {count} more {}", group.others);
    let earlier = first.details.get("merged").and_then(|merged| merged.as_u64()).unwrap_or(1);
    first.details.insert("merged".into(), (earlier + count as u64).into());
    first
}
