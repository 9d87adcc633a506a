//! `review --defects`: one file for each finding, and none written over.

use gatewright_findings::Severity;
use gatewright_findings::reported::Reported;
use gatewright_report::defect;
use gatewright_source::files::Kind;
use gatewright_source::write::{Change, make_folder, write_all};
use gatewright_source::{Error, path};

use crate::Context;

/// It is asked before the review, which may take long.
pub(super) fn folder(context: Context<'_>, typed: &str) -> Result<String, Error> {
    match context.environment.real(typed) {
        Ok((_, kind)) if kind != Kind::Folder => {
            Err(Error::new(typed, "is not a folder").hint("name a folder for --defects"))
        }
        _ => Ok(context.environment.destination(typed)),
    }
}

pub(super) fn write(
    context: Context<'_>,
    folder: &str,
    findings: &[Reported],
    least: Severity,
) -> Result<(), Error> {
    let environment = context.environment;
    let findings = Vec::from_iter(findings.iter().filter(|finding| finding.severity >= least));
    if findings.is_empty() {
        context.note(format!("No finding is {least} or above, so no defect report was written."));
        return Ok(());
    }
    let entries = (make_folder(folder).and_then(|()| environment.files.list(folder)))
        .map_err(|error| Error::io(environment.show(folder), &error))?;
    let taken = std::collections::BTreeSet::from_iter(entries.into_iter().map(|entry| entry.name));
    let change = |finding: &&Reported| {
        let name = Some(defect::file_name(finding)).filter(|name| !taken.contains(name))?;
        Some(Change {
            path: path::join(folder, &name),
            before: None,
            after: defect::render(finding).into(),
        })
    };
    let changes: Vec<Change> = findings.iter().filter_map(change).collect();
    write_all(folder, &changes).map_err(|error| environment.show_error(error))?;
    context.note(format!(
        "Defect reports in {}: {} written, {} already there and left alone.",
        environment.show(folder),
        changes.len(),
        findings.len() - changes.len()
    ));
    Ok(())
}
