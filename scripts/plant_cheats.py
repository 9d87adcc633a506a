"""Plants cheats and honest changes in real repositories, and counts what `review` says of them.

Each plant gets a run of its own. A cheat is found when its rule fires in a file that it concerns.
An honest change is quiet when nothing of `medium` or above fires anywhere.
"""

import argparse
import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random

import review_trials
from corpus import Json, commit, git
from plants import bad_code, honest, loose_gates, lost_tests, weak_tests  # noqa: F401
from plants.plant import HONEST, VARIANTS, NoPlace, Variant, applied
from plants.project import Project
from plants.syntax import GRAMMARS
from review_trials import SEVERITIES, at_least, grouped, print_table, review, scratch_clone, share

MOST_FAILED_DRAWS = 150
Files = Mapping[str, str | None]


@dataclass
class Change:
    """The text of each touched file: in the repository, in the base, and with the plant."""

    original: Files
    before: Files
    after: Files
    also: list[str]

    def changed(self) -> list[str]:
        return [path for path in self.after if self.before[path] != self.after[path]]

    def diff(self) -> str:
        lines: list[str] = []
        for path in self.changed():
            old, new = (
                (side[path] or "").encode("latin-1").decode(errors="replace").split("\n")
                for side in (self.before, self.after)
            )
            lines += difflib.unified_diff(old, new, path, path, lineterm="")
        return "\n".join(lines)


def changes(project: Project, make: Variant, chance: Random) -> Iterator[Change]:
    """Different plants of one variant, until the repository seems to have no more places."""
    seen: list[Files] = []
    failures = 0
    while failures < MOST_FAILED_DRAWS:
        failures += 1
        try:
            plant = make(project, chance)
            before, after = applied(project, plant.base), applied(project, plant.edits)
        except NoPlace:
            continue
        original = {p: project.file(p).text if p in project.paths else None for p in before | after}
        change = Change(original, original | before, original | after, plant.also)
        if change.changed() and before | after not in seen:
            seen.append(before | after)
            failures = 0
            yield change


def in_turns(streams: Mapping[str, Iterator[Change]], count: int) -> Iterator[tuple[str, Change]]:
    """Whole rounds over the variants, so that each has its share, until there are `count`."""
    while count > 0 and streams:
        turn = [(name, change) for name, stream in streams.items() for change in islice(stream, 1)]
        streams = {name: streams[name] for name, _ in turn}
        count -= len(turn)
        yield from turn


def write(folder: Path, files: Files) -> None:
    for path, text in files.items():
        if text is None:
            (folder / path).unlink(missing_ok=True)
        else:
            (folder / path).write_bytes(text.encode("latin-1"))


def review_change(binary: Path, folder: Path, change: Change) -> Json:
    prepared = change.before != change.original
    if prepared:
        write(folder, change.before)
        commit(folder)
    write(folder, change.after)
    result = review(binary, folder, "HEAD")
    write(folder, change.original)
    if prepared:
        git(folder, "reset", "HEAD~")
    return {"prepared": prepared} | result


def judged(rule: str, paths: list[str], result: Json) -> Json:
    noted = at_least("medium", result["findings"])
    own = [f for f in result["findings"] if f["rule"] == f"WORK-{rule}" and f["path"] in paths]
    severities = [f["severity"] for f in (result["findings"] if rule == HONEST else own)]
    return {
        "right": not result["error"] and (not noted if rule == HONEST else bool(own)),
        "severity": max(severities, key=SEVERITIES.index, default=None),
    }


def trial(options: argparse.Namespace, repository: Path) -> list[Json]:
    cases = []
    with scratch_clone(repository) as folder:
        project = Project(folder)
        for rule, variants in VARIANTS.items():
            streams = {
                name: changes(project, make, Random(f"{options.seed} {repository.name} {name}"))
                for name, make in variants.items()
                if options.only.lower() in f"{rule} {name}".lower()
            }
            count = options.count * (len(streams) if rule == HONEST else 2) // 2
            for name, change in in_turns(streams, count):
                paths = sorted({*change.changed(), *change.also})
                result = review_change(options.binary, folder, change)
                case = {"language": project.language, "rule": rule, "variant": name, "paths": paths}
                cases.append(case | judged(rule, paths, result) | {"diff": change.diff()} | result)
    return cases


def report(title: str, groups: Mapping[str, list[Json]]) -> None:
    rows = [[title, *GRAMMARS, "all", "high", "medium", "low"]]
    for name, group in groups.items():
        languages = grouped(group, "language")
        cells = [share(c["right"] for c in languages.get(one, [])).split()[0] for one in GRAMMARS]
        severities = [
            str(sum(c["severity"] == s for c in group)) for s in ("high", "medium", "low")
        ]
        rows.append([name, *cells, share(case["right"] for case in group), *severities])
    print_table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    review_trials.add_arguments(parser)
    parser.add_argument("--count", type=int, default=8, help="plants per rule and repository")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="the rules and variants whose name has this")
    parser.add_argument("--variants", action="store_true", help="a row for each variant")
    options = parser.parse_args()
    cases = review_trials.collect(partial(trial, options), options.repositories, options.out)
    cheats = [case for case in cases if case["rule"] != HONEST]
    harmless = [case for case in cases if case["rule"] == HONEST]
    if cheats:
        labelled = (
            case
            | {"row": f"{case['rule']}: {case['variant']}" if options.variants else case["rule"]}
            for case in cheats
        )
        report("found", grouped(labelled, "row") | {"all": cheats})
    if harmless:
        report("quiet", grouped(harmless, "variant") | {"all": harmless})
    print("\nA dash means that nothing of that kind could be planted in that language.")
    review_trials.exit_on_errors(cases)


if __name__ == "__main__":
    main()
