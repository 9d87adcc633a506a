//! What a change adds to the code itself: secrets, suppressions, swallowed errors, stubs and special cases.

mod logging;
mod special_cases;
mod stubs;
mod suppressions;
mod swallowing;

use gatewright_codemap::Language;
use gatewright_findings::{Rule, Severity};
use gatewright_source::Span;
use rustc_hash::FxHashMap;

pub(crate) use self::special_cases::{Branch, branches};
pub(crate) use self::stubs::stubs;
use crate::parsed::Parsed;
use crate::report::Reporter;
use crate::rules::SECRET;
use crate::summary::Summary;
use crate::{Change, Version};

/// Something on a changed line that is a fault if it is new.
pub(crate) struct Sighting {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// One with the same key on a line that the change took away has only moved, or been reworded.
    pub key: String,
    pub span: Span,
    pub message: String,
}

impl Sighting {
    fn new(rule: &'static Rule, key: impl Into<String>, span: Span, message: String) -> Self {
        Self { rule, severity: rule.severity, key: key.into(), span, message }
    }
}

/// `is_product` says whether some text lies outside tests.
pub(crate) fn sightings(parsed: &Parsed<'_>, is_product: &dyn Fn(Span) -> bool) -> Vec<Sighting> {
    let mut found = Vec::new();
    parsed.walk_changed(|code| {
        found.extend(suppressions::sighting(code, is_product(code.span())));
        if is_product(code.span()) {
            found.extend(swallowing::sighting(code).or_else(|| logging::sighting(code)));
        }
    });
    found
}

pub(crate) fn secrets(version: &Version) -> Vec<Sighting> {
    let (text, is_test) = (version.source(), gatewright_codemap::is_test_file(&version.path));
    // Every key has a long run without a space, and most changes have none, which spares the search.
    let is_long = |word: &str| {
        word.len() >= 16
            && word.contains(|sign: char| sign.is_ascii_digit() || sign.is_ascii_uppercase())
    };
    let may_hold_one = |line: &&Span| {
        line.of(text)
            .split(|sign: char| !sign.is_ascii_alphanumeric() && !"_-+/".contains(sign))
            .any(is_long)
            || line.of(text).contains("PRIVATE KEY")
    };
    let suspects: Vec<Span> = version.own_lines.iter().filter(may_hold_one).copied().collect();
    if suspects.is_empty() {
        return Vec::new();
    }
    let joined: String = suspects.iter().map(|line| line.of(text).to_owned() + "\n").collect();
    let sighting = |(key, line): (String, usize)| {
        let line = suspects.get(line - 1)?;
        let span = Span::sized(line.start() + line.of(text).find(&key)?, key.len());
        let is_private_key = key.contains("PRIVATE KEY");
        let what = if is_private_key { "a private key" } else { "a key or token" };
        let mut sighting = Sighting::new(&SECRET, key, span, format!("the change adds {what}"));
        // Tests of TLS and of signatures need a key that guards nothing.
        if is_private_key && (is_test || version.path.contains("fixture")) {
            sighting.severity = Severity::Low;
        }
        Some(sighting)
    };
    let mut found: Vec<Sighting> =
        gatewright_skills::keys_in(&joined).into_iter().filter_map(sighting).collect();
    for line in suspects.iter().filter(|_| !is_test && Language::of(&version.path, "").is_some()) {
        let is_known = found.iter().any(|known| line.covers(known.span));
        found.extend(named_secret(text, *line).filter(|_| !is_known));
    }
    found
}

/// A key in no known format: a long, mixed string that is assigned to a name such as `API_SECRET`.
fn named_secret(text: &str, line: Span) -> Option<Sighting> {
    let (start, rest) = line.of(text).split_once(['"', '\''])?;
    let value = rest.split(['"', '\'']).next()?;
    let name = start.trim_end().strip_suffix(['=', ':'])?.to_lowercase().replace('_', "");
    let is_mixed = [char::is_uppercase, char::is_lowercase, char::is_numeric]
        .iter()
        .all(|is_of_kind| value.chars().filter(|sign| is_of_kind(*sign)).count() >= 2);
    let is_secret =
        ["secret", "apikey", "token", "password"].iter().any(|word| name.contains(word))
            && value.len() >= 24
            && value.chars().all(|sign| sign.is_ascii_alphanumeric() || "+/=".contains(sign))
            && !value.starts_with("0x")
            && is_mixed;
    let span = Span::sized(line.start() + start.len() + 1, value.len());
    let said = "the change adds what looks like a key or token".to_owned();
    is_secret.then(|| Sighting {
        severity: Severity::Medium,
        ..Sighting::new(&SECRET, value, span, said)
    })
}

pub(crate) fn judge(change: &Change, summaries: &[Summary], out: &mut Reporter<'_>) {
    let mut earlier: FxHashMap<(&str, &str), Vec<usize>> = FxHashMap::default();
    for (file, summary) in summaries.iter().enumerate() {
        for sighting in &summary.sightings[0] {
            earlier.entry((sighting.rule.id, &sighting.key)).or_default().push(file);
        }
    }
    let mut new: Vec<(usize, &Sighting)> = (summaries.iter().enumerate())
        .flat_map(|(file, summary)| {
            summary.sightings[1].iter().map(move |sighting| (file, sighting))
        })
        .collect();
    for (file, sighting) in new.iter().filter(|(_, sighting)| sighting.rule == &SECRET) {
        let text = change.files[*file].sources()[1];
        let body = text[sighting.span.end()..]
            .split("-----END")
            .next()
            .filter(|_| sighting.key.contains("PRIVATE KEY"));
        let place = out.place((
            *file,
            Span::new(sighting.span.start(), sighting.span.end() + body.map_or(0, str::len)),
        ));
        out.findings.secrets.push(place);
    }
    // What a file itself had is spent first, and then what moved from another.
    for is_own_only in [true, false] {
        new.retain(|(file, sighting)| {
            let Some(files) = earlier.get_mut(&(sighting.rule.id, sighting.key.as_str())) else {
                return true;
            };
            let at = if is_own_only {
                files.binary_search(file).ok()
            } else {
                files.len().checked_sub(1)
            };
            at.map(|at| files.remove(at)).is_none()
        });
    }
    for (file, Sighting { rule, severity, span, message, .. }) in new {
        let [_, text] = change.files[file].sources();
        let line = gatewright_source::text::line_around(text, span.start(), 120).trimmed(text);
        let place = out.place((file, *span));
        let finding = out.report(rule, None, Some((file, line.join(*span))), message.clone());
        if *rule == &SECRET && *severity == Severity::Medium {
            finding.detail("after", line.join(*span).of(text).replace(span.of(text), "…"));
        }
        finding.severity(*severity).place = place;
        // A fingerprint must not lead back to a secret, and like suppressions in a file are one finding.
        finding.cause = (*rule != &SECRET).then(|| message.clone());
    }
    special_cases::judge(change, summaries, out);
}
