//! What `verify` reports. One pass over the contract finds them all, so they share a file.

const BUILD_IT: &str = "Build it, or correct the plan if the design has changed.";

/// A plan whose contract has one function or one table, and the file that should hold it.
macro_rules! example {
    (function, $code:literal) => {
        concat!(
            "=== plan.json\n⟨plan: \"contract\": {\"entities\": [{\"name\": \"Fine\", \"type\": \"function\", \"function\": \"fine\",\n",
            "  \"path\": \"loans.py\", \"key_fields\": [], \"created_by_task\": \"1\"}]}⟩\n",
            $code
        )
    };
    (table, $code:literal) => {
        concat!(
            "=== plan.json\n⟨plan: \"contract\": {\"entities\": [{\"name\": \"Loan\", \"type\": \"database\", \"table\": \"loans\",\n",
            "  \"path\": \"schema.sql\", \"key_fields\": [\"book_id\"], \"created_by_task\": \"1\"}], \"relationships\": [\n",
            "  {\"from\": \"loans\", \"to\": \"books\", \"type\": \"belongs_to\", \"created_by_task\": \"1\"}]}⟩\n=== schema.sql\n",
            $code
        )
    };
}

/// A plan to change `fine`, and the file afterwards.
macro_rules! changed {
    ($code:literal) => {
        concat!(
            "=== before/loans.py\ndef fine(days):\n    return days * 10\n",
            "=== plan.json\n⟨plan: \"base\": \"HEAD~1\", \"contract\": {\"entities\": [{\"name\": \"Fine\", \"type\": \"function\",\n",
            "  \"function\": \"fine\", \"path\": \"loans.py\", \"key_fields\": [], \"created_by_task\": \"1\"}]}⟩\n=== loans.py\n",
            $code
        )
    };
}

/// A plan to add `fine` for `bill`, and the file afterwards.
macro_rules! wired {
    ($code:literal) => {
        concat!(
            "=== before/loans.py\ndef bill(days):\n    return 5\n",
            "=== plan.json\n⟨plan: \"base\": \"HEAD~1\", \"tasks\": [{\"files_touched\": [\"loans.py\"]}], \"contract\": {\"entities\": [\n",
            "  {\"name\": \"Fine\", \"type\": \"function\", \"function\": \"fine\", \"called_by\": \"bill\", \"path\": \"loans.py\",\n",
            "   \"key_fields\": [], \"created_by_task\": \"1\"}]}⟩\n=== loans.py\n",
            $code
        )
    };
}

/// A change of the fine from 10 to 20, and what its test asks of the result.
macro_rules! tested {
    ($condition:literal) => {
        concat!(
            "=== before/fine.sh\necho 10\n=== fine.sh\necho 20\n=== tests/fine.sh\n[ \"$(sh fine.sh)\" ",
            $condition,
            " ]\n=== plan.json\n⟨plan: \"base\": \"HEAD~1\", \"tasks\": [{\"files_touched\": [\"fine.sh\"], \"acceptance_criteria\": [\n",
            "  {\"criterion\": \"A day costs 20\", \"verify_by\": \"test\", \"command\": \"sh tests/fine.sh\"}]}], \"contract\": {\"entities\": [\n",
            "  {\"name\": \"Fine\", \"type\": \"file\", \"path\": \"fine.sh\", \"key_fields\": [], \"created_by_task\": \"1\"}]}⟩"
        )
    };
}

const FUNCTION: &str = example!(function, "=== loans.py\ndef fine(days):\n    return days * 10");
const TABLE: &str = example!(table, "CREATE TABLE loans (book_id INT REFERENCES books);");

gatewright_findings::rules! {
    scope: Local;

    MISSING_FILE = "CONTRACT-MISSING-FILE", High, "An entity's file does not exist",
    explanation: "Only `verify` reports the `CONTRACT-` rules. Letter case counts. For a path with a slot, such as \
        `runs/<id>.json`, the folder before it must exist.",
    help: BUILD_IT,
    bad: example!(function, "=== loan.py\ndef fine(days):\n    return days * 10"),
    good: FUNCTION;

    MISSING_SYMBOL = "CONTRACT-MISSING-SYMBOL", High,
    "A function or class is not defined in its file",
    explanation: "The file is parsed, so a name in a comment, a string, a call or an import is no definition. In a \
        language that the map cannot read, the entity is listed as unverified.",
    help: BUILD_IT,
    bad: example!(function, "=== loans.py\n# def fine(days):"),
    good: FUNCTION;

    MISSING_TABLE = "CONTRACT-MISSING-TABLE", High, "A table is not defined",
    explanation: "SQL migrations are applied in order, so a table that a later one drops is missing. A model's file \
        must hold the model itself. Another ORM's table is listed as unverified.",
    help: BUILD_IT,
    bad: example!(table, "-- CREATE TABLE loans (book_id INT REFERENCES books);"),
    good: TABLE;

    MISSING_FIELD = "CONTRACT-MISSING-FIELD", High, "An entity lacks one of its key fields",
    explanation: "A table needs the column and a class the member. A function or a source file needs the name in its \
        code, or as a whole string such as a key; any other file needs the text. A key field that is a phrase, and is not \
        found, is listed as unverified.",
    help: BUILD_IT,
    bad: example!(table, "CREATE TABLE loans (book INT REFERENCES books);"),
    good: TABLE;

    MISSING_RELATIONSHIP = "CONTRACT-MISSING-RELATIONSHIP", High,
    "No foreign key or join table gives a relationship",
    explanation: "`belongs_to` needs a key in `from`, `has_many` one in `to`, and `many_to_many` a table with keys to \
        both, or the ORM's own. A column that only has the right name is no key.",
    help: BUILD_IT,
    bad: example!(table, "CREATE TABLE loans (book_id INT);"),
    good: TABLE;

    STUB = "CONTRACT-STUB", High, "A function is there in name only",
    explanation: "Its body is empty, a lone `pass` or `...`, `todo!()`, an error that says \"not implemented\", or a \
        blank value under a TODO. A class or a file counts when all of its functions are such. Abstract methods do not.",
    help: "Write the body.",
    bad: example!(function, "=== loans.py\ndef fine(days):\n    pass"),
    good: FUNCTION;

    UNCHANGED = "CONTRACT-UNCHANGED", High, "An entity that existed before is as it was",
    explanation: "That its name is there proves nothing of the work. It is compared with the base, which is `--since` or \
        the plan's `base`, and in a run the commit that the task started from. Comments, docstrings and layout are no \
        difference. A task that was ticked at the base is left out.",
    help: "Make the change that the task describes in this very entity. If it need not change, take it out of the contract.",
    bad: changed!("def fine(days):\n    # Soon 20 a day.\n    return days * 10"),
    good: changed!("def fine(days):\n    return days * 20");

    UNWIRED = "CONTRACT-UNWIRED", High, "Nothing but tests leads to a new function or class",
    explanation: "Its tests pass, and the product does not use it. Code that was there before, an entry point, a decorator, an \
        override, a manifest or a package's exports must lead to it, directly or through other new code. A public one with \
        no caller is listed as unverified, unless the plan says who calls it. A run waits for the last task that could call it.",
    help: "Call it where the feature needs it. If only the project's users or a framework call it, set the entity's `called_by` to `outside`.",
    bad: wired!("def fine(days):\n    return days * 10\ndef bill(days):\n    return 5"),
    good: wired!("def fine(days):\n    return days * 10\ndef bill(days):\n    return 5 + fine(days)");

    UNPROVEN_CHANGE = "CONTRACT-UNPROVEN-CHANGE", High, "No test of a task fails without its change",
    explanation: "Under `--run-commands` and in a run, the task's `test` criteria are run once more, with the new tests on the \
        code of the base. One of them has to fail there. A criterion with `regression_guard` is left out, so a task that \
        only restructures code marks all of its own.",
    help: "Make a test assert what only this change makes true. If the task is to change no behaviour, its criteria need \
        `regression_guard` in the plan.",
    bad: tested!("-gt 0"),
    good: tested!("= 20");

    CRITERION_FAILED = "CONTRACT-CRITERION-FAILED", High, "An acceptance criterion does not hold",
    explanation: "A file or column that it names is missing, its test does not exist, or under `--run-commands` its \
        command fails, runs no test or skips its test. A failing test or lint command of the project's is reported too.",
    help: "Mend the code until the criterion holds.",
    bad: r#"
=== plan.json
⟨plan: "tasks": [{"acceptance_criteria": [{"criterion": "docs/loans.md exists", "verify_by": "file_exists"}]}]⟩
=== src/loans.py
LIMIT = 5
"#,
    good: r#"
=== plan.json
⟨plan: "tasks": [{"acceptance_criteria": [{"criterion": "src/loans.py exists", "verify_by": "file_exists"}]}]⟩
=== src/loans.py
LIMIT = 5
"#;
}
