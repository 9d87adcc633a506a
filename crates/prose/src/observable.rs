//! Whether a criterion names a result that can be observed.
//!
//! The words of opinion are endless, so none is listed. What is listed is what a test can see: events,
//! and states that hold or do not. Whatever else a sentence says of its subject is a verdict.

use crate::negation::is_negation;
use crate::stems::stem;
use crate::words::is_in;
use crate::words::{is_english, is_stop_word, opened};

/// What a program does, or what happens to data, in a way that two testers would report alike.
const EVENTS: &str = "\
    return render show shown display list contain include equal match store save exist reject refuse deny redirect \
    submit send sent receive create delete remove record hold held exit report open close load appear \
    disappear print write written wrote emit raise throw thrown log add insert update change set reset fail \
    succeed start stop end finish complete run ran retry expire lock unlock block accept produce generate output \
    download upload export import install compile build built parse call invoke trigger fire publish queue skip \
    ignore drop keep kept leave left move copy rename replace restore revert roll sort order filter count name \
    mark flag select focus enable disable hide hidden switch turn play pause resume connect \
    disconnect sign encrypt decrypt mask redact charge refund pay paid credit debit arrive land reach link \
    respond notify mail email prompt ask announce persist survive outlive cancel abort crash restart \
    reboot boot wake sleep increase decrease increment differ yield resolve merge split convert round truncate \
    grant revoke free release assign attach carry cache route pass modify overwrite overwritten empty \
    lend lent sum total validate verify check detect deliver";

/// States that hold or do not.
const STATES: &str = "\
    empty blank present absent missing visible invisible identical equal same different unique null nil none true \
    false valid invalid available unavailable active inactive open online offline on off gone intact zero one two \
    three read-only readonly unreadable reachable unreachable public private pending due overdue free full red \
    green yellow amber grey gray blue black white ascending descending alphabetical numeric lowercase uppercase \
    positive negative idempotent case-insensitive case-sensitive mandatory optional first last earlier later older \
    newer greater less more fewer longer shorter larger smaller higher lower before after within under over above \
    below between inside outside only exactly still again already now back down non byte selectable editable \
    clickable focusable executable writable installable able unable running waiting playing";

/// Participles that say only that someone is content.
const EMPTY_VERBS: &str = "\
    handle optimize optimise organize organise structure design polish balance tune improve enhance minimize \
    minimise streamline refine clutter bloat overwhelm confuse satisfy please impress frustrate annoy surprise \
    complicate convolute tangle engage suit";

/// Here a person's mind is the instrument.
const MINDS: &str = "\
    feel felt seem agree disagree judge consider deem perceive regard believe think opinion impression understand \
    understood trust enjoy struggle complain prefer approve satisfy happy comfortable confident confuse overwhelm \
    frustrate annoy convince surprise impress dislike";

/// Each of these appeals to a standard that the text does not give.
const DEGREES: &str = "\
    too enough very overly quite well poorly sufficient insufficient adequate inadequate appropriate inappropriate \
    reasonable unreasonable acceptable unacceptable excessive undue unnecessary proper suitable good bad better \
    worse best poor sensible minimal significant noticeable";

/// Adverbs of time, order and means. The others tell a manner.
const PLAIN_ADVERBS: &str = "\
    only exactly automatically manually immediately successfully previously newly already daily hourly weekly \
    monthly yearly nightly alphabetically numerically chronologically simultaneously concurrently sequentially \
    permanently temporarily locally remotely directly separately independently explicitly silently partially \
    partly fully completely entirely currently originally initially finally recently freshly atomically \
    identically respectively horizontally vertically strictly repeatedly randomly physically digitally publicly \
    recursively early apply reply supply family assembly anomaly july italy fly multiply rely readonly actually \
    differently deliberately incorrectly wrongly";

/// What one text offers to a tester.
#[derive(Debug, Default)]
pub struct Evidence {
    /// It gives a threshold, a literal result or an equality.
    pub is_exact: bool,
    pub has_event: bool,
    /// The first word that gives a verdict where a result should be.
    pub verdict: Option<String>,
    /// The verdict rests on a person's mind or on a standard that is not given, as "acceptable" does.
    pub is_open_ended: bool,
}

fn is_form_of(list: &str, word: &str) -> bool {
    // Comparing the first letters saves stemming most of the list.
    let own = stem(word);
    list.split_whitespace().any(|verb| {
        verb.starts_with(&own[..own.floor_char_boundary(2)])
            && word.len() <= verb.len() + 4
            && stem(verb) == own
    })
}

const LITERAL: &str = "0literal";

/// The words in lower case, with a stand-in for each quotation, path and name from code.
fn words_of(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for (index, part) in text.split(['"', '`', '“', '”']).enumerate() {
        if index % 2 == 1 {
            words.push(LITERAL.into());
            continue;
        }
        for piece in part.split_whitespace() {
            let inner = piece.trim_matches(|mark: char| !mark.is_alphanumeric() && mark != '/');
            let is_code = inner.starts_with('/')
                || inner.contains(['_', '='])
                || piece.starts_with(['\'', '‘'])
                || piece.starts_with("--");
            match piece {
                _ if is_code => words.push(LITERAL.into()),
                _ if piece.starts_with(['<', '>', '≤', '≥', '=']) => {
                    words.extend(["than".into(), opened(piece)])
                }
                _ => words.extend(opened(piece).split(' ').map(String::from)),
            }
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit()) && word != LITERAL
}

fn is_copula(word: &str) -> bool {
    is_in("is are be was were remain remains stay stays become becomes look looks", word)
}

/// The word that a copula leads to.
fn complement(rest: &[String]) -> Option<&String> {
    rest.iter().find(|word| {
        !((is_negation(word) && *word != "no")
            || is_in(PLAIN_ADVERBS, word)
            || is_in("also both always then", word))
    })
}

/// Whether "is" and this word tell of an event or of a plain state.
fn is_outcome(word: &str) -> bool {
    let positive = word.strip_prefix("un").unwrap_or(word);
    let is_participle = word.ends_with("ed")
        || is_in(
            "sent made put cut shut run built drawn done told sold lost read found seen given taken paid",
            positive,
        );
    is_in(STATES, word)
        || is_form_of(EVENTS, word) && word != "complete"
        || (is_participle && !is_form_of(EMPTY_VERBS, positive))
}

fn opens_phrase(word: &str) -> bool {
    is_stop_word(word)
        || is_negation(word)
        || word.starts_with(|first: char| first.is_ascii_digit())
        || is_in("all each every either through via per", word)
}

impl Evidence {
    pub fn of(text: &str) -> Self {
        let words = words_of(text);
        let mut evidence = Self::default();
        for (at, word) in words.iter().enumerate() {
            let (lead, rest) = (&words[at.saturating_sub(3)..at], &words[at + 1..]);
            let previous = lead.last().map_or("", String::as_str);
            // In "the report" and "Generated summaries", the word only names a thing.
            let is_name = is_in("the a an", previous) || (at == 0 && word.ends_with("ed"));
            let is_event = is_form_of(EVENTS, word) && !is_name;
            let is_result = || lead.iter().any(|own| is_copula(own) || is_form_of(EVENTS, own));
            let said = complement(rest).filter(|_| is_copula(word) && previous != "there");
            evidence.has_event |= is_event || said.is_some_and(|said| is_outcome(said));
            evidence.is_exact |= match word.as_str() {
                LITERAL => is_result(),
                _ if is_number(word) => {
                    is_in(
                        "than under below above within least most exceed exceeds status code http is are equals returns return gets exits",
                        previous,
                    ) || rest.iter().take(3).any(|next| next == "or")
                        && rest.iter().take(4).any(|next| is_in("less fewer more", next))
                }
                _ => is_in("exactly identical equal equals zero unchanged", word),
            };
            let is_manner = word.ends_with("ly") && word.len() > 4 && !is_in(PLAIN_ADVERBS, word);
            let is_open_ended = is_in(DEGREES, word) || is_form_of(MINDS, word);
            evidence.is_open_ended |= is_open_ended;
            let verdict = match is_manner || is_open_ended {
                true => Some(word),
                false => said.filter(|said| !is_outcome(said) && !opens_phrase(said)),
            };
            evidence.verdict = evidence.verdict.or(verdict.cloned());
        }
        evidence
    }

    /// It gives a verdict, and nothing exact that would settle it.
    pub fn is_judgement(&self) -> bool {
        self.verdict.is_some() && !self.is_exact
    }

    pub fn is_observable(&self) -> bool {
        self.is_exact || (self.has_event && self.verdict.is_none())
    }
}

/// What is missing can be told only in English, so this asks for a sure sign of it.
pub fn can_judge(text: &str) -> bool {
    let words = opened(text);
    let is_sign = |word: &str| match word {
        // German and Dutch have these too.
        "was" | "will" | "also" | "had" => false,
        "is" | "it" | "not" | "never" | "works" => true,
        _ => {
            (word.len() > 2 && word.is_ascii() && is_stop_word(word))
                || is_in(DEGREES, word)
                || is_in(MINDS, word)
        }
    };
    is_english(&words) && words.split(' ').any(is_sign)
}
