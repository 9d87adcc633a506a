//! The command line. Doc comments here are the help text.

use clap::{Parser, Subcommand, ValueEnum};
use gatewright_commands::formats::{DataFormat, GraphFormat, PageFormat, RunFormat, ScoreFormat};
use gatewright_commands::plan::{Companions, Named};
use gatewright_commands::{check, hook, plan_new, preflight, profile, refine, review, run};
use gatewright_drivers::settings::Settings;

/// Deterministic gates for what coding agents write
#[derive(Parser)]
#[command(
    name = "gatewright",
    version,
    after_help = "Exit codes: 0 passed, 1 a gate failed, 2 bad usage or an input that could not be read, \
                  3 waiting for an agent or a person."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find the faults in skills, plans, preflights and refined profiles
    Check(check::Check),
    /// Find weakened tests, loosened gates and broken references in a change
    Review(review::Review),
    /// Refine skills in a loop that cannot lose their content or their purpose
    Refine(refine::Refine),
    /// Take an idea or a feature through five gated phases before anything is built
    Preflight(preflight::Preflight),
    /// Refine quality targets against pins, systems, epics and regulations
    Profile(profile::Profile),
    /// Map the symbols, tables and clusters of a codebase
    Map {
        /// The folder of the code
        #[arg(default_value = ".")]
        path: String,
        /// Compare what this spec names with the code, and rank the specs beside it
        #[arg(long, value_name = "SPEC")]
        align: Option<String>,
        /// The output format
        #[arg(long, value_enum, default_value_t)]
        format: DataFormat,
    },
    /// Verify a plan's contract and criteria against the code
    Verify(check::Verify),
    /// Make, check, import, export, show and brief from plans
    #[command(subcommand)]
    Plan(PlanCommand),
    /// Build a plan with several agents at once, and merge only what passes its gates
    Run(run::RunPlan),
    /// Follow each purpose claim to the code that fulfils it, and mark the gaps
    Trace {
        /// Where to look for preflights and plans
        #[arg(default_value = ".", value_name = "PATH")]
        paths: Vec<String>,
        /// The folder of the code [default: the top of the project]
        #[arg(long, value_name = "DIR")]
        root: Option<String>,
        /// Exit 1 if there is a gap, or nothing to trace
        #[arg(long)]
        fail_on_gaps: bool,
        /// The output format
        #[arg(long, value_enum, default_value_t)]
        format: GraphFormat,
    },
    #[command(flatten)]
    Workflow(WorkflowCommand),
    /// Score a repository of skills; exit 0 only when it is ready
    Readiness {
        /// The folder to score
        #[arg(default_value = ".")]
        path: String,
        /// The output format
        #[arg(long, value_enum, default_value_t)]
        format: ScoreFormat,
    },
    /// Estimate tokens by file and section
    Tokens {
        /// Files, folders of Markdown, or `-` for standard input
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<String>,
        /// The output format
        #[arg(long, value_enum, default_value_t)]
        format: DataFormat,
    },
    /// List every rule
    Rules {
        /// The output format
        #[arg(long, value_enum, default_value_t)]
        format: PageFormat,
    },
    /// Show one rule's reason, with a bad and a good example
    Explain {
        /// A rule id, such as REF-BROKEN-LINK
        rule: String,
        /// The output format
        #[arg(long, value_enum, default_value_t)]
        format: PageFormat,
    },
    /// Write a gatewright.toml in this folder, with the commands that its manifests suggest
    Init {
        /// Also install the skills that teach this coding agent to drive the workflows
        #[arg(long, value_delimiter = ',', value_parser = gatewright_engine::hosts::HOSTS.map(|(name, _)| name))]
        host: Vec<String>,
        /// Also add the hooks that review this agent's work to its settings
        #[arg(long, requires = "host")]
        hooks: bool,
    },
    /// Answer a coding agent's hook event: review its work when it stops, and check its edits
    Hook(hook::Hook),
    /// Print the JSON Schema of the config, a report or an answer
    Schema {
        #[arg(value_enum)]
        name: SchemaName,
    },
    /// Serve the commands to a coding agent, over the Model Context Protocol
    Mcp {
        /// Keep each result to about 10,000 tokens, and let a long call return early; the tool `result` fetches the rest
        #[arg(long)]
        brief: bool,
        /// How long a call may take before it returns early
        #[arg(long, value_name = "SECONDS", default_value_t = 45, requires = "brief")]
        return_after: u16,
    },
    /// Serve findings to an editor, over the Language Server Protocol
    Lsp {
        /// Some editors pass this; it is the only transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print the manual page
    Man,
    /// Print a completion script for a shell
    Completions {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
}

#[derive(Subcommand)]
pub enum PlanCommand {
    /// Have an architect plan from specs or defects, against the real code
    New(Box<plan_new::PlanNew>),
    /// Check a plan against its specs, before it is built
    Check(check::PlanCheck),
    /// Print a Spec Kit, Kiro, OpenSpec, Task Master, superpowers, GSD or BMAD plan as our JSON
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
        /// Show every task, and do not fold a long plan into its phases
        #[arg(long)]
        all: bool,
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

#[derive(Subcommand)]
pub enum WorkflowCommand {
    /// Resume a run, and show what it waits for
    Next {
        /// The run's id, as `status` lists it
        run: String,
        /// The output format
        #[arg(long, value_enum, default_value_t)]
        format: DataFormat,
        #[command(flatten)]
        driver: Settings,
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
        driver: Settings,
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

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaName {
    Config,
    #[value(alias = "findings", alias = "report", alias = "verify")]
    Check,
    Readiness,
    Tokens,
    Rules,
    Explain,
    Baseline,
    Plan,
    PlanShow,
    PlanBrief,
    #[value(alias = "run", alias = "next", alias = "status")]
    Workflow,
    Runs,
    Preflight,
    PreflightGate,
    #[value(alias = "purpose")]
    AnswerPurpose,
    #[value(alias = "absences")]
    AnswerAbsences,
    #[value(alias = "architecture")]
    AnswerArchitecture,
    #[value(alias = "challenge")]
    AnswerChallenge,
    Profile,
    Map,
    AnswerPlan,
    #[value(alias = "prose")]
    AnswerProse,
    Refinement,
    AnswerAssessment,
    AnswerCrossExamination,
    AnswerEdits,
    Trace,
    Task,
    AnswerTask,
}
