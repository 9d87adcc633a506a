//! Quality profiles: quantities, their refinement against the architecture, and the `PROFILE-` rules.
//!
//! Internal to gatewright. The promised interface is the binary, its JSON and its files.

mod characteristic;
mod checks;
mod direction;
mod document;
mod draft;
mod drivers;
mod load;
mod manifest;
mod mechanism;
mod overrides;
mod proposals;
mod quantity;
mod refine;
mod refined;
mod replay;
pub mod report;
mod rules;
mod sources;
mod splice;
pub mod workflow;
mod yaml;

pub use characteristic::Characteristic;
pub use direction::Direction;
pub use load::Profiles;
pub use proposals::Proposals;
pub use refine::rehearse;
pub use rules::RULES;
pub use rules::answers::RULES as ANSWER_RULES;
pub use sources::{Layout, ONE_FILE_STARTER, STARTER, Sources, is_yaml, refinement_of};

/// The name that the contract and the manifest give to this step.
pub const SKILL: &str = "refine-quality-profile";
