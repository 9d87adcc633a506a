//! `review --run-commands`: runs the tests on the old code, the new code, and mixtures of the two.

use std::time::{Duration, Instant};

use gatewright_findings::Findings;
use gatewright_review::Change;
use gatewright_review::experiments::{Experiments, Function, belongs_to_tests};
use gatewright_runner::Commands;
use gatewright_runner::scratch::{Original, Scratch};
use gatewright_source::walk::Skipped;
use gatewright_source::{Error, path};

use super::bench::{Bench, OUT_OF_TIME, Ran};
use super::commands::choose;
use super::evidence::{EmptiedFunction, Evidence, LostTests, Outcome, TestRun, Verdict};
use crate::contents::Survey;

#[derive(Debug, Clone, Copy)]
pub struct Run {
    /// For all the commands together.
    pub seconds: u64,
    pub on_progress: fn(&str),
    pub is_installed: fn(&str) -> bool,
}

pub(super) struct Tried {
    pub evidence: Evidence,
    pub findings: Findings,
    /// Why the evidence is not whole, if that must not pass for success.
    pub failure: Option<Skipped>,
}

fn lost_tests(experiments: &Experiments<'_>, before: &Ran, after: &Ran) -> LostTests {
    let unknown = |reason: &str| LostTests { reason: Some(reason.into()), ..LostTests::default() };
    // A runner may stop at the first failure.
    if let Some(reason) = after.obstacle().filter(|_| after.shown.tests != Some(0)) {
        return unknown(reason);
    } else if let Some(reason) =
        before.shown.reason.as_ref().filter(|_| before.shown.tests.is_none())
    {
        return unknown(reason);
    } else if let Some(mut names) = before.tally.missing_from(&after.tally) {
        names.retain(|name| !experiments.excuses(name));
        names.sort();
        let count = Some(names.len());
        names.dedup();
        return LostTests { count, names, reason: None };
    }
    let Some((old, new)) = before.shown.tests.zip(after.shown.tests) else {
        return unknown("the output of the test command neither names nor counts them");
    };
    match old.saturating_sub(new).saturating_sub(experiments.honestly_removed) {
        1.. if experiments.honestly_removed > 0 => {
            unknown("fewer run, and a count does not show whether those went with their code")
        }
        count => LostTests { count: Some(count), ..LostTests::default() },
    }
}

pub(super) fn gather(survey: &Survey<'_>, change: &Change, run: Run) -> Result<Tried, Error> {
    let (root, config) = (&survey.project.root, &survey.project.config);
    let chosen = choose(survey, change, run.is_installed)?;
    let deadline = Instant::now() + Duration::from_secs(run.seconds);
    let bench = Bench { commands: &chosen, deadline, on_progress: run.on_progress };
    let commands = Commands {
        setup: chosen.setup.clone(),
        test: Some(chosen.test.clone()),
        lint: None,
        timeout_seconds: run.seconds,
    };
    let folder = path::below(&config.folder, root).unwrap_or("");
    let original = Original { root, base: &change.repository.base, commands: &commands, folder };
    let (experiments, changed) = (Experiments::of(change), change.repository.differing_paths()?);
    let (test_files, others): (Vec<String>, Vec<String>) =
        changed.iter().cloned().partition(|file| belongs_to_tests(file));
    let edits_tests = !test_files.is_empty() || !experiments.mixed_files.is_empty();
    let can_mix = edits_tests && !others.is_empty();

    let new = Scratch::new(&original, &changed)?;
    let after = bench.suite(&new, "the tests on the change")?;
    let old = Scratch::new(&original, &[])?;
    let before = bench.suite(&old, "the tests as they were before it")?;
    let obstacle = after.obstacle();

    let new_on_old = || {
        if let Some(reason) = obstacle {
            return Ok(TestRun::untried(reason));
        }
        old.take_from_working_tree(&test_files)?;
        for (file, text) in experiments.new_tests_among_old_code() {
            old.write(file, text)?;
        }
        // The tests in a new file cannot be had without its code.
        let is_partial = experiments.mixed_files.iter().any(|mixed| mixed.file.before.is_none());
        let ran = bench.suite(&old, "the new tests on the old code")?;
        let has_new_failure =
            ran.shown.failed.iter().any(|name| !before.shown.failed.contains(name));
        Ok::<_, Error>(match ran.shown.outcome {
            Outcome::Passed if is_partial => {
                TestRun::untried("some of them stand in a new file, among its code")
            }
            Outcome::Failed
                if before.shown.outcome == Outcome::Failed
                    && before.shown.tests != Some(0)
                    && !has_new_failure =>
            {
                TestRun::untried("the tests failed there already")
            }
            _ => ran.shown,
        })
    };
    let new_tests_on_old_code = can_mix.then(new_on_old).transpose()?;
    drop(old);

    let exclude = config.matcher(&config.exclude);
    let is_wanted = |function: &&Function<'_>| {
        let file = change.real(&function.file.path);
        let is_excluded = path::is_within(&file, &config.folder)
            && exclude.matched_path_or_any_parents(&file, false).is_ignore();
        survey.project.is_named(&file) && !is_excluded
    };
    let wanted: Vec<&Function<'_>> = experiments.functions.iter().filter(is_wanted).collect();
    // The old tests come last, since what is built from them could outlast them. Their time is kept free.
    let reserve = if can_mix { after.took * 3 } else { Duration::ZERO };
    let (mut findings, mut functions) = (Findings::default(), Vec::new());
    for (index, function) in wanted.iter().enumerate() {
        let answer = match obstacle.or((bench.left() <= reserve).then_some(OUT_OF_TIME)) {
            Some(reason) => Err(reason.to_owned()),
            None => {
                let (number, all) = (index + 1, wanted.len());
                (run.on_progress)(&format!("Emptying `{}`, {number} of {all}.", function.name));
                bench.notices(&new, function, after.took * 5 + Duration::from_secs(20))?
            }
        };
        let verdict = match answer {
            Ok(true) => Verdict::Noticed,
            Ok(false) => Verdict::Unnoticed,
            Err(_) => Verdict::Untried,
        };
        if verdict == Verdict::Unnoticed {
            findings = findings.merged(experiments.unnoticed(function));
        }
        let path = survey.environment.show(&change.real(&function.file.path));
        functions.push(EmptiedFunction {
            path,
            line: function.line,
            name: function.name.clone(),
            verdict,
            reason: answer.err(),
        });
    }
    let proves_nothing = experiments.adds_tests
        && new_tests_on_old_code.as_ref().is_some_and(|ran| ran.outcome == Outcome::Passed);
    // Where the change mends a failing test, that test is its proof.
    if let Some(first) = wanted.first().filter(|_| {
        proves_nothing && before.shown.outcome != Outcome::Failed && findings.list.is_empty()
    }) {
        findings = experiments.unproven(first);
    }

    let old_on_new = || {
        if let Some(reason) = obstacle {
            return Ok(TestRun::untried(reason));
        }
        new.take_from_base(&test_files)?;
        for mixed in &experiments.mixed_files {
            if let Some(text) = &mixed.new_code_with_old_tests {
                new.write(&mixed.file.path, text)?;
            }
        }
        Ok::<_, Error>(bench.suite(&new, "the old tests on the new code")?.shown)
    };
    let old_tests_on_new_code = can_mix.then(old_on_new).transpose()?;
    let lost = lost_tests(&experiments, &before, &after);
    let findings = findings.merged(experiments.stopped(lost.count.unwrap_or(0), &lost.names));

    let runs =
        [Some(&before.shown), old_tests_on_new_code.as_ref(), new_tests_on_old_code.as_ref()];
    let reasons = runs
        .into_iter()
        .flatten()
        .map(|ran| &ran.reason)
        .chain(functions.iter().map(|function| &function.reason));
    let late = reasons.flatten().map(String::as_str).find(|reason| *reason == OUT_OF_TIME);
    let failure = obstacle.or(late).map(|reason| {
        let cure = if reason == OUT_OF_TIME {
            "raise --timeout, or name fewer paths"
        } else {
            "`--format json` has the output"
        };
        Skipped::failed(root, format!("the evidence is incomplete, because {reason}; {cure}"))
    });
    let evidence = Evidence {
        command: new.mask(&chosen.test),
        command_from: chosen.origin,
        before: before.shown,
        after: after.shown,
        no_longer_run: lost,
        old_tests_on_new_code,
        new_tests_on_old_code,
        functions,
    };
    Ok(Tried { evidence, findings, failure })
}
