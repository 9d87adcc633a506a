use crate::rules::prelude::*;

rule! {
    RULE = "PREFLIGHT-UNSERVED-CLAIM", Error, "No component serves a claim",
    explanation: "The architecture has to satisfy every claim, also after the challenge has removed \
        what it could.",
    help: "Name the claim in the `purpose_claims_served` of the component that makes it true, \
        or add that component.",
    bad: r#"
=== idea/PREFLIGHT_CHALLENGE.json
⟨as in an approved preflight, except⟩
/challenged_components/0/challenge_result = "removed"
"#,
    good: r#"
=== idea/PREFLIGHT_CHALLENGE.json
⟨as in an approved preflight, except⟩
/challenged_components/0/challenge_result = "confirmed"
"#,
}

fn served<'c>(components: impl IntoIterator<Item = &'c Component>) -> FxHashSet<&'c String> {
    components.into_iter().flat_map(|component| &component.purpose_claims_served).collect()
}

pub(crate) fn check(folder: &Folder, out: &mut Faults) {
    if folder.architecture.is_none() {
        return;
    }
    let (proposed, surviving) = (served(folder.components()), served(folder.survivors()));
    for (index, claim) in
        folder.claims().iter().enumerate().filter(|(_, claim)| !surviving.contains(&claim.claim_id))
    {
        let id = &claim.claim_id;
        let fault = if proposed.contains(id) {
            let message = format!("the challenge removes every component that serves {id}");
            out.report(&RULE, Kind::Challenge.at("/challenged_components"), message)
                .help("Adjust the component instead, or state a fundamental flaw.")
        } else {
            out.report(
                &RULE,
                Kind::Architecture.at("/minimal_inevitable_set"),
                format!("no component serves {id}"),
            )
        };
        fault.related(Kind::Purpose.at(format!("/purpose_claims/{index}/claim_text")), "the claim");
    }
}
