//! Replays the example runs, whose answers are model-written.

use serde_json::Value;

use crate::preflight_fixture::*;
use crate::sandbox::*;

/// The questions at each stop, and the last state.
fn replay(name: &str) -> (Vec<String>, Value) {
    let example = project_file(&format!("examples/preflight/{name}"));
    let read = |file: &str| std::fs::read_to_string(example.join(file)).unwrap();
    let sandbox = Sandbox::with_file("idea.md", read("idea.md"));
    let agent = format!("cat '{}'/answers/\"$GATEWRIGHT_REQUEST\".json", example.display());
    let replies: Vec<Value> = serde_json::from_str(&read("replies.json")).unwrap();
    let mut state = sandbox
        .run_with("preflight idea.md --slug idea --format json --agent-command", &[&agent])
        .json();
    let mut stops = Vec::new();
    while state["status"] == "waiting" {
        assert_eq!(state["outcome"], "insufficient_information", "{:?}", objections(&state));
        sandbox.run("preflight gate idea").expect(1, &[]);
        stops.push(open_ids(&state).join(" "));
        for id in stops.last().unwrap().split(' ') {
            let reply = replies.iter().find(|reply| reply["id"] == id).unwrap();
            let line = format!("decide {RUN} {id} {} --format json", text(&reply["choice"]));
            state = sandbox
                .run_with(&line, &["--detail", text(&reply["detail"]), "--agent-command", &agent])
                .json();
        }
    }
    assert_eq!(sandbox.run("preflight gate idea").code == 0, state["outcome"] == "approved");
    assert_eq!(sandbox.shown(), NONE);
    (stops, state["outcome"].clone())
}

#[test]
fn a_clear_idea_is_approved() {
    assert_eq!(replay("tool-library"), (vec!["ELS-002".into()], "approved".into()));
}

#[test]
fn a_marketplace_stops_for_its_monetization_and_is_then_approved() {
    let (stops, outcome) = replay("gear-marketplace");
    assert!(stops[0].starts_with("monetization AB-") && stops[1].starts_with("ELS-"), "{stops:?}");
    assert_eq!((stops.len(), outcome), (2, "approved".into()));
}

#[test]
fn a_contradictory_idea_is_rejected() {
    assert_eq!(replay("sealed-notes"), (vec!["CX-001 CX-002".into()], "rejected".into()));
}
