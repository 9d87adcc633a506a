//! A quality profile, in any of the shapes that are in use.

use gatewright_source::Span;
use gatewright_source::data::Node;

use crate::Characteristic;
use crate::yaml;

pub(crate) const CONTAINERS: [&str; 5] = [
    "characteristics",
    "iso_25010_profile",
    "quality_profile.iso_25010",
    "quality_profile.characteristics",
    "targets",
];
/// What names an item when the characteristics are a list.
pub(crate) const NAME_KEYS: [&str; 3] = ["characteristic", "name", "id"];

pub(crate) struct Section<'n> {
    /// As it is written.
    pub name: &'n str,
    pub characteristic: Option<Characteristic>,
    pub name_span: Span,
    pub node: &'n Node,
}

pub(crate) fn container(root: &Node) -> Option<&Node> {
    CONTAINERS.iter().filter_map(|path| yaml::field(root, path)).find(|node| node.text().is_none())
}

pub(crate) fn sections(root: &Node) -> Vec<Section<'_>> {
    let Some(container) = container(root) else { return Vec::new() };
    let section = |name, name_span, node| Section {
        name,
        characteristic: Characteristic::parse(name),
        name_span,
        node,
    };
    let of_map =
        container.fields().iter().map(|field| section(&field.key, field.key_span, &field.node));
    let of_list = container.list().into_iter().flatten().filter_map(|item| {
        let name = NAME_KEYS.iter().find_map(|key| yaml::field(item, key))?;
        Some(section(name.text()?, name.span, item))
    });
    of_map.chain(of_list).collect()
}

impl<'n> Section<'n> {
    /// The fields that hold targets, each with its key. A section may also be its target alone.
    pub fn holders(&self) -> Vec<(&'static str, &'n Node)> {
        let fields = ["target", "targets"]
            .into_iter()
            .filter_map(|key| Some((key, yaml::field(self.node, key)?)));
        let own_key = if self.node.list().is_some() { "targets" } else { "target" };
        let own =
            (!self.node.is_map() && !yaml::is_nothing(self.node)).then_some((own_key, self.node));
        fields.chain(own).collect()
    }

    /// Each text that is a target, with the key of its field.
    pub fn targets(&self) -> Vec<(&'static str, &'n Node)> {
        let items = self
            .holders()
            .into_iter()
            .flat_map(|(key, holder)| holder.items().iter().map(move |item| (key, item)));
        items.filter(|(_, item)| item.text().is_some() && !yaml::is_nothing(item)).collect()
    }

    pub fn applies(&self) -> bool {
        yaml::text(self.node, "relevance")
            .is_none_or(|relevance| crate::characteristic::as_key(relevance) != "not_applicable")
    }
}
