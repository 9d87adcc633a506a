//! Phase 3: the smallest architecture, and how to tell that it was built.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Meta;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Architecture {
    #[schemars(extend("readOnly" = true))]
    pub meta: Meta,
    pub minimal_inevitable_set: Vec<Component>,
    pub non_goals: Vec<NonGoal>,
    /// One entry for each `user_stated` constraint.
    #[serde(default)]
    pub constraint_coverage: Vec<Coverage>,
    /// The facts and derived answers that this architecture rests on.
    #[serde(default)]
    pub evidence_basis: Vec<String>,
    /// Only when no architecture can meet the claims within the constraints; else empty.
    #[serde(default)]
    pub rejection_reasons: Vec<String>,
    #[schemars(extend("readOnly" = true))]
    pub status: Feasibility,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Feasibility {
    #[default]
    Complete,
    Rejected,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Component {
    #[schemars(extend("readOnly" = true), regex(pattern = "^COMP-[0-9]{3}$"))]
    pub component_id: String,
    pub component_name: String,
    pub classification: Role,
    /// What it is responsible for, and why the claims cannot hold without it.
    pub justification: String,
    /// Claim ids.
    pub purpose_claims_served: Vec<String>,
    /// Which claims break, and how.
    pub impact_if_removed: String,
    /// The names of the components that must be built first.
    #[serde(default)]
    pub depends_on: Vec<String>,
    /// The ids of the ELS risks that it mitigates.
    #[serde(default)]
    pub addresses_risks: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    Core,
    Supporting,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct NonGoal {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(extend("readOnly" = true))]
    pub non_goal_id: String,
    pub non_goal_text: String,
    pub justification: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Coverage {
    pub constraint_id: String,
    /// False if this architecture does not meet it; the person is then asked.
    pub satisfied: bool,
    pub how: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Acceptance {
    #[schemars(extend("readOnly" = true))]
    pub meta: Meta,
    pub acceptance_criteria: Vec<Criterion>,
    /// What acceptance will not test.
    pub non_goals_for_acceptance: Vec<String>,
    #[schemars(extend("readOnly" = true))]
    pub purpose_claims_count: usize,
    #[schemars(extend("readOnly" = true))]
    pub computed_minimum: usize,
    #[schemars(extend("readOnly" = true))]
    pub minimum_criteria_count_formula: String,
}

pub const MINIMUM_FORMULA: &str = "max(5, ceil(purpose_claims_count * 2))";

pub fn minimum_criteria(claims: usize) -> usize {
    claims.saturating_mul(2).max(5)
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Criterion {
    #[schemars(extend("readOnly" = true), regex(pattern = "^AC-[0-9]{3}$"))]
    pub acceptance_id: String,
    #[schemars(length(min = 10))]
    pub criterion_text: String,
    pub verification_method: Method,
    /// The ids of the claims or constraints that it tests.
    pub purpose_claim_refs: Vec<String>,
    /// What is observed when it holds.
    pub pass_condition: String,
    /// What is observed when it does not.
    pub fail_condition: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    #[default]
    AutomatedTest,
    ManualBinaryCheck,
    ApiResponseValidation,
    UiStateVerification,
    DataIntegrityCheck,
    SecurityGateCheck,
    PerformanceThreshold,
}
