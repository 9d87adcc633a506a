//! A folder of artifacts, parsed.

use std::collections::BTreeMap;

use gatewright_prose::quote::Quotable;
use gatewright_source::Span;
use gatewright_source::data::Node;
use gatewright_source::json::{self, Dialect};
use gatewright_workflow::schema;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::artifact::*;

/// An artifact that is absent, or too broken to read, is `None`.
#[derive(Default)]
pub struct Folder {
    pub purpose: Option<Purpose>,
    pub absences: Option<AbsenceMap>,
    pub architecture: Option<Architecture>,
    pub acceptance: Option<Acceptance>,
    pub challenge: Option<Challenge>,
    pub decisions: Option<Decisions>,
    pub approval: Option<Approval>,
    /// By each file's proper name.
    pub(crate) texts: BTreeMap<String, String>,
    pub(crate) parsed: BTreeMap<Kind, Parsed>,
    pub(crate) syntax_errors: Vec<(Kind, Span, String)>,
    /// The description and the person's answers, if the folder holds them.
    pub(crate) persons_words: Option<Vec<Quotable>>,
}

pub(crate) struct Parsed {
    pub node: Node,
    pub value: Value,
    pub schema: Value,
    pub is_typed: bool,
}

/// Whether this approval file must not be overwritten. A damaged one counts as approved, to be safe.
pub fn claims_approval(text: &str) -> bool {
    match serde_json::from_str::<Value>(text) {
        Ok(approval) => {
            approval["status"]
                .as_str()
                .is_some_and(|status| status.eq_ignore_ascii_case("approved"))
                || !approval["seal"].is_null()
        }
        Err(_) => text.contains("\"approved\""),
    }
}

impl Folder {
    pub fn parse(texts: BTreeMap<String, String>) -> Self {
        let mut folder = Self { texts, ..Self::default() };
        folder.purpose = folder.read(Kind::Purpose);
        folder.absences = folder.read(Kind::Absences);
        folder.architecture = folder.read(Kind::Architecture);
        folder.acceptance = folder.read(Kind::Acceptance);
        folder.challenge = folder.read(Kind::Challenge);
        folder.decisions = folder.read(Kind::Decisions);
        folder.approval = folder.read(Kind::Approval);
        let own_purpose = folder.purpose.as_ref().filter(|_| folder.is_ours());
        folder.persons_words = own_purpose.map(|purpose| {
            let description = Quotable::new(&purpose.project_description);
            std::iter::once(description).chain(answers_words(&purpose.person_answers)).collect()
        });
        folder
    }

    fn read<T: DeserializeOwned + JsonSchema>(&mut self, kind: Kind) -> Option<T> {
        let text = self.texts.get(&kind.json())?;
        let parse = || {
            let node =
                json::parse(text, Dialect::Strict).map_err(|error| (error.span, error.message))?;
            let value = serde_json::from_str(text)
                .map_err(|error| (node.span_at(""), error.to_string()))?;
            Ok((node, value))
        };
        let (node, mut value) =
            parse().map_err(|(span, cause)| self.syntax_errors.push((kind, span, cause))).ok()?;
        schema::drop_nulls(&mut value);
        let typed = T::deserialize(&value).ok().filter(|_| value.is_object());
        let parsed =
            Parsed { node, value, schema: schema::inlined::<T>(), is_typed: typed.is_some() };
        self.parsed.insert(kind, parsed);
        typed
    }

    pub(crate) fn metas(&self) -> impl Iterator<Item = (Kind, &Value)> {
        self.parsed.iter().map(|(&kind, parsed)| (kind, &parsed.value["meta"]))
    }

    /// Whether gatewright wrote it. Then it has links and quotes that other tools' artifacts lack.
    pub(crate) fn is_ours(&self) -> bool {
        self.metas().any(|(_, meta)| meta["generator"] == GENERATOR)
    }

    pub(crate) fn newer_version(&self) -> Option<u64> {
        let own = self.metas().filter(|(_, meta)| meta["generator"] == GENERATOR);
        own.filter_map(|(_, meta)| meta["format_version"].as_u64())
            .find(|&version| version > VERSION.into())
    }

    pub fn status(&self) -> Option<Status> {
        Status::deserialize(&self.parsed.get(&Kind::Approval)?.value["status"]).ok()
    }

    pub(crate) fn is_approved(&self) -> bool {
        self.status() == Some(Status::Approved)
    }

    pub(crate) fn has(&self, kind: Kind) -> bool {
        self.texts.contains_key(&kind.json())
    }

    pub fn is_audit_copy(&self) -> bool {
        let is_kept = |name: &String| {
            Kind::AUDIT_COPY.iter().any(|kind| kind.json() == *name || kind.markdown() == *name)
        };
        self.has(Kind::Approval) && self.texts.keys().all(is_kept)
    }

    /// What the person chose for an item, if the folder records it.
    pub(crate) fn choice_for(&self, id: &str) -> Option<&str> {
        self.purpose.as_ref()?.choice_for(id)
    }

    pub(crate) fn choice_on(&self, id: &str, shown: &str) -> Option<&str> {
        self.purpose.as_ref()?.choice_on(id, shown)
    }

    pub(crate) fn claims(&self) -> &[Claim] {
        self.purpose.as_ref().map_or(&[], |purpose| &purpose.purpose_claims)
    }

    pub(crate) fn risks(&self) -> &[Risk] {
        self.absences.as_ref().map_or(&[], |absences| &absences.els_risks)
    }

    pub(crate) fn components(&self) -> &[Component] {
        self.architecture.as_ref().map_or(&[], |architecture| &architecture.minimal_inevitable_set)
    }

    pub(crate) fn criteria(&self) -> &[Criterion] {
        self.acceptance.as_ref().map_or(&[], |acceptance| &acceptance.acceptance_criteria)
    }

    pub(crate) fn records(&self) -> &[DecisionRecord] {
        self.decisions.as_ref().map_or(&[], |decisions| &decisions.decisions)
    }

    pub(crate) fn survivors(&self) -> Vec<&Component> {
        survivors(self.components(), self.challenge.as_ref())
    }
}

/// The components that the challenge did not remove.
pub(crate) fn survivors<'a>(
    components: &'a [Component],
    challenge: Option<&Challenge>,
) -> Vec<&'a Component> {
    let results = challenge.iter().flat_map(|challenge| &challenge.challenged_components);
    let removed: rustc_hash::FxHashSet<&String> = results
        .filter(|result| result.challenge_result == Outcome::Removed)
        .map(|result| &result.component_id)
        .collect();
    components.iter().filter(|component| !removed.contains(&component.component_id)).collect()
}

/// The person's answers, without the questions. An agent wrote those, so they cannot be quoted as evidence.
pub(crate) fn answers_words(answers: &[PersonAnswer]) -> impl Iterator<Item = Quotable> {
    answers.iter().flat_map(|answer| {
        let chosen = (answer.id == crate::rules::MONETIZATION).then_some(&answer.choice);
        chosen.into_iter().chain([&answer.detail]).map(|words| Quotable::new(words))
    })
}
