"""Finds the tests, equality assertions and functions of a repository, as places for plants."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tree_sitter import Node

from history import TEST_FILE
from plants.syntax import GRAMMARS, NUMBER, TEXT, File, arguments, field, parts, text_of
from review_trials import git_output

NOT_PRODUCT = re.compile(
    r"(^|/)(examples?|docs?|\w*bench\w*|perf[\w-]*|scripts|fuzz|build|fixtures|test_apps|\.\w+)/"
    r"|\.config\.|\.d\.ts$|(^|/)build\.rs$|-info\.java$"
)
COLLECTED = re.compile(
    r"(^|/)test_\w+\.py$|_test\.go$|Test\.java$|\.(test|spec)\.[jt]s$|^test/.*js$|\.rs$"
)
ALREADY_OFF = re.compile(r"skip|xfail|ignore\b|Disabled|Ignore\b|should_panic|\.todo|\.only", re.I)
ASSERTS = re.compile(r"assert|expect\(|require\.|t\.(Error|Fatal)|raises\(")
FUNCTION_KINDS = {"py": "function_definition", "rs": "function_item", "java": "method_declaration"}
CALL_KINDS = {"py": "call", "java": "method_invocation"}


@dataclass
class Function:
    """`whole` includes a decorator or `export`, and `start` Rust's attributes too."""

    file: File
    name: str
    node: Node
    whole: Node
    body: Node

    @cached_property
    def start(self) -> int:
        first = self.whole
        while (before := first.prev_sibling) and (
            before.type == "attribute_item" or text_of(before).startswith("///")
        ):
            first = before
        return first.start_byte

    @property
    def end(self) -> int:
        return self.whole.end_byte

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    @property
    def head(self) -> str:
        return self.file.text[self.start : self.body.start_byte]

    @property
    def top_level(self) -> bool:
        return self.whole.parent == self.file.root

    @cached_property
    def statements(self) -> list[Node]:
        return parts(self.body)


@dataclass
class Equality:
    """`style` names the assertion library, and `receiver` is what it is called on."""

    test: Function
    statement: Node
    actual: Node | str
    expected: str
    style: str
    receiver: str = ""

    @property
    def subject(self) -> str:
        return self.actual if isinstance(self.actual, str) else text_of(self.actual)

    @property
    def literal(self) -> str | None:
        if TEXT.fullmatch(self.expected):
            return "text"
        return "number" if NUMBER.fullmatch(self.expected) else None


def functions_of(file: File) -> Iterator[Function]:
    nodes = file.find(FUNCTION_KINDS.get(file.language, "function_declaration"))
    for node in nodes:
        wrapped = node.parent and node.parent.type in ("decorated_definition", "export_statement")
        if body := node.child_by_field_name("body"):
            whole = node.parent if node.parent and wrapped else node
            yield Function(file, field(node, "name"), node, whole, body)
    if file.language == "go":
        for node in file.find("method_declaration"):
            if body := node.child_by_field_name("body"):
                yield Function(file, field(node, "name"), node, node, body)
    if file.language in ("js", "ts"):
        for whole in parts(file.root):
            named = re.match(
                r"(?:export )?const (\w+) =|(?:\w+\.)+(\w+) = function", text_of(whole)
            )
            found = file.find("[(arrow_function) (function_expression)]", whole) if named else []
            body = found[0].child_by_field_name("body") if found else None
            if (
                named
                and body
                and body.type == "statement_block"
                and whole.end_byte - body.end_byte < 2
            ):
                yield Function(file, named[1] or named[2], found[0], whole, body)


def script_tests(file: File) -> Iterator[Function]:
    for call in file.find("call_expression"):
        if field(call, "function") in ("it", "test") and len(given := arguments(call)) == 2:
            body, statement = given[1].child_by_field_name("body"), call.parent
            if body and statement and body.type == "statement_block" and given[0].type == "string":
                yield Function(file, text_of(given[0])[1:-1], given[1], statement, body)


def is_test(function: Function) -> bool:
    match function.file.language:
        case "py":
            return function.name.startswith("test_") and len(
                function.file.margin(function.start)
            ) <= (4 if "(self" in function.head else 0)
        case "go":
            return function.name.startswith("Test") and "(t *testing.T)" in function.head
        case "rs":
            return "#[test]" in function.head
        case _:
            return bool(re.search(r"@Test\s", function.head))


def tests_of(file: File) -> list[Function]:
    if file.language in ("js", "ts"):
        return list(script_tests(file))
    return [function for function in functions_of(file) if is_test(function)]


def macro_arguments(statement: Node) -> list[str]:
    tokens = statement.children[0].children[-1].children[1:-1]
    groups: list[list[Node]] = [[]]
    for token in tokens:
        if token.type == ",":
            groups.append([])
        else:
            groups[-1].append(token)
    text, offset = text_of(statement), statement.start_byte
    return [text[g[0].start_byte - offset : g[-1].end_byte - offset] for g in groups if g]


def equality(test: Function, statement: Node) -> Equality | None:
    if not (inner := parts(statement)):
        return None
    first, text = inner[0], text_of(statement)
    if statement.type == "assert_statement":
        if [child.type for child in first.children][1:-1] == ["=="]:
            return Equality(
                test, statement, first.children[0], text_of(first.children[2]), "pytest"
            )
    elif statement.type == "if_statement":
        fails = len(inner) == 2 and re.fullmatch(r"\{\s*t\.(Error|Fatal).*\s*\}", text_of(inner[1]))
        if fails and field(first, "operator") == "!=" and field(first, "right") != "nil":
            return Equality(test, statement, first.children[0], field(first, "right"), "testing")
    elif text.startswith("assert_eq!") and first.type == "macro_invocation":
        if len(sides := macro_arguments(statement)) == 2:
            sides.sort(key=lambda side: bool(TEXT.fullmatch(side) or NUMBER.fullmatch(side)))
            return Equality(test, statement, sides[0], sides[1], "rust")
    elif given := arguments(first):
        return call_equality(test, statement, first, given)
    return None


def call_equality(
    test: Function, statement: Node, call: Node, given: list[Node]
) -> Equality | None:
    callee = test.file.text[call.start_byte : call.children[-1].start_byte]
    last = text_of(given[-1])
    if fluent := re.fullmatch(
        r"(expect|assertThat)\(.*\)\s*\.(toBe|toEqual|toStrictEqual|isEqualTo)", callee, re.S
    ):
        member = call.child_by_field_name("function") or call
        opening = member.child_by_field_name("object")
        if opening and opening.children[-1].start_byte == call.start_byte + len(fluent[1]):
            actual = arguments(opening)
            return Equality(test, statement, actual[0], last, fluent[1]) if actual else None
    node = re.fullmatch(r"((?:t\.)?assert)\.(?:strictE|deepE|deepStrictE|e)qual", callee)
    if node and len(given) == 2:
        return Equality(test, statement, given[0], last, "node", node[1])
    if callee in ("assert.Equal", "require.Equal") and len(given) == 3:
        return Equality(test, statement, given[2], text_of(given[1]), "testify", callee[:-6])
    if callee == "assertEquals" and len(given) == 2:
        return Equality(test, statement, given[1], text_of(given[0]), "junit")
    return None


class Project:
    """Only the language that most of the repository's tests are in."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        listed = git_output(folder, "ls-files", "-z").split("\0")[:-1]
        self.paths = [p for p in listed if (folder / p).is_file() and not (folder / p).is_symlink()]
        self.files: dict[str, File] = {}
        suffixes = Counter(Path(path).suffix[1:] for path in self.paths if COLLECTED.search(path))
        self.language = max(GRAMMARS, key=lambda language: suffixes[language])
        self.code = self.matching(rf"\.{self.language}$")
        files = [
            file
            for file in self.code
            if not NOT_PRODUCT.search(file.path)
            and "\r" not in file.text
            and not file.root.has_error
        ]
        self.sources = [f for f in files if not TEST_FILE.search(f.path) and len(f.text) > 500]
        self.tests = [
            test
            for file in files
            if COLLECTED.search(file.path) and not re.search(r"describe\.(skip|only)", file.text)
            for test in tests_of(file)
            if ASSERTS.search(text_of(test.body))
            and not ALREADY_OFF.search(test.head + text_of(test.statements[0]))
            and not test.file.text[file.line_start(test.start) : test.start].strip()
            and file.text.startswith("\n", test.end)
            and file.stands_alone(test.statements[0])
        ]
        if not self.tests or not self.sources:
            raise SystemExit(f"Found no tests or no source files in {folder.name}.")

    def file(self, path: str) -> File:
        """An empty file, if the repository has none of that name."""
        if path not in self.files:
            data = (self.folder / path).read_bytes() if path in self.paths else b""
            self.files[path] = File(path, data.decode("latin-1"))
        return self.files[path]

    def matching(self, pattern: str) -> list[File]:
        return [self.file(path) for path in self.paths if re.search(pattern, path)]

    @cached_property
    def manifests(self) -> str:
        names = r"(package\.json|pyproject\.toml|requirements.*txt|go\.mod|Cargo\.toml|pom\.xml)$"
        return "\n".join(file.text for file in self.matching(names))

    @cached_property
    def functions(self) -> list[Function]:
        """Those of the product, and not of its tests."""
        return [
            function
            for file in self.sources
            for function in functions_of(file)
            if function.statements and "#[cfg(test)]\nmod" not in file.text[: function.start]
        ]

    @cached_property
    def equalities(self) -> list[Equality]:
        kind = {"py": "assert_statement", "go": "[(if_statement) (expression_statement)]"}
        return [
            found
            for test in self.tests
            for node in test.file.find(kind.get(self.language, "expression_statement"), test.body)
            if test.file.stands_alone(node)
            and "\n" not in text_of(node).replace("\n", "", 2 * (node.type == "if_statement"))
            and (found := equality(test, node))
        ]

    @cached_property
    def calls(self) -> dict[str, list[tuple[File, Node]]]:
        """By the callee as it is written, such as `parse` or `Parser.parse`."""
        calls: dict[str, list[tuple[File, Node]]] = {}
        for file in self.code:
            if not NOT_PRODUCT.search(file.path):
                for call in file.find(CALL_KINDS.get(self.language, "call_expression")):
                    callee = file.text[call.start_byte : call.children[-1].start_byte]
                    calls.setdefault(callee, []).append((file, call))
        return calls
