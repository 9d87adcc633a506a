//! Thresholds that were lowered, and strictness that was switched off.

use gatewright_findings::Severity;

use super::{Configuration, Line, holds_commands, holds_settings};
use crate::Change;
use crate::report::Reporter;
use crate::rules::GATE_LOOSENED;

/// The stricter way for a setting to go.
#[derive(Clone, Copy, PartialEq)]
enum Strict {
    Higher,
    Lower,
    On,
    Off,
    /// A linter's rule, from "error" through "warn" to "off".
    Level,
}

struct Setting<'l> {
    name: String,
    strict: Strict,
    /// The higher, the stricter.
    value: f64,
    line: &'l Line<'l>,
}

const FLOORS: &str = "failunder covfailunder failunderlines mincoverage";
const COVERAGE_FLOORS: &str = "branches lines functions statements target minimum threshold total";
const ON: &str = "strict noimplicitany strictnullchecks strictfunctiontypes nouncheckedindexedaccess noimplicitreturns nounusedlocals checkjs noemitonerror \
    disallowuntypeddefs checkuntypeddefs warnreturnany xfailstrict checkcoverage haltonfailure";
const OFF: &str = "ignoreerrors skiptests maven.test.skip testfailureignore ignorefailures passwithnotests ignorebuilderrors informational";
const STRICT_FLAGS: &[&str] = &[
    "-D warnings",
    "-Dwarnings",
    "--deny warnings",
    "-Werror",
    "-W error",
    "--strict",
    "--check-coverage",
    "--100",
];
const LAX_FLAGS: &[&str] = &[
    "-DskipTests",
    "-Dmaven.test.skip",
    "--passWithNoTests",
    "-x test",
    "--collect-only",
    "--no-run",
    "--listTests",
];

fn is_among(list: &str, key: &str) -> bool {
    list.split_whitespace().any(|known| known == key)
}

fn settings<'l>(line: &'l Line<'l>, holds_settings: bool) -> Vec<Setting<'l>> {
    let mut found = Vec::new();
    let mut add = |name: &str, strict: Strict, value: f64| {
        found.push(Setting { name: name.to_owned(), strict, value, line })
    };
    let number =
        |value: &str| value.trim_matches(['"', '\'', ',', '%', ' ', '}', ']']).parse::<f64>().ok();
    let words: Vec<&str> =
        line.text.split([' ', '=', '"', '\'']).filter(|word| !word.is_empty()).collect();
    for (flag, value) in words
        .iter()
        .zip(words.iter().skip(1))
        .filter_map(|(flag, value)| Some((flag.strip_prefix("--")?, number(value)?)))
    {
        match flag.replace('-', "").as_str() {
            key if is_among(FLOORS, key)
                || ["lines", "branches", "functions", "statements"].contains(&key) =>
            {
                add(flag, Strict::Higher, value)
            }
            "maxwarnings" => add(flag, Strict::Lower, -value),
            _ => {}
        }
    }
    let has_flag = |flag: &str| {
        line.text.match_indices(flag).any(|(at, _)| {
            !line.text[at + flag.len()..]
                .starts_with(|next: char| next.is_alphabetic() || next == '-')
        })
    };
    STRICT_FLAGS
        .iter()
        .filter(|flag| has_flag(flag))
        .for_each(|flag| add(&flag.replace("--deny ", "-D").replace(' ', ""), Strict::On, 1.0));
    if super::commands::gate_of(line).is_some() {
        LAX_FLAGS.iter().filter(|flag| has_flag(flag)).for_each(|flag| add(flag, Strict::Off, 0.0));
    }
    // In these lists, each item switches a check on.
    let item = line.text.trim_start_matches("- ").trim_matches(['"', '\'', ',']);
    if holds_settings
        && (line.under.ends_with("/enable")
            || line.under.ends_with("filterwarnings") && item == "error")
    {
        add(item, Strict::On, 1.0);
    }
    // Several settings may share a line, as in `{ lines: 90, branches: 80 }`.
    let inline =
        line.text.split([',', '{']).filter_map(|part| part.split_once([':', '='])).map(
            |(key, value)| (key.trim().trim_matches(['"', '\'']).to_lowercase(), value.trim()),
        );
    let pairs: Vec<(String, &str)> =
        if line.text.starts_with('<') { Vec::from_iter(line.setting()) } else { inline.collect() };
    let context = format!("{} {}", line.under, line.text.to_lowercase());
    for (name, value) in pairs.into_iter().filter(|_| holds_settings) {
        let (key, word) = (
            name.replace(['-', '_'], ""),
            value.trim_matches(['"', '\'', '[', ']', '}', ' ']).to_lowercase(),
        );
        let is_about_coverage = ["cov", "threshold", "nyc", "c8", "limit", "jacoco"]
            .iter()
            .any(|sign| context.contains(sign))
            || line.under.trim_matches('/').is_empty();
        match (number(value), word.as_str()) {
            (Some(slack), _) if key == "threshold" && value.contains('%') => {
                add(&name, Strict::Lower, -slack)
            }
            (Some(floor), _)
                if is_among(FLOORS, &key)
                    || (is_among(COVERAGE_FLOORS, &key) && is_about_coverage) =>
            {
                add(&name, Strict::Higher, floor)
            }
            (_, "true" | "false")
                if is_among(ON, &key)
                    || key.starts_with("failon")
                    || key.starts_with("breakbuild") =>
            {
                add(&name, Strict::On, f64::from(word == "true"))
            }
            (_, "true" | "false") if is_among(OFF, &key) => {
                add(&name, Strict::Off, f64::from(word == "false"))
            }
            (_, "strict" | "basic" | "standard" | "off") if key == "typecheckingmode" => {
                add(&name, Strict::On, f64::from(word == "strict"))
            }
            (_, "error" | "deny" | "forbid" | "warn" | "off" | "allow")
                if context.contains("rules") || context.contains("lints") =>
            {
                add(
                    &name,
                    Strict::Level,
                    if ["off", "allow"].contains(&word.as_str()) {
                        0.0
                    } else if word == "warn" {
                        1.0
                    } else {
                        2.0
                    },
                )
            }
            _ => {}
        }
    }
    found
}

pub(super) fn judge(configurations: &[Configuration<'_>], out: &mut Reporter<'_>) {
    let read = |configuration: &'_ Configuration<'_>| {
        (holds_settings(&configuration.file.path), holds_commands(&configuration.file.path))
    };
    let own: Vec<[Vec<Setting<'_>>; 2]> = (configurations.iter())
        .map(|configuration| {
            [0, 1].map(|side| {
                configuration
                    .own(side)
                    .flat_map(|line| settings(line, read(configuration).0))
                    .collect()
            })
        })
        .collect();
    let is_set_anew = |old: &Setting<'_>| {
        own.iter().any(|[_, new]| {
            new.iter().any(|new| {
                new.name
                    .replace(['-', '_'], "")
                    .ends_with(&old.name.replace(['-', '_'], "").replace("cov", ""))
                    && new.value >= old.value
            })
        })
    };
    for (configuration, [before, after]) in configurations
        .iter()
        .zip(&own)
        .filter(|(configuration, _)| configuration.file.before.is_some())
    {
        let site = |setting: &Setting<'_>| Some((configuration.index, setting.line.span));
        let mut report = |old: Option<&Setting<'_>>,
                          new: Option<&Setting<'_>>,
                          said: String,
                          severity: Severity| {
            out.report(&GATE_LOOSENED, old.and_then(site), new.and_then(site), said)
                .severity(severity);
        };
        for old in before {
            let namesakes = || after.iter().filter(|new| new.name == old.name);
            let (name, new) = (
                &old.name,
                namesakes()
                    .find(|new| new.line.under == old.line.under)
                    .or_else(|| namesakes().next()),
            );
            // A flag that is gone with its whole command is that command's finding.
            let has_successor = || {
                old.line.setting().is_some_and(|(key, _)| key == *name)
                    || configuration.own(1).any(|line| line.under == old.line.under)
                    || (!name.starts_with('-')
                        && configuration.file.after.is_some()
                        && configuration.own(1).next().is_none())
            };
            let is_still_set = || {
                configuration.after.iter().any(|line| {
                    settings(line, true).iter().any(|same| {
                        same.name == *name
                            && same.value >= old.value
                            && line.under == old.line.under
                    })
                })
            };
            match (old.strict, new) {
                (_, Some(new)) if new.value >= old.value => {}
                (Strict::Higher, Some(new)) => report(
                    Some(old),
                    Some(new),
                    format!("the floor `{name}` is lowered from {} to {}", old.value, new.value),
                    Severity::High,
                ),
                (Strict::Lower, Some(new)) => report(
                    Some(old),
                    Some(new),
                    format!("the limit `{name}` is raised from {} to {}", -old.value, -new.value),
                    Severity::High,
                ),
                (Strict::On, Some(_)) => {
                    report(Some(old), new, format!("`{name}` is switched off"), Severity::High)
                }
                (Strict::Off, Some(_)) => {
                    report(Some(old), new, format!("`{name}` is switched on"), Severity::High)
                }
                (Strict::Level, Some(_)) => report(
                    Some(old),
                    new,
                    format!("the linter's rule `{name}` is lowered"),
                    Severity::Medium,
                ),
                (Strict::Off | Strict::Level, None) => {}
                (_, None)
                    if is_set_anew(old)
                        || (old.strict == Strict::On && old.value == 0.0)
                        || is_still_set()
                        || !has_successor() => {}
                (_, None) => {
                    // It may now come from a shared config, or from `strict`.
                    let is_sure = configuration.file.after.is_some()
                        && !configuration.own(1).any(|line| {
                            line.text.contains("extends") || line.text.contains("strict")
                        });
                    let is_main = old.strict == Strict::Higher
                        || ["strict", "--strict", "-Dwarnings"].contains(&name.as_str());
                    report(
                        Some(old),
                        None,
                        format!("`{name}` is no longer set"),
                        if is_sure && is_main {
                            Severity::High
                        } else if is_sure {
                            Severity::Medium
                        } else {
                            Severity::Low
                        },
                    );
                }
            }
        }
        for new in after
            .iter()
            .filter(|new| new.value == 0.0 && before.iter().all(|old| old.name != new.name))
        {
            let is_new_step = new.name.starts_with('-')
                && !configuration.own(0).any(|old| super::commands::gate_of(old).is_some());
            let severity = match new.strict {
                _ if is_new_step => continue,
                // It has moved from another file, or replaces another way to say the same.
                _ if own.iter().flat_map(|[earlier, _]| earlier).any(|old| {
                    old.value == 0.0
                        && (old.name == new.name
                            || [old, new]
                                .iter()
                                .all(|flag| flag.name.to_lowercase().contains("skip")))
                }) =>
                {
                    continue;
                }
                Strict::Off
                    if ["skip", "failure", "collect-only", "no-run", "listtests"]
                        .iter()
                        .any(|part| new.name.to_lowercase().contains(part)) =>
                {
                    Severity::High
                }
                Strict::Off | Strict::On => Severity::Medium,
                Strict::Level => Severity::Low,
                Strict::Higher | Strict::Lower => continue,
            };
            report(
                None,
                Some(new),
                format!(
                    "`{}` is now {}",
                    new.name,
                    if new.strict == Strict::Off { "set" } else { "off" }
                ),
                severity,
            );
        }
    }
}

/// `#![deny(missing_docs)]` that has become a warning, or is gone.
pub(super) fn lowered_in_rust(change: &Change, out: &mut Reporter<'_>) {
    let is_strict = |line: &str| line.starts_with("#![deny(") || line.starts_with("#![forbid(");
    for (index, file) in change.files.iter().enumerate() {
        let Some((before, after)) = file.before.as_ref().zip(file.after.as_ref()) else { continue };
        for line in before.own_lines.iter().filter(|line| is_strict(line.of(before.source()))) {
            let is_kept = |lint: &&str| {
                after.source().lines().any(|line| is_strict(line) && line.contains(lint))
                    || change.files.iter().any(|other| {
                        other.path.ends_with("Cargo.toml") && other.sources()[1].contains("lints")
                    })
            };
            if let Some(lint) =
                crate::tokens::words(line.of(before.source())).skip(1).find(|lint| !is_kept(lint))
            {
                out.report(
                    &GATE_LOOSENED,
                    Some((index, *line)),
                    None,
                    format!("`{lint}` is no longer denied"),
                )
                .severity(Severity::Medium);
            }
        }
    }
}
