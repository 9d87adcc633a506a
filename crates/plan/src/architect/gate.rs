//! Turns an answer into a plan's file, and judges that as `plan check` would.

use gatewright_findings::{Active, Finding, Pointer, Rule, Severity};
use gatewright_source::overlay::Overlay;
use gatewright_source::text::shorten;
use gatewright_source::tree::Tree;
use gatewright_source::walk::Walk;
use gatewright_workflow::Project;
use serde_json::{Value, json};

use super::answer::{Reference, Validation};
use super::{Answer, ArchitectInputs, Document, Finished, context};
use crate::rules::{
    invalid, missing_input, no_requirements, uncovered_requirement, unknown_spec_reference,
};
use crate::{Inputs, Plan, Plans};

pub(super) const TIERS: [&str; 2] = ["support", "planning"];

impl ArchitectInputs {
    pub(super) fn model(&self, tier: usize) -> &str {
        self.models[tier].as_deref().unwrap_or(TIERS[tier])
    }

    /// Loads `text` as the plan, with the inputs as they were when the run began.
    pub(super) fn with_plan<T>(
        &self,
        project: Project<'_>,
        text: &str,
        look: impl FnOnce(&Plans<'_>, &Plan) -> T,
    ) -> Option<T> {
        let specs = [&self.product, &self.tech, &self.design];
        let documents = specs.into_iter().flatten().chain(&self.defects).chain(&self.prior);
        let out = project.absolute(&self.out);
        let contents = documents
            .map(|document| (project.absolute(&document.path), document.text.clone().into_bytes()));
        let files = Overlay {
            base: project.files,
            contents: contents
                .chain([(out.clone(), text.into())])
                .map(|(file, bytes)| (file, Some(bytes)))
                .collect(),
        };
        let real = |document: &Document| project.absolute(&document.path);
        let [product, tech, design] = specs.map(|spec| spec.as_ref().map(real));
        let (defects, prior) =
            (self.defects.iter().map(real).collect(), self.prior.iter().map(real).collect());
        let companions = Inputs {
            product,
            tech,
            design,
            defects,
            prior,
            root: Some(project.absolute(&self.root)),
            exclude: self.exclude.clone(),
        };
        let (tree, walk) =
            (Tree::new(&files, project.root.into()), Walk::of_files(vec![out.clone()]));
        let plans = Plans::load(&tree, &walk, Some(&companions), Some(&out));
        Some(look(&plans, plans.plans.first()?))
    }

    fn file(&self, answer: &Answer) -> Value {
        let mut answer = answer.clone();
        for task in &mut answer.tasks {
            TIERS
                .iter()
                .position(|tier| *tier == task.agent_model)
                .into_iter()
                .for_each(|tier| task.agent_model = self.model(tier).into());
        }
        if self.product.is_none()
            && self.defects.is_empty()
            && !answer
                .validation
                .iter()
                .any(|item| item.issue.to_lowercase().contains("product spec"))
        {
            let issue =
                "There is no product spec, so the plan rests on the other specs alone.".into();
            answer.validation.push(Validation {
                severity: "note".into(),
                issue,
                product_requirement: String::new(),
                recommendation: String::new(),
            });
        }
        let paths = |documents: &[Document]| {
            documents.iter().map(|document| document.path.as_str()).collect::<Value>()
        };
        let [product, tech, design] = [&self.product, &self.tech, &self.design]
            .map(|spec| spec.as_ref().map(|spec| &spec.path));
        let [preflight, profile] =
            [&self.preflight, &self.profile].map(|input| input.as_ref().map(|(path, _)| path));
        let mut specs = json!({"product": product, "tech": tech, "design": design, "defects": paths(&self.defects), "preflight": preflight, "profile": profile});
        let phase = self.phase.or((!answer.deferred.is_empty()).then_some(1));
        let is_given = |_: &String, value: &mut Value| !value.is_null() && *value != json!([]);
        specs.as_object_mut().into_iter().for_each(|specs| specs.retain(is_given));
        let mut file = json!({"schema": crate::file::VERSION, "base": self.base, "phase": phase, "specs": specs, "prior": paths(&self.prior)});
        if let (Some(file), Value::Object(fields)) = (file.as_object_mut(), json!(answer)) {
            file.retain(is_given);
            file.extend(fields);
        }
        file
    }
}

fn objection(plans: &Plans<'_>, plan: &Plan, mut finding: Finding) -> Finding<Pointer> {
    let (place, mut pointer) = (&finding.place, String::new());
    match (&plan.root, plans.text(&place.path)) {
        (Some(root), _) if place.path == plan.source.path => {
            pointer = root.pointer_to(place.span.start())
        }
        (_, Some(text)) => {
            finding.message += &format!(
                ": \"{}\"",
                shorten(text.line_at(place.span.start()).of(text.as_str()), 200)
            )
        }
        _ => {}
    }
    finding.at(pointer)
}

/// Every finding on the answer, whether or not it is grave enough to send it back.
fn findings(
    inputs: &ArchitectInputs,
    project: Project<'_>,
    answer: &Answer,
) -> Vec<Finding<Pointer>> {
    let own = |rule: &'static Rule, pointer: String, message: String, help: &str| Finding {
        severity: Severity::High,
        help: Some(help.into()),
        ..Finding::new(rule, pointer, message)
    };
    let judge = |plans: &Plans<'_>, plan: &Plan| {
        let found = gatewright_findings::merge_causes(crate::check(plans, &Active::ALL).list);
        let mut all: Vec<Finding<Pointer>> =
            found.into_iter().map(|finding| objection(plans, plan, finding)).collect();
        // With no product spec, an uncovered requirement of the other specs is as serious as one of a product spec.
        let uncovered = all
            .iter_mut()
            .filter(|found| inputs.product.is_none() && found.rule == &uncovered_requirement::RULE);
        uncovered.for_each(|found| found.severity = Severity::High);
        if !answer.deferred.is_empty() && !context::may_defer(inputs, plan) {
            all.push(own(
                &invalid::RULE,
                "/deferred".into(),
                "this plan is not one of phases, so nothing may be deferred".into(),
                "Plan every requirement.",
            ));
        }
        let is_cited = |id: &str| {
            let cites = |reference: &Reference| reference.spec == "preflight" && reference.id == id;
            let mut earlier = plan.tasks[plan.own_tasks..].iter().flat_map(|task| &task.references);
            answer
                .tasks
                .iter()
                .flat_map(|task| &task.spec_references)
                .chain(&answer.deferred)
                .any(cites)
                || earlier.any(|old| old.spec == "preflight" && old.id.as_deref() == Some(id))
        };
        let criteria =
            inputs.preflight.iter().filter_map(|(_, criteria)| criteria.as_array()).flatten();
        let ids: Vec<&str> =
            criteria.filter_map(|criterion| criterion["acceptance_id"].as_str()).collect();
        for id in ids.iter().filter(|id| !is_cited(id)) {
            let help = "Cite it, with `spec` set to `preflight`, in the task that makes it pass.";
            all.push(own(
                &uncovered_requirement::RULE,
                "/tasks".into(),
                format!("no task cites the preflight's {id}"),
                help,
            ));
        }
        for (at, task) in answer.tasks.iter().enumerate() {
            let unknown = task.spec_references.iter().filter(|reference| {
                reference.spec == "preflight" && !ids.contains(&reference.id.as_str())
            });
            all.extend(unknown.map(|reference| {
                own(
                    &unknown_spec_reference::RULE,
                    format!("/tasks/{at}/spec_references"),
                    format!("the preflight has no criterion `{}`", reference.id),
                    "Use an id from `preflight_criteria`.",
                )
            }));
            let absent = [
                ("product", inputs.product.is_none()),
                ("tech", inputs.tech.is_none()),
                ("design", inputs.design.is_none()),
                ("profile", inputs.profile.is_none()),
            ];
            let is_cited = |name: &str| task.spec_references.iter().any(|cited| cited.spec == name);
            let invented = absent.iter().filter(|(name, is_absent)| *is_absent && is_cited(name));
            all.extend(invented.map(|(name, _)| {
                own(
                    &unknown_spec_reference::RULE,
                    format!("/tasks/{at}/spec_references"),
                    format!("task {} cites `{name}`, which this run was not given", task.id),
                    "Cite only what is in the context.",
                )
            }));
            let is_known = (0..TIERS.len())
                .any(|tier| [TIERS[tier], inputs.model(tier)].contains(&task.agent_model.as_str()));
            if !is_known && inputs.models.iter().any(Option::is_some) {
                all.push(own(
                    &invalid::RULE,
                    format!("/tasks/{at}/agent_model"),
                    format!("`{}` is none of the model tiers", shorten(&task.agent_model, 60)),
                    "Use one of `model_tiers`.",
                ));
            }
        }
        all
    };
    let unread = || {
        vec![own(
            &invalid::RULE,
            String::new(),
            "the plan is past the limit of 16 MiB or 10,000 tasks".into(),
            "Plan less at once.",
        )]
    };
    inputs.with_plan(project, &format!("{:#}", inputs.file(answer)), judge).unwrap_or_else(unread)
}

/// An answer with a critical item stops for the person, so its tasks are not judged.
pub(super) fn objections(
    inputs: &ArchitectInputs,
    project: Project<'_>,
    answer: &Answer,
) -> Vec<Finding<Pointer>> {
    let mut all =
        if answer.critical().is_empty() { findings(inputs, project, answer) } else { Vec::new() };
    // No answer can mend the inputs. The person is told at the end.
    all.retain(|found| ![&no_requirements::RULE, &missing_input::RULE].contains(&found.rule));
    let is_refused = all.iter().any(|found| found.severity >= inputs.fail_on);
    // If the answer is sent back anyway, list its medium findings too, so that all are mended at once.
    all.retain(|found| is_refused && found.severity >= Severity::Medium.min(inputs.fail_on));
    all.sort_by_key(|found| std::cmp::Reverse(found.severity));
    all
}

pub(super) fn finish(inputs: &ArchitectInputs, project: Project<'_>, answer: &Answer) -> Finished {
    let (mut answer, mut summary) = (answer.clone(), Vec::new());
    inputs.with_plan(project, &inputs.file(&answer).to_string(), |plans, plan| {
        let references = answer
            .tasks
            .iter_mut()
            .zip(plan.own())
            .flat_map(|(own, read)| own.spec_references.iter_mut().zip(&read.references));
        for (own, read) in references.filter(|(own, _)| own.id.is_empty()) {
            if let Some((spec, [only])) = plan
                .spec_of(read)
                .zip(plan.spec_of(read).map(|spec| spec.cited_by(read)).as_deref())
            {
                own.id = spec.requirements[*only].id.clone().unwrap_or_default();
            }
        }
        summary.extend(plan.schedule().map(|schedule| {
            format!(
                "Tasks: {}. Waves: {}. Contract entities: {}.",
                plan.own_tasks,
                schedule.waves.len(),
                plan.contract("entities").len()
            )
        }));
        summary.extend((!plan.specs.is_empty()).then(|| plans.requirement_count().to_string()));
    });
    summary.extend(
        answer
            .validation
            .iter()
            .filter(|item| item.severity == "warning")
            .map(|item| format!("Warning: {}", item.issue)),
    );
    let waived = answer.waived_targets.iter();
    summary.extend(waived.map(|own| format!("Waived \"{}\": {}", own.target, own.reason)));
    let lesser = findings(inputs, project, &answer)
        .into_iter()
        .filter(|found| found.severity == Severity::Medium || found.rule == &missing_input::RULE);
    summary.extend(lesser.map(|found| format!("{}: {}", found.rule, found.message)));
    if !answer.deferred.is_empty() {
        let next = inputs.phase.unwrap_or(1) + 1;
        summary.push(format!(
            "Requirements left for later: {}. Plan them with the same flags and --phase {next}.",
            answer.deferred.len()
        ));
    }
    Finished { text: format!("{:#}\n", inputs.file(&answer)), summary }
}
