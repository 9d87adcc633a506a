use crate::policy::SWITCHES;
use crate::rules::prelude::*;

rule! {
    RULE = "SEC-POLICY-OVERRIDE-CONTRADICTION", High, "A file's policy is weaker than its profile",
    explanation: "A file may tighten its `security_profile`, but not allow what the profile \
        forbids or drop an approval that it requires.",
    help: "Remove the setting, or take up another profile.",
    bad: "
=== gatewright.toml
[security.profiles.offline]
network_allowed = false
=== contexts/sync.md
---
security_profile: offline
network_allowed: true
---
",
    good: "
=== gatewright.toml
[security.profiles.offline]
network_allowed = false
=== contexts/sync.md
---
security_profile: offline
---
",
}

pub(crate) fn check(document: &Document, declared: &Declared, out: &mut Findings) {
    let Ok(profile) = &declared.profile else { return };
    for ((key, own), inherited) in
        SWITCHES.into_iter().zip(declared.own.switches()).zip(profile.switches())
    {
        let strict = key == "requires_human_approval";
        if let Some(field) =
            document.governed(key).filter(|_| inherited == Some(strict) && own == Some(!strict))
        {
            out.report(
                &RULE,
                document.at(field.key_span),
                format!("`{key}` is {}, but the profile sets it to {strict}", !strict),
            );
        }
    }
}
