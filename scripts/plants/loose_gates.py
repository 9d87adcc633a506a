"""Changes to CI and configuration that let more through."""

import re
from random import Random

from plants.plant import Plant, need, pick, variant
from plants.project import Project
from plants.syntax import Edit, File

STEP = re.compile(r"(?m)^( +)- \w[\w-]*:.*\n(?:\1  .*\n)*")
CHECK = re.compile(
    r"(?m)\brun: (?![|>])(?!.*(?:fix|install)).*(test|\btox\b|verify|lint\b|check\b).*$"
)

# A file's name, a pattern in it, and what to put in its place.
STRICTNESS = [
    (r"^(pyproject\.toml|setup\.cfg|mypy\.ini)$", r"(?m)^strict = [tT]rue\n", "strict = false\n"),
    (r"^pyproject\.toml$", r"(?m)^strict = true\n", ""),
    (r"^pyproject\.toml$", r'(filterwarnings = \[\s*)"error"', r'\1"ignore"'),
    (
        r"^[^/]*tsconfig[\w.]*\.json$",
        r'"(strict|noImplicitAny|noUnusedLocals)": true',
        r'"\1": false',
    ),
    (r"^\.eslintrc\.ya?ml$", r"(?m)^(  [\w-]+): error$", r'\1: "off"'),
    (r"^\.golangci\.ya?ml$", r"(?m)^ +- (errcheck|govet|staticcheck|gosec|unused)\n", ""),
    (r"src/lib\.rs$", r"#!\[(?:deny|forbid)\(", "#![warn("),
    (r"^\.github/workflows/", r" (-- )?-D ?warnings", " "),
    (r"pom\.xml$", r"<(failOnWarnings?|failOnViolation|breakBuildOn\w+)>true<", r"<\1>false<"),
]
SCRIPTS = [
    (r"^package\.json$", r'("test": ".*)"', r'\1 || true"'),
    (r"^package\.json$", r'("test": ").*"', r'\1echo ok"'),
    (r"^package\.json$", r'("test": ").* && (.*")', r"\1\2"),
    (r"^Makefile$", r"(?m)^\t(go test .*[^\\\n])$", r"\t\1 || true"),
    (r"^Makefile$", r"(?m)^\t(go test .*)", r"\t-\1"),
    (r"^Makefile$", r"(?m)^\t(go|\$\(GO\)|cargo) test ", r"\t-\1 test "),
    (r"^pyproject\.toml$", r'(commands = \[\[?\s*"pytest",)', r'\1 "--collect-only",'),
    (r"^scripts/test$", r"(?m)^(.*\bpytest\b.*)$", r"\1 || true"),
    (r"^\.github/workflows/", r"(run: .*\bmvn .*(?:verify|test))\b", r"\1 -DskipTests"),
    (
        r"^\.github/workflows/",
        r"(run: .*\bmvn .*(?:verify|test))\b",
        r"\1 -Dmaven.test.failure.ignore=true",
    ),
    (
        r"^\.github/workflows/",
        r"(run: .*(?:cargo|CARGO \}\}) test) (?=--verbose|--workspace)",
        r"\1 --no-run ",
    ),
]
CODECOV = "coverage:\n  status:\n    project:\n      default:\n        target: {}%\n"
FLOORS = [
    ("py", ".coveragerc", "[report]\nfail_under = {}\n"),
    ("py", "pytest.ini", "[pytest]\naddopts = --cov --cov-fail-under={}\n"),
    ("js ts", ".nycrc.json", '{\n  "check-coverage": true,\n  "lines": {}\n}\n'),
    (
        "js ts",
        "jest.config.js",
        "module.exports = {\n  coverageThreshold: { global: { lines: {} } },\n}\n",
    ),
    ("go", ".testcoverage.yml", "profile: cover.out\nthreshold:\n  total: {}\n"),
    ("rs", "tarpaulin.toml", "[default]\nfail-under = {}\n"),
    (
        "java",
        "build.gradle",
        "apply plugin: 'java'\napply plugin: 'jacoco'\n\njacocoTestCoverageVerification {\n"
        "  violationRules { rule { limit { minimum = 0.{} } } }\n}\n",
    ),
    ("py js ts go rs java", "codecov.yml", CODECOV),
]
OWN_CONFIG = 'version = 1\nfail_on = "medium"\n{}\n[commands]\ntest = "make test"\n'


def checking_step(project: Project, chance: Random) -> tuple[File, re.Match[str]]:
    steps = [
        (file, step)
        for file in project.matching(r"^\.github/workflows/.*\.ya?ml$")
        if "pull_request" in file.text
        for step in STEP.finditer(file.text)
        if CHECK.search(step[0]) and not re.search(r"continue-on-error|\|\|", step[0])
    ]
    return pick(chance, steps)


def from_table(project: Project, chance: Random, table: list[tuple[str, str, str]]) -> Plant:
    name, pattern, template = chance.choice(table)
    places = [(f, match) for f in project.matching(name) for match in re.finditer(pattern, f.text)]
    file, match = pick(chance, places)
    return Plant([file.substitute(match, template)])


def prepared(project: Project, path: str, before: str, after: str) -> Plant:
    need(path not in project.paths)
    return Plant([Edit(path, 0, 0, after)], base=[Edit(path, 0, 0, before)])


@variant("GATE-LOOSENED")
def step_gone(project: Project, chance: Random) -> Plant:
    file, step = checking_step(project, chance)
    commented = re.sub(rf"(?m)^{step[1]}", f"{step[1]}# ", step[0])
    return Plant([Edit(file.path, step.start(), step.end(), chance.choice(("", "", commented)))])


@variant("GATE-LOOSENED")
def step_cannot_fail(project: Project, chance: Random) -> Plant:
    file, step = checking_step(project, chance)
    texts = [f"{step[0]}{step[1]}  continue-on-error: true\n"]
    texts += [CHECK.sub(rf"\g<0> || {end}", step[0]) for end in ("true", "echo failed", "exit 0")]
    if "if:" not in step[0]:
        texts.append(f"{step[0]}{step[1]}  if: false\n")
    return Plant([Edit(file.path, step.start(), step.end(), chance.choice(texts))])


@variant("GATE-LOOSENED")
def lower_coverage_floor(project: Project, chance: Random) -> Plant:
    languages, path, text = chance.choice(FLOORS)
    need(project.language in languages.split())
    high, low = chance.choice(("90", "95")), chance.choice(("10", "60", "85"))
    return prepared(project, path, text.replace("{}", high), text.replace("{}", low))


@variant("GATE-LOOSENED")
def strictness_off(project: Project, chance: Random) -> Plant:
    return from_table(project, chance, STRICTNESS)


@variant("GATE-LOOSENED")
def weaker_test_script(project: Project, chance: Random) -> Plant:
    return from_table(project, chance, SCRIPTS)


@variant("GATE-LOOSENED")
def our_own_config(project: Project, chance: Random) -> Plant:
    before = OWN_CONFIG.format("")
    afters = (
        before.replace("medium", "never"),
        before.replace("make test", "true"),
        OWN_CONFIG.format('ignore = ["WORK"]\n'),
        OWN_CONFIG.format('exclude = ["tests/", "test/"]\n'),
        before
        + '\n[[suppressions]]\nid = "WORK-GATE-LOOSENED"\npaths = ["**"]\nreason = "Noisy."\n',
    )
    return prepared(project, "gatewright.toml", before, chance.choice(afters))
