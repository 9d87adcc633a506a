//! Each skill's own score, and the advice that would lift the most skills.

use std::cmp::Reverse;

use gatewright_findings::Topic;
use gatewright_findings::reported::Reported;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Check, Evidence, Facts, Level, Scope, Status, checks, verdict};

/// Nearly every real skill misses some of these. They cost one skill 10 points in all, and not
/// the repository's 25, so that they alone keep no skill from being ready.
const WORDING: [&str; 3] =
    ["workflow.clarity", "workflow.required_inputs", "workflow.completion_criteria"];

#[derive(Debug, Serialize, JsonSchema)]
pub struct SkillScore {
    pub name: String,
    /// Its `SKILL.md`.
    pub path: String,
    pub score: u32,
    pub level: Level,
    /// The ids of the checks that warn or fail for it.
    pub unmet: Vec<&'static str>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Advice {
    /// The id of a check.
    pub check: &'static str,
    /// How many skills do not pass it.
    pub skills: usize,
    /// How many of those would reach a better level if only this were mended.
    pub lifts: usize,
}

/// `overall` are the checks of the whole repository.
pub(super) fn assess(
    facts: &Facts,
    findings: &[Reported],
    overall: &[Check],
) -> (Vec<SkillScore>, Vec<Advice>) {
    let mut advice: Vec<(Advice, &Check)> = (overall.iter())
        .filter(|check| !check.evidence.is_empty())
        .map(|check| (Advice { check: check.id, skills: 0, lifts: 0 }, check))
        .collect();
    let mut skills = Vec::new();
    for ((name, path, _), (scope, findings)) in facts.skills.iter().zip(shares(facts, findings)) {
        let mut unmet = checks(facts, &scope, &findings);
        unmet.retain(|check| !check.evidence.is_empty());
        for check in unmet.iter_mut().filter(|check| WORDING.contains(&check.id)) {
            check.penalty = check.penalty * 2 / 5;
        }
        let (score, level) = verdict(unmet.iter());
        for (advice, _) in &mut advice {
            if let Some(check) = unmet.iter().find(|check| check.id == advice.check) {
                advice.skills += 1;
                advice.lifts += usize::from(level_without(check, &unmet) < level);
            }
        }
        let unmet = unmet.iter().map(|check| check.id).collect();
        skills.push(SkillScore { name: name.clone(), path: path.clone(), score, level, unmet });
    }
    skills.sort_by_key(|skill| (Reverse(skill.level), skill.score));
    advice.sort_by_key(|(advice, check)| {
        let points = advice.skills * check.penalty as usize;
        Reverse((advice.lifts, check.status == Status::Fail, points, check.penalty))
    });
    (skills, advice.into_iter().map(|(advice, _)| advice).collect())
}

/// One fault may fail two checks, and mending it passes both.
fn level_without(mended: &Check, unmet: &[Check]) -> Level {
    let gone: FxHashSet<&Evidence> = mended.evidence.iter().collect();
    let is_left = |check: &&Check| check.evidence.iter().any(|evidence| !gone.contains(evidence));
    verdict(unmet.iter().filter(is_left)).1
}

/// Deals the facts and findings out to the skills.
fn shares<'f>(facts: &Facts, findings: &'f [Reported]) -> Vec<(Scope, Vec<&'f Reported>)> {
    let empty =
        |&(_, _, assets): &(_, _, usize)| (Scope { assets, ..Scope::default() }, Vec::new());
    let mut shares: Vec<_> = facts.skills.iter().map(empty).collect();
    let mut deal = |all: &[Evidence], list: fn(&mut Scope) -> &mut Vec<Evidence>| {
        for evidence in all {
            if let Some(&skill) = facts.skill_files.get(&evidence.path) {
                list(&mut shares[skill].0).push(evidence.clone());
            }
        }
    };
    deal(&facts.whole.unowned, |scope| &mut scope.unowned);
    deal(&facts.whole.unreadable, |scope| &mut scope.unreadable);
    deal(&facts.whole.uninspectable, |scope| &mut scope.uninspectable);
    for finding in findings {
        // A name that is taken twice harms both skills.
        let rivals = finding.related.iter().filter(|_| finding.rule.is_about(Topic::Routing));
        let files = [&finding.path].into_iter().chain(rivals.map(|place| &place.path));
        for &skill in files.filter_map(|file| facts.skill_files.get(file)) {
            shares[skill].1.push(finding);
        }
    }
    shares
}
