//! What every gate shares: rules, findings, fixes, suppressions and baselines.
//!
//! Internal to gatewright. The promised interface is the binary, its JSON and its files.

pub mod baseline;
mod finding;
pub mod fix;
pub mod group;
pub mod mask;
pub mod reported;
mod rule;
pub mod selection;
pub mod suppression;

pub use finding::{ALSO_HERE, Finding, Findings, Place, Pointer, Related, merge_causes};
pub use fix::{Edit, Fix, Safety};
pub use group::Group;
pub use rule::{Confidence, ExampleFile, Rule, Scope, Severity, Silencer, Topic, example_files};
pub use selection::Active;
