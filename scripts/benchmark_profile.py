"""Times `profile` on 100 and on 1,000 epics and systems."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from corpus import BARE_ENVIRONMENT
from timing import Job, compare

BINARY = Path(__file__).resolve().parent.parent / "target" / "release" / "gatewright"


def lay_out(binary: Path, folder: Path, count: int) -> Path:
    """Every epic and system has figures that reach a target, figures that do not, and prose."""
    subprocess.run(
        [binary, "profile", "init", folder], env=BARE_ENVIRONMENT, check=True, capture_output=True
    )
    for number in range(count):
        constraints = [
            f"Checkout p95 is under {200 + number} ms",
            f"Report {number} builds within {1 + number % 50} seconds",
            f"RTO of {60 + number} minutes",
            f"Clerks in region {number} can undo any edit",
        ]
        lines = "".join(f"    - {constraint}\n" for constraint in constraints)
        epic = f"id: EPIC-part{number}-001\nintent:\n  constraints:\n{lines}"
        (folder / "scope" / "epics" / f"epic-{number}.yaml").write_text(epic)
        system = (
            f"---\nid: system-{number}\n---\n## Scale Profile\n\nA 99.9{number % 10}% SLA.\n\n"
            "| Dimension | Sweet Spot | Stretch | Break Point |\n|---|---|---|---|\n"
            f"| Requests per second | 1-100 | Up to 200 | > {300 + number} |\n\n"
            "## Tradeoffs\n\nReads may trail writes. It supports TLS 1.2 and 1.3.\n"
        )
        (folder / "architecture" / "systems-inventory" / f"system-{number}.md").write_text(system)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=BINARY)
    binary = parser.parse_args().binary.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        command: list[str | Path] = [binary, "profile", ".", "--format", "json"]
        jobs = {
            f"{count} of each": Job(command, [lay_out(binary, Path(scratch, str(count)), count)])
            for count in (100, 1_000)
        }
        compare("Epics and systems", jobs, rounds=9)


if __name__ == "__main__":
    main()
