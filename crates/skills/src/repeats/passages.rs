//! Runs of 40 tokens that stand in three files, wherever they start.
//!
//! Storing every run would cost a table entry for each token. Instead each file keeps the least
//! 20-token hash of every 21 in a row (winnowing), so two files that share a run are sure to share
//! a sample. Exact runs are hashed only around the samples that three files have.

use gatewright_source::Span;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Digest, Explained, Group, Occurrence, PASSAGE, Tokens};
use crate::document::Document;

pub(super) const NEARBY_LINES: usize = 8;
const SAMPLE_TOKENS: usize = 20;
const WINDOW: usize = PASSAGE.tokens - SAMPLE_TOKENS + 1;
const MIN_UNIQUE_TOKENS: usize = 12;
const MIN_USEFUL_TOKENS: usize = 14;

/// Each sample's span covers every run that could hold it.
pub(super) fn sample(tokens: &Tokens, prose: impl Iterator<Item = Span>) -> Vec<Digest> {
    let mut samples = Vec::new();
    let mut hashes = Vec::new();
    for run in prose.map(|span| tokens.within(span)).filter(|run| run.len() >= PASSAGE.tokens) {
        hashes.clear();
        hashes.extend(
            (run.start..=run.end - SAMPLE_TOKENS).map(|first| tokens.hash(first, SAMPLE_TOKENS)),
        );
        let mut least = 0;
        for start in 0..=hashes.len() - WINDOW {
            let newest = start + WINDOW - 1;
            if start == 0 || least < start {
                least = (start..=newest).rev().min_by_key(|&index| hashes[index]).unwrap_or(newest);
            } else if hashes[newest] < hashes[least] {
                least = newest;
            } else {
                continue;
            }
            let last = (run.start + least + PASSAGE.tokens).min(run.end) - 1;
            samples.push(Digest {
                hash: hashes[least],
                span: tokens.spans[run.start + start].join(tokens.spans[last]),
            });
        }
    }
    samples
}

/// Every telling run near a sample that enough files share.
pub(super) fn shingles(documents: &[&Document]) -> Vec<Occurrence> {
    let shared = shared_samples(documents);
    let in_file = |(file, document): (usize, &&Document)| {
        let mut regions: Vec<Span> = Vec::new();
        for sample in document.digests.samples.iter().filter(|sample| shared.contains(&key(sample)))
        {
            match regions.last_mut() {
                Some(last) if last.overlaps(sample.span) => *last = last.join(sample.span),
                _ => regions.push(sample.span),
            }
        }
        let mut found = Vec::new();
        for region in regions {
            let tokens = Tokens::read(document.source(), region);
            found.extend(telling_runs(&tokens, document.source()).map(|first| Occurrence {
                hash: tokens.hash(first, PASSAGE.tokens),
                file: file as u32,
                span: tokens.spans[first].join(tokens.spans[first + PASSAGE.tokens - 1]),
            }));
        }
        found
    };
    documents.par_iter().enumerate().flat_map_iter(in_file).collect()
}

/// A clash between two keys costs only a closer look.
fn key(sample: &Digest) -> u32 {
    (sample.hash >> 16) as u32
}

fn shared_samples(documents: &[&Document]) -> FxHashSet<u32> {
    let mut keys: Vec<(u32, u32)> =
        Vec::with_capacity(documents.iter().map(|document| document.digests.samples.len()).sum());
    for (file, document) in documents.iter().enumerate() {
        keys.extend(document.digests.samples.iter().map(|sample| (key(sample), file as u32)));
    }
    keys.par_sort_unstable();
    keys.dedup();
    keys.chunk_by(|a, b| a.0 == b.0)
        .filter(|files| files.len() >= PASSAGE.files)
        .map(|files| files[0].0)
        .collect()
}

/// The runs that are more than table rules and filler words.
fn telling_runs<'t>(tokens: &'t Tokens, source: &str) -> impl Iterator<Item = usize> + 't {
    const FILLER: &[&str] = &[
        "a", "an", "and", "are", "as", "at", "be", "by", "for", "from", "if", "in", "is", "it",
        "of", "on", "or", "that", "the", "this", "to", "with",
    ];
    let is_useful = |word: &str| {
        word.starts_with(char::is_alphanumeric)
            && !FILLER.iter().any(|filler| word.eq_ignore_ascii_case(filler))
    };
    let useful: Vec<bool> = tokens.spans.iter().map(|span| is_useful(span.of(source))).collect();
    (0..(useful.len() + 1).saturating_sub(PASSAGE.tokens)).filter(move |&first| {
        let mut distinct = [0; MIN_UNIQUE_TOKENS];
        let mut count = 0;
        let is_varied =
            (first..first + PASSAGE.tokens).map(|index| tokens.hash(index, 1)).any(|hash| {
                if !distinct[..count].contains(&hash) {
                    distinct[count] = hash;
                    count += 1;
                }
                count == MIN_UNIQUE_TOKENS
            });
        is_varied
            && useful[first..first + PASSAGE.tokens].iter().filter(|&&is_useful| is_useful).count()
                >= MIN_USEFUL_TOKENS
    })
}

/// Variants of one passage, shared by slightly different sets of files, are shown once: by the
/// variant that the most files have.
pub(super) fn collapse(mut groups: Vec<Group>) -> Vec<Group> {
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut shown = Explained::default();
    groups.retain(|group| {
        let end_of = |occurrence: &Occurrence| Occurrence {
            span: Span::empty(occurrence.span.end() - 1),
            ..*occurrence
        };
        let is_fresh = |occurrence: &&Occurrence| {
            !shown.covers(occurrence) && !shown.covers(&end_of(occurrence))
        };
        let is_new = group.iter().filter(is_fresh).count() * 2 > group.len();
        group.iter().filter(|_| is_new).for_each(|occurrence| shown.add(occurrence));
        is_new
    });
    groups
}
