//! What a percentage measures.

use gatewright_prose::words::{is_english, is_stop_word};

use super::meaning::{AVAILABILITY, Clause, ERRORS, Named, Voice, has, has_stem};
use super::words::Said;
use super::{Bound, Metric, scope, tokens};
use crate::Characteristic;

/// Of these, less is better however large the share.
const COSTS: &[&str] = &[
    "cpu",
    "gpu",
    "memory",
    "disk",
    "utili",
    "usage",
    "overhead",
    "battery",
    "capacity",
    "load",
    "threshold",
];
const FAULTS: &[&str] =
    &["loss", "lost", "crash", "false", "defect", "duplicat", "flak", "corrupt"];
const GAINS: &[&str] = &["reduc", "improv", "faster", "fewer", "decreas", "saving", "smaller"];

impl Clause<'_> {
    pub(super) fn percentage(&self, value: f64) -> Option<Named> {
        let tokens = self.tokens();
        let is_bare = scope::subject(&self.words()).is_empty()
            && self.voice == Voice::Demand(Some(Characteristic::Reliability));
        let succeeds = has_stem(tokens, &["success", "succeed"]);
        let other_measure =
            succeeds || has_stem(tokens, &["durab", "deliver", "accura", "complian"]);
        let is_agreement = has(tokens, &["sla", "slo", "slas"])
            || is_bare
            || (has(tokens, &["up", "operational", "online"]) && has(tokens, &["time"]));
        let is_of = self.after().first().is_some_and(|next| next.is(&["of"]));
        let is_of_time = !is_of
            || self.after().iter().take(4).any(|token| token.is(&["time", "uptime", "requests"]));
        let is_available = match has(tokens, AVAILABILITY) {
            _ if succeeds => {
                has(self.after(), &["requests"]) && is_of && value >= 90.0
                    || has(tokens, &["availability", "uptime"])
            }
            true => value >= 50.0 && is_of_time && !other_measure,
            false => is_agreement && value >= 90.0 && is_of_time && !other_measure,
        };
        let is_of_tests = !has_stem(
            tokens,
            &["docs", "document", "type", "monitor", "audit", "logging", "translat"],
        ) || has_stem(tokens, &["test"]);
        let is_covered = has(tokens, &["coverage"])
            || (has_stem(tokens, &["cover"])
                && has_stem(tokens, &["test"])
                && has_stem(tokens, &["code", "line", "branch"]))
            || (has(self.sentence, &["coverage"])
                && has_stem(
                    tokens,
                    &["line", "branch", "statement", "function", "unit", "integration"],
                ));
        let is_gain = has_stem(tokens, GAINS);
        let named = [
            (is_available, Metric::Availability),
            (
                (has(tokens, ERRORS) || has(tokens, &["failed"]))
                    && value < 50.0
                    && !is_gain
                    && !has_stem(tokens, &["cpu", "memory"]),
                Metric::ErrorRate,
            ),
            (is_covered && is_of_tests, Metric::Coverage),
        ];
        match named.iter().filter(|(applies, _)| *applies).collect::<Vec<_>>()[..] {
            [(_, metric)] => Some((*metric, true)),
            [] if self.said() == Said::Nothing => {
                Some((Metric::Share(self.implied_bound(value)?), false))
            }
            [] => Some((Metric::Share(self.stated_bound()?), false)),
            _ => None,
        }
    }

    /// "95% of builds are signed" is a least share and "0.1% loss" a greatest, though neither says so.
    fn implied_bound(&self, value: f64) -> Option<Bound> {
        let tokens = self.tokens();
        let says_of_what =
            self.after().first().is_some_and(|next| {
                next.is(&["of"]) || (next.is_word() && !is_stop_word(&next.text))
            }) || has_stem(
                self.before(),
                &[
                    "rate", "ratio", "accura", "score", "succe", "coverage", "durab", "reliab",
                    "free",
                ],
            );
        match () {
            () if value == 0.0 => Some(Bound::AtMost),
            () if !is_english(&tokens::spell(tokens)) => (value == 100.0).then_some(Bound::AtLeast),
            () if has_stem(tokens, GAINS) => {
                (!has(self.before(), &["to", "from"])).then_some(Bound::AtLeast)
            }
            () if has_stem(tokens, COSTS) && value < 90.0 => None,
            () if value == 100.0 || (value >= 50.0 && says_of_what) => Some(Bound::AtLeast),
            () => (value < 50.0 && has_stem(tokens, FAULTS)).then_some(Bound::AtMost),
        }
    }
}
