//! Respells the valid TypeScript and JSX that their grammars cannot read, with every byte in its place.

use crate::extract::is_name_character;

pub(super) fn typescript(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    types(text, &mut bytes);
    end_members_before_generic_signatures(text, &mut bytes);
    blank_type_arguments_of_tags(text, &mut bytes);
    bytes
}

pub(super) fn tsx(text: &str) -> Vec<u8> {
    let mut bytes = jsx(text);
    types(text, &mut bytes);
    bytes
}

/// The grammar refuses an `&` in JSX that starts no entity. `|` is valid wherever a lone `&` is.
pub(super) fn jsx(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for (at, _) in text.match_indices('&') {
        if !text[..at].ends_with('&') && !text[at + 1..].starts_with('&') {
            bytes[at] = b'|';
        }
    }
    bytes
}

fn types(text: &str, bytes: &mut [u8]) {
    const SAME_TO_THE_MAP: &[(&str, &str)] = &[
        ("export type *", "export      *"),
        ("import defer *", "import       *"),
        ("static accessor ", "static          "),
        ("for (using ", "for (const "),
        ("keyof readonly ", "keyof          "),
    ];
    for (written, readable) in SAME_TO_THE_MAP {
        for (at, _) in text.match_indices(written) {
            bytes[at..at + written.len()].copy_from_slice(readable.as_bytes());
        }
    }
    blank_variance(text, bytes);
    blank_escapes_in_templates(text, bytes);
    blank_attributes_of_exports(text, bytes);
    name_imported_types(text, bytes);
    capitalise_keywords_that_are_labels(text, bytes);
}

fn starts_line(text: &str, at: usize) -> bool {
    text[..at].trim_end_matches([' ', '\t']).ends_with('\n')
}

/// `<in out A>`
fn blank_variance(text: &str, bytes: &mut [u8]) {
    for mark in ["in out ", "out ", "in "] {
        for (at, _) in text.match_indices(mark) {
            let before = text[..at].trim_end();
            let starts_parameter = before.ends_with(['<', ','])
                || (mark != "in " && (before.ends_with("*/") || starts_line(text, at)));
            let is_type = |first: char| first.is_uppercase() || first == '_';
            if starts_parameter && text[at + mark.len()..].starts_with(is_type) {
                bytes[at..at + mark.len()].fill(b' ');
            }
        }
    }
}

/// A template that is a type cannot hold an escape.
fn blank_escapes_in_templates(text: &str, bytes: &mut [u8]) {
    let (mut is_in_template, mut signs) = (false, text.bytes().enumerate());
    while let Some((at, sign)) = signs.next() {
        match sign {
            b'`' => is_in_template = !is_in_template,
            b'\n' => is_in_template = false,
            b'\\' => match signs.next() {
                Some((_, b'`')) => bytes[at..at + 2].fill(b' '),
                Some((_, next)) if is_in_template && next.is_ascii_alphanumeric() => {
                    bytes[at] = b' '
                }
                _ => {}
            },
            _ => {}
        }
    }
}

/// `export { a } from "./a.json" with { type: "json" }`
fn blank_attributes_of_exports(text: &str, bytes: &mut [u8]) {
    for (at, _) in text.match_indices(" with {") {
        let line = gatewright_source::text::line_around(text, at, 200);
        let before = &text[line.start()..at];
        let length = text[at..line.end()].find('}');
        if let Some(length) =
            length.filter(|_| before.starts_with("export ") && before.ends_with(['"', '\'']))
        {
            bytes[at..=at + length].fill(b' ');
        }
    }
}

/// `import("a").B` and `typeof import("a")` are read only in some of the places where a type can stand.
fn name_imported_types(text: &str, bytes: &mut [u8]) {
    for (at, _) in text.match_indices("import(") {
        let inside = &text.as_bytes()[at + "import(".len()..];
        let Some(length) = inside.iter().take(200).position(|sign| b")\n".contains(sign)) else {
            continue;
        };
        let is_quoted = matches!(inside[..=length], [b'"' | b'\'', .., b'"' | b'\'', b')']);
        let is_type = text[..at].ends_with("typeof ")
            || matches!(inside[length + 1..], [b'.', b'A'..=b'Z', ..]);
        if is_quoted && is_type {
            bytes[at..=at + "import(".len() + length].fill(b'_');
        }
    }
}

/// `[symbol: string]`, and members called `abstract` or `in_stock`.
fn capitalise_keywords_that_are_labels(text: &str, bytes: &mut [u8]) {
    const KEYWORDS: &[&str] =
        &["abstract", "any", "boolean", "never", "number", "object", "string", "symbol", "unknown"];
    for (colon, _) in text.match_indices(':') {
        let label = text[..colon].strip_suffix('?').unwrap_or(&text[..colon]);
        let start = label.trim_end_matches(is_name_character).len();
        let name = &label[start..];
        let opens_like_operator = ["in", "instanceof"].iter().any(|operator| {
            name.strip_prefix(operator).is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
        });
        if KEYWORDS.contains(&name) || (opens_like_operator && starts_line(text, start)) {
            bytes[start].make_ascii_uppercase();
        }
    }
}

/// A call signature such as `<A>(a: A): A` would be taken to continue the line before it.
fn end_members_before_generic_signatures(text: &str, bytes: &mut [u8]) {
    let (mut at, mut follows_type) = (0, false);
    for line in text.split_inclusive('\n') {
        let code = line.trim();
        let is_generic = code.starts_with('<') && !code[1..].starts_with([' ', '=', '<']);
        if follows_type && is_generic && line.starts_with([' ', '\t']) {
            bytes[at] = b';';
        }
        if !code.is_empty() && !code.starts_with(['*', '/']) {
            let ends_type = |last: char| last.is_alphanumeric() || ">)]}\"".contains(last);
            follows_type = code.ends_with(ends_type) && !code.ends_with("=>");
        }
        at += line.len();
    }
}

/// The `<Row[]>` between a template and its tag.
fn blank_type_arguments_of_tags(text: &str, bytes: &mut [u8]) {
    for (end, _) in text.match_indices(">`") {
        let (mut depth, mut has_passed_code) = (0, false);
        let start = (0..=end).rev().take(600).find(|&at| {
            let sign = text.as_bytes()[at];
            depth += i32::from(sign == b'>') - i32::from(sign == b'<');
            has_passed_code |= b"`$/".contains(&sign);
            depth == 0 || has_passed_code
        });
        if let Some(start) =
            start.filter(|&at| !has_passed_code && text[..at].ends_with(is_name_character))
        {
            super::blank(&mut bytes[start..=end]);
        }
    }
}
