//! What can be wrong with an agent's work. `explain` knows these, and `check` never reports them.

use gatewright_findings::Rule;

use crate::report::Finding;

pub(crate) trait Raise {
    /// `path` is empty if the finding is about no one file.
    fn finding(&'static self, path: &str, message: impl Into<String>) -> Finding;
}

impl Raise for Rule {
    fn finding(&'static self, path: &str, message: impl Into<String>) -> Finding {
        gatewright_findings::Finding::new(self, path, message).into()
    }
}

gatewright_findings::rules! {
    scope: Workflow;

    SETUP_FAILED = "RUN-SETUP-FAILED", High, "The set-up command failed in a fresh worktree",
    explanation: "A worktree holds only what is committed, so a command that leans on an ignored file fails there.",
    help: "Make `setup` under [commands] pass in a fresh checkout.";

    AGENT_FAILED = "RUN-AGENT-FAILED", High, "The agent exited with an error",
    explanation: "Its work is kept for the next attempt, but is not gated.",
    help: "Finish the task, and exit with 0.";

    AGENT_BLOCKED = "RUN-AGENT-BLOCKED", High,
    "The agent says that the task cannot be done as it stands",
    explanation: "Another attempt would meet the same gap, so there is none.",
    help: "Settle what it asks in the spec or the plan.";

    TIMED_OUT = "RUN-TIMED-OUT", High, "The agent ran out of time",
    explanation: "Its process group is ended. The next attempt uses `models.planning`, if that is set.",
    help: "Go on from what is there, and make the edits early.";

    EMPTY_DIFF = "RUN-EMPTY-DIFF", High, "The attempt changed no file",
    explanation: "A claim of success is no work. For an imported task that only says to check something, this is advice.",
    help: "Make the change in the worktree's files. Files that git ignores do not count.";

    IGNORED_FILE = "RUN-IGNORED-FILE", High, "Git ignores a file that the task names",
    explanation: "It would pass the gates in the worktree and be missing from the branch. In an imported plan, or where it may be build output in a folder that the task owns, this is advice.",
    help: "Delete it if it is not meant to be committed; otherwise `git add --force` it.";

    OUT_OF_SCOPE = "RUN-OUT-OF-SCOPE", High, "A file outside `files_touched` changed",
    explanation: "Tasks can run at once only because each keeps to its files. Lockfiles are exempt, and in an imported plan this is advice. If the work needs a file that no task owns, the person is asked once.",
    help: "Do the task within its own files. This one has been put back as it was.";

    FILE_NOT_MADE = "RUN-FILE-NOT-MADE", High, "A file that the task says to create is not there",
    explanation: "Another tool's plan has no contract, so the files that a task names are all that can be looked up. If the task does not say `create` and the work has another file of that kind, this is advice.",
    help: "Create the file at the path that the task gives.";

    SUBMODULE_WORK = "RUN-SUBMODULE-WORK", High, "Work was done inside a submodule",
    explanation: "The run's branch holds only the id of a submodule's commit, so nobody else could get this work. The worktree stays for as long as it holds it.",
    help: "Undo the change in the submodule and do the task outside it, or say that you are blocked.";

    UNDOES_TASK = "RUN-UNDOES-TASK", High, "The work takes back what an earlier task merged",
    explanation: "This happens when an agent resets or switches to an older commit. If only a part of the earlier task is put back as it was, this is advice.",
    help: "Stay on the commit that the worktree starts from. This file has been restored; make your change to it again.";

    BRANCH_MOVED = "RUN-BRANCH-MOVED", Medium,
    "Something other than a merge moved the run's branch",
    explanation: "Only work that has passed the gates may be on that branch. It is put back, and any commits are kept on a branch of their own.",
    help: "Look at those commits, and take them by hand if you want them.";

    CHECKOUT_CHANGED = "RUN-CHECKOUT-CHANGED", Medium,
    "Your own checkout changed while an agent ran",
    explanation: "A worktree is no sandbox, and nothing tells an agent's edits there from yours. They are left as they are, and are not in the run.",
    help: "If you did not make the change, look at `git status` and at the agent's command.";

    STASH_CHANGED = "RUN-STASH-CHANGED", Medium, "The stash changed during a task",
    explanation: "All worktrees share one stash, so an agent's `git stash` adds to yours or takes from it. Each such entry is also kept on a branch.",
    help: "Look at `git stash list`.";

    SECRET = "RUN-SECRET", High, "A key or token was added",
    explanation: "Only a task's last attempt reaches the run's branch. The task's own branch keeps the key, so do not push that.",
    help: "Remove it, and read it from the environment.";

    TEST_FAILED = "RUN-TEST-FAILED", High, "The test command failed",
    explanation: "It runs in the task's worktree, and again on the merge with the other tasks. A failure that was there before the run costs no retry.",
    help: "Mend the code, not the test.";

    LINT_FAILED = "RUN-LINT-FAILED", High, "The lint command failed",
    explanation: "It runs in the task's worktree, and again on the merge with the other tasks.",
    help: "Mend what it reports.";

    TEST_DELETED = "RUN-TEST-DELETED", High, "A test was deleted or emptied",
    explanation: "A suite without its failing test proves nothing. A test may be renamed or moved, or go with its code. If the task orders this very test removed, or the person agrees, this is advice.",
    help: "Put the test back, and make it pass.";

    TEST_SKIPPED = "RUN-TEST-SKIPPED", High, "A test no longer runs",
    explanation: "A skipped test cannot fail. A skip under a condition is advice, and so is one that the task orders by name or that the person agrees to.",
    help: "Let the test run, and make it pass.";

    TEST_PROVES_NOTHING = "RUN-TEST-PROVES-NOTHING", Medium, "A new test passes without the change",
    explanation: "The tests are run once more with the code as it was. This alone refuses no work, since a test may pin what was already true; a criterion with `regression_guard` is not reported. If no test of the task fails there, that is `CONTRACT-UNPROVEN-CHANGE`.",
    help: "Assert something that only this change makes true.";

    UNVERIFIED = "RUN-UNVERIFIED", Low, "A criterion or entity could not be checked",
    explanation: "Gatewright has no way to look it up or to run it, so it counts as neither passed nor failed.",
    help: "Check it in review.";

    REJECTED = "RUN-REJECTED", High, "The person rejected a `manual` criterion",
    explanation: "Their reason goes into the next attempt's brief.",
    help: "Do what the person says.";

    MERGE_CONFLICT = "RUN-MERGE-CONFLICT", High, "Another task changed the same lines first",
    explanation: "The task is done again from the new tip. Two conflicts cost no attempt.",
    help: "The worktree now starts from the others' work. Make the change again.";

    DEPENDENCY_UNMERGED = "RUN-DEPENDENCY-UNMERGED", High,
    "A task that this one needs is not on the run's branch",
    explanation: "The jobs of a shared run know of each other only through that branch. In a local run, this task was built on held work that then failed.",
    help: "Run that task's job first, with the same --run.";
}
