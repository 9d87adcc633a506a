//! Turns a plan's command into a criterion. It is one to run only if its exit code is the verdict.

use gatewright_prose::Pattern;
use gatewright_source::Span;

use crate::model::{Criterion, Spanned};

static QUOTED: Pattern = Pattern::exact(r#""(?:[^"\\]|\\.)*"|'[^']*'"#);
static QUIET_GREP: Pattern = Pattern::exact(r"\|\s*grep\s+-[A-Za-z]*q");
/// What hides a failure, leaves a slot to fill, changes more than the worktree, or does not end.
static UNFIT: Pattern = Pattern::exact(
    r"[|;\n]|(?:^|[^&>])&(?:$|[^&>])|<[\w<]|\.\.\.\s*\)|^\(?(?:MISSING|N/A)|\b(?:sudo|ssh|curl|wget|gh|docker|docker-compose|kubectl)\s|\bgit\s+(?:add|commit|push|tag|checkout|switch|reset|stash|merge|rebase)\b|\s(?:publish|deploy|--watch)\b|\b(?:run|npm|pnpm|yarn|bun|tauri)\s+(?:dev|start|serve)(?:$|\s)",
);
/// A path on its author's machine is not the checkout that is being judged.
static ELSEWHERE: Pattern = Pattern::exact(
    r#"\b(?:cd|pushd|-C)\s+["']?(?:[/~]|\$HOME)|(?:^|[\s"'=])(?:/(?:Users|home)/|[A-Za-z]:[/\\])"#,
);
static RUNS_TESTS: Pattern = Pattern::exact(
    r"\b(?:pytest|vitest|jest|mocha|rspec|phpunit|unittest|nextest|ctest)(?:$|\s)|[a-z]\s+(?:--)?test(?:$|\s|:)",
);
static CLAUSE_END: Pattern = Pattern::exact(r"[;(]|\.\s|\s(?:—|–|--?)\s|\s(?i:because|with)\s");
static FAILS: Pattern = Pattern::exact(r"(?i)\b(?:fail\w*|errors?|red)\b|[a-z]Error\b|失败|失敗");
static NO_FAULTS: Pattern = Pattern::exact(
    r"(?i)\b(?:no|0|zero|without)\s+(?:(?:type|lint|build|compile|compilation|typescript|test)\s+)?(?:errors?|fail\w*)",
);
static PASSES: Pattern = Pattern::exact(
    r"(?i)\b(?:pass\w*|succe\w+|green|compiles|exits?(?: code| with)? `?0)\b|^\W*(?:clean|ok)\W*$|通过|成功",
);
static HEDGED: Pattern =
    Pattern::exact(r"(?i)\b(?:or|except|until|after|once|if|only|errors? in)\b");

#[derive(PartialEq)]
pub(crate) enum Outcome {
    Passes,
    /// A test that is run before its code is written.
    Fails,
    /// It prints something, which a person must read.
    Other,
}

impl Outcome {
    /// Of the words after "Expected:". The first clause decides, unless the rest makes it wait for another task.
    pub fn of(expected: &str) -> Self {
        let clause = &expected[..CLAUSE_END.find(expected, 0).map_or(expected.len(), Span::start)];
        let is_faultless = NO_FAULTS.is_match(clause);
        match (FAILS.is_match(clause) && !is_faultless, PASSES.is_match(clause) || is_faultless) {
            (true, false) => Self::Fails,
            (false, true) if !HEDGED.is_match(clause) && !expected.contains("Task") => Self::Passes,
            _ => Self::Other,
        }
    }
}

/// The lines of a script as one command, which fails if any of them does.
pub(crate) fn joined(script: &str) -> String {
    let script = script.replace('\r', "").replace("\\\n", " ");
    let lines = script.lines().map(|line| line.trim().trim_start_matches("$ "));
    let lines: Vec<&str> = lines.filter(|it| !it.is_empty() && !it.starts_with('#')).collect();
    let stands_alone = |line: &&str| {
        !unquoted(line).contains(['"', '\'', '#', '<', '(', '{', ';'])
            && !line.ends_with(['&', '|'])
            && !line.starts_with(['&', '|'])
    };
    lines.join(if lines.iter().all(stands_alone) { " && " } else { "\n" })
}

/// A criterion with no `verify_by` is listed as unverified, and its command is never run.
pub(crate) fn criterion(text: Spanned, command: String, must_succeed: bool) -> Criterion {
    let bare = unquoted(&command);
    let without_quiet_greps = without(&bare, &QUIET_GREP, " grep");
    let decides = must_succeed
        && !command.is_empty()
        && !UNFIT.is_match(&without_quiet_greps)
        && !ELSEWHERE.is_match(&command);
    // A `test` must also show that some test ran. For a `lint`, the exit code is all.
    let how = if RUNS_TESTS.is_match(&bare) && !bare.contains('|') { "test" } else { "lint" };
    Criterion {
        text,
        verify_by: decides.then(|| how.into()),
        command: decides.then_some(command),
        ..Criterion::default()
    }
}

fn unquoted(command: &str) -> String {
    without(command, &QUOTED, "_")
}

fn without(text: &str, pattern: &Pattern, stand_in: &str) -> String {
    let (mut rest, mut from) = (String::new(), 0);
    for found in pattern.find_iter(text) {
        rest.extend([&text[from..found.start()], stand_in]);
        from = found.end();
    }
    rest + &text[from..]
}
