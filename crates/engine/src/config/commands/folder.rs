//! The working folder's manifests. One that is broken becomes a warning, and reads as missing.

use gatewright_source::files::{INPUT_LIMIT, read_text};
use gatewright_source::{Error, Text, path, walk};

use crate::Environment;

pub(super) struct Folder<'a> {
    environment: Environment<'a>,
    root: String,
    pub is_installed: &'a dyn Fn(&str) -> bool,
    pub warnings: Vec<Error>,
}

impl<'a> Folder<'a> {
    pub fn new(environment: Environment<'a>, is_installed: &'a dyn Fn(&str) -> bool) -> Self {
        Self { environment, root: environment.project_root(), is_installed, warnings: Vec::new() }
    }

    fn path(&self, name: &str) -> String {
        path::join(self.environment.working_folder, name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.environment.files.real(&self.path(name)).is_ok()
    }

    pub fn first_of<'n>(&self, names: &[&'n str]) -> Option<&'n str> {
        names.iter().copied().find(|name| self.has(name))
    }

    pub fn names(&self) -> Vec<String> {
        let entries = self.environment.files.list(self.environment.working_folder);
        entries.into_iter().flatten().map(|entry| entry.name).collect()
    }

    /// The ways to this folder and to each above it in the project: "", "../" and so on.
    /// A workspace keeps its lockfile at the top.
    pub fn upwards(&self) -> Vec<String> {
        let folders = path::ancestors_within(self.environment.working_folder, &self.root);
        (0..folders.count()).map(|steps| "../".repeat(steps)).collect()
    }

    /// What git ignores is not in a fresh worktree.
    pub fn is_ignored(&self, name: &str) -> bool {
        let file = self.path(name);
        let verdict = |above: &str| {
            let rules = path::join(above, ".gitignore");
            let rules = read_text(self.environment.files, &rules, INPUT_LIMIT).ok()?;
            let rules: Vec<String> = rules.as_str().lines().map(str::to_owned).collect();
            let matcher = walk::matcher(above, &rules);
            let found = matcher.matched_path_or_any_parents(&file, false);
            (!found.is_none()).then(|| found.is_ignore())
        };
        path::ancestors_within(path::parent(&file), &self.root).find_map(verdict).unwrap_or(false)
    }

    /// Warns if a command that is proposed from `source` could not start.
    pub fn needs(&mut self, program: &str, source: &str) {
        if !(self.is_installed)(program) {
            self.warn(source, format!("its commands need `{program}`, which is not on the PATH"));
        }
    }

    pub fn warn(&mut self, place: &str, cause: String) {
        self.warnings.push(Error::new(place, cause));
    }

    pub fn text(&mut self, name: &str) -> Option<Text> {
        if !self.has(name) {
            return None;
        }
        read_text(self.environment.files, &self.path(name), INPUT_LIMIT)
            .map_err(|error| self.warnings.push(self.environment.show_error(error)))
            .ok()
    }

    pub fn toml(&mut self, name: &str) -> Option<toml::Value> {
        let text = self.text(name)?;
        let broken = |error: toml::de::Error| {
            let line = text.line_number(error.span().map_or(0, |span| span.start));
            self.warn(&format!("{name}:{line}"), format!("not valid TOML: {}", error.message()));
        };
        toml::from_str(text.as_str()).map_err(broken).ok()
    }

    pub fn json<T: serde::de::DeserializeOwned>(&mut self, name: &str) -> Option<T> {
        let text = self.text(name)?;
        serde_json::from_str(text.as_str())
            .map_err(|error| self.warn(name, format!("not a valid manifest: {error}")))
            .ok()
    }
}

/// The value under a dotted key.
pub(super) fn at<'v>(value: &'v toml::Value, keys: &str) -> Option<&'v toml::Value> {
    keys.split('.').try_fold(value, |value, key| value.get(key))
}
