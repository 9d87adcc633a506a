//! Ranks the other specs of a project by how much they bear on some.

use std::collections::BTreeMap;

use gatewright_prose::stems::stem;
use gatewright_prose::words::plain;
use gatewright_source::files::read_text;
use gatewright_source::front_matter::Envelope;
use gatewright_source::path;
use gatewright_source::tree::Tree;
use gatewright_source::walk::{self, Options};
use schemars::JsonSchema;
use serde::Serialize;

const LEAST_SCORE: f64 = 0.05;
const MOST_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Related {
    /// From the project's top.
    pub path: String,
    pub score: f64,
    /// `front_matter`, `dependency_header`, `parent_ref`, `cross_ref`, `filename_pair` or `tfidf`.
    pub signals: Vec<&'static str>,
    #[serde(skip)]
    pub(crate) text: String,
}

/// Term weights, with a length of one.
struct Terms(BTreeMap<String, f64>);

impl Terms {
    /// `camelCase` and `snake_case` count as their words.
    fn counted(text: &str) -> BTreeMap<String, f64> {
        const STOP: &str = "the and for with that this are not from has have can must shall should will when each any all its into than then use new";
        let mut spaced = String::with_capacity(text.len());
        for letter in text.chars() {
            spaced.extend(
                (letter.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '),
            );
            spaced.push(letter);
        }
        let mut counts = BTreeMap::new();
        for word in plain(&spaced)
            .split_whitespace()
            .filter(|word| word.len() > 2 && !STOP.split(' ').any(|stop| stop == *word))
        {
            *counts.entry(stem(word)).or_insert(0.0) += 1.0;
        }
        counts
    }

    /// TF-IDF over these texts.
    fn of_all<'t>(texts: impl Iterator<Item = &'t str>) -> Vec<Self> {
        let counts: Vec<_> = texts.map(Self::counted).collect();
        let mut holders: BTreeMap<&str, f64> = BTreeMap::new();
        counts
            .iter()
            .flat_map(BTreeMap::keys)
            .for_each(|term| *holders.entry(term).or_default() += 1.0);
        let weigh = |own: &BTreeMap<String, f64>| {
            let rarity =
                |term: &str| ((1.0 + counts.len() as f64) / (1.0 + holders[term])).ln() + 1.0;
            let mut weights: BTreeMap<String, f64> = own
                .iter()
                .map(|(term, count)| (term.clone(), (1.0 + count.ln()) * rarity(term)))
                .collect();
            let length = weights.values().map(|weight| weight * weight).sum::<f64>().sqrt();
            weights.values_mut().for_each(|weight| *weight /= length);
            Self(weights)
        };
        counts.iter().map(weigh).collect()
    }

    fn cosine(&self, other: &Self) -> f64 {
        other
            .0
            .iter()
            .filter_map(|(term, weight)| Some(weight * self.0.get(term)?))
            .fold(0.0, |sum, part| sum + part)
    }
}

/// The folder that holds a spec and its neighbours.
fn library<'p>(spec: &'p str, root: &str) -> &'p str {
    let above = path::ancestors_within(path::parent(spec), root)
        .find(|folder| ["specs", "spec", "rfcs"].contains(&path::name(folder)));
    let is_by_kind = ["product", "tech", "design"].contains(&path::name(path::parent(spec)));
    above.unwrap_or(if is_by_kind { path::parent(path::parent(spec)) } else { path::parent(spec) })
}

/// How `text`, which is the spec at `from`, points at `other`.
fn link(from: &str, text: &str, other: &str) -> Option<(&'static str, f64)> {
    let head = Envelope::find(text).body_start();
    let listed = text[..head].split_once("related:").map_or("", |(_, rest)| rest);
    let names_it = |line: &str, by_stem: bool| {
        let words = line
            .split(|mark: char| mark.is_whitespace() || "()[]`\"',#<>".contains(mark))
            .map(|word| word.trim_end_matches('.'));
        words.filter(|word| !word.is_empty()).any(|word| {
            (by_stem && word == path::stem(other))
                || (path::is_markdown(word)
                    && (path::join(path::parent(from), word) == other
                        || (word.contains('/') && other.ends_with(&format!("/{word}")))))
        })
    };
    let is_of_the_list =
        |(at, line): &(usize, &str)| *at == 0 || line.trim_start().starts_with("- ");
    if listed.lines().enumerate().take_while(is_of_the_list).any(|(_, line)| names_it(line, true)) {
        return Some(("front_matter", 0.75));
    }
    let line =
        text[head..].lines().find(|line| names_it(line, false))?.replace('*', "").to_lowercase();
    Some(match () {
        () if line.starts_with("> depends on") => ("dependency_header", 0.5),
        () if line.starts_with("> parent rfc") || line.starts_with("> see [") => {
            ("parent_ref", 0.1)
        }
        () => ("cross_ref", 0.5),
    })
}

/// `own` are real paths with their texts. The best comes first.
pub fn related(tree: &Tree<'_>, own: &[(&str, &str)]) -> Vec<Related> {
    let mut folders: Vec<String> =
        own.iter().map(|(file, _)| library(file, &tree.root).to_owned()).collect();
    folders.dedup();
    let depth = if folders.contains(&tree.root) { 0 } else { 4 };
    let walk = walk::walk(
        tree,
        &folders,
        &Options {
            max_depth: depth,
            follow_links: false,
            exclude: &walk::matcher(&tree.root, &[]),
        },
    );
    let is_spec = |file: &&String| {
        let is_other_page = [
            "readme",
            "changelog",
            "template",
            "tasks",
            "license",
            "contributing",
            "agents",
            "claude",
        ]
        .contains(&path::stem(file).to_lowercase().as_str());
        path::is_markdown(file)
            && !is_other_page
            && !file.contains("/defects/")
            && own.iter().all(|(spec, _)| spec != file)
    };
    let others: Vec<(&String, String)> = walk
        .files
        .iter()
        .filter(is_spec)
        .filter_map(|file| {
            Some((file, read_text(tree.files, file, MOST_BYTES).ok()?.as_str().to_owned()))
        })
        .collect();
    let whole: String = own.iter().map(|(_, text)| format!("{text}\n")).collect();
    let terms = Terms::of_all(
        std::iter::once(whole.as_str()).chain(others.iter().map(|(_, text)| text.as_str())),
    );
    let score = |((file, text), other): ((&String, String), &Terms)| {
        let outward = own.iter().filter_map(|(spec, own_text)| link(spec, own_text, file));
        let inward =
            own.iter().filter_map(|(spec, _)| link(file, &text, spec)).map(|_| ("cross_ref", 0.5));
        let pair = own.iter().any(|(spec, _)| {
            path::name(spec) == path::name(file)
                && !["spec", "plan", "requirements", "design"].contains(&path::stem(spec))
        });
        let boosts: Vec<(&str, f64)> =
            outward.chain(inward).take(1).chain(pair.then_some(("filename_pair", 0.15))).collect();
        let cosine = terms[0].cosine(other);
        let score = boosts.iter().map(|(_, boost)| boost).sum::<f64>() + cosine;
        let signals = boosts
            .iter()
            .map(|(signal, _)| *signal)
            .chain((cosine >= LEAST_SCORE).then_some("tfidf"))
            .collect();
        Related {
            path: path::relative(file, &tree.root),
            score: (score * 100.0).round() / 100.0,
            signals,
            text,
        }
    };
    let mut ranked: Vec<Related> = others
        .into_iter()
        .zip(&terms[1..])
        .map(score)
        .filter(|related| related.score >= LEAST_SCORE)
        .collect();
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    ranked
}
