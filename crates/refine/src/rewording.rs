//! Whether a sentence that is gone lives on in the sentences that are new.

use gatewright_prose::stems::stem;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sentence::{Sentence, without_bundled_folders};
use crate::units::{Kind, Unit};
use crate::vocabulary::{self, is_typo, words};

/// How much a stem tells: the fewer sentences have it, the more.
pub(crate) struct Weights<'s> {
    uses: FxHashMap<&'s str, usize>,
    sentences: usize,
}

impl<'s> Weights<'s> {
    pub fn of(sentences: impl Iterator<Item = &'s Sentence>) -> Self {
        let mut weights = Self { uses: FxHashMap::default(), sentences: 0 };
        for sentence in sentences {
            weights.sentences += 1;
            sentence.stems.iter().for_each(|stem| *weights.uses.entry(stem).or_default() += 1);
        }
        weights
    }

    fn get(&self, stem: &str) -> f64 {
        (1.0 + self.sentences as f64 / self.uses.get(stem).copied().unwrap_or(1) as f64).ln()
    }
}

/// The new sentences, in the order of their files.
pub(crate) struct Pool<'s> {
    sentences: Vec<&'s Sentence>,
    by_stem: FxHashMap<&'s str, Vec<usize>>,
    weights: &'s Weights<'s>,
}

/// Neighbouring new sentences that together come closest to an old one.
pub(crate) struct Counterpart {
    /// The closest first.
    pub members: Vec<usize>,
    pub share: f64,
}

/// Bounds the work in a large change. A stem that more sentences have does not pick one out.
const MOST_CANDIDATES: usize = 60;
/// A sentence may have become a list.
const MOST_MEMBERS: usize = 10;

impl<'s> Pool<'s> {
    pub fn new(sentences: Vec<&'s Sentence>, weights: &'s Weights<'s>) -> Self {
        let mut by_stem: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (index, sentence) in sentences.iter().enumerate() {
            for stem in &sentence.stems {
                by_stem.entry(stem).or_default().push(index);
            }
        }
        Self { sentences, by_stem, weights }
    }

    /// `nearby` are the new sentences where the old one stood, which may share no stem with it.
    pub fn closest(
        &self,
        old: &Sentence,
        nearby: impl Iterator<Item = usize>,
    ) -> Option<Counterpart> {
        let mut lists: Vec<_> =
            old.stems.iter().filter_map(|stem| self.by_stem.get(stem.as_str())).collect();
        lists.sort_by_key(|list| list.len());
        let mut seen = FxHashSet::default();
        let candidates = nearby.take(8).chain(lists.into_iter().flatten().copied());
        let candidates = candidates.filter(|&index| seen.insert(index)).take(MOST_CANDIDATES);
        let likeness = |index: usize| {
            let new = self.sentences[index];
            let size = new.words.len().min(old.words.len()) as f64
                / new.words.len().max(old.words.len()) as f64;
            (self.share(old, &[index]) + size / 10.0, index)
        };
        let (_, best) = candidates
            .map(likeness)
            .reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        let mut counterpart = Counterpart { members: vec![best], share: self.share(old, &[best]) };
        // A sentence that is only edited must not borrow what it dropped from a neighbour.
        if !is_same_wording(old, &[self.sentences[best]])
            || self.sentences[best].words.len() + 2 < old.words.len()
        {
            self.widen(old, &mut counterpart);
        }
        Some(counterpart)
    }

    fn widen(&self, old: &Sentence, counterpart: &mut Counterpart) {
        let score = |members: &[usize]| {
            self.share(old, members) - missing_facts(old, &self.gather(members)).len() as f64
        };
        let Counterpart { members, share } = counterpart;
        while members.len() < MOST_MEMBERS {
            let (first, last) = members
                .iter()
                .fold((usize::MAX, 0), |(low, high), &at| (low.min(at), high.max(at)));
            let beside = first.saturating_sub(2)..(last + 3).min(self.sentences.len());
            let present = score(members);
            let gains = beside.filter(|index| !members.contains(index));
            let gains = gains.map(|index| (score(&[&members[..], &[index]].concat()), index));
            match gains.filter(|(score, _)| *score > present).max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, index)) => members.push(index),
                None => break,
            }
        }
        *share = self.share(old, members);
    }

    fn gather(&self, members: &[usize]) -> Vec<&'s Sentence> {
        let mut members = members.to_vec();
        members.sort_unstable();
        members.into_iter().map(|index| self.sentences[index]).collect()
    }

    fn share(&self, old: &Sentence, members: &[usize]) -> f64 {
        let new = self.gather(members);
        let weigh = |stems: &mut dyn Iterator<Item = &String>| {
            stems.map(|stem| self.weights.get(stem)).sum::<f64>()
        };
        1.0 - weigh(&mut missing_stems(old, &new).into_iter()) / weigh(&mut old.stems.iter())
    }

    /// What of `old` its counterpart does not say.
    pub fn dropped(&self, old: &Sentence, counterpart: &Counterpart) -> Vec<String> {
        let new = self.gather(&counterpart.members);
        let mut dropped = missing_facts(old, &new);
        if let ([only], []) = (&new[..], &dropped[..]) {
            dropped.extend(turned_round(old, only));
        }
        let missing = missing_stems(old, &new);
        let adds_nothing = new.iter().all(|sentence| missing_stems(sentence, &[old]).is_empty());
        // Code has no synonyms; and words that go with none in their place are cut, not reworded.
        let commas = |sentence: &Sentence| sentence.text.matches([',', '，', '、']).count();
        let is_off_a_list = commas(old) >= 2 && new.len() == 1 && commas(new[0]) < commas(old);
        if old.is_code || (adds_nothing && (missing.len() >= 3 || is_off_a_list)) {
            let is_missing =
                |word: &&String| missing.contains(word) || missing.contains(&&stem(word));
            let cut: Vec<&str> = old.words.iter().filter(is_missing).map(String::as_str).collect();
            dropped.extend((!cut.is_empty() && dropped.is_empty()).then(|| cut.join(" ")));
        }
        dropped
    }

    /// A negation that was put into a sentence which is otherwise the same.
    pub fn reversal(&self, old: &Sentence, counterpart: &Counterpart) -> Option<&'s String> {
        let &[only] = &counterpart.members[..] else { return None };
        let new = self.sentences[only];
        let added = new.negations().find(|word| {
            !old.words.iter().any(|was| {
                was == *word || is_typo(was, word) && was.len() > 2 && !new.words.contains(was)
            })
        })?;
        let is_reversed = new.negations().count() > old.negations().count()
            && !old.words.iter().any(|word| vocabulary::denies(word))
            && new.words.len() <= old.words.len() + 2
            && is_same_wording(old, &[new]);
        is_reversed.then_some(added)
    }
}

fn missing_stems<'o>(old: &'o Sentence, new: &[&Sentence]) -> Vec<&'o String> {
    /// Past this many words we do not look for typos, since that compares all pairs of words.
    const LONGEST: usize = 300;
    let has = |stem: &String| {
        new.iter().any(|sentence| {
            sentence.stems.binary_search(stem).is_ok()
                || (sentence.is_code != old.is_code
                    && sentence
                        .words
                        .iter()
                        .take(LONGEST)
                        .any(|word| vocabulary::is_form_of(word, stem)))
        })
    };
    let mut missing: Vec<&String> = old.stems.iter().filter(|stem| !has(stem)).collect();
    if (1..=2).contains(&missing.len()) && old.words.len() <= LONGEST {
        let fresh = new.iter().flat_map(|sentence| &sentence.words).take(LONGEST);
        let fresh: Vec<_> = fresh.filter(|word| !old.words.contains(word)).collect();
        let forms = |stem: &'o String| {
            old.words.iter().filter(move |word| vocabulary::is_form_of(word, stem))
        };
        missing
            .retain(|stem| !forms(stem).any(|word| fresh.iter().any(|fresh| is_typo(word, fresh))));
    }
    missing
}

/// Finds a reversed meaning in nearly equal sentences: a word replaced by its opposite, or a negation
/// that moved to another word.
fn turned_round(old: &Sentence, new: &Sentence) -> Option<String> {
    let swapped: Vec<usize> =
        (0..old.words.len()).filter(|&at| new.words.get(at) != Some(&old.words[at])).collect();
    if old.words.len() != new.words.len() || swapped.len() > 2 {
        return None;
    }
    swapped.iter().find_map(|&at| {
        let denial = at
            .checked_sub(1)
            .map(|before| &old.words[before])
            .filter(|word| vocabulary::is_negation(word));
        match denial {
            Some(denial) if swapped.iter().any(|&other| new.words[other] == old.words[at]) => {
                Some(format!("{denial} {}", old.words[at]))
            }
            _ => vocabulary::are_opposites(&old.words[at], &new.words[at])
                .then(|| old.words[at].clone()),
        }
    })
}

pub(crate) fn is_same_wording(old: &Sentence, new: &[&Sentence]) -> bool {
    let count = |stems: Vec<&String>| {
        stems.iter().filter(|stem| !stem.contains(|c: char| c.is_ascii_digit())).count()
    };
    let added: usize = new.iter().map(|sentence| count(missing_stems(sentence, &[old]))).sum();
    let slack = usize::from(old.stems.len() >= 4);
    added <= slack && count(missing_stems(old, new)) <= slack
}

/// The numbers, flags, names and negations of `old` that `new` lacks. A rewording may say each of
/// them once and in any order; the same wording must have them all, as they stood.
fn missing_facts(old: &Sentence, new: &[&Sentence]) -> Vec<String> {
    let is_same = is_same_wording(old, new);
    let spelt = new.iter().flat_map(|sentence| sentence.measures(|_| true));
    let written: Vec<&String> = new.iter().flat_map(|sentence| &sentence.literals).collect();
    let known: FxHashSet<String> =
        spelt.chain(written.iter().map(|literal| (*literal).clone())).collect();
    let own = old.literals.iter().cloned().chain(old.measures(vocabulary::is_count));
    let mut missing: Vec<String> = own.filter(|fact| !known.contains(fact)).collect();
    let is_replaced = written.len() >= old.literals.len() && new.len() == 1;
    if missing.is_empty() && (is_same || old.is_code) && is_replaced {
        let mut rest = written.iter();
        missing.extend(
            old.literals.iter().find(|literal| !rest.any(|other| other == literal)).cloned(),
        );
    }
    let new_words: Vec<&String> = new.iter().flat_map(|sentence| &sentence.words).collect();
    let holds = |name: &str| {
        let own = words(&without_bundled_folders(name));
        // A command may gain a flag, and a pointer may follow its text to another page.
        let has_become = |other: &String| {
            let mut rest = words(other).into_iter();
            (name.ends_with(".md") && other.ends_with(".md") && name.contains("references/"))
                || (name.contains(' ') && own.iter().all(|word| rest.any(|later| later == *word)))
        };
        own.is_empty()
            || new_words.windows(own.len()).any(|run| run.iter().copied().eq(&own))
            || new
                .iter()
                .flat_map(|sentence| &sentence.names)
                .filter(|other| !old.names.contains(other))
                .any(has_become)
    };
    let names: Vec<&String> =
        old.names.iter().take(MOST_CANDIDATES).filter(|name| !holds(name)).collect();
    // The digits of an address are no numbers of their own.
    missing.retain(|fact| {
        !names.iter().any(|name| name.contains("://") && name.contains(fact.as_str()))
    });
    if missing.is_empty() {
        missing.extend(names.into_iter().cloned());
    }
    let kept = new.iter().flat_map(|sentence| sentence.negations()).count();
    let is_said_otherwise = |word: &&String| vocabulary::denies(word) && !old.words.contains(word);
    let is_denied = new_words.iter().any(is_said_otherwise) || (kept > 0 && !is_same);
    if kept < old.negations().count() && !is_denied {
        let count = |word: &String, words: &mut dyn Iterator<Item = &String>| {
            words.filter(|other| *other == word).count()
        };
        let is_fewer = |word: &&String| {
            count(word, &mut new_words.iter().copied()) < count(word, &mut old.words.iter())
        };
        missing.extend(old.negations().find(is_fewer).cloned());
    }
    missing.dedup();
    missing
}

/// For each sentence, how well the next unit would score as its rewording. This measures how much text
/// on the same subject looks like a rewording by chance.
pub fn shares_by_chance(units: &[Unit]) -> Vec<f64> {
    let weights = Weights::of(units.iter().flat_map(|unit| unit.sentences()));
    let shares = units
        .windows(2)
        .filter(|pair| !matches!(pair[0].kind, Kind::Heading(_) | Kind::Code | Kind::Field))
        .flat_map(|pair| {
            let pool = Pool::new(pair[1].sentences().iter().collect(), &weights);
            pair[0]
                .sentences()
                .iter()
                .map(move |old| pool.closest(old, 0..1).map_or(0.0, |found| found.share))
        });
    shares.collect()
}
