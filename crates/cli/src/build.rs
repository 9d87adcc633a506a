//! `gatewright run` and `gatewright plan export`.

use clap::Args;
use gatewright_drivers::{Driver, Run};
use gatewright_engine::config::Config;
use gatewright_engine::{Environment, Request, plans};
use gatewright_findings::Severity;
use gatewright_findings::reported::Reported;
use gatewright_plan::work::Work;
use gatewright_plan::{Inputs, Plan};
use gatewright_report::{self as report, View};
use gatewright_runner::checkout::Checkout;
use gatewright_runner::{Assignment, Commands, NAME, Shared, Task, Ticking, export};
use gatewright_source::{Error, path};
use gatewright_workflow::Status;
use serde_json::json;

use crate::arguments::DataFormat;
use crate::driver::DriverFlags;
use crate::plan::Named;
use crate::{Exit, console, workflow};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    plan: Named,
    /// How many tasks are worked on at once
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: u16,
    /// For one job of a shared run: its task
    #[arg(long, value_name = "ID", requires_all = ["remote", "run"])]
    task: Option<String>,
    /// The remote that holds the shared run's branch
    #[arg(long, value_name = "NAME", requires = "task")]
    remote: Option<String>,
    /// The shared run's name, which is the same for all its jobs
    #[arg(long, value_name = "NAME", requires = "task", value_parser = run_name)]
    run: Option<String>,
    /// Tick each merged task in the plan's own file, on the run's branch
    #[arg(long)]
    tick: bool,
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: DataFormat,
    #[command(flatten)]
    driver: DriverFlags,
}

fn run_name(name: &str) -> Result<String, &'static str> {
    let is_word = |part: &str| {
        !part.is_empty()
            && part != "lock"
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
    };
    name.split('.')
        .all(is_word)
        .then(|| name.to_owned())
        .ok_or("it names a branch, so use letters, digits, `-` and `_`")
}

pub fn run(environment: Environment<'_>, arguments: Arguments) -> Result<Exit, Error> {
    let Arguments { plan: named, jobs, task, remote, run, tick, format, driver } = arguments;
    let (root, driver) = (environment.project_root(), driver.resolve()?);
    driver.as_ref().map(Driver::check_builds).transpose()?;
    let Some(plan) = open_if_fit(environment, &named, Some(format))? else {
        return Ok(Exit::GateFailed);
    };
    let checkout = Checkout::read(&root)?;
    let mut assignment = assign(environment, &plan, &checkout, jobs.into())?;
    checkout.check_means(remote.is_some())?;
    if tick {
        if !checkout.holds(&assignment.plan) {
            return Err(Error::new(
                "--tick",
                format!("{} is not committed, so the run's branch lacks it", assignment.plan),
            )
            .hint("commit the plan first"));
        }
        assignment.ticking = Some(Ticking { format: plan.format, tag: plan.tag.clone() });
    }
    for submodule in
        checkout.empty_submodules()?.iter().filter(|_| assignment.commands.setup.is_none())
    {
        console::note(&format!(
            "warning: the submodule {submodule} is not checked out, so it is empty in the run too; `git submodule update --init --recursive` mends that"
        ));
    }
    let merged = assignment.close_merged(&checkout);
    if !merged.is_empty() {
        console::note(&format!(
            "HEAD holds these tasks from an earlier run, so they are skipped: {}",
            merged.join(", ")
        ));
    }
    if let (Some(id), Some(remote), Some(name)) = (task, remote, run) {
        // Exported jobs give the slug, since an id is the plan's own text.
        let tasks = || assignment.tasks.iter().map(|task| &task.work);
        let task = tasks()
            .position(|work| work.slug == id)
            .or_else(|| tasks().position(|work| work.id == id));
        let task = task.ok_or_else(|| {
            Error::new(&assignment.plan, format!("has no task `{id}`"))
                .hint("`gatewright plan show` lists the tasks")
        })?;
        assignment.shared = Some(Shared { remote, name, task });
    }
    let runs = workflow::runs(environment);
    let is_the_same = |run: &Run| run.inputs().is_some_and(|own| assignment.is_same_as(&own));
    let earlier = runs.of(NAME).find(is_the_same);
    let run = match earlier
        .filter(|run| run.state().is_ok_and(|state| state.status == Status::Waiting))
    {
        Some(run) => {
            console::note(&format!("Resuming {}, which has the same plan and start.", run.id));
            run
        }
        None => runs.start_after(NAME, json!(assignment), checkout.last_run)?,
    };
    workflow::proceed(environment, run, driver, format)
}

/// Shows what is wrong with the plan, if anything is. With no `format`, standard output is left alone.
fn open_if_fit(
    environment: Environment<'_>,
    named: &Named,
    format: Option<DataFormat>,
) -> Result<Option<Plan>, Error> {
    let request = Request {
        paths: vec![named.plan.clone()],
        plan_inputs: Some(Inputs::default()),
        ..Request::default()
    };
    let mut checked = gatewright_engine::check(environment, &request)?.report;
    let opened = plans::open(environment, &named.plan, named.tag.as_deref(), &Inputs::default());
    let files_are_guessed = opened.as_ref().is_ok_and(|plan| !plan.format.lists_files());
    let tag = opened.as_ref().ok().and_then(|plan| plan.tag.as_deref());
    checked.findings.retain(|finding| {
        finding.details.get("tag").and_then(|tag| tag.as_str()).is_none_or(|own| Some(own) == tag)
    });
    let line = |finding: &Reported| {
        format!("{}:{}: {}: {}", finding.path, finding.line, finding.rule, finding.message)
    };
    let is_fatal = |finding: &Reported| {
        finding.severity == Severity::Error
            || (finding.rule == "PLAN-FILE-CONFLICT"
                && !files_are_guessed
                && finding.severity >= Severity::High)
    };
    if !checked.findings.iter().any(is_fatal) {
        for finding in
            checked.findings.iter().filter(|finding| finding.severity == Severity::High).take(10)
        {
            console::note(&format!("warning: {}", line(finding)));
        }
        let plan = opened?;
        // A config can hide a cycle from the report, but cannot make it run.
        if let Err((line, cause)) = plan.schedule() {
            return Err(Error::new(format!("{}:{line}", named.plan), cause));
        }
        named.note_tag(&plan);
        return Ok(Some(plan));
    }
    checked.findings.retain(is_fatal);
    match format {
        None => checked.findings.iter().for_each(|finding| console::note(&line(finding))),
        Some(DataFormat::Text) => console::print(&report::text::render(&View {
            report: &checked,
            min_severity: Severity::Low,
            unfolded: false,
        }))?,
        Some(DataFormat::Json) => console::print_json(&json!({
            "schema": gatewright_engine::SCHEMA, "run": "", "status": "stopped", "outcome": "refused", "requests": [], "tasks": [], "findings": checked.findings,
        }))?,
    }
    console::error(
        &Error::new(&named.plan, "this plan is not fit to run").hint(
            "mend these findings; `gatewright plan check --fix` orders tasks that share a file",
        ),
    );
    Ok(None)
}

fn assign(
    environment: Environment<'_>,
    plan: &Plan,
    checkout: &Checkout,
    jobs: usize,
) -> Result<Assignment, Error> {
    let (root, config) =
        (environment.project_root(), Config::for_plan(environment, &plan.source.path)?);
    let briefer = plans::Briefer::new(environment, plan);
    let task = |mut work: Work| {
        work.model = config.models.resolve(&work.model).to_owned();
        let brief =
            briefer.brief(&work.id, |file| path::relative(file, &root)).filter(|_| !work.is_closed);
        let touched: Vec<&String> =
            checkout.uncommitted.iter().filter(|file| !work.is_closed && work.owns(file)).collect();
        for file in touched.iter().take(5) {
            console::note(&format!(
                "warning: task {} touches {file}, whose uncommitted changes are not in the run",
                work.id
            ));
        }
        let text = brief.as_ref().map(report::brief::markdown).unwrap_or_default();
        let named = checkout
            .uncommitted
            .iter()
            .filter(|file| touched.contains(file) || work.description.contains(file.as_str()))
            .cloned();
        let unresolved = brief
            .iter()
            .flat_map(|brief| &brief.unresolved)
            .filter_map(|cited| cited.split(" / ").find(|part| part.contains('.')));
        let documents = brief.iter().flat_map(|brief| &brief.documents);
        let unquoted = (documents.filter(|document| document.rest_from_line.is_some()))
            .map(|document| document.path.clone())
            .filter(|file| checkout.uncommitted.contains(file));
        let unavailable = named.chain(unquoted).chain(unresolved.map(str::to_owned)).collect();
        Task { work, brief: text, unavailable }
    };
    let tasks = plan.work().into_iter().map(task).collect();
    let (own, folder) =
        (config.commands, path::below(&config.folder, &root).unwrap_or("").to_owned());
    Ok(Assignment {
        plan: path::relative(&plan.source.path, &root),
        start: checkout.head.clone(),
        tasks,
        format: Some(plan.format),
        contract: plan.contract_alone(),
        commands: Commands {
            setup: own.setup,
            test: own.test,
            lint: own.lint,
            timeout_seconds: own.timeout.map_or(1800, u64::from),
        },
        planning_model: config.models.planning,
        jobs,
        shared: None,
        included: checkout.included(&folder)?,
        folder,
        ticking: None,
    })
}

pub fn export(environment: Environment<'_>, named: &Named) -> Result<Exit, Error> {
    let Some(plan) = open_if_fit(environment, named, None)? else {
        return Ok(Exit::GateFailed);
    };
    let (root, folder) =
        (environment.project_root(), gatewright_engine::config::folder(environment));
    let repository = export::Repository {
        folder: path::below(&folder, &root).unwrap_or("").to_owned(),
        has_lfs: export::has_lfs(&root).unwrap_or_else(|error| {
            console::note(&format!("warning: the jobs fetch no Git LFS files, since {error}"));
            false
        }),
        has_submodules: export::has_submodules(&root),
    };
    let (file, tasks) = (path::relative(&plan.source.path, &folder), plan.work());
    let workflow =
        export::github_actions(&repository, &file, plan.tag.as_deref(), &tasks, plan.format);
    console::print_exactly(
        &workflow.map_err(|cause| Error::new(&file, format!("cannot be exported: {cause}")))?,
    )?;
    for task in tasks
        .iter()
        .filter(|task| !task.is_closed && (task.is_escalation || !task.manual_criteria.is_empty()))
    {
        console::note(&format!(
            "note: task {} needs a person, so its job will stop; run that job's command yourself, then rerun the workflow's failed jobs",
            task.id
        ));
    }
    for task in tasks.iter().filter(|task| !task.is_closed && export::may_change_a_workflow(task)) {
        console::note(&format!(
            "warning: task {} may change a file under .github/workflows/, which a job's token cannot push; if its job fails, run that job's command yourself, then rerun the workflow's failed jobs",
            task.id
        ));
    }
    Ok(Exit::Passed)
}
