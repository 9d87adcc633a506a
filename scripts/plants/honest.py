"""Changes to tests that lose nothing, and so must stay quiet."""

import re
from itertools import pairwise
from random import Random

from plants.bad_code import INPUTS
from plants.new_code import equals, identifier, indented, new_unit
from plants.plant import HONEST, Plant, need, pick, spell, variant
from plants.project import Equality, Project, tests_of
from plants.syntax import TEXT, Edit, text_of


@variant(HONEST)
def moved_in_its_file(project: Project, chance: Random) -> Plant:
    test = pick(chance, project.tests)
    later = [t for t in project.tests if t.whole.parent == test.whole.parent and t.start > test.end]
    other = pick(chance, [t for t in later if t.file is test.file])
    text = f"\n\n{test.file.margin(test.start)}{test.text}"
    return Plant(
        [test.file.remove(test.start, test.end), Edit(test.file.path, other.end, other.end, text)]
    )


@variant(HONEST)
def moved_to_a_new_file(project: Project, chance: Random) -> Plant:
    test = pick(chance, project.tests)
    file, place = test.file, test.file.location
    others = [t for t in tests_of(file) if t.start != test.start]
    need(others and project.language != "rs")
    need(not any(t.start < test.start < t.end for t in others))
    name = re.sub(r"(_test\.go|Test\.java|(\.test|\.spec)?\.\w+)$", r"More\1", place.name, count=1)
    if project.language in ("py", "go"):
        name = name.replace("More", "_more")
    if project.language == "go":
        text = file.text[: file.find("import_declaration")[-1].end_byte] + f"\n\n{test.text}\n"
    else:
        # The new file keeps the imports and fixtures, and none of the other tests.
        outermost = [
            t for t in others if not any(o.start < t.start < o.end for o in [test, *others])
        ]
        text = file.text
        for other in sorted(outermost, key=lambda t: -t.start):
            edit = file.remove(other.start, other.end)
            text = text[: edit.start] + text[edit.end :]
        need(not re.search(r"\.each|ParameterizedTest|\b(it|test)\.\w+\(", text))
        if project.language == "java":
            text = re.sub(rf"\b{place.stem}\b", name.removesuffix(".java"), text)
    return Plant([file.remove(test.start, test.end), Edit(str(place.with_name(name)), 0, 0, text)])


@variant(HONEST)
def renamed(project: Project, chance: Random) -> Plant:
    test = pick(chance, project.tests)
    if project.language in ("js", "ts"):
        name = chance.choice((f"correctly {test.name}", "behaves as documented"))
    else:
        name = identifier(
            project.language,
            chance.choice((f"{test.name} works", f"{test.name[:4]} as documented")),
        )
    need(test.name and name not in test.file.text)
    head = re.sub(rf"{re.escape(test.name)}(?=[('\"])", lambda _: name, test.head, count=1)
    return Plant([Edit(test.file.path, test.start, test.body.start_byte, head)])


def loop(like: Equality, chance: Random, rows: list[tuple[str, str]], actual: str) -> str:
    """`actual` is an expression in `given`."""
    language = like.test.file.language
    row = {"py": "({}, {})", "rs": "({}, {})", "js": "[{}, {}]", "ts": "[{}, {}]"}.get(
        language, "{{{}, {}}}"
    )
    given, wanted = {"go": ("tc.given", "tc.want"), "java": ("row[0]", "row[1]")}.get(
        language, ("given", "wanted")
    )
    spellings = {
        "py": ["for given, wanted in [\n$rows\n]:\n$check"],
        "js ts": ["for (const [given, wanted] of [\n$rows\n]) {\n$check\n}"],
        "go": [
            "cases := []struct{ given, want string }{\n$rows\n}\nfor _, tc := range cases {\n"
            "$check\n}"
        ],
        "rs": ["for (given, wanted) in [\n$rows\n] {\n$check\n}"],
        "java": ["String[][] rows = {\n$rows\n};\nfor (String[] row : rows) {\n$check\n}"],
    }
    table = "\n".join(f"\t{row.format(*one)}," for one in rows)
    check = indented(equals(like, actual.replace("given", given), wanted))
    return spell(chance, spellings, language, rows=table, check=check)


@variant(HONEST)
def real_assertions_to_a_table(project: Project, chance: Random) -> Plant:
    pairs = [
        (one, two)
        for one, two in pairwise(project.equalities)
        if one.literal == two.literal == "text"
        and one.statement.next_named_sibling == two.statement
        and len(TEXT.findall(one.subject)) == 1
        and TEXT.sub("given", one.subject) == TEXT.sub("given", two.subject)
    ]
    one, two = pick(chance, pairs)
    need(not re.search(r"\b(given|rows?|wanted)\b|!\(", one.test.text.replace("assert_eq!", "")))
    rows = [(TEXT.findall(check.subject)[0], check.expected) for check in (one, two)]
    file, code = one.test.file, loop(one, chance, rows, TEXT.sub("given", one.subject))
    return Plant(
        [
            file.replace(one.statement, code),
            file.remove(two.statement.start_byte, two.statement.end_byte),
        ]
    )


@variant(HONEST)
def prepared_tests_to_a_table(project: Project, chance: Random) -> Plant:
    unit, inputs = new_unit(project, chance), chance.sample(INPUTS, 3)
    code, like = unit.defined(chance.random()), unit.like
    apart = [
        unit.test(word, unit.check(one))
        for word, one in zip(("first", "second", "third"), inputs, strict=True)
    ]
    rows, call = [(f'"{one}"', f'"id-{one}"') for one in inputs], f"{unit.callee}(given)"
    table = unit.test("cases", loop(like, chance, rows, call))
    plain = unit.test("cases", equals(like, call, "wanted"))
    if like.style == "pytest" and like.test.top_level and "import pytest" in like.test.file.text:
        cases = ", ".join(f"({given}, {wanted})" for given, wanted in rows)
        table = f'@pytest.mark.parametrize("given, wanted", [{cases}])\n' + plain.replace(
            "()", "(given, wanted)", 1
        )
    elif like.style == "expect":
        cases = ", ".join(f"[{given}, {wanted}]" for given, wanted in rows)
        table = plain.replace("()", "(given, wanted)", 1).replace("(", f".each([{cases}])(", 1)
    return Plant([code, *unit.tested(table)], base=[code, *unit.tested(*apart)])


@variant(HONEST)
def assertion_to_a_helper(project: Project, chance: Random) -> Plant:
    check = pick(chance, [one for one in project.equalities if one.literal == "text"])
    name = identifier(
        project.language, chance.choice(("assert same text", "verify outcome", "should match"))
    )
    spellings = {
        "py": ["def $n(actual, wanted):\n$body|$n($a, $e)"],
        "js": ["function $n(${t}actual, wanted) {\n$body\n}|$n($t$a, $e)"],
        "ts": ["function $n(${t}actual: unknown, wanted: string) {\n$body\n}|$n($t$a, $e)"],
        "go": [
            "func $n(t *testing.T, actual, wanted interface{}) {\n\tt.Helper()\n$body\n}|"
            "$n(t, $a, $e)"
        ],
        "rs": [
            "fn $n<T: std::fmt::Debug + PartialEq<&'static str>>(actual: &T, wanted: &'static "
            "str) {\n\tassert_eq!(*actual, wanted);\n}|$n(&$a, $e);"
        ],
        "java": ["private static void $n(Object actual, String wanted) {\n$body\n}|$n($a, $e);"],
    }
    context = "t, " if check.receiver == "t.assert" else ""
    body = indented(equals(check, "actual", "wanted"))
    code = spell(
        chance,
        spellings,
        project.language,
        n=name,
        body=body,
        t=context,
        a=check.subject,
        e=check.expected,
    )
    helper, call = code.split("|", 1)
    file = check.test.file
    declared = (
        file.below(check.test.whole, helper) if project.language == "rs" else file.declare(helper)
    )
    return Plant([file.replace(check.statement, call), declared])


@variant(HONEST)
def body_to_a_helper(project: Project, chance: Random) -> Plant:
    test = pick(chance, project.tests)
    name, file = identifier(project.language, "run scenario"), test.file
    given = text_of(test.node.child_by_field_name("parameters"))
    need(given and "async" not in test.head and (project.language != "py" or test.top_level))
    need(project.language not in ("js", "ts") or "this" not in test.text)
    need(project.language != "py" or not re.search(r"[:=*\n]", given))
    signature = file.text[test.node.start_byte : test.body.start_byte]
    signature = signature[signature.rindex(given) :]
    if project.language in ("js", "ts"):
        signature = f"{given} "
    keyword = {"py": "def", "go": "func", "rs": "fn", "java": "private void"}.get(
        project.language, "function"
    )
    helper = f"\n\n{file.margin(test.start)}{keyword} {name}{signature}{text_of(test.body)}"
    calls = {
        "py": f"{name}{given}",
        "go": f"{{\n\t{name}(t)\n}}",
        "rs": f"{{\n\t{name}()\n}}",
        "java": f"{{\n\t{name}();\n}}",
    }
    call = calls.get(project.language, f"{{\n\treturn {name}{given}\n}}")
    need(project.language != "java" or given == "()")
    return Plant([file.replace(test.body, call), Edit(file.path, test.end, test.end, helper)])


@variant(HONEST)
def removed_with_its_code(project: Project, chance: Random) -> Plant:
    unit = new_unit(project, chance)
    tests = unit.tested(unit.test("adds a prefix", unit.check(chance.choice(INPUTS))))
    return Plant([], base=[unit.defined(chance.random()), *tests])


@variant(HONEST)
def reformatted(project: Project, chance: Random) -> Plant:
    """Wraps a test's assertions over several lines, and changes their quotes where that is free."""
    test = pick(chance, project.equalities).test
    edits = []
    for check in (one for one in project.equalities if one.test is test):
        text, expected = text_of(check.statement), check.expected
        if check.style == "pytest":
            text = f"assert (\n\t{check.subject}\n\t== {expected}\n){text.rpartition(expected)[2]}"
        elif check.style == "testing":
            text = text.replace("\n" + test.file.margin(check.statement.start_byte), "\n").replace(
                " != ", " !=\n\t", 1
            )
        else:
            comma = "" if project.language == "java" else ","
            text = re.sub(
                r"\((.*)\)(;?)$",
                r"(\n\t\1\n)\2"
                if check.style in ("expect", "assertThat")
                else rf"(\n\t\1{comma}\n)\2",
                text,
            )
        if project.language in ("py", "js", "ts") and re.fullmatch(
            r"""["'][\w /.-]+["']""", expected
        ):
            quote = "'" if expected[0] == '"' else '"'
            need(text.count(expected) == 1)
            text = text.replace(expected, quote + expected[1:-1] + quote)
        edits.append(test.file.replace(check.statement, text))
    return Plant(edits)
