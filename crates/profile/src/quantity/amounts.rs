//! Finds the amounts in a sentence: numbers with their units, and named levels.

use std::ops::Range;

use gatewright_source::Span;

use super::tokens::{self, Token};
use super::{Metric, Statistic};

pub(super) const DAY: f64 = 86_400.0;
/// Twelve months are a year exactly.
pub(super) const MONTH: f64 = 365.0 * DAY / 12.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Seconds,
    Percent,
    Nines,
    Bytes,
    /// For each period of this many seconds.
    Per(f64),
    /// A number with no unit, which may count what the words around it say.
    Count,
    Level(Metric),
    /// No amount, but a label for the duration beside it.
    Statistic(Statistic),
}

#[derive(Debug, Clone)]
pub(super) struct Amount {
    pub unit: Unit,
    /// `None` for a range, business days and the like.
    pub value: Option<f64>,
    /// The last of a list, as in "TLS 1.2 and 1.3".
    pub highest: Option<f64>,
    /// What a rewrite replaces.
    pub span: Span,
    pub tokens: Range<usize>,
}

pub(super) fn seconds_in(word: &str) -> Option<f64> {
    Some(match word {
        "ns" | "nanosecond" | "nanoseconds" => 1e-9,
        "µs" | "μs" | "us" | "microsecond" | "microseconds" => 1e-6,
        "ms" | "msec" | "msecs" | "millis" | "millisecond" | "milliseconds" => 1e-3,
        "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hr" | "hrs" | "hour" | "hours" => 3_600.0,
        "d" | "day" | "days" => DAY,
        "wk" | "week" | "weeks" => 7.0 * DAY,
        "mo" | "month" | "months" => MONTH,
        "quarter" => 3.0 * MONTH,
        "y" | "yr" | "yrs" | "year" | "years" | "annum" => 365.0 * DAY,
        _ => return None,
    })
}

pub(super) fn period_of_adverb(word: &str) -> Option<f64> {
    match word {
        "hourly" => Some(3_600.0),
        "daily" => Some(DAY),
        "annual" | "annually" => seconds_in("year"),
        _ => word.strip_suffix("ly").and_then(seconds_in),
    }
}

fn bytes_in(word: &str) -> Option<f64> {
    let power = |prefix: &str| {
        ["k", "m", "g", "t", "p"].iter().position(|known| *known == prefix).map(|at| at as i32 + 1)
    };
    let binary = word.strip_suffix("ib").and_then(power).map(|power| 1024f64.powi(power));
    binary.or(word.strip_suffix('b').and_then(power).map(|power| 1000f64.powi(power)))
}

fn spelt_number(word: &str) -> Option<f64> {
    const SMALL: [&str; 13] = [
        "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
        "eleven", "twelve",
    ];
    let larger =
        [("fifteen", 15.0), ("twenty", 20.0), ("thirty", 30.0), ("sixty", 60.0), ("ninety", 90.0)];
    let small = SMALL.iter().position(|known| *known == word).map(|number| number as f64);
    small.or(larger.iter().find(|(known, _)| *known == word).map(|(_, number)| *number))
}

pub(super) fn find(text: &str, tokens: &[Token]) -> Vec<Amount> {
    let (scanner, mut amounts, mut at) = (Scanner { text, tokens }, Vec::new(), 0);
    while at < tokens.len() {
        let found = scanner
            .levels(at)
            .or_else(|| scanner.statistic(at).or_else(|| scanner.measure(at)).map(|one| vec![one]));
        at = found.iter().flatten().last().map_or(at + 1, |amount| amount.tokens.end);
        amounts.extend(found.into_iter().flatten());
    }
    amounts
}

struct Scanner<'a> {
    text: &'a str,
    tokens: &'a [Token],
}

impl Scanner<'_> {
    fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &token.text)
    }

    fn is(&self, at: usize, texts: &[&str]) -> bool {
        texts.contains(&self.word(at))
    }

    fn is_glued(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is_glued)
    }

    fn skip(&self, mut at: usize, texts: &[&str]) -> usize {
        while self.is(at, texts) {
            at += 1;
        }
        at
    }

    fn number(&self, at: usize) -> Option<f64> {
        self.tokens
            .get(at)
            .filter(|token| token.is_number())
            .and_then(|token| tokens::value(&token.text, true))
    }

    fn span(&self, tokens: Range<usize>) -> Span {
        self.tokens[tokens.start].span.join(self.tokens[tokens.end - 1].span)
    }

    fn amount(
        &self,
        unit: Unit,
        value: Option<f64>,
        written: Range<usize>,
        tokens: Range<usize>,
    ) -> Amount {
        Amount { unit, value, highest: value, span: self.span(written), tokens }
    }

    /// TLS 1.2, AES-256, WCAG 2.1 AA and their like.
    fn levels(&self, at: usize) -> Option<Vec<Amount>> {
        const LINKS: &[&str] = &[
            "-", ":", "v", "version", "versions", ">", "=", "minimum", "min", "of", "at", "least",
            ")",
        ];
        let level = |metric, place: usize, known: &[f64]| {
            let value = self.number(place).filter(|value| known.contains(value))?;
            Some(self.amount(Unit::Level(metric), Some(value), place..place + 1, at..place + 1))
        };
        let next = self.skip(at + 1, LINKS);
        let key = |metric, place| {
            level(
                metric,
                place,
                &[
                    56.0, 112.0, 128.0, 192.0, 224.0, 256.0, 384.0, 512.0, 521.0, 1024.0, 2048.0,
                    3072.0, 4096.0, 8192.0,
                ],
            )
        };
        let one = match self.word(at) {
            "tls" | "tlsv" | "mtls" => {
                self.tls_versions(level(Metric::Tls, next, &[1.0, 1.1, 1.2, 1.3])?)
            }
            "aes" => key(Metric::SymmetricKey, next)?,
            "rsa" => key(Metric::RsaKey, next)?,
            "ecdsa" | "ecc" => key(Metric::CurveKey, self.skip(next, &["p", "-"]))?,
            "aal" => level(Metric::Aal, self.skip(next, &["level"]), &[1.0, 2.0, 3.0])?,
            "asvs" => {
                let is_edition = self.word(next).starts_with(['4', '5']);
                level(
                    Metric::Asvs,
                    self.skip(next + usize::from(is_edition), &["level", "l", "-", ","]),
                    &[1.0, 2.0, 3.0],
                )?
            }
            "wcag" => {
                let version = level(Metric::WcagVersion, next, &[1.0, 2.0, 2.1, 2.2, 3.0]);
                let place = self.skip(
                    next + usize::from(version.is_some()),
                    &["level", "-", ",", "at", "(", ")", "compliance", "conformance", ":"],
                );
                let letters = self.tokens.get(place).map_or("", |token| token.span.of(self.text));
                let from = version.as_ref().map_or(at, |version| version.tokens.end);
                let grade = matches!(letters, "A" | "AA" | "AAA" | "aa" | "aaa").then(|| {
                    self.amount(
                        Unit::Level(Metric::WcagLevel),
                        Some(letters.len() as f64),
                        place..place + 1,
                        from..place + 1,
                    )
                });
                return Some(version.into_iter().chain(grade).collect())
                    .filter(|found: &Vec<_>| !found.is_empty());
            }
            // "Level AA of WCAG 2.1"
            grade @ ("aa" | "aaa") if self.tokens.iter().any(|token| token.is(&["wcag"])) => self
                .amount(
                    Unit::Level(Metric::WcagLevel),
                    Some(grade.len() as f64),
                    at..at + 1,
                    at..at + 1,
                ),
            _ if self.is(self.skip(at + 1, &["-"]), &["bit", "bits"]) => {
                let names = |word| self.tokens.iter().any(|token| token.is(word));
                let metric = match () {
                    () if names(&["rsa"]) => Metric::RsaKey,
                    () if names(&["ecdsa", "ecc", "curve", "elliptic"]) => Metric::CurveKey,
                    () if !names(&[
                        "aes",
                        "key",
                        "keys",
                        "encryption",
                        "encrypted",
                        "symmetric",
                    ]) =>
                    {
                        return None;
                    }
                    () if self.number(at)? >= 1024.0 => Metric::RsaKey,
                    () => Metric::SymmetricKey,
                };
                key(metric, at)?
            }
            _ => return None,
        };
        Some(vec![one])
    }

    fn tls_versions(&self, mut first: Amount) -> Amount {
        loop {
            let next = self.skip(
                first.tokens.end,
                &[",", "/", "-", "and", "or", "to", "through", "tls", "tlsv", "v"],
            );
            let is_listed = next > first.tokens.end && seconds_in(self.word(next + 1)).is_none();
            let Some(version) = self
                .number(next)
                .filter(|version| is_listed && [1.0, 1.1, 1.2, 1.3].contains(version))
            else {
                return first;
            };
            // "TLS 1.3, TLS 1.2 for old clients" is two statements.
            if self.is(first.tokens.end, &[","]) && self.word(next - 1).starts_with("tls") {
                return first;
            }
            (first.value, first.highest) = (
                first.value.map(|low| low.min(version)),
                first.highest.map(|high| high.max(version)),
            );
            (first.span, first.tokens.end) = (first.span.join(self.tokens[next].span), next + 1);
        }
    }

    fn statistic(&self, at: usize) -> Option<Amount> {
        let percentile = |place| {
            let value = self
                .number(place)
                .filter(|value| (50.0..=100.0).contains(value) || *value == 999.0)?;
            Some(Statistic::Percentile(
                (if value == 999.0 { 99.9 } else { value } * 1000.0).round() as u32,
            ))
        };
        let after_ordinal = self.skip(at + 1, &["th", "st", "nd", "rd", "-", "%"]);
        let (statistic, end) = match self.word(at) {
            "p" | "tp" if self.is_glued(at + 1) => (percentile(at + 1)?, at + 2),
            "median" => (Statistic::Percentile(50_000), at + 1),
            "mean" if self.is(at + 1, &["time"]) => return None,
            "average" | "avg" | "mean"
                if self.is(at + 1, &["user", "users", "hardware", "device", "connection"])
                    || (at > 0 && self.is(at - 1, &["for", "of"])) =>
            {
                return None;
            }
            "average" | "avg" | "mean" => (Statistic::Mean, at + 1),
            _ if self.is(after_ordinal, &["percentile", "pctl"]) => {
                (percentile(at)?, after_ordinal + 1)
            }
            _ => return None,
        };
        Some(self.amount(Unit::Statistic(statistic), Some(0.0), at..end, at..end))
    }

    /// Whether the token is the tail of a name, as in `S3` and `EPIC-qa-001`.
    fn is_in_a_name(&self, at: usize) -> bool {
        let before = |steps: usize| at.checked_sub(steps).map(|place| &self.tokens[place]);
        let is_label = |token: &Token| {
            token.is(&["sub", "rto", "rpo", "max", "min"])
                || token.text.starts_with(|first| first >= '\u{2e80}')
        };
        let is_name = |token: &Token| token.is_word() && !is_label(token);
        self.is_glued(at)
            && (before(1).is_some_and(|token| is_name(token) || token.is(&["#", "."]))
                || (before(1).is_some_and(|token| token.is(&["-", "_"]) && token.is_glued)
                    && before(2).is_some_and(is_name)))
    }

    fn measure(&self, at: usize) -> Option<Amount> {
        let token = &self.tokens[at];
        let follows_a_bound =
            at > 0 && self.is(at - 1, &["within", "under", "than", "least", "most"]);
        let number = match token.text.as_str() {
            _ if self.is_in_a_name(at) => return None,
            _ if token.is_number() => {
                tokens::value(&token.text, self.is(at + 1, &["%", "percent"]))
            }
            "a" | "an" if follows_a_bound => Some(1.0),
            "second" if at >= 2 && self.word(at - 2) == "sub" => {
                return Some(self.amount(Unit::Seconds, Some(1.0), at..at + 1, at..at + 1));
            }
            word => Some(spelt_number(word)?),
        };
        // "One" and "two" are seldom figures, but "zero" and "at most three" are.
        let is_figure = token.is_number()
            || token.is(&["zero"])
            || (follows_a_bound && number > Some(1.0) && !self.is(at + 1, &["-"]));
        if let Some(amount) = self.deadline_range(at).or_else(|| self.square(at)) {
            return Some(amount);
        }
        let mut amount =
            self.with_unit(at, number).filter(|amount| is_figure || amount.unit != Unit::Count)?;
        let is_range_end = at >= 2
            && self.is(at - 1, &["-", "to", "or"])
            && self.tokens[at - 2].is_number()
            && !self.is_in_a_name(at - 2);
        let is_range_start = self.is(amount.tokens.end, &["-", "to"])
            && self.number(amount.tokens.end + 1).is_some();
        // The second number of "4.5:1", "24/7" and "4 out of 5" is no amount of its own.
        let is_denominator = at >= 2
            && ((self.is(at - 1, &[":", "/"])
                && self.is_glued(at)
                && self.tokens[at - 2].is_number())
                || (self.is(at - 1, &["of"]) && self.is(at - 2, &["out"])));
        if is_denominator && amount.unit == Unit::Count {
            return None;
        }
        let is_negative =
            at >= 1 && self.word(at - 1) == "-" && token.is_glued && !self.is_glued(at - 1);
        let is_compound_word = !token.is_number()
            && at >= 1
            && (self.is(at - 1, &["-", "half"]) || spelt_number(self.word(at - 1)).is_some());
        if is_range_end || is_range_start || is_negative || is_compound_word {
            amount.value = None;
        }
        Some(amount)
    }

    /// "Within 2-3 seconds" allows three.
    fn deadline_range(&self, at: usize) -> Option<Amount> {
        let is_led_in = at > 0 && self.is(at - 1, &["within", "under", "<", "than", "in"]);
        self.number(at).filter(|_| is_led_in && self.is(at + 1, &["-", "to"]))?;
        let last = self.with_unit(at + 2, Some(self.number(at + 2)?))?;
        let whole = at..last.tokens.end;
        (last.unit == Unit::Seconds)
            .then(|| self.amount(last.unit, last.value, whole.clone(), whole))
    }

    /// "44x44 px" is one figure, and "1920x1080" is none.
    fn square(&self, at: usize) -> Option<Amount> {
        let other = self.skip(at + 1, &["px", "pt", "dp"]) + 1;
        let (width, height) =
            (self.number(at)?, self.number(other).filter(|_| self.is(other - 1, &["x"]))?);
        Some(self.amount(
            Unit::Count,
            (width == height).then_some(width),
            at..other + 1,
            at..other + 1,
        ))
    }

    fn with_unit(&self, at: usize, number: Option<f64>) -> Option<Amount> {
        let scaled = |factor: f64| number.map(|number| number * factor);
        let whole = |unit, value, end| Some(self.amount(unit, value, at..end, at..end));
        let next = self.skip(at + 1, &["+", "-"]);
        let is_money = at > 0 && self.is(at - 1, &["$", "€", "£"]);
        if is_money {
            return whole(
                Unit::Count,
                number.filter(|_| !self.is_glued(at + 1) || !self.tokens[at + 1].is_word()),
                at + 1,
            );
        }
        let is_calendar = self.is(next, &["calendar", "idle", "consecutive"]);
        let written = self.tokens.get(next).map_or("", |token| token.span.of(self.text));
        // "15m" is minutes, and "2M" and "2m users" are millions.
        let is_minutes = written == "m"
            && self.is_glued(next)
            && !self.word(next + 1).ends_with('s')
            && !self.is(next + 1, &["+"])
            && !self.is(next + 1, &["req", "concurrent", "/"]);
        let seconds =
            seconds_in(self.word(next + usize::from(is_calendar))).or(is_minutes.then_some(60.0));
        match self.word(next) {
            "%" | "percent" | "pct" => {
                return whole(Unit::Percent, number.filter(|number| *number <= 100.0), next + 1);
            }
            "nines" => return whole(Unit::Nines, self.nines(number), next + 1),
            "9" if self.is(self.skip(next + 1, &["'", "’"]), &["s"]) => {
                return whole(
                    Unit::Nines,
                    self.nines(number),
                    self.skip(next + 1, &["'", "’"]) + 1,
                );
            }
            "business" | "working" => return whole(Unit::Seconds, None, next + 1),
            word if let Some(bytes) = bytes_in(word) => {
                return whole(
                    Unit::Bytes,
                    scaled(bytes).filter(|_| self.period_at(next + 1).is_none()),
                    next + 1,
                );
            }
            _ => {}
        }
        // "3D" is no number of days.
        if let Some(factor) = seconds.filter(|_| written != "D") {
            let mut duration =
                whole(Unit::Seconds, scaled(factor), next + usize::from(is_calendar) + 1)?;
            // "1h 30min"
            let more = self
                .number(duration.tokens.end)
                .and_then(|more| self.with_unit(duration.tokens.end, Some(more)));
            if let Some(more) = more.filter(|more| {
                more.unit == Unit::Seconds && more.value < Some(factor) && factor > 1.0
            }) {
                duration = whole(
                    Unit::Seconds,
                    duration.value.zip(more.value).map(|(first, more)| first + more),
                    more.tokens.end,
                )?;
            }
            return Some(duration);
        }
        let factor = match self.word(at + 1) {
            "k" | "thousand" => 1e3,
            "m" | "mn" | "million" => 1e6,
            "b" | "bn" | "billion" if written != "b" => 1e9,
            _ => 1.0,
        };
        let end = at + 1 + usize::from(factor > 1.0);
        let has_own_unit =
            self.is(end, &["x", "px", "pt", "dp", "fps", "hz", "w", "ma", "a", "db"]);
        if self.is_glued(end)
            && self.tokens[end].is_word()
            && !has_own_unit
            && self.period_at(end).is_none()
        {
            return None;
        }
        // Up to three words may say what is counted: "2M audit events per day".
        let reach = (end..end + 4).take_while(|&place| {
            place == end
                || (self.tokens.get(place - 1).is_some_and(Token::is_word)
                    && !self.is(place - 1, &["at", "in", "and", "with", "for", "within", "under"]))
                || self.is(place - 1, &["+"])
        });
        // Frames in a second and the active users of a day are no traffic.
        let is_traffic = !(end..end + 3).any(|place| self.is(place, &["frames", "active", "x"]));
        let period =
            reach.into_iter().find_map(|place| self.period_at(place)).filter(|_| is_traffic);
        let unit = period.map_or(Unit::Count, Unit::Per);
        Some(self.amount(
            unit,
            scaled(factor).map(|count| count / period.unwrap_or(1.0)),
            at..end,
            at..end,
        ))
    }

    fn nines(&self, count: Option<f64>) -> Option<f64> {
        let count = count.filter(|count| (1.0..=11.0).contains(count) && count.fract() == 0.0)?;
        super::decimal(100.0 - 10f64.powf(2.0 - count)).parse().ok()
    }

    fn period_at(&self, at: usize) -> Option<f64> {
        period_at(self.tokens, at)
    }
}

/// "rps", "/s", "per day", "a month" or "daily", in seconds.
pub(super) fn period_at(tokens: &[Token], at: usize) -> Option<f64> {
    let next = tokens.get(at + 1).map_or("", |token| &token.text);
    match tokens.get(at)?.text.as_str() {
        "rps" | "qps" | "tps" => Some(1.0),
        "rpm" => Some(60.0),
        // "100 requests per 15 minutes"
        "/" | "per"
            if let Some(count) = tokens::value(next, false).filter(|count| *count > 0.0) =>
        {
            let unit = tokens[at + 2..].iter().find(|token| !token.is(&["-"]))?;
            Some(count * seconds_in(&unit.text)?)
        }
        "/" | "per" | "a" | "an" | "each" | "every" => seconds_in(next),
        word => period_of_adverb(word),
    }
}
