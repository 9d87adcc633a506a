"""Draws lines that only `--unsafe-fixes` changes, for someone else to read in place."""

import random
import subprocess
from pathlib import Path

import corpus

# The place, the line as it is, and the line as it would be.
Change = tuple[str, str, str]


def changes(binary: Path, repository: Path, *flags: str) -> set[Change]:
    diff = subprocess.run(
        [binary, "check", "--diff", *flags],
        cwd=repository,
        env=corpus.BARE_ENVIRONMENT,
        capture_output=True,
        text=True,
        check=False,
    ).stdout
    found: set[Change] = set()
    file, number = "", 0
    old: list[tuple[int, str]] = []
    new: list[str] = []
    for line in diff.split("\n"):
        if line.startswith("-") and not line.startswith("--- a/"):
            old.append((number, line[1:]))
            number += 1
        elif line.startswith("+") and not line.startswith("+++ b/"):
            new.append(line[1:])
        else:
            for (at, before), after in zip(old, new + [""] * len(old), strict=False):
                found.add((f"{repository.name}/{file}:{at}", before, after))
            old, new = [], []
            number += 1
            if line.startswith("--- a/"):
                file = line.removeprefix("--- a/")
            elif line.startswith("@@"):
                number = int(line.split()[1].split(",")[0][1:])
    return found


def main() -> None:
    parser = corpus.parser(__doc__)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    unsafe = sorted(
        change
        for repository in corpus.repositories(arguments.corpus)
        for change in changes(arguments.binary, repository, "--unsafe-fixes")
        - changes(arguments.binary, repository)
    )
    drawn = random.Random(arguments.seed).sample(unsafe, min(arguments.count, len(unsafe)))
    for number, (place, before, after) in enumerate(sorted(drawn), 1):
        print(f"{number}. {place}\n    - {before}\n    + {after}")
    print(f"Drawn from {len(unsafe)} lines.")


if __name__ == "__main__":
    main()
