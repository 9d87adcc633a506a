//! A regular expression that is compiled on first use. Its classes are ASCII.

use std::sync::OnceLock;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;

pub(crate) struct Pattern {
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let syntax = syntax::Config::new().unicode(false).utf8(false);
            let compiled = Regex::builder()
                .configure(Regex::config().dfa(false).utf8_empty(false))
                .syntax(syntax)
                .build(self.source);
            compiled.expect("patterns are constants, and the tests run each")
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    /// The first match and its groups.
    pub fn groups<'t, const N: usize>(&self, text: &'t str) -> Option<[Option<&'t str>; N]> {
        let mut captures = self.is_match(text).then(|| self.regex().create_captures())?;
        self.regex().captures(text, &mut captures);
        Some(std::array::from_fn(|index| {
            captures
                .get_group(index)
                .map(|group| gatewright_source::Span::from(group.range()).of(text))
        }))
    }
}
