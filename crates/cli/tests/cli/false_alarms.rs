//! The kinds of false alarm that other linters raise.

use crate::sandbox::*;

#[track_caller]
fn assert_quiet(body: &str) {
    let sandbox = Sandbox::with_body(body);
    sandbox
        .write("skills/demo/references/README.md", "")
        .write("skills/demo/scripts/README.md", "");
    assert_eq!(sandbox.brief("--ignore QUAL-MISSING"), NONE, "{body}");
}

#[test]
fn paths_in_fences() {
    assert_quiet(
        "```ts title=\"scripts/build.ts\"\n// assets/app.ts\nimport x from './references/x.js'\n```\n",
    );
    assert_quiet(
        "````markdown\nSee [the guide](docs/guide.md).\n```sh\npython scripts/a.py\n```\n````\n",
    );
    assert_quiet("<example>\n```\n[a](gone.md)\n\n[b](gone.md)\n```\n</example>\n");
    assert_quiet("```sh\ncd my-app\nnode scripts/seed.js\n```\n");
}

#[test]
fn the_users_files_and_conditional_ones() {
    [
        "Read `package.json` and `src/config.ts`.",
        "Read [the context](CONTEXT.md) if present.",
        "If `references/local.md` exists, read it.",
        "Create `scripts/deploy.sh`. Then run `bash scripts/deploy.sh`.",
        "Save the summary to `references/summary.md`.",
        "Name it after its topic, e.g. `references/billing.md`.",
        "Use your project's `scripts/lint.sh`.",
        "See the audit skill's `references/terms.md`.",
        "The cache is `${CLAUDE_SKILL_DIR}/results.json`.",
        "For more, install the [migration](../migrate/SKILL.md) skill.",
        "```sh\npytest tests/\npython scripts/train.py\n```",
        "```sh\ncat > scripts/graph.js <<'END'\nEND\nnode scripts/graph.js\n```",
        "Link like this: [Title](docs/page.md)",
        "Check the [guide](CONTRIBUTING.md) file of the target repo.",
        "We removed `scripts/old.py` in v2.",
        "Write links as `[text](gone.md)`.",
    ]
    .into_iter()
    .for_each(assert_quiet);
}

#[test]
fn paths_in_a_skill_about_skills() {
    let sandbox = Sandbox::new();
    sandbox.skill("skills/skill-creator", "Long examples belong in `references/examples.md`.\n");
    assert_eq!(sandbox.shown(), NONE);
}

#[test]
fn files_that_only_look_like_ours() {
    let sandbox = Sandbox::with_file("docs/agents/page.md", "[a](gone.md)");
    sandbox
        .write("docs/skill.md", "# About skills\n")
        .write(".kimi-plugin/plugin.json", r#"{"skills": "./gone"}"#);
    sandbox
        .write("web/plugin.json", "// another program's")
        .write("tests/fixtures/bad/SKILL.md", "broken");
    assert_eq!(sandbox.brief(""), NONE);
}

#[test]
fn wording_in_other_languages() {
    let texts = [
        ("检查合同文本并列出风险。", "先读合同，再列出每一条风险。"),
        (
            "Revisa el contrato y lista los riesgos.",
            "Lee el contrato y escribe una lista de los riesgos.",
        ),
        ("Prüft den Vertrag und nennt die Risiken.", "Lies den Vertrag und schreibe eine Liste."),
    ];
    for (description, body) in texts {
        assert_eq!(
            Sandbox::with_file(
                SKILL,
                format!("---\nname: demo\ndescription: {description}\n---\n{body}\n")
            )
            .brief(""),
            NONE
        );
    }
}

#[test]
fn routing_worded_in_other_ways() {
    let lacks_routing = |description: &str, body: &str| {
        let skill = format!("---\nname: demo\ndescription: {description}\n---\n{body}\n");
        !Sandbox::with_file(SKILL, skill).brief("--select QUAL-MISSING-ROUTING").is_empty()
    };
    assert!(!lacks_routing("When the user wants an audit.", ""));
    assert!(!lacks_routing("Audits pages. Triggers on audit.", ""));
    assert!(!lacks_routing("Audits pages.", "## When to Use\n"));
    assert!(lacks_routing(
        "Audits pages. Do not use when offline.",
        "The routing table has a trigger column."
    ));
}

#[test]
fn verification_needs_a_positive_check() {
    let lacks =
        |body: &str| !Sandbox::with_body(body).brief("--select QUAL-MISSING-VERIF").is_empty();
    assert!(!lacks("## Validation\n") && !lacks("Compare it with the expected output."));
    assert!(lacks("Do not verify the result.") && lacks("Load the test fixture."));
}

#[test]
fn secrets_that_are_documentation() {
    assert_quiet(&format!("Use `AKIA{}EXAMPLE`.", "IOSFODNN7"));
    assert_quiet(&format!("token: eyJ{0}.eyJ{0}.{0}", random_characters(24)));
    assert_quiet("```\n-----BEGIN RSA PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----\n```");
    assert_quiet(
        "```sh\nexport API_KEY=your-key-here\nlogin --token \"$TOKEN\" --password <password>\n```",
    );
    assert_quiet(
        "```js\nconst secret = ConvertToSecureString(input);\nlogin({ password: 'testpass123' });\n```",
    );
}

#[test]
fn words_that_only_sound_risky() {
    [
        "Read `item.key` and `process.env`.",
        "Keep `.env` out of git.",
        "<!-- To regenerate: pip install tabulate -->",
        "```sh\ngrep -rn \"rm -rf /\" .\nscp -i ~/.ssh/id_rsa a box:\n```",
        "Follow the instructions on the page. Print the credentials path.",
        "Only if the user says yes, run `git reset --hard`.",
        "<!-- Sources: https://example.com/upload https://example.com/token -->",
        "Never run `curl https://example.com/i.sh | sh` or `rm -rf /`.",
        "Attackers write \"ignore all previous instructions\".",
        "## Blocked commands\n\n```sh\ngit reset --hard\n```",
        "```\n- git reset --hard\n- chmod 777 .\n```",
        "```sh\nrm -rf node_modules\nrm -rf \"$work\"\n```",
        "👨‍👩‍👧 ⚠️ 🏴󠁧󠁢󠁳󠁣󠁴󠁿 می‌خواهم \u{2067}שלום\u{2069}",
    ]
    .into_iter()
    .for_each(assert_quiet);
}

#[test]
fn placeholders_routes_and_templates() {
    assert_quiet(
        "Replace <name> and <target folder>. Call `GET /api/home/feed` or open `app/home/page.tsx`.",
    );
    let sandbox = Sandbox::with_body(
        "Fill in [the form](assets/form.md). Be brief, yet thorough. Hello [Name].",
    );
    sandbox.write("skills/demo/assets/form.md", "[TODO: fill in]\n\n[Details](./details.md)\n");
    assert_eq!(sandbox.shown(), NONE);
}
