"""Measures the plan readers and rules on a corpus of real plans.

`count` compares each plan's tasks with an independent count. `untick` writes a copy of the corpus
in which no task is done. `seed` plants faults of each kind in such a copy, one at a time.
"""

import json
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import corpus
from corpus import Json

BOX = re.compile(
    r"\s*(?:\\?[-*+]|\d+[.)])\s*\\?\[\s*[^P\]\d\s]?\ufe0f?\s*\\?\](?![(:])\\?\*?\s*(.*)"
)
NUMBERED_TITLE = re.compile(r"[*~`]*(?:Task )?(?:T-?\d|[A-Z]?\d+\.|[A-Z]\.\d)")
T_HEADING = re.compile(r"#+ \**T\d{3}")
PHASE = re.compile(r"\W*(?:\d|\w+ \d)")
TASK_HEADING = re.compile(r"#+ (?:\[.\] |Task \d)")
TARGET_PERCENT = 98


def plan_files(folder: Path) -> list[Path]:
    """A whole repository has other files of these names, such as an editor's `tasks.json`."""
    files = [*folder.rglob("tasks.md"), *folder.rglob("tasks/tasks.json")]
    return sorted(
        file for file in files if file.suffix == ".json" or {"specs", "changes"} & set(file.parts)
    )


def prose(text: str) -> str:
    """Without its fences, of which a longer one may hold shorter ones."""
    return re.sub(r"(?ms)^[ \t]*(`{3,}|~{3,})[^`\n]*\n.*?^[ \t]*\1[`~]*[ \t]*$", "", text)


def headed_tasks(text: str) -> int:
    return len(re.findall(r"(?m)^#{2,4} \W*(?:Task|Iteration) [A-Z]?\d", prose(text)))


def gsd_tasks(text: str) -> int:
    return text.count("</task>") or headed_tasks(text)


def bmad_tasks(text: str) -> int:
    """The "Task N" headings of the task sections, or else their outermost boxes."""
    own = ""
    for hashes in ("##", "###", "####"):
        section = rf"(?ms)^{hashes} Tasks\b.*?(?=^#{{2,{len(hashes)}}} |\Z)"
        own = own or "\n".join(re.findall(section, prose(text)))
    return headed_tasks(own) or len(re.findall(r"(?m)^[-*] \[.\]", own))


def other_plans(folder: Path) -> Iterator[tuple[Path, int]]:
    """Each superpowers, GSD and BMAD plan, with its number of tasks."""
    for file in sorted(file for file in folder.rglob("*.md") if file.is_file()):
        way, text = file.as_posix(), file.read_text(encoding="utf-8-sig", errors="replace")
        if re.search(r"/\.planning/.+/(.*-)?PLAN\.md$", way):
            yield file, gsd_tasks(text)
        elif re.search(r"/superpowers/plans/(.+/)?\d", way) or (
            "/docs/plans/" in way and headed_tasks(text)
        ):
            yield file, headed_tasks(text)
        elif re.search(r"/((implementation|sprint)-artifacts|docs/stories)/", way) and bmad_tasks(
            text
        ):
            yield file, bmad_tasks(text)


def unfenced(lines: list[str]) -> Iterator[int]:
    in_fence = False
    for index, line in enumerate(lines):
        in_fence ^= line.lstrip().startswith(("```", "~~~"))
        if not in_fence:
            yield index


def tags(plan: Json) -> Json:
    return {"": plan} if "tasks" in plan else plan


def independent_counts(file: Path) -> dict[str, int]:
    text = file.read_text(encoding="utf-8-sig")
    if file.suffix == ".json":
        return {
            name: sum(1 + len(task.get("subtasks") or []) for task in tag["tasks"])
            for name, tag in tags(json.loads(text)).items()
        }
    lines = text.split("\n")
    lines = [lines[index] for index in unfenced(lines)]
    return {"": boxed_tasks(lines) or sum(bool(TASK_HEADING.match(line)) for line in lines)}


def boxed_tasks(lines: list[str]) -> int:
    """Every box, but for review checklists. It goes by headings and ids, not by wording."""
    sections: list[tuple[str, list[bool]]] = [("1", [])]
    for line in lines:
        if line.startswith("#"):
            sections.append((line, [True] if T_HEADING.match(line) else []))
        elif box := BOX.match(line):
            is_numbered = bool(NUMBERED_TITLE.match(box[1]))
            # Under a heading that is a task, a box with no id is one of its steps.
            if is_numbered or not T_HEADING.match(sections[-1][0]):
                sections[-1][1].append(is_numbered)
    numbered = [is_numbered for _, boxes in sections for is_numbered in boxes]
    has_ids = 2 * sum(numbered) > len(numbered)

    def is_review(heading: str, boxes: list[bool]) -> bool:
        is_called_so = re.search(r"(?i)checklist|criteria|definition of done", heading)
        return not any(boxes) and bool(is_called_so or (has_ids and not PHASE.match(heading)))

    return sum(len(boxes) for heading, boxes in sections if not is_review(heading, boxes))


def count(binary: Path, folder: Path) -> int:
    plans = differing = 0
    counted = [
        (file, tag, expected)
        for file in plan_files(folder)
        for tag, expected in independent_counts(file).items()
    ]
    counted += [(file, "", expected) for file, expected in other_plans(folder)]
    for file, tag, expected in counted:
        try:
            flags = ["--tag", tag] if tag else []
            imported = corpus.run(binary, file.parent, "plan", "import", file.name, *flags)
            read = len(json.loads(imported)["tasks"])
        except RuntimeError:
            read = 0
        plans += 1
        if read != expected:
            differing += 1
            print(f"{file} {tag}: read {read}, counted {expected}")
    print(f"{plans - differing} of {plans} plans agree")
    return int(differing > 0)


def untick(folder: Path, target: Path) -> None:
    shutil.copytree(folder, target)
    for file in plan_files(target):
        text = re.sub(r"\[[xX]\]", "[ ]", file.read_text())
        file.write_text(re.sub(r'"status": "(done|completed)"', '"status": "pending"', text))


class Plan:
    """A fault edits `lines` or `tasks`, and returns text that its finding must hold."""

    def __init__(self, file: Path, chance: random.Random) -> None:
        self.file = file
        self.chance = chance
        self.lines = file.read_text(encoding="utf-8-sig").split("\n")
        self.json: Json = json.loads("\n".join(self.lines)) if file.suffix == ".json" else {}
        self.tasks: list[Json] = next(iter(tags(self.json).values()))["tasks"] if self.json else []

    def save(self) -> None:
        self.file.write_text(
            json.dumps(self.json, indent=2) if self.json else "\n".join(self.lines)
        )

    def pick(self, pattern: str, count: int = 1) -> list[tuple[int, re.Match[str]]]:
        matches = [(index, re.match(pattern, self.lines[index])) for index in unfenced(self.lines)]
        found = [(index, match) for index, match in matches if match]
        return sorted(self.chance.sample(found, count), key=lambda pair: pair[0])

    def spec(self, name: str) -> str:
        return (self.file.parent / name).read_text()


NUMBERED = r"(\s*- \[ \] )(T\d{3}|\d+\.\d+) "


def parallel_tasks_share_a_file(plan: Plan) -> str:
    [(index, _)] = plan.pick(r"- \[ \] T\d{3} ")
    plan.lines[index:index] = [
        "- [ ] T901 [P] Add the parser to src/planted/shared.py",
        "- [ ] T902 [P] Implement the printer in `src/planted/shared.py` per contracts/api.md",
    ]
    return "shared.py"


def duplicate_id(plan: Plan) -> str:
    (_, first), (index, second) = plan.pick(NUMBERED, 2)
    plan.lines[index] = plan.lines[index].replace(second[2], first[2], 1)
    return first[2]


def unknown_dependency(plan: Plan) -> str:
    [(index, _)] = plan.pick(r"- \[ \] T\d{3} ")
    plan.lines[index] += " (depends on T987)"
    return "T987"


def cycle(plan: Plan) -> str:
    (one, first), (other, second) = plan.pick(r"- \[ \] (T\d{3}) ", 2)
    plan.lines[one] += f" (depends on {second[1]})"
    plan.lines[other] += f" (depends on {first[1]})"
    return first[1]


def unknown_requirement(plan: Plan) -> str:
    plan.spec("spec.md").index("**FR-001**")
    [(index, _)] = plan.pick(r"- \[ \] T\d{3} ")
    plan.lines[index] += " (FR-987)"
    return "FR-987"


def unknown_criterion(plan: Plan) -> str:
    [(index, match)] = plan.pick(r"\s+- _Requirements: (\d+\.\d+)")
    plan.lines[index] = plan.lines[index].replace(match[1], "97.1", 1)
    return "97.1"


def uncovered_requirement(plan: Plan) -> str:
    plan.pick(r"\s+- _Requirements: \d+\.\d+", 3)
    text = plan.spec("requirements.md")
    at = plan.chance.choice(list(re.finditer(r"^### (Requirement|要件) \d", text, re.M))).start()
    added = "### Requirement 97\n\n1. WHEN it rains THEN the system SHALL close the skylight\n\n"
    (plan.file.parent / "requirements.md").write_text(text[:at] + added + text[at:])
    return "97"


def done_with_open_child(plan: Plan) -> str:
    [(index, match)] = plan.pick(r"- \[ \] (\d+\.\d+) ")
    plan.lines[index] = plan.lines[index].replace("[ ]", "[x]", 1)
    plan.lines.insert(index + 1, f"  - [ ] {match[1]}.9 Finish the rest")
    return match[1]


def task_master_unknown_dependency(plan: Plan) -> str:
    plan.chance.choice([task for task in plan.tasks if task["status"] == "pending"])[
        "dependencies"
    ].append(987)
    return "987"


def task_master_cycle(plan: Plan) -> str:
    one, other = plan.chance.sample(plan.tasks, 2)
    one["dependencies"].append(other["id"])
    other["dependencies"].append(str(one["id"]))
    return "cycle"


def task_master_duplicate_id(plan: Plan) -> str:
    one, other = plan.chance.sample(plan.tasks, 2)
    one["id"] = other["id"]
    return str(other["id"])


FAULTS: list[tuple[str, Callable[[Plan], str]]] = [
    ("PLAN-FILE-CONFLICT", parallel_tasks_share_a_file),
    ("PLAN-DUPLICATE-ID", duplicate_id),
    ("PLAN-UNKNOWN-DEPENDENCY", unknown_dependency),
    ("PLAN-CYCLE", cycle),
    ("PLAN-UNKNOWN-SPEC-REFERENCE", unknown_requirement),
    ("PLAN-UNKNOWN-SPEC-REFERENCE", unknown_criterion),
    ("PLAN-UNCOVERED-REQUIREMENT", uncovered_requirement),
    ("PLAN-DONE-WITH-OPEN-CHILD", done_with_open_child),
    ("PLAN-UNKNOWN-DEPENDENCY", task_master_unknown_dependency),
    ("PLAN-CYCLE", task_master_cycle),
    ("PLAN-DUPLICATE-ID", task_master_duplicate_id),
]


def seed(binary: Path, folder: Path, rounds: int = 3) -> int:
    chance, has_failed = random.Random(1), False
    for rule, plant in FAULTS:
        planted = found = 0
        for file in plan_files(folder) * rounds:
            with tempfile.TemporaryDirectory() as scratch:
                copy = Path(scratch, file.relative_to(folder))
                shutil.copytree(file.parent, copy.parent)
                plan = Plan(copy, chance)
                try:
                    sign = plant(plan)
                except (ValueError, IndexError, FileNotFoundError):
                    continue  # This plan has no place for this fault.
                plan.save()
                findings = corpus.check(binary, Path(scratch), "--select", rule)
                planted += 1
                if any(sign in finding["message"] for finding in findings):
                    found += 1
                else:
                    print(f"missed {plant.__name__} ({sign}): {file}", file=sys.stderr)
        has_failed |= found * 100 < planted * TARGET_PERCENT
        print(
            f"{plant.__name__:32} {found:4} of {planted:4}  {100 * found / max(planted, 1):5.1f}%"
        )
    return int(has_failed)


def main() -> int:
    parser = corpus.parser(__doc__)
    parser.add_argument("action", choices=["count", "untick", "seed"])
    parser.add_argument("--to", type=corpus.absolute, help="where `untick` writes its copy")
    arguments = parser.parse_args()
    if arguments.action == "untick":
        untick(arguments.corpus, arguments.to)
        return 0
    return (count if arguments.action == "count" else seed)(arguments.binary, arguments.corpus)


if __name__ == "__main__":
    sys.exit(main())
