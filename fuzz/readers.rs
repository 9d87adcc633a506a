//! Feeds any bytes to the reader that `READER` names. A panic or a hang is a fault.

#![no_main]

use std::io::{self, ErrorKind};
use std::sync::LazyLock;

use gatewright_engine::{Environment, Request, fix, plans};
use gatewright_profile::{Layout, STARTER, Sources};
use gatewright_source::files::{Content, Entry, Files, Kind};
use gatewright_source::overlay::Overlay;
use gatewright_workflow::{Project, journal};

const ROOT: &str = "/fuzzed";
const SKILL: &str = "skills/demo/SKILL.md";
const HEAD: &[u8] = b"---\nname: demo\ndescription: Does it. Use when asked.\n---\n";
const PLANS: [&str; 8] = [
    "specs/001-a/tasks.md",
    ".kiro/specs/a/tasks.md",
    "openspec/changes/a/tasks.md",
    "docs/superpowers/plans/2026-01-01-a.md",
    ".planning/phases/01-a/01-01-PLAN.md",
    "docs/stories/1.1.story.md",
    ".taskmaster/tasks/tasks.json",
    "plan.json",
];

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match READER.as_str() {
    "front-matter" => check(&[(SKILL, &[b"---\n", bytes, b"\n---\nBody.\n"].concat())]),
    "references" =>
        check(&[(SKILL, &[HEAD, bytes].concat()), ("skills/demo/references/a.md", b"# A\n")]),
    "plans" => plan(bytes),
    "specs" => spec(bytes),
    "quantities" => quantities(bytes),
    "journal" => replay(bytes),
    other => panic!("READER names no reader: {other:?}"),
});

struct Nothing;

impl Files for Nothing {
    fn list(&self, _: &str) -> io::Result<Vec<Entry>> {
        Err(ErrorKind::NotFound.into())
    }

    fn read(&self, _: &str, _: u64) -> io::Result<Content> {
        Err(ErrorKind::NotFound.into())
    }

    fn real(&self, _: &str) -> io::Result<(String, Kind)> {
        Err(ErrorKind::NotFound.into())
    }
}

fn project(files: &[(&str, &[u8])]) -> Overlay<'static> {
    let contents = files.iter().map(|(way, bytes)| (format!("{ROOT}/{way}"), Some(bytes.to_vec())));
    Overlay { base: &Nothing, contents: contents.collect() }
}

fn environment(files: &dyn Files) -> Environment<'_> {
    Environment { files, working_folder: ROOT, today: Default::default() }
}

/// Every rule and every fix.
fn check(files: &[(&str, &[u8])]) {
    let request = Request {
        paths: vec![ROOT.into()],
        fixes: Some(gatewright_engine::Safety::Unsafe),
        ..Request::default()
    };
    let fixed = fix::settle(environment(&project(files)), &request)
        .expect("a file that is read is no error");
    assert!(
        fixed
            .outcome
            .report
            .findings
            .iter()
            .all(|finding| finding.line >= 1 && finding.column >= 1)
    );
}

fn plan(bytes: &[u8]) {
    let formats = if bytes.starts_with(b"{") { &PLANS[6..] } else { &PLANS[..6] };
    let file = formats[bytes.len() % formats.len()];
    check(&[(file, bytes)]);
    use_plan(&project(&[(file, bytes)]), file);
}

fn use_plan(files: &dyn Files, file: &str) {
    if let Ok(plan) =
        plans::open(environment(files), &format!("{ROOT}/{file}"), None, &Default::default())
    {
        plan.import(str::to_owned);
        plan.work();
        plan.schedule().ok();
        plan.task_ids().take(3).for_each(|id| _ = plan.brief(id, &[], str::to_owned));
    }
}

fn spec(bytes: &[u8]) {
    const OURS: &[u8] = br#"{"specs": {"product": "spec.md", "defects": "spec.md"}, "tasks": [{"id": "1", "title": "A",
        "spec_references": [{"spec": "product", "section": "Rules", "requirement": "The cart holds items"}, {"spec": "product", "id": "FR-001"}]}]}"#;
    let files: &[(&str, &[u8])] = match bytes.len() % 2 {
        0 => &[(PLANS[7], OURS), ("spec.md", bytes)],
        _ => &[
            (PLANS[1], b"- [ ] 1. A\n  - _Requirements: 1.1, 2.1-2.3_\n"),
            (".kiro/specs/a/requirements.md", bytes),
        ],
    };
    check(files);
    use_plan(&project(files), files[0].0);
}

/// The first line is a target and the second an epic's constraint, so that the one may rewrite the other.
fn quantities(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (target, constraint) = text.split_once('\n').unwrap_or((&text, &text));
    let quoted =
        |text: &str| format!("'{}'", text.replace('\'', "''").replace(char::is_control, " "));
    let texts = STARTER.map(|(name, text)| {
        let text = text.replace("Checkout p95 < 800ms; 200 requests per second", &quoted(target));
        (
            name,
            text.replace(
                "Checkout responds within 500 milliseconds at the 95th percentile",
                &quoted(constraint),
            ),
        )
    });
    let files = project(&texts.each_ref().map(|(name, text)| (*name, text.as_bytes())));
    if let Ok(sources) =
        Sources::gather(&files, &Layout { base: ROOT.into(), ..Layout::default() }, ROOT, ROOT)
    {
        gatewright_profile::rehearse(&sources, &files, ROOT).ok();
    }
}

fn replay(bytes: &[u8]) {
    let Ok((records, length)) = journal::parse(bytes) else { return };
    assert!(length <= bytes.len());
    let mut history = journal::History::default();
    records.into_iter().for_each(|record| history.add(record));
    let workflow = match history.workflow.as_str() {
        "profile" => gatewright_profile::workflow::run,
        "refine" => gatewright_engine::refinement::run,
        "run" => gatewright_runner::workflow::run,
        "plan" => gatewright_plan::architect::run,
        _ => gatewright_preflight::workflow::run,
    };
    gatewright_workflow::replay(
        workflow,
        &history,
        Project { files: &Nothing, root: ROOT, run: "run" },
        None,
    )
    .ok();
}
