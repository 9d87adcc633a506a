//! Runs the gates on each project and gathers one report.

use gatewright_findings::mask::Masks;
use gatewright_findings::reported::Reported;
use gatewright_findings::selection::{self, Selection};
use gatewright_findings::{Findings, Safety, merge_causes};
use gatewright_plan::{Inputs, has_no_override};
use gatewright_skills::Workspace;
use gatewright_skills::readiness::{self as scoring, Facts, Readiness};
use gatewright_source::revision::Revision;
use gatewright_source::walk::Skipped;
use gatewright_source::{Error, path};
use schemars::JsonSchema;
use serde::Serialize;

use crate::config::{Config, FailOn};
use crate::contents::{Contents, Survey};
use crate::fix::{self, Rewrite};
use crate::locate::Locator;
use crate::project::{self, Project};
use crate::since::{self, Comparison, Policies};
use crate::{Environment, RULES, SCHEMA, plans, suppress, verify};

#[derive(Debug, Clone, Default)]
pub struct Request {
    /// As the user typed them.
    pub paths: Vec<String>,
    /// `select` replaces the config's list, and `ignore` adds to it.
    pub selection: Selection,
    pub strict: bool,
    pub follow_links: bool,
    /// Check plans alone, against these files.
    pub plan_inputs: Option<Inputs>,
    /// Verify those plans against the code, and do not check them.
    pub verify: Option<verify::Options>,
    /// Leave out plans, preflights and profiles.
    pub skills_only: bool,
    /// Work out the rewrites for fixes up to this risk.
    pub fixes: Option<Safety>,
    /// Report only what has changed since this git revision.
    pub since: Option<String>,
    /// Read the skills around the named ones too, and report only on the named.
    pub with_surroundings: bool,
    pub with_budgets: bool,
}

impl Request {
    pub(crate) fn reads_whole_project(&self) -> bool {
        self.with_surroundings || self.since.is_some()
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Report {
    pub schema: u32,
    pub inventory: Inventory,
    pub skipped: Vec<SkippedPath>,
    pub findings: Vec<Reported>,
    /// How many findings comments and the config silenced.
    pub suppressed: usize,
    /// How many findings the baseline holds.
    pub baselined: usize,
    /// How many fixes were applied.
    pub fixed: usize,
    /// Only if the request asks for them.
    #[serde(skip)]
    pub budgets: Vec<Budget>,
    /// Only under `--since`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<since::Summary>,
    /// Only from `verify`.
    #[serde(flatten)]
    pub verification: Option<verify::Summary>,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            schema: SCHEMA,
            inventory: Inventory::default(),
            skipped: Vec::new(),
            findings: Vec::new(),
            suppressed: 0,
            baselined: 0,
            fixed: 0,
            budgets: Vec::new(),
            since: None,
            verification: None,
        }
    }
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Inventory {
    pub skills: usize,
    pub plans: usize,
    pub preflights: usize,
    pub profiles: usize,
    /// Every file that was read, support files, agents, commands and manifests too.
    pub files: usize,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct SkippedPath {
    pub path: String,
    pub reason: String,
    /// It should have been read and could not be, so the exit code is 2.
    pub failed: bool,
}

/// A file's estimated tokens, and its thresholds.
#[derive(Debug)]
pub struct Budget {
    pub path: String,
    pub tokens: usize,
    pub warning: usize,
    pub high: usize,
}

pub struct Outcome {
    pub report: Report,
    /// The strictest setting among the configs that applied.
    pub fail_on: FailOn,
    pub(crate) rewrites: Vec<Rewrite>,
}

pub fn check(environment: Environment<'_>, request: &Request) -> Result<Outcome, Error> {
    run(environment, request, &mut |_, _| {})
}

pub fn readiness(
    environment: Environment<'_>,
    folder: &str,
) -> Result<(Readiness, Outcome), Error> {
    environment.real(folder).map_err(|error| Error::io(folder, &error))?;
    let request = Request {
        paths: vec![folder.to_owned()],
        skills_only: true,
        with_budgets: true,
        ..Request::default()
    };
    let mut facts = Facts::default();
    let outcome = run(environment, &request, &mut |workspace, _| {
        facts = Facts::gather(workspace, |file| environment.show(file))
    })?;
    Ok((scoring::assess(facts, &outcome.report.findings), outcome))
}

type Inspector<'a> = dyn FnMut(&Workspace<'_>, &Findings) + Send + 'a;

pub(crate) fn run(
    environment: Environment<'_>,
    request: &Request,
    inspect: &mut Inspector<'_>,
) -> Result<Outcome, Error> {
    for (flag, selectors) in
        [("--select", &request.selection.select), ("--ignore", &request.selection.ignore)]
    {
        for selector in selectors {
            selection::validate(selector, &RULES)
                .map_err(|cause| Error::new(flag, cause).hint("`gatewright rules` lists them"))?;
        }
    }
    let plan_inputs = request
        .plan_inputs
        .as_ref()
        .map(|inputs| plans::resolve_inputs(environment, inputs))
        .transpose()?;
    let (projects, unreachable) = project::resolve(environment, &request.paths)?;
    let report = Report::default();
    let fail_on =
        projects.iter().map(|project| project.config.fail_on).min().unwrap_or(FailOn::High);
    let mut run = Run {
        environment,
        request,
        plan_inputs,
        outcome: Outcome { report, fail_on, rewrites: Vec::new() },
    };
    run.skip(&unreachable);
    for project in &projects {
        project.with_threads(|| run.check_project(project, inspect))?;
    }
    let Report { findings, skipped, .. } = &mut run.outcome.report;
    findings.sort_by(|a, b| {
        (&a.path, a.line, a.column, a.rule).cmp(&(&b.path, b.line, b.column, b.rule))
    });
    // Projects overlap when one named folder holds another that has its own config.
    if projects.len() > 1 {
        let mut seen = rustc_hash::FxHashSet::default();
        findings.retain(|finding| seen.insert((finding.path.clone(), finding.fingerprint.clone())));
    }
    skipped.sort();
    skipped.dedup();
    Ok(run.outcome)
}

struct Run<'a> {
    environment: Environment<'a>,
    request: &'a Request,
    plan_inputs: Option<Inputs>,
    outcome: Outcome,
}

impl Run<'_> {
    fn skip<'s>(&mut self, skipped: impl IntoIterator<Item = &'s Skipped>) {
        self.outcome.report.skipped.extend(skipped.into_iter().map(|skipped| SkippedPath {
            path: self.environment.show(&skipped.path),
            reason: skipped.reason.clone(),
            failed: skipped.is_failure,
        }));
    }

    fn check_project(
        &mut self,
        project: &Project,
        inspect: &mut Inspector<'_>,
    ) -> Result<(), Error> {
        let (environment, request) = (self.environment, self.request);
        std::thread::scope(|scope| {
            // Git lists the revision while the present files are read.
            let opening = request.since.as_ref().map(|revision| {
                scope.spawn(|| Revision::open(environment.files, &project.root, revision))
            });
            let survey = Survey::new(environment, project, request);
            let contents = survey.read(self.plan_inputs.as_ref());
            let found = self.find(project, &contents);
            inspect(&contents.workspace, &found);
            let is_wanted = |file: &str| match request.reads_whole_project() {
                true => project.is_named(file),
                false => {
                    !survey.enclosing.iter().any(|skill| path::is_within(file, skill))
                        || project.is_named(file)
                }
            };
            self.count(&contents, |file| !request.reads_whole_project() || project.is_named(file));
            let Some(opening) = opening else {
                self.publish(project, &contents, found, is_wanted, None);
                return Ok(());
            };
            let revision =
                opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            let earlier = Environment { files: &revision, ..environment };
            let earlier_survey = Survey::new(earlier, project, request);
            let before = earlier_survey.read(None);
            let comparison = Comparison::new(environment, project, &before, &contents);
            let policies = Policies::read(earlier, environment, project);
            revision.was_complete().map_err(|error| environment.show_error(error))?;
            self.publish(project, &contents, found, is_wanted, Some((&comparison, &policies)));
            if !revision.is_behind_head {
                self.outcome.report.since.get_or_insert_default().notes.push(
                    "That revision has commits that HEAD lacks, and what they added counts as lost; `git merge-base` gives the start of the branch.".into(),
                );
            }
            Ok(())
        })
    }

    fn find(&mut self, project: &Project, contents: &Contents<'_>) -> Findings {
        let of_plans = match self.request.verify {
            Some(options) => verify::run(
                self.environment,
                &contents.plans,
                project,
                options,
                self.outcome.report.verification.get_or_insert_default(),
            ),
            None => gatewright_plan::check(&contents.plans),
        };
        contents.check_all_but_plans().merged(of_plans)
    }

    fn count(&mut self, contents: &Contents<'_>, is_counted: impl Fn(&str) -> bool) {
        let Contents { workspace, plans, preflights, profiles, .. } = contents;
        self.skip(contents.skipped().filter(|skipped| is_counted(&skipped.path)));
        for document in workspace
            .documents()
            .filter(|document| self.request.with_budgets && is_counted(&document.path))
        {
            let path = self.environment.show(&document.path);
            let budget = document
                .budget(&workspace.settings.quality)
                .map(|(tokens, warning, high)| Budget { path, tokens, warning, high });
            self.outcome.report.budgets.extend(budget);
        }
        let inventory = &mut self.outcome.report.inventory;
        inventory.skills +=
            workspace.skills.iter().filter(|skill| is_counted(&skill.entry().path)).count();
        inventory.plans += plans.count;
        inventory.preflights += preflights.count;
        inventory.profiles += profiles.count;
        inventory.files +=
            workspace.documents().filter(|document| is_counted(&document.path)).count()
                + plans.file_count()
                + preflights.file_count()
                + profiles.file_count();
    }

    fn selection(&self, config: &Config) -> Selection {
        let asked = &self.request.selection;
        // A rule that is asked for on the command line is wanted, whatever the config ignores.
        let ignored = config.ignore.iter().filter(|ignored| !asked.select.contains(ignored));
        Selection {
            select: if asked.select.is_empty() { &config.select } else { &asked.select }.clone(),
            ignore: ignored.chain(&asked.ignore).cloned().collect(),
        }
    }

    /// Adds to the report the findings that are wanted, not silenced and, after a change, new.
    fn publish(
        &mut self,
        project: &Project,
        contents: &Contents<'_>,
        mut found: Findings,
        is_wanted: impl Fn(&str) -> bool,
        change: Option<(&Comparison<'_>, &Policies<'_>)>,
    ) {
        let (environment, config) = (self.environment, &project.config);
        let comparison = change.map(|(comparison, _)| comparison);
        let text_of = |file: &str| {
            contents.text(file).or_else(|| {
                change.and_then(|(comparison, policies)| {
                    comparison.text(file).or(policies.text(file))
                })
            })
        };
        if let Some(comparison) = comparison {
            comparison.add_to(&mut found);
            found.secrets.extend(comparison.secrets.iter().cloned());
        }
        let masks = Masks::new(&found.secrets, text_of);
        let (firm, findings): (Vec<_>, Vec<_>) =
            found.list.into_iter().partition(|finding| has_no_override(finding.rule.id));
        let (mut findings, suppressed) =
            suppress::apply(findings, contents.suppressions(), config, environment.today);
        findings.retain(|finding| {
            is_wanted(&finding.place.path)
                || comparison.is_some_and(|comparison| comparison.concerns_named(finding))
        });
        let known = comparison.map_or(0, |comparison| comparison.keep_new(&mut findings));
        let selection = self.selection(config);
        findings.retain(|finding| selection.includes(finding.rule.id));
        findings.extend(firm);
        if let Some((comparison, policies)) = change {
            let weakened = policies.check(comparison.earlier_skills(), &contents.workspace).list;
            let weakened: Vec<_> = weakened
                .into_iter()
                .filter(|finding| self.request.selection.includes(finding.rule.id))
                .collect();
            self.outcome.fail_on =
                self.outcome.fail_on.min(policies.earlier_fail_on().unwrap_or(FailOn::Never));
            findings.extend(weakened);
            let summary = self.outcome.report.since.get_or_insert_default();
            summary.revision = self.request.since.clone().unwrap_or_default();
            summary.earlier_findings += known;
            summary.renamed.extend(comparison.renames(environment));
            summary.notes.extend(policies.note());
        }
        if let Some(safety) = self.request.fixes {
            self.outcome.rewrites.extend(fix::rewrites(
                &findings,
                safety,
                &project.root,
                text_of,
                &masks,
            ));
        }
        let locator =
            Locator { environment, root: &project.root, text_of: &text_of, masks: &masks };
        self.outcome.report.findings.extend(locator.locate(merge_causes(findings)));
        self.outcome.report.suppressed += suppressed;
    }
}
