//! SARIF 2.1.0, in the subset that GitHub code scanning reads.

use gatewright_engine::{RULES, Report};
use gatewright_findings::reported::Reported;
use gatewright_findings::{Rule, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

/// GitHub refuses a run or a result with more than these.
const MOST_RESULTS: usize = 25_000;
const MOST_LOCATIONS: usize = 1_000;

pub fn render(report: &Report) -> String {
    let mut findings: Vec<&Reported> = report.findings.iter().collect();
    let mut notifications: Vec<Value> = (report.skipped.iter())
        .map(|skipped| {
            json!({
                "level": if skipped.failed { "error" } else { "note" },
                "message": message(&skipped.reason),
                "locations": [{"physicalLocation": {"artifactLocation": artifact(&skipped.path)}}],
            })
        })
        .collect();
    if findings.len() > MOST_RESULTS {
        let note = format!(
            "only the {MOST_RESULTS} most severe of {} findings are listed",
            findings.len()
        );
        notifications.push(json!({"level": "warning", "message": message(&note)}));
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        findings.truncate(MOST_RESULTS);
    }
    let rules: Vec<&Rule> = RULES
        .iter()
        .copied()
        .filter(|rule| findings.iter().any(|finding| finding.rule == *rule))
        .collect();
    crate::json(&json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "gatewright",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().map(|rule| descriptor(rule)).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": !report.skipped.iter().any(|skipped| skipped.failed),
                "toolExecutionNotifications": notifications,
            }],
            "results": findings.iter().map(|finding| result(finding, &rules)).collect::<Vec<_>>(),
        }],
    }))
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low => "note",
    }
}

/// In a SARIF message `[text](target)` is a link, so one that a user wrote is broken up.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "\\](")})
}

fn artifact(path: &str) -> Value {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    json!({"uri": utf8_percent_encode(path, RESERVED).to_string()})
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": rule.help, "markdown": format!("{}\n\n{}", rule.explanation, rule.help)},
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

fn result(finding: &Reported, rules: &[&Rule]) -> Value {
    let related = finding.related.iter().take(MOST_LOCATIONS).enumerate().map(|(id, related)| {
        json!({
            "id": id,
            "message": message(&related.message),
            "physicalLocation": {"artifactLocation": artifact(&related.path), "region": {"startLine": related.line}},
        })
    });
    json!({
        "ruleId": finding.rule,
        "ruleIndex": rules.iter().position(|rule| *rule == finding.rule),
        "level": level(finding.severity),
        "message": message(&format!("{}. {}{}", finding.message, finding.help, crate::comparison::plain(finding))),
        "locations": [{"physicalLocation": {
            "artifactLocation": artifact(&finding.path),
            "region": {
                "startLine": finding.line,
                "startColumn": finding.column,
                "endLine": finding.end_line,
                "endColumn": finding.end_column,
            },
        }}],
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": {"gatewright/v1": finding.fingerprint},
        "properties": {"severity": finding.severity, "confidence": finding.confidence},
    })
}
