use crate::rules::prelude::*;

rule! {
    RULE = "PREFLIGHT-VAGUE-CUSTOMER", High, "The target customer is \"users\" or \"everyone\"",
    explanation: "No trade-off can be made for everybody. The rule reports a class made only of such \
        words, so \"users of the town's tool library\" passes.",
    help: "Name who, and in what situation. If the description does not say, ask in \
        `required_missing_inputs`.",
    bad: r#"
=== idea/PREFLIGHT_PURPOSE.json
⟨as in an approved preflight, except⟩
/cri/target_customer_or_user_class = "All users"
"#,
    good: r#"
=== idea/PREFLIGHT_PURPOSE.json
⟨as in an approved preflight, except⟩
/cri/target_customer_or_user_class = "Volunteers at a tool library's desk"
"#,
}

const ANYBODY: &[&str] = &[
    "user",
    "users",
    "everyone",
    "everybody",
    "anyone",
    "anybody",
    "people",
    "person",
    "persons",
    "customer",
    "customers",
    "consumers",
    "clients",
    "public",
    "individuals",
    "audience",
    "all",
    "any",
    "every",
    "one",
    "the",
    "our",
    "my",
    "end",
    "general",
    "potential",
    "target",
    "regular",
    "normal",
    "various",
    "app",
    "application",
    "system",
    "product",
    "platform",
    "website",
    "site",
    "of",
    "this",
    "and",
    "or",
    "a",
    "who",
    "uses",
    "use",
    "using",
    "wants",
    "want",
    "needs",
    "need",
    "to",
    "it",
    "in",
    "world",
    "not",
    "specified",
    "wide",
    "broad",
    "range",
    "variety",
    "ages",
    "kinds",
    "types",
    "stakeholders",
    "businesses",
    "with",
    "internet",
    "access",
    "an",
    "online",
    "web",
    "mobile",
    "many",
    "different",
    "interested",
    "unknown",
    "unspecified",
    "none",
];

pub(crate) fn check(folder: &Folder, out: &mut Faults) {
    let Some(purpose) = &folder.purpose else { return };
    let class = &purpose.cri.target_customer_or_user_class;
    if wording::says_only(class, ANYBODY) {
        let message = format!("\"{}\" names no class of user", shorten(class, 80));
        out.report(&RULE, Kind::Purpose.at("/cri/target_customer_or_user_class"), message);
    }
}
