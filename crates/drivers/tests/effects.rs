//! Several open effects, through a workflow made for the purpose.
#![cfg(unix)]

use gatewright_drivers::{Definition, Reception, Runs, run_line};
use gatewright_workflow::{Flow, Progress, Prompt, Status, Steps};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Opinion {
    word: String,
}

fn workflow(steps: &mut Steps<'_>) -> Flow<Progress> {
    let prompt = || Prompt {
        findings: Vec::new(),
        instructions: "Say a word.".into(),
        context: Default::default(),
    };
    let opinions =
        ["left", "right"].map(|step| steps.ask::<Opinion>(step, prompt, |_, _| Vec::new()));
    // Each of these ends only if the other runs at the same time.
    let meet = |own: &str, other: &str| {
        format!("echo >> {own}; until test -e {other}; do sleep 0.01; done; printf {own}")
    };
    let met = [steps.job("a", &meet("a", "b")), steps.job("b", &meet("b", "a"))];
    let mut summary = met.into_iter().collect::<Flow<Vec<String>>>()?;
    for opinion in opinions {
        summary.push(opinion?.answer.word);
    }
    Ok(Progress { passed: true, summary, ..Progress::default() })
}

#[test]
fn effects_run_together_and_once_and_requests_are_answered_in_any_order() {
    let folder = tempfile::tempdir().unwrap();
    let runs = Runs::new(folder.path().to_str().unwrap().into(), |_| {
        Some(Definition {
            jobs: |project, _, line| {
                Ok(run_line(line.as_str().unwrap(), project.root, 60).stdout.into())
            },
            ..Definition::asking(workflow)
        })
    });
    let mut run = runs.start("trial", serde_json::Value::Null).unwrap();
    assert_eq!(run.advance().unwrap().requests.len(), 2);
    let refusal = run.submit(None, r#"{"word": "one"}"#, "test").unwrap_err();
    assert_eq!(refusal.hint.unwrap(), "name one with --request: left, right");
    assert_eq!(
        run.submit(Some("right"), r#"{"word": "two"}"#, "test").unwrap(),
        Reception::Accepted("right".into())
    );

    let mut run = runs.open("trial-1").unwrap();
    run.submit(None, r#"{"word": "one"}"#, "test").unwrap();
    let state = run.advance().unwrap();
    assert_eq!(state.status, Status::Done);
    assert_eq!(state.progress.summary, ["a", "b", "one", "two"]);
    assert_eq!(std::fs::read_to_string(folder.path().join("a")).unwrap(), "\n");
}

#[test]
fn a_line_that_hangs_is_stopped() {
    assert!(run_line("sleep 600", ".", 1).timed_out);
}
