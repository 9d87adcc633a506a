//! Scores texts by the words that they share with the specs, with BM25.

use gatewright_prose::stems::stem;
use gatewright_prose::words::{is_stop_word, is_unspaced, split};
use rustc_hash::{FxHashMap, FxHashSet};

/// How soon more of the same word stops counting.
const SATURATION: f64 = 1.2;

/// How much a text's length counts against it, from 0 to 1.
#[derive(Clone, Copy)]
pub(super) struct LengthPenalty(pub f64);

pub(super) struct Query<'s> {
    /// Each term's place in `weights`.
    terms: FxHashMap<String, usize>,
    weights: Vec<f64>,
    written: FxHashSet<&'s str>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|sign: char| !sign.is_alphanumeric() && sign != '_').filter(|word| !word.is_empty())
}

/// `parseHTTPDate` and `parse_http_date` give `parse`, `http` and `date`.
fn parts(word: &str) -> Vec<String> {
    if word.contains(is_unspaced) {
        return split(word);
    }
    let letters: Vec<char> = word.chars().collect();
    let mut spaced = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let is_lower = |other: Option<&char>| other.is_some_and(|other| other.is_lowercase());
        if letter.is_uppercase()
            && (is_lower(letters[..at].last()) || is_lower(letters.get(at + 1)))
        {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// The stems of a word's parts. A name of several parts is also a term as a whole, and a rare one.
fn terms(word: &str) -> Vec<String> {
    let parts = parts(word);
    let telling = parts.iter().filter(|part| part.len() > 1 && !is_stop_word(part));
    let whole = (parts.len() > 1).then(|| format!("={}", parts.concat()));
    telling.map(|part| stem(part)).chain(whole).collect()
}

/// Divides by the highest, so that scores of different kinds can be added.
pub(super) fn scaled(mut scores: Vec<f64>) -> Vec<f64> {
    let highest = scores.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    scores.iter_mut().for_each(|score| *score /= highest);
    scores
}

impl<'s> Query<'s> {
    /// The first line of each spec counts twice, since it says what the spec is about.
    pub fn of(specs: &[&'s str]) -> Self {
        let titles = specs.iter().filter_map(|spec| spec.trim_start().lines().next());
        let written = specs.iter().copied().flat_map(words).collect();
        let mut query = Self { terms: FxHashMap::default(), weights: Vec::new(), written };
        for term in specs.iter().copied().chain(titles).flat_map(words).flat_map(terms) {
            let at = *query.terms.entry(term).or_insert(query.weights.len());
            query.weights.resize(query.terms.len(), 0.0);
            query.weights[at] += 1.0;
        }
        query.weights.iter_mut().for_each(|count| *count = 1.0 + count.ln());
        query
    }

    /// Whether a spec has this very word.
    pub fn has(&self, name: &str) -> bool {
        self.written.contains(name.trim_start_matches(['#', '$']))
    }

    /// From 0 to 1, for each text.
    pub fn scores<'t>(
        &self,
        texts: impl Iterator<Item = &'t str>,
        penalty: LengthPenalty,
    ) -> Vec<f64> {
        // For each word: how many terms it has, and which of them are the query's.
        let mut known: FxHashMap<&str, (usize, Vec<usize>)> = FxHashMap::default();
        let count = |text: &'t str| {
            let (mut length, mut hits) = (0, Vec::new());
            for word in words(text) {
                let (size, own) = known.entry(word).or_insert_with(|| {
                    let terms = terms(word);
                    (
                        terms.len(),
                        terms.iter().filter_map(|term| self.terms.get(term).copied()).collect(),
                    )
                });
                length += *size;
                hits.extend_from_slice(own);
            }
            hits.sort_unstable();
            let runs = hits.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f64));
            (length as f64, runs.collect())
        };
        let counted: Vec<(f64, Vec<(usize, f64)>)> = texts.map(count).collect();
        let mut holders = vec![0.0; self.weights.len()];
        counted.iter().flat_map(|(_, hits)| hits).for_each(|(term, _)| holders[*term] += 1.0);
        let total = counted.len() as f64;
        let usual_length = counted.iter().map(|(length, _)| length).sum::<f64>() / total;
        let score = |(length, hits): &(f64, Vec<(usize, f64)>)| {
            let damping = SATURATION * (1.0 - penalty.0 + penalty.0 * length / usual_length);
            let of_term = |&(term, count): &(usize, f64)| {
                let rarity = f64::ln_1p((total - holders[term] + 0.5) / (holders[term] + 0.5));
                self.weights[term] * rarity * count / (count + damping)
            };
            hits.iter().map(of_term).fold(0.0, |sum, part| sum + part)
        };
        scaled(counted.iter().map(score).collect())
    }
}
