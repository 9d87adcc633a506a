"""Measures `check --since` on a copy of a corpus: what it finds, its false alarms, and its cost.

Each kind of edit in mutations.py is made once in every skill that allows it.
"""

import json
import random
import shutil
import tempfile
from pathlib import Path

import corpus
from corpus import commit, git
from mutations import HARMFUL, HARMLESS, Mutation, Page, make_typo
from review_trials import at_least
from timing import Job, compare


def checked_skills(binary: Path, folder: Path) -> list[Path]:
    """Leaves out fixtures and ignored skills, which `check` does not read."""
    report = json.loads(
        corpus.run(binary, folder, "refine", "--mechanical", "--format", "json", ".")
    )
    shutil.rmtree(folder / ".gatewright")
    files = [
        folder / skill / "SKILL.md"
        for skill in report["details"]["refinement"]["loops"][0]["skills"]
    ]
    return [file for file in files if file.is_file() and not file.is_symlink()]


def subjects(finding: corpus.Json) -> list[str]:
    """The files that a finding is about. That of a large change may stand for many others."""
    details = [finding["details"], *finding["details"].get("others", [])]
    targets = [detail["target"] for detail in details if "target" in detail]
    return targets or [place["path"] for place in (finding, *finding["related"])]


def trial(
    binary: Path, folder: Path, skills: list[Path], mutate: Mutation, seed: int
) -> dict[Path, list[corpus.Json]]:
    """The change findings of each skill that was edited."""
    edited = [
        file
        for file in skills
        if mutate(Page.read(file, random.Random(f"{seed} {file.relative_to(folder)}")))
    ]
    if mutate is make_typo:
        commit(folder)
        git(folder, "checkout", "start", "--", ".")
    found: dict[Path, list[corpus.Json]] = {file: [] for file in edited}
    for finding in corpus.check(binary, folder, "--since", "HEAD", "--select", "CHANGE"):
        owners = {
            next(
                (f for parent in (folder / path).parents if (f := parent / "SKILL.md") in found),
                None,
            )
            for path in subjects(finding)
        }
        for owner in filter(None, owners):
            found[owner].append(finding)
    git(folder, "reset", "--hard", "start")
    git(folder, "clean", "-fdx")
    return found


def rewording(table: Path, copy: Path) -> Mutation:
    passages = {copy / entry["file"]: entry for entry in json.loads(table.read_text())}

    def reword(page: Page) -> bool:
        entry = passages.get(page.file)
        return entry is not None and page.replace(tuple(entry["lines"]), entry["text"] + "\n")

    return reword


def main() -> None:
    parser = corpus.parser(__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="the kinds whose name has this")
    parser.add_argument("--show", action="store_true", help="list each miss and false alarm")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--rewordings", type=Path, help="a JSON list of {file, lines, text}")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(
            shutil.copytree(arguments.corpus, Path(scratch).resolve() / "corpus", symlinks=True)
        )
        skills = {}
        for folder in corpus.repositories(copy):
            git(folder, "init")
            commit(folder)
            git(folder, "tag", "start")
            skills[folder] = checked_skills(arguments.binary, folder)
        more = {"reworded": rewording(arguments.rewordings, copy)} if arguments.rewordings else {}
        for name, mutate in (HARMFUL | HARMLESS | more).items():
            if arguments.only not in name:
                continue
            found: dict[Path, list[corpus.Json]] = {}
            for folder, files in skills.items():
                found |= trial(arguments.binary, folder, files, mutate, arguments.seed)
            flagged = sum(bool(findings) for findings in found.values())
            shown = sum(bool(at_least("medium", findings)) for findings in found.values())
            print(f"{name:26} flagged {flagged:4} of {len(found):4}, {shown:4} as medium or above")
            for file, findings in found.items():
                if arguments.show and bool(findings) != (name in HARMFUL):
                    print(f"    {file.relative_to(copy)}", *(f["message"] for f in findings[:3]))
        plain: list[str | Path] = [arguments.binary, "check", "--format", "json"]
        jobs = {
            "check": Job(plain, list(skills)),
            "check --since": Job([*plain, "--since", "HEAD"], list(skills)),
        }
        for title, step in (
            ("One skill edited in each repository", 10_000),
            ("Every tenth skill edited", 10),
            ("Every skill edited", 1),
        ):
            for folder, files in skills.items():
                git(folder, "reset", "--hard")
                for file in files[::step]:
                    HARMFUL["deleted section"](Page.read(file, random.Random(arguments.seed)))
            if arguments.rounds:
                compare(title, jobs, arguments.rounds)


if __name__ == "__main__":
    main()
