//! Which of several symbols of one name a spec means.

use gatewright_codemap::tables::fold;
use gatewright_codemap::{CodeMap, SymbolId};
use rustc_hash::FxHashSet;

use super::claims::Claim;
use super::{Aligner, is_spelt};

/// Keeps those that fit, unless none does.
fn prefer(symbols: &mut Vec<SymbolId>, fits: impl Fn(SymbolId) -> bool) {
    if symbols.iter().any(|id| fits(*id)) {
        symbols.retain(|id| fits(*id));
    }
}

impl Aligner<'_> {
    /// More than one is left if nothing in the spec tells them apart.
    pub(super) fn meant(&self, claim: &Claim, mut symbols: Vec<SymbolId>) -> Vec<SymbolId> {
        let (map, name) = (self.map, claim.name.rsplit('.').next().unwrap_or(""));
        let owner = |id: SymbolId| map.files[id.file()].parent(map.symbol(id));
        let owner_name = |id: SymbolId| owner(id).map(|owner| map.files[id.file()].name(owner));
        prefer(&mut symbols, |id| is_spelt(map.name(id), name));
        prefer(&mut symbols, |id| !CodeMap::is_test(map.path(id)));
        // Declarations, constructors and local functions are seldom what a spec speaks of.
        prefer(&mut symbols, |id| {
            !map.path(id).ends_with(".d.ts") && !map.path(id).ends_with(".pyi")
        });
        prefer(&mut symbols, |id| owner_name(id) != Some(name));
        prefer(&mut symbols, |id| owner(id).is_none_or(|owner| !owner.kind.is_callable()));
        prefer(&mut symbols, |id| {
            let path = map.path(id);
            let mut endings = path.match_indices('/').map(|(at, _)| &path[at + 1..]).chain([path]);
            endings.any(|ending| self.mentioned.contains(ending))
        });
        prefer(&mut symbols, |id| {
            owner_name(id).is_some_and(|owner| self.mentioned.contains(owner))
        });
        prefer(&mut symbols, |id| {
            map.fields(id)
                .into_iter()
                .any(|own| claim.fields.iter().any(|field| fold(field) == fold(own)))
        });
        // Overloads are one thing, and so are the parts of a class.
        let (mut places, mut parts) = (FxHashSet::default(), FxHashSet::default());
        symbols.retain(|id| {
            let is_new = places.insert((id.file(), map.full_name(*id))) && !parts.contains(id);
            parts.extend(map.family(*id));
            is_new
        });
        symbols
    }
}
