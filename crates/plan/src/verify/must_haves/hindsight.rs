//! A promise that the code does not keep today. Later work moves and rewrites files, and many
//! a plan is built without getting its summary, so what counts is whether it was ever kept.

use std::ops::ControlFlow;

use gatewright_codemap::is_test_file;
use gatewright_findings::{Rule, Severity};
use gatewright_source::files::INPUT_LIMIT;
use gatewright_source::history::{Age, History, Unknown};
use gatewright_source::path;

use super::Verdict::{self, Broken, Unverified};
use super::promises::{Need, Promise};
use crate::verify::Verifier;

impl Verifier<'_> {
    pub(super) fn in_hindsight(
        &self,
        promise: &Promise,
        is_done: bool,
        rule: &'static Rule,
        severity: Severity,
        fault: String,
    ) -> Verdict {
        let kept = self.plans.history().and_then(|it| Ok((it, self.when_kept(it, promise)?)));
        let history = match kept {
            Ok((history, Some(age))) => {
                let commit = history.commit(age);
                return Unverified(format!("it held in commit {commit}, but now {fault}"));
            }
            Ok((history, None)) => history,
            Err(_) if !is_done => return Broken(rule, severity, fault),
            Err(unknown) => {
                let cure = unknown.explanation();
                return Unverified(format!("{fault}; cannot tell if it once held, since {cure}"));
            }
        };
        if matches!(promise.need, Need::File)
            && let Some(other) = stand_in(history, &promise.file).filter(|_| is_done)
        {
            return Broken(rule, Severity::Low, format!("{fault}, though git knows `{other}`"));
        }
        // Whoever built it may have departed from the plan on purpose, as its summary would say.
        let severity = match severity {
            _ if !is_done => severity,
            Severity::High => Severity::Medium,
            _ => Severity::Low,
        };
        Broken(rule, severity, fault)
    }

    fn when_kept(&self, history: &History, promise: &Promise) -> Result<Option<Age>, Unknown> {
        let is_at = |known: &str, written: &str| {
            known
                .strip_suffix(written)
                .is_some_and(|start| start.is_empty() || start.ends_with('/'))
        };
        if matches!(promise.need, Need::File) {
            let folder = promise.file.trim_end_matches('/');
            let is_it = |known: &str| is_at(known, &promise.file) || path::is_within(known, folder);
            let lives = history.files.iter().filter(|(known, _)| is_it(known));
            return Ok(lives.map(|(_, life)| life.last_written).min());
        }
        // The name of a stub, or one in a comment, is in the text without being kept.
        let today = self.find(&promise.file).and_then(|file| self.text_of(&file));
        if today.is_some_and(|text| promise.need.is_met_by(&text)) {
            return Ok(None);
        }
        let mut kept = None;
        let is_wanted = |known: &str| is_at(known, &promise.file) || known == promise.other;
        history.read_versions(is_wanted, INPUT_LIMIT, |_, age, bytes| {
            kept = promise.need.is_met_by(&String::from_utf8_lossy(bytes)).then_some(age);
            if kept.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(kept)
    }
}

/// A file with its name in another folder, unless the name is common, or with another ending in its own.
fn stand_in<'h>(history: &'h History, file: &str) -> Option<&'h String> {
    const MOST_NAMESAKES: usize = 3;
    fn start(file: &str) -> (&str, Option<&str>) {
        (path::parent(file), path::name(file).split('.').next())
    }
    let mut namesakes = history.files.keys().filter(|known| path::name(known) == path::name(file));
    let moved = namesakes.next().filter(|_| namesakes.count() < MOST_NAMESAKES);
    let is_variant =
        |known: &&String| start(known) == start(file) && is_test_file(known) == is_test_file(file);
    moved.or_else(|| history.files.keys().find(is_variant))
}
