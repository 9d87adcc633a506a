//! Each bad file gets a clear message, and its neighbour is still checked.

use crate::sandbox::*;

const BAD: &str = "skills/bad/SKILL.md";

fn with_neighbour() -> Sandbox {
    Sandbox::with_body("[a](neighbour.md)")
}

#[track_caller]
fn assert_reported(content: impl AsRef<[u8]>, message: &str) {
    with_neighbour().write(BAD, content).run("check").expect(1, &[BAD, message, "neighbour.md"]);
}

#[test]
fn files_that_are_not_text() {
    assert_reported(b"---\nname: bad\ndescription: caf\xe9\n---\n", "not valid UTF-8");
    assert_reported(b"\x89PNG\r\n\x1a\n\0\0\0\r", "binary data");
    assert_reported("", "the file is empty");
}

#[test]
fn an_alias_bomb() {
    let levels: String = (1..30)
        .map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9)))
        .collect();
    assert_reported(format!("---\na0: &a0 x\n{levels}---\n"), "aliases expand past the limit");
}

#[test]
fn deep_nesting() {
    let indented: String = (0..200).map(|depth| format!("{}a:\n", " ".repeat(depth))).collect();
    assert_reported(format!("---\n{indented}---\n"), "limit of 128 levels");
    assert_reported(format!("---\na: {}\n---\n", "[".repeat(100_000)), "limit of 128 levels");
    assert_reported(front_matter("bad") + &">".repeat(100_000), "limit of 128 levels");
    let manifest = "[".repeat(100_000);
    with_neighbour()
        .write(".claude-plugin/plugin.json", manifest)
        .run("check")
        .expect(1, &["limit of 128 levels", "neighbour.md"]);
}

#[test]
fn one_huge_line_gives_short_output() {
    let run = with_neighbour()
        .skill("skills/bad", &format!("{}[a](far.md)", "word ".repeat(100_000)))
        .run("check");
    run.expect(1, &["QUAL-SKILL-TOKEN-BUDGET", "SKILL.md:5:500005", "neighbour.md"]);
    assert!(run.stdout.len() < 3_000);
}

#[test]
fn a_missing_path() {
    with_neighbour()
        .run("check gone skills")
        .expect(2, &["gone: cannot be read: no such file", "neighbour.md"]);
}

#[cfg(unix)]
#[test]
fn symlink_loops() {
    let sandbox = with_neighbour();
    sandbox.link("skills/up", "..").link("skills/a", "b").link("skills/b", "a").link(BAD, "gone");
    sandbox.run("check").expect(
        1,
        &[
            "skills/up: symlink loop",
            "skills/a: symlink loop",
            "symlink to nothing",
            "neighbour.md",
        ],
    );
}

#[cfg(unix)]
#[test]
fn pipes_are_never_opened() {
    let sandbox = with_neighbour();
    sandbox.write("skills/bad/other.txt", "");
    let pipes = [BAD, ".gitignore", "skills/demo/pipe.md"].map(|path| sandbox.root.join(path));
    assert!(std::process::Command::new("mkfifo").args(pipes).status().unwrap().success());
    sandbox.run("check").expect(2, &["skills/bad/SKILL.md: not a regular file", "neighbour.md"]);
    sandbox.run(&format!("check {BAD}")).expect(2, &["not a regular file"]);
    sandbox.run(&format!("tokens {BAD}")).expect(2, &["not a regular file"]);
}

#[cfg(unix)]
#[test]
fn an_unreadable_folder() {
    use std::fs::set_permissions;
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    let sandbox = with_neighbour();
    let (locked, top) =
        (sandbox.skill("skills/bad", "").root.join("skills/bad"), sandbox.root.parent().unwrap());
    set_permissions(&locked, PermissionsExt::from_mode(0o000)).unwrap();
    let mut command = sandbox.command("check");
    // Root can read anything, so the binary runs as nobody, from a place that nobody can reach.
    if top.metadata().unwrap().uid() == 0 {
        set_permissions(top, PermissionsExt::from_mode(0o755)).unwrap();
        assert!(
            std::process::Command::new("cp")
                .arg(command.get_program())
                .arg(top)
                .status()
                .unwrap()
                .success()
        );
        command = std::process::Command::new(top.join("gatewright"));
        command.arg("check").current_dir(&sandbox.root).env_clear().uid(65534).gid(65534);
    }
    let run = Run::of(&mut command, "");
    set_permissions(&locked, PermissionsExt::from_mode(0o755)).unwrap();
    run.expect(2, &["skills/bad: cannot be read: permission denied", "neighbour.md"]);
}

#[cfg(unix)]
#[test]
fn terminal_escapes_are_spelt_out() {
    let sandbox = with_neighbour();
    sandbox.write(
        "skills/a\x1b[2Jb/SKILL.md",
        "---\nname: \"x\\e]0;title\\a\"\ndescription: x\n---\n# \x1b[31m [a](b\u{9b}.md)\n",
    );
    for line in
        ["check", "check --format github", "check --format markdown", "readiness", "tokens skills"]
    {
        let run = sandbox.run(line);
        assert!(run.stdout.contains("a<U+001B>[2Jb"), "{line}");
        assert!(!(run.stdout + &run.stderr).contains(['\x1b', '\x07', '\u{9b}']), "{line}");
    }
}
