//! Groups files that use each other, by the Louvain method in a fixed order.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::CodeMap;
use crate::modules::folder_of;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Cluster {
    /// The folder that holds most of it, and its most used file.
    pub name: String,
    pub files: Vec<String>,
    /// The share of its files' links that stay inside it.
    pub cohesion: f64,
}

/// For each node, its neighbours and the weight of each link. A link to itself counts twice.
type Graph = Vec<BTreeMap<usize, f64>>;

/// The clusters, largest first, and each file's. A file that has no link is in none.
pub(crate) fn find(map: &CodeMap) -> (Vec<Cluster>, Vec<Option<usize>>) {
    let across =
        map.references.iter().filter(|reference| reference.file as usize != reference.to.file());
    let mut links: Vec<_> =
        across.map(|reference| (reference.file as usize, reference.to)).collect();
    links.sort_unstable();
    links.dedup();
    let (mut graph, mut uses): (Graph, _) =
        (vec![BTreeMap::new(); map.files.len()], vec![0; map.files.len()]);
    for (from, to) in links {
        *graph[from].entry(to.file()).or_default() += 1.0;
        *graph[to.file()].entry(from).or_default() += 1.0;
        uses[to.file()] += 1;
    }
    let community = communities(&graph);
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    (0..graph.len())
        .filter(|&file| !graph[file].is_empty())
        .for_each(|file| groups.entry(community[file]).or_default().push(file));
    let mut groups: Vec<Vec<usize>> = groups.into_values().collect();
    groups.sort_by_key(|files| (std::cmp::Reverse(files.len()), files[0]));
    let mut cluster_of = vec![None; graph.len()];
    let describe = |(index, files): (usize, &Vec<usize>)| {
        let (mut inside, mut outside, mut folders) = (0.0, 0.0, BTreeMap::<&str, usize>::new());
        for &file in files {
            cluster_of[file] = Some(index);
            *folders.entry(folder_of(&map.files[file].path)).or_default() += 1;
            for (&other, weight) in &graph[file] {
                if community[other] == community[file] {
                    inside += weight / 2.0
                } else {
                    outside += weight
                }
            }
        }
        let folder =
            folders.iter().rev().max_by_key(|(_, count)| **count).map_or("", |(folder, _)| folder);
        let centre = files
            .iter()
            .rev()
            .max_by_key(|&&file| uses[file])
            .map_or("", |&file| &map.files[file].path);
        Cluster {
            name: if folder == folder_of(centre) {
                centre.into()
            } else {
                format!("{folder}/, around {centre}")
            },
            files: files.iter().map(|&file| map.files[file].path.clone()).collect(),
            cohesion: (inside / (inside + outside) * 100.0_f64).round() / 100.0,
        }
    };
    (groups.iter().enumerate().map(describe).collect(), cluster_of)
}

fn communities(files: &Graph) -> Vec<usize> {
    let (mut of_file, mut graph): (Vec<usize>, Graph) = ((0..files.len()).collect(), files.clone());
    loop {
        let mut numbers = BTreeMap::new();
        let number = |community: usize| {
            let next = numbers.len();
            *numbers.entry(community).or_insert(next)
        };
        let of_node: Vec<usize> = move_nodes(&graph).into_iter().map(number).collect();
        if numbers.len() == graph.len() {
            return of_file;
        }
        of_file.iter_mut().for_each(|node| *node = of_node[*node]);
        let mut merged: Graph = vec![BTreeMap::new(); numbers.len()];
        for (node, links) in graph.iter().enumerate() {
            links.iter().for_each(|(&other, weight)| {
                *merged[of_node[node]].entry(of_node[other]).or_default() += weight
            });
        }
        graph = merged;
    }
}

/// Moves each node to the neighbouring community where modularity gains most, until none moves.
fn move_nodes(graph: &Graph) -> Vec<usize> {
    const MOST_ROUNDS: usize = 20;
    let degrees: Vec<f64> = graph.iter().map(|links| links.values().sum()).collect();
    let (total, mut sizes, mut community) =
        (degrees.iter().sum::<f64>(), degrees.clone(), (0..graph.len()).collect::<Vec<_>>());
    for _ in 0..MOST_ROUNDS {
        let mut has_moved = false;
        for node in (0..graph.len()).filter(|&node| degrees[node] > 0.0) {
            let own = community[node];
            sizes[own] -= degrees[node];
            let mut pulls = BTreeMap::from([(own, 0.0)]);
            graph[node]
                .iter()
                .filter(|(other, _)| **other != node)
                .for_each(|(&other, weight)| *pulls.entry(community[other]).or_default() += weight);
            let gain = |target: usize| pulls[&target] - sizes[target] * degrees[node] / total;
            let best = pulls.keys().fold(own, |best, &target| {
                if gain(target) > gain(best) + 1e-9 { target } else { best }
            });
            sizes[best] += degrees[node];
            community[node] = best;
            has_moved |= best != own;
        }
        if !has_moved {
            break;
        }
    }
    community
}
