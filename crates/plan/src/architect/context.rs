//! The architect's request: the specs whole, and as much of the rest as the budget holds.

use gatewright_source::text::shorten;
use gatewright_source::tokens;
use gatewright_workflow::{Project, Prompt, context_of};
use serde_json::{Map, Value, json};

use super::gate::TIERS;
use super::{ArchitectInputs, code_context};
use crate::coverage::Coverage;
use crate::{Plan, Plans, related};

/// Past this many requirements, one answer is unlikely to hold a good plan.
const LARGE: usize = 30;
const MOST_RELATED_TOKENS: usize = 15_000;

pub(super) struct Budget {
    left: usize,
    /// What was left out for lack of room. The architect is told of it.
    cut: Vec<String>,
}

impl Budget {
    pub fn cost(value: &Value) -> usize {
        tokens::estimate(&value.to_string())
    }

    /// The first of `ranked` that fit into `share` of what is left.
    pub fn fill(&mut self, what: &str, share: f64, ranked: Vec<Value>) -> Value {
        let (mut room, total) = (self.share(share), ranked.len());
        let fits = |item: &Value| {
            room.checked_sub(Self::cost(item))
                .map(|rest| (self.left -= room - rest, room = rest))
                .is_some()
        };
        let kept: Vec<Value> = ranked.into_iter().filter(fits).collect();
        self.note_cut(total - kept.len(), total, what);
        kept.into()
    }

    /// The tokens in this share of what is left.
    pub fn share(&self, share: f64) -> usize {
        (self.left as f64 * share) as usize
    }

    pub fn spend(&mut self, tokens: usize) {
        self.left -= tokens;
    }

    pub fn note_cut(&mut self, count: usize, total: usize, what: &str) {
        self.cut.extend((count > 0).then(|| format!("{count} of {total} {what}")));
    }
}

/// The requirements that the plan must cover, without those that an earlier phase covers.
fn owed(plan: &Plan) -> Vec<Value> {
    let of_spec = |spec: &crate::spec::Spec| {
        let (coverage, text) = (Coverage::of(plan, spec, &[]), spec.source.text.as_str());
        let open = spec.requirements.iter().enumerate().filter(|(at, own)| {
            own.needs_task && !coverage.is_cited[*at] && spec.built_as(own).is_none()
        });
        let entry = |(_, own): (usize, &crate::spec::Requirement)| {
            let section = spec
                .source
                .markdown
                .headings_above(own.span.start())
                .next()
                .map_or("", |heading| &heading.text);
            json!({"spec": spec.label, "section": section, "id": own.id.as_deref().unwrap_or(""), "requirement": shorten(own.span.of(text), 100)})
        };
        open.map(entry).collect::<Vec<_>>()
    };
    plan.judged_specs().flat_map(of_spec).collect()
}

pub(super) fn may_defer(inputs: &ArchitectInputs, plan: &Plan) -> bool {
    inputs.phase.is_some()
        || plan
            .specs
            .iter()
            .any(|spec| spec.requirements.iter().filter(|own| own.needs_task).count() > LARGE)
}

fn phase(inputs: &ArchitectInputs, plan: &Plan) -> Value {
    let earlier = &plan.tasks[plan.own_tasks..];
    let highest =
        earlier.iter().filter_map(|task| task.id.text.parse::<u64>().ok()).max().unwrap_or(0);
    let task = |task: &crate::model::Task| json!({"id": task.id.text, "title": task.title.text, "description": shorten(&task.description.text, 300), "files": task.files.iter().map(|file| &file.path.text).collect::<Vec<_>>()});
    json!({
        "number": inputs.phase.unwrap_or(1),
        "may_defer": may_defer(inputs, plan),
        "first_task_id": highest.saturating_add(1).to_string(),
        "earlier_tasks": earlier.iter().map(task).collect::<Value>(),
        "earlier_concerns": plan.concerns,
    })
}

fn context(
    inputs: &ArchitectInputs,
    plans: &Plans<'_>,
    plan: &Plan,
    rulings: &[Value],
) -> Map<String, Value> {
    let defect = |(defect, document): (&crate::defect::Defect, &super::Document)| json!({"path": document.path, "failure_class": defect.class.map(|class| format!("F{class}")), "evidence": defect.evidence, "text": document.text});
    let whole = [
        ("specs", plan.specs.iter().map(|spec| (spec.label, spec.source.text.as_str())).collect()),
        ("defects", plan.defects.iter().zip(&inputs.defects).map(defect).collect()),
        ("requirements", owed(plan).into()),
        ("rulings", json!(rulings)),
        ("preflight_criteria", json!(inputs.preflight.as_ref().map(|(_, criteria)| criteria))),
        ("quality_targets", json!(inputs.profile.as_ref().map(|(_, targets)| targets))),
        (
            "phase",
            if may_defer(inputs, plan) || !inputs.prior.is_empty() {
                phase(inputs, plan)
            } else {
                Value::Null
            },
        ),
        ("model_tiers", (0..TIERS.len()).map(|tier| (TIERS[tier], inputs.model(tier))).collect()),
        ("test_command", json!(inputs.test_command)),
    ];
    let spent: usize = whole.iter().map(|(_, value): &(&str, Value)| Budget::cost(value)).sum();
    let mut budget = Budget { left: inputs.context_tokens.saturating_sub(spent), cut: Vec::new() };
    let own: Vec<(&str, &str)> =
        plan.specs.iter().map(|spec| (&*spec.source.path, spec.source.text.as_str())).collect();
    let related = related::related(plans.tree, &own).into_iter().map(|other| json!({"path": other.path, "score": other.score, "signals": other.signals, "text": other.text}));
    let share = (MOST_RELATED_TOKENS as f64 / budget.left as f64).min(0.3);
    let related = budget.fill("related specs", share, related.collect());
    let sent: Vec<&str> = related
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|other| other["path"].as_str())
        .collect();
    let code = code_context::of(plans, plan, &sent, &mut budget);
    let parts = whole.into_iter().chain([
        ("related_specs", related),
        ("code", code),
        ("left_out", json!(budget.cut)),
    ]);
    context_of(parts.filter(|(_, value)| ![Value::Null, json!([]), json!({})].contains(value)))
}

pub(super) fn prompt(inputs: &ArchitectInputs, project: Project<'_>, rulings: &[Value]) -> Prompt {
    let context = inputs
        .with_plan(project, r#"{"tasks": []}"#, |plans, plan| context(inputs, plans, plan, rulings))
        .unwrap_or_default();
    // A section of the prompt whose heading is a key of the context is sent only if the context has that key.
    let applies = |section: &&str| {
        section
            .strip_prefix('`')
            .and_then(|rest| rest.split('`').next())
            .is_none_or(|key| context.contains_key(key))
    };
    let sections: Vec<&str> =
        include_str!("../../prompts/architect.md").split("\n## ").filter(applies).collect();
    Prompt::new(sections.join("\n## "), context)
}
