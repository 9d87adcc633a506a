//! `review`: the gates on a change, with no plan.

use clap::Args;
use gatewright_engine::{Mode, Request, work};
use gatewright_source::Error;

use crate::Context;
use crate::check::{Checked, Reporting};

#[derive(Args)]
// No finding about a change has a fix.
#[command(
    mut_arg("fix", |flag| flag.hide(true)),
    mut_arg("unsafe_fixes", |flag| flag.hide(true)),
    mut_arg("diff", |flag| flag.hide(true))
)]
pub struct Review {
    /// Report only on these files or folders
    #[arg(default_value = ".", value_name = "PATH")]
    pub paths: Vec<String>,
    /// What to compare the working tree with [default: the merge base with the default branch, or HEAD when on it]
    #[arg(long, value_name = "REV")]
    pub since: Option<String>,
    #[command(flatten)]
    pub reporting: Reporting,
}

impl Review {
    pub fn run(self, context: Context<'_>) -> Result<Checked, Error> {
        let Self { paths, since, reporting } = self;
        reporting.check(context, Request::new(paths, Mode::Review(work::Options { since })))
    }
}
