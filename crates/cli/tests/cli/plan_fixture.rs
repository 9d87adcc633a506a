//! A sound plan, with the parts that a test cares about laid over it.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn lay_over(mut base: Value, changes: &Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}

pub fn plan(changes: Value) -> String {
    let task = |changes: &Value| {
        let sound = json!({
            "id": "1", "title": "Count loans", "description": "Add count_loans().",
            "acceptance_criteria": [{"criterion": "count_loans() gives 0 for a new member", "verify_by": "test"}],
            "depends_on": [], "agent_model": "support",
            "files_touched": [format!("src/{}.py", changes["id"].as_str().unwrap_or("first"))],
            "spec_references": [{"spec": "product"}], "rationale": "Apart, because it needs nothing else.", "assumptions": [],
        });
        lay_over(sound, changes)
    };
    let first = changes["tasks"][0]["id"].as_str().unwrap_or("1");
    let entity = json!({"name": "Loans", "type": "file", "path": "src/loans.py", "key_fields": [], "created_by_task": first});
    let mut plan = lay_over(
        json!({"tasks": [{}], "contract": {"entities": [entity]}, "validation": []}),
        &changes,
    );
    plan["tasks"] = plan["tasks"].as_array().unwrap().iter().map(task).collect();
    serde_json::to_string_pretty(&plan).unwrap()
}

impl Sandbox {
    pub fn with_plan(changes: Value) -> Self {
        Self::with_file("plan.json", plan(changes))
    }

    /// Each finding of `plan check` as "severity RULE tasks", without the `PLAN-`.
    pub fn plan_findings(&self, arguments: &str) -> Vec<String> {
        let brief = |finding: &Value| {
            let tasks: Vec<&str> = finding["details"]["tasks"]
                .as_array()
                .unwrap()
                .iter()
                .map(|id| id.as_str().unwrap())
                .collect();
            let line = format!("{} {} {}", finding["severity"], finding["rule"], tasks.join(","));
            line.replace('"', "").replace("PLAN-", "").trim_end().to_owned()
        };
        self.json(&format!("plan check {arguments}"))["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(brief)
            .collect()
    }
}
