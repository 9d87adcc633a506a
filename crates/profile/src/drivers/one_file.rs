//! The pins, systems and epics that stand in one file with the targets.

use gatewright_source::Error;
use gatewright_source::data::{Node, Value};
use gatewright_source::similarity::closest;

use super::{Driver, Drivers, Kind, epics, inventory, project};
use crate::characteristic::as_key;
use crate::splice::OWN_KEYS;
use crate::yaml::{self, Lines};
use crate::{Sources, document, quantity};

const KEYS: [&str; 5] = ["pins", "systems", "epics", "compliance", "security_level"];
const NAME_KEYS: [&str; 4] = ["id", "name", "title", "capability"];

pub(super) fn read(sources: &Sources, drivers: &mut Drivers) -> Result<(), Error> {
    let lines = Lines::of(&sources.profile);
    let root = lines.mapping()?;
    check_keys(&lines, &root, drivers)?;
    project::read_pins(&lines, &root, "pins", drivers)?;
    project::read(sources, &lines, drivers)?;
    for (name, system) in entries(&root, "systems") {
        let statements = sentences(system, "limits").into_iter();
        let statements = statements.map(|sentence| (sentence.offset, sentence.text)).collect();
        let (reference, subject) = (format!("systems.{name}"), subject(&name, system));
        inventory::take(&lines, &reference, subject, Some(system), statements, drivers);
    }
    for (name, epic) in entries(&root, "epics") {
        epics::take(&lines, &name, &subject(&name, epic), sentences(epic, "constraints"), drivers);
    }
    Ok(())
}

/// A misspelt key must not drop its pins without a word.
fn check_keys(lines: &Lines<'_>, root: &Node, drivers: &mut Drivers) -> Result<(), Error> {
    let container = document::container(root).map(|node| node.span);
    for field in root.fields() {
        let key = as_key(&field.key);
        let is_read = KEYS.iter().chain(&OWN_KEYS).any(|known| *known == key)
            || ["grounded_tools", "quality_profile", "security_profile"].contains(&key.as_str())
            || Some(field.node.span) == container;
        match closest(&key, KEYS) {
            _ if is_read => {}
            Some(near) => {
                let error = lines.error(field.key_span, format!("unknown key `{}`", field.key));
                return Err(error.hint(format!("did you mean `{near}`?")));
            }
            None if field.node.text().is_some() => {}
            None => {
                let (quote, origin) = (field.key.clone(), lines.origin(field.key_span.start()));
                let whole = Driver {
                    kind: Kind::ProjectProfilePin,
                    reference: String::new(),
                    quote,
                    origin,
                };
                drivers.not_judged.push(whole.not_judged("this key is not read"));
            }
        }
    }
    Ok(())
}

/// Each system or epic with its name, from a mapping by name or from a list.
fn entries<'n>(root: &'n Node, key: &str) -> Vec<(String, &'n Node)> {
    match yaml::field(root, key) {
        Some(map) if map.is_map() => {
            map.fields().iter().map(|field| (field.key.clone(), &field.node)).collect()
        }
        _ => {
            let named = |(index, item): (usize, &'n Node)| match (
                NAME_KEYS.iter().find_map(|key| yaml::text(item, key)),
                item.fields(),
            ) {
                (Some(name), _) => (name.to_owned(), item),
                (None, [only]) => (only.key.clone(), &only.node),
                (None, _) => ((index + 1).to_string(), item),
            };
            yaml::items(root, key).iter().enumerate().map(named).collect()
        }
    }
}

fn subject(name: &str, entry: &Node) -> std::collections::BTreeSet<String> {
    let others = NAME_KEYS.iter().filter_map(|key| yaml::text(entry, key));
    quantity::scope_of(&others.chain([name]).collect::<Vec<_>>().join(" "))
}

/// All that an entry says, under `key` or directly, beside its name.
fn sentences(entry: &Node, key: &str) -> Vec<epics::Sentence> {
    let mut found = Vec::new();
    let mut rest = entry.clone();
    if let Value::Map(fields) = &mut rest.value {
        let is_set_apart =
            |own: &str| NAME_KEYS.contains(&own) || [key, "in_request_path"].contains(&own);
        fields.retain(|field| !is_set_apart(&as_key(&field.key)));
    }
    yaml::field(entry, key)
        .into_iter()
        .chain([&rest])
        .for_each(|node| epics::sentences(node, None, &mut found));
    found
}
