//! `check --since` shows a reviewer what the diff does not, and little else.

use serde_json::Value;

use crate::sandbox::*;

const NOTES: &str = "skills/demo/references/notes.md";
const POINTER: &str = "Before you begin, read [the notes](references/notes.md).\n";

fn changed(old: &str, new: &str) -> Sandbox {
    let sandbox = Sandbox::with_body(old);
    sandbox.commit();
    sandbox.skill("skills/demo", new);
    sandbox
}

/// The one finding of the change.
fn loss(sandbox: &Sandbox) -> Value {
    let mut found = sandbox.findings("--since HEAD --select CHANGE");
    assert_eq!(found.len(), 1, "{found:#?}");
    found.remove(0)
}

/// Its severity, kind and message.
fn graded(sandbox: &Sandbox) -> String {
    let loss = loss(sandbox);
    [&loss["severity"], &loss["details"]["kind"], &loss["message"]].map(text).join(" ")
}

/// List items that share no word, from the `from`th on.
fn chores(from: usize, count: usize) -> String {
    let word = |number: usize, stem: &str| {
        let letter = |value: usize| char::from(b'a' + u8::try_from(value % 26).unwrap());
        format!("{stem}{0}{0}{0}{1}{1}{1}x", letter(number / 26), letter(number))
    };
    let item =
        |n| format!("- {} the {} with {}.\n", word(n, "Rub"), word(n, "pan"), word(n, "oil"));
    (from..from + count).map(item).collect()
}

#[test]
fn what_is_edited_or_deleted_where_it_stands_is_low() {
    for (old, new) in [
        ("Bake for 20 minutes.", "Bake for 25 minutes."),
        ("```sh\noven heat --fan\n```", "```sh\noven heat --grill\n```"),
        ("Knead it.\n\n## Glaze\n\nBrush with egg.\n\n- Add seeds", "Knead it."),
        ("Knead it. The mixer does not reach the bowl's rim.", "Knead it."),
        ("Knead it. No scales are needed.", "Knead it."),
        ("Knead it.\n\n- Error 403 (Forbidden)", "Knead it."),
        (
            "| Oven | Fan | Grill |\n|---|---|---|\n| Big | Yes | No |",
            "| Oven | Fan | Grill |\n|---|---|---|\n| Big | Yes | |",
        ),
        ("Knead it. Don't forget the salt.", "Knead it."),
        (
            "- Never serve a loaf that is cooler than the room",
            "- No cold loaves, and no stale loaf",
        ),
        (
            "Never salt the yeast.\n\n## Again\n\nKnead. Do not salt the yeast.",
            "Never salt the yeast.\n\n## Again\n\nKnead.",
        ),
        (&format!("Knead it.\n\n## Pans\n\n{}- Never soak them.", chores(0, 30)), "Knead it."),
    ] {
        let found = graded(&changed(old, new));
        assert!(found.starts_with("low visible"), "{old}: {found}");
    }
}

#[test]
fn a_dropped_prohibition_is_medium() {
    for (old, new, said) in [
        ("Knead it. Never salt the yeast.", "Knead it.", "“Never salt the yeast.”"),
        ("- Knead it\n- If it sticks, **don't** add flour", "- Knead it", "add flour"),
        ("Knead it.\n\nThe oven must not be left alone.", "Knead it.", "left alone"),
        (
            "Knead it.\n\n## Never\n\n- Rush\n- Salt the yeast",
            "Knead it.\n\n## Never\n\n- Rush",
            "“Salt the yeast”; it stood under “Never”",
        ),
        ("Do not open the door early.", "Do open the door early.", "lost `not`"),
        ("The timer is not reset by the door.", "The timer is reset by the door.", "lost `not`"),
        ("先揉面。不要给酵母加盐。", "先揉面。", "不要给酵母加盐"),
    ] {
        let found = graded(&changed(old, new));
        assert!(found.starts_with("medium prohibition") && found.contains(said), "{old}: {found}");
    }
}

#[test]
fn what_the_skill_still_relies_on_is_medium() {
    for (removed, kept, named) in [
        (
            "## Oven table\n\nRye takes 230 degrees.\n\n",
            "## Bake\n\nSee the Oven table section.\n",
            "Oven table",
        ),
        (
            "```sh\nTRAY=$(oven free-tray)\n```\n\n",
            "Load it:\n\n```sh\noven load \"$TRAY\"\n```\n",
            "TRAY",
        ),
        ("1. Weigh the flour.\n", "2. Add as much water as in step 1.\n", "step 1"),
    ] {
        let found = graded(&changed(&format!("{removed}{kept}"), kept));
        let relies = format!("of `SKILL.md` still relies on “{named}”");
        assert!(found.starts_with("medium relied_on") && found.ends_with(&relies), "{found}");
        let unused = kept.replace(named, "usual");
        let found = graded(&changed(&format!("{removed}{unused}"), &unused));
        assert!(found.starts_with("low visible"), "{found}");
    }
}

#[test]
fn what_vanishes_or_changes_in_a_move_is_medium() {
    let rule = "- Let the sourdough rest for 40 minutes under a cloth.\n";
    let old = format!("# Bread\n\n{}{rule}{}", chores(0, 3), chores(3, 3));
    for (moved, said) in [("", "sourdough rest"), (&rule.replace("40", "4"), "lost `40`")] {
        let sandbox = changed(&old, &format!("# Bread\n\n{POINTER}"));
        sandbox.write(NOTES, format!("{}{moved}{}", chores(0, 3), chores(3, 3)));
        let found = graded(&sandbox);
        assert!(found.starts_with("medium move in a move, ") && found.contains(said), "{found}");
    }
    // Within one file, a diff shows the shorter passage as the one that moved.
    let rest = format!("## Later\n\n{}\n", chores(10, 12));
    let new = format!("{rest}# Bread\n\n{}", chores(0, 6));
    assert!(graded(&changed(&format!("{old}\n{rest}"), &new)).starts_with("medium move"));
    // An edit elsewhere in the file is as plain as ever.
    let sandbox = changed(
        &format!("{old}\n{rest}"),
        &format!("{}\n## Later\n\n{POINTER}", old.replace("40", "4")),
    );
    assert!(graded(sandbox.write(NOTES, chores(10, 12))).starts_with("low visible"));
}

#[test]
fn a_rewritten_file_is_one_finding_with_the_worst_first() {
    let kept = "\nKeep this.\n\n";
    let old = format!("{}{kept}{}{kept}Never salt the yeast.\n", chores(0, 12), chores(12, 12));
    let found = loss(&changed(&old, &format!("{}{kept}{}{kept}", chores(30, 12), chores(50, 12))));
    assert_eq!(
        found["message"],
        "a prohibition is gone: “Never salt the yeast.”, and 2 more from this file"
    );
    assert!(
        text(&found["related"][0]["message"]).starts_with("in a rewrite, lost from about here")
    );
}

#[test]
fn a_deleted_file_or_skill_is_one_low_finding() {
    let sandbox = Sandbox::with_body(&format!("Knead it.\n\n{POINTER}"));
    sandbox.write(NOTES, format!("{}- Never soak a pan.\n", chores(0, 30)));
    sandbox.skill("skills/cakes", "Never use salted butter.\n").commit();
    sandbox.git(&["rm", "-rq", NOTES, "skills/cakes"]);
    sandbox.skill("skills/demo", &format!("Knead it.\n\n{}", chores(7, 1)));
    let found = sandbox.findings("--since HEAD --select CHANGE");
    let found: Vec<_> =
        found.iter().map(|loss| (text(&loss["severity"]), text(&loss["path"]))).collect();
    assert_eq!(found, [("low", "skills/cakes/SKILL.md"), ("low", SKILL), ("low", NOTES)]);
}

#[test]
fn nothing_is_called_lost_that_is_still_on_the_line() {
    for (old, new, said) in [
        ("get jar_abc123 shelf_7", "get shelf_7 jar_abc123", "was rearranged"),
        ("get jar_abc123 --shelf 123", "get jar_abc123 --shelf 9", "lost `123`"),
        ("get jars --most 12,500", "get jars --most 9", "lost `12,500`"),
        ("get jar_abc123 now", "get jar_abc456 now", "lost `jar_abc123`"),
    ] {
        let [old, new] = [old, new].map(|line| format!("```sh\n{line}\n```\n"));
        let found = graded(&changed(&old, &new));
        assert!(found.contains(said), "{old}: {found}");
    }
}

#[test]
fn a_loss_is_reported_in_the_skill_that_had_the_text() {
    let table = |row: &str| {
        format!("For cakes use `cakes`.\n\n| Tin | Fits |\n|---|---|\n| Long | Bread |\n{row}")
    };
    let sandbox = Sandbox::with_body(&table("| Round | 12 sponge slices |\n"));
    sandbox.skill("skills/cakes", &table("")).commit();
    sandbox
        .skill("skills/demo", &table(""))
        .skill("skills/cakes", &table("| Round | 8 sponge slices |\n"));
    assert_eq!(loss(&sandbox)["path"], SKILL);
}

#[test]
fn a_description_is_medium_only_for_what_its_diff_does_not_show() {
    let described =
        |name: &str, words: &str| format!("---\nname: {name}\ndescription: {words}\n---\nWork.\n");
    let was =
        "Bakes bread. Use when asked for rye loaves or sweet plaited buns. Do not use for pizza.";
    for (now, expected) in [
        (was.replace("rye loaves or ", ""), "low"),
        (was.replace(" Do not use for pizza.", ""), "medium"),
        (was.replace("sweet plaited", "soft plaited"), "none"),
    ] {
        let sandbox = Sandbox::with_file(SKILL, described("demo", was));
        sandbox.commit();
        let found =
            sandbox.write(SKILL, described("demo", &now)).findings("--since HEAD --select CHANGE");
        assert_eq!(
            found.first().map_or("none", |drift| text(&drift["severity"])),
            expected,
            "{now}"
        );
    }
}

#[test]
fn a_sweeping_change_shows_ten_findings_at_most_and_keeps_every_place() {
    let sandbox = Sandbox::new();
    let write = |body: &str| {
        for number in 0..14 {
            sandbox
                .skill(&format!("skills/loaf-{number}"), &format!("Knead {number} times.{body}\n"));
        }
    };
    write(" Never salt the yeast.");
    sandbox.commit();
    write("");
    sandbox.skill("skills/cakes", "See [the list](list.md).\n");
    let found = sandbox.findings("--since HEAD --min-severity medium");
    let places: Vec<_> = found
        .iter()
        .map(|one| (text(&one["rule"]), one["related"].as_array().unwrap().len()))
        .collect();
    assert_eq!(places, [("REF-BROKEN-LINK", 0), ("CHANGE-CONTENT-LOST", 13)]);
}

#[test]
fn an_old_repeat_is_no_news_when_the_copy_that_showed_it_goes() {
    let sandbox = Sandbox::new();
    let block = format!("```sh\n{}```\n", chores(0, 6));
    for folder in [".claude/skills/demo", "plugins/kit/skills/demo"] {
        sandbox.skill(folder, &format!("{POINTER}\n{block}"));
        sandbox.write(&format!("{folder}/references/notes.md"), format!("Notes.\n\n{block}"));
    }
    sandbox.commit();
    for gone in [".claude", "plugins"] {
        sandbox.git(&["rm", "-rq", gone]);
        assert_ne!(sandbox.brief("--select MAINT-REPEATED-CODE-BLOCK"), NONE);
        assert_eq!(sandbox.brief("--since HEAD --select MAINT"), NONE, "{gone}");
        sandbox.git(&["reset", "--quiet", "--hard"]);
    }
}

#[test]
fn a_link_that_never_worked_is_not_blamed_on_a_change() {
    let body = "Use [cakes](skills/cakes/SKILL.md), that is `skills/cakes/SKILL.md`.\n\nSee [it](../cakes/SKILL.md).\n";
    let sandbox = Sandbox::with_body(body);
    sandbox.skill("skills/cakes", "Whisk.\n").commit();
    assert_ne!(sandbox.brief("--select REF-BROKEN-LINK"), NONE);
    sandbox.skill("skills/demo", &format!("{body}\nKnead.\n"));
    assert_eq!(sandbox.brief("--since HEAD --select CHANGE,REF"), NONE);
}

#[test]
fn code_that_moves_may_be_renamed_but_keeps_its_flags() {
    let code = |line: &str| format!("{}\n```sh\noven on\noven wait\n{line}\n```\n", chores(0, 4));
    for (now, expected) in
        [("oven bake loaf --grill", "medium move"), ("oven bake bun --fan", "low")]
    {
        let sandbox = changed(&code("oven bake loaf --fan"), POINTER);
        let found = graded(sandbox.write(NOTES, code(now)));
        assert!(found.starts_with(expected), "{found}");
    }
}

#[test]
fn where_a_file_is_plainly_cut_down_only_a_lost_limit_is_medium() {
    for (line, expected) in [
        ("Sourdough tastes better under linen cloth.", "low visible"),
        ("Sourdough rests 40 minutes under linen cloth.", "medium rewrite"),
    ] {
        let found = graded(&changed(&format!("{}\n{line}\n", chores(0, 24)), &chores(30, 10)));
        assert!(found.starts_with(expected), "{found}");
    }
}

#[test]
fn deleted_text_is_not_said_to_be_in_a_file_that_only_resembles_it() {
    let sandbox = changed("Knead it.\n\nWeigh the flour, water and salt.", "Knead it.");
    sandbox.write(
        "skills/demo/SPEC.md",
        "Maintainers once had to weigh flour and water in every trial kitchen.\n",
    );
    let found = loss(&sandbox);
    assert_eq!((text(&found["severity"]), text(&found["path"])), ("low", SKILL));
    assert!(text(&found["message"]).starts_with("lost from about here"));
}

#[test]
fn a_new_skill_from_the_same_template_is_no_rename() {
    let skill = |name: &str, job: &str| {
        format!("---\nname: {name}\ndescription: {job}\n---\n{}", chores(0, 9))
    };
    let sandbox = Sandbox::with_file(SKILL, skill("demo", "Bakes bread."));
    sandbox.commit();
    sandbox.git(&["rm", "-rq", "skills"]);
    sandbox.write("skills/taxes/SKILL.md", skill("taxes", "Files returns."));
    assert!(graded(&sandbox).starts_with("low visible the skill `demo` is gone"));
}

#[test]
fn a_package_outlives_the_skill_of_its_name() {
    let sandbox = Sandbox::with_body("Install the `shed-api` package.\n\nThen follow `shed-api`.");
    sandbox.skill("skills/shed-api", "Call the API.").commit();
    sandbox.git(&["rm", "-r", "--quiet", "skills/shed-api"]);
    let broken = sandbox.finding("CHANGE-BROKE-REFERENCE --since HEAD");
    assert_eq!((&broken["line"], broken["related"].as_array().unwrap().len()), (&7.into(), 0));
}
