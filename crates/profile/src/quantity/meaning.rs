//! What one clause measures, if that is certain.

use std::ops::Range;

use gatewright_prose::stems::stem;
use gatewright_prose::words::is_auxiliary;
use gatewright_source::Span;

use super::amounts::{Amount, Unit, period_at};
use super::counts::{counted, is_capacity};
use super::roles::{is_bracketed, is_load, is_separator};
use super::scope::{self, Scope};
use super::tokens::Token;
use super::words::{self, Said};
use super::{Bound, Form, Metric, Quantity, decimal};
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
    /// No other target comes before it in the sentence.
    pub is_first: bool,
    pub voice: Voice,
}

pub(super) const AVAILABILITY: &[&str] = &["uptime", "availability", "available"];
const DOWNTIME: &[&str] =
    &["downtime", "outage", "outages", "unavailability", "unavailable", "down"];
pub(super) const ERRORS: &[&str] = &["error", "errors", "failure", "failures", "fail", "xx"];
/// These describe the past or a wish, not a target.
const ASIDES: &[&str] = &["currently", "today", "was", "were", "previously", "ideally", "stretch"];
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

pub(super) fn has(tokens: &[Token], words: &[&str]) -> bool {
    tokens.iter().any(|token| token.is(words))
}

pub(super) fn has_stem(tokens: &[Token], starts: &[&str]) -> bool {
    tokens.iter().any(|token| starts.iter().any(|start| token.text.starts_with(start)))
}

pub(super) fn is_label(token: &Token) -> bool {
    [AVAILABILITY, ERRORS, &["rto", "rpo", "mttr", "coverage", "downtime"]]
        .iter()
        .any(|words| token.is(words))
}

/// A metric, and whether the text names it.
pub(super) type Named = (Metric, bool);

impl Clause<'_> {
    pub(super) fn tokens(&self) -> &[Token] {
        &self.sentence[self.range.clone()]
    }

    pub(super) fn before(&self) -> &[Token] {
        &self.sentence[self.range.start..self.amount.tokens.start]
    }

    pub(super) fn after(&self) -> &[Token] {
        // What is said of "WCAG 2.1 AA" comes after its level.
        let has_level = self.amount.unit == Unit::Level(Metric::WcagVersion);
        &self.sentence
            [self.amount.tokens.end..if has_level { self.sentence.len() } else { self.range.end }]
    }

    pub fn span(&self) -> Span {
        self.tokens()[0].span.join(self.tokens()[self.range.len() - 1].span)
    }

    pub(super) fn said(&self) -> Said {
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

    /// Whether the figure is mentioned and not demanded.
    fn is_aside(&self) -> bool {
        let tokens = self.tokens();
        let lead = &self.sentence[..self.amount.tokens.start];
        let opens_range = |pair: &[Token]| pair[0].is(&["between", "from"]) && pair[1].is_number();
        let is_range = match lead.last().map_or("", |token| token.text.as_str()) {
            "between" | "from" => true,
            "and" | "to" => lead.windows(2).any(opens_range),
            _ => false,
        };
        // An alert's threshold is no target, but the time in which it must arrive is.
        let is_threshold = has(tokens, &["alert", "alerts", "alarm"])
            && !has(self.before(), &["within"])
            && !has(tokens, &["latency", "delivery", "rate", "accuracy", "of"]);
        let is_of_the_past = has(tokens, ASIDES)
            || (is_bracketed(self.sentence, self.amount)
                && has(self.before(), &["current", "baseline"]));
        // A figure in brackets mostly explains the one before it, unless it has a name of its own.
        let explains = is_bracketed(self.sentence, self.amount)
            && !self.is_first
            && self.labels.is_empty()
            && !tokens.iter().any(is_label)
            && !matches!(self.amount.unit, Unit::Level(_))
            && !self.restates_availability();
        // "Queries over 1 s are logged" says which queries.
        let picks_out = self
            .before()
            .iter()
            .rev()
            .take(2)
            .any(|token| token.is(&[">", "over", "longer", "larger", "more", "exceeding"]))
            && self.before().first().is_some_and(Token::is_word)
            && self.stated_bound() == Some(Bound::AtLeast)
            && matches!(self.amount.unit, Unit::Seconds | Unit::Bytes)
            && self.after().first().is_some_and(|next| is_auxiliary(&next.text));
        is_of_the_past
            || picks_out
            || explains
            || is_range
            || is_threshold
            || (self.voice == Voice::Ceiling && has(tokens, NO_LIMIT))
            || (has(tokens, &["scope"]) && has(tokens, &["out"]))
    }

    /// The metric of the clause before, if this one names none and goes on from it: "99.9% for web,
    /// 99.5% for batch", or under a heading, "Coverage: core 90%, UI 70%".
    fn carried(&self) -> Option<&Quantity> {
        let (unit, previous) = self.previous?;
        let opens_with_amount = scope::subject(&scope::words(self.before().iter())).is_empty();
        let heading = self.sentence[..self.range.start]
            .split(|token| token.is(&[":"]))
            .next()
            .unwrap_or_default();
        let has_heading = heading.len() < self.range.start
            && (heading.iter().any(is_label)
                || has(heading, &["latency", "response", "retention", "p"]))
            && !has(self.tokens(), &[":"]);
        let is_own_share = unit == Unit::Percent
            && self.after().first().is_some_and(|next| {
                next.is_word() && !next.is(&["for", "on", "in", "during", "at", "by", "overall"])
            });
        let is_own_statistic =
            has(self.tokens(), &["max", "maximum", "worst", "typical", "timeout"]);
        let is_parted = self.range.start > 0
            && is_separator(&self.sentence[self.range.start - 1])
            && !self.sentence[self.range.start - 1].is(&["with", "while"]);
        (unit == self.amount.unit
            && is_parted
            && (opens_with_amount || has_heading)
            && !is_own_share
            && !is_own_statistic
            && !self.tokens().iter().any(is_label)
            && self.labels.is_empty())
        .then_some(previous)
    }

    /// The metric with the value and the form that it gives the amount.
    fn measure(&self) -> Option<(Named, f64, Form)> {
        let value = self.amount.value?;
        let whole = |named: Option<Named>| Some((named?, value, Form::Whole));
        let rate = |value: f64, period: f64| {
            let is_limit = self.voice != Voice::Ceiling
                && (has_stem(self.sentence, &["limit", "throttl", "quota"])
                    || (self.stated_bound() == Some(Bound::AtMost)
                        && has(self.after(), &["requests", "req", "calls", "attempts"])));
            let named =
                if is_limit { (Metric::RateLimit, false) } else { (Metric::Throughput, true) };
            Some((named, value, Form::Rate(period)))
        };
        let is_downtime = has(self.tokens(), DOWNTIME)
            || (has(self.tokens(), &["budget"]) && has(self.tokens(), ERRORS))
            || self.restates_availability();
        match self.amount.unit {
            Unit::Level(metric) => whole(Some((metric, true))),
            Unit::Per(period) => rate(value, period),
            Unit::Count => match counted(self.sentence, self.amount)? {
                (_, Form::Rate(period)) => rate(value / period, period),
                // A system's greatest count is a capacity, which a target may ask too much of.
                (Metric::Count(_), _) if self.voice == Voice::Ceiling => {
                    whole(Some((Metric::Count(Bound::AtLeast), false)))
                }
                (metric, _) => whole(Some((metric, metric.home().is_some()))),
            },
            Unit::Seconds if let Some(period) = self.downtime_period().filter(|_| is_downtime) => {
                let digits = self.sentence[self.amount.tokens.start].text.len();
                Some((
                    (Metric::Availability, true),
                    availability(value, period, digits)?,
                    Form::Downtime(period),
                ))
            }
            // Downtime with no period of its own only explains the availability before it.
            Unit::Seconds if is_downtime && self.follows_availability() => None,
            Unit::Seconds => whole(self.duration()),
            Unit::Percent => whole(self.percentage(value)),
            Unit::Nines if !has_stem(self.tokens(), &["durab"]) => {
                Some(((Metric::Availability, true), value, Form::Nines))
            }
            Unit::Bytes => whole(Some((Metric::Size(self.bound_of_size()?), false))),
            Unit::Nines | Unit::Statistic(_) => None,
        }
    }

    fn bound_of_size(&self) -> Option<Bound> {
        match self.said() {
            Said::UpTo | Said::Nothing
                if is_capacity(self.before())
                    && has_stem(self.before(), &["support", "handl", "scal"]) =>
            {
                Some(Bound::AtLeast)
            }
            Said::UpTo if has_stem(self.tokens(), &["memory", "ram", "limit", "use"]) => {
                Some(Bound::AtMost)
            }
            _ => self.stated_bound(),
        }
    }

    pub fn meaning(&self) -> Option<Quantity> {
        if self.is_aside() {
            return None;
        }
        let carried =
            self.carried().filter(|_| matches!(self.amount.unit, Unit::Seconds | Unit::Percent));
        let ((metric, is_named), value, form, mut leans) = match (self.measure(), carried) {
            (Some((named, value, form)), _) if named.1 || carried.is_none() => {
                (named, value, form, false)
            }
            (_, Some(previous)) => {
                ((previous.metric, previous.is_named), self.amount.value?, Form::Whole, true)
            }
            _ => return None,
        };
        let mut is_request = matches!(metric, Metric::Latency(_)) && self.is_request();
        if let Some(previous) = carried.filter(|previous| leans && !previous.is_request) {
            is_request = previous.is_request;
        }
        let mut is_named = is_named && (is_request || !matches!(metric, Metric::Latency(_)));
        let mut scope = self.scope(metric, is_request);
        // "Checkout p50 80 ms / p99 1.2 s", "WCAG 2.1 AA on every form"
        let is_kin = |previous: &Quantity| {
            std::mem::discriminant(&previous.metric) == std::mem::discriminant(&metric)
                || metric == Metric::WcagLevel
        };
        let kin = self.previous.map(|(_, previous)| previous).filter(|previous| is_kin(previous));
        let names_product = has_stem(self.before(), &["api", "request", "system", "overall"]);
        let opens_with_amount = scope::words(self.before().iter()).is_empty();
        if let Some(previous) = kin.filter(|_| scope.is_empty() && !names_product) {
            leans |= !previous.scope.is_empty() || metric == Metric::WcagLevel;
            (scope, is_request) = (previous.scope.clone(), previous.is_request);
            is_named &= previous.is_named;
        } else if !self.is_first
            && !names_product
            && metric.is_per_operation()
            && (scope.is_empty() || (opens_with_amount && kin.is_some()))
        {
            // "Search takes 500 rps with p95 < 1s" and "Export within 1 min for CSV, 5 min for PDF" have one subject.
            let subject =
                self.sentence.iter().take_while(|token| !token.is_number() && !token.is(&["p"]));
            let subject = scope::subject(&scope::words(subject));
            leans |= !subject.is_empty();
            scope.extend(subject);
        } else if metric == Metric::Availability && scope.is_empty() && !names_product {
            // In "Health check: under 50 ms, 99.99% uptime", the uptime is not the whole product's.
            let lead = &self.sentence[..self.range.start];
            let heading = &lead[..lead.iter().position(|token| token.is(&[":"])).unwrap_or(0)];
            scope = scope::subject(&scope::words(heading.iter()));
            leans |= !scope.is_empty();
        }
        let value = match self.voice {
            Voice::Ceiling => self.as_ceiling(metric, value, form)?,
            Voice::Demand(_) => self.as_demand(metric, form).then_some(value)?,
        };
        let whole = self.sentence[0].span.join(self.sentence[self.sentence.len() - 1].span);
        let leans = leans
            || matches!(metric, Metric::WcagVersion | Metric::LockoutTime)
            || self.has_open_bracket();
        let (clause, spots) =
            (if leans { whole } else { self.span() }, vec![(self.amount.span, form)]);
        Some(Quantity { metric, value, spots, clause, scope, is_named, is_request, load: None })
    }

    fn has_open_bracket(&self) -> bool {
        has(self.tokens(), &["("]) != has(self.tokens(), &[")"])
    }

    /// The stems of the clause's telling words.
    pub(super) fn words(&self) -> Scope {
        // The size of a job belongs to its scope. A load, and the window over which a percentage is measured, do not.
        let is_time = self.amount.unit == Unit::Seconds && !has(self.tokens(), DOWNTIME);
        let conditions = self.conditions.iter().filter(|condition| match condition.unit {
            Unit::Seconds => !is_time,
            _ => is_load(self.sentence, condition),
        });
        let taken: Vec<&Range<usize>> = self
            .labels
            .iter()
            .chain([&self.amount])
            .chain(conditions)
            .map(|amount| &amount.tokens)
            .collect();
        // What follows these says how it is measured or why, not what is.
        let is_remark = |&at: &usize| {
            let is_usual = self
                .sentence
                .get(at + 1)
                .is_some_and(|next| next.is(&["normal", "typical", "standard", "expected"]));
            let token = &self.sentence[at];
            token.is(&["excluding", "measured", "verified", "enforced", "source", "without"])
                || (is_usual && token.is(&["under", "during"]))
        };
        let end =
            (self.amount.tokens.end..self.range.end).find(is_remark).unwrap_or(self.range.end);
        let own =
            (self.range.start..end).filter(|at| !taken.iter().any(|range| range.contains(at)));
        let is_of_load =
            |token: &&Token| !self.conditions.is_empty() && token.text.starts_with("concurren");
        scope::words(own.map(|at| &self.sentence[at]).filter(|token| !is_of_load(token)))
    }

    fn scope(&self, metric: Metric, is_request: bool) -> Scope {
        if metric != Metric::BreachNotice {
            let mut scope = scope::narrowed(&self.words(), metric, is_request);
            // A load time is a page's or a file's, and not that of every request.
            let loads = self.before().windows(2).any(|pair| {
                pair[0].text.starts_with("load")
                    && pair[1].is(&["time", "times", "in", "within", "<", ":"])
            });
            scope.extend(
                (is_request
                    && loads
                    && scope.is_empty()
                    && !has(self.tokens(), &["latency", "response"]))
                .then(|| stem("load")),
            );
            return scope;
        }
        let told = [
            (&["authorit", "regulator", "supervisor"][..], "authority"),
            (&["individual", "patient", "user", "customer"], "individual"),
        ];
        told.iter()
            .filter(|(words, _)| has_stem(self.tokens(), words))
            .map(|(_, whom)| stem(whom))
            .collect()
    }

    pub(super) fn stated_bound(&self) -> Option<Bound> {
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
            // The words right beside a count have given its bound.
            said if matches!(metric, Metric::Count(_)) => said != Said::Denied,
            Said::Bound(bound) => bound == natural || (is_level && has(self.before(), &["only"])),
            Said::UpTo => {
                natural == Bound::AtMost || is_traffic || matches!(metric, Metric::Size(_))
            }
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

    fn follows_availability(&self) -> bool {
        self.previous.is_some_and(|(_, previous)| previous.metric == Metric::Availability)
    }

    /// "99.99% uptime (52 min a year)"
    fn restates_availability(&self) -> bool {
        self.follows_availability()
            && !self.tokens().iter().any(is_label)
            && scope::subject(&self.words()).is_empty()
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
}

/// People round downtime: 43 minutes a month means 99.9%. A figure with many digits is meant exactly.
fn availability(downtime: f64, period: f64, digits: usize) -> Option<f64> {
    let lost = downtime / period * 100.0;
    let step = 10f64.powf(lost.log10().floor());
    let round = (lost / step).round() * step;
    let lost = if digits <= 4 && (lost / round - 1.0).abs() <= 0.025 { round } else { lost };
    decimal(100.0 - lost).parse().ok().filter(|_| lost < 50.0)
}
