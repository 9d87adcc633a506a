"""A textual rule for commits that add or tighten assertions in test files that already existed.

A commit counts if such a file, and all test files together, gain lines that assert, or gain
exact comparisons while losing no line that asserts. Counting over all of them leaves out moves.
"""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from history import SOURCE, TEST_FILE, Commit, changed_paths
from review_trials import git_output

ASSERTION = re.compile(
    r"^\s*assert\s|(?<!debug_)\bassert\w*(\.\w+)?!?\(|\bexpect\(.*\)\.|^\s*(await )?expect\("
    r"|\.expect\((\d{3}|')|\brequire\.[A-Z]\w+\(|\bt\.(Error|Fatal)f?\(|pytest\.(raises|warns)\("
    r"|\bt\.(equal|same|strictSame|ok|notOk|error|throws|rejects)\(|\beqnice!\("
)
EXACT = re.compile(r"==|[eE]qual|_eq!|\.toBe\(")
NOT_CODE = re.compile(r"\s*(//|#|\*|/\*|import |use )")
STARTS_TEST = re.compile(
    r"\bdef test|\b(it|test)(\.\w+)*\(|\bfunc Test|\bt\.Run\(|#\[(\w+::)?test|@\w*Test\b|test!\("
)


@dataclass
class Strengthening:
    """`how` is "new tests", "added to a test" or "tightened"."""

    how: str
    test_files: list[str]
    only_tests: list[str]


def gains(diff: str) -> Counter[str]:
    gained: Counter[str] = Counter()
    for line in diff.split("\n"):
        sign, code = {"+": 1, "-": -1}.get(line[:1]), line[1:]
        if sign and not NOT_CODE.match(code):
            gained["tests"] += sign * bool(STARTS_TEST.search(code))
            if ASSERTION.search(code):
                gained["assertions"] += sign
                gained["exact"] += sign * bool(EXACT.search(code))
    return gained


def inline_tests_start(text: str) -> int | None:
    """Rust keeps unit tests in a module that, by custom, ends the source file."""
    found = re.search(r"^#\[cfg\(test\)\]\nmod \w+ \{", text, re.MULTILINE)
    return found.start() if found else None


def inline_test_diff(folder: Path, commit: Commit, path: str, diff: str) -> str:
    old = git_output(folder, "show", f"{commit.parent}:{path}")
    if (start := inline_tests_start(old)) is None:
        return ""
    first_line = old.count("\n", 0, start) + 1
    hunks = re.split(r"^@@ -(\d+)", diff, flags=re.MULTILINE)[1:]
    pairs = zip(hunks[::2], hunks[1::2], strict=True)
    return "".join(hunk for line, hunk in pairs if int(line) >= first_line)


def strengthening(folder: Path, commit: Commit) -> Strengthening | None:
    paths = changed_paths(folder, commit)
    candidates = [p for p in paths if SOURCE.search(p) and TEST_FILE.search(p) or p.endswith(".rs")]
    if not candidates:
        return None
    modified = changed_paths(folder, commit, "--diff-filter=M")
    existing: dict[str, Counter[str]] = {}
    overall: Counter[str] = Counter()
    for path in candidates:
        diff = git_output(folder, "diff", "-U0", commit.parent, commit.id, "--", path)
        if path in modified and not TEST_FILE.search(path):
            diff = inline_test_diff(folder, commit, path, diff)
        gained = gains(diff)
        overall.update(gained)
        if path in modified:
            existing[path] = gained
    measure = "assertions" if overall["assertions"] else "exact"
    files = [path for path, gained in existing.items() if gained[measure] > 0]
    if overall[measure] <= 0 or not files:
        return None
    how = "new tests" if any(existing[path]["tests"] > 0 for path in files) else "added to a test"
    only_tests = [path for path in paths if TEST_FILE.search(path) or path in files]
    return Strengthening("tightened" if measure == "exact" else how, files, only_tests)
