//! Compares what a spec names with what the code has.

mod claims;
mod namesakes;

use gatewright_codemap::inspect::Inspector;
use gatewright_codemap::tables::fold;
use gatewright_codemap::{CodeMap, Kind, SymbolId};
use gatewright_source::markdown::Markdown;
use gatewright_source::{Text, path};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use self::claims::Claim;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Aligned {
    pub name: String,
    pub kind: ClaimKind,
    pub status: Alignment,
    /// In the spec.
    pub line: usize,
    /// Where the code has it, as `path:line`.
    pub found: Option<String>,
    /// The fields that the spec gives it and the code lacks.
    pub missing_fields: Vec<String>,
    /// Those that only the code has. They alone make nothing divergent.
    pub extra_fields: Vec<String>,
    pub note: Option<String>,
    /// What an ambiguous name may mean, as `path:line name`.
    pub candidates: Vec<String>,
    #[serde(skip)]
    namesakes: Vec<SymbolId>,
    #[serde(skip)]
    pub(crate) file: Option<String>,
    #[serde(skip)]
    pub(crate) symbol: Option<SymbolId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ClaimKind {
    File,
    Entity,
    Function,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Alignment {
    Confirmed,
    Missing,
    Divergent,
    /// The code has several things of this name.
    Ambiguous,
}

impl Aligned {
    /// The symbol that it means, or those that it may.
    pub(crate) fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        self.symbol.into_iter().chain(self.namesakes.iter().copied())
    }

    fn confirm(&mut self, file: &str, line: usize) {
        (self.status, self.found, self.file) =
            (Alignment::Confirmed, Some(format!("{file}:{line}")), Some(file.into()));
    }

    fn leave_open(&mut self, candidates: Vec<String>) {
        const MOST_SHOWN: usize = 8;
        (self.status, self.note) =
            (Alignment::Ambiguous, Some(format!("the code has {} of this name", candidates.len())));
        self.candidates = candidates.into_iter().take(MOST_SHOWN).collect();
    }
}

struct Aligner<'m> {
    map: &'m CodeMap,
    by_name: FxHashMap<String, Vec<SymbolId>>,
    /// Fields, columns and parameters are no entities of their own.
    members: rustc_hash::FxHashSet<String>,
    /// All that the spec names, which may tell what a bare name means.
    mentioned: rustc_hash::FxHashSet<String>,
}

pub fn align(text: &Text, markdown: &Markdown, map: &CodeMap) -> Vec<Aligned> {
    let claims = claims::read(text.as_str(), markdown);
    let mentioned = claims.iter().map(|claim| claim.name.clone()).collect();
    let mut aligner =
        Aligner { map, by_name: FxHashMap::default(), members: Default::default(), mentioned };
    map.symbols().for_each(|id| aligner.by_name.entry(fold(map.name(id))).or_default().push(id));
    let fields = map.files.iter().flat_map(|file| {
        file.symbols.iter().filter(|symbol| !symbol.kind.is_listed()).map(|field| file.name(field))
    });
    let columns =
        map.tables.iter().flat_map(|table| &table.columns).map(|column| column.name.as_str());
    aligner.members = fields.chain(columns).map(fold).collect();
    let aligned = |claim: Claim| {
        let mut aligned = Aligned {
            name: claim.name.clone(),
            kind: claim.kind,
            status: Alignment::Missing,
            line: text.line_number(claim.at),
            found: None,
            missing_fields: Vec::new(),
            extra_fields: Vec::new(),
            note: None,
            candidates: Vec::new(),
            namesakes: Vec::new(),
            file: None,
            symbol: None,
        };
        if claim.kind == ClaimKind::File {
            aligner.file(&mut aligned)
        } else {
            aligner.entity(&claim, &mut aligned)?
        }
        Some(aligned)
    };
    claims.into_iter().filter_map(aligned).collect()
}

/// A private name may be written without its `#`.
fn is_spelt(in_code: &str, written: &str) -> bool {
    in_code == written || in_code.strip_prefix('#') == Some(written)
}

impl Aligner<'_> {
    fn file(&self, aligned: &mut Aligned) {
        let (wanted, paths) = (crate::glob::PlanPath::new(&aligned.name), &self.map.all_paths);
        let wanted = wanted.as_str();
        let is_it = |file: &&String| {
            format!("/{file}/").contains(&format!("/{}/", wanted.trim_end_matches('/')))
        };
        let namesakes: Vec<&String> = paths
            .iter()
            .filter(|file| path::name(file).eq_ignore_ascii_case(path::name(wanted)))
            .take(3)
            .collect();
        let endings: Vec<String> =
            paths.iter().filter(|file| file.ends_with(&format!("/{wanted}"))).cloned().collect();
        if endings.len() > 1 && paths.iter().all(|file| file != wanted) {
            aligned.leave_open(endings);
        } else if let Some(file) =
            paths.iter().find(|file| **file == wanted).or_else(|| paths.iter().find(is_it))
        {
            let found = if file.ends_with(&wanted) { file.clone() } else { wanted.to_owned() };
            (aligned.status, aligned.found, aligned.file) =
                (Alignment::Confirmed, Some(found.clone()), Some(found));
        } else if let [elsewhere] = namesakes[..] {
            (aligned.status, aligned.found, aligned.note) = (
                Alignment::Divergent,
                Some(elsewhere.clone()),
                Some("it is at another path".into()),
            );
        }
    }

    /// Looks for the claim in the code. `None` if the name turns out not to be a claim about the code.
    fn entity(&self, claim: &Claim, aligned: &mut Aligned) -> Option<()> {
        let (map, name) = (self.map, claim.name.as_str());
        let (owner, last) = name.rsplit_once('.').unwrap_or(("", name));
        if !owner.is_empty() && self.member(owner, last, aligned) {
            return Some(());
        }
        let mut symbols = self.by_name.get(&fold(last)).cloned().unwrap_or_default();
        let is_owned = |id: &SymbolId| {
            owner.is_empty() || map.named(name, [id.file()].into_iter()).contains(id)
        };
        symbols.retain(|id| {
            is_owned(id) && (claim.fields.is_empty() || map.symbol(*id).kind.has_members())
        });
        symbols.sort_by_key(|id| {
            (
                map.name(*id) != last,
                CodeMap::is_test(map.path(*id)),
                !map.is_top_level(*id),
                std::cmp::Reverse(map.impact(*id).dependents),
            )
        });
        let is_plural_of = |table: &&gatewright_codemap::tables::Table| {
            ["s", "es"].iter().any(|ending| table.is_called(&format!("{name}{ending}")))
        };
        let tables =
            || map.tables.iter().filter(|_| claim.kind == ClaimKind::Entity && owner.is_empty());
        let table = tables().find(|table| table.is_called(name)).or_else(|| {
            tables().find(is_plural_of).filter(|_| symbols.is_empty() && !claim.fields.is_empty())
        });
        // The exact name always matches. Another spelling matches only the same kind of thing, so a
        // function is not taken for a class.
        let is_like = |id: &&SymbolId| {
            is_spelt(map.name(**id), last)
                || (!claim.is_doubtful
                    && map.symbol(**id).kind.is_callable() == (claim.kind == ClaimKind::Function))
        };
        let meant = self.meant(claim, symbols.iter().filter(is_like).copied().collect());
        if table.is_none() && meant.len() > 1 {
            let place = |id: &SymbolId| {
                format!("{}:{} {}", map.path(*id), map.symbol(*id).line, map.full_name(*id))
            };
            aligned.leave_open(meant.iter().map(place).collect());
            aligned.namesakes = meant;
            return Some(());
        }
        let (file, line, has): (&str, usize, Vec<&str>) = match (table, meant.first()) {
            (Some(table), _) => (
                &table.path,
                table.line,
                table.columns.iter().map(|column| column.name.as_str()).collect(),
            ),
            (None, Some(&id)) => {
                aligned.symbol = Some(id);
                aligned.note = (!is_spelt(map.name(id), last))
                    .then(|| format!("the code spells it `{}`", map.name(id)));
                (map.path(id), map.symbol(id).line as usize, map.fields(id))
            }
            (None, None)
                if claim.is_doubtful
                    || (claim.fields.is_empty()
                        && claim.kind == ClaimKind::Entity
                        && self.members.contains(&fold(last))) =>
            {
                return None;
            }
            (None, None) => {
                aligned.missing_fields.clone_from(&claim.fields);
                return Some(());
            }
        };
        let methods = aligned.symbol.map(|id| map.members(id)).unwrap_or_default();
        let is_there = |field: &&String| {
            table.is_some_and(|table| {
                table.column(field).is_some() || table.relations.contains(field)
            }) || methods.iter().any(|id| fold(map.name(*id)) == fold(field))
        };
        aligned.missing_fields =
            claim.fields.iter().filter(|field| !is_there(field)).cloned().collect();
        let is_told = |own: &str| {
            claim.fields.iter().any(|field| {
                fold(field) == fold(own)
                    || table
                        .and_then(|table| table.column(field))
                        .is_some_and(|column| column.name == own)
            })
        };
        aligned.extra_fields = has
            .into_iter()
            .filter(|own| !claim.fields.is_empty() && !is_told(own))
            .map(String::from)
            .collect();
        (aligned.found, aligned.file) = (Some(format!("{file}:{line}")), Some(file.into()));
        aligned.status = if aligned.missing_fields.is_empty() && aligned.note.is_none() {
            Alignment::Confirmed
        } else {
            Alignment::Divergent
        };
        Some(())
    }

    /// Judges a member such as `Loan.due`, if the code has a `Loan`.
    fn member(&self, owner: &str, name: &str, aligned: &mut Aligned) -> bool {
        let map = self.map;
        let classes =
            self.by_name.get(&fold(owner)).into_iter().flatten().filter(|id| {
                map.symbol(**id).kind.has_members() && owner.ends_with(map.name(**id))
            });
        let members: Vec<SymbolId> = classes.flat_map(|id| map.members(*id)).collect();
        let table = map.tables.iter().find(|table| table.is_called(owner));
        let found = members.iter().find(|id| is_spelt(map.name(**id), name));
        aligned.symbol = found.copied().filter(|id| map.symbol(*id).kind.is_listed());
        let of_table = table
            .filter(|table| table.column(name).is_some())
            .map(|table| (table.path.as_str(), table.line));
        if let Some((file, line)) =
            found.map(|id| (map.path(*id), map.symbol(*id).line as usize)).or(of_table)
        {
            aligned.confirm(file, line);
        }
        // An object and a type may share a name, so the object may still have the member.
        aligned.found.is_some()
            || self.property(owner, name, aligned)
            || table.is_some()
            || !members.is_empty()
    }

    /// Confirms `api.loans.renew`, if the constant `api` is an object that has such a key.
    fn property(&self, owner: &str, name: &str, aligned: &mut Aligned) -> bool {
        let map = self.map;
        let is_it = |(written, id): &(&str, SymbolId)| {
            map.name(*id) == *written && map.symbol(*id).kind == Kind::Constant
        };
        let objects = owner.split('.').flat_map(|written| {
            self.by_name.get(&fold(written)).into_iter().flatten().map(move |id| (written, *id))
        });
        let found = objects.filter(is_it).find_map(|(_, id)| {
            Some((id, Inspector::of(&map.files[id.file()]).line_of_key(map.symbol(id), name)?))
        });
        let Some((object, line)) = found else { return false };
        aligned.confirm(map.path(object), line);
        aligned.symbol = map.children(object).find(|id| map.name(*id) == name).or(Some(object));
        true
    }
}
