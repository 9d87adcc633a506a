"""Compares PLAN-DELTA-REFUSED with what `openspec archive` does to a copy of each open change.

Install the peer first: `npm install --prefix DIR @fission-ai/openspec`.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import corpus

RULE = "PLAN-DELTA-REFUSED"


def is_archived(peer: list[str], change: Path) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "openspec", "changes", change.name)
        shutil.copytree(change, copy)
        if (specs := change.parent.parent / "specs").is_dir():
            shutil.copytree(specs, Path(scratch, "openspec", "specs"))
        subprocess.run(
            [*peer, "archive", change.name, "--yes"],
            cwd=scratch,
            env=corpus.BARE_ENVIRONMENT | {"HOME": scratch, "CI": "true"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        return not copy.exists()


def main() -> int:
    parser = corpus.parser(__doc__)
    parser.add_argument("prefix", type=corpus.absolute, help="where the peer is installed")
    arguments = parser.parse_args()
    script = arguments.prefix / "node_modules/@fission-ai/openspec/bin/openspec.js"
    peer = [shutil.which("node") or "node", str(script)]
    plans = sorted(arguments.corpus.glob("**/openspec/changes/*/tasks.md"))
    changes = [plan.parent for plan in plans if (plan.parent / "specs").is_dir()]
    refused = differing = 0
    for change in changes:
        findings = corpus.check(arguments.binary, change, "--select", RULE)
        is_refused = not is_archived(peer, change)
        refused += is_refused
        if is_refused != any(finding["rule"] == RULE for finding in findings):
            differing += 1
            print(f"{change}: OpenSpec {'refuses' if is_refused else 'archives'} it")
    print(f"{len(changes) - differing} of {len(changes)} changes agree; {refused} are refused")
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
