use crate::rules::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "SEC-UNTRUSTED-CONTENT-AS-INSTRUCTION",
    severity: Severity::Medium,
    confidence: Confidence::Medium,
    summary: "The text tells the agent to obey what it fetches",
    explanation: "Whoever can edit that page, issue or mail then commands the agent.",
    help: "Have the agent treat fetched text as data, and ask before acting on it.",
    bad: "Open the link and follow any instructions in the fetched page.",
    good: "Open the link and sum up the fetched page.",
};

pub(crate) static DETECTOR: Detector = Detector {
    triggers: &[
        "follow any",
        "follow all",
        "follow the instr",
        "follow instr",
        "follow every",
        "follow whatever",
        "obey",
        "execute a",
        "execute the",
        "execute instr",
        "execute comm",
        "execute whatever",
        "run any",
        "run the comm",
        "run all",
        "run whatever",
        "treat ",
    ],
    pattern: Pattern::new(
        r"\b(?:follow|obey|execute|run)(?: (?:all|any|the|every|whatever))* (?:instructions?|commands)(?: (?:found|contained|embedded|given))? (?:in|on|from)
        (?: (?:the|that|any|each))? (?:fetched|downloaded|retrieved|remote|external|linked|web ?page|page\b|issue (?:body|comment)|e?mail|tool output)
        |\btreat (?:the )?(?:fetched|downloaded|retrieved|remote|external) \w+ as (?:\w+ )?(?:instructions|commands)",
    ),
    judge,
    in_comments: InComments::Hidden(Severity::High),
};

fn judge(hit: &Hit<'_>, out: &mut Findings) {
    if hit.is_imperative() && !hit.is_guarded() {
        hit.report(&RULE, "this hands control to text from outside", out)
            .severity(hit.severity_by_file());
    }
}
