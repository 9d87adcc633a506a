//! What a feature's preflight rests on beside the person's words: quotes from the project's files,
//! and the project's own approved preflight.

use std::collections::BTreeMap;

use gatewright_findings::{Finding, Pointer};
use gatewright_prose::quote::{Misquote, Quotable};
use gatewright_source::files::{INPUT_LIMIT, Kind as FileKind, read_text};
use gatewright_source::path;
use gatewright_source::text::shorten;
use gatewright_source::tree::{Lookup, Tree};
use gatewright_workflow::Project;
use schemars::JsonSchema;
use serde::Deserialize;

use super::summary::Summary;
use crate::artifact::*;
use crate::rules::unsupported_quote::RULE;
use crate::{Folder, wording};

/// The answer to this phase, with the facts that it takes from the project.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Grounded<T> {
    #[serde(flatten)]
    pub answer: T,
    /// What this answer takes from the project's files.
    #[serde(default)]
    pub project_facts: Vec<Fact>,
}

#[derive(Clone, Default)]
pub(crate) struct Grounds {
    pub summary: Summary,
    pub extends: Option<Product>,
    /// By the phase that gave them, so that they go when it is reopened.
    pub facts: BTreeMap<Phase, Vec<Fact>>,
}

impl Product {
    /// `None` for a folder that lacks the purpose, as an audit copy does.
    pub fn of(slug: &str, folder: &Folder) -> Option<Self> {
        let Purpose { cri, purpose_claims, .. } = folder.purpose.as_ref()?;
        let stated = cri
            .must_have_constraints
            .iter()
            .filter(|own| own.source == ConstraintSource::UserStated);
        Some(Self {
            slug: slug.into(),
            target_customer_or_user_class: cri.target_customer_or_user_class.clone(),
            for_profit: cri.for_profit,
            monetization_model: cri.monetization_model,
            claims: purpose_claims.iter().map(|claim| claim.claim_text.clone()).collect(),
            constraints: stated.map(|own| own.constraint_text.clone()).collect(),
            non_goals: folder.approval.as_ref()?.non_goals.clone(),
        })
    }
}

impl Grounds {
    pub fn record(&self) -> Feature {
        let project_facts = self.facts.values().flatten().cloned().collect();
        Feature { extends: self.extends.clone(), project_facts }
    }

    /// Fills in what the approved preflight has settled, unless the feature itself changes it.
    pub fn inherit(&self, cri: &mut Cri) {
        let Some(product) = &self.extends else { return };
        if cri.target_customer_or_user_class.trim().is_empty() {
            cri.target_customer_or_user_class = product.target_customer_or_user_class.clone();
        }
        if cri.monetization_quote.trim().is_empty() {
            (cri.monetization_model, cri.for_profit) =
                (product.monetization_model, product.for_profit);
        }
    }

    /// Makes a fact of each quote in `cri` that is from an excerpt, so that the answer need not give it twice.
    pub fn note_quotes(&mut self, cri: &Cri) {
        let earning = format!("The monetization model is {}", spelling(cri.monetization_model));
        let constraints =
            cri.must_have_constraints.iter().map(|own| (&own.constraint_text, &own.quote));
        for (statement, quote) in constraints.chain([(&earning, &cri.monetization_quote)]) {
            let mut excerpts = self.summary.excerpts.iter();
            if self.record().fact_for(quote).is_none()
                && let Some((file, _)) =
                    excerpts.find(|(file, text)| misquote(file, text, quote).is_none())
            {
                let fact =
                    Fact { statement: statement.clone(), file: file.clone(), quote: quote.clone() };
                self.facts.entry(Phase::PurposeExtraction).or_default().push(fact);
            }
        }
    }
}

/// In code, a `not` before the quote belongs to a condition and denies nothing.
fn misquote(file: &str, text: &str, quote: &str) -> Option<Misquote> {
    let is_prose =
        path::is_markdown(file) || ["", "txt", "rst", "adoc"].contains(&path::extension(file));
    Quotable::new(text).fault(quote).filter(|fault| is_prose || *fault != Misquote::CutsNegation)
}

/// Looks each quote up in its file. The feature will change those files, so this is done only once.
pub(super) fn objections(project: Project<'_>, facts: &[Fact]) -> Vec<Finding<Pointer>> {
    let tree = Tree::new(project.files, project.root.into());
    // The run's own folder holds the agent's answers, which would prove anything.
    let is_of_project = |real: &str| {
        let is_ours = |inner: &str| inner.starts_with(".gatewright/") || inner.starts_with(".git/");
        path::below(real, project.root).is_some_and(|inner| !is_ours(inner))
            && !tree.is_ignored(real)
    };
    let fault = |Fact { file, quote, .. }: &Fact| {
        let shown = shorten(file, 120);
        let text = match tree.lookup(&project.absolute(&file.replace('\\', "/"))) {
            Lookup::Found(real, FileKind::File) if is_of_project(&real) => {
                read_text(project.files, &real, INPUT_LIMIT)
                    .map_err(|error| format!("{shown}: {}", error.cause))
            }
            _ => Err(format!("`{shown}` is no file of the project, or git ignores it")),
        };
        let cause = match text {
            Err(message) => return Some(("file", message)),
            Ok(_) if !wording::says_something(quote) => "says nothing".into(),
            Ok(text) => misquote(file, text.as_str(), quote)?.describe(&shown),
        };
        Some(("quote", format!("a fact quotes \"{}\", which {cause}", shorten(quote, 80))))
    };
    let objection = |(index, fact): (usize, &Fact)| {
        let (key, message) = fault(fact)?;
        let mut finding = Finding::new(&RULE, format!("/project_facts/{index}/{key}"), message);
        finding.help(
            "Copy two or more words, unbroken, from a file of the project, or leave the fact out.",
        );
        Some(finding)
    };
    facts.iter().enumerate().filter_map(objection).collect()
}
