//! `trace`: claim → criterion → requirement → task → entity → symbol, over the stages that exist.

use gatewright_findings::Place;
use gatewright_plan::evidence::{Reach, gather};
use gatewright_plan::trace::{Links, links};
use gatewright_plan::verify::{Commands, verify};
use gatewright_plan::{Inputs, Plan, Plans};
use gatewright_preflight::artifact::Kind as Artifact;
use gatewright_preflight::{Found, Preflights};
use gatewright_prose::words;
use gatewright_source::walk::Skipped;
use gatewright_source::{Error, path};
use schemars::JsonSchema;
use serde::Serialize;

use crate::contents::Survey;
use crate::families;
use crate::preflights::line_of;
use crate::{Environment, Mode, Request, plans, project};

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Trace {
    /// The kinds of node that this project has. A stage that is absent is no gap.
    pub stages: Vec<Stage>,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub gaps: Vec<Gap>,
    /// What could not be traced, and why.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// A spec, preflight or profile of a plan. It is a node only where it has a gap.
    Input,
    Claim,
    Criterion,
    Requirement,
    Task,
    Entity,
    Symbol,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Node {
    pub kind: Stage,
    /// Its id or name in its own file; a requirement may have none.
    pub id: String,
    pub text: String,
    pub path: String,
    pub line: usize,
}

/// Between indices of `nodes`. Where a task cites a criterion itself, an edge skips the requirement.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Gap {
    /// An index of `nodes`.
    pub node: usize,
    pub kind: Stage,
    pub id: String,
    pub path: String,
    pub line: usize,
    pub message: String,
}

/// The trace, and the inputs that could not be read.
pub fn trace(
    environment: Environment<'_>,
    paths: &[String],
    root: Option<String>,
) -> Result<(Trace, Vec<Error>), Error> {
    let inputs = plans::resolve_inputs(environment, &Inputs { root, ..Inputs::default() })?;
    let (projects, mut skipped) = project::resolve(environment, paths)?;
    let mut tracer = Tracer { environment, trace: Trace::default(), criteria: Vec::new() };
    let request = Request::new(Vec::new(), Mode::Plans(inputs.clone()));
    for project in &projects {
        let survey = Survey::new(environment, project, &request);
        let found = plans::load_named(project, &survey.tree, survey.walk(), &inputs);
        let named = found.plans.iter().filter_map(|plan| plans::preflight_of(environment, plan));
        let preflights = families::preflights::read(&survey, named.collect());
        tracer.add_project(&preflights, &found);
        for plan in &found.plans {
            let fault = plan.unusable().filter(|_| plan.tag.is_none() && !plan.is_archived);
            skipped.extend(fault.map(|(line, cause)| {
                Skipped::failed(format!("{}:{line}", plan.source.path), cause)
            }));
        }
        skipped.extend([&survey.walk().skipped[..], &found.skipped, &preflights.skipped].concat());
    }
    let mut trace = tracer.trace;
    trace.stages = trace
        .nodes
        .iter()
        .map(|node| node.kind)
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect();
    trace.notes.sort();
    trace.notes.dedup();
    trace.edges.sort();
    trace.edges.dedup();
    trace.gaps.sort_by_key(|gap| gap.node);
    let failures = skipped.iter().filter(|skipped| skipped.is_failure);
    Ok((
        trace,
        failures
            .map(|skipped| Error::new(environment.show(&skipped.path), &skipped.reason))
            .collect(),
    ))
}

struct Tracer<'a> {
    environment: Environment<'a>,
    trace: Trace,
    /// Each criterion's node, with the folder of its preflight.
    criteria: Vec<(String, usize)>,
}

impl Tracer<'_> {
    fn add(&mut self, kind: Stage, id: &str, text: &str, (file, line): (&str, usize)) -> usize {
        self.trace.nodes.push(Node {
            kind,
            id: id.into(),
            text: text.into(),
            path: self.environment.show(file),
            line,
        });
        self.trace.nodes.len() - 1
    }

    fn link(&mut self, from: usize, to: usize) {
        self.trace.edges.push(Edge { from, to });
    }

    fn gap(&mut self, node: usize, message: impl Into<String>) {
        let Node { kind, id, path, line, .. } = &self.trace.nodes[node];
        self.trace.gaps.push(Gap {
            node,
            kind: *kind,
            id: id.clone(),
            path: path.clone(),
            line: *line,
            message: message.into(),
        });
    }

    fn add_project(&mut self, preflights: &Preflights, plans: &Plans<'_>) {
        self.criteria.clear();
        preflights.found.iter().for_each(|found| self.add_preflight(preflights, found));
        let verification = verify(plans, Commands::default());
        let uncovered: Vec<Place> = gatewright_plan::uncovered_requirements(plans);
        let (first_edge, first_node) = (self.trace.edges.len(), self.trace.nodes.len());
        let evidence = gather(plans, Reach::Every);
        let reasons = evidence.iter().flatten().filter_map(|own| own.reason);
        self.trace.notes.extend(reasons.map(|reason| {
            format!("Git cannot tell whether some ticked tasks were built, because {reason}.")
        }));
        for (plan, evidence) in plans.plans.iter().zip(&evidence) {
            if plan.is_archived {
                self.trace.notes.push(
                    "Archived plans are left out; `gatewright verify` shows their evidence.".into(),
                );
                continue;
            }
            // A plan that names no preflight belongs to the only one there is.
            let only = Some(&preflights.found)
                .filter(|found| found.len() == 1 && plan.planned_from("preflight").is_none())
                .map(|found| found[0].path.clone());
            let preflight = plans::preflight_of(self.environment, plan).or(only);
            self.add_plan(
                plans,
                plan,
                &links(plans, plan, &verification, &uncovered, evidence),
                preflight.as_deref(),
            );
        }
        let has_tasks = self.trace.nodes.len() > first_node;
        for (_, criterion) in self.criteria.clone() {
            if has_tasks && self.trace.edges[first_edge..].iter().all(|edge| edge.from != criterion)
            {
                self.gap(criterion, "no requirement and no task takes it up");
            }
        }
    }

    fn add_preflight(&mut self, preflights: &Preflights, found: &Found) {
        let [purpose_file, acceptance_file] = [Artifact::Purpose, Artifact::Acceptance]
            .map(|kind| path::join(&found.path, &kind.json()));
        let line = |file: &str, id: &str| preflights.text(file).map_or(1, |text| line_of(text, id));
        let stated = found.folder.purpose.iter().flat_map(|purpose| &purpose.purpose_claims);
        let criteria = found.folder.acceptance.iter().flat_map(|own| &own.acceptance_criteria);
        let tested: Vec<&String> = criteria.flat_map(|own| &own.purpose_claim_refs).collect();
        // A constraint needs no criterion, so only one that has a criterion is traced.
        let constraints = (found.folder.purpose.iter())
            .flat_map(|purpose| &purpose.cri.must_have_constraints)
            .map(|constraint| (&constraint.constraint_id, &constraint.constraint_text))
            .filter(|(id, _)| tested.contains(id));
        let claims: Vec<_> = (stated.map(|claim| (&claim.claim_id, &claim.claim_text)))
            .chain(constraints)
            .map(|(id, text)| {
                (id, self.add(Stage::Claim, id, text, (&purpose_file, line(&purpose_file, id))))
            })
            .collect();
        let Some(acceptance) = &found.folder.acceptance else { return };
        for criterion in &acceptance.acceptance_criteria {
            let id = &criterion.acceptance_id;
            let node = self.add(
                Stage::Criterion,
                id,
                &criterion.criterion_text,
                (&acceptance_file, line(&acceptance_file, id)),
            );
            self.criteria.push((found.path.clone(), node));
            let served: Vec<usize> = claims
                .iter()
                .filter(|(id, _)| criterion.purpose_claim_refs.contains(id))
                .map(|(_, claim)| *claim)
                .collect();
            served.iter().for_each(|&claim| self.link(claim, node));
            if served.is_empty() && !claims.is_empty() {
                self.gap(node, "it serves no claim");
            }
        }
        for (id, claim) in claims {
            if acceptance
                .acceptance_criteria
                .iter()
                .all(|criterion| !criterion.purpose_claim_refs.contains(id))
            {
                self.gap(claim, "no criterion tests it");
            }
        }
    }

    fn add_plan(&mut self, plans: &Plans<'_>, plan: &Plan, links: &Links, preflight: Option<&str>) {
        let line = |place: &Place| {
            plans.text(&place.path).map_or(1, |text| text.line_number(place.span.start()))
        };
        for (name, place, message) in gatewright_plan::gaps_in_inputs(plans, plan) {
            let node = self.add(Stage::Input, &name, "", (&place.path, line(&place)));
            self.gap(node, message);
        }
        let own = self.criteria.iter().filter(|(folder, _)| Some(folder.as_str()) == preflight);
        let criteria: Vec<(String, usize)> =
            own.map(|&(_, node)| (self.trace.nodes[node].id.clone(), node)).collect();
        let tasks: Vec<usize> = links
            .tasks
            .iter()
            .map(|task| {
                self.add(Stage::Task, &task.id, &task.title, (&task.place.path, line(&task.place)))
            })
            .collect();
        let mut through: Vec<Edge> = Vec::new();
        for requirement in &links.requirements {
            let at = (self.environment.show(&requirement.place.path), line(&requirement.place));
            // The phases of a plan share their specs.
            let known = self.trace.nodes.iter().position(|node| {
                node.kind == Stage::Requirement && (&node.path, node.line) == (&at.0, at.1)
            });
            let node = known.unwrap_or_else(|| {
                self.add(
                    Stage::Requirement,
                    &requirement.id,
                    &requirement.text,
                    (&requirement.place.path, at.1),
                )
            });
            requirement.tasks.iter().for_each(|&task| self.link(node, tasks[task]));
            for (_, criterion) in
                criteria.iter().filter(|(id, _)| requirement.whole.contains(&words::plain(id)))
            {
                self.link(*criterion, node);
                through.extend(
                    requirement
                        .tasks
                        .iter()
                        .map(|&task| Edge { from: *criterion, to: tasks[task] }),
                );
            }
            if requirement.is_uncovered {
                self.gap(node, "no task cites it");
            }
        }
        for (task, &node) in links.tasks.iter().zip(&tasks) {
            let cited = criteria
                .iter()
                .filter(|(id, _)| task.criteria.contains(id))
                .map(|&(_, from)| Edge { from, to: node });
            self.trace.edges.extend(cited.filter(|edge| !through.contains(edge)));
            if !task.is_justified {
                self.gap(node, "it cites no requirement and no criterion");
            }
            task.fault.into_iter().for_each(|fault| self.gap(node, fault));
            for entity in &task.entities {
                let own = self.add(
                    Stage::Entity,
                    &entity.name,
                    &entity.kind,
                    (&entity.place.path, line(&entity.place)),
                );
                self.link(node, own);
                for symbol in &entity.symbols {
                    let symbol =
                        self.add(Stage::Symbol, &symbol.name, "", (&symbol.file, symbol.line));
                    self.link(own, symbol);
                }
                entity.fault.iter().for_each(|fault| self.gap(own, fault));
            }
        }
        self.mark_dead_ends(plan, links, &tasks);
    }

    /// A task need not have an entity, but each requirement and criterion needs a task that has one.
    fn mark_dead_ends(&mut self, plan: &Plan, links: &Links, tasks: &[usize]) {
        let is_dead_end = |node: usize| {
            tasks.binary_search(&node).is_ok_and(|task| {
                links.tasks[task].entities.is_empty() && !links.tasks[task].is_escalation
            })
        };
        let mut edges = self.trace.edges.clone();
        edges.sort();
        for from_one in edges.chunk_by(|a, b| a.from == b.from).filter(|_| links.has_contract) {
            if from_one.iter().all(|edge| is_dead_end(edge.to)) {
                let file = self.environment.show(&plan.source.path);
                self.gap(from_one[0].from, format!("its tasks create no entity of the contract in {file}, so no code can be tied to it"));
            }
        }
    }
}
