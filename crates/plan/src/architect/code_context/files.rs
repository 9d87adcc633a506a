//! The project's files, by how much each bears on the specs.

use std::borrow::Cow;

use gatewright_codemap::{CodeMap, is_test_file};
use gatewright_source::files::read_text;
use gatewright_source::path;
use gatewright_source::recent_commits::recent_commits;
use rustc_hash::{FxHashMap, FxHashSet};

use super::search::{LengthPenalty, Query, scaled};
use crate::align::{Aligned, ClaimKind};
use crate::{Plans, words};

const MOST_BYTES: u64 = 512 << 10;
const PROSE: &[&str] = &["md", "markdown", "mdx", "rst", "adoc"];
/// These are quoted only if a spec names them, since settings may be private.
const SETTINGS: &[&str] =
    &["cfg", "css", "graphql", "html", "ini", "json", "proto", "toml", "txt", "xml", "yaml", "yml"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Source,
    Test,
    Doc,
}

pub(super) struct File<'m> {
    pub path: &'m str,
    /// Its place in the map, if it is parsed.
    pub mapped: Option<usize>,
    pub purpose: Purpose,
    /// Empty if the file is only listed.
    pub text: Cow<'m, str>,
    pub is_named: bool,
    pub score: f64,
}

pub(super) fn is_changelog(file: &str) -> bool {
    !words::is_source_file(file)
        && ["changelog", "changes", "history", "news"]
            .contains(&path::stem(file).to_lowercase().as_str())
}

/// How much each file was changed by earlier commits whose messages read like the specs.
fn changed_for_the_like(root: &str, query: &Query<'_>, paths: &[String]) -> Vec<f64> {
    const MOST_COMMITS: usize = 1_000;
    // A commit of more files is a sweep, and says nothing of any one.
    const MOST_FILES: usize = 30;
    const MESSAGE_BYTES: usize = 600;
    let commits = recent_commits(root, MOST_COMMITS).unwrap_or_default();
    let messages = commits
        .iter()
        .map(|commit| &commit.message[..commit.message.floor_char_boundary(MESSAGE_BYTES)]);
    let likeness = query.scores(messages, LengthPenalty(0.75));
    let mut sums: FxHashMap<&str, f64> = FxHashMap::default();
    for (commit, likeness) in
        commits.iter().zip(likeness).filter(|(own, _)| own.files.len() <= MOST_FILES)
    {
        // The cube lets a few close commits outweigh many distant ones.
        let share = likeness.powi(3) / (commit.files.len() as f64).sqrt();
        commit.files.iter().for_each(|file| *sums.entry(file).or_default() += share);
    }
    scaled(paths.iter().map(|file| sums.get(file.as_str()).map_or(0.0, |sum| sum.sqrt())).collect())
}

/// The best first. `sent` holds the real paths of what the request has whole elsewhere.
pub(super) fn ranked<'m>(
    plans: &'m Plans<'_>,
    query: &Query<'_>,
    aligned: &[Aligned],
    sent: &[String],
) -> Vec<File<'m>> {
    let map: &CodeMap = plans.map();
    let named: FxHashSet<&str> = (aligned.iter())
        .filter(|claim| claim.symbol.is_none() && claim.kind != ClaimKind::Function)
        .filter_map(|claim| claim.file.as_deref())
        .collect();
    let file = |path: &'m String| {
        let (mapped, is_named) = (map.file(path), named.contains(path.as_str()));
        // A file that the map could read and did not is generated, or too large.
        let is_other_code =
            words::is_source_file(path) && gatewright_codemap::Language::of(path, "").is_none();
        let is_schema = path::has_extension(path, &["sql", "prisma"]);
        let purpose = match mapped.is_some() || is_other_code || is_schema {
            true if is_test_file(path) => Purpose::Test,
            true => Purpose::Source,
            false => Purpose::Doc,
        };
        let real = path::join(plans.code_root(), path);
        let is_quoted = purpose != Purpose::Doc
            || path::has_extension(path, PROSE)
            || is_changelog(path)
            || (is_named && path::has_extension(path, SETTINGS));
        let text = match mapped {
            Some(at) => Cow::Borrowed(map.files[at].text.as_str()),
            None if is_quoted && !sent.contains(&real) => {
                read_text(plans.tree.files, &real, MOST_BYTES)
                    .map(|text| Cow::Owned(text.as_str().to_owned()))
                    .unwrap_or_default()
            }
            None => Cow::default(),
        };
        File { path, mapped, purpose, text, is_named, score: 0.0 }
    };
    let mut files: Vec<File<'m>> = map.all_paths.iter().map(file).collect();
    let by_text = query.scores(files.iter().map(|file| &*file.text), LengthPenalty(0.75));
    let by_path = query.scores(files.iter().map(|file| file.path), LengthPenalty(0.3));
    let by_history = changed_for_the_like(plans.code_root(), query, &map.all_paths);
    let holds_named: FxHashSet<&str> =
        aligned.iter().filter_map(|claim| claim.file.as_deref()).collect();
    for (at, file) in files.iter_mut().enumerate() {
        let by_spec = 2.0 * f64::from(file.is_named) + f64::from(holds_named.contains(file.path));
        file.score = 1.5 * by_text[at] + 0.5 * by_path[at] + 2.9 * by_history[at] + by_spec;
    }
    files.sort_by(|a, b| b.score.total_cmp(&a.score));
    files
}
