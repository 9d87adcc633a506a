//! Everything that the skill rules look at in one project.

use std::sync::{Arc, OnceLock};

use gatewright_findings::Place;
use gatewright_findings::suppression::Suppression;
use gatewright_source::files::Kind;
use gatewright_source::path;
use gatewright_source::text::Flaw;
use gatewright_source::tree::{Lookup, Tree};
use gatewright_source::walk::{Skipped, Walk};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::discover::{self, SkillFiles};
use crate::document::{Document, Role};
use crate::governance::Catalog;
use crate::references::{self, FileIndex};
use crate::settings::{AssetKind, Settings};
use crate::{manifest, plugin, policy};

pub struct Workspace<'a> {
    pub tree: &'a Tree<'a>,
    pub skipped: Vec<Skipped>,
    pub walk: &'a Walk,
    pub settings: &'a Settings,
    /// Sorted by folder.
    pub skills: Vec<Skill>,
    /// Agents, commands, instructions, manifests and shared files.
    pub others: Vec<Document>,
    /// Files that are read only for the headings that links lead to.
    pub(crate) link_targets: FxHashMap<String, Document>,
    pub(crate) uses_renma: bool,
    /// Each document's skill, if it has one, and its index there or in `others`.
    by_path: FxHashMap<Arc<str>, (Option<usize>, usize)>,
    file_index: OnceLock<FileIndex>,
    catalog: OnceLock<Catalog>,
    borrowed_files: OnceLock<FxHashSet<String>>,
    read_from_outside: OnceLock<FxHashSet<String>>,
}

pub struct Skill {
    pub folder: String,
    /// `SKILL.md`, then the support files that hold text.
    pub documents: Vec<Document>,
    /// Every support file, sorted.
    pub files: Vec<String>,
    /// Skills with the same value are installed together.
    pub collection: String,
}

impl Skill {
    pub fn entry(&self) -> &Document {
        &self.documents[0]
    }

    pub fn folder_name(&self) -> &str {
        path::name(&self.folder)
    }

    /// The name that a host knows it by.
    pub fn name(&self) -> &str {
        self.entry().field_text("name").unwrap_or(self.folder_name())
    }

    /// The value of a front matter field, or else the opening of the body.
    pub fn place_of(&self, key: &str) -> Place {
        let entry = self.entry();
        entry.field(key).map_or_else(|| entry.opening(), |field| entry.at(field.span()))
    }

    /// What a host reads to choose it.
    pub fn listing(&self) -> String {
        let parts = ["description", "when_to_use"].map(|key| self.entry().field_text(key));
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// The host does not offer it to the model, so its description steers nothing.
    pub fn is_manual(&self) -> bool {
        self.entry().field_text("disable-model-invocation") == Some("true")
    }
}

impl<'a> Workspace<'a> {
    pub fn load(tree: &'a Tree<'a>, walk: &'a Walk, settings: &'a Settings) -> Self {
        let found = discover::discover(tree, walk);
        let reader = Reader { tree, limit: settings.max_file_size_bytes };
        let (skills, skipped): (Vec<_>, Vec<_>) =
            found.skills.into_par_iter().map(|(folder, files)| reader.skill(folder, files)).unzip();
        let mut workspace = Self {
            tree,
            walk,
            settings,
            skipped: found.skipped.into_iter().chain(skipped.into_iter().flatten()).collect(),
            skills: skills.into_iter().flatten().collect(),
            others: Vec::new(),
            link_targets: FxHashMap::default(),
            uses_renma: false,
            by_path: FxHashMap::default(),
            file_index: OnceLock::new(),
            catalog: OnceLock::new(),
            borrowed_files: OnceLock::new(),
            read_from_outside: OnceLock::new(),
        };
        workspace.read_others(&reader, found.others);
        workspace.uses_renma =
            settings.has_renma_config || workspace.documents().any(Document::has_renma_metadata);
        if workspace.uses_renma {
            workspace.read_others(
                &reader,
                found.loose_assets.into_iter().map(|file| (file, Role::Shared)).collect(),
            );
        }
        workspace.index();
        workspace.read_link_targets(&reader);
        manifest::assign_collections(&mut workspace);
        policy::attach(&mut workspace);
        workspace
    }

    fn read_others(&mut self, reader: &Reader<'_>, files: Vec<(String, Role)>) {
        let read = |(file, role): (String, Role)| {
            let asset =
                discover::asset_kind(&file, &self.tree.root).filter(|_| role == Role::Shared);
            reader.document(&file, role, asset, None)
        };
        let results: Vec<_> = files.into_par_iter().map(read).collect();
        for result in results {
            match result {
                Ok(document) => self.others.extend(document),
                Err(skipped) => self.skipped.push(skipped),
            }
        }
    }

    fn index(&mut self) {
        for (owner, skill) in self.skills.iter_mut().enumerate() {
            for (index, document) in skill.documents.iter_mut().enumerate() {
                document.skill = Some(owner);
                self.by_path.insert(document.path.clone(), (Some(owner), index));
            }
        }
        for (index, document) in self.others.iter().enumerate() {
            self.by_path.entry(document.path.clone()).or_insert((None, index));
        }
    }

    fn read_link_targets(&mut self, reader: &Reader<'_>) {
        let mut wanted: Vec<&String> = (self.documents().flat_map(|document| &document.references))
            .filter_map(|reference| match &reference.target {
                Lookup::Found(target, Kind::File) if reference.anchor.is_some() => Some(target),
                _ => None,
            })
            .filter(|target| path::is_markdown(target) && path::is_within(target, &self.tree.root))
            .filter(|target| self.document(target).is_none())
            .collect();
        wanted.sort_unstable();
        wanted.dedup();
        // A target that cannot be read has no known headings, and its anchors go unjudged.
        let read = |target: &String| {
            let content = self.tree.files.read(target, reader.limit).ok()?;
            Some((target.clone(), Document::parse(target, Role::Instructions, None, content)))
        };
        self.link_targets = wanted.into_par_iter().filter_map(read).collect();
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.skills.iter().flat_map(|skill| &skill.documents).chain(&self.others)
    }

    pub fn document(&self, real_path: &str) -> Option<&Document> {
        self.by_path.get(real_path).map(|&(skill, index)| match skill {
            Some(skill) => &self.skills[skill].documents[index],
            None => &self.others[index],
        })
    }

    /// Reads a file that the rules do not, such as a README.
    pub fn read_extra(&self, real_path: &str) -> Option<Document> {
        let reader = Reader { tree: self.tree, limit: self.settings.max_file_size_bytes };
        reader.document(real_path, Role::Instructions, None, None).ok().flatten()
    }

    /// Every `gatewright-ignore` comment, with its file.
    pub fn suppressions(&self) -> Vec<(Arc<str>, Suppression)> {
        let documents: Vec<&Document> = self.documents().collect();
        (documents.into_par_iter())
            .flat_map_iter(|document| {
                document.suppressions().into_iter().map(|comment| (document.path.clone(), comment))
            })
            .collect()
    }

    pub fn skill_of(&self, document: &Document) -> Option<&Skill> {
        document.skill.map(|index| &self.skills[index])
    }

    pub fn skill_holding(&self, file: &str) -> Option<&Skill> {
        let at =
            |folder| self.skills.binary_search_by(|skill| skill.folder.as_str().cmp(folder)).ok();
        path::ancestors(file).find_map(at).map(|index| &self.skills[index])
    }

    /// Renma holds `AGENTS.md` to the standard of a skill; nobody else does.
    pub(crate) fn is_workflow(&self, document: &Document) -> bool {
        document.role == Role::Skill
            || (self.uses_renma && path::name(&document.path) == "AGENTS.md")
    }

    pub(crate) fn file_index(&self) -> &FileIndex {
        self.file_index.get_or_init(|| FileIndex::new(&self.walk.files))
    }

    /// Whether an agent, a command or another skill points at this file of a skill.
    pub(crate) fn is_borrowed(&self, file: &str) -> bool {
        let gather = || {
            let targets = self.documents().flat_map(|document| {
                let own_folder = self.skill_of(document).map(|skill| &skill.folder);
                document.references.iter().filter_map(move |reference| match &reference.target {
                    Lookup::Found(target, _)
                        if own_folder.is_none_or(|folder| !path::is_within(target, folder)) =>
                    {
                        Some(target.clone())
                    }
                    _ => None,
                })
            });
            targets.collect()
        };
        self.borrowed_files.get_or_init(gather).contains(file)
    }

    /// Whether the skill around its own, or another part of its plugin, names this file of a skill.
    pub(crate) fn is_read_from_outside(&self, file: &str) -> bool {
        let gather = || {
            let mut files = plugin::files_read(self);
            let folders: FxHashSet<&str> =
                self.skills.iter().map(|skill| skill.folder.as_str()).collect();
            let parents: FxHashSet<&str> = (folders.iter())
                .flat_map(|folder| path::ancestors(folder).skip(1))
                .filter(|above| folders.contains(above))
                .collect();
            for parent in self.skills.iter().filter(|skill| parents.contains(skill.folder.as_str()))
            {
                for reference in parent.documents.iter().flat_map(|document| &document.references) {
                    if let Lookup::Found(target, _) = &reference.target
                        && parent.files.binary_search(target).is_err()
                    {
                        files.insert(target.clone());
                    }
                }
            }
            files
        };
        self.read_from_outside.get_or_init(gather).contains(file)
    }

    pub(crate) fn catalog(&self) -> &Catalog {
        self.catalog.get_or_init(|| Catalog::new(self))
    }

    /// The sets of skills that are installed together.
    pub(crate) fn collections(&self) -> Vec<Vec<&Skill>> {
        let mut skills: Vec<&Skill> = self.skills.iter().collect();
        skills.sort_by_key(|skill| &skill.collection);
        skills.chunk_by(|a, b| a.collection == b.collection).map(<[_]>::to_vec).collect()
    }

    /// A path from the project's top folder, for messages.
    pub fn show(&self, real_path: &str) -> String {
        path::relative(real_path, &self.tree.root)
    }
}

impl Drop for Workspace<'_> {
    /// Freeing thousands of files takes a while, and the report need not wait for it.
    fn drop(&mut self) {
        let documents = (std::mem::take(&mut self.skills), std::mem::take(&mut self.others));
        rayon::spawn(move || drop(documents));
    }
}

struct Reader<'a> {
    tree: &'a Tree<'a>,
    limit: u64,
}

impl Reader<'_> {
    fn skill(&self, folder: String, files: SkillFiles) -> (Option<Skill>, Vec<Skipped>) {
        let entry = self.document(&files.entry, Role::Skill, Some(AssetKind::Skill), Some(&folder));
        let mut documents = match entry {
            Ok(entry) => Vec::from_iter(entry),
            Err(skipped) => return (None, vec![skipped]),
        };
        let support: Vec<_> = (files.support.par_iter())
            .filter(|file| !discover::is_binary_format(file))
            .map(|file| {
                self.document(
                    file,
                    Role::Support,
                    discover::asset_kind(file, &folder),
                    Some(&folder),
                )
            })
            .collect();
        let mut skipped = Vec::new();
        documents.reserve_exact(support.len());
        for result in support {
            match result {
                Ok(document) => documents.extend(document),
                Err(reason) => skipped.push(reason),
            }
        }
        let mut files = files.support;
        files.sort_unstable();
        (Some(Skill { folder, documents, files, collection: String::new() }), skipped)
    }

    /// `None` is a support file that turns out to be binary, as it may well be.
    fn document(
        &self,
        file: &str,
        role: Role,
        asset: Option<AssetKind>,
        skill_folder: Option<&str>,
    ) -> Result<Option<Document>, Skipped> {
        let content = self
            .tree
            .files
            .read(file, self.limit)
            .map_err(|error| Skipped::unreadable(file, &error))?;
        if content.size > self.limit && role != Role::Skill {
            let reason = format!(
                "{} bytes is over the limit of {} (max_file_size_bytes)",
                content.size, self.limit
            );
            return Err(Skipped::by_rule(file, reason));
        }
        let mut document = Document::parse(file, role, asset, content);
        if role == Role::Support
            && !document.is_markdown
            && document.text.flaw == Some(Flaw::Binary)
        {
            return Ok(None);
        }
        document.references = references::resolve(self.tree, &document, skill_folder);
        Ok(Some(document))
    }
}
