//! `plan export`, and its jobs run against one bare remote.

use std::process::Command;

use serde_json::json;

use crate::run_fixture::*;
use crate::sandbox::*;

const PLAN: &str = "it's ${{ secrets.X }} $(here).plan.json";

pub fn awkward() -> Sandbox {
    let mut tasks = vec![task("1", &[])];
    tasks.extend(["2", "3", "4", "5"].map(|id| task(id, &["1"])));
    tasks.push(task("6 \"${{ x }}\"", &["2", "5"]));
    tasks.iter_mut().for_each(|task| {
        task["title"] = "It's \"${{ github.token }}\" `$(boom)`\nrun: boom".into()
    });
    tasks[5]["files_touched"] = json!(["src/6*"]);
    tasks[5]["acceptance_criteria"][0]["criterion"] = "Its file exists".into();
    let sandbox = project(&tasks, "[commands]\ntest = \"sleep 0.1; grep -q task src/1.py\"\n");
    sandbox.git(&["mv", "plan.json", PLAN]);
    sandbox.commit();
    sandbox
}

pub fn exported(sandbox: &Sandbox) -> String {
    let run = sandbox.run_with("plan export --to github-actions", &[PLAN]);
    run.expect(0, &["needs: [task-2, task-5]"]);
    run.stdout
}

pub fn path_with_gatewright() -> String {
    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_gatewright"));
    format!("{}:/usr/bin:/bin", binary.parent().unwrap().display())
}

#[test]
fn no_text_of_the_plan_reaches_the_workflow() {
    let sandbox = awkward();
    let workflow = exported(&sandbox);
    assert!(
        !workflow.contains("boom")
            && !workflow.contains("${{ secrets.X")
            && !workflow.contains("${{ x")
    );
    lint(&sandbox, &workflow);
}

fn lint(sandbox: &Sandbox, workflow: &str) {
    // `.ci/run` installs it.
    if let Some(actionlint) = std::env::var_os("ACTIONLINT") {
        sandbox.write(".github/workflows/run.yml", workflow);
        let output = Command::new(actionlint).current_dir(&sandbox.root).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}

#[test]
fn jobs_that_race_in_separate_clones_give_the_tree_of_a_local_run() {
    let sandbox = awkward();
    Run::of(sandbox.agent_command("run", HONEST).arg(PLAN), "").expect(0, &[]);
    sandbox.git(&["clone", "--quiet", "--bare", "--single-branch", ".", "../remote.git"]);
    let workflow = exported(&sandbox);
    let commands: Vec<&str> =
        workflow.lines().filter(|line| line.trim_start().starts_with("gatewright run")).collect();
    let path = path_with_gatewright();
    // The four middle jobs end together, so their pushes race.
    let script = format!(
        r#"echo $GATEWRIGHT_TASK >> "$OUT/order"; case $GATEWRIGHT_TASK in [2-5]) until [ $(wc -l < "$OUT/order") -ge 5 ]; do sleep 0.02; done; esac; {HONEST}"#
    );
    let job = |number: usize, clone: &str| {
        sandbox.git(&["clone", "--quiet", "../remote.git", &format!("../{clone}")]);
        let mut job = Command::new("sh");
        job.args(["-c", commands[number]]).current_dir(sandbox.outside(clone)).env_clear();
        Run::of(
            job.envs([
                ("PATH", path.as_str()),
                ("OUT", &sandbox.outside("")),
                ("GATEWRIGHT_RUN_NAME", "17"),
                ("GATEWRIGHT_AGENT_COMMAND", &script),
            ]),
            "",
        )
    };
    job(5, "early").expect(1, &["RUN-DEPENDENCY-UNMERGED"]);
    job(0, "first").expect(0, &["gatewright/17 on origin"]);
    std::thread::scope(|scope| {
        (1..5).for_each(|number| {
            _ = scope.spawn(move || job(number, &format!("middle-{number}")).expect(0, &[]))
        })
    });
    job(5, "last").expect(0, &[]);
    job(0, "again").expect(0, &[]);
    let remote =
        |arguments: &[&str]| sandbox.git_says(&[&["--git-dir=../remote.git"], arguments].concat());
    assert_eq!(
        remote(&["rev-parse", "gatewright/17^{tree}"]),
        sandbox.git_says(&["rev-parse", &format!("{BRANCH}^{{tree}}")])
    );
    assert_eq!(
        (remote(&["branch"]).lines().count(), sandbox.read_outside("order").lines().count()),
        (2, 6)
    );
    let lost_races = (1..5).filter(|number| {
        sandbox
            .read_outside(&format!(
                "middle-{number}/.gatewright/runs/run-1/tasks/{}/log.txt",
                number + 1
            ))
            .contains("pushed first")
    });
    assert!(lost_races.count() > 0);
}

#[test]
fn work_that_fails_is_not_pushed() {
    let sandbox = project(&[task("1", &[])], "");
    sandbox.git(&["clone", "--quiet", "--bare", ".", "../remote.git"]);
    sandbox
        .build(
            "run plan.json --task 1 --remote ../remote.git --run a",
            &format!("{HONEST}; touch stray"),
        )
        .expect(1, &[]);
    assert_eq!(sandbox.git_says(&["--git-dir=../remote.git", "branch"]), "* main");
    sandbox
        .build("run plan.json --task 9 --remote ../remote.git --run a", HONEST)
        .expect(2, &["no task `9`"]);
    sandbox
        .build("run plan.json --task 1 --remote nowhere --run a", HONEST)
        .expect(2, &["nowhere"]);
    sandbox
        .build("run plan.json --task 1 --remote origin --run a..b", HONEST)
        .expect(2, &["names a branch"]);
}

#[test]
fn a_plan_too_large_for_one_workflow_is_refused_with_the_limit() {
    let tasks: String =
        (1..=2000).map(|number| format!("- [ ] T{number:04} Write part {number}\n")).collect();
    let sandbox = Sandbox::with_file("specs/001-big/tasks.md", tasks);
    sandbox
        .run("plan export specs/001-big --to github-actions")
        .expect(2, &["2000 jobs", "512,000 bytes"]);
}

#[test]
fn jobs_check_out_lfs_files_and_submodules_only_where_the_repository_has_them() {
    let sandbox = awkward();
    sandbox.write(".gitattributes", "# *.bin filter=lfs\n* text=auto\n").commit();
    assert!(exported(&sandbox).contains("{fetch-depth: 0}"));
    sandbox.write("art/.gitattributes", "*.psd filter=lfs diff=lfs -text\r\n").commit();
    assert!(exported(&sandbox).contains("{fetch-depth: 0, lfs: true}"));
    sandbox.write(".gitmodules", "[submodule \"lib\"]\n\tpath = lib\n\turl = ../lib\n");
    let workflow = exported(&sandbox);
    assert!(workflow.contains("{fetch-depth: 0, lfs: true, submodules: recursive}"));
    lint(&sandbox, &workflow);
}

#[test]
fn a_job_uses_the_config_of_the_folder_that_it_was_exported_from() {
    const FOLDER: &str = "-it's ${{ x }}";
    let sandbox = project(&[task("1", &[])], "[commands]\ntest = \"false\"\n");
    let config = "[commands]\nlint = 'echo inner > \"$OUT/config\"'\n";
    sandbox.write(&format!("{FOLDER}/gatewright.toml"), config).commit();
    sandbox.git(&["clone", "--quiet", "--bare", ".", "../remote.git"]);
    sandbox.git(&["clone", "--quiet", "../remote.git", "../job"]);
    let mut export = sandbox.command("plan export ../plan.json --to github-actions");
    let workflow = Run::of(export.current_dir(sandbox.root.join(FOLDER)), "").stdout;
    assert!(!workflow.contains("${{ x"));
    lint(&sandbox, &workflow);
    let line = workflow.lines().find(|line| line.contains("--task")).unwrap();
    let mut job = Command::new("sh");
    job.args(["-c", line]).current_dir(sandbox.outside("job")).env_clear().envs([
        ("PATH", path_with_gatewright().as_str()),
        ("OUT", &sandbox.outside("")),
        ("GATEWRIGHT_RUN_NAME", "17"),
        ("GATEWRIGHT_AGENT_COMMAND", &format!("cd \"$(git rev-parse --show-toplevel)\"; {HONEST}")),
    ]);
    Run::of(&mut job, "").expect(0, &["gatewright/17 on origin"]);
    assert_eq!(sandbox.read_outside("config"), "inner\n");
}

#[test]
fn export_warns_of_a_task_that_its_token_could_not_push() {
    for (file, is_refused) in [
        (".github/workflows/ci.yml", true),
        ("./.github/workflows/scripts/check.sh", true),
        (".github/workflows", true),
        (".github/", true),
        (".github", true),
        (".github/{workflows,actions}/<name>.yaml", true),
        ("**/*.yaml", true),
        ("**/*.py", false),
        ("*.yml", false),
        (".github/dependabot.yml", false),
        (".github/workflows.md", false),
        ("template/.github/workflows/ci.yml", false),
    ] {
        let mut only = task("1", &[]);
        only["files_touched"] = json!(["src/1.py", file]);
        let run = project(&[only], "").run("plan export plan.json --to github-actions");
        run.expect(0, &["task-1:"]);
        assert_eq!(run.stderr.contains("task 1 may change"), is_refused, "{file}: {}", run.stderr);
    }
}
