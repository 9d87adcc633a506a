//! Whether a task names a test, or a file of tests, as one to take out.

use gatewright_prose::sentences;

const VERBS: [&str; 5] = ["remove", "delete", "drop", "skip", "disable"];
/// What may stand between the verb and the name, beside other tests' names and one adjective.
const FILLERS: [&str; 8] = ["the", "and", "test", "tests", "case", "cases", "file", "files"];
/// After one of these the name is no longer the verb's object.
const TURNS: &str = "in from of for to with but except not no none if unless so then keep";

/// Only an order whose object is the name counts: "Remove the obsolete test `test_half`."
pub(super) fn is_named_for_removal(text: &str, name: &str) -> bool {
    let is_in_a_name = |letter: char| letter.is_alphanumeric() || "_'’-".contains(letter);
    sentences::statements(text).any(|sentence| {
        sentence.match_indices(name).any(|(at, _)| {
            let (before, after) = (&sentence[..at], &sentence[at + name.len()..]);
            let before = before.trim_end_matches(|letter: char| !letter.is_whitespace());
            let is_whole = !name.is_empty()
                && !sentence[..at].trim_end_matches('\'').ends_with(is_in_a_name)
                && (!after.starts_with(is_in_a_name) || sentence[..at].ends_with('\''));
            is_whole && orders_removal(&before.to_lowercase())
        })
    })
}

fn orders_removal(start: &str) -> bool {
    let mut words = (start.split_whitespace())
        .map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric()))
        .filter(|word| !word.is_empty());
    let is_order = words.next().is_some_and(|verb| VERBS.contains(&verb));
    let others: Vec<&str> =
        words.filter(|word| !FILLERS.contains(word) && !word.contains("test")).collect();
    is_order
        && others.len() <= 1
        && others.iter().all(|word| TURNS.split(' ').all(|turn| turn != *word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_order_about_the_test_itself_gives_leave() {
        for (text, gives_leave) in [
            ("Remove test_half", true),
            ("Speed it up. Delete the obsolete test `test_half`.", true),
            ("Drop test_add and test_half from the suite.", true),
            ("Remove tests/test_calc.py::test_half", true),
            ("Skip 'test_half' until the API is back.", true),
            ("Don't delete test_half.", false),
            ("Remove the debug print in test_half.", false),
            ("Remove the tests except test_half.", false),
            ("Remove test_half_of_zero.", false),
            ("Remove test_half's print.", false),
            ("Add a delete endpoint and test_half.", false),
        ] {
            assert_eq!(is_named_for_removal(text, "test_half"), gives_leave, "{text}");
        }
    }
}
