//! What a change to a skill lost, and the loop that refines one without loss.
//!
//! Internal to gatewright. The promised interface is the binary, its JSON and its files.

pub mod change;
pub mod content;
pub mod downstream;
pub mod lineage;
mod order;
pub mod purpose;
mod rewording;
mod routing;
pub mod rules;
mod samples;
mod sentence;
mod settings;
pub mod units;
mod vocabulary;
pub mod workflow;

pub use rewording::shares_by_chance;
pub use settings::Settings;
