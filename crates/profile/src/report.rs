//! What a refinement comes to, for people and programs.

use gatewright_source::Error;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::checks::Conflict;
pub use crate::drivers::{Driver, Kind, NotJudged};
pub use crate::yaml::Origin;
use crate::{Characteristic, Direction};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Contract {
    Success(Box<Success>),
    Failure(Failure),
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Success {
    pub outputs: Outputs,
    pub deltas: Vec<Delta>,
    pub conflicts: Vec<OpenConflict>,
    pub notes: Vec<String>,
    /// What was read in the refined targets.
    pub quantities: Vec<Read>,
    pub not_judged: Vec<NotJudged>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Outputs {
    pub refined_qp_path: String,
    pub decision_manifest_path: String,
    pub delta_count: usize,
    pub tightenings: usize,
    pub loosenings: usize,
    pub clarifications: usize,
    pub halted_slots: Vec<HaltedSlot>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct HaltedSlot {
    pub characteristic: Characteristic,
    pub reason: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Delta {
    pub id: String,
    pub decision_id: String,
    pub characteristic: Characteristic,
    pub field: String,
    pub before: String,
    pub after: String,
    /// The clause that changed, alone.
    pub clause_before: String,
    pub clause_after: String,
    pub direction: Direction,
    pub tier: Tier,
    pub driver: Driver,
    pub rationale: String,
    pub alternatives_considered: Vec<Alternative>,
    #[serde(flatten)]
    pub response: Response,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    High,
    Mid,
    Low,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Alternative {
    pub option: String,
    pub why_rejected: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Response {
    pub user_response: Reply,
    pub user_response_detail: Option<String>,
    /// Covers what the decision rests on. A rerun keeps the response while this is the same.
    pub inputs_digest: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Reply {
    Pending,
    Accept,
    Override,
    Orbit,
}

impl Reply {
    pub fn name(self) -> &'static str {
        ["pending", "accept", "override", "orbit"][self as usize]
    }

    pub(crate) fn parse(name: &str) -> Option<Self> {
        [Self::Pending, Self::Accept, Self::Override, Self::Orbit]
            .into_iter()
            .find(|known| known.name().eq_ignore_ascii_case(name))
    }

    pub fn is_settled(self) -> bool {
        matches!(self, Self::Accept | Self::Override)
    }
}

impl Delta {
    /// Whether the profile cannot be used until the person has settled this.
    pub fn halts(&self) -> bool {
        let needs_a_word = self.direction == Direction::Loosened || self.tier == Tier::Low;
        self.response.user_response == Reply::Orbit
            || (needs_a_word && !self.response.user_response.is_settled())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct OpenConflict {
    #[serde(flatten)]
    pub conflict: Conflict,
    #[serde(flatten)]
    pub response: Response,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Read {
    pub characteristic: Characteristic,
    pub text: String,
    pub metric: String,
    pub scope: Vec<String>,
    /// `>=` or `<=`.
    pub bound: String,
    pub value: f64,
    pub unit: String,
    pub load: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub what_failed: Mode,
    pub details: String,
    /// An input is there and cannot be read, so the exit code is 2.
    pub is_malformed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    MissingInput,
    SecurityRatchetViolation,
    DeliveryMechanismNamed,
    DeltaWithoutDriver,
    ManifestIncomplete,
}

impl Failure {
    pub(crate) fn new(what_failed: Mode, details: impl Into<String>) -> Self {
        Self { what_failed, details: details.into(), is_malformed: false }
    }

    pub(crate) fn malformed(error: Error) -> Self {
        let hint = error.hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
        Self { is_malformed: true, ..Self::new(Mode::MissingInput, format!("{error}{hint}")) }
    }
}
