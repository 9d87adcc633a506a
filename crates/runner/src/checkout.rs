//! What a run needs to know of the user's checkout, which it only reads.

use std::collections::BTreeSet;

use gatewright_source::{Error, path};

use crate::branch::WORK;
use crate::git::Git;
use crate::worktree::{lent, submodules};

pub struct Checkout {
    root: String,
    pub head: String,
    /// Files that are edited or untracked, and so are not in the run.
    pub uncommitted: Vec<String>,
    /// The highest number among the branches of earlier runs.
    pub last_run: u32,
    /// The digests of the tasks in its history.
    pub(crate) merged_work: BTreeSet<String>,
}

/// `merge-tree --write-tree` came with this version.
const OLDEST_GIT: [u32; 2] = [2, 38];

impl Checkout {
    pub fn read(root: &str) -> Result<Self, Error> {
        let git = Git::at(root, None);
        let version = git.run(&["version"]).map_err(|error| error.hint("`run` needs git"))?;
        let numbers: Vec<u32> =
            version.split([' ', '.']).filter_map(|part| part.parse().ok()).take(2).collect();
        if numbers[..] < OLDEST_GIT[..] {
            return Err(Error::new(
                "git",
                format!("`run` needs 2.38 or later, and this is {version}"),
            ));
        }
        match git.run(&["rev-parse", "--show-prefix"]) {
            Ok(prefix) if prefix.is_empty() => {}
            Err(error) if error.cause.contains("safe.directory") => {
                return Err(Error::new(root, "belongs to another user, so git refuses to work in it").hint(
                    "if you trust it, run `git config --global --add safe.directory \"$PWD\"` at its top",
                ));
            }
            _ => {
                return Err(Error::new(root, "is not a git repository")
                    .hint("run `git init`, and make a first commit"));
            }
        }
        let head = git.resolve("HEAD^{commit}").ok_or_else(|| {
            Error::new(root, "has no commit to start from")
                .hint("make one; `git commit --allow-empty -m Start` will do")
        })?;
        let branches = git.run(&[
            "for-each-ref",
            "--format=%(refname)",
            "refs/heads/gatewright",
            "refs/heads/gatewright-task",
        ])?;
        if let Some(taken) = branches.lines().find(|branch| branch.matches('/').count() == 2) {
            return Err(Error::new(taken, "this branch is in the way of the run's branches")
                .hint("rename it with `git branch -m`"));
        }
        let numbers = branches
            .lines()
            .filter_map(|branch| branch.split('/').nth(3)?.strip_prefix("run-")?.parse().ok());
        Ok(Self {
            merged_work: merged_work(&git, &head)?,
            head,
            root: root.to_owned(),
            uncommitted: uncommitted(&git)?,
            last_run: numbers.max().unwrap_or(0),
        })
    }

    /// What `.worktreeinclude` lists, at the top or beside the config in `folder`.
    pub fn included(&self, folder: &str) -> Result<Vec<String>, Error> {
        lent::included(&Git::at(&self.root, None), folder)
    }

    pub fn holds(&self, file: &str) -> bool {
        Git::at(&self.root, None).resolve(&format!("{}:{file}", self.head)).is_some()
    }

    /// Finds what would otherwise stop the run at its first merge, after an agent has been paid for.
    pub fn check_means(&self, is_shared: bool) -> Result<(), Error> {
        let (git, head) = (Git::at(&self.root, None), &self.head);
        if git.signs_commits() {
            git.commit_as_user(&format!("{head}^{{tree}}"), head, "").map_err(|error| {
                Error::new("commit.gpgsign", format!("is set, and git cannot sign: {}", error.cause)).hint(
                    "unlock your key or set `user.signingkey`; or run `git config commit.gpgsign false`",
                )
            })?;
        }
        if is_shared && git.uses_lfs(head)? && git.run(&["lfs", "version"]).is_err() {
            return Err(Error::new(".gitattributes", "uses Git LFS, which is not installed")
                .hint("install it, and run `git lfs install`"));
        }
        Ok(())
    }

    /// The submodules that will be empty in a worktree, unless `setup` fills them.
    pub fn empty_submodules(&self) -> Result<Vec<String>, Error> {
        let ways = submodules::links(&Git::at(&self.root, None))?.into_iter().map(|(way, _)| way);
        let is_empty = |way: &String| {
            std::fs::metadata(path::join(&self.root, &format!("{way}/.git"))).is_err()
        };
        Ok(ways.filter(is_empty).collect())
    }
}

/// The files that are edited or untracked.
pub(crate) fn uncommitted(git: &Git<'_>) -> Result<Vec<String>, Error> {
    let status =
        git.list(&["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"])?;
    Ok(status.iter().filter_map(|line| line.get(3..)).map(str::to_owned).collect())
}

fn merged_work(git: &Git<'_>, head: &str) -> Result<BTreeSet<String>, Error> {
    const REVERTS: &str = "This reverts commit ";
    let listed = git.run(&[
        "rev-list",
        "--topo-order",
        "--no-commit-header",
        "--format=%x00%H%n%B",
        "--fixed-strings",
        &format!("--grep={WORK}: "),
        &format!("--grep={REVERTS}"),
        head,
    ])?;
    let (mut reverted, mut digests) = (BTreeSet::new(), BTreeSet::new());
    // The newest comes first, so a revert is met before what it undid, and none after the oldest task matters.
    let relevant = listed
        .rfind(WORK)
        .map_or(0, |last| listed[last..].find('\0').map_or(listed.len(), |end| last + end));
    for (commit, message) in
        listed[..relevant].split('\0').filter_map(|entry| entry.split_once('\n'))
    {
        if reverted.contains(commit) {
            continue;
        }
        for line in message.lines() {
            if let Some(undone) = line
                .strip_prefix(REVERTS)
                .and_then(|rest| rest.split(|letter: char| !letter.is_ascii_hexdigit()).next())
            {
                // A merge takes with it all that it brought in.
                let brought = git
                    .run(&["rev-list", &format!("{undone}~1..{undone}"), "--"])
                    .unwrap_or_default();
                reverted.extend(brought.lines().map(str::to_owned));
            }
            digests.extend(
                line.trim()
                    .strip_prefix(WORK)
                    .map(|rest| rest.trim_start_matches([':', ' ']).to_owned()),
            );
        }
    }
    Ok(digests)
}
