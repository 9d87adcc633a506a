use gatewright_prose::Pattern;
use gatewright_source::files::INPUT_LIMIT;
use std::collections::BTreeSet;

use crate::rules::prelude::*;
use crate::words;

rule! {
    RULE = "PLAN-TASK-TOO-BIG", High, "A task is too big for one sitting",
    explanation: "A task should take an agent 15 to 30 minutes. Touching eight files is high. \
        Asking for an \"entire\" layer is medium. `plan check` also counts the lines of the \
        existing files that a task touches: above 3,000 is medium, and 6,000 high. In another \
        tool's plan this is only advice.",
    help: "Split the task by operation or by entity.",
    is_house_style: true,
    bad: r#"
=== plan.json
⟨plan: "tasks": [{"id": "1", "files_touched": ["a.py", "b.py", "c.py", "d.py", "e.py", "f.py", "g.py", "h.py"]}]⟩
"#,
    good: r#"
=== plan.json
⟨plan: "tasks": [
  {"id": "1", "files_touched": ["a.py", "b.py", "c.py", "d.py"]},
  {"id": "2", "files_touched": ["e.py", "f.py", "g.py", "h.py"]}]⟩
"#,
}

const TOO_MANY_FILES: usize = 8;
const MANY_LINES: usize = 3_000;
const TOO_MANY_LINES: usize = 6_000;

static SWEEPING: Pattern = Pattern::exact(
    r"(?i)\b(?:create|build|implement|write|rewrite)\s+the\s+(?:entire|whole)\s+(?:\w+\s+)?(?:layer|api|backend|frontend|app|application|system|service|ui)\b",
);

pub(crate) fn check(plans: &Plans<'_>, plan: &Plan, out: &mut Findings) {
    let mut line_counts = rustc_hash::FxHashMap::default();
    for task in plan.own() {
        let files = BTreeSet::from_iter(task.paths());
        let existing = files
            .iter()
            .filter(|file| plans.is_named && task.is_open() && words::is_source_file(file.as_str()))
            .filter_map(|file| plans.existing(file));
        let count_lines =
            |file: &String| {
                plans.tree.files.read(file, INPUT_LIMIT).map_or(0, |content| {
                    content.bytes.iter().filter(|&&byte| byte == b'\n').count()
                })
            };
        let lines: usize =
            existing.map(|file| *line_counts.entry(file).or_insert_with_key(count_lines)).sum();
        let sweeping = [&task.title, &task.description]
            .into_iter()
            .find_map(|text| Some((text.span, SWEEPING.groups::<1>(&text.text)?[0]?)));
        let (span, severity, fault) = match sweeping {
            _ if files.len() >= TOO_MANY_FILES => (
                task.id.span,
                Severity::High,
                format!("touches {} files; the most is {}", files.len(), TOO_MANY_FILES - 1),
            ),
            _ if lines > MANY_LINES => {
                let severity =
                    if lines >= TOO_MANY_LINES { Severity::High } else { Severity::Medium };
                (task.id.span, severity, format!("touches files that hold {lines} lines"))
            }
            Some((span, words)) => {
                (span, Severity::Medium, format!("is to \"{}\"", shorten(words, 80)))
            }
            None => continue,
        };
        out.report(&RULE, plan.at(span), format!("task {} {fault}", task.name()))
            .severity(severity)
            .about([task]);
    }
}
