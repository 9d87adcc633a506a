//! `gatewright profile`.

use clap::{Args, Subcommand};
use gatewright_drivers::Stop;
use gatewright_engine::{Environment, SCHEMA};
use gatewright_profile::report::{Contract, Failure};
use gatewright_profile::{Layout, SKILL, STARTER, Sources, rehearse, workflow::NAME};
use gatewright_report::run::Detail;
use gatewright_source::write::{Change, write_all};
use gatewright_source::{Error, path};
use gatewright_workflow::{State, spelling};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::DataFormat;
use crate::driver::DriverFlags;
use crate::{Exit, console, workflow};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// The product's folder, with specification/, scope/ and architecture/
    #[arg(required = true)]
    dir: Option<String>,
    /// Ask an agent what the prose implies; any driver does this too
    #[arg(long)]
    prose: bool,
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: DataFormat,
    #[command(flatten)]
    paths: Paths,
    #[command(flatten)]
    driver: DriverFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Paths (by default under DIR)")]
struct Paths {
    /// The authored profile [default: specification/quality-profile.yaml, or its stand-in]
    #[arg(long, value_name = "FILE", alias = "specify-qp-path")]
    source: Option<String>,
    /// [default: user-provided/project-profile.yaml, or in specification/]
    #[arg(long, value_name = "FILE", alias = "project-profile-path")]
    project_profile: Option<String>,
    /// [default: scope/scope.yaml]
    #[arg(long, value_name = "FILE", alias = "scope-path")]
    scope: Option<String>,
    /// [default: scope/epics]
    #[arg(long, value_name = "DIR", alias = "epics-dir")]
    epics: Option<String>,
    /// [default: architecture/systems-inventory]
    #[arg(long, value_name = "DIR", alias = "inventory-dir")]
    inventory: Option<String>,
    /// Regulatory floors of your own [default: user-provided/regulatory-floors.yaml, if it exists]
    #[arg(long, value_name = "FILE")]
    floors: Option<String>,
    /// A knowledge base that no output may go into
    #[arg(long, value_name = "DIR")]
    kb_quality_dir: Option<String>,
    /// The refined profile [default: architecture/quality-profile.yaml]
    #[arg(long, value_name = "FILE", aliases = ["output-path", "output"])]
    out: Option<String>,
    /// The decision manifest [default: beside the refined profile]
    #[arg(long, value_name = "FILE", alias = "decision-manifest-path")]
    manifest: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Write a commented start that runs as it is
    Init {
        /// The folder to write it in
        dir: String,
    },
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    schema: u32,
    #[serde(flatten)]
    contract: Contract,
    skill: &'static str,
    /// What `decide` names. A failure starts no run.
    run: Option<String>,
}

pub fn run(environment: Environment<'_>, arguments: Arguments) -> Result<Exit, Error> {
    match &arguments.command {
        Some(Command::Init { dir }) => init(environment, dir),
        None => refine(environment, arguments),
    }
    .map_err(|error| environment.show_error(error))
}

fn init(environment: Environment<'_>, typed: &str) -> Result<Exit, Error> {
    let folder = environment.destination(typed);
    let files = STARTER.map(|(name, text)| Change {
        path: path::join(&folder, name),
        before: None,
        after: text.into(),
    });
    if let Some(file) = files.iter().find(|file| std::fs::symlink_metadata(&file.path).is_ok()) {
        return Err(Error::new(&file.path, "already exists; nothing was written")
            .hint("name an empty folder"));
    }
    for file in &files {
        std::fs::create_dir_all(path::parent(&file.path))
            .map_err(|error| Error::io(path::parent(&file.path), &error))?;
    }
    write_all(&folder, &files)?;
    let shown =
        |file: &str| gatewright_source::escape::terminal(&environment.show(file)).into_owned();
    let written: String =
        files.iter().map(|file| format!("Wrote {}.\n", shown(&file.path))).collect();
    console::print(&format!("{written}Refine it with: gatewright profile {}\n", shown(&folder)))
        .map(|()| Exit::Passed)
}

fn refine(environment: Environment<'_>, arguments: Arguments) -> Result<Exit, Error> {
    let Arguments { dir, prose, format, paths, driver, .. } = arguments;
    let at = |typed: Option<String>| typed.map(|typed| environment.destination(&typed));
    let layout = Layout {
        base: at(dir).unwrap_or_default(),
        profile: at(paths.source),
        scope: at(paths.scope),
        epics: at(paths.epics),
        inventory: at(paths.inventory),
        project_profile: at(paths.project_profile),
        floors: at(paths.floors),
        knowledge: at(paths.kb_quality_dir),
        output: at(paths.out),
        manifest: at(paths.manifest),
    };
    let (root, driver) = (environment.project_root(), driver.resolve()?);
    let rehearsed = Sources::gather(environment.files, &layout, &root, environment.working_folder)
        .and_then(|mut sources| {
            sources.asks_an_agent =
                rehearse(&sources, environment.files, &root)? && (prose || driver.is_some());
            Ok(sources)
        });
    let (asks_an_agent, inputs) = match rehearsed {
        Ok(sources) => (sources.asks_an_agent, serde_json::json!(sources)),
        Err(failure) => return fail(failure, None, format),
    };
    let mut run = match asks_an_agent {
        true => workflow::start_or_resume(environment, NAME, inputs)?,
        false => workflow::runs(environment).start(NAME, inputs)?,
    };
    let stop = workflow::drive(&mut run, driver.as_ref())?;
    let state = run.advance()?;
    let Some(Contract::Success(report)) = contract(&state) else {
        return unfinished(environment, state, stop, format);
    };
    if format == DataFormat::Json {
        console::print_json(&Output {
            schema: SCHEMA,
            contract: Contract::Success(report),
            skill: SKILL,
            run: Some(run.id),
        })?;
        return Ok(workflow::exit_of(&state));
    }
    console::print(&gatewright_report::profile::text(&report))?;
    workflow::advance(&mut run, None, format)?;
    let later = run.state()?;
    if later.standing.summary != state.standing.summary || later.status != state.status {
        return workflow::show(environment, later, format, Detail::Name);
    }
    console::print(&gatewright_report::profile::questions(&later))
        .map(|()| workflow::exit_of(&later))
}

fn contract(state: &State) -> Option<Contract> {
    Contract::deserialize(state.standing.details.get("contract")?).ok()
}

/// The run has failed after all, or still waits for the agent's step.
fn unfinished(
    environment: Environment<'_>,
    state: State,
    stop: Option<Stop>,
    format: DataFormat,
) -> Result<Exit, Error> {
    if let Some(Contract::Failure(failure)) = contract(&state) {
        return fail(failure, Some(state.run), format);
    }
    let exit = workflow::show(
        environment,
        state,
        format,
        if stop.is_some() { Detail::Name } else { Detail::Whole },
    )?;
    workflow::conclude(stop, exit)
}

fn fail(failure: Failure, run: Option<String>, format: DataFormat) -> Result<Exit, Error> {
    let exit = Exit::of(failure.is_malformed, true);
    let mode = if failure.is_malformed {
        String::new()
    } else {
        format!("{}: ", spelling(failure.what_failed))
    };
    console::note(
        &format!("error: {mode}{}\nNothing was written.", failure.details).replace('\n', ". "),
    );
    if format == DataFormat::Json {
        console::print_json(&Output {
            schema: SCHEMA,
            contract: Contract::Failure(failure),
            skill: SKILL,
            run,
        })?;
    }
    Ok(exit)
}
