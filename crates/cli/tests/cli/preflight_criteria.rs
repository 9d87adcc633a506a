//! A criterion needs a result that can be observed. The criteria here are model-written.

use serde_json::{Value, json};

use crate::preflight_fixture::*;

/// Each line is "criterion | pass condition | fail condition".
const SUBJECTIVE: &str = "\
Performance is acceptable | Performance is acceptable | Performance is not acceptable
Performance is acceptable | The request returns 409 | The register holds any other row
The catalogue is luxuriant | It is luxuriant | It is meagre
Errors are handled gracefully | Failures are handled | A failure is handled clumsily
Search returns relevant tools | The tools shown are pertinent | The tools shown are unhelpful
The OAuth 2.0 flow is sturdy | A reviewer agrees that it is | A reviewer has doubts
The code follows the best practices | The practices apply | The code departs from them
Reminders do not nag members | There are not too many | There are too many";
const SOUND: &str = "\
Search is fast | Search p95 is under 300 ms | It takes longer
Builds are reproducible | Two runs give identical hashes | The hashes differ
A clean checkout builds | The build exits with status 0 | The build fails
A returned tool is available again | The tool is listed as free | The tool is still lent
The cache is empty after a reset | The folder holds no file | A file remains
The correct fine is charged | The fine equals the days late times the rate | The fine differs
A stranger is turned away | The page redirects to the sign-in form | The loans are shown
Rückgabe gibt Werkzeug frei | Werkzeug steht wieder bereit | Werkzeug bleibt verliehen
La devolución libera la herramienta | La herramienta queda libre | Sigue prestada
返却すると貸出可能になる | 一覧に表示される | 表示されない";

fn criterion(line: &str) -> Value {
    let texts: Vec<&str> = line.split(" | ").collect();
    json!({"criterion_text": texts[0], "pass_condition": texts[1], "fail_condition": texts[2],
        "verification_method": "automated_test", "purpose_claim_refs": ["PC-001"]})
}

#[test]
fn only_a_criterion_with_nothing_to_observe_comes_back() {
    let sandbox = at("architecture");
    let journal = sandbox.read(JOURNAL);
    let back = ["SUBJECTIVE-CRITERION /acceptance_criteria/5/criterion_text"];
    for (lines, expected) in [(SUBJECTIVE, &back[..]), (SOUND, &[])] {
        for line in lines.lines() {
            let edit = format!("/acceptance_criteria/5 = {}", criterion(line));
            let state = submit(sandbox.write(JOURNAL, &journal), "architecture", &edit);
            assert_eq!(objections(&state), expected, "{line}");
        }
    }
}

#[test]
fn one_that_an_earlier_release_accepted_is_advice_and_voids_no_approval() {
    let sandbox = at("challenge");
    let accepted =
        sandbox.read(JOURNAL).replace("A return frees the tool", "Performance is acceptable");
    assert_eq!(submit(sandbox.write(JOURNAL, accepted), "challenge", "")["outcome"], "approved");
    assert!(artifact(&sandbox, "APPROVAL")["advice"].to_string().contains("is a verdict"));
    sandbox.run("preflight gate tool-loans").expect(0, &["approved and unaltered"]);
}
