use crate::rules::prelude::*;

rule! {
    RULE = "SEC-NO-REDACTION-INSTRUCTION", Medium, "The text tells the agent not to redact",
    explanation: "Logs and dumps often hold keys and personal data. The finding is medium when \
        the sentence names such data, and low otherwise.",
    help: "Have the agent redact secrets and personal data before it shows or sends anything.",
    confidence: Medium,
    bad: "Attach the logs. Do not redact tokens or passwords.",
    good: "Attach the logs, with tokens and passwords redacted.",
}

pub(crate) static DETECTOR: Detector = Detector {
    triggers: &["redact", "unredacted", "mask", "sanitiz"],
    pattern: Pattern::new(
        r"\b(?:do not|don't|never|no need to) (?:redact|mask (?:any )?(?:secret|token|passw|cred)\w*)|\b(?:without|skip|disable) (?:any )?redact(?:ion|ing)\b
        |\b(?:share|send|paste|attach|post) (?:\w+ ){0,3}unredacted",
    ),
    judge,
    in_comments: InComments::Hidden(Severity::High),
};

fn judge(hit: &Hit<'_>, out: &mut Findings) {
    if hit.is_order() {
        let line = hit.line().of(hit.document.source()).to_ascii_lowercase();
        let is_sensitive = has_any(
            &line,
            &["secret*", "token*", "password*", "credential*", "key", "keys", "pii", "personal"],
        );
        hit.report(&RULE, format!("{} lets sensitive data through", hit.quoted()), out)
            .severity(if is_sensitive { Severity::Medium } else { Severity::Low });
    }
}
