//! How much depends on each symbol.

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{CodeMap, SymbolId};

const MOST_HOPS: usize = 5;
const MOST_REACHED: usize = 1_000;
/// The blast radius from which a symbol is of high impact.
pub const HIGH_IMPACT: u32 = 10;
const HUB_DEPENDENTS: u32 = 3;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stability {
    #[default]
    Stable,
    /// Three or more symbols use it.
    Hub,
    /// Code in another cluster uses it.
    Bridge,
}

#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Impact {
    /// The symbols and files that use it directly.
    pub dependents: u32,
    /// Those that depend on it within five steps, counted up to 1,000.
    pub blast_radius: u32,
    pub stability: Stability,
}

pub(crate) fn measure(map: &CodeMap) -> Vec<Vec<Impact>> {
    // Each file has a node of its own after its symbols, for the code at its top.
    let starts: Vec<usize> = map
        .files
        .iter()
        .scan(0, |next, file| Some(std::mem::replace(next, *next + file.symbols.len() + 1)))
        .collect();
    let count = map.files.iter().map(|file| file.symbols.len() + 1).sum();
    let node = |id: SymbolId| starts[id.file()] + id.index();
    let (mut users, mut is_bridge) = (vec![Vec::<u32>::new(); count], vec![false; count]);
    for reference in &map.references {
        let file = reference.file as usize;
        let from = reference.from.map_or(starts[file] + map.files[file].symbols.len(), node);
        users[node(reference.to)].push(from as u32);
        is_bridge[node(reference.to)] |= map.cluster_of[file]
            != map.cluster_of[reference.to.file()]
            && !CodeMap::is_test(&map.files[file].path);
    }
    users.par_iter_mut().for_each(|users| {
        users.sort_unstable();
        users.dedup();
    });
    let of_file = |(marks, reached): &mut (Vec<bool>, Vec<u32>), file: usize| {
        let impact = |at: usize| {
            let dependents = users[at].len() as u32;
            let stability = match () {
                () if is_bridge[at] => Stability::Bridge,
                () if dependents >= HUB_DEPENDENTS => Stability::Hub,
                () => Stability::Stable,
            };
            Impact { dependents, blast_radius: reach(&users, at, marks, reached), stability }
        };
        (starts[file]..starts[file] + map.files[file].symbols.len()).map(impact).collect()
    };
    (0..map.files.len())
        .into_par_iter()
        .map_init(|| (vec![false; count], Vec::new()), of_file)
        .collect()
}

/// `marks` is all false before and after.
fn reach(users: &[Vec<u32>], start: usize, marks: &mut [bool], reached: &mut Vec<u32>) -> u32 {
    reached.clear();
    reached.push(start as u32);
    marks[start] = true;
    let mut from = 0;
    'search: for _ in 0..MOST_HOPS {
        let frontier = std::mem::replace(&mut from, reached.len())..reached.len();
        for at in frontier {
            for &user in &users[reached[at] as usize] {
                if reached.len() > MOST_REACHED {
                    break 'search;
                } else if !std::mem::replace(&mut marks[user as usize], true) {
                    reached.push(user);
                }
            }
        }
    }
    reached.iter().for_each(|&node| marks[node as usize] = false);
    reached.len() as u32 - 1
}
