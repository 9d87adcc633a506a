//! Quantities in targets, as people type them. What cannot be read with certainty is not read.

mod amounts;
mod clauses;
mod counts;
mod lists;
mod meaning;
mod roles;
mod scope;
mod shares;
mod times;
mod tokens;
mod words;

use std::cmp::Ordering;
use std::collections::BTreeSet;

use gatewright_source::Span;

pub(crate) use self::clauses::{Reading, read};
pub(crate) use self::scope::scope_of;
pub(crate) use self::words::takes_back;
use crate::Characteristic;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Bound {
    AtLeast,
    AtMost,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Statistic {
    Unstated,
    Mean,
    /// In thousandths of a percent.
    Percentile(u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Metric {
    Availability,
    Rto,
    Rpo,
    Mttr,
    /// Any time that should be short. `Quantity::is_request` says which kind.
    Latency(Statistic),
    Throughput,
    Concurrency,
    ErrorRate,
    Coverage,
    Tls,
    SymmetricKey,
    RsaKey,
    CurveKey,
    Retention,
    Erasure,
    WcagVersion,
    WcagLevel,
    Asvs,
    Aal,
    IdleTimeout,
    InactiveAccount,
    PasswordLength,
    LockoutTries,
    LockoutTime,
    BreachNotice,
    SubjectRequest,
    RateLimit,
    /// These four mean something only with their scope.
    LeastTime,
    Size(Bound),
    Share(Bound),
    Count(Bound),
}

impl Metric {
    /// Its name, which way is tighter, the unit of its values, and where it belongs.
    fn facts(self) -> (&'static str, Bound, &'static str, Option<Characteristic>) {
        use Bound::{AtLeast, AtMost};
        use Characteristic::*;
        let (reliability, performance, security) =
            (Some(Reliability), Some(PerformanceEfficiency), Some(Security));
        match self {
            Self::Availability => ("availability", AtLeast, "%", reliability),
            Self::Rto => ("rto", AtMost, "s", reliability),
            Self::Rpo => ("rpo", AtMost, "s", reliability),
            Self::Mttr => ("mttr", AtMost, "s", reliability),
            Self::ErrorRate => ("error_rate", AtMost, "%", reliability),
            Self::Latency(_) => ("latency", AtMost, "s", performance),
            Self::Throughput => ("throughput", AtLeast, "/s", performance),
            Self::Concurrency => ("concurrency", AtLeast, "", performance),
            Self::Coverage => ("coverage", AtLeast, "%", Some(Maintainability)),
            Self::WcagVersion => ("wcag_version", AtLeast, "", Some(InteractionCapability)),
            Self::WcagLevel => ("wcag_level", AtLeast, "", Some(InteractionCapability)),
            Self::Tls => ("tls_version", AtLeast, "", security),
            Self::SymmetricKey => ("symmetric_key_length", AtLeast, "bit", security),
            Self::RsaKey => ("rsa_key_length", AtLeast, "bit", security),
            Self::CurveKey => ("curve_key_length", AtLeast, "bit", security),
            Self::Asvs => ("asvs_level", AtLeast, "", security),
            Self::Aal => ("aal", AtLeast, "", security),
            Self::IdleTimeout => ("idle_timeout", AtMost, "s", security),
            Self::InactiveAccount => ("inactive_account", AtMost, "s", security),
            Self::PasswordLength => ("password_length", AtLeast, "", security),
            Self::LockoutTries => ("lockout_tries", AtMost, "", security),
            Self::LockoutTime => ("lockout_time", AtLeast, "s", security),
            Self::BreachNotice => ("breach_notice", AtMost, "s", security),
            Self::SubjectRequest => ("subject_request", AtMost, "s", security),
            Self::Retention => ("retention", AtLeast, "s", None),
            Self::Erasure => ("erasure", AtMost, "s", None),
            Self::RateLimit => ("rate_limit", AtMost, "/s", None),
            Self::Count(bound) => ("count", bound, "", None),
            Self::LeastTime => ("duration", AtLeast, "s", None),
            Self::Size(bound) => ("size", bound, "B", None),
            Self::Share(bound) => ("share", bound, "%", None),
        }
    }

    pub fn bound(self) -> Bound {
        self.facts().1
    }

    pub fn unit(self) -> &'static str {
        self.facts().2
    }

    pub fn home(self) -> Option<Characteristic> {
        self.facts().3
    }

    /// A target of such a metric may never be loosened, whichever characteristic it stands under.
    pub fn is_about_security(self) -> bool {
        self.home() == Some(Characteristic::Security)
    }

    /// A product has many of these, one for each operation, so scope decides what is compared.
    pub fn is_per_operation(self) -> bool {
        matches!(
            self,
            Self::Latency(_)
                | Self::Throughput
                | Self::Concurrency
                | Self::ErrorRate
                | Self::Coverage
        ) || self.home().is_none()
    }

    /// `Greater` if `one` is the tighter.
    pub fn compare(self, one: f64, other: f64) -> Ordering {
        match self.bound() {
            _ if (one - other).abs() <= 1e-12 * one.abs().max(other.abs()) => Ordering::Equal,
            Bound::AtLeast => one.total_cmp(&other),
            Bound::AtMost => other.total_cmp(&one),
        }
    }
}

/// How a value is written, and so how another must be written in its place.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// With its own unit, or with none needed.
    Whole,
    /// An availability in words, such as "three nines".
    Nines,
    /// An availability as a duration in each period of this many seconds.
    Downtime(f64),
    /// A number that counts in each period of this many seconds.
    Rate(f64),
    /// A number whose unit, of this many seconds, is written once for a whole list.
    Bare(f64),
}

#[derive(Debug, Clone)]
pub(crate) struct Quantity {
    pub metric: Metric,
    pub value: f64,
    /// Where the value stands. "99.99% (52 min a year)" gives it twice.
    pub spots: Vec<(Span, Form)>,
    /// Text that states this quantity and can stand alone.
    pub clause: Span,
    pub scope: BTreeSet<String>,
    /// The text names the metric. Otherwise only the scope says what is measured.
    pub is_named: bool,
    /// It is a time that someone waits for, and not that of a job, a delay or a lifetime.
    pub is_request: bool,
    /// The load under which it holds.
    pub load: Option<f64>,
}

/// How the scope of a target stands to that of another quantity of its metric.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overlap {
    None,
    Same,
    /// The target is about the whole product, and the other about a part.
    TargetIsWider,
    OtherIsWider,
}

impl Quantity {
    /// The name of what it measures.
    pub fn name(&self) -> String {
        let Metric::Latency(statistic) = self.metric else { return self.metric.facts().0.into() };
        let kind = if self.is_request { "latency" } else { "duration" };
        match statistic {
            Statistic::Unstated => kind.into(),
            Statistic::Mean => format!("{kind}_mean"),
            Statistic::Percentile(thousandths) => {
                format!("{kind}_p{}", f64::from(thousandths) / 1000.0)
            }
        }
    }

    /// Only its words say what it measures, so one word more makes it another thing.
    pub fn needs_every_word(&self) -> bool {
        match self.metric {
            Metric::Latency(_) => !self.is_request,
            Metric::LeastTime | Metric::Size(_) | Metric::Share(_) | Metric::Count(_) => true,
            _ => false,
        }
    }

    pub fn overlap(&self, other: &Self) -> Overlap {
        let loads_differ = self.load.zip(other.load).is_some_and(|(own, other)| own != other);
        let same_if = |is_same| if is_same { Overlap::Same } else { Overlap::None };
        match (self.scope.is_empty(), other.scope.is_empty()) {
            _ if self.metric != other.metric || loads_differ => Overlap::None,
            (true, true) => same_if(self.is_request == other.is_request),
            _ if self.needs_every_word() || other.needs_every_word() => {
                same_if(self.scope == other.scope)
            }
            (true, false) if self.is_named => Overlap::TargetIsWider,
            (false, true) if self.is_named && other.is_named => Overlap::OtherIsWider,
            (false, false) if self.is_named != other.is_named => same_if(self.scope == other.scope),
            (false, false) => {
                same_if(self.scope.is_subset(&other.scope) || other.scope.is_subset(&self.scope))
            }
            _ => Overlap::None,
        }
    }

    pub fn is_tighter_than(&self, other: &Self) -> bool {
        self.metric.compare(self.value, other.value) == Ordering::Greater
    }

    /// The value, with the spelling that it has in `text`.
    pub fn figure(&self, text: &str) -> Figure {
        let (span, form) = self.spots[0];
        let written = span.of(text).split_whitespace().collect::<Vec<_>>().join(" ");
        let written = match (self.metric, form) {
            (Metric::Tls, _) => format!("{:.1}", self.value),
            (Metric::Availability, Form::Downtime(_) | Form::Nines) => {
                format!("{}%", decimal(self.value))
            }
            (_, Form::Bare(_)) if self.value < 1.0 => format!("{} ms", decimal(self.value * 1e3)),
            (_, Form::Bare(unit)) if unit >= 60.0 => format!("{} min", decimal(self.value / 60.0)),
            (_, Form::Bare(_)) => format!("{} s", decimal(self.value)),
            _ => written,
        };
        Figure { value: self.value, written, form }
    }

    /// The edits that make this quantity say `figure`, last first.
    pub fn rewritten(&self, figure: &Figure) -> Vec<(Span, String)> {
        let spell = |form: Form| match form {
            Form::Downtime(period) => {
                format!("{} minutes", decimal((100.0 - figure.value) / 100.0 * period / 60.0))
            }
            Form::Bare(unit) => decimal(figure.value / unit),
            Form::Rate(period) if form != figure.form => {
                // Rounding goes away from the old value, so that the new one is always met.
                let hundredths = decimal(figure.value * period * 100.0).parse().unwrap_or(0.0);
                let round = if figure.value > self.value { f64::ceil } else { f64::floor };
                decimal(round(hundredths) / 100.0)
            }
            _ => figure.written.clone(),
        };
        self.spots.iter().rev().map(|&(span, form)| (span, spell(form))).collect()
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Figure {
    pub value: f64,
    written: String,
    form: Form,
}

/// Formats a number without floating-point noise such as `0.30000000000000004`.
pub(crate) fn decimal(value: f64) -> String {
    format!("{value:.8}").trim_end_matches('0').trim_end_matches('.').to_owned()
}
