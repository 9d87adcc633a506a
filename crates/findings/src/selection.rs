//! Rules are named by id or by the start of one, in any letter case.

use gatewright_source::similarity::closest;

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
    pub fn includes(&self, id: &str) -> bool {
        let longest = |selectors: &[String]| {
            selectors.iter().filter(|selector| matches(selector, id)).map(String::len).max()
        };
        let selected = if self.select.is_empty() { Some(0) } else { longest(&self.select) };
        selected > longest(&self.ignore)
    }
}
