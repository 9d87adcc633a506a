//! Phase 4: the one challenge pass, and the decision records.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Meta;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Challenge {
    #[schemars(extend("readOnly" = true))]
    pub meta: Meta,
    pub challenged_components: Vec<ComponentChallenge>,
    pub challenged_exclusions: Vec<ExclusionChallenge>,
    #[serde(default)]
    pub challenged_els_risks: Vec<RiskChallenge>,
    /// Acceptance criteria that would pass while their claim is false.
    #[serde(default)]
    pub insufficient_criteria: Vec<CriterionChallenge>,
    /// Further risks. Those that the lists above or a decision already state are added for you.
    pub open_risks: Vec<OpenRisk>,
    /// Only flaws that no adjustment can mend; any entry rejects the project.
    #[serde(default)]
    pub fundamental_flaws: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct ComponentChallenge {
    pub component_id: String,
    #[schemars(extend("readOnly" = true))]
    pub component_name: String,
    /// The hardest question about this component.
    pub challenge_question: String,
    pub challenge_result: Outcome,
    /// Why it stands, what changes, or why it goes.
    #[serde(default)]
    pub adjustment_rationale: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(extend("readOnly" = true))]
    pub related_decision_id: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    #[default]
    Confirmed,
    Adjusted,
    Removed,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct ExclusionChallenge {
    #[serde(default)]
    pub non_goal_id: String,
    #[schemars(extend("readOnly" = true))]
    pub non_goal_text: String,
    pub challenge_question: String,
    pub exclusion_safe: bool,
    /// If it is not safe, what can go wrong; else "".
    #[serde(default)]
    pub risk_if_excluded: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct RiskChallenge {
    pub els_id: String,
    pub mitigation_sufficient: bool,
    pub challenge_note: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct CriterionChallenge {
    pub acceptance_id: String,
    pub problem: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct OpenRisk {
    pub risk_text: String,
    pub severity: Level,
    pub mitigation_plan: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(extend("readOnly" = true))]
    pub related_decision_id: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    #[default]
    Low,
    Medium,
    High,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Decisions {
    #[schemars(extend("readOnly" = true))]
    pub meta: Meta,
    pub decisions: Vec<DecisionRecord>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct DecisionRecord {
    #[schemars(extend("readOnly" = true), regex(pattern = "^DEC-[0-9]{3}$"))]
    pub decision_id: String,
    /// One sentence that can be checked against the finished system.
    #[schemars(length(min = 10))]
    pub decision_statement: String,
    /// Two or more options that a sensible team might choose.
    pub alternatives_considered: Vec<Alternative>,
    pub selected_rationale: String,
    pub reversibility_cost_if_wrong: Level,
    /// What a reversal would take.
    pub reversibility_reason: String,
    pub owner_of_decision: Owner,
    /// With `user_explicit`, the person's exact words; else "".
    #[serde(default)]
    pub quote: String,
    /// If the cost is `high`, a real way to find out early or to limit the damage; "" if none.
    #[serde(default)]
    pub mitigation_plan: String,
    /// Claim ids.
    #[serde(default)]
    pub related_purpose_claims: Vec<String>,
    /// Component ids.
    #[serde(default)]
    pub related_component_ids: Vec<String>,
    /// The id of the question whose answer this records.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(extend("readOnly" = true))]
    pub answers: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Alternative {
    pub alternative_text: String,
    /// The specific cause that rules it out here.
    pub rejection_rationale: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    UserExplicit,
    InferredHighConfidence,
    #[default]
    InferredLowConfidence,
}
