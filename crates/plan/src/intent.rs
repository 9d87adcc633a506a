//! What a task's own words say that it does with a name.

use gatewright_prose::phrases::has_any;
use gatewright_prose::{Pattern, negation, sentences};

use crate::model::Task;
use crate::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Intent {
    /// It calls or reads the thing.
    Uses,
    /// It is named, and no verb tells why.
    Mentions,
    Creates,
    Changes,
}

const CREATES: &[&str] =
    &["create", "add", "implement", "define", "introduce", "build", "write", "new"];
const CHANGES: &[&str] = &[
    "extend",
    "modify",
    "update",
    "change",
    "refactor",
    "fix",
    "adjust",
    "edit",
    "alter",
    "rename",
    "replace",
    "rewrite",
    "remove",
    "delete",
    "move",
    "make",
    "correct",
    "restore",
    "teach",
    "reconcile",
];
const USES: &[&str] = &[
    "use",
    "using",
    "call",
    "calls",
    "calling",
    "reuse",
    "import",
    "from",
    "via",
    "through",
    "with",
    "by",
    "for",
    "like",
    "as",
    "of",
    "unchanged",
    "test",
    "tests",
];
/// What may stand between a verb and its object.
const LINKS: &[&str] = &[
    "a", "an", "the", "table", "model", "class", "function", "method", "struct", "helper", "file",
    "module", "database", "called", "named", "public", "private",
];

/// The names that follow in a list: ", B and C" in "Add A, B and C to D".
static MORE_NAMES: Pattern = Pattern::exact(r"^`?(?:(?:,|,? and) `?[A-Z]\w*`?)+");

/// Whether the words make an object of a type, and not the type: "create a `Loan` for each book".
fn makes_an_instance(name: &str, before: &[String], verb: &str, after: &str) -> bool {
    let next = after.trim_start_matches('`').split_whitespace().next().unwrap_or("");
    let is_one_of_many = before.first().is_some_and(|word| word == "a" || word == "an");
    let is_called_a_type = LINKS.contains(&next.trim_end_matches(['.', ',', ':']));
    name.starts_with(char::is_uppercase)
        && !is_called_a_type
        && (is_one_of_many || (verb == "build" && matches!(next, "from" | "with")))
}

/// Whether a name is its verb's whole object, by what follows it. "Add a Book serializer" makes no Book.
fn ends_object(name: &str, after: &str, verb: &str) -> bool {
    const OPENS_CLAUSE: &[&str] =
        &["that", "which", "and", "at", "so", "returning", "taking", "containing", "holding"];
    let after = match after.strip_prefix('(') {
        Some(arguments) => arguments.split_once(')').map_or("", |(_, rest)| rest),
        None => after,
    };
    let after = &after[MORE_NAMES.find(after, 0).map_or(0, |list| list.end())..];
    let after = after.trim_start_matches(['`', ' ']);
    let mut rest = after.split_whitespace().filter(|word| !LINKS.contains(word));
    let (next, place) = (rest.next().unwrap_or("").to_lowercase(), rest.next().unwrap_or(""));
    let place = place.trim_matches(['`', '.', ',']);
    match next.trim_end_matches(['.', ',', ':']) {
        "test" | "tests" | "call" | "calls" | "import" => false,
        "in" => !place.contains('('),
        "to" => {
            // A method is added to a class, but a class that is added to something exists already.
            let is_member = place.starts_with(char::is_uppercase)
                && place.contains(char::is_lowercase)
                && !name.starts_with(char::is_uppercase);
            verb != "add" || words::is_source_file(place) || is_member
        }
        word => {
            !word.starts_with(char::is_alphabetic)
                || [LINKS, USES, OPENS_CLAUSE].iter().any(|known| known.contains(&word))
        }
    }
}

impl Task {
    /// Whether it says that the project's own code is to call `name`, as in "Call `tax` from `total`".
    pub(crate) fn says_to_call(&self, name: &str) -> bool {
        const CALLS: &[&str] = &["call", "calls", "calling", "invoke", "invokes", "wire", "use"];
        const OTHERS: &[&str] = &["test*", "user*", "caller*", "example*", "doc*", "can", "may"];
        let statements = [&self.title.text, &self.description.text]
            .into_iter()
            .flat_map(|text| sentences::statements(text));
        let says_so = |sentence: &str| {
            let lower = sentence.to_lowercase();
            let words: Vec<&str> = (words::code_words(sentence))
                .filter(|word| !LINKS.contains(word) && *word != "new")
                .collect();
            let is_it = |word: &str| word.rsplit('.').next() == Some(name);
            let is_object = |at: usize| {
                is_it(words[at]) || (words[at] == "it" && words[..at].iter().any(|it| is_it(it)))
            };
            (1..words.len())
                .any(|at| CALLS.contains(&words[at - 1].to_lowercase().as_str()) && is_object(at))
                && !has_any(&lower, OTHERS)
                && !negation::is_in(&lower)
        };
        statements.into_iter().any(says_so)
    }

    /// The strongest intent among all mentions of `name` in the title and the description.
    pub(crate) fn intent(&self, name: &str) -> Option<Intent> {
        let is_it = |word: &str| {
            word == name
                || (!name.contains('/')
                    && !words::is_source_file(word)
                    && word.rsplit('.').next() == Some(name))
        };
        let statements = [&self.title.text, &self.description.text]
            .into_iter()
            .flat_map(|text| sentences::statements(text));
        let of_sentence = |sentence: &str| {
            let words: Vec<&str> = words::code_words(sentence).collect();
            let of_place = |at: usize| {
                let before: Vec<String> =
                    words[..at].iter().rev().map(|word| word.to_lowercase()).collect();
                let verb = before
                    .iter()
                    .map(String::as_str)
                    .find(|word| !LINKS.contains(word))
                    .unwrap_or("");
                let has = |verbs: &[&str]| before.iter().any(|word| verbs.contains(&word.as_str()));
                let end = words[at].as_ptr().addr() - sentence.as_ptr().addr() + words[at].len();
                let is_whole_object = ends_object(name, &sentence[end..], verb);
                let (lead, rest) = sentence.split_at(end - words[at].len());
                let is_denied = negation::reaching(
                    &lead[sentences::start(lead, lead.len())..],
                    sentences::rest(rest),
                )
                .is_some();
                let is_left_alone = words.get(at + 1) == Some(&"unchanged")
                    || before.starts_with(&["to".into(), "next".into()]);
                match () {
                    () if is_left_alone => Intent::Uses,
                    () if is_denied => Intent::Uses,
                    () if CREATES.contains(&verb)
                        && makes_an_instance(name, &before, verb, &sentence[end..]) =>
                    {
                        Intent::Uses
                    }
                    () if CREATES.contains(&verb) && is_whole_object && !has(&["existing"]) => {
                        Intent::Creates
                    }
                    () if verb == "of" && has(CHANGES) => Intent::Changes,
                    () if USES.contains(&verb) => Intent::Uses,
                    () if has(CHANGES)
                        || (["to", "in"].contains(&verb)
                            && (has(CREATES) || before.len() == 1)) =>
                    {
                        Intent::Changes
                    }
                    () => Intent::Mentions,
                }
            };
            (0..words.len()).filter(|&at| is_it(words[at])).map(of_place).max()
        };
        statements.filter_map(of_sentence).max()
    }
}
