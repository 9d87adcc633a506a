//! What holds for every rule, and for the rules that are left out of a run.

use gatewright_engine::EVERY_RULE;

use crate::sandbox::*;

/// Every finding is made from a declared rule, so these are all the ids that a user can see.
fn declared_ids() -> Vec<String> {
    let mut ids = Vec::new();
    for member in std::fs::read_dir(project_file("crates")).unwrap() {
        for bytes in tree(&member.unwrap().path().join("src")).into_values() {
            let source = String::from_utf8_lossy(&bytes);
            let declared =
                source.lines().take_while(|line| *line != "#[cfg(test)]").filter_map(|line| {
                    let (id, rest) = line.split_once(" = \"")?.1.split_once("\", ")?;
                    let severities = ["Low,", "Medium,", "High,", "Error,"];
                    severities
                        .iter()
                        .any(|severity| rest.starts_with(severity))
                        .then(|| id.to_owned())
                });
            ids.extend(declared);
        }
    }
    ids.sort();
    ids
}

#[test]
fn explain_knows_every_declared_rule() {
    let (ids, sandbox) = (declared_ids(), Sandbox::new());
    assert_eq!(ids, Vec::from_iter(EVERY_RULE.iter().map(|rule| rule.id)));
    assert!(ids.windows(2).all(|pair| pair[0] != pair[1]), "two rules have one id");
    for id in ["ANSWER-INVALID", "REFINE-R4-PLAN", "RUN-SECRET", "ASSESSED", "below_a_floor"] {
        assert!(ids.contains(&id.to_owned()), "{id}");
    }
    for id in &ids {
        let rule = sandbox.json(&format!("explain {id}"));
        assert_eq!(text(&rule["id"]), id);
        for (key, least) in [("summary", 3), ("explanation", 6), ("help", 2)] {
            assert!(text(&rule[key]).split(' ').count() >= least, "{id} has no real {key}");
        }
    }
}

#[test]
fn a_rule_of_a_workflow_cannot_be_selected() {
    Sandbox::with_body("Go.").run("check --select REFINE").expect(2, &["no rule matches"]);
}

#[test]
fn a_secret_is_masked_when_its_rule_is_left_out() {
    let key = random_characters(36);
    let sandbox = Sandbox::with_body(&format!("See [a](a.md), with ghp_{key}."));
    for flags in ["--select REF-BROKEN-LINK", "--ignore SEC"] {
        let run = sandbox.run(&format!("check {flags}"));
        run.expect(1, &["REF-BROKEN-LINK", "********"]);
        assert!(!run.stdout.contains(&key[..12]) && !run.stdout.contains("SEC-"), "{}", run.stdout);
    }
}

#[test]
fn a_comment_is_not_unused_because_its_rule_is_left_out() {
    let comment = "<!-- gatewright-ignore REF-BROKEN-LINK: built later -->";
    let sandbox = Sandbox::with_body(&format!("{comment}\n[a](a.md)\n\n{comment}\nDone."));
    assert_eq!(sandbox.brief("--select SUPPRESSION"), ["low SUPPRESSION-UNUSED 8"]);
}

#[test]
fn a_comment_about_a_change_is_unused_only_if_it_could_never_work() {
    for (named, unused) in [("CHANGE-CONTENT-LOST", 0), ("CHANGE-LOST", 1), ("POLICY-WEAKENED", 1)]
    {
        let sandbox =
            Sandbox::with_body(&format!("<!-- gatewright-ignore {named}: meant -->\nGo."));
        assert_eq!(sandbox.findings("--select SUPPRESSION").len(), unused, "{named}");
    }
}
