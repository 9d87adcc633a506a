//! One reader for each format. None of them fails: what it cannot read becomes a fault.

mod checklist;
pub(crate) mod citations;
mod json;
mod ours;
pub(crate) mod pattern;
mod task_master;
mod waves;
mod written_files;

use std::sync::Arc;

use crate::load::Source;
use crate::model::{Format, Plan};

/// At least one plan; several where a Task Master file has several tags.
pub(crate) fn plans(source: Arc<Source>, format: Format) -> Vec<Plan> {
    match format {
        Format::Gatewright => vec![ours::read(source)],
        Format::TaskMaster => task_master::read(source),
        Format::SpecKit | Format::Kiro | Format::OpenSpec => vec![checklist::read(source, format)],
    }
}
