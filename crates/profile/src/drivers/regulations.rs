//! Regulatory floors, and which of them the project profile calls for.

use gatewright_prose::phrases::has_any;
use gatewright_prose::words::plain;
use gatewright_prose::{negation, sentences};
use gatewright_source::Error;
use gatewright_source::data::Node;

use super::{Driver, Drivers, Kind, project};
use crate::yaml::{self, File, Lines};
use crate::{Characteristic, Sources, quantity};

const VERSION: u32 = 1;

#[derive(Debug, Clone)]
pub(crate) struct Floor {
    regulation: String,
    clause: String,
    pub characteristic: Characteristic,
    pub target: String,
    met_by: Vec<String>,
}

impl Floor {
    /// `text` is in lower case.
    pub fn is_met_by(&self, text: &str) -> bool {
        let is_denied = |text: &str| {
            quantity::takes_back(text)
                || negation::affirms(text, &["optional", "disabled", "tbd", "tbc"])
        };
        let states = |clause: &str| {
            let said = |phrase: &&String| has_any(clause, &[phrase.as_str()]);
            self.met_by.iter().filter(said).any(|phrase| is_denied(phrase) || !is_denied(clause))
        };
        text.contains(&self.target.to_lowercase())
            || sentences::statements(text).flat_map(|part| part.split(',')).any(states)
    }
}

fn built_in() -> Vec<Floor> {
    let file = File { path: "floors.yaml".into(), text: include_str!("../floors.yaml").into() };
    floors(&Lines::of(&file)).expect("the built-in floors are tested")
}

pub(crate) fn is_built_in_floor(text: &str) -> bool {
    built_in().iter().any(|floor| floor.target == text)
}

fn floors(lines: &Lines<'_>) -> Result<Vec<Floor>, Error> {
    let root = lines.mapping()?;
    if let Some(version) = yaml::field(&root, "version").filter(|node| {
        node.text()
            .and_then(|text| text.parse::<u32>().ok())
            .is_none_or(|version| version > VERSION)
    }) {
        return Err(lines.error(
            version.span,
            format!("this gatewright reads version {VERSION} of a floors file"),
        ));
    }
    if let Some(unknown) =
        root.fields().iter().find(|field| !["version", "floors"].contains(&field.key.as_str()))
    {
        return Err(lines.error(
            unknown.key_span,
            format!("unknown key `{}`; floors go under `floors`", unknown.key),
        ));
    }
    let floor = |item: &Node| {
        let needed = |key: &str| {
            yaml::text(item, key)
                .ok_or_else(|| lines.error(item.span, format!("a floor needs `{key}`")))
        };
        Ok(Floor {
            regulation: needed("regulation")?.into(),
            clause: yaml::text(item, "clause").unwrap_or("").into(),
            characteristic: project::characteristic(lines, needed("characteristic")?, item)?,
            target: needed("target")?.into(),
            met_by: yaml::items(item, "met_by")
                .iter()
                .filter_map(Node::text)
                .map(str::to_lowercase)
                .collect(),
        })
    };
    yaml::items(&root, "floors").iter().map(floor).collect()
}

/// The entries that name what applies now. A roadmap does not.
fn entries(root: &Node) -> Vec<&Node> {
    let Some(compliance) =
        ["compliance", "profile.compliance", "profile.compliance_hints", "compliance_hints"]
            .iter()
            .find_map(|path| yaml::field(root, path))
    else {
        return Vec::new();
    };
    if !compliance.is_map() {
        return compliance.items().iter().collect();
    }
    let is_required = yaml::text(compliance, "required")
        .is_none_or(|required| !["false", "no"].contains(&required.to_lowercase().as_str()));
    let applies = |key: &str| {
        key.contains("in_scope")
            || ["regulations", "frameworks"].contains(&key)
            || (key == "categories" && is_required)
    };
    compliance
        .fields()
        .iter()
        .filter(|field| applies(&field.key))
        .flat_map(|field| field.node.items())
        .collect()
}

/// "PCI-DSS v4", "pci" and "SOC2 Type II" name their regulations; "GDPR (not yet)" does not.
fn names(entry: &str, regulation: &str) -> bool {
    const NOT_NOW: &[&str] =
        &["non", "n/a", "roadmap", "planned", "future", "later", "out of scope", "exempt"];
    let joined = |text: &str| plain(text).replace(' ', "");
    let words = plain(entry);
    let starts = words.match_indices(' ').map(|(at, _)| joined(&words[at..]));
    let is_named = starts.into_iter().any(|rest| rest.starts_with(&joined(regulation)))
        || (regulation == "PCI DSS" && words.contains(" pci "));
    let lower = entry.to_lowercase();
    is_named && !has_any(&lower, NOT_NOW) && !quantity::takes_back(&lower.replace("without", ""))
}

pub(super) fn read(
    sources: &Sources,
    lines: &Lines<'_>,
    root: &Node,
    drivers: &mut Drivers,
) -> Result<(), Error> {
    let mut known = built_in();
    known.extend(
        sources
            .floors
            .iter()
            .map(|file| floors(&Lines::of(file)))
            .collect::<Result<Vec<_>, _>>()?
            .concat(),
    );
    let listed = entries(root).into_iter().filter(|entry| !yaml::is_nothing(entry));
    let listed: Vec<(&Node, String)> = listed
        .map(|entry| {
            let name = entry.text().or_else(|| {
                ["name", "regulation", "value", "id", "category"]
                    .iter()
                    .find_map(|key| yaml::text(entry, key))
            });
            let name = name.map(|name| {
                format!(
                    "{} {}",
                    gatewright_source::text::shorten(name, 200),
                    yaml::text(entry, "status").unwrap_or("")
                )
            });
            name.map(|name| (entry, name)).ok_or_else(|| {
                lines.error(entry.span, "an entry of `compliance` must name a regulation")
            })
        })
        .collect::<Result<_, _>>()?;
    let driver = |entry: &Node, reference, quote: &str| Driver {
        kind: Kind::RegulatoryPin,
        reference,
        quote: quote.trim().into(),
        origin: lines.origin(entry.span.start()),
    };
    for (entry, name) in
        listed.iter().filter(|(_, name)| !known.iter().any(|floor| names(name, &floor.regulation)))
    {
        // A standard with levels, such as "WCAG 2.1 AA", is its own floor.
        let reading = quantity::read(name, None);
        if reading.quantities.is_empty() {
            drivers.not_judged.push(
                driver(entry, String::new(), name)
                    .not_judged("no floors are known for it, or it does not apply yet"),
            );
        } else {
            drivers.take(driver(entry, name.trim().into(), name), reading);
        }
    }
    for floor in known {
        let Some((entry, _)) = listed.iter().find(|(_, name)| names(name, &floor.regulation))
        else {
            continue;
        };
        // With no clause there is nothing to cite, which fails the run if the floor is ever used.
        let reference = if floor.clause.is_empty() {
            String::new()
        } else {
            format!("{} {}", floor.regulation, floor.clause)
        };
        let (driver, reading) = (
            driver(entry, reference, &floor.target),
            quantity::read(&floor.target, Some(floor.characteristic)),
        );
        if reading.quantities.is_empty() {
            drivers.worded_floors.push((driver, floor));
        } else {
            drivers
                .take(driver, reading)
                .iter_mut()
                .for_each(|claim| claim.characteristic = Some(floor.characteristic));
        }
    }
    Ok(())
}
