//! Quick fixes, hover and going to a link's target.

use gatewright_engine::{RULES, editor};
use gatewright_findings::Safety;
use gatewright_findings::reported::Reported;
use serde_json::{Value, json};

use super::lines::Lines;
use super::workspace::{Open, Workspace, real_path};

/// The open document that a request is about.
struct Subject<'w> {
    workspace: &'w Workspace,
    file: String,
    open: &'w Open,
    lines: Lines<'w>,
}

impl<'w> Subject<'w> {
    fn of(workspace: &'w Workspace, params: &Value) -> Option<Self> {
        let file = real_path(&params["textDocument"]["uri"])?;
        let open = workspace.files.open.get(&file)?;
        Some(Self { workspace, file, open, lines: Lines::new(&open.text, workspace.encoding) })
    }

    fn findings_between(&self, start: usize, end: usize) -> impl Iterator<Item = &'w Reported> {
        let offset = |place| self.lines.offset(&self.lines.position(place));
        let findings = self.workspace.findings.get(&self.file).into_iter().flatten();
        findings.filter(move |finding| {
            offset((finding.line, finding.column)) <= end
                && start <= offset((finding.end_line, finding.end_column))
        })
    }

    /// As the engine counts, which is without a byte order mark.
    fn in_source(&self, position: &Value) -> usize {
        self.lines.offset(position).saturating_sub(
            self.open.text.len() - self.open.text.trim_start_matches('\u{feff}').len(),
        )
    }
}

pub(super) fn quick_fixes(workspace: &Workspace, params: &Value) -> Option<Value> {
    let subject = Subject::of(workspace, params)?;
    // A fix is offered anywhere on its finding's lines.
    let [start, end] = [("start", 0), ("end", u32::MAX)].map(|(side, character)| {
        subject
            .lines
            .offset(&json!({"line": params["range"][side]["line"], "character": character}))
    });
    let action = |finding: &Reported| {
        let fix = finding.fix.as_ref()?;
        let edits: Vec<Value> = fix.edits.iter().map(|edit| json!({"range": subject.lines.range(edit.start, edit.end), "newText": edit.replacement})).collect();
        let mut letters = fix.title.chars();
        let title: String = letters.next()?.to_uppercase().chain(letters).collect();
        Some(json!({
            "title": title,
            "kind": "quickfix",
            "isPreferred": fix.safety == Safety::Safe,
            "diagnostics": [workspace.diagnostic(finding, &subject.lines)],
            "edit": {"changes": {&subject.open.uri: edits}},
        }))
    };
    Some(subject.findings_between(start, end).filter_map(action).collect())
}

pub(super) fn hover(workspace: &Workspace, params: &Value) -> Option<Value> {
    let (subject, position) = (Subject::of(workspace, params)?, &params["position"]);
    let (text, at) = (&*subject.open.text, subject.lines.offset(position));
    let in_id =
        |letter: char| letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '-';
    let word = &text[text[..at].trim_end_matches(in_id).len()
        ..text.len() - text[at..].trim_start_matches(in_id).len()];
    let wanted: Vec<&str> =
        subject.findings_between(at, at).map(|finding| finding.rule.id).chain([word]).collect();
    let tokens = workspace.files.with_environment(|environment| {
        editor::section_tokens(environment, &subject.file, subject.in_source(position))
    });
    let tokens = tokens.map(|(section, body)| {
        format!("This section has about **{section} tokens**, of {body} in the file's body.")
    });
    let reasons = RULES
        .iter()
        .filter(|rule| wanted.contains(&rule.id))
        .map(|rule| format!("**{}**: {}\n\n{}", rule.id, rule.summary, rule.explanation));
    let parts: Vec<String> = tokens.into_iter().chain(reasons).collect();
    (!parts.is_empty())
        .then(|| json!({"contents": {"kind": "markdown", "value": parts.join("\n\n---\n\n")}}))
}

pub(super) fn definition(workspace: &Workspace, params: &Value) -> Option<Value> {
    let subject = Subject::of(workspace, params)?;
    let offset = subject.in_source(&params["position"]);
    let (file, line) = workspace
        .files
        .with_environment(|environment| editor::target(environment, &subject.file, offset))?;
    let start = json!({"line": line - 1, "character": 0});
    Some(json!({"uri": workspace.files.uri(&file), "range": {"start": start, "end": start}}))
}
