//! `refine --mechanical`, and what `--write` does to the originals.

use serde_json::{Value, json};

use crate::refine_fixture::*;
use crate::sandbox::*;

const CUT: &str = "\u{feff}---\r\nname: demo\r\ndescription: Sums up the #standup channel. Use when asked.\r\n---\r\nSee [it](Notes.md).\r\n";

#[test]
fn mechanical_applies_the_fixes_of_check_and_keeps_the_bytes_around_them() {
    let [refined, fixed] = [(); 2].map(|()| Sandbox::with_file(SKILL, CUT));
    for sandbox in [&refined, &fixed] {
        sandbox.write("skills/demo/notes.md", "Notes.\n").skill("skills/sound", "Work.\n");
    }
    refined
        .run("refine --mechanical skills")
        .expect(0, &["2 skills, iteration 1", "HOST-DESCRIPTION-CUT", "1 file would change"]);
    assert_eq!(refined.read(SKILL), CUT);
    refined.git(&["apply", "--check", ".gatewright/runs/refine-1/changes.diff"]);
    refined.run("refine --mechanical skills --write").expect(0, &["Wrote 1 file"]);
    fixed.run("check --fix");
    assert_eq!(refined.tree("skills"), fixed.tree("skills"));
    refined.run("refine --mechanical skills --write").expect(0, &["Nothing was changed"]);
}

#[test]
fn mechanical_says_what_it_cannot_mend() {
    let sandbox = Sandbox::with_body("See [the list](gone.md).\n");
    sandbox
        .run("refine --mechanical skills/demo/SKILL.md")
        .expect(1, &["stalled", "no safe fix: 1"]);
    sandbox.run("refine --mechanical nowhere").expect(2, &["nowhere"]);
    sandbox
        .write("empty/notes.txt", "")
        .run("refine --mechanical empty")
        .expect(0, &["found no SKILL.md"]);
    sandbox
        .write("gatewright.toml", "[refine]\nrewording_share = 2.0\n")
        .run("refine skills")
        .expect(2, &["gatewright.toml:2", "between 0 and 1"]);
}

#[test]
fn an_original_that_is_edited_meanwhile_is_left_alone() {
    let sandbox = over_budget();
    let state = start(&sandbox, "--write");
    sandbox.skill("skills/demo", &format!("Mine.\n\n{BODY}"));
    let before = sandbox.tree("skills");
    let state = drive(&sandbox, state, |_| Vec::new(), |_| plan(&[good_move()]));
    assert_eq!((&state["outcome"], &state["passed"]), (&json!("originals_changed"), &json!(false)));
    assert_eq!(sandbox.tree("skills"), before);
    assert!(sandbox.read(".gatewright/runs/refine-1/changes.diff").contains("+On failure"));
}

#[cfg(unix)]
#[test]
fn a_write_that_stops_between_two_files_loses_nothing_and_is_finished() {
    let released =
        json!({"kind": "replace", "files": [{"path": SKILL, "before": "a", "after": null}]});
    for stored_as in [None, Some(released)] {
        let sandbox = over_budget();
        let before = sandbox.read(SKILL);
        drive(&sandbox, start(&sandbox, "--write"), |_| Vec::new(), |_| plan(&[good_move()]));
        let (after, journal) = (sandbox.tree("skills"), ".gatewright/runs/refine-1/journal.jsonl");
        let mut records: Vec<Value> =
            sandbox.read(journal).lines().map(|line| line.parse().unwrap()).collect();
        let intent = records.iter().position(|record| record["id"] == "write").unwrap();
        records.truncate(intent + 1);
        assert_eq!(records[intent]["effect"]["kind"], "write");
        if let Some(effect) = stored_as {
            records[intent]["effect"] = effect;
        }
        sandbox.write(journal, String::from_iter(records.iter().map(|line| format!("{line}\n"))));
        sandbox.write(SKILL, before).write("skills/demo/.gatewright-abc123", "half");
        sandbox
            .run("refine --mechanical --write skills")
            .expect(0, &["Finishing the write of refine-1"]);
        assert_eq!(sandbox.tree("skills"), after);
    }
}

#[cfg(unix)]
#[test]
fn a_kill_leaves_each_file_old_or_new() {
    let lay_out = || {
        let sandbox = Sandbox::new();
        (0..30).for_each(|number| {
            _ = sandbox.write(
                &format!("skills/s{number}/SKILL.md"),
                CUT.replace("demo", &format!("s{number}")).replace("[it](Notes.md)", "it"),
            )
        });
        sandbox
    };
    let (whole, line) = (lay_out(), "refine --mechanical --write skills");
    let old = whole.tree("skills");
    whole.run(line).expect(0, &["Wrote 30 files"]);
    let (new, mut chance) = (whole.tree("skills"), fastrand::Rng::with_seed(1));
    for _ in 0..12 {
        let sandbox = lay_out();
        let mut child = sandbox.command(line).stdout(std::process::Stdio::null()).spawn().unwrap();
        while !sandbox.root.join(".gatewright/runs/refine-1/changes.diff").exists()
            && child.try_wait().unwrap().is_none()
        {
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
        std::thread::sleep(std::time::Duration::from_micros(chance.u64(..30_000)));
        child.kill().unwrap();
        child.wait().unwrap();
        let now = sandbox.tree("skills");
        assert!(old.keys().all(|file| now[file] == old[file] || now[file] == new[file]));
        sandbox.run(line).expect(0, &[]);
        assert_eq!(sandbox.tree("skills"), new);
    }
}

#[test]
fn a_journal_that_goes_on_without_its_fixes_is_an_error() {
    let (sandbox, journal) = (
        Sandbox::with_file(
            "skills/demo/SKILL.md",
            "---\nname: demo\ndescription: Sums up #news. Use when asked.\n---\nDo it.\n",
        ),
        ".gatewright/runs/refine-1/journal.jsonl",
    );
    sandbox.run("refine skills/demo --mechanical").expect(0, &[]);
    let records = sandbox.read(journal);
    let kept = records
        .split_inclusive('\n')
        .filter(|line| line.contains("\"started\"") || line.contains("\"id\":\"progress\""));
    sandbox
        .write(journal, kept.collect::<String>())
        .write("skills/demo/SKILL.md", front_matter("demo"));
    sandbox.run("next refine-1").expect(2, &["journal.jsonl", "nothing to fix"]);
}
