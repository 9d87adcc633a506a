"""Prints how the findings on a corpus differ between two builds."""

from collections import Counter
from pathlib import Path

import corpus
from corpus import Json


def by_identity(binary: Path, folder: Path) -> dict[tuple[str, str], Json]:
    findings = corpus.all_findings(binary, folder)
    return {(finding["repository"], finding["fingerprint"]): finding for finding in findings}


def main() -> None:
    parser = corpus.parser(__doc__)
    parser.add_argument("--old", type=corpus.absolute, required=True, help="the earlier binary")
    arguments = parser.parse_args()
    old = by_identity(arguments.old, arguments.corpus)
    new = by_identity(arguments.binary, arguments.corpus)

    counts: Counter[tuple[str, str]] = Counter()
    for key in {**old, **new}:
        before, after = (corpus.describe(side[key]) if key in side else "" for side in (old, new))
        if before == after:
            continue
        for sign, line in (("-", before), ("+", after)):
            if line:
                print(sign, line)
        kind = "changed" if before and after else "added" if after else "removed"
        counts[(new.get(key) or old[key])["rule"], kind] += 1

    print()
    for (rule, kind), count in sorted(counts.items()):
        print(f"{count:6} {kind:8} {rule}")
    print(f"{len(old)} findings before, {len(new)} after")


if __name__ == "__main__":
    main()
