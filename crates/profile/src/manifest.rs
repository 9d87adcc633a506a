//! The decision manifest: writing it, and reading back what the person has said.

use std::collections::BTreeMap;

use gatewright_source::data::Node;
use serde_json::{Value, json};

use crate::proposals::Proposal;
use crate::report::{Delta, Failure, Mode, OpenConflict, Reply, Response, Tier};
use crate::yaml::{self, File, Lines};
use crate::{Direction, SKILL};

pub(crate) const VERSION: u32 = 1;

/// What carries over from run to run.
#[derive(Debug, Clone, Default)]
pub(crate) struct Kept {
    /// By each decision's digest.
    pub responses: BTreeMap<String, (Reply, String)>,
    pub proposals: Vec<Proposal>,
    pub inputs_digest: String,
}

/// Our own manifests have everything under `manifest`, and others at the top.
pub(crate) fn body(root: &Node) -> &Node {
    yaml::field(root, "manifest")
        .filter(|inner| inner.field("decisions").is_some() || root.field("decisions").is_none())
        .unwrap_or(root)
}

pub(crate) fn is_newer(node: &Node) -> bool {
    yaml::text(node, "format_version")
        .and_then(|version| version.parse::<u32>().ok())
        .is_some_and(|version| version > VERSION)
}

impl Kept {
    /// A manifest that holds a person's response is never replaced unread.
    pub fn read(file: &File) -> Result<Self, Failure> {
        let lines = Lines::of(file);
        let broken = |error: gatewright_source::Error| {
            Failure::new(
                Mode::ManifestIncomplete,
                format!("{error}; it holds responses, so mend it or delete it"),
            )
        };
        let has_responses = ["accept", "override", "orbit"]
            .iter()
            .any(|reply| file.text.contains(&format!("user_response: {reply}")));
        let root = match lines.mapping() {
            Err(error) if has_responses => return Err(broken(error)),
            Err(_) => return Ok(Self::default()),
            Ok(root) => root,
        };
        let body = body(&root);
        if is_newer(body) {
            return Err(Failure::malformed(
                lines.error(body.span, "this manifest is from a newer gatewright"),
            ));
        }
        let mut kept = Self {
            inputs_digest: yaml::text(body, "inputs_digest").unwrap_or("").into(),
            ..Self::default()
        };
        for entry in ["decisions", "conflicts"].iter().flat_map(|key| yaml::items(body, key)) {
            let said = yaml::text(entry, "user_response").unwrap_or("pending");
            let reply = Reply::parse(said).ok_or_else(|| {
                broken(lines.error(entry.span, format!("`{said}` is no response")))
            })?;
            let detail = yaml::text(entry, "user_response_detail").unwrap_or("").to_owned();
            let digest = yaml::text(entry, "inputs_digest").filter(|_| reply != Reply::Pending);
            kept.responses.extend(digest.map(|digest| (digest.to_owned(), (reply, detail))));
            kept.proposals.extend(
                yaml::field(entry, "proposal")
                    .and_then(|node| serde_json::from_value(yaml::to_value(node)).ok()),
            );
        }
        Ok(kept)
    }

    pub fn response(&self, inputs_digest: String) -> Response {
        let (user_response, detail) =
            self.responses.get(&inputs_digest).cloned().unwrap_or((Reply::Pending, String::new()));
        Response {
            user_response,
            user_response_detail: Some(detail).filter(|detail| !detail.is_empty()),
            inputs_digest,
        }
    }
}

pub(crate) fn recommendation(delta: &Delta) -> String {
    let Delta { clause_before, clause_after, .. } = delta;
    let name = delta.characteristic.name();
    match delta.direction {
        _ if clause_before == crate::direction::ABSENT => {
            format!("add to {name}: \"{clause_after}\"")
        }
        Direction::Tightened => {
            format!("tighten {name} from \"{clause_before}\" to \"{clause_after}\"")
        }
        Direction::Loosened => {
            format!("loosen {name} from \"{clause_before}\" to \"{clause_after}\"")
        }
        Direction::Clarified => format!("keep {name} at \"{clause_after}\""),
    }
}

/// `proposals` has one entry for each delta.
pub(crate) fn entries(
    deltas: &[Delta],
    proposals: &[Option<&Proposal>],
    conflicts: &[OpenConflict],
) -> Value {
    let decision = |(delta, proposal): (&Delta, &Option<&Proposal>)| {
        let kind = if delta.tier == Tier::Low {
            json!("agent_default_with_user_approval")
        } else {
            json!(delta.driver.kind)
        };
        let mut entry = json!({
            "decision_id": delta.decision_id,
            "decision_type": "target_refinement",
            "delta_id": delta.id,
            "tier": delta.tier,
            "grounding_source": {"kind": kind, "citation": delta.driver.reference},
            "recommendation": recommendation(delta),
            "alternatives_considered": delta.alternatives_considered,
            "agent_reasoning_summary": delta.rationale,
            "user_response": delta.response.user_response,
            "user_response_detail": delta.response.user_response_detail,
            "inputs_digest": delta.response.inputs_digest,
        });
        if let Some(proposal) = proposal {
            entry["proposal"] = json!(proposal);
        }
        entry
    };
    json!({"decisions": deltas.iter().zip(proposals).map(decision).collect::<Value>(), "conflicts": conflicts})
}

pub(crate) fn text(
    entries: &Value,
    refinement_id: &str,
    inputs_digest: &str,
    written_at: &str,
) -> String {
    let manifest = json!({
        "skill": SKILL,
        "written_at": written_at,
        "format_version": VERSION,
        "refinement_id": refinement_id,
        "inputs_digest": inputs_digest,
        "decisions": entries["decisions"],
        "conflicts": entries["conflicts"],
    });
    yaml::block(&json!({"manifest": manifest}), 0)
}
