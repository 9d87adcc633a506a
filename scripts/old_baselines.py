"""Prints what a baseline that an earlier binary wrote no longer silences."""

import sys
import tempfile
from pathlib import Path

import corpus


def main() -> int:
    parser = corpus.parser(__doc__)
    parser.add_argument("--old", type=corpus.absolute, required=True, help="the earlier binary")
    arguments = parser.parse_args()

    left = 0
    for repository in corpus.repositories(arguments.corpus):
        with tempfile.TemporaryDirectory() as scratch:
            baseline = str(Path(scratch) / "baseline.json")
            corpus.run(arguments.old, repository, "check", "--write-baseline", baseline)
            findings = corpus.check(arguments.binary, repository, "--baseline", baseline)
        for finding in findings:
            print(corpus.describe(finding | {"repository": repository.name}))
        left += len(findings)
    print(f"{left} findings are not silenced")
    return int(left > 0)


if __name__ == "__main__":
    sys.exit(main())
