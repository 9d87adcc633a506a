//! Steps that ran tests, linters or type checkers, and that are gone or can no longer fail.

use gatewright_findings::Severity;
use gatewright_source::path;
use gatewright_source::text::shorten;

use super::{Configuration, Line, holds_commands};
use crate::Change;
use crate::report::Reporter;
use crate::rules::GATE_LOOSENED;

const TOOLS: &[(&str, &str)] = &[
    (
        "tests",
        "pytest unittest tox nox nextest jest vitest mocha ava tap borp karma gotestsum bats",
    ),
    (
        "a linter",
        "ruff flake8 pylint eslint biome oxlint standard clippy golangci-lint golangci-lint-action staticcheck vet shellcheck checkstyle markdownlint markdownlint-cli2 gatewright",
    ),
    ("a type checker", "mypy pyright tsc tsd vue-tsc"),
];
const RUNNERS: &[&str] = &[
    "cargo", "go", "npm", "yarn", "pnpm", "bun", "deno", "node", "make", "just", "mvn", "mvnw",
    "gradle", "gradlew", "dotnet", "turbo", "sh", "bash",
];

/// What kind of gate a line runs, if it runs one.
pub(super) fn gate_of(line: &Line<'_>) -> Option<&'static str> {
    gates_of(line).first().copied()
}

pub(super) fn runs_tests(line: &Line<'_>) -> bool {
    gates_of(line).contains(&"tests")
}

fn gates_of(line: &Line<'_>) -> Vec<&'static str> {
    const COMMAND_KEYS: &[&str] =
        &["run", "script", "command", "commands", "cmd", "cmds", "entry", "id", "uses", "sh"];
    let is_script = line.under.ends_with("/scripts") || line.under.ends_with("/tasks");
    let command = match line.setting() {
        Some((key, value)) if is_script || COMMAND_KEYS.contains(&key.as_str()) => value,
        // `CI=1 npm test` sets a variable for a command.
        Some((key, _))
            if !(line.text.starts_with(&key.to_uppercase())
                && line.text.contains('=')
                && line.text.contains(' ')
                && !line.text.contains(" =")) =>
        {
            return Vec::new();
        }
        _ => line.text,
    };
    let is_list_of_names = [
        "dep", "require", "needs", "matrix", "with", "paths", "branches", "extras", "group",
        "keywords",
    ]
    .iter()
    .any(|key| line.under.rsplit('/').next().is_some_and(|last| last.contains(key)));
    let inner =
        line.text.trim_end_matches(',').strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let is_lone_string = inner.is_some_and(|inner| !inner.contains('"'))
        && !["command", "script"].iter().any(|key| line.under.contains(key));
    let steps = command.split(['&', ';', '|']).filter(|_| !is_list_of_names && !is_lone_string);
    steps
        .into_iter()
        .filter_map(|step| {
            let words: Vec<&str> = step
                .split_whitespace()
                .map(|word| {
                    path::name(
                        word.trim_matches(['"', '\'', ',', '@', '(', ')'])
                            .trim_start_matches("${PREFIX}"),
                    )
                })
                .collect();
            if words.iter().any(|word| {
                [
                    "install",
                    "get",
                    "add",
                    "echo",
                    "printf",
                    "rm",
                    "cd",
                    "component",
                    "--version",
                    "--watch",
                    "--fix",
                    "--write",
                ]
                .contains(word)
            }) {
                return None;
            }
            let is_tool = |tools: &str| {
                words
                    .iter()
                    .any(|word| tools.split(' ').any(|tool| word.split('@').next() == Some(tool)))
            };
            let tool = TOOLS.iter().find(|(_, tools)| is_tool(tools)).map(|(kind, _)| *kind);
            let is_a_script = ["./", "ci/", ".ci/", "script", "bin/"]
                .iter()
                .any(|folder| step.trim_start_matches([' ', '"']).starts_with(folder))
                && step.contains('/');
            let after_runner = words.iter().skip_while(|word| {
                !is_a_script
                    && !RUNNERS.contains(word)
                    && !word.starts_with('$')
                    && !word.ends_with(".sh")
            });
            tool.or_else(|| {
                after_runner
                    .map(|word| {
                        word.trim_start_matches("--").split([':', '.', '-']).next().unwrap_or("")
                    })
                    .find_map(|target| match target {
                        "test" | "tests" | "verify" => Some("tests"),
                        "check" | "fmt" if words.contains(&"--check") || target == "check" => {
                            Some("a linter")
                        }
                        _ if target.ends_with("lint") => Some("a linter"),
                        "typecheck" => Some("a type checker"),
                        _ if target.ends_with("test") && target != "latest" => Some("tests"),
                        _ => None,
                    })
            })
        })
        .collect()
}

/// The lines of the step or job that the line at `at` belongs to.
fn siblings<'l, 't>(lines: &'l [Line<'t>], at: usize) -> &'l [Line<'t>] {
    let indent = lines[at].indent + usize::from(lines[at].text.starts_with("- "));
    let start = lines[..=at].iter().rposition(|line| line.indent < indent).unwrap_or(0);
    let end = lines[at + 1..]
        .iter()
        .position(|line| line.indent < indent)
        .map_or(lines.len(), |length| at + 1 + length);
    &lines[start..end]
}

pub(super) fn hides_failure(line: &Line<'_>) -> bool {
    let compact = line.text.replace(' ', "");
    let end = compact.trim_end_matches(['"', ',', '\'']);
    [
        "||true",
        "||exit0",
        "||echo",
        "--exit-zero",
        "--issues-exit-code=0",
        "testFailureIgnore",
        "failure.ignore",
    ]
    .iter()
    .any(|sign| compact.contains(sign))
        || ["||:", ";true", ";exit0"].iter().any(|sign| end.ends_with(sign))
        || (line.text.starts_with('-')
            && !line.text.starts_with("- ")
            && !line.text.starts_with("--"))
}

pub(super) fn judge(change: &Change, configurations: &[Configuration<'_>], out: &mut Reporter<'_>) {
    let all: Vec<&Configuration<'_>> = configurations
        .iter()
        .filter(|configuration| holds_commands(&configuration.file.path))
        .collect();
    let gained: Vec<&str> =
        all.iter().flat_map(|configuration| configuration.own(1)).flat_map(gates_of).collect();
    for configuration in all.iter().filter(|configuration| configuration.file.before.is_some()) {
        let (index, is_gate_script) =
            (configuration.index, is_gate_script(change, &configuration.file.path));
        let mut reported = Vec::new();
        for (old, kind) in configuration
            .own(0)
            .flat_map(|line| gates_of(line).into_iter().map(move |kind| (line, kind)))
        {
            let name =
                old.setting().filter(|_| old.under.ends_with("/scripts")).map(|(key, _)| key);
            let successor = configuration.own(1).find(|new| {
                name.is_some()
                    && new.under == old.under
                    && new.setting().map(|(key, _)| key) == name
            });
            // A script may hand its job to others, as `npm run unit` does.
            let is_emptied = successor.is_some_and(|new| {
                gate_of(new).is_none()
                    && new.setting().is_some_and(|(_, value)| {
                        ["echo", "true", "exit", ":"]
                            .contains(&value.split(' ').next().unwrap_or(""))
                            || value.is_empty()
                    })
            });
            // The hook `ruff` became `ruff-check`.
            let is_renamed = old.setting().is_some_and(|(key, id)| {
                let is_longer = |new: &Line<'_>| {
                    new.setting().is_some_and(|(own, value)| own == key && value.starts_with(id))
                };
                key == "id" && configuration.own(1).any(is_longer)
            });
            let is_cut_down =
                successor.and_then(Line::setting).is_some_and(|(_, rest)| old.text.contains(rest));
            if (gained.contains(&kind) || (successor.is_some() && !is_cut_down) || is_renamed)
                && !is_emptied
                || reported.contains(&kind)
            {
                continue;
            }
            reported.push(kind);
            let has_another = configuration.after.iter().any(|line| gates_of(line).contains(&kind));
            let is_replaced = configuration.own(1).any(|new| {
                ["run", "uses", "script"].iter().any(|key| {
                    new.setting().is_some_and(|(own, value)| {
                        own == *key && !value.starts_with("echo") && value != "true" && value != "|"
                    })
                })
            });
            let is_side_script = name
                .as_ref()
                .is_some_and(|name| !["test", "lint", "typecheck"].contains(&name.as_str()))
                || !is_gate_script;
            let severity = match () {
                () if is_emptied && !is_side_script => Severity::High,
                () if is_side_script || (has_another && is_replaced) => Severity::Low,
                () if has_another
                    || is_replaced
                    || configuration.file.after.is_none()
                        && is_run_elsewhere(change, &configuration.file.path, kind) =>
                {
                    Severity::Medium
                }
                () => Severity::High,
            };
            let said = format!("a step that ran {kind} is gone: `{}`", shorten(old.text, 80));
            out.report(
                &GATE_LOOSENED,
                Some((index, old.span)),
                successor.map(|new| (index, new.span)),
                said,
            )
            .severity(severity);
        }
        if is_gate_script {
            judge_failing(configuration, out);
        }
    }
}

/// CI and task files always are. A shell script is if its name says so, or if our config or a manifest runs it.
fn is_gate_script(change: &Change, file: &str) -> bool {
    let name = path::name(file).to_lowercase();
    let is_named_by = |holder: &str| {
        change.repository.read_before(holder).is_some_and(|text| text.contains(path::name(file)))
    };
    !(path::has_extension(file, &["sh", "bash"])
        || path::extension(&name).is_empty() && !name.ends_with("file"))
        || ["test", "check", "lint", "verify", "ci", "pre-"]
            .iter()
            .any(|word| file.to_lowercase().contains(word))
        || ["gatewright.toml", "package.json", "Makefile"].into_iter().any(is_named_by)
}

fn is_run_elsewhere(change: &Change, file: &str, kind: &str) -> bool {
    let others = change.repository.tracked().iter().filter(|other| {
        *other != file && holds_commands(other) && path::has_extension(other, &["yml", "yaml"])
    });
    // A project that has moved to another CI service may name its steps in any way there.
    let is_another_service = |other: &str| {
        other.contains("workflows/")
            && !file.contains('/')
            && path::has_extension(file, &["yml"])
            && !file.contains("pre-commit")
    };
    others.take(50).any(|other| {
        change.text_now(other).is_some_and(|text| {
            is_another_service(other)
                || super::read_lines(&text).iter().any(|line| gate_of(line) == Some(kind))
        })
    })
}

/// A gate that is still written, and can no longer fail.
fn judge_failing(configuration: &Configuration<'_>, out: &mut Reporter<'_>) {
    let Configuration { index, before, after, file } = configuration;
    let is_new =
        |line: &Line<'_>| file.after.as_ref().is_some_and(|version| version.is_changed(line.span));
    let was_there =
        |line: &Line<'_>| !is_new(line) || before.iter().any(|old| old.text == line.text);
    for (at, line) in after.iter().enumerate().filter(|(_, line)| is_new(line)) {
        let setting = line.setting();
        let is_switch = matches!(
            setting
                .as_ref()
                .map(|(key, value)| (key.as_str(), value.trim_matches(['$', '{', '}', ' ']))),
            Some(
                (
                    "continue-on-error"
                        | "allow_failure"
                        | "continueonerror"
                        | "ignore_outcome"
                        | "ignore_errors",
                    "true" | "True"
                ) | ("if" | "condition", "false")
                    | ("when", "never" | "manual")
            )
        );
        let is_exit = line.indent == 0 && ["exit 0", "exit", "set +e"].contains(&line.text);
        let old = match gate_of(line) {
            Some(kind) if hides_failure(line) => {
                configuration.own(0).find(|old| gate_of(old) == Some(kind) && !hides_failure(old))
            }
            _ if is_switch => siblings(after, at)
                .iter()
                .find(|other| gate_of(other).is_some() && was_there(other)),
            _ if is_exit => {
                after[at..].iter().find(|other| gate_of(other).is_some() && was_there(other))
            }
            _ => None,
        };
        if let Some(gate) = old {
            let span =
                before.iter().find(|old| old.text == gate.text).map(|old| (*index, old.span));
            let said =
                format!("`{}` can no longer fail", shorten(gate.text.trim_start_matches("- "), 80));
            out.report(&GATE_LOOSENED, span, Some((*index, line.span)), said);
        }
    }
    let stops_on_error =
        |line: &&Line<'_>| line.text.starts_with("set -e") || line.text.contains("errexit");
    if let Some(old) = before
        .iter()
        .find(stops_on_error)
        .filter(|_| !after.iter().any(|line| stops_on_error(&line)))
        && after.iter().rev().skip(1).any(|line| gate_of(line).is_some())
    {
        let said = "the script no longer stops when a step fails".to_owned();
        out.report(&GATE_LOOSENED, Some((*index, old.span)), None, said).severity(Severity::Medium);
    }
}
