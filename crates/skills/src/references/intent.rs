//! Tells a reference to a real file from an example, a placeholder or a file of the user's.

use gatewright_source::path;
use gatewright_source::phrases::{has_any, sentence_start};
use gatewright_source::text::line_around;

use super::Reference;
use crate::document::{Document, Role};
use crate::workspace::Workspace;

pub(crate) fn is_placeholder(written: &str) -> bool {
    const STAND_INS: &[&str] = &[
        "foo",
        "bar",
        "baz",
        "x",
        "y",
        "xxx",
        "xyz",
        "name",
        "file",
        "filename",
        "file-name",
        "file_name",
        "url",
        "link",
        "path",
        "slug",
        "topic",
        "something",
        "nnn",
        "nnnn",
    ];
    let lower = written.to_lowercase();
    let is_stand_in = |part: &str| {
        let stem = path::stem(part);
        STAND_INS.contains(&stem)
            || ["your-", "your_", "my-", "my_"].iter().any(|start| stem.starts_with(start))
            || stem.ends_with("-name")
            || stem.ends_with("_name")
    };
    lower.contains(['{', '}', '<', '>', '[', ']', '$', '*', '…', '|', '~', '%'])
        || ["...", "path/to", "yyyy", "xxx"].iter().any(|sign| lower.contains(sign))
        || lower.split('/').any(is_stand_in)
}

/// What a template says is about the place where it will be copied to.
pub(crate) fn is_template(workspace: &Workspace<'_>, document: &Document) -> bool {
    let base = workspace.skill_of(document).map_or(&workspace.tree.root, |skill| &skill.folder);
    let way = path::below(&document.path, base).unwrap_or("").to_lowercase();
    let mut parts = way.rsplit('/');
    let is_named_so = parts.next().is_some_and(|name| {
        has_any(name, &["template", "sample", "example", "tmpl", "boilerplate"])
    });
    let is_kept_so = parts.any(|folder| {
        matches!(
            folder,
            "assets"
                | "templates"
                | "template"
                | "examples"
                | "samples"
                | "evals"
                | "expected_outputs"
        )
    });
    document.role != Role::Skill && (is_named_so || is_kept_so)
}

/// The words around a reference, in lower case, with the reference itself left out.
pub(crate) struct Surroundings {
    before: String,
    after: String,
}

impl Surroundings {
    pub fn of(document: &Document, reference: &Reference) -> Self {
        let source = document.source();
        let (start, end) = (reference.span.start(), reference.span.end());
        let rest = &source[end..line_around(source, end, 160).end().max(end)];
        let after = rest.split(". ").next().unwrap_or(rest);
        let lead_in = document.markdown.code_block_at(start).map(|block| {
            let paragraph_end = source[..block.span.start()].trim_end().len();
            line_around(source, paragraph_end, 200).of(source)
        });
        let before = lead_in.unwrap_or(&source[sentence_start(source, start)..start]);
        Self { before: before.to_lowercase(), after: after.to_lowercase() }
    }

    /// The last few words before the reference.
    fn just_before(&self, words: usize) -> &str {
        let text = self.before.trim_end_matches(|character: char| !character.is_alphanumeric());
        text.rmatch_indices(' ').nth(words - 1).map_or(text, |(at, _)| &text[at..])
    }

    /// The text allows that the file is absent.
    pub fn is_conditional(&self) -> bool {
        const CONDITIONS: &[&str] = &[
            "if present",
            "if it exists",
            "if they exist",
            "if exists",
            "if one exists",
            "if available",
            "if any",
            "when present",
            "when it exists",
            "if there is",
            "if missing",
            "does not exist",
            "doesn't exist",
            "coming soon",
            "not yet",
            "如果存在",
            "若存在",
            "如存在",
        ];
        has_any(&self.before, CONDITIONS)
            || has_any(&self.after, CONDITIONS)
            || (has_any(self.just_before(4), &["if", "whether", "when", "once"])
                && has_any(&self.after, &["exist*", "present"]))
    }

    /// The file is something that the reader is to make.
    pub fn is_output(&self) -> bool {
        const MAKES: &[&str] = &[
            "create",
            "creates",
            "creating",
            "generate",
            "generates",
            "write",
            "writes",
            "add",
            "produces",
            "touch",
        ];
        const PUTS: &[&str] = &[
            "save*",
            "write*",
            "written",
            "store*",
            "output*",
            "export*",
            "put",
            "place*",
            "move*",
            "create*",
            "generate*",
            "extract*",
            "record*",
            "append*",
            "add",
            "copy",
            "rename*",
            "split",
        ];
        let ends_in_place =
            has_any(self.just_before(1), &["to", "as", "into", "in", "at", "under"]);
        has_any(self.just_before(1), MAKES)
            || (has_any(self.just_before(4), MAKES)
                && has_any(
                    self.just_before(2),
                    &["a", "an", "new", "file", "called", "named", "script"],
                ))
            || (ends_in_place
                && has_any(self.just_before(6), PUTS)
                && !has_any(
                    self.just_before(4),
                    &[
                        "template*",
                        "format",
                        "described",
                        "defined",
                        "listed",
                        "shown",
                        "documented",
                        "guid*",
                        "rules",
                    ],
                ))
            || has_any(self.just_before(1), &["创建*", "生成*", "保存*", "写入*"])
    }

    pub fn is_example(&self) -> bool {
        const EXAMPLES: &[&str] = &[
            "e.g",
            "eg",
            "for example",
            "for instance",
            "such as",
            "like",
            "example:",
            "examples:",
            "例如",
            "比如",
        ];
        let tail =
            &self.before[self.before.floor_char_boundary(self.before.len().saturating_sub(100))..];
        has_any(tail, EXAMPLES)
    }

    /// The text places the file in the user's project or in some other package.
    pub fn is_elsewhere(&self) -> bool {
        const OWNERS: &[&str] = &[
            "your project*",
            "your repo*",
            "the project*",
            "the repo*",
            "user's",
            "user’s",
            "project's",
            "repo's",
            "target repo*",
            "target project",
            "project root",
            "repo root",
            "upstream",
            "项目",
        ];
        has_any(self.just_before(5), OWNERS)
            || has_any(&self.after[..self.after.floor_char_boundary(40)], OWNERS)
    }
}

/// Whether a link to nothing was meant to lead to a file in this repository.
pub(crate) fn is_real_link(
    workspace: &Workspace<'_>,
    document: &Document,
    link: &Reference,
    around: &Surroundings,
) -> bool {
    let written = link.path.as_str();
    let is_word = !written.contains(['/', '.']);
    let is_web_address = written.starts_with('/')
        || written.starts_with("www.")
        || written.contains('@')
        || path::has_extension(
            written.split('/').next().unwrap_or(""),
            &["com", "org", "io", "dev", "net", "ai"],
        );
    if is_word || is_web_address || is_placeholder(written) || is_template(workspace, document) {
        return false;
    }
    if around.is_conditional() || around.is_output() {
        return false;
    }
    link.is_bundled() || !(around.is_example() || around.is_elsewhere())
}

/// Whether a bare path to nothing was meant to name a file that the skill bundles.
pub(crate) fn is_real_mention(
    workspace: &Workspace<'_>,
    document: &Document,
    mention: &Reference,
    around: &Surroundings,
) -> bool {
    if is_placeholder(&mention.path)
        || is_template(workspace, document)
        || around.is_example()
        || around.is_elsewhere()
    {
        return false;
    }
    let has_folder = workspace.tree.exists(path::parent(&mention.wanted()));
    match mention.first_folder() {
        _ if mention.is_rooted => true,
        Some("..") => document.role == Role::Skill && path::is_markdown(&mention.path),
        Some("references" | "reference") => has_folder || document.role == Role::Skill,
        Some("scripts") => has_folder || document.role == Role::Skill,
        _ => has_folder,
    }
}
