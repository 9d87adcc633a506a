"""Chooses commits from a repository's first-parent history, by their text alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from review_trials import git_output

SOURCE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java)$")
CONFIGURATION = re.compile(
    r"\.(toml|ya?ml|jsonc?|ini|cfg|gradle|kts)$"
    r"|(^|/)(pom\.xml|go\.mod|Makefile|[Jj]ustfile|requirements[^/]*\.txt|\.\w+rc|\.flake8)$"
)
TEST_FILE = re.compile(
    r"(^|/)(tests?|__tests__|runtime-tests|testdata)/"
    r"|(^|/)(test_[^/]*\.py|conftest\.py|tests?\.rs)$|_test\.(go|py)$|\.(test|spec)\.\w+$"
)
AGENT = re.compile(
    r"noreply@anthropic\.com|^claude( code| opus| sonnet| haiku|\[bot\]| <)|copilot|cursor ?agent"
    r"|@cursor\.com|\bcodex\b|devin-ai|google-labs-jules|gemini-c(li|ode)|\baider\b|openhands",
    re.IGNORECASE,
)
CO_AUTHOR = re.compile(r"^\s*co-authored-by: *(.*)", re.IGNORECASE | re.MULTILINE)


@dataclass
class Commit:
    id: str
    parent: str
    subject: str
    authors: list[str]

    def by_agent(self) -> bool:
        return any(AGENT.search(author) for author in self.authors)


def first_parents(folder: Path) -> Iterator[Commit]:
    """Newest first, and without the root, which has nothing to be compared with."""
    log = git_output(folder, "log", "--first-parent", "-z", "--format=%H%n%P%n%an <%ae>%n%s%n%b")
    for entry in filter(None, log.split("\0")):
        commit, parents, author, subject, body = entry.split("\n", 4)
        if parents:
            yield Commit(commit, parents.split()[0], subject, [author, *CO_AUTHOR.findall(body)])


def changed_paths(folder: Path, commit: Commit, *options: str) -> list[str]:
    names = git_output(
        folder, "diff-tree", "-r", "-z", "--name-only", *options, commit.parent, commit.id
    )
    return names.split("\0")[:-1]


def code_commits(folder: Path, agents_only: bool = False) -> Iterator[Commit]:
    for commit in first_parents(folder):
        if (commit.by_agent() or not agents_only) and any(
            SOURCE.search(path) or CONFIGURATION.search(path)
            for path in changed_paths(folder, commit)
        ):
            yield commit
