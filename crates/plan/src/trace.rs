//! One plan's part of a trace: its requirements, its tasks, their entities, and the code behind those.

use gatewright_findings::Place;
use gatewright_prose::words;
use gatewright_source::data::Node;
use gatewright_source::path;
use gatewright_source::text::shorten;

use crate::Plans;
use crate::evidence::{Evidence, State, place_of};
use crate::formats::Cites;
use crate::glob::PlanPath;
use crate::model::{Plan, Status, Task};
use crate::verify::Verification;

#[derive(Default)]
pub struct Links {
    pub requirements: Vec<Requirement>,
    pub tasks: Vec<TaskLinks>,
    pub has_contract: bool,
}

pub struct Requirement {
    pub id: String,
    pub text: String,
    pub place: Place,
    /// All of it, as `words::plain` gives it, where a criterion's id may be named.
    pub whole: String,
    /// `PLAN-UNCOVERED-REQUIREMENT` reports it.
    pub is_uncovered: bool,
    pub tasks: Vec<usize>,
}

pub struct TaskLinks {
    pub id: String,
    pub title: String,
    pub place: Place,
    /// The ids of the preflight's criteria that it cites.
    pub criteria: Vec<String>,
    /// It cites a spec, a defect or a quality target, or its format does not ask for that.
    pub is_justified: bool,
    pub is_escalation: bool,
    pub entities: Vec<Entity>,
    /// Why a ticked task cannot be followed to the code, where that is a gap.
    pub fault: Option<&'static str>,
}

pub struct Entity {
    pub name: String,
    pub kind: String,
    pub place: Place,
    /// Why the code does not fulfil it.
    pub fault: Option<String>,
    pub symbols: Vec<Symbol>,
}

pub struct Symbol {
    pub name: String,
    /// A real path.
    pub file: String,
    pub line: usize,
}

/// The most symbols that are listed for a whole file, or for a task that has no contract.
const MOST_SYMBOLS: usize = 8;

/// `uncovered` are the places of `PLAN-UNCOVERED-REQUIREMENT` findings.
pub fn links(
    plans: &Plans<'_>,
    plan: &Plan,
    verification: &Verification,
    uncovered: &[Place],
    evidence: &[Evidence],
) -> Links {
    let tasks: Vec<&Task> =
        plan.own().iter().filter(|task| task.status != Status::Cancelled).collect();
    let mut links =
        Links { has_contract: !plan.contract("entities").is_empty(), ..Links::default() };
    for spec in &plan.specs {
        let mut citing: Vec<Vec<usize>> = vec![Vec::new(); spec.requirements.len()];
        for (number, task) in tasks.iter().enumerate() {
            let references =
                task.references.iter().filter(|reference| plan.points_into(reference, spec));
            references
                .flat_map(|reference| spec.meant_by(reference))
                .for_each(|index| citing[index].push(number));
        }
        let source = spec.source.text.as_str();
        for (requirement, mut citing) in spec.requirements.iter().zip(citing) {
            let place = spec.at(requirement.span);
            let is_uncovered = uncovered.contains(&place);
            citing.dedup();
            if is_uncovered || !citing.is_empty() {
                let id = requirement.id.clone().unwrap_or_default();
                let text = requirement
                    .span
                    .of(source)
                    .trim_start_matches(['-', '*', '#', '|', ' '])
                    .trim_start_matches(id.as_str());
                let text = shorten(text.trim_start_matches(['*', ':', '.', '|', ' ']), 200);
                links.requirements.push(Requirement {
                    id,
                    text,
                    place,
                    whole: words::plain(requirement.whole.of(source)),
                    is_uncovered,
                    tasks: citing,
                });
            }
        }
    }
    for task in tasks {
        let own = plan
            .contract("entities")
            .iter()
            .filter(|entity| entity.filled("created_by_task") == Some(&task.id.text));
        let cited = task.references.iter().filter(|reference| reference.spec == "preflight");
        let mut entities: Vec<Entity> =
            own.map(|node| entity(plans, plan, node, verification)).collect();
        let at = plan.tasks.element_offset(task).unwrap_or(0);
        let evidence =
            evidence.binary_search_by_key(&at, |own| own.task).ok().map(|at| &evidence[at]);
        let evidence =
            evidence.filter(|_| entities.is_empty() && !plan.format.has_standalone_tasks);
        entities.extend(evidence.into_iter().flat_map(|own| found(plans, plan, task, own)));
        links.tasks.push(TaskLinks {
            id: task.id.text.clone(),
            title: task.title.text.clone(),
            place: plan.at(task.title.span),
            criteria: cited.filter_map(|reference| reference.id.clone()).collect(),
            is_justified: !task.references.is_empty() || plan.format.cites != Cites::Always,
            is_escalation: task.is_escalation(),
            entities,
            fault: evidence.filter(|own| own.state == State::NoTrace).map(|own| {
                match own.clues.iter().any(|clue| clue.stub.is_some()) {
                    true => "it is ticked, but what it names is only a stub",
                    false => "it is ticked, but there is no trace of it in any commit",
                }
            }),
        });
    }
    links
}

/// What a task of a plan without a contract names, and the tree has.
fn found(plans: &Plans<'_>, plan: &Plan, task: &Task, evidence: &Evidence) -> Vec<Entity> {
    let clues = evidence
        .clues
        .iter()
        .filter(|it| it.state == State::Found && evidence.state == State::Found);
    let entity = |clue: &crate::evidence::Clue| {
        let file = clue.file.as_deref()?;
        let name = if clue.is_path { path::name(file) } else { &clue.text }.into();
        Some(Entity {
            name: clue.text.clone(),
            kind: if clue.is_path { "file" } else { "name" }.into(),
            place: place_of(plan, task, &clue.text),
            fault: None,
            symbols: vec![Symbol {
                name,
                file: path::join(plans.code_root(), file),
                line: clue.line.unwrap_or(1),
            }],
        })
    };
    clues.filter_map(entity).take(MOST_SYMBOLS).collect()
}

fn entity(plans: &Plans<'_>, plan: &Plan, node: &Node, verification: &Verification) -> Entity {
    let named = PlanPath::new(node.filled("path").unwrap_or(""));
    let (map, file) = (plans.map(), named.as_str());
    let is_about_it =
        |place: &Place| place.path == plan.source.path && node.span.covers(place.span);
    let fault = verification.findings.list.iter().find(|finding| is_about_it(&finding.place));
    // One cause gives one finding, so a second entity in a missing file has none of its own.
    let is_absent = plans.locate(&named).is_none() && !file.contains(['<', '*', '{']);
    let fault = fault
        .map(|finding| finding.message.split("; task ").next().unwrap_or("").to_owned())
        .or_else(|| is_absent.then(|| format!("`{file}` does not exist")));
    let symbol = |name: String, line: usize| Symbol { name, file: plans.absolute(&named), line };
    let found = match (map.file(file), node.filled("function")) {
        (Some(at), Some(name)) => map.named(name, [at].into_iter()).pop().into_iter().collect(),
        (Some(at), None) => {
            map.symbols_in(at).filter(|id| map.is_top_level(*id)).take(MOST_SYMBOLS).collect()
        }
        (None, _) => Vec::new(),
    };
    let mut symbols: Vec<Symbol> = found
        .into_iter()
        .map(|id| symbol(map.name(id).into(), map.symbol(id).line as usize))
        .collect();
    if symbols.is_empty() && fault.is_none() {
        let table = node.filled("table").and_then(|name| {
            map.tables.iter().find(|table| table.is_called(name) && table.path == file)
        });
        symbols.push(table.map_or_else(
            || symbol(node.filled("table").unwrap_or(path::name(file)).into(), 1),
            |table| symbol(table.name.clone(), table.line),
        ));
    }
    Entity {
        name: node.filled("name").unwrap_or("").into(),
        kind: node.filled("type").unwrap_or("").into(),
        place: plan.at(node.span),
        fault,
        symbols,
    }
}
