"""Measures the evidence that `verify` gives for ticked tasks, on whole repositories.

`draw` prints tasks of one state for a reader to judge. `drop` removes built tasks' files from the
whole history of a copy, and counts how often that is noticed. `time` compares `verify` with git.
"""

import json
import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import corpus
from corpus import Json
from timing import Job, compare

VERIFY = ["verify", ".", "--format", "json"]
DROPPED_AT_ONCE = 5


def evidence(binary: Path, repository: Path) -> list[Json]:
    tasks: list[Json] = json.loads(corpus.run(binary, repository, *VERIFY)).get("evidence", [])
    return tasks


def draw(binary: Path, folder: Path, chance: random.Random, size: int) -> None:
    """Repositories take turns, so that one with many tasks does not decide the figure."""
    tasks = [
        [task | {"repository": repository.name} for task in evidence(binary, repository)]
        for repository in corpus.repositories(folder)
    ]
    print(json.dumps(Counter(task["state"] for own in tasks for task in own)))
    for state in ("no_trace", "found"):
        piles = [[task for task in own if task["state"] == state] for own in tasks]
        turns = [
            (turn, chance.random(), task)
            for pile in piles
            for turn, task in enumerate(chance.sample(pile, len(pile)))
        ]
        for _, _, task in sorted(turns, key=lambda drawn: drawn[:2])[:size]:
            print(json.dumps(task, ensure_ascii=False))


def git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    return subprocess.run(
        ["git", "-c", "core.quotePath=false", *arguments],
        cwd=folder,
        env=corpus.BARE_ENVIRONMENT,
        input=given,
        capture_output=True,
        check=True,
    ).stdout


def copy_without(repository: Path, copy: Path, files: set[str]) -> None:
    """The copy borrows the repository's objects, so only its commits and trees are written."""
    names = {file.encode() for file in files}
    stream = git(repository, "fast-export", "--no-data", "--reencode=yes", "HEAD")
    kept = [
        line
        for line in stream.split(b"\n")
        if not (line.startswith(b"M 1") and line.split(b" ", 3)[-1].strip(b'"') in names)
    ]
    objects = git(repository, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    git(copy, "init", "--quiet")
    (copy / ".git/objects/info/alternates").write_bytes(objects)
    git(copy, "fast-import", "--quiet", given=b"\n".join(kept))
    git(copy, "checkout", "--quiet", "--force", git(copy, "rev-parse", "--all").decode().strip())


def files_of(task: Json, repository: Path) -> set[str]:
    """The files that answer to the task's paths. A name is seen on a line, and a file is not."""
    paths = {seen["path"] for seen in task["seen"] if "line" not in seen}
    return {path for path in paths if (repository / path).is_file()}


def is_built(task: Json, repository: Path) -> bool:
    """Whether the task names, by its whole path with a folder, a file that is there."""
    return any("/" in path and (repository / path).is_file() for path in task["looked_for"])


def every_name(repository: Path, file: str) -> list[str]:
    log = git(repository, "log", "--follow", "--name-only", "--format=", "--", file)
    return [file, *log.decode().splitlines()]


def identity(task: Json) -> tuple[str, str | None, int]:
    return task["path"], task.get("tag"), task["line"]


def drop(binary: Path, folder: Path, chance: random.Random) -> None:
    states: Counter[str] = Counter()
    for repository in corpus.repositories(folder):
        built = [task for task in evidence(binary, repository) if is_built(task, repository)]
        chosen = chance.sample(built, min(len(built), DROPPED_AT_ONCE))
        if not chosen:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            files = {file for task in chosen for file in files_of(task, repository)}
            files = {name for file in files for name in every_name(repository, file)}
            try:
                copy_without(repository, Path(scratch), files)
            except subprocess.CalledProcessError as error:
                print(f"{repository.name} cannot be copied: {error.stderr.decode()[:100]}")
                continue
            after = {identity(task): task for task in evidence(binary, Path(scratch))}
        for task in (after[identity(task)] for task in chosen):
            states[task["state"]] += 1
            if task["state"] != "no_trace":
                print(f"missed in {repository.name}: {json.dumps(task, ensure_ascii=False)}")
    print(f"After their files were dropped: {sorted(states.items())}")


def time(binary: Path, folder: Path) -> None:
    for repository in corpus.repositories(folder):
        commits = int(git(repository, "rev-list", "--all", "--count"))
        jobs = {
            "git log --patch": Job(["git", "log", "--all", "--patch"], [repository]),
            "verify": Job([binary, *VERIFY], [repository]),
        }
        compare(f"{repository.name}, {commits} commits", jobs, 3)


def main() -> None:
    parser = corpus.parser(__doc__)
    parser.add_argument("action", choices=["draw", "drop", "time"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=40, help="how many of each state to draw")
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    if arguments.action == "draw":
        draw(arguments.binary, arguments.corpus, chance, arguments.size)
    elif arguments.action == "drop":
        drop(arguments.binary, arguments.corpus, chance)
    else:
        time(arguments.binary, arguments.corpus)


if __name__ == "__main__":
    main()
