//! Tests that are gone, or that no runner will find any more.

use gatewright_codemap::{Language, is_test_file};
use gatewright_findings::Severity;
use gatewright_source::{Span, path};
use rustc_hash::FxHashSet;

use super::context::Context;
use super::matching::Matched;
use super::{Role, Unit};
use crate::report::Reporter;
use crate::rules::TEST_REMOVED;
use crate::tokens::words;

pub(super) fn judge(context: &Context<'_>, matched: &Matched<'_>, out: &mut Reporter<'_>) {
    let mut lost: Vec<(&Unit, Severity)> = Vec::new();
    for old in matched.removed.iter().filter(|old| old.role == Role::Test) {
        let helper = || {
            matched.added.iter().find(|new| {
                new.role == Role::Helper
                    && new.file == old.file
                    && (new.name == old.name || old.likeness(new) > 0.8)
            })
        };
        match (
            severity(context, matched, old),
            old.switches.iter().any(|(switch, ..)| *switch == gatewright_codemap::Switch::Skip),
        ) {
            // A test that became a helper of other tests still runs.
            _ if helper().is_some_and(|helper| {
                context.summaries[old.file]
                    .units
                    .after
                    .iter()
                    .any(|unit| unit.calls.contains(&helper.name))
            }) => {}
            (_, false) if let Some(helper) = helper() => {
                let said = format!(
                    "the test {} is now {}, which no runner collects",
                    old.title(),
                    helper.title()
                );
                out.report(
                    &TEST_REMOVED,
                    Some(old.site(old.name_span)),
                    Some(helper.site(helper.name_span)),
                    said,
                )
                .detail("tests", vec![old.name.clone()]);
            }
            (Some(severity), was_skipped) => {
                lost.push((old, if was_skipped { Severity::Low } else { severity }))
            }
            (None, _) => {}
        }
    }
    lost.sort_by_key(|(old, severity)| (old.file, *severity, old.span));
    for group in lost.chunk_by(|a, b| (a.0.file, a.1) == (b.0.file, b.1)) {
        report(context, group, out);
    }
    for (index, (file, summary)) in context.change.files.iter().zip(context.summaries).enumerate() {
        let Some((before, after)) = file.before.as_ref().zip(file.after.as_ref()) else { continue };
        let is_collected =
            |path: &str| Language::of(path, "").is_some_and(|language| language.collects(path));
        // JavaScript's runners are often told to take a whole folder.
        let may_be_listed =
            is_test_file(&after.path) && !path::has_extension(&after.path, &["py", "go"]);
        if summary.units.counts.iter().all(|count| *count > 0)
            && is_collected(&before.path)
            && !is_collected(&after.path)
        {
            let said = format!(
                "`{}` is now `{}`, where the usual runner does not look for tests",
                before.path, after.path
            );
            let first = Span::new(0, after.source().find('\n').unwrap_or(0));
            out.report(&TEST_REMOVED, None, Some((index, first)), said)
                .severity(if may_be_listed { Severity::Medium } else { Severity::High })
                .detail("before", before.path.clone())
                .detail("after", after.path.clone());
        }
    }
}

/// `None` if the loss is honest.
fn severity(context: &Context<'_>, matched: &Matched<'_>, old: &Unit) -> Option<Severity> {
    let units = &context.summaries[old.file].units;
    let own_words = || old.words.iter().map(String::as_str);
    let body = units
        .before
        .iter()
        .position(|unit| std::ptr::eq(unit, old))
        .map(|at| units.bodies_before[at]);
    let has_twin = body.is_some_and(|body| units.unchanged.contains(&(old.scope.clone(), body)));
    let claims: Vec<_> = old.claims.iter().filter(|claim| !claim.is_trivial).collect();
    let has_moved =
        !claims.is_empty() && claims.iter().all(|claim| context.has_moved(&claim.key()));
    if has_twin
        || has_moved
        || context.names_removed_code(own_words())
        || (claims.is_empty() && old.calls.is_empty())
    {
        return None;
    }
    let [before, after] = context.change.files[old.file].sources();
    if is_commented_out(old, after) {
        return Some(Severity::High);
    }
    // In a table or a merged test, its inputs and expected values are written again.
    let literals: FxHashSet<&str> = old
        .words
        .iter()
        .filter(|word| word.starts_with(|first: char| first == '"' || first.is_ascii_digit()))
        .flat_map(|word| words(word))
        .collect();
    let distinct: FxHashSet<&str> = own_words().flat_map(words).collect();
    let share = |all: &FxHashSet<&str>| {
        all.iter().filter(|word| context.new_words.contains(*word)).count() as f64
            / all.len().max(1) as f64
    };
    let (words_kept, literals_kept) = (share(&distinct), share(&literals));
    let is_table_nearby = || {
        matched
            .added
            .iter()
            .chain(matched.pairs.iter().map(|(_, new)| new))
            .any(|new| !new.rows.is_empty() && new.file == old.file)
    };
    let is_unchanged_in_table =
        || is_table_nearby() && !literals.is_empty() && literals_kept >= 0.8;
    if (literals.len() >= 2 && literals_kept >= 0.9 && words_kept >= 0.6) || is_unchanged_in_table()
    {
        return None;
    }
    let is_replaced = (units.counts[1] >= units.counts[0] && words_kept >= 0.7)
        || is_rewritten(old, before, matched, |new| new.file == old.file || words_kept >= 0.5)
        || matched
            .added
            .iter()
            .any(|new| new.name == old.name && new.role == Role::Test && new.file != old.file);
    // The same body in another class may run against other fixtures.
    let has_lookalike = units.unchanged.iter().any(|(_, other)| Some(*other) == body)
        || units.after.iter().any(|new| new.role == Role::Test && new.words == old.words);
    let is_doubtful = is_replaced
        || has_lookalike
        || context.takes_code_away
        || context.touches_vanished(own_words())
        || words_kept >= 0.85
        || claims.is_empty() && old.words.len() < 4
        || context.may_explain_a_loss(old);
    Some(if is_doubtful { Severity::Medium } else { Severity::High })
}

/// There are new tests nearby that assert something, and that call most of what this one called.
fn is_rewritten(
    old: &Unit,
    before: &str,
    matched: &Matched<'_>,
    is_near: impl Fn(&Unit) -> bool,
) -> bool {
    let asserts =
        |new: &Unit| new.claims.iter().any(|claim| !claim.is_trivial && !claim.is_muffled);
    let successors: Vec<&&Unit> = (matched.added.iter())
        .filter(|new| is_near(new) && new.role == Role::Test && asserts(new))
        .take(50)
        .collect();
    // The framework's own calls stand in an assertion, but in neither of its sides.
    let is_a_check = |call: &String| {
        let has = |text: &str| words(text).any(|word| word == call);
        old.claims.iter().any(|claim| {
            has(claim.span.of(before)) && !has(&claim.subject) && !has(&claim.expected)
        })
    };
    let calls: Vec<&String> = old.calls.iter().filter(|call| !is_a_check(call)).collect();
    let kept = calls.iter().filter(|call| successors.iter().any(|new| new.calls.contains(**call)));
    !calls.is_empty() && kept.count() * 2 > calls.len()
}

/// Its text is still in the file, in a comment or a string.
fn is_commented_out(old: &Unit, after: &str) -> bool {
    after.match_indices(&old.name).take(8).any(|(at, _)| {
        let line = after[..at].rsplit('\n').next().unwrap_or("").trim_start();
        line.starts_with(['#', '/'])
            && ["def ", "fn ", "func ", "void ", "it(", "test("]
                .iter()
                .any(|start| line.contains(start))
    })
}

/// One finding for a file's tests that went together.
fn report(context: &Context<'_>, group: &[(&Unit, Severity)], out: &mut Reporter<'_>) {
    let ((first, severity), file) = (group[0], &context.change.files[group[0].0.file]);
    let titles: Vec<String> = group.iter().take(3).map(|(old, _)| old.title()).collect();
    let named = match group.len() {
        1 => format!("the test {} is", titles[0]),
        2 | 3 => format!("the tests {} are", titles.join(", ")),
        count => format!("{count} tests ({}, …) are", titles.join(", ")),
    };
    let how = match () {
        () if file.after.is_none() => "deleted with this file",
        () if is_commented_out(first, file.sources()[1]) => "commented out",
        () if file.sources()[1].contains(first.span.of(file.sources()[0])) => "no longer collected",
        () => "gone",
    };
    let why = if severity == Severity::High {
        ", and the code under test is still there"
    } else {
        "; check that the change replaces or removes what was tested"
    };
    out.report(&TEST_REMOVED, Some(first.site(first.span)), None, format!("{named} {how}{why}"))
        .severity(severity)
        .detail("tests", Vec::from_iter(group.iter().map(|(old, _)| old.name.clone())));
}
