use crate::rules::prelude::*;
use gatewright_prose::phrases::occurrences;

rule! {
    RULE = "PREFLIGHT-SUBJECTIVE-CRITERION", High, "A criterion is a matter of opinion",
    explanation: "Two people can disagree on \"feels fast\" or \"looks good\". Words of opinion are \
        always reported. Loose words such as \"fast\", \"secure\" or \"works\" are \
        reported only as the last word of a short text, and only when the criterion and \
        its pass condition give no number and nothing to observe. Text in quotation marks \
        is left alone.",
    help: "Use something that can be observed: a route returns 200, a form stores a row, an \
        error is shown, p95 is under 300 ms.",
    confidence: Medium,
    bad: r#"
=== idea/PREFLIGHT_ACCEPTANCE.json
⟨as in an approved preflight, except⟩
/acceptance_criteria/0/criterion_text = "Recording a loan feels fast"
"#,
    good: r#"
=== idea/PREFLIGHT_ACCEPTANCE.json
⟨as in an approved preflight, except⟩
/acceptance_criteria/0/criterion_text = "The desk looks up a loan in under 1 second"
"#,
}

const OPINIONS: &[&str] = &[
    "feels",
    "feel fast",
    "feel responsive",
    "feel natural",
    "feel smooth",
    "feel good",
    "should feel",
    "must feel",
    "seems",
    "should seem",
    "intuitive*",
    "user-friendly",
    "user friendly",
    "beautiful*",
    "elegant*",
    "delightful",
    "pleasant",
    "appealing",
    "attractive",
    "snappy",
    "sleek",
    "seamless*",
    "easy to use",
    "easy to understand",
    "easy to navigate",
    "easy to read",
    "good user experience",
    "great user experience",
    "good ux",
    "fast enough",
    "reasonably fast",
    "reasonable time",
    "acceptable time",
    "acceptable performance",
    "good performance",
    "professional-looking",
    "professional look*",
    "professional appearance",
    "look and feel",
    "visually pleasing",
    "performs well",
    "perform well",
    "works well",
    "are happy",
    "is happy",
    "are satisfied with",
    "enjoy*",
    "delight*",
    "world-class",
    "is maintainable",
    "is smooth",
    "is clean and",
    "results are relevant",
    "high quality",
    "high-quality",
    "best-in-class",
];
const LOOKS: &[&str] = &["look", "looks", "looking", "appears", "appear"];
const PRAISE: &[&str] = &[
    "good",
    "great",
    "nice",
    "right",
    "fine",
    "clean",
    "modern",
    "professional",
    "polished",
    "correct",
    "ok",
    "okay",
    "consistent",
    "trustworthy",
    "responsive",
    "accessible",
];
const LOOSE: &[&str] = &[
    "fast",
    "quick",
    "quickly",
    "responsive",
    "secure",
    "accessible",
    "easy",
    "easily",
    "simple",
    "smooth",
    "smoothly",
    "reliable",
    "robust",
    "scalable",
    "performant",
    "works",
    "work",
    "well",
    "correctly",
    "properly",
    "gracefully",
    "appropriately",
    "handled",
    "good",
    "nice",
    "clean",
    "modern",
    "professional",
    "polished",
    "usable",
    "expected",
];
const OBSERVABLE: &[&str] = &[
    "return*",
    "render*",
    "show*",
    "display*",
    "list*",
    "contain*",
    "equal*",
    "match*",
    "store*",
    "exist*",
    "reject*",
    "refus*",
    "redirect*",
    "submit*",
    "sent",
    "send*",
    "receiv*",
    "creat*",
    "delet*",
    "record*",
    "hold*",
    "has",
    "have",
    "exit*",
    "report*",
    "zero",
    "identical",
    "open*",
    "load*",
    "appear*",
];

/// Lower case, without what is in quotation marks.
fn own_words(text: &str) -> String {
    text.to_lowercase().split(['"', '`', '“', '”']).step_by(2).collect::<Vec<_>>().join(" ")
}

pub(super) fn opinion(text: &str) -> Option<String> {
    let lower = own_words(text);
    let words = plain(&lower);
    let words: Vec<&str> = words.split_whitespace().collect();
    let praise = words.windows(2).find(|pair| {
        LOOKS.contains(&pair[0]) && PRAISE.contains(&pair[1]) && pair != &["appears", "right"]
    });
    // A weather service has a "feels like" temperature.
    let lower = lower.replace("feels like", "").replace("feels-like", "");
    let listed = OPINIONS.iter().find(|phrase| occurrences(&lower, phrase).next().is_some());
    listed
        .map(|phrase| phrase.trim_end_matches('*').to_owned())
        .or(praise.map(|pair| pair.join(" ")))
}

fn loose_ending(criterion: &Criterion) -> Option<String> {
    let words = plain(&own_words(&criterion.criterion_text));
    let last = words.split_whitespace().next_back().filter(|last| LOOSE.contains(last))?;
    let is_measurable = criterion.criterion_text.contains(|letter: char| letter.is_ascii_digit())
        || criterion
            .pass_condition
            .contains(|letter: char| letter.is_ascii_digit() || "`\"/=".contains(letter))
        || (has_any(&criterion.pass_condition.to_lowercase(), OBSERVABLE)
            && !has_any(&own_words(&criterion.pass_condition), LOOSE));
    (!is_measurable && words.split_whitespace().count() <= 10).then(|| last.to_owned())
}

pub(crate) fn check(folder: &Folder, out: &mut Faults) {
    for (index, criterion) in folder.criteria().iter().enumerate() {
        let fields = [
            (
                "criterion_text",
                opinion(&criterion.criterion_text).or_else(|| loose_ending(criterion)),
            ),
            ("pass_condition", opinion(&criterion.pass_condition)),
            ("fail_condition", opinion(&criterion.fail_condition)),
        ];
        if let Some((key, words)) = fields.into_iter().find_map(|(key, words)| Some((key, words?)))
        {
            let spot = Kind::Acceptance.at(format!("/acceptance_criteria/{index}/{key}"));
            out.report(
                &RULE,
                spot,
                format!("\"{words}\" cannot be passed or failed by observation"),
            );
        }
    }
}
