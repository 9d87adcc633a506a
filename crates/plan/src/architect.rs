//! `plan new`: an architect answers with a plan, and the gates of `plan check` judge it.

mod answer;
mod code_context;
mod context;
mod gate;

use gatewright_findings::Severity;
use gatewright_source::path;
use gatewright_workflow::{
    Choice, Decision, Flow, Halt, Progress, Question, Snapshot, Steps, Write,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use self::answer::Answer;

pub const NAME: &str = "plan";

/// An input as it was read. Its path starts from the project's top, or is absolute.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Document {
    pub path: String,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ArchitectInputs {
    pub product: Option<Document>,
    pub tech: Option<Document>,
    pub design: Option<Document>,
    pub defects: Vec<Document>,
    pub prior: Vec<Document>,
    pub phase: Option<u32>,
    pub out: String,
    /// The folder of the code, and what to pass over in it.
    pub root: String,
    pub exclude: Vec<String>,
    /// Each with its path, and its criteria or targets.
    pub preflight: Option<(String, Value)>,
    pub profile: Option<(String, Value)>,
    /// The models of the tiers `support` and `planning`, where the config names them.
    pub models: [Option<String>; 2],
    pub test_command: Option<String>,
    pub context_tokens: usize,
    /// The commit that the code was at, if it had one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// The least severity that sends an answer back.
    pub fail_on: Severity,
}

#[derive(Serialize, Deserialize)]
struct Finished {
    text: String,
    summary: Vec<String>,
}

pub fn run(steps: &mut Steps<'_>) -> Flow<Progress> {
    let (inputs, project): (ArchitectInputs, _) = (steps.inputs()?, steps.project);
    let mut rulings: Vec<Value> = Vec::new();
    let answer = loop {
        let prompt = || context::prompt(&inputs, project, &rulings);
        let gate = |answer: Answer, _: &[Decision]| gate::objections(&inputs, project, &answer);
        let answer = steps.ask("plan", prompt, gate)?.answer;
        let critical = answer.critical();
        if critical.is_empty() {
            break answer;
        }
        steps.progress.outcome = Some("critical_validation".into());
        let decision = steps.question(&about_critical(&critical))?;
        steps.progress.outcome = None;
        if decision.choice == "abandon" {
            return Err(Halt::Abandoned);
        }
        rulings.push(json!({"issues": critical, "ruling": decision.detail}));
    };
    let Finished { text, mut summary } =
        steps.verdict("finish", || gate::finish(&inputs, project, &answer))?;
    // Never overwrite a file that has appeared during the run; write ours under another name.
    for attempt in 1..100 {
        let name = if attempt == 1 {
            path::name(&inputs.out).to_owned()
        } else {
            format!("{attempt}.{}", path::name(&inputs.out))
        };
        let folder = inputs.out.rsplit_once('/').map_or("", |(folder, _)| folder);
        let file = if folder.is_empty() { name } else { format!("{folder}/{name}") };
        let absent = Snapshot { path: file.clone(), text: None };
        if steps.write("write", || Write::file(absent, text.clone()))? {
            summary.extend(
                (attempt > 1).then(|| {
                    format!("{} appeared during the run, and was left alone.", inputs.out)
                }),
            );
            return Ok(Progress {
                outcome: Some("planned".into()),
                passed: true,
                summary,
                artifacts: vec![file],
                ..Progress::default()
            });
        }
    }
    Err(Halt::Broken(format!("no free name beside {}", inputs.out)))
}

fn about_critical(issues: &[String]) -> Question {
    Question {
        id: "critical".into(),
        text: "The architect cannot plan from these specs. Mend them and run `plan new` again, or give a ruling.".into(),
        context: Map::from_iter([("issue".to_owned(), json!(issues))]),
        choices: vec![Choice::with_detail("resolve", "say what holds; the plan records it as an assumption"), Choice::plain("abandon", "end the run")],
        is_optional: false,
    }
}
