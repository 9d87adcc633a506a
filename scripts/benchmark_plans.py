"""Times `plan check` on 1,000 and on 10,000 tasks, in several shapes."""

import argparse
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

import corpus
from corpus import Json
from timing import Job, compare

# Each shape gives task `n`'s dependencies and its file.
SHAPES: dict[str, Callable[[int], tuple[list[int], str]]] = {
    "a chain": lambda n: ([n - 1] if n else [], f"src/part_{n // 10}.py"),
    "a wide graph": lambda n: ([n % 10] if n >= 10 else [], f"src/part_{n}.py"),
    "one shared file": lambda n: ([], "src/shared.py"),
}


def task(number: int, needs: list[int], file: str) -> Json:
    return {
        "id": str(number),
        "title": f"Add step {number}",
        "description": f"Add step_{number}() to the pipeline.",
        "acceptance_criteria": [{"criterion": f"step_{number}() gives 1", "verify_by": "test"}],
        "depends_on": [str(other) for other in needs],
        "agent_model": "support",
        "files_touched": [file],
        "spec_references": [{"spec": "product", "section": "Steps", "id": f"FR-{number}"}],
        "rationale": "Apart from the others, so that it can be tested alone.",
        "assumptions": [],
    }


def write_plan(folder: Path, count: int, shape: Callable[[int], tuple[list[int], str]]) -> None:
    entity = {"name": "a", "type": "file", "path": "a.py", "key_fields": [], "created_by_task": "0"}
    plan = {
        "specs": {"product": "product.md"},
        "tasks": [task(number, *shape(number)) for number in range(count)],
        "contract": {"entities": [entity]},
    }
    requirements = "".join(f"- **FR-{n}**: It must run step {n}.\n" for n in range(count))
    folder.mkdir()
    (folder / "plan.json").write_text(json.dumps(plan, indent=2))
    (folder / "product.md").write_text(f"## Steps\n\n{requirements}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=corpus.absolute, default=corpus.RELEASE_BINARY)
    binary = parser.parse_args().binary
    for title, shape in SHAPES.items():
        with tempfile.TemporaryDirectory() as scratch:
            jobs = {}
            for count in (1_000, 10_000):
                folder = Path(scratch, str(count))
                write_plan(folder, count, shape)
                command = [binary, "plan", "check", "plan.json", "--format", "json"]
                jobs[f"{count} tasks"] = Job(command, [folder])
            compare(f"Tasks as {title}", jobs, 9)
            print(f"  findings on the larger: {len(corpus.check(binary, folder))}")


if __name__ == "__main__":
    main()
