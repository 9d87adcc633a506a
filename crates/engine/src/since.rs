//! `check --since`: what a change did, and which findings it brought.

mod novelty;
mod policy;

use gatewright_findings::mask::Mask;
use gatewright_findings::{Finding, Findings};
use gatewright_refine::change::{Change, Guard};
use gatewright_source::{Text, path};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::policy::Policies;
use crate::contents::Contents;
use crate::project::Project;
use crate::{Environment, suppress};

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Summary {
    pub revision: String,
    /// How many findings were there before, and are left out.
    pub earlier_findings: usize,
    pub renamed: Vec<Renamed>,
    /// What a reviewer may like to know, such as a policy made stricter.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Renamed {
    pub from: String,
    pub to: String,
}

pub(crate) struct Comparison<'a> {
    before: &'a Contents<'a>,
    after: &'a Contents<'a>,
    project: &'a Project,
    change: Change<'a>,
    earlier: Vec<Finding>,
    /// Those of the earlier version, which a deleted file's excerpt may show.
    pub secrets: Vec<gatewright_findings::Place>,
}

impl<'a> Comparison<'a> {
    /// Both versions are judged by the present config, so that only a change to the files is news.
    pub fn new(
        environment: Environment<'_>,
        project: &'a Project,
        before: &'a Contents<'a>,
        after: &'a Contents<'a>,
    ) -> Self {
        let config = &project.config;
        let (found, mut change) = rayon::join(
            || before.check_all_but_plans().merged(gatewright_plan::check(&before.plans)),
            || {
                Change::between(
                    &before.workspace,
                    &after.workspace,
                    &config.refine,
                    Guard::Instructions,
                )
            },
        );
        let mut mask = Mask::default();
        for secret in &found.secrets {
            mask.add(before.text(&secret.path).map_or("", |text| secret.span.of(text.as_str())));
        }
        change.hide(&mask);
        let (earlier, _) =
            suppress::apply(found.list, before.suppressions(), config, environment.today);
        let secrets =
            found.secrets.into_iter().filter(|secret| after.text(&secret.path).is_none()).collect();
        Self { before, after, project, change, earlier, secrets }
    }

    pub fn earlier_skills(&self) -> &gatewright_skills::Workspace<'a> {
        &self.before.workspace
    }

    /// The text of a file that `after` does not hold.
    pub fn text(&self, file: &str) -> Option<&Text> {
        self.change.other_page(file).map(|page| &page.text).or_else(|| self.before.text(file))
    }

    /// Adds the change's own findings, in place of those that only name its effect.
    pub fn add_to(&self, found: &mut Findings) {
        let broken: FxHashSet<_> = self
            .change
            .broken
            .iter()
            .map(|broken| (&broken.place.path, broken.place.span.end()))
            .collect();
        found.list.retain(|finding| {
            !finding.rule.id.starts_with("REF-")
                || !broken.contains(&(&finding.place.path, finding.place.span.end()))
        });
        let stranded: FxHashSet<_> = self
            .change
            .losses
            .iter()
            .filter(|loss| loss.is_stranded)
            .map(|loss| &loss.place.path)
            .collect();
        found.list.retain(|finding| {
            finding.rule.id != "SUPPORT-UNREACHABLE"
                || !finding.related.is_empty()
                || !stranded.contains(&finding.place.path)
        });
        found.list.extend(self.change.findings(&self.project.config.refine).list);
    }

    /// Leaves the findings that are new, and says how many were not.
    pub fn keep_new(&self, findings: &mut Vec<Finding>) -> usize {
        let known = novelty::take_known(
            findings,
            self.after,
            &self.earlier,
            self.before,
            &self.change.lineage,
        );
        findings.iter_mut().for_each(|finding| self.change.claim(finding));
        known
    }

    /// Whether a finding elsewhere is about a change to the named paths.
    pub fn concerns_named(&self, finding: &Finding) -> bool {
        let target = finding.details.get("target").and_then(|target| target.as_str());
        let target = target
            .filter(|_| finding.rule.id.starts_with("CHANGE-"))
            .map(|target| path::join(&self.project.root, target));
        let skill =
            self.before.workspace.skill_holding(target.as_deref().unwrap_or(&finding.place.path));
        let files = target.as_deref().into_iter().chain(skill.map(|skill| skill.folder.as_str()));
        files.into_iter().any(|file| self.project.is_named(self.change.lineage.now(file)))
    }

    pub fn renames(&self, environment: Environment<'_>) -> impl Iterator<Item = Renamed> {
        let renames = self.change.lineage.renames().filter(|(_, to)| self.project.is_named(to));
        renames.map(move |(from, to)| Renamed {
            from: environment.show(from),
            to: environment.show(to),
        })
    }
}
