//! A sentence or a line of code, as its words and the facts that no rewording may drop.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::vocabulary::{self, words};

#[derive(Debug, Default)]
pub(crate) struct Sentence {
    pub text: String,
    pub is_code: bool,
    pub words: Vec<String>,
    pub stems: Vec<String>,
    /// In order: numbers, flags, and in code the operators.
    pub literals: Vec<String>,
    /// Back-quoted parts and URLs.
    pub names: Vec<String>,
    /// The same for sentences that differ only in markup, spacing and letter case.
    pub key: u64,
}

impl Sentence {
    pub fn new(text: &str, is_code: bool) -> Self {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let words = words(&without_bundled_folders(&text));
        let literals = literals(&text, is_code);
        let key = FxBuildHasher.hash_one((&words, &literals));
        let stems = if is_code { distinct(words.clone()) } else { vocabulary::stems(&words) };
        let names = if is_code { Vec::new() } else { names(&text) };
        Self { text, is_code, words, stems, literals, names, key }
    }

    pub fn negations(&self) -> impl Iterator<Item = &String> {
        let is_idiom = |at: usize| {
            self.words
                .get(at + 1)
                .is_some_and(|next| ["forget", "hesitate"].contains(&next.as_str()))
        };
        let words = self.words.iter().enumerate();
        words
            .filter(move |&(at, word)| vocabulary::is_negation(word) && !is_idiom(at))
            .map(|(_, word)| word)
    }

    /// Numbers that are written as words, or given with a unit.
    pub fn measures(&self, is_wanted: fn(&str) -> bool) -> Vec<String> {
        let mut measures = Vec::new();
        for (index, word) in self.words.iter().enumerate() {
            let digits = word.len() - word.trim_start_matches(|c: char| c.is_ascii_digit()).len();
            let spelt =
                vocabulary::number_of(word).filter(|_| is_wanted(word)).map(|n| n.to_string());
            measures.extend(spelt.clone());
            let Some(number) = spelt.or((digits > 0).then(|| word[..digits].to_owned())) else {
                continue;
            };
            let attached = Some(&word[digits..]).filter(|rest| digits > 0 && !rest.is_empty());
            let unit = attached.or(self.words.get(index + 1).map(String::as_str));
            measures
                .extend(unit.and_then(vocabulary::unit_of).map(|unit| format!("{number} {unit}")));
        }
        measures
    }
}

fn distinct(mut words: Vec<String>) -> Vec<String> {
    words.sort_unstable();
    words.dedup();
    words
}

/// Text that moves into `references/` names its neighbours without the folder.
pub(crate) fn without_bundled_folders(text: &str) -> String {
    text.replace("references/", "/").replace("reference/", "/")
}

fn literals(text: &str, is_code: bool) -> Vec<String> {
    let (bytes, mut found, mut at) = (text.as_bytes(), Vec::new(), 0);
    let run = |from: usize, is_part: &dyn Fn(usize) -> bool| {
        (from..bytes.len()).find(|&at| !is_part(at)).unwrap_or(bytes.len())
    };
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    while at < bytes.len() {
        let opens_word = at == 0 || b" `([|/\"'=*,".contains(&bytes[at - 1]);
        let dashes =
            if bytes[at] == b'-' && opens_word { run(at, &|at| bytes[at] == b'-') - at } else { 0 };
        let end = if is_digit(at) {
            let is_thousands = |at: usize| {
                bytes[at] == b',' && (1..=3).all(|step| is_digit(at + step)) && !is_digit(at + 4)
            };
            run(at, &|at| {
                is_digit(at) || (bytes[at] == b'.' && is_digit(at + 1)) || is_thousands(at)
            })
        } else if matches!(dashes, 1 | 2)
            && bytes.get(at + dashes).is_some_and(u8::is_ascii_alphabetic)
        {
            run(at, &|at| bytes[at].is_ascii_alphanumeric() || b"-_".contains(&bytes[at]))
        } else if is_code && b"!<>|&=+".contains(&bytes[at]) {
            at + 1
        } else {
            at += dashes.max(1);
            continue;
        };
        found.push(text[at..end].replace(',', ""));
        at = end;
    }
    found
}

fn names(text: &str) -> Vec<String> {
    let closed = text.matches('`').count() / 2;
    let quoted = text.split('`').skip(1).step_by(2).take(closed);
    let addresses = text.split([' ', '(', ')', '<', '>']).filter(|word| word.starts_with("http"));
    let addresses = addresses.filter(|word| word.contains("://"));
    quoted
        .chain(addresses)
        .filter(|name| name.contains(char::is_alphanumeric))
        .map(str::to_owned)
        .collect()
}
