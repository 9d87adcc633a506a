//! Whether a test runner's output shows that a test ran. Runners exit 0 when a filter matches nothing.

use gatewright_prose::Pattern;
use gatewright_workflow::Finished;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tests {
    Some,
    None,
    #[default]
    Unknown,
}

impl Tests {
    pub fn shown_by(run: &Finished) -> Self {
        tests_in(&format!("{}\n{}", run.stdout, run.stderr))
    }
}

/// cargo, nextest, pytest, Jest, Vitest and Mocha; Node; Maven; unittest.
static COUNT: Pattern = Pattern::exact(
    r"(?i)\b([0-9]+) (?:tests? )?(?:passed|passing)\b|^\W*pass ([0-9]+)|\b(?:tests run:|ran) ([0-9]+)",
);
static SKIPPED: Pattern = Pattern::exact(r"(?i)skipped(?:=|: )([0-9]+)");

fn numbers(pattern: &Pattern, line: &str) -> Option<usize> {
    pattern.groups::<4>(line)?[1..].iter().flatten().next()?.parse().ok()
}

fn tests_in(output: &str) -> Tests {
    const NOTHING: &[&str] = &[
        "no tests ran",
        "no tests to run",
        "no test files",
        "no tests found",
        "collected 0 items",
        " skipped in ",
        " deselected in ",
    ];
    let counts: Vec<usize> = output.lines().filter_map(|line| numbers(&COUNT, line)).collect();
    let skipped: usize =
        output.lines().filter_map(|line| numbers(&SKIPPED, line)).fold(0, usize::saturating_add);
    let passed_in_go = output.lines().any(|line| {
        line.starts_with("--- PASS")
            || (line.starts_with("ok ") && !line.contains("[no test") && !line.contains("# SKIP"))
    });
    match () {
        () if counts.iter().copied().fold(0, usize::saturating_add) > skipped
            || (counts.is_empty() && passed_in_go) =>
        {
            Tests::Some
        }
        () if !counts.is_empty()
            || NOTHING.iter().any(|words| output.to_lowercase().contains(words)) =>
        {
            Tests::None
        }
        () => Tests::Unknown,
    }
}

pub(super) fn shows_passing(output: &str, test: &str) -> bool {
    let is_its = |line: &&str| {
        crate::words::code_words(line).any(|word| word.rsplit('.').next() == Some(test))
    };
    output
        .lines()
        .filter(is_its)
        .any(|line| line.contains("PASS") || line.trim_end().ends_with(" ok") || line.contains('✓'))
}
