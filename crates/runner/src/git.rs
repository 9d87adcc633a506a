//! Git, through plumbing alone, so that no hook runs and the user's index is never written.

use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use gatewright_drivers::JobFolder;
use gatewright_source::Error;
use gatewright_source::escape::terminal;

const SETTINGS: [&str; 7] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "submodule.recurse=false",
    "core.safecrlf=false",
    "core.quotePath=false",
];
pub(crate) const SUBMODULE_MODE: &str = "160000";

#[derive(Clone)]
pub(crate) struct Git<'a> {
    folder: String,
    /// Named outright for a worktree, whose `.git` file an agent may have damaged.
    git_folder: Option<String>,
    index: Option<String>,
    job_folder: Option<&'a JobFolder>,
}

/// One file's line in `git diff --raw`. A side that lacks the file has a mode of zeros.
pub(crate) struct Change {
    pub file: String,
    pub modes: [String; 2],
    pub ids: [String; 2],
}

impl Change {
    pub fn is_addition(&self) -> bool {
        self.modes[0] == "000000"
    }
}

/// Git fails if it lists worktrees while another is half made.
pub(crate) fn one_worktree_at_a_time() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Git<'a> {
    pub fn at(folder: &str, job_folder: Option<&'a JobFolder>) -> Self {
        Self { folder: folder.into(), git_folder: None, index: None, job_folder }
    }

    pub fn in_folder(&self, folder: &str) -> Self {
        Self::at(folder, self.job_folder)
    }

    pub fn in_worktree(&self, folder: &str, git_folder: &str) -> Self {
        Self { git_folder: Some(git_folder.into()), ..self.in_folder(folder) }
    }

    pub fn folder(&self) -> &str {
        &self.folder
    }

    pub fn output(&self, arguments: &[&str], input: &[u8]) -> Result<Output, Error> {
        let mut git = Command::new("git");
        gatewright_drivers::leave_repository(&mut git);
        git.current_dir(&self.folder)
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("LC_ALL", "C")
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .envs(self.index.iter().map(|index| ("GIT_INDEX_FILE", index)));
        if let Some(git_folder) = &self.git_folder {
            // Tests need every file, however few the user has checked out.
            git.args(["-c", "core.sparseCheckout=false", "-c", "index.sparse=false"]);
            git.env("GIT_DIR", git_folder).env("GIT_WORK_TREE", &self.folder);
        }
        // Ctrl-C must not stop git half way. Remotes and signing may need the terminal, and are safe to stop.
        #[cfg(unix)]
        if !matches!(arguments.first(), Some(&"fetch" | &"push" | &"ls-remote" | &"lfs"))
            && !arguments.contains(&"--gpg-sign")
        {
            std::os::unix::process::CommandExt::process_group(&mut git, 0);
        }
        let stdin = self.job_folder.map_or(Ok(Stdio::null()), |job_folder| job_folder.stdin(input));
        stdin
            .and_then(|stdin| git.args(arguments).stdin(stdin).output())
            .map_err(|error| Error::io("git", &error))
    }

    pub fn bytes(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, Error> {
        let output = self.output(arguments, input)?;
        if output.status.success() { Ok(output.stdout) } else { Err(failure(arguments, &output)) }
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String, Error> {
        self.run_on(arguments, "")
    }

    pub fn run_on(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Result<String, Error> {
        let said = self.bytes(arguments, input.as_ref())?;
        Ok(String::from_utf8_lossy(&said).trim_end_matches(['\n', '\r']).to_owned())
    }

    /// For output under `-z`.
    pub fn list(&self, arguments: &[&str]) -> Result<Vec<String>, Error> {
        Ok(self.run(arguments)?.split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn resolve(&self, revision: &str) -> Option<String> {
        self.run(&["rev-parse", "--verify", "--quiet", revision]).ok()
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> bool {
        older == newer || self.run(&["merge-base", "--is-ancestor", older, newer]).is_ok()
    }

    /// What differs between two commits.
    pub fn changes(&self, before: &str, after: &str) -> Result<Vec<Change>, Error> {
        self.raw_diff(&["diff-tree", "-r", before, after])
    }

    pub fn raw_diff(&self, command: &[&str]) -> Result<Vec<Change>, Error> {
        let flags = ["-z", "--no-renames", "--ignore-submodules=dirty", "--"];
        let records = self.list(&[command, &flags].concat())?;
        let change = |[about, file]: &[String; 2]| {
            let mut fields = about.trim_start_matches(':').split(' ').map(str::to_owned);
            let mut pair = || Some([fields.next()?, fields.next()?]);
            Some(Change { file: file.clone(), modes: pair()?, ids: pair()? })
        };
        Ok(records.as_chunks().0.iter().filter_map(change).collect())
    }

    /// The tree of `commit` after `edit`, which gets a git with an index of its own.
    pub fn edited_tree(
        &self,
        commit: &str,
        edit: impl FnOnce(&Self) -> Result<String, Error>,
    ) -> Result<String, Error> {
        let scratch = tempfile::tempdir().map_err(|error| Error::io("TMPDIR", &error))?;
        let index = Some(scratch.path().join("index").to_string_lossy().into_owned());
        let git = Self { index, ..self.clone() };
        git.run(&["read-tree", commit])?;
        edit(&git)?;
        git.run(&["write-tree"])
    }

    /// Makes these files in the index what they are in `commit`.
    pub fn unstage(&self, commit: &str, files: &[String]) -> Result<String, Error> {
        let from_input = ["--pathspec-from-file=-", "--pathspec-file-nul"];
        let reset = ["--literal-pathspecs", "reset", "--quiet", "--no-refresh", commit];
        self.run_on(&[&reset[..], &from_input].concat(), files.join("\0"))
    }

    /// A commit that is only for us and for the task's branch, so it is not signed.
    pub fn commit(&self, tree: &str, parents: &[&str], message: &str) -> Result<String, Error> {
        self.commit_with(tree, parents, message, "--no-gpg-sign")
    }

    /// A commit for the run's branch. `commit-tree` does not itself obey `commit.gpgsign`.
    pub fn commit_as_user(&self, tree: &str, parent: &str, message: &str) -> Result<String, Error> {
        let signing = if self.signs_commits() { "--gpg-sign" } else { "--no-gpg-sign" };
        self.commit_with(tree, &[parent], message, signing)
    }

    pub fn signs_commits(&self) -> bool {
        self.run(&["config", "--type=bool", "commit.gpgsign"]).is_ok_and(|value| value == "true")
    }

    /// By the user, or by us where git knows no user.
    fn commit_with(
        &self,
        tree: &str,
        parents: &[&str],
        message: &str,
        signing: &str,
    ) -> Result<String, Error> {
        static HAS_IDENTITY: OnceLock<bool> = OnceLock::new();
        let has_identity = HAS_IDENTITY.get_or_init(|| {
            ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"]
                .iter()
                .all(|who| self.run(&["var", who]).is_ok())
        });
        let mut arguments = if *has_identity {
            Vec::new()
        } else {
            vec!["-c", "user.name=gatewright", "-c", "user.email=gatewright@localhost"]
        };
        arguments.extend(["commit-tree", signing, tree]);
        arguments.extend(parents.iter().flat_map(|parent| ["-p", parent]));
        let printable: String = message.lines().map(|line| terminal(line) + "\n").collect();
        self.run_on(&arguments, printable)
    }

    /// Whether some `.gitattributes` hands files to Git LFS. `place` is a commit, or `--untracked`
    /// for the files on disk.
    pub fn uses_lfs(&self, place: &str) -> Result<bool, Error> {
        let pattern = "^[[:space:]]*[^#[:space:]].*[[:space:]]filter=lfs";
        let search =
            ["grep", "--quiet", "-E", "-e", pattern, place, "--", ":(glob)**/.gitattributes"];
        let output = self.output(&search, b"")?;
        match output.status.code() {
            Some(code @ (0 | 1)) => Ok(code == 0),
            _ => Err(failure(&search, &output)),
        }
    }
}

pub(crate) fn failure(arguments: &[&str], output: &Output) -> Error {
    let said = String::from_utf8_lossy(&output.stderr);
    let verb =
        arguments.iter().find(|word| !word.starts_with('-') && !word.contains('=')).unwrap_or(&"");
    Error::new(format!("git {verb}"), gatewright_source::text::shorten(said.trim(), 400))
}
