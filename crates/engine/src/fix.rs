//! Applies fixes in memory, round after round, until none is left.

use std::collections::BTreeMap;

use gatewright_findings::{Finding, Fix, Safety, fix};
use gatewright_source::overlay::Overlay;
use gatewright_source::write::{Change, write_all};
use gatewright_source::{Error, Text};
use gatewright_workflow::Replacement;

use crate::{Environment, Outcome, Request, check};
use gatewright_findings::mask::{Mask, Masks};

/// One fix can uncover another fault, as when a front matter first parses.
const MOST_ROUNDS: usize = 10;

pub struct Rewrite {
    change: Change,
    root: String,
    fixes: usize,
    mask: Mask,
}

impl Rewrite {
    pub(crate) fn replacement(&self, environment: Environment<'_>) -> Replacement {
        let text = |bytes: &Vec<u8>| Text::decode(bytes).verbatim();
        let Change { path, before, after } = &self.change;
        Replacement {
            path: environment.show(path),
            before: before.as_ref().map(text),
            after: Some(text(after)),
        }
    }
}

pub(crate) fn rewrites<'t>(
    findings: &[Finding],
    allowed: Safety,
    root: &str,
    text_of: impl Fn(&str) -> Option<&'t Text>,
    masks: &Masks,
) -> Vec<Rewrite> {
    let mut by_file: BTreeMap<&str, Vec<&Fix>> = BTreeMap::new();
    for finding in findings {
        if let Some(fix) = finding
            .fix
            .as_ref()
            .filter(|fix| fix.safety == Safety::Safe || allowed == Safety::Unsafe)
        {
            by_file.entry(&finding.place.path).or_default().push(fix);
        }
    }
    let rewrite = |(file, fixes): (&str, Vec<&Fix>)| {
        let text = text_of(file).filter(|text| text.flaw.is_none())?;
        let before = text.verbatim();
        let (after, fixes) = fix::apply(&before, fixes);
        let change = Change {
            path: file.to_owned(),
            before: Some(text.encode(&before)),
            after: text.encode(&after),
        };
        (after != before).then(|| Rewrite {
            change,
            root: root.to_owned(),
            fixes,
            mask: masks.of(file).clone(),
        })
    };
    by_file.into_iter().filter_map(rewrite).collect()
}

pub struct Fixed {
    /// What is left once the fixes are in.
    pub outcome: Outcome,
    rewrites: Vec<Rewrite>,
}

/// A file before and after, with secrets masked.
pub struct Preview {
    pub path: String,
    pub before: String,
    pub after: String,
}

pub fn settle(environment: Environment<'_>, request: &Request) -> Result<Fixed, Error> {
    let mut rewrites: BTreeMap<String, Rewrite> = BTreeMap::new();
    let mut round = 0;
    loop {
        let contents = rewrites
            .iter()
            .map(|(file, rewrite)| (file.clone(), Some(rewrite.change.after.clone())))
            .collect();
        let overlay = Overlay { base: environment.files, contents };
        let mut outcome = check(Environment { files: &overlay, ..environment }, request)?;
        if outcome.rewrites.is_empty() || round == MOST_ROUNDS {
            outcome.report.fixed = rewrites.values().map(|rewrite| rewrite.fixes).sum();
            return Ok(Fixed { outcome, rewrites: rewrites.into_values().collect() });
        }
        for mut rewrite in outcome.rewrites {
            if let Some(earlier) = rewrites.remove(&rewrite.change.path) {
                rewrite.change.before = earlier.change.before;
                rewrite.fixes += earlier.fixes;
            }
            rewrites.insert(rewrite.change.path.clone(), rewrite);
        }
        round += 1;
    }
}

impl Fixed {
    pub fn previews(&self, environment: Environment<'_>) -> Vec<Preview> {
        let preview = |rewrite: &Rewrite| {
            // UTF-8 keeps its byte order mark, so that the diff applies.
            let show = |bytes: &[u8]| match std::str::from_utf8(bytes) {
                Ok(text) if !text.contains('\0') => rewrite.mask.apply(text),
                _ => rewrite.mask.apply(Text::decode(bytes).as_str()),
            };
            let Change { path, before, after } = &rewrite.change;
            Preview {
                path: environment.show(path),
                before: show(before.as_deref().unwrap_or_default()),
                after: show(after),
            }
        };
        self.rewrites.iter().map(preview).collect()
    }

    pub fn write(self, environment: Environment<'_>) -> Result<Outcome, Error> {
        let mut by_root: BTreeMap<String, Vec<Change>> = BTreeMap::new();
        for rewrite in self.rewrites {
            by_root.entry(rewrite.root).or_default().push(rewrite.change);
        }
        for (root, changes) in by_root {
            write_all(&root, &changes).map_err(|error| environment.show_error(error))?;
        }
        Ok(self.outcome)
    }
}
