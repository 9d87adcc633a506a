//! Which part of a product a quantity is about: the words of its clause, less those that go
//! without saying for its metric.

use std::collections::BTreeSet;

use gatewright_prose::negation::is_negation;
use gatewright_prose::stems::stem;
use gatewright_prose::words::is_stop_word;
use gatewright_source::Span;

use super::Metric;
use super::amounts::{period_of_adverb, seconds_in};
use super::tokens::{self, Token};

pub(crate) type Scope = BTreeSet<String>;

/// Bounds, the verbs of any demand, the product as a whole, and the headings of a list of targets.
const ALWAYS: &str = "\
    per each every all both while always still via using use uses used s able \
    under below less fewer lower faster shorter sub over above more greater higher longer later slower beyond \
    exceed within most max maximum cap capped limit limited only least min minimum better newer stronger equal \
    approximately approx around roughly target goal objective require requirement need ensure guarantee provide offer \
    achieve meet maintain keep kept stay remain hold reach deliver sustain support handle serve allow take aim \
    complete finish end return answer cost show appear happen occur drop fall go run time duration percentile th \
    system service product platform application app overall global normal steady typical level after before \
    performance scalability reliability security maintainability usability one ie eg";

/// The traffic that any of the named metrics is measured on, and how it is measured.
const TRAFFIC: &str = "\
    req request call operation ops api endpoint server site website user customer client peak load process \
    published contractual calendar rolling window period traffic rate sla slo standard total";

const LATENCY: &str = "latency respond response reply replies case";
const LOAD: &str = "throughput capacity concurrent concurrency concurrently simultaneous rps qps tps rpm \
    query queries session active scale capable accommodate throttle quota";
const KEEPING: &str = "retention retain store erase erasure delete deletion purge remove";
const LEVELS: &str = "\
    uptime availability available downtime rto rpo mttr recovery point recover restore mean error failure \
    coverage idle inactive inactivity timeout expire transit rest connection encrypt encryption encrypted key bit \
    gcm cipher nist sp owasp conform conformance compliant compliance comply enforce password character length \
    lock lockout locked attempt tries failed account accessibility accessible verification verified assurance \
    authenticator protocol version";

fn stems(lists: &[&str]) -> Scope {
    lists.iter().flat_map(|list| list.split_whitespace()).map(stem).collect()
}

/// The stems of all that may tell one thing from another.
pub(super) fn words<'t>(tokens: impl Iterator<Item = &'t Token>) -> Scope {
    static FILLER: std::sync::LazyLock<Scope> = std::sync::LazyLock::new(|| stems(&[ALWAYS]));
    let is_filler = |word: &str| {
        is_stop_word(word)
            || is_negation(word)
            || seconds_in(word).is_some()
            || period_of_adverb(word).is_some()
    };
    let telling =
        tokens.filter(|token| token.is_number() || (token.is_word() && !is_filler(&token.text)));
    telling.map(|token| stem(&token.text)).filter(|word| !FILLER.contains(word)).collect()
}

/// What is left of `words` without the name of any metric.
pub(super) fn subject(words: &Scope) -> Scope {
    static NAMES: std::sync::LazyLock<Scope> =
        std::sync::LazyLock::new(|| stems(&[TRAFFIC, LATENCY, LOAD, KEEPING, LEVELS]));
    words - &*NAMES
}

/// The scope that a name, such as an epic's, gives to what it says.
pub(crate) fn scope_of(name: &str) -> Scope {
    words(tokens::split(name, Span::new(0, name.len())).iter())
}

/// Drops the words that go without saying for a metric. Where no word names the metric, all of them count.
pub(super) fn narrowed(words: &Scope, metric: Metric, is_request: bool) -> Scope {
    let implied: &[&str] = match metric {
        Metric::Latency(_) if is_request => &[TRAFFIC, LATENCY],
        Metric::Latency(_)
        | Metric::LeastTime
        | Metric::Size(_)
        | Metric::Share(_)
        | Metric::Count(_) => &[],
        Metric::Throughput | Metric::Concurrency | Metric::RateLimit => &[TRAFFIC, LOAD],
        Metric::ErrorRate => &[TRAFFIC, "error failure fail xx 5 http budget response result"],
        Metric::Coverage => &[TRAFFIC, "coverage covered test code automated codebase"],
        Metric::Retention | Metric::Erasure => &[TRAFFIC, KEEPING],
        Metric::SubjectRequest
        | Metric::InactiveAccount
        | Metric::LockoutTries
        | Metric::LockoutTime => {
            return Scope::new();
        }
        _ => {
            let own = match metric {
                Metric::WcagVersion | Metric::WcagLevel => {
                    "screen page ui web interface facing guideline"
                }
                Metric::Rpo => "data loss lose disaster",
                Metric::Rto | Metric::Mttr => {
                    "disaster repair incident outage crash full fully automatic automatically"
                }
                Metric::Availability => {
                    "outage unavailability unavailable down unplanned unscheduled succeed success successful \
                     successfully operational online budget high 24 7"
                }
                Metric::IdleTimeout => "out log sign re authenticate automatic",
                Metric::Aal => "800 63 b authentication",
                Metric::PasswordLength => "long",
                _ => "data aes rsa https everywhere",
            };
            return &subject(words) - &stems(&[own]);
        }
    };
    words - &stems(implied)
}
