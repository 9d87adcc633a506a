//! The folder in which one job keeps its log and notes, and through which it starts programs one at a time.
//!
//! Every program gets the same locked file as its standard input. The lock outlives us if we are killed,
//! so the next job can tell that one of those programs is still running.

use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use gatewright_source::{Error, path};
use gatewright_workflow::Finished;

use crate::effects::finished;
use crate::process::{self, Wiring};
use crate::secrets::Secrets;

pub struct JobFolder {
    folder: String,
    input: File,
    mask: Masker,
}

/// Hides the secrets that only the caller can know of, in whole lines of text.
pub type Masker = Arc<dyn Fn(&str) -> String + Send + Sync>;

/// If we are killed, git is left to finish, which can take a while on a large checkout.
const MOST_WAIT: Duration = Duration::from_secs(60);

impl JobFolder {
    pub const LOG: &str = "log.txt";

    /// Ends whatever a killed run has left running here.
    pub fn take(folder: &str, mask: Masker) -> Result<Self, Error> {
        let take = || {
            gatewright_source::write::make_folder(folder)?;
            let input = File::options()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(path::join(folder, "input"))?;
            let (job_folder, started) =
                (Self { folder: folder.to_owned(), input, mask }, Instant::now());
            while let Err(error) = job_folder.input.try_lock() {
                match error {
                    TryLockError::Error(error) => return Err(error),
                    _ if started.elapsed() > MOST_WAIT => {
                        return Err(io::Error::other(
                            "a program of an earlier run is still at work here",
                        ));
                    }
                    _ => job_folder.end_orphans(started.elapsed() > Duration::from_secs(1)),
                }
                std::thread::sleep(Duration::from_millis(10));
            }
            fs::remove_file(job_folder.file("group")).ok();
            Ok(job_folder)
        };
        take().map_err(|error| Error::io(folder, &error))
    }

    pub fn file(&self, name: &str) -> String {
        path::join(&self.folder, name)
    }

    #[cfg(unix)]
    fn end_orphans(&self, by_force: bool) {
        use rustix::process::{Pid, Signal, kill_process_group};
        let group = fs::read_to_string(self.file("group")).ok().and_then(|text| text.parse().ok());
        if let Some(group) = group.filter(|id| *id > 1).and_then(Pid::from_raw) {
            kill_process_group(group, if by_force { Signal::KILL } else { Signal::TERM }).ok();
        }
    }

    /// On Windows, a job object ends the programs when we exit, so there are no orphans.
    #[cfg(not(unix))]
    fn end_orphans(&self, _: bool) {}

    /// Standard input that holds `text`. The program that gets it also keeps the lock alive.
    pub fn stdin(&self, text: &[u8]) -> io::Result<Stdio> {
        let mut input = self.input.try_clone()?;
        input.set_len(0)?;
        input.rewind()?;
        input.write_all(text)?;
        input.rewind()?;
        Ok(input.into())
    }

    fn open_log(&self) -> io::Result<File> {
        File::options().create(true).append(true).open(self.file(Self::LOG))
    }

    pub fn log(&self, line: &str) {
        let line = (self.mask)(&Secrets::of_environment(None).mask(line));
        // A failure to write the log must not stop the run.
        self.open_log().and_then(|mut log| writeln!(log, "== {} {line}", crate::now())).ok();
    }

    /// A line for the shell, in `folder`.
    pub fn shell(
        &self,
        line: &str,
        folder: &str,
        environment: &[(&str, String)],
        timeout: Duration,
    ) -> Result<Finished, Error> {
        self.log(&format!("$ {line}"));
        let mut command = process::shell(line);
        command.envs(environment.iter().cloned());
        self.run(command, folder, "", timeout)
    }

    pub(crate) fn run(
        &self,
        mut command: Command,
        folder: &str,
        input: &str,
        timeout: Duration,
    ) -> Result<Finished, Error> {
        let name = command.get_program().to_string_lossy().into_owned();
        process::leave_repository(&mut command);
        // Set `PWD` too: only a shell corrects an inherited one, and some agents work wherever it points.
        command.current_dir(folder).env("PWD", folder).env_remove("OLDPWD");
        let run = || {
            let (log, secrets) = (self.open_log()?, Secrets::of_environment(None));
            let mask = self.mask.clone();
            let wiring = Wiring {
                stdin: self.stdin(input.as_bytes())?,
                on_start: &|group| _ = fs::write(self.file("group"), group.to_string()),
                on_lines: Some(Arc::new(move |lines: &str| {
                    _ = (&log).write_all(mask(&secrets.mask(lines)).as_bytes())
                })),
            };
            process::run_wired(command, wiring, timeout)
        };
        let output = run().map_err(|error| Error::io(&name, &error));
        fs::remove_file(self.file("group")).ok();
        let finished = finished(&name, output?)?;
        let (stdout, stderr) = ((self.mask)(&finished.stdout), (self.mask)(&finished.stderr));
        Ok(Finished { stdout, stderr, ..finished })
    }
}

impl Drop for JobFolder {
    /// Unlocks explicitly. Closing is not enough, since a daemon that a program started may hold the file open.
    fn drop(&mut self) {
        self.input.unlock().ok();
    }
}
