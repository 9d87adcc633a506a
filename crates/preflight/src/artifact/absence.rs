//! Phase 2: what the description leaves out, and what is expensive to learn late.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Completeness, Meta};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct AbsenceMap {
    #[schemars(extend("readOnly" = true))]
    pub meta: Meta,
    pub absences: Vec<Absence>,
    /// The ids of the claims that you checked and found to lack nothing.
    #[serde(default)]
    pub claims_without_gaps: Vec<String>,
    pub known_unknowns: Vec<KnownUnknown>,
    pub els_risks: Vec<Risk>,
    /// Each of the six categories, once.
    pub els_categories_addressed: Vec<CategoryEntry>,
    #[schemars(extend("readOnly" = true))]
    pub status: Completeness,
    #[serde(default)]
    #[schemars(extend("readOnly" = true))]
    pub required_missing_inputs: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Absence {
    #[schemars(extend("readOnly" = true), regex(pattern = "^AB-[0-9]{3}$"))]
    pub absence_id: String,
    /// What is missing.
    pub description: String,
    /// Claim ids.
    pub related_purpose_claims: Vec<String>,
    pub classification: Classification,
    pub consequence_if_unresolved: String,
    /// If `derivable`, the answer that you derive; else "".
    #[serde(default)]
    pub derived_answer: String,
    /// If `askable` or `blocking`, the question in the person's own terms; else "".
    #[serde(default)]
    pub question: String,
    /// Whether an answer could change a claim, a constraint or who the product is for.
    #[serde(default)]
    pub affects_purpose: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Classification {
    Derivable,
    Askable,
    #[default]
    Deferrable,
    Blocking,
}

impl Absence {
    pub fn needs_the_person(&self) -> bool {
        matches!(self.classification, Classification::Askable | Classification::Blocking)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct KnownUnknown {
    pub unknown_text: String,
    pub impact_if_materialized: String,
    pub mitigation_plan: String,
    #[serde(alias = "decision_id")]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(extend("readOnly" = true))]
    pub related_decision_id: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Risk {
    #[schemars(extend("readOnly" = true), regex(pattern = "^ELS-[0-9]{3}$"))]
    pub els_id: String,
    pub category: Category,
    pub risk: String,
    /// The concrete cost: rework, a fine, a breach.
    pub why_late_discovery_is_expensive: String,
    /// What to do about it.
    #[serde(default)]
    pub mitigation: String,
    pub earliest_cheap_mitigation_stage: Stage,
    /// True if a real risk is left after the mitigation.
    pub residual_open_risk: bool,
    /// The format wants six entries, so a category that does not apply gets one with its proof.
    #[serde(default)]
    #[schemars(extend("readOnly" = true))]
    pub not_applicable: bool,
}

impl Risk {
    /// It is marked so, or its mitigation says that there is none.
    pub(crate) fn is_left_open(&self) -> bool {
        let has_mitigation = !self.not_applicable && !self.mitigation.is_empty();
        self.residual_open_risk || (has_mitigation && crate::wording::is_no_plan(&self.mitigation))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    #[default]
    Preflight,
    WorkspaceGen,
    Execution,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    #[default]
    SecurityAbuseAndThreats,
    PrivacyAndDataGovernance,
    PaymentsAndMoneyMovement,
    OperationalReliability,
    AccessibilityAndInclusiveDesign,
    LegalAndPolicyConstraints,
}

impl Category {
    pub const ALL: [Self; 6] = [
        Self::SecurityAbuseAndThreats,
        Self::PrivacyAndDataGovernance,
        Self::PaymentsAndMoneyMovement,
        Self::OperationalReliability,
        Self::AccessibilityAndInclusiveDesign,
        Self::LegalAndPolicyConstraints,
    ];

    /// Only a person can accept an open risk of this kind.
    pub fn is_gated(self) -> bool {
        matches!(self, Self::PrivacyAndDataGovernance | Self::PaymentsAndMoneyMovement)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct CategoryEntry {
    pub category: Category,
    pub status: CategoryStatus,
    /// With `not_applicable`, the fact about this project that proves it; else "".
    #[serde(default)]
    pub not_applicable_proof: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CategoryStatus {
    #[default]
    Analyzed,
    NotApplicable,
}
