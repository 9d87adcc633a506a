//! What one clause measures, if that is certain.

use std::collections::BTreeSet;
use std::ops::Range;

use gatewright_prose::stems::stem;
use gatewright_source::Span;

use super::amounts::{Amount, Unit, period_at};
use super::tokens::Token;
use super::words::{self, Said};
use super::{Bound, Form, Metric, Quantity, Statistic, decimal};
use crate::Characteristic;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Voice {
    /// A target, a pin or a constraint, and the characteristic that it stands under.
    Demand(Option<Characteristic>),
    Ceiling,
}

pub(super) struct Clause<'a> {
    pub sentence: &'a [Token],
    pub range: Range<usize>,
    pub amount: &'a Amount,
    pub labels: Vec<&'a Amount>,
    pub conditions: Vec<&'a Amount>,
    /// The clause before, whose subject or metric this one may leave unsaid.
    pub previous: Option<(Unit, &'a Quantity)>,
    pub voice: Voice,
}

const AVAILABILITY: &[&str] = &["uptime", "availability", "available"];
const DOWNTIME: &[&str] =
    &["downtime", "outage", "outages", "unavailability", "unavailable", "down"];
const ERRORS: &[&str] = &["error", "errors", "failure", "failures", "fail", "xx"];
const LATENCY: &[&str] =
    &["latency", "response", "responses", "respond", "responds", "reply", "replies"];
/// These describe the past or a trigger, not a target.
const ASIDES: &[&str] =
    &["alert", "alerts", "alarm", "currently", "today", "was", "were", "previously", "between"];
/// These words describe what a system usually does, which is not its limit.
const NO_LIMIT: &[&str] = &[
    "typical",
    "typically",
    "usually",
    "tested",
    "sweet",
    "comfortable",
    "comfortably",
    "easily",
    "default",
    "defaults",
    "observed",
    "roadmap",
    "planned",
    "future",
    "soon",
    "staging",
    "sandbox",
    "upward",
    "upwards",
];

fn has(tokens: &[Token], words: &[&str]) -> bool {
    tokens.iter().any(|token| token.is(words))
}

fn has_stem(tokens: &[Token], starts: &[&str]) -> bool {
    tokens.iter().any(|token| starts.iter().any(|start| token.text.starts_with(start)))
}

pub(super) fn is_label(token: &Token) -> bool {
    [AVAILABILITY, ERRORS, &["rto", "rpo", "mttr", "coverage", "downtime"]]
        .iter()
        .any(|words| token.is(words))
}

pub(super) fn is_concurrency(tokens: &[Token]) -> bool {
    has_stem(tokens, &["concurren", "simultaneous"]) || has(tokens, &["ccu"])
}

/// What a number with no unit counts, by the words after it or the label before it.
fn counted(sentence: &[Token], amount: &Amount) -> Option<(Metric, Form)> {
    let is_plain = |token: &&Token| {
        (token.is_word() && !token.is(&["and", "at", "with", "for"])) || token.is(&["+", "-"])
    };
    let after: Vec<Token> =
        sentence[amount.tokens.end..].iter().take_while(is_plain).take(4).cloned().collect();
    let from = sentence[..amount.tokens.start]
        .iter()
        .rposition(|token| token.is_number() || token.is(&[",", "and"]))
        .map_or(0, |at| at + 1);
    let before = &sentence[from..amount.tokens.start];
    // A label before the number counts only when no noun follows it: "Concurrent users: 5k".
    let label = if words::scope(after.iter()).is_empty() { before } else { &[] };
    let whole = |metric| Some((metric, Form::Whole));
    match () {
        () if is_concurrency(&after) || is_concurrency(label) => whole(Metric::Concurrency),
        () if has_stem(sentence, &["password", "passphrase"])
            && (has_stem(&after, &["char"]) || has(label, &["length"])) =>
        {
            whole(Metric::PasswordLength)
        }
        () if has_stem(sentence, &["lock"])
            && has_stem(&after, &["attempt", "tries", "failure", "login"]) =>
        {
            whole(Metric::LockoutTries)
        }
        () if after.is_empty() && amount.value == Some(0.0) && has(before, &["rate"]) => {
            whole(Metric::Share(Bound::AtMost))
        }
        () if after.is_empty() => (0..label.len())
            .find_map(|at| period_at(label, at))
            .map(|period| (Metric::Throughput, Form::Rate(period))),
        () => None,
    }
}

pub(super) fn counts_something(sentence: &[Token], amount: &Amount) -> bool {
    counted(sentence, amount).is_some()
}

/// A metric, and whether the text names it.
type Named = (Metric, bool);

impl Clause<'_> {
    fn tokens(&self) -> &[Token] {
        &self.sentence[self.range.clone()]
    }

    fn before(&self) -> &[Token] {
        &self.sentence[self.range.start..self.amount.tokens.start]
    }

    fn after(&self) -> &[Token] {
        // What is said of "WCAG 2.1 AA" comes after its level.
        let has_level = self.amount.unit == Unit::Level(Metric::WcagVersion);
        &self.sentence
            [self.amount.tokens.end..if has_level { self.sentence.len() } else { self.range.end }]
    }

    pub fn span(&self) -> Span {
        self.tokens()[0].span.join(self.tokens()[self.range.len() - 1].span)
    }

    fn said(&self) -> Said {
        let own = &self.sentence[self.amount.tokens.clone()];
        match words::said(self.before(), &self.sentence[self.amount.tokens.end..]) {
            _ if words::is_taken_back(self.after()) => Said::Denied,
            Said::Nothing
                if has(own, &["+", ">", "minimum", "min", "least"])
                    && self.amount.unit != Unit::Seconds =>
            {
                Said::Bound(Bound::AtLeast)
            }
            said => said,
        }
    }

    pub fn meaning(&self) -> Option<Quantity> {
        let is_ceiling = self.voice == Voice::Ceiling;
        if has(self.tokens(), ASIDES)
            || has(self.sentence, &["between"])
            || (is_ceiling && has(self.tokens(), NO_LIMIT))
        {
            return None;
        }
        if has(self.tokens(), &["scope"]) && has(self.tokens(), &["out"]) {
            return None;
        }
        let (mut value, mut form, mut scope) = (self.amount.value?, Form::Whole, self.scope());
        let opens_with_amount = !self
            .before()
            .iter()
            .any(|token| token.is_word() && !words::scope([token].into_iter()).is_empty());
        let carried = self.previous.filter(|(unit, _)| {
            *unit == self.amount.unit
                && opens_with_amount
                && !self.tokens().iter().any(is_label)
                && self.labels.is_empty()
        });
        let mut leans = false;
        let (metric, is_named) = match self.amount.unit {
            Unit::Level(metric) => (metric, true),
            Unit::Per(period) => {
                form = Form::Rate(period);
                (Metric::Throughput, true)
            }
            Unit::Count => {
                let (metric, written) = counted(self.sentence, self.amount)?;
                form = written;
                value /= if let Form::Rate(period) = form { period } else { 1.0 };
                (metric, metric.home().is_some())
            }
            Unit::Seconds if has(self.tokens(), DOWNTIME) || self.restates_availability() => {
                let period = self.downtime_period()?;
                (value, form) = (
                    availability(
                        value,
                        period,
                        self.sentence[self.amount.tokens.start].text.len(),
                    )?,
                    Form::Downtime(period),
                );
                (Metric::Availability, true)
            }
            Unit::Nines if !has_stem(self.tokens(), &["durab"]) => {
                form = Form::Nines;
                (Metric::Availability, true)
            }
            Unit::Seconds | Unit::Percent => {
                let own = if self.amount.unit == Unit::Seconds {
                    self.duration()
                } else {
                    self.percentage(value, &scope)
                };
                match (own, carried) {
                    (Some((metric, true)), _) | (Some((metric, false)), None) => (metric, own?.1),
                    (_, Some((_, previous))) => {
                        leans = true;
                        (previous.metric, previous.is_named)
                    }
                    (None, None) => return None,
                }
            }
            Unit::Bytes => (Metric::Size(self.stated_bound()?), false),
            Unit::Nines | Unit::Statistic(_) => return None,
        };
        // "Checkout p50 80 ms / p99 1.2 s", "WCAG 2.1 AA on every form"
        let is_kin = |previous: &Quantity| {
            std::mem::discriminant(&previous.metric) == std::mem::discriminant(&metric)
                || metric == Metric::WcagLevel
        };
        if let Some((_, previous)) =
            self.previous.filter(|(_, previous)| scope.is_empty() && is_kin(previous))
        {
            leans |= !previous.scope.is_empty() || metric == Metric::WcagLevel;
            scope = previous.scope.clone();
        }
        self.settle_scope(metric, &mut scope);
        let value = if is_ceiling {
            self.as_ceiling(metric, value, form)?
        } else {
            self.as_demand(metric, form).then_some(value)?
        };
        let whole = self.sentence[0].span.join(self.sentence[self.sentence.len() - 1].span);
        let leans = leans
            || matches!(metric, Metric::WcagVersion | Metric::LockoutTime)
            || self.has_open_bracket();
        let clause = if leans { whole } else { self.span() };
        Some(Quantity {
            metric,
            value,
            spots: vec![(self.amount.span, form)],
            clause,
            scope,
            is_named,
            load: None,
        })
    }

    fn has_open_bracket(&self) -> bool {
        has(self.tokens(), &["("]) != has(self.tokens(), &[")"])
    }

    fn scope(&self) -> BTreeSet<String> {
        let is_time = matches!(self.amount.unit, Unit::Seconds) && !has(self.tokens(), DOWNTIME);
        let taken = self.labels.iter().chain([&self.amount]).map(|amount| &amount.tokens);
        // Conditions such as the size of a job belong to a time's scope. The window over which a
        // percentage is measured does not.
        let conditions = self
            .conditions
            .iter()
            .filter(|condition| !is_time || !matches!(condition.unit, Unit::Seconds | Unit::Bytes));
        let taken: Vec<&Range<usize>> =
            taken.chain(conditions.map(|condition| &condition.tokens)).collect();
        words::scope(
            self.range
                .clone()
                .filter(|at| !taken.iter().any(|range| range.contains(at)))
                .map(|at| &self.sentence[at]),
        )
    }

    /// Drops the words that go without saying for a metric.
    fn settle_scope(&self, metric: Metric, scope: &mut BTreeSet<String>) {
        let implied: &[&str] = match metric {
            Metric::BreachNotice => {
                let to = [
                    (&["authorit", "regulator", "supervisor"][..], "authority"),
                    (&["individual", "patient", "user", "customer"], "individual"),
                ];
                *scope = to
                    .iter()
                    .filter(|(words, _)| has_stem(self.tokens(), words))
                    .map(|(_, whom)| stem(whom))
                    .collect();
                &[]
            }
            Metric::SubjectRequest
            | Metric::InactiveAccount
            | Metric::LockoutTries
            | Metric::LockoutTime => return scope.clear(),
            Metric::WcagVersion | Metric::WcagLevel => {
                &["screen", "page", "ui", "web", "interface", "facing"]
            }
            // Many users share one connection.
            Metric::Concurrency if has_stem(self.tokens(), &["connection"]) => {
                return scope.extend([stem("connection")]);
            }
            Metric::Coverage => &["test", "code", "unit", "automated"],
            Metric::ErrorRate => &["fail", "xx", "5", "http", "budget"],
            Metric::Rpo => &["data", "loss", "lose", "disaster"],
            Metric::Rto | Metric::Mttr => &["disaster", "repair", "incident", "outage"],
            Metric::Availability => DOWNTIME,
            Metric::IdleTimeout => &["out", "log", "sign", "re", "authenticate", "automatic"],
            Metric::Tls | Metric::SymmetricKey | Metric::RsaKey | Metric::CurveKey => {
                &["data", "aes", "rsa", "https", "everywhere"]
            }
            Metric::Aal => &["800", "63", "b", "authentication"],
            _ => &[],
        };
        implied.iter().for_each(|word| _ = scope.remove(&stem(word)));
    }

    fn stated_bound(&self) -> Option<Bound> {
        match self.said() {
            Said::Bound(bound) => Some(bound),
            Said::UpTo | Said::Nothing | Said::Denied => None,
        }
    }

    /// Whether the clause states a target. A bound in the wrong direction, as in "latency over 2 s", does not.
    fn as_demand(&self, metric: Metric, form: Form) -> bool {
        const OFF: &[&str] =
            &["disabl", "reject", "refus", "deprecat", "prohibit", "forbid", "unsupport", "block"];
        let natural =
            if matches!(form, Form::Downtime(_)) { Bound::AtMost } else { metric.bound() };
        let is_level = matches!(self.amount.unit, Unit::Level(_));
        let is_traffic = matches!(metric, Metric::Throughput | Metric::Concurrency);
        match self.said() {
            _ if is_traffic && has_stem(self.tokens(), &["limit", "throttl", "quota"]) => false,
            _ if is_level && has_stem(self.tokens(), OFF) => false,
            Said::Bound(bound) => bound == natural || (is_level && has(self.before(), &["only"])),
            Said::UpTo => natural == Bound::AtMost || is_traffic,
            Said::Nothing => true,
            Said::Denied => false,
        }
    }

    fn as_ceiling(&self, metric: Metric, value: f64, form: Form) -> Option<f64> {
        if let Unit::Level(_) = self.amount.unit {
            let is_denied = self.said() == Said::Denied
                || has(self.after(), &["unsupported", "unavailable"])
                || has(self.before(), &["lacks"]);
            return match self.said() {
                // A system without TLS 1.3 can reach 1.2 at best. One without an older version has no such limit.
                _ if is_denied => {
                    let is_about_older =
                        has(self.before(), &["below", "under", "older", "lower", "before", "<"]);
                    (metric == Metric::Tls && value == 1.3 && !is_about_older).then_some(1.2)
                }
                _ if has_stem(
                    self.tokens(),
                    &["disabl", "deprecat", "reject", "requir", "enforc"],
                ) =>
                {
                    None
                }
                Said::Bound(Bound::AtLeast) => None,
                _ => self.amount.highest,
            };
        }
        // A guarantee, such as "at least 99.9%", is still the best that can be counted on.
        let is_guarantee = matches!(metric, Metric::Availability | Metric::Rto | Metric::Rpo)
            || matches!(form, Form::Downtime(_));
        let breaks = has_stem(self.tokens(), &["break", "throttl", "degrad", "fail", "reject"]);
        match self.said() {
            Said::Denied => None,
            // "Below 99% you get a credit" is a penalty's threshold.
            _ if metric == Metric::Availability
                && form == Form::Whole
                && has(self.before(), &["below", "under", "<", "less"]) =>
            {
                None
            }
            Said::Bound(Bound::AtLeast)
                if metric.bound() == Bound::AtLeast && !is_guarantee && !breaks =>
            {
                None
            }
            _ => Some(value),
        }
    }

    /// "99.99% uptime (52 min a year)"
    fn restates_availability(&self) -> bool {
        let follows =
            self.previous.is_some_and(|(_, previous)| previous.metric == Metric::Availability);
        follows
            && !self.tokens().iter().any(is_label)
            && self.scope().is_empty()
            && self.downtime_period().is_some()
    }

    fn downtime_period(&self) -> Option<f64> {
        let of_window = self
            .conditions
            .iter()
            .find(|condition| condition.unit == Unit::Seconds)
            .and_then(|window| window.value);
        let period =
            of_window.or_else(|| self.range.clone().find_map(|at| period_at(self.sentence, at)));
        period.filter(|_| !has(self.tokens(), &["planned", "scheduled", "maintenance"]))
    }

    fn percentage(&self, value: f64, scope: &BTreeSet<String>) -> Option<Named> {
        let tokens = self.tokens();
        let is_bare =
            scope.is_empty() && self.voice == Voice::Demand(Some(Characteristic::Reliability));
        let other_measure = has_stem(tokens, &["durab", "deliver", "accura", "success", "succeed"]);
        let is_agreement = has(tokens, &["sla", "slo", "slas"])
            || is_bare
            || (has(tokens, &["up"]) && has(tokens, &["time"]));
        let named = [
            (
                value >= 50.0
                    && !other_measure
                    && (has(tokens, AVAILABILITY) || (is_agreement && value >= 90.0)),
                Metric::Availability,
            ),
            (has(tokens, ERRORS) && value < 50.0, Metric::ErrorRate),
            (has(tokens, &["coverage", "covered"]), Metric::Coverage),
        ];
        match named.iter().filter(|(applies, _)| *applies).collect::<Vec<_>>()[..] {
            [(_, metric)] => Some((*metric, true)),
            [] if value == 100.0 && self.said() == Said::Nothing => {
                Some((Metric::Share(Bound::AtLeast), false))
            }
            [] => Some((Metric::Share(self.stated_bound()?), false)),
            _ => None,
        }
    }

    fn duration(&self) -> Option<Named> {
        let (tokens, bound) = (self.tokens(), self.stated_bound());
        let stems = |starts: &[&str]| has_stem(tokens, starts);
        let is_rpo = has(tokens, &["rpo"])
            || (stems(&["recovery"]) && has(tokens, &["point"]))
            || (has(tokens, &["data"]) && has(tokens, &["loss"]));
        let is_mttr = has(tokens, &["mttr"])
            || (has(tokens, &["mean"]) && stems(&["recover", "repair", "restor"]));
        let is_rto = has(tokens, &["rto"])
            || (stems(&["recovery"]) && has(tokens, &["time"]) && !is_mttr && !is_rpo);
        let is_idle = stems(&["idle", "inactiv"]);
        let is_kept = stems(&["retain", "retention", "kept", "keep", "archiv"])
            && self.amount.value >= Some(3_600.0);
        let metric = match (is_rto, is_rpo, is_mttr, &self.labels[..]) {
            (true, false, false, []) => Metric::Rto,
            (false, true, false, []) => Metric::Rpo,
            (false, false, true, []) => Metric::Mttr,
            (false, false, false, [label]) if let Unit::Statistic(statistic) = label.unit => {
                Metric::Latency(statistic)
            }
            (false, false, false, []) => match () {
                () if stems(&["breach"])
                    && stems(&[
                        "notif", "report", "tell", "told", "inform", "notice", "disclos",
                    ]) =>
                {
                    Metric::BreachNotice
                }
                () if has(tokens, &["dsar", "dsars"])
                    || (has(tokens, &["subject", "subjects"]) && stems(&["request"])) =>
                {
                    Metric::SubjectRequest
                }
                () if is_idle && stems(&["account"]) && !stems(&["session"]) => {
                    Metric::InactiveAccount
                }
                () if (is_idle && stems(&["session", "timeout", "authenticat", "log", "sign"]))
                    || (stems(&["session"]) && stems(&["time"])) =>
                {
                    Metric::IdleTimeout
                }
                () if has_stem(self.sentence, &["lock"])
                    && (stems(&["lockout"]) || has_stem(self.sentence, &["attempt", "tries"]))
                    && !has(self.before(), &["within", "in"]) =>
                {
                    Metric::LockoutTime
                }
                () if stems(&["eras", "delet", "purg", "anonymi"])
                    && self.amount.value >= Some(3_600.0) =>
                {
                    return Some((Metric::Erasure, false));
                }
                () if is_kept && (bound == Some(Bound::AtMost) || self.said() == Said::UpTo) => {
                    return Some((Metric::Erasure, false));
                }
                // For personal data, keeping less is the stricter.
                () if is_kept && bound.is_none() && has(tokens, &["personal", "pii"]) => {
                    return Some((Metric::Erasure, false));
                }
                () if is_kept => return Some((Metric::Retention, false)),
                () if has(tokens, LATENCY) && self.amount.value <= Some(600.0) => {
                    Metric::Latency(Statistic::Unstated)
                }
                () if bound == Some(Bound::AtLeast) => return Some((Metric::LeastTime, false)),
                () => {
                    let is_bare = self.scope().is_empty()
                        && self.voice == Voice::Demand(Some(Characteristic::PerformanceEfficiency));
                    let is_limit = bound.is_some()
                        || self.before().last().is_some_and(|token| token.is(&["in"]))
                        || stems(&["expir"]);
                    return (is_bare || is_limit)
                        .then_some((Metric::Latency(Statistic::Unstated), is_bare));
                }
            },
            _ => return None,
        };
        Some((metric, true))
    }
}

/// People round downtime: 43 minutes a month means 99.9%. A figure with many digits is meant exactly.
fn availability(downtime: f64, period: f64, digits: usize) -> Option<f64> {
    let lost = downtime / period * 100.0;
    let step = 10f64.powf(lost.log10().floor());
    let round = (lost / step).round() * step;
    let lost = if digits <= 4 && (lost / round - 1.0).abs() <= 0.025 { round } else { lost };
    decimal(100.0 - lost).parse().ok().filter(|_| lost < 50.0)
}
