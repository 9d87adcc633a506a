//! A product's folder, at the top of the sandbox.

use serde_json::{Value, json};

use crate::sandbox::*;

pub const SOURCE: &str = "specification/quality-profile.yaml";
pub const PROJECT: &str = "user-provided/project-profile.yaml";
pub const REFINED: &str = "architecture/quality-profile.yaml";
pub const MANIFEST: &str = "architecture/decision-manifest-refine-quality-profile.yaml";

/// A product with one target for each characteristic given, and nothing that drives a change.
pub fn product(targets: &[(&str, &str)]) -> Sandbox {
    let sections = targets.iter().map(|(name, target)| {
        format!("  {name}:\n    relevance: high\n    target: {}\n", json!(target))
    });
    product_of(&format!("characteristics:\n{}", sections.collect::<String>()))
}

pub fn product_of(profile: &str) -> Sandbox {
    let sandbox = Sandbox::with_file(SOURCE, profile);
    sandbox.write(PROJECT, "slug: shop\n").write("scope/scope.yaml", "");
    sandbox.write("scope/epics/.keep", "").write("architecture/systems-inventory/.keep", "");
    sandbox
}

impl Sandbox {
    pub fn pins(&self, pins: &[(&str, &str)]) -> &Self {
        let pins: Vec<Value> = pins
            .iter()
            .map(|(name, target)| json!({"characteristic": name, "target": target}))
            .collect();
        self.write(PROJECT, format!("grounded_tools:\n  nfr_floors: {}\n", json!(pins)))
    }

    pub fn system(&self, name: &str, scale: &str) -> &Self {
        let page = format!(
            "---\nid: {name}\n---\n\n## When to Avoid\n\nAbove 1% uptime.\n\n## Scale Profile\n\n{scale}\n"
        );
        self.write(&format!("architecture/systems-inventory/{name}.md"), page)
    }

    pub fn epic(&self, name: &str, constraints: &[&str]) -> &Self {
        self.write(
            &format!("scope/epics/epic-{name}.yaml"),
            format!("id: EPIC-{name}-001\nintent:\n  constraints: {}\n", json!(constraints)),
        )
    }

    /// Refines, and sees that `check` has nothing against the result.
    #[track_caller]
    pub fn refine(&self) -> Value {
        let report = self.json("profile .");
        assert_eq!(report["status"], "success", "{report}");
        assert_eq!(self.brief("--min-severity high"), NONE, "{}", self.read(REFINED));
        report
    }
}

pub fn list<'v>(report: &'v Value, key: &str) -> &'v [Value] {
    report[key].as_array().unwrap()
}

/// Each delta as "direction tier: the target after it".
pub fn changes(report: &Value) -> Vec<String> {
    let change = |delta: &Value| {
        format!("{} {}: {}", text(&delta["direction"]), text(&delta["tier"]), text(&delta["after"]))
    };
    list(report, "deltas").iter().map(change).collect()
}

/// The start that `profile init` writes, refined with one more pin.
pub fn write_refined(sandbox: &Sandbox, folder: &str) {
    sandbox.run(&format!("profile init {folder}")).expect(0, &[]);
    let project = format!("{folder}/{PROJECT}");
    sandbox.write(
        &project,
        sandbox
            .read(&project)
            .replace("uptime\n", "uptime\n    - {characteristic: security, target: TLS 1.3}\n"),
    );
    sandbox.run(&format!("profile {folder}")).expect(0, &["3 tightened"]);
}
