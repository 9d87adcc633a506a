//! A call that gave no answer, and whether to try again.

use std::time::Duration;

pub(crate) struct Failure {
    pub cause: String,
    /// What the agent or server said. It may hold a key, so mask it before showing it.
    pub said: String,
    pub hint: Option<&'static str>,
    pub retry: Retry,
}

#[derive(Clone, Copy)]
pub(crate) enum Retry {
    Never,
    Once,
    /// Try again after a pause that grows with each try, and is at least this long.
    Later(Duration),
    /// Try again only under `--wait`, since the cause, such as a usage limit, may last for hours.
    IfWaiting,
    /// Try again at once, with changed options.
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
