//! Spells out a list of cited ids by what the spec defines: ranges, short forms, and numbers that are no ids.

use gatewright_prose::words::is_stop_word;
use gatewright_source::Span;

use super::citations::{IdRange, is_separator};
use crate::model::Spanned;
use crate::spec::{Spec, id_key};

pub(super) fn spell_out(text: &str, spec: Option<&Spec>, cited: Vec<IdRange>) -> Vec<Spanned> {
    let reader = Reader { text, spec };
    let mut ids: Vec<Spanned> = Vec::new();
    for IdRange { first, last } in cited {
        let in_same_list = ids.last().filter(|previous| reader.gap(previous, &first).is_some());
        let first = match in_same_list {
            Some(previous) => reader.after(previous, first, false),
            None => Some(first),
        };
        let Some(first) = first else { continue };
        let (first, last) = match last {
            None => reader.as_range(&first).unwrap_or((first, None)),
            Some(last) => {
                let last = reader.after(&first, last, true);
                (first, last)
            }
        };
        let inside = spec.zip(last.as_ref()).map(|(spec, last)| between(spec, &first, last));
        ids.push(first);
        ids.extend(inside.into_iter().flatten().chain(last));
    }
    ids
}

struct Reader<'a> {
    text: &'a str,
    spec: Option<&'a Spec>,
}

impl Reader<'_> {
    fn defines(&self, id: &str) -> bool {
        self.spec.is_some_and(|spec| spec.find(id).is_some())
    }

    /// What joins two ids of one list.
    fn gap(&self, previous: &Spanned, next: &Spanned) -> Option<&str> {
        self.text.get(previous.span.end()..next.span.start()).filter(|gap| is_separator(gap))
    }

    /// What `id` stands for after `previous`, if it is an id at all.
    fn after(&self, previous: &Spanned, id: Spanned, ends_range: bool) -> Option<Spanned> {
        let is_tight = self.gap(previous, &id).is_some_and(|gap| !gap.contains([' ', ',', '、']));
        let whole = Spanned { text: completed(&previous.text, &id.text), span: id.span };
        if id.text.starts_with(char::is_lowercase) && id.text.len() == 1 {
            return (is_tight && previous.text.ends_with(char::is_lowercase)).then_some(whole);
        }
        if !id.text.starts_with(|first: char| first.is_ascii_digit()) {
            return Some(id);
        }
        let is_plain = |id: &str| id.bytes().all(|byte| byte.is_ascii_digit());
        let is_padded = id.text.starts_with('0') && !id.text.starts_with("0.");
        let may_be_quantity = !is_padded && !is_tight && !is_plain(&previous.text);
        if may_be_quantity && is_plain(&id.text) && self.has_unit(id.span) {
            return None;
        }
        if !previous.text.contains('-') {
            return Some(if ends_range { whole } else { id });
        }
        match () {
            () if is_padded || self.defines(&whole.text) => Some(whole),
            () if self.defines(&id.text) => Some(id),
            () => is_tight.then_some(whole),
        }
    }

    /// Whether a number is followed by what it counts.
    fn has_unit(&self, number: Span) -> bool {
        let rest = self.text[number.end()..].trim_start_matches(' ');
        let is_cjk = rest.starts_with(gatewright_prose::words::is_unspaced);
        let letters = rest.chars().take_while(|letter| letter.is_alphabetic());
        let word: String = letters.take(if is_cjk { 1 } else { 12 }).collect();
        rest.starts_with('%') || !(word.is_empty() || word == "through" || is_stop_word(&word))
    }

    /// `FR-001-003` is one id or a range, and only the spec can say which.
    fn as_range(&self, id: &Spanned) -> Option<(Spanned, Option<Spanned>)> {
        let mut dashes = id.text.match_indices('-').filter(|_| !self.defines(&id.text));
        dashes.find_map(|(at, _)| {
            let (first, end) = (&id.text[..at], &id.text[at + 1..]);
            let last = completed(first, end);
            let is_range = self.defines(first)
                && place(first) < place(&last)
                && (self.defines(&last) || end.starts_with('0'));
            let part = |text: String| Spanned { text, span: id.span };
            is_range.then(|| (part(first.to_owned()), Some(part(last))))
        })
    }
}

/// A short form takes its start from the id before it: `2.1-4` ends at 2.4, and `FR-003a/b` at FR-003b.
fn completed(previous: &str, short: &str) -> String {
    let mut start = previous.trim_end_matches(|letter: char| letter.is_ascii_lowercase());
    if short.starts_with(|first: char| first.is_ascii_uppercase()) {
        return short.to_owned();
    }
    for part in 0..place(short).0.len() {
        let before = if part == 0 { start } else { start.trim_end_matches(['.', '-']) };
        let rest = before.trim_end_matches(|digit: char| digit.is_ascii_digit());
        start = if rest.len() < before.len() || rest.is_empty() { rest } else { start };
    }
    format!("{start}{short}")
}

/// An id's numbers and its closing letter, by which ids sort.
fn place(id: &str) -> (Vec<u64>, Option<char>) {
    let numbers = id.split(|it: char| !it.is_ascii_digit()).filter_map(|part| part.parse().ok());
    (numbers.collect(), id.chars().last().filter(char::is_ascii_lowercase))
}

/// The ids that the spec has within a range, besides its ends. A range that ends at FR-003 takes in FR-003a.
fn between(spec: &Spec, first: &Spanned, last: &Spanned) -> Vec<Spanned> {
    let ends = [first, last].map(|end| spec.find(&end.text));
    let Some(own) = ends[0].and_then(|at| spec.requirements[at].id.as_deref()) else {
        return Vec::new();
    };
    let kind = |id: &str| id_key(id).chars().take_while(|it| !it.is_ascii_digit()).collect();
    let (own_kind, from, to): (String, _, _) = (kind(own), place(&first.text), place(&last.text));
    let range = from..=(to.0, to.1.or(Some('z')));
    let others = spec.requirements.iter().enumerate().filter(|(at, _)| !ends.contains(&Some(*at)));
    let inside = others.filter_map(|(_, requirement)| requirement.id.as_deref()).filter(|id| {
        let place = place(id);
        place.0.len() == range.start().0.len() && range.contains(&place) && kind(id) == own_kind
    });
    inside.map(|id| Spanned { text: id.to_owned(), span: first.span }).collect()
}
