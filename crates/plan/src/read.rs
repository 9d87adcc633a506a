//! The parts of a reader that several formats share.

pub(crate) mod checklist;
pub(crate) mod citations;
pub(crate) mod commands;
pub(crate) mod headed;
pub(crate) mod json;
pub(crate) mod listed_files;
pub(crate) mod paths;
mod requirement_ids;
pub(crate) mod steps;
pub(crate) mod written_files;
