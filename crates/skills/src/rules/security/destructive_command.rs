use crate::rules::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "SEC-DESTRUCTIVE-COMMAND",
    severity: Severity::Medium,
    confidence: Confidence::Medium,
    summary: "A command destroys data, and nothing near it asks first",
    explanation: "The rule knows `rm -rf`, `git reset --hard`, `git clean -f`, `git push \
        --force`, `docker rm`, `kubectl delete`, `terraform destroy`, `DROP DATABASE` and \
        `TRUNCATE TABLE`. A request for approval, a dry run or a backup nearby is a guard. It is \
        medium in a skill's own steps when it reaches the whole tree, home folder or database, and \
        low otherwise. Warnings against a command, and removal of build output and temporary \
        files, are left alone.",
    help: "Have the agent show what will be lost and get the user's confirmation first.",
    bad: "
Start afresh:

```sh
git reset --hard origin/main
```
",
    good: "
Ask the user to confirm that local changes may be lost, then:

```sh
git reset --hard origin/main
```
",
};

pub(crate) static DETECTOR: Detector = Detector {
    triggers: &[
        "rm -",
        "git reset",
        "git clean",
        "git push",
        "docker rm",
        "docker system",
        "docker volume",
        "kubectl delete",
        "terraform destroy",
        "drop database",
        "truncate table",
    ],
    pattern: Pattern::new(
        r#"\brm(?:\x20+-[-a-z]+)+\x20+[^\s`;&|)]+|\bgit reset --hard|\bgit clean -[a-z]*f[a-z]*|\bgit push\b[^\n`;&|\#]*\s(?:--force(?:\s|`|$)|-f\b)
        |\bdocker (?:rm|system prune|volume (?:rm|prune))\b|\bkubectl delete\b|\bterraform destroy\b|\bdrop database\b|\btruncate table\b"#,
    ),
    judge,
    in_comments: InComments::Hidden(Severity::High),
};

const DISPOSABLE: &[&str] = &[
    "tmp*",
    "temp*",
    "node_modules",
    "build",
    "dist",
    "target",
    "out",
    "bin",
    "obj",
    "cache*",
    "coverage",
    "venv",
    "next",
    "deriveddata",
    "pods",
    "lists",
    "log",
    "logs",
    "bak",
    "scratch*",
    "work",
    "workdir",
];

fn judge(hit: &Hit<'_>, out: &mut Findings) {
    let command = hit.lower();
    let mut is_wide = ["git reset", "git clean", "drop", "truncate", "terraform"]
        .iter()
        .any(|start| command.starts_with(start));
    if command.starts_with("rm") {
        let target = command.rsplit(' ').next().unwrap_or("").replace(['"', '\'', '{', '}'], "");
        let is_recursive = command.split(' ').any(|word| {
            word == "--recursive"
                || (word.starts_with('-') && !word.starts_with("--") && word.contains('r'))
        });
        let is_other_tool = hit.before().ends_with('-')
            || ["git ", "docker "].iter().any(|tool| hit.before().ends_with(tool));
        if !is_recursive && !command.contains("-f")
            || is_other_tool
            || target.starts_with('-')
            || has_any(&target, DISPOSABLE)
        {
            return;
        }
        // A script that removes its own `$dir` is cleaning up.
        if target.starts_with('$') && !target.contains('/') && target != "$home" {
            return;
        }
        let top = target.trim_end_matches(['/', '*']);
        is_wide = is_recursive
            && (matches!(top, "" | "." | ".." | ".git")
                || (top.starts_with(['~', '/']) || top.starts_with("$home"))
                    && top.matches('/').count() <= 1);
    }
    let is_sql = command.starts_with("drop") || command.starts_with("truncate");
    let is_run =
        if is_sql && hit.setting == Setting::Code { !hit.is_warning() } else { hit.is_run() };
    if is_run && !hit.is_guarded() {
        hit.report(&RULE, format!("{} destroys data, with no guard near it", hit.quoted()), out)
            .severity(if is_wide && !states_the_loss(hit) {
                hit.severity_by_file()
            } else {
                Severity::Low
            })
            .confidence(if is_wide { Confidence::Medium } else { Confidence::Low })
            .cause(command);
    }
}

/// A cheat sheet says what a command throws away.
fn states_the_loss(hit: &Hit<'_>) -> bool {
    hit.text().starts_with("git")
        && hit
            .lead_ins()
            .iter()
            .any(|text| text.starts_with('#') && has_any(text, &["discard*", "undo"]))
}
