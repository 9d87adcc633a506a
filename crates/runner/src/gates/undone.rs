//! Work that takes back what an earlier task of the run has merged.

use std::collections::BTreeSet;

use gatewright_source::{Error, path};

use crate::Task;
use crate::git::Change;
use crate::job_context::JobContext;
use crate::report::Finding;
use crate::rules::{self, Raise};
use crate::worktree::Worktree;

/// The newest commits that touch the same files are enough to notice a step back.
const MOST_COMMITS: usize = 20;

pub(crate) fn findings(
    context: &JobContext<'_>,
    worktree: &Worktree<'_>,
    task: &Task,
    commit: &str,
) -> Result<Vec<Finding>, Error> {
    let (git, base, start) = (&worktree.git, worktree.base(), &context.inputs.start);
    if base == *start && worktree.went_back_to().is_none() {
        return Ok(Vec::new());
    }
    let own = git.changes(&base, commit)?;
    if own.is_empty() {
        return Ok(Vec::new());
    }
    let finding = |file: &str, how: &str| {
        rules::UNDOES_TASK
            .finding(file, format!("{how}, and `{file}` has lost what was merged before"))
    };
    if let Some(older) = worktree.went_back_to() {
        let mut lost = Vec::new();
        for skipped in git.changes(&older, &base)? {
            if let Some(now) = own.iter().find(|change| change.file == skipped.file)
                && !still_holds(context, &skipped, now)
            {
                lost.push(finding(&skipped.file, &format!("the agent went back to {older:.12}")));
            }
        }
        if !lost.is_empty() {
            return Ok(lost);
        }
    }
    // Files can be taken from another commit without moving HEAD, so their content decides too.
    let mut findings = Vec::new();
    let files: Vec<&str> =
        own.iter().map(|change| change.file.as_str()).filter(|file| !file.contains('\n')).collect();
    let range = format!("{start}..{base}\n--\n{}", files.join("\n"));
    let earlier =
        git.run_on(&["--literal-pathspecs", "rev-list", "--no-merges", "--stdin"], range)?;
    for merged in earlier.lines().take(MOST_COMMITS) {
        let mut its = git.changes(&format!("{merged}^"), merged)?;
        its.retain(|change| change.file != context.inputs.plan);
        let is_taken_back = |change: &Change| {
            own.iter().any(|now| now.file == change.file && now.ids[1] == change.ids[0])
        };
        let says_so = |change: &Change| {
            let name = path::name(&change.file);
            let is_deleted =
                own.iter().any(|now| now.file == change.file && now.modes[1] == "000000");
            is_deleted && (task.work.title.contains(name) || task.work.description.contains(name))
        };
        let is_undone_whole = its.iter().all(is_taken_back) && !its.iter().any(says_so);
        for change in its.iter().filter(|change| is_taken_back(change) && !says_so(change)) {
            let how = format!("the work puts back the state before {merged:.12}");
            findings.push(finding(&change.file, &how).only_advice_if(!is_undone_whole));
        }
    }
    Ok(findings)
}

/// Whether every line that `skipped` added is in the file as it is `now`, and none that it removed is back.
fn still_holds(context: &JobContext<'_>, skipped: &Change, now: &Change) -> bool {
    let text = |id: &String| context.git().run(&["cat-file", "blob", id]).unwrap_or_default();
    let [before, after, now] = [&skipped.ids[0], &skipped.ids[1], &now.ids[1]].map(text);
    let [before, after, now] =
        [&before, &after, &now].map(|text| BTreeSet::from_iter(text.lines()));
    now != before
        && after.difference(&before).all(|line| now.contains(line))
        && !before.difference(&after).any(|line| now.contains(line))
}
