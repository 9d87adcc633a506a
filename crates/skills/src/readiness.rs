//! Whether a repository of skills is fit to ship: a score, and gates that no score can outweigh.

use gatewright_findings::reported::Reported;
use gatewright_findings::{Severity, Topic};
use gatewright_source::path;
use gatewright_source::tree::Lookup;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::document::Document;
use crate::owners::CodeOwners;
use crate::workspace::Workspace;

const READY_SCORE: u32 = 90;
const NEEDS_ATTENTION_SCORE: u32 = 70;
const OWNERSHIP_PENALTY: usize = 20;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Readiness {
    /// 100 less the penalties, and never below 0.
    pub score: u32,
    pub level: Level,
    pub checks: Vec<Check>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Ready,
    NeedsAttention,
    NotReady,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pass,
    Warn,
    /// The level is `not_ready`, whatever the score.
    Fail,
    NotApplicable,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Check {
    pub id: &'static str,
    pub status: Status,
    /// The points that it costs.
    pub penalty: u32,
    /// What must hold for it to pass.
    pub summary: &'static str,
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Evidence {
    pub path: String,
    pub line: Option<usize>,
    pub rule: Option<&'static str>,
    pub message: String,
}

/// What the score needs to know beyond the findings. Paths are as they are shown to the user.
#[derive(Debug, Default)]
pub struct Facts {
    uses_renma: bool,
    assets: usize,
    unowned: Vec<Evidence>,
    unreadable: Vec<Evidence>,
    uninspectable: Vec<Evidence>,
    skill_files: FxHashSet<String>,
}

impl Facts {
    pub fn gather(workspace: &Workspace<'_>, show: impl Fn(&str) -> String) -> Self {
        let evidence = |file: &str, line, message: String| Evidence {
            path: show(file),
            line,
            rule: None,
            message,
        };
        let code_owners = CodeOwners::read(workspace.tree);
        let is_owned = |document: &&Document| {
            let entry = workspace.skill_of(document).map(|skill| skill.entry());
            [Some(*document), entry]
                .into_iter()
                .flatten()
                .any(|holder| holder.declared_owner().is_some() || code_owners.covers(&holder.path))
        };
        let assets = || workspace.documents().filter(|document| document.is_asset());
        let skipped: FxHashSet<&str> = workspace
            .skipped
            .iter()
            .chain(&workspace.walk.skipped)
            .map(|skipped| skipped.path.as_str())
            .collect();
        let skill_documents = || workspace.skills.iter().flat_map(|skill| &skill.documents);
        let mut uninspectable = Vec::new();
        for document in skill_documents() {
            for reference in &document.references {
                let Lookup::Found(file, _) = &reference.target else { continue };
                if skipped.contains(file.as_str()) || skipped.contains(reference.wanted().as_str())
                {
                    let line = document.text.line_number(reference.span.start());
                    uninspectable.push(evidence(
                        &document.path,
                        Some(line),
                        format!("`{}` was skipped, so it is unchecked", path::name(file)),
                    ));
                }
            }
        }
        let failures = workspace
            .skipped
            .iter()
            .chain(&workspace.walk.skipped)
            .filter(|skipped| skipped.is_failure);
        Self {
            uses_renma: workspace.uses_renma,
            assets: assets().count(),
            unowned: assets()
                .filter(|document| !is_owned(document))
                .map(|document| evidence(&document.path, None, "has no owner".into()))
                .collect(),
            unreadable: failures
                .map(|skipped| evidence(&skipped.path, None, skipped.reason.clone()))
                .collect(),
            uninspectable,
            skill_files: skill_documents().map(|document| show(&document.path)).collect(),
        }
    }
}

impl Check {
    fn new(id: &'static str, summary: &'static str) -> Self {
        Self { id, status: Status::Pass, penalty: 0, summary, evidence: Vec::new() }
    }

    fn fails(self, penalty: u32, evidence: Vec<Evidence>) -> Self {
        self.given(evidence, Status::Fail, penalty)
    }

    fn warns(self, penalty: u32, evidence: Vec<Evidence>) -> Self {
        self.given(evidence, Status::Warn, penalty)
    }

    fn given(self, evidence: Vec<Evidence>, status: Status, penalty: u32) -> Self {
        if evidence.is_empty() { self } else { Self { status, penalty, evidence, ..self } }
    }

    fn only_if(self, applies: bool) -> Self {
        let status = Status::NotApplicable;
        if applies { self } else { Self { status, ..Self::new(self.id, self.summary) } }
    }
}

pub fn assess(facts: Facts, findings: &[Reported]) -> Readiness {
    let evidence = |is_wanted: &dyn Fn(&Reported) -> bool| {
        Vec::from_iter(findings.iter().filter(|finding| is_wanted(finding)).map(|finding| {
            Evidence {
                path: finding.path.clone(),
                line: Some(finding.line),
                rule: Some(finding.rule.id),
                message: finding.message.clone(),
            }
        }))
    };
    let some = |topic: Topic, also: &dyn Fn(&Reported) -> bool| {
        evidence(&|finding| finding.rule.is_about(topic) && also(finding))
    };
    let all = |topic: Topic| some(topic, &|_| true);
    let is_error = |finding: &Reported| finding.severity == Severity::Error;
    let is_blocking = |finding: &Reported| finding.severity >= Severity::High;
    let is_command =
        |finding: &Reported| finding.details.get("kind").is_some_and(|kind| kind == "command");

    let missing = evidence(&|finding| {
        let is_missing = finding.rule.is_about(Topic::NamedFile)
            || (finding.rule.is_about(Topic::Link) && is_blocking(finding));
        is_missing && facts.skill_files.contains(&finding.path)
    });
    let commands = evidence(&|finding| {
        let topics = [Topic::NamedFile, Topic::HelperPlace];
        is_command(finding) && topics.iter().any(|&topic| finding.rule.is_about(topic))
    });
    let message = "no skill or context was found".into();
    let nothing = Evidence { path: ".".into(), line: None, rule: None, message };
    let unowned = facts.unowned.len();
    let penalty = (OWNERSHIP_PENALTY * unowned + facts.assets / 2) / facts.assets.max(1);

    let checks = vec![
        Check::new("diagnostics.errors", "no finding is an error, and every file can be read")
            .fails(40, [evidence(&is_error), all(Topic::Unread), facts.unreadable].concat()),
        Check::new("specification.agent_skills", "every skill is valid")
            .fails(0, some(Topic::Validity, &is_error)),
        Check::new("skills.selectable", "no description is cut short, and no name is taken twice")
            .fails(0, some(Topic::Routing, &is_blocking)),
        Check::new("security.blocking", "no security finding is high or worse")
            .fails(0, some(Topic::Security, &is_blocking)),
        Check::new(
            "graph.unresolved_edges",
            "every required dependency and manifest path resolves",
        )
        .fails(30, some(Topic::Edge, &is_blocking)),
        Check::new("workflow.context_closure", "every required context is there and active")
            .fails(0, some(Topic::Dependency, &is_blocking))
            .only_if(facts.uses_renma),
        Check::new("assets.minimum_inventory", "there is at least one skill or context")
            .fails(10, Vec::from_iter((facts.assets == 0).then_some(nothing))),
        Check::new("assets.scaffold_completeness", "no starter text is left")
            .fails(20, all(Topic::Scaffold)),
        Check::new(
            "skills.support_integrity",
            "every file that a skill names is there and can be read",
        )
        .fails(0, [missing, facts.uninspectable].concat()),
        Check::new("layout.helper_root", "helper scripts are in a skill or under tools/")
            .fails(15, some(Topic::HelperPlace, &|finding| !is_command(finding)))
            .only_if(facts.uses_renma),
        Check::new("paths.helper_commands", "every script that a command runs is in its place")
            .fails(15, commands),
        Check::new("context_lens.governance", "every lens is complete")
            .fails(0, all(Topic::Lens))
            .only_if(facts.uses_renma),
        Check::new("ownership.coverage", "every asset has an owner, where any has")
            .warns(penalty as u32, facts.unowned)
            .only_if(unowned < facts.assets),
        Check::new(
            "workflow.clarity",
            "every skill says when and how to use it, and how to check it",
        )
        .warns(10, all(Topic::Clarity)),
        Check::new("workflow.optional_context", "every optional context is there and active")
            .warns(5, some(Topic::Dependency, &|finding| !is_blocking(finding)))
            .only_if(facts.uses_renma),
        Check::new("workflow.required_inputs", "every skill names its inputs")
            .warns(5, all(Topic::Inputs)),
        Check::new("workflow.completion_criteria", "every skill says when it is done")
            .warns(10, all(Topic::Completion)),
        Check::new("layout.context_root", "declared contexts are under contexts/")
            .warns(5, all(Topic::ContextPlace))
            .only_if(facts.uses_renma),
        Check::new("assets.freshness", "no asset has expired or is due for review")
            .warns(0, all(Topic::Freshness))
            .only_if(facts.uses_renma),
        Check::new("workflow.skills_focused", "no skill holds knowledge that others could share")
            .warns(0, all(Topic::Focus)),
    ];
    let score = 100u32.saturating_sub(checks.iter().map(|check| check.penalty).sum());
    let level = match score {
        _ if checks.iter().any(|check| check.status == Status::Fail) => Level::NotReady,
        READY_SCORE.. => Level::Ready,
        NEEDS_ATTENTION_SCORE.. => Level::NeedsAttention,
        _ => Level::NotReady,
    };
    Readiness { score, level, checks }
}
