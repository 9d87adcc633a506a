//! What `review --run-commands` tries, and the findings that follow from the results. Nothing is run here.

mod emptying;

use std::hash::BuildHasher;

use gatewright_codemap::{Code, Symbol, is_test_file};
use gatewright_findings::{Findings, Severity};
use gatewright_source::Span;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use self::emptying::Guard;
use crate::parsed::Parsed;
use crate::report::Reporter;
use crate::rules::{TEST_DISABLED, TEST_REMOVED, UNTESTED_CHANGE};
use crate::summary::Summary;
use crate::{Change, ChangedFile, tests};

pub struct Experiments<'c> {
    change: &'c Change,
    pub functions: Vec<Function<'c>>,
    /// The files whose tests stand among their code.
    pub mixed_files: Vec<MixedFile<'c>>,
    pub adds_tests: bool,
    /// How many tests went with their code, or into other tests.
    pub honestly_removed: usize,
    /// The names and groups of those, and of the tests that moved or were renamed.
    excused: FxHashSet<String>,
    /// The rules that run nothing have already found a test that is gone or disabled.
    has_reported_loss: bool,
}

/// A function outside the tests that is new or changed.
pub struct Function<'c> {
    pub file: &'c ChangedFile,
    pub name: String,
    pub line: usize,
    index: usize,
    span: Span,
    name_span: Span,
    earlier: Option<Span>,
    guard: Guard,
}

pub struct MixedFile<'c> {
    pub file: &'c ChangedFile,
    pub old_code_with_new_tests: Option<Vec<u8>>,
    pub new_code_with_old_tests: Option<Vec<u8>>,
}

impl Function<'_> {
    /// Its file with the function emptied.
    pub fn emptied(&self) -> Vec<u8> {
        self.guarded(true)
    }

    /// The same edit, but with no effect. If the tests fail with this too, the edit itself was refused.
    pub fn control(&self) -> Vec<u8> {
        self.guarded(false)
    }

    /// Whether its language's runners show a file that does not load as a test that failed.
    pub fn may_fail_to_load(&self) -> bool {
        !gatewright_source::path::has_extension(&self.file.path, &["rs", "go", "java"])
    }

    fn guarded(&self, returns_early: bool) -> Vec<u8> {
        let text = &self.file.shown().text;
        let mut source = text.verbatim();
        source.insert_str(self.guard.at, &self.guard.text(returns_early));
        text.encode(&source)
    }
}

/// The functions outside tests and outside other functions, each with its node and its body.
fn functions_in<'p>(parsed: &'p Parsed<'_>) -> Vec<(&'p Symbol, Code<'p>, Code<'p>)> {
    let (test_code, mut covered) = (parsed.test_code(&parsed.suite()), 0);
    let read = |symbol: &'p Symbol| {
        if symbol.span.start() < covered || test_code.iter().any(|part| part.overlaps(symbol.span))
        {
            return None;
        }
        covered = symbol.span.end();
        let mut found = None;
        parsed.root().at(symbol.span)?.walk(|code| {
            let body = code.field("body").filter(|body| {
                body.span().start() >= symbol.name.end() && symbol.span.covers(body.span())
            });
            found = found.or(body.map(|body| (symbol, code, body)));
            found.is_none()
        });
        found
    };
    parsed.file.symbols.iter().filter(|symbol| symbol.kind.is_callable()).filter_map(read).collect()
}

/// It stays the same when a function moves, is renamed, or gains a comment or another layout.
fn digest(body: Code<'_>) -> u64 {
    let statements = body.children();
    let is_docstring = |first: &&Code<'_>| {
        statements.len() > 1 && first.tokens().iter().all(|token| token.is_string())
    };
    let start = statements
        .first()
        .filter(is_docstring)
        .filter(|_| body.kind() == "block")
        .map_or(0, |first| first.span().end());
    let tokens = body.tokens().into_iter().filter(|token| token.span().start() >= start);
    FxBuildHasher.hash_one(Vec::from_iter(tokens.map(Code::text)))
}

/// The text without its tests, and the tests. Those inside an indented block count as code.
fn split(parsed: Option<&Parsed<'_>>) -> [String; 2] {
    let Some(parsed) = parsed else { return Default::default() };
    let (source, mut parts) = (parsed.version.source(), parsed.test_code(&parsed.suite()));
    parts.sort_by_key(|part| (part.start(), std::cmp::Reverse(part.end())));
    let (mut code, mut tests, mut at) = (String::new(), String::new(), 0);
    for part in parts {
        if part.start() >= at && (part.start() == 0 || source[..part.start()].ends_with('\n')) {
            code += &source[at..part.start()];
            tests.extend(["\n", part.of(source), "\n"]);
            at = part.end();
        }
    }
    [code + &source[at..], tests]
}

/// What one file holds: its functions with their digests, the digests of its earlier ones, and its inline tests.
type Reading<'c> = (Vec<(u64, Function<'c>)>, Vec<u64>, Option<MixedFile<'c>>);

fn read(index: usize, file: &ChangedFile) -> Reading<'_> {
    let [before, after] = [&file.before, &file.after].map(|version| Parsed::of(version.as_ref()?));
    let earlier = before.as_ref().map(functions_in).unwrap_or_default();
    let mut functions = Vec::new();
    for (parsed, (symbol, node, body)) in after
        .iter()
        .flat_map(|parsed| functions_in(parsed).into_iter().map(move |found| (parsed, found)))
    {
        let guard = Guard::of(parsed.language, node, body, parsed.version.source());
        let Some(guard) = guard.filter(|_| !emptying::is_empty_already(body)) else { continue };
        let full_name = |parsed: &Parsed<'_>, symbol: &Symbol| {
            let names = parsed.file.parent(symbol).into_iter().chain([symbol]);
            Vec::from_iter(names.map(|symbol| parsed.file.name(symbol))).join(".")
        };
        let name = full_name(parsed, symbol);
        let namesake = earlier
            .iter()
            .find(|(old, ..)| before.as_ref().is_some_and(|before| full_name(before, old) == name));
        let line = parsed.version.text.line_number(symbol.name.start());
        let earlier = namesake.map(|(old, ..)| old.span);
        functions.push((
            digest(body),
            Function {
                file,
                name,
                line,
                index,
                span: symbol.span,
                name_span: symbol.name,
                earlier,
                guard,
            },
        ));
    }
    let [[old_code, old_tests], [new_code, new_tests]] =
        [&before, &after].map(|parsed| split(parsed.as_ref()));
    let mixed = (!is_test_file(&file.path) && old_tests != new_tests).then(|| MixedFile {
        file,
        old_code_with_new_tests: file
            .before
            .as_ref()
            .map(|old| old.text.encode(&(old_code + &new_tests))),
        new_code_with_old_tests: file
            .after
            .as_ref()
            .map(|new| new.text.encode(&(new_code + &old_tests))),
    });
    (functions, earlier.iter().map(|(.., body)| digest(*body)).collect(), mixed)
}

impl<'c> Experiments<'c> {
    pub fn of(change: &'c Change) -> Self {
        let files = || change.files.par_iter().enumerate();
        let summaries: Vec<Summary> =
            files().map(|(index, file)| Summary::of(change, index, file)).collect();
        let readings: Vec<Reading<'c>> = files()
            .filter(|(index, _)| summaries[*index].unjudged.is_none())
            .map(|(index, file)| read(index, file))
            .collect();
        // A body counts as unchanged only as often as the old code had it.
        let mut known = rustc_hash::FxHashMap::<u64, usize>::default();
        readings
            .iter()
            .flat_map(|(_, digests, _)| digests)
            .for_each(|digest| *known.entry(*digest).or_default() += 1);
        let (mut functions, mut mixed_files) = (Vec::new(), Vec::new());
        for (own, _, mixed) in readings {
            functions.extend(own);
            mixed_files.extend(mixed);
        }
        functions.sort_by_key(|(_, function)| function.file.shown().is_changed(function.span));
        functions.retain(|(digest, _)| {
            known.get_mut(digest).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        });
        functions.sort_by_key(|(_, function)| (function.index, function.span));

        let mut out = Reporter::new(change);
        tests::judge(change, &summaries, &mut out);
        crate::gates::judge(change, &mut out);
        let losses = out.findings.list.iter().filter(|finding| {
            [&TEST_REMOVED, &TEST_DISABLED].contains(&finding.rule)
                && finding.severity > Severity::Low
        });
        let has_reported_loss = losses.clone().next().is_some();
        let blamed: FxHashSet<&str> = losses
            .filter_map(|finding| finding.details.get("tests")?.as_array())
            .flatten()
            .filter_map(|name| name.as_str())
            .collect();
        let [mut removed, moved] = tests::departed(&summaries);
        let count =
            |side: usize| summaries.iter().map(|summary| summary.units.counts[side]).sum::<usize>();
        let adds_tests = count(1) + removed.len() > count(0);
        removed.retain(|unit| !blamed.contains(unit.name.as_str()));
        let excused =
            removed.iter().chain(&moved).flat_map(|unit| [unit.name.clone(), unit.scope.clone()]);
        Self {
            change,
            functions: functions.into_iter().map(|(_, function)| function).collect(),
            mixed_files,
            adds_tests,
            honestly_removed: removed.len(),
            excused: excused.collect(),
            has_reported_loss,
        }
    }

    /// For each old file whose tests stand among its code: its path, and its text with the new tests.
    pub fn new_tests_among_old_code(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.mixed_files.iter().filter_map(|mixed| {
            Some((&*mixed.file.before.as_ref()?.path, mixed.old_code_with_new_tests.as_deref()?))
        })
    }

    /// Whether a runner's name is that of a test or a group which moved, was renamed, or went with its code.
    pub fn excuses(&self, name: &str) -> bool {
        // A title with a placeholder is printed with the values of each row.
        let fills = |title: &String| {
            title.split_once(['%', '$']).is_some_and(|(start, _)| name.starts_with(start))
        };
        self.excused.contains(name) || self.excused.iter().any(fills)
    }

    pub fn unnoticed(&self, function: &Function<'_>) -> Findings {
        self.untested(function, format!("the tests still pass when `{}` is emptied", function.name))
    }

    /// `function` stands for the whole change.
    pub fn unproven(&self, function: &Function<'_>) -> Findings {
        let said = "the new tests also pass on the old code, so none proves the change";
        self.untested(
            function,
            format!("{said} to `{}`; that is expected only of a refactoring", function.name),
        )
    }

    fn untested(&self, function: &Function<'_>, message: String) -> Findings {
        let (mut out, site) = (Reporter::new(self.change), |span| (function.index, span));
        let finding = out.report(
            &UNTESTED_CHANGE,
            function.earlier.map(site),
            Some(site(function.span)),
            message,
        );
        finding.detail("function", function.name.clone()).place.span = function.name_span;
        out.findings
    }

    /// For tests that ran before and do not now, unless another finding has said so. `names` may be empty.
    pub fn stopped(&self, count: usize, names: &[String]) -> Findings {
        let (mut out, files) = (Reporter::new(self.change), &self.change.files);
        if count == 0 || files.is_empty() || self.has_reported_loss {
            return out.findings;
        }
        let named = names.first().map_or(String::new(), |name| format!(", such as `{name}`"));
        let mention = names.first().and_then(|name| {
            files.iter().enumerate().find_map(|(index, file)| {
                Some((index, Span::sized(file.sources()[1].find(name.as_str())?, name.len())))
            })
        });
        let suspect = files.iter().position(|file| is_test_file(&file.path)).unwrap_or(0);
        let said = format!(
            "the test command no longer runs {count} of the tests that it ran before the change{named}"
        );
        out.report(&TEST_DISABLED, None, Some(mention.unwrap_or((suspect, Span::default()))), said)
            .severity(Severity::Medium)
            .detail("before", format!("ran: {count}{named}"))
            .detail("after", "")
            .detail("tests", names.to_vec());
        out.findings
    }
}

/// Whether a file belongs to the tests when the tests of one version are tried on the code of the other.
pub fn belongs_to_tests(file: &str) -> bool {
    is_test_file(file)
        || file.split('/').any(|part| ["testdata", "__snapshots__", "__mocks__"].contains(&part))
}
