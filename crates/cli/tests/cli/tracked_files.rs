//! `.gitignore` does not hide what git tracks.

use crate::sandbox::*;

const TWICE: &str = "- [ ] T001 Paint the door\n- [ ] T001 Oil the hinge\n";

/// A plan, a skill and some code, all committed and then ignored, beside others that git never had.
fn project() -> Sandbox {
    let sandbox = Sandbox::with_file("specs/001-door/tasks.md", TWICE);
    sandbox.skill(".agents/skills/demo", "See [the guide](guide.md) and [the log](run.log).\n");
    sandbox.write("lib/door.py", "def open_door():\n    return 1\n").commit();
    sandbox.write(".gitignore", "specs/\n.agents\n*.py\n*.log\n").commit();
    sandbox.write("specs/002-draft/tasks.md", TWICE).skill(".agents/skills/draft", "[a](b.md)\n");
    sandbox.write("lib/scratch.py", "def try_out():\n    return 2\n");
    sandbox
}

fn places(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let findings = sandbox.findings(&format!("--select PLAN-DUPLICATE-ID,REF-BROKEN-LINK {flags}"));
    let mut places: Vec<_> = findings.iter().map(|it| text(&it["path"]).to_owned()).collect();
    places.sort();
    places
}

#[test]
fn tracked_files_are_read_and_their_untracked_neighbours_are_not() {
    let sandbox = project();
    assert_eq!(places(&sandbox, ""), [".agents/skills/demo/SKILL.md", "specs/001-door/tasks.md"]);
    for command in ["map", "map lib"] {
        let map = sandbox.json(command).to_string();
        assert!(map.contains("door.py") && !map.contains("scratch.py"), "{map}");
    }
}

#[test]
fn tracked_files_are_on_both_sides_of_a_comparison() {
    let sandbox = project();
    assert_eq!(places(&sandbox, "--since HEAD"), NONE);
    sandbox.git(&["add", "--force", "specs/002-draft/tasks.md"]);
    assert_eq!(places(&sandbox, "--since HEAD"), ["specs/002-draft/tasks.md"]);
}

#[test]
fn tracked_files_are_found_in_a_worktree_and_exclude_still_hides_them() {
    let sandbox = project();
    sandbox.git(&["worktree", "add", "--quiet", "../second"]);
    assert_eq!(places(&sandbox, "../second").len(), 2);
    sandbox.write("gatewright.toml", "exclude = [\"specs\"]\n");
    assert_eq!(places(&sandbox, ""), [".agents/skills/demo/SKILL.md"]);
}

#[cfg(unix)]
#[test]
fn tracked_files_are_listed_without_running_the_repositorys_programs() {
    let sandbox = project();
    sandbox.git(&["config", "core.fsmonitor", "touch ran; false"]);
    assert_eq!(places(&sandbox, "").len(), 2);
    assert!(!sandbox.root.join("ran").exists());
}

#[test]
fn tracked_files_that_git_cannot_list_are_named_as_skipped() {
    let report = project().write(".git/index", "torn").json("check");
    assert!(report["skipped"].to_string().contains("which of it is tracked"), "{report}");
}
