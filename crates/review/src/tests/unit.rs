//! One test, or one helper among tests, reduced to what the rules compare.

use std::hash::BuildHasher;

use gatewright_codemap::{Code, Language, Suite, Switch, Test};
use gatewright_source::Span;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::assertions::{Reader, values};
use super::claim::{Claim, Relation};
use super::{mocks, switches};
use crate::parsed::Parsed;
use crate::report::Site;
use crate::tokens::{Token, chain, chain_starts, spell, tokens, words};

#[derive(PartialEq, Eq, Clone, Copy)]
pub(crate) enum Role {
    Test,
    Helper,
    /// All of a test file that is neither: its tables and its hooks.
    Rest,
}

pub(crate) struct Unit {
    pub file: usize,
    pub role: Role,
    pub name: String,
    pub scope: String,
    pub name_span: Span,
    pub span: Span,
    /// Its names and literals, sorted, each as often as it is written.
    pub words: Vec<String>,
    /// The last name of each call.
    pub calls: FxHashSet<String>,
    pub claims: Vec<Claim>,
    pub switches: Vec<(Switch, String, Span)>,
    /// The names in its own decorators or attributes.
    pub marks: Vec<(String, Span)>,
    /// The cases of its tables.
    pub rows: Vec<(String, Span)>,
    /// The mock that all its assertions look at, if they look at nothing else.
    pub mocked_subject: Option<(String, Span)>,
    /// What else could fail it: an `unwrap`, a callback, or a type that has to compile.
    pub has_implicit_checks: bool,
}

/// What differs between the two versions of a file.
#[derive(Default)]
pub(crate) struct Units {
    pub before: Vec<Unit>,
    pub after: Vec<Unit>,
    /// The scope and the hash of the body of each test that is the same in both.
    pub unchanged: FxHashSet<(String, u64)>,
    /// That hash for each of `before`.
    pub bodies_before: Vec<u64>,
    /// Each helper of the version after, and whether it may assert.
    pub helpers: Vec<(String, bool)>,
    /// How many tests each version has.
    pub counts: [usize; 2],
}

type Version<'p, 'v> = Option<(&'p Parsed<'v>, Suite<'p>)>;

/// A test or helper before it is read.
struct Outline<'t> {
    role: Role,
    test: Test<'t>,
    /// The others that lie inside it, and have their own assertions.
    inner: Vec<Span>,
}

impl Outline<'_> {
    fn body_hash(&self) -> u64 {
        let lines = self.test.body.iter().flat_map(|body| body.text().lines()).map(str::trim);
        FxBuildHasher.hash_one(Vec::from_iter(lines))
    }

    fn identity(&self) -> (String, u64, u64) {
        let marks: Vec<&str> = self.test.marks.iter().map(|mark| mark.text()).collect();
        (self.test.full_name(), self.body_hash(), FxBuildHasher.hash_one(marks))
    }
}

fn outlines<'t>(parsed: &'t Parsed<'_>, suite: &Suite<'t>, test_code: &[Span]) -> Vec<Outline<'t>> {
    let (file, root) = (&parsed.file, parsed.root());
    let mut all: Vec<(Role, Test<'t>)> =
        suite.tests.iter().map(|test| (Role::Test, test.clone())).collect();
    all.sort_by_key(|(_, test)| test.span);
    let spans: Vec<Span> = all.iter().map(|(_, test)| test.span).collect();
    let mut covered = 0;
    for symbol in file.symbols.iter().filter(|symbol| symbol.kind.is_callable()) {
        let earlier = &spans[..spans.partition_point(|test| test.start() <= symbol.name.start())];
        let is_in_test = earlier.iter().rev().take(64).any(|test| test.covers(symbol.name));
        if symbol.span.start() >= covered
            && !is_in_test
            && test_code.iter().any(|part| part.covers(symbol.span))
        {
            covered = symbol.span.end();
            let scope = Vec::from_iter(file.parent(symbol).map(|parent| file.name(parent)));
            let body = root.at(symbol.span).map(|whole| whole.field("body").unwrap_or(whole));
            all.push((
                Role::Helper,
                Test {
                    name: file.name(symbol),
                    name_span: symbol.name,
                    scope,
                    span: symbol.span,
                    body,
                    marks: Vec::new(),
                },
            ));
        }
    }
    if test_code.iter().any(|part| part.covers(root.span())) {
        all.push((
            Role::Rest,
            Test {
                name: "",
                name_span: Span::default(),
                scope: Vec::new(),
                span: Span::new(0, root.span().end()),
                body: Some(root),
                marks: Vec::new(),
            },
        ));
    }
    all.sort_by_key(|(role, test)| {
        (test.span.start(), std::cmp::Reverse(test.span.end()), *role != Role::Rest)
    });
    let spans: Vec<Span> = all.iter().map(|(_, test)| test.span).collect();
    let outline = |(at, (role, test)): (usize, (Role, Test<'t>))| {
        let inner = spans[at + 1..]
            .iter()
            .take_while(|inner| inner.start() < test.span.end())
            .copied()
            .collect();
        Outline { role, test, inner }
    };
    all.into_iter().enumerate().map(outline).collect()
}

impl Units {
    pub fn compare(
        file: usize,
        versions: &[Version<'_, '_>; 2],
        test_code: &[Vec<Span>; 2],
    ) -> Self {
        let [mut before, mut after] = [0, 1].map(|side| {
            versions[side]
                .as_ref()
                .map_or(Vec::new(), |(parsed, suite)| outlines(parsed, suite, &test_code[side]))
        });
        let mut units = Self {
            counts: [&before, &after]
                .map(|all| all.iter().filter(|outline| outline.role == Role::Test).count()),
            ..Self::default()
        };
        for outline in after.iter().filter(|outline| outline.role == Role::Helper) {
            let may_assert = |word: &str| {
                [
                    "assert", "expect", "fail", "error", "fatal", "panic", "raise", "throw",
                    "check", "verify", "require", "unwrap",
                ]
                .iter()
                .any(|part| word.to_lowercase().contains(part))
            };
            units.helpers.push((
                outline.test.name.to_owned(),
                outline.test.body.is_some_and(|body| words(body.text()).any(may_assert)),
            ));
        }
        let mut surplus: FxHashMap<_, isize> = FxHashMap::default();
        let identities =
            [&before, &after].map(|all| Vec::from_iter(all.iter().map(Outline::identity)));
        for (side, identity) in identities
            .iter()
            .zip([-1, 1])
            .flat_map(|(all, side)| all.iter().map(move |identity| (side, identity)))
        {
            *surplus.entry(identity).or_default() += side;
        }
        for (all, identities) in [&mut before, &mut after].into_iter().zip(&identities) {
            let mut identities = identities.iter();
            all.retain(|outline| {
                let is_changed = identities.next().is_some_and(|identity| surplus[identity] != 0);
                if !is_changed && outline.role == Role::Test {
                    units.unchanged.insert((outline.test.scope.join(" "), outline.body_hash()));
                }
                is_changed
            });
        }
        units.bodies_before = before.iter().map(Outline::body_hash).collect();
        [units.before, units.after] =
            [(before, &versions[0]), (after, &versions[1])].map(|(all, version)| {
                let read = |outline| Some(Unit::read(file, version.as_ref()?.0.language, outline));
                all.iter().filter_map(read).collect()
            });
        units
    }

    /// In a file that does not parse, a test whose name is still written may well be there, and whole.
    pub fn forget_what_may_be_hidden(&mut self, text: &str) {
        let mut kept = self
            .before
            .iter()
            .map(|unit| unit.role == Role::Test && !text.contains(&unit.name))
            .collect::<Vec<_>>()
            .into_iter();
        let mut again = kept.clone();
        self.before.retain(|_| kept.next() == Some(true));
        self.bodies_before.retain(|_| again.next() == Some(true));
        self.after.clear();
    }
}

impl Unit {
    fn read(file: usize, language: Language, Outline { role, test, inner }: &Outline<'_>) -> Self {
        let is_inner = |span: Span| {
            inner[..inner.partition_point(|other| other.start() <= span.start())]
                .iter()
                .rev()
                .take(64)
                .any(|other| other.covers(span))
        };
        let mut leaves = Vec::new();
        test.body.into_iter().for_each(|body| {
            body.walk(|code| {
                let is_own = !is_inner(code.span());
                let holds_inner = is_own
                    && inner
                        .get(inner.partition_point(|other| other.start() < code.span().start()))
                        .is_some_and(|other| other.start() < code.span().end());
                leaves.extend(if is_own && !holds_inner { code.tokens() } else { Vec::new() });
                holds_inner
            })
        });
        let (own, body) = (tokens(leaves), test.body.map_or(test.span, Code::span));
        let reader = Reader { tokens: &own, language, body, values: values(&own) };
        let mut claims = reader.claims();
        let own_marks = || test.marks.iter().copied().filter(|mark| test.span.covers(mark.span()));
        claims.extend(own_marks().filter_map(expected_failure));
        let marked = tokens(own_marks().flat_map(Code::tokens));
        let mut words: Vec<String> = own
            .iter()
            .chain(&marked)
            .filter(|token| token.is_name() || token.is_literal())
            .map(Token::spelling)
            .collect();
        words.sort_unstable();
        let calls = chain_starts(&own)
            .flat_map(|at| chain(&own, at))
            .filter(|link| link.arguments.is_some());
        let is_implicit = |token: &Token<'_>| {
            ["unwrap", "expect", "?", "done", "await", "as", "satisfies"].contains(&token.text)
        };
        Self {
            file,
            role: *role,
            name: test.name.to_owned(),
            scope: test.scope.join(" "),
            name_span: test.name_span,
            span: test.span,
            calls: calls.map(|link| link.name.to_owned()).collect(),
            switches: switches::of(language, test, &own, &claims, *role),
            marks: own_marks()
                .filter_map(|mark| Some((mark.leading_names().last()?.to_owned(), mark.span())))
                .collect(),
            rows: rows(test, &own, &marked, &claims, *role),
            mocked_subject: mocks::mocked_subject(test.name, &marked, &reader, &claims),
            has_implicit_checks: !inner.is_empty()
                || own.iter().any(is_implicit)
                || test.body.is_some_and(|body| {
                    !body.kind().ends_with("block") || body.text().contains("@ts-expect-error")
                }),
            words,
            claims,
        }
    }

    pub fn site(&self, span: Span) -> Site {
        (self.file, span)
    }

    /// For a message.
    pub fn title(&self) -> String {
        match self.role {
            Role::Rest => "this file".into(),
            _ => format!("`{}`", gatewright_source::text::shorten(&self.name, 80)),
        }
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.binary_search_by(|own| own.as_str().cmp(word)).is_ok()
    }

    /// How many of its words `other` has too.
    pub fn shared_with(&self, other: &Self) -> usize {
        let (mut shared, mut theirs) = (0, other.words.iter().peekable());
        for word in &self.words {
            while theirs.next_if(|other| *other < word).is_some() {}
            shared += usize::from(theirs.next_if_eq(&word).is_some());
        }
        shared
    }

    /// From 0 to 1.
    pub fn likeness(&self, other: &Self) -> f64 {
        (2 * self.shared_with(other) + 1) as f64 / (self.words.len() + other.words.len() + 1) as f64
    }
}

/// `#[should_panic(expected = "…")]` and `@Test(expected = Some.class)`.
fn expected_failure(mark: Code<'_>) -> Option<Claim> {
    let all = tokens(mark.tokens());
    let told = all
        .iter()
        .position(|token| token.text == "expected")
        .and_then(|at| all.get(at + 2..at + 3));
    let is_one = mark
        .leading_names()
        .any(|name| name == "should_panic" || (name == "Test" && told.is_some()));
    is_one.then(|| Claim {
        span: mark.span(),
        expects_literal: true,
        ..Claim::new(Relation::Raises, "", &[], told.unwrap_or_default())
    })
}

/// The items of the lists that a test is given or loops over.
fn rows(
    test: &Test<'_>,
    own: &[Token<'_>],
    marked: &[Token<'_>],
    claims: &[Claim],
    role: Role,
) -> Vec<(String, Span)> {
    let loops =
        role == Role::Rest || own.iter().any(|token| ["for", "forEach"].contains(&token.text));
    let (mut rows, mut covered) = (Vec::new(), 0);
    for opening in marked
        .iter()
        .chain(own.iter().filter(|_| loops))
        .filter(|token| ["[", "{", "("].contains(&token.text))
    {
        let (start, Some(list)) = (opening.code.span().start(), opening.code.parent()) else {
            continue;
        };
        let is_list = match list.kind() {
            "list"
            | "array"
            | "array_expression"
            | "array_initializer"
            | "element_value_array_initializer" => true,
            "tuple" => {
                start < test.name_span.start()
                    && list.children().iter().all(|item| item.kind() == "tuple")
            }
            "literal_value" => {
                list.parent().is_some_and(|whole| whole.text().starts_with(['[', 'm']))
            }
            _ => false,
        };
        if !is_list || start < covered || claims.iter().any(|claim| claim.span.contains(start)) {
            continue;
        }
        let items = list.children();
        // Outside a test's own marks, a list of plain values is likelier to be an input than a table.
        let is_table = start < test.name_span.start()
            || items.iter().all(|item| item.text().ends_with([')', ']', '}']))
            || list.parent().is_some_and(|outer| outer.kind().starts_with("for"));
        if is_table {
            covered = list.span().end();
            rows.extend(items.into_iter().map(|item| (spell(&tokens(item.tokens())), item.span())));
        }
    }
    rows
}
