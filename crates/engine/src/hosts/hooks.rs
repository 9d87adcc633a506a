//! Each host's hook events, and adding our hook to its settings.

use gatewright_source::data::Node;
use gatewright_source::files::{INPUT_LIMIT, read_text};
use gatewright_source::json::{self, Dialect};
use gatewright_source::write::{Change, make_folder, write_all};
use gatewright_source::{Error, Text, path};
use serde_json::{Value, json};

use super::append::append;
use crate::Environment;

#[derive(PartialEq, Eq)]
pub struct Host {
    pub name: &'static str,
    /// From the top of the project.
    settings: &'static str,
    pub start_event: &'static str,
    pub edit_event: &'static str,
    pub stop_event: &'static str,
    /// Matches the names of the tools that edit files.
    edit_tools: &'static str,
    /// What the person must do before the host runs a new hook.
    pub next_step: Option<&'static str>,
}

const CLAUDE: Host = Host {
    name: "claude",
    settings: ".claude/settings.json",
    start_event: "SessionStart",
    edit_event: "PostToolUse",
    stop_event: "Stop",
    edit_tools: "Edit|Write",
    next_step: None,
};

const CODEX: Host = Host {
    name: "codex",
    settings: ".codex/hooks.json",
    edit_tools: "apply_patch",
    next_step: Some("Codex runs the hooks once you have trusted them with /hooks."),
    ..CLAUDE
};

pub const CURSOR: Host = Host {
    name: "cursor",
    settings: ".cursor/hooks.json",
    start_event: "sessionStart",
    edit_event: "postToolUse",
    stop_event: "stop",
    edit_tools: "Write",
    next_step: None,
};

const GEMINI: Host = Host {
    name: "gemini",
    settings: ".gemini/settings.json",
    edit_event: "AfterTool",
    stop_event: "AfterAgent",
    edit_tools: "write_file|replace",
    ..CLAUDE
};

pub const HOSTS: [&Host; 4] = [&CLAUDE, &CODEX, &CURSOR, &GEMINI];

/// Of two fields with one key, hosts read the last.
fn field<'n>(map: &'n Node, key: &str) -> Option<&'n Node> {
    map.fields().iter().rfind(|field| field.key == key).map(|field| &field.node)
}

impl Host {
    pub fn named(name: &str) -> Option<&'static Self> {
        HOSTS.into_iter().find(|host| host.name == name)
    }

    /// Whether the project's settings run our hook at `event`.
    pub fn is_installed(&self, environment: Environment<'_>, event: &str) -> bool {
        let file = path::join(&environment.project_root(), self.settings);
        let text = read_text(environment.files, &file, INPUT_LIMIT).ok();
        let top = text.and_then(|text| json::parse(text.as_str(), Dialect::Commented).ok());
        let entries = top.as_ref().and_then(|top| field(field(top, "hooks")?, event));
        entries.is_some_and(|entries| self.is_among(entries))
    }

    /// The user may have given the command a path or a wrapper.
    fn is_among(&self, entries: &Node) -> bool {
        let ending = format!(" hook {}", self.name);
        entries.items().iter().any(|entry| {
            let command = entry.filled("command").unwrap_or("");
            command.contains("gatewright") && command.contains(&ending)
                || field(entry, "hooks").is_some_and(|inner| self.is_among(inner))
        })
    }

    fn entry(&self, event: &str) -> Value {
        let command = format!("gatewright hook {}", self.name);
        let mut entry = json!({});
        if event == self.edit_event {
            entry["matcher"] = self.edit_tools.into();
        }
        match *self == CURSOR {
            true => entry["command"] = command.into(),
            false => entry["hooks"] = json!([{"type": "command", "command": command}]),
        }
        entry
    }

    /// The settings' file, and whether it had to be written.
    pub fn install(&self, environment: Environment<'_>) -> Result<(String, bool), Error> {
        let named = path::join(&environment.project_root(), self.settings);
        let is_new = self.write(environment, &named);
        Ok((environment.show(&named), is_new.map_err(|error| environment.show_error(error))?))
    }

    fn write(&self, environment: Environment<'_>, named: &str) -> Result<bool, Error> {
        let (file, old) = match environment.files.real(named) {
            Ok((real, _)) => {
                (real.clone(), Some(read_text(environment.files, &real, INPUT_LIMIT)?))
            }
            Err(_) => (named.to_owned(), None),
        };
        let before = old.as_ref().map(|old| old.encode(&old.verbatim()));
        let old = old.filter(|old| !old.as_str().trim().is_empty());
        let old = old.unwrap_or_else(|| Text::decode(b"{}\n"));
        let mut text = old.verbatim();
        let refuse = |cause| {
            Error::new(named, format!("{cause}, so it was left as it is"))
                .hint("mend it, and run the command again")
        };
        while let Some(longer) = self.add_next(&text, old.newline()).map_err(refuse)? {
            text = longer;
        }
        let after = old.encode(&text);
        if before.as_ref() == Some(&after) {
            return Ok(false);
        }
        let folder = path::parent(&file).to_owned();
        make_folder(&folder).map_err(|error| Error::io(&folder, &error))?;
        write_all(&folder, &[Change { path: file, before, after }]).map(|()| true)
    }

    /// `text` with the first thing that it lacks, or `None` if it lacks nothing.
    fn add_next(&self, text: &str, newline: &str) -> Result<Option<String>, String> {
        let top = json::parse(text, Dialect::Commented).map_err(|error| {
            let line = text.bytes().take(error.span.start()).filter(|byte| *byte == b'\n').count();
            format!("is not valid JSON (line {}: {})", line + 1, error.message)
        })?;
        let add = |to: &Node, key: Option<&str>, value: Value| {
            Ok(Some(append(text, newline, to, key, &value)))
        };
        if !top.is_map() {
            return Err("holds no JSON object".into());
        }
        if *self == CURSOR && field(&top, "version").is_none() {
            return add(&top, Some("version"), json!(1));
        }
        let Some(hooks) = field(&top, "hooks") else { return add(&top, Some("hooks"), json!({})) };
        if !hooks.is_map() {
            return Err("its `hooks` is no object".into());
        }
        for event in [self.start_event, self.edit_event, self.stop_event] {
            match field(hooks, event) {
                None => return add(hooks, Some(event), json!([self.entry(event)])),
                Some(entries) if entries.list().is_none() => {
                    return Err(format!("its `hooks.{event}` is no list"));
                }
                Some(entries) if !self.is_among(entries) => {
                    return add(entries, None, self.entry(event));
                }
                Some(_) => {}
            }
        }
        Ok(None)
    }
}
