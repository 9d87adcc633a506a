//! Repositories that are set up in less usual ways work, or are refused with the cure before any agent starts.

use crate::run_fixture::*;
use crate::sandbox::*;

const EDIT: &str = r#"touch "$OUT/called"; echo '# Sums.' >> calc.py"#;

fn builds(sandbox: &Sandbox, script: &str) {
    let state = sandbox.build_spec_kit("", script).json();
    assert_eq!(fate(&state, "T001"), "done 1", "{state:#}");
    assert_eq!(sandbox.git_says(&["diff", "--name-only", "main", BRANCH]), "calc.py");
    assert_eq!(sandbox.git_says(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_sparse_checkout_gives_whole_worktrees() {
    let sandbox = calculator(&["Comment on add"]);
    sandbox.git(&["sparse-checkout", "set", "--sparse-index", "specs"]);
    builds(&sandbox, &format!("test -e tests/test_calc.py && git status && {EDIT}"));
    assert!(!sandbox.root.join("tests").exists());
}

#[test]
fn a_file_that_was_committed_against_its_attributes_is_no_change() {
    let sandbox = calculator(&["Comment on add"]);
    sandbox.write("old.txt", "a\r\nb\r\n").commit();
    sandbox.write(".gitattributes", "*.txt text\n").git(&["add", ".gitattributes"]);
    sandbox.git(&["commit", "--quiet", "--message", "Attributes"]);
    sandbox.git(&["config", "core.safecrlf", "true"]);
    builds(&sandbox, &format!("touch old.txt; {EDIT}"));
}

#[test]
fn paths_may_hold_spaces_and_any_bytes() {
    let mut sandbox = calculator(&["Comment on add"]);
    let moved = sandbox.root.with_file_name("my project (é)");
    std::fs::rename(&sandbox.root, &moved).unwrap();
    sandbox.root = moved;
    builds(&sandbox, EDIT);
    sandbox
        .build_spec_kit("", r#"echo x > "a file.md"; echo x > "$(printf 'caf\351.md')""#)
        .expect(0, &[]);
    let changed = sandbox.git_says(&["diff", "--name-only", "main", "gatewright/run-2"]);
    assert_eq!(changed, "a file.md\n\"caf\\351.md\"");
}

#[test]
fn commits_are_signed_if_the_user_signs() {
    let sandbox = calculator(&["Comment on add"]);
    let set_up = "git config commit.gpgsign true; git config gpg.format ssh; git config user.signingkey \"$HOME/key\"";
    sandbox.shell("", set_up).expect(0, &[]);
    sandbox.build_spec_kit("", EDIT).expect(2, &["cannot sign", "user.signingkey"]);
    assert!(!std::path::Path::new(&sandbox.outside("called")).exists());
    // It stands in for `ssh-keygen -Y sign`, whose last argument is the file to sign.
    let signer = "#!/bin/sh\nfor file; do :; done\nprintf -- '-----BEGIN SSH SIGNATURE-----\\nx\\n-----END SSH SIGNATURE-----\\n' > \"$file.sig\"\n";
    sandbox.write("../signer", signer).write("../key", "");
    sandbox
        .shell("", "chmod +x ../signer; git config gpg.ssh.program \"$HOME/signer\"")
        .expect(0, &[]);
    builds(&sandbox, EDIT);
    assert!(sandbox.git_says(&["cat-file", "commit", BRANCH]).contains("gpgsig"));
}

#[test]
fn another_users_repository_gets_the_cure() {
    let sandbox = calculator(&["Comment on add"]);
    let mut command = sandbox.agent_command(&format!("run {SPEC_KIT}"), EDIT);
    Run::of(command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"), "")
        .expect(2, &["another user", "safe.directory"]);
}

#[test]
fn a_shared_branch_with_lfs_files_can_be_cloned() {
    let sandbox = calculator(&["Add a picture"]);
    sandbox.write(".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n").commit();
    sandbox.shell("", "git clone -q --bare . ../remote.git; git remote add origin \"file://$HOME/remote.git\"").expect(0, &[]);
    let build = || {
        let line = format!("run {SPEC_KIT} --task T001 --remote origin --run a");
        Run::of(
            sandbox
                .agent_command(&line, "echo pixels > picture.bin")
                .env("HOME", sandbox.outside("")),
            "",
        )
    };
    // `.ci/run` installs it.
    if sandbox.shell("", "git lfs install --skip-repo").code != 0 {
        return build().expect(2, &["Git LFS, which is not installed"]);
    }
    build().expect(0, &[]);
    let clone = "git clone -qb gatewright/a \"file://$HOME/remote.git\" ../clone; cd ../clone; cat picture.bin; git show HEAD:picture.bin";
    sandbox.shell("", clone).expect(0, &["pixels", "oid sha256"]);
}
