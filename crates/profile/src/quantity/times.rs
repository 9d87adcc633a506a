//! What a duration measures. A request's time and any other time are told apart here.

use super::amounts::Unit;
use super::meaning::{Clause, Named, Voice, has, has_stem};
use super::words::Said;
use super::{Bound, Metric, Statistic, scope};
use crate::Characteristic;

const HOUR: f64 = 3_600.0;
/// Nobody waits longer than this for a request, unless the text says that it is one.
const LONGEST_WAIT: f64 = 10.0;

const RESPONSES: &[&str] = &[
    "response",
    "responses",
    "respond",
    "responds",
    "reply",
    "replies",
    "answer",
    "answers",
    "ttfb",
];
const REQUESTS: &[&str] = &[
    "request", "quer", "api", "endpoint", "page", "search", "lookup", "click", "interact",
    "render", "paint",
];
/// Work that runs by itself, and spans of time in which nobody waits for an answer.
const OTHER_TIMES: &[&str] = &[
    "batch",
    "job",
    "nightly",
    "build",
    "deploy",
    "backup",
    "import",
    "export",
    "pipeline",
    "migrat",
    "install",
    "start",
    "launch",
    "boot",
    "shutdown",
    "sync",
    "replica",
    "reindex",
    "suite",
    "failover",
    "reconnect",
    "fresh",
    "lag",
    "timeout",
    "expir",
    "ttl",
    "interval",
    "every",
    "recover",
    "restor",
    "rollback",
];

impl Clause<'_> {
    pub(super) fn duration(&self) -> Option<Named> {
        let (tokens, bound) = (self.tokens(), self.stated_bound());
        let stems = |starts: &[&str]| has_stem(tokens, starts);
        let is_rpo = has(tokens, &["rpo"])
            || has_run(tokens, &["recovery", "point"])
            || (has(tokens, &["data"])
                && has(self.before(), &["loss", "lose"])
                && !has(tokens, &["no", "zero", "without"]))
            || has_run(self.after(), &["of", "data", "loss"])
            || self.after().get(..2).is_some_and(|next| has_run(next, &["data", "loss"]));
        let is_mttr = has(tokens, &["mttr"])
            || ((has(tokens, &["mean"]) || self.statistic() == Some(Statistic::Mean))
                && stems(&["recover", "repair", "restor"]));
        let is_rto = has(tokens, &["rto"]) || (!is_mttr && !is_rpo && self.is_about_recovery());
        let metric = match (is_rto, is_rpo, is_mttr) {
            (true, false, false) if self.labels.is_empty() => Metric::Rto,
            (false, true, false) if self.labels.is_empty() => Metric::Rpo,
            (false, false, true) => Metric::Mttr,
            (false, false, false) if !self.labels.is_empty() => {
                return Some(self.short_time(self.statistic()?));
            }
            (false, false, false) => match self.of_security().or_else(|| self.of_keeping()) {
                Some(metric) => metric,
                None if bound == Some(Bound::AtLeast) => Metric::LeastTime,
                None if stems(&["mtbf", "mttf"]) || has_run(tokens, &["between", "failures"]) => {
                    Metric::LeastTime
                }
                None => return self.is_a_limit().then(|| self.short_time(Statistic::Unstated)),
            },
            _ => return None,
        };
        Some((metric, metric.home().is_some()))
    }

    /// The one statistic of the clause.
    fn statistic(&self) -> Option<Statistic> {
        let mut all = self.labels.iter().map(|label| label.unit);
        match all.next().filter(|first| all.all(|other| other == *first))? {
            Unit::Statistic(statistic) => Some(statistic),
            _ => None,
        }
    }

    /// "Password recovery" and "restore a deleted file" are not about an outage.
    fn is_about_recovery(&self) -> bool {
        let tokens = self.tokens();
        let is_of_whole = scope::narrowed(&self.words(), Metric::Rto, false).is_empty()
            && !has_stem(tokens, &["password", "account", "session", "connection", "key", "error"]);
        has_stem(tokens, &["recover", "restor"])
            && !has_stem(
                tokens,
                &["point", "every", "test", "drill", "retain", "retention", "last"],
            )
            && (is_of_whole
                || has_run(tokens, &["recovery", "time"])
                || has_stem(
                    tokens,
                    &["disaster", "outage", "failure", "crash", "backup", "database"],
                ))
    }

    fn of_security(&self) -> Option<Metric> {
        let tokens = self.tokens();
        let stems = |starts: &[&str]| has_stem(tokens, starts);
        let is_idle = stems(&["idle", "inactiv"]);
        let times_out = stems(&["timeout"]) || (stems(&["time"]) && has(tokens, &["out"]));
        Some(match () {
            () if stems(&["breach"])
                && stems(&["notif", "report", "tell", "told", "inform", "notice", "disclos"]) =>
            {
                Metric::BreachNotice
            }
            () if has(tokens, &["dsar", "dsars"])
                || (has(tokens, &["subject", "subjects"]) && stems(&["request"])) =>
            {
                Metric::SubjectRequest
            }
            () if is_idle && stems(&["account"]) && !stems(&["session"]) => Metric::InactiveAccount,
            () if is_idle
                && (times_out
                    || stems(&["session", "authenticat", "log", "sign", "token", "lock"])) =>
            {
                Metric::IdleTimeout
            }
            () if stems(&["session"]) && times_out && !stems(&["absolute"]) => Metric::IdleTimeout,
            () if has_stem(self.sentence, &["lock"])
                && (stems(&["lockout"]) || has_stem(self.sentence, &["attempt", "tries"]))
                && !has(self.before(), &["within", "in"]) =>
            {
                Metric::LockoutTime
            }
            () => return None,
        })
    }

    fn of_keeping(&self) -> Option<Metric> {
        let tokens = self.tokens();
        // "Keep the build under 2 hours" keeps no data.
        let is_kept = has_stem(tokens, &["retain", "retention", "kept", "archived"])
            || (has_stem(tokens, &["keep", "stor", "preserv", "persist"])
                && has(self.before(), &["for"]));
        let is_at_most = self.stated_bound() == Some(Bound::AtMost) || self.said() == Said::UpTo;
        // For personal data, keeping less is the stricter.
        let is_personal = self.stated_bound().is_none() && has(tokens, &["personal", "pii"]);
        match () {
            () if self.amount.value < Some(HOUR) => None,
            () if !is_kept => {
                has_stem(tokens, &["eras", "delet", "purg", "anonymi"]).then_some(Metric::Erasure)
            }
            () if is_at_most || is_personal => Some(Metric::Erasure),
            () => Some(Metric::Retention),
        }
    }

    /// Whether the time is one that should be short. With no bound, other words have to show that.
    fn is_a_limit(&self) -> bool {
        let tokens = self.tokens();
        let lasts = has_stem(
            tokens,
            &["batter", "life", "last", "continuous", "uptime", "availab", "offline", "notice"],
        );
        let lead = self.before().last().map_or("", |token| token.text.as_str());
        // "Runs for 24 hours" asks for a long time, and "valid for 24 hours" for a short one.
        if (lead == "for" || lead.starts_with("sustain")) && self.stated_bound().is_none() {
            return has(tokens, &["valid"]);
        }
        let is_led_in = ["in", "every"].contains(&lead)
            || (lead == "after" && has_stem(self.sentence, &["expir"]));
        let is_named = has(tokens, RESPONSES)
            || has(tokens, &["latency", "lifetime", "valid", "sla"])
            || has_stem(
                tokens,
                &["expir", "timeout", "ttl", "interval", "delay", "rotat", "load", "startup"],
            )
            || (has(self.before(), &["time"]) && !lasts);
        let is_instant = self.amount.value < Some(1.0) && has(self.before(), &[":"]);
        self.stated_bound().is_some() || is_led_in || is_named || is_instant || self.is_bare_time()
    }

    /// "200 ms" alone, under performance.
    fn is_bare_time(&self) -> bool {
        self.is_first
            && self.words().is_empty()
            && self.voice == Voice::Demand(Some(Characteristic::PerformanceEfficiency))
    }

    /// It is named only if it is surely a response time, since a pin for the whole product then applies to it.
    fn short_time(&self, statistic: Statistic) -> Named {
        let tokens = self.tokens();
        let is_of_whole =
            scope::narrowed(&self.words(), Metric::Latency(statistic), true).is_empty();
        let says_so = has(tokens, RESPONSES)
            || has(tokens, &["latency"])
            || statistic != Statistic::Unstated
            || self.is_bare_time()
            || (is_of_whole && has_stem(tokens, REQUESTS));
        let is_sure = is_of_whole
            || (self.amount.value <= Some(LONGEST_WAIT) && !has_stem(tokens, OTHER_TIMES));
        (Metric::Latency(statistic), says_so && is_sure && self.is_request())
    }

    /// Whether someone waits for it, as for a request or a tap.
    pub(super) fn is_request(&self) -> bool {
        let tokens = self.tokens();
        let is_other = has_stem(tokens, OTHER_TIMES);
        let longest = match () {
            () if has(tokens, &["latency"]) => 600.0,
            () if !is_other && (has(tokens, RESPONSES) || self.words().is_empty()) => 60.0,
            () if !is_other && has_stem(tokens, REQUESTS) => LONGEST_WAIT,
            () if has_stem(tokens, &["timeout", "expir", "ttl", "interval", "every"]) => 0.0,
            () if has(tokens, RESPONSES) => LONGEST_WAIT,
            // "The API is ready within 10 s of a start" has words of both kinds.
            () if has_stem(tokens, REQUESTS) => 1.0,
            () if is_other => 0.0,
            () if !self.labels.is_empty() => LONGEST_WAIT,
            () => 5.0,
        };
        self.amount.value <= Some(longest)
    }
}

fn has_run(tokens: &[super::tokens::Token], run: &[&str]) -> bool {
    tokens
        .windows(run.len())
        .any(|window| window.iter().map(|token| token.text.as_str()).eq(run.iter().copied()))
}
