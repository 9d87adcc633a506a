//! Decides what becomes of work that has passed its own gates: it is merged, held back or refused.

mod candidate;
mod held;

use std::time::Duration;

use gatewright_source::Error;
use serde::{Deserialize, Serialize};

use self::candidate::Tried;
use self::held::Contribution;
use crate::branch::Tip;
use crate::job_context::JobContext;
use crate::report::Finding;
use crate::rules::{self, Raise};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub task: usize,
    pub base: String,
    pub commit: String,
    /// The person has had the worktree to look at since the gates.
    pub may_be_edited: bool,
    pub may_be_held: bool,
    pub is_last_attempt: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub(crate) enum Merge {
    Merged {
        commit: String,
        /// The project's tests fail if its code is broken.
        #[serde(default)]
        is_tested: bool,
        /// The tasks in the same commit.
        #[serde(default)]
        with: Vec<usize>,
    },
    /// `retry_from` is the merge that failed its tests; after a conflict there is none.
    Refused {
        #[serde(rename = "tip")]
        base: String,
        retry_from: Option<String>,
        findings: Vec<Finding>,
    },
    /// Another attempt would fail in the same way.
    Hopeless { findings: Vec<Finding> },
    /// The tests fail, and another task may make them pass.
    Held,
    /// The worktree is no longer what was gated.
    Edited,
}

impl Merge {
    fn of(task: usize, tip: &Tip) -> Option<Self> {
        let commit = tip.commit_of(task)?;
        let with = tip.merged.iter().filter(|(other, its)| *other != task && its == commit);
        Some(Self::Merged {
            commit: commit.to_owned(),
            is_tested: tip.tested.contains(&task),
            with: with.map(|(other, _)| *other).collect(),
        })
    }
}

impl JobContext<'_> {
    /// `step` gives an outcome, or a commit to publish.
    fn advance_branch(
        &self,
        task: usize,
        step: impl Fn(&Tip, Vec<Contribution>) -> Result<Result<String, Merge>, Error>,
    ) -> Result<Merge, Error> {
        // Each lost race means that another task is in, so this many tries are enough.
        for _ in 0..self.inputs.tasks.len() + 4 {
            let (tip, held) = self.tip_and_held()?;
            if let Some(merged) = Merge::of(task, &tip) {
                return Ok(merged);
            }
            match step(&tip, held)? {
                Err(outcome) => return Ok(outcome),
                Ok(commit) if self.publish(&tip.commit, &commit)? => {}
                Ok(_) => {
                    self.job_folder.log("another job pushed first; merging again");
                    std::thread::sleep(Duration::from_millis(fastrand::u64(20..300)));
                }
            }
        }
        Err(Error::new(
            self.inputs.branch(self.project),
            "keeps moving, so the task could not be added",
        ))
    }

    pub(crate) fn record_decision(&self, task: usize, decision: &str) -> Result<Merge, Error> {
        self.advance_branch(task, |tip, _| {
            let (tree, message) =
                (format!("{}^{{tree}}", tip.commit), self.message(&[task], &[], Some(decision)));
            self.git().commit_as_user(&self.ticked(&tree, &[task])?, &tip.commit, &message).map(Ok)
        })
    }

    pub(crate) fn merge(&self, offer: &Offer) -> Result<Merge, Error> {
        let Offer { task, base, commit, .. } = offer.clone();
        let files =
            self.git().changes(&base, &commit)?.into_iter().map(|change| change.file).collect();
        let own = Contribution { task, base, commit, files };
        self.advance_branch(task, |tip, mut held| {
            held.retain(|work| work.task != task);
            let outcome = self.place(offer, &own, tip, &held)?;
            held.extend(matches!(outcome, Err(Merge::Held)).then(|| own.clone()));
            held.sort_by_key(|work| work.task);
            self.hold(&held).map(|()| outcome)
        })
    }

    /// Tries the work with all that is held, then with what it needs of that, and then alone.
    fn place(
        &self,
        offer: &Offer,
        own: &Contribution,
        tip: &Tip,
        held: &[Contribution],
    ) -> Result<Result<String, Merge>, Error> {
        let findings = self.missing_dependencies(own.task, tip, held);
        if !findings.is_empty() {
            return Ok(Err(Merge::Hopeless { findings }));
        }
        let needed = self.needed_by(own.task, held);
        let foundation = self.foundation(tip, &needed)?;
        let on_foundation = match self.stack(&foundation, std::slice::from_ref(own))? {
            Ok(tree) => tree,
            Err(files) => {
                let said = format!(
                    "other tasks have since changed {}; `git diff {} {}` shows this attempt",
                    files.join(", "),
                    own.base,
                    own.commit
                );
                let conflict =
                    rules::MERGE_CONFLICT.finding(files.first().map_or("", String::as_str), said);
                return Ok(Err(Merge::Refused {
                    base: foundation,
                    retry_from: None,
                    findings: vec![conflict],
                }));
            }
        };
        let coming = self.still_to_come(own.task, tip, held);
        // If no later task can make the held tests pass, this one has to.
        let owes_tests = !own.is_only_tests()
            && !own.code().is_empty()
            && needed.iter().any(|work| work.is_only_tests() && !self.may_yet_pass(work, &coming));
        let may_go_alone = !owes_tests && needed.iter().all(Contribution::is_only_tests);
        let mut companies: Vec<&[Contribution]> = Vec::from_iter(offer.may_be_held.then_some(held));
        companies.push(&needed);
        companies.extend(may_go_alone.then_some(&[][..]));
        companies.dedup_by_key(|company| company.len());
        let (mut findings, mut has_failed_alone) = (Vec::new(), false);
        for company in companies {
            let mut works = [company, std::slice::from_ref(own)].concat();
            works.sort_by_key(|work| work.task);
            let tree = match company.is_empty() && needed.is_empty() {
                true => Ok(on_foundation.clone()),
                false => self.stack(&tip.commit, &works)?,
            };
            let Ok(tree) = tree else { continue };
            match self.try_candidate(tip, &tree, &works)? {
                Tried::Passed(commit) => return Ok(Ok(commit)),
                Tried::Failed(failures) => {
                    (findings, has_failed_alone) = (failures, company.is_empty())
                }
            }
        }
        let baseline = self.baseline();
        let is_red = !baseline.failures.is_empty()
            && self.git().changes(&baseline.commit, &tip.commit)?.is_empty();
        let is_inherited = is_red && findings.iter().all(|finding| baseline.explains(finding));
        let may_pass_later = match () {
            () if is_red => is_inherited || offer.is_last_attempt || own.is_only_tests(),
            () => own.is_only_tests() || !(has_failed_alone || owes_tests),
        };
        if findings.is_empty() {
            let said = "it is in conflict with the held work that it builds on";
            findings.push(rules::MERGE_CONFLICT.finding("", said));
        }
        Ok(Err(if offer.may_be_held && may_pass_later && !coming.is_empty() {
            self.job_folder.log("held back, until another task makes the tests pass");
            Merge::Held
        } else if is_inherited {
            for finding in &mut findings {
                finding.message += ", and also fails without this task's change";
                finding.help = "Mend that on your own branch, or add a task that does.".into();
            }
            Merge::Hopeless { findings }
        } else {
            let retry_from =
                self.git().commit(&on_foundation, &[&foundation], "A merge that failed")?;
            Merge::Refused { base: foundation, retry_from: Some(retry_from), findings }
        }))
    }
}
