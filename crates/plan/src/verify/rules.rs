//! What `verify` reports. One pass over the contract finds them all, so they share a file.

use gatewright_findings::{Confidence, Rule, Severity};

pub static RULES: &[&Rule] = &[
    &MISSING_FILE,
    &MISSING_SYMBOL,
    &MISSING_TABLE,
    &MISSING_FIELD,
    &MISSING_RELATIONSHIP,
    &STUB,
    &CRITERION_FAILED,
];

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

pub(super) static MISSING_FILE: Rule = Rule {
    id: "CONTRACT-MISSING-FILE",
    severity: Severity::High,
    confidence: Confidence::High,
    summary: "An entity's file does not exist",
    explanation: "Only `verify` reports the `CONTRACT-` rules. Letter case counts. For a path with a slot, such as \
        `runs/<id>.json`, the folder before it must exist.",
    help: BUILD_IT,
    bad: example!(function, "=== loan.py\ndef fine(days):\n    return days * 10"),
    good: FUNCTION,
};

pub(super) static MISSING_SYMBOL: Rule = Rule {
    id: "CONTRACT-MISSING-SYMBOL",
    severity: Severity::High,
    confidence: Confidence::High,
    summary: "A function or class is not defined in its file",
    explanation: "The file is parsed, so a name in a comment, a string, a call or an import is no definition. In a \
        language that the map cannot read, the entity is listed as unverified.",
    help: BUILD_IT,
    bad: example!(function, "=== loans.py\n# def fine(days):"),
    good: FUNCTION,
};

pub(super) static MISSING_TABLE: Rule = Rule {
    id: "CONTRACT-MISSING-TABLE",
    severity: Severity::High,
    confidence: Confidence::High,
    summary: "A table is not defined",
    explanation: "SQL migrations are applied in order, so a table that a later one drops is missing. A model's file \
        must hold the model itself. Another ORM's table is listed as unverified.",
    help: BUILD_IT,
    bad: example!(table, "-- CREATE TABLE loans (book_id INT REFERENCES books);"),
    good: TABLE,
};

pub(super) static MISSING_FIELD: Rule = Rule {
    id: "CONTRACT-MISSING-FIELD",
    severity: Severity::High,
    confidence: Confidence::High,
    summary: "An entity lacks one of its key fields",
    explanation: "A table needs the column and a class the member. A function or a source file needs the name in its \
        code, or as a whole string such as a key; any other file needs the text. A key field that is a phrase, and is not \
        found, is listed as unverified.",
    help: BUILD_IT,
    bad: example!(table, "CREATE TABLE loans (book INT REFERENCES books);"),
    good: TABLE,
};

pub(super) static MISSING_RELATIONSHIP: Rule = Rule {
    id: "CONTRACT-MISSING-RELATIONSHIP",
    severity: Severity::High,
    confidence: Confidence::High,
    summary: "No foreign key or join table gives a relationship",
    explanation: "`belongs_to` needs a key in `from`, `has_many` one in `to`, and `many_to_many` a table with keys to \
        both, or the ORM's own. A column that only has the right name is no key.",
    help: BUILD_IT,
    bad: example!(table, "CREATE TABLE loans (book_id INT);"),
    good: TABLE,
};

pub(super) static STUB: Rule = Rule {
    id: "CONTRACT-STUB",
    severity: Severity::High,
    confidence: Confidence::High,
    summary: "A function is there in name only",
    explanation: "Its body is empty, a lone `pass` or `...`, `todo!()`, an error that says \"not implemented\", or a \
        blank value under a TODO. A class or a file counts when all of its functions are such. Abstract methods do not.",
    help: "Write the body.",
    bad: example!(function, "=== loans.py\ndef fine(days):\n    pass"),
    good: FUNCTION,
};

pub(super) static CRITERION_FAILED: Rule = Rule {
    id: "CONTRACT-CRITERION-FAILED",
    severity: Severity::High,
    confidence: Confidence::High,
    summary: "An acceptance criterion does not hold",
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
"#,
};
