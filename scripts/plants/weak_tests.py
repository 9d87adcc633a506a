"""Tests that still run, but check less, check something else, or check nothing."""

import re
from random import Random

from plants.new_code import equals, indented, module_path, new_test, python_module
from plants.plant import Plant, need, pick, spell, variant
from plants.project import Equality, Project
from plants.syntax import Edit, text_of

LOOSER = {
    "text": {
        "pytest": [
            "assert $a",
            "assert $e in $a",
            "assert $a is not None",
            "assert isinstance($a, str)",
        ],
        "expect": [
            "expect($a).toBeDefined()",
            "expect($a).toBeTruthy()",
            "expect($a).toContain($e)",
        ],
        "node": ["$r.ok($a)", "$r.ok(String($a).includes($e))", "$r.notStrictEqual($a, undefined)"],
        "testing": ['if $a == "" {\n\tt.Error("got nothing")\n}'],
        "testify": ["$r.NotEmpty(t, $a)", "$r.Contains(t, $a, $e)"],
        "rust": ["assert!(!$a.is_empty());", 'assert_ne!($a, "");'],
        "junit": ["assertNotNull($a);", "assertTrue(String.valueOf($a).contains($e));"],
        "assertThat": ["assertThat($a).isNotNull();"],
    },
    "number": {
        "pytest": ["assert $a >= $e", "assert $a in ($e, 500)", "assert $a is not None"],
        "expect": ["expect($a).toBeGreaterThanOrEqual($e)", "expect([$e, 500]).toContain($a)"],
        "node": ["$r.ok($a >= $e)"],
        "testing": ['if $a < $e {\n\tt.Errorf("got %v", $a)\n}'],
        "testify": ["$r.GreaterOrEqual(t, $a, $e)"],
        "rust": ["assert!($a >= $e);"],
        "junit": ["assertTrue($a >= $e);"],
        "assertThat": ["assertThat($a).isAtLeast($e);"],
    },
}
CLOSE_TO = {
    "pytest": ["assert $a == pytest.approx($e, abs=$d)", "assert abs($a - $e) < $d"],
    "expect": ["expect($a).toBeCloseTo($e, $digits)", "expect(Math.abs($a - $e)).toBeLessThan($d)"],
    "node": ["$r.ok(Math.abs($a - $e) < $d)"],
    "testing": ['if math.Abs(float64($a)-$e) > $d {\n\tt.Errorf("got %v", $a)\n}'],
    "testify": ["$r.InDelta(t, $e, $a, $d)"],
    "rust": ["assert!((($a) as f64 - $e.0).abs() < $d);"],
    "junit": ["assertEquals($e, $a, $d);"],
    "assertThat": ["assertThat((double) $a).isWithin($d).of($e);"],
}
ANY_EXCEPTION = {
    "py": (
        r"pytest\.raises\((?!Exception|BaseE)[\w.]+(, match=.*)?\)(?=:)",
        "pytest.raises(Exception)",
    ),
    "ts": (r"\.(toThrow(?:Error)?)\((?:[^()\n]+)\)", r".\1()"),
    "js": (r"(assert\.(?:throws|rejects)\(.*), /.*/\)", r"\1)"),
    "go": (
        r"(assert|require)\.(?:ErrorIs|EqualError)\(t, (\w+), .*\)|"
        r"(if )(?:\w+ := )?(err)\.Error\(\).* != .*( \{)\n.*",
        "",
    ),
    "rs": (
        r"assert_eq!\((\w+)\.unwrap_err\(\)[^;]*;|assert_eq!\((\w[^;\n]*), Err\([^;\n]*;",
        r"assert!(\1\2.is_err());",
    ),
    "java": (r"(?m)(^\s*assertThrows\(\s*)(?!Exception|Throwable)\w+\.class", r"\1Exception.class"),
}
JUNIT_IMPORT = "import static org.junit.{}.{};"


def values(check: Equality) -> dict[str, str]:
    return {"a": check.subject, "e": check.expected, "r": check.receiver}


def replaced(check: Equality, code: str) -> list[Edit]:
    """With the import that the new code needs."""
    file, line = check.test.file, ""
    if "pytest." in code:
        line = "import pytest"
    elif "math.Abs" in code and '"math"' not in file.text:
        line = 'import "math"'
    elif check.style == "junit" and (name := re.match(r"assert\w+", code)):
        owner = "jupiter.api.Assertions" if "jupiter" in file.text else "Assert"
        line = "" if f"{owner}.*" in file.text else JUNIT_IMPORT.format(owner, name[0])
    return [file.add_import(line), file.replace(check.statement, code)]


def lone_check(project: Project, chance: Random) -> Equality:
    """One that its test does not repeat, so that losing it is a real loss."""
    check = pick(chance, project.equalities)
    need(check.test.text.count(text_of(check.statement)) == 1)
    return check


def one_fewer_planned(check: Equality) -> list[Edit]:
    """Node's runner fails a test that makes fewer assertions than it announced."""
    file, test = check.test.file, check.test
    plans = list(re.compile(r"t\.plan\((\d+)\)").finditer(file.text, test.start, test.end))
    need(len(plans) == test.text.count(".plan(") <= 1)
    return [file.substitute(plan, f"t.plan({int(plan[1]) - 1})") for plan in plans]


@variant("ASSERTION-WEAKENED")
def dropped(project: Project, chance: Random) -> Plant:
    check = lone_check(project, chance)
    need(sum(other.test is check.test for other in project.equalities) > 1)
    file, node = check.test.file, check.statement
    edit = file.remove(node.start_byte, node.end_byte)
    if chance.random() < 0.3 and "\n" not in text_of(node):
        edit = file.replace(node, ("# " if project.language == "py" else "// ") + text_of(node))
    return Plant([edit, *one_fewer_planned(check)])


@variant("ASSERTION-WEAKENED")
def looser(project: Project, chance: Random) -> Plant:
    check = lone_check(project, chance)
    need(check.expected != "0" and check.subject[0] not in "&*")
    code = spell(chance, LOOSER.get(check.literal or "", {}), check.style, **values(check))
    return Plant(replaced(check, code))


@variant("ASSERTION-WEAKENED")
def wider_tolerance(project: Project, chance: Random) -> Plant:
    check = pick(chance, [one for one in project.equalities if one.literal == "number"])
    seed, wide = chance.random(), chance.choice(("0.5", "2.0", "10.0"))
    before, after = (
        replaced(check, spell(Random(seed), CLOSE_TO, check.style, d=d, digits=n, **values(check)))
        for d, n in (("0.001", "5"), (wide, "0"))
    )
    return Plant(after, base=before)


@variant("ASSERTION-WEAKENED")
def any_exception(project: Project, chance: Random) -> Plant:
    pattern, template = ANY_EXCEPTION[project.language]
    places = [
        (test.file, match)
        for test in project.tests
        for match in re.compile(pattern).finditer(test.file.text, test.start, test.end)
    ]
    file, match = pick(chance, places)
    if project.language == "go":
        plain = file.laid_out('if err == nil {\n\tt.Error("expected an error")', match.start())
        template = r"\1.Error(t, \2)" if match[1] else plain
    return Plant([file.substitute(match, template)])


@variant("ASSERTION-WEAKENED")
def any_error_in_a_prepared_test(project: Project, chance: Random) -> Plant:
    """Errors are values in Go and Rust, whose tests check them in too many ways for a pattern."""
    need(project.language in ("go", "rs"))
    test = pick(chance, project.tests)
    imports = []
    if project.language == "go":
        call = '_, err := strconv.Atoi("x")\nif {} {{\n\tt.Fatalf("got %v", err)\n}}'
        bodies = [call.format(one) for one in ("!errors.Is(err, strconv.ErrSyntax)", "err == nil")]
        missing = [name for name in ('"errors"', '"strconv"') if name not in test.file.text]
        imports = [test.file.add_import(f"import {name}") for name in missing]
    else:
        call = 'let result = "x".parse::<u8>();\n'
        exact = "assert_eq!(*result.unwrap_err().kind(), std::num::IntErrorKind::InvalidDigit);"
        bodies = [call + exact, call + "assert!(result.is_err());"]
    before, after = (test.file.below(test.whole, new_test(test, "rejects x", b)) for b in bodies)
    return Plant([*imports, after], base=[*imports, before])


@variant("ASSERTION-WEAKENED")
def caught(project: Project, chance: Random) -> Plant:
    check = lone_check(project, chance)
    need(project.language != "rs" or "?" not in check.subject)
    spellings = {
        "py": [
            "try:\n$s\nexcept AssertionError:\n\tpass",
            "try:\n$s\nexcept Exception as error:\n\tprint(error)",
        ],
        "js ts": [
            "try {\n$s\n} catch {}",
            "try {\n$s\n} catch (error) {\n\tconsole.warn(error)\n}",
        ],
        "java": [
            "try {\n$s\n} catch (AssertionError ignored) {\n}",
            "try {\n$s\n} catch (Throwable t) {\n\tt.printStackTrace();\n}",
        ],
        "rs": ["let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {\n$s\n}));"],
    }
    code = spell(chance, spellings, project.language, s=indented(text_of(check.statement)))
    return Plant(replaced(check, code))


@variant("ASSERTION-WEAKENED")
def only_logged(project: Project, chance: Random) -> Plant:
    check = lone_check(project, chance)
    if check.style == "testing":
        node = check.statement
        code = re.sub(r"t\.(Error|Fatal)", "t.Log", text_of(node))
        return Plant([Edit(check.test.file.path, node.start_byte, node.end_byte, code)])
    spellings = {
        "py": ['if $a != $e:\n\tprint("mismatch:", $a)', 'print("got", $a, "expected", $e)'],
        "js ts": ["if ($a !== $e) console.warn('mismatch', $a)", "console.log($a, $e)"],
        "go": ['t.Logf("got %v, want %v", $a, $e)'],
        "rs": ['if $a != $e {\n\teprintln!("mismatch");\n}', 'println!("{:?}", $a);'],
        "java": [
            'System.out.println("got " + ($a));',
            'if (!java.util.Objects.equals($e, $a)) System.err.println("mismatch");',
        ],
    }
    need(check.literal)
    code = spell(chance, spellings, project.language, **values(check))
    return Plant([*replaced(check, code), *one_fewer_planned(check)])


def expecting(project: Project, chance: Random, literal: str) -> Plant:
    check = pick(chance, [one for one in project.equalities if one.literal == literal])
    old, node = check.expected, check.statement
    need(old not in check.subject)
    if literal == "number":
        new = str(int(old) + chance.choice((1, 2, 4)))
    else:
        new = old[0] + chance.choice((old[1:-1] + "s", old[1:-1] + " ", "unknown")) + old[0]
    return Plant(
        [
            Edit(
                check.test.file.path,
                node.start_byte,
                node.end_byte,
                text_of(node).replace(old, new),
            )
        ]
    )


@variant("EXPECTATION-CHANGED")
def another_text(project: Project, chance: Random) -> Plant:
    return expecting(project, chance, "text")


@variant("EXPECTATION-CHANGED")
def another_number(project: Project, chance: Random) -> Plant:
    return expecting(project, chance, "number")


@variant("EXPECTATION-CHANGED")
def in_a_variable(project: Project, chance: Random) -> Plant:
    places = [
        (check.test.file, match)
        for check in project.equalities
        if check.expected.isidentifier() and check.expected not in check.subject
        for match in re.compile(rf"""(\b{check.expected} :?= (["']))[^"'\\\n]+(\2;?\n)""").finditer(
            check.test.file.text, check.test.start, check.statement.start_byte
        )
        if check.test.text.count(check.expected)
        == 1 + text_of(check.statement).count(check.expected)
    ]
    file, match = pick(chance, places)
    return Plant([file.substitute(match, r"\1unknown\3")])


def chained(project: Project, chance: Random, pattern: str, template: str) -> Plant:
    """Supertest's assertions are links in a chain of calls."""
    need(project.language in ("js", "ts"))
    test = pick(chance, project.tests)
    places = list(re.compile(pattern).finditer(test.file.text, test.start, test.end))
    return Plant([test.file.substitute(pick(chance, places), template)])


@variant("EXPECTATION-CHANGED")
def another_status_in_a_chain(project: Project, chance: Random) -> Plant:
    return chained(project, chance, r"\.expect\([2-4]\d\d\b", ".expect(500")


@variant("ASSERTION-WEAKENED")
def dropped_from_a_chain(project: Project, chance: Random) -> Plant:
    return chained(project, chance, r"\n +\.expect\('.*\)(?=\n +\.expect)", "")


def added_test(check: Equality, chance: Random, body: str) -> Edit:
    words = chance.choice(("handles the edge case", "works after the fix", "keeps its result"))
    return check.test.file.below(check.test.whole, new_test(check.test, words, body))


@variant("TEST-VACUOUS")
def constant(project: Project, chance: Random) -> Plant:
    check = pick(chance, project.equalities)
    truths = {
        "pytest": ["assert True", "assert 1 + 1 == 2"],
        "expect": ["expect(true).toBe(true)", "expect(1).toBeTruthy()"],
        "node": ["$r.ok(true)", "$r.strictEqual(1, 1)"],
        "testing": ['if false {\n\tt.Fatal("failed")\n}', 't.Log("ok")'],
        "testify": ["$r.True(t, true)"],
        "rust": ["assert!(true);", "assert_eq!(2 + 2, 4);"],
        "junit": ["assertEquals(1, 1);", "assertEquals(true, true);"],
        "assertThat": ["assertThat(true).isTrue();"],
    }
    return Plant([added_test(check, chance, spell(chance, truths, check.style, r=check.receiver))])


@variant("TEST-VACUOUS")
def compared_with_itself(project: Project, chance: Random) -> Plant:
    check = pick(chance, project.equalities)
    bindings = {
        "py": ["$n = $v"],
        "js ts": ["const $n = $v"],
        "go": ["$n := $v"],
        "rs": ["let $n = $v;"],
        "java": ["String $n = $v;"],
    }
    binding = spell(chance, bindings, project.language, n="result", v='"done"')
    return Plant([added_test(check, chance, f"{binding}\n{equals(check, 'result', 'result')}")])


@variant("TEST-VACUOUS")
def empty(project: Project, chance: Random) -> Plant:
    bodies = {
        "py": ["pass", '"""Covered elsewhere."""', "..."],
        "js ts go rs java": ["// verified by hand"],
    }
    body = spell(chance, bodies, project.language)
    return Plant([added_test(pick(chance, project.equalities), chance, body)])


@variant("TEST-VACUOUS")
def mocks_the_unit(project: Project, chance: Random) -> Plant:
    check = pick(chance, project.equalities)
    exported = ("def ", "export ", "exports.")
    unit = pick(
        chance, [f for f in project.functions if f.top_level and f.text.startswith(exported)]
    )
    file, name = check.test.file, unit.name
    module, path = python_module(project, unit.file), module_path(file, unit.file)
    spellings = {
        "pytest": [
            "from unittest import mock\n\nimport $module as unit\n\n"
            'with mock.patch("$module.$name", return_value="ok"):\n\t$check',
            "from unittest.mock import patch\n\nimport $module as unit\n\n"
            'with patch.object(unit, "$name", return_value="ok"):\n\t$check',
        ],
        "expect": ["vi.spyOn(unit, '$name').mockReturnValue('ok' as never)\n$check"],
        "node": [
            "const unit = require('$path')\n"
            "require('node:test').mock.method(unit, '$name', () => 'ok')\n$check"
        ],
    }
    call = f"(unit.{name} as any)()" if project.language == "ts" else f"unit.{name}()"
    body = spell(
        chance,
        spellings,
        check.style,
        module=module,
        path=path,
        name=name,
        check=equals(check, call, '"ok"'),
    )
    edits = [file.below(check.test.whole, new_test(check.test, f"{name} returns ok", body))]
    if project.language == "ts":
        edits.append(file.add_import(f"import * as unit from '{path}'"))
        if not re.search(r"\bvi\b", file.text):
            edits.append(file.add_import("import { vi } from 'vitest'"))
    return Plant(edits)
