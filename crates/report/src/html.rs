//! Pages of one file each, which load nothing. Templates escape every value.

mod graph;

use gatewright_engine::trace::Trace;
use gatewright_engine::{Budget, Report};
use gatewright_findings::Severity;
use gatewright_findings::reported::Reported;
use gatewright_plan::schedule::Schedule;
use gatewright_refine::workflow::report as refined;
use gatewright_skills::readiness::Readiness;
use gatewright_workflow::spelling;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};

use crate::escape::terminal;
use crate::schedule::{Detail, order_note, outline};
use crate::{View, readiness, refinement, trace};

const TEMPLATES: [(&str, &str); 9] = [
    ("page.html", include_str!("../templates/page.html")),
    ("page.css", include_str!("../templates/page.css")),
    ("filters.js", include_str!("../templates/filters.js")),
    ("findings.html", include_str!("../templates/findings.html")),
    ("check.html", include_str!("../templates/check.html")),
    ("readiness.html", include_str!("../templates/readiness.html")),
    ("plan.html", include_str!("../templates/plan.html")),
    ("trace.html", include_str!("../templates/trace.html")),
    ("refinement.html", include_str!("../templates/refinement.html")),
];

fn render(page: &str, mut context: Value) -> String {
    show_invisible(&mut context);
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    for (name, source) in TEMPLATES {
        environment.add_template(name, source).expect("the templates are tested");
    }
    environment
        .get_template(page)
        .and_then(|template| template.render(Serde(context)))
        .expect("the templates are tested")
        + "\n"
}

/// A character that changes the direction of text would do so on a page too.
fn show_invisible(value: &mut Value) {
    match value {
        Value::String(text) => *text = terminal(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(show_invisible),
        Value::Object(fields) => fields.values_mut().for_each(show_invisible),
        _ => {}
    }
}

/// A message's parts, of which every second one is code.
fn parts(message: &str) -> Vec<&str> {
    message.splitn(message.matches('`').count() / 2 * 2 + 1, '`').collect()
}

fn findings(report: &Report, least: Severity, shown: Severity) -> Value {
    let listed = View { report, min_severity: least, unfolded: true }.visible();
    let entry = |finding: &&Reported| {
        let (line, marked) = (&finding.excerpt.text, finding.excerpt.highlight);
        json!({
            "rule": finding.rule, "severity": finding.severity, "path": finding.path, "line": finding.line,
            "message": parts(&finding.message), "help": parts(&finding.help), "fix": finding.fix,
            "snippet": [&line[..marked.start()], marked.of(line), &line[marked.end()..]], "has_snippet": !line.trim().is_empty(),
            "comparison": Vec::from_iter(finding.comparison().map(|(side, code)| (side, Vec::from_iter(code.lines())))),
            "related": finding.related.iter().take(20).collect::<Vec<_>>(),
        })
    };
    let mut rules = std::collections::BTreeMap::<&str, usize>::new();
    listed.iter().for_each(|finding| *rules.entry(finding.rule.id).or_default() += 1);
    let severity = |severity: Severity| json!({"name": severity, "count": listed.iter().filter(|finding| finding.severity == severity).count(), "is_on": severity >= shown});
    json!({"list": listed.iter().map(entry).collect::<Vec<_>>(), "rules": Vec::from_iter(rules), "severities": Severity::WORST_FIRST.map(severity)})
}

fn budgets(budgets: &[Budget]) -> Value {
    const MOST: usize = 25;
    let share = |budget: &Budget| budget.tokens as f64 / budget.warning as f64;
    let mut fullest: Vec<&Budget> = budgets.iter().collect();
    fullest.sort_by(|a, b| share(b).total_cmp(&share(a)));
    // The budget is at the same place in every bar.
    let scale = fullest.first().map_or(1.0, |budget| share(budget)).clamp(1.25, 3.0);
    let bar = |budget: &&Budget| {
        let level = [(budget.high, "high"), (budget.warning, "medium")]
            .into_iter()
            .find(|(limit, _)| budget.tokens > *limit)
            .map_or("within", |(_, level)| level);
        json!({"path": budget.path, "tokens": budget.tokens, "budget": budget.warning, "level": level, "percent": (share(budget) / scale * 100.0).min(100.0).round()})
    };
    json!({"bars": fullest.iter().take(MOST).map(bar).collect::<Vec<_>>(), "total": budgets.len(), "mark": (100.0 / scale).round()})
}

/// The page holds every finding from `least` up, and starts with those that `view` shows.
pub fn check(view: &View<'_>, least: Severity) -> String {
    let report = view.report;
    let notes = View { min_severity: least, ..*view }.notes();
    let context = json!({
        "headline": parts(&view.headline()), "notes": notes.iter().map(|note| parts(note)).collect::<Vec<_>>(), "skipped": report.skipped,
        "findings": findings(report, least, view.min_severity), "budgets": budgets(&report.budgets),
        "evidence": Vec::from_iter(report.verification.iter().flat_map(crate::ticks::tables)),
    });
    render("check.html", context)
}

pub fn readiness(score: &Readiness, report: &Report) -> String {
    let context = json!({
        "label": readiness::label(score, report), "readiness": score,
        "lead": readiness::lead(score), "advice": Vec::from_iter(readiness::to_mend(score).into_iter().map(|(title, _)| title)),
        "findings": findings(report, Severity::Low, Severity::Medium), "budgets": budgets(&report.budgets),
    });
    render("readiness.html", context)
}

pub fn plan(name: &str, schedule: &Schedule, detail: Detail) -> String {
    let graph = detail.draws_tasks(schedule).then(|| graph::lay_out(schedule)).flatten();
    let blocks =
        if graph.is_some() { outline::phases(schedule) } else { Some(outline::blocks(schedule)) };
    let context = json!({
        "name": name, "schedule": schedule, "note": order_note(schedule), "graph": graph, "blocks": blocks,
        "is_open": detail.lists_tasks(schedule),
    });
    render("plan.html", context)
}

pub fn trace(traced: &Trace) -> String {
    let mut is_shown = vec![false; traced.nodes.len()];
    let roots: Vec<Value> =
        trace::roots(traced).into_iter().map(|root| branch(traced, root, &mut is_shown)).collect();
    let gaps = traced.gaps.iter().map(|gap| json!({"node": gap.node, "kind": gap.kind, "id": gap.id, "message": parts(&gap.message)}));
    render(
        "trace.html",
        json!({"headline": trace::headline(traced), "notes": trace::notes(traced), "roots": roots, "gaps": gaps.collect::<Vec<_>>()}),
    )
}

fn branch(traced: &Trace, index: usize, is_shown: &mut [bool]) -> Value {
    let (node, is_repeat) = (&traced.nodes[index], std::mem::replace(&mut is_shown[index], true));
    let children: Vec<Value> = trace::children(traced, index)
        .filter(|_| !is_repeat)
        .map(|child| branch(traced, child, is_shown))
        .collect();
    json!({
        "index": index, "kind": node.kind, "title": trace::title(node, 200), "path": node.path, "line": node.line,
        "is_repeat": is_repeat, "gaps": trace::gaps(traced, index).map(parts).collect::<Vec<_>>(), "children": children,
    })
}

fn diff_lines(diff: &str) -> Vec<Value> {
    let kind = |line: &str| match line.as_bytes() {
        [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] => "file",
        [b'+', ..] => "added",
        [b'-', ..] => "removed",
        [b'@', ..] => "hunk",
        _ => "same",
    };
    diff.lines().map(|line| json!({"kind": kind(line), "text": line})).collect()
}

pub fn refinement(run: &str, report: &refined::Report) -> String {
    let finished = |finished: &refined::Loop| {
        let most = finished
            .iterations
            .iter()
            .map(|iteration| iteration.findings.len())
            .max()
            .unwrap_or(0)
            .max(1);
        let iteration = |iteration: &refined::Iteration| {
            let counted = Severity::WORST_FIRST.map(|severity| {
                (
                    severity,
                    iteration.findings.iter().filter(|issue| issue.severity == severity).count(),
                )
            });
            let counts = counted.into_iter().filter(|(_, count)| *count > 0).map(|(severity, count)| json!({"severity": severity, "count": count, "percent": count * 100 / most}));
            let gates = iteration.gates.iter().map(|ruling| json!({"title": ruling.gate.title(), "passed": ruling.passed, "reason": parts(&ruling.reason), "evidence": ruling.evidence}));
            let findings = iteration
                .findings
                .iter()
                .map(|issue| json!({"issue": issue, "message": parts(&issue.message)}));
            json!({
                "number": iteration.number, "tokens": refinement::tokens(iteration.tokens_before, iteration.tokens_after), "body": iteration.tokens_before.body,
                "counts": counts.collect::<Vec<_>>(), "findings": findings.collect::<Vec<_>>(), "gates": gates.collect::<Vec<_>>(), "diff": diff_lines(&iteration.diff),
            })
        };
        json!({
            "subject": refinement::subject(finished), "outcome": spelling(finished.outcome).replace('_', " "), "reason": finished.reason,
            "best": finished.best_iteration, "before": finished.tokens_before, "after": finished.tokens_after, "units": finished.units,
            "iterations": finished.iterations.iter().map(iteration).collect::<Vec<_>>(),
        })
    };
    render(
        "refinement.html",
        json!({"run": run, "written": report.written, "loops": report.loops.iter().map(finished).collect::<Vec<_>>(), "diff": diff_lines(&report.diff)}),
    )
}
