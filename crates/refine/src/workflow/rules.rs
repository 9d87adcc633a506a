//! Why `refine` sends an agent's answer back, and what it calls an assessor's finding.

gatewright_findings::rules! {
    scope: Workflow;

    ASSESSED = "ASSESSED", Medium, "An assessor found a fault that no rule of `check` looks for",
    explanation: "Two agents assess the skill apart, and each must quote the file. A fault stands if \
        both found it, or if a cross-examination upholds it. It is a model's opinion, so it is medium at most.",
    help: "Read the quote, and judge whether the fault is real.",
    confidence: Low;

    VALIDITY = "REFINE-R3-VALIDITY", Error, "A cross-examination leaves a disputed finding unjudged",
    explanation: "A finding that only one of the two assessors made stands only if a third agent upholds \
        it with a quote. So each of them needs a verdict.",
    help: "Give one for every disputed finding.";

    PLAN = "REFINE-R4-PLAN", Error, "A plan of edits does not fit the findings or the files",
    explanation: "Each step must name valid findings, stay inside the skill, and not collide with another \
        step. Each medium finding must be mended, or declined with a reason.",
    help: "Mend the step that the pointer names.";

    PROPORTION = "REFINE-R8-PROPORTION", Error, "A step changes more than its findings call for",
    explanation: "The tokens that a step really changes are counted. A low finding allows \
        `refine.low_step_tokens` and a medium one `refine.medium_step_tokens`. A graver finding, or \
        one about a token budget, allows as many as it takes.",
    help: "Change only the text that the finding is about.";

    SPLIT = "REFINE-R10-SPLIT", Error, "A skill that a step splits off cannot stand alone",
    explanation: "The new skill must be valid, must not lean on its parent, and must be the best match \
        for two distinct requests. Text that is only long belongs in a reference file.",
    help: "Move the text to a file under `references/` instead, and leave `new_skill` empty.";
}
