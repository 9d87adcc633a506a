//! Tells from one line, in any programming language, whether a name is defined there.

/// From the one that shows least to the one that shows most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::evidence) enum Role {
    Comment,
    Use,
    /// A variable, a field, a key or a parameter.
    Binding,
    Definition,
}

const DEFINING: &str = "def defp defmodule class fn func fun function interface type struct enum \
    const let var val trait record object module protocol extension mixin typedef namespace mod \
    table exists view message service rpc model sub define macro_rules! class_name";
const USING: &str = "return await new throw raise yield else case import from use using require \
    assert if while go defer print echo not in";
/// No more of a line is looked at, so that one long line cannot cost its square.
const REACH: usize = 200;

/// The role of the `length` bytes at `start`.
pub(super) fn role(bytes: &[u8], start: usize, length: usize) -> Role {
    let end = start + length;
    let before = bytes[start.saturating_sub(REACH)..start].rsplit(|byte| *byte == b'\n').next();
    let after = bytes[end..bytes.len().min(end + REACH)].split(|byte| *byte == b'\n').next();
    let [before, after] = [before, after].map(|part| String::from_utf8_lossy(part.unwrap_or(&[])));
    let is_indented = before.starts_with([' ', '\t']);
    of_parts(before.trim_start_matches('\u{feff}').trim(), after.trim_end(), is_indented)
}

fn of_parts(before: &str, after: &str, is_indented: bool) -> Role {
    let opens_comment = ["//", "/*", "* ", "# ", "-- ", "<!--", "\"\"\"", ";;"]
        .iter()
        .any(|mark| before.starts_with(mark) || before == mark.trim_end());
    if opens_comment || [" // ", "  # "].iter().any(|mark| format!("{before} ").contains(mark)) {
        return Role::Comment;
    }
    let is_among = |word: &str, list: &str| list.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    let mut words = before.trim_end_matches(['"', '\'', '`', '*']).split_whitespace();
    let (first, last) = (words.clone().next().unwrap_or(""), words.next_back().unwrap_or(""));
    if is_among(first, USING) || (before.contains(['"', '\'']) && !before.ends_with(['"', '\''])) {
        return Role::Use;
    }
    let has_receiver =
        (first == "func" && before.ends_with(')')) || (first == "def" && last == "self.");
    // Modifiers and a type may come before the name, but no operator.
    let is_head = !before.contains(['=', '(', '{', '.', '+', '!', '|'])
        && !before.ends_with([',', ':', '<', '[']);
    let next = after.trim_start_matches(['"', '\'', '?']).trim_start();
    let is_bound = (next.starts_with('=') && !next.starts_with("=="))
        || (next.starts_with(':') && !next.starts_with("::"));
    let has_body = next.ends_with('{') && !next.contains("=>") && !next.contains("function");
    let follows_type = before.ends_with(|it: char| it.is_alphanumeric() || ">]?*&".contains(it));
    let is_function = next.starts_with('(') && (follows_type || (before.is_empty() && has_body));
    let leads_type = after.starts_with(' ')
        && next.starts_with(|it: char| it.is_alphabetic() || "*[".contains(it));
    let is_field =
        (before.is_empty() && leads_type) || (follows_type && next.starts_with(['{', ';']));
    // A variable inside a function is no module's own.
    let is_local = is_indented && is_among(last, "const let var val");
    match is_among(last.trim_start_matches('#'), DEFINING) {
        true if is_local => Role::Binding,
        true => Role::Definition,
        false if has_receiver || (is_head && is_function) => Role::Definition,
        false if is_bound && before.is_empty() && !is_indented => Role::Definition,
        false if is_head && (is_bound || is_field) => Role::Binding,
        false => Role::Use,
    }
}

#[cfg(test)]
mod tests {
    use super::Role::{Binding, Comment, Definition, Use};

    #[test]
    fn a_line_shows_the_role_of_a_name() {
        let cases = [
            ("    def NAME(self):", Definition),
            ("func (s *Store) NAME(id int) error {", Definition),
            ("  public async Task<int> NAME(int days)", Definition),
            ("  Future<void> NAME() async {", Definition),
            ("  NAME(days: number) {", Definition),
            ("NAME = 3", Definition),
            ("\tNAME string `json:\"n\"`", Binding),
            ("CREATE TABLE IF NOT EXISTS NAME (", Definition),
            ("  \"NAME\": 3,", Binding),
            ("    NAME: str,", Binding),
            ("  const NAME = 3;", Binding),
            ("from shed import NAME", Use),
            ("import type NAME from './a'", Use),
            ("    return NAME(3)", Use),
            ("  const fee = NAME(3);", Use),
            ("  NAME(3);", Use),
            ("  NAME(() => {", Use),
            ("# TODO: def NAME", Comment),
            ("x = 1; // class NAME comes later", Comment),
        ];
        for (line, role) in cases {
            let text = format!("a\n{line}\r\nb");
            assert_eq!(super::role(text.as_bytes(), text.find("NAME").unwrap(), 4), role, "{line}");
        }
    }
}
