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

struct Assessment<'a> {
    findings: &'a [Reported],
    checks: Vec<Check>,
}

impl Assessment<'_> {
    fn evidence(&self, is_wanted: impl Fn(&Reported) -> bool) -> Vec<Evidence> {
        let evidence = |finding: &Reported| Evidence {
            path: finding.path.clone(),
            line: Some(finding.line),
            rule: Some(finding.rule.id),
            message: finding.message.clone(),
        };
        self.findings.iter().filter(|finding| is_wanted(finding)).map(evidence).collect()
    }

    fn matching(&self, topic: Topic, also: impl Fn(&Reported) -> bool) -> Vec<Evidence> {
        self.evidence(|finding| finding.rule.is_about(topic) && also(finding))
    }

    fn of(&self, topic: Topic) -> Vec<Evidence> {
        self.matching(topic, |_| true)
    }

    /// `evidence` is `None` where the check does not apply, and empty where it passes.
    fn add(
        &mut self,
        id: &'static str,
        effect: (Status, u32),
        summary: &'static str,
        evidence: Option<Vec<Evidence>>,
    ) {
        let (status, penalty) = match &evidence {
            None => (Status::NotApplicable, 0),
            Some(evidence) if evidence.is_empty() => (Status::Pass, 0),
            Some(_) => effect,
        };
        self.checks.push(Check {
            id,
            status,
            penalty,
            summary,
            evidence: evidence.unwrap_or_default(),
        });
    }
}

pub fn assess(facts: Facts, findings: &[Reported]) -> Readiness {
    use Status::{Fail, Warn};
    let mut all = Assessment { findings, checks: Vec::new() };
    let renma = |evidence: Vec<Evidence>| facts.uses_renma.then_some(evidence);
    let is_error = |finding: &Reported| finding.severity == Severity::Error;
    let is_blocking = |finding: &Reported| finding.severity >= Severity::High;
    let is_command =
        |finding: &Reported| finding.details.get("kind").is_some_and(|kind| kind == "command");

    let errors = [all.evidence(is_error), all.of(Topic::Unread), facts.unreadable].concat();
    all.add(
        "diagnostics.errors",
        (Fail, 40),
        "no finding is an error, and every file can be read",
        Some(errors),
    );
    let invalid = all.matching(Topic::Validity, is_error);
    all.add("specification.agent_skills", (Fail, 0), "every skill is valid", Some(invalid));
    let lost = all.matching(Topic::Routing, is_blocking);
    all.add(
        "skills.selectable",
        (Fail, 0),
        "no description is cut short, and no name is taken twice",
        Some(lost),
    );
    let insecure = all.matching(Topic::Security, is_blocking);
    all.add("security.blocking", (Fail, 0), "no security finding is high or worse", Some(insecure));
    let dangling = all.matching(Topic::Edge, is_blocking);
    all.add(
        "graph.unresolved_edges",
        (Fail, 30),
        "every required dependency and manifest path resolves",
        Some(dangling),
    );
    let unusable = all.matching(Topic::Dependency, is_blocking);
    all.add(
        "workflow.context_closure",
        (Fail, 0),
        "every required context is there and active",
        renma(unusable),
    );
    let nothing = Evidence {
        path: ".".into(),
        line: None,
        rule: None,
        message: "no skill or context was found".into(),
    };
    let empty = Vec::from_iter((facts.assets == 0).then_some(nothing));
    all.add(
        "assets.minimum_inventory",
        (Fail, 10),
        "there is at least one skill or context",
        Some(empty),
    );
    let residue = all.of(Topic::Scaffold);
    all.add("assets.scaffold_completeness", (Fail, 20), "no starter text is left", Some(residue));
    let missing = all.evidence(|finding| {
        let is_missing = finding.rule.is_about(Topic::NamedFile)
            || (finding.rule.is_about(Topic::Link) && is_blocking(finding));
        is_missing && facts.skill_files.contains(&finding.path)
    });
    let broken = [missing, facts.uninspectable].concat();
    all.add(
        "skills.support_integrity",
        (Fail, 0),
        "every file that a skill names is there and can be read",
        Some(broken),
    );
    let misplaced = all.matching(Topic::HelperPlace, |finding| !is_command(finding));
    all.add(
        "layout.helper_root",
        (Fail, 15),
        "helper scripts are in a skill or under tools/",
        renma(misplaced),
    );
    let commands = all.evidence(|finding| {
        is_command(finding)
            && (finding.rule.is_about(Topic::NamedFile)
                || finding.rule.is_about(Topic::HelperPlace))
    });
    all.add(
        "paths.helper_commands",
        (Fail, 15),
        "every script that a command runs is in its place",
        Some(commands),
    );
    let lenses = all.of(Topic::Lens);
    all.add("context_lens.governance", (Fail, 0), "every lens is complete", renma(lenses));

    let unowned = facts.unowned.len();
    let penalty = (OWNERSHIP_PENALTY * unowned + facts.assets / 2) / facts.assets.max(1);
    let ownership = (unowned < facts.assets).then_some(facts.unowned);
    all.add(
        "ownership.coverage",
        (Warn, penalty as u32),
        "every asset has an owner, where any has",
        ownership,
    );
    let unclear = all.of(Topic::Clarity);
    all.add(
        "workflow.clarity",
        (Warn, 10),
        "every skill says when and how to use it, and how to check it",
        Some(unclear),
    );
    let optional = all.matching(Topic::Dependency, |finding| !is_blocking(finding));
    all.add(
        "workflow.optional_context",
        (Warn, 5),
        "every optional context is there and active",
        renma(optional),
    );
    let inputs = all.of(Topic::Inputs);
    all.add("workflow.required_inputs", (Warn, 5), "every skill names its inputs", Some(inputs));
    let endless = all.of(Topic::Completion);
    all.add(
        "workflow.completion_criteria",
        (Warn, 10),
        "every skill says when it is done",
        Some(endless),
    );
    let strays = all.of(Topic::ContextPlace);
    all.add(
        "layout.context_root",
        (Warn, 5),
        "declared contexts are under contexts/",
        renma(strays),
    );
    let stale = all.of(Topic::Freshness);
    all.add(
        "assets.freshness",
        (Warn, 0),
        "no asset has expired or is due for review",
        renma(stale),
    );
    let mixed = all.of(Topic::Focus);
    all.add(
        "workflow.skills_focused",
        (Warn, 0),
        "no skill holds knowledge that others could share",
        Some(mixed),
    );

    let checks = all.checks;
    let score = 100u32.saturating_sub(checks.iter().map(|check| check.penalty).sum());
    let level = match score {
        _ if checks.iter().any(|check| check.status == Fail) => Level::NotReady,
        READY_SCORE.. => Level::Ready,
        NEEDS_ATTENTION_SCORE.. => Level::NeedsAttention,
        _ => Level::NotReady,
    };
    Readiness { score, level, checks }
}
