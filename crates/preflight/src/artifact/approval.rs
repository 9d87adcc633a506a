//! Phase 5, which is computed.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Meta, OpenRisk};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Approval {
    pub meta: Meta,
    pub status: Status,
    pub allowed_next_step: NextStep,
    #[serde(default)]
    pub approval_basis: Vec<String>,
    #[serde(default)]
    pub rejection_reasons: Vec<String>,
    #[serde(default)]
    pub required_missing_inputs: Vec<String>,
    pub gates_verified: Gates,
    pub minimal_inevitable_set: Vec<String>,
    pub non_goals: Vec<String>,
    pub open_risks: Vec<OpenRisk>,
    /// Findings too small to stop anything.
    #[serde(default)]
    pub advice: Vec<String>,
    /// The slug of the approved preflight that this one reopened.
    #[serde(default)]
    pub reopens: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seal: Option<Seal>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Approved,
    Rejected,
    #[default]
    InsufficientInformation,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NextStep {
    WorkspaceGeneration,
    RerunPreflight,
    ProjectCancelled,
    #[default]
    UserInputRequired,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Gates {
    pub phase_1_cri_complete: bool,
    pub phase_1_monetization_gate: bool,
    pub phase_2_els_complete: bool,
    pub phase_2_els_payment_privacy_gate: bool,
    pub phase_3_acceptance_minimum_met: bool,
    pub phase_4_decision_gate: bool,
}

impl Gates {
    pub fn by_name(&self) -> [(&'static str, bool); 6] {
        [
            ("phase_1_cri_complete", self.phase_1_cri_complete),
            ("phase_1_monetization_gate", self.phase_1_monetization_gate),
            ("phase_2_els_complete", self.phase_2_els_complete),
            ("phase_2_els_payment_privacy_gate", self.phase_2_els_payment_privacy_gate),
            ("phase_3_acceptance_minimum_met", self.phase_3_acceptance_minimum_met),
            ("phase_4_decision_gate", self.phase_4_decision_gate),
        ]
    }
}

/// BLAKE3 of each file's text with LF line ends. The approval's own is taken with it left blank.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Seal {
    pub files: BTreeMap<String, String>,
}
