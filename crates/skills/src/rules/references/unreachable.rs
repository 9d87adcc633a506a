use crate::references::BUNDLED_FOLDERS;
use crate::references::reach::is_for_people;
use crate::rules::prelude::*;

rule! {
    RULE = "SUPPORT-UNREACHABLE", Medium, "Nothing that the agent reads names a bundled file",
    explanation: "An agent opens only the files that it is told about, starting from `SKILL.md`. \
        Any mention of a file's name counts, in a link, a command or another script, and so does a \
        pattern such as `rules/*.md`. The finding is medium for a reference that is never named, \
        and low for scripts and assets or when only the folder is named. A file that an agent, a command or \
        another skill points at is in use. Files for people, such as \
        `README.md`, are left alone.",
    help: "Say in `SKILL.md` when to read the file, or delete it.",
    confidence: Medium,
    scope: Project,
    bad: "
Write the notes.
=== skills/demo/references/tone.md
Write plain words.
",
    good: "
Write the notes in [our tone](references/tone.md).
=== skills/demo/references/tone.md
Write plain words.
",
}

/// With more than this many in one folder, the folder is the fault.
const MOST_APART: usize = 3;

pub(crate) fn check(
    workspace: &Workspace<'_>,
    skill: &Skill,
    reach: &Reach<'_>,
    out: &mut Findings,
) {
    if skill.entry().body.is_empty() || skill.entry().markdown.too_deep.is_some() {
        return;
    }
    let way = |file| path::below(file, &skill.folder).unwrap_or("");
    let has_content = |file: &str| {
        workspace.document(file).is_none_or(|document| !document.source().trim().is_empty())
    };
    let mut unreached: Vec<(usize, &str)> = (skill.files.iter().map(String::as_str).enumerate())
        .filter(|&(index, file)| {
            reach.routes[index].is_none()
                && is_for_the_agent(way(file))
                && has_content(file)
                && !workspace.is_borrowed(file)
        })
        .collect();
    unreached.sort_by_key(|&(_, file)| path::parent(file));
    let place = |file: &str| {
        workspace
            .document(file)
            .map_or_else(|| Place { path: file.into(), span: Span::default() }, Document::opening)
    };
    for folder in unreached.chunk_by(|a, b| path::parent(a.1) == path::parent(b.1)) {
        for files in folder.chunks(if folder.len() > MOST_APART { folder.len() } else { 1 }) {
            let (index, first) = files[0];
            let is_reference = path::is_markdown(first)
                && way(first).starts_with("reference")
                && !is_history(first);
            let severity = if is_reference && !reach.in_named_folder[index] {
                Severity::Medium
            } else {
                Severity::Low
            };
            let message = match files.len() {
                1 => format!("nothing that `SKILL.md` leads to names `{}`", way(first)),
                count => format!(
                    "nothing that `SKILL.md` leads to names `{}` or {} more files beside it",
                    way(first),
                    count - 1
                ),
            };
            let finding = out.report(&RULE, place(first), message).severity(severity).cause("file");
            for (_, other) in &files[1..] {
                finding.related(place(other), "not named either");
            }
        }
    }
}

fn is_for_the_agent(way: &str) -> bool {
    let is_for_tools = ["requirements.txt", "package", "test_"]
        .iter()
        .any(|start| path::name(way).starts_with(start));
    way.split_once('/').is_some_and(|(folder, _)| BUNDLED_FOLDERS.contains(&folder))
        && !way.split('/').any(|part| part.starts_with(['.', '_']))
        && !is_for_people(way)
        && (!is_for_tools || path::is_markdown(way))
}

fn is_history(file: &str) -> bool {
    let name = path::name(file).to_ascii_lowercase();
    let is_version = name
        .strip_prefix('v')
        .is_some_and(|rest| rest.starts_with(|digit: char| digit.is_ascii_digit()));
    is_version || has_any(&name, &["changelog", "history"])
}
