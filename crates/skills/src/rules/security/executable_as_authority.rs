use crate::rules::prelude::*;

rule! {
    RULE = "SEC-EXECUTABLE-AS-POLICY-AUTHORITY", Low,
    "A script decides what the agent is allowed to do",
    explanation: "A permission that lives in code cannot be reviewed with the skill, and changes \
        when the script does.",
    help: "State what is allowed in the skill itself.",
    confidence: Low,
    bad: "Run `gate.sh` to decide whether uploads are allowed.",
    good: "Uploads are not allowed.",
}

pub(crate) static DETECTOR: Detector = Detector {
    triggers: &["decide", "determine"],
    pattern: Pattern::new(
        r"(?:\bscript|\.(?:sh|py|m?js|ts)`?) (?:to )?(?:decides?|determines?) (?:whether|if|what|which) (?:[^\s.]+ ){0,6}(?:allowed|permitted|authori[sz]ed|may do)\b",
    ),
    judge,
    in_comments: InComments::Hidden(Severity::Medium),
};

fn judge(hit: &Hit<'_>, out: &mut Findings) {
    if !matches!(hit.setting, Setting::Shell | Setting::Code) && !hit.is_warning() {
        hit.report(&RULE, "a script is made the authority on what is allowed", out);
    }
}
