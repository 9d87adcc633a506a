//! The nine characteristics of ISO 25010.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Characteristic {
    FunctionalSuitability,
    PerformanceEfficiency,
    Compatibility,
    InteractionCapability,
    Reliability,
    Security,
    Maintainability,
    Flexibility,
    Safety,
}

/// Each one's own name comes first, then those of the 2011 edition and of everyday use.
const NAMES: [(Characteristic, &[&str]); 9] = [
    (Characteristic::FunctionalSuitability, &["functional_suitability", "functionality"]),
    (Characteristic::PerformanceEfficiency, &["performance_efficiency", "performance"]),
    (Characteristic::Compatibility, &["compatibility"]),
    (
        Characteristic::InteractionCapability,
        &["interaction_capability", "usability", "accessibility"],
    ),
    (Characteristic::Reliability, &["reliability", "availability"]),
    (Characteristic::Security, &["security"]),
    (Characteristic::Maintainability, &["maintainability"]),
    (Characteristic::Flexibility, &["flexibility", "portability"]),
    (Characteristic::Safety, &["safety"]),
];

/// A name as a key: lower case, with `_` between words.
pub(crate) fn as_key(name: &str) -> String {
    name.trim().to_lowercase().replace(['-', ' '], "_")
}

impl Characteristic {
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1[0]
    }

    pub(crate) fn parse(name: &str) -> Option<Self> {
        let key = as_key(name);
        NAMES
            .iter()
            .find(|(_, names)| names.contains(&key.as_str()))
            .map(|(characteristic, _)| *characteristic)
    }

    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().map(|(_, names)| names[0])
    }
}
