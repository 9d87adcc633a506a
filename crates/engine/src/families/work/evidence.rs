//! What the project's tests showed about a change. Its JSON is a promised interface.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Evidence {
    /// The test command.
    pub command: String,
    pub command_from: Origin,
    /// The old tests on the old code.
    pub before: TestRun,
    /// The new tests on the new code.
    pub after: TestRun,
    pub no_longer_run: LostTests,
    /// Null unless the change edits both tests and other files.
    pub old_tests_on_new_code: Option<TestRun>,
    /// Null unless the change edits both tests and other files.
    pub new_tests_on_old_code: Option<TestRun>,
    /// Each changed function, and what the tests did with it emptied.
    pub functions: Vec<EmptiedFunction>,
}

impl Evidence {
    /// Named paths may lie under several configs. The runs are then those of the first.
    pub(super) fn add(total: &mut Option<Self>, own: Self) {
        match total {
            Some(first) => first.functions.extend(own.functions),
            None => *total = Some(own),
        }
    }
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "CommandOrigin")]
pub enum Origin {
    Config,
    /// The change edits the commands, so those from before it were used.
    BaseConfig,
    /// What `init` would propose.
    Proposal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "TestOutcome")]
pub enum Outcome {
    Passed,
    Failed,
    Untried,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct TestRun {
    pub outcome: Outcome,
    /// Why it is untried.
    pub reason: Option<String>,
    /// How many tests ran, if the output says.
    pub tests: Option<usize>,
    /// The failed tests that the output names.
    pub failed: Vec<String>,
    /// The end of the output of a command that failed.
    pub output: Option<String>,
}

impl TestRun {
    pub(super) fn untried(reason: &str) -> Self {
        Self {
            outcome: Outcome::Untried,
            reason: Some(reason.into()),
            tests: None,
            failed: Vec::new(),
            output: None,
        }
    }
}

/// The tests that ran before and do not now, without those that were renamed or went with their code.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct LostTests {
    pub count: Option<usize>,
    /// Empty unless the runner names every test.
    pub names: Vec<String>,
    /// Why the count is unknown.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct EmptiedFunction {
    pub path: String,
    pub line: usize,
    pub name: String,
    pub verdict: Verdict,
    /// Why it is untried.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "EmptyingVerdict")]
pub enum Verdict {
    Noticed,
    Unnoticed,
    Untried,
}
