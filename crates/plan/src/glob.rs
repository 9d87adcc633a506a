//! Paths as plans write them, and whether two of them can mean the same file.

use gatewright_source::path;

/// A path from the code's folder, with `/`, and without `.`, `..` and doubled slashes. A folder
/// keeps its last `/`. It is no `&str`, so that it reaches the disk only through `Plans`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PlanPath(String);

impl PlanPath {
    pub fn new(written: &str) -> Self {
        let slashed = written.trim().replace('\\', "/");
        let way = path::join("", &slashed);
        Self(if slashed.ends_with('/') && !way.is_empty() { way + "/" } else { way })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The lower-case patterns that a written path stands for. Brackets are literal, since web
/// frameworks name files `[id].tsx`.
pub(crate) fn patterns(written: &str) -> Vec<String> {
    const MOST_ALTERNATIVES: usize = 64;
    let path = PlanPath::new(written).0.to_lowercase();
    let mut pending = vec![if path.is_empty() || path.ends_with('/') { path + "**" } else { path }];
    let mut expanded = Vec::new();
    while let Some(pattern) = pending.pop() {
        let braces = pattern
            .split_once('{')
            .and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
        match braces.filter(|(_, (choices, _))| {
            choices.contains(',') && expanded.len() + pending.len() < MOST_ALTERNATIVES
        }) {
            Some((before, (choices, after))) => pending.extend(
                choices.split(',').map(|choice| format!("{before}{}{after}", choice.trim())),
            ),
            None => expanded.push(pattern),
        }
    }
    expanded
}

/// What comes before the first wildcard, or `None` if there is none.
pub(crate) fn fixed_start(pattern: &str) -> Option<&str> {
    pattern.find(['*', '?']).map(|at| &pattern[..at])
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Literal(char),
    One,
    /// Any run of characters within a name.
    Star,
    /// Any run of characters at all.
    Any,
    /// What follows may be skipped: `**/` also matches no folder.
    MaybeFolders,
}

fn tokens(pattern: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '*' if characters.next_if_eq(&'*').is_none() => tokens.push(Token::Star),
            '*' if characters.peek() == Some(&'/') => {
                tokens.extend([Token::MaybeFolders, Token::Any])
            }
            '*' => tokens.push(Token::Any),
            '?' => tokens.push(Token::One),
            _ => tokens.push(Token::Literal(character)),
        }
    }
    tokens
}

/// Whether some path matches both. Glob libraries match a pattern against a path, not a pattern.
pub(crate) fn overlap(first: &str, second: &str) -> bool {
    use Token::{Any, Literal, MaybeFolders, One, Star};
    const LONGEST: usize = 1_000;
    let (first, second) = (tokens(first), tokens(second));
    if first.len().max(second.len()) > LONGEST {
        return first == second;
    }
    let skips = |token: Option<&Token>| match token {
        Some(Star | Any) => &[1][..],
        Some(MaybeFolders) => &[1, 3],
        _ => &[],
    };
    let mut seen = vec![false; (first.len() + 1) * (second.len() + 1)];
    let mut pending = vec![(0, 0)];
    while let Some((at_first, at_second)) = pending.pop() {
        if std::mem::replace(&mut seen[at_first * (second.len() + 1) + at_second], true) {
            continue;
        }
        let (one, other) = (first.get(at_first), second.get(at_second));
        pending.extend(skips(one).iter().map(|skip| (at_first + skip, at_second)));
        pending.extend(skips(other).iter().map(|skip| (at_first, at_second + skip)));
        let share_a_character = match (one, other) {
            (None, None) => return true,
            (None | Some(MaybeFolders), _) | (_, None | Some(MaybeFolders)) => false,
            (Some(Literal(a)), Some(Literal(b))) => a == b,
            (Some(Literal('/')), Some(One | Star)) | (Some(One | Star), Some(Literal('/'))) => {
                false
            }
            _ => true,
        };
        if share_a_character {
            let step = |token| usize::from(!matches!(token, Some(&Star | &Any)));
            pending.push((at_first + step(one), at_second + step(other)));
        }
    }
    false
}
