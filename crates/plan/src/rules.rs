//! Every rule has a file of its own under `rules/`. This one lists them and runs them.

mod prelude {
    pub(crate) use gatewright_findings::{Confidence, Findings, Severity, rule};
    pub(crate) use gatewright_prose::phrases::has_any;
    pub(crate) use gatewright_source::text::shorten;

    pub(crate) use super::{About, list};
    pub(crate) use crate::formats::{Cites, Files};
    pub(crate) use crate::glob::PlanPath;
    pub(crate) use crate::load::Plans;
    pub(crate) use crate::model::{Plan, Status, Task};
}

use gatewright_findings::{Active, Finding, register};
use prelude::*;
use rayon::prelude::*;

mod all_manual;
mod already_built;
mod bad_entity;
mod bridge_unordered;
mod critical_validation;
mod cycle;
mod defect_coverage;
mod defect_untraced;
pub(crate) mod delta_lost;
pub(crate) mod delta_refused;
mod done_with_open_child;
mod duplicate_id;
mod empty_contract;
mod f8_escalation;
mod file_conflict;
pub(crate) mod invalid;
mod layer_order;
mod missing_field;
pub(crate) mod missing_input;
mod missing_relationship;
mod mistyped_file;
pub(crate) mod no_requirements;
pub(crate) mod phantom_done;
mod phantom_file;
mod rationale_restates;
mod recreates_existing;
mod research_assignment;
mod spans_clusters;
pub(crate) mod subtask_id;
mod task_too_big;
pub(crate) mod uncovered_requirement;
mod uncovered_target;
pub(crate) mod unfilled;
mod unknown_creator;
mod unknown_dependency;
pub(crate) mod unknown_spec_reference;
mod unprovided_input;
pub(crate) mod unreadable;
mod unsafe_path;
mod unscheduled;
mod vague_criterion;

register! {
    fn(&Plans<'_>, &Plan, &mut Findings);
    delta_lost, delta_refused, subtask_id, unfilled,
    all_manual, already_built, bad_entity, critical_validation, cycle, defect_coverage,
    defect_untraced, done_with_open_child, duplicate_id, empty_contract, f8_escalation,
    file_conflict, invalid, layer_order, missing_field, phantom_done, phantom_file, rationale_restates,
    research_assignment, task_too_big, uncovered_requirement, unknown_creator,
    unknown_dependency, unknown_spec_reference, unprovided_input, unreadable, unsafe_path,
    unscheduled, vague_criterion, bridge_unordered, missing_relationship, recreates_existing,
    spans_clusters, missing_input, no_requirements, uncovered_target, mistyped_file,
}

pub fn check(plans: &Plans<'_>, active: &Active) -> Findings {
    let checks = active.among(CHECKS);
    // Build the code map and the evidence first. Built inside the parallel loop below, a thread could end up waiting for itself.
    plans.plans.iter().for_each(|plan| _ = plans.map_before_building(plan));
    if let Some(plan) = plans.plans.first().filter(|_| active.has(&phantom_done::RULE)) {
        plans.doubtful_tasks(plan);
    }
    let check_plan = |plan: &Plan| {
        let mut out = Findings::default();
        checks.iter().for_each(|check| check(plans, plan, &mut out));
        settle(plan, out)
    };
    let found = plans.plans.par_iter().map(check_plan).reduce(Findings::default, Findings::merged);
    plans.phases.iter().map(|phase| check_phase(plans, phase)).fold(found, Findings::merged)
}

/// Only the order of a phase is judged, since each of its plans is checked on its own.
fn check_phase(plans: &Plans<'_>, phase: &Plan) -> Findings {
    let mut out = Findings::default();
    for check in [cycle::check, file_conflict::check, unknown_dependency::check] {
        check(plans, phase, &mut out);
    }
    let was_asked = |file: &str| plans.plans.iter().any(|plan| *plan.source.path == *file);
    out.list.retain(|finding| {
        was_asked(&finding.place.path) || finding.related.iter().any(|it| was_asked(&it.place.path))
    });
    settle(phase, out)
}

/// Gives findings the severity and the details that follow from their plan.
pub(crate) fn settle(plan: &Plan, mut out: Findings) -> Findings {
    for finding in &mut out.list {
        // Findings are low in an archived plan, which nobody will mend. So is advice on size and
        // wording, unless tasks must stand alone.
        if (plan.is_archived && !finding.rule.has_no_override())
            || (!plan.format.has_standalone_tasks && finding.rule.is_house_style)
        {
            finding.severity = Severity::Low;
        }
        finding.details.entry("tasks").or_insert_with(|| serde_json::Value::Array(Vec::new()));
        if let Some(tag) = &plan.tag {
            finding.detail("tag", tag.as_str());
            finding.cause.iter_mut().for_each(|cause| cause.push_str(tag));
        }
    }
    out
}

pub fn uncovered_requirements(plans: &Plans<'_>) -> Vec<gatewright_findings::Place> {
    let mut out = Findings::default();
    plans.plans.iter().for_each(|plan| uncovered_requirement::check(plans, plan, &mut out));
    out.list.into_iter().map(|finding| finding.place).collect()
}

/// What keeps a plan from being traced back to all its inputs, each with its name and its place.
pub fn gaps_in_inputs(
    plans: &Plans<'_>,
    plan: &Plan,
) -> Vec<(String, gatewright_findings::Place, String)> {
    let mut out = Findings::default();
    uncovered_target::check(plans, plan, &mut out);
    if plan.format.has_contract {
        no_requirements::check(plans, plan, &mut out);
    }
    let named = |finding: Finding| {
        let is_target = finding.rule == &uncovered_target::RULE;
        let file = plan.profile.as_deref().filter(|_| is_target).unwrap_or(&finding.place.path);
        (gatewright_source::path::name(file).to_owned(), finding.place, finding.message)
    };
    let absent = (plan.absent.iter())
        .map(|it| (it.path.text.clone(), plan.at(it.path.span), it.message.clone()));
    absent.chain(out.list.into_iter().map(named)).collect()
}

/// The faults that keep a contract from being verified.
pub(crate) fn check_contract(plans: &Plans<'_>) -> Findings {
    let mut out = Findings::default();
    for check in [
        invalid::check,
        unreadable::check,
        empty_contract::check,
        bad_entity::check,
        unknown_creator::check,
        unsafe_path::check,
    ] {
        plans.plans.iter().for_each(|plan| check(plans, plan, &mut out));
    }
    out
}

pub(crate) trait About {
    /// Lists the tasks that a finding concerns under `details.tasks`.
    fn about<'t>(&mut self, tasks: impl IntoIterator<Item = &'t Task>) -> &mut Self;
}

impl About for Finding {
    fn about<'t>(&mut self, tasks: impl IntoIterator<Item = &'t Task>) -> &mut Self {
        self.detail(
            "tasks",
            tasks.into_iter().map(|task| task.id.text.as_str()).collect::<Vec<_>>(),
        )
    }
}

/// "a, b and c", cut short when there are many.
pub(crate) fn list(items: impl IntoIterator<Item = String>) -> String {
    const MOST_SHOWN: usize = 6;
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > MOST_SHOWN {
        let rest = items.split_off(MOST_SHOWN - 1).len();
        items.push(format!("{rest} more"));
    }
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
