//! The command line. Doc comments here are the help text.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use gatewright_findings::Severity;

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
    Check(Check),
    /// Refine skills in a loop that cannot lose their content or their purpose
    Refine(crate::refine::Arguments),
    /// Take a project idea through five gated phases before anything is built
    Preflight(crate::preflight::Arguments),
    /// Refine quality targets against pins, systems, epics and regulations
    Profile(crate::profile::Arguments),
    /// Map the symbols, tables and clusters of a codebase
    Map(crate::code::Map),
    /// Verify a plan's contract and criteria against the code
    Verify(crate::code::Verify),
    /// Make, check, import, export, show and brief from plans
    #[command(subcommand)]
    Plan(crate::plan::Command),
    /// Build a plan with several agents at once, and merge only what passes its gates
    Run(crate::build::Arguments),
    /// Follow each purpose claim to the code that fulfils it, and mark the gaps
    Trace {
        /// Where to look for preflights and plans
        #[arg(default_value = ".", value_name = "PATH")]
        paths: Vec<String>,
        /// The folder of the code [default: the top of the project]
        #[arg(long, value_name = "DIR")]
        root: Option<String>,
        /// The output format
        #[arg(long, value_enum, default_value_t)]
        format: crate::plan::GraphFormat,
    },
    #[command(flatten)]
    Workflow(crate::workflow::Command),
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
    },
    /// Print the JSON Schema of the config, a report or an answer
    Schema {
        #[arg(value_enum)]
        name: SchemaName,
    },
    /// Serve the commands to a coding agent, over the Model Context Protocol
    Mcp,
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

#[derive(Args)]
pub struct Check {
    /// Files or folders to check
    #[arg(default_value = ".", value_name = "PATH")]
    pub paths: Vec<String>,
    /// Give the Agent Skills reference validator's verdict on each skill
    #[arg(long)]
    pub strict: bool,
    /// Follow symlinks that leave the project
    #[arg(long)]
    pub follow_links: bool,
    /// Report only what has changed since this git revision: new findings, lost content, drift
    #[arg(long, value_name = "REV", conflicts_with = "write_baseline")]
    pub since: Option<String>,
    #[command(flatten)]
    pub reporting: Reporting,
}

#[derive(Args)]
pub struct Reporting {
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    pub format: FindingsFormat,
    /// The least severity that exits 1 [default: high]
    #[arg(long, value_name = "SEVERITY", value_parser = ["error", "high", "medium", "low", "never"])]
    pub fail_on: Option<String>,
    /// The least severity to show [default: medium; low for json and sarif]
    #[arg(long, value_name = "SEVERITY", value_parser = severity_parser())]
    pub min_severity: Option<Severity>,
    /// Report only these rules: ids or prefixes, with commas between them
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    pub select: Vec<String>,
    /// Leave out these rules
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Apply the safe fixes, then report what is left
    #[arg(long)]
    pub fix: bool,
    /// With --fix or --diff, include fixes that rename or guess
    #[arg(long)]
    pub unsafe_fixes: bool,
    /// Print the fixes as a diff and write nothing; exit 1 if there are any
    #[arg(long, conflicts_with_all = ["format", "write_baseline"])]
    pub diff: bool,
    /// Leave out the findings that this baseline holds
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<String>,
    /// Record the present findings as a baseline
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    pub write_baseline: Option<String>,
}

fn severity_parser() -> impl TypedValueParser<Value = Severity> {
    PossibleValuesParser::new(Severity::WORST_FIRST.map(Severity::name))
        .try_map(|name| name.parse::<Severity>())
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum FindingsFormat {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
    Markdown,
    Html,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ScoreFormat {
    #[default]
    Text,
    Json,
    Markdown,
    Html,
}

/// For a run that may be a refinement, which has a page.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum RunFormat {
    #[default]
    Text,
    Json,
    Html,
}

impl RunFormat {
    /// `None` is the page.
    pub fn plain(self) -> Option<DataFormat> {
        match self {
            Self::Text => Some(DataFormat::Text),
            Self::Json => Some(DataFormat::Json),
            Self::Html => None,
        }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum PageFormat {
    #[default]
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum DataFormat {
    #[default]
    Text,
    Json,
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
