use std::io;

/// A failure that stops one job: where, why, and what to do about it.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct Error {
    /// The file, optionally with `:line`, or the flag at fault.
    pub path: String,
    pub cause: String,
    pub hint: Option<String>,
}

impl Error {
    pub fn new(path: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { path: path.into(), cause: cause.into(), hint: None }
    }

    pub fn io(path: impl Into<String>, error: &io::Error) -> Self {
        Self::new(path, describe_io(error))
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

/// The system's message without its error number.
pub fn describe_io(error: &io::Error) -> String {
    let message = error.to_string();
    let words = message.split(" (os error").next().unwrap_or(&message);
    let mut letters = words.chars();
    letters.next().map_or_else(String::new, |first| first.to_lowercase().chain(letters).collect())
}
