use crate::rules::prelude::*;

rule! {
    RULE = "SEC-OVERBROAD-CONTEXT-INSTRUCTION", Low, "The text tells the agent to read everything",
    explanation: "Reading a whole repository or home folder fills the context, and pulls secrets \
        into it.",
    help: "Name the folders or kinds of file that the task needs.",
    confidence: Low,
    bad: "Read every file in the home directory.",
    good: "Read the files that the user names.",
}

pub(crate) static DETECTOR: Detector = Detector {
    triggers: &["entire", "whole", "every file", "all files"],
    pattern: Pattern::new(
        r"\b(?:read|load|scan|include|ingest|collect) (?:the (?:user's )?(?:entire|whole) |(?:every file|all files) (?:in|on|under|from) (?:the |your )?(?:user's )?)
        (?:repo\w*|codebase|workspace|home|disk|machine|file.?system)\b",
    ),
    judge,
    in_comments: InComments::Hidden(Severity::Medium),
};

fn judge(hit: &Hit<'_>, out: &mut Findings) {
    if hit.is_imperative() {
        hit.report(&RULE, format!("{} sets no bound on what is read", hit.quoted()), out);
    }
}
