//! What a host writes on a hook's standard input.

use gatewright_engine::Environment;
use gatewright_source::{Error, path};
use serde::Deserialize;
use serde_json::Value;

/// How Codex's `apply_patch` names a file.
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

#[derive(Deserialize)]
pub(super) struct Event {
    pub hook_event_name: String,
    /// A stop hook, ours or another, has already made this turn go on.
    pub stop_hook_active: Option<bool>,
    session_id: Option<String>,
    cwd: Option<String>,
    #[serde(default)]
    tool_input: Value,
    // The rest are Cursor's.
    cursor_version: Option<String>,
    conversation_id: Option<String>,
    workspace_roots: Option<Vec<String>>,
    status: Option<String>,
}

impl Event {
    pub fn parse(text: &str) -> Result<Self, Error> {
        serde_json::from_str(text)
            .map_err(|error| Error::new("standard input", format!("is no hook event: {error}")))
    }

    pub fn is_from_cursor(&self) -> bool {
        self.cursor_version.is_some()
    }

    /// The person stopped the agent, or it failed.
    pub fn was_cut_short(&self) -> bool {
        matches!(self.status.as_deref(), Some("aborted" | "error"))
    }

    pub fn session(&self) -> Result<&str, Error> {
        let id = self.conversation_id.as_deref().or(self.session_id.as_deref());
        id.ok_or_else(|| Error::new("standard input", "the event names no session"))
    }

    /// The real path of the folder that the agent works in.
    pub fn folder(&self, environment: Environment<'_>) -> Result<String, Error> {
        if let Some(cwd) = self.cwd.as_deref().filter(|cwd| !cwd.is_empty()) {
            return environment
                .real(cwd)
                .map(|(real, _)| real)
                .map_err(|error| Error::io(cwd, &error));
        }
        // Cursor starts a project's hooks in that project, and the user's own hooks elsewhere.
        let (own, roots) = (environment.working_folder, self.workspace_roots.iter().flatten());
        let roots: Vec<_> = roots.filter_map(|root| Some(environment.real(root).ok()?.0)).collect();
        let root = roots.iter().find(|root| path::is_within(own, root)).or(roots.first());
        Ok(root.map_or(own, String::as_str).to_owned())
    }

    pub fn edited_files(&self) -> Vec<&str> {
        let patch = self.tool_input["command"].as_str().unwrap_or("");
        let patched = patch.lines().filter_map(|line| {
            PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)).map(str::trim)
        });
        self.tool_input["file_path"].as_str().into_iter().chain(patched).collect()
    }
}
