//! All that a skill says after a change, to tell what has vanished from what is said elsewhere.

use std::cell::OnceCell;

use gatewright_prose::stems::stem;
use gatewright_skills::Document;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sentence::Sentence;
use crate::units;
use crate::vocabulary::{denies, is_filler};

pub(super) struct Remains<'d> {
    pub documents: Vec<&'d Document>,
    /// Built on first use, since most changes never need it.
    index: OnceCell<Index>,
}

#[derive(Default)]
struct Index {
    sentences: FxHashSet<u64>,
    stems: FxHashSet<String>,
    /// By stem, the keys of the denying sentences that have it.
    denials: FxHashMap<String, FxHashSet<u64>>,
}

impl<'d> Remains<'d> {
    pub fn of(documents: Vec<&'d Document>) -> Self {
        Self { documents, index: OnceCell::new() }
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for unit in self.documents.iter().flat_map(|document| units::read(document)) {
                for sentence in unit.sentences() {
                    index.sentences.insert(sentence.key);
                    index.stems.extend(sentence.words.iter().map(|word| stem(word)));
                    if sentence.words.iter().any(|word| denies(word)) {
                        for stem in &sentence.stems {
                            index.denials.entry(stem.clone()).or_default().insert(sentence.key);
                        }
                    }
                }
            }
            index
        })
    }

    pub fn says(&self, sentence: &Sentence) -> bool {
        self.index().sentences.contains(&sentence.key)
    }

    /// How many of the sentence's words the skill no longer has anywhere.
    pub fn words_missing(&self, sentence: &Sentence) -> usize {
        let telling = sentence.words.iter().filter(|word| !is_filler(word) && !denies(word));
        let stems: FxHashSet<String> = telling.map(|word| stem(word)).collect();
        stems.difference(&self.index().stems).count()
    }

    /// Whether one sentence still denies most of these stems.
    pub fn denies_most_of(&self, stems: &[String]) -> bool {
        let mut shared: FxHashMap<u64, usize> = FxHashMap::default();
        for key in stems.iter().filter_map(|stem| self.index().denials.get(stem)).flatten() {
            *shared.entry(*key).or_default() += 1;
        }
        shared.values().any(|count| count * 2 > stems.len())
    }
}
