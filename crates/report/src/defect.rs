//! A finding about a change, as a defect report that `plan new --defects` reads.

use gatewright_findings::Severity;
use gatewright_findings::reported::Reported;

use crate::escape::{code, markdown};

/// It stays the same for as long as the finding's fingerprint does.
pub fn file_name(finding: &Reported) -> String {
    format!("{}-{:.12}.md", finding.rule.id.to_lowercase(), finding.fingerprint)
}

/// The user's text never starts a line outside a fence, where it could pass for a field.
pub fn render(finding: &Reported) -> String {
    let Reported { rule, path, line, message, help, .. } = finding;
    let class = finding.details.get("class").and_then(|class| class.as_str());
    let class = class.map_or(String::new(), |class| format!("Failure Class: {class}\n"));
    format!(
        "# Defect: {summary}\n\nSeverity: {priority}\n{class}Evidence: `gatewright review` reports {rule}\n\n\
         ## Observed Behavior\n\nAt {place}, {message}.\n{comparison}\n\n\
         ## Expected Behavior\n\nThe finding is mended: {help}\n\n\
         ## Reproduction Steps\n\nRun `gatewright review` on the change, with the flags that wrote this file, and look for {rule}.\n",
        summary = rule.summary,
        priority = if finding.severity >= Severity::High { "P1" } else { "P2" },
        place = code(&format!("{path}:{line}")),
        message = markdown(message),
        comparison = crate::comparison::fenced(finding).join("\n"),
        help = markdown(help),
    )
}
