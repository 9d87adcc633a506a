//! The words that deny, and how far each one reaches. This is grammar by rule of thumb: it knows
//! English clauses, and of other languages only the words.

use gatewright_source::Span;

use crate::phrases::{has_any, occurrences};
use crate::sentences;
use crate::words::{APOSTROPHES, Contractions, contraction, is_auxiliary, is_subject, scan};

pub(crate) const CROSSES: [char; 5] = ['❌', '✗', '✘', '🚫', '⛔'];

/// In languages without spaces, these are looked for inside a run of letters.
const UNSPACED: &[&str] =
    &["不要", "不得", "不能", "禁止", "切勿", "避免", "严禁", "绝不", "しない", "금지"];

/// Whether a lower-case word denies. A contraction may be opened or not.
#[rustfmt::skip]
pub fn is_negation(word: &str) -> bool {
    matches!(word,
        "not" | "never" | "no" | "none" | "nor" | "neither" | "nothing" | "nobody" | "without"
        | "nicht" | "nie" | "niemals" | "kein" | "keine" | "keinen" | "ohne" | "pas" | "jamais" | "sans"
        | "nunca" | "não" | "sem" | "sin" | "mai" | "senza" | "niet" | "nooit" | "не" | "нет"
        | "никогда" | "нельзя" | "без" | "不" | "别" | "勿" | "禁" | "没" | "无" | "未" | "非")
        || word.starts_with(CROSSES)
        || (word.ends_with('t') && contraction(word).is_some_and(|[_, second]| second == "not"))
}

/// Verbs that deny what follows them.
fn is_refusal(word: &str) -> bool {
    ["avoid", "refus", "forbid", "prohibit", "disallow"].iter().any(|start| word.starts_with(start))
}

/// "Do not forget to save" and "not only saves" deny nothing.
pub fn is_idiom(next: &str) -> bool {
    matches!(next, "forget" | "hesitate" | "only" | "matter")
}

/// The words of lower-case text that `is_wanted`. It copies nothing, since it runs on whole files.
fn places(text: &str, is_wanted: fn(&str) -> bool) -> impl Iterator<Item = Span> {
    let words =
        text.split(|letter: char| !letter.is_alphanumeric() && !APOSTROPHES.contains(&letter));
    let wanted =
        words.map(|word| word.trim_matches(APOSTROPHES)).filter(move |word| is_wanted(word));
    let unspaced = if text.is_ascii() { &[] } else { UNSPACED };
    wanted
        .map(|word| Span::sized(word.as_ptr().addr() - text.as_ptr().addr(), word.len()))
        .chain(unspaced.iter().flat_map(|phrase| occurrences(text, phrase)))
}

/// Each negation in lower-case text.
pub fn all_in(text: &str) -> impl Iterator<Item = Span> {
    places(text, is_negation)
}

/// Whether lower-case text denies anything but the object of a "without".
pub fn is_in(text: &str) -> bool {
    all_in(text).any(|word| word.of(text) != "without")
}

/// The clause in which the lower-case start of a sentence ends, and whether a condition led up to
/// it. In "if it is not installed, run" and "do not ask, just run", the negation is in another.
pub fn last_clause(before: &str) -> (&str, bool) {
    const TURNS: &[&str] =
        &[";", " just ", " but ", " then ", "instead,", " simply ", " — ", " so "];
    let turn = TURNS.iter().filter_map(|turn| before.rfind(turn).map(|at| at + turn.len())).max();
    let clause = &before[turn.unwrap_or(0)..];
    let (opening, rest) = clause.split_once(',').unwrap_or((clause, clause));
    let is_condition = has_any(opening, &["if", "when", "unless"]);
    (if is_condition { rest } else { clause }, is_condition)
}

/// Each negation and each verb such as "avoid" in lower-case text, however far it reaches.
pub fn denials_in(text: &str) -> impl Iterator<Item = Span> {
    places(text, |word| is_negation(word) || is_refusal(word))
}

/// What a negation applies to, which decides how far it reaches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Denial {
    /// "does not upload", "no longer uploads": the rest of its clause.
    Verb,
    /// "no upload": its noun, and what is said of that.
    Noun,
    /// "without an upload", "files that are not uploaded": only its own phrase.
    Aside,
}

/// Words and the marks between them.
fn pieces(text: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    let text = text.replace(" - ", "—").replace(" -- ", "—").replace(['–', '|'], "—");
    scan(
        &text,
        Contractions::Opened,
        |mark| ",;:()—-".contains(mark),
        |piece, _| pieces.push(piece),
    );
    pieces
}

#[rustfmt::skip]
fn ends_clause(piece: &str) -> bool {
    matches!(piece,
        ";" | "—" | ")" | "but" | "so" | "then" | "because" | "since" | "although" | "though" | "however"
        | "whereas" | "while" | "until" | "unless" | "except" | "if" | "when" | "instead")
}

fn is_relative(word: &str) -> bool {
    matches!(word, "that" | "which" | "who" | "where")
}

fn is_participle(word: &str) -> bool {
    word.ends_with("ed") || word.ends_with("ble")
}

/// The denial that ends with the piece at `at`.
fn denial_at(pieces: &[&str], at: usize) -> Option<Denial> {
    let lead = &pieces[at.saturating_sub(2)..at];
    Some(match (lead, pieces[at], &pieces[at + 1..]) {
        (_, _, [next, ..]) if is_idiom(next) => return None,
        (["whether", "or"] | [.., "if"], "not", _) => return None,
        ([.., "instead"], "of", _) | ([.., "rather"], "than", _) => Denial::Aside,
        ([.., "with"], "no", _) | (_, "without", _) | (_, "non", ["-", ..]) => Denial::Aside,
        (_, "no", ["longer", "than", ..]) => Denial::Noun,
        (_, "no", ["longer", ..]) | (_, "not" | "never" | "unable", _) => {
            // "Accounts not used" is short for "accounts that are not used".
            let is_shortened = matches!(pieces[at..], ["not", next, ..] if is_participle(next))
                && lead.last().is_some_and(|last| last.starts_with(char::is_alphabetic))
                && !lead.iter().any(|word| is_auxiliary(word));
            let is_aside = is_shortened || lead.iter().any(|word| is_relative(word));
            if is_aside { Denial::Aside } else { Denial::Verb }
        }
        (_, word, _) if is_refusal(word) => Denial::Verb,
        (_, word, _) if is_negation(word) => Denial::Noun,
        _ => return None,
    })
}

/// Whether the denial at `at` reaches the piece at `target`.
fn reaches(pieces: &[&str], at: usize, denial: Denial, target: usize) -> bool {
    let opens_clause = |from: usize| {
        let mut words =
            pieces[from..].iter().take_while(|piece| ![",", "or", "nor"].contains(piece));
        pieces
            .get(from)
            .is_some_and(|first| is_subject(first) || ["and", "not", "no"].contains(first))
            || words.any(|word| is_auxiliary(word) || ends_clause(word))
    };
    let closer = |mark: &str, from: usize| (from + 1..target).find(|&at| pieces[at] == mark);
    let (mut here, mut words, mut has_verb) = (at + 1, 0, false);
    while let Some(&piece) = pieces.get(here).filter(|_| here <= target) {
        let previous = pieces[here - 1];
        let goes_on = match piece {
            // "No-code" denies only "code".
            "-" if here == at + 1 => return target == here + 1,
            // "Never, in any case, upload" goes on after what was put in.
            "(" | "," if piece == "(" || (words == 0 && denial == Denial::Verb) => {
                closer(if piece == "(" { ")" } else { "," }, here).map(|end| here = end).is_some()
            }
            // So does a list: "not log, store or upload".
            "," => {
                words > 0
                    && pieces[here..].iter().any(|later| ["or", "nor"].contains(later))
                    && !opens_clause(here + 1)
            }
            "and" => denial == Denial::Verb && words == 1 && !opens_clause(here + 1),
            ":" => {
                let announces = ["this", "these", "following", "do", "to"].contains(&previous);
                announces || (denial == Denial::Verb && (words == 0 || is_participle(previous)))
            }
            // A comparison uses the negation up, and "without" starts one of its own.
            "than" | "without" => here == target,
            _ if ends_clause(piece) => false,
            _ if denial == Denial::Aside && words > 0 => {
                const PLACES: &[&str] =
                    &["within", "in", "at", "for", "after", "during", "on", "by"];
                let has_object = pieces[at + 1].ends_with("ing");
                !(is_auxiliary(piece) || is_relative(piece) || PLACES.contains(&piece))
                    && (has_object || words <= 3)
            }
            _ => denial != Denial::Noun || has_verb || words <= 5 || is_auxiliary(piece),
        };
        if !goes_on {
            return false;
        }
        has_verb |= is_auxiliary(piece);
        words += usize::from(piece.starts_with(char::is_alphanumeric));
        here += 1;
    }
    true
}

/// The negation in `before` that reaches the first word of `rest`. Together they are one sentence.
pub fn reaching(before: &str, rest: &str) -> Option<Denial> {
    // Chinese denies just ahead of the verb.
    let mut last_letters = before.chars().rev().take(3).take_while(|letter| letter.is_alphabetic());
    if last_letters.any(|letter| "不没无勿禁".contains(letter)) {
        return Some(Denial::Verb);
    }
    let (before, rest) = (pieces(before), pieces(rest));
    let all: Vec<&str> = before.iter().chain(&rest).map(String::as_str).collect();
    (0..before.len()).rev().find_map(|at| {
        denial_at(&all, at).filter(|&denial| reaches(&all, at, denial, before.len()))
    })
}

/// If the rest of a sentence denies its subject, as "… isn't supported" and "…: no" do, the words
/// that follow the negation.
pub fn following(rest: &str) -> Option<String> {
    const FARTHEST: usize = 12;
    if ["ない", "ません", "しない", "しません"].iter().any(|ending| rest.starts_with(ending))
    {
        return Some(String::new());
    }
    let is_adverb = |word: &&str| {
        word.ends_with("ly") && !is_idiom(word) && *word != "apply"
            || ["yet", "still", "also"].contains(word)
    };
    let pieces = pieces(rest);
    let all: Vec<&str> =
        pieces.iter().map(String::as_str).filter(|word| !is_adverb(word)).collect();
    for (at, &piece) in all.iter().enumerate().take(FARTHEST) {
        let previous = at.checked_sub(1).map_or("", |before| all[before]);
        let (has_verb, is_answer) = (is_auxiliary(previous), [":", "—"].contains(&previous));
        let said = &all[at + 1..];
        let denies = match (piece, said) {
            (_, [_, "than", ..]) => false,
            (_, [next, ..]) if is_idiom(next) => false,
            ("no", ["longer", ..]) => true,
            ("no" | "none" | "not" | "never", []) => has_verb || is_answer,
            ("not" | "never", [next, ..]) => {
                has_verb
                    || previous == "need"
                    || is_participle(next)
                    || (piece == "never" && next.ends_with('s'))
            }
            ("forbidden" | "prohibited" | "disallowed" | "banned", _) => has_verb || is_answer,
            _ => false,
        };
        if denies {
            return Some(said.join(" "));
        }
        let is_other_clause = (ends_clause(piece) && piece != "—")
            || is_relative(piece)
            || is_subject(piece)
            || [",", "(", "and", "as"].contains(&piece);
        if is_other_clause || is_answer || (has_verb && !is_auxiliary(piece)) {
            return None;
        }
    }
    None
}

/// Whether one of `phrases` stands in lower-case text where no negation applies to it.
pub fn affirms(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().flat_map(|phrase| occurrences(text, phrase)).any(|found| {
        let before = &text[sentences::start(text, found.start())..found.start()];
        let after = text[found.end()..].trim_start_matches(char::is_alphanumeric);
        reaching(before, sentences::rest(&text[found.start()..])).is_none()
            && following(sentences::rest(after)).is_none()
    })
}
