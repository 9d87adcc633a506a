//! Respells the valid TypeScript that its grammar cannot read, with every byte in its place.

/// Blanks the variance in `<in out A>` and escaped backticks, which a template type cannot hold, and
/// ends a member before a generic call signature on the next line.
pub(crate) fn respell(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for mark in ["in out ", "out ", "in "] {
        for (at, _) in text.match_indices(mark) {
            let starts_parameter = text[..at].trim_end().ends_with(['<', ',']);
            let is_type = |first: char| first.is_uppercase() || first == '_';
            if starts_parameter && text[at + mark.len()..].starts_with(is_type) {
                bytes[at..at + mark.len()].fill(b' ');
            }
        }
    }
    for (at, _) in text.match_indices("\\`").filter(|(at, _)| !text[..*at].ends_with('\\')) {
        bytes[at..at + 2].fill(b' ');
    }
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
    bytes
}
