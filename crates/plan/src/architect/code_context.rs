//! What the architect is told of the code, the most relevant first.

use std::collections::BTreeMap;

use gatewright_codemap::{CodeMap, HIGH_IMPACT, Stability, SymbolId};
use gatewright_source::text::shorten;
use serde_json::{Value, json};

use super::context::Budget;
use crate::Plan;
use crate::align::{self, Aligned};
use crate::related::Terms;

/// Files by how much they bear on the specs: what those name, what uses or is used by that, and
/// what is worded alike.
fn ranked_files(map: &CodeMap, aligned: &[Aligned], wording: &str) -> Vec<usize> {
    let names = |at: usize| {
        map.symbols_in(at)
            .map(|id| map.name(id))
            .chain([map.files[at].path.as_str()])
            .collect::<Vec<_>>()
            .join(" ")
    };
    let outlines: Vec<String> = (0..map.files.len()).map(names).collect();
    let terms = Terms::of_all(std::iter::once(wording).chain(outlines.iter().map(String::as_str)));
    let mut scores: Vec<f64> = terms[1..].iter().map(|file| terms[0].cosine(file)).collect();
    let mut is_named = vec![false; map.files.len()];
    aligned
        .iter()
        .filter_map(|claim| map.file(claim.file.as_ref()?))
        .for_each(|file| is_named[file] = true);
    let mut is_near = is_named.clone();
    for reference in &map.references {
        is_near[reference.file as usize] |= is_named[reference.to.file()];
        is_near[reference.to.file()] |= is_named[reference.file as usize];
    }
    for (file, score) in scores.iter_mut().enumerate() {
        *score += if is_named[file] {
            2.0
        } else if is_near[file] {
            0.1
        } else {
            0.0
        };
    }
    let mut files: Vec<usize> = (0..map.files.len()).collect();
    files.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
    files
}

fn signature(map: &CodeMap, id: SymbolId) -> String {
    let (file, symbol, impact) = (&map.files[id.file()], map.symbol(id), map.impact(id));
    let owner =
        file.parent(symbol).map(|parent| format!("{}.", file.name(parent))).unwrap_or_default();
    let fields = Some(map.fields(id))
        .filter(|fields| symbol.kind.has_members() && !fields.is_empty())
        .map(|fields| format!(" {{{}}}", shorten(&fields.join(", "), 300)));
    let mark = match impact.stability {
        Stability::Stable => String::new(),
        Stability::Hub | Stability::Bridge => format!(" [shared: {} users]", impact.dependents),
    };
    format!("{owner}{}{}{mark}", shorten(file.head(symbol), 160), fields.unwrap_or_default())
}

pub(super) fn of(map: &CodeMap, plan: &Plan, budget: &mut Budget) -> Value {
    const MOST_SYMBOLS: usize = 60;
    const NEIGHBOURS: usize = 4;
    const SMALL_FILE_LINES: usize = 250;
    if map.files.is_empty() && map.tables.is_empty() {
        return Value::Null;
    }
    let sources: Vec<_> = plan
        .specs
        .iter()
        .map(|spec| &spec.source)
        .chain(plan.defects.iter().map(|defect| &defect.source))
        .collect();
    let mut aligned: Vec<Aligned> = sources
        .iter()
        .flat_map(|source| align::align(&source.text, &source.markdown, map))
        .collect();
    let mut seen = rustc_hash::FxHashSet::default();
    aligned.retain(|claim| seen.insert((claim.name.clone(), claim.missing_fields.clone())));
    let wording: String = sources.iter().map(|source| source.text.as_str()).collect();
    let files = ranked_files(map, &aligned, &wording);
    let claim = |claim: &Aligned| {
        let mut entry = json!(claim);
        entry.as_object_mut().into_iter().for_each(|fields| {
            fields.retain(|key, value| key != "line" && !value.is_null() && *value != json!([]))
        });
        entry
    };
    let mut folders: BTreeMap<&str, usize> = BTreeMap::new();
    map.all_paths.iter().for_each(|file| {
        *folders.entry(file.rsplit_once('/').map_or(".", |(folder, _)| folder)).or_default() += 1
    });
    let mut folders: Vec<(&str, usize)> = folders.into_iter().collect();
    folders.sort_by_key(|(folder, _)| folder.matches('/').count());
    let mut tables: Vec<_> = map.tables.iter().collect();
    tables.sort_by_key(|table| aligned.iter().all(|claim| !table.is_called(&claim.name)));
    let table = |table: &&gatewright_codemap::tables::Table| {
        let keys: Vec<String> = table
            .foreign_keys
            .iter()
            .map(|key| format!("{} -> {}", key.columns.join(", "), key.references))
            .collect();
        let columns: Vec<String> = table
            .columns
            .iter()
            .map(|column| format!("{} {}", column.name, column.r#type))
            .collect();
        json!({"table": table.name, "path": table.path, "columns": columns.join(", "), "foreign_keys": keys})
    };
    let outline = |&at: &usize| {
        let symbols: Vec<String> =
            map.symbols_in(at).take(MOST_SYMBOLS).map(|id| signature(map, id)).collect();
        json!({"path": map.files[at].path, "lines": map.files[at].text.lines().count(), "cluster": map.cluster_of[at], "symbols": symbols})
    };
    // A small file that a spec names is given whole, and of a large one the symbols that it names.
    let is_small = |at: usize| map.files[at].text.lines().count() <= SMALL_FILE_LINES;
    let is_named =
        |at: &usize| aligned.iter().any(|claim| claim.file.as_ref() == Some(&map.files[*at].path));
    let (named, others): (Vec<usize>, Vec<usize>) =
        files.iter().copied().filter(|&at| is_small(at)).partition(is_named);
    let parts = aligned.iter().filter_map(|claim| claim.symbol).filter(|id| !is_small(id.file()));
    let whole = |at: usize| json!({"path": map.files[at].path, "code": map.files[at].text});
    let code = named.into_iter().map(whole).chain(parts.map(|id| json!({"path": map.id(id), "code": map.symbol(id).span.of(&map.files[id.file()].text)})));
    // Show neighbouring files too, since an outline does not show how the project wires up and tests its code.
    let has_code = |at: &usize| map.symbols_in(*at).next().is_some();
    let code = code.chain(others.into_iter().filter(has_code).take(NEIGHBOURS).map(whole));
    let is_relevant = |id: &SymbolId| {
        files.iter().take(40).any(|file| *file == id.file())
            && map.impact(*id).blast_radius >= HIGH_IMPACT
    };
    let impact = |id: SymbolId| {
        json!(format!("{}: blast radius {}", map.id(id), map.impact(id).blast_radius))
    };
    let cluster = |(at, cluster): (usize, &gatewright_codemap::Cluster)| json!({"cluster": at, "name": cluster.name, "files": cluster.files.len(), "cohesion": cluster.cohesion});
    let migrations = map
        .all_paths
        .iter()
        .filter(|file| file.contains("migration") || file.ends_with(".sql"))
        .rev();
    json!({
        "alignment": budget.fill("names in the alignment", 0.2, aligned.iter().map(claim).collect()),
        "folders": budget.fill("folders", 0.04, folders.iter().map(|(folder, count)| json!(format!("{folder} ({count} files)"))).collect()),
        "migrations": budget.fill("migrations", 0.02, migrations.map(|file| json!(file)).collect()),
        "tables": budget.fill("tables", 0.15, tables.iter().map(table).collect()),
        "clusters": budget.fill("clusters", 0.04, map.clusters.iter().enumerate().map(cluster).collect()),
        "high_impact": budget.fill("high-impact symbols", 0.03, map.high_impact().into_iter().filter(is_relevant).map(impact).collect()),
        "source": budget.fill("pieces of source", 0.45, code.collect()),
        "files": budget.fill("files", 1.0, files.iter().map(outline).collect()),
    })
}
