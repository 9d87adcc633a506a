//! An epic's constraints, as sentences or in the older labelled form.

use std::collections::BTreeSet;

use gatewright_source::data::Node;
use gatewright_source::{Error, path};

use super::{Driver, Drivers, Kind};
use crate::yaml::{self, Lines};
use crate::{Characteristic, quantity};

pub(super) struct Sentence {
    pub text: String,
    pub offset: usize,
    /// The characteristic that a key above it names.
    home: Option<Characteristic>,
}

/// Each sentence below `node`.
pub(super) fn sentences(node: &Node, home: Option<Characteristic>, out: &mut Vec<Sentence>) {
    let home = ["characteristic", "type", "kind"]
        .iter()
        .find_map(|key| Characteristic::parse(yaml::text(node, key)?))
        .or(home);
    if let Some(own) =
        ["value", "target", "constraint", "text"].iter().find_map(|key| yaml::field(node, key))
    {
        return sentences(own, home, out);
    }
    out.extend(node.text().filter(|_| !yaml::is_nothing(node)).map(|text| Sentence {
        text: text.into(),
        offset: node.span.start(),
        home,
    }));
    node.list().into_iter().flatten().for_each(|item| sentences(item, home, out));
    for field in node.fields().iter().filter(|field| !field.key.starts_with("source")) {
        let home = Characteristic::parse(&field.key).or(home);
        match field.node.text().filter(|_| !yaml::is_nothing(&field.node)) {
            // YAML reads "- RTO: 4h" as a mapping, and the key is part of the sentence.
            Some(text)
                if Characteristic::parse(&field.key)
                    .is_none_or(|_| field.key.eq_ignore_ascii_case("availability")) =>
            {
                let text = format!("{}: {text}", field.key.replace('_', " "));
                out.push(Sentence { text, offset: field.node.span.start(), home })
            }
            _ => sentences(&field.node, home, out),
        }
    }
}

pub(super) fn read(lines: &Lines<'_>, drivers: &mut Drivers) -> Result<(), Error> {
    let whole = lines.mapping()?;
    let root = yaml::field(&whole, "epic").filter(|inner| inner.is_map()).unwrap_or(&whole);
    let id = yaml::text(root, "id").unwrap_or(path::stem(&lines.file.path));
    let names = ["capability", "title", "name"].iter().filter_map(|key| yaml::text(root, key));
    let subject = quantity::scope_of(&names.chain([id]).collect::<Vec<_>>().join(" "));
    let mut found = Vec::new();
    ["intent.constraints", "constraints"]
        .iter()
        .filter_map(|path| yaml::field(root, path))
        .for_each(|node| sentences(node, None, &mut found));
    take(lines, id, &subject, found, drivers);
    Ok(())
}

pub(super) fn take(
    lines: &Lines<'_>,
    id: &str,
    subject: &BTreeSet<String>,
    constraints: Vec<Sentence>,
    drivers: &mut Drivers,
) {
    for Sentence { text, offset, home } in constraints {
        let reading = quantity::read(&text, home);
        let driver = Driver {
            kind: Kind::EpicConstraint,
            reference: id.into(),
            quote: text,
            origin: lines.origin(offset),
        };
        drivers.take(driver, reading).iter_mut().for_each(|claim| claim.subject = subject.clone());
    }
}
