//! A promise of a plan that is done, and that the code does not keep today. Later work moves and
//! rewrites files, so what counts is whether it was ever kept.

use std::ops::ControlFlow;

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
        rule: &'static Rule,
        severity: Severity,
        fault: String,
    ) -> Verdict {
        // Whoever built it may have departed from the plan on purpose, as its summary would say.
        let severity = if severity == Severity::High { Severity::Medium } else { Severity::Low };
        let kept = self.plans.history().and_then(|it| Ok((it, self.when_kept(it, promise)?)));
        let history = match kept {
            Ok((history, Some(age))) => {
                let commit = history.commit(age);
                return Unverified(format!("it held in commit {commit}, but now {fault}"));
            }
            Ok((history, None)) => history,
            Err(unknown) => {
                let cure = unknown.explanation();
                return Unverified(format!("{fault}; cannot tell if it once held, since {cure}"));
            }
        };
        let is_namesake = |file: &&String| path::name(file) == path::name(&promise.file);
        let mut namesakes = history.files.keys().filter(is_namesake);
        match namesakes.next().filter(|_| matches!(promise.need, Need::File)) {
            Some(other) if namesakes.nth(2).is_none() => {
                Broken(rule, Severity::Low, format!("{fault}, though git knows `{other}`"))
            }
            _ => Broken(rule, severity, format!("{fault}, now or in any commit")),
        }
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
