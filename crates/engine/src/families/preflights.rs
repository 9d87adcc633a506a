//! The artifacts of preflights.

use gatewright_findings::{Active, Findings};
use gatewright_preflight::Preflights;
use gatewright_source::walk::Skipped;
use gatewright_source::{Text, path};

use super::Family;
use crate::Report;
use crate::contents::Survey;

/// Those in the walk, and those in the folders `more`.
pub(crate) fn read(survey: &Survey<'_>, more: Vec<String>) -> Preflights {
    let Survey { project, tree, .. } = survey;
    let exclude = project.config.matcher(&project.config.exclude);
    let is_excluded = |folder: &String| {
        let is_inside = path::is_within(folder, &exclude.path().to_string_lossy());
        is_inside
            && exclude.matched_path_or_any_parents(folder, true).is_ignore()
            && !project.named().any(|named| named == folder)
    };
    let mut folders = Preflights::folders(tree, survey.walk(), project.named());
    folders.extend(more);
    Preflights::load(tree, folders.into_iter().filter(|folder| !is_excluded(folder)))
}

impl Family for Preflights {
    fn check(&self, active: &Active) -> Findings {
        Preflights::check(self, active)
    }

    fn text(&self, file: &str) -> Option<&Text> {
        Preflights::text(self, file)
    }

    fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    fn describe(&self, _: &Survey<'_>, report: &mut Report) {
        report.inventory.preflights += self.count;
        report.inventory.files += self.file_count();
    }
}
