//! Our plan JSON as types: its schema, and what `plan import` writes.

use gatewright_source::data::{Node, Value};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::formats::{Format, ours};
pub use crate::model::Status;
use crate::model::{self, Plan};

pub(crate) const VERSION: u32 = 1;

/// A task graph and the contract that its result is verified against. Other keys are allowed.
#[derive(Serialize, JsonSchema)]
pub struct PlanFile {
    /// The version of this format.
    pub schema: Option<u32>,
    /// Set by `plan import`. Fields that the source could not give may then be empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Origin>,
    /// The git revision that the work starts from, which `verify` compares the code with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// Paths from the plan's folder or any folder above it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub specs: Option<Specs>,
    /// The plans of earlier phases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prior: Option<Vec<String>>,
    /// Which phase this is, and the requirements that it leaves to a later one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deferred: Option<Vec<SpecReference>>,
    /// The quantified targets of its profile that no task takes up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waived_targets: Option<Vec<WaivedTarget>>,
    pub tasks: Vec<Task>,
    pub contract: Contract,
    #[serde(default)]
    pub validation: Vec<Validation>,
    /// Constraints that hold for three or more tasks. Every brief includes them.
    #[serde(default)]
    pub cross_cutting_concerns: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Origin {
    pub format: &'static Format,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// What the source could not give.
    pub missing: Vec<&'static str>,
    /// How the rest was worked out.
    pub notes: Vec<&'static str>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Specs {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub product: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tech: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub design: Option<String>,
    /// A defect report, a folder of them, or a list of either.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("type" = ["string", "array", "null"]))]
    pub defects: Option<String>,
    /// The folder of an approved preflight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preflight: Option<String>,
    /// A refined quality profile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct WaivedTarget {
    /// The target, quoted.
    pub target: String,
    /// Why this work has no bearing on it, or where else it is met.
    pub reason: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Task {
    /// Unique across phases.
    pub id: String,
    pub title: String,
    pub description: String,
    pub acceptance_criteria: Vec<Criterion>,
    pub depends_on: Vec<String>,
    pub agent_model: String,
    /// Files, folders or globs, from the top of the project.
    pub files_touched: Vec<String>,
    pub spec_references: Vec<SpecReference>,
    /// Why the task has these boundaries.
    pub rationale: String,
    /// What was decided where the spec was unclear.
    pub assumptions: Vec<String>,
    /// `done`, `completed`, `cancelled` and `deferred` close a task; anything else leaves it open.
    #[schemars(with = "Option<String>")]
    pub status: Status,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    /// From a GSD plan: the `truths`, `artifacts` and `key_links` that hold once this task is done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub must_haves: Option<serde_json::Value>,
}

#[derive(Serialize, JsonSchema)]
pub struct Criterion {
    /// One condition that can be tested.
    pub criterion: String,
    /// Absent only in an imported plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["test", "schema_check", "file_exists", "lint", "manual"]))]
    pub verify_by: Option<String>,
    /// The command that runs its test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Its test pins what is true already, so it need not fail on the base.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub regression_guard: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct SpecReference {
    /// `product`, `tech`, `design`, or the path of a spec or a defect.
    pub spec: String,
    #[serde(default)]
    pub section: String,
    /// The requirement, quoted.
    #[serde(default)]
    pub requirement: String,
    /// Such as `FR-003`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Contract {
    pub entities: Vec<Entity>,
    #[serde(default)]
    pub relationships: Vec<Relationship>,
}

#[derive(Serialize, JsonSchema)]
pub struct Entity {
    pub name: String,
    #[schemars(extend("enum" = ["database", "file", "function"]))]
    pub r#type: String,
    pub created_by_task: String,
    pub path: String,
    pub key_fields: Vec<String>,
    /// Required for `database`.
    pub table: Option<String>,
    /// Required for `function`. For `database`, the model's class.
    pub function: Option<String>,
    /// For a new function or class: the function that calls it, or `outside` for the project's users.
    pub called_by: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Relationship {
    pub from: String,
    pub to: String,
    #[schemars(extend("enum" = ["belongs_to", "has_many", "many_to_many"]))]
    pub r#type: String,
    /// The foreign key or join table.
    pub via: Option<String>,
    pub created_by_task: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Validation {
    #[schemars(extend("enum" = ["critical", "warning", "note"]))]
    pub severity: String,
    pub issue: String,
    pub product_requirement: Option<String>,
    pub recommendation: Option<String>,
}

fn join_id(join: usize) -> String {
    format!("join-{}", join + 1)
}

impl Plan {
    /// Why the plan cannot be imported, shown or briefed from, and where.
    pub fn unusable(&self) -> Option<(usize, String)> {
        let invalid = self.faults.iter().find_map(|fault| match fault {
            model::Fault::Invalid(span, message) => {
                Some((self.source.text.line_number(span.start()), message.clone()))
            }
            _ => None,
        });
        invalid.or_else(|| self.tasks.is_empty().then(|| (1, "no task can be read from it".into())))
    }

    /// Another tool's plan in our JSON, or `None` if it is ours. Paths are written as `show` gives them.
    pub fn import(&self, show: impl Fn(&str) -> String) -> Option<PlanFile> {
        let joins = &self.graph().joins().members;
        let tasks: Vec<Task> = ((0..self.own_tasks).map(|index| self.imported_task(index)))
            .chain(joins.iter().enumerate().map(|(join, members)| self.join_task(join, members)))
            .collect();
        let text = self.source.text.as_str();
        let concerns = self.context.iter().map(|span| span.of(text).trim().replace('\r', ""));
        let concerns: Vec<String> = concerns.filter(|concern| !concern.is_empty()).collect();
        let lacks = |has: fn(&Task) -> bool| !tasks.iter().any(has);
        let missing = [
            ("acceptance_criteria", lacks(|task| !task.acceptance_criteria.is_empty())),
            (
                "verify_by",
                lacks(|task| task.acceptance_criteria.iter().any(|it| it.verify_by.is_some())),
            ),
            ("agent_model", true),
            ("files_touched", lacks(|task| !task.files_touched.is_empty())),
            ("spec_references", lacks(|task| !task.spec_references.is_empty())),
            ("rationale", true),
            ("assumptions", true),
            ("contract", lacks(|task| task.must_haves.is_some())),
            ("validation", true),
            ("cross_cutting_concerns", concerns.is_empty()),
        ];
        let notes = [
            ("a `join` task is added between two wide stages", !joins.is_empty()),
            (
                "files_touched is read from prose and may be incomplete",
                !lacks(|task| !task.files_touched.is_empty()),
            ),
            (
                "depends_on includes the order that the file's layout or waves give",
                self.source.is_markdown() || self.is_folder,
            ),
            (
                "a task with subtasks depends on them",
                self.tasks.iter().any(|task| task.parent.is_some()),
            ),
            (
                "a task with no id is named after its line or its place in the list",
                self.tasks.iter().any(|task| task.is_unnamed),
            ),
            (
                "a status such as `blocked` or `review` becomes `pending`",
                self.tasks.iter().any(|task| task.is_open() && task.paused_as.is_some()),
            ),
            (
                "a task that is in no wave has no order",
                self.tasks.iter().any(|task| task.is_unscheduled && task.parent.is_none()),
            ),
        ];
        let chosen = |list: &[(&'static str, bool)]| {
            list.iter().filter(|(_, applies)| *applies).map(|(text, _)| *text).collect()
        };
        (*self.format != ours::FORMAT).then(|| PlanFile {
            schema: Some(VERSION),
            source: Some(Origin {
                format: self.format,
                path: show(&self.source.path),
                tag: self.tag.clone(),
                missing: chosen(&missing),
                notes: chosen(&notes),
            }),
            specs: self
                .specs
                .first()
                .map(|spec| Specs { product: Some(show(&spec.source.path)), ..Specs::default() }),
            base: None,
            waived_targets: None,
            prior: None,
            phase: None,
            deferred: None,
            tasks,
            contract: Contract::default(),
            validation: Vec::new(),
            cross_cutting_concerns: concerns,
        })
    }

    /// The ids that a task waits for. Those that name no task, or lie on a cycle, are kept as written.
    pub(crate) fn prerequisites(&self, index: usize) -> Vec<String> {
        let (graph, task) = (self.graph(), &self.tasks[index]);
        let in_cycle = graph.in_cycle[index];
        let (mut earlier, joins) = graph.joins().before(graph, index);
        let mut written: Vec<&model::Spanned> = task.depends_on.iter().collect();
        // The graph has dropped the edges of a cycle, those between parent and child too.
        if in_cycle && !graph.is_work[index] {
            earlier.extend(
                (0..self.tasks.len()).filter(|&other| self.tasks[other].parent == Some(index)),
            );
        }
        if let Some(parent) = task.parent.filter(|&parent| in_cycle && graph.in_cycle[parent]) {
            written.extend(&self.tasks[parent].depends_on);
        }
        // Two tasks with one id must not turn into a task that waits for itself.
        let ordered = earlier
            .into_iter()
            .map(|other| &self.tasks[other].id.text)
            .filter(|id| **id != task.id.text);
        let lost = written
            .into_iter()
            .map(|id| &id.text)
            .filter(|id| in_cycle || self.resolve(id).is_empty());
        let mut seen = rustc_hash::FxHashSet::default();
        let ids = ordered.chain(lost).filter(|id| seen.insert(*id)).cloned();
        ids.chain(joins.into_iter().map(join_id)).collect()
    }

    /// Stands between two wide stages, so that each task of the second need not list all of the first.
    fn join_task(&self, join: usize, members: &[usize]) -> Task {
        let members = || members.iter().map(|&member| &self.tasks[member]);
        let title = format!("Confirm that the {} tasks before this one are done", members().len());
        Task {
            id: join_id(join),
            description: format!("{title}. Change nothing."),
            title,
            acceptance_criteria: Vec::new(),
            depends_on: members().map(|task| task.id.text.clone()).collect(),
            agent_model: String::new(),
            files_touched: Vec::new(),
            spec_references: Vec::new(),
            rationale: String::new(),
            assumptions: Vec::new(),
            status: if members().any(model::Task::is_open) {
                Status::Pending
            } else {
                Status::Done
            },
            optional: false,
            must_haves: None,
        }
    }

    pub(crate) fn imported_task(&self, index: usize) -> Task {
        let task = &self.tasks[index];
        let reference = |reference: &model::SpecReference| {
            let spec = self.spec_of(reference).filter(|_| reference.requirement.is_empty());
            let cited = spec.zip(reference.id.as_deref()).and_then(|(spec, id)| {
                Some((&spec.source, spec.requirements[spec.find(id)?].span))
            });
            let heading = cited
                .and_then(|(source, span)| source.markdown.headings_above(span.start()).next());
            SpecReference {
                spec: reference.spec.clone(),
                section: heading.map_or(&reference.section, |heading| &heading.text).clone(),
                requirement: cited
                    .map_or(reference.requirement.as_str(), |(source, span)| {
                        span.of(source.text.as_str()).trim_start_matches(['-', '#', ' '])
                    })
                    .to_owned(),
                id: reference.id.clone(),
            }
        };
        let criterion = |criterion: &model::Criterion| Criterion {
            criterion: criterion.text.text.clone(),
            verify_by: criterion.verify_by.clone(),
            command: criterion.command.clone(),
            regression_guard: criterion.is_regression_guard,
        };
        Task {
            id: task.id.text.clone(),
            title: task.title.text.clone(),
            description: task.description.text.clone(),
            acceptance_criteria: task.criteria.iter().map(criterion).collect(),
            depends_on: self.prerequisites(index),
            agent_model: task.agent_model.clone(),
            files_touched: task.files.iter().map(|file| file.path.text.clone()).collect(),
            spec_references: task.references.iter().map(reference).collect(),
            rationale: task.rationale.text.clone(),
            assumptions: task.assumptions.clone(),
            status: task.status,
            optional: task.is_optional,
            must_haves: task.must_haves.as_ref().map(as_json),
        }
    }
}

/// Every scalar stays text, as it was written.
fn as_json(node: &Node) -> serde_json::Value {
    match &node.value {
        Value::Scalar(..) if node.is_null() => serde_json::Value::Null,
        Value::Scalar(text, _) => text.as_str().into(),
        Value::List(items) => items.iter().map(as_json).collect(),
        Value::Map(fields) => fields.iter().map(|it| (&it.key, as_json(&it.node))).collect(),
    }
}
