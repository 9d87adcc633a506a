//! What can be wrong with an agent's work. `explain` knows these, and `check` never reports them.

use gatewright_findings::{self as findings, Confidence, Severity};

use crate::report::Finding;

macro_rules! rules {
    ($($name:ident: $id:literal, $severity:ident, $summary:literal, $explanation:literal, $help:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Rule {
            $($name),*
        }

        pub static RULES: &[findings::Rule] = &[$(findings::Rule {
            id: $id,
            severity: Severity::$severity,
            confidence: Confidence::High,
            summary: $summary,
            explanation: $explanation,
            help: $help,
            bad: "",
            good: "",
        }),*];
    };
}

rules! {
    SetupFailed: "RUN-SETUP-FAILED", High, "The set-up command failed in a fresh worktree",
        "A worktree holds only what is committed, so a command that leans on an ignored file fails there.",
        "Make `setup` under [commands] pass in a fresh checkout.";
    AgentFailed: "RUN-AGENT-FAILED", High, "The agent exited with an error",
        "Its work is kept for the next attempt, but is not gated.",
        "Finish the task, and exit with 0.";
    AgentBlocked: "RUN-AGENT-BLOCKED", High, "The agent says that the task cannot be done as it stands",
        "Another attempt would meet the same gap, so there is none.",
        "Settle what it asks in the spec or the plan.";
    TimedOut: "RUN-TIMED-OUT", High, "The agent ran out of time",
        "Its process group is ended. The next attempt uses `models.planning`, if that is set.",
        "Go on from what is there, and make the edits early.";
    EmptyDiff: "RUN-EMPTY-DIFF", High, "The attempt changed no file",
        "A claim of success is no work. For an imported task that only says to check something, this is advice.",
        "Make the change in the worktree's files. Files that git ignores do not count.";
    IgnoredFile: "RUN-IGNORED-FILE", High, "Git ignores a file that the task names",
        "It would pass the gates in the worktree and be missing from the branch. In an imported plan, or where it may be build output in a folder that the task owns, this is advice.",
        "Delete it if it is not meant to be committed; otherwise `git add --force` it.";
    OutOfScope: "RUN-OUT-OF-SCOPE", High, "A file outside `files_touched` changed",
        "Tasks can run at once only because each keeps to its files. Lockfiles are exempt, and in an imported plan this is advice. If the work needs a file that no task owns, the person is asked once.",
        "Do the task within its own files. This one has been put back as it was.";
    FileNotMade: "RUN-FILE-NOT-MADE", High, "A file that the task says to create is not there",
        "Another tool's plan has no contract, so the files that a task names are all that can be looked up. If the task does not say `create` and the work has another file of that kind, this is advice.",
        "Create the file at the path that the task gives.";
    SubmoduleWork: "RUN-SUBMODULE-WORK", High, "Work was done inside a submodule",
        "The run's branch holds only the id of a submodule's commit, so nobody else could get this work. The worktree stays for as long as it holds it.",
        "Undo the change in the submodule and do the task outside it, or say that you are blocked.";
    UndoesTask: "RUN-UNDOES-TASK", High, "The work takes back what an earlier task merged",
        "This happens when an agent resets or switches to an older commit. If only a part of the earlier task is put back as it was, this is advice.",
        "Stay on the commit that the worktree starts from. This file has been restored; make your change to it again.";
    BranchMoved: "RUN-BRANCH-MOVED", Medium, "Something other than a merge moved the run's branch",
        "Only work that has passed the gates may be on that branch. It is put back, and any commits are kept on a branch of their own.",
        "Look at those commits, and take them by hand if you want them.";
    CheckoutChanged: "RUN-CHECKOUT-CHANGED", Medium, "Your own checkout changed while an agent ran",
        "A worktree is no sandbox, and nothing tells an agent's edits there from yours. They are left as they are, and are not in the run.",
        "If you did not make the change, look at `git status` and at the agent's command.";
    StashChanged: "RUN-STASH-CHANGED", Medium, "The stash changed during a task",
        "All worktrees share one stash, so an agent's `git stash` adds to yours or takes from it. Each such entry is also kept on a branch.",
        "Look at `git stash list`.";
    Secret: "RUN-SECRET", High, "A key or token was added",
        "Only a task's last attempt reaches the run's branch. The task's own branch keeps the key, so do not push that.",
        "Remove it, and read it from the environment.";
    TestFailed: "RUN-TEST-FAILED", High, "The test command failed",
        "It runs in the task's worktree, and again on the merge with the other tasks. A failure that was there before the run costs no retry.",
        "Mend the code, not the test.";
    LintFailed: "RUN-LINT-FAILED", High, "The lint command failed",
        "It runs in the task's worktree, and again on the merge with the other tasks.",
        "Mend what it reports.";
    TestDeleted: "RUN-TEST-DELETED", High, "A test was deleted or emptied",
        "A suite without its failing test proves nothing. A renamed or moved test is fine, and where the task says to remove something this is advice.",
        "Put the test back, and make it pass.";
    TestSkipped: "RUN-TEST-SKIPPED", High, "A test no longer runs",
        "A skipped test cannot fail. In a new file, or where the task says to skip it, this is advice.",
        "Let the test run, and make it pass.";
    TestProvesNothing: "RUN-TEST-PROVES-NOTHING", Medium, "A new test passes without the change",
        "The tests are run once more with the code as it was. The work is merged all the same, since a test may pin what was already true.",
        "Assert something that only this change makes true.";
    Unverified: "RUN-UNVERIFIED", Low, "A criterion or entity could not be checked",
        "It counts as neither passed nor failed.",
        "Check it in review.";
    Rejected: "RUN-REJECTED", High, "The person rejected a `manual` criterion",
        "Their reason goes into the next attempt's brief.",
        "Do what the person says.";
    MergeConflict: "RUN-MERGE-CONFLICT", High, "Another task changed the same lines first",
        "The task is done again from the new tip. Two conflicts cost no attempt.",
        "The worktree now starts from the others' work. Make the change again.";
    DependencyUnmerged: "RUN-DEPENDENCY-UNMERGED", High, "A task that this one needs is not on the run's branch",
        "The jobs of a shared run know of each other only through that branch. In a local run, this task was built on held work that then failed.",
        "Run that task's job first, with the same --run.";
}

impl Rule {
    pub fn finding(self, path: &str, message: impl Into<String>) -> Finding {
        let rule = &RULES[self as usize];
        Finding {
            rule: rule.id.into(),
            severity: rule.severity,
            path: path.into(),
            message: message.into(),
            help: rule.help.into(),
            output: String::new(),
        }
    }

    pub fn is(self, finding: &Finding) -> bool {
        finding.rule == RULES[self as usize].id
    }
}
