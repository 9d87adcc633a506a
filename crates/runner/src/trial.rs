//! Tries a commit as a fresh clone would hold it: in a new worktree, away from the user's checkout.

mod baseline;

use std::fs;
use std::path::PathBuf;

use gatewright_source::{Error, path};

pub(crate) use self::baseline::Baseline;
use crate::git::Git;
use crate::job_context::{Checked, JobContext, read_note, write_note};
use crate::report::Finding;
use crate::worktree;

/// `sitecustomize.py` knows a trial's folder by this.
pub(crate) const PREFIX: &str = "gatewright-trial-";
/// Holds the folder of the trial that is under way. There is one at a time.
const NOTE: &str = "trial.json";
/// No language reads this.
pub(crate) const BROKEN: &str = ")( gatewright broke this file, to see whether the tests notice\n";

pub(crate) struct Trial<'s> {
    context: &'s JobContext<'s>,
    git: Git<'s>,
    set_up_failure: Option<Finding>,
}

/// Node, Cargo and others search the folders above a project, and would find the user's files.
pub(crate) fn neutral_ground(root: &str) -> Result<PathBuf, Error> {
    let is_neutral = |folder: &PathBuf| {
        !folder.starts_with(root)
            && folder.ancestors().all(|above| !above.join("node_modules").exists())
    };
    let usual = [std::env::temp_dir(), "/var/tmp".into()];
    usual.iter().filter_map(|folder| folder.canonicalize().ok()).find(is_neutral).ok_or_else(|| {
        Error::new(
            "TMPDIR",
            "tests are run there, but it is inside the project or below a `node_modules`",
        )
        .hint("set TMPDIR to another folder")
    })
}

fn clear_away(context: &JobContext<'_>) {
    let note = context.file_of_run(NOTE);
    let folder = read_note::<String>(&note);
    if let Some(folder) =
        folder.filter(|folder| path::name(path::parent(folder)).starts_with(PREFIX))
    {
        worktree::discard(&context.git(), &folder);
        fs::remove_dir_all(path::parent(&folder)).ok();
    }
    fs::remove_file(note).ok();
}

impl Drop for Trial<'_> {
    fn drop(&mut self) {
        clear_away(self.context);
    }
}

impl<'s> Trial<'s> {
    pub fn of(context: &'s JobContext<'s>, commit: &str) -> Result<Self, Error> {
        clear_away(context);
        let (root, ground) = (context.project.root, neutral_ground(context.project.root)?);
        let holder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(&ground);
        let holder = holder.map_err(|error| Error::io(ground.to_string_lossy(), &error))?.keep();
        let name = Some(path::name(root)).filter(|name| !name.is_empty()).unwrap_or("project");
        let folder = path::join(&path::from_native(&holder).unwrap_or_default(), name);
        gatewright_source::boundary::add_scratch(folder.clone());
        write_note(&context.file_of_run(NOTE), &folder)?;
        let (git, _) = worktree::add(&context.git(), &folder, commit)?;
        let mut trial = Self { context, git, set_up_failure: None };
        trial.git.run(&["read-tree", "--reset", "-u", "HEAD"])?;
        trial.set_up_failure = context.set_up(&trial.git)?.1;
        Ok(trial)
    }

    pub fn folder(&self) -> &str {
        self.git.folder()
    }

    pub fn run_commands(&self) -> Result<Checked, Error> {
        let mut checked = match &self.set_up_failure {
            Some(failure) => Checked { findings: vec![failure.clone()], ..Checked::default() },
            None => self.context.run_commands(self.folder())?,
        };
        // The folder will be gone by the time that anyone reads this.
        for finding in &mut checked.findings {
            finding.output = finding.output.replace(self.folder(), ".");
        }
        Ok(checked)
    }

    /// Whether the project's tests fail with these files broken. `None` if there is none to break.
    pub fn tests_depend_on(&self, files: &[String]) -> Result<Option<bool>, Error> {
        let Some(line) = &self.context.inputs.commands.test else { return Ok(None) };
        let mut originals = Vec::new();
        for file in files.iter().map(|file| path::join(self.folder(), file)) {
            if fs::symlink_metadata(&file).is_ok_and(|about| about.is_file())
                && let Ok(bytes) = fs::read(&file)
                && fs::write(&file, BROKEN).is_ok()
            {
                originals.push((file, bytes));
            }
        }
        if originals.is_empty() {
            return Ok(None);
        }
        self.context.job_folder.log("the tests once more, with the source broken on purpose");
        let finished = self.context.shell(line, self.folder())?;
        for (file, bytes) in originals {
            fs::write(&file, bytes).map_err(|error| Error::io(&file, &error))?;
        }
        Ok(Some(finished.code != Some(0)))
    }
}
