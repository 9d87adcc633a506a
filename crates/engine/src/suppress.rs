//! Drops the findings that a comment or the config silences.

use std::sync::Arc;

use gatewright_findings::suppression::{Suppression, UNUSED};
use gatewright_findings::{Finding, Findings, Place, Scope, Silencer, selection};
use gatewright_source::path;
use jiff::civil::Date;
use rustc_hash::FxHashMap;

use crate::RULES;
use crate::config::Config;

const MOST_COMMENTS_AT_ONE_PLACE: usize = 200;

/// The findings that stand, with one for each unused comment, and how many were silenced.
pub(crate) fn apply(
    mut findings: Vec<Finding>,
    comments: &[(Arc<str>, Suppression)],
    config: &Config,
    today: Date,
) -> (Vec<Finding>, usize) {
    let mut by_file: FxHashMap<Arc<str>, Vec<(&Suppression, bool)>> = FxHashMap::default();
    for (file, comment) in comments {
        by_file.entry(file.clone()).or_default().push((comment, false));
    }
    by_file.values_mut().for_each(|comments| comments.sort_by_key(|(comment, _)| comment.covers));
    let mut silenced =
        findings.extract_if(.., |finding| is_silenced_by_comment(finding, &mut by_file)).count();

    let mut unused = Findings::default();
    for (file, comments) in by_file {
        for (comment, _) in comments.into_iter().filter(|(comment, is_used)| {
            !is_used && !comment.selectors.iter().any(|selector| is_about_a_change(selector))
        }) {
            let message = match comment
                .selectors
                .iter()
                .find_map(|selector| selection::validate(selector, &RULES).err())
            {
                Some(cause) => format!("this comment silences nothing: {cause}"),
                None if comment.selectors.is_empty() => "this comment names no rule".to_owned(),
                None => format!(
                    "there is no `{}` finding for this comment to silence",
                    comment.selectors.join("`, `")
                ),
            };
            unused.report(&UNUSED, Place { path: file.clone(), span: comment.comment }, message);
        }
    }
    findings.extend(unused.list);

    for suppression in &config.suppressions {
        if suppression
            .expires
            .as_deref()
            .and_then(gatewright_skills::parse_date)
            .is_some_and(|last| last < today)
        {
            continue;
        }
        let paths = config.matcher(&suppression.paths);
        let applies = |finding: &mut Finding| {
            let file = &*finding.place.path;
            selection::matches(&suppression.id, finding.rule.id)
                && path::is_within(file, &config.folder)
                && paths.matched_path_or_any_parents(file, false).is_ignore()
        };
        silenced += findings.extract_if(.., applies).count();
    }
    (findings, silenced)
}

/// Such a comment has nothing to silence once the change is in.
fn is_about_a_change(selector: &str) -> bool {
    let named: Vec<_> = RULES.iter().filter(|rule| selection::matches(selector, rule.id)).collect();
    named.iter().all(|rule| rule.scope == Scope::Change)
        && named.iter().any(|rule| rule.silenced_by == Silencer::Anything)
}

/// A finding about several files, such as a repeated section, can be silenced in any of them.
fn is_silenced_by_comment(
    finding: &Finding,
    by_file: &mut FxHashMap<Arc<str>, Vec<(&Suppression, bool)>>,
) -> bool {
    let mut is_silenced = false;
    for place in
        [&finding.place].into_iter().chain(finding.related.iter().map(|related| &related.place))
    {
        let Some(comments) = by_file.get_mut(&place.path) else { continue };
        let for_file = comments.partition_point(|(comment, _)| comment.covers.start() == 0);
        let started =
            comments.partition_point(|(comment, _)| comment.covers.start() <= place.span.start());
        let (for_file, for_blocks) = comments[..started].split_at_mut(for_file);
        let nearest = for_blocks.iter_mut().rev().take(MOST_COMMENTS_AT_ONE_PLACE);
        for (comment, is_used) in
            for_file.iter_mut().take(MOST_COMMENTS_AT_ONE_PLACE).chain(nearest)
        {
            if comment.silences(finding, place) {
                (*is_used, is_silenced) = (true, true);
            }
        }
    }
    is_silenced
}
