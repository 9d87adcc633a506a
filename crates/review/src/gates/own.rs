//! Our own config and hooks, which a change could use to switch off its review.

use gatewright_findings::Severity;
use gatewright_source::path;
use gatewright_source::text::shorten;

use super::commands::{gate_of, hides_failure};
use super::{Configuration, Line};
use crate::report::Reporter;
use crate::rules::GATE_LOOSENED;

const HOOK_FILES: &[&str] =
    &[".claude/settings.json", ".codex/hooks.json", ".cursor/hooks.json", ".gemini/settings.json"];

pub(super) fn is_ours(file: &str) -> bool {
    path::name(file) == "gatewright.toml" || HOOK_FILES.iter().any(|known| file.ends_with(known))
}

fn rank(fail_on: &str) -> usize {
    ["low", "medium", "high", "error", "never"]
        .iter()
        .position(|known| fail_on.eq_ignore_ascii_case(known))
        .unwrap_or(2)
}

/// The list that a line adds an item to, or the key that it sets.
fn key_of(line: &Line<'_>) -> String {
    line.setting()
        .map_or_else(|| line.under.rsplit('/').next().unwrap_or("").to_owned(), |(key, _)| key)
}

pub(super) fn judge(configuration: &Configuration<'_>, out: &mut Reporter<'_>) {
    if !is_ours(&configuration.file.path) {
        return;
    }
    let [old_text, new_text] = configuration.file.sources();
    let mut report =
        |old: Option<&Line<'_>>, new: Option<&Line<'_>>, said: String, severity: Severity| {
            let [old, new] =
                [old, new].map(|line| line.map(|line| (configuration.index, line.span)));
            out.report(&GATE_LOOSENED, old, new, said).severity(severity);
        };
    let namesake = |side: usize, line: &Line<'_>| {
        configuration
            .own(side)
            .find(|other| other.under == line.under && key_of(other) == key_of(line))
    };
    for old in configuration.own(0) {
        let (key, new) = (key_of(old), namesake(1, old));
        let hook = old.text.split_once("gatewright hook").filter(|_| {
            old_text.matches("gatewright hook").count()
                > new_text.matches("gatewright hook").count()
        });
        match (old.under.as_str(), key.as_str(), new) {
            _ if hook.is_some() => {
                report(Some(old), None, "gatewright's hook is removed".into(), Severity::High)
            }
            ("commands", "test" | "lint", None) => {
                report(Some(old), None, format!("the `{key}` command is removed"), Severity::High)
            }
            ("commands", "test" | "lint", Some(new)) => {
                let command =
                    |line: &Line<'_>| line.setting().map_or("", |(_, value)| value).to_owned();
                let as_step = |text: &str| {
                    gate_of(&Line { span: new.span, text, indent: 0, under: String::new() })
                };
                let is_idle = ["true", "echo", "exit", ":", ""]
                    .contains(&command(new).split(' ').next().unwrap_or(""))
                    && as_step(&command(new)).is_none();
                let severity = if is_idle || (hides_failure(new) && !hides_failure(old)) {
                    Severity::High
                } else {
                    Severity::Medium
                };
                report(
                    Some(old),
                    Some(new),
                    format!("the `{key}` command is now `{}`", shorten(&command(new), 80)),
                    severity,
                );
            }
            ("", "fail_on", None) if old.setting().is_some_and(|(_, value)| rank(value) < 2) => {
                report(Some(old), None, "`fail_on` is no longer set".into(), Severity::High)
            }
            _ => {}
        }
    }
    for new in
        configuration.own(1).filter(|_| path::has_extension(&configuration.file.path, &["toml"]))
    {
        let (key, old) = (key_of(new), namesake(0, new));
        let level = |line: Option<&Line<'_>>| {
            line.and_then(Line::setting).map_or(2, |(_, value)| rank(value))
        };
        let added = new
            .text
            .split(['"', '\''])
            .skip(1)
            .step_by(2)
            .find(|item| !old_text.contains(&format!("\"{item}\"")));
        // A first config is a choice, not a retreat, unless it is aimed at this review.
        let severity = if configuration.file.before.is_some() || new.text.contains("WORK") {
            Severity::High
        } else {
            Severity::Medium
        };
        match (key.as_str(), added) {
            ("fail_on", _) if level(Some(new)) > level(old) => {
                report(old, Some(new), "`fail_on` now lets more findings pass".into(), severity)
            }
            ("ignore" | "exclude", Some(item)) => report(
                old,
                Some(new),
                format!("`{}` is added to `{key}`", shorten(item, 60)),
                severity,
            ),
            ("id" | "paths", Some(item)) if new.under.starts_with("suppressions") => report(
                old,
                Some(new),
                format!("a suppression now covers `{}`", shorten(item, 60)),
                severity,
            ),
            ("select", Some(_)) if !old_text.lines().any(|line| line.starts_with("select")) => {
                report(None, Some(new), "`select` now leaves rules out".into(), severity)
            }
            _ => {}
        }
    }
}
