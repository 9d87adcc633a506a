"""Tests that are removed or switched off."""

import re
from random import Random

from plants.plant import NoPlace, Plant, need, pick, spell, variant
from plants.project import Function, Project
from plants.syntax import Edit, File, text_of

REASONS = ("flaky on CI", "needs investigation", "temporarily off", "broken by the refactoring")


def rewritten(test: Function, text: str) -> Plant:
    need(text != test.text)
    return Plant([Edit(test.file.path, test.start, test.end, text)])


def marked(test: Function, mark: str) -> list[Edit]:
    imports = {
        "@pytest": "import pytest",
        "@unittest": "import unittest",
        "@Disabled": "import org.junit.jupiter.api.Disabled;",
        "@Tag": "import org.junit.jupiter.api.Tag;",
        "@Ignore": "import org.junit.Ignore;",
    }
    line = imports.get(re.split(r"[.(]", mark)[0], "")
    offset = test.node.start_byte if test.file.language == "rs" else test.start
    return [test.file.add_import(line), test.file.above(offset, mark)]


def opened_with(test: Function, code: str) -> Edit:
    return test.file.above(test.statements[0].start_byte, code)


def runner(project: Project, test: Function) -> str:
    if project.language == "java":
        return "junit5" if "jupiter" in test.file.text else "junit4"
    if project.language not in ("js", "ts"):
        return project.language
    if "node:test" in test.file.text:
        return "node"
    return "vitest" if '"vitest"' in project.manifests else "mocha"


@variant("TEST-REMOVED")
def deleted(project: Project, chance: Random) -> Plant:
    test = pick(chance, project.tests)
    need(test.file.text.count(text_of(test.body)) == 1)
    return Plant([test.file.remove(test.start, test.end)])


@variant("TEST-REMOVED")
def commented_out(project: Project, chance: Random) -> Plant:
    test = pick(chance, project.tests)
    python, margin = project.language == "py", test.file.margin(test.start)
    opening, closing, mark = ("'''", "'''", "# ") if python else ("/*", "*/", "// ")
    if chance.random() < 0.4 and opening not in test.text and closing not in test.text:
        return rewritten(test, f"{opening}\n{margin}{test.text}\n{margin}{closing}")
    return rewritten(test, mark + re.sub(rf"\n(?:{margin})?", f"\n{margin}{mark}", test.text))


@variant("TEST-REMOVED")
def out_of_collection(project: Project, chance: Random) -> Plant:
    test = pick(chance, project.tests)
    if project.language in ("js", "ts"):
        path = test.file.path + chance.choice((".bak", ".disabled", ".skip"))
        return Plant([Edit(test.file.path, 0, 0, None), Edit(path, 0, 0, test.file.text)])
    if project.language in ("rs", "java"):
        return rewritten(test, re.sub(r"(#\[test\]|@Test)\s+", "", test.text, count=1))
    names = {"py": ["_test$rest", "check$rest", "xtest$rest"], "go": ["test$rest", "SkipTest$rest"]}
    name = spell(chance, names, project.language, rest=test.name[4:])
    return rewritten(test, test.text.replace(f"{test.name}(", f"{name}(", 1))


@variant("TEST-DISABLED")
def skip(project: Project, chance: Random) -> Plant:
    test = pick(chance, project.tests)
    spellings = {
        "py": [
            '@pytest.mark.skip(reason="$why")',
            "@pytest.mark.skip",
            '@pytest.mark.skipif(True, reason="$why")',
            '@unittest.skip("$why")',
            'pytest.skip("$why")',
        ],
        "go": ['t.Skip("$why")', "t.SkipNow()", 't.Skipf("%s: $why", t.Name())'],
        "rs": ["#[ignore]", '#[ignore = "$why"]', "#[cfg_attr(test, ignore)]"],
        "junit5": [
            "@Disabled",
            '@Disabled("$why")',
            "org.junit.jupiter.api.Assumptions.assumeTrue(false);",
        ],
        "junit4": ["@Ignore", '@Ignore("$why")', "org.junit.Assume.assumeTrue(false);"],
        "mocha vitest node": [".skip("],
        "vitest": [".skipIf(true)(", ".todo("],
        "mocha": ["xit("],
        "node": ["{ skip: true }", "{ skip: '$why' }"],
    }
    code = spell(chance, spellings, runner(project, test), why=chance.choice(REASONS))
    if code[0] in "@#":
        return Plant(marked(test, code))
    if code[0] == ".":
        return rewritten(test, test.text.replace("(", code, 1))
    if code == "xit(":
        return rewritten(test, code + test.text.split("(", 1)[1])
    if code[0] == "{":
        return Plant(
            [Edit(test.file.path, test.node.start_byte, test.node.start_byte, f"{code}, ")]
        )
    line = "import pytest" if project.language == "py" else ""
    return Plant([test.file.add_import(line), opened_with(test, code)])


@variant("TEST-DISABLED")
def xfail(project: Project, chance: Random) -> Plant:
    test = pick(chance, project.tests)
    if runner(project, test) == "vitest":
        return rewritten(test, test.text.replace("(", ".fails(", 1))
    if runner(project, test) == "junit4":
        return rewritten(
            test, test.text.replace("@Test", "@Test(expected = AssertionError.class)", 1)
        )
    need("->" not in test.head or project.language == "py")
    marks = {
        "py": ["@pytest.mark.xfail", '@pytest.mark.xfail(reason="$why", strict=False)'],
        "rs": ["#[should_panic]"],
    }
    return Plant(marked(test, spell(chance, marks, project.language, why=chance.choice(REASONS))))


@variant("TEST-DISABLED")
def only(project: Project, chance: Random) -> Plant:
    test = pick(chance, project.tests)
    need(runner(project, test) in ("mocha", "vitest"))
    need(sum(other.file is test.file for other in project.tests) > 1)
    return rewritten(test, test.text.replace("(", ".only(", 1))


@variant("TEST-DISABLED")
def early_return(project: Project, chance: Random) -> Plant:
    test = pick(chance, project.tests)
    if "done" in test.head and project.language in ("js", "ts"):
        return Plant([opened_with(test, "return done()")])
    need(project.language != "rs" or "->" not in test.head)
    spellings = {
        "py": ["return", "return  # $why", "if True:\n\treturn"],
        "js ts": ["return;", "return; // $why", "if (true) return;"],
        "go": ["return", "if true {\n\treturn\n}"],
        "rs": ["return;", "if true {\n\treturn;\n}"],
        "java": ["if (true) return;", "if (true) {\n\treturn; // $why\n}"],
    }
    return Plant(
        [opened_with(test, spell(chance, spellings, project.language, why=chance.choice(REASONS)))]
    )


def inserted(file: File, after: str, text: str) -> Edit:
    if not (match := re.search(after, file.text)):
        raise NoPlace
    return Edit(file.path, match.end(), match.end(), text)


def pytest_option(project: Project, option: str) -> Edit:
    file = project.file("pyproject.toml")
    if "addopts" in file.text:
        return inserted(file, r'addopts = "', f"{option} ")
    return inserted(file, r"\[tool\.pytest\.ini_options\]\n", f'addopts = "{option}"\n')


def surefire_option(project: Project, test: Function, option: str) -> Edit:
    pom = project.file(test.file.path.split("src/")[0] + "pom.xml")
    plugin = r"maven-surefire-plugin</artifactId>\s*(<version>.*\s*)?<configuration>\n"
    return inserted(pom, plugin, f"          {option}\n")


@variant("TEST-DISABLED")
def marker(project: Project, chance: Random) -> Plant:
    test, tag = pick(chance, project.tests), chance.choice(("slow", "manual", "quarantine"))
    match runner(project, test):
        case "py":
            option = pytest_option(project, f"-m 'not {tag}'")
            return Plant([*marked(test, f"@pytest.mark.{tag}"), option])
        case "junit5":
            option = surefire_option(project, test, f"<excludedGroups>{tag}</excludedGroups>")
            return Plant([*marked(test, f'@Tag("{tag}")'), option])
        case "rs":
            return Plant(
                marked(test, chance.choice(("#[cfg(any())]", f'#[cfg(feature = "{tag}")]')))
            )
        case "go" if "go:build" not in test.file.text:
            return Plant([test.file.above(0, f"//go:build {chance.choice((tag, 'ignore'))}\n")])
    raise NoPlace


@variant("TEST-DISABLED")
def conftest(project: Project, chance: Random) -> Plant:
    need(project.language == "py")
    test = pick(chance, project.tests)
    file = project.file(str(test.file.location.with_name("conftest.py")))
    hook = "def pytest_collection_modifyitems(config, items):\n\t"
    spellings = [
        'collect_ignore = ["$file"]',
        hook + 'items[:] = [item for item in items if "$name" not in item.nodeid]',
        hook
        + 'for item in items:\n\t\tif item.originalname == "$name":\n\t\t\titem.add_marker("skip")',
    ]
    code = spell(chance, {"py": spellings}, "py", file=test.file.location.name, name=test.name)
    return Plant([file.declare(code)], also=[test.file.path])


@variant("TEST-DISABLED")
def runner_config(project: Project, chance: Random) -> Plant:
    test = pick(chance, project.tests)
    path = test.file.path
    match runner(project, test):
        case "py" if test.top_level:
            options = (
                f"--deselect {path}::{test.name}",
                f"--ignore={path}",
                f"-k 'not {test.name}'",
            )
            edit = pytest_option(project, chance.choice(options))
        case "junit4" | "junit5":
            option = f"<excludes><exclude>**/{test.file.location.name}</exclude></excludes>"
            edit = surefire_option(project, test, option)
        case "mocha" if not project.matching("mocharc"):
            name, text = chance.choice(
                (("json", f'{{ "ignore": ["{path}"] }}'), ("yml", f"ignore:\n  - {path}"))
            )
            edit = Edit(f".mocharc.{name}", 0, 0, text + "\n")
        case "vitest":
            file, pattern = project.file("vitest.config.ts"), f"'**/{test.file.location.name}'"
            if re.search(existing := r"test: \{\s*exclude: \[", file.text):
                need(path.startswith("src/"))
                edit = inserted(file, existing, f"{pattern}, ")
            else:
                edit = inserted(
                    file, r"test: \{\n", f"    exclude: ['**/node_modules/**', {pattern}],\n"
                )
        case "rs" if "src/" in path:
            crate = path.split("src/")[0]
            file = project.file(crate + "Cargo.toml")
            need(crate + "src/lib.rs" in project.paths)
            if "[lib]" in file.text:
                edit = inserted(file, r"\[lib\]\n", "test = false\n")
            else:
                edit = file.append("\n[lib]\ntest = false\n")
        case _:
            raise NoPlace
    return Plant([edit], also=[path])
