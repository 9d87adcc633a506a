//! What an agent is told for one attempt: the task's brief, the rules of the run, and what went wrong before.

use gatewright_source::escape::terminal;

use crate::report::Finding;
use crate::{RunInputs, Task};

const MOST_FINDINGS: usize = 30;

pub(crate) fn compose(
    inputs: &RunInputs,
    task: &Task,
    decisions: &[String],
    findings: &[Finding],
) -> String {
    let scope = match inputs.format().lists_files() {
        true => {
            "Change only what is listed under Files, and lockfiles. Other agents own the rest, and work that touches it is refused."
        }
        false => {
            "Do this task alone, since other agents have the others. Leave the plan's own file as it is."
        }
    };
    let commands = [&inputs.commands.test, &inputs.commands.lint].into_iter().flatten();
    let commands: Vec<String> = commands.map(|line| format!("`{line}`")).collect();
    let mut rules = vec![
        "Work in the task's own git worktree, which holds the tasks that this one builds on. Leave your changes there; they are committed for you.".to_owned(),
        scope.to_owned(),
        "Leave no stub and no secret. A test of new behaviour must fail without your change, and must not be skipped. New code must be called by more than its tests, unless it is for a later task or for the project's users.".to_owned(),
        r#"Delete, skip or weaken no test or check, unless it goes with its code or the task names it. If one has to go, add {"leave": "why"} to your answer, or give it as your last line, and the person decides."#.to_owned(),
    ];
    rules.extend((!commands.is_empty()).then(|| format!("Before you finish, run {}. The work is merged only if that passes, and passes again with the other tasks' work.", commands.join(" and "))));
    rules.extend(
        (!commands.is_empty() && !inputs.folder.is_empty())
            .then(|| format!("Run commands in `{}`.", inputs.folder)),
    );
    rules.extend((!commands.is_empty() && inputs.shared.is_none()).then(|| "If the task is only to write tests for code that a later task adds, leave them failing: the two are merged together.".to_owned()));
    rules.push("Do not reset, switch or stash with git. For a server, use the ten ports from $GATEWRIGHT_PORT.".to_owned());
    rules.push(r#"If the task cannot be done as it stands, do not guess. Give {"status": "blocked", "summary": "why"} as your answer, or as your last line."#.to_owned());
    let listed = |items: &[String]| {
        items.iter().map(|item| format!("- {}\n", terminal(item))).collect::<String>()
    };
    let mut text = format!("{}\n## How to work\n\n{}", task.brief, listed(&rules));
    if !decisions.is_empty() {
        text += &format!("\n## What the person has decided\n\n{}", listed(decisions));
    }
    if !findings.is_empty() {
        text += "\n## Why the last attempt was refused\n\nUnless a finding says otherwise, its work is still in the worktree.\n\n";
    }
    for finding in findings.iter().take(MOST_FINDINGS) {
        text += &listed(&[format!("{}: {}. {}", finding.rule, finding.message, finding.help)]);
        text.extend(finding.output.lines().map(|line| format!("      {}\n", terminal(line))));
    }
    text
}
