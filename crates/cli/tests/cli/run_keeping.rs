//! Whatever an agent or the person leaves in a worktree is on a branch, or is named in the report.

use serde_json::{Value, json};

use crate::run_fixture::*;
use crate::sandbox::*;

const WORKTREE: &str = ".gatewright/runs/run-1/worktrees/1";

fn owning(files: &[&str]) -> Value {
    let mut first = task("1", &[]);
    first["files_touched"] = json!([&["src/1.py"], files].concat());
    first
}

fn with_submodule(files: &[&str]) -> Sandbox {
    let sandbox = project(&[owning(files)], "[commands]\ntest = \"grep -q V lib/v.py\"\n");
    let script = "git init -q ../lib; echo V=1 > ../lib/v.py; git -C ../lib add .; git -C ../lib commit -qm One
        git -c protocol.file.allow=always submodule add -q \"$PWD/../lib\" lib; git config submodule.recurse true";
    sandbox.shell("", script).expect(0, &[]);
    sandbox.commit();
    sandbox
}

#[test]
fn a_submodule_is_there_without_a_network_and_goes_with_an_untouched_worktree() {
    let sandbox = with_submodule(&[]);
    std::fs::remove_dir_all(sandbox.outside("lib")).unwrap();
    let state = sandbox.build("run plan.json", HONEST).json();
    assert_eq!(
        (fate(&state, "1"), field(of(&state, "1"), "worktree")),
        ("done 1".into(), &Value::Null)
    );
}

#[test]
fn work_inside_a_submodule_is_refused_and_kept() {
    for (work, look) in [
        ("echo PRECIOUS >> lib/v.py", "cat v.py"),
        ("echo PRECIOUS > lib/new.py", "cat new.py"),
        ("cd lib; echo PRECIOUS >> v.py; git commit -qam Better", "git show HEAD"),
        ("cd lib; echo PRECIOUS >> v.py; git stash -q", "git stash show -p"),
    ] {
        let sandbox = with_submodule(&["lib"]);
        let state = sandbox.build("run plan.json", &format!("{HONEST}; {work}")).json();
        assert_eq!(fate(&state, "1"), "failed 3 decomposition_error RUN-SUBMODULE-WORK", "{work}");
        assert_eq!(of(&state, "1")["worktree"], WORKTREE);
        sandbox.shell(&format!("{WORKTREE}/lib"), look).expect(0, &["PRECIOUS"]);
    }
}

#[test]
fn files_in_the_folder_of_an_empty_submodule_are_work_too() {
    let sandbox = with_submodule(&["lib"]);
    sandbox.write("gatewright.toml", "").git(&["submodule", "deinit", "--quiet", "lib"]);
    let run = sandbox.build("run plan.json", &format!("{HONEST}; echo x > lib/v.py"));
    run.expect(1, &["RUN-SUBMODULE-WORK", "git submodule update --init"]);
    assert_eq!(sandbox.read(&format!("{WORKTREE}/lib/v.py")), "x\n");
}

#[test]
fn an_ignored_file_keeps_the_worktree_unless_a_build_can_make_it_again() {
    let config = "[commands]\nsetup = \"echo a > made.local\"\ntest = \"date > test.local\"\n";
    for (work, kept) in [
        ("mkdir notes; echo x > notes/idea.md", Some("notes/idea.md")),
        ("echo x > own.local", Some("own.local")),
        ("echo more >> made.local", Some("made.local")),
        ("echo x > test.local; mkdir dist; touch dist/app.js src/a.o", None),
        ("mkdir -p notes/cache; touch notes/cache/CACHEDIR.TAG notes/cache/entry", None),
    ] {
        let sandbox = project(&[task("1", &[])], config);
        sandbox.write(".gitignore", "notes/\n*.local\ndist/\n*.o\n").commit();
        let state = sandbox.build("run plan.json", &format!("{HONEST}; {work}")).json();
        assert_eq!(fate(&state, "1"), "done 1");
        assert_eq!(sandbox.root.join(WORKTREE).exists(), kept.is_some(), "{work}");
        if let Some(file) = kept {
            sandbox.run("status run-1").expect(0, &[file, WORKTREE]);
            assert!(sandbox.root.join(WORKTREE).join(file).exists());
        }
    }
}

#[test]
fn a_file_that_only_the_new_gitignore_ignores_survives_the_gates() {
    let sandbox =
        project(&[owning(&[".gitignore"])], "[commands]\ntest = \"test ! -e src/1.py\"\n");
    let script =
        format!("{HONEST}; echo data > .gitignore; [ $GATEWRIGHT_ATTEMPT != 1 ] || echo x > data");
    sandbox.build("run plan.json", &script).expect(1, &["`data`"]);
    assert_eq!(sandbox.read(&format!("{WORKTREE}/data")), "x\n");
}

#[test]
fn files_that_git_would_pass_over_are_merged() {
    let sandbox = project(&[owning(&["node_modules/", "hidden.txt"])], "");
    sandbox.write("node_modules/pad/index.js", "old\n").write("hidden.txt", "old\n").commit();
    let script = format!(
        "{HONEST}; echo new | tee node_modules/pad/index.js node_modules/pad/more.js hidden.txt; git update-index --assume-unchanged hidden.txt"
    );
    sandbox.build("run plan.json", &script).expect(0, &[]);
    assert_eq!(
        sandbox.git_says(&["diff", "--name-only", "main", BRANCH]),
        "hidden.txt\nnode_modules/pad/index.js\nnode_modules/pad/more.js\nsrc/1.py"
    );
}

#[test]
fn what_the_person_edits_while_a_task_waits_is_gated_and_merged() {
    for (edit, choice, code, merged) in [
        ("mine", "accept", 0, "mine"),
        ("mine", "reject --detail More", 3, "mine\ntask 1"),
        ("broken", "accept", 1, "broken\ntask 1\ntask 1"),
    ] {
        let mut judged = task("1", &[]);
        judged["acceptance_criteria"] =
            json!([{"criterion": "It matches the sketch", "verify_by": "manual"}]);
        let sandbox = project(&[judged], "[commands]\ntest = \"! grep -rs broken src\"\n");
        sandbox.build("run plan.json", HONEST).expect(3, &[]);
        sandbox.write(&format!("{WORKTREE}/src/1.py"), format!("{edit}\n"));
        sandbox.build(&format!("decide run-1 task-1:manual {choice}"), HONEST).expect(code, &[]);
        let branch = if code == 0 { BRANCH } else { "gatewright-task/run-1/1" };
        assert_eq!(sandbox.git_says(&["show", &format!("{branch}:src/1.py")]), merged);
        assert_eq!(sandbox.files_on(BRANCH).is_empty(), code != 0);
    }
}

#[test]
fn an_agent_that_reaches_the_checkout_or_the_stash_is_reported() {
    let sandbox = project(&[task("1", &[])], "");
    sandbox
        .shell("", "echo mine >> gatewright.toml; git stash -q; echo mine > notes.txt")
        .expect(0, &[]);
    let script = format!(
        r#"git stash drop -q; echo draft > draft.txt; git stash -qu; {HONEST}; echo more >> "$OUT/project/notes.txt""#
    );
    let state = sandbox.build("run plan.json", &script).json();
    assert_eq!(
        fate(&state, "1"),
        "done 1 RUN-CHECKOUT-CHANGED RUN-STASH-CHANGED RUN-STASH-CHANGED"
    );
    assert!(messages(&state, "1", "RUN-CHECKOUT-CHANGED").starts_with("`notes.txt` changed"));
    let history = sandbox.git_says(&["log", "--patch", "-m", "--branches"]);
    assert!(history.contains("+draft") && history.contains("+mine"), "{history}");
}

#[test]
fn every_program_finds_its_worktree_in_pwd() {
    let sandbox = project(&[task("1", &[])], "");
    let agent = "import os; os.mkdir(os.environ['PWD'] + '/src'); open(os.environ['PWD'] + '/src/1.py', 'w').write('x')";
    let preset = format!(
        "[presets.mine]\ncommand = [\"true\"]\nbuild = [\"python3\", \"-c\", \"{agent}\"]\n"
    );
    sandbox.write(&sandbox.outside("gatewright/config.toml"), preset);
    let mut command = sandbox.command("run plan.json --agent mine");
    command
        .env("PATH", "/usr/bin:/bin")
        .env("PWD", &sandbox.root)
        .env("XDG_CONFIG_HOME", sandbox.outside(""));
    Run::of(&mut command, "").expect(0, &[]);
    assert!(!sandbox.root.join("src").exists());
}

#[test]
fn included_files_are_lent_and_reach_no_commit_or_log() {
    let password = random_characters(14);
    let sandbox = project(&[task("1", &[])], "[commands]\ntest = \"cat .env certs/a local.ini\"\n");
    sandbox
        .write(".gitignore", ".env\ncerts/\n")
        .write(".worktreeinclude", ".env\ncerts/\n*.ini\n")
        .commit();
    sandbox
        .write(".env", format!("DB_PASSWORD=\"{password}\"\n"))
        .write("certs/a", "a")
        .write("local.ini", "b");
    let state = sandbox.build("run plan.json", &format!("{HONEST}; git add --force --all")).json();
    assert_eq!(
        (fate(&state, "1"), field(of(&state, "1"), "worktree")),
        ("done 1".into(), &Value::Null)
    );
    assert_eq!(
        sandbox.git_says(&["diff", "--name-only", "main", "gatewright-task/run-1/1"]),
        "src/1.py"
    );
    let log = sandbox.read(text(&of(&state, "1")["log"]));
    assert!(log.contains("DB_PASSWORD=") && !log.contains(&password), "{log}");
}

#[test]
fn keys_are_masked_in_logs_and_control_characters_spelt_out_in_commits() {
    let (token, body) = (format!("ghp_{}", random_characters(36)), &random_characters(100)[36..]);
    let mut first = task("1", &[]);
    first["title"] = "Add \u{1b}]0;title\u{7} it".into();
    let sandbox = project(&[first], "");
    let script = format!(
        "{HONEST}; echo using {token}; echo -----BEGIN PRIVATE KEY-----; sleep 0.05; echo {body}; echo -----END PRIVATE KEY-----; echo afterwards_in_plain_sight"
    );
    let state = sandbox.build("run plan.json", &script).json();
    let written = sandbox.read(text(&of(&state, "1")["log"]))
        + &sandbox.read(".gatewright/runs/run-1/journal.jsonl");
    assert!(
        written.contains("afterwards_in_plain_sight")
            && !written.contains(&token)
            && !written.contains(body)
    );
    assert_eq!(
        sandbox.git_says(&["log", "-1", "--format=%s", BRANCH]),
        "Task 1: Add <U+001B>]0;title<U+0007> it"
    );
}
