//! The commands that a task runs, with what it expects of them.

use gatewright_prose::Pattern;
use gatewright_source::Span;
use gatewright_source::text::shorten;

use crate::load::Source;
use crate::model::{Criterion, Spanned};
use crate::read::commands::{self, Outcome};
use crate::read::steps::{Step, prose_lines};

static RUN: Pattern = Pattern::exact(
    r"(?:^[\s*-]*|[.:]\**\s+)\**(?:Run|Test command|运行)\**(?::|：)\**\s*`([^`]+)`(.*)",
);
static EXPECTED: Pattern = Pattern::exact(
    r"(?:^[\s*-]*|[`.]\s+(?:(?:—|→|-+)\s*)?)\**(?:Expected(?: [a-z]+)?|预期|期望)\**(?::|：)\**\s*(.*)",
);
static RED_STEP: Pattern =
    Pattern::exact(r"(?i:\b(?:verify|confirm|watch|see)\b.*\bfail(?:s|ure)?\W*$)|\bRED\b");
static LISTED_COMMAND: Pattern = Pattern::exact(r"^\s*[-*+]\s+[^`]*`([^`]+)`");
const SHELLS: [&str; 6] = ["", "bash", "sh", "shell", "zsh", "console"];

/// Each "Expected:" goes with the "Run:" line or the fenced script just before it.
pub(super) fn of_steps(source: &Source, task: Span) -> Vec<Criterion> {
    let text = source.text.as_str();
    let (mut criteria, mut run, mut is_red) = (Vec::new(), None, false);
    for line in prose_lines(source, task).filter(|line| !line.trimmed(text).is_empty()) {
        let written = line.of(text);
        if Step::on(text, line).is_some() || written.starts_with("**Step") {
            is_red = RED_STEP.is_match(written);
        }
        let own = RUN.groups(written).and_then(|[_, command, rest]| {
            // "Run: `a` then `b`" is more than its first command.
            let rest = rest?.split("Expected").next()?;
            Some((command?.to_owned(), !rest.contains('`')))
        });
        let Some([_, Some(expected)]) = EXPECTED.groups(written) else {
            run = own;
            continue;
        };
        let before = run.take();
        let Some((command, is_whole)) = own.or_else(|| script_before(source, line)).or(before)
        else {
            continue;
        };
        let outcome = Outcome::of(expected);
        if outcome == Outcome::Fails || (is_red && outcome == Outcome::Other) {
            continue;
        }
        let said = format!("`{}`: {}", shorten(&command, 300), shorten(expected, 200));
        let said = Spanned { text: said, span: line.trimmed(text) };
        criteria.push(commands::criterion(said, command, is_whole && outcome == Outcome::Passes));
    }
    criteria
}

fn script_before(source: &Source, line: Span) -> Option<(String, bool)> {
    let text = source.text.as_str();
    let block =
        source.markdown.code_block_at(text[..line.start()].trim_end().len().checked_sub(1)?)?;
    let language = block.language?.of(text);
    let is_script = SHELLS.contains(&language) || language.starts_with("powershell");
    is_script.then(|| (commands::joined(block.content.of(text)), SHELLS.contains(&language)))
}

/// ralphex runs its "Validation Commands" after every task.
pub(super) fn of_every_task(source: &Source) -> Vec<Criterion> {
    const MOST_COMMANDS: usize = 20;
    let (text, headings) = (source.text.as_str(), &source.markdown.headings);
    let Some(at) =
        headings.iter().position(|it| it.text.eq_ignore_ascii_case("Validation Commands"))
    else {
        return Vec::new();
    };
    // Its tasks are often headings below this one.
    let end = headings.get(at + 1).map_or(text.len(), |next| next.span.start());
    let section = Span::new(headings[at].span.end(), end);
    let criterion = |line: Span| {
        let [_, Some(command)] = LISTED_COMMAND.groups(line.of(text))? else { return None };
        let said = Spanned { text: format!("`{command}` passes"), span: line.trimmed(text) };
        Some(commands::criterion(said, command.to_owned(), true))
    };
    prose_lines(source, section).filter_map(criterion).take(MOST_COMMANDS).collect()
}
