//! An epic's constraints, as sentences or in the older labelled form.

use gatewright_source::data::Node;
use gatewright_source::{Error, path};

use super::{Driver, Drivers, Kind};
use crate::yaml::{self, Lines};
use crate::{Characteristic, quantity};

/// Each sentence below `node`, with the characteristic that a key above it names.
fn sentences<'n>(
    node: &'n Node,
    home: Option<Characteristic>,
    out: &mut Vec<(String, &'n Node, Option<Characteristic>)>,
) {
    let home = ["characteristic", "type", "kind"]
        .iter()
        .find_map(|key| Characteristic::parse(yaml::text(node, key)?))
        .or(home);
    if let Some(own) =
        ["value", "target", "constraint", "text"].iter().find_map(|key| yaml::field(node, key))
    {
        return sentences(own, home, out);
    }
    out.extend(
        node.text().filter(|_| !yaml::is_nothing(node)).map(|text| (text.to_owned(), node, home)),
    );
    node.list().into_iter().flatten().for_each(|item| sentences(item, home, out));
    for field in node.fields().iter().filter(|field| !field.key.starts_with("source")) {
        let home = Characteristic::parse(&field.key).or(home);
        match field.node.text().filter(|_| !yaml::is_nothing(&field.node)) {
            // YAML reads "- RTO: 4h" as a mapping, and the key is part of the sentence.
            Some(text)
                if Characteristic::parse(&field.key)
                    .is_none_or(|_| field.key.eq_ignore_ascii_case("availability")) =>
            {
                out.push((format!("{}: {text}", field.key.replace('_', " ")), &field.node, home))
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
    for (text, node, home) in found {
        let reading = quantity::read(&text, home);
        let driver = Driver {
            kind: Kind::EpicConstraint,
            reference: id.into(),
            quote: text,
            origin: lines.origin(node.span.start()),
        };
        drivers.take(driver, reading).iter_mut().for_each(|claim| claim.subject = subject.clone());
    }
    Ok(())
}
