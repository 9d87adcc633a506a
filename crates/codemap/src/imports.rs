//! Imports, in one form for every language.

use gatewright_source::Span;

use crate::Code;
use crate::extract::TOP;

pub(crate) const EVERYTHING: &str = "*";
/// What a file's own package or namespace is filed under, among its imports.
pub(crate) const PACKAGE: &str = "(package)";

#[derive(Debug, Clone)]
pub(crate) struct Import {
    /// The name that it gives, or `EVERYTHING`.
    pub local: String,
    /// As the language writes it. Empty for the file itself, and in Rust, where `path` says it all.
    pub module: String,
    pub path: Vec<String>,
    /// The symbol that it stands in.
    pub owner: u32,
    /// Its statement.
    pub span: Span,
}

impl Import {
    pub fn new(local: &str, module: &str, path: &[&str]) -> Self {
        Self {
            local: local.into(),
            module: module.into(),
            path: path.iter().map(|name| name.to_string()).collect(),
            owner: TOP,
            span: Span::default(),
        }
    }
}

/// A statement's tokens, without its last `;`. A string is one token, without its quotes.
pub(crate) fn words(statement: Code<'_>) -> Vec<&str> {
    let tokens = statement.tokens().into_iter();
    let mut words: Vec<&str> =
        tokens.map(|token| token.text().trim_matches(['"', '\'', '`'])).collect();
    words.pop_if(|last| *last == ";");
    words
}

/// Each item of a list, as its name and what it is called here.
pub(crate) fn renamed<'w>(list: &[&'w str]) -> Vec<(String, Option<&'w str>)> {
    let words: Vec<&str> =
        list.iter().copied().filter(|word| !["(", ")", "{", "}"].contains(word)).collect();
    let item = |item: &[&'w str]| match item {
        [] => None,
        ["type", name, "as", alias] | [name, "as" | ":", alias] => {
            Some((name.to_string(), Some(*alias)))
        }
        ["type", name] => Some((name.to_string(), None)),
        [name @ .., "as", alias] => Some((name.concat(), Some(*alias))),
        name => Some((name.concat(), None)),
    };
    words.split(|word| *word == ",").filter_map(item).collect()
}

pub(crate) fn named(module: &str, list: &[&str]) -> Vec<Import> {
    let import = |(name, alias): (String, Option<&str>)| match name.as_str() {
        EVERYTHING => Import::new(alias.unwrap_or(EVERYTHING), module, &[]),
        _ => Import::new(alias.unwrap_or(&name), module, &[&name]),
    };
    renamed(list).into_iter().map(import).collect()
}
