//! Quick fixes, hover and going to a link's target.

use gatewright_engine::{RULES, editor};
use gatewright_findings::Safety;
use gatewright_findings::reported::Reported;
use gen_lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, Contents, Hover, Location, MarkupContent,
    MarkupKind, Position, TextDocumentIdentifier, TextDocumentPositionParams, TextEdit,
    WorkspaceEdit,
};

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
    fn of(workspace: &'w Workspace, document: &TextDocumentIdentifier) -> Option<Self> {
        let file = real_path(&document.uri)?;
        let open = workspace.files.open.get(&file)?;
        Some(Self {
            workspace,
            file,
            open,
            lines: Lines { text: &open.text, encoding: workspace.encoding },
        })
    }

    fn findings_between(&self, start: usize, end: usize) -> impl Iterator<Item = &'w Reported> {
        let offset = |place| self.lines.offset(self.lines.position(place));
        let findings = self.workspace.findings.get(&self.file).into_iter().flatten();
        findings.filter(move |finding| {
            offset((finding.line, finding.column)) <= end
                && start <= offset((finding.end_line, finding.end_column))
        })
    }

    /// As the engine counts, which is without a byte order mark.
    fn in_source(&self, position: Position) -> usize {
        let text = self.open.text.as_str();
        let mark = text.len() - text.trim_start_matches('\u{feff}').len();
        self.lines.offset(position).saturating_sub(mark)
    }
}

pub(super) fn quick_fixes(
    workspace: &Workspace,
    params: CodeActionParams,
) -> Option<Vec<CodeAction>> {
    let subject = Subject::of(workspace, &params.text_document)?;
    // A fix is offered anywhere on its finding's lines.
    let start = subject.lines.offset(Position { character: 0, ..params.range.start });
    let end = subject.lines.offset(Position { character: u32::MAX, ..params.range.end });
    let action = |finding: &Reported| {
        let fix = finding.fix.as_ref()?;
        let edits = fix.edits.iter().map(|edit| TextEdit {
            range: subject.lines.range(edit.start, edit.end),
            new_text: edit.replacement.clone(),
        });
        let changes = Some([(subject.open.uri.clone(), edits.collect())].into());
        let mut letters = fix.title.chars();
        Some(CodeAction {
            title: letters.next()?.to_uppercase().chain(letters).collect(),
            kind: Some(CodeActionKind::QuickFix),
            is_preferred: Some(fix.safety == Safety::Safe),
            diagnostics: Some(vec![workspace.diagnostic(finding, &subject.lines)]),
            edit: Some(WorkspaceEdit { changes, ..WorkspaceEdit::default() }),
            ..CodeAction::default()
        })
    };
    Some(subject.findings_between(start, end).filter_map(action).collect())
}

pub(super) fn hover(workspace: &Workspace, params: TextDocumentPositionParams) -> Option<Hover> {
    let (subject, position) = (Subject::of(workspace, &params.text_document)?, params.position);
    let (text, at) = (subject.open.text.as_str(), subject.lines.offset(position));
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
    let content = MarkupContent { kind: MarkupKind::Markdown, value: parts.join("\n\n---\n\n") };
    (!parts.is_empty()).then_some(Hover { contents: Contents::MarkupContent(content), range: None })
}

pub(super) fn definition(
    workspace: &Workspace,
    params: TextDocumentPositionParams,
) -> Option<Location> {
    let subject = Subject::of(workspace, &params.text_document)?;
    let offset = subject.in_source(params.position);
    let (file, line) = workspace
        .files
        .with_environment(|environment| editor::target(environment, &subject.file, offset))?;
    Some(workspace.files.location(&file, line))
}
