//! Runs the tests of criteria on the code as it was, in a scratch copy.

use std::time::Duration;

use gatewright_plan::verify::passes;
use gatewright_review::experiments::{Experiments, belongs_to_tests};
use gatewright_review::{Change, Repository};
use gatewright_runner::scratch::{Original, Scratch};
use gatewright_source::Error;

/// For each group, whether one of its commands needs the change in order to pass.
pub(super) fn try_tests(
    original: &Original<'_>,
    groups: &[Vec<&str>],
) -> Result<Vec<Result<bool, String>>, Error> {
    let change = Change::read(Repository::working_tree(original.root, original.base), |_| true)?;
    let (tests, others): (Vec<String>, Vec<String>) =
        change.repository.differing_paths()?.into_iter().partition(|file| belongs_to_tests(file));
    let copy = Scratch::new(original, &tests)?;
    for (file, text) in Experiments::of(&change).new_tests_among_old_code() {
        copy.write(file, text)?;
    }
    let time = Duration::from_secs(original.commands.timeout_seconds);
    let set_up = || match &original.commands.setup {
        Some(line) if copy.shell(line, time)?.code != Some(0) => {
            Err(Error::new(line, "`setup` failed in a copy of the project"))
        }
        _ => Ok(()),
    };
    set_up()?;
    let mut failing: Vec<Option<&str>> = Vec::new();
    for group in groups {
        let mut runs = group.iter().map(|line| Ok::<_, Error>((*line, copy.shell(line, time)?)));
        let first = runs.find(|run| !run.as_ref().is_ok_and(|(_, run)| passes(run))).transpose()?;
        failing.push(first.map(|(line, _)| line));
    }
    // A command may fail only because the copy lacks something, so it has to pass there with the change.
    copy.take_from_working_tree(&others)?;
    set_up()?;
    let verdict = |line: Option<&str>| {
        Ok(match line {
            None => Ok(false),
            Some(line) if passes(&copy.shell(line, time)?) => Ok(true),
            Some(line) => Err(format!(
                "`{line}` fails in a copy of the project even with the change; give it what it needs with `setup` or .worktreeinclude"
            )),
        })
    };
    failing.into_iter().map(verdict).collect()
}
