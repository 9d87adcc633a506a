//! Plans in every format, with their specs and defects.

use std::sync::Arc;

use gatewright_findings::suppression::Suppression;
use gatewright_findings::{Active, Findings};
use gatewright_plan::{Inputs, Plans};
use gatewright_source::walk::Skipped;
use gatewright_source::{Error, Text};

use super::Family;
use crate::Report;
use crate::contents::Survey;
use crate::plans::{load_named, resolve_inputs};

pub(crate) fn read<'a>(survey: &'a Survey<'a>) -> Plans<'a> {
    Plans::load(&survey.tree, survey.walk(), None, None)
}

/// Only the plans at the named paths. `inputs` are as the user typed them.
pub(crate) fn read_named<'a>(survey: &'a Survey<'a>, inputs: &Inputs) -> Result<Plans<'a>, Error> {
    let inputs = resolve_inputs(survey.environment, inputs)?;
    Ok(load_named(survey.project, &survey.tree, survey.walk(), &inputs))
}

impl Family for Plans<'_> {
    fn check(&self, active: &Active) -> Findings {
        gatewright_plan::check(self, active)
    }

    fn text(&self, file: &str) -> Option<&Text> {
        Plans::text(self, file)
    }

    fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    fn describe(&self, _: &Survey<'_>, report: &mut Report) {
        report.inventory.plans += self.count;
        report.inventory.files += self.file_count();
        if !self.plans.is_empty() {
            *report.requirements.get_or_insert_default() += self.requirement_count();
        }
    }

    fn suppressions(&self) -> Vec<(Arc<str>, Suppression)> {
        Plans::suppressions(self)
    }
}
