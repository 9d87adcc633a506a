//! Tells the entities that a task creates from those that it changes.

use gatewright_codemap::{CodeMap, Language, SourceFile};
use gatewright_source::files::{Files, INPUT_LIMIT, read_text};
use gatewright_source::path;
use serde_json::Value;

use super::Brief;
use crate::glob::PlanPath;
use crate::model::Plan;

impl Plan {
    /// An entity is to be changed if the code has it, or a task that this one builds on makes it.
    pub fn add_actions(&self, brief: &mut Brief, files: &dyn Files) {
        for entity in brief.entities.iter_mut().filter(|entity| entity.is_object()) {
            let is_it = |other: &Value| {
                ["path", "function", "table"].iter().all(|key| other[key] == entity[key])
            };
            let exists = brief.available.iter().any(is_it) || self.holds(entity, files).is_some();
            entity["action"] = if exists { "change" } else { "create" }.into();
        }
    }

    fn holds(&self, entity: &Value, files: &dyn Files) -> Option<()> {
        let file = PlanPath::new(entity["path"].as_str()?);
        let (real, _) = files.real(&path::join(&self.code_root, file.as_str())).ok()?;
        let name = ["function", "table"]
            .iter()
            .find_map(|key| entity[key].as_str().filter(|it| !it.is_empty()));
        let Some(name) = name else { return Some(()) };
        let is_inside = path::is_within(&real, &self.code_root);
        let text =
            read_text(files, &real, INPUT_LIMIT).ok().filter(|_| is_inside)?.as_str().to_owned();
        let has_it = match Language::of(&real, &text).filter(|_| entity["function"] == name) {
            Some(language) => {
                let mut map = CodeMap::default();
                map.files.push(SourceFile::read(file.as_str().into(), language, text));
                !map.named(name, 0..1).is_empty()
            }
            None => text.contains(name.rsplit(['.', ':']).next()?),
        };
        has_it.then_some(())
    }
}
