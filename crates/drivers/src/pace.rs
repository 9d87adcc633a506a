//! When a call may start: a run's limits, and the pauses before a failed call is made again.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use gatewright_workflow::Spent;

use crate::failure::Retry;

const MOST_RETRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);
/// The longest wait for one request when the run has no time limit. It outlasts a five-hour usage window.
const MOST_WAITING: Duration = Duration::from_secs(6 * 3600);

/// In seconds. `calls` and `time` hold for the whole run, over every command that has driven it.
#[derive(Clone, Copy)]
pub struct Limits {
    /// For one call.
    pub timeout: u64,
    pub calls: Option<u64>,
    pub time: Option<u64>,
}

/// The limits that the user has set. They override the workflow's defaults.
#[derive(Clone, Copy, Default)]
pub(crate) struct UserLimits {
    pub timeout: Option<u64>,
    pub calls: Option<u64>,
    pub time: Option<u64>,
    pub wait: bool,
}

/// A limit that keeps calls from starting.
pub(crate) struct ReachedLimit {
    pub limit: String,
    pub flag: &'static str,
}

/// What follows a failed call.
pub(crate) enum Next {
    Now(&'static str),
    After(Duration),
    Limit(ReachedLimit),
    /// Holds the pause that the server asked for, if we give up because that is too long.
    GiveUp(Option<Duration>),
}

#[derive(Default)]
struct Tries {
    count: u32,
    paused: Duration,
}

pub(crate) struct Pace {
    limits: Limits,
    waits: bool,
    tries: BTreeMap<String, Tries>,
    /// A pause holds back all calls, since what made one fail would make the others fail too.
    pause_ends: Option<Instant>,
    /// The start of the busy time that is not yet in the journal. All calls share this clock, so time
    /// spent in parallel counts once.
    busy_since: Option<Instant>,
}

/// Caps the count, since adding a huge duration to an `Instant` overflows.
fn seconds(count: u64) -> Duration {
    Duration::from_secs(count.min(u32::MAX.into()))
}

impl Pace {
    pub fn new(usual: Limits, chosen: UserLimits) -> Self {
        let limits = Limits {
            timeout: chosen.timeout.unwrap_or(usual.timeout),
            calls: chosen.calls.or(usual.calls),
            time: chosen.time.or(usual.time),
        };
        Self {
            limits,
            waits: chosen.wait,
            tries: BTreeMap::new(),
            pause_ends: None,
            busy_since: None,
        }
    }

    pub fn timeout(&self) -> Duration {
        seconds(self.limits.timeout)
    }

    pub fn time_left(&self, spent: Spent) -> Option<Duration> {
        let whole = seconds(self.limits.time?);
        let recorded = Duration::try_from_secs_f64(spent.seconds).unwrap_or(whole);
        let running = self.busy_since.map_or(Duration::ZERO, |since| since.elapsed());
        Some(whole.saturating_sub(recorded).saturating_sub(running))
    }

    /// Returns the time limit if no more than `needed` of it is left.
    fn lacks_time(&self, spent: Spent, needed: Duration) -> Option<ReachedLimit> {
        // The journal rounds its times, so allow a small margin.
        let is_short = self.time_left(spent)? < needed + Duration::from_millis(10);
        let limit = format!("{} s", self.limits.time?);
        is_short.then_some(ReachedLimit { limit, flag: "--max-time" })
    }

    pub fn reached(&self, spent: Spent) -> Option<ReachedLimit> {
        let calls = self.limits.calls.filter(|most| spent.calls >= *most);
        let calls =
            calls.map(|most| ReachedLimit { limit: format!("{most} calls"), flag: "--max-calls" });
        calls.or_else(|| self.lacks_time(spent, Duration::ZERO))
    }

    pub fn pause_left(&self) -> Option<Duration> {
        self.pause_ends?.checked_duration_since(Instant::now())
    }

    pub fn start_clock(&mut self) {
        self.busy_since.get_or_insert_with(Instant::now);
    }

    /// The busy seconds since the last reading, to be added to the journal. `None` if the clock was stopped.
    pub fn read_clock(&mut self, keeps_running: bool) -> Option<f64> {
        let (since, now) = (self.busy_since.take()?, Instant::now());
        self.busy_since = keeps_running.then_some(now);
        Some((now - since).as_secs_f64())
    }

    pub fn after_failure(&mut self, request: &str, retry: Retry, spent: Spent) -> Next {
        if let Some(reached) = self.lacks_time(spent, Duration::ZERO) {
            return Next::Limit(reached);
        }
        let (timeout, tries) = (self.timeout(), self.tries.entry(request.into()).or_default());
        let backoff = (FIRST_PAUSE * (1 << tries.count.min(16)))
            .mul_f64(1.0 + fastrand::f64() / 2.0)
            .min(LONGEST_PAUSE);
        let pause = if let Retry::Later(least) = retry { backoff.max(least) } else { backoff };
        // A server may ask for any length at all.
        let pause = pause.min(seconds(u64::MAX));
        let waits =
            self.waits && (self.limits.time.is_some() || tries.paused + pause <= MOST_WAITING);
        match retry {
            Retry::Changed(how) => return Next::Now(how),
            Retry::Later(_) | Retry::IfWaiting if waits => {}
            Retry::Later(_) if pause > timeout.max(backoff) => return Next::GiveUp(Some(pause)),
            Retry::Later(_) if tries.count < MOST_RETRIES => {}
            Retry::Once if tries.count == 0 => {}
            _ => return Next::GiveUp(None),
        }
        (tries.count, tries.paused) = (tries.count + 1, tries.paused + pause);
        if let Some(reached) = self.lacks_time(spent, pause) {
            return Next::Limit(reached);
        }
        self.pause_ends = self.pause_ends.max(Some(Instant::now() + pause));
        Next::After(pause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In seconds, until it gives up.
    fn pauses(wait: bool, retry: Retry) -> Vec<f64> {
        let usual = Limits { timeout: 600, calls: None, time: None };
        let mut pace = Pace::new(usual, UserLimits { wait, ..UserLimits::default() });
        let next = || match pace.after_failure("step", retry, Spent::default()) {
            Next::After(pause) => Some(pause.as_secs_f64()),
            _ => None,
        };
        std::iter::from_fn(next).take(1_000).collect()
    }

    #[test]
    fn only_what_may_pass_is_waited_for() {
        let cases = [
            (false, Retry::Later(Duration::ZERO), 4),
            (false, Retry::Later(Duration::from_secs(7_200)), 0),
            (false, Retry::IfWaiting, 0),
            (true, Retry::Later(Duration::from_secs(7_200)), 3),
            (true, Retry::Later(Duration::MAX), 0),
            (true, Retry::Once, 1),
            (true, Retry::Never, 0),
        ];
        for (index, (wait, retry, count)) in cases.into_iter().enumerate() {
            assert_eq!(pauses(wait, retry).len(), count, "case {index}");
        }
    }

    #[test]
    fn waiting_with_no_limit_on_time_grows_and_ends_within_six_hours() {
        let pauses = pauses(true, Retry::IfWaiting);
        assert!(pauses.is_sorted() && pauses[0] < 1.0 && pauses.last() == Some(&900.0));
        assert!((20_700.0..=21_600.0).contains(&pauses.iter().sum::<f64>()));
    }
}
