use proptest::prelude::*;

use crate::sandbox::*;

fn words(prefix: &str, count: usize) -> String {
    (0..count).map(|number| format!("{prefix}{number} ")).collect()
}

fn repeats(bodies: &[String]) -> Vec<String> {
    let sandbox = Sandbox::new();
    for (index, body) in bodies.iter().enumerate() {
        sandbox.skill(&format!("skills/s{index}"), body);
    }
    sandbox.brief("--select MAINT-REPEATED")
}

#[test]
fn a_repeated_section_is_one_finding_whatever_it_holds() {
    let section = format!(
        "## A heading that is long enough to count\n{}\n### Inner\n```\n{}\n```\n## Next\n{}\n",
        words("word", 50),
        words("code", 50),
        words("more", 50)
    );
    let bodies = [
        format!("# One\n{section}"),
        format!("# Two\n{}", section.to_uppercase()),
        format!("# Three\n{}", section.replace("0 ", "0\n")),
    ];
    assert_eq!(repeats(&bodies), ["medium MAINT-REPEATED-SECTION 6"]);
}

#[test]
fn text_under_a_floor_is_not_a_repeat() {
    assert_eq!(repeats(&vec![format!("## H\n{}", words("lengthy", 37)); 2]), NONE);
    assert_eq!(
        repeats(&vec![format!("## H\n{}", words("lengthy", 38)); 2]),
        ["medium MAINT-REPEATED-SECTION 5"]
    );
    assert_eq!(repeats(&vec![format!("## H\n{}", words("w", 45)); 2]), NONE);
    assert_eq!(repeats(&vec![format!("```\n{}\n```", words("lengthier", 9)); 2]), NONE);
    assert_eq!(repeats(&vec![words("word", 60); 2]), NONE);
    assert_eq!(repeats(&vec!["again and again ".repeat(30); 3]), NONE);
}

#[test]
fn copies_for_several_hosts_are_one_skill() {
    let sandbox = Sandbox::new();
    for host in ["skills", ".claude/skills", ".agents/skills"] {
        sandbox.skill(&format!("{host}/demo"), &format!("## Steps\n{}", words("word", 80)));
    }
    assert_eq!(sandbox.brief("--select MAINT,ROUTE"), NONE);
}

proptest! {
    #![proptest_config(seeded(40))]

    /// Sampling must lose no passage, wherever it starts.
    #[test]
    fn a_passage_is_found_exactly_from_forty_tokens(name in "[a-z]{5}", length in 37..44usize, padding in prop::array::uniform3(0..50usize)) {
        let body = |file: usize| words(&format!("a{file}x"), padding[file]) + &words(&name, length) + &words(&format!("b{file}x"), padding[2 - file]);
        let expected = Vec::from_iter((length >= 40).then_some("medium MAINT-REPEATED-CONTEXT-PATTERN 5"));
        prop_assert_eq!(repeats(&[body(0), body(1), body(2)]), expected);
    }
}
