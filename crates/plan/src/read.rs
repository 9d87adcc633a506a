//! The parts of a reader that several formats share.

pub(crate) mod checklist;
pub(crate) mod citations;
pub(crate) mod json;
pub(crate) mod paths;
mod requirement_ids;
pub(crate) mod written_files;
