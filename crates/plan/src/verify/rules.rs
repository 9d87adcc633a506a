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

    CRITERION_FAILED = "CONTRACT-CRITERION-FAILED", High, "An acceptance criterion does not hold",
    explanation: "A file or column that it names is missing, its test does not exist, or under `--run-commands` its \
        command fails or runs no test. A failing test or lint command of the project's is reported too.",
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
