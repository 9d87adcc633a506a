//! The seven JSON artifacts. An agent's answer has the same fields, less the `readOnly` ones, and
//! doc comments on fields are what the agent reads in the schema.
//!
//! A missing field reads as empty, so that the other gates still run; the schema reports it.

mod absence;
mod approval;
mod architecture;
mod challenge;
mod feature;
mod purpose;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::absence::*;
pub use self::approval::*;
pub use self::architecture::*;
pub use self::challenge::*;
pub use self::feature::*;
pub use self::purpose::*;
pub(crate) use gatewright_workflow::spelling;

pub const GENERATOR: &str = "gatewright";
pub const VERSION: u32 = 1;

/// In the order in which they are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Purpose,
    Absences,
    Architecture,
    Acceptance,
    Challenge,
    Decisions,
    Approval,
}

pub const BUILD_ORDER: &str = "PREFLIGHT_BUILD_ORDER.md";

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Purpose,
        Self::Absences,
        Self::Architecture,
        Self::Acceptance,
        Self::Challenge,
        Self::Decisions,
        Self::Approval,
    ];
    /// The files that a team may commit as its record.
    pub const AUDIT_COPY: [Self; 3] = [Self::Acceptance, Self::Decisions, Self::Approval];

    fn stem(self) -> &'static str {
        match self {
            Self::Purpose => "PURPOSE",
            Self::Absences => "ABSENCE_MAP",
            Self::Architecture => "ARCHITECTURE",
            Self::Acceptance => "ACCEPTANCE",
            Self::Challenge => "CHALLENGE",
            Self::Decisions => "DECISIONS",
            Self::Approval => "APPROVAL",
        }
    }

    pub fn json(self) -> String {
        format!("PREFLIGHT_{}.json", self.stem())
    }

    pub fn markdown(self) -> String {
        format!("PREFLIGHT_{}.md", self.stem())
    }

    pub fn phase(self) -> Phase {
        match self {
            Self::Purpose => Phase::PurposeExtraction,
            Self::Absences => Phase::AbsenceMapping,
            Self::Architecture | Self::Acceptance => Phase::MinimalInevitableArchitecture,
            Self::Challenge | Self::Decisions => Phase::SkepticalChallenge,
            Self::Approval => Phase::ApprovalSynthesis,
        }
    }
}

/// All fifteen names, the approval's JSON last.
pub fn file_names() -> impl Iterator<Item = String> {
    let pairs = Kind::ALL.into_iter().flat_map(|kind| [kind.markdown(), kind.json()]);
    std::iter::once(BUILD_ORDER.to_owned()).chain(pairs)
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    PurposeExtraction,
    AbsenceMapping,
    MinimalInevitableArchitecture,
    SkepticalChallenge,
    ApprovalSynthesis,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct Meta {
    pub phase_name: Phase,
    #[schemars(regex(pattern = "^[a-z0-9]([a-z0-9-]{0,62}[a-z0-9])?(-[0-9]{8}T[0-9]{6}Z?)?$"))]
    pub project_slug: String,
    #[schemars(regex(pattern = "^[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt ][0-9]{2}:[0-9]{2}"))]
    pub timestamp_utc: String,
    #[serde(default)]
    pub generator: String,
    #[serde(default)]
    pub format_version: u32,
    /// The digest of the frozen purpose that this phase was built on.
    #[serde(default)]
    pub purpose_digest: String,
}

/// Any one of the seven artifacts; its file's name says which.
#[derive(JsonSchema)]
#[serde(untagged)]
pub enum Artifacts {
    Purpose(Box<Purpose>),
    AbsenceMap(Box<AbsenceMap>),
    Architecture(Box<Architecture>),
    Acceptance(Box<Acceptance>),
    Challenge(Box<Challenge>),
    Decisions(Box<Decisions>),
    Approval(Box<Approval>),
}
