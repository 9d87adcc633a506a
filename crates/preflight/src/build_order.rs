//! The order in which to build the components.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use gatewright_prose::words::plain;
use rustc_hash::FxHashMap;

use crate::artifact::{Component, Role};

/// Finds a component by its id or its name.
pub(crate) struct Index(FxHashMap<String, usize>);

impl Index {
    pub fn of<'c>(components: impl IntoIterator<Item = &'c Component>) -> Self {
        let keys = components.into_iter().enumerate().flat_map(|(index, component)| {
            [&component.component_id, &component.component_name].map(|key| (plain(key), index))
        });
        Self(keys.collect())
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.0.get(&plain(name)).copied()
    }
}

/// What each component needs, among these.
pub(crate) fn needs(components: &[&Component]) -> Vec<Vec<usize>> {
    let index = Index::of(components.iter().copied());
    let of = |component: &&Component| {
        component.depends_on.iter().filter_map(|name| index.find(name)).collect()
    };
    components.iter().map(of).collect()
}

/// A topological order. Among those that are ready, core components go first, then those that
/// mitigate more risks. Components on or behind a cycle are left out.
pub(crate) fn order<'c>(components: &[&'c Component]) -> Vec<&'c Component> {
    let needs = needs(components);
    let mut waiting: Vec<usize> = needs.iter().map(Vec::len).collect();
    let mut dependents = vec![Vec::new(); components.len()];
    for (dependent, needed) in needs.iter().enumerate() {
        needed.iter().for_each(|&needed| dependents[needed].push(dependent));
    }
    let priority = |index: usize| {
        let component = components[index];
        (component.classification == Role::Core, component.addresses_risks.len(), Reverse(index))
    };
    let mut ready: BinaryHeap<_> =
        (0..components.len()).filter(|&index| waiting[index] == 0).map(priority).collect();
    let mut order = Vec::new();
    while let Some((.., Reverse(index))) = ready.pop() {
        order.push(components[index]);
        for &dependent in &dependents[index] {
            waiting[dependent] -= 1;
            ready.extend((waiting[dependent] == 0).then(|| priority(dependent)));
        }
    }
    order
}
