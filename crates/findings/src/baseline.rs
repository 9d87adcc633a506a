//! A stored list of findings that are known and do not fail a run.

use gatewright_source::Error;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Severity;
use crate::reported::Reported;

const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Baseline {
    /// The version of this format.
    pub schema: u32,
    pub findings: Vec<Known>,
}

/// `rule` and `path` are only for people who review the file.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Known {
    pub rule: String,
    pub path: String,
    pub severity: Severity,
    pub fingerprint: String,
    /// How many related places it had.
    #[serde(default)]
    pub related: usize,
}

impl Baseline {
    pub fn of(findings: &[Reported]) -> Self {
        let known = |finding: &Reported| Known {
            rule: finding.rule.id.to_owned(),
            path: finding.path.clone(),
            severity: finding.severity,
            fingerprint: finding.fingerprint.clone(),
            related: finding.related.len(),
        };
        Self { schema: VERSION, findings: findings.iter().map(known).collect() }
    }

    pub fn parse(path: &str, text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            schema: u32,
        }
        let invalid = |error: serde_json::Error| {
            Error::new(path, format!("not a baseline: {error}"))
                .hint("`--write-baseline FILE` makes one")
        };
        let Versioned { schema } = serde_json::from_str(text).map_err(invalid)?;
        if schema != VERSION {
            let cause =
                format!("baseline format {schema} is unknown; this release reads {VERSION}");
            return Err(Error::new(path, cause).hint("upgrade gatewright"));
        }
        serde_json::from_str(text).map_err(invalid)
    }

    /// Drops the known findings and returns how many they were. One that has grown more severe, or
    /// has spread to more places, stays.
    pub fn filter(&self, findings: &mut Vec<Reported>) -> usize {
        let known: FxHashMap<&str, &Known> =
            self.findings.iter().map(|known| (known.fingerprint.as_str(), known)).collect();
        let is_known = |finding: &mut Reported| {
            let earlier =
                known.get(finding.fingerprint.as_str()).filter(|_| !finding.rule.has_no_override());
            earlier.is_some_and(|earlier| {
                finding.severity <= earlier.severity && finding.related.len() <= earlier.related
            })
        };
        crate::group::fold(findings.extract_if(.., is_known).collect()).len()
    }
}
