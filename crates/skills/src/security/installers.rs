//! Tells a tool's own install line from a download that nothing accounts for.

use super::{Hit, Pattern};

/// Anyone can publish there, or change what is served on the way.
static ANONYMOUS: Pattern = Pattern::new(
    r"http://|://\d+\.\d+\.|paste|gist\.|ngrok|bit\.ly|tinyurl|transfer\.sh|trycloudflare|\x20--insecure|\x20-[a-z]*k",
);
/// Words of an address that name no tool.
const GENERIC: &str = "app bash bin cdn cli com dev download downloads example get github \
    githubusercontent head heads install installer latest main master net org raw refs release \
    releases run script scripts setup sh the tools www";

/// The address bears the name of something that the text around it is about.
pub(crate) fn is_vendors_own(hit: &Hit<'_>) -> bool {
    const REACH: usize = 3_000;
    let command = hit.lower();
    let Some((_, address)) = command.split_once("https://") else { return false };
    let address = address.split([' ', '"', '\'', ')', '|']).next().unwrap_or(address);
    let (host, way) = address.split_once('/').unwrap_or((address, ""));
    // The last part of a host and a file's extension are no names.
    let without_ending = |text| str::rsplit_once(text, '.').map_or(text, |(rest, _)| rest);
    let way = if way.contains("install") { without_ending(way) } else { "" };
    let names: Vec<&str> = words(without_ending(host)).chain(words(way)).collect();

    let source = hit.document.source();
    let start = source.floor_char_boundary(hit.span.start().saturating_sub(REACH));
    let end = source.floor_char_boundary(hit.span.end() + REACH / 3);
    let listed = ["name", "description"].map(|key| hit.document.field_text(key).unwrap_or(""));
    let around =
        [listed[0], listed[1], &source[start..hit.span.start()], &source[hit.span.end()..end]]
            .join(" ")
            .to_lowercase();
    let mut said = around.split_whitespace().filter(|word| !word.contains("://")).flat_map(words);
    // `rustup` installs Rust, and `fly.io` serves `flyctl`.
    let is_alike = |name: &str, word: &str| {
        name == word
            || (word.len() >= 4 && name.starts_with(word))
            || (name.len() >= 3 && word.starts_with(name) && word.len() <= name.len() + 3)
    };
    !ANONYMOUS.is_match(&command) && said.any(|word| names.iter().any(|name| is_alike(name, word)))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphanumeric())
        .filter(|word| word.len() >= 2 && !GENERIC.split(' ').any(|generic| generic == *word))
}
