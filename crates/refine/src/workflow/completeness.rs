//! R1: whether enough is known to go on.

use gatewright_workflow::{Choice, Question, spelling};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::examination::Subject;
use crate::purpose::Anchor;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Need {
    Purpose,
    Audience,
    Consumers,
    Findings,
}

/// Something that only the skill's owner knows.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    pub need: Need,
    /// What to ask them.
    pub question: String,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Reply {
    #[serde(flatten)]
    pub gap: Gap,
    pub reply: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Knowledge {
    Available,
    Derivable,
    Missing,
}

pub(super) fn classify(subject: &Subject, replies: &[Reply]) -> [(Need, Knowledge); 4] {
    use Knowledge::{Available, Derivable, Missing};
    let was_told = |need: Need| replies.iter().any(|reply| reply.gap.need == need);
    let purpose = match () {
        () if was_told(Need::Purpose) || !subject.listing.description.is_empty() => Available,
        () if !subject.opening.is_empty() => Derivable,
        () => Missing,
    };
    let is_stated = subject.is_manual || !Anchor::of(subject.listing.clone()).triggers().is_empty();
    [
        (Need::Purpose, purpose),
        (
            Need::Audience,
            if was_told(Need::Audience) || is_stated { Available } else { purpose.max(Derivable) },
        ),
        // The reference graph shows them, though not those in other repositories.
        (Need::Consumers, if was_told(Need::Consumers) { Available } else { Derivable }),
        (Need::Findings, if subject.is_readable { Available } else { Missing }),
    ]
}

pub(super) fn describe(states: [(Need, Knowledge); 4]) -> String {
    states.map(|(need, state)| format!("{} {}", spelling(need), spelling(state))).join(", ")
}

pub(super) fn question(skill: &str, gap: &Gap) -> Question {
    Question::new(
        spelling(gap.need),
        format!("Refining `{skill}` needs something that only you know."),
        [("question", json!(gap.question))],
        vec![
            Choice::with_detail("answer", "say what holds"),
            Choice::plain("stop", "end here, and keep the best iteration so far"),
        ],
    )
}
