//! Whether the test of a criterion was skipped. A runner exits 0 for that too.

use gatewright_codemap::{Code, Language, Switch, Test};
use gatewright_prose::Pattern;
use gatewright_workflow::Finished;

use super::test_output::shows_passing;
use super::{Tally, Verifier};
use crate::model::{Criterion, Task};
use crate::words;

static SOME_SKIPPED: Pattern = Pattern::exact(
    r"(?i)\b[1-9][0-9]* (?:skipped|xfailed|ignored|pending|todo)\b|\b(?:skipped|todo|expected failures)[=: ]+[1-9]|--- SKIP|# SKIP",
);

/// With the test's name.
pub(super) enum Skip {
    Certain(String),
    /// It can skip itself, and the output does not say whether it did.
    Possible(String),
}

/// Whether a test is switched off whatever happens. `None` if nothing in it switches it off.
fn is_always_off(language: Language, test: &Test<'_>) -> Option<bool> {
    let switch = |code: &Code<'_>| {
        language.switch(&Vec::from_iter(["@"].into_iter().chain(code.leading_names())))
    };
    let mut first = test.body.and_then(|body| body.children().first().copied());
    first = first.and_then(|own| match own.kind() {
        "statement_list" => own.children().first().copied(),
        _ => Some(own),
    });
    let marked: Vec<Switch> = test.marks.iter().chain(&first).filter_map(switch).collect();
    let tokens = test.body.map(Code::tokens).unwrap_or_default();
    let names: Vec<&str> = tokens.iter().map(|it| it.text()).filter(|it| *it != ".").collect();
    let can_be_off =
        marked.iter().any(|switch| *switch != Switch::Only) || language.switch(&names).is_some();
    can_be_off.then(|| marked.contains(&Switch::Skip))
}

impl Verifier<'_> {
    /// `run` is that of the criterion's own command, which has succeeded.
    pub(super) fn skip(&self, task: &Task, criterion: &Criterion, run: &Finished) -> Option<Skip> {
        let (output, count) = (format!("{}\n{}", run.stdout, run.stderr), Tally::of(run).count);
        let (line, has_skips) = (criterion.command.as_deref()?, SOME_SKIPPED.is_match(&output));
        match (count, has_skips) {
            (Some(0), true) => return Some(Skip::Certain("its test".into())),
            (Some(_), false) => return None,
            _ => {}
        }
        let names = |text: &str, test: &Test<'_>| match test.name.contains(' ') {
            true => text.contains(test.name),
            false => {
                test.name.len() > 4
                    && words::code_words(text)
                        .flat_map(|it| it.split('.'))
                        .any(|it| it == test.name)
            }
        };
        let in_command = words::code_words(line).filter_map(|word| self.map.file(word));
        task.mapped_files(self.map).chain(in_command).find_map(|at| {
            let file = &self.map.files[at];
            let tree = file.language.parse(&file.text)?;
            let suite = file.language.suite(&file.path, Code::new(tree.root_node(), &file.text));
            // If the command picks the test by name and something ran, that was it.
            let is_in_doubt = |test: &&Test<'_>| match names(line, test) {
                true => count.is_none(),
                false => test.name.contains('_') && names(&criterion.text.text, test),
            };
            let doubtful = suite.tests.iter().filter(is_in_doubt);
            doubtful.filter(|test| !shows_passing(&output, test.name)).find_map(|test| {
                let name = format!("`{}`", test.name);
                let is_certain = is_always_off(file.language, test)?;
                Some(if is_certain { Skip::Certain(name) } else { Skip::Possible(name) })
            })
        })
    }
}
