//! Text that fills a field and says nothing: "TBC", "None so far", "We haven't looked into it".

use crate::negation::is_negation;
use crate::phrases::has_any;
use crate::sentences;
use crate::stems::stem;
use crate::words::{self, is_stop_word, plain};

/// These promise an answer in place of giving one.
#[rustfmt::skip]
const PROMISES: &[&str] = &[
    "tbd", "tbc", "tba", "todo", "to be determined", "to be decided", "to be confirmed", "to be defined",
];

/// These say that there is nothing, as a negation does.
const LACKS: &str = "unknown unclear undecided undefined unspecified unset unsure absent missing \
    lack null nil nope na n later pending irrelevant";

/// Denied, these admit that nobody has found out.
const INQUIRIES: &str = "looked checked assessed considered reviewed investigated thought analysed \
    analyzed evaluated examined explored researched decided determined idea clue sure";

/// Words about having, needing or finding an answer, and about when. None of them is an answer.
const HOLLOW: &str = "one anything something all else other yet now far currently present time \
    moment point stage today still eventually future soon ever anymore longer exist available \
    applicable apply relevant need required necessary possible place known know identified found \
    find set specified defined made done written chosen agreed worked figure deal handle address \
    come got get see think way real concrete formal specific particular good clear proper actual \
    ready plan planned planning target risk issue problem concern case project category scope us \
    how whether unfortunately sorry probably hope accept happen become arise";

/// Whether `word` is a form of one in a list with spaces.
fn is_among(word: &str, list: &str) -> bool {
    let own = stem(word);
    list.split(' ')
        .any(|other| other.as_bytes().first() == word.as_bytes().first() && stem(other) == own)
}

fn is_hollow(word: &str) -> bool {
    is_grammar(word) || [LACKS, INQUIRIES, HOLLOW].iter().any(|list| is_among(word, list))
}

fn is_grammar(word: &str) -> bool {
    is_stop_word(word) || is_negation(word)
}

fn is_lack(word: &str) -> bool {
    is_negation(word) || is_among(word, LACKS)
}

/// Nothing, or a stand-in for something.
pub fn is_blank(text: &str) -> bool {
    let plain = plain(text);
    ["", "n a", "xxx", "string", "placeholder"]
        .iter()
        .chain(PROMISES)
        .any(|blank| *blank == plain.trim())
}

/// Whether `text` is blank, or says only that there is nothing.
pub fn is_none(text: &str) -> bool {
    let words = words::opened(text);
    is_blank(text) || (words.split(' ').all(is_hollow) && words.split(' ').any(is_lack))
}

/// Whether `text` has nothing but stop words, negations and the words of a list with spaces.
pub fn has_only(text: &str, list: &str) -> bool {
    words::opened(text)
        .split_whitespace()
        .all(|word| is_grammar(word) || list.split(' ').any(|own| own == word))
}

/// Whether each clause of an answer is hollow, puts the answer off, or denies that there is one.
/// `asked_for` lists, with spaces, the names of what was wanted: with "fallback", "No fallback if
/// the host closes" gives none, and "No card is stored" gives one.
pub fn gives_none(text: &str, asked_for: &str) -> bool {
    let is_asked_for = |word: &str| is_among(word, asked_for);
    let is_empty = |clause: &str| {
        let words: Vec<&str> = clause.split_whitespace().collect();
        let is_denied = |at: usize| {
            let before = words[..at].iter().rev().take_while(|word| is_hollow(word));
            let mut after = words[at + 1..].iter().skip_while(|word| !is_lack(word)).peekable();
            let is_subject =
                is_asked_for(words[at]) && words[..at].iter().all(|word| is_hollow(word));
            before.copied().any(is_lack)
                || (is_subject && after.peek().is_some() && after.all(|word| is_hollow(word)))
        };
        let names_answer =
            |word: &str| is_asked_for(word) || INQUIRIES.split(' ').any(|own| own == word);
        words.iter().all(|word| is_hollow(word) || is_asked_for(word))
            || PROMISES.iter().any(|promise| clause.trim_start().starts_with(promise))
            || (words.len() <= 6 && has_any(clause, PROMISES))
            || (0..words.len().min(LONGEST)).any(|at| names_answer(words[at]) && is_denied(at))
    };
    const LONGEST: usize = 40;
    let parts = sentences::statements(text).flat_map(|part| part.split([',', ':', '(', '—', '–']));
    is_blank(text)
        || parts.flat_map(|part| part.split(" - ")).all(|part| {
            let turns = [
                " but ",
                " because ",
                " since ",
                " so ",
                " and ",
                " as ",
                " beyond ",
                " except ",
                " other than ",
            ];
            let cut = turns.iter().fold(words::opened(part), |part, turn| part.replace(turn, ";"));
            cut.split(';').all(is_empty)
        })
}
