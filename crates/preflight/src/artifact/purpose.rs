//! Phase 1: what the project is for.

use gatewright_prose::quote::Quotable;
use gatewright_workflow::{Channel, digest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Feature, Meta};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Purpose {
    #[schemars(extend("readOnly" = true))]
    pub meta: Meta,
    pub purpose_claims: Vec<Claim>,
    pub assumptions: Vec<Assumption>,
    /// What the description itself rules out.
    pub exclusions: Vec<Exclusion>,
    /// What the description implies but does not confirm.
    #[serde(default)]
    pub provisional_scope: Vec<String>,
    /// The commercial reality invariants.
    pub cri: Cri,
    /// Demands of the description that pull against each other.
    #[serde(default)]
    pub contradictions: Vec<Contradiction>,
    /// Questions for the person. Only when no claim or no class of user can be found; else empty.
    #[serde(default)]
    pub required_missing_inputs: Vec<String>,
    /// Each frozen thing that this answer drops or changes. Empty when nothing is frozen.
    #[serde(default)]
    pub changes: Vec<Change>,
    #[schemars(extend("readOnly" = true))]
    pub status: Completeness,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(extend("readOnly" = true))]
    pub project_description: String,
    #[serde(default)]
    #[schemars(extend("readOnly" = true))]
    pub person_answers: Vec<PersonAnswer>,
    /// Only in the preflight of a feature.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("readOnly" = true))]
    pub feature: Option<Feature>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Claim {
    #[schemars(extend("readOnly" = true), regex(pattern = "^PC-[0-9]{3}$"))]
    pub claim_id: String,
    /// One outcome that a test could show to be false.
    #[schemars(length(min = 10))]
    pub claim_text: String,
    pub falsifiable: bool,
    /// The person's exact words that this claim rests on.
    #[serde(default)]
    pub quote: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Assumption {
    pub assumption_text: String,
    pub source: AssumptionSource,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AssumptionSource {
    Stated,
    #[default]
    Inferred,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Exclusion {
    pub exclusion_text: String,
    pub justification: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Cri {
    /// Who, specifically.
    pub target_customer_or_user_class: String,
    /// One sentence.
    #[schemars(length(min = 10))]
    pub primary_user_job_to_be_done: String,
    /// What measurably improves if this succeeds.
    #[schemars(length(min = 10))]
    pub business_outcome_hypothesis: String,
    /// Whether the product itself is meant to earn money.
    #[serde(default = "assumed_for_profit")]
    pub for_profit: bool,
    pub monetization_model: Monetization,
    /// The person's exact words on how it earns, or "".
    #[serde(default)]
    pub monetization_quote: String,
    pub must_have_constraints: Vec<Constraint>,
    pub kill_switch_triggers: Vec<KillSwitch>,
}

// Other tools have no such flag, and write `unknown` only for what is meant to earn.
fn assumed_for_profit() -> bool {
    true
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Monetization {
    #[default]
    None,
    Subscription,
    Usage,
    TransactionFee,
    Ads,
    EnterpriseContract,
    Other,
    Unknown,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Constraint {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(extend("readOnly" = true))]
    pub constraint_id: String,
    pub constraint_text: String,
    pub source: ConstraintSource,
    /// With `user_stated`, the person's exact words; else "".
    #[serde(default)]
    pub quote: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConstraintSource {
    UserStated,
    #[default]
    Unknown,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct KillSwitch {
    pub trigger_text: String,
    /// A condition that is plainly true or false.
    pub binary_condition: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Contradiction {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(extend("readOnly" = true))]
    pub contradiction_id: String,
    /// The person's exact words for one demand.
    pub first_quote: String,
    /// The person's exact words for the other.
    pub second_quote: String,
    pub explanation: String,
    /// How one product can meet both, or "" if none can.
    #[serde(default)]
    pub reconciliation: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Change {
    /// A claim's or constraint's id, `target_customer_or_user_class` or `monetization_model`.
    pub changed: String,
    /// The exact words, in one of the person's answers, that call for it.
    pub quote: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Completeness {
    #[default]
    Complete,
    InsufficientInformation,
}

/// A reply that was given at the terminal or with `decide`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct PersonAnswer {
    pub id: String,
    pub question: String,
    pub choice: String,
    #[serde(default)]
    pub detail: String,
    pub via: Channel,
    /// The mitigation or the explanation that the person was shown.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub shown: String,
}

impl Purpose {
    /// Covers what later phases may trust.
    pub fn digest(&self) -> String {
        let claims: Vec<_> =
            self.purpose_claims.iter().map(|claim| [&claim.claim_id, &claim.claim_text]).collect();
        let frozen = (claims, &self.cri.target_customer_or_user_class, self.cri.monetization_model);
        digest(&serde_json::json!(frozen).to_string())
    }

    /// Whether the way to earn is the one that the project's approved preflight settled.
    pub(crate) fn inherits_earning(&self) -> bool {
        let product = self.feature.as_ref().and_then(|feature| feature.extends.as_ref());
        product.is_some_and(|product| product.monetization_model == self.cri.monetization_model)
    }

    /// The way in which what is being built earns. A feature earns only if its own description says so.
    pub(crate) fn own_earning(&self) -> Monetization {
        let is_described =
            || Quotable::new(&self.project_description).holds(&self.cri.monetization_quote);
        if self.feature.is_none() || is_described() {
            self.cri.monetization_model
        } else {
            Monetization::None
        }
    }

    pub fn unreconciled(&self) -> impl Iterator<Item = &Contradiction> {
        self.contradictions.iter().filter(|clash| {
            gatewright_prose::nothing::gives_none(
                &clash.reconciliation,
                "reconcile resolve resolution",
            )
        })
    }

    /// What the person last chose for an item, if they were shown what it says now.
    pub fn choice_on(&self, id: &str, shown: &str) -> Option<&str> {
        let last = self.person_answers.iter().rfind(|answer| answer.id == id)?;
        (last.shown == shown).then_some(&last.choice)
    }

    /// What the person last chose for the item with this id.
    pub fn choice_for(&self, id: &str) -> Option<&str> {
        self.person_answers
            .iter()
            .rfind(|answer| answer.id == id)
            .map(|answer| answer.choice.as_str())
    }
}
