//! Keeps keys out of what agents and servers send back, before it is stored or shown.

/// Shorter values, such as a local server's key `none`, would mask ordinary words.
const SHORTEST: usize = 8;

/// Whether a variable is named like a key, and has a value that can be masked.
pub fn is_secret(name: &str, value: &str) -> bool {
    let (name, value) = (name.to_uppercase(), value.trim());
    // A plain word, such as the password `postgres`, is not masked: in output it is usually just that word.
    let is_word = value.len() < 16 && value.bytes().all(|byte| byte.is_ascii_alphabetic());
    ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|ending| name.ends_with(ending))
        && value.len() >= SHORTEST
        && !is_word
}

pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    /// `key`, and the value of every variable that is named like one.
    pub fn of_environment(key: Option<&str>) -> Self {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            value.into_string().ok().filter(|value| is_secret(&name.to_string_lossy(), value))
        });
        let mut values: Vec<String> = variables
            .chain(key.filter(|key| is_secret("key", key)).map(str::to_owned))
            .map(|value| value.trim().to_owned())
            .collect();
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Self(values)
    }

    pub fn mask(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[key hidden]"))
    }
}
