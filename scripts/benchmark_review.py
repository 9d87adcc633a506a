"""Times `review` beside checkwash on the same commits, and beside `map` in a large repository.

One process runs at a time, so that the tools do not slow each other.
"""

import argparse
import json
import random
import statistics
import tempfile
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import review_trials
from corpus import Json, absolute, commit, git
from history import SOURCE, TEST_FILE, code_commits
from review_trials import git_output, grouped, print_table, review, scratch_clone
from timing import Job, compare, measure


def time_commits(options: argparse.Namespace, repository: Path) -> list[Json]:
    cases = []
    with scratch_clone(repository) as folder:
        for one in islice(code_commits(folder), options.count):
            git(folder, "checkout", "--force", "--detach", one.id)
            commands = {
                "review": [options.binary, "review", "--since", one.parent],
                "checkwash": [options.checkwash, "check", f"{one.parent}..{one.id}"],
            }
            jobs = {name: Job([*c, "--format", "json"], [folder]) for name, c in commands.items()}
            case: Json = {"repository": repository.name, "commit": one.id}
            case |= review(options.binary, folder, one.parent)
            try:
                measure(jobs["checkwash"])  # Both tools have now run once, so both start warm.
                turns = [{n: measure(j) for n, j in jobs.items()} for _ in range(options.rounds)]
            except RuntimeError as error:
                cases.append(case | {"untimed": str(error)})
                continue
            seconds = {name: statistics.median(t[name].seconds for t in turns) for name in jobs}
            costs = [{name: asdict(cost) for name, cost in turn.items()} for turn in turns]
            cases.append(case | {"seconds": seconds, "costs": costs})
    return cases


def report(cases: list[Json]) -> None:
    rows = [["repository", "timed", "review s", "checkwash s", "ratio", "median ratio"]]
    for name, group in (grouped(cases, "repository") | {"all": cases}).items():
        timed = [case["seconds"] for case in group if "seconds" in case]
        figures = ["-"] * 4
        if timed:
            ours, theirs = (sum(one[tool] for one in timed) for tool in ("review", "checkwash"))
            median = statistics.median(one["checkwash"] / one["review"] for one in timed)
            figures = [f"{ours:.3f}", f"{theirs:.3f}", f"x{theirs / ours:.1f}", f"x{median:.1f}"]
        rows.append([name, f"{len(timed)}/{len(group)}", *figures])
    print_table(rows)


def change_ten_lines(folder: Path, paths: list[str], chance: random.Random) -> list[str]:
    """Repeats five one-line calls in a source file and five in a test."""
    changed = []
    for in_tests in (False, True):
        for path in chance.sample(paths, len(paths)):
            lines = (folder / path).read_bytes().splitlines(keepends=True)
            calls = [index for index, line in enumerate(lines) if is_whole_call(line)]
            if bool(TEST_FILE.search(path)) == in_tests and len(calls) >= 5:
                for index in chance.sample(calls, 5):
                    lines[index] *= 2
                (folder / path).write_bytes(b"".join(lines))
                changed.append(path)
                break
        else:
            raise SystemExit("--large needs a source file and a test file with five calls each.")
    return changed


def is_whole_call(line: bytes) -> bool:
    callee, _, rest = line.strip().partition(b"(")
    named = all(part.isidentifier() for part in callee.decode("latin-1").rstrip("!").split("."))
    return named and rest.endswith((b")", b");")) and line.count(b"(") == line.count(b")")


def time_large(options: argparse.Namespace) -> Json:
    with scratch_clone(options.large) as original, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        paths = [p for p in git_output(original, "ls-files", "-z").split("\0") if SOURCE.search(p)]
        lines = sum((original / path).read_bytes().count(b"\n") for path in paths)
        if not lines:
            raise SystemExit(f"{options.large} has no source code.")
        copies = -(-options.lines // lines)
        for copy in range(copies):
            git(original, "checkout-index", "--all", f"--prefix={folder}/copy{copy}/")
        git(folder, "init")
        git(folder, "config", "gc.auto", "0")
        commit(folder)
        changed = change_ten_lines(folder / "copy0", paths, random.Random(options.seed))
        jobs = {
            "map": Job([options.binary, "map"], [folder]),
            "review": Job([options.binary, "review", "--since", "HEAD"], [folder]),
        }
        compare(f"Ten lines changed among {copies * lines:,}", jobs, options.rounds)
        case = {"repository": f"{copies} copies of {options.large.name}", "changed": changed}
        return case | review(options.binary, folder, "HEAD")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    review_trials.add_arguments(parser)
    parser.add_argument("--checkwash", type=absolute, help="the peer's program")
    parser.add_argument("--count", type=int, default=10, help="commits per repository")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--large", type=absolute, help="the repository to make copies of")
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not (options.checkwash or options.large):
        parser.error("give --checkwash, --large or both")
    cases = []
    if options.checkwash:
        cases = [case for one in options.repositories for case in time_commits(options, one)]
        report(cases)
    if options.large:
        cases.append(time_large(options))
    options.out.write_text("".join(json.dumps(case) + "\n" for case in cases))
    review_trials.exit_on_errors(cases)


if __name__ == "__main__":
    main()
