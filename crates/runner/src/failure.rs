//! Why a task failed, as one of six classes. The first that fits is given.

use gatewright_prose::phrases::has_any;
use gatewright_source::text::shorten;

use crate::report::{Class, Failure, Finding};
use crate::rules;
use crate::{RunInputs, Task};

const UNCLEAR: &[&str] = &[
    "ambiguous",
    "unclear",
    "not specified",
    "unspecified",
    "does not say",
    "does not specify",
    "contradict*",
    "clarif*",
];
const EXPLORING: &[&str] = &[
    "read*", "search*", "look*", "explor*", "grep*", "list*", "ls", "cat", "find*", "check*",
    "inspect*", "examin*", "open*", "view*", "let me",
];

/// `said` is the agent's last output, and `findings` are those of its last attempt. `put_back`
/// are the files outside its own that earlier attempts changed.
pub(crate) fn classify(
    inputs: &RunInputs,
    task: &Task,
    said: &str,
    findings: &[Finding],
    put_back: &[String],
) -> Failure {
    let blocking: Vec<&Finding> = findings.iter().filter(|finding| finding.blocks()).collect();
    let first = |rule: &gatewright_findings::Rule| {
        blocking.iter().find(|finding| finding.rule == *rule).map(|finding| finding.message.clone())
    };
    let lines: Vec<&str> = said.lines().filter(|line| !line.trim().is_empty()).collect();
    let context_cut = || {
        let (missing, line) = task.unavailable.iter().find_map(|missing| {
            Some((missing, lines.iter().find(|line| line.contains(missing.as_str()))?))
        })?;
        Some(format!(
            "`{missing}` was in neither its brief nor its worktree, and it said: {}",
            shorten(line, 200)
        ))
    };
    let exploration = || {
        let exploring =
            lines.iter().filter(|line| has_any(&line.to_lowercase(), EXPLORING)).count();
        let is_all_it_did = first(&rules::EMPTY_DIFF).is_some()
            && lines.len() >= 10
            && exploring * 5 > lines.len() * 4;
        is_all_it_did.then(|| format!("{exploring} of its last {} lines were about looking around, and it changed no file", lines.len()))
    };
    let decomposition = || {
        let stray: Vec<_> =
            blocking.iter().filter(|finding| finding.rule == rules::OUT_OF_SCOPE).collect();
        let owned = stray
            .iter()
            .find(|finding| inputs.tasks.iter().any(|other| other.work.owns(&finding.path)));
        let many = (stray.len() >= 3 && stray.len() > task.work.files.len())
            .then(|| format!("it needed {} files that the plan did not give it", stray.len()));
        (owned.or(stray.iter().find(|finding| put_back.contains(&finding.path))))
            .map(|finding| finding.message.clone())
            .or(many)
            .or(first(&rules::SUBMODULE_WORK))
            .or(first(&rules::MERGE_CONFLICT))
            .or(first(&rules::DEPENDENCY_UNMERGED))
    };
    let spec_gap = || {
        first(&rules::AGENT_BLOCKED).or_else(|| {
            lines
                .iter()
                .find(|line| has_any(&line.to_lowercase(), UNCLEAR))
                .map(|line| format!("it said: {}", shorten(line, 200)))
        })
    };
    let classes: [(Class, &dyn Fn() -> Option<String>); 5] = [
        (Class::ContextCut, &context_cut),
        (Class::ExplorationDeath, &exploration),
        (Class::DecompositionError, &decomposition),
        (Class::SpecGap, &spec_gap),
        (Class::ExceededCapacity, &|| first(&rules::TIMED_OUT)),
    ];
    let otherwise = || Failure {
        class: Class::ImplementationError,
        evidence: blocking.first().map(|finding| finding.message.clone()).unwrap_or_default(),
    };
    classes
        .into_iter()
        .find_map(|(class, evidence)| Some(Failure { class, evidence: evidence()? }))
        .unwrap_or_else(otherwise)
}
