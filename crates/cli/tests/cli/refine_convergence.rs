//! What lets `refine` come to an end, and what must still keep it going.

use serde_json::{Value, json};

use crate::refine_fixture::*;
use crate::sandbox::*;

/// The second round of assessments, after a step that mended the heading.
fn after_one_mend(sandbox: &Sandbox) -> Value {
    let request = planning(sandbox, &[complaint("medium", "## Stuff")]);
    submit(sandbox, &request, &plan(&[replace(&request, "## Stuff", "## Publishing")]))
}

fn assessed(sandbox: &Sandbox, state: &Value, first: &[Value], second: &[Value]) -> Value {
    submit(sandbox, &state["requests"][0], &json!({"findings": first}));
    submit(sandbox, &state["requests"][1], &json!({"findings": second}))
}

fn judged(sandbox: &Sandbox, state: &Value, upheld: bool) -> Value {
    let request = &state["requests"][0];
    let id = &request["context"]["disputed"][0]["id"];
    let verdict =
        json!({"id": id, "upheld": upheld, "reason": "So it reads.", "quote": "Tag the commit"});
    submit(sandbox, request, &json!({"verdicts": [verdict]}))
}

#[test]
fn later_assessors_are_shown_the_edits_and_what_they_were_for() {
    let sandbox = over_budget();
    let request = planning(&sandbox, &[complaint("low", "## Stuff")]);
    let rename = json!({"findings": ["F2"], "summary": "Rename", "edits": [replace(&request, "## Stuff", "## Publishing")]});
    let state = submit(&sandbox, &request, &json!({"steps": [step(&[good_move()]), rename]}));
    let context = &state["requests"][1]["context"];
    let added = ["7|## Publishing", "11|On failure read [errors](references/errors.md)."];
    assert_eq!(context["added_lines"], json!([{"path": "SKILL.md", "lines": added}]));
    assert_eq!(context["removed_lines"], json!([{"path": "SKILL.md", "lines": ["7|## Stuff"]}]));
    assert_eq!(context["mended_findings"][0]["rule"], "QUAL-SKILL-TOKEN-BUDGET");
    assert_eq!(context["mended_findings"][1]["quote"], "## Stuff");
}

#[test]
fn a_late_finding_keeps_the_loop_going_only_with_more_than_one_reader_behind_it() {
    let late = complaint("medium", "Tag the commit");
    let mut caused = late.clone();
    caused["follows_from_edit"] = true.into();
    for (claim, goes_on) in
        [(late.clone(), false), (caused, true), (complaint("medium", "## Publishing"), true)]
    {
        let sandbox = project("");
        let state = assessed(&sandbox, &after_one_mend(&sandbox), &[claim], &[]);
        let state = judged(&sandbox, &state, true);
        assert_eq!(state["requests"][0]["id"] == "plan@2", goes_on);
        if !goes_on {
            assert_eq!(state["outcome"], "diminishing");
            assert_eq!(finished(&state)["iterations"][1]["findings"][0]["quote"], "Tag the commit");
        }
    }
    let (sandbox, both) = (project(""), [late]);
    let state = assessed(&sandbox, &after_one_mend(&sandbox), &both, &both);
    assert_eq!(state["requests"][0]["context"]["findings"][0]["severity"], "medium");
}

#[test]
fn one_assessor_can_show_that_a_mend_did_not_work() {
    let (sandbox, fault) = (project(""), [complaint("medium", "Tag the commit")]);
    let request = planning(&sandbox, &fault);
    let state = submit(&sandbox, &request, &plan(&[replace(&request, "## Stuff", "## Things")]));
    let state = judged(&sandbox, &assessed(&sandbox, &state, &[], &fault), true);
    assert_eq!(state["requests"][0]["context"]["findings"][0]["severity"], "medium");
}

#[test]
fn a_refuted_finding_is_not_tried_again() {
    let sandbox = over_budget();
    let claim = [complaint("medium", "Tag the commit")];
    let state = judged(&sandbox, &assessed(&sandbox, &start(&sandbox, ""), &claim, &[]), false);
    let state = submit(&sandbox, &state["requests"][0], &plan(&[good_move()]));
    assert_eq!(state["requests"][0]["context"]["refuted_findings"][0]["quote"], "Tag the commit");
    assert_eq!(assessed(&sandbox, &state, &[], &claim)["outcome"], "converged");
}

#[test]
fn the_planner_may_dispute_a_finding_but_does_not_decide() {
    let objection = json!({"finding": "F1", "reason": "It is plain.", "quote": "then publish"});
    let answer = json!({"steps": [], "declined": [objection]});
    for (upheld, outcome) in [(false, "diminishing"), (true, "stalled")] {
        let sandbox = project("");
        let request = planning(&sandbox, &[complaint("medium", "Tag the commit")]);
        let state = submit(&sandbox, &request, &answer);
        let disputed = &state["requests"][0]["context"]["disputed"][0];
        assert!(text(&disputed["related"][0]).contains("It is plain."));
        assert_eq!(judged(&sandbox, &state, upheld)["outcome"], outcome);
    }
    // What `check` found is no opinion.
    let sandbox = over_budget();
    assert_eq!(submit(&sandbox, &planning(&sandbox, &[]), &answer)["outcome"], "stalled");
}

#[test]
fn slight_findings_do_not_outweigh_a_mended_grave_one() {
    let sandbox = project("");
    let request = planning(&sandbox, &[complaint("medium", "## Stuff")]);
    let notes = ["Sign the tag.", "Warn the team.", "Watch the logs.", "Close the ticket."];
    let new = format!("## Stuff to do\n\n{}", notes.join("\n\n"));
    let state = submit(&sandbox, &request, &plan(&[replace(&request, "## Stuff", &new)]));
    let slight = notes.map(|note| complaint("low", note));
    let state = assessed(&sandbox, &state, &slight, &slight);
    assert_eq!(
        (&state["outcome"], &finished(&state)["best_iteration"]),
        (&json!("diminishing"), &json!(1))
    );
}

#[test]
fn mending_one_of_several_places_is_a_gain() {
    let links = |names: [&str; 4]| {
        names.map(|name| format!("Read [the notes](references/{name}.md).\n\n")).concat()
    };
    let create = json!({"action": "create", "path": "references/a.md", "text": "Notes.\n"});
    let relink = json!({"action": "replace", "path": "SKILL.md", "first_line": 5, "last_line": 5, "quote": "Read", "text": "Read [the notes](SKILL.md)."});
    // One missing folder becomes three missing files; one file is linked to three times, not four.
    for (names, edit) in
        [(["a", "b", "c", "d"], &create), (["a", "b", "c", "d"], &relink), (["a"; 4], &relink)]
    {
        let sandbox = project("");
        sandbox.skill("skills/demo", &links(names));
        assert_eq!(sandbox.brief("--select REF"), ["high REF-BROKEN-LINK 5"]);
        let state = start(&sandbox, "--max-iterations 1");
        let state = drive(&sandbox, state, |_| vec![], |_| plan(std::slice::from_ref(edit)));
        assert_eq!(finished(&state)["best_iteration"], 1, "{state:#}");
        assert_eq!(finished(&state)["iterations"][0]["findings"][0]["places"], 4);
    }
}

#[test]
fn an_accepted_loss_is_not_blamed_on_a_later_step() {
    let more = "```sh\nfetch the signed crate from the mirror\n```";
    for (start, new, is_kept) in
        [("## Checks", format!("## Checks\n\n{more}"), true), ("unpack", String::new(), false)]
    {
        let sandbox = project("");
        let code = "```sh\nfetch --fast the signed crate from the mirror\nunpack everything\nsay done\n```";
        sandbox.skill(
            "skills/demo",
            &format!("## Stuff\n\n{code}\n\n## Checks\n\nCount the files.\n"),
        );
        let request = planning(
            &sandbox,
            &[complaint("medium", "## Stuff"), complaint("medium", "Count the files")],
        );
        let mut removal = step(&[replace(&request, "fetch", "use what is installed")]);
        removal["removal_reason"] = "The mirror is gone.".into();
        let later = json!({"findings": ["F2"], "summary": "Later", "edits": [replace(&request, start, &new)]});
        submit(&sandbox, &request, &json!({"steps": [removal, later]}));
        let state = sandbox.json("decide refine-1 loss accept");
        let open = &state["requests"][0]["context"]["known_findings"];
        assert_eq!(*open == json!([]), is_kept, "{start}: {open}");
    }
}

#[test]
fn a_file_that_text_moved_to_is_shown_however_long_it_is() {
    let sandbox = over_budget();
    let filler: String = (0..4_000).map(|number| format!("Code {number} is unused.\n")).collect();
    sandbox.write("skills/demo/references/errors.md", filler);
    sandbox.replace(
        "gatewright.toml",
        "\"QUAL-LOW\"",
        "\"QUAL-LOW\", \"QUAL-SUPPORT\", \"SUPPORT\"",
    );
    let request = planning(&sandbox, &[]);
    assert_eq!(request["context"]["files_not_shown"], json!(["references/errors.md"]));
    let state = submit(&sandbox, &request, &plan(&[good_move()]));
    assert_eq!(state["requests"][0]["context"]["files_not_shown"], json!([]));
}
