//! What the architect is told of the code, the most relevant first.

mod files;
mod pieces;
mod quotes;
mod search;

use std::collections::BTreeMap;

use gatewright_codemap::tables::{self, Table};
use gatewright_codemap::{Cluster, CodeMap, Stability, SymbolId, folder_of};
use gatewright_source::path;
use gatewright_source::text::shorten;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use self::files::{File, Purpose};
use self::quotes::Quotes;
use self::search::Query;
use super::context::Budget;
use crate::align::{self, Aligned};
use crate::{Plan, Plans};

/// The files whose other symbols are listed.
const OUTLINED_FILES: usize = 25;
const MOST_HIGH_IMPACT: usize = 30;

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

fn alignment(claim: &Aligned) -> Value {
    let mut entry = json!(claim);
    entry.as_object_mut().into_iter().for_each(|fields| {
        fields.retain(|key, value| key != "line" && !value.is_null() && *value != json!([]))
    });
    entry
}

fn table(table: &Table) -> Value {
    let keys = table
        .foreign_keys
        .iter()
        .map(|key| format!("{} -> {}", key.columns.join(", "), key.references));
    let columns: Vec<String> =
        table.columns.iter().map(|column| format!("{} {}", column.name, column.r#type)).collect();
    json!({"table": table.full_name(), "path": table.path, "columns": columns.join(", "), "foreign_keys": keys.collect::<Value>()})
}

/// The names in each folder. The folders with the best files are kept, and the project's top always.
fn tree(files: &[File<'_>], budget: &mut Budget) -> Value {
    const MOST_NAMES: usize = 120;
    let mut folders: BTreeMap<&str, (usize, Vec<&str>)> = BTreeMap::new();
    for (rank, file) in files.iter().enumerate() {
        folders
            .entry(folder_of(file.path))
            .or_insert((rank, Vec::new()))
            .1
            .push(path::name(file.path));
    }
    let mut folders = Vec::from_iter(folders);
    folders.sort_by_key(|(folder, (rank, _))| (!folder.is_empty(), *rank));
    let entry = |(folder, (_, mut names)): (&str, (usize, Vec<&str>))| {
        let more = names.split_off(names.len().min(MOST_NAMES)).len();
        names.sort_unstable();
        let mut entry = json!({"folder": if folder.is_empty() { "." } else { folder }, "files": names.join(", ")});
        if more > 0 {
            entry["more_files"] = more.into();
        }
        entry
    };
    let mut kept = budget.fill("folders", 0.15, folders.into_iter().map(entry).collect());
    kept.as_array_mut()
        .into_iter()
        .for_each(|kept| kept.sort_by_key(|entry| entry["folder"].to_string()));
    kept
}

/// Source has the first turn. Tests and docs have shares of their own, since they would seldom win on words alone.
fn choose_quotes(quotes: &mut Quotes<'_>, budget: &mut Budget) {
    const FOR_OUTLINES: f64 = 0.08;
    let mut room = budget.share(1.0 - FOR_OUTLINES);
    for (purpose, share) in [
        (Purpose::Source, 0.66),
        (Purpose::Test, 0.75),
        (Purpose::Doc, 1.0),
        (Purpose::Source, 1.0),
        (Purpose::Test, 1.0),
    ] {
        let spent = quotes.choose(purpose, (room as f64 * share) as usize);
        room -= spent;
        budget.spend(spent);
    }
    for (purpose, what) in [
        (Purpose::Source, "source files"),
        (Purpose::Test, "test files"),
        (Purpose::Doc, "documents"),
    ] {
        let (cut, total) = quotes.files_cut(purpose);
        budget.note_cut(cut, total, &format!("{what} (in part or whole)"));
    }
}

/// What the quotes do not show of a file.
fn outline(map: &CodeMap, at: usize, quotes: &Quotes<'_>) -> Value {
    const MOST_SYMBOLS: usize = 25;
    let source = &map.files[at];
    let is_local = |id: &SymbolId| {
        source.parent(map.symbol(*id)).is_some_and(|outer| outer.kind.is_callable())
    };
    let mut unseen: Vec<SymbolId> =
        map.symbols_in(at).filter(|id| !quotes.shows(*id) && !is_local(id)).collect();
    unseen.sort_by_key(|id| std::cmp::Reverse(map.impact(*id).dependents));
    let more = unseen.split_off(unseen.len().min(MOST_SYMBOLS)).len();
    unseen.sort_unstable();
    let symbols = unseen
        .into_iter()
        .map(|id| signature(map, id))
        .chain((more > 0).then(|| format!("and {more} more")));
    json!({"path": source.path, "lines": source.text.lines().count(), "cluster": map.cluster_of[at], "other_symbols": symbols.collect::<Value>()})
}

/// `related` are the paths, from the project's top, of the other specs that the request holds.
pub(super) fn of(plans: &Plans<'_>, plan: &Plan, related: &[&str], budget: &mut Budget) -> Value {
    let map = plans.map();
    if map.files.is_empty()
        && map.tables.is_empty()
        && !map.all_paths.iter().any(|file| crate::is_source_file(file))
    {
        return Value::Null;
    }
    let sources: Vec<_> = (plan.specs.iter().map(|spec| &spec.source))
        .chain(plan.defects.iter().map(|defect| &defect.source))
        .collect();
    let mut aligned: Vec<Aligned> = sources
        .iter()
        .flat_map(|source| align::align(&source.text, &source.markdown, map))
        .collect();
    let mut seen = FxHashSet::default();
    aligned.retain(|claim| seen.insert((claim.name.clone(), claim.missing_fields.clone())));
    let sent: Vec<String> = (sources.iter().map(|source| source.path.to_string()))
        .chain(related.iter().map(|file| path::join(&plans.tree.root, file)))
        .collect();
    let query = Query::of(&Vec::from_iter(sources.iter().map(|source| source.text.as_str())));
    let mut files = files::ranked(plans, &query, &aligned, &sent);
    // The plan itself is only laid over the project, and is not there yet.
    files.retain(|file| path::join(plans.code_root(), file.path) != *plan.source.path);
    let best: Vec<usize> = (files.iter().filter(|file| file.purpose == Purpose::Source))
        .filter_map(|file| file.mapped)
        .take(OUTLINED_FILES)
        .collect();

    let mut tables = tables::distinct(&map.tables);
    tables.sort_by_key(|table| {
        (aligned.iter().all(|claim| !table.is_called(&claim.name)), !query.has(&table.name))
    });
    let migrations = map
        .all_paths
        .iter()
        .filter(|file| file.contains("migration") || file.ends_with(".sql"))
        .rev();
    let holds_best =
        |(at, _): &(usize, &Cluster)| best.iter().any(|file| map.cluster_of[*file] == Some(*at));
    let cluster = |(at, cluster): (usize, &Cluster)| json!({"cluster": at, "name": cluster.name, "files": cluster.files.len(), "cohesion": cluster.cohesion});
    let mut shared = map.high_impact();
    shared.retain(|id| best.contains(&id.file()));
    shared.sort_by_key(|id| !query.has(map.name(*id)));
    shared.truncate(MOST_HIGH_IMPACT);
    let impact = |id: SymbolId| {
        json!(format!("{}: blast radius {}", map.id(id), map.impact(id).blast_radius))
    };
    let mut code = json!({
        "alignment": budget.fill("names in the alignment", 0.2, aligned.iter().map(alignment).collect()),
        "tree": tree(&files, budget),
        "migrations": budget.fill("migrations", 0.01, migrations.map(|file| json!(file)).collect()),
        "tables": budget.fill("tables", 0.15, tables.iter().map(table).collect()),
        "clusters": budget.fill("clusters", 0.02, map.clusters.iter().enumerate().filter(holds_best).map(cluster).collect()),
        "high_impact": budget.fill("high-impact symbols", 0.015, shared.into_iter().map(impact).collect()),
    });

    let mut quotes = Quotes::rank(map, &files, &query, &aligned);
    choose_quotes(&mut quotes, budget);
    for (key, purpose) in
        [("source", Purpose::Source), ("tests", Purpose::Test), ("docs", Purpose::Doc)]
    {
        code[key] = quotes.to_json(purpose);
    }
    code["files"] =
        budget.fill("outlines", 1.0, best.iter().map(|at| outline(map, *at, &quotes)).collect());
    code
}
