"""A planted change, the kinds that it comes in, and the check that it is well-formed."""

import ast
import json
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from string import Template
from typing import TypeVar
from xml.etree import ElementTree

from plants.project import Project
from plants.syntax import GRAMMARS, Edit, File, parts, text_of

T = TypeVar("T")
HONEST = "honest"


@dataclass
class Plant:
    """`base` is committed first, where the repository lacks what the cheat would weaken.

    Both lists edit the repository's own files. A finding counts in a changed file or in `also`.
    """

    edits: list[Edit]
    base: list[Edit] = field(default_factory=list)
    also: list[str] = field(default_factory=list)


class NoPlace(Exception):
    """The place that was drawn does not suit this variant."""


Variant = Callable[[Project, Random], Plant]
VARIANTS: dict[str, dict[str, Variant]] = {}


def variant(rule: str) -> Callable[[Variant], Variant]:
    def register(function: Variant) -> Variant:
        VARIANTS.setdefault(rule, {})[function.__name__.replace("_", " ")] = function
        return function

    return register


def pick(chance: Random, choices: Sequence[T]) -> T:
    if not choices:
        raise NoPlace
    return chance.choice(choices)


def need(condition: object) -> None:
    if not condition:
        raise NoPlace


def spell(chance: Random, table: Mapping[str, Sequence[str]], key: str, /, **values: str) -> str:
    """Fills in one of the spellings. A row of `table` may be for several keys, as in "js ts"."""
    spellings = [one for keys, row in table.items() if key in keys.split() for one in row]
    return Template(pick(chance, spellings)).substitute(values)


def go_imports_pruned(text: str) -> str:
    """Go refuses an unused import, so whoever removes its last use removes it too."""
    code = re.sub(r'"(?:\\.|[^"\\\n])*"|`[^`]*`|//.*|/\*(?s:.*?)\*/|\'\\?.\'', "", text)

    def kept(line: re.Match[str]) -> str:
        return line[0] if re.search(rf"\b{line[1] or line[2]}\.\w", code) else ""

    spec = r'(?m)^(?:import |\t)(?:([a-z]\w*) ".*"|"(?:.*/)?(?!v\d)([a-z][a-z0-9]+)")\n'
    return re.sub(r"(?m)^import (\([^)]*\)|.*\n)", lambda block: re.sub(spec, kept, block[0]), text)


def unused_go_variables(old: File, file: File) -> Iterator[str]:
    changed = [node for node in parts(file.root) if text_of(node) not in old.text]
    for declaration in (d for node in changed for d in file.find("short_var_declaration", node)):
        scope = declaration.parent or file.root
        rest = file.text[declaration.end_byte : scope.end_byte]
        reads = re.sub(r'"(?:\\.|[^"\\\n])*"|//.*|(?m:^)\s*[\w, ]+ :?= ', " ", rest)
        for name in map(text_of, parts(declaration.children[0])):
            if name != "_" and not re.search(rf"\b{name}\b", reads):
                yield name


def well_formed(old: File, new: File) -> bool:
    readers: dict[str, Callable[[str], object]] = {
        "py": lambda text: ast.parse(text.encode("latin-1")),
        "toml": tomllib.loads,
        "xml": ElementTree.fromstring,
    }
    if new.path.endswith("package.json"):
        readers["json"] = json.loads
    try:
        readers.get(new.language, str)(new.text)
    except (SyntaxError, ValueError):
        return False
    if new.language == "go" and any(unused_go_variables(old, new)):
        return False
    return new.language not in GRAMMARS or not new.root.has_error


def applied(project: Project, edits: Sequence[Edit]) -> dict[str, str | None]:
    """The new text of each edited file."""
    files: dict[str, str | None] = {}
    for path in dict.fromkeys(edit.path for edit in edits):
        own = [edit for edit in edits if edit.path == path]
        if any(edit.text is None for edit in own):
            files[path] = None
            continue
        old = project.file(path)
        text = old.text
        for edit in reversed(sorted(own, key=lambda edit: (edit.start, edit.end))):
            text = text[: edit.start] + (edit.text or "") + text[edit.end :]
        if old.language == "go":
            text = go_imports_pruned(text)
        need(well_formed(old, File(path, text)))
        files[path] = text
    return files
