//! Several open effects, commands and git, through a workflow made for the purpose.
#![cfg(unix)]

use gatewright_drivers::{Definition, Reception, Runs};
use gatewright_workflow::{Command, Flow, Progress, Prompt, Status, Steps};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Opinion {
    word: String,
}

fn command<Words>(words: Words, timeout_seconds: u64) -> Command<Words> {
    Command {
        words,
        folder: ".".into(),
        input: "in".into(),
        environment: Default::default(),
        timeout_seconds,
    }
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
        command(format!("echo >> {own}; until test -e {other}; do sleep 0.01; done; cat"), 60)
    };
    let met = [steps.command("a", meet("a", "b")), steps.command("b", meet("b", "a"))];
    let hung = steps.command("hang", command("sleep 600".into(), 1));
    let git = steps.git("git", command(["hash-object", "--stdin"].map(String::from).into(), 60));
    let mut summary = vec![hung?.timed_out.to_string(), git?.stdout.trim().len().to_string()];
    for finished in met {
        summary.push(finished?.stdout.clone());
    }
    for opinion in opinions {
        summary.push(opinion?.answer.word);
    }
    Ok(Progress { passed: true, summary, ..Progress::default() })
}

#[test]
fn effects_run_together_and_once_and_requests_are_answered_in_any_order() {
    let folder = tempfile::tempdir().unwrap();
    let runs =
        Runs::new(folder.path().to_str().unwrap().into(), |_| Some(Definition::asking(workflow)));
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
    assert_eq!(state.progress.summary, ["true", "40", "in", "in", "one", "two"]);
    assert_eq!(std::fs::read_to_string(folder.path().join("a")).unwrap(), "\n");
}
