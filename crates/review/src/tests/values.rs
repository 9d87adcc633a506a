//! Whether two expected values differ, or are only written in another way.

use crate::tokens::words;

pub(super) fn literals(text: &str) -> Vec<&str> {
    let quoted = text.split('"').skip(1).step_by(2);
    let bare = text.split('"').step_by(2).flat_map(str::split_whitespace);
    quoted
        .chain(bare.filter(|word| {
            word.starts_with(|first: char| first.is_ascii_digit() || first == '-')
                || ["true", "false", "null", "none", "nil", "undefined"]
                    .contains(&word.to_lowercase().as_str())
        }))
        .collect()
}

/// Its literals, whichever way they are quoted, joined or filled in.
fn wording(text: &str) -> String {
    let joined: String =
        literals(text).into_iter().map(|part| part.strip_prefix("f'").unwrap_or(part)).collect();
    let is_slot = |inner: &str| {
        !inner.contains([':', ',', ' ', '\'']) && (text.contains("format") || text.contains("\"f'"))
    };
    let parts = joined.split('{').map(|part| match part.split_once('}') {
        Some((inner, rest)) if is_slot(inner) => rest,
        _ => part,
    });
    let numbers = literals(text).into_iter().filter(|part| part.parse::<f64>().is_ok());
    format!("{} {:?}", String::from_iter(parts).replace('\'', ""), Vec::from_iter(numbers))
}

fn names(text: &str) -> usize {
    let code = text.split('"').step_by(2).flat_map(words);
    code.filter(|word| word.starts_with(char::is_alphabetic) && literals(word).is_empty()).count()
}

pub(super) fn expects_another_value(was: &str, is: &str) -> bool {
    let (old, new) = (literals(was), literals(is));
    // A value that only gained fields, or took the name of a constant, is still the value.
    let mut rest = new.iter();
    let is_named_now = new.iter().all(|value| {
        old.contains(value) || old.iter().any(|whole| whole.contains(value) && is.contains('+'))
    }) && names(is) > names(was);
    // What was worked out is now written down.
    let is_spelt_out = was.starts_with(char::is_alphabetic) && was.contains('(') && names(is) == 0;
    !new.is_empty()
        && !is_named_now
        && wording(was) != wording(is)
        && !is_spelt_out
        && !old.is_empty()
        && !old.iter().all(|value| {
            rest.any(|other| {
                other.eq_ignore_ascii_case(value) && (other == value || value.len() <= 5)
            })
        })
}
