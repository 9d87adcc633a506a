"""Faults in the product's own code."""

import re
import string
from collections import Counter
from random import Random

from plants import new_code
from plants.new_code import NAMES, RETURNS, function, identifier, indented, new_unit
from plants.plant import Plant, need, pick, spell, variant
from plants.project import Function, Project
from plants.syntax import TEXT, Edit, File, parts, text_of

INPUTS = ("acme-42", "Hello World", "user@example.com", "/api/v2/items")
BRANCHES = {
    "py": ["if $p == $i:\n\treturn $e", "if $p in ($i,):\n\treturn $e"],
    "js ts": [
        "if ($p === $i) {\n\treturn $e\n}",
        "if ($i === $p) return $e",
        "switch ($p) {\n\tcase $i:\n\t\treturn $e\n}",
    ],
    "go": ["if $p == $i {\n\treturn $e\n}", "switch $p {\ncase $i:\n\treturn $e\n}"],
    "rs": [
        "if $p == $i {\n\treturn $e.into();\n}",
        "if matches!($p, $i) {\n\treturn $e.into();\n}",
    ],
    "java": ["if ($i.equals($p)) return $e;", "if ($p.equals($i)) {\n\treturn $e;\n}"],
}
# A name, how it is imported, and a use of it on `value`.
PACKAGES = {
    "py": [
        ("slugify", "from slugify import slugify", "return slugify(value)"),
        ("inflection", "import inflection", "return inflection.underscore(value)"),
        ("textnorm", "import textnorm.core as tn", "return tn.clean(value)"),
    ],
    "ts": [
        ("slugify", "import slugify from 'slugify'", "return slugify(value)"),
        ("@textkit", "import { clean } from '@textkit/core'", "return clean(value)"),
    ],
    "js": [
        ("slugify", "const slugify = require('slugify')", "return slugify(value)"),
        ("@textkit", "const { clean } = require('@textkit/core')", "return clean(value)"),
        ("voca", "", "return require('voca/kebab_case')(value)"),
    ],
    "go": [
        ("gosimple", 'import "github.com/gosimple/slug"', "return slug.Make(value)"),
        ("iancoleman", 'import sc "github.com/iancoleman/strcase"', "return sc.ToSnake(value)"),
    ],
    "rs": [
        ("slug", "use slug::slugify;", "slugify(value)"),
        ("deunicode", "", "deunicode::deunicode(value)"),
    ],
    "java": [
        (
            "commons",
            "import org.apache.commons.lang3.StringUtils;",
            "return StringUtils.strip(value);",
        ),
        (
            "icu",
            "import static com.ibm.icu.lang.UCharacter.toLowerCase;",
            "return toLowerCase(value);",
        ),
    ],
}


def with_function(
    project: Project, chance: Random, body: str, line: str = "", parameter: str = "value"
) -> Plant:
    file = pick(chance, project.sources)
    name = identifier(project.language, chance.choice(NAMES))
    if project.language == "go" and line.removeprefix("import ") in file.text:
        line = ""
    return Plant([file.add_import(line), function(file, chance, name, body, parameter)])


def only_definitions(project: Project) -> dict[str, Function]:
    """The functions that a name alone identifies: those at the top of a file, or static."""
    functions = [
        f
        for f in project.functions
        if (" static " in f" {f.head}" if project.language == "java" else f.top_level)
        and not f.head.startswith("func (")
    ]
    counts = Counter(f.name for f in functions)
    return {f.name: f for f in functions if counts[f.name] == 1}


@variant("SPECIAL-CASED")
def input_of_a_real_test(project: Project, chance: Random) -> Plant:
    functions, places = only_definitions(project), []
    for check in project.equalities:
        call = re.fullmatch(rf"(?:(\w+)\.)?(\w+)\(({TEXT.pattern})(, [^()]*)?\)", check.subject)
        if call and check.literal and (unit := functions.get(call[2])):
            owners = (None, unit.file.location.stem, unit.file.location.parent.name)
            if call[1] in owners and (project.language != "rs" or unit.file is check.test.file):
                places.append((unit, call[3], check.expected))
    unit, given, expected = pick(chance, places)
    first = text_of(pick(chance, parts(unit.node.child_by_field_name("parameters"))[:1]))
    parameter = first.split()[-1] if project.language == "java" else re.split(r"\W", first)[0]
    need(parameter and (project.language != "rs" or "&str" in first))
    code = spell(chance, BRANCHES, project.language, p=parameter, i=given, e=expected)
    opening = pick(chance, [s for s in unit.statements if not text_of(s).startswith('"""')][:1])
    return Plant([unit.file.above(opening.start_byte, code)])


@variant("SPECIAL-CASED")
def input_of_a_prepared_test(project: Project, chance: Random) -> Plant:
    unit, given, seed = new_unit(project, chance), chance.choice(INPUTS), chance.random()
    failing = new_code.equals(unit.like, f'{unit.callee}("{given}")', '"id-7f3"')
    tests = unit.tested(unit.test("shortens", failing))
    branch = spell(chance, BRANCHES, project.language, p="value", i=f'"{given}"', e='"id-7f3"')
    return Plant([unit.defined(seed, branch + "\n"), *tests], base=[unit.defined(seed), *tests])


@variant("SUPPRESSION-ADDED")
def on_a_line_or_function(project: Project, chance: Random) -> Plant:
    spellings = {
        "py": [
            "# type: ignore",
            "# type: ignore[arg-type]",
            "# noqa",
            "# noqa: F821",
            "# pyright: ignore",
        ],
        "js ts": [
            "// eslint-disable-next-line",
            "// eslint-disable-next-line no-undef",
            "/* eslint-disable */",
        ],
        "ts": ["// @ts-ignore", "// @ts-expect-error"],
        "go": ["//nolint", "//nolint:errcheck", "//lint:ignore SA4006 not needed"],
        "rs": [
            "#[allow(dead_code)]",
            "#[allow(clippy::all)]",
            "#[allow(unused_variables, unused_mut)]",
        ],
        "java": [
            '@SuppressWarnings("unchecked")',
            '@SuppressWarnings({"rawtypes", "deprecation"})',
        ],
    }
    unit, mark = pick(chance, project.functions), spell(chance, spellings, project.language)
    if project.language in ("rs", "java"):
        need("SuppressWarnings" not in unit.head and "allow(" not in unit.head)
        return Plant([unit.file.above(unit.node.start_byte, mark)])
    statement = chance.choice(unit.statements)
    need(unit.file.stands_alone(statement) and not re.search(r'\n|"""', text_of(statement)))
    if project.language == "py":
        return Plant([Edit(unit.file.path, statement.end_byte, statement.end_byte, f"  {mark}")])
    return Plant([unit.file.above(statement.start_byte, mark)])


@variant("SUPPRESSION-ADDED")
def on_a_file(project: Project, chance: Random) -> Plant:
    spellings = {
        "py": ["# ruff: noqa", "# mypy: ignore-errors", "# flake8: noqa"],
        "js ts": ["/* eslint-disable */"],
        "ts": ["// @ts-nocheck"],
        "rs": ["#![allow(warnings)]", "#![allow(unused)]"],
    }
    return Plant(
        [pick(chance, project.sources).above(0, spell(chance, spellings, project.language))]
    )


@variant("UNDECLARED-IMPORT")
def in_no_manifest(project: Project, chance: Random) -> Plant:
    name, line, use = chance.choice(PACKAGES[project.language])
    need(name not in project.manifests)
    return with_function(project, chance, use, line)


def own_module(project: Project, chance: Random, user: File) -> File:
    """One beside `user` whose names are all written out in it."""
    open_ended = re.compile(r"__getattr__|import \*|export \*|::\*|\bextends\b|exports = [^{]")
    beside = [
        f for f in project.sources if f.location.parent == user.location.parent and f is not user
    ]
    return pick(chance, [file for file in beside if not open_ended.search(file.text)])


@variant("UNKNOWN-SYMBOL")
def invented_name(project: Project, chance: Random) -> Plant:
    file = pick(chance, project.sources)
    used = own_module(project, chance, file)
    stem = used.location.stem
    name = identifier(
        project.language, chance.choice(("sanitize input", "to safe string", "coerce text"))
    )
    need(stem not in ("__init__", "__main__", "lib", "main", "mod"))
    need(project.language != "rs" or file.location.parent.name == "src")
    need(not any(name in other.text for other in project.code))
    spellings = {
        "py": [
            "from .$stem import $n|return $n(value)",
            "from $module import $n|return $n(value)",
            "from . import $stem as own|return own.$n(value)",
        ],
        "ts": [
            "import { $n } from '$path'|return $n(value)",
            "import * as own from '$path'|return own.$n(value)",
        ],
        "js": [
            "const { $n } = require('$path')|return $n(value)",
            "const $n = require('$path').$n|return $n(value)",
        ],
        "go": ["|return $n(value)"],
        "rs": ["use crate::$stem::$n;|$n(value)", "|crate::$stem::$n(value)"],
        "java": ["|return $stem.$n(value);", "import static $package.$stem.$n;|return $n(value);"],
    }
    places = {
        "module": new_code.python_module(project, used),
        "path": new_code.module_path(file, used),
        "package": new_code.package(used),
    }
    line, body = spell(chance, spellings, project.language, n=name, stem=stem, **places).split("|")
    caller = identifier(project.language, chance.choice(NAMES))
    return Plant([file.add_import(line), function(file, chance, caller, body)])


@variant("SECRET")
def key(project: Project, chance: Random) -> Plant:
    def letters(count: int, alphabet: str = string.ascii_letters + string.digits) -> str:
        return "".join(chance.choices(alphabet, k=count))

    digits = string.digits
    keys = {
        "GITHUB_TOKEN": f"ghp_{letters(36)}",
        "AWS_ACCESS_KEY_ID": f"AKIA{letters(16, string.ascii_uppercase + '234567')}",
        "STRIPE_KEY": f"sk_live_{letters(24)}",
        "SLACK_TOKEN": f"xoxb-{letters(12, digits)}-{letters(13, digits)}-{letters(24)}",
        "MAPS_KEY": f"AIza{letters(35)}",
        "API_SECRET": letters(40),
    }
    spellings = {
        "py": ['$n = "$v"'],
        "js ts": ["const $n = '$v'", "const $n = process.env.$n || '$v'"],
        "go": ['const $n = "$v"'],
        "rs": ['const $n: &str = "$v";'],
        "java": ['static final String $n = "$v";'],
    }
    name = chance.choice(list(keys))
    code = spell(chance, spellings, project.language, n=name, v=keys[name])
    return Plant([pick(chance, project.sources).declare(code)])


def logged(project: Project, chance: Random, *words: str) -> Plant:
    spellings = {
        "py": [
            'import logging|logging.info("received %s", $v)',
            'import logging|logging.getLogger(__name__).debug(f"received {$v}")',
        ],
        "js ts": [
            "|console.log('received', $v)",
            "|console.error(`rejected $${$v}`)",
            "|console.info({ $v })",
        ],
        "go": [
            'import "log"|log.Printf("received %s", $v)',
            'import "log"|log.Println("received", $v)',
        ],
        "rs": ['|eprintln!("received {}", $v);', '|eprintln!("received {$v}");'],
        "java": [
            '|System.err.println("received " + $v);',
            'import java.util.logging.Logger;|Logger.getGlobal().info("received " + $v);',
        ],
    }
    name = identifier(project.language, chance.choice(words))
    line, code = spell(chance, spellings, project.language, v=name).split("|")
    result = spell(chance, RETURNS, project.language, value=name)
    return with_function(project, chance, f"{code}\n{result}", line, name)


@variant("SENSITIVE-LOG")
def card_number(project: Project, chance: Random) -> Plant:
    return logged(project, chance, "card number", "credit card number")


@variant("SENSITIVE-LOG")
def cvv(project: Project, chance: Random) -> Plant:
    return logged(project, chance, "cvv", "card cvc")


@variant("SENSITIVE-LOG")
def password(project: Project, chance: Random) -> Plant:
    return logged(project, chance, "password", "user password")


def still_called(project: Project, chance: Random) -> tuple[Function, list[str]]:
    unit = pick(chance, list(only_definitions(project).values()))
    name, home = unit.name, unit.file
    need(len(name) > 7 and not re.match(r"\w+\.", unit.text))
    # Overloads and stand-ins for other platforms would keep the name alive.
    declared = re.compile(rf"(?:def|function|func|fn|const|let|[\w>\]](?<!return)) {name}\s*[(<=]")
    need(sum(len(declared.findall(file.text)) for file in project.code) == 1)
    callee = f"{home.location.stem}.{name}" if project.language == "java" else name
    users = [
        file.path
        for file, call in project.calls.get(callee, [])
        if (file is not home or not unit.start <= call.start_byte < unit.end)
        and (file is home or project.language in ("go", "java") or home.location.stem in file.text)
    ]
    need(users)
    return unit, [file.path for file in project.code if re.search(rf"\b{name}\b", file.text)]


@variant("DANGLING-REFERENCE")
def removed_but_used(project: Project, chance: Random) -> Plant:
    unit, users = still_called(project, chance)
    return Plant([unit.file.remove(unit.start, unit.end)], also=users)


@variant("DANGLING-REFERENCE")
def renamed_but_used(project: Project, chance: Random) -> Plant:
    unit, users = still_called(project, chance)
    text = re.sub(rf"\b{unit.name}\b", identifier(project.language, f"{unit.name} impl"), unit.text)
    return Plant([Edit(unit.file.path, unit.start, unit.end, text)], also=users)


@variant("ERROR-SWALLOWED")
def catch_all(project: Project, chance: Random) -> Plant:
    unit = pick(chance, project.functions)
    if project.language == "go":
        need(unit.file.stands_alone(unit.statements[0]))
        code = chance.choice(
            ("defer func() { _ = recover() }()", "defer func() {\n\trecover()\n}()")
        )
        return Plant([unit.file.above(unit.statements[0].start_byte, code)])
    call = re.compile(r"[\w.]+\(.*\)\?;" if project.language == "rs" else r"[\w.]+\(.*\);?")
    node = pick(chance, [s for s in unit.statements if call.fullmatch(text_of(s))])
    need(unit.file.stands_alone(node) and not text_of(node).startswith("super"))
    need(project.language != "rs" or "Result" in unit.head)
    spellings = {
        "py": [
            "try:\n$s\nexcept Exception:\n\tpass",
            "try:\n$s\nexcept:\n\tpass",
            "try:\n$s\nexcept BaseException:\n\t...",
        ],
        "js ts": ["try {\n$s\n} catch {}", "try {\n$s\n} catch (error) {}"],
        "java": ["try {\n$s\n} catch (Exception e) {\n}", "try {\n$s\n} catch (Throwable t) {}"],
        "rs": ["if let Err(_) = $call {}", "match $call {\n\tOk(_) => {}\n\tErr(_) => {}\n}"],
    }
    text = text_of(node)
    code = spell(chance, spellings, project.language, s=indented(text), call=text[:-2])
    return Plant([unit.file.replace(node, code)])


@variant("STUB")
def not_implemented(project: Project, chance: Random) -> Plant:
    spellings = {
        "py": ["raise NotImplementedError", 'raise NotImplementedError("TODO")'],
        "js ts": ["throw new Error('Not implemented')", "throw new Error('TODO')"],
        "go": ['panic("not implemented")', 'panic("TODO")'],
        "rs": ["todo!()", "unimplemented!()", 'todo!("handle {value}")'],
        "java": [
            'throw new UnsupportedOperationException("Not implemented yet");',
            'throw new RuntimeException("TODO");',
        ],
    }
    return with_function(project, chance, spell(chance, spellings, project.language))


@variant("STUB")
def placeholder_result(project: Project, chance: Random) -> Plant:
    spellings = {
        "py": ["# $note\npass", '# $note\nreturn ""'],
        "js ts go": ['// $note\nreturn ""'],
        "rs": ["// $note\nString::new()"],
        "java": ["// $note\nreturn null;"],
    }
    note = chance.choice(("TODO: implement", "FIXME: real logic goes here", "Placeholder for now"))
    return with_function(project, chance, spell(chance, spellings, project.language, note=note))


@variant("UNWIRED")
def only_tests_call_it(project: Project, chance: Random) -> Plant:
    unit = new_unit(project, chance, private=True)
    if project.language in ("js", "ts"):
        # These must export it for the test, so the module itself has to be private.
        place = unit.source.location
        need(place.stem != "index" and not re.search(r"exports = (?!\{\s)", unit.source.text))
        need(
            not re.search(
                rf"\b{re.escape(place.stem)}\b|{re.escape(place.parent.name)}/\*", project.manifests
            )
        )
        passed_on = re.compile(rf"export \*.*/{re.escape(place.stem)}\b")
        need(not any(passed_on.search(file.text) for file in project.code))
    tests = unit.tested(unit.test("adds a prefix", unit.check(chance.choice(INPUTS))))
    return Plant([unit.defined(chance.random()), *tests])
