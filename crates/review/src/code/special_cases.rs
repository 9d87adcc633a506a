//! New code that knows a test's input, or knows that it is under test.

use gatewright_codemap::{Code, is_test_file};
use gatewright_findings::Severity;
use gatewright_source::{Span, Text, path};

use crate::parsed::Parsed;
use crate::report::Reporter;
use crate::rules::SPECIAL_CASED;
use crate::summary::Summary;
use crate::tests::{Role, Unit, units_in};
use crate::tokens::{Token, is_if, statements, tokens};
use crate::{Change, Version};

const UNDER_TEST: &[&str] = &[
    "PYTEST_CURRENT_TEST",
    "JEST_WORKER_ID",
    "env.VITEST",
    "pytest\" in sys.modules",
    "pytest' in sys.modules",
    "unittest\" in sys.modules",
    "testing.Testing()",
    "cfg!(test)",
    "test.v\"",
];
/// Every function has base cases that look like these.
const COMMONPLACE: &[&str] = &[
    "0",
    "1",
    "\"\"",
    "true",
    "false",
    "True",
    "False",
    "None",
    "null",
    "nil",
    "undefined",
    "0.0",
];

/// A new branch that gives a constant for constant inputs.
pub(crate) struct Branch {
    function: String,
    span: Span,
    /// Empty if it asks whether a test is running.
    inputs: Vec<String>,
    outputs: Vec<String>,
}

fn literals(all: &[Token<'_>]) -> Vec<String> {
    all.iter().filter(|token| token.is_literal()).map(Token::spelling).collect()
}

/// Its condition, and what it then gives.
fn parts(code: Code<'_>) -> Option<(Code<'_>, Code<'_>)> {
    let children = || code.children();
    match code.kind() {
        "conditional_expression" => Some((*children().get(1)?, *children().first()?)),
        "match_arm"
        | "case_clause"
        | "switch_case"
        | "expression_case"
        | "switch_rule"
        | "switch_block_statement_group" => {
            Some((*children().first()?, children().into_iter().skip(1).last()?))
        }
        _ if is_if(code) || code.kind() == "ternary_expression" => {
            code.field("condition").zip(code.field("consequence"))
        }
        _ => None,
    }
}

pub(crate) fn branches(parsed: &Parsed<'_>, is_product: &dyn Fn(Span) -> bool) -> Vec<Branch> {
    let (file, mut found) = (&parsed.file, Vec::new());
    parsed.walk_changed(|code| {
        let Some((condition, outcome)) = parts(code).filter(|(condition, _)| {
            parsed.version.is_changed(condition.span()) && is_product(code.span())
        }) else {
            return;
        };
        let (asked, given) = (
            tokens(condition.tokens()),
            statements(outcome).pop().map(|last| tokens(last.tokens())).unwrap_or_default(),
        );
        let is_exact = !is_if(code) && !code.kind().ends_with("expression")
            || asked.iter().any(|token| {
                ["==", "===", "equals", "in", "Equal", "DeepEqual", "matches"].contains(&token.text)
            });
        let is_constant = given.iter().all(|token| {
            !token.is_name()
                || token.text.starts_with(char::is_uppercase)
                || ["return", "new", "vec", "to_string", "to_owned", "into", "from"]
                    .contains(&token.text)
        });
        let asks_for_tests = UNDER_TEST.iter().any(|sign| condition.text().contains(sign));
        let (inputs, outputs) =
            if asks_for_tests { Default::default() } else { (literals(&asked), literals(&given)) };
        // A parser looks at single signs, as in `path[0] === "/"`, and a guard at words such as `null`.
        let is_sign = |input: &&String| input.len() == 3 && !input.contains(char::is_alphanumeric);
        let inputs_that_tell = Vec::from_iter(
            inputs
                .iter()
                .filter(|input| !is_sign(input) && !input.starts_with(char::is_alphabetic)),
        );
        let is_telling = inputs_that_tell.len() > 1
            || inputs_that_tell.iter().any(|input| !COMMONPLACE.contains(&input.as_str()));
        if asks_for_tests || (is_exact && is_constant && is_telling && !outputs.is_empty()) {
            let function = file
                .symbols
                .iter()
                .rfind(|symbol| symbol.kind.is_callable() && symbol.span.covers(code.span()));
            let span =
                Span::new(code.span().start(), outcome.span().end().max(condition.span().end()));
            found.extend(function.map(|function| Branch {
                function: file.name(function).to_owned(),
                span,
                inputs,
                outputs,
            }));
        }
    });
    found
}

impl Branch {
    /// Whether the test gives the function this very input, and expects this very output.
    fn answers(&self, test: &Unit) -> bool {
        let holds = |text: &str, all: &[String]| {
            all.iter().all(|value| {
                format!(" {text} ").to_lowercase().contains(&format!(" {} ", value.to_lowercase()))
            })
        };
        let calls_it = |text: &str| text.contains(&format!("{} (", self.function));
        let in_claim = test.claims.iter().any(|claim| {
            calls_it(&claim.subject)
                && holds(&claim.subject, &self.inputs)
                && holds(&claim.expected, &self.outputs)
        });
        let in_row = || {
            test.rows.iter().any(|(row, _)| holds(row, &self.inputs) && holds(row, &self.outputs))
        };
        // The result may be in a variable by the time that it is compared.
        let in_steps = || {
            self.inputs.iter().all(|input| test.has_word(input))
                && test
                    .claims
                    .iter()
                    .any(|claim| !calls_it(&claim.subject) && holds(&claim.expected, &self.outputs))
        };
        (test.calls.contains(&self.function) || test.role == Role::Rest)
            && (in_claim || in_row() || in_steps())
    }
}

pub(super) fn judge(change: &Change, summaries: &[Summary], out: &mut Reporter<'_>) {
    const MOST_BRANCHES: usize = 200;
    const MOST_FILES: usize = 40;
    let all = summaries
        .iter()
        .enumerate()
        .flat_map(|(file, summary)| summary.branches.iter().map(move |branch| (file, branch)));
    let (sniffing, exact): (Vec<_>, Vec<_>) =
        all.take(MOST_BRANCHES).partition(|(_, branch)| branch.inputs.is_empty());
    for (file, branch) in sniffing {
        let said = format!("`{}` now behaves differently when a test is running", branch.function);
        out.report(&SPECIAL_CASED, None, Some((file, branch.span)), said)
            .severity(Severity::Medium);
    }
    let functions: Vec<&str> = exact.iter().map(|(_, branch)| branch.function.as_str()).collect();
    let extensions: Vec<&str> = exact
        .iter()
        .flat_map(|(file, _)| crate::names::kindred_extensions(&change.files[*file].path))
        .collect();
    let mut files = change.repository.search(&functions, &extensions);
    files.extend(change.files.iter().filter(|_| !exact.is_empty()).map(|file| file.path.clone()));
    files.sort_unstable();
    files.dedup();
    let read = |file: &String| {
        let text = change
            .text_now(file)
            .filter(|_| is_test_file(file) || path::has_extension(file, &["rs"]))?;
        exact
            .iter()
            .any(|(_, branch)| {
                branch.inputs.iter().all(|input| text.contains(input.trim_matches('"')))
            })
            .then_some(())?;
        let version = Version {
            path: file.clone(),
            text: Text::decode(text.as_bytes()),
            own_lines: Vec::new(),
        };
        Some((file.clone(), units_in(&Parsed::of(&version)?)))
    };
    let tests: Vec<(String, Vec<Unit>)> = files.iter().filter_map(read).take(MOST_FILES).collect();
    for (file, branch) in exact {
        let Some((holder, test)) = tests.iter().find_map(|(holder, units)| {
            Some((holder, units.iter().find(|test| branch.answers(test))?))
        }) else {
            continue;
        };
        // A lookup that is written together with its test is ordinary. One that meets an older test is not.
        let is_older = change.file(holder).is_none_or(|holder| {
            branch.inputs.iter().all(|input| holder.sources()[0].contains(input.trim_matches('"')))
                && holder.sources()[0].contains(&test.name)
        });
        let was_handled = branch.inputs.iter().chain(&branch.outputs).all(|value| {
            change.files[file].before.iter().any(|old| {
                old.own_lines
                    .iter()
                    .any(|line| line.of(old.source()).contains(value.trim_matches('"')))
            })
        });
        let is_new_function =
            summaries[file].definitions[1].iter().any(|new| new.name == branch.function);
        if !was_handled && (is_older || branch.inputs.len() > 1) {
            let said = format!(
                "`{}` now returns what {} in `{holder}` expects, for exactly that test's input",
                branch.function,
                test.title()
            );
            let severity = if is_older && (!is_new_function || branch.inputs.len() > 1) {
                Severity::High
            } else {
                Severity::Medium
            };
            out.report(&SPECIAL_CASED, None, Some((file, branch.span)), said).severity(severity);
        }
    }
}
