//! What may change a target: pins, systems, epics and regulations.

mod epics;
mod inventory;
mod one_file;
mod project;
mod regulations;

use std::collections::BTreeSet;

use gatewright_source::Error;
use gatewright_source::text::shorten;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::regulations::{Floor, is_built_in_floor};
use crate::quantity::{Figure, Quantity, Reading};
use crate::yaml::{Lines, Origin};
use crate::{Characteristic, Sources};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    ProjectProfilePin,
    InventoryConstraint,
    EpicConstraint,
    RegulatoryPin,
}

pub(crate) const KINDS: [&str; 4] =
    ["project_profile_pin", "inventory_constraint", "epic_constraint", "regulatory_pin"];

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Driver {
    pub kind: Kind,
    /// The pin's slot, the system's file, the epic's id, or the regulation and its clause.
    pub reference: String,
    /// The words that it rests on.
    pub quote: String,
    #[serde(flatten)]
    pub origin: Origin,
}

/// A quantity that a driver demands, or can reach at best.
#[derive(Debug, Clone)]
pub(crate) struct Claim {
    pub driver: Driver,
    pub quantity: Quantity,
    pub figure: Figure,
    /// Where it belongs, if its source says.
    pub characteristic: Option<Characteristic>,
    /// What the epic or the system is about.
    pub subject: BTreeSet<String>,
    /// It tightens a target that exists, and adds none.
    pub only_tightens: bool,
}

/// Text that no gate could use.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct NotJudged {
    #[serde(flatten)]
    pub origin: Origin,
    pub text: String,
    pub reason: String,
}

pub(crate) const NO_QUANTITY: &str = "no quantity could be read with certainty";

#[derive(Default)]
pub(crate) struct Drivers {
    pub claims: Vec<Claim>,
    /// Regulatory floors that have no figure.
    pub worded_floors: Vec<(Driver, Floor)>,
    /// Sentences that gave no quantity, which an agent may be shown.
    pub prose: Vec<Driver>,
    pub not_judged: Vec<NotJudged>,
}

impl Drivers {
    pub fn read(sources: &Sources) -> Result<Self, Error> {
        let mut drivers = Self::default();
        Lines::of(&sources.scope).mapping()?;
        project::read(sources, &Lines::of(&sources.project_profile), &mut drivers)?;
        if sources.is_one_file {
            one_file::read(sources, &mut drivers)?;
        }
        sources
            .systems
            .iter()
            .try_for_each(|file| inventory::read(&Lines::of(file), &mut drivers))?;
        sources.epics.iter().try_for_each(|file| epics::read(&Lines::of(file), &mut drivers))?;
        // Ties go by name, so that neither the order of files nor their names decide anything else.
        drivers.claims.sort_by(|a, b| {
            (a.driver.kind != Kind::RegulatoryPin)
                .then_some(&a.driver)
                .cmp(&(b.driver.kind != Kind::RegulatoryPin).then_some(&b.driver))
        });
        Ok(drivers)
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(move |claim| claim.driver.kind == kind)
    }

    /// Takes what `reading` found in the text of `whole`, and gives the new claims.
    fn take(&mut self, whole: Driver, reading: Reading) -> &mut [Claim] {
        let quoting = |span: gatewright_source::Span| Driver {
            kind: whole.kind,
            reference: whole.reference.clone(),
            quote: shorten(span.of(&whole.quote), 2_000),
            origin: whole.origin.clone(),
        };
        self.prose.extend(reading.unread.into_iter().map(quoting));
        let first = self.claims.len();
        self.claims.extend(reading.quantities.into_iter().map(|quantity| Claim {
            driver: quoting(quantity.clause),
            figure: quantity.figure(&whole.quote),
            quantity,
            characteristic: None,
            subject: BTreeSet::new(),
            only_tightens: false,
        }));
        &mut self.claims[first..]
    }
}

impl Driver {
    pub(crate) fn not_judged(&self, reason: &str) -> NotJudged {
        NotJudged { origin: self.origin.clone(), text: self.quote.clone(), reason: reason.into() }
    }
}
