//! Replays a delta log on its source, to see whether it gives the refined profile.

use gatewright_prose::nothing::is_none;
use gatewright_source::data::Node;
use serde_json::{Map, Value, json};

use crate::characteristic::as_key;
use crate::document::{self, NAME_KEYS, Section};
use crate::refined::Logged;
use crate::{Characteristic, yaml};

pub(crate) fn key_of(name: &str) -> String {
    Characteristic::parse(name).map_or_else(|| as_key(name), |known| known.name().into())
}

/// A section's fields, with all of its targets as one list under `targets`.
pub(crate) fn fields(section: &Section<'_>) -> Map<String, Value> {
    let is_own = |key: &str| !["target", "targets"].contains(&key) && !NAME_KEYS.contains(&key);
    let own =
        section.node.fields().iter().map(|field| (as_key(&field.key), yaml::to_value(&field.node)));
    let mut fields: Map<String, Value> =
        own.filter(|(key, value)| is_own(key) && !value.is_null()).collect();
    let targets =
        section.holders().into_iter().flat_map(|(_, holder)| holder.items()).map(yaml::to_value);
    fields.insert(
        "targets".into(),
        targets.filter(|target| !target.is_null() && target != "").collect(),
    );
    fields
}

pub(crate) struct Replay {
    pub sections: Map<String, Value>,
    /// The whole text before and after each delta. It ends early at one whose `before` is not there.
    pub wholes: Vec<(String, String)>,
}

pub(crate) fn replay(source: &Node, log: &[Logged<'_>]) -> Replay {
    let mut sections: Map<String, Value> = document::sections(source)
        .iter()
        .map(|section| (key_of(section.name), fields(section).into()))
        .collect();
    let step = |delta: &Logged<'_>| {
        let section =
            sections.entry(key_of(delta.text("characteristic"))).or_insert(json!({"targets": []}));
        let key = Some(delta.field()).filter(|key| key != "target").unwrap_or("targets".into());
        let place = key.split('.').try_fold(section, |value, step| {
            (value.is_object() || value.is_null()).then(|| &mut value[step])
        });
        apply(place?, delta)
    };
    let wholes = log.iter().map_while(step).collect();
    Replay { sections, wholes }
}

fn apply(value: &mut Value, delta: &Logged<'_>) -> Option<(String, String)> {
    let (before, after) = (delta.value("before"), delta.value("after"));
    let as_list = |text: &str| text.lines().collect::<Value>();
    let edit = |value: &mut Value| {
        let old = value.as_str().filter(|text| text.contains(&before))?.to_owned();
        let new = old.replacen(&before, &after, 1);
        *value = new.as_str().into();
        Some((old, new))
    };
    match value {
        _ if yaml::field(delta.node, "after").is_some_and(|after| after.list().is_some()) => {
            (*value == as_list(&before)).then(|| *value = as_list(&after))?
        }
        Value::Null => is_none(&before).then(|| *value = after.as_str().into())?,
        Value::Array(items) => {
            let holds = |item: &Value| {
                !is_none(&before) && item.as_str().is_some_and(|text| text.contains(&before))
            };
            match items
                .iter()
                .position(|item| *item == *before)
                .or_else(|| items.iter().position(holds))
            {
                Some(at) if is_none(&after) => _ = items.remove(at),
                Some(at) => return edit(&mut items[at]),
                None => is_none(&before).then(|| items.push(after.as_str().into()))?,
            }
        }
        _ => return edit(value),
    }
    Some((before, after))
}
