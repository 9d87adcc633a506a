//! `plugin.json` and `marketplace.json`: the paths that they name, and which skills they bundle.

use gatewright_source::data::Node;
use gatewright_source::tree::Tree;
use gatewright_source::{Span, path};
use rustc_hash::FxHashMap;

use crate::document::{Document, Role};
use crate::workspace::Workspace;

/// Only the manifests of these hosts are read: another host's keys may mean something else.
pub(crate) const MANIFEST_FOLDERS: [&str; 3] =
    [".claude-plugin", ".codex-plugin", ".cursor-plugin"];
const PATH_KEYS: [&str; 8] = [
    "skills",
    "commands",
    "agents",
    "workflows",
    "outputStyles",
    "hooks",
    "mcpServers",
    "lspServers",
];

pub(crate) fn is_manifest(tree: &Tree<'_>, file: &str) -> bool {
    let folder = path::parent(file);
    let in_manifest_folder = MANIFEST_FOLDERS.contains(&path::name(folder));
    match path::name(file) {
        "plugin.json" => in_manifest_folder || has_bare_manifest(tree, folder),
        "marketplace.json" => in_manifest_folder || is_nested_marketplace_folder(folder),
        _ => false,
    }
}

fn is_nested_marketplace_folder(folder: &str) -> bool {
    folder.ends_with("/.agents/plugins") || folder.ends_with("/.github/plugin")
}

/// Many other programs have a `plugin.json`; it is an agent plugin's when skills lie beside it.
fn has_bare_manifest(tree: &Tree<'_>, folder: &str) -> bool {
    tree.holds(folder, "plugin.json") && tree.holds(folder, "skills")
}

pub(crate) fn is_plugin_root(tree: &Tree<'_>, folder: &str) -> bool {
    MANIFEST_FOLDERS.iter().any(|name| tree.holds(folder, name)) || has_bare_manifest(tree, folder)
}

/// The nearest folder at or above `folder` that has a manifest.
pub(crate) fn plugin_root<'p>(tree: &Tree<'_>, folder: &'p str) -> Option<&'p str> {
    path::ancestors_within(folder, &tree.root).find(|folder| is_plugin_root(tree, folder))
}

/// The folder that a manifest's paths start from.
pub(crate) fn base(manifest: &Document) -> &str {
    let folder = manifest.folder();
    if is_nested_marketplace_folder(folder) {
        path::parent(path::parent(folder))
    } else if MANIFEST_FOLDERS.contains(&path::name(folder)) {
        path::parent(folder)
    } else {
        folder
    }
}

pub(crate) struct NamedPath<'a> {
    pub key: &'static str,
    pub written: &'a str,
    /// Includes the quotes.
    pub span: Span,
    pub base: String,
    /// The marketplace entry that names it.
    pub plugin: Option<&'a str>,
}

impl NamedPath<'_> {
    pub fn target(&self) -> String {
        path::join(&self.base, self.written)
    }
}

pub(crate) fn named_paths<'a>(tree: &Tree<'_>, manifest: &'a Document) -> Vec<NamedPath<'a>> {
    let Some(root) = manifest.root() else { return Vec::new() };
    let base = base(manifest);
    if path::name(&manifest.path) == "plugin.json" {
        return component_paths(root, base, None).collect();
    }
    let plugins_folder =
        root.get("metadata").and_then(|metadata| metadata.get("pluginRoot")?.text());
    let mut paths = Vec::new();
    for entry in root.get("plugins").map_or(&[][..], Node::items) {
        let Some((written, span)) = local_source(entry) else { continue };
        let plugin = entry.get("name").and_then(Node::text);
        let under_plugins_folder =
            plugins_folder.map(|folder| path::join(base, folder)).filter(|folder| {
                !written.starts_with("./") || tree.exists(&path::join(folder, written))
            });
        let base = under_plugins_folder.unwrap_or_else(|| base.to_owned());
        let source = NamedPath { key: "source", written, span, base, plugin };
        let folder = source.target();
        paths.push(source);
        // With no plugin folder, all that it should hold is missing for that one cause.
        if tree.exists(&folder) {
            paths.extend(component_paths(entry, &folder, plugin));
        }
    }
    paths
}

fn local_source(entry: &Node) -> Option<(&str, Span)> {
    let source = entry.get("source")?;
    let is_local = source.get("source").and_then(Node::text) == Some("local");
    path_text(if is_local { source.get("path")? } else { source })
}

fn path_text(node: &Node) -> Option<(&str, Span)> {
    let text = node.text().filter(|text| !node.is_plain() && !text.contains([':', '$', '*']))?;
    Some((text, node.span))
}

fn component_paths<'a>(
    owner: &'a Node,
    base: &str,
    plugin: Option<&'a str>,
) -> impl Iterator<Item = NamedPath<'a>> {
    PATH_KEYS.into_iter().flat_map(move |key| {
        let values = owner.get(key).map_or(&[][..], Node::items).iter().filter_map(path_text);
        values.map(move |(written, span)| NamedPath {
            key,
            written,
            span,
            base: base.to_owned(),
            plugin,
        })
    })
}

/// Skills are installed together when one marketplace entry lists them; failing that, when they
/// share the nearest `skills` folder; failing that, when they share a parent.
pub(crate) fn assign_collections(workspace: &mut Workspace<'_>) {
    let tree = workspace.tree;
    let mut listed: FxHashMap<String, String> = FxHashMap::default();
    for manifest in workspace.others.iter().filter(|document| document.role == Role::Manifest) {
        for named in named_paths(tree, manifest) {
            match named.plugin {
                Some(plugin)
                    if named.key == "skills"
                        || (named.key == "source" && named.target() != named.base) =>
                {
                    listed.insert(named.target(), format!("{}#{plugin}", manifest.path));
                }
                _ => {}
            }
        }
    }
    for skill in &mut workspace.skills {
        let mut folders = path::ancestors_within(&skill.folder, &tree.root);
        let nearest = folders.find_map(|folder| {
            let own = || {
                (path::name(folder) == "skills" && folder != skill.folder)
                    .then(|| folder.to_owned())
            };
            listed.get(folder).cloned().or_else(own)
        });
        skill.collection = nearest.unwrap_or_else(|| path::parent(&skill.folder).to_owned());
    }
}
