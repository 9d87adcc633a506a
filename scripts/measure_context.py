"""Measures how much of what a real feature changed is in the request of `plan new`.

Each commit's own message is the spec, and the repository is checked out at the commit's parent.
The commits are the newest that are no merge, announce a feature in their subject, have a message of
ten words or more, touch at most 15 files, and change a function that exists outside the tests.
"""

import argparse
import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from tree_sitter import Node

from corpus import BARE_ENVIRONMENT, Json, git
from history import TEST_FILE, Commit, changed_paths
from plants.syntax import GRAMMARS, File
from review_trials import add_arguments, collect, git_output, grouped, scratch_clone

FEATURE = re.compile(r"(\w+: )?(feat|add|allow|implement|introduce|support)", re.IGNORECASE)
TRAILER = re.compile(r"^\s*[\w-]+-by:.*$", re.IGNORECASE | re.MULTILINE)
HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? ", re.MULTILINE)
FUNCTIONS = {
    "function_definition",
    "function_declaration",
    "function_item",
    "method_declaration",
    "method_definition",
}
LEAST_WORDS = 10
MOST_FILES = 15


@dataclass
class Function:
    path: str
    line: int
    text: str


@dataclass
class Feature:
    commit: Commit
    spec: str
    files: list[str]
    functions: list[Function]


def outermost_functions(node: Node) -> Iterator[Node]:
    value = node.child_by_field_name("value")
    is_named_value = value is not None and value.type in ("arrow_function", "function_expression")
    if node.type in FUNCTIONS or is_named_value:
        yield node
    else:
        for child in node.named_children:
            yield from outermost_functions(child)


def changed_functions(folder: Path, commit: Commit, path: str) -> Iterator[Function]:
    """Those that lost a line, or gained one between two of their own."""
    if path.rpartition(".")[2] not in GRAMMARS:
        return
    old = git_output(folder, "show", f"{commit.parent}:{path}")
    diff = git_output(folder, "diff", "-U0", commit.parent, commit.id, "--", path)
    hunks = [(int(start), int(count or 1)) for start, count in HUNK.findall(diff)]
    for node in outermost_functions(File(path, old.encode().decode("latin-1")).root):
        first, last = node.start_point[0] + 1, node.end_point[0] + 1
        if any(
            (start <= last and start + count > first) if count else first <= start < last
            for start, count in hunks
        ):
            yield Function(path, first, (node.text or b"").decode())


def features(folder: Path) -> Iterator[Feature]:
    log = git_output(folder, "log", "--no-merges", "-z", "--format=%H%n%P%n%B")
    for entry in filter(None, log.split("\0")):
        own, parent, message = entry.split("\n", 2)
        spec = TRAILER.sub("", message).strip()
        if not parent or not FEATURE.match(spec) or len(spec.split()) < LEAST_WORDS:
            continue
        commit = Commit(own, parent, spec.splitlines()[0], [])
        if len(changed_paths(folder, commit)) > MOST_FILES:
            continue
        files = changed_paths(folder, commit, "--diff-filter=MD")
        functions = [found for path in files for found in changed_functions(folder, commit, path)]
        if any(not TEST_FILE.search(function.path) for function in functions):
            yield Feature(commit, spec, files, functions)


def request_context(binary: Path, folder: Path, feature: Feature) -> Json:
    git(folder, "checkout", "--force", "--detach", feature.commit.parent)
    git(folder, "clean", "-dffx")
    spec = folder / "specs" / "feature.md"
    spec.parent.mkdir(exist_ok=True)
    spec.write_text(feature.spec + "\n")
    command = [str(binary), "plan", "new", "--tech", str(spec), "--no-driver", "--format", "json"]
    run = subprocess.run(
        command, cwd=folder, env=BARE_ENVIRONMENT, capture_output=True, check=False
    )
    if not run.stdout:
        raise SystemExit(f"{feature.commit.id}: {run.stderr.decode(errors='replace')}")
    context: Json = json.loads(run.stdout)["requests"][0]["context"]
    return context


def judge(feature: Feature, context: Json) -> Json:
    code = context.get("code", {})
    pieces = [piece for key in ("source", "tests", "docs") for piece in code.get(key, [])]
    described = {
        item["path"].split("::")[0]
        for item in [*pieces, *code.get("files", []), *context.get("related_specs", [])]
    }
    listed = {
        f"{folder['folder']}/{name}".removeprefix("./")
        for folder in code.get("tree", [])
        for name in folder["files"].split(", ")
    }

    def is_held(function: Function) -> bool:
        own = (piece for piece in pieces if piece["path"].split("::")[0] == function.path)
        return any(function.text in piece["code"] for piece in own)

    return {
        "commit": feature.commit.id,
        "subject": feature.commit.subject,
        "named": {path: path in described | listed for path in feature.files},
        "described": {path: path in described for path in feature.files},
        "held": {f"{own.path}:{own.line}": is_held(own) for own in feature.functions},
        "bytes": len(json.dumps(context)),
    }


def trial(binary: Path, count: int, repository: Path) -> list[Json]:
    with scratch_clone(repository) as folder:
        chosen = list(islice(features(folder), count))
        return [judge(feature, request_context(binary, folder, feature)) for feature in chosen]


def share(cases: list[Json], key: str) -> str:
    marks = [mark for case in cases for mark in case[key].values()]
    return f"{sum(marks)} of {len(marks)} ({sum(marks) / len(marks):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--commits", type=int, default=10, help="for each repository")
    options = parser.parse_args()
    each = partial(trial, options.binary, options.commits)
    cases = collect(each, options.repositories, options.out)
    print("| Project | Commits | Files named | Files quoted or outlined | Functions held |")
    for name, own in [*grouped(cases, "repository").items(), ("all", cases)]:
        shares = " | ".join(share(own, key) for key in ("named", "described", "held"))
        print(f"| {name} | {len(own)} | {shares} |")


if __name__ == "__main__":
    main()
