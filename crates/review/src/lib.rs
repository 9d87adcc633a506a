//! The `WORK-` rules: what a change does to tests, gates and code, judged with no plan and without running anything.
//!
//! Internal to gatewright. The promised interface is the binary, its JSON and its files.

mod change;
mod code;
pub mod experiments;
mod gates;
mod names;
mod parsed;
mod report;
pub mod rules;
mod summary;
mod tests;
mod tokens;

use gatewright_findings::{Active, Findings, Rule};
use gatewright_source::walk::Skipped;
use rayon::prelude::*;

pub use self::change::{Change, ChangedFile, Repository, Version, default_base};
pub use self::rules::{RULES, class_of};
use self::summary::Summary;

/// What a review found, and what it could not look at.
pub struct Review {
    pub findings: Findings,
    pub skipped: Vec<Skipped>,
    /// The changed files that were read as code, or as the configuration of a gate.
    pub judged: Vec<String>,
    /// The texts of files that the change left alone and broke.
    pub others: Vec<(String, gatewright_source::Text)>,
}

pub fn review(change: &Change, active: &Active) -> Review {
    // Syntax trees are many times the size of their text, so each is dropped once it is summed up.
    let summaries: Vec<Summary> = change
        .files
        .par_iter()
        .enumerate()
        .map(|(index, file)| Summary::of(change, index, file))
        .collect();
    let mut out = report::Reporter::new(change);
    let wants = |classes: &[&str]| {
        RULES.iter().any(|rule: &&Rule| classes.contains(&class_of(rule)) && active.has(rule))
    };
    if wants(&["F3"]) {
        tests::judge(change, &summaries, &mut out);
    }
    if wants(&["F3", "F5"]) {
        gates::judge(change, &mut out);
    }
    if wants(&["F1", "F6", "F7"]) {
        names::judge(change, &summaries, &mut out);
    }
    code::judge(change, &summaries, &mut out);
    let unjudged = change.files.iter().zip(&summaries).filter_map(|(file, summary)| {
        Some(Skipped::by_rule(change.real(&file.path), summary.unjudged.clone()?))
    });
    let mut skipped: Vec<Skipped> = change.skipped.iter().cloned().chain(unjudged).collect();
    skipped.append(&mut out.skipped);
    let judged =
        change.files.iter().zip(&summaries).filter(|(_, summary)| summary.unjudged.is_none());
    let judged = judged.map(|(file, _)| change.real(&file.path)).collect();
    Review { findings: out.findings, skipped, judged, others: out.others }
}
