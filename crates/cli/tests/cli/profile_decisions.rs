//! `decide` on a refinement, reruns, and the agent's step.

use serde_json::json;

use crate::preflight_fixture::{objections, open_ids, submit_to};
use crate::profile_fixture::*;
use crate::sandbox::*;

/// RQP-001 loosens availability, and RQP-002 tightens TLS.
fn refined() -> Sandbox {
    let sandbox = product(&[("reliability", "99.99% uptime; RTO 4h"), ("security", "TLS 1.2+")]);
    sandbox
        .pins(&[("reliability", "99.5% uptime")])
        .system("identity", "99.9% SLA")
        .epic("pay", &["TLS 1.3"])
        .refine();
    sandbox
}

fn decide(sandbox: &Sandbox, reply: &str, detail: &str) -> Run {
    sandbox.run_with(&format!("decide {reply} --detail"), &[detail])
}

#[test]
fn a_response_is_recorded_and_lasts_while_its_inputs_stand() {
    let sandbox = refined();
    decide(&sandbox, "profile-1 RQP-001 accept", "Fine for now").expect(0, &["refined"]);
    assert!(
        sandbox
            .read(MANIFEST)
            .contains("user_response: accept\n      user_response_detail: Fine for now\n")
    );
    sandbox.pins(&[("reliability", "RTO 1h")]);
    sandbox.run("profile .").expect(0, &["RQP-002", "accept"]);
    sandbox.system("identity", "99.8% SLA").run("profile .").expect(3, &[]);
    assert!(!sandbox.read(MANIFEST).contains("accept"));
    let files = sandbox.tree("architecture");
    decide(&sandbox, "profile-1 RQP-002 accept", "").expect(1, &["superseded"]);
    assert_eq!(sandbox.tree("architecture"), files);
}

#[test]
fn an_override_changes_the_delta_and_passes_the_same_gates() {
    let sandbox = refined();
    let files = sandbox.tree("architecture");
    for (id, detail, refusal) in [
        ("RQP-002", "TLS 1.1", "security_ratchet_violation"),
        ("RQP-002", "1.0", "security_ratchet_violation"),
        ("RQP-001", "99%", "below_a_floor"),
        ("RQP-001", "RTO 1h", "unreadable_override"),
        ("RQP-001", "99.95% uptime; RTO 1h", "unreadable_override"),
        ("RQP-001", "99.95% uptime via Cloudflare", "delivery_mechanism_named"),
    ] {
        decide(&sandbox, &format!("profile-1 {id} override"), detail)
            .expect(1, &[refusal, "nothing was recorded"]);
    }
    assert_eq!(sandbox.tree("architecture"), files);
    decide(&sandbox, "profile-1 RQP-001 override", "21.9 minutes of downtime a month")
        .expect(0, &[]);
    decide(&sandbox, "profile-1 RQP-002 override", "1.2").expect(0, &[]);
    assert_eq!(sandbox.shown(), NONE);
    assert_eq!(
        changes(&sandbox.refine()),
        ["loosened mid: 99.95% uptime; RTO 4h", "clarified mid: TLS 1.2+"]
    );

    sandbox.write(MANIFEST, sandbox.read(MANIFEST).replace("detail: \"1.2\"", "detail: \"1.0\""));
    let report = sandbox.refine();
    assert!(
        text(&report["notes"][0]).contains("RQP-002 was dropped")
            && sandbox.read(REFINED).contains("target: \"TLS 1.3+\"")
    );
}

#[test]
fn what_is_sent_back_holds_the_profile_until_it_is_settled() {
    let sandbox = refined();
    decide(&sandbox, "profile-1 RQP-001 accept", "").expect(0, &[]);
    for _ in 0..2 {
        decide(&sandbox, "profile-1 RQP-002 orbit", "Ask the vendor").expect(3, &["RQP-002@2"]);
    }
    assert!(sandbox.read(MANIFEST).contains("user_response: orbit"));
    sandbox.run("profile .").expect(3, &[]);
    decide(&sandbox, "profile-1 RQP-002 accept", "").expect(0, &[]);
}

#[test]
fn an_agent_may_add_a_quoted_clause_of_tier_low() {
    let sandbox = product(&[
        ("functional_suitability", "Search shows current stock."),
        ("security", "TLS 1.3"),
    ]);
    let state = sandbox.system("index", "Results lag behind writes.").json("profile . --prose");
    assert_eq!(state["requests"][0]["context"]["prose"][0]["text"], "Results lag behind writes");
    let propose = |characteristic: &str, clause: &str, quote: &str| {
        json!({"characteristic": characteristic, "kind": "exception", "clause": clause, "quote": quote, "rationale": "The index is behind.",
            "alternative": {"option": "Query the database", "why_rejected": "It is slow"}})
    };
    let (home, clause, quote) =
        ("functional_suitability", "results may trail writes", "lag behind writes");
    let bad = [
        propose("security", clause, quote),
        propose(home, clause, "is eventually consistent"),
        propose(home, "results trail by 5 minutes", quote),
        propose(home, "results come via Redis", quote),
    ];
    let refused = submit_to(&sandbox, "profile-1", &json!({"proposals": bad})).json();
    let pointers = ["0/kind", "1/quote", "2/clause", "3/clause"]
        .map(|pointer| format!("PROFILE-UNSUPPORTED-PROPOSAL /proposals/{pointer}"));
    assert_eq!(objections(&refused), pointers);
    assert!(!sandbox.root.join(REFINED).exists());
    assert_eq!(
        open_ids(
            &submit_to(
                &sandbox,
                "profile-1",
                &json!({"proposals": [propose(home, clause, quote)]})
            )
            .json()
        ),
        ["RQP-001"]
    );
    decide(&sandbox, "profile-1 RQP-001 accept", "").expect(0, &[]);
    assert_eq!(
        changes(&sandbox.refine()),
        ["loosened low: Search shows current stock. Exception: results may trail writes"]
    );
    assert!(sandbox.read(MANIFEST).contains("kind: agent_default_with_user_approval"));
    assert_eq!(changes(&sandbox.system("index", "Results are current.").refine()), NONE);
}

#[test]
fn a_kill_between_the_two_writes_is_noticed_and_mended() {
    let sandbox = refined();
    let (old, journal) = (sandbox.read(REFINED), ".gatewright/runs/profile-1/journal.jsonl");
    decide(&sandbox, "profile-1 RQP-001 override", "99.95%").expect(0, &[]);
    let whole = sandbox.read(journal);
    sandbox
        .write(REFINED, old)
        .write(journal, &whole[..whole.rfind("\"type\":\"result\",\"id\":\"write-1@2\"").unwrap()]);
    sandbox.run("check").expect(1, &["this manifest is from another run"]);
    sandbox.run("next profile-1").expect(0, &[]);
    assert!(sandbox.shown().is_empty() && sandbox.read(REFINED).contains("99.95% uptime"));
}
