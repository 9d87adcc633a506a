"""Draws findings from a corpus at random, for someone else to read in place."""

import random
from collections import Counter

import corpus

# These apply a fixed threshold, so there is no judgement in them to review.
THRESHOLD_RULES = ("QUAL-SKILL-TOKEN-BUDGET", "QUAL-SUPPORT-ASSET-TOKEN-BUDGET", "MAINT-REPEATED-")
MOST_PER_RULE_AND_REPOSITORY = 10


def main() -> None:
    parser = corpus.parser(__doc__)
    parser.add_argument("--severities", default="error,high")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    findings = [
        finding
        for finding in corpus.all_findings(arguments.binary, arguments.corpus)
        if finding["severity"] in arguments.severities.split(",")
        and not finding["rule"].startswith(THRESHOLD_RULES)
    ]
    random.Random(arguments.seed).shuffle(findings)
    taken: Counter[tuple[str, str]] = Counter()
    drawn = []
    for finding in findings:
        key = (finding["repository"], finding["rule"])
        taken[key] += 1
        if taken[key] <= MOST_PER_RULE_AND_REPOSITORY:
            drawn.append(finding)

    for number, line in enumerate(sorted(map(corpus.describe, drawn[: arguments.count])), 1):
        print(f"{number}. {line}")


if __name__ == "__main__":
    main()
