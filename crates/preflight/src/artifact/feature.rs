//! What the preflight of a feature takes from the project that it changes.

use gatewright_prose::quote::Quotable;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Monetization;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Feature {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extends: Option<Product>,
    /// Each quote was found in its file when the answer that gave it was accepted.
    pub project_facts: Vec<Fact>,
}

/// What the project's own approved preflight has settled.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Product {
    pub slug: String,
    pub target_customer_or_user_class: String,
    pub for_profit: bool,
    pub monetization_model: Monetization,
    pub claims: Vec<String>,
    pub constraints: Vec<String>,
    pub non_goals: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Fact {
    /// What is already true of the project.
    pub statement: String,
    /// The file that shows it, from the project's top.
    pub file: String,
    /// One unbroken run of that file's text.
    pub quote: String,
}

impl Feature {
    /// The fact whose quote is, or holds, this one.
    pub(crate) fn fact_for(&self, quote: &str) -> Option<&Fact> {
        let holds = |fact: &&Fact| fact.quote == quote || Quotable::new(&fact.quote).holds(quote);
        self.project_facts.iter().find(holds)
    }
}
