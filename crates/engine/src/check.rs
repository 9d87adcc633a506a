//! Runs the gates on each project and gathers one report.

use gatewright_findings::reported::Reported;
use gatewright_findings::selection::{self, Selection};
use gatewright_findings::{Safety, merge_causes};
use gatewright_plan::{Inputs, Plans, has_no_override};
use gatewright_preflight::Preflights;
use gatewright_profile::Profiles;
use gatewright_skills::readiness::{self as scoring, Facts, Readiness};
use gatewright_skills::{Settings, Workspace};
use gatewright_source::tree::Tree;
use gatewright_source::walk::{Skipped, Walk};
use gatewright_source::{Error, path};
use schemars::JsonSchema;
use serde::Serialize;

use crate::config::FailOn;
use crate::fix::{self, Rewrite};
use crate::locate::Locator;
use crate::mask::Masks;
use crate::project::{self, Project};
use crate::{Environment, RULES, SCHEMA, plans, preflights, suppress, verify};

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

pub struct Outcome {
    pub report: Report,
    /// The strictest setting among the configs that applied.
    pub fail_on: FailOn,
    pub(crate) rewrites: Vec<Rewrite>,
}

pub fn check(environment: Environment<'_>, request: &Request) -> Result<Outcome, Error> {
    run(environment, request, &mut |_| {})
}

pub fn readiness(
    environment: Environment<'_>,
    folder: &str,
) -> Result<(Readiness, Outcome), Error> {
    environment.real(folder).map_err(|error| Error::io(folder, &error))?;
    let request =
        Request { paths: vec![folder.to_owned()], skills_only: true, ..Request::default() };
    let mut facts = Facts::default();
    let outcome = run(environment, &request, &mut |workspace| {
        facts = Facts::gather(workspace, |file| environment.show(file))
    })?;
    Ok((scoring::assess(facts, &outcome.report.findings), outcome))
}

type Inspector<'a> = dyn FnMut(&Workspace<'_>) + Send + 'a;

fn run(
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
        project.with_threads(|| run.check_project(project, inspect));
    }
    let Report { findings, skipped, .. } = &mut run.outcome.report;
    findings.sort_by(|a, b| {
        (&a.path, a.line, a.column, a.rule).cmp(&(&b.path, b.line, b.column, b.rule))
    });
    // Projects overlap when one named folder holds another that has its own config.
    findings.dedup_by(|a, b| a.path == b.path && a.fingerprint == b.fingerprint);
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
    fn skip(&mut self, skipped: &[Skipped]) {
        self.outcome.report.skipped.extend(skipped.iter().map(|skipped| SkippedPath {
            path: self.environment.show(&skipped.path),
            reason: skipped.reason.clone(),
            failed: skipped.is_failure,
        }));
    }

    fn check_project(&mut self, project: &Project, inspect: &mut Inspector<'_>) {
        let (request, config) = (self.request, &project.config);
        let tree = Tree::new(self.environment.files, project.root.clone());
        let enclosing =
            if self.plan_inputs.is_some() { Vec::new() } else { project.enclosing_skills(&tree) };
        let walk = project.walk(&tree, &enclosing, request.follow_links);
        let settings = Settings {
            strict: request.strict || config.strict,
            max_file_size_bytes: config.max_file_size_bytes,
            quality: config.quality.clone(),
            security: config.security.clone(),
            metadata: config.metadata.clone(),
            has_renma_config: config.has_renma_config,
            today: self.environment.today,
        };
        let no_files = Walk::default();
        let (plans, skill_files) = match &self.plan_inputs {
            Some(inputs) => (plans::load_named(project, &tree, &walk, inputs), &no_files),
            None if request.skills_only => (Plans::load(&tree, &no_files, None, None), &walk),
            None => (Plans::load(&tree, &walk, None, None), &walk),
        };
        let (preflights, profiles) = if self.plan_inputs.is_some() || request.skills_only {
            (Preflights::default(), Profiles::default())
        } else {
            let named: Vec<_> = project.named().collect();
            (preflights::load(project, &tree, &walk), Profiles::load(&tree, &walk, &named))
        };
        let workspace = Workspace::load(&tree, skill_files, &settings);
        inspect(&workspace);
        self.skip(&walk.skipped);
        self.skip(&workspace.skipped);
        self.skip(&plans.skipped);
        self.skip(&preflights.skipped);
        self.skip(&profiles.skipped);

        let of_plans = match request.verify {
            Some(options) => verify::run(
                self.environment,
                &plans,
                config,
                options,
                self.outcome.report.verification.get_or_insert_default(),
            ),
            None => gatewright_plan::check(&plans),
        };
        let found = gatewright_skills::check(&workspace)
            .merged(of_plans)
            .merged(preflights.check())
            .merged(profiles.check());
        let text_of = |file: &str| {
            workspace
                .document(file)
                .map(|document| &document.text)
                .or_else(|| plans.text(file))
                .or_else(|| preflights.text(file))
                .or_else(|| profiles.text(file))
        };
        let masks = Masks::new(&found.secrets, text_of);
        let mut comments = workspace.suppressions();
        comments.extend(plans.suppressions());
        comments.extend(profiles.suppressions());
        let (firm, findings): (Vec<_>, Vec<_>) =
            found.list.into_iter().partition(|finding| has_no_override(finding.rule.id));
        let (mut findings, suppressed) =
            suppress::apply(findings, comments, config, self.environment.today);
        let select = if request.selection.select.is_empty() {
            &config.select
        } else {
            &request.selection.select
        };
        // A rule that is asked for on the command line is wanted, whatever the config ignores.
        let ignored =
            config.ignore.iter().filter(|ignored| !request.selection.select.contains(ignored));
        let selection = Selection {
            select: select.clone(),
            ignore: ignored.chain(&request.selection.ignore).cloned().collect(),
        };
        findings.retain(|finding| {
            let file = &finding.place.path;
            selection.includes(finding.rule.id)
                && (!enclosing.iter().any(|skill| path::is_within(file, skill))
                    || project.is_named(file))
        });

        findings.extend(firm);

        if let Some(safety) = request.fixes {
            self.outcome.rewrites.extend(fix::rewrites(
                &findings,
                safety,
                &project.root,
                text_of,
                &masks,
            ));
        }
        let locator = Locator {
            environment: self.environment,
            root: &project.root,
            text_of: &text_of,
            masks: &masks,
        };
        let report = &mut self.outcome.report;
        report.findings.extend(locator.locate(merge_causes(findings)));
        report.suppressed += suppressed;
        report.inventory.skills += workspace.skill_count();
        report.inventory.plans += plans.count;
        report.inventory.preflights += preflights.count;
        report.inventory.profiles += profiles.count;
        report.inventory.files += workspace.documents().count()
            + plans.file_count()
            + preflights.file_count()
            + profiles.file_count();
    }
}
