//! Denials, cut quotes and empty answers, in each feature that reads them.

use serde_json::json;

use crate::preflight_fixture::*;
use crate::profile_fixture::*;
use crate::sandbox::*;

#[test]
fn a_system_that_denies_a_version_has_the_one_before_as_its_ceiling() {
    let outcome = |scale: &str| {
        let report = product(&[("security", "TLS 1.3")]).system("proxy", scale).json("profile .");
        report["status"] == "success"
    };
    for scale in [
        "TLS 1.3 isn't supported",
        "TLS 1.3 is no longer supported",
        "It cannot speak TLS 1.3",
        "It doesn’t offer TLS 1.3",
        "TLS 1.3 is wanted but not yet available",
        "TLS 1.3: no",
    ] {
        assert!(!outcome(scale), "{scale}");
    }
    for scale in
        ["TLS 1.3 is supported and doesn't cost more", "Anything below TLS 1.3 isn't supported"]
    {
        assert!(outcome(scale), "{scale}");
    }
}

#[test]
fn a_denied_figure_is_no_target_and_changes_none() {
    let denied = [
        "99.99% uptime isn't required",
        "99.99% uptime is no longer a goal",
        "99.99% uptime cannot be guaranteed",
        "99.99% uptime would be nice, but it isn’t needed",
        "We don't plan to ever promise any of our customers 99.99% uptime",
        "We can't promise at least 99.99% uptime",
        "WCAG 2.1 AA needn't be met",
        "We no longer need p95 of 100 ms",
    ];
    let report =
        product_of(&format!("characteristics:\n  reliability:\n    targets: {}\n", json!(denied)))
            .refine();
    assert_eq!(
        (&report["quantities"], list(&report, "not_judged").len()),
        (&json!([]), denied.len())
    );
    let sandbox = product(&[("reliability", "99.9% uptime; p95 < 200 ms; 500 rps")]);
    assert_eq!(
        changes(&sandbox.epic("a", &denied).system("b", "100 rps isn't a limit").refine()),
        NONE
    );
}

#[test]
fn a_negation_that_denies_something_else_leaves_the_figure() {
    let sound = [
        ("p95 not more than 200 ms", 0.2),
        ("p95 can't exceed 300 ms", 0.3),
        ("p95 no longer than 400 ms", 0.4),
        ("A p95 of 500 ms mustn't be exceeded", 0.5),
        ("Breaches are reported no later than 1 hour after", 3600.0),
        ("99.9% uptime with no downtime for deploys", 99.9),
        ("No data loss, and 99.8% uptime", 99.8),
        ("99.7% uptime isn't negotiable", 99.7),
        ("Builds cannot merge without at least 80% coverage", 80.0),
        ("Sessions that aren't used time out within 1 minute", 60.0),
    ];
    let targets = json!(sound.map(|(target, _)| target));
    let report =
        product_of(&format!("characteristics:\n  reliability:\n    targets: {targets}\n")).refine();
    let values = list(&report, "quantities").iter().map(|read| read["value"].as_f64().unwrap());
    assert_eq!(Vec::from_iter(values), sound.map(|(_, value)| value));
}

#[test]
fn a_denied_regulation_does_not_apply_and_a_denied_control_meets_no_floor() {
    let adds_mfa = |entry: &str, target: &str| {
        let sandbox = product(&[("security", target)]);
        sandbox.write(PROJECT, format!("compliance: {}\n", json!([entry])));
        changes(&sandbox.refine()).join(" ").contains("needs MFA")
    };
    for target in ["MFA isn't used", "We cannot offer MFA", "MFA is no longer required"] {
        assert!(adds_mfa("PCI DSS", target), "{target}");
    }
    for target in ["MFA for all", "MFA can't be bypassed", "MFA with no exceptions"] {
        assert!(!adds_mfa("PCI DSS", target), "{target}");
    }
    for entry in ["PCI DSS doesn’t apply", "PCI DSS no longer applies"] {
        assert!(!adds_mfa(entry, "Logins are logged"), "{entry}");
    }
}

#[test]
fn a_preflight_refuses_a_quote_that_is_cut() {
    let refusal = |said: &str, quote: &str| {
        let sandbox = Sandbox::with_file("idea.md", format!("{IDEA}{said}\n"));
        sandbox.run("preflight idea.md");
        let state =
            submit(&sandbox, "purpose", &format!("/purpose_claims/0/quote = {}", json!(quote)));
        state["requests"][0]["findings"].to_string()
    };
    assert!(
        refusal("It mustn’t mail the members.", "mail the members")
            .contains("leaves out the negation")
    );
    assert!(refusal("It holds 1,000 tools.", "It holds 1").contains("cuts into a number"));
    assert!(!refusal("It has no ads and lists each tool.", "lists each tool").contains("QUOTE"));
}

#[test]
fn a_mitigation_that_says_there_is_none_brings_the_persons_question() {
    let asks = |risk: &str, plan: &str| {
        let sandbox = at("absences");
        submit(&sandbox, "absences", &format!("/els_risks/1/mitigation = {}", json!(risk)));
        submit(&sandbox, "architecture", "");
        let costly = "/decisions/0/reversibility_cost_if_wrong = \"high\"";
        let edits = format!("{costly}\n/decisions/0/mitigation_plan = {}", json!(plan));
        open_ids(&submit(&sandbox, "challenge", &edits)).join(" ")
    };
    let (risk, plan) = ("No address is stored.", "No lock-in: export to CSV.");
    assert_eq!(asks(risk, plan), "");
    assert_eq!(asks(risk, "We don’t have a fallback for SQLite yet."), "DEC-001");
    assert_eq!(asks("Nothing so far.", plan), "ELS-002");
    let unproved = "/els_categories_addressed/2/not_applicable_proof = \"We haven't checked.\"";
    assert_eq!(
        objections(&submit(&at("absences"), "absences", unproved)),
        ["ELS-INCOMPLETE /els_categories_addressed/2/not_applicable_proof"]
    );
}

#[test]
fn a_task_does_not_cite_a_requirement_by_a_quote_that_is_cut() {
    let findings = |quote: &str| {
        let reference = json!({"spec": "product", "requirement": quote});
        Sandbox::with_plan(json!({"specs": {"product": "product.md"}, "tasks": [{"spec_references": [reference]}]}))
            .write("product.md", "# Loans\n\n- **FR-001**: It must not mail the members daily, or hold over 1,000 tools.\n")
            .plan_findings("plan.json --select PLAN-UNKNOWN")
    };
    assert_eq!(findings("must not mail the members"), NONE);
    for quote in ["mail the members", "not mail the members daily, or hold over 1"] {
        assert_eq!(findings(quote), ["medium UNKNOWN-SPEC-REFERENCE 1"], "{quote}");
    }
}

#[test]
fn a_proposal_cannot_rest_on_a_quote_that_is_cut() {
    let sandbox = product(&[("functional_suitability", "Search shows current stock.")]);
    sandbox.system("index", "Results don't lag behind writes.").json("profile . --prose");
    let proposal = json!({
        "characteristic": "functional_suitability", "kind": "exception", "clause": "results may trail writes",
        "quote": "lag behind writes", "rationale": "The index is behind.",
        "alternative": {"option": "Query the database", "why_rejected": "It is slow"},
    });
    let state = submit_to(&sandbox, "profile-1", &json!({"proposals": [proposal]})).json();
    assert!(
        text(&state["requests"][0]["findings"][0]["message"]).contains("leaves out the negation")
    );
}

#[test]
fn an_assessor_cannot_complain_of_a_quote_that_is_cut() {
    use crate::refine_fixture::{complaint, planning, project};
    let sandbox = project("");
    let claims = ["publish on a Friday", "Never publish"].map(|quote| complaint("medium", quote));
    let request = planning(&sandbox, &claims);
    let quotes =
        list(&request["context"], "findings").iter().filter_map(|issue| issue["quote"].as_str());
    assert_eq!(Vec::from_iter(quotes.filter(|quote| quote.contains("publish"))), ["Never publish"]);
}
