//! Words as plans use them.

pub(crate) use gatewright_prose::stems::ContentStems;
pub(crate) use gatewright_prose::words::plain;

/// Whether one of two `plain` texts holds all of the other.
pub(crate) fn quotes(one: &str, other: &str) -> bool {
    let is_telling = |text: &str| {
        text.split_whitespace().nth(2).is_some() || (!text.is_ascii() && text.len() > 12)
    };
    (one == other && one != " ")
        || (is_telling(other) && one.contains(other))
        || (is_telling(one) && other.contains(one))
}

/// Words as code spells them: names, paths and calls, without the punctuation around them.
pub(crate) fn code_words(text: &str) -> impl Iterator<Item = &str> {
    let words =
        text.split(|character: char| !character.is_alphanumeric() && !"_./-".contains(character));
    words.map(|word| word.trim_end_matches(['.', '-'])).filter(|word| !word.is_empty())
}

/// `snake_case` or `camelCase`, as no English word is.
pub(crate) fn is_identifier(word: &str) -> bool {
    let has_hump = word
        .as_bytes()
        .windows(2)
        .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    !word.contains('/') && !is_source_file(word) && (word.contains('_') || has_hump)
}

pub fn is_source_file(file: &str) -> bool {
    gatewright_source::path::has_extension(
        file,
        &[
            "rs", "py", "ts", "tsx", "js", "jsx", "mjs", "cjs", "go", "java", "kt", "swift", "rb",
            "php", "cs", "c", "h", "cpp", "hpp", "sh", "vue", "svelte", "dart", "scala", "ex",
            "sol", "astro",
        ],
    )
}
