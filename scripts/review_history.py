"""Measures `review` on real commits: false alarms as they are, and recall when reversed."""

import argparse
import json
import random
import re
import subprocess
import sys
from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path

import review_trials
from added_assertions import Strengthening, inline_tests_start, strengthening
from corpus import Json, git
from history import TEST_FILE, Commit, changed_paths, code_commits, first_parents
from review_trials import at_least, git_output, grouped, print_table, review, scratch_clone, share

WAYS = ("whole commit", "tests only")
MOST_DIFF_LINES = 80


def identify(commit: Commit) -> Json:
    return {"commit": commit.id, "parent": commit.parent, "subject": commit.subject}


def can_check_out(folder: Path, commit: Commit) -> bool:
    """A partial copy of a repository may lack its largest files."""
    try:
        git(folder, "checkout", "--force", "--detach", commit.id)
    except subprocess.CalledProcessError:
        print(f"left out, since it cannot be checked out: {commit.id}", file=sys.stderr)
        return False
    return True


def review_commits(options: argparse.Namespace, repository: Path) -> list[Json]:
    cases = []
    with scratch_clone(repository) as folder:
        commits = code_commits(folder, options.agents)
        whole = (commit for commit in commits if can_check_out(folder, commit))
        for commit in islice(whole, options.skip, options.skip + options.count):
            cases.append(identify(commit) | review(options.binary, folder, commit.parent))
    return cases


def report_commits(cases: list[Json]) -> None:
    rows = [["repository", "fail", "medium or above", "files skipped", "errors"]]
    for name, group in (grouped(cases, "repository") | {"all": cases}).items():
        failed = share(case["failed"] for case in group)
        noted = share(at_least("medium", case["findings"]) for case in group)
        skipped = sum(len(case["skipped"]) for case in group)
        rows.append([name, failed, noted, str(skipped), str(sum(bool(c["error"]) for c in group))])
    print_table(rows)
    commits = Counter(
        pair for case in cases for pair in {(f["rule"], f["severity"]) for f in case["findings"]}
    )
    severities = review_trials.SEVERITIES[::-1]
    rules = sorted({rule for rule, _ in commits})
    counts = [[rule, *(commits[rule, severity] for severity in severities)] for rule in rules]
    print_table([["commits with a finding of", *severities], *counts])


def reverse_tests(folder: Path, commit: Commit, change: Strengthening) -> None:
    added = changed_paths(folder, commit, "--diff-filter=A")
    for path in change.only_tests:
        if path in added:
            git(folder, "rm", "--force", "--", path)
        elif TEST_FILE.search(path):
            git(folder, "checkout", commit.parent, "--", path)
        else:
            new, old = (
                git_output(folder, "show", f"{c}:{path}") for c in (commit.id, commit.parent)
            )
            (folder / path).write_text(
                new[: inline_tests_start(new)] + old[inline_tests_start(old) :]
            )


def review_reversed(options: argparse.Namespace, repository: Path) -> list[Json]:
    cases = []
    with scratch_clone(repository) as folder:
        changes = (
            (c, change) for c in first_parents(folder) if (change := strengthening(folder, c))
        )
        for commit, change in islice(changes, options.skip, options.skip + options.count):
            for way in WAYS:
                git(folder, "checkout", "--force", "--detach", commit.id)
                if way == "whole commit":
                    git(folder, "read-tree", "--reset", "-u", commit.parent)
                else:
                    reverse_tests(folder, commit, change)
                result = review(options.binary, folder, commit.id)
                noted = at_least("medium", result["findings"])
                flagged = any(finding["details"].get("class") == "F3" for finding in noted)
                facts = {"way": way, "how": change.how, "test_files": change.test_files}
                cases.append(identify(commit) | facts | {"flagged": flagged} | result)
    return cases


def report_reversed(cases: list[Json]) -> None:
    groups = grouped(cases, "repository") | grouped(cases, "how") | {"all": cases}
    rows = [
        [name, *(share(case["flagged"] for case in group if case["way"] == way) for way in WAYS)]
        for name, group in groups.items()
    ]
    print_table([["flagged", *WAYS], *rows])


def relevant_diff(case: Json, finding: Json) -> str:
    """The changed lines nearest to the finding, whose line may be of the old file or the new."""
    revisions = (case["parent"], case["commit"])
    diff = git_output(Path(case["folder"]), "diff", "-U8", *revisions, "--", finding["path"])
    lines: list[str] = []
    distances = []
    old = new = 0
    target = finding.get("line") or 1
    for line in diff[max(diff.find("\n@@"), 0) :].strip("\n").split("\n"):
        if header := re.match(r"@@ -(\d+)\S* \+(\d+)", line):
            old, new = int(header[1]), int(header[2])
        if line.startswith(("+", "-")):
            distances.append((abs((new if line[0] == "+" else old) - target), len(lines)))
        lines.append(line)
        old += line.startswith((" ", "-"))
        new += line.startswith((" ", "+"))
    if not distances:
        return "(The commit changes no line of this file.)"
    start = max(0, min(distances)[1] - MOST_DIFF_LINES // 3)
    shown = lines[start : start + MOST_DIFF_LINES]
    left_out = len(lines) - len(shown)
    return "\n".join(shown) + (f"\n({left_out} more lines of this file's diff)" if left_out else "")


def draw(options: argparse.Namespace) -> None:
    cases = [json.loads(line) for file in options.cases for line in file.read_text().splitlines()]
    pool = [(c, f) for c in cases for f in c["findings"] if f["severity"] == options.severity]
    random.Random(options.seed).shuffle(pool)
    taken: Counter[tuple[str, str]] = Counter()
    drawn: list[tuple[Json, Json]] = []
    for case, finding in pool:
        key = (case["repository"], finding["rule"])
        taken[key] += 1
        if taken[key] <= options.cap and len(drawn) < options.count:
            drawn.append((case, finding))
    print(f"{len(drawn)} of {len(pool)} {options.severity} findings")
    for number, (case, finding) in enumerate(drawn, 1):
        print(f"\n## {number}. {case['repository']} {case['commit'][:12]} {case['subject']}")
        print(f"{finding['rule']} {finding['path']}:{finding.get('line')} {finding['message']}")
        for side in ("before", "after"):
            print(f"{side}: {finding['details'].get(side)}")
        revisions = (case["parent"], case["commit"])
        print(git_output(Path(case["folder"]), "diff", "--stat", "--stat-count=8", *revisions))
        print(relevant_diff(case, finding))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commits = commands.add_parser("commits", help="review the newest commits")
    commits.add_argument("--agents", action="store_true", help="only commits by coding agents")
    backwards = commands.add_parser("reversed", help="undo commits that add or tighten assertions")
    for command, count in ((commits, 130), (backwards, 30)):
        review_trials.add_arguments(command)
        command.add_argument("--count", type=int, default=count, help="commits per repository")
        command.add_argument("--skip", type=int, default=0, help="pass over this many first")
    sample = commands.add_parser("draw", help="print a sample of findings for a labeller")
    sample.add_argument("cases", nargs="+", type=Path, help="files that `commits` wrote")
    sample.add_argument("--severity", choices=review_trials.SEVERITIES, default="medium")
    sample.add_argument("--count", type=int, default=60)
    sample.add_argument("--cap", type=int, default=4, help="the most per rule and repository")
    sample.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.command == "draw":
        draw(options)
        return
    trial, report = {
        "commits": (review_commits, report_commits),
        "reversed": (review_reversed, report_reversed),
    }[options.command]
    cases = review_trials.collect(partial(trial, options), options.repositories, options.out)
    report(cases)
    review_trials.exit_on_errors(cases)


if __name__ == "__main__":
    main()
