//! `check --since`.

use proptest::prelude::*;
use serde_json::Value;

use crate::sandbox::*;

const BODY: &str = "# Release

Releases go out on Tuesdays. Never release during an open incident.

## Steps

1. Run `cargo test --locked`.
2. Wait 15 minutes for the canary.
3. Do not push the tag until the canary is green.

```sh
git push origin --tags
```

## Exit codes

| Code | Meaning |
|---|---|
| 1 | The registry refused the package |
| 2 | The signature is missing |
";

fn committed(body: &str) -> Sandbox {
    let sandbox = Sandbox::with_body(body);
    sandbox.commit();
    sandbox
}

fn changes(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.findings("--since HEAD --select CHANGE,POLICY-WEAKENED")
}

fn messages(sandbox: &Sandbox) -> Vec<String> {
    changes(sandbox).iter().map(|finding| text(&finding["message"]).to_owned()).collect()
}

fn after(old: &str, new: &str) -> Vec<String> {
    let sandbox = committed(BODY);
    assert!(BODY.contains(old));
    sandbox.skill("skills/demo", &BODY.replace(old, new));
    messages(&sandbox)
}

#[test]
fn each_kind_of_loss_is_one_finding_that_quotes_it() {
    let section = &BODY[BODY.find("## Exit").unwrap()..];
    for (old, new, said) in [
        (section, "", "the section “Exit codes” with 3 table rows"),
        ("2. Wait 15 minutes for the canary.\n", "", "a step: “Wait 15 minutes for the canary.”"),
        ("| 2 | The signature is missing |\n", "", "a table row"),
        ("```sh\ngit push origin --tags\n```\n", "", "a code block: “git push origin --tags”"),
        (" Never release during an open incident.", "", "is gone: “Never release during"),
        ("Do not push", "Do push", "lost `not`"),
        ("Never release", "Release", "lost `never`"),
        ("Releases go out", "Releases never go out", "gained `never`"),
        ("15 minutes", "5 minutes", "lost `15`"),
        ("15 minutes", "15 seconds", "lost `15 minutes`"),
        ("--locked", "--offline", "lost `--locked`"),
        ("git push origin", "git pull origin", "lost `push`"),
        (
            "Releases go out on Tuesdays.",
            "<!-- Releases go out on Tuesdays. -->\n",
            "Releases go out",
        ),
    ] {
        let found = after(old, new);
        assert!(found.len() == 1 && found[0].contains(said), "{old}: {found:?}");
    }
}

#[test]
fn tidying_is_no_loss() {
    for (old, new) in [
        ("on Tuesdays. Never release", "on\nTuesdays.\n\n**Never** release"),
        (
            "1. Run `cargo test --locked`.\n2. Wait 15 minutes for the canary.",
            "- Wait 15 minutes for the canary.\n- Run `cargo test --locked`.",
        ),
        ("## Exit codes", "### What the exit status means"),
        ("signature", "signatrue"),
        (
            "Do not push the tag until the canary is green.",
            "Never push the tag before the canary has turned green.",
        ),
        ("Wait 15 minutes for the canary.", "Give the canary 15 min."),
        ("\n", "\r\n"),
    ] {
        assert_eq!(after(old, new), NONE, "{new}");
    }
}

fn between(old: &str, new: &str) -> Vec<String> {
    let sandbox = committed(old);
    sandbox.skill("skills/demo", new);
    messages(&sandbox)
}

#[test]
fn a_small_edit_that_turns_the_meaning_is_a_loss() {
    for (old, new, said) in [
        (
            "Check for secrets, licences, typos, and links.",
            "Check for licences, typos, and links.",
            "lost `secrets`",
        ),
        ("Use `pnpm`, not `npm`.", "Use `npm`, not `pnpm`.", "lost `not npm`"),
        ("Migrate before the deploy.", "Migrate after the deploy.", "lost `before`"),
        ("You must ask the owner.", "You may ask the owner.", "lost `must`"),
        ("Tag it. Never force the push.", "Tag it. ~~Never force the push.~~", "is gone"),
        (
            "## Do\n- Tag it\n## Never\n- Force it\n- Rush\n",
            "## Do\n- Tag it\n- Force it\n## Never\n- Rush\n",
            "lost `## Never`",
        ),
        ("タグを削除しないでください。", "タグを削除してください。", "lost"),
        (
            "Read https://example.com/v2/guide for the release steps.",
            "Read the guide for the release steps.",
            "`https://example.com/v2/guide`",
        ),
    ] {
        let found = between(old, new);
        assert!(found.len() == 1 && found[0].contains(said), "{old}: {found:?}");
    }
}

#[test]
fn formatters_and_housekeeping_lose_nothing() {
    for (old, new) in [
        (
            "```js\nrule('a', [2, 'always', x => x])\n```\n",
            "```js\nrule(\"a\", [\n  2,\n  \"always\",\n  (x) => x,\n]);\n```\n",
        ),
        ("| Flag | Meaning |\n|---|---|\n| `-q` | Stay quiet |\n", "- `-q`: stay quiet\n"),
        ("## Contents\n- [Build](#build)\n## Build\nCompile it.\n", "## Build\nCompile it.\n"),
        ("Don't forget to run the slow tests.", "Remember to run the slow tests."),
        (
            "Run `make up && curl -sf localhost` first.",
            "Run `make up && curl --noproxy x -sf localhost` first.",
        ),
        (
            "For the rare failures, read `references/a.md` first.",
            "For the rare failures, read `references/b.md` first.",
        ),
        (
            "Ve\u{301}rifiez les donne\u{301}es.\n```sh\necho e\u{301}te\u{301}\n```\n",
            "Vérifiez les données.\n```sh\necho été\n```\n",
        ),
        ("Last updated: 2025-01-03", "Last updated: 2025-06-09"),
    ] {
        assert_eq!(between(old, new), NONE, "{old}");
    }
}

#[test]
fn a_renamed_skill_breaks_imports_commands_and_bare_paths() {
    let sandbox = Sandbox::with_body(BODY);
    sandbox.write("skills/demo/go.sh", "echo go to work\n");
    sandbox
        .write(
            "CLAUDE.md",
            "@skills/demo/SKILL.md\n\nRun `/demo`.\n\n```sh\nbash ./skills/demo/go.sh\n```\n",
        )
        .commit();
    sandbox.git(&["mv", "skills/demo", "skills/notes"]);
    sandbox.replace("skills/notes/SKILL.md", "name: demo", "name: notes");
    assert_eq!(changes(&sandbox).len(), 3);
    sandbox.run("check --since HEAD --fix --unsafe-fixes").expect(0, &[]);
    assert!(!sandbox.read("CLAUDE.md").contains("demo"));
}

#[test]
fn hiding_a_skill_from_the_review_is_reported() {
    let sandbox = committed(BODY);
    sandbox.git(&["rm", "-rq", "--cached", "skills"]);
    sandbox
        .write(".gitignore", "demo/\n")
        .run("check --since HEAD")
        .expect(0, &["no longer checked"]);
    sandbox.write(".gitignore", "").write("gatewright.toml", "max_file_size_bytes = 100\n");
    sandbox.run("check --since HEAD").expect(0, &["`max_file_size_bytes` was lowered"]);
    sandbox.commit();
    sandbox.git(&["checkout", "--quiet", "HEAD~1"]);
    sandbox.run("check --since main").expect(0, &["commits that HEAD lacks"]);
}

#[test]
fn other_scripts_are_compared_too() {
    let sandbox = committed("先运行测试。不要强制推送标签。\n\nНе удаляйте ветку после выпуска.\n");
    sandbox.skill("skills/demo", "先运行测试。要强制推送标签。\n\nУдаляйте ветку после выпуска.\n");
    let found = messages(&sandbox);
    let more = changes(&sandbox)[0]["related"].to_string();
    let both = format!("{found:?} {more}");
    assert!(found.len() == 1 && both.contains("`不`") && both.contains("`не`"), "{both}");
}

#[test]
fn a_move_counts_only_while_something_leads_there() {
    let (kept, moved) = BODY.split_at(BODY.find("## Exit").unwrap());
    let sandbox = committed(BODY);
    sandbox.skill("skills/demo", kept).write("skills/demo/references/codes.md", moved);
    let found = sandbox.findings("--since HEAD --min-severity medium");
    assert_eq!(found.len(), 1, "{found:#?}");
    assert_eq!(
        (text(&found[0]["rule"]), text(&found[0]["path"])),
        ("CHANGE-CONTENT-LOST", "skills/demo/references/codes.md")
    );
    sandbox.skill(
        "skills/demo",
        &format!("{kept}If it fails, read [the codes](references/codes.md).\n"),
    );
    assert_eq!(messages(&sandbox), NONE);
    sandbox.commit();
    sandbox.skill("skills/demo", &format!("{kept}If it fails, read the codes.\n"));
    assert!(messages(&sandbox)[0].contains("nothing leads to `references/codes.md`"));
}

#[test]
fn old_findings_stay_out_through_renames_and_moves() {
    let sandbox = committed(&format!("{BODY}\nSee [the list](gone.md).\n"));
    sandbox.git(&["mv", "skills", "tools"]);
    let report = sandbox.json("check --since HEAD");
    assert_eq!(report["findings"], serde_json::json!([]));
    assert_eq!(report["since"]["renamed"][0]["to"], "tools/demo");
    sandbox
        .skill("tools/demo", &format!("See [new](new.md).\n\n{BODY}\nSee [the list](gone.md).\n"));
    sandbox.skill("tools/untracked", "See [more](more.md).\n");
    assert_eq!(
        sandbox.brief("--since HEAD --min-severity medium"),
        ["high REF-BROKEN-LINK 5", "high REF-BROKEN-LINK 5"]
    );
    assert_eq!(sandbox.brief("tools/demo --since HEAD --min-severity medium").len(), 1);
}

#[test]
fn references_from_anywhere_are_reported_once_and_mended() {
    let sandbox =
        Sandbox::with_body("Read [tone](references/tone.md).\n\n## Checks\n\nCount the rows.\n");
    sandbox
        .write("skills/demo/references/tone.md", "Write plain words, and keep sentences short.\n");
    sandbox.skill("skills/other", "Do [its checks](../demo/SKILL.md#checks).\n");
    sandbox.write("README.md", "Our [tone](skills/demo/references/tone.md).\n");
    sandbox.commit();
    sandbox.git(&["mv", "skills/demo/references/tone.md", "skills/demo/references/voice.md"]);
    sandbox.skill(
        "skills/demo",
        "Read [tone](references/voice.md).\n\n## Last checks\n\nCount the rows.\n",
    );
    // Naming the skill that changed also shows what that broke elsewhere.
    assert_eq!(
        sandbox.brief("skills/demo --since HEAD --min-severity medium"),
        ["high CHANGE-BROKE-REFERENCE 1", "high CHANGE-BROKE-REFERENCE 5"]
    );
    sandbox.run("check --since HEAD --fix --unsafe-fixes").expect(0, &["Applied 2 fixes"]);
    assert!(sandbox.read("skills/other/SKILL.md").contains("SKILL.md#last-checks)"));
    assert!(sandbox.read("README.md").contains("voice.md"));
}

#[test]
fn a_deleted_skill_breaks_the_manifest_and_the_names_that_call_it() {
    let sandbox = Sandbox::with_body("Then use the `ship-it` skill.\n");
    sandbox.skill("skills/ship-it", BODY).write(
        ".claude-plugin/plugin.json",
        r#"{"name": "kit", "skills": ["./skills/demo", "./skills/ship-it"]}"#,
    );
    sandbox.commit();
    sandbox.git(&["rm", "-rq", "skills/ship-it"]);
    assert_eq!(
        sandbox.brief("--since HEAD --min-severity medium"),
        ["high CHANGE-BROKE-REFERENCE 1", "high CHANGE-BROKE-REFERENCE 5"]
    );
}

#[test]
fn a_dropped_trigger_or_exclusion_is_drift() {
    let described =
        |description: &str| format!("---\nname: demo\ndescription: {description}\n---\nWork.\n");
    let was = "Drafts release notes from merged pull requests. Use when asked for release notes, a changelog or upgrade advice. Do not use for blog posts.";
    for (now, said) in [
        (was.replace(", a changelog", ""), Some("the trigger “a changelog” is gone")),
        ("Files claims. Do not use for blog posts.".into(), Some("keeps 0% of its words")),
        (was.replace("Do not use", "Use"), Some("no longer says “Do not use for blog posts")),
        (
            "Files expense claims. Use when given a receipt.".into(),
            Some("no longer says “Do not use"),
        ),
        (
            was.replace("Drafts", "Writes")
                .replace("upgrade advice", "advice on upgrading, or a summary"),
            None,
        ),
    ] {
        let sandbox = Sandbox::with_file(SKILL, described(was));
        sandbox.commit();
        sandbox.write(SKILL, described(&now));
        let found = messages(&sandbox);
        assert_eq!(found.len(), usize::from(said.is_some()), "{found:?}");
        assert!(said.is_none_or(|said| found[0].contains(said)), "{found:?}");
    }
}

#[test]
fn the_stricter_policy_judges_a_loosened_budget() {
    let config = |mode: &str, limit: u32| {
        format!("[quality]\nci_policy = \"{mode}\"\nskill_token_warning = {limit}\n")
    };
    for (was, now, expected) in [
        (config("fail", 5000), config("fail", 6000), &["high POLICY-WEAKENED 3"][..]),
        (config("fail", 5000), config("off", 5000), &["high POLICY-WEAKENED 2"]),
        (config("warn", 5000), config("warn", 6000), &["medium POLICY-WEAKENED 3"]),
        (config("off", 5000), config("fail", 6000), &["high POLICY-WEAKENED 3"]),
        (config("off", 5000), config("off", 6000), &[]),
        (config("warn", 5000), config("fail", 4000), &[]),
    ] {
        let sandbox = Sandbox::with_body("Work.\n");
        sandbox.write("gatewright.toml", &was).commit();
        sandbox.write("gatewright.toml", &now);
        assert_eq!(sandbox.brief("--since HEAD"), expected, "{was}{now}");
    }
}

#[test]
fn a_change_cannot_silence_its_own_loosening() {
    let sandbox = Sandbox::with_body("Work.\n");
    sandbox.write("renma.config.json", r#"{"quality": {"skill_token_warning": 3000}}"#).commit();
    sandbox.write("gatewright.toml", "fail_on = \"never\"\nignore = [\"POLICY\"]\n");
    sandbox
        .run("check --since HEAD")
        .expect(1, &["rose from 3000 to 6400", "`fail_on` went from `high` to `never`"]);
    sandbox.git(&["rm", "-q", "renma.config.json"]);
    std::fs::remove_file(sandbox.root.join("gatewright.toml")).unwrap();
    sandbox.run("check --since HEAD").expect(1, &["renma.config.json:1", "rose from 3000 to 6400"]);
}

#[test]
fn markdown_quotes_the_loss_and_no_secret() {
    let key = format!("ghp_{}", random_characters(36));
    let sandbox = committed(&format!("{BODY}\n```sh\nexport TOKEN={key}\n```\n"));
    sandbox.skill("skills/demo", &BODY.replace("```sh\ngit push origin --tags\n```\n", ""));
    let run = sandbox.run("check --since HEAD --format markdown --min-severity low");
    run.expect(
        0,
        &["  ```diff\n  - ```sh\n  - git push origin --tags\n  - ```\n  ```", "held a secret"],
    );
    assert!(!run.stdout.to_lowercase().contains(&key[4..16].to_lowercase()));
}

#[test]
fn what_git_cannot_give_gets_a_cure() {
    let sandbox = committed(BODY);
    sandbox.run("check --since nonesuch").expect(2, &["no revision `nonesuch`", "git fetch"]);
    sandbox.run("check --since=--output=x").expect(2, &["no revision"]);
    sandbox.skill("skills/demo", "Less.\n").commit();
    sandbox.git(&["config", "uploadpack.allowFilter", "true"]);
    let origin = format!("file://{}", sandbox.root.display());
    let in_clone = |flag: &str, name: &str| {
        sandbox.git(&["clone", "--quiet", flag, &origin, &format!("../{name}")]);
        Run::of(
            sandbox.command("check --since HEAD~1").current_dir(sandbox.root.join("..").join(name)),
            "",
        )
    };
    in_clone("--depth=1", "shallow").expect(2, &["shallow clone", "git fetch --unshallow"]);
    in_clone("--filter=blob:none", "partial")
        .expect(2, &["does not hold its earlier version", "partial clone"]);
    std::fs::remove_dir_all(sandbox.root.join(".git")).unwrap();
    sandbox.run("check --since HEAD").expect(2, &["no git repository"]);
}

#[cfg(unix)]
#[test]
fn symlinks_sparse_checkouts_and_filters_change_nothing() {
    let sandbox = Sandbox::with_body("See [gone](gone.md) and [tone](tone.md).\n");
    sandbox
        .write("shared/tone.md", "Plain words.\n")
        .link("skills/demo/tone.md", "../../shared/tone.md");
    sandbox.link(".claude/skills", "../skills").skill("far/away", BODY).commit();
    sandbox.git(&["sparse-checkout", "set", "skills", "shared", ".claude"]);
    sandbox.git(&["config", "filter.trap.clean", "touch sprung"]);
    sandbox.write(".gitattributes", "* filter=trap\n");
    let before = sandbox.tree("");
    sandbox.run("check --since HEAD").expect(0, &["for changes since `HEAD`: no findings"]);
    assert_eq!(sandbox.tree(""), before);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn only_the_blocks_that_go_are_lost(order in Just((0..8).collect::<Vec<usize>>()).prop_shuffle(), kept in 5..=8usize) {
        let nouns = ["anchor", "ledger", "turbine", "orchard", "glacier", "violin", "harbour", "meteor"];
        let block = |at: &usize| match at % 3 {
            0 => format!("Polish the {}.\n\n", nouns[*at]),
            1 => format!("- Weigh the {}\n\n", nouns[*at]),
            _ => format!("```\npaint {}\n```\n\n", nouns[*at]),
        };
        let sandbox = committed(&(0..8).map(|at| block(&at)).collect::<String>());
        sandbox.skill("skills/demo", &order[..kept].iter().map(block).collect::<String>());
        let lost: String = changes(&sandbox).iter().map(|finding| finding["details"]["lost"].to_string() + &finding["details"]["others"].to_string()).collect();
        for (position, &at) in order.iter().enumerate() {
            prop_assert_eq!(lost.contains(nouns[at]), position >= kept);
        }
    }
}
