"""Writes new tests and functions in the manner of the files that they go into."""

import posixpath
import re
from dataclasses import dataclass
from random import Random
from string import Template

from plants.plant import need, pick, spell
from plants.project import Equality, Function, Project
from plants.syntax import Edit, File

NAMES = ("normalize label", "clean segment", "canonical key", "format token", "resolve alias")
EQUALS = {
    "pytest": "assert $actual == $expected",
    "expect": "expect($actual).toEqual($expected)",
    "node": "$receiver.deepStrictEqual($actual, $expected)",
    "testing": 'if $actual != $expected {\n\tt.Errorf("got %v, want %v", $actual, $expected)\n}',
    "testify": "$receiver.Equal(t, $expected, $actual)",
    "rust": "assert_eq!($actual, $expected);",
    "junit": "assertEquals($expected, $actual);",
    "assertThat": "assertThat($actual).isEqualTo($expected);",
}
FUNCTIONS = {
    "py": ["def $name($parameter: str) -> str:\n$body"],
    "ts": [
        "export function $name($parameter: string): string {\n$body\n}",
        "export const $name = ($parameter: string): string => {\n$body\n}",
    ],
    "js": ["function $name($parameter) {\n$body\n}\n\nmodule.exports.$name = $name"],
    "go": ["func $name($parameter string) string {\n$body\n}"],
    "rs": ["pub(crate) fn $name($parameter: &str) -> String {\n$body\n}"],
    "java": ["static String $name(String $parameter) {\n$body\n}"],
}
RETURNS = {
    "py js ts go": ['return "id-" + $value'],
    "rs": ['format!("id-{}", $value)'],
    "java": ['return "id-" + $value;'],
}


def indented(code: str) -> str:
    return re.sub(r"(?m)^(?=.)", "\t", code)


def identifier(language: str, words: str) -> str:
    if language in ("py", "rs"):
        return words.replace(" ", "_")
    return re.sub(r" (\w)", lambda match: match[1].upper(), words)


def equals(like: Equality, actual: str, expected: str) -> str:
    template = Template(EQUALS[like.style])
    return template.substitute(actual=actual, expected=expected, receiver=like.receiver)


def function(file: File, chance: Random, name: str, body: str, parameter: str = "value") -> Edit:
    need(name not in file.text)
    need(file.language != "java" or re.search(rf"\bclass {file.location.stem}\b", file.text))
    values = {"name": name, "parameter": parameter, "body": indented(body)}
    return file.declare(spell(chance, FUNCTIONS, file.language, **values))


def new_test(beside: Function, words: str, body: str) -> str:
    name = identifier(beside.file.language, f"test {words}")
    body = indented(body)
    match beside.file.language:
        case "py":
            return f"def {name}({'self' * ('(self' in beside.head)}):\n{body}"
        case "go":
            return f"func T{name[1:]}(t *testing.T) {{\n{body}\n}}"
        case "rs":
            return f"#[test]\nfn {name}() {{\n{body}\n}}"
        case "java":
            return f"@Test\npublic void {name}() {{\n{body}\n}}"
        case _:
            context = "t" if "t.assert" in body else ""
            return f"{beside.text.split('(')[0]}('{words}', ({context}) => {{\n{body}\n}})"


def python_module(project: Project, file: File) -> str:
    names = [] if file.location.stem == "__init__" else [file.location.stem]
    for parent in file.location.parents:
        if f"{parent}/__init__.py" in project.paths:
            names.insert(0, parent.name)
    return ".".join(names)


def package(file: File) -> str:
    found = re.search(r"(?m)^package ([\w.]+)", file.text)
    return found[1] if found else ""


def module_path(user: File, used: File) -> str:
    """As JavaScript or TypeScript in `user` would import it."""
    path = posixpath.relpath(used.location.with_suffix(""), user.location.parent)
    suffix = ".js" if re.search(r"""from ['"]\..*\.js['"]""", user.text) else ""
    return (path if path.startswith(".") else f"./{path}") + suffix


def can_call(test: Function, source: File) -> bool:
    file = test.file
    match file.language:
        case "rs":
            return file.path == source.path and len(file.margin(test.start)) == 4
        case "go":
            return file.location.parent == source.location.parent and (
                package(file) == package(source) and "go:build" not in source.text
            )
        case "java":
            return package(file) == package(source) and (
                file.path.split("src/")[0] == source.path.split("src/")[0]
            )
        case _:
            return True


@dataclass
class Unit:
    """A function that is new to `source`, and a real test beside which it can be tested."""

    source: File
    like: Equality
    words: str
    name: str
    callee: str
    imports: Edit

    def defined(self, seed: float, opening: str = "") -> Edit:
        """The same `seed` gives the same spelling."""
        chance = Random(seed)
        body = opening + spell(chance, RETURNS, self.source.language, value="value")
        return function(self.source, chance, self.name, body)

    def check(self, value: str) -> str:
        return equals(self.like, f'{self.callee}("{value}")', f'"id-{value}"')

    def test(self, suffix: str, body: str) -> str:
        return new_test(self.like.test, f"{self.words} {suffix}", body)

    def tested(self, *tests: str) -> list[Edit]:
        beside = self.like.test
        return [self.imports, beside.file.below(beside.whole, "\n\n".join(tests))]


def new_unit(project: Project, chance: Random, private: bool = False) -> Unit:
    like = pick(chance, project.equalities)
    source = pick(chance, [file for file in project.sources if can_call(like.test, file)])
    words, user = chance.choice(NAMES), like.test.file
    name = "_" * (private and project.language == "py") + identifier(project.language, words)
    line = {
        "py": f"from {python_module(project, source)} import {name}",
        "ts": f"import {{ {name} }} from '{module_path(user, source)}'",
        "js": f"const {{ {name} }} = require('{module_path(user, source)}')",
    }.get(project.language, "")
    need(source.location.stem != "__main__")
    owner = {"rs": "super::", "java": f"{source.location.stem}."}.get(project.language, "")
    return Unit(source, like, words, name, owner + name, user.add_import(line))
