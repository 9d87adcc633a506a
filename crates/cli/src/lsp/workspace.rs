//! The open documents, the findings of each file, and what the client has yet to be told.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use gatewright_engine::{Environment, Request, editor};
use gatewright_findings::Severity;
use gatewright_findings::reported::Reported;
use gatewright_source::files::{Disk, Files, INPUT_LIMIT, read_text};
use gatewright_source::overlay::Overlay;
use gatewright_source::{Error, path};
use serde_json::{Value, json};
use url::Url;

use super::lines::{Encoding, Lines};

#[derive(Clone)]
pub(super) struct Open {
    /// As the client spells it, which may lead through a symlink.
    pub uri: String,
    pub version: Value,
    pub text: Arc<str>,
}

/// What a check needs. Paths are real.
#[derive(Clone)]
pub(super) struct Snapshot {
    roots: Vec<String>,
    pub open: BTreeMap<String, Open>,
    today: jiff::civil::Date,
}

/// Findings by real path.
pub(super) type Checked = Result<BTreeMap<String, Vec<Reported>>, Error>;

pub(super) struct Workspace {
    pub files: Snapshot,
    pub encoding: Encoding,
    pub findings: BTreeMap<String, Vec<Reported>>,
    edited: BTreeSet<String>,
    /// Files whose diagnostics may have changed.
    touched: BTreeSet<String>,
    /// Those of them that were edited, and get an answer even if it is the same as before.
    unanswered: BTreeSet<String>,
    /// The URI and diagnostics last sent for each file.
    published: BTreeMap<String, Value>,
    /// Why nothing can be checked, and whether the user has been told.
    trouble: Option<(String, bool)>,
}

pub(super) fn real_path(uri: &Value) -> Option<String> {
    let file = path::from_native(&Url::parse(uri.as_str()?).ok()?.to_file_path().ok()?)?;
    // A file that was never saved has no real path, but some folder above it has.
    path::ancestors(&file)
        .find_map(|known| Some(path::join(&Disk.real(known).ok()?.0, path::below(&file, known)?)))
}

impl Snapshot {
    pub fn with_environment<T>(&self, look: impl FnOnce(Environment<'_>) -> T) -> T {
        let contents = self
            .open
            .iter()
            .map(|(file, open)| (file.clone(), Some(open.text.as_bytes().to_vec())));
        let files = Overlay { base: &Disk, contents: contents.collect() };
        look(Environment {
            files: &files,
            working_folder: self.roots.first().map_or("/", String::as_str),
            today: self.today,
        })
    }

    /// The findings in `roots`, and in the skills or plans of `files`.
    fn check<'f>(&self, roots: &[String], files: impl Iterator<Item = &'f String>) -> Checked {
        self.with_environment(|environment| {
            let paths = roots
                .iter()
                .cloned()
                .chain(files.map(|file| editor::scope(environment, file)))
                .collect();
            let report =
                gatewright_engine::check(environment, &Request { paths, ..Request::default() })?
                    .report;
            let mut by_file: BTreeMap<String, Vec<Reported>> = BTreeMap::new();
            let real = |shown: &str| {
                if std::path::Path::new(shown).is_absolute() {
                    shown.to_owned()
                } else {
                    path::join(environment.working_folder, shown)
                }
            };
            for mut finding in report.findings {
                finding.related.iter_mut().for_each(|place| place.path = real(&place.path));
                by_file.entry(real(&finding.path)).or_default().push(finding);
            }
            Ok(by_file)
        })
    }

    pub fn check_everything(&self) -> Checked {
        // On threads of its own, so that the next keystroke does not queue behind it.
        match rayon::ThreadPoolBuilder::new().build() {
            Ok(pool) => catch_unwind(AssertUnwindSafe(|| {
                pool.install(|| self.check(&self.roots, self.open.keys()))
            }))
            .unwrap_or_else(|_| Err(Error::new("lsp", "the check itself failed"))),
            Err(error) => Err(Error::new("lsp", error.to_string())),
        }
    }

    pub fn uri(&self, file: &str) -> String {
        self.open
            .get(file)
            .map(|open| open.uri.clone())
            .or_else(|| Url::from_file_path(file).ok().map(String::from))
            .unwrap_or_default()
    }
}

impl Workspace {
    pub fn new(client: &Value, encoding: Encoding, today: jiff::civil::Date) -> Self {
        let folders = client["workspaceFolders"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|folder| &folder["uri"]);
        let mut roots: Vec<String> = folders.filter_map(real_path).collect();
        roots.extend(real_path(&client["rootUri"]).filter(|_| roots.is_empty()));
        Self {
            files: Snapshot { roots, open: BTreeMap::new(), today },
            encoding,
            findings: BTreeMap::new(),
            edited: BTreeSet::new(),
            touched: BTreeSet::new(),
            unanswered: BTreeSet::new(),
            published: BTreeMap::new(),
            trouble: None,
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        self.files.clone()
    }

    pub fn change_roots(&mut self, event: &Value) {
        let listed = |key: &str| {
            event[key]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|folder| real_path(&folder["uri"]))
                .collect::<Vec<_>>()
        };
        self.files.roots.retain(|root| !listed("removed").contains(root));
        self.files.roots.extend(listed("added"));
    }

    pub fn open(&mut self, document: &Value) {
        let (Some(file), Some(uri)) = (real_path(&document["uri"]), document["uri"].as_str())
        else {
            return;
        };
        let open = Open {
            uri: uri.into(),
            version: document["version"].clone(),
            text: document["text"].as_str().unwrap_or("").into(),
        };
        self.files.open.insert(file.clone(), open);
        self.edited.insert(file);
    }

    pub fn edit(&mut self, document: &Value, changes: &Value) {
        let Some(file) = real_path(&document["uri"]) else { return };
        let Some(open) = self.files.open.get_mut(&file) else { return };
        for change in changes.as_array().into_iter().flatten() {
            let (lines, range) = (Lines::new(&open.text, self.encoding), &change["range"]);
            let (start, end) = if range.is_null() {
                (0, open.text.len())
            } else {
                (lines.offset(&range["start"]), lines.offset(&range["end"]))
            };
            open.text = [
                &open.text[..start],
                change["text"].as_str().unwrap_or(""),
                &open.text[end.max(start)..],
            ]
            .concat()
            .into();
        }
        open.version = document["version"].clone();
        // Their places may have moved, so their edits no longer fit.
        self.findings.get_mut(&file).into_iter().flatten().for_each(|finding| finding.fix = None);
        self.edited.insert(file);
    }

    pub fn close(&mut self, document: &Value) {
        if let Some(file) = real_path(&document["uri"]) {
            self.files.open.remove(&file);
            self.edited.remove(&file);
        }
    }

    fn usable(&mut self, checked: Checked) -> Option<BTreeMap<String, Vec<Reported>>> {
        match checked.as_ref().err().map(Error::to_string) {
            Some(cause) if self.trouble.as_ref().is_some_and(|(known, _)| *known == cause) => {}
            cause => self.trouble = cause.map(|cause| (cause, false)),
        }
        checked.ok()
    }

    pub fn check_edited(&mut self) {
        let edited = std::mem::take(&mut self.edited);
        let Some(mut found) = (!edited.is_empty())
            .then(|| self.files.check(&[], edited.iter()))
            .and_then(|checked| self.usable(checked))
        else {
            return;
        };
        for file in edited {
            let findings = self.findings.entry(file.clone()).or_default();
            findings.retain(|finding| finding.rule.scope == gatewright_findings::Scope::Project);
            findings.extend(
                found
                    .remove(&file)
                    .into_iter()
                    .flatten()
                    .filter(|finding| finding.rule.scope != gatewright_findings::Scope::Project),
            );
            findings.sort_by_key(|finding| (finding.line, finding.column, finding.rule.id));
            self.unanswered.insert(file.clone());
            self.touched.insert(file);
        }
    }

    pub fn accept(&mut self, checked: Checked) {
        if let Some(found) = self.usable(checked) {
            self.touched.extend(self.published.keys().chain(found.keys()).cloned());
            self.findings = found;
        }
    }

    /// The notifications that are due, each with its method.
    pub fn news(&mut self) -> Vec<(&'static str, Value)> {
        let mut news = Vec::new();
        if let Some((cause, is_told @ false)) = &mut self.trouble {
            *is_told = true;
            news.push((
                "window/showMessage",
                json!({"type": 1, "message": format!("gatewright: {cause}")}),
            ));
        }
        for file in std::mem::take(&mut self.touched) {
            let now = json!({"uri": self.files.uri(&file), "diagnostics": self.diagnostics(&file)});
            let before = self.published.insert(file.clone(), now.clone());
            // A file that was closed goes back to its real path.
            if let Some(uri) =
                before.as_ref().map(|before| &before["uri"]).filter(|uri| **uri != now["uri"])
            {
                news.push((
                    "textDocument/publishDiagnostics",
                    json!({"uri": uri, "diagnostics": []}),
                ));
            }
            let has_changed =
                before.map_or(now["diagnostics"] != json!([]), |before| before != now);
            if self.unanswered.remove(&file) || has_changed {
                let mut params = now;
                self.files
                    .open
                    .get(&file)
                    .into_iter()
                    .for_each(|open| params["version"] = open.version.clone());
                news.push(("textDocument/publishDiagnostics", params));
            }
        }
        news
    }

    /// Advice is shown only in files that are open.
    fn diagnostics(&self, file: &str) -> Vec<Value> {
        let open = self.files.open.get(file);
        let findings: Vec<_> = self
            .findings
            .get(file)
            .into_iter()
            .flatten()
            .filter(|finding| open.is_some() || finding.severity > Severity::Low)
            .collect();
        let on_disk = (open.is_none() && !findings.is_empty())
            .then(|| read_text(&Disk, file, INPUT_LIMIT).ok())
            .flatten()
            .unwrap_or_default();
        let lines = Lines::new(open.map_or(on_disk.as_str(), |open| &open.text), self.encoding);
        findings.into_iter().map(|finding| self.diagnostic(finding, &lines)).collect()
    }

    pub fn diagnostic(&self, finding: &Reported, lines: &Lines<'_>) -> Value {
        let related = finding.related.iter().take(20).map(|place| {
            let start = json!({"line": place.line - 1, "character": 0});
            json!({"location": {"uri": self.files.uri(&place.path), "range": {"start": start, "end": start}}, "message": place.message})
        });
        let severity = match finding.severity {
            Severity::Error | Severity::High => 1,
            Severity::Medium => 2,
            Severity::Low => 4,
        };
        json!({
            "range": lines.range((finding.line, finding.column), (finding.end_line, finding.end_column)),
            "severity": severity,
            "code": finding.rule,
            "source": "gatewright",
            "message": format!("{}\n{}", finding.message, finding.help),
            "relatedInformation": related.collect::<Vec<_>>(),
        })
    }
}
