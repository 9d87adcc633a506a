//! Words as plans use them.

pub(crate) use gatewright_source::words::{Gist, plain, quotes};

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
            "sol",
        ],
    )
}
