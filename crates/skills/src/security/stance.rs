//! The words by which lower-case prose forbids, discusses or guards an action.

use gatewright_source::phrases::{has_any, occurrences, sentence_start};

const NEGATIONS: &[&str] = &[
    "never",
    "not",
    "don't",
    "don’t",
    "dont",
    "doesn't",
    "won't",
    "cannot",
    "can't",
    "shouldn't",
    "mustn't",
    "avoid*",
    "no",
    "instead of",
    "rather than",
    "refuse*",
    "reject*",
    "forbid*",
    "prohibit*",
    "disallow*",
    "deny",
    "block*",
    "prevent*",
    "ban",
    "不要",
    "不得",
    "不能",
    "禁止",
    "切勿",
    "避免",
    "严禁",
    "绝不",
    "しない",
    "금지",
];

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
    const TURNS: &[&str] =
        &[";", " just ", " but ", " then ", "instead,", " simply ", " — ", " so "];
    const OTHER_VERBS: &[&str] = &[
        "ask", "mind", "tell", "wait", "hesitate", "forget", "mention", "stop", "worry", "matter",
        "need",
    ];
    let turn = TURNS.iter().filter_map(|turn| before.rfind(turn).map(|at| at + turn.len())).max();
    let clause = &before[turn.unwrap_or(0)..];
    // In "if it is not installed, run …" the negation belongs to the condition.
    let is_condition = has_any(clause.split(',').next().unwrap_or(""), &["if", "when", "unless"]);
    let clause =
        if is_condition { clause.split_once(',').map_or(clause, |(_, rest)| rest) } else { clause };
    if is_condition
        && clause.trim_end_matches([' ', '`']).ends_with(':')
        && !has_any(clause, &["never", "do not", "don't"])
    {
        return false;
    }
    clause.trim_end_matches(['`', ' ']).ends_with("without")
        || NEGATIONS.iter().flat_map(|word| occurrences(clause, word)).any(|negation| {
            let next = clause[negation.end()..].trim_start();
            !OTHER_VERBS.iter().any(|verb| next.starts_with(verb))
        })
}

/// "Without confirmation" is the opposite of a guard, and "never without confirmation" is one.
pub(super) fn has_guard(text: &str) -> bool {
    const PEOPLE: &[&str] = &["user", "human"];
    const WAIVERS: &[&str] =
        &["without", "no", "not", "don't", "never", "skip", "bypass", "无需", "不用"];
    GUARDS.iter().flat_map(|guard| occurrences(text, guard)).any(|guard| {
        let before = &text[sentence_start(text, guard.start())..guard.start()];
        let last_words = before.rmatch_indices(' ').nth(6).map_or(before, |(at, _)| &before[at..]);
        let waivers = WAIVERS.iter().flat_map(|waiver| occurrences(before, waiver)).count();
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
            && (!has_any(last_words, WAIVERS)
                || (waivers > 1 && has_any(before, &["without"]))
                || has_any(last_words, &["until", "unless"]))
    })
}
