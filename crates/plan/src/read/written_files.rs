//! Picks out of a task's prose the files that it writes, and leaves those that it only reads.

use gatewright_prose::Pattern;
use gatewright_prose::negation::is_negation;
use gatewright_prose::phrases::has_any;
use gatewright_source::text::lines;
use gatewright_source::{Span, path};

use super::paths;
use crate::model::{FileClaim, Spanned};

/// A run of the characters that paths have. Letters of other alphabets count, but not those of scripts
/// that put no space between words.
static WORD: Pattern = Pattern::exact(
    r"(?:/\([\w.-]+\)|[\w.@~$+/\\*{}<>\[\]-]|[\xc3-\xd4][\x80-\xbf])*(?:\.[A-Za-z][A-Za-z0-9]*|[a-z]file)\b",
);

const WRITING: &[&str] = &[
    "create",
    "add",
    "write",
    "implement",
    "update",
    "modify",
    "edit",
    "extend",
    "refactor",
    "rewrite",
    "define",
    "file",
    "files",
    "创建",
    "新建",
    "更新",
];
const READING: &[&str] = &[
    "per",
    "from",
    "following",
    "see",
    "like",
    "using",
    "against",
    "matching",
    "mirroring",
    "mirror",
    "mirrors",
    "as",
    "of",
    "via",
    "by",
    "with",
    "e.g",
    "eg",
    "cf",
    "than",
    "match",
    "reads",
    "read",
    "uses",
    "use",
    "imports",
    "import",
    "load",
    "loads",
    "about",
    "vs",
    "参照",
    "参考",
];
const DESCRIBING: &[&str] = &[
    "defined",
    "described",
    "specified",
    "listed",
    "documented",
    "shown",
    "pattern*",
    "similar",
    "based",
    "according",
    "link*",
    "refer*",
];
const ONLY_LOOKING: &[&str] = &[
    "verify",
    "run",
    "review",
    "audit",
    "check",
    "confirm",
    "read",
    "research",
    "analyze",
    "analyse",
    "identify",
    "inspect",
    "investigate",
    "validate",
    "ensure",
    "execute",
    "study",
    "survey",
    "locate",
    "manually",
    "manual",
    "re-run",
    "search",
    "grep",
    "examine",
];

/// The files of the task's own sentence; failing that, of its detail lines that open with a verb.
pub(crate) fn in_task(text: &str, sentence: Span, whole: Span) -> Vec<FileClaim> {
    let mut files = in_sentence(text, sentence);
    if files.is_empty() {
        for line in lines(text, Span::new(sentence.end(), whole.end())) {
            if WRITING.contains(&first_word(line.of(text)).as_str()) {
                files.extend(
                    in_sentence(text, line).into_iter().filter(|file| file.path.text.contains('/')),
                );
            }
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    files.retain(|file| seen.insert(file.path.text.clone()));
    files
}

fn first_word(text: &str) -> String {
    let mut words = text
        .split(|character: char| !character.is_alphabetic() && character != '-')
        .map(|word| word.trim_matches('-'));
    words.find(|word| !word.is_empty()).unwrap_or("").to_lowercase()
}

/// Whether a sentence opens with a verb that changes files.
pub(crate) fn asks_for_work(sentence: &str) -> bool {
    const MENDING: &[&str] = &["fix", "remove", "delete", "move", "rename", "document", "migrate"];
    let verb = first_word(sentence);
    let is_noun = verb.starts_with("file");
    !is_noun && (WRITING.contains(&verb.as_str()) || MENDING.contains(&verb.as_str()))
}

/// The first path that is not merely read, those joined to it by "and", and those that a verb of
/// writing takes directly.
pub(crate) fn in_sentence(text: &str, sentence: Span) -> Vec<FileClaim> {
    // Tasks often speak of `.env` or `.npmrc`, and write some other file.
    let files = written(text, sentence, |word, _, _| {
        paths::is_path(word) && (word.rfind('.') != Some(0) || word.ends_with("ignore"))
    });
    if !files.is_empty() {
        return files;
    }
    // A name such as `build.zig` could be a member, so it counts only where a task gives its file.
    let mut files = written(text, sentence, |word, before, after| {
        let last = before.trim_end_matches(['`', ' ']).rsplit(' ').next().unwrap_or("");
        let ends_task = after
            .trim_start_matches(['`', ' ', '.'])
            .chars()
            .next()
            .is_none_or(|next| "(（".contains(next));
        let is_placed = (last == "in" && ends_task) || matches!(last, "Create" | "file");
        paths::is_path(word) || (is_placed && !word.starts_with('.') && paths::may_be_path(word))
    });
    files.iter_mut().for_each(|file| file.is_new = false);
    files
}

/// `is_path` is given a word, and the text before and after it.
fn written(text: &str, sentence: Span, is_path: fn(&str, &str, &str) -> bool) -> Vec<FileClaim> {
    const MOST_FILES: usize = 50;
    let written = sentence.of(text);
    let verb = first_word(written);
    let mut files: Vec<FileClaim> = Vec::new();
    let (mut previous_end, mut was_written) = (0, false);
    for found in WORD.find_iter(written).take(10 * MOST_FILES) {
        let file = written[found.range()].trim_start_matches(['*', '[']);
        let start = found.end() - file.len();
        let (before, after) = (&written[..start], &written[found.end()..]);
        if !is_path(file, before, after) || !names_one_file(file, before, after) {
            continue;
        }
        let between = written[previous_end..start].to_lowercase();
        let mut lead = between
            .rsplit(|character: char| !character.is_alphabetic() && character != '.')
            .map(|word| word.trim_matches('.'))
            .filter(|word| !word.is_empty());
        let [last, second_last] = [lead.next().unwrap_or(""), lead.next().unwrap_or("")];
        let is_joined = previous_end > 0
            && matches!(last, "" | "and")
            && second_last.is_empty()
            && !between.contains(['(', '→']);
        let is_cue = |word: &str| READING.contains(&word) || is_negation(word);
        let is_read = is_cue(last)
            || has_any(second_last, DESCRIBING)
            || (last == "the" && is_cue(second_last))
            || is_spec_document(file);
        let only_looks = ONLY_LOOKING.contains(&verb.as_str());
        // "Tests for a.py in test_a.py" writes the second.
        let is_subject = matches!(last, "for" | "test" | "cover" | "covering")
            && has_any(&written[..start].to_lowercase(), &["test*"])
            && !file.to_lowercase().contains("test")
            && !file.contains(".spec.");
        was_written = match () {
            () if is_joined => was_written,
            () if WRITING.contains(&last) => !is_spec_document(file),
            () => {
                files.is_empty()
                    && !is_read
                    && !is_subject
                    && !only_looks
                    && (file.contains('/') || matches!(last, "in" | "to"))
            }
        };
        if was_written && files.len() < MOST_FILES {
            let is_new = (verb == "create" || last == "create")
                && !has_any(
                    &written.to_lowercase(),
                    &[" or ", "if needed", "optional*", "skip*", "n/a"],
                );
            files.push(FileClaim {
                path: Spanned {
                    text: file.to_owned(),
                    span: Span::sized(sentence.start() + start, file.len()),
                },
                is_new,
            });
        }
        previous_end = found.end();
    }
    files
}

/// False for a call, the tail of a URL, a library, and a name that many folders have.
fn names_one_file(word: &str, before: &str, after: &str) -> bool {
    const GENERIC: &[&str] = &[
        "__init__", "index", "mod", "main", "lib", "types", "utils", "conftest", "node", "next",
        "vue", "react", "express", "chart", "three", "d3",
    ];
    let is_bare_and_generic =
        !word.contains('/') && GENERIC.contains(&path::stem(word).to_lowercase().as_str());
    !is_bare_and_generic && !before.ends_with(':') && !after.starts_with(['(', '/'])
}

/// Tasks mention the plan's design documents to read them, not to write them.
fn is_spec_document(file: &str) -> bool {
    let is_named_so = [
        "spec.md",
        "plan.md",
        "tasks.md",
        "design.md",
        "requirements.md",
        "data-model.md",
        "research.md",
        "proposal.md",
    ]
    .contains(&path::name(file));
    is_named_so || (file.starts_with("contracts/") && path::is_markdown(file))
}
