//! `check` on a refined profile that another tool wrote.

use crate::profile_fixture::*;
use crate::sandbox::*;

const AUTHORED: &str = "characteristics:\n  reliability:\n    relevance: high\n    target: 99.9% uptime; RTO 4h\n  security:\n    relevance: high\n    targets: [TLS 1.2+, MFA for admins]\n";

/// One delta that turns `before` into `after`, and the findings on the result.
fn logged(characteristic: &str, before: &str, after: &str, direction: &str) -> Sandbox {
    let sandbox = product_of(AUTHORED);
    sandbox.refine();
    let sha =
        sandbox.read(REFINED).lines().find(|line| line.contains("source_sha")).unwrap().to_owned();
    let delta = format!(
        "{{id: D-001, characteristic: {characteristic}, field: target, before: \"{before}\", after: \"{after}\", direction: {direction},\n    driver: {{kind: epic_constraint, reference: EPIC-a-001}}, rationale: The epic asks for it.}}"
    );
    let body = AUTHORED.replace(before, after);
    sandbox.write(REFINED, format!("refined_from:\n  source_path: \"{{product_base}}{SOURCE}\"\n{sha}\n{body}delta_log:\n  - {delta}\n"));
    let decision = "{decision_id: RQP-001, decision_type: target_refinement, tier: mid, grounding_source: {kind: epic_constraint, ref: EPIC-a-001},\n    recommendation: Change it, alternatives_considered: [{alt: Keep it, why_not: The epic}], user_response: null}";
    sandbox.write(MANIFEST, format!("decisions:\n  - {decision}\n"));
    sandbox
}

fn rules(sandbox: &Sandbox) -> Vec<String> {
    sandbox
        .findings("")
        .iter()
        .map(|finding| {
            format!(
                "{} {}",
                text(&finding["severity"]),
                &text(&finding["rule"])["PROFILE-".len()..]
            )
        })
        .collect()
}

#[test]
fn the_direction_is_computed_whatever_the_label() {
    let cases: [(_, _, _, _, &[&str]); 11] = [
        ("reliability", "99.9%", "99.95%", "tightened", &[]),
        ("reliability", "99.9% uptime", "99.95% uptime", "loosened", &["error WRONG-DIRECTION"]),
        ("reliability", "RTO 4h", "RTO 240 minutes", "clarified", &[]),
        ("reliability", "RTO 4h", "RTO 1 day", "tightened", &["error WRONG-DIRECTION"]),
        (
            "reliability",
            "99.9% uptime; RTO 4h",
            "99.99% uptime",
            "tightened",
            &["error WRONG-DIRECTION"],
        ),
        ("security", "TLS 1.2+", "TLS 1.3+", "tightened", &[]),
        ("security", "TLS 1.2+", "TLS 1.0+", "tightened", &["error SECURITY-LOOSENED"]),
        (
            "security",
            "MFA for admins",
            "MFA for some admins",
            "loosened",
            &["error SECURITY-LOOSENED"],
        ),
        (
            "security",
            "MFA for admins",
            "MFA for some admins",
            "tightened",
            &["medium UNVERIFIED-SECURITY"],
        ),
        (
            "security",
            "TLS 1.2+",
            "TLS 1.2+; TLS 1.0 for kiosks",
            "tightened",
            &["medium UNVERIFIED-SECURITY"],
        ),
        (
            "security",
            "MFA for admins",
            "MFA for admins; keys are rotated",
            "tightened",
            &["low UNVERIFIED-SECURITY"],
        ),
    ];
    for (characteristic, before, after, direction, expected) in cases {
        assert_eq!(
            rules(&logged(characteristic, before, after, direction)),
            expected,
            "{before} to {after}"
        );
    }
    assert_eq!(rules(&logged("security", "1.2", "1.0", "tightened")), ["error SECURITY-LOOSENED"]);
}

#[test]
fn a_change_that_the_log_leaves_out_is_an_error_at_its_line() {
    let sandbox = logged("reliability", "99.9%", "99.95%", "tightened");
    let refined = sandbox.read(REFINED);
    for (old, new, line) in [
        ("RTO 4h", "RTO 8h", 7),
        (", MFA for admins", "", 10),
        ("high\n    targets", "low\n    targets", 9),
        ("before: \"99.9%", "before: \"99.8%", 12),
    ] {
        assert_eq!(
            sandbox.write(REFINED, refined.replace(old, new)).brief(""),
            [format!("error PROFILE-UNLOGGED-CHANGE {line}")]
        );
    }
    sandbox.write(
        REFINED,
        refined.replace(
            "target: 99.95% uptime; RTO 4h",
            "target: >\n      99.95% uptime;\n      RTO 4h\n    # Folded",
        ),
    );
    sandbox
        .write(SOURCE, AUTHORED.replace('\n', "\r\n"))
        .run("check")
        .expect(0, &["1 profile (3 files): no findings"]);
    sandbox.write(
        REFINED,
        format!(
            "# gatewright-ignore-file PROFILE-UNLOGGED: on purpose\n{}",
            refined.replace("RTO 4h", "RTO 8h")
        ),
    );
    sandbox.run("check").expect(0, &["1 finding suppressed"]);
}

#[test]
fn an_authored_profile_is_no_refined_one() {
    product_of(AUTHORED).run("check").expect(0, &["Nothing to check"]);
}

#[test]
fn an_edit_to_both_the_target_and_our_log_is_found() {
    let sandbox = product(&[("security", "TLS 1.0")]);
    sandbox.pins(&[("security", "TLS 1.3")]).refine();
    let refined = sandbox.read(REFINED);
    sandbox
        .write(REFINED, refined.replace("TLS 1.3", "TLS 1.1"))
        .run("check")
        .expect(1, &["the log was edited"]);
    let astray = refined
        .replacen("TLS 1.3", "TLS 1.0", 1)
        .replace("source_path: spec", "source_path: other");
    sandbox
        .write(REFINED, astray)
        .run("check")
        .expect(1, &["security does not say what D-001 made it"]);
}
