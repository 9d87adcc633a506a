//! The targets as they change from delta to delta.

use gatewright_source::Span;
use gatewright_source::data::Node;

use crate::Characteristic;
use crate::direction::ABSENT;
use crate::document;
use crate::quantity::{self, Figure, Quantity, Reading};
use crate::yaml::{Lines, Origin};

#[derive(Clone)]
pub(crate) struct Target {
    pub characteristic: Characteristic,
    /// `target` or `targets`.
    pub field: &'static str,
    pub text: String,
    pub quantities: Vec<Quantity>,
    /// Its scalar in the source; `None` if a delta made it.
    pub node: Option<Node>,
    pub origin: Origin,
    /// In order. Each span refers to the text as the edits before it left it.
    pub edits: Vec<(Span, String)>,
    is_in_a_list: bool,
}

/// A quantity: its target, and its place among that target's. Clauses are only ever added at the end.
pub(crate) type Slot = (usize, usize);

#[derive(Debug, Clone)]
pub(crate) enum Action {
    Set(Slot, Figure),
    Add(Characteristic, String),
}

pub(crate) struct Applied {
    pub characteristic: Characteristic,
    pub field: &'static str,
    pub before: String,
    pub after: String,
    /// The clause alone, before and after.
    pub clauses: (String, String),
}

#[derive(Clone)]
pub(crate) struct Draft {
    pub targets: Vec<Target>,
    /// The characteristics whose targets are written as a list. `prefers_lists` decides for one that has no target yet.
    lists: Vec<Characteristic>,
    prefers_lists: bool,
}

impl Target {
    pub fn reading(&self) -> Reading {
        quantity::read(&self.text, Some(self.characteristic))
    }

    fn edit(&mut self, edits: Vec<(Span, String)>) {
        for (span, text) in edits {
            self.text.replace_range(span.range(), &text);
            self.edits.push((span, text));
        }
        self.quantities = self.reading().quantities;
    }
}

impl Draft {
    pub fn of(root: &Node, lines: &Lines<'_>) -> Self {
        let (mut targets, mut lists) = (Vec::new(), Vec::new());
        for section in document::sections(root) {
            let Some(characteristic) = section.characteristic else { continue };
            let holders = section.holders();
            // A `target` that is a mapping cannot take a clause, so a list goes beside it.
            lists.extend(
                holders.iter().any(|(_, holder)| holder.text().is_none()).then_some(characteristic),
            );
            for (field, node) in section.targets() {
                let text = node.text().unwrap_or("").trim_end().to_owned();
                targets.push(Target {
                    characteristic,
                    field,
                    quantities: quantity::read(&text, Some(characteristic)).quantities,
                    text,
                    node: Some(node.clone()),
                    origin: lines.origin(node.span.start()),
                    edits: Vec::new(),
                    is_in_a_list: holders.iter().all(|(_, holder)| !std::ptr::eq(*holder, node)),
                });
            }
        }
        Self { targets, prefers_lists: !lists.is_empty(), lists }
    }

    pub fn slots(&self) -> impl Iterator<Item = (Slot, &Quantity)> {
        let targets = self.targets.iter().enumerate();
        targets.flat_map(|(at, target)| {
            target
                .quantities
                .iter()
                .enumerate()
                .map(move |(place, quantity)| ((at, place), quantity))
        })
    }

    pub fn quantity(&self, (target, place): Slot) -> Option<&Quantity> {
        self.targets.get(target)?.quantities.get(place)
    }

    pub fn clause(&self, slot: Slot) -> &str {
        self.quantity(slot).map_or("", |quantity| quantity.clause.of(&self.targets[slot.0].text))
    }

    /// Returns `None`, and changes nothing, if the new text would be read back with another meaning.
    pub fn apply(&mut self, action: &Action) -> Option<Applied> {
        match action {
            Action::Set(slot, figure) => self.set(*slot, figure),
            Action::Add(characteristic, clause) => Some(self.add(*characteristic, clause)),
        }
    }

    fn set(&mut self, slot: Slot, figure: &Figure) -> Option<Applied> {
        let (old, before) = (self.quantity(slot)?, &self.targets[slot.0]);
        let mut target = before.clone();
        target.edit(old.rewritten(figure));
        let is_as_meant = |(place, (was, is)): (usize, (&Quantity, &Quantity))| {
            let wanted = if place == slot.1 { figure.value } else { was.value };
            // A rate in another unit is rounded.
            let slack =
                if is.metric == quantity::Metric::Throughput { 0.01 } else { 1e-9 * wanted };
            was.metric == is.metric && (is.value - wanted).abs() <= slack
        };
        if target.quantities.len() != before.quantities.len()
            || !before.quantities.iter().zip(&target.quantities).enumerate().all(is_as_meant)
        {
            return None;
        }
        let applied = Applied {
            characteristic: target.characteristic,
            field: target.field,
            before: before.text.clone(),
            after: target.text.clone(),
            clauses: (
                self.clause(slot).into(),
                target.quantities[slot.1].clause.of(&target.text).into(),
            ),
        };
        self.targets[slot.0] = target;
        Some(applied)
    }

    fn add(&mut self, characteristic: Characteristic, clause: &str) -> Applied {
        let clause = clause.split_whitespace().collect::<Vec<_>>().join(" ");
        let is_list = self.lists.contains(&characteristic);
        let single = self.targets.iter().position(|target| {
            target.characteristic == characteristic && !target.is_in_a_list && !is_list
        });
        let at = single.unwrap_or_else(|| {
            let is_in_a_list = is_list || self.prefers_lists;
            let field = if is_in_a_list { "targets" } else { "target" };
            let (text, quantities, edits) = (String::new(), Vec::new(), Vec::new());
            self.targets.push(Target {
                characteristic,
                field,
                text,
                quantities,
                node: None,
                origin: Origin::default(),
                edits,
                is_in_a_list,
            });
            self.targets.len() - 1
        });
        let target = &mut self.targets[at];
        let before = if target.text.is_empty() { ABSENT.into() } else { target.text.clone() };
        let joint = match target.text.chars().next_back() {
            None => "",
            Some('.' | ';') => " ",
            // After "Search: p95 < 1s", a semicolon would make the new clause the search's too.
            Some(_)
                if target.text.contains(':')
                    && target.quantities.iter().any(|own| !own.scope.is_empty()) =>
            {
                ". "
            }
            Some(_) => "; ",
        };
        target.edit(vec![(Span::empty(target.text.len()), format!("{joint}{clause}"))]);
        Applied {
            characteristic,
            field: target.field,
            before,
            after: target.text.clone(),
            clauses: (ABSENT.into(), clause),
        }
    }
}
