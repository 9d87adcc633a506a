//! A plan as a GitHub Actions workflow. Actions expands `${{ }}` everywhere, so no text of the plan goes in.

use gatewright_plan::Format;
use gatewright_plan::work::Work;
use gatewright_source::files::{Disk, Files};
use gatewright_source::{Error, path};

use crate::git::Git;

/// GitHub refuses a larger file.
const MOST_BYTES: usize = 512_000;

const LOGS: &str = ".gatewright/runs/*/tasks/*/log.txt";

const HEAD: &str = r#"# Written by `gatewright plan export`. Each job builds one task and adds it to the branch
# gatewright/RUN_ID. A job that fails leaves its log as an artifact. Set these in the repository:
#   variable GATEWRIGHT_INSTALL        a command that puts gatewright and the agent on the PATH
#   variable GATEWRIGHT_AGENT_COMMAND  the agent, which reads a brief on standard input
#   secret   GATEWRIGHT_AGENT_KEY      for that command to use
name: gatewright run
on: workflow_dispatch
permissions:
  contents: write
env:
  GATEWRIGHT_RUN_NAME: ${{ github.run_id }}
  GATEWRIGHT_INSTALL: ${{ vars.GATEWRIGHT_INSTALL }}
  GATEWRIGHT_AGENT_COMMAND: ${{ vars.GATEWRIGHT_AGENT_COMMAND }}
jobs:
"#;

/// One word for the shell, in which Actions finds no expression.
fn quoted(word: &str) -> String {
    if word.chars().all(|letter| letter.is_ascii_alphanumeric() || "._/-".contains(letter)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''").replace('$', r"'\$'"))
}

/// A path for the shell, which no program takes for a flag.
fn quoted_path(path: &str) -> String {
    quoted(&if path.starts_with('-') { format!("./{path}") } else { path.to_owned() })
}

/// What each job checks out, and where it works.
pub struct Repository {
    /// The folder of the project's config, from the top. Empty for the top itself.
    pub folder: String,
    pub has_lfs: bool,
    pub has_submodules: bool,
}

pub fn has_submodules(root: &str) -> bool {
    Disk.real(&path::join(root, ".gitmodules")).is_ok()
}

/// Goes by the attributes, since a task may add the first file that they match.
pub fn has_lfs(root: &str) -> Result<bool, Error> {
    Git::at(root, None).uses_lfs("--untracked")
}

/// GitHub refuses a push by a job's token that changes anything under `.github/workflows/`.
pub fn may_change_a_workflow(task: &Work) -> bool {
    let only = |file: &str| Work { files: vec![file.to_owned()], ..task.clone() };
    let (folder, workflows) = (only(".github/workflows/"), only(".github/workflows/*.{yml,yaml}"));
    // A glob such as `**/*.py` could match there too, but is not meant to.
    let reaches = |file: &String| {
        let names_it = file.to_lowercase().contains(".github");
        only(file).shares_a_file_with(if names_it { &folder } else { &workflows })
    };
    task.owns(".github/workflows/any.yml") || task.files.iter().any(reaches)
}

/// `plan` starts from the repository's `folder`. An error says why there can be no workflow.
pub fn github_actions(
    repository: &Repository,
    plan: &str,
    tag: Option<&str>,
    tasks: &[Work],
    format: &Format,
) -> Result<String, String> {
    if tasks.iter().all(|task| task.is_closed) {
        return Err("it has no open task".into());
    }
    if [&repository.folder, plan, tag.unwrap_or("")].concat().contains(char::is_control) {
        return Err("its path or tag has a control character".into());
    }
    let plan = quoted_path(plan);
    let tag = tag.map(|tag| format!(" --tag={}", quoted(tag))).unwrap_or_default();
    // Actions would expand an expression in `working-directory`.
    let enter = match repository.folder.as_str() {
        "" => String::new(),
        folder => format!("cd {} && ", quoted_path(folder)),
    };
    let lfs = if repository.has_lfs { ", lfs: true" } else { "" };
    let submodules = if repository.has_submodules { ", submodules: recursive" } else { "" };
    let mut workflow = HEAD.to_owned();
    for (index, task) in tasks.iter().enumerate().filter(|(_, task)| !task.is_closed) {
        // A plan that lists its files must itself order the tasks that share one.
        let rival = (0..index).rev().find(|&other| {
            !format.lists_files()
                && !tasks[other].is_closed
                && !task.waits_for.contains(other)
                && task.shares_a_file_with(&tasks[other])
        });
        let needs: Vec<String> = task
            .waits_for
            .iter()
            .chain(rival)
            .map(|other| format!("task-{}", tasks[other].slug))
            .collect();
        let needs = if needs.is_empty() {
            String::new()
        } else {
            format!("    needs: [{}]\n", needs.join(", "))
        };
        let slug = &task.slug;
        workflow += &format!(
            r#"  task-{slug}:
{needs}    runs-on: ubuntu-latest
    steps:
    - uses: actions/checkout@v5
      with: {{fetch-depth: 0{lfs}{submodules}}}
    - run: bash -c "$GATEWRIGHT_INSTALL"
    - run: |
        {enter}gatewright run {plan}{tag} --task {slug} --remote origin --run "$GATEWRIGHT_RUN_NAME" --agent-command "$GATEWRIGHT_AGENT_COMMAND"
      env:
        GATEWRIGHT_AGENT_KEY: ${{{{ secrets.GATEWRIGHT_AGENT_KEY }}}}
    - if: failure() || cancelled()
      uses: actions/upload-artifact@v6
      with: {{name: log-{slug}, path: {LOGS}, include-hidden-files: true, overwrite: true}}
"#
        );
        if workflow.len() > MOST_BYTES {
            let open = tasks.iter().filter(|task| !task.is_closed).count();
            return Err(format!(
                "its {open} jobs would pass GitHub's limit of 512,000 bytes for a workflow; about {index} fit, so plan it in phases"
            ));
        }
    }
    Ok(workflow)
}
