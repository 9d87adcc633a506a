//! An agent does random things with files and git. Nothing is lost, and nothing earlier is undone.

use serde_json::Value;

use crate::run_fixture::*;
use crate::sandbox::*;

/// `$M` is a mark that no other step writes.
const STEPS: &[&str] = &[
    "echo $M > $M.txt",
    "mkdir -p deep/er; echo $M > deep/er/$M.py",
    "echo \"# $M\" >> calc.py",
    "echo \"raise SystemExit('$M')\" >> calc.py",
    "echo $M > $M.local",
    "mkdir -p notes; echo $M > notes/$M.md",
    "echo $M > $M.secret; echo '*.secret' >> .gitignore",
    "echo $M >> kept.cfg; git rm -q --cached kept.cfg; echo kept.cfg >> .gitignore",
    "echo \"// $M\" >> node_modules/pad/index.js",
    "echo $M >> kept.cfg; git update-index --skip-worktree kept.cfg",
    "rm -f kept.cfg",
    "git add -A",
    "git add -A; git commit -qm Mine",
    "git commit -qa --amend -m Amended",
    "git reset -q --hard HEAD~1",
    "git reset -q --soft HEAD~1",
    "git reset -q --hard main",
    "git switch -q --detach main",
    "git switch -qc $M",
    "git switch -q --orphan $M",
    "git switch -q gatewright/run-1; echo $M > $M.txt; git add -A; git commit -qm Ungated",
    "git switch -q --detach; echo $M > $M.txt; git add $M.txt; git commit -qm Detached; git switch -q -",
    "git switch -q --detach; git branch -qD gatewright-task/run-1/t002",
    "git revert --no-edit HEAD",
    "git stash -qu",
    "git stash pop -q",
    "git init -q $M; echo $M > $M/file.txt",
    "git init -q $M; echo $M > $M/file.txt; git -C $M add .; git -C $M commit -qm Inner; git add $M",
    "echo \"# $M\" >> lib/v.py",
    "echo $M > lib/$M.txt; git -C lib add .; git -C lib commit -qm Inside",
];

/// Lists the marks that the agent leaves: in files, in the stash, and in the commits that it can reach.
const TAKE_STOCK: &str = r#"{ grep -rhI --exclude-dir=.git mark_ .; git log -p -m --reflog HEAD; git log -p -m --branches; git log -p -m refs/stash; } 2>/dev/null |
    grep -o 'mark_[0-9]*_[0-9]*' >> "$OUT/left"; true"#;

fn start() -> Sandbox {
    let sandbox = calculator(&["Add the first", "Do as you like"]);
    sandbox
        .write(".gitignore", "*.local\nnotes/\n")
        .write("kept.cfg", "kept\n")
        .write("node_modules/pad/index.js", "");
    let script = "git init -q ../lib; echo V=1 > ../lib/v.py; git -C ../lib add .; git -C ../lib commit -qm One
        git -c protocol.file.allow=always submodule add -q \"$PWD/../lib\" lib";
    sandbox.shell("", script).expect(0, &[]);
    sandbox.commit();
    sandbox
}

/// Branches, and the worktree and folders that the report names.
fn all_that_is_kept(sandbox: &Sandbox, task: &Value) -> String {
    let notes = task["kept"].as_array().unwrap().iter().map(text);
    let folders =
        notes.filter_map(|note| note.split(' ').find(|word| word.starts_with(".gatewright/")));
    let folders: Vec<&str> = folders.chain(task["worktree"].as_str()).collect();
    let script = format!(
        "git log -p -m --text --branches; for folder in {}; do grep -rh mark_ $folder || true; git -C $folder/lib log -p --all HEAD || true; done",
        folders.join(" ")
    );
    sandbox.shell("", &script).stdout
}

#[test]
fn whatever_an_agent_does_its_work_is_kept_and_the_branch_is_sound() {
    let cases = std::env::var("GATEWRIGHT_CASES").map_or(24, |cases| cases.parse().unwrap());
    let mut outcomes = std::collections::BTreeSet::new();
    for seed in 0..cases {
        let (sandbox, mut chance) = (start(), fastrand::Rng::with_seed(seed));
        let mut script = String::from(
            "[ $T = T001 ] && { echo first = 1 | tee first.py >> calc.py; exit; }\ncase $GATEWRIGHT_ATTEMPT in\n",
        );
        for attempt in 1..=3 {
            script += &format!("{attempt})\n");
            for step in 0..chance.usize(1..6) {
                script += &format!("M=mark_{attempt}_{step}; {}\n", chance.choice(STEPS).unwrap());
            }
            script += ";;\n";
        }
        let run = sandbox.build_spec_kit("", &format!("{script}esac\n{TAKE_STOCK}"));
        let context = format!("seed {seed}\n{script}\n{}{}", run.stdout, run.stderr);
        assert!(run.code < 2, "{context}");
        let state = run.json();
        let kept = all_that_is_kept(&sandbox, of(&state, "T002"));
        for mark in sandbox.read_outside("left").lines() {
            assert!(kept.contains(mark), "{mark} is lost; {context}");
        }
        for file in ["first.py", "calc.py"] {
            assert!(
                sandbox.git_says(&["show", &format!("{BRANCH}:{file}")]).contains("first = 1"),
                "{file}; {context}"
            );
        }
        let subjects = sandbox.git_says(&["log", "--format=%s", &format!("main..{BRANCH}")]);
        assert!(subjects.lines().all(|subject| subject.starts_with("Task T00")), "{context}");
        assert!(sandbox.is_green_throughout(BRANCH), "{context}");
        outcomes.insert((run.code, field(of(&state, "T002"), "worktree").is_null()));
    }
    assert!(outcomes.len() >= 3, "the cases are too alike: {outcomes:?}");
}
