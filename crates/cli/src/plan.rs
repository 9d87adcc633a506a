//! `gatewright plan`: its arguments and its commands.

use clap::{Args, Subcommand, ValueEnum};
use gatewright_engine::{Environment, Request, plans};
use gatewright_plan::{Inputs, Plan};
use gatewright_report as report;
use gatewright_source::Error;
use gatewright_source::similarity::closest;

use crate::arguments::{DataFormat, Reporting};
use crate::reports::Versioned;
use crate::{Exit, check, console};

#[derive(Subcommand)]
pub enum Command {
    /// Have an architect plan from specs or defects, against the real code
    New(Box<crate::plan_new::Arguments>),
    /// Check a plan against its specs, before it is built
    Check {
        /// A plan in our JSON, a tasks.md or tasks.json, or a folder of plans
        plan: String,
        #[command(flatten)]
        inputs: Companions,
        #[command(flatten)]
        reporting: Reporting,
    },
    /// Print a Spec Kit, Kiro, OpenSpec or Task Master plan as our JSON
    Import {
        #[command(flatten)]
        plan: Named,
        /// The output is always JSON
        #[arg(long, value_parser = ["json"], hide = true)]
        format: Option<String>,
    },
    /// Show a plan's waves, its critical path and how parallel it is
    Show {
        #[command(flatten)]
        plan: Named,
        /// The plan of an earlier phase; may be repeated
        #[arg(long, value_name = "PLAN")]
        prior: Vec<String>,
        /// The output format
        #[arg(long, value_enum, default_value_t)]
        format: GraphFormat,
    },
    /// Print a workflow that builds the plan elsewhere, with a job for each task
    Export {
        #[command(flatten)]
        plan: Named,
        /// The engine that will schedule the jobs
        #[arg(long, value_parser = ["github-actions"])]
        to: String,
    },
    /// Print all that an agent needs for one task
    Brief {
        #[command(flatten)]
        plan: Named,
        /// The task's id
        task: String,
        #[command(flatten)]
        inputs: Companions,
        /// The output format
        #[arg(long, value_enum, default_value_t)]
        format: DataFormat,
    },
}

#[derive(Args)]
pub struct Named {
    /// The plan's file, or a folder that holds one plan
    pub plan: String,
    /// The Task Master tag [default: the current one]
    #[arg(long)]
    pub tag: Option<String>,
}

#[derive(Args)]
pub struct Companions {
    /// The product spec
    #[arg(long, value_name = "FILE")]
    product: Option<String>,
    /// The technical spec
    #[arg(long, value_name = "FILE")]
    tech: Option<String>,
    /// The design spec
    #[arg(long, value_name = "FILE")]
    design: Option<String>,
    /// A defect report, or a folder of them; may be repeated
    #[arg(long, value_name = "PATH")]
    defects: Vec<String>,
    /// The plan of an earlier phase; may be repeated
    #[arg(long, value_name = "PLAN")]
    prior: Vec<String>,
    /// The folder of the code [default: the top of the project]
    #[arg(long, value_name = "DIR")]
    root: Option<String>,
}

impl From<Companions> for Inputs {
    fn from(Companions { product, tech, design, defects, prior, root }: Companions) -> Self {
        Self { product, tech, design, defects, prior, root, exclude: Vec::new() }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum GraphFormat {
    #[default]
    Text,
    Json,
    Mermaid,
    Html,
}

pub fn run(environment: Environment<'_>, command: Command) -> Result<Exit, Error> {
    match command {
        Command::New(arguments) => crate::plan_new::run(environment, *arguments)
            .map_err(|error| environment.show_error(error)),
        Command::Check { plan, inputs, reporting } => {
            let request = Request {
                paths: vec![plan],
                plan_inputs: Some(inputs.into()),
                ..Request::default()
            };
            check::check_and_report(environment, request, &reporting)
        }
        Command::Import { plan, .. } => {
            import(environment, &plan.open(environment, &Inputs::default())?)
        }
        Command::Show { plan, prior, format } => show(
            environment,
            &plan.open(environment, &Inputs { prior, ..Inputs::default() })?,
            format,
        ),
        Command::Export { plan, .. } => crate::build::export(environment, &plan),
        Command::Brief { plan, task, inputs, format } => {
            brief(environment, &plan.open(environment, &inputs.into())?, &task, format)
        }
    }
}

impl Named {
    fn open(&self, environment: Environment<'_>, inputs: &Inputs) -> Result<Plan, Error> {
        plans::open(environment, &self.plan, self.tag.as_deref(), inputs)
            .inspect(|plan| self.note_tag(plan))
    }

    pub fn note_tag(&self, plan: &Plan) {
        if let Some(tag) = plan.tag.as_ref().filter(|_| self.tag.is_none()) {
            console::note(&format!("note: this is the tag `{tag}`; --tag chooses another"));
        }
    }
}

fn import(environment: Environment<'_>, plan: &Plan) -> Result<Exit, Error> {
    let Some(imported) = plan.import(|file| environment.show(file)) else {
        return Err(Error::new(environment.show(&plan.source.path), "is already in our JSON"));
    };
    console::print_json(&imported)?;
    for origin in imported.source.iter() {
        console::note(&format!("note: the source does not give {}", origin.missing.join(", ")));
        origin.notes.iter().for_each(|note| console::note(&format!("note: {note}")));
    }
    Ok(Exit::Passed)
}

fn show(environment: Environment<'_>, plan: &Plan, format: GraphFormat) -> Result<Exit, Error> {
    let schedule = match plan.schedule() {
        Ok(schedule) => schedule,
        Err((line, cause)) => {
            console::error(&Error::new(
                format!("{}:{line}", environment.show(&plan.source.path)),
                cause,
            ));
            return Ok(Exit::GateFailed);
        }
    };
    match format {
        GraphFormat::Text => console::print(&report::schedule::text(&schedule)),
        GraphFormat::Json => console::print_json(&Versioned::of(schedule)),
        GraphFormat::Html => console::print_exactly(&report::html::plan(
            &environment.show(&plan.source.path),
            &schedule,
        )),
        GraphFormat::Mermaid => console::print_exactly(&report::schedule::mermaid(&schedule)),
    }?;
    Ok(Exit::Passed)
}

fn brief(
    environment: Environment<'_>,
    plan: &Plan,
    task: &str,
    format: DataFormat,
) -> Result<Exit, Error> {
    if plan.task_ids().filter(|id| *id == task).nth(1).is_some() {
        let cause = format!("has more than one task `{task}`");
        return Err(Error::new(environment.show(&plan.source.path), cause)
            .hint("give each task an id of its own"));
    }
    let brief = plans::Briefer::new(environment, plan)
        .brief(task, |file| environment.show(file))
        .ok_or_else(|| {
        let hint = closest(task, plan.task_ids()).map_or_else(
            || "`gatewright plan show` lists the tasks".into(),
            |near| format!("did you mean `{near}`?"),
        );
        Error::new(environment.show(&plan.source.path), format!("has no task `{task}`")).hint(hint)
    })?;
    match format {
        DataFormat::Text => console::print_exactly(&report::brief::markdown(&brief)),
        DataFormat::Json => console::print_json(&Versioned::of(brief)),
    }?;
    Ok(Exit::Passed)
}
