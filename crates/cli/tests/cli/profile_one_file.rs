//! `profile FILE`, and what is said when inputs are missing.

use crate::profile_fixture::*;
use crate::sandbox::*;

const TARGETS: &str = "targets:\n  performance: [Search p95 < 1s]\n  reliability:\n    - 99.99% uptime  # agreed\n    - RTO 4h\n";

fn refined(rest: &str) -> (Sandbox, serde_json::Value) {
    let sandbox = Sandbox::with_file("quality.yaml", format!("{TARGETS}{rest}"));
    let report = sandbox.json("profile quality.yaml");
    assert_eq!(report["status"], "success", "{report}");
    assert_eq!(sandbox.brief(""), NONE);
    (sandbox, report)
}

#[test]
fn pins_systems_and_epics_are_read_as_mappings_or_lists() {
    for rest in [
        "pins:\n  reliability: RTO 2h\nsystems:\n  identity: [99.9% uptime]\n  mail: {limits: 99% uptime, in_request_path: false}\nepics:\n  search: Search p95 < 300ms\n",
        "pins: [RTO 2h]\nsystems:\n  - name: identity\n    uptime: 99.9%\nepics:\n  - id: search\n    constraints: [Search p95 < 300ms]\n",
        "Pins:\r\n  - {characteristic: reliability, target: RTO 2h}\r\nSystems:\r\n  - identity: 99.9% uptime\r\nEpics:\r\n  - Search p95 < 300ms\r\n",
    ] {
        let (sandbox, report) = refined(rest);
        assert_eq!(
            changes(&report),
            [
                "tightened high: RTO 2h",
                "loosened mid: 99.9% uptime",
                "tightened mid: Search p95 < 300ms"
            ],
            "{rest}"
        );
        let driver = &report["deltas"][1]["driver"];
        assert_eq!([&driver["reference"], &driver["path"]], ["systems.identity", "quality.yaml"]);
        assert!(sandbox.read(REFINED).contains("- 99.9% uptime  # agreed"));
    }
}

#[test]
fn a_decision_is_kept_and_the_architect_takes_the_result() {
    let (sandbox, _) = refined("systems:\n  identity: 99.9% uptime\ncompliance: [GDPR]\n");
    sandbox.write("spec.md", "# Search\n\nIt must find tools.\n");
    sandbox.run("plan new --product spec.md --profile .").expect(1, &["RQP-001 still waits"]);
    sandbox.run("decide profile-1 RQP-001 accept").expect(0, &[]);
    sandbox.run("profile quality.yaml").expect(0, &["72"]);
    sandbox.run("plan new --product spec.md --profile quality.yaml").expect(3, &["99.9% uptime"]);
    sandbox.write("quality.yaml", TARGETS);
    assert_eq!(sandbox.finding("PROFILE")["rule"], "PROFILE-STALE-SOURCE");
}

#[test]
fn the_start_runs_as_it_is_and_no_other_file_replaces_its_result() {
    let sandbox = Sandbox::new();
    sandbox
        .run("profile init docs/quality.yml")
        .expect(0, &["gatewright profile docs/quality.yml"]);
    sandbox.run("profile init docs/quality.yml").expect(2, &["already exists"]);
    sandbox.run("profile docs/quality.yml").expect(0, &["2 tightened"]);
    sandbox.write("docs/other.yaml", TARGETS);
    sandbox.run("profile docs/other.yaml").expect(2, &["the refinement of quality.yml"]);
    sandbox.run("profile docs/other.yaml --out other/refined.yaml").expect(0, &[]);
    assert_eq!(sandbox.brief(""), NONE);
}

#[test]
fn no_key_is_dropped_in_silence() {
    let (sandbox, report) = refined("name: shop\nvendors: [99% uptime]\n");
    assert_eq!(
        Vec::from_iter(list(&report, "not_judged").iter().map(|own| text(&own["text"]))),
        ["vendors"]
    );
    sandbox.write("quality.yaml", format!("{TARGETS}system: [99% uptime]\n"));
    sandbox.run("profile quality.yaml").expect(2, &["quality.yaml:6", "did you mean `systems`?"]);
    sandbox.write("quality.yaml", "targets: [99% uptime]\n");
    sandbox.run("profile quality.yaml").expect(2, &["targets: {reliability"]);
}

#[test]
fn all_that_is_missing_is_named_at_once_with_the_way_on() {
    let sandbox = Sandbox::with_file(SOURCE, TARGETS);
    let missing = format!(
        "{PROJECT}, scope/scope.yaml, scope/epics, architecture/systems-inventory: do not exist"
    );
    sandbox.run("profile .").expect(1, &[&missing, "gatewright profile init quality.yaml"]);
    sandbox.write("nfr.md", "# Targets\n").run("profile nfr.md").expect(2, &["not a YAML file"]);
    sandbox.run("profile absent.yaml").expect(1, &["missing_input: absent.yaml: does not exist"]);
    sandbox.run(&format!("profile {SOURCE}")).expect(0, &["only this file is read"]);
}
