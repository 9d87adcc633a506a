//! Each command as a type: its fields are the arguments, and its methods make every decision.
//!
//! The command line, its help and the MCP tools' schemas all derive from these types, so the doc
//! comments on their fields are help text.
//!
//! Internal to gatewright. The promised interface is the binary, its JSON and its files.

pub mod check;
pub mod export;
pub mod formats;
pub mod hook;
pub mod input;
pub mod plan;
pub mod plan_new;
pub mod preflight;
pub mod profile;
pub mod refine;
pub mod review;
pub mod run;
pub mod workflows;

use gatewright_engine::Environment;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub environment: Environment<'a>,
    /// Takes each remark for the user at once, since a command may run for long.
    pub on_note: fn(&str),
}

impl Context<'_> {
    fn note(&self, text: impl AsRef<str>) {
        (self.on_note)(text.as_ref());
    }
}

/// A command's verdict, and its exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Passed = 0,
    GateFailed = 1,
    BadInput = 2,
    Waiting = 3,
}

impl Exit {
    pub fn of(has_bad_input: bool, has_failed: bool) -> Self {
        match (has_bad_input, has_failed) {
            (true, _) => Self::BadInput,
            (_, true) => Self::GateFailed,
            _ => Self::Passed,
        }
    }
}
