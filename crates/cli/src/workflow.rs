//! `next`, `submit`, `decide` and `status`, which drive any workflow.

use clap::Subcommand;
use gatewright_drivers::{Definition, Driver, Reception, Run, Runs, Stop};
use gatewright_engine::Environment;
use gatewright_report::run::{self as report, Detail};
use gatewright_source::{Error, path};
use gatewright_workflow::{Addressee, Candidate, Channel, Decision, RUNS_FOLDER, State, Status};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::arguments::{DataFormat, RunFormat};
use crate::board::Board;
use crate::driver::DriverFlags;
use crate::reports::Versioned;
use crate::{Exit, console, input, terminal};

#[derive(Subcommand)]
pub enum Command {
    /// Resume a run, and show what it waits for
    Next {
        /// The run's id, as `status` lists it
        run: String,
        /// The output format
        #[arg(long, value_enum, default_value_t)]
        format: DataFormat,
        #[command(flatten)]
        driver: DriverFlags,
    },
    /// Give an agent's answer to a run's open request
    Submit {
        /// The run's id
        run: String,
        /// The answer as JSON, or `-` for standard input
        file: String,
        /// The request that it answers; needed when several are open
        #[arg(long, value_name = "ID")]
        request: Option<String>,
        /// The output format
        #[arg(long, value_enum, default_value_t)]
        format: DataFormat,
    },
    /// Record the person's reply to one of a run's questions
    Decide {
        /// The run's id
        run: String,
        /// The question's id
        id: String,
        /// One of the question's choices
        choice: String,
        /// The person's own words
        #[arg(
            long,
            value_name = "TEXT",
            allow_hyphen_values = true,
            default_value = "",
            hide_default_value = true
        )]
        detail: String,
        /// The output format
        #[arg(long, value_enum, default_value_t)]
        format: DataFormat,
        #[command(flatten)]
        driver: DriverFlags,
    },
    /// Show one run, or list them all, and change nothing
    Status {
        /// The run's id
        run: Option<String>,
        /// The output format; html is for a refinement that has ended
        #[arg(long, value_enum, default_value_t)]
        format: RunFormat,
    },
}

#[derive(Serialize, JsonSchema)]
pub struct RunList {
    runs: Vec<State>,
}

fn registry(name: &str) -> Option<Definition> {
    Some(match name {
        gatewright_preflight::workflow::NAME => {
            Definition::asking(gatewright_preflight::workflow::run)
        }
        gatewright_plan::architect::NAME => Definition::asking(gatewright_plan::architect::run),
        gatewright_profile::workflow::NAME => Definition::asking(gatewright_profile::workflow::run),
        gatewright_refine::workflow::NAME => Definition::asking(gatewright_engine::refinement::run),
        gatewright_runner::NAME => gatewright_runner::DEFINITION,
        _ => return None,
    })
}

pub fn runs(environment: Environment<'_>) -> Runs {
    runs_in(environment.project_root())
}

pub fn runs_in(root: String) -> Runs {
    // A task's worktree is a project too, and its agent may well call `submit` from there.
    let outer = root
        .rsplit_once("/worktrees/")
        .and_then(|(run, _)| path::parent(run).strip_suffix(RUNS_FOLDER));
    Runs::new(outer.map_or(root.clone(), |outer| outer.trim_end_matches('/').into()), registry)
}

/// Paths inside a run are absolute, and errors show them from the working folder.
pub fn run(environment: Environment<'_>, command: Command) -> Result<Exit, Error> {
    dispatch(environment, command).map_err(|error| environment.show_error(error))
}

fn dispatch(environment: Environment<'_>, command: Command) -> Result<Exit, Error> {
    let runs = runs(environment);
    match command {
        Command::Next { run, format, driver } => {
            proceed(environment, runs.open(&run)?, driver.resolve()?, format)
        }
        Command::Submit { run, file, request, format } => {
            let mut run = runs.open(&run)?;
            let answer = input::filled(&file, "the answer")?;
            let known: Vec<String> =
                run.state()?.requests.into_iter().map(|request| request.id).collect();
            let reception = run.submit(request.as_deref(), &answer, Candidate::SUBMITTED)?;
            let state = run.advance()?;
            acknowledge(&reception, &state);
            // A repeat may mean that the first output was lost.
            let known = if matches!(reception, Reception::Repeated(_)) { &[][..] } else { &known };
            show(environment, state, format, Detail::WholeExcept(known))
        }
        Command::Decide { run, id, choice, detail, format, driver } => {
            let (mut run, driver) = (runs.open(&run)?, driver.resolve()?);
            let reception = run.decide(&id, Decision { choice, detail, via: Channel::Decide })?;
            let mut state = run.advance()?;
            acknowledge(&reception, &state);
            if let Reception::Declined(id, objection) = reception {
                state
                    .requests
                    .iter_mut()
                    .filter(|request| request.id == id)
                    .for_each(|request| request.findings.push(objection.clone()));
                if format == DataFormat::Json {
                    show(environment, state, format, Detail::Name)?;
                }
                return Ok(Exit::GateFailed);
            }
            proceed(environment, run, driver, format)
        }
        Command::Status { run: Some(run), format } => {
            let run = runs.open(&run)?;
            let mut state = run.state()?;
            if state.status == Status::Waiting && run.is_driven() {
                state.standing.summary.push(
                    "Another process is driving it, so there is nothing to do but wait.".into(),
                );
            }
            match format.plain() {
                Some(format) => show(environment, state, format, Detail::Name),
                None => crate::refine::show_page(&state),
            }
        }
        Command::Status { run: None, format } => list(
            environment,
            &runs,
            format
                .plain()
                .ok_or_else(|| Error::new("--format html", "needs the id of a refinement's run"))?,
        ),
    }
}

fn acknowledge(reception: &Reception, state: &State) {
    match reception {
        Reception::Accepted(id) => console::note(&format!("The reply to `{id}` is recorded.")),
        Reception::Repeated(id) => {
            console::note(&format!("{id}: this reply is on record already; nothing changed."));
            if let [open] = &state.requests[..] {
                console::note(&format!(
                    "  hint: if it is meant for `{}`, name that request.",
                    open.id
                ));
            }
        }
        Reception::Declined(id, objection) => {
            let cause = format!("{}; nothing was recorded", report::objection(objection));
            console::error(&Error::new(id, cause).hint(&objection.help))
        }
        Reception::Refused(id, _) => {
            console::note(&format!("The answer to `{id}` was refused:"));
            let findings = state.requests.iter().flat_map(|request| &request.findings);
            findings
                .for_each(|finding| console::note(&format!("  {}", report::objection(finding))));
        }
    }
}

/// Starts a run, or goes on with one of the same inputs that was left at an agent's step.
pub fn start_or_resume(
    environment: Environment<'_>,
    workflow: &str,
    inputs: Value,
) -> Result<Run, Error> {
    let runs = runs(environment);
    if let Some(run) = runs.find(workflow, &inputs)
        && let Ok(State { status: Status::Waiting, requests, .. }) = run.state()
    {
        if requests.iter().all(|request| request.addressee == Addressee::Agent) {
            console::note(&format!("Resuming {}, which has the same inputs.", run.id));
            return Ok(run);
        }
        console::note(&format!(
            "Starting afresh. To go on with {0} instead: gatewright next {0}",
            run.id
        ));
    }
    runs.start(workflow, inputs)
}

/// Takes the run as far as the driver can, and shows how it goes.
pub fn drive(run: &mut Run, driver: Option<&Driver>) -> Result<Option<Stop>, Error> {
    run.drive(driver, &mut Board::default())
}

/// Takes the run as far as the driver and the person at the terminal can.
pub fn advance(
    run: &mut Run,
    driver: Option<Driver>,
    format: DataFormat,
) -> Result<Option<Stop>, Error> {
    loop {
        if let Some(stop) = drive(run, driver.as_ref())? {
            return Ok(Some(stop));
        }
        if format == DataFormat::Json || !terminal::is_attended() || !terminal::ask(run)? {
            return run.advance().map(|_| None);
        }
    }
}

pub fn proceed(
    environment: Environment<'_>,
    mut run: Run,
    driver: Option<Driver>,
    format: DataFormat,
) -> Result<Exit, Error> {
    let stop = advance(&mut run, driver, format)?;
    let exit = show(
        environment,
        run.state()?,
        format,
        if stop.is_some() { Detail::Name } else { Detail::Whole },
    )?;
    conclude(stop, exit)
}

pub fn conclude(stop: Option<Stop>, exit: Exit) -> Result<Exit, Error> {
    match stop {
        Some(Stop::Failed(error)) => return Err(error),
        Some(Stop::Waiting(why)) => {
            console::note(&format!("{why}; {}", why.hint.as_deref().unwrap_or("")))
        }
        None => {}
    }
    Ok(exit)
}

pub fn exit_of(state: &State) -> Exit {
    // A failed task is not hidden behind a question about another.
    let has_failed = state.standing.outcome.as_deref() == Some("failed")
        && !state.requests.is_empty()
        && state.requests.iter().all(|request| request.addressee == Addressee::Human);
    if state.status == Status::Waiting && !has_failed {
        Exit::Waiting
    } else {
        Exit::of(false, !state.standing.passed)
    }
}

fn as_shown(environment: Environment<'_>, mut state: State) -> State {
    let root = std::path::PathBuf::from(environment.project_root());
    for artifact in &mut state.standing.artifacts {
        *artifact =
            environment.show(&environment.absolute(&root.join(&artifact).to_string_lossy()));
    }
    state
}

pub fn show(
    environment: Environment<'_>,
    state: State,
    format: DataFormat,
    detail: Detail<'_>,
) -> Result<Exit, Error> {
    let state = as_shown(environment, state);
    match format {
        DataFormat::Text => console::print(&report::text(&state, detail)),
        DataFormat::Json => console::print_json(&Versioned::of(&state)),
    }?;
    Ok(exit_of(&state))
}

fn list(environment: Environment<'_>, runs: &Runs, format: DataFormat) -> Result<Exit, Error> {
    let ids = runs.ids();
    let state = |id: &String| {
        let state = runs.open(id).and_then(|run| run.state());
        state.map_err(|error| console::error(&environment.show_error(error))).ok()
    };
    let states: Vec<State> =
        ids.iter().filter_map(state).map(|state| as_shown(environment, state)).collect();
    let has_unreadable = states.len() < ids.len();
    match format {
        DataFormat::Text => console::print(&report::list(&states)),
        DataFormat::Json => console::print_json(&Versioned::of(RunList { runs: states })),
    }?;
    Ok(Exit::of(has_unreadable, false))
}
