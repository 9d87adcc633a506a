"""Prints what `plan check` says of real plans against the code as it was before they were built.

The corpus is a folder of clones with their history. Each Markdown plan is taken from the commit
that added it, unticked, and laid over that commit's parent. The clones are not changed.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import corpus

RULES = "PLAN-RECREATES-EXISTING,PLAN-BRIDGE-UNORDERED"
PLAN = re.compile(
    r"(^|/)(specs|changes)/.*/tasks\.md$|superpowers/plans/\d|\.planning/.*PLAN\.md$"
    r"|implementation-artifacts/\d"
)


def git(folder: Path, *arguments: str) -> str:
    command = ["git", "-C", str(folder), "-c", "core.quotePath=false", *arguments]
    return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout


def additions(repository: Path) -> Iterator[tuple[str, str]]:
    """Each commit that has a parent and adds a plan, with that plan's file."""
    flags = ["--reverse", "--min-parents=1", "--diff-filter=A", "--name-only", "--format=%x00%H"]
    for entry in git(repository, "log", *flags, "--", "*.md").split("\0")[1:]:
        commit, *files = entry.split()
        for file in files:
            if PLAN.search(file) and "/archive/" not in file:
                yield commit, file


def own_files(plan: str) -> str:
    """A `tasks.md` has its folder to itself."""
    return str(Path(plan).parent) if plan.endswith("/tasks.md") else plan


def measure(binary: Path, repository: Path) -> int:
    plans = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        git(copy, "clone", "--shared", "--no-checkout", str(repository), ".")
        for commit, file in additions(repository):
            git(copy, "checkout", "--force", f"{commit}^")
            git(copy, "checkout", commit, "--", own_files(file))
            plan = copy / file
            if not plan.exists():
                continue
            plan.write_text(re.sub(r"\[[xX]\]", "[ ]", plan.read_text(errors="replace")))
            command = [str(binary), "plan", "check", file, "--select", RULES, "--format", "json"]
            report = subprocess.run(command, cwd=copy, capture_output=True, text=True).stdout
            plans += 1
            lines = plan.read_text().split("\n")
            for finding in json.loads(report or "{}").get("findings", []):
                if finding["rule"] in RULES:
                    print(f"{repository.name} {commit[:8]} {file}:{finding['line']}")
                    print(f"  {finding['severity']} {finding['rule']}: {finding['message']}")
                    for place in [finding, *finding["related"]]:
                        print(f"  > {lines[place['line'] - 1].strip()[:300]}", flush=True)
    return plans


def main() -> int:
    arguments = corpus.parser(__doc__).parse_args()
    clones = corpus.repositories(arguments.corpus)
    print(f"{sum(measure(arguments.binary, clone) for clone in clones)} plans")
    return 0


if __name__ == "__main__":
    sys.exit(main())
