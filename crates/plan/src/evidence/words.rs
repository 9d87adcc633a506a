//! Names and paths as the words that they are made of, so that spelling does not count.

use gatewright_source::path;

/// The lower-case words of a name in any style, without digits.
pub(super) fn of(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words = vec![String::new()];
    for (at, letter) in letters.iter().enumerate() {
        let follows_small = at > 0 && letters[at - 1].is_lowercase();
        let leads_small = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        if !letter.is_alphabetic() || (letter.is_uppercase() && (follows_small || leads_small)) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphabetic()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

pub(super) fn singular(mut word: String) -> String {
    if word.len() > 4 && word.ends_with("ies") {
        word.replace_range(word.len() - 3.., "y");
    } else if word.len() > 3 && word.ends_with('s') && !word.ends_with("ss") {
        word.pop();
    }
    word
}

/// The start of a word, which `serializer` and `serialization` share.
pub(super) fn root(word: String) -> String {
    singular(word).chars().take(6).collect()
}

/// Text for people. A name in it shows that someone wrote about the thing, not that it was built.
pub(super) fn is_prose(file: &str) -> bool {
    path::is_markdown(file) || path::has_extension(file, &["txt", "rst", "adoc", "mdx", "mdc"])
}

/// Records and pictures, which tools write.
pub(super) fn is_output(file: &str) -> bool {
    const KINDS: &str = "log jsonl csv tsv lock sum map snap patch diff svg png jpg jpeg gif webp \
        ico pdf zip gz woff woff2 ttf mp3 mp4 wav bin db sqlite wasm pyc dll so exe jar";
    let extension = path::extension(file);
    KINDS.split(' ').any(|kind| kind.eq_ignore_ascii_case(extension))
        || ["-lock.json", "-lock.yaml", ".min.js"].iter().any(|end| file.ends_with(end))
        // A coverage report has a page for each source file.
        || (extension == "html" && crate::is_source_file(path::stem(file)))
}

/// Whether it lies where a tool keeps its own state.
pub(super) fn is_hidden(file: &str) -> bool {
    file.starts_with(['.', '_']) && file.contains('/') && !file.starts_with(".github/")
}

pub(super) fn is_data(file: &str) -> bool {
    path::has_extension(file, &["json", "jsonc", "yaml", "yml", "toml", "xml", "ini", "cfg", "env"])
}

/// Whatever is none of the others, so that no language is left out.
pub(super) fn is_code(file: &str) -> bool {
    !path::extension(file).is_empty() && !is_prose(file) && !is_output(file) && !is_data(file)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_has_the_same_words_in_every_style() {
        let spellings =
            ["HTTPLoanStore", "httpLoanStore", "http_loan_store", "002-http.loan-store2"];
        for name in spellings {
            assert_eq!(super::of(name), ["http", "loan", "store"], "{name}");
        }
    }
}
