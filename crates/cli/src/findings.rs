//! Prints what a command that reports findings has found.

use std::io::IsTerminal;

use gatewright_commands::Exit;
use gatewright_commands::check::{Checked, Shown};
use gatewright_commands::formats::FindingsFormat;
use gatewright_findings::Severity;
use gatewright_report::{self as report, View};
use gatewright_source::Error;

use crate::console;

pub fn show(Checked { report, shown, exit }: Checked) -> Result<Exit, Error> {
    match shown {
        Shown::Findings { format, min_severity, least_on_page, unfolded } => {
            print(&View { report: &report, min_severity, unfolded }, format, least_on_page)?
        }
        Shown::Diff(previews) => {
            console::print_exactly(&report::diff::render(
                &previews,
                std::io::stdout().is_terminal(),
            ))?;
            let (fixes, files) = (report.fixed, previews.len());
            console::note(&format!("Fixes: {fixes}. Files: {files}. Nothing was written."));
        }
    }
    console::unreadable_inputs(&report.skipped);
    Ok(exit)
}

fn print(view: &View<'_>, format: FindingsFormat, least_on_page: Severity) -> Result<(), Error> {
    match format {
        FindingsFormat::Text => console::print(&report::text::render(view)),
        FindingsFormat::Json => console::print_json(view.report),
        FindingsFormat::Sarif => console::print_exactly(&report::sarif::render(view.report)),
        FindingsFormat::Github => console::print_exactly(&report::github::render(view)),
        FindingsFormat::Html => console::print_exactly(&report::html::check(view, least_on_page)),
        FindingsFormat::Markdown => console::print_exactly(&report::markdown::render(view)),
    }?;
    if format == FindingsFormat::Github
        || (format.is_for_programs() && view.report.inventory.files == 0)
    {
        console::note(&view.headline());
    }
    Ok(())
}
