"""Counts the false alarms of CONTRACT-UNWIRED on code that a project has merged.

Every function and class that the latest commits added becomes an entity of one plan, whose base is
the commit before them. Merged code is nearly all in use, so each finding is printed to be read.
"""

import argparse
import json
import subprocess
import tempfile
from itertools import islice
from pathlib import Path
from typing import Any

from history import TEST_FILE, first_parents
from review_trials import git_output


def report_of(binary: Path, folder: Path, *arguments: str) -> dict[str, Any]:
    command = [str(binary), *arguments, "--format", "json"]
    finished = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    return dict(json.loads(finished.stdout))


def functions(binary: Path, folder: Path, commit: str) -> set[str]:
    """Each as `path::name`."""
    git_output(folder, "checkout", "--quiet", "--detach", commit)
    return {
        symbol["id"]
        for symbol in report_of(binary, folder, "map")["symbols"]
        if symbol["kind"] in ("function", "method", "class")
        and not TEST_FILE.search(symbol["path"])
    }


def plan_of(base: str, added: list[str]) -> dict[str, Any]:
    common = {"type": "function", "key_fields": [], "created_by_task": "1"}
    entities = [
        {"name": name, "path": path, "function": name, **common}
        for path, name in (symbol.split("::", 1) for symbol in added)
    ]
    return {"base": base, "tasks": [{"id": "1"}], "contract": {"entities": entities}}


def measure(binary: Path, clone: Path, count: int) -> None:
    commits = list(islice(first_parents(clone), count))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        git_output(folder, "clone", "--quiet", "--shared", str(clone), ".")
        before = functions(binary, folder, commits[-1].parent)
        added = sorted(functions(binary, folder, commits[0].id) - before)
        (folder / "plan.json").write_text(json.dumps(plan_of(commits[-1].parent, added), indent=1))
        report = report_of(binary, folder, "verify", "plan.json")
    unwired = [found for found in report["findings"] if found["rule"] == "CONTRACT-UNWIRED"]
    left = [entry for entry in report["unverified"] if entry["what"].endswith(" is used")]
    # An entity with another finding, such as a stub, is not judged.
    others = len(report["findings"]) - len(unwired)
    print(
        f"{clone} since {report['base']:.12}: {len(added)} new, {len(left)} unverified, "
        f"{len(unwired)} unwired, {others} other findings"
    )
    for finding in unwired:
        print("  " + finding["message"].split(";")[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--binary", type=Path, default=Path("target/release/gatewright"))
    parser.add_argument("--count", type=int, default=100, help="how many commits to go back")
    arguments = parser.parse_args()
    for clone in arguments.clones:
        measure(arguments.binary.resolve(), clone.resolve(), arguments.count)


if __name__ == "__main__":
    main()
