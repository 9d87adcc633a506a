//! Tries a change's deltas on the main specs, in the order that `openspec archive` applies them.

use gatewright_findings::{Finding, Findings, Place, Rule, Severity};
use gatewright_source::similarity::closest;
use gatewright_source::text::shorten;
use gatewright_source::{Span, path};
use rustc_hash::{FxHashMap, FxHashSet};

use super::requirement_file::{Entry, RequirementFile, Section};
use crate::brief::documents::Nearby;
use crate::load::{Loader, Source, first_line};
use crate::model::Plan;
use crate::rules::delta_lost::RULE as LOST;
use crate::rules::delta_refused::RULE as REFUSED;
use crate::rules::list;

pub(super) fn inspect(loader: &Loader<'_>, plan: &mut Plan) {
    let file = plan.source.path.clone();
    let Some(at) = file.rfind("/openspec/changes/").filter(|_| !plan.is_archived) else { return };
    let (home, change) = (&file[..at + "/openspec".len()], path::parent(&file));
    let is_under_way = plan.own().iter().any(|task| task.is_open());
    for file in Nearby::of(loader.tree, change).beside(&["specs"]) {
        let way = path::below(&file, change).filter(|way| !way.contains("/."));
        let Some(way) = way.filter(|way| path::is_markdown(way)) else { continue };
        let Some(source) = loader.companion(&file) else { continue };
        let delta = RequirementFile::read(&source);
        let out = &mut plan.noticed;
        let mut trial = Trial { loader, home, change, way, source: &source, is_under_way, out };
        if path::name(way) == "spec.md" && path::parent(way) != "specs" {
            trial.run(&delta);
        } else if let Some(heading) = delta.delta_heading {
            (trial.report(&REFUSED, heading, "OpenSpec reads no delta from this file".into()))
                .help("Move its requirements to `specs/CAPABILITY/spec.md` in the change.");
        }
    }
}

struct Trial<'a> {
    loader: &'a Loader<'a>,
    /// The `openspec` folder.
    home: &'a str,
    change: &'a str,
    /// From the change to the delta, which is also the way from `home` to the main spec.
    way: &'a str,
    source: &'a Source,
    is_under_way: bool,
    out: &'a mut Findings,
}

/// The main spec's requirements as they stand, by [`folded`] name, each with its exact name.
type Standing<'a> = FxHashMap<String, (&'a str, &'a Entry<'a>)>;

impl Trial<'_> {
    fn report(&mut self, rule: &'static Rule, span: Span, message: String) -> &mut Finding {
        self.out.report(rule, Place { path: self.source.path.clone(), span }, message)
    }

    fn run(&mut self, delta: &RequirementFile<'_>) {
        let has_entries = delta.entries.iter().any(|entry| entry.section.is_delta());
        if !has_entries && delta.renames.is_empty() {
            let span = delta.delta_heading.unwrap_or_else(|| first_line(self.source));
            self.report(
                &REFUSED,
                span,
                "this delta adds, changes and removes no requirement".into(),
            )
            .help("Write `## ADDED Requirements`, and under it `### Requirement: Name`.");
            return;
        }
        self.check_alone(delta);
        let Some(file) = self.loader.file_at(&path::join(self.home, self.way)) else {
            return self.apply(delta, Standing::default(), None);
        };
        let Some(source) = self.loader.companion(&file) else { return };
        let main = RequirementFile::read(&source);
        let mut names = FxHashSet::default();
        let stray =
            main.entries.iter().find(|it| it.section != Section::Main || !names.insert(it.name));
        let flaw = (main.delta_heading.map(|line| (line, "it has a delta's heading")))
            .or(stray
                .map(|it| (it.line, "a requirement is repeated, or outside `## Requirements`")));
        if let Some((span, flaw)) = flaw {
            let message = format!("no change can be archived into this spec: {flaw}");
            let delta = Place { path: self.source.path.clone(), span: first_line(self.source) };
            (self.out.report(&REFUSED, Place { path: source.path.clone(), span }, message))
                .related(delta, "a delta for it")
                .cause("main spec")
                .help("Put each requirement once, under the one heading `## Requirements`.");
            return;
        }
        let standing = main.entries.iter().map(|entry| (folded(entry.name), (entry.name, entry)));
        self.apply(delta, standing.collect(), Some(&source));
    }

    /// What is wrong whatever the main spec says.
    fn check_alone(&mut self, delta: &RequirementFile<'_>) {
        for &line in &delta.misspelt {
            self.report(&LOST, line, "OpenSpec does not read this heading as a requirement".into())
                .help("Write it as `### Requirement: Name`.");
        }
        for &line in &delta.half_renames {
            self.report(&REFUSED, line, "this rename lacks its other half".into())
                .help("Follow each `FROM:` line with its `TO:` line.");
        }
        let renamed_from: FxHashSet<&str> = delta.renames.iter().map(|it| it.from).collect();
        let renamed_to: FxHashSet<&str> = delta.renames.iter().map(|it| it.to).collect();
        let mut names = FxHashSet::default();
        for entry in &delta.entries {
            let name = quoted(entry.name);
            let is_renamed = match entry.section {
                Section::Added => renamed_to.contains(entry.name),
                _ => renamed_from.contains(entry.name),
            };
            let (fault, help) = match entry.section {
                Section::Main | Section::Other => {
                    self.report(
                        &LOST,
                        entry.line,
                        format!("{name} is under no delta heading, so it is never applied"),
                    );
                    continue;
                }
                Section::Renamed => continue,
                _ if !names.insert(entry.name) => {
                    ("is in this delta twice", "Keep one of the two.")
                }
                _ if is_renamed => {
                    ("is also renamed", "To change it too, put its new name under MODIFIED.")
                }
                Section::Added | Section::Modified if entry.scenarios.is_empty() => {
                    ("has no scenario", "Add `#### Scenario: Name`, with four hashes.")
                }
                _ => continue,
            };
            self.report(&REFUSED, entry.line, format!("{name} {fault}")).help(help);
        }
    }

    fn apply<'m>(
        &mut self,
        delta: &RequirementFile<'m>,
        mut standing: Standing<'m>,
        main: Option<&Source>,
    ) {
        let exact = |standing: &Standing<'m>, name: &str| {
            standing.get(&folded(name)).filter(|(own, _)| *own == name).map(|&(_, entry)| entry)
        };
        for rename in &delta.renames {
            let (from, to) = (folded(rename.from), folded(rename.to));
            let is_synced = exact(&standing, rename.to).is_some()
                && (from == to || !standing.contains_key(&from));
            match exact(&standing, rename.from) {
                Some(_) if from != to && standing.contains_key(&to) => {
                    let message = format!("the main spec already has {}", quoted(rename.to));
                    self.report(&REFUSED, rename.line, message).help("Choose another name.");
                }
                Some(entry) => {
                    standing.remove(&from);
                    standing.insert(to, (rename.to, entry));
                }
                None if is_synced => {}
                None => _ = self.missing(&REFUSED, "renames", rename.from, rename.line, &standing),
            }
        }
        for entry in delta.under(Section::Removed) {
            if exact(&standing, entry.name).is_some() {
                standing.remove(&folded(entry.name));
            } else if standing.contains_key(&folded(entry.name)) {
                self.missing(&REFUSED, "removes", entry.name, entry.line, &standing);
            } else {
                // OpenSpec takes it to be removed already, which it may be once the work is done.
                let most = if self.is_under_way { Severity::Medium } else { Severity::Low };
                let finding = self.missing(&LOST, "removes", entry.name, entry.line, &standing);
                finding.severity = finding.severity.min(most);
            }
        }
        for entry in delta.under(Section::Modified) {
            match exact(&standing, entry.name).zip(main) {
                Some((old, main)) => self.keeps_scenarios(entry, old, main),
                None => _ = self.missing(&REFUSED, "modifies", entry.name, entry.line, &standing),
            }
        }
        for entry in delta.under(Section::Added) {
            let Some((&(name, old), main)) = standing.get(&folded(entry.name)).zip(main) else {
                continue;
            };
            let [new_text, old_text] = [(entry, self.source), (old, main)]
                .map(|(entry, source)| entry.body.of(source.text.as_str()).trim().lines());
            // The same text means that the main spec was brought up to date early.
            if name != entry.name || !new_text.eq(old_text) {
                let message =
                    format!("the delta adds {}, which the main spec already has", quoted(name));
                (self.report(&REFUSED, entry.line, message))
                    .related(Place { path: main.path.clone(), span: old.line }, "the present one")
                    .help("Move it under `## MODIFIED Requirements`, or give it another name.");
            }
        }
    }

    fn keeps_scenarios(&mut self, new: &Entry<'_>, old: &Entry<'_>, main: &Source) {
        let mut kept: FxHashMap<&str, usize> = FxHashMap::default();
        new.scenarios.iter().for_each(|name| *kept.entry(name).or_default() += 1);
        let is_dropped = |name: &&&str| {
            kept.get_mut(**name).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        };
        let dropped: Vec<String> =
            old.scenarios.iter().filter(is_dropped).map(|it| quoted(it)).collect();
        if !dropped.is_empty() && !new.scenarios.is_empty() {
            let noun = if dropped.len() == 1 { "scenario" } else { "scenarios" };
            let message =
                format!("{} leaves out the main spec's {noun} {}", quoted(new.name), list(dropped));
            (self.report(&REFUSED, new.line, message))
                .related(Place { path: main.path.clone(), span: old.line }, "the present one")
                .help("MODIFIED replaces the whole requirement, so repeat each scenario under its name.");
        }
    }

    fn missing(
        &mut self,
        rule: &'static Rule,
        verb: &str,
        name: &str,
        line: Span,
        standing: &Standing<'_>,
    ) -> &mut Finding {
        let mut message =
            format!("the delta {verb} {}, which the main spec does not have", quoted(name));
        let earlier = self.change_that_adds(name);
        let mut names: Vec<&str> = standing.values().map(|&(name, _)| name).collect();
        names.sort_unstable();
        let near =
            standing.get(&folded(name)).map(|&(name, _)| name).or_else(|| closest(name, names));
        message.extend(near.map(|near| format!("; did you mean {}?", quoted(near))));
        let help = match &earlier {
            Some(change) => format!("Archive `{change}` first, which adds it."),
            None => format!(
                "Copy its heading from `openspec/{}`. A new requirement goes under ADDED.",
                self.way
            ),
        };
        let severity = if earlier.is_some() { Severity::Low } else { rule.severity };
        self.report(rule, line, message).severity(severity).help(help)
    }

    /// Changes may build on each other, and then need only be archived in order.
    fn change_that_adds(&self, name: &str) -> Option<String> {
        let changes = path::parent(self.change);
        let listing = self.loader.tree.listing(changes);
        let mut others =
            listing.as_deref().ok()?.iter().filter(|it| it.name != path::name(self.change));
        let found = others.find(|other| {
            let file = self.loader.file_at(&format!("{changes}/{}/{}", other.name, self.way));
            file.and_then(|file| self.loader.read(&file).ok()).is_some_and(|source| {
                let delta = RequirementFile::read(&source);
                delta.under(Section::Added).any(|entry| entry.name == name)
                    || delta.renames.iter().any(|rename| rename.to == name)
            })
        });
        found.map(|change| change.name.clone())
    }
}

/// Names that differ only in letter case or spacing are a slip, and never two requirements.
fn folded(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", shorten(name, 80))
}
