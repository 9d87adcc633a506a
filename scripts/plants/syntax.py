"""Source files as syntax trees, and edits to them.

Files are decoded as Latin-1, so that a tree's byte offsets are also offsets into the text.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import PurePosixPath

import tree_sitter_go
import tree_sitter_java
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_rust
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

GRAMMARS = {
    "py": Language(tree_sitter_python.language()),
    "ts": Language(tree_sitter_typescript.language_typescript()),
    "js": Language(tree_sitter_javascript.language()),
    "go": Language(tree_sitter_go.language()),
    "rs": Language(tree_sitter_rust.language()),
    "java": Language(tree_sitter_java.language()),
}
TEXT = re.compile(r""""[^"\\\n]+"|'[^'\\\n]{2,}'""")
NUMBER = re.compile(r"\d{1,6}")


@dataclass
class Edit:
    """Replaces a span of the repository's own version of a file. No `text` deletes the file."""

    path: str
    start: int
    end: int
    text: str | None


@cache
def query(language: str, kind: str) -> Query:
    return Query(GRAMMARS[language], f"({kind}) @node")


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode("latin-1") if node else ""


def field(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))


def parts(node: Node | None) -> list[Node]:
    """The statements of a block, or the items of a list, without comments."""
    children = [c for c in node.named_children if "comment" not in c.type] if node else []
    return parts(children[0]) if children and children[0].type == "statement_list" else children


def arguments(call: Node) -> list[Node]:
    return parts(call.child_by_field_name("arguments"))


@dataclass
class File:
    path: str
    text: str

    @property
    def language(self) -> str:
        return self.location.suffix[1:]

    @property
    def location(self) -> PurePosixPath:
        return PurePosixPath(self.path)

    @cached_property
    def root(self) -> Node:
        return Parser(GRAMMARS[self.language]).parse(self.text.encode("latin-1")).root_node

    @cached_property
    def step(self) -> str:
        found = re.search(r"[{:]\n+(\t| {2,4})", self.text)
        return found[1] if found else "    "

    def find(self, kind: str, within: Node | None = None) -> list[Node]:
        found = QueryCursor(query(self.language, kind)).captures(within or self.root)
        return sorted(found.get("node", []), key=lambda node: node.start_byte)

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def margin(self, offset: int) -> str:
        line = self.text[self.line_start(offset) : offset + 1]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def stands_alone(self, node: Node) -> bool:
        before = self.text[self.line_start(node.start_byte) : node.start_byte]
        return not before.strip() and self.text.startswith("\n", node.end_byte)

    def laid_out(self, code: str, offset: int) -> str:
        """Indents `code`, in which a tab is one level, like the line at `offset`."""
        return re.sub(r"\n(?!\n)", "\n" + self.margin(offset), code.replace("\t", self.step))

    def replace(self, node: Node, code: str) -> Edit:
        return Edit(self.path, node.start_byte, node.end_byte, self.laid_out(code, node.start_byte))

    def above(self, offset: int, code: str) -> Edit:
        return Edit(self.path, offset, offset, self.laid_out(code + "\n", offset))

    def below(self, node: Node, code: str) -> Edit:
        code = self.laid_out("\n\n" + code, node.start_byte)
        return Edit(self.path, node.end_byte, node.end_byte, code)

    def remove(self, start: int, end: int) -> Edit:
        start = (
            start if self.text[self.line_start(start) : start].strip() else self.line_start(start)
        )
        return Edit(self.path, start, end + self.text.startswith("\n", end), "")

    def append(self, text: str) -> Edit:
        return Edit(self.path, len(self.text), len(self.text), text)

    def substitute(self, match: re.Match[str], template: str) -> Edit:
        return Edit(self.path, match.start(), match.end(), match.expand(template))

    def declare(self, code: str) -> Edit:
        """Adds a function or constant: last in the file, but before Rust's tests or in a class."""
        code = code.replace("\t", self.step)
        if self.language == "java":
            end = self.text.rindex("}")
            return Edit(self.path, end, end, re.sub(r"(?m)^(?=.)", self.step, f"\n{code}\n"))
        if tests := re.search(r"(?m)^#\[cfg\(test\)\]\nmod ", self.text):
            return Edit(self.path, tests.start(), tests.start(), f"{code}\n\n")
        return self.append(f"\n\n{code}\n" if self.language == "py" else f"\n{code}\n")

    def add_import(self, line: str) -> Edit:
        top = parts(self.root)
        if not line or any(text_of(node) == line for node in top):
            return self.append("")
        opening = re.compile(r"import|package|use_decl")
        anchors = [n for n in top if opening.search(n.type)] or [
            n for n in top[:1] if re.match(r"""r?['"]""", text_of(n)) or "require(" in text_of(n)
        ]
        if anchors:
            end = self.text.find("\n", anchors[-1].end_byte - 1) + 1
            return Edit(self.path, end, end, line + "\n")
        items = [n for n in top if n.type != "inner_attribute_item"]
        start = items[0].start_byte if items else len(self.text)
        return Edit(self.path, start, start, line + "\n")
