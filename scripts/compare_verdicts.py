"""Compares `check --strict` with the reference validator's verdicts on a corpus.

The verdicts are a TSV file with the columns `path` (a skill's folder), `verdict` and `reason`.
"""

import csv
import sys
from collections import Counter

import corpus

# The validator's parser refuses these, though they are valid YAML.
EXCUSED_REASONS = {"yaml-flow-style-refused"}


def main() -> int:
    parser = corpus.parser(__doc__)
    parser.add_argument("verdicts", type=corpus.absolute)
    arguments = parser.parse_args()

    counts: Counter[str] = Counter()
    with arguments.verdicts.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            folder = arguments.corpus / row["path"]
            is_invalid = any(
                finding["severity"] == "error" and "/" not in finding["path"]
                for finding in corpus.check(arguments.binary, folder, "--strict", "--select", "AS-")
            )
            if is_invalid == (row["verdict"] == "invalid"):
                counts["agree"] += 1
            elif row["reason"] in EXCUSED_REASONS:
                counts["differ on valid YAML that the validator refuses"] += 1
            else:
                counts["DISAGREE"] += 1
                print(f"{row['path']}: the validator says {row['verdict']} ({row['reason']})")

    for kind, count in counts.most_common():
        print(f"{count:5} {kind}")
    return 1 if counts["DISAGREE"] else 0


if __name__ == "__main__":
    sys.exit(main())
