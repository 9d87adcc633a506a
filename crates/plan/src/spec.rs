//! A spec in ordinary Markdown: its sections, its requirements, and what it says is already built.

mod requirements;

use std::sync::{Arc, OnceLock};

use gatewright_findings::Place;
use gatewright_prose::quote::Quotable;
use gatewright_source::{Span, sections};
use rustc_hash::FxHashMap;

use crate::load::Source;
use crate::words::{self, ContentStems};

pub(crate) struct Spec {
    /// `product`, `tech` or `design`.
    pub label: &'static str,
    pub source: Arc<Source>,
    pub sections: Vec<Section>,
    pub requirements: Vec<Requirement>,
    /// The items that "Implementation Status" calls done.
    pub built: Vec<Requirement>,
    /// From this index on, a requirement is one only because it is listed.
    first_unmarked: usize,
    by_id: FxHashMap<String, usize>,
    plain_text: OnceLock<String>,
    quotable: OnceLock<Quotable>,
}

pub(crate) struct Section {
    /// As `words::plain` gives it.
    pub title: String,
    pub span: Span,
}

pub(crate) struct Requirement {
    pub id: Option<String>,
    /// As `words::plain` gives it.
    pub text: String,
    pub stems: ContentStems,
    /// Its first line.
    pub span: Span,
    /// With all that belongs to it.
    pub whole: Span,
    pub parent: Option<usize>,
    /// False for what may be cited but needs no task: future work, success measures, known defects.
    pub needs_task: bool,
}

/// Ids compare without regard to letter case or leading zeros. A hyphen counts only between two numbers.
pub(crate) fn id_key(id: &str) -> String {
    let mut key = String::new();
    let mut characters = id.chars().filter(|character| *character != ' ').peekable();
    while let Some(character) = characters.next() {
        let is_between_numbers = key.ends_with(|last: char| last.is_ascii_digit())
            && characters.peek().is_some_and(char::is_ascii_digit);
        if character == '-' && !is_between_numbers {
            continue;
        }
        let is_leading_zero = character == '0'
            && !key.ends_with(|last: char| last.is_ascii_digit())
            && characters.peek().is_some_and(char::is_ascii_digit);
        key.extend((!is_leading_zero).then(|| character.to_ascii_uppercase()));
    }
    key
}

impl Spec {
    pub fn read(label: &'static str, source: Arc<Source>) -> Self {
        let mut spec = Self::without_requirements(label, source.clone());
        requirements::read_into(&mut spec, &source);
        spec
    }

    /// A spec whose requirements a format has found: each id, its first line, and all of it.
    pub fn of_items(
        label: &'static str,
        source: Arc<Source>,
        items: Vec<(String, Span, Span)>,
    ) -> Self {
        let mut spec = Self::without_requirements(label, source.clone());
        for (id, span, whole) in items {
            let (index, wording) = (spec.requirements.len(), whole.of(source.text.as_str()));
            if *spec.by_id.entry(id_key(&id)).or_insert(index) == index {
                spec.requirements.push(Requirement {
                    id: Some(id),
                    text: words::plain(wording),
                    stems: ContentStems::of(wording),
                    span,
                    whole,
                    parent: None,
                    needs_task: !span.of(source.text.as_str()).contains("~~"),
                });
            }
        }
        spec
    }

    fn without_requirements(label: &'static str, source: Arc<Source>) -> Self {
        let (text, headings) = (source.text.as_str(), &source.markdown.headings);
        let spans = sections::spans(headings, text.len());
        let sections = headings
            .iter()
            .zip(spans)
            .map(|(heading, span)| Section { title: words::plain(&heading.text), span })
            .collect();
        Self {
            label,
            source: source.clone(),
            sections,
            requirements: Vec::new(),
            built: Vec::new(),
            first_unmarked: usize::MAX,
            by_id: FxHashMap::default(),
            plain_text: OnceLock::new(),
            quotable: OnceLock::new(),
        }
    }

    pub fn at(&self, span: Span) -> Place {
        Place { path: self.source.path.clone(), span }
    }

    /// The requirement with this id. `R3` is requirement 3, and `FR-1.2` is item 1.2 of `FR-1`.
    pub fn find(&self, id: &str) -> Option<usize> {
        let key = id_key(id);
        let bare = ["REQUIREMENT", "REQ", "R", "FR"].iter().find_map(|prefix| {
            key.strip_prefix(prefix).filter(|rest| *prefix != "FR" || rest.contains('.'))
        });
        let known = self.by_id.get(&key).or_else(|| self.by_id.get(bare?)).copied();
        // If a requirement has no numbered items at all, as in a summarised spec, `2.1` is taken to mean requirement 2.
        let summarized = || {
            let (number, _) = key.rsplit_once('.')?;
            let has_items =
                (1..=9).any(|item| self.by_id.contains_key(&format!("{number}.{item}")));
            self.by_id.get(number).copied().filter(|_| !has_items)
        };
        known.or_else(summarized)
    }

    /// Failing `id` itself, the requirement that it is a part of, as `2.1a` is of `2.1`.
    pub fn find_or_whole(&self, id: &str) -> Option<usize> {
        let whole = id.trim_end_matches(|letter: char| letter.is_ascii_lowercase());
        self.find(id).or_else(|| self.find(whole))
    }

    /// The section that a reference names: by its title, by the last part of "A > B", or in part.
    pub fn section(&self, written: &str) -> Option<&Section> {
        let parts = || {
            [written]
                .into_iter()
                .chain(written.rsplit(['>', '/', '→', '—', ':']))
                .map(words::plain)
                .filter(|part| part != " ")
        };
        let exact =
            parts().find_map(|part| self.sections.iter().find(|section| section.title == part));
        exact.or_else(|| {
            parts()
                .find_map(|part| self.sections.iter().find(|section| section.title.contains(&part)))
        })
    }

    pub fn plain_text(&self) -> &str {
        self.plain_text.get_or_init(|| words::plain(self.source.text.as_str()))
    }

    pub(crate) fn quotable(&self) -> &Quotable {
        self.quotable.get_or_init(|| Quotable::new(self.source.text.as_str()))
    }

    /// Whether ids of this kind, such as `FR-1`, `FR-1-1` or plain numbers, are defined here at all.
    pub fn has_ids_like(&self, id: &str) -> bool {
        let kind = |key: &str| {
            let letters = key.chars().take_while(char::is_ascii_alphabetic);
            letters.chain(key.chars().filter(|it| *it == '-')).collect::<String>()
        };
        let wanted = kind(&id_key(id));
        self.by_id.keys().any(|key| kind(key) == wanted || (wanted == "R" && kind(key).is_empty()))
    }
}
