use serde_json::json;

use crate::sandbox::*;

fn words(count: usize) -> String {
    "word ".repeat(count)
}

#[test]
fn thresholds_are_exact_for_every_kind() {
    let kinds = [
        (SKILL, 6_400, 8_000),
        ("contexts/a.md", 6_400, 8_000),
        ("skills/demo/references/a.md", 7_200, 9_000),
        ("skills/demo/profiles/a.md", 3_200, 4_000),
        ("skills/demo/examples/a.md", 4_800, 6_000),
    ];
    for (file, warning, high) in kinds {
        for (size, expected) in [
            (warning, None),
            (warning + 1, Some("medium")),
            (high, Some("medium")),
            (high + 1, Some("high")),
        ] {
            let sandbox = Sandbox::with_body("");
            sandbox.write(
                file,
                if file == SKILL { front_matter("demo") } else { String::new() } + &words(size),
            );
            let findings = sandbox.findings("--select QUAL-SKILL-TOKEN,QUAL-SUPPORT");
            assert_eq!(
                findings.first().map(|finding| text(&finding["severity"])),
                expected,
                "{file} {size}"
            );
        }
    }
}

#[test]
fn the_details_give_the_comparison_and_the_largest_sections() {
    let body = format!(
        "# T\n## A\n{}\n### A1\n{}\n## B\n{}\n## C\n{}\n## D\nword",
        words(50),
        words(50),
        words(80),
        words(80)
    );
    let sandbox = Sandbox::with_body(&body);
    sandbox.write("gatewright.toml", "[quality]\nskill_token_warning = 200\n");
    let expected = json!({
        "measured": 273, "measurement": "markdown_body_after_frontmatter", "warningThreshold": 200, "highThreshold": 8000,
        "triggeredThreshold": 200, "effectiveSeverity": "medium", "overBy": 73, "overPercent": 37,
        "policySource": "repository_configuration", "warningThresholdSource": "repository_configuration", "highThresholdSource": "default",
        "largestSections": [
            {"heading": "A", "line": 6, "tokens": 104}, {"heading": "B", "line": 10, "tokens": 82}, {"heading": "C", "line": 12, "tokens": 82},
        ],
    });
    assert_eq!(sandbox.finding("QUAL-SKILL-TOKEN")["details"], expected);
}

#[test]
fn only_a_valid_override_raises_the_thresholds() {
    let outcome = |fields: &str, size: usize| {
        let sandbox = Sandbox::with_body("");
        sandbox
            .write("skills/demo/references/a.md", format!("---\n{fields}\n---\n{}", words(size)));
        let findings = sandbox.findings("--select QUAL-SUPPORT,QUAL-INVALID");
        let part = |finding: &serde_json::Value| {
            format!("{} {}", text(&finding["severity"]), finding["details"]["effectiveLimit"])
        };
        findings.iter().map(part).collect::<Vec<_>>()
    };
    let valid =
        |limit: usize| format!("token_budget_override: {limit}\ntoken_budget_rationale: one table");
    assert_eq!(outcome(&valid(10_000), 9_500), NONE);
    assert_eq!(outcome(&valid(10_000), 10_500), ["high 10000"]);
    assert_eq!(outcome(&valid(8_000), 8_500), ["medium 8000"]);
    assert_eq!(outcome(&valid(6_000), 7_500), ["medium 7200"]);
    let invalid = [
        valid(5_000),
        "token_budget_override: 10000".into(),
        valid(10_000) + "\ntoken_budget_reviewed_at: 2026-02-30",
    ];
    invalid.iter().for_each(|fields| {
        assert_eq!(outcome(fields, 7_500), ["medium null", "medium 7200"], "{fields}")
    });
}

#[test]
fn tokens_follow_the_estimators_rules() {
    let sandbox = Sandbox::new();
    let counts = [
        ("", 0),
        ("Gates decide.", 2),
        ("a/b.md, c", 3),
        ("won't", 3),
        ("=====", 2),
        ("検査結果表", 3),
        ("データ", 3),
        ("e\u{301}", 2),
        ("x\u{a0}y\u{feff}z", 3),
        ("x\u{85}y", 3),
        ("🙂🙂🙂🙂", 2),
    ];
    for (sample, expected) in counts {
        let report = Run::of(&mut sandbox.command("tokens - --format json"), sample).json();
        assert_eq!(report["files"][0]["tokens"], expected, "{sample}");
    }
}

#[test]
fn tokens_are_given_by_section_and_a_bad_path_stops_no_other() {
    let run =
        Sandbox::with_body("# One\na b\n## Two\nc\n").run("tokens gone.md skills --format json");
    run.expect(2, &["gone.md: no such file"]);
    let file = &run.json()["files"][0];
    assert!(file["path"] == SKILL && file["body_tokens"] == 7 && file["tokens"] == 21);
    assert_eq!(file["sections"][1], json!({"heading": "Two", "level": 2, "line": 7, "tokens": 3}));
}
