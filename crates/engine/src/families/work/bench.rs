//! Runs the test command in a scratch copy, within the time that is left, and reads what came of it.

use std::time::{Duration, Instant};

use gatewright_plan::verify::{Tally, Tests};
use gatewright_review::experiments::Function;
use gatewright_runner::scratch::{BROKEN, Scratch};
use gatewright_source::Error;

use super::commands::Chosen;
use super::evidence::{Outcome, TestRun};

pub(super) const OUT_OF_TIME: &str = "the time limit ran out";

/// One run of the test command.
pub(super) struct Ran {
    pub shown: TestRun,
    pub tally: Tally,
    pub took: Duration,
}

impl Ran {
    fn untried(reason: &str) -> Self {
        Self { shown: TestRun::untried(reason), tally: Tally::default(), took: Duration::ZERO }
    }

    pub fn passed(&self) -> bool {
        self.shown.outcome == Outcome::Passed
    }

    /// Why nothing can be built on this run of the change itself, if that is so.
    pub fn obstacle(&self) -> Option<&str> {
        (!self.passed())
            .then(|| self.shown.reason.as_deref().unwrap_or("the tests fail on the change"))
    }
}

pub(super) struct Bench<'a> {
    pub commands: &'a Chosen,
    pub deadline: Instant,
    pub on_progress: fn(&str),
}

impl Bench<'_> {
    pub fn left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// `None` if all went well.
    fn set_up(&self, copy: &Scratch<'_>) -> Result<Option<Ran>, Error> {
        let Some(line) = &self.commands.setup else { return Ok(None) };
        let finished = copy.shell(line, self.left())?;
        Ok((finished.code != Some(0)).then(|| {
            let mut failure =
                Ran::untried(if finished.timed_out { OUT_OF_TIME } else { "`setup` failed" });
            failure.shown.output = Some(copy.tail(&finished));
            failure
        }))
    }

    /// A run that takes longer than `patience` has failed: an emptied function can make a loop endless.
    fn test(&self, copy: &Scratch<'_>, patience: Duration) -> Result<Ran, Error> {
        let (left, started) = (self.left(), Instant::now());
        if left.is_zero() {
            return Ok(Ran::untried(OUT_OF_TIME));
        }
        let finished = copy.shell(&self.commands.test, patience.min(left))?;
        let (tally, passed) = (Tally::of(&finished), finished.code == Some(0));
        if finished.timed_out && left <= patience {
            return Ok(Ran::untried(OUT_OF_TIME));
        }
        let shown = TestRun {
            outcome: if passed { Outcome::Passed } else { Outcome::Failed },
            reason: None,
            tests: tally.count,
            failed: tally.failed.clone(),
            output: (!passed).then(|| copy.tail(&finished)),
        };
        let is_idle = passed
            && tally.count.map_or(Tests::shown_by(&finished) == Tests::None, |count| count == 0);
        let shown = if is_idle {
            TestRun { tests: Some(0), ..TestRun::untried("the command runs no test") }
        } else {
            shown
        };
        Ok(Ran { shown, tally, took: started.elapsed() })
    }

    /// `setup` comes first each time, since it may build the code.
    pub fn suite(&self, copy: &Scratch<'_>, what: &str) -> Result<Ran, Error> {
        if self.left().is_zero() {
            return Ok(Ran::untried(OUT_OF_TIME));
        }
        (self.on_progress)(&format!("Running {what}."));
        self.set_up(copy)?.map_or_else(|| self.test(copy, Duration::MAX), Ok)
    }

    /// Whether a test notices that `function` is emptied, or else why that cannot be told.
    pub fn notices(
        &self,
        copy: &Scratch<'_>,
        function: &Function<'_>,
        patience: Duration,
    ) -> Result<Result<bool, String>, Error> {
        let file = &function.file.path;
        let with = |text: &[u8], builds: bool| {
            copy.write(file, text)?;
            let failure = if builds { self.set_up(copy)? } else { None };
            failure.map_or_else(|| self.test(copy, patience), Ok)
        };
        let mut emptied = with(&function.emptied(), false)?;
        // Tests that pass with the whole file broken may be reading what `setup` built from it.
        let builds = emptied.passed()
            && self.commands.setup.is_some()
            && with(BROKEN.as_bytes(), false)?.shown.outcome != Outcome::Failed;
        if builds {
            emptied = with(&function.emptied(), true)?;
        }
        let answer = match emptied.shown.outcome {
            Outcome::Passed => Ok(false),
            Outcome::Untried => Err(emptied.shown.reason.unwrap_or_default()),
            Outcome::Failed => {
                let control = match emptied.tally.has_failure && !function.may_fail_to_load() {
                    true => None,
                    false => Some(with(&function.control(), builds)?),
                };
                match control.filter(|control| !control.passed()) {
                    None => Ok(true),
                    Some(control) => Err(control
                        .shown
                        .reason
                        .unwrap_or_else(|| "the test command refuses the edit itself".into())),
                }
            }
        };
        copy.take_from_working_tree(std::slice::from_ref(file))?;
        if builds {
            self.set_up(copy)?;
        }
        Ok(answer)
    }
}
