//! Runs a program in a process group of its own, so that a timeout or Ctrl-C ends all of it.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use gatewright_source::files::INPUT_LIMIT;
use process_wrap::std::{ChildWrapper, CommandWrap};
use signal_hook::{consts, flag};

const POLL: Duration = Duration::from_millis(4);
/// How long a program has between TERM and KILL, and its pipes to close after that.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    Exited(Option<i32>),
    TimedOut,
    /// Its output went past the size limit for inputs.
    Flooded,
    Interrupted,
}

pub(crate) struct Output {
    pub end: End,
    pub stdout: String,
    pub stderr: String,
}

pub(crate) fn shell(line: &str) -> Command {
    let (program, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(program);
    command.args([flag, line]);
    command
}

pub fn is_installed(program: &str) -> bool {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat"] } else { &[""] };
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| {
        endings.iter().any(|ending| folder.join(format!("{program}{ending}")).is_file())
    })
}

/// Clears git's variables. Inside a git hook they point at the user's repository, wherever the command runs.
pub fn leave_repository(command: &mut Command) {
    for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(inherited);
    }
}

type Listener = Arc<dyn Fn(&str) + Send + Sync>;

pub(crate) struct Wiring<'a> {
    pub stdin: Stdio,
    /// Gets the id of the process, which is that of its group.
    pub on_start: &'a dyn Fn(u32),
    /// Gets the output as it comes, in whole lines. Only the end of it is then kept, so there is no limit.
    pub on_lines: Option<Listener>,
}

pub(crate) fn run(command: Command, input: &str, timeout: Duration) -> io::Result<Output> {
    let (reader, mut writer) = io::pipe()?;
    let input = input.to_owned();
    // A program need not read its input.
    thread::spawn(move || writer.write_all(input.as_bytes()).ok());
    run_wired(command, Wiring { stdin: reader.into(), on_start: &|_| {}, on_lines: None }, timeout)
}

pub(crate) fn run_wired(
    mut command: Command,
    wiring: Wiring<'_>,
    timeout: Duration,
) -> io::Result<Output> {
    command.stdin(wiring.stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    let _watch = Watch::begin();
    if is_interrupted() {
        return Ok(Output { end: End::Interrupted, stdout: String::new(), stderr: String::new() });
    }
    let mut child = command.spawn()?;
    drop(command);
    (wiring.on_start)(child.id());
    let stdout = Drain::of(child.stdout().take(), wiring.on_lines.clone());
    let stderr = Drain::of(child.stderr().take(), wiring.on_lines);
    let started = Instant::now();
    let end = loop {
        match child.try_wait()? {
            Some(status) => break End::Exited(status.code()),
            None if is_interrupted() => break End::Interrupted,
            None if stdout.is_flooded() => break End::Flooded,
            None if started.elapsed() >= timeout => break End::TimedOut,
            None => thread::sleep(POLL),
        }
    };
    end_group(child.as_mut());
    wait_briefly(|| stdout.reader.is_finished() && stderr.reader.is_finished());
    let end = if stdout.is_flooded() { End::Flooded } else { end };
    Ok(Output { end, stdout: stdout.text(), stderr: stderr.text() })
}

/// Ends the program's group. This also follows a normal exit, to end what the program left running.
fn end_group(child: &mut dyn ChildWrapper) {
    #[cfg(unix)]
    if child.signal(consts::SIGTERM).is_ok() {
        wait_briefly(|| !matches!(child.try_wait(), Ok(None)));
    }
    child.start_kill().ok();
    child.wait().ok();
}

fn wait_briefly(mut is_over: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_over() && started.elapsed() < GRACE {
        thread::sleep(POLL / 4);
    }
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Reads a pipe on a thread that is never joined, since a daemon may hold the pipe open for ever.
struct Drain {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Drain {
    fn of(pipe: Option<impl Read + Send + 'static>, listener: Option<Listener>) -> Self {
        /// Also the longest line that a listener waits for.
        const KEPT: usize = 1 << 20;
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = bytes.clone();
        let reader = thread::spawn(move || {
            let (Some(mut pipe), mut buffer, mut unsaid) = (pipe, vec![0; 1 << 16], Vec::new())
            else {
                return;
            };
            while let Ok(count @ 1..) = pipe.read(&mut buffer) {
                let mut bytes = locked(&shared);
                if bytes.len() as u64 <= INPUT_LIMIT {
                    bytes.extend(&buffer[..count]);
                }
                let Some(listener) = &listener else { continue };
                if bytes.len() > 2 * KEPT {
                    bytes.drain(..KEPT);
                }
                unsaid.extend(&buffer[..count]);
                let whole = unsaid.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
                let said: Vec<u8> = unsaid
                    .drain(..if unsaid.len() > KEPT { unsaid.len() } else { whole })
                    .collect();
                listener(&String::from_utf8_lossy(&said));
            }
            if let Some(listener) = listener.filter(|_| !unsaid.is_empty()) {
                listener(&(String::from_utf8_lossy(&unsaid) + "\n"));
            }
        });
        Self { bytes, reader }
    }

    fn is_flooded(&self) -> bool {
        locked(&self.bytes).len() as u64 > INPUT_LIMIT
    }

    fn text(&self) -> String {
        gatewright_source::text::decode(&std::mem::take(&mut *locked(&self.bytes))).0
    }
}

/// A program in its own group does not get the terminal's signals, so we catch them while it runs.
struct Signals {
    interrupted: Arc<AtomicBool>,
    is_idle: Arc<AtomicBool>,
    running: Mutex<usize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let (interrupted, is_idle) =
        (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(true)));
    // Under `nohup` there is no terminal, and a handler would undo its purpose.
    #[cfg(unix)]
    let hang_up = std::io::IsTerminal::is_terminal(&std::io::stderr()).then_some(consts::SIGHUP);
    #[cfg(not(unix))]
    let hang_up = None;
    for signal in [consts::SIGINT, consts::SIGTERM].into_iter().chain(hang_up) {
        // If a handler cannot be set, the signal keeps its usual effect.
        flag::register_conditional_default(signal, is_idle.clone()).ok();
        flag::register(signal, interrupted.clone()).ok();
    }
    Signals { interrupted, is_idle, running: Mutex::new(0) }
});

pub(crate) fn is_interrupted() -> bool {
    SIGNALS.interrupted.load(SeqCst)
}

/// Sleeps, but no longer than until Ctrl-C.
pub(crate) fn pause(length: Duration) {
    let (_watch, started) = (Watch::begin(), Instant::now());
    while !is_interrupted() && started.elapsed() < length {
        thread::sleep(POLL * 5);
    }
}

struct Watch;

impl Watch {
    fn begin() -> Self {
        let mut running = locked(&SIGNALS.running);
        *running += 1;
        SIGNALS.is_idle.store(false, SeqCst);
        Self
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut running = locked(&SIGNALS.running);
        *running -= 1;
        SIGNALS.is_idle.store(*running == 0, SeqCst);
    }
}
