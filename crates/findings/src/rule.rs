//! A rule is a static, declared with [`rule!`](crate::rule!). A reference to it is its typed id.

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

/// All that users are told about a rule, and all that sets it apart from others. The
/// rule reference is generated from these.
#[derive(Debug)]
pub struct Rule {
    /// As users write it. Code names the static instead, so that a typo does not compile.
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
    pub scope: Scope,
    pub silenced_by: Silencer,
    /// Beyond the one that the start of its id gives it.
    pub topics: &'static [Topic],
    /// It runs even if it is not selected: it finds the secrets to mask, or the broken fields
    /// that other rules leave alone.
    pub always_runs: bool,
    /// A `high` finding keeps `run` from starting, as any error does, if the plan lists its files.
    pub blocks_run: bool,
    /// It is about our own way of writing, so it is `low` in another tool's file.
    pub is_house_style: bool,
}

/// What a rule must see to judge.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// One skill, plan, preflight or profile.
    Local,
    /// The whole project, so an editor cannot judge it from the open file.
    Project,
    /// Two revisions.
    Change,
    /// An answer, a decision or an agent's work. It cannot be selected, and has no examples.
    Workflow,
}

/// What can keep a rule's findings out of a report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Silencer {
    Anything,
    /// Flags and a baseline, but no comment and no config.
    CommandLine,
    /// Its findings are always shown, and always fail the command.
    Nothing,
}

/// What a rule is about, for whatever weighs findings by kind, such as the readiness score.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Validity,
    /// Whether a host will offer and pick the skill.
    Routing,
    Security,
    Reference,
    /// A file was not read to its end.
    Unread,
    /// A declared context or lens.
    Dependency,
    /// Something that a manifest or metadata names is not there.
    Edge,
    Link,
    /// A file that the text or a command names.
    NamedFile,
    Scaffold,
    HelperPlace,
    ContextPlace,
    Lens,
    Clarity,
    Inputs,
    Completion,
    Freshness,
    Focus,
    /// A file is over a token budget.
    Size,
    /// Text stands in several files.
    Repeat,
}

impl Rule {
    /// What a declaration may leave out.
    pub const USUAL: Self = Self {
        id: "",
        severity: Severity::High,
        confidence: Confidence::High,
        summary: "",
        explanation: "",
        help: "",
        bad: "",
        good: "",
        scope: Scope::Local,
        silenced_by: Silencer::Anything,
        topics: &[],
        always_runs: false,
        blocks_run: false,
        is_house_style: false,
    };

    pub fn is_about(&self, topic: Topic) -> bool {
        let implied = match self.id.split('-').next() {
            Some("AS") => Some(Topic::Validity),
            Some("HOST" | "ROUTE") => Some(Topic::Routing),
            Some("SEC") => Some(Topic::Security),
            Some("REF") => Some(Topic::Reference),
            _ => None,
        };
        implied == Some(topic) || self.topics.contains(&topic)
    }

    /// It applies a threshold, and finds nothing that is broken.
    pub fn is_measure(&self) -> bool {
        self.is_about(Topic::Size) || self.is_about(Topic::Repeat)
    }

    pub fn has_no_override(&self) -> bool {
        self.silenced_by == Silencer::Nothing
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// A journal stores a rule as its id.
impl PartialEq<Rule> for String {
    fn eq(&self, rule: &Rule) -> bool {
        self == rule.id
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.id)
    }
}

impl Serialize for Rule {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id)
    }
}

/// Declares a rule: `NAME = id, severity, summary`, its `explanation` and `help`, and then any
/// other field of [`Rule`]. The variants of those fields need no path.
#[macro_export]
macro_rules! rule {
    (
        $name:ident = $id:literal, $severity:ident, $summary:literal,
        explanation: $explanation:expr, help: $help:expr $(, $field:ident: $value:expr)* $(,)?
    ) => {
        pub static $name: $crate::Rule = {
            #[allow(unused_imports)]
            use $crate::{Confidence::*, Scope::*, Silencer::*, Topic::*};
            $crate::Rule {
                id: $id,
                severity: $crate::Severity::$severity,
                summary: $summary,
                explanation: $explanation,
                help: $help,
                $($field: $value,)*
                ..$crate::Rule::USUAL
            }
        };
    };
}

/// Declares several rules of one scope, each ended by `;`, and lists them in `RULES`.
#[macro_export]
macro_rules! rules {
    (
        scope: $scope:ident;
        $($name:ident = $id:literal, $severity:ident, $summary:literal $(, $field:ident: $value:expr)*;)*
    ) => {
        $($crate::rule!($name = $id, $severity, $summary $(, $field: $value)*, scope: $scope);)*
        pub static RULES: &[&$crate::Rule] = &[$(&$name),*];
    };
}

/// Lists modules that each have a `RULE` and a `check` of the given type, in `RULES` and `CHECKS`.
#[macro_export]
macro_rules! register {
    ($check:ty; $($module:ident),* $(,)?) => {
        pub static RULES: &[&$crate::Rule] = &[$(&$module::RULE),*];
        static CHECKS: &[(&$crate::Rule, Check)] = &[$((&$module::RULE, $module::check)),*];
        type Check = $check;
    };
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
