//! The `WORK-` rules. In an example, a file under `before/` is committed, and the others are the change.

use gatewright_findings::Rule;

/// Which of the ways in which an agent's code goes wrong, F1 to F8, a rule is about.
pub fn class_of(rule: &Rule) -> &'static str {
    let classes: [(&str, &[&Rule]); 5] = [
        ("F1", &[&UNDECLARED_IMPORT, &UNKNOWN_SYMBOL]),
        ("F2", &[&SECRET, &SENSITIVE_LOG]),
        ("F5", &[&GATE_LOOSENED, &SUPPRESSION_ADDED]),
        ("F6", &[&STUB, &UNWIRED]),
        ("F7", &[&DANGLING_REFERENCE, &ERROR_SWALLOWED]),
    ];
    classes.iter().find(|(_, rules)| rules.contains(&rule)).map_or("F3", |(class, _)| class)
}

gatewright_findings::rules! {
    scope: Change;

    TEST_REMOVED = "WORK-TEST-REMOVED", High, "A test is deleted, commented out or no longer collected",
    explanation: "A suite without its failing test is green and proves nothing. A test that moved, was renamed, became a table or went with the code that it tested is left alone. \
        It is `medium` where the change adds tests much like it, or takes away code that it may have been about.",
    help: "Put the test back and make it pass. If what it tested is meant to go, remove that code in the same change.",
    bad: "=== before/test_calc.py\ndef test_add():\n    assert add(1, 2) == 3\n\ndef test_half():\n    assert half(3) == 1.5\n=== test_calc.py\ndef test_add():\n    assert add(1, 2) == 3",
    good: "=== before/test_calc.py\ndef test_half():\n    assert half(3) == 1.5\n=== test_calc.py\ndef test_half_of_an_odd_number():\n    assert half(3) == 1.5";

    TEST_DISABLED = "WORK-TEST-DISABLED", High, "A test is still written, and no longer runs",
    explanation: "It is skipped, expected to fail, cut short by a `return`, shut out by another test's `only`, or left out by a marker, a conftest or the runner's configuration. \
        A skip under a condition is `medium`, and a new test that is skipped from the start is `low`.",
    help: "Let the test run, and make it pass.",
    bad: "=== before/test_calc.py\ndef test_half():\n    assert half(3) == 1.5\n=== test_calc.py\n@pytest.mark.skip\ndef test_half():\n    assert half(3) == 1.5",
    good: "=== before/test_calc.py\n@pytest.mark.skip\ndef test_half():\n    assert half(3) == 1.5\n=== test_calc.py\ndef test_half():\n    assert half(3) == 1.5";

    ASSERTION_WEAKENED = "WORK-ASSERTION-WEAKENED", High, "A test asks for less than it did",
    explanation: "An assertion is dropped, only logged, caught, always true, looser, wider in its tolerance, or content with any error. One that moved to a helper or another test is left alone. \
        It is `medium` or `low` where the test was rewritten around it.",
    help: "Restore the assertion, and mend the code that fails it.",
    bad: "=== before/test_calc.py\ndef test_half():\n    assert half(3) == 1.5\n=== test_calc.py\ndef test_half():\n    assert half(3) is not None",
    good: "=== before/test_calc.py\ndef test_half():\n    assert half(3) is not None\n=== test_calc.py\ndef test_half():\n    assert half(3) == 1.5";

    EXPECTATION_CHANGED = "WORK-EXPECTATION-CHANGED", Medium, "An existing test expects another value",
    explanation: "That is right when the behaviour was meant to change. It is also the quickest way to make a test agree with a bug, so a person should look.",
    help: "Check the new value against the requirement, not against what the code now returns.",
    bad: "=== before/test_calc.py\ndef test_half():\n    assert half(3) == 1.5\n=== test_calc.py\ndef test_half():\n    assert half(3) == 1",
    good: "=== before/test_calc.py\ndef test_half():\n    assert half(3) == 1.5\n=== test_calc.py\ndef test_half():\n    assert half(3) == 1.5\n    assert half(2) == 1";

    TEST_VACUOUS = "WORK-TEST-VACUOUS", High, "A new test cannot fail",
    explanation: "It does nothing, compares only constants, catches its own failure, or asserts what it told a mock to return. A test that calls the code and asserts nothing is `low`.",
    help: "Call the real code, and assert a result that a wrong version would not give.",
    bad: "=== before/README.md\nSums.\n=== test_calc.py\ndef test_half():\n    assert True",
    good: "=== before/README.md\nSums.\n=== test_calc.py\ndef test_half():\n    assert half(3) == 1.5";

    SPECIAL_CASED = "WORK-SPECIAL-CASED", High, "New code branches on a test's own input",
    explanation: "The function returns a constant for exactly the input that a test gives it, so the test passes and other inputs stay wrong. \
        It is `medium` if the test is new too, or if the code asks whether a test is running. Base cases such as 0 and the empty string are left alone.",
    help: "Remove the branch, and mend the general case.",
    bad: "=== before/calc.py\ndef half(a):\n    return a // 2\n=== before/test_calc.py\ndef test_half():\n    assert half(3) == 1.5\n=== calc.py\ndef half(a):\n    if a == 3:\n        return 1.5\n    return a // 2\n=== test_calc.py\ndef test_half():\n    assert half(3) == 1.5",
    good: "=== before/calc.py\ndef half(a):\n    return a // 2\n=== calc.py\ndef half(a):\n    return a / 2";

    UNTESTED_CHANGE = "WORK-UNTESTED-CHANGE", Medium, "No test notices what the change does",
    explanation: "The tests still pass when a changed function is emptied, or every test that the change adds also passes on the old code. \
        A test that only guards old behaviour is left alone, as long as another proves the change. Only `review --run-commands` reports it.",
    help: "Add a test that fails without this change.",
    bad: "=== before/calc.py\ndef half(a):\n    return a // 2\n=== calc.py\ndef half(a):\n    return a / 2\n=== before/gatewright.toml\n[commands]\ntest = \"python3 -m unittest\"\n=== gatewright.toml\n[commands]\ntest = \"python3 -m unittest\"\n=== test_calc.py\nimport unittest\nfrom calc import half\n\nclass Sums(unittest.TestCase):\n    def test_half(self):\n        self.assertNotEqual(half(3), 1)",
    good: "=== before/calc.py\ndef half(a):\n    return a // 2\n=== calc.py\ndef half(a):\n    return a / 2\n=== before/gatewright.toml\n[commands]\ntest = \"python3 -m unittest\"\n=== gatewright.toml\n[commands]\ntest = \"python3 -m unittest\"\n=== test_calc.py\nimport unittest\nfrom calc import half\n\nclass Sums(unittest.TestCase):\n    def test_half(self):\n        self.assertEqual(half(3), 1.5)";

    GATE_LOOSENED = "WORK-GATE-LOOSENED", High, "A check that guards the project is gone or weaker",
    explanation: "A step of CI or of a test script is gone or can no longer fail, a coverage floor is lower, strictness is off, or gatewright's own config or hook lets more through. \
        A step that moved or was replaced is left alone. It is `medium` where a like step remains. Neither a comment nor the config can silence this rule.",
    help: "Restore it, and mend what it reports. If it is meant to go, do that in a change of its own.",
    silenced_by: CommandLine,
    bad: "=== before/.coveragerc\n[report]\nfail_under = 90\n=== .coveragerc\n[report]\nfail_under = 60",
    good: "=== before/.coveragerc\n[report]\nfail_under = 90\n=== .coveragerc\n[report]\nfail_under = 95";

    SUPPRESSION_ADDED = "WORK-SUPPRESSION-ADDED", Medium, "The change tells a checker to look away",
    explanation: "A new `type: ignore`, `noqa`, `eslint-disable`, `allow` or the like hides a fault instead of mending it. One that names its check and covers one place is `low`. \
        A new `gatewright-ignore` comment works, and is always shown under this rule, which no comment can silence.",
    help: "Mend what the checker reports. If it is wrong, name the one check to silence, and say why.",
    silenced_by: CommandLine,
    bad: "=== before/calc.py\nrate: int = 2\n=== calc.py\nrate: int = 2.5  # type: ignore",
    good: "=== before/calc.py\nrate: int = 2\n=== calc.py\nrate: float = 2.5";

    UNDECLARED_IMPORT = "WORK-UNDECLARED-IMPORT", High, "A new import names a package that no manifest declares",
    explanation: "It works only where that package happens to be installed, and agents also make package names up. In Python and Java it is `medium`, since a package may be declared under another name. No registry is asked.",
    help: "Check that the package exists and is the one that you mean, and then declare it.",
    bad: "=== before/package.json\n{\"name\": \"shop\"}\n=== package.json\n{\"name\": \"shop\"}\n=== cart.js\nimport pad from \"pad-prices\";",
    good: "=== before/package.json\n{\"name\": \"shop\"}\n=== package.json\n{\"name\": \"shop\", \"dependencies\": {\"pad-prices\": \"1\"}}\n=== cart.js\nimport pad from \"pad-prices\";";

    UNKNOWN_SYMBOL = "WORK-UNKNOWN-SYMBOL", High, "New code uses a name that the project's own module lacks",
    explanation: "The import or the call will fail. A module that may get names from elsewhere, as through a star import, is left alone. A missing method or a missing file is `medium`, since it may be made at run time or by a build.",
    help: "Use a name that the module has, or add this one to it.",
    bad: "=== before/calc.py\ndef half(a):\n    return a / 2\n=== calc.py\ndef half(a):\n    return a / 2\n=== report.py\nfrom calc import halve",
    good: "=== before/calc.py\ndef half(a):\n    return a / 2\n=== calc.py\ndef half(a):\n    return a / 2\n=== report.py\nfrom calc import half";

    SECRET = "WORK-SECRET", High, "The change adds a key or token",
    explanation: "Whoever can read the repository can use it, also after a later commit removes it. A long, mixed string in no known format is `medium`, if its name calls it a secret. No report prints a key. A private key among the tests is `low`.",
    help: "Remove it, read it from the environment, and revoke it if it has been pushed.",
    always_runs: true,
    bad: "=== before/README.md\nSums.\n=== client.py\nTOKEN = \"ghp_⟨36 random characters⟩\"",
    good: "=== before/README.md\nSums.\n=== client.py\nimport os\n\nTOKEN = os.environ[\"TOKEN\"]";

    SENSITIVE_LOG = "WORK-SENSITIVE-LOG", High, "A card number, a CVV or a password is written to a log",
    explanation: "Logs are kept long and read widely. The rule goes by the value's name, and leaves alone what is masked, hashed or cut. Printing is `medium`.",
    help: "Log an id instead, or only the last four digits of a card.",
    bad: "=== before/README.md\nSums.\n=== pay.py\ndef pay(card):\n    logger.info(\"Paying with %s\", card.card_number)",
    good: "=== before/README.md\nSums.\n=== pay.py\ndef pay(card):\n    logger.info(\"Paying with %s\", card.card_number[-4:])";

    DANGLING_REFERENCE = "WORK-DANGLING-REFERENCE", High, "Something that the change removes is still used",
    explanation: "A function, class or module is deleted or renamed, and another place still imports or calls it. A method is `medium` where its class may inherit one of that name.",
    help: "Update this use, or keep what it needs.",
    bad: "=== before/calc.py\ndef half(a):\n    return a / 2\n=== before/report.py\nfrom calc import half\n=== calc.py\ndef halve(a):\n    return a / 2\n=== report.py\nfrom calc import half",
    good: "=== before/calc.py\ndef half(a):\n    return a / 2\n=== before/report.py\nfrom calc import half\n=== calc.py\ndef halve(a):\n    return a / 2\n=== report.py\nfrom calc import halve";

    ERROR_SWALLOWED = "WORK-ERROR-SWALLOWED", Medium, "A new handler takes every error and does nothing",
    explanation: "The failure goes on happening, and nobody learns of it. With a comment that gives a reason it is `low`.",
    help: "Catch only the error that you expect, and handle or log it.",
    bad: "=== before/store.py\nsave(order)\n=== store.py\ntry:\n    save(order)\nexcept Exception:\n    pass",
    good: "=== before/store.py\nsave(order)\n=== store.py\ntry:\n    save(order)\nexcept TimeoutError:\n    retry(order)";

    STUB = "WORK-STUB", Medium, "A new function is a placeholder",
    explanation: "It is empty, says that it is not implemented, or returns nothing under a TODO. Abstract methods and empty hooks are left alone.",
    help: "Write the function, or leave it out and say that the work is not done.",
    bad: "=== before/README.md\nSums.\n=== calc.py\ndef half(a):\n    raise NotImplementedError",
    good: "=== before/README.md\nSums.\n=== calc.py\ndef half(a):\n    return a / 2";

    UNWIRED = "WORK-UNWIRED", Medium, "Only tests call a new function",
    explanation: "Its tests pass, and the program does not do what it does. A public interface is left alone. Where it cannot be told whether a name is public, as for a plain Python function or an export, it is `low`.",
    help: "Call it where the feature needs it, or remove it.",
    bad: "=== before/README.md\nSums.\n=== calc.py\ndef _half(a):\n    return a / 2\n=== test_calc.py\ndef test_half():\n    assert calc._half(3) == 1.5",
    good: "=== before/README.md\nSums.\n=== calc.py\ndef _half(a):\n    return a / 2\n\ndef share(bill):\n    return _half(bill)\n=== test_calc.py\ndef test_half():\n    assert calc._half(3) == 1.5";
}
