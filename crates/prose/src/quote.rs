//! Whether a text really says what is quoted from it.

use gatewright_source::Span;

use crate::words::{Contractions, is_auxiliary, is_stop_word, scan};
use crate::{negation, sentences};

/// A text in which quotes are looked up, whatever the letter case, punctuation, line breaks and
/// contractions.
#[derive(Debug)]
pub struct Quotable {
    text: String,
    words: Vec<(String, Span)>,
}

/// Why some words are no quote.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Misquote {
    Absent,
    CutsNegation,
    CutsNumber,
}

impl Misquote {
    /// How the quote goes wrong in `source`, to follow "the quote" or "which".
    pub fn describe(self, source: &str) -> String {
        match self {
            Self::Absent => format!("is no phrase of {source}"),
            Self::CutsNegation => format!("leaves out the negation that it has in {source}"),
            Self::CutsNumber => format!("cuts into a number of {source}"),
        }
    }
}

/// From Thai onwards, most scripts join words or their endings, so a quote may stop at any letter.
fn stands_alone(letter: char) -> bool {
    letter >= '\u{e00}' && !('\u{1e00}'..'\u{2e80}').contains(&letter) && letter.is_alphabetic()
}

impl Quotable {
    pub fn new(text: &str) -> Self {
        let mut words = Vec::new();
        scan(text, Contractions::Opened, stands_alone, |word, span| words.push((word, span)));
        Self { text: text.into(), words }
    }

    pub fn holds(&self, quote: &str) -> bool {
        self.fault(quote).is_none()
    }

    /// `None` if the quote stands whole somewhere. One word is no quote, unless it is all of the text.
    pub fn fault(&self, quote: &str) -> Option<Misquote> {
        let quote = Self::new(quote).words;
        let is_short = match &quote[..] {
            [] => return Some(Misquote::Absent),
            [(one, first), (other, second)] => {
                first == second
                    || (one.starts_with(stands_alone) && other.starts_with(stands_alone))
            }
            words => words.len() == 1,
        };
        let mut fault = Misquote::Absent;
        for run in self.words.windows(quote.len()) {
            let is_same = run.iter().zip(&quote).all(|(own, quoted)| own.0 == quoted.0);
            if is_same && (!is_short || run.len() == self.words.len()) {
                fault = self.cut_by(run)?;
            }
        }
        Some(fault)
    }

    fn cut_by(&self, run: &[(String, Span)]) -> Option<Misquote> {
        let (text, (last_word, last)) = (&self.text, &run[run.len() - 1]);
        let (start, end) = (run[0].1.start(), last.end());
        let from = sentences::start(text, start);
        let (before, rest) =
            (own_lines(&text[from..start], &text[start..]), sentences::rest(&text[start..]));
        // A quote with a verb of its own is not the subject of what comes next.
        let after = match run.iter().position(|(word, _)| is_auxiliary(word)) {
            _ if is_auxiliary(last_word) => &text[last.start()..],
            Some(_) => "",
            None => &text[end..],
        };
        let after = sentences::rest(after);
        let next_line = after
            .match_indices('\n')
            .find(|&(at, _)| after[at + 1..].starts_with(char::is_uppercase));
        let is_denied = negation::reaching(before, rest).is_some()
            || lead_in(text, start).is_some_and(|lead| negation::reaching(lead, "").is_some())
            || negation::following(next_line.map_or(after, |(at, _)| &after[..at])).is_some();
        match () {
            () if is_inside_number(text, start) || is_inside_number(text, end) => {
                Some(Misquote::CutsNumber)
            }
            () => is_denied.then_some(Misquote::CutsNegation),
        }
    }
}

/// Notes have no full stops: there, a capital after a short and finished line starts a statement.
fn own_lines<'t>(before: &'t str, rest: &str) -> &'t str {
    const SHORT: usize = 60;
    let starts_anew = |&(at, _): &(usize, &str)| {
        let above = before[..at].rsplit('\n').next().unwrap_or("").to_lowercase();
        let is_open = |word: &str| is_stop_word(word) || negation::is_negation(word);
        before[at + 1..].chars().chain(rest.chars()).next().is_some_and(char::is_uppercase)
            && above.len() < SHORT
            && !above.split_whitespace().next_back().is_some_and(is_open)
    };
    before.rmatch_indices('\n').find(starts_anew).map_or(before, |(at, _)| &before[at + 1..])
}

/// The sentence, such as "It must never:", that introduces the list in which `offset` is.
fn lead_in(text: &str, offset: usize) -> Option<&str> {
    const MOST_LINES: usize = 50;
    let is_item = |line: &str| {
        let line = line.trim_start().trim_start_matches(|digit: char| digit.is_ascii_digit());
        ["- ", "* ", "+ ", ". ", ") "].iter().any(|mark| line.starts_with(mark))
    };
    let mut lines = text[..offset].rsplit('\n').take(MOST_LINES);
    lines.next().filter(|own| is_item(own))?;
    let lead = lines
        .find(|line| !is_item(line) && !line.trim().is_empty())?
        .trim_end_matches(['*', ' ', '\r']);
    lead.ends_with(':').then(|| &lead[sentences::start(lead, lead.len())..])
}

/// Whether a cut at `at` parts "1,000", "-5", "10 000", "5 million" or "twenty-five".
fn is_inside_number(text: &str, at: usize) -> bool {
    const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
    const ONES: &str = "one two three four five six seven eight nine";
    const SCALES: &str = "hundred thousand million billion dozen k";
    let is_mark = |mark: char| !mark.is_alphanumeric();
    let (head, tail) =
        (text[..at].trim_end_matches(is_mark), text[at..].trim_start_matches(is_mark));
    let gap = &text[head.len()..text.len() - tail.len()];
    let (left, right) =
        (head.rsplit(is_mark).next().unwrap_or(""), tail.split(is_mark).next().unwrap_or(""));
    let is_in = |list: &str, word: &str| list.split(' ').any(|own| own.eq_ignore_ascii_case(word));
    let (ends_in_digit, digits) = (
        left.ends_with(char::is_numeric),
        right.chars().take_while(|digit| digit.is_numeric()).count(),
    );
    let is_space = matches!(gap, " " | "\u{a0}" | "\u{202f}");
    let is_signed = digits > 0
        && at > head.len()
        && [" -", " −", " ."].iter().any(|sign| gap.ends_with(sign))
        && !gap.contains('\n');
    match gap {
        "" => ends_in_digit && right.starts_with(['千', '万', '百', '亿']),
        "." | "," | ":" | "/" | "_" | "-" | "–" | "’" if ends_in_digit && digits > 0 => true,
        _ if is_space || gap == "-" => {
            (ends_in_digit && left.len() <= 3 && digits == 3)
                || (is_in(TENS, left) && is_in(ONES, right))
                || (is_in(SCALES, left) && [TENS, ONES].iter().any(|list| is_in(list, right)))
                || (is_in(SCALES, right)
                    && (ends_in_digit
                        || [TENS, ONES, SCALES, "ten"].iter().any(|list| is_in(list, left))))
        }
        _ => is_signed,
    }
}
