//! Rules are named by id or by the start of one, in any letter case.

use gatewright_source::similarity::closest;
use rustc_hash::FxHashSet;

use crate::Rule;

pub fn matches(selector: &str, id: &str) -> bool {
    let selector = selector.trim_end_matches('*');
    id.get(..selector.len()).is_some_and(|start| start.eq_ignore_ascii_case(selector))
}

/// Refuses a selector that names no rule, with a suggestion.
pub fn validate(selector: &str, rules: &[&'static Rule]) -> Result<(), String> {
    if !selector.is_empty() && rules.iter().any(|rule| matches(selector, rule.id)) {
        return Ok(());
    }
    let wanted = selector.to_uppercase();
    let ids = || rules.iter().map(|rule| rule.id);
    let near = closest(selector, ids())
        .or_else(|| ids().find(|id| wanted.len() > 3 && id.contains(&wanted)));
    let suggestion = near.map(|id| format!("; did you mean `{id}`?")).unwrap_or_default();
    Err(format!("no rule matches `{selector}`{suggestion}"))
}

#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Empty selects every rule.
    pub select: Vec<String>,
    pub ignore: Vec<String>,
}

impl Selection {
    /// The longer match wins, so `--ignore SEC --select SEC-LITERAL-SECRET` keeps that one rule.
    pub fn includes(&self, rule: &Rule) -> bool {
        let longest = |selectors: &[String]| {
            selectors.iter().filter(|selector| matches(selector, rule.id)).map(String::len).max()
        };
        let selected = if self.select.is_empty() { Some(0) } else { longest(&self.select) };
        selected > longest(&self.ignore)
    }
}

/// The rules that run. The selection is applied to the findings too, so more may run than is shown.
pub struct Active(Option<FxHashSet<&'static str>>);

impl Active {
    pub const ALL: Self = Self(None);

    /// The wanted ones among `rules`, and those that always run.
    pub fn new(rules: &[&'static Rule], is_wanted: impl Fn(&Rule) -> bool) -> Self {
        let needed = rules
            .iter()
            .filter(|rule| rule.always_runs || rule.has_no_override() || is_wanted(rule));
        Self(Some(needed.map(|rule| rule.id).collect()))
    }

    pub fn has(&self, rule: &Rule) -> bool {
        self.0.as_ref().is_none_or(|ids| ids.contains(rule.id))
    }

    /// The checks whose rules run.
    pub fn among<C: Copy>(&self, checks: &[(&Rule, C)]) -> Vec<C> {
        checks.iter().filter(|(rule, _)| self.has(rule)).map(|(_, check)| *check).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    crate::rules! {
        scope: Local;
        BASE = "T-BASE", Low, "", explanation: "", help: "";
        NEEDED = "T-NEEDED", Low, "", explanation: "", help: "", always_runs: true;
        FIRM = "T-FIRM", Low, "", explanation: "", help: "", silenced_by: Nothing;
    }

    #[test]
    fn only_wanted_and_needed_rules_run() {
        let checks = [(&BASE, "base"), (&NEEDED, "needed"), (&FIRM, "firm")];
        let running = |wanted: &str| Active::new(RULES, |rule| rule.id == wanted).among(&checks);
        assert_eq!(running(""), ["needed", "firm"]);
        assert_eq!(running("T-BASE"), ["base", "needed", "firm"]);
    }
}
