//! Code as a flat run of tokens. Assertions look alike at this level in every language, and Rust's
//! macros have no other.

use std::ops::Range;

use gatewright_codemap::Code;
use gatewright_source::Span;

#[derive(Clone, Copy)]
pub(crate) struct Token<'t> {
    pub code: Code<'t>,
    pub text: &'t str,
    /// For an opening bracket, how many tokens on its partner is.
    reach: usize,
}

/// A name, with the arguments that follow it if it is called.
pub(crate) struct Link<'s, 't> {
    pub name: &'t str,
    pub arguments: Option<Vec<&'s [Token<'t>]>>,
    /// Within the tokens that the chain was read from.
    pub range: Range<usize>,
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|sign: char| !sign.is_alphanumeric() && sign != '_' && sign != '$')
        .filter(|word| !word.is_empty())
}

pub(crate) fn tokens<'t>(leaves: impl IntoIterator<Item = Code<'t>>) -> Vec<Token<'t>> {
    let (mut tokens, mut open) = (Vec::<Token<'t>>::new(), Vec::new());
    for code in leaves {
        let (text, at) = (code.text(), tokens.len());
        match text {
            "(" | "[" | "{" => open.push(at),
            ")" | "]" | "}" => {
                open.pop().into_iter().for_each(|opening| tokens[opening].reach = at - opening)
            }
            _ => {}
        }
        tokens.push(Token { code, text, reach: 0 });
    }
    tokens
}

impl Token<'_> {
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_alphabetic() || first == '_' || first == '$')
            && !self.is_literal()
    }

    pub fn is_literal(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_digit())
            || ["true", "false", "True", "False", "None", "null", "nil", "undefined"]
                .contains(&self.text)
            || self.code.is_string()
    }

    pub fn is_dot(&self) -> bool {
        [".", "::", "?."].contains(&self.text)
    }

    /// The same for a string in any kind of quotes, and with any indent.
    pub fn spelling(&self) -> String {
        if !self.text.ends_with(['"', '\'', '`']) {
            return self.text.to_owned();
        }
        let content = self
            .text
            .trim_start_matches(['u', 'r'])
            .trim_matches(['"', '\'', '`'])
            .replace('\\', "");
        // A formatter may indent a string of several lines anew.
        let lines =
            content.lines().map(|line| if content.contains('\n') { line.trim() } else { line });
        format!("\"{}\"", Vec::from_iter(lines).join("\n").replace('"', "'"))
    }
}

/// The indices of the tokens that no bracket among them encloses.
pub(crate) fn outermost(tokens: &[Token<'_>]) -> impl Iterator<Item = usize> {
    let next = |&at: &usize| Some(at + tokens[at].reach + 1).filter(|next| *next < tokens.len());
    std::iter::successors((!tokens.is_empty()).then_some(0), next)
}

pub(crate) fn split<'s, 't>(tokens: &'s [Token<'t>], separators: &[&str]) -> Vec<&'s [Token<'t>]> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for at in outermost(tokens).filter(|&at| separators.contains(&tokens[at].text)) {
        parts.push(&tokens[start..at]);
        start = at + 1;
    }
    parts.push(&tokens[start..]);
    parts.retain(|part| !part.is_empty());
    parts
}

pub(crate) fn without_brackets<'s, 't>(mut tokens: &'s [Token<'t>]) -> &'s [Token<'t>] {
    while let [first, inner @ .., _] = tokens
        && first.text == "("
        && first.reach == inner.len() + 1
    {
        tokens = inner;
    }
    tokens
}

/// Without what formatters add and remove.
pub(crate) fn spell(tokens: &[Token<'_>]) -> String {
    let is_kept = |(at, token): &(usize, &Token<'_>)| {
        let is_trailing = token.text == ","
            && tokens.get(at + 1).is_none_or(|next| [")", "]", "}"].contains(&next.text));
        !is_trailing && ![";", "\n", "await"].contains(&token.text)
    };
    tokens
        .iter()
        .enumerate()
        .filter(is_kept)
        .map(|(_, token)| token.spelling() + " ")
        .collect::<String>()
        .trim_end()
        .to_owned()
}

pub(crate) fn span(tokens: &[Token<'_>]) -> Span {
    tokens
        .first()
        .zip(tokens.last())
        .map_or_else(Span::default, |(first, last)| first.code.span().join(last.code.span()))
}

/// It names nothing, so it has one value only.
pub(crate) fn is_constant(tokens: &[Token<'_>]) -> bool {
    let is_fixed = |token: &Token<'_>| {
        let is_template =
            token.text.contains("${") || (token.text.starts_with('f') && token.text.contains('{'));
        (!token.is_name() || ["not", "is", "in", "and", "or"].contains(&token.text)) && !is_template
    };
    !tokens.is_empty() && tokens.iter().all(is_fixed)
}

pub(crate) fn number(tokens: &[Token<'_>]) -> Option<f64> {
    let written: String = tokens.iter().map(|token| token.text).collect();
    written
        .replace('_', "")
        .trim_end_matches(['f', 'F', 'd', 'D', 'L'])
        .parse()
        .ok()
        .filter(|_| written.contains(char::is_numeric))
}

/// The chain of names and calls that starts at `start`, such as `expect(a).not.toBe(b)`.
pub(crate) fn chain<'s, 't>(tokens: &'s [Token<'t>], start: usize) -> Vec<Link<'s, 't>> {
    let (mut links, mut at) = (Vec::new(), start);
    while let Some(name) =
        tokens.get(at).filter(|token| token.is_name() || (at > start && token.is_literal()))
    {
        let (first, mut arguments) = (at, None);
        at += 1;
        let is_macro = tokens.get(at).is_some_and(|next| next.text == "!")
            && tokens.get(at + 1).is_some_and(|next| next.reach > 0);
        at += usize::from(is_macro);
        // C#'s `Throws<Late>(…)`
        let opening = tokens.get(at).filter(|next| next.text == "<");
        if let Some(list) = opening
            .and_then(|next| next.code.parent())
            .filter(|list| list.kind() == "type_argument_list")
        {
            at += tokens[at..]
                .iter()
                .take_while(|token| list.span().covers(token.code.span()))
                .count();
        }
        while let Some(opening) = tokens.get(at).filter(|next| {
            next.reach > 0 && (next.text != "{" || (is_macro && arguments.is_none()))
        }) {
            let Some(inside) = tokens.get(at + 1..at + opening.reach) else { break };
            if arguments.is_none() && (is_macro || opening.text == "(") {
                arguments = Some(split(inside, &[","]));
            }
            at += opening.reach + 1;
        }
        links.push(Link { name: name.text, arguments, range: first..at.min(tokens.len()) });
        at += usize::from(tokens.get(at).is_some_and(|next| ["!", "?"].contains(&next.text)));
        if !tokens.get(at).is_some_and(Token::is_dot) {
            break;
        }
        at += 1;
    }
    links
}

/// Where each chain starts, those inside another's arguments too.
pub(crate) fn chain_starts(tokens: &[Token<'_>]) -> impl Iterator<Item = usize> {
    (0..tokens.len()).filter(|&at| tokens[at].is_name() && (at == 0 || !tokens[at - 1].is_dot()))
}

pub(crate) fn is_function(code: Code<'_>) -> bool {
    let kind = code.kind();
    ["function_", "lambda", "closure_e", "func_literal", "method_de"]
        .iter()
        .any(|start| kind.starts_with(start))
        || kind.ends_with("_function")
}

pub(crate) fn is_if(code: Code<'_>) -> bool {
    ["if_statement", "if_expression", "elif_clause"].contains(&code.kind())
}

/// The statements of a block, or the lone statement or value that stands in for one.
pub(crate) fn statements(body: Code<'_>) -> Vec<Code<'_>> {
    let parts = if body.kind().ends_with("block") { body.children() } else { vec![body] };
    match parts[..] {
        [list] if list.kind() == "statement_list" => list.children(),
        _ => parts,
    }
}
