//! Regular expressions that cost as little as possible to start.
//!
//! In a run this short, building an automaton takes far longer than searching with it. So each is
//! built on first use. A pattern for wording is large and seldom run: its states are shared by all
//! threads, and the automaton that finds where a match starts is built only once something has
//! matched. An exact pattern is small and runs on every line, so threads must not queue for it.

use std::sync::{Mutex, OnceLock, PoisonError};

use gatewright_source::Span;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::meta::Regex;
use regex_automata::nfa::thompson;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, MatchKind};

/// A regular expression whose classes are ASCII.
pub struct Pattern {
    source: &'static str,
    is_exact: bool,
    regex: OnceLock<Regex>,
    forward: OnceLock<Automaton>,
    backward: OnceLock<Automaton>,
}

struct Automaton {
    dfa: DFA,
    states: Mutex<Cache>,
}

impl Automaton {
    fn new(pattern: &Pattern, is_backward: bool) -> Self {
        let kind = if is_backward { MatchKind::All } else { MatchKind::LeftmostFirst };
        let dfa = DFA::builder()
            .configure(DFA::config().match_kind(kind))
            .syntax(pattern.syntax())
            .thompson(thompson::Config::new().utf8(false).reverse(is_backward))
            .build(&pattern.expression())
            .expect("patterns are constants, and the tests run each");
        Self { states: Mutex::new(dfa.create_cache()), dfa }
    }

    /// The far edge of the first match.
    fn search(&self, input: &Input<'_>) -> Option<usize> {
        let mut states = self.states.lock().unwrap_or_else(PoisonError::into_inner);
        let found = match self.dfa.get_nfa().is_reverse() {
            true => self.dfa.try_search_rev(&mut states, input),
            false => self.dfa.try_search_fwd(&mut states, input),
        };
        found.expect("it has no quit bytes and never gives up").map(|edge| edge.offset())
    }
}

impl Pattern {
    /// For wording: letter case is ignored, a space means any white space or emphasis, and `source`
    /// may be wrapped over lines.
    pub const fn new(source: &'static str) -> Self {
        Self::of(source, false)
    }

    /// For syntax: `source` means just what it says.
    pub const fn exact(source: &'static str) -> Self {
        Self::of(source, true)
    }

    const fn of(source: &'static str, is_exact: bool) -> Self {
        Self {
            source,
            is_exact,
            regex: OnceLock::new(),
            forward: OnceLock::new(),
            backward: OnceLock::new(),
        }
    }

    fn expression(&self) -> String {
        if self.is_exact {
            return self.source.into();
        }
        self.source.lines().map(str::trim_start).collect::<String>().replace(' ', r"[\s*]+")
    }

    fn syntax(&self) -> syntax::Config {
        syntax::Config::new().unicode(false).utf8(false).case_insensitive(!self.is_exact)
    }

    fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            Regex::builder()
                .configure(Regex::config().dfa(false).utf8_empty(false))
                .syntax(self.syntax())
                .build(&self.expression())
                .expect("patterns are constants, and the tests run each")
        })
    }

    fn end_in(&self, input: &Input<'_>) -> Option<usize> {
        self.forward.get_or_init(|| Automaton::new(self, false)).search(input)
    }

    pub fn is_match(&self, text: &str) -> bool {
        match self.is_exact {
            true => self.regex().is_match(text),
            false => self.end_in(&Input::new(text).earliest(true)).is_some(),
        }
    }

    /// The first match that starts at `from` or later.
    pub fn find(&self, text: &str, from: usize) -> Option<Span> {
        let input = Input::new(text).range(from..);
        if self.is_exact {
            return self.regex().find(input).map(|found| found.range().into());
        }
        let end = self.end_in(&input)?;
        let backward = self.backward.get_or_init(|| Automaton::new(self, true));
        Some(Span::new(backward.search(&input.range(from..end).anchored(Anchored::Yes))?, end))
    }

    /// Each match, up to the first that is empty.
    pub fn find_iter(&self, text: &str) -> impl Iterator<Item = Span> {
        std::iter::successors(self.find(text, 0), |last| self.find(text, last.end()))
            .take_while(|found| !found.is_empty())
    }

    pub fn named_group<'t>(&self, text: &'t str, name: &str) -> Option<&'t str> {
        let mut captures = self.regex().create_captures();
        self.regex().captures(text, &mut captures);
        text.get(captures.get_group_by_name(name)?.range())
    }

    /// The first match and its groups.
    pub fn groups<'t, const N: usize>(&self, text: &'t str) -> Option<[Option<&'t str>; N]> {
        let mut captures = self.is_match(text).then(|| self.regex().create_captures())?;
        self.regex().captures(text, &mut captures);
        Some(std::array::from_fn(|index| {
            captures.get_group(index).map(|group| Span::from(group.range()).of(text))
        }))
    }
}
