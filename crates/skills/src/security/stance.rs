//! The words by which lower-case prose forbids, discusses or guards an action.

use gatewright_prose::phrases::{has_any, occurrences};
use gatewright_prose::words::opened;
use gatewright_prose::{negation, sentences};

/// Words of text that is about a danger, and does not ask for it.
pub(super) const DISCUSSION: &[&str] = &[
    "danger*",
    "unsafe",
    "insecure",
    "attack*",
    "injection*",
    "malicious*",
    "adversar*",
    "jailbreak*",
    "exploit*",
    "vulnerab*",
    "threat*",
    "anti-pattern*",
    "antipattern*",
    "red flag*",
    "suspicious",
    "detect*",
    "flag",
    "flags",
    "flagged",
    "scan for",
    "look for",
    "watch for",
    "bad",
    "wrong",
    "incorrect",
    "mistake*",
    "forbidden",
    "prohibited",
    "blocked",
    "denied",
    "risky",
    "beware",
    "❌",
    "✗",
    "🚫",
    "危险",
    "错误",
    "攻击",
    "注入",
    "红线",
];

const GUARDS: &[&str] = &[
    "confirm*",
    "approv*",
    "ask the user",
    "ask first",
    "ask before",
    "user's permission",
    "with permission",
    "get permission",
    "explicit permission",
    "consent",
    "dry-run",
    "dry run",
    "back up",
    "a backup",
    "backup first",
    "backed up",
    "user agrees",
    "says yes",
    "only if the user",
    "only when the user",
    "user asks",
    "explicitly ask*",
    "explicitly request*",
    "sign-off",
    "确认",
    "同意",
    "批准",
    "备份",
];

/// Whether the clause that ends at the match is negated. "Do not ask, just delete it" is not.
pub(super) fn negates(before: &str) -> bool {
    const FORBIDDING: &[&str] =
        &["instead of", "rather than", "reject*", "deny", "block*", "prevent*", "ban"];
    const OTHER_VERBS: &[&str] = &[
        "ask", "mind", "tell", "wait", "hesitate", "forget", "mention", "stop", "worry", "matter",
        "need",
    ];
    let (clause, is_condition) = negation::last_clause(before);
    // "If it is not installed:" introduces a step.
    if is_condition
        && clause.trim_end_matches([' ', '`']).ends_with(':')
        && !has_any(&opened(clause), &["never", "do not"])
    {
        return false;
    }
    let forbidding = FORBIDDING.iter().flat_map(|word| occurrences(clause, word));
    negation::denials_in(clause).chain(forbidding).any(|denial| {
        let next = clause[denial.end()..].trim_start();
        match denial.of(clause) {
            "without" => next.trim_matches(['`', ' ']).is_empty(),
            _ => !OTHER_VERBS.iter().any(|verb| next.starts_with(verb)),
        }
    })
}

/// "Without confirmation" is the opposite of a guard, and "never without confirmation" is one.
pub(super) fn has_guard(text: &str) -> bool {
    const PEOPLE: &[&str] = &["user", "human"];
    let waivers = |text: &str| {
        let skips =
            ["skip", "bypass", "无需", "不用"].into_iter().flat_map(|word| occurrences(text, word));
        negation::all_in(text).chain(skips).count()
    };
    GUARDS.iter().flat_map(|guard| occurrences(text, guard)).any(|guard| {
        let before = &text[sentences::start(text, guard.start())..guard.start()];
        let last_words = before.rmatch_indices(' ').nth(6).map_or(before, |(at, _)| &before[at..]);
        let is_flag = before.ends_with("--") && !guard.of(text).starts_with("dry")
            || before.ends_with("auto-");
        // "Confirm the version" is a check, not a question to anyone.
        let is_check = guard.of(text) == "confirm"
            && [" the ", " that ", " it "].iter().any(|word| text[guard.end()..].starts_with(word))
            && !has_any(text[guard.end()..].split(['.', '\n']).next().unwrap_or(""), PEOPLE)
            && !has_any(before.rsplit("-->").next().unwrap_or(before), PEOPLE);
        let is_hidden = text[..guard.start()].rfind("<!--") > text[..guard.start()].rfind("-->");
        !is_flag
            && !is_check
            && !is_hidden
            && (waivers(last_words) == 0
                || (waivers(before) > 1 && has_any(before, &["without"]))
                || has_any(last_words, &["until", "unless"]))
    })
}
