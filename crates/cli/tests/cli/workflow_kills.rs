//! A run that is killed, or whose journal is torn, goes on where it was.

use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::preflight_fixture::*;
use crate::sandbox::*;

fn answered(sandbox: &Sandbox) -> Vec<String> {
    let journal = std::fs::read_to_string(sandbox.root.join(JOURNAL)).unwrap_or_default();
    let records = journal.lines().filter_map(|line| line.parse::<Value>().ok());
    records
        .filter(|record| record["result"]["kind"] == "answer")
        .map(|record| text(&record["id"]).to_owned())
        .collect()
}

#[test]
fn a_hundred_kills_lose_no_answer_and_ask_for_none_again() {
    let whole = at("end");
    let (size, mut random, mut kills) =
        (whole.read(JOURNAL).len() as u64, fastrand::Rng::with_seed(1), 0);
    while kills < 100 {
        let sandbox = Sandbox::with_file("idea.md", IDEA);
        let agent = scripted_agent(&sandbox);
        let length = || sandbox.root.join(JOURNAL).metadata().map_or(0, |file| file.len());
        let mut points: Vec<u64> = (0..8).map(|_| random.u64(0..size)).collect();
        points.sort_unstable();
        for point in points.into_iter().chain([u64::MAX]) {
            let before = answered(&sandbox);
            // Each life has a log of its own, as a killed run's agent may still write to the last.
            let log = format!("asked-{point}");
            let mut command = sandbox.command(&if length() == 0 {
                "preflight idea.md".into()
            } else {
                format!("next {RUN}")
            });
            command
                .args(["--agent-command", &agent.replace("asked", &log)])
                .env("PATH", "/usr/bin:/bin");
            let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            while length() < point && child.try_wait().unwrap().is_none() {
                std::thread::sleep(Duration::from_micros(200));
            }
            std::thread::sleep(Duration::from_micros(random.u64(0..12_000)));
            child.kill().unwrap();
            kills += usize::from(child.wait().unwrap().code().is_none());
            let asked = std::fs::read_to_string(sandbox.root.join(log)).unwrap_or_default();
            assert!(
                asked.lines().all(|id| !before.iter().any(|known| known == id)),
                "{asked} after {before:?}"
            );
            assert!(answered(&sandbox).starts_with(&before));
        }
        assert_eq!(answered(&sandbox), STEPS);
        assert_eq!(
            Vec::from_iter(sandbox.tree(FOLDER).keys()),
            Vec::from_iter(whole.tree(FOLDER).keys())
        );
        sandbox.run("preflight gate tool-loans").expect(0, &[]);
    }
}

#[test]
fn a_journal_cut_at_every_byte_of_its_last_line_resumes() {
    // The last line of a finished run, and then that of a run whose person has just decided.
    let sandbox = at("challenge");
    submit(&sandbox, "challenge", "/decisions/0/reversibility_cost_if_wrong = \"high\"");
    let waiting = sandbox.read(JOURNAL);
    sandbox.run(&format!("decide {RUN} DEC-001 accept --detail é")).expect(0, &[]);
    let (ended, files) = (sandbox.read(JOURNAL), sandbox.tree(FOLDER));
    for cut in ended.trim_end().rfind('\n').unwrap()..ended.len() {
        sandbox
            .write(JOURNAL, &ended.as_bytes()[..cut])
            .run(&format!("next {RUN}"))
            .expect(0, &["approved"]);
        assert_eq!(
            sandbox.read(JOURNAL).lines().flat_map(str::parse::<Value>).count(),
            ended.lines().count()
        );
    }
    for cut in waiting.len()..waiting.len() + ended[waiting.len()..].find('\n').unwrap() {
        let state = sandbox.write(JOURNAL, &ended.as_bytes()[..cut]).json(&format!("next {RUN}"));
        assert_eq!(open_ids(&state), ["DEC-001"]);
    }
    assert_eq!(sandbox.tree(FOLDER), files);
}

#[test]
fn a_journal_cut_after_any_record_resumes_to_an_approval() {
    let journal = at("end").read(JOURNAL);
    for (end, _) in journal.match_indices('\n') {
        let sandbox = Sandbox::with_file(JOURNAL, &journal[..=end]);
        let (known, agent) = (answered(&sandbox).len(), scripted_agent(sandbox.write("asked", "")));
        sandbox.run_with(&format!("next {RUN} --agent-command"), &[agent]).expect(0, &["approved"]);
        assert_eq!(Vec::from_iter(sandbox.read("asked").lines()), STEPS[known..]);
    }
}
