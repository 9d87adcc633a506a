//! The four checks, in order: pins, inventory, epics, regulations.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Characteristic;
use crate::draft::{Action, Draft, Slot};
use crate::drivers::{Claim, Driver, Drivers, Kind, NotJudged};
use crate::quantity::{Metric, Overlap, Quantity, decimal, scope_of};

/// One delta, before its text is worked out.
#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub action: Action,
    pub driver: Driver,
    /// Another real option, and why it was not taken.
    pub runner_up: Option<(String, String)>,
}

/// A system that cannot reach what a pin, an epic or a regulation demands.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    pub id: String,
    pub characteristic: Characteristic,
    pub target: String,
    pub demand: Driver,
    pub ceiling: Driver,
}

/// A ceiling that is below a security target.
pub(crate) struct Breach {
    pub characteristic: Characteristic,
    pub target: String,
    pub ceiling: Driver,
}

pub(crate) struct Checks<'a> {
    drivers: &'a Drivers,
    /// The source's whole text in lower case, without its comments.
    evidence: &'a str,
    pub draft: Draft,
    pub steps: Vec<Step>,
    pub not_judged: Vec<NotJudged>,
}

/// The draft's quantities by metric, so that a claim is compared only with quantities of the same metric.
struct Index<'d> {
    draft: &'d Draft,
    slots: BTreeMap<Metric, Vec<(Slot, &'d Quantity)>>,
}

impl<'d> Index<'d> {
    fn of(draft: &'d Draft) -> Self {
        let mut slots: BTreeMap<Metric, Vec<_>> = BTreeMap::new();
        draft.slots().for_each(|(slot, quantity)| {
            slots.entry(quantity.metric).or_default().push((slot, quantity))
        });
        Self { draft, slots }
    }

    fn peers(&self, claim: &Claim) -> Vec<(Slot, &'d Quantity)> {
        let is_pin = claim.driver.kind == Kind::ProjectProfilePin;
        let is_at_home = |(slot, _): &&(Slot, &Quantity)| {
            !is_pin
                || claim
                    .characteristic
                    .is_none_or(|home| home == self.draft.targets[slot.0].characteristic)
        };
        self.slots
            .get(&claim.quantity.metric)
            .into_iter()
            .flatten()
            .filter(is_at_home)
            .copied()
            .collect()
    }

    /// The quantities that a claim may be compared with.
    fn reach(&self, claim: &Claim) -> Vec<(Slot, &'d Quantity)> {
        let (peers, own) = (self.peers(claim), &claim.quantity);
        let per_operation = own.metric.is_per_operation();
        let has_same = peers.iter().any(|(_, target)| target.overlap(own) == Overlap::Same);
        let is_subject = |target: &Quantity| !target.scope.is_disjoint(&claim.subject);
        let reaches =
            |(_, target): &(Slot, &Quantity)| match (claim.driver.kind, target.overlap(own)) {
                (Kind::InventoryConstraint, _) => caps(claim, target),
                (_, Overlap::Same) => true,
                (_, Overlap::None) => false,
                // One operation's need does not tighten all the others. It gets a clause of its own.
                (_, Overlap::TargetIsWider) => {
                    !(has_same || (per_operation && own.is_tighter_than(target)))
                }
                (Kind::EpicConstraint, Overlap::OtherIsWider) => {
                    is_subject(target) || (!per_operation && peers.len() == 1)
                }
                // If the whole product has a target, a different one for a part is a deliberate
                // exception. Security allows none.
                (_, Overlap::OtherIsWider) => !has_same || own.metric.is_about_security(),
            };
        peers.iter().copied().filter(reaches).collect()
    }

    /// The characteristic under which to add this demand, if no target states it yet.
    fn lacks(&self, claim: &Claim) -> Option<Characteristic> {
        /// Past this many targets of a metric, an epic's own operations stay in the epic.
        const MOST_PEERS: usize = 20;
        let (own, peers) = (&claim.quantity, self.peers(claim));
        let home = claim.characteristic.or(own.metric.home());
        match peers.iter().find(|(_, target)| target.overlap(own) == Overlap::TargetIsWider) {
            _ if !self.reach(claim).is_empty() => None,
            _ if claim.driver.kind != Kind::EpicConstraint => home,
            Some((slot, _)) => {
                (peers.len() < MOST_PEERS).then(|| self.draft.targets[slot.0].characteristic)
            }
            None => {
                let is_first = peers.iter().all(|(_, target)| target.is_request != own.is_request);
                home.filter(|_| is_first && own.scope.is_empty() && own.is_named)
            }
        }
    }
}

/// Whether a system's limit is one on this target, and not on something else that the system does.
fn caps(ceiling: &Claim, target: &Quantity) -> bool {
    /// Words that describe a limit on a whole system, and so name no particular operation.
    static WHOLE: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
        scope_of(
            "tier plan tenant instance node cluster region single enterprise free paid hard soft provider vendor total hosted managed \
             transaction throttle break ceiling top out tops quota documented scale adds add best roughly degrade saturate read write \
             database gateway chosen current our",
        )
    });
    let own = &ceiling.quantity;
    if !own.metric.is_per_operation() {
        // Such a limit caps the whole product however it is worded, unless it is about the opposite
        // side, as inbound is to outbound.
        let faces = |quantity: &Quantity, side: &str| !quantity.scope.is_disjoint(&scope_of(side));
        let sides = [("internal", "external public"), ("inbound", "outbound")];
        return !sides.iter().any(|(one, other)| {
            (faces(own, one) && faces(target, other)) || (faces(own, other) && faces(target, one))
        });
    }
    if own.is_request != target.is_request && (own.scope != target.scope || own.scope.is_empty()) {
        return false;
    }
    let is_told = |word: &String| own.scope.contains(word) || ceiling.subject.contains(word);
    let is_about_it = own.scope.iter().all(|word| {
        target.scope.contains(word) || ceiling.subject.contains(word) || WHOLE.contains(word)
    });
    let same_load = target.load.zip(own.load).is_none_or(|(one, other)| one == other);
    match own.is_named {
        true => {
            same_load
                && is_about_it
                && (target.scope.is_empty() || target.scope.iter().any(is_told))
        }
        false => is_about_it && !target.scope.is_empty() && target.scope.iter().all(is_told),
    }
}

fn by_tightness(one: &&Claim, other: &&Claim) -> std::cmp::Ordering {
    other.quantity.metric.compare(other.quantity.value, one.quantity.value)
}

fn describe(claim: &Claim) -> String {
    format!("\"{}\" ({})", claim.driver.quote, claim.driver.reference)
}

impl<'a> Checks<'a> {
    pub fn new(drivers: &'a Drivers, evidence: &'a str, draft: Draft) -> Self {
        Self { drivers, evidence, draft, steps: Vec::new(), not_judged: Vec::new() }
    }

    pub fn run(mut self) -> Result<Self, Breach> {
        let source = self.draft.clone();
        self.demand(Kind::ProjectProfilePin);
        self.cap()?;
        self.demand(Kind::EpicConstraint);
        self.demand(Kind::RegulatoryPin);
        // Tighten again, since an epic may constrain a target that a regulation has just added.
        self.tighten(Kind::EpicConstraint);
        self.drop_round_trips(&source);
        self.list_unused();
        Ok(self)
    }

    /// The first pin or regulatory floor that the draft does not meet.
    pub fn first_unmet(mut self) -> Option<Driver> {
        self.demand(Kind::ProjectProfilePin);
        self.demand(Kind::RegulatoryPin);
        self.steps.into_iter().next().map(|step| step.driver)
    }

    /// The claims of a kind by the quantity that they reach, the tightest first.
    fn by_slot(&self, kind: Kind) -> BTreeMap<Slot, Vec<&'a Claim>> {
        let (index, mut claims) = (Index::of(&self.draft), BTreeMap::<Slot, Vec<&Claim>>::new());
        for claim in self.drivers.of_kind(kind) {
            index
                .reach(claim)
                .into_iter()
                .for_each(|(slot, _)| claims.entry(slot).or_default().push(claim));
        }
        claims.values_mut().for_each(|claims| claims.sort_by(by_tightness));
        claims
    }

    fn take(&mut self, action: Action, claim: &Claim, runner_up: Option<(String, String)>) {
        match self.draft.apply(&action) {
            Some(_) => self.steps.push(Step { action, driver: claim.driver.clone(), runner_up }),
            None => self.not_judged.push(
                claim.driver.not_judged("its figure cannot be written into the target's wording"),
            ),
        }
    }

    fn demand(&mut self, kind: Kind) {
        let mut claims: Vec<&Claim> =
            self.drivers.of_kind(kind).filter(|claim| !claim.only_tightens).collect();
        if kind != Kind::RegulatoryPin {
            claims.sort_by(|one, other| {
                one.quantity.metric.cmp(&other.quantity.metric).then(by_tightness(one, other))
            });
        }
        // A target for the whole comes first, so that the parts are held against it.
        claims.sort_by_key(|claim| kind != Kind::RegulatoryPin && !claim.quantity.scope.is_empty());
        let mut index = Index::of(&self.draft);
        for claim in claims {
            if let Some(home) = index.lacks(claim) {
                self.take(Action::Add(home, claim.driver.quote.clone()), claim, None);
                index = Index::of(&self.draft);
            }
        }
        self.tighten(kind);
        for (driver, floor) in
            self.drivers.worded_floors.iter().filter(|_| kind == Kind::RegulatoryPin)
        {
            let is_met = floor.is_met_by(self.evidence)
                || self
                    .draft
                    .targets
                    .iter()
                    .any(|target| floor.is_met_by(&target.text.to_lowercase()));
            if !is_met {
                let action = Action::Add(floor.characteristic, floor.target.clone());
                self.draft.apply(&action);
                self.steps.push(Step { action, driver: driver.clone(), runner_up: None });
            }
        }
    }

    fn tighten(&mut self, kind: Kind) {
        for (slot, claims) in self.by_slot(kind) {
            let (tightest, Some(target)) = (claims[0], self.draft.quantity(slot)) else { continue };
            if tightest.quantity.is_tighter_than(target) {
                let next = claims.iter().find(|next| {
                    tightest.quantity.is_tighter_than(&next.quantity)
                        && next.quantity.is_tighter_than(target)
                });
                let runner_up = next.map(|next| {
                    (
                        format!("Tighten only to {}", describe(next)),
                        format!("It would miss {}.", describe(tightest)),
                    )
                });
                self.take(Action::Set(slot, tightest.figure.clone()), tightest, runner_up);
            }
        }
    }

    /// Each quantity that some system cannot reach, with the ceilings from the lowest up.
    fn out_of_reach(&self) -> Vec<(Slot, Vec<&'a Claim>)> {
        let mut capped: Vec<_> = self.by_slot(Kind::InventoryConstraint).into_iter().collect();
        for (_, ceilings) in &mut capped {
            ceilings.sort_by(|one, other| by_tightness(other, one));
        }
        capped.retain(|(slot, ceilings)| {
            self.draft
                .quantity(*slot)
                .is_some_and(|target| target.is_tighter_than(&ceilings[0].quantity))
        });
        capped
    }

    fn guard_security(&self, slot: Slot, ceiling: &Claim) -> Result<(), Breach> {
        let characteristic = self.draft.targets[slot.0].characteristic;
        if characteristic == Characteristic::Security || ceiling.quantity.metric.is_about_security()
        {
            return Err(Breach {
                characteristic,
                target: self.draft.clause(slot).into(),
                ceiling: ceiling.driver.clone(),
            });
        }
        Ok(())
    }

    /// Loosens each target to its lowest ceiling, and never past a pin.
    fn cap(&mut self) -> Result<(), Breach> {
        let pins = self.by_slot(Kind::ProjectProfilePin);
        for (slot, ceilings) in self.out_of_reach() {
            let lowest = ceilings[0];
            self.guard_security(slot, lowest)?;
            let pin = pins
                .get(&slot)
                .map(|pins| pins[0])
                .filter(|pin| pin.quantity.is_tighter_than(&lowest.quantity));
            let (limit, Some(target)) = (pin.unwrap_or(lowest), self.draft.quantity(slot)) else {
                continue;
            };
            if !target.is_tighter_than(&limit.quantity) {
                continue;
            }
            let is_next = |next: &&&Claim| {
                next.driver.reference != lowest.driver.reference
                    && next.quantity.is_tighter_than(&lowest.quantity)
                    && target.is_tighter_than(&next.quantity)
            };
            let runner_up = match (pin, ceilings.iter().find(is_next)) {
                (Some(pin), _) => Some((
                    format!("Loosen all the way to {}", describe(lowest)),
                    format!("It would break the pin {}.", describe(pin)),
                )),
                (_, Some(next)) => Some((
                    format!("Replace that system, and loosen only to {}", describe(next)),
                    "It changes the inventory.".into(),
                )),
                _ => None,
            };
            self.take(Action::Set(slot, limit.figure.clone()), lowest, runner_up);
        }
        Ok(())
    }

    /// Drops deltas that cancel each other out. They change nothing, and would come back on every run.
    fn drop_round_trips(&mut self, source: &Draft) {
        let is_back = |slot: Slot| {
            source
                .quantity(slot)
                .zip(self.draft.quantity(slot))
                .is_some_and(|(was, is)| was.metric.compare(was.value, is.value).is_eq())
        };
        self.steps.retain(|step| !matches!(step.action, Action::Set(slot, _) if is_back(slot)));
        self.draft = source.clone();
        self.steps.iter().for_each(|step| _ = self.draft.apply(&step.action));
    }

    fn list_unused(&mut self) {
        let index = Index::of(&self.draft);
        let unused = self.drivers.claims.iter().filter(|claim| index.reach(claim).is_empty());
        self.not_judged.extend(unused.map(|claim| {
            claim.driver.not_judged("the profile has no target of this metric and scope")
        }));
    }

    /// The ceilings that stand against a demand once every delta is made.
    pub fn conflicts(&self) -> Result<Vec<Conflict>, Breach> {
        let demands = [Kind::ProjectProfilePin, Kind::RegulatoryPin, Kind::EpicConstraint]
            .map(|kind| self.by_slot(kind));
        let mut conflicts = Vec::new();
        for (slot, ceilings) in self.out_of_reach() {
            self.guard_security(slot, ceilings[0])?;
            let tightest = demands
                .iter()
                .filter_map(|claims| Some(claims.get(&slot)?[0]))
                .min_by(by_tightness);
            conflicts.extend(
                tightest
                    .filter(|demand| demand.quantity.is_tighter_than(&ceilings[0].quantity))
                    .map(|demand| Conflict {
                        id: String::new(),
                        characteristic: self.draft.targets[slot.0].characteristic,
                        target: self.draft.clause(slot).into(),
                        demand: demand.driver.clone(),
                        ceiling: ceilings[0].driver.clone(),
                    }),
            );
        }
        conflicts
            .iter_mut()
            .enumerate()
            .for_each(|(at, conflict)| conflict.id = format!("CONFLICT-{:03}", at + 1));
        Ok(conflicts)
    }

    /// Availability targets that every system meets, and that the systems in series do not.
    pub fn series(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for (slot, ceilings) in self.by_slot(Kind::InventoryConstraint) {
            let Some(target) =
                self.draft.quantity(slot).filter(|target| target.metric == Metric::Availability)
            else {
                continue;
            };
            let mut seen = BTreeSet::new();
            let systems: Vec<&Claim> = ceilings
                .into_iter()
                .rev()
                .filter(|claim| seen.insert(&claim.driver.reference))
                .collect();
            let product = systems
                .iter()
                .fold(100.0, |product, system| product * system.quantity.value / 100.0);
            if !target.is_tighter_than(&systems[0].quantity)
                && target.metric.compare(target.value, product).is_gt()
            {
                let lowest: Vec<String> = systems
                    .iter()
                    .take(3)
                    .map(|system| {
                        format!("{} {}%", system.driver.reference, decimal(system.quantity.value))
                    })
                    .collect();
                let more = if systems.len() > 3 { ", …" } else { "" };
                notes.push(format!(
                    "Each system meets \"{}\", but a request that crosses the {} in series gets {}% ({}{more}).",
                    self.draft.clause(slot), systems.len(), decimal((product * 1e4 + 1e-6).floor() / 1e4), lowest.join(", ")
                ));
            }
        }
        notes
    }
}
