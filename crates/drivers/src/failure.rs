//! A call that gave no answer, and whether another might.

use std::time::Duration;

pub(crate) struct Failure {
    pub cause: String,
    /// The other side's own words, which may hold a key.
    pub said: String,
    pub hint: Option<&'static str>,
    pub retry: Retry,
}

#[derive(Clone, Copy)]
pub(crate) enum Retry {
    Never,
    Once,
    /// After a growing pause, of at least this long.
    Later(Duration),
    /// It may take hours to pass, as a usage limit does, so only under `--wait`.
    IfWaiting,
    /// At once, and differently.
    Changed(&'static str),
}

impl Failure {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), said: String::new(), hint: None, retry: Retry::Never }
    }

    pub fn timed_out(timeout: Duration) -> Self {
        Self::new(format!("timed out after {:.0} s", timeout.as_secs_f64())).hint("raise --timeout")
    }

    pub fn too_large() -> Self {
        Self::new("the answer is larger than the limit of 16 MiB")
    }

    pub fn saying(self, said: &str) -> Self {
        Self { said: said.trim().into(), ..self }
    }

    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub fn retry(self, retry: Retry) -> Self {
        Self { retry, ..self }
    }
}
