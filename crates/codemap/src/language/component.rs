//! Vue, Svelte and Astro: TypeScript in script blocks, and markup that uses its names.

use gatewright_source::Span;

use super::script::TYPESCRIPT;
use super::{Definition, blank, typescript_spelling};
use crate::extract::{chain_end, is_name_character};

pub(super) const VUE: Definition = Definition {
    extensions: &["vue"],
    respell: Some(only_scripts),
    uses_in_markup: Some(uses_in_markup),
    collects: |_| false,
    switches: &[],
    ..TYPESCRIPT
};

pub(super) const SVELTE: Definition = Definition { extensions: &["svelte"], ..VUE };

pub(super) const ASTRO: Definition = Definition { extensions: &["astro"], ..VUE };

#[derive(Default)]
struct Parts {
    scripts: Vec<Span>,
    /// Without styles and comments.
    markup: Vec<Span>,
}

/// Astro's code between two lines of `---`.
fn front_matter(text: &str) -> Option<Span> {
    let code = text.trim_start().strip_prefix("---")?;
    Some(Span::sized(text.len() - code.len(), code.find("\n---")?))
}

/// Just past the `>` of the tag that starts at `at`. An attribute's value may hold one too.
fn tag_end(text: &str, at: usize) -> usize {
    let (mut quote, mut braces) = (None, 0);
    let closes = |sign: char| {
        match (quote, sign) {
            (None, '"' | '\'') => quote = Some(sign),
            (None, '{') => braces += 1,
            (None, '}') => braces -= 1,
            (Some(open), _) if open == sign => quote = None,
            _ => {}
        }
        sign == '>' && quote.is_none() && braces <= 0
    };
    text[at..].find(closes).map_or(text.len(), |length| at + length + 1)
}

/// A script block may also hold data, such as JSON or an import map.
fn holds_code(tag: &str) -> bool {
    let mut attributes = tag.split_whitespace();
    (attributes.find_map(|attribute| attribute.strip_prefix("type=")))
        .is_none_or(|kind| kind.contains("script") || kind.contains("module"))
}

fn parts(text: &str) -> Parts {
    let mut parts = Parts { scripts: Vec::from_iter(front_matter(text)), ..Parts::default() };
    let mut markup_start = parts.scripts.first().map_or(0, |code| code.end());
    let mut next = markup_start;
    while let Some(at) = text[next..].find('<').map(|length| next + length) {
        let opens = |name: &str| {
            let rest = text[at + 1..].strip_prefix(name);
            rest.is_some_and(|rest| {
                rest.starts_with(|sign: char| sign == '>' || sign.is_whitespace())
            })
        };
        let (start, closer) = match () {
            () if text[at..].starts_with("<!--") => (at, "-->"),
            () if opens("script") => (tag_end(text, at), "</script"),
            () if opens("style") => (tag_end(text, at), "</style"),
            () => {
                next = at + 1;
                continue;
            }
        };
        let tag = &text[at..start];
        let length = if tag.ends_with("/>") { Some(0) } else { text[start..].find(closer) };
        let end = length.map_or(text.len(), |length| start + length);
        parts.scripts.extend((opens("script") && holds_code(tag)).then(|| Span::new(start, end)));
        parts.markup.push(Span::new(markup_start, at));
        (markup_start, next) = (end, end);
    }
    parts.markup.push(Span::new(markup_start, text.len()));
    parts
}

fn only_scripts(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    blank(&mut bytes);
    for script in parts(text).scripts {
        bytes[script.range()].copy_from_slice(&typescript_spelling::typescript(script.of(text)));
    }
    bytes
}

/// Whether the text before a quote ends in one of Vue's attributes that hold code, such as `@click=`.
fn ends_in_directive(before: &str) -> bool {
    let is_part = |sign: char| sign.is_alphanumeric() || ":@#.-_[]".contains(sign);
    before.strip_suffix('=').is_some_and(|before| {
        let name = &before[before.trim_end_matches(is_part).len()..];
        name.starts_with([':', '@', '#']) || name.starts_with("v-")
    })
}

/// The names in braces and directives, and the tags of components.
fn uses_in_markup(text: &str) -> Vec<Span> {
    let mut uses = Vec::new();
    for part in parts(text).markup {
        let (mut braces, mut directive) = (0_usize, None);
        for (offset, sign) in part.of(text).char_indices() {
            let at = part.start() + offset;
            let before = &text[..at];
            match sign {
                '{' => braces += 1,
                '}' => braces = braces.saturating_sub(1),
                '"' | '\'' if directive == Some(sign) => directive = None,
                '"' | '\'' if directive.is_none() && ends_in_directive(before) => {
                    directive = Some(sign)
                }
                _ if !sign.is_alphabetic() && sign != '_' => {}
                _ if before.ends_with(|last| is_name_character(last) && last != '$') => {}
                _ if before.ends_with(['.', '\'', '-']) && !before.ends_with("...") => {}
                _ if braces > 0
                    || directive.is_some()
                    || before.ends_with("use:")
                    || (sign.is_uppercase() && before.ends_with('<')) =>
                {
                    uses.push(Span::new(at, chain_end(text, at)))
                }
                _ => {}
            }
        }
    }
    uses
}
