//! `map`: symbols, references, tables and alignment.

use serde_json::{Value, json};

use crate::lending::copy_of;
use crate::sandbox::*;

pub fn map_of(files: &[(&str, &str)]) -> Value {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(path, code)| _ = sandbox.write(path, code));
    sandbox.json("map")
}

pub fn column<'v>(list: &'v Value, key: &str) -> Vec<&'v str> {
    list.as_array().unwrap().iter().map(|item| text(&item[key])).collect()
}

/// Each table as "name(columns) key>table".
pub fn tables(files: &[(&str, &str)]) -> Vec<String> {
    let brief = |table: &Value| {
        let key =
            |key: &Value| format!(" {}>{}", text(&key["columns"][0]), text(&key["references"]));
        let keys: String = table["foreign_keys"].as_array().unwrap().iter().map(key).collect();
        let schema =
            table["schema"].as_str().map(|schema| format!("{schema}.")).unwrap_or_default();
        format!(
            "{schema}{}({}){keys}",
            text(&table["name"]),
            column(&table["columns"], "name").join(" ")
        )
    };
    let mut all: Vec<_> = map_of(files)["tables"].as_array().unwrap().iter().map(brief).collect();
    all.sort();
    all
}

#[test]
fn a_name_defined_twice_resolves_to_the_one_that_is_imported() {
    let script = "export function make() {}";
    for (a, b, code, user, wanted) in [
        (
            "src/a.rs",
            "src/b.rs",
            "pub struct Loan;\nimpl Loan { pub fn new() {} }",
            ("src/lib.rs", "mod a;\nmod b;\nuse b::Loan;\nfn run() { Loan::new(); }"),
            "Loan.new",
        ),
        (
            "a.py",
            "b.py",
            "def make(): pass",
            ("run.py", "from b import make as build\ndef run():\n    build()\n"),
            "make",
        ),
        (
            "a.ts",
            "b.ts",
            script,
            ("run.ts", "import * as b from './b.js'\nconst run = () => b.make()"),
            "make",
        ),
        (
            "a.tsx",
            "b.tsx",
            "export const Card = () => <p/>",
            ("run.tsx", "import { Card } from './b'\nconst run = () => <Card/>"),
            "Card",
        ),
        (
            "a.js",
            "b.js",
            script,
            ("run.js", "const { make } = require('./b')\nfunction run() { make() }"),
            "make",
        ),
        (
            "a/x.go",
            "b/x.go",
            "package b\nfunc New() {}",
            ("run.go", "package main\nimport \"example.com/app/b\"\nfunc run() { b.New() }"),
            "New",
        ),
        (
            "a/Loan.java",
            "b/Loan.java",
            "package FOLDER;\npublic class Loan { static void make() {} }",
            ("Run.java", "import b.Loan;\nclass Run { void run() { Loan.make(); } }"),
            "Loan.make",
        ),
        ("a.sh", "b.sh", "build() { :; }", ("run.sh", "source ./b.sh\nrun() { build; }"), "build"),
    ] {
        let (first, second) = (code.replace("FOLDER", "a"), code.replace("FOLDER", "b"));
        let map =
            map_of(&[(a, &first), (b, &second), user, ("go.mod", "module example.com/app\n")]);
        let targets = column(&map["references"], "to");
        assert!(targets.contains(&format!("{b}::{wanted}").as_str()), "{b}: {targets:?}");
        assert!(!targets.contains(&format!("{a}::{wanted}").as_str()), "{a}: {targets:?}");
    }
}

#[test]
fn a_comment_a_string_or_a_local_is_no_reference() {
    let code = "def fine(): pass\n# fine()\ndef a():\n    return 'fine()'\ndef b(fine):\n    return fine()\n";
    assert_eq!(map_of(&[("a.py", code)])["references"], json!([]));
}

#[test]
fn a_file_with_a_syntax_error_gives_its_other_symbols() {
    for (path, code) in [
        ("a.py", "\u{feff}def first(): pass\r\ndef broken(:\r\n    pass\r\ndef größe(): pass\r\n"),
        ("a.rs", "fn first() {}\nfn broken() { let = ; }\nfn größe() {}"),
        ("a.ts", "function first() {}\nconst = = 1;\nfunction größe() {}"),
    ] {
        let map = map_of(&[(path, code)]);
        let names = column(&map["symbols"], "name");
        assert!(names.contains(&"first") && names.contains(&"größe"), "{names:?}");
        assert_eq!(map["files"][0]["has_syntax_error"], true);
    }
}

#[test]
fn typescript_that_the_grammar_lacks_is_no_syntax_error() {
    let code = "interface Box<in out A, out B> {\n  <C>(c: C): Box<A, C>\n  /** Or. */\n  <D>(d: D): D\n  run: () => A\n}\ntype Hint = `use \\`Box\\``\nclass Last {}\n";
    let map = map_of(&[("a.ts", code)]);
    assert_eq!(map["files"][0]["has_syntax_error"], false);
    assert_eq!(column(&map["symbols"], "name"), ["Box", "run", "Hint", "Last"]);
}

#[test]
fn migrations_apply_in_the_order_of_their_numbers() {
    let found = tables(&[
        (
            "db/2_start.sql",
            "CREATE TABLE books (id INT); CREATE TABLE old (id INT);\nCREATE TABLE loans (book INT, note TEXT);",
        ),
        (
            "db/10_keys.sql",
            "ALTER TABLE loans RENAME COLUMN book TO book_id; ALTER TABLE loans DROP COLUMN note;\nALTER TABLE loans ADD FOREIGN KEY (book_id) REFERENCES books (id); DROP TABLE old;",
        ),
        ("db/10_keys.down.sql", "DROP TABLE loans;"),
    ]);
    assert_eq!(found, ["books(id)", "loans(book_id) book_id>books"]);
}

#[test]
fn each_orm_gives_tables_columns_and_keys() {
    let prisma = "model Book {\n  id Int @id\n  loans Loan[]\n  @@map(\"books\")\n}\nmodel Loan {\n  id Int @id\n  bookId Int @map(\"book_id\")\n  book Book @relation(fields: [bookId], references: [id])\n  @@map(\"loans\")\n}\n";
    let alchemy = "from sqlalchemy import Column\nclass Book(Base):\n    __tablename__ = 'books'\n    id = Column(Integer, primary_key=True)\nclass Loan(Base):\n    __tablename__ = 'loans'\n    id: Mapped[int] = mapped_column(primary_key=True)\n    book_id: Mapped[int] = mapped_column(ForeignKey('books.id'))\n    book = relationship('Book')\n";
    let django = "from django.db import models\nclass Book(models.Model):\n    class Meta:\n        db_table = 'books'\nclass Loan(models.Model):\n    book = models.ForeignKey(Book, on_delete=models.CASCADE)\n    class Meta:\n        db_table = 'loans'\n";
    for file in [("schema.prisma", prisma), ("models.py", alchemy), ("desk/models.py", django)] {
        assert_eq!(tables(&[file]), ["books(id)", "loans(id book_id) book_id>books"], "{}", file.0);
    }
}

#[test]
fn a_spec_is_aligned_with_the_code_before_and_after_the_work() {
    let before = copy_of("before").json("map --align specs/tech.md");
    let claims = &before["alignment"];
    assert_eq!(column(claims, "name")[..3], ["loans", "renewals", "find_loan"]);
    assert_eq!(column(claims, "status")[..3], ["divergent", "missing", "confirmed"]);
    assert_eq!(claims[0]["missing_fields"], json!(["renewal_count"]));
    assert_eq!(column(&before["related_specs"], "path"), ["specs/product.md"]);
    let built = copy_of("built").json("map --align specs/tech.md");
    assert_eq!(column(&built["alignment"], "status"), ["confirmed"; 8]);
}

#[test]
fn the_blast_radius_counts_indirect_users() {
    let map = map_of(&[("a.py", "def a(): pass\ndef b(): a()\ndef c(): b()\n")]);
    let first = &map["symbols"][0];
    assert_eq!((&first["dependents"], &first["blast_radius"]), (&json!(1), &json!(2)));
}

#[test]
fn the_platform_and_what_is_out_of_scope_are_not_missing() {
    let spec = "Runs on `Node.js`, with `fetch()` and `JSON.parse()`.\n\nThe `Post` model has `author`.\n\n## Out of scope\n\nAn `exportCsv()` function.\n";
    let sandbox = Sandbox::with_file("spec.md", spec);
    sandbox.write("schema.prisma", "model User {\n  id Int @id\n}\nmodel Post {\n  userId Int\n  author User @relation(fields: [userId], references: [id])\n}\n");
    let claims = &sandbox.json("map --align spec.md")["alignment"];
    assert_eq!(
        (column(claims, "name"), column(claims, "status")),
        (vec!["Post"], vec!["confirmed"])
    );
}
