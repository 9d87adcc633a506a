"""Measures `check --since` on real commits that edit skills, and prints its findings to label."""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

import review_trials
from corpus import Json, git
from history import Commit, changed_paths, first_parents
from review_history import can_check_out, identify
from review_trials import at_least, git_output, grouped, print_table, review, scratch_clone, share


def edits_a_skill(folder: Path, commit: Commit) -> bool:
    """It changes or deletes Markdown in a skill that was there before."""
    edited = [p for p in changed_paths(folder, commit, "--diff-filter=MD") if p.endswith(".md")]
    if not edited:
        return False
    files = git_output(folder, "ls-tree", "-r", "-z", "--name-only", commit.parent).split("\0")
    skills = {PurePosixPath(f).parent for f in files if PurePosixPath(f).name == "SKILL.md"}
    return any(not skills.isdisjoint(PurePosixPath(path).parents) for path in edited)


def drawn_commits(folder: Path, seed: int) -> Iterator[Commit]:
    commits = list(first_parents(folder))
    random.Random(seed).shuffle(commits)
    return (c for c in commits if edits_a_skill(folder, c) and can_check_out(folder, c))


def check_commits(options: argparse.Namespace, repository: Path) -> list[Json]:
    cases = []
    with scratch_clone(repository, "--no-checkout") as folder:
        for commit in islice(drawn_commits(folder, options.seed), options.count):
            # A checkout that failed may have left files behind.
            git(folder, "clean", "-fdx")
            cases.append(identify(commit) | review(options.binary, folder, commit.parent, "check"))
    return cases


def report(cases: list[Json]) -> None:
    rows: list[list[object]] = [["repository", "show something", "findings", "most in one"]]
    for name, group in (grouped(cases, "repository") | {"all": cases}).items():
        counts = [len(at_least("medium", case["findings"])) for case in group]
        rows.append([name, share(counts), sum(counts), max(counts)])
    print_table(rows)
    rules = Counter(f["rule"] for case in cases for f in at_least("medium", case["findings"]))
    print_table([["rule", "findings"], *rules.most_common()])


def show(options: argparse.Namespace) -> None:
    number = 0
    for case in map(json.loads, options.cases.read_text().splitlines()):
        if shown := at_least("medium", case["findings"]):
            print(f"\n## {case['subject']}")
            print(f"git -C {case['folder']} diff {case['parent'][:12]} {case['commit'][:12]}")
        for finding in shown:
            number += 1
            print(f"\n{number}. {finding['severity']} {finding['rule']}", end=" ")
            print(f"{finding['path']}:{finding['line']}\n   {finding['message']}")
            for place in finding["related"][:5]:
                print(f"   - {place['path']}:{place['line']}: {place['message']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commits = commands.add_parser("commits", help="check commits drawn from all of the history")
    review_trials.add_arguments(commits)
    commits.add_argument("--count", type=int, default=13, help="commits per repository")
    commits.add_argument("--seed", type=int, default=1)
    shown = commands.add_parser("show", help="print all findings of medium and above")
    shown.add_argument("cases", type=Path, help="a file that `commits` wrote")
    options = parser.parse_args()
    if options.command == "show":
        show(options)
        return
    trial = partial(check_commits, options)
    cases = review_trials.collect(trial, options.repositories, options.out)
    report(cases)
    review_trials.exit_on_errors(cases)


if __name__ == "__main__":
    main()
