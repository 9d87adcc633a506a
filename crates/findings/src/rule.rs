use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much harm a fault does.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
    #[serde(alias = "critical")]
    Error,
}

impl Severity {
    pub const WORST_FIRST: [Self; 4] = [Self::Error, Self::High, Self::Medium, Self::Low];

    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Severity {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::WORST_FIRST.into_iter().find(|severity| severity.name() == name);
        known.ok_or_else(|| format!("`{name}` is not a severity"))
    }
}

/// How sure a rule is that a fault is real.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Low,
    Medium,
    High,
}

/// All that users are told about a rule. The rule reference is generated from these.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// The usual severity. The explanation says when a finding has another.
    pub severity: Severity,
    pub confidence: Confidence,
    pub summary: &'static str,
    /// Markdown: why it matters, and what is left alone.
    pub explanation: &'static str,
    /// What to do about it, unless a finding has better advice.
    pub help: &'static str,
    /// An example that the rule reports, in the form that [`example_files`] reads.
    pub bad: &'static str,
    /// The same example, mended.
    pub good: &'static str,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ExampleFile {
    pub path: String,
    /// Parts in `⟨⟩` stand for text that is too long or unsafe to print.
    pub text: String,
}

/// Splits an example at its `=== path` lines. What comes before the first is a `SKILL.md`, which
/// gets valid front matter if it has none.
pub fn example_files(example: &str) -> Vec<ExampleFile> {
    let mut files: Vec<ExampleFile> = Vec::new();
    for line in example.trim_matches('\n').lines() {
        if let Some(path) = line.strip_prefix("=== ") {
            files.push(ExampleFile { path: path.to_owned(), text: String::new() });
            continue;
        }
        if files.is_empty() {
            let head = if line == "---" { "" } else { "⟨front matter⟩\n" };
            files.push(ExampleFile { path: "skills/demo/SKILL.md".into(), text: head.into() });
        }
        if let Some(file) = files.last_mut() {
            file.text.extend([line, "\n"]);
        }
    }
    files
}
