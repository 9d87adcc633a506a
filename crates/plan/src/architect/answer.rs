//! The architect's answer. Doc comments on fields are what it reads in the schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    /// What is wrong with the specs. Empty if nothing is.
    #[serde(default)]
    pub(super) validation: Vec<Validation>,
    pub(super) tasks: Vec<Task>,
    pub(super) contract: Contract,
    /// Constraints that hold for three or more tasks. Every developer is given them.
    #[serde(default)]
    cross_cutting_concerns: Vec<String>,
    /// Requirements that are left to a later phase. Empty unless the context has a `phase` with `may_defer`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) deferred: Vec<Reference>,
    /// Those of `quality_targets` that have a number and that no task takes up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) waived_targets: Vec<crate::file::WaivedTarget>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Task {
    /// A number, as text.
    pub id: String,
    title: String,
    description: String,
    acceptance_criteria: Vec<Criterion>,
    depends_on: Vec<String>,
    /// One of `model_tiers`.
    pub agent_model: String,
    /// Every file that it creates or changes, tests too, from the top of the code.
    files_touched: Vec<String>,
    pub spec_references: Vec<Reference>,
    /// Why it has these boundaries and dependencies, not what it does.
    rationale: String,
    /// One sentence each: what was unclear, and what you decided.
    assumptions: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
struct Criterion {
    /// One condition, with its input and its result.
    criterion: String,
    #[schemars(extend("enum" = ["test", "schema_check", "file_exists", "lint", "manual"]))]
    verify_by: String,
    /// For `test`, the command that runs just the test of this criterion; else "".
    #[serde(default, skip_serializing_if = "String::is_empty")]
    command: String,
    /// True for a `test` that pins what is true already, and so passes before the task too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    regression_guard: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Reference {
    /// `product`, `tech`, `design`, `preflight`, `profile`, or a defect's exact path.
    pub spec: String,
    /// The heading that it stands under.
    #[serde(default)]
    section: String,
    /// Its words, quoted.
    #[serde(default)]
    requirement: String,
    /// Its id, such as `FR-003` or `AC-001`, or "" if it has none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Contract {
    /// The question that the feature lets its user answer, or "".
    #[serde(default, skip_serializing_if = "String::is_empty")]
    core_question: String,
    entities: Vec<Entity>,
    /// Foreign keys and join tables.
    #[serde(default)]
    relationships: Vec<Relationship>,
    /// For people to read; often empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    core_queries: Vec<Query>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
struct Entity {
    name: String,
    #[schemars(extend("enum" = ["database", "file", "function"]))]
    r#type: String,
    created_by_task: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    path: String,
    /// Bare names that can be looked up: columns, members, parameters or keys.
    key_fields: Vec<String>,
    /// For `database`; else "".
    #[serde(default, skip_serializing_if = "String::is_empty")]
    table: String,
    /// For `function`: `name`, `Class` or `Class.method`. For `database`: the model's class, or "".
    #[serde(default, skip_serializing_if = "String::is_empty")]
    function: String,
    /// For a new function or class: the function, not a test, that will call it, or `outside` if only the project's users or a framework will. Else "".
    #[serde(default, skip_serializing_if = "String::is_empty")]
    called_by: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
struct Relationship {
    /// A table.
    from: String,
    to: String,
    #[schemars(extend("enum" = ["belongs_to", "has_many", "many_to_many"]))]
    r#type: String,
    /// The key's column, or the join table.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    via: String,
    created_by_task: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
struct Query {
    description: String,
    /// `a -> b -> c`
    traversal: String,
    answers: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Validation {
    #[schemars(extend("enum" = ["critical", "warning", "note"]))]
    pub severity: String,
    pub issue: String,
    /// The requirement concerned, or "".
    #[serde(default)]
    pub product_requirement: String,
    #[serde(default)]
    pub recommendation: String,
}

impl Answer {
    pub(super) fn critical(&self) -> Vec<String> {
        let critical = self.validation.iter().filter(|item| item.severity == "critical");
        critical
            .map(|item| format!("{} {}", item.issue, item.recommendation).trim().to_owned())
            .collect()
    }
}
