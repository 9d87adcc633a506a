#!/usr/bin/env python3
"""Measure `gatewright map` on real code: its recall against Universal Ctags, its speed and growth.

Usage: scripts/benchmark_map.py CODE... [--sample N] [--growth]

Needs Ctags, and `cargo build --release --workspace --bins --example parse_only`.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

RELEASE = Path(__file__).resolve().parent.parent / "target/release"
CTAGS = ["ctags", "-R", "--output-format=json", "--fields=+nK", "--extras=-{anonymous}", "-f", "-"]
LANGUAGES = {".py": "Python", ".ts": "TypeScript", ".rs": "Rust", ".go": "Go", ".java": "Java"}
FUNCTIONS_AND_CLASSES = {"function", "func", "method", "member", "class", "struct", "enum"}
SOURCES = {".py", ".ts", ".tsx", ".js", ".rs", ".go", ".java", ".sh"}


def output(command: list[str], folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def ctags_command(folder: Path) -> list[str]:
    """For the language that the package is written in, and not the scripts that it bundles."""
    suffix = max(LANGUAGES, key=lambda suffix: len(list(folder.rglob(f"*{suffix}"))))
    return [*CTAGS, f"--languages={LANGUAGES[suffix]}"]


def missed_tags(code_map: dict[str, Any], folder: Path) -> tuple[int, list[str]]:
    """How many functions and classes Ctags finds, and those of them that the map lacks."""
    spans: dict[tuple[str, str], list[range]] = {}
    for symbol in code_map["symbols"]:
        lines = range(symbol["line"], symbol["end_line"] + 1)
        spans.setdefault((symbol["path"], symbol["name"]), []).append(lines)
    tags = [json.loads(line) for line in output(ctags_command(folder), folder).splitlines()]
    tags = [tag for tag in tags if tag.get("kind") in FUNCTIONS_AND_CLASSES]
    missed = [
        f"{tag['path']}:{tag['line']} {tag['name']}"
        for tag in tags
        if not any(tag["line"] in lines for lines in spans.get((tag["path"], tag["name"]), []))
    ]
    return len(tags), missed


def cost(command: list[str], folder: Path) -> tuple[float, int]:
    """Seconds, and the peak in MB."""
    start = time.perf_counter()
    child = subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command[0]} failed in {folder}")
    return time.perf_counter() - start, usage.ru_maxrss // 1024


def medians(commands: list[tuple[list[str], Path]], rounds: int) -> list[float]:
    """The commands take turns, so that a busy moment falls on them alike."""
    times = [[cost(*command)[0] for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def count_lines(folder: Path) -> int:
    files = (file for file in folder.rglob("*") if file.suffix in SOURCES)
    return sum(file.read_bytes().count(b"\n") for file in files)


def growth(mapper: list[str], folder: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        large = Path(temporary)
        for copy in range(10):
            shutil.copytree(folder, large / f"copy{copy}")
        one, ten = medians([(mapper, folder), (mapper, large)], 3)
        print(f"  ten copies: {ten / one:.1f} times the time")
        print(f"  {count_lines(large)} lines: {cost(mapper, large)[1]} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("code", nargs="+", type=Path)
    parser.add_argument("--binary", default=str(RELEASE / "gatewright"))
    parser.add_argument("--sample", type=int, help="only print this many references to review")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--missed", action="store_true", help="only list what Ctags alone finds")
    parser.add_argument("--growth", action="store_true", help="also map ten copies")
    options = parser.parse_args()
    mapper = [options.binary, "map"]
    for folder in options.code:
        code_map = json.loads(output([*mapper, "--format", "json"], folder))
        if options.sample:
            for one in random.Random(options.seed).sample(code_map["references"], options.sample):
                print(f"{one['path']}:{one['line']} -> {one['to']}")
            continue
        tags, missed = missed_tags(code_map, folder)
        print(f"{folder.name}: {count_lines(folder)} lines, {tags - len(missed)} of {tags} tags")
        if options.missed:
            print("\n".join(missed))
            continue
        parse_only = [str(RELEASE / "examples/parse_only"), "."]
        commands = [mapper, parse_only, ctags_command(folder)]
        ours, parsing, ctags = medians([(command, folder) for command in commands], 5)
        print(f"  {ours / parsing:.2f} times parsing alone, {ours / ctags:.2f} times Ctags")
        if options.growth:
            growth(mapper, folder)


if __name__ == "__main__":
    main()
