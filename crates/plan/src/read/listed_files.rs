//! The files that a task lists, as in "Create: `src/a.py`, `src/b.py` (the models)".

use gatewright_prose::Pattern;
use gatewright_source::{Span, path};

use super::steps::{self, Step};
use super::written_files;
use crate::load::Source;
use crate::model::{FileClaim, Spanned};

static LABEL: Pattern = Pattern::exact(
    r"^\s*(?:[-*+]\s+)?(?:#+\s+(?i:files)\s*$|\**(?i:files?|文件|ファイル)(?: [a-z ]+)?\**(?::|：)\**)",
);
static BULLET: Pattern = Pattern::exact(r"^\s*[-*+]\s+");
/// What is done to the file: a few words and a colon, or one word.
static VERB: Pattern =
    Pattern::exact(r"^\s*(?:\**([^`./:*]+?)\**(?::|：)\**\s*|\**([A-Za-z]+)\**\s+)");
static WORD: Pattern = Pattern::exact(r"`[^`]+`|\([^)]*\)(?:\s|$|[,;.])|(?:\{[^}\s]*\}|[^\s,`])+");
static NOT_WRITING: Pattern = Pattern::exact(
    r"(?i)^\W*(?:delet|remov|read|verif|refer|review|inspect|check|keep|see\b|no\b|none\b|do not|unchanged|删除|参考)",
);
static CREATING: Pattern = Pattern::exact(r"(?i)^\W*(?:create|new\b|新建|创建|新增)");
static MOVING: Pattern = Pattern::exact(r"(?i)^\W*(?:move|rename)");
static CONDITIONAL: Pattern = Pattern::exact(r"(?i)\b(?:if|or|optional\w*|unless)\b");

/// The paths at the start of `span`, up to the first word that is none. Remarks in brackets and
/// joining words are passed over.
pub(crate) fn leading(text: &str, span: Span) -> Vec<Spanned> {
    const MOST_WORDS: usize = 200;
    let is_aside = |word: &Span| {
        let word = word.of(text);
        word.starts_with('(') || ["and", "+", "&", "→", "->", "|", "**", "、"].contains(&word)
    };
    let words = WORD.find_iter(span.of(text)).take(MOST_WORDS);
    let words = words.map(|word| word.shifted(span.start())).filter(|word| !is_aside(word));
    words.map_while(|word| as_path(text, word)).collect()
}

/// Without its quotes and line numbers. A path outside the project is none.
pub(crate) fn as_path(text: &str, word: Span) -> Option<Spanned> {
    let written = word.of(text);
    let start = written.trim_start_matches(['`', '"', '\'']);
    let start = start.strip_prefix("**").filter(|it| !it.starts_with('/')).unwrap_or(start);
    let start = start.strip_prefix("{project-root}/").unwrap_or(start);
    let file = start.split([':', '#', '`', '"', '\'']).next()?.trim_end_matches(['.', ';']);
    let file = file.strip_suffix("**").filter(|it| !it.ends_with('/')).unwrap_or(file);
    let (name, extension) = (path::name(file), path::extension(file));
    let has_folder = file.contains(['/', '\\']);
    let is_file = (extension.starts_with(|first: char| first.is_ascii_alphabetic())
        && extension.chars().all(|letter| letter.is_ascii_alphanumeric()))
        || (name.starts_with('.') && name.len() > 2)
        || (name.ends_with("file") && name.starts_with(char::is_uppercase))
        || file.ends_with('/')
        || (has_folder && written.starts_with('`'));
    let is_outside = file.starts_with(['/', '\\', '~', '$', '@'])
        || file.split(['/', '\\']).any(|part| ["..", "...", ".git"].contains(&part));
    let is_code = file.contains(char::is_whitespace) || (file.contains('(') && !has_folder);
    (is_file && !is_outside && !is_code).then(|| Spanned {
        text: file.to_owned(),
        span: Span::sized(word.end() - start.len(), file.len()),
    })
}

/// What a task's "Files:" lists say that it writes. Without such a list, what its title and steps say.
pub(crate) fn of_task(source: &Source, title: Span, whole: Span) -> Vec<FileClaim> {
    let text = source.text.as_str();
    let (mut files, mut has_list, mut open_list) = (Vec::new(), false, None);
    for line in steps::prose_lines(source, whole).filter(|line| !line.trimmed(text).is_empty()) {
        let written = line.of(text);
        let indent = written.len() - written.trim_start().len();
        let rest = |lead: Span| Span::new(line.start() + lead.end(), line.end());
        let bullet = BULLET.find(written, 0).filter(|_| Step::on(text, line).is_none());
        if let Some(label) = LABEL.find(written, 0) {
            // Under a label that is itself a bullet, only deeper bullets belong to it.
            (has_list, open_list) = (true, Some(if bullet.is_some() { indent + 1 } else { 0 }));
            files.extend(entries(text, rest(label)));
        } else if let Some(bullet) = bullet.filter(|_| open_list.is_some_and(|it| indent >= it)) {
            files.extend(entries(text, rest(bullet)));
        } else if open_list.is_some() && indent > 0 && written.trim_start().starts_with('`') {
            files.extend(entries(text, line));
        } else if indent == 0 || Step::on(text, line).is_some() {
            open_list = None;
        }
    }
    if !has_list {
        let steps = steps::within(source, whole).map(|step| step.text);
        files.extend([title].into_iter().chain(steps).flat_map(|line| in_sentence(text, line)));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    files.retain(|file| seen.insert(file.path.text.clone()));
    files
}

/// One line of a list, whose parts are set apart by semicolons.
pub(crate) fn entries(text: &str, line: Span) -> Vec<FileClaim> {
    let mut start = line.start();
    let parts = line.of(text).split(';').map(|part| {
        let span = Span::sized(start, part.len());
        start = span.end() + 1;
        span
    });
    parts.flat_map(|part| entry(text, part)).collect()
}

fn entry(text: &str, part: Span) -> Vec<FileClaim> {
    let written = part.of(text);
    let lead = VERB.find(written, 0).map_or(0, Span::end);
    let mut paths = leading(text, Span::new(part.start() + lead, part.end()));
    // Without a verb before it, the remark after a path says what is done to it.
    let after = paths.last().map_or("", |last| &text[last.span.end()..part.end()]);
    let (verb, remark) = (&written[..lead], if lead == 0 { after } else { "" });
    if NOT_WRITING.is_match(verb) || says_deleted(remark) {
        return Vec::new();
    }
    if MOVING.is_match(verb) || written.contains("` → `") || written.contains("` -> `") {
        paths = paths.split_off(paths.len().min(1));
    }
    let is_new =
        (CREATING.is_match(verb) || is_called_new(remark)) && !CONDITIONAL.is_match(written);
    paths.into_iter().map(|path| FileClaim { path, is_new }).collect()
}

/// Whether the remark after a path says that the file goes, and not only something in it.
pub(crate) fn says_deleted(remark: &str) -> bool {
    static GONE: Pattern = Pattern::exact(
        r"(?i)^\W*(?:deleted?|removed?)(?: (?:the |this )?file)?\s*(?:$|[^\w\s`]|entirely)",
    );
    GONE.is_match(remark)
}

fn is_called_new(remark: &str) -> bool {
    static NEW: Pattern =
        Pattern::exact(r"(?i)^\W*(?:new|created?)(?: (?:the |this )?file)?\s*(?:$|[^\w\s`])");
    NEW.is_match(remark)
}

/// A sentence may open with its files, as in "`src/a.py` -- add the model".
fn in_sentence(text: &str, sentence: Span) -> Vec<FileClaim> {
    static NUMBER: Pattern =
        Pattern::exact(r"^\**(?:(?:Step|Subtask|Task)\s*)?[0-9.]+[a-z]?:?\**\s+");
    let number = NUMBER.find(sentence.of(text), 0).map_or(0, Span::end);
    let sentence = Span::new(sentence.start() + number, sentence.end());
    let written = sentence.of(text);
    if written.starts_with('`') && written.contains("` -- ") {
        return entry(text, sentence);
    }
    if NOT_WRITING.is_match(written) || MOVING.is_match(written) {
        return Vec::new();
    }
    let mut files = written_files::in_sentence(text, sentence);
    files.retain(|file| file.path.text.contains('/'));
    files
}
