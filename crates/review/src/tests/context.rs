//! What the rest of the change says about a test that lost something: it moved, or its code went too.

use std::sync::OnceLock;

use gatewright_codemap::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::claim::Claim;
use super::matching::Matched;
use super::{Role, Unit};
use crate::summary::Summary;
use crate::tokens::words;
use crate::{Change, ChangedFile};

const REWORKED_TESTS: usize = 5;

pub(super) struct Context<'s> {
    pub change: &'s Change,
    pub summaries: &'s [Summary],
    /// What the code outside tests no longer defines.
    removed_names: FxHashSet<&'s str>,
    /// Other names that it no longer has, and the strings on its changed lines.
    vanished: FxHashSet<&'s str>,
    /// The claims and rows that some test has gained.
    gained: FxHashSet<String>,
    /// Every word on a line that was added to tests or to their data.
    pub new_words: FxHashSet<&'s str>,
    /// The helpers in changed files, and whether each may assert.
    pub helpers: FxHashMap<&'s str, bool>,
    /// The change mostly takes code away, as a revert does.
    pub takes_code_away: bool,
    /// Many old tests are written anew, as in a move to another library.
    is_a_rework: bool,
    /// The longer names and strings on or near a new line of code that speaks of a deprecation.
    deprecated: FxHashSet<&'s str>,
    /// For each file, since the answer takes a call of git.
    reverts: Vec<OnceLock<bool>>,
}

impl<'s> Context<'s> {
    pub fn new(change: &'s Change, summaries: &'s [Summary], matched: &Matched<'s>) -> Self {
        let defined =
            |side: usize| summaries.iter().flat_map(move |summary| &summary.definitions[side]);
        let added: FxHashSet<&str> =
            defined(1).map(|definition| definition.name.as_str()).collect();
        let removed = defined(0).filter(|definition| !added.contains(definition.name.as_str()));
        let (fields, symbols): (Vec<_>, Vec<_>) =
            removed.partition(|definition| definition.kind == Kind::Field);
        let mut gained = FxHashSet::default();
        // What a helper asserts counts only if something calls it.
        let called: FxHashSet<&String> = (summaries.iter())
            .flat_map(|summary| &summary.units.after)
            .flat_map(|unit| &unit.calls)
            .collect();
        let runs = |new: &&&Unit| new.role != Role::Helper || called.contains(&new.name);
        for (old, new) in matched
            .pairs
            .iter()
            .map(|(old, new)| (Some(*old), *new))
            .chain(matched.added.iter().filter(runs).map(|new| (None, *new)))
        {
            let keys = |unit: &'s Unit| {
                unit.claims
                    .iter()
                    .filter(|claim| !claim.is_muffled)
                    .map(Claim::key)
                    .chain(unit.rows.iter().map(|(row, _)| row.clone()))
            };
            let had: FxHashSet<String> = old.into_iter().flat_map(keys).collect();
            gained.extend(keys(new).filter(|key| !had.contains(key)));
        }
        let (mut new_words, mut product_words) = (FxHashSet::default(), FxHashSet::default());
        for (file, summary) in change.files.iter().zip(summaries) {
            let Some(after) = &file.after else { continue };
            let is_data =
                summary.unjudged.is_some() && gatewright_codemap::is_test_file(&file.path);
            let units = summary.units.after.iter().flat_map(|unit| &unit.words);
            let written: FxHashSet<&str> = units.flat_map(|word| words(word)).collect();
            for line in &after.own_lines {
                if is_data || summary.test_code.iter().any(|part| part.overlaps(*line)) {
                    // A word in a comment, or in a test that no longer runs, is not among those of the units.
                    new_words.extend(
                        words(line.of(after.source()))
                            .filter(|word| is_data || written.contains(word)),
                    );
                } else if summary.unjudged.is_none() {
                    product_words.extend(words(line.of(after.source())));
                }
            }
        }
        let is_edited_soundly = |(old, new): &&(&Unit, &Unit)| {
            let strength = |unit: &Unit| {
                unit.claims.iter().map(|claim| usize::from(claim.strength())).sum::<usize>()
            };
            old.role == Role::Test
                && old.words != new.words
                && new.switches.len() <= old.switches.len()
                && strength(new) >= strength(old)
                && old.claims.iter().all(|claim| {
                    claim.expected.is_empty()
                        || new.claims.iter().any(|other| other.expected == claim.expected)
                })
        };
        let vanished = summaries.iter().flat_map(|summary| &summary.vanished).map(String::as_str);
        let churn =
            |side: usize| summaries.iter().map(|summary| summary.churn[side]).sum::<usize>();
        Self {
            change,
            summaries,
            removed_names: symbols.iter().map(|definition| definition.name.as_str()).collect(),
            vanished: vanished
                .chain(fields.iter().map(|field| field.name.as_str()))
                .filter(|word| !product_words.contains(word))
                .chain(change.files.iter().zip(summaries).flat_map(changed_strings))
                .collect(),
            helpers: summaries
                .iter()
                .flat_map(|summary| &summary.units.helpers)
                .map(|(name, asserts)| (name.as_str(), *asserts))
                .collect(),
            takes_code_away: churn(0) >= 3 && churn(0) > 2 * churn(1),
            is_a_rework: matched.pairs.iter().filter(is_edited_soundly).count() >= REWORKED_TESTS,
            deprecated: change.files.iter().zip(summaries).flat_map(deprecated_words).collect(),
            reverts: vec![OnceLock::new(); summaries.len()],
            gained,
            new_words,
        }
    }

    /// The change reworks the suite, deprecates something that `old` used, or is a revert.
    pub fn may_explain_a_loss(&self, old: &Unit) -> bool {
        self.is_a_rework
            || old.words.iter().any(|word| self.deprecated.contains(word.trim_matches('"')))
            || self.is_a_revert(old.file)
    }

    /// The last commit to this file of tests also changed some code, which is now as it was before that.
    fn is_a_revert(&self, tests: usize) -> bool {
        const MOST_FILES: usize = 8;
        let Change { files, repository, .. } = self.change;
        let is_code = |(_, summary): &(_, &Summary)| summary.churn.iter().any(|lines| *lines > 0);
        let code: Vec<&ChangedFile> =
            files.iter().zip(self.summaries).filter(is_code).map(|(file, _)| file).collect();
        let undoes_it = || {
            let earlier = repository.before_last_change(&files[tests].path)?;
            let is_put_back = |file: &&ChangedFile| {
                repository.read_at(&earlier, &file.path).is_some_and(|old| old == file.sources()[1])
            };
            Some(code.iter().any(is_put_back))
        };
        (1..=MOST_FILES).contains(&code.len())
            && files.len() <= 2 * MOST_FILES
            && *self.reverts[tests].get_or_init(|| undoes_it() == Some(true))
    }

    pub fn has_moved(&self, key: &str) -> bool {
        self.gained.contains(key)
    }

    /// `text` uses something that the change has removed from the code.
    pub fn names_removed_code<'w>(&self, mut words: impl Iterator<Item = &'w str>) -> bool {
        words.any(|word| self.removed_names.contains(word))
    }

    /// It has a name or a string that the code no longer has, so it may have been about that.
    pub fn touches_vanished<'w>(&self, mut words: impl Iterator<Item = &'w str>) -> bool {
        words.any(|word| self.vanished.contains(word.trim_matches('"')))
    }
}

fn deprecated_words<'s>((file, summary): (&'s ChangedFile, &Summary)) -> Vec<&'s str> {
    /// In bytes, to either side. It takes in the head of the function that warns.
    const REACH: usize = 400;
    let Some(after) = file.after.as_ref().filter(|_| summary.churn[1] > 0) else {
        return Vec::new();
    };
    let text = after.source();
    let notices = after.own_lines.iter().filter(|line| line.of(text).contains("eprecat")).take(50);
    let around = notices.map(|line| {
        &text[text.floor_char_boundary(line.start().saturating_sub(REACH))
            ..text.floor_char_boundary(line.end() + REACH)]
    });
    around.flat_map(words).filter(|word| word.len() > 6).collect()
}

fn changed_strings<'s>((file, summary): (&'s ChangedFile, &Summary)) -> Vec<&'s str> {
    let is_code = summary.test_code.is_empty() && summary.churn.iter().any(|lines| *lines > 0);
    let versions = [&file.before, &file.after].into_iter().flatten().filter(|_| is_code);
    let lines =
        versions.flat_map(|version| version.own_lines.iter().map(|line| line.of(version.source())));
    let strings = lines.flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2));
    strings.filter(|text| text.len() > 4).take(2_000).collect()
}
