//! Lays out one skill's two versions for comparison, and says in words what was lost.

use std::collections::BTreeMap;

use gatewright_findings::Place;
use gatewright_prose::phrases::has;
use gatewright_skills::{Document, Skill, Workspace, is_for_people};
use gatewright_source::files::Kind as FileKind;
use gatewright_source::text::shorten;
use gatewright_source::tree::Lookup;
use gatewright_source::{Span, path};
use rustc_hash::FxHashSet;

use super::Guard;
use crate::content::{Fate, Harm, Page, Tally, Versions};
use crate::lineage::Lineage;
use crate::order::find_reordered;
use crate::units::{self, Kind, Unit};

pub struct Loss {
    /// Where it would be now; in a deleted file, where it was.
    pub place: Place,
    pub was: Place,
    pub message: String,
    /// As it was written.
    pub text: String,
    /// The unit as it is now, if some of it is left.
    pub rest: String,
    /// It is whole, in a file that nothing leads to.
    pub is_stranded: bool,
}

const MOST_QUOTED: usize = 160;

pub(super) struct Inventory<'c, 'w> {
    pub before: &'w Workspace<'w>,
    pub after: &'w Workspace<'w>,
    pub lineage: &'c Lineage<'w>,
    pub guard: Guard,
    pub least_share: f64,
    /// The files of skills that text may have moved to.
    pub grown: Vec<&'w Document>,
}

impl Inventory<'_, '_> {
    fn is_guarded(&self, document: &Document) -> bool {
        self.guard == Guard::AllText
            || ((document.is_markdown || path::has_extension(&document.path, &["txt"]))
                && !is_for_people(&document.path)
                && path::name(&document.path) != "requirements.txt")
    }

    pub fn compare(&self, was: &Skill, now: Option<&Skill>) -> (Vec<Loss>, Tally) {
        let Some(now) = now else {
            return (self.skill_gone(was).into_iter().collect(), Tally::default());
        };
        let heir_of = |document: &Document| self.after.document(self.lineage.now(&document.path));
        let is_same = |document: &Document| {
            heir_of(document).is_some_and(|heir| heir.source() == document.source())
        };
        if was.files == now.files && was.documents.iter().all(is_same) {
            return Default::default();
        }
        let (was_reached, is_reached) = (was.reached(), now.reached());
        // A file that is too large or not text now is reported as that.
        let is_readable = |document: &&Document| match heir_of(document) {
            Some(heir) => heir.is_whole() && document.is_whole(),
            None => !self.after.tree.exists(self.lineage.now(&document.path)),
        };
        let is_stranded = |document: &Document| {
            was_reached.contains(&*document.path)
                && !is_reached.contains(self.lineage.now(&document.path))
        };
        let (same, changed): (Vec<&Document>, Vec<&Document>) =
            (was.documents.iter().filter(|document| self.is_guarded(document)).filter(is_readable))
                .partition(|document| is_same(document) && !is_stranded(document));
        let mut unchanged: Vec<&Document> = same.into_iter().filter_map(heir_of).collect();
        let linked = self.linked_outside(now);
        let own = now
            .documents
            .iter()
            .filter(|document| !unchanged.iter().any(|same| same.path == document.path));
        let is_wanted = |document: &&Document| {
            self.is_guarded(document) || self.before.document(&document.path).is_none()
        };
        let mut new: Vec<Page<'_>> = own
            .filter(is_wanted)
            .map(|document| Page::new(document, is_reached.contains(&*document.path), None))
            .collect();
        unchanged.retain(|document| is_reached.contains(&*document.path));
        let earlier: Vec<_> =
            linked.iter().map(|document| self.before.read_extra(&document.path)).collect();
        let of_links = linked.iter().zip(earlier.iter().map(Option::as_ref));
        let of_names =
            self.named_skills(now).map(|document| (document, self.before.document(&document.path)));
        for (document, earlier) in of_links.chain(of_names) {
            unchanged.push(document);
            // Lost text counts as moved to another file only if it is new there.
            if has_grown(document, earlier) {
                let known: FxHashSet<u64> =
                    earlier.into_iter().flat_map(units::read).map(|unit| unit.key).collect();
                let mut page = Page::new(document, true, None);
                page.units.retain(|unit| !known.contains(&unit.key));
                new.push(page);
            }
        }
        let index_of =
            |heir: &Document| new.iter().position(|page| page.document.path == heir.path);
        let page = |document| {
            Page::new(
                document,
                was_reached.contains(&*(document as &Document).path),
                heir_of(document).and_then(index_of),
            )
        };
        let old: Vec<Page<'_>> = changed.into_iter().map(page).collect();
        let versions = Versions {
            old: &old,
            new: &new,
            unchanged: &unchanged,
            renamed: &self.new_names(was, now),
            least_share: self.least_share,
            // `check --since` is lenient, since a false alarm costs a reviewer's time. In the loop it
            // only costs a reverted step.
            least_share_in_place: if self.guard == Guard::AllText {
                self.least_share
            } else {
                self.least_share / 4.0
            },
        };
        let mut fates = versions.fates();
        // A diff shows a new order plainly, but nobody reads the loop's steps one by one.
        if self.guard == Guard::AllText {
            old.iter().zip(&mut fates).for_each(|(page, fates)| find_reordered(page, fates, &new));
        }
        let mut losses: Vec<Loss> = old
            .iter()
            .zip(&fates)
            .flat_map(|(page, fates)| describe(&versions, page, fates, now))
            .collect();
        losses.extend(self.files_outgrown(was));
        losses.extend(self.files_gone(was, now, &was_reached));
        (losses, versions.tally(&fates))
    }

    fn skill_gone(&self, skill: &Skill) -> Option<Loss> {
        let entry = skill.entry();
        let has_copy =
            self.after.skills.iter().any(|other| other.entry().source() == entry.source());
        let fate = if self.after.tree.exists(&entry.path) {
            "is no longer checked, as git now ignores it"
        } else {
            "is gone"
        };
        (!has_copy).then(|| Loss {
            place: skill.place_of("name"),
            was: skill.place_of("name"),
            message: format!(
                "the skill `{}` {fate}: “{}”",
                shorten(skill.name(), 80),
                shorten(&skill.listing(), MOST_QUOTED)
            ),
            text: entry.source().to_owned(),
            rest: String::new(),
            is_stranded: false,
        })
    }

    fn files_outgrown(&self, was: &Skill) -> impl Iterator<Item = Loss> {
        let is_outgrown = |document: &&Document| {
            self.is_guarded(document)
                && self.after.skipped.iter().any(|skipped| skipped.path == *document.path)
        };
        was.documents.iter().filter(is_outgrown).map(|document| Loss {
            place: document.opening(),
            was: document.opening(),
            message: "this file can no longer be read, so what it lost is not known".into(),
            text: String::new(),
            rest: String::new(),
            is_stranded: false,
        })
    }

    /// Scripts and assets, of which only the removal is reported.
    fn files_gone(&self, was: &Skill, now: &Skill, reached: &FxHashSet<&str>) -> Vec<Loss> {
        let is_gone = |file: &&String| {
            reached.contains(file.as_str())
                && !is_for_people(file)
                && !self.before.document(file).is_some_and(|document| self.is_guarded(document))
                && !self.after.tree.exists(self.lineage.now(file))
        };
        let loss = |file: &String| {
            let way = path::relative(file, &was.folder);
            let was = Place { path: file.as_str().into(), span: Span::default() };
            Loss {
                place: now.entry().opening(),
                was,
                message: format!("the file `{way}` is gone"),
                text: way,
                rest: String::new(),
                is_stranded: false,
            }
        };
        was.files.iter().filter(is_gone).map(loss).collect()
    }

    /// Markdown beyond the skill's folder that it links to.
    fn linked_outside(&self, skill: &Skill) -> Vec<Document> {
        let references = skill.documents.iter().flat_map(|document| &document.references);
        let targets = references.filter_map(|reference| match &reference.target {
            Lookup::Found(file, FileKind::File) if path::is_markdown(file) => Some(file),
            _ => None,
        });
        let is_outside = |file: &&String| {
            !path::is_within(file, &skill.folder) && path::is_within(file, &self.after.tree.root)
        };
        let targets: std::collections::BTreeSet<_> = targets.filter(is_outside).collect();
        targets.into_iter().filter_map(|file| self.after.read_extra(file)).collect()
    }

    /// The changed files of other skills that this one names, as after a split.
    fn named_skills<'s>(&'s self, skill: &'s Skill) -> impl Iterator<Item = &'s Document> {
        let is_named = move |document: &&&Document| {
            self.after.skill_of(document).is_some_and(|other| {
                other.collection == skill.collection
                    && other.folder != skill.folder
                    && has(skill.entry().source(), other.name())
                    && other.reached().contains(&*document.path)
            })
        };
        self.grown.iter().filter(is_named).copied()
    }

    fn new_names(&self, was: &Skill, now: &Skill) -> Vec<(String, String)> {
        let mut names = Vec::new();
        for (from, to) in self.lineage.renames().filter(|(from, _)| {
            was.documents.iter().any(|document| document.source().contains(path::name(from)))
        }) {
            names.push((path::relative(from, &was.folder), path::relative(to, &now.folder)));
            names.push((path::name(from).to_owned(), path::name(to).to_owned()));
        }
        names.push((was.name().to_owned(), now.name().to_owned()));
        names.retain(|(from, to)| from != to && from != ".");
        names
    }
}

pub(super) fn has_grown(document: &Document, earlier: Option<&Document>) -> bool {
    earlier.is_none_or(|earlier| document.source().len() > earlier.source().len())
}

fn describe(
    versions: &Versions<'_, '_>,
    page: &Page<'_>,
    fates: &[Fate],
    skill: &Skill,
) -> Vec<Loss> {
    let (source, mut losses, mut start) = (page.document.source(), Vec::new(), 0);
    let is_one_cause = |a: &Fate, b: &Fate| match (&a.harm, &b.harm) {
        (Some(Harm::Gone), Some(Harm::Gone)) => true,
        (Some(Harm::Stranded), Some(Harm::Stranded)) => {
            a.now.map(|at| at.0) == b.now.map(|at| at.0)
        }
        _ => false,
    };
    for run in fates.chunk_by(is_one_cause) {
        let range = start..start + run.len();
        start = range.end;
        let Some(harm) = &run[0].harm else { continue };
        let units = &page.units[range.clone()];
        let span = units[0].span.join(units[units.len() - 1].span);
        let was = page.document.at(span);
        let in_heir = |fate: &Fate| fate.now.filter(|(now, _)| Some(*now) == page.heir);
        let beside = fates[range.end..]
            .iter()
            .find_map(in_heir)
            .or_else(|| fates[..range.start].iter().rev().find_map(in_heir));
        let place = (run[0].now.or(beside).map(|at| versions.place(at)))
            .or_else(|| page.heir.map(|heir| versions.new[heir].document.opening()))
            .unwrap_or_else(|| was.clone());
        let (what, quote) =
            (summary(units, page), |text: &str| format!("“{}”", shorten(text, MOST_QUOTED)));
        let opening =
            units.iter().find(|unit| !matches!(unit.kind, Kind::Heading(_))).unwrap_or(&units[0]);
        let opening = quote(&opening.said());
        let message = match harm {
            Harm::Gone if page.heir.is_none() && units.len() == page.units.len() => {
                format!("this file is gone ({what}): {opening}")
            }
            Harm::Gone => format!("lost from about here: {what}: {opening}"),
            Harm::Cut(text) => {
                format!("this {} no longer says {}", units[0].kind.name(), quote(text))
            }
            Harm::Dropped(facts, text) => {
                let facts: Vec<String> =
                    facts.iter().take(5).map(|fact| format!("`{}`", shorten(fact, 60))).collect();
                format!(
                    "this {} lost {}; it said {}",
                    units[0].kind.name(),
                    facts.join(", "),
                    quote(text)
                )
            }
            Harm::Reversed(word, text) => {
                format!("this {} gained `{word}`; it said {}", units[0].kind.name(), quote(text))
            }
            Harm::Reordered(step, previous) => {
                format!("the order changed: {} came after {}", quote(step), quote(previous))
            }
            Harm::Stranded => format!(
                "nothing leads to `{}`, so an agent cannot find {what}: {opening}",
                path::relative(&place.path, &skill.folder)
            ),
        };
        let rest = run[0]
            .now
            .filter(|_| *harm != Harm::Stranded)
            .map(|(now, _)| place.span.of(versions.new[now].document.source()).to_owned());
        let is_stranded = *harm == Harm::Stranded;
        losses.push(Loss {
            place,
            was,
            message,
            text: span.of(source).to_owned(),
            rest: rest.unwrap_or_default(),
            is_stranded,
        });
    }
    losses
}

/// Such as: the section “Checks” with 2 steps and a code block.
fn summary(units: &[Unit], page: &Page<'_>) -> String {
    let title = matches!(units[0].kind, Kind::Heading(_))
        .then(|| page.document.markdown.headings_above(units[0].span.start()).next())
        .flatten();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    units[usize::from(title.is_some())..]
        .iter()
        .for_each(|unit| *counts.entry(unit.kind.name()).or_default() += 1);
    let counted = counts.iter().map(|(name, count)| {
        if *count == 1 { format!("a {name}") } else { format!("{count} {name}s") }
    });
    let counted = counted.collect::<Vec<_>>().join(", ");
    match title {
        Some(title) if counted.is_empty() => format!("the heading “{}”", shorten(&title.text, 60)),
        Some(title) => format!("the section “{}” with {counted}", shorten(&title.text, 60)),
        None => counted,
    }
}
