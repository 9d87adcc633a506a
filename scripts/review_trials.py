"""What the measurements of `review` share: scratch clones, one run, and the file of cases."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from corpus import BARE_ENVIRONMENT, RELEASE_BINARY, Json, absolute, git

SEVERITIES = ("low", "medium", "high", "error")
SECONDS_PER_RUN = 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repositories", nargs="+", type=absolute)
    parser.add_argument("--binary", type=absolute, default=RELEASE_BINARY)
    parser.add_argument("--out", type=Path, required=True, help="the JSONL file of cases to write")


def git_output(folder: Path, *arguments: str) -> str:
    command = ["git", "-c", "core.quotePath=false", *arguments]
    result = subprocess.run(
        command, cwd=folder, env=BARE_ENVIRONMENT, check=True, capture_output=True
    )
    return result.stdout.decode(errors="replace")


@contextmanager
def scratch_clone(repository: Path, *options: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        git(Path(scratch), "clone", "--shared", *options, str(repository), repository.name)
        yield Path(scratch) / repository.name


def review(binary: Path, folder: Path, since: str, command: str = "review") -> Json:
    """A crash or a hang is kept as `error`, so that it counts and the other cases still run."""
    nothing: Json = {"failed": False, "findings": [], "skipped": []}
    try:
        result = subprocess.run(
            [binary, command, "--since", since, "--format", "json"],
            cwd=folder,
            env=BARE_ENVIRONMENT,
            capture_output=True,
            timeout=SECONDS_PER_RUN,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return nothing | {"error": f"no answer in {SECONDS_PER_RUN} seconds"}
    problem = f"exit {result.returncode}: {result.stderr.decode(errors='replace').strip()}"
    error = None if result.returncode in (0, 1) and result.stdout else problem
    report = json.loads(result.stdout) if result.stdout else nothing
    return {
        "failed": result.returncode == 1,
        "findings": report["findings"],
        "skipped": report["skipped"],
        "error": error,
    }


def at_least(severity: str, findings: Iterable[Json]) -> list[Json]:
    return [f for f in findings if f["severity"] in SEVERITIES[SEVERITIES.index(severity) :]]


def collect(
    trial: Callable[[Path], list[Json]], repositories: Sequence[Path], out: Path
) -> list[Json]:
    """Runs `trial` on two repositories at a time, and writes its cases to `out`."""
    cases = []
    with ProcessPoolExecutor(2) as pool, out.open("w") as file:
        for repository, found in zip(repositories, pool.map(trial, repositories), strict=True):
            for case in found:
                cases.append({"repository": repository.name, "folder": str(repository)} | case)
                print(json.dumps(cases[-1]), file=file, flush=True)
    if not cases:
        raise SystemExit("These repositories gave no case to measure.")
    return cases


def grouped(cases: Iterable[Json], key: str) -> dict[str, list[Json]]:
    groups: dict[str, list[Json]] = {}
    for case in cases:
        groups.setdefault(case[key], []).append(case)
    return groups


def share(outcomes: Iterable[object]) -> str:
    hits = [bool(outcome) for outcome in outcomes]
    return f"{sum(hits)}/{len(hits)} {sum(hits) / len(hits):.1%}" if hits else "-"


def print_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    print()
    for first, *rest in rows:
        cells = (str(cell).rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        print(str(first).ljust(widths[0]), *cells, sep="  ")


def exit_on_errors(cases: Sequence[Json]) -> None:
    if errors := [case for case in cases if case["error"]]:
        first = f"{errors[0]['repository']}: {errors[0]['error']}"
        raise SystemExit(f"\n{len(errors)} of {len(cases)} runs ended in an error. In {first}")
