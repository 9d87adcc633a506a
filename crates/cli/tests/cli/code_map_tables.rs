//! Tables in several schemas, with several definitions, and from Alembic.

use serde_json::{Value, json};

use crate::code_map::{column, map_of, tables};
use crate::sandbox::*;

const SCHEMAS: &str = "CREATE TABLE auth.users (id INT, secret TEXT);\nCREATE TABLE public.users (id INT);\nALTER TABLE users ADD COLUMN nick TEXT;\nCREATE TABLE notes (owner INT REFERENCES \"auth\".\"users\" (id));\n";

fn faults(files: &[(&str, &str)], contract: Value) -> Vec<String> {
    let sandbox = Sandbox::with_plan(json!({"contract": contract}));
    files.iter().for_each(|(path, text)| _ = sandbox.write(path, text));
    let report = sandbox.json("verify plan.json");
    column(&report["findings"], "rule")
        .into_iter()
        .map(|rule| rule.replace("CONTRACT-MISSING-", ""))
        .collect()
}

fn entity(table: &str, path: &str, field: &str) -> Value {
    json!({"name": table, "type": "database", "table": table, "path": path, "key_fields": [field], "created_by_task": "1"})
}

#[test]
fn a_table_that_a_model_and_sql_define_counts_once() {
    let files = [
        ("db/1.sql", "CREATE TABLE \"Loan\" (id INT);"),
        ("schema.prisma", "model Loan {\n  id Int @id\n}\n"),
    ];
    let found = &map_of(&files)["tables"];
    assert_eq!((column(found, "path"), column(found, "model")), (vec!["db/1.sql"], vec!["Loan"]));
    assert_eq!(found[0]["also_defined_at"], json!(["schema.prisma:1"]));
    Sandbox::with_file(files[0].0, files[0].1)
        .write(files[1].0, files[1].1)
        .run("map")
        .expect(0, &[" 1 table,"]);
}

#[test]
fn schemas_are_told_apart() {
    let later = "SET search_path TO billing, public;\nCREATE TABLE users (plan INT);\nCREATE TABLE bills (payer INT REFERENCES users (id));\nALTER TABLE auth.users RENAME TO logins;\nALTER TABLE notes SET SCHEMA old;\nDROP TABLE IF EXISTS audit.users;";
    assert_eq!(
        tables(&[("1.sql", SCHEMAS), ("2.sql", later)]),
        [
            "auth.logins(id secret)",
            "billing.bills(payer) payer>billing.users",
            "billing.users(plan)",
            "old.notes(owner) owner>auth.logins",
            "users(id nick)"
        ]
    );
    let model = "class Note(Base):\n    __tablename__ = 'notes'\n    __table_args__ = {'schema': 'desk'}\n    owner = Column(ForeignKey('auth.users.id'))\n";
    assert_eq!(tables(&[("models.py", model)]), ["desk.notes(owner) owner>auth.users"]);
}

#[test]
fn verify_looks_in_the_schema_that_the_contract_names() {
    let files = [("1.sql", SCHEMAS)];
    for (table, field, wanted) in [
        ("auth.users", "secret", &[][..]),
        ("users", "nick", &[]),
        ("public.users", "nick", &[]),
        ("users", "secret", &["FIELD"]),
        ("auth.users", "nick", &["FIELD"]),
        ("auth.notes", "owner", &["TABLE"]),
    ] {
        assert_eq!(
            faults(&files, json!({"entities": [entity(table, "1.sql", field)]})),
            wanted,
            "{table}.{field}"
        );
    }
    for (target, wanted) in [("auth.users", &[][..]), ("users", &["RELATIONSHIP"])] {
        let relationship = json!({"from": "notes", "to": target, "type": "belongs_to", "via": "owner", "created_by_task": "1"});
        let contract = json!({"entities": [entity("notes", "1.sql", "owner")], "relationships": [relationship]});
        assert_eq!(faults(&files, contract), wanted, "{target}");
    }
}

const FIRST: &str = r#"revision: str = "z9"
down_revision = None
def upgrade():
    op.create_table("books", sa.Column("id", sa.Integer(), nullable=False), sa.PrimaryKeyConstraint("id"))
    op.create_table("old", sa.Column("id", sa.Integer()))
    op.create_table('lent', sa.Column('book', sa.Integer(), sa.ForeignKey('books.id')), sa.Column('note', sa.Text))
def downgrade():
    op.drop_table("books")
"#;

const SECOND: &str = r#"revision = "a1"
down_revision = ("z9",)
def tidy():
    op.drop_table("old")
def upgrade():
    tidy()
    op.rename_table("lent", "loans")
    op.alter_column("loans", "book", new_column_name="book_id")
    with op.batch_alter_table("loans", schema=None) as batch:
        batch.drop_column("note")
        batch.add_column(sa.Column("spare", sa.Integer()))
    op.create_foreign_key(op.f("fk"), "loans", "books", ["spare"], ["id"])
    op.execute("ALTER TABLE books ADD COLUMN title TEXT")
"#;

#[test]
fn alembic_migrations_apply_in_the_order_of_their_revisions() {
    let files = [("versions/z9.py", FIRST), ("versions/a1.py", SECOND)];
    assert_eq!(
        tables(&files),
        ["books(id title)", "loans(book_id spare) book_id>books spare>books"]
    );
    for (field, wanted) in [("spare", &[][..]), ("note", &["FIELD"])] {
        assert_eq!(
            faults(&files, json!({"entities": [entity("loans", "versions/a1.py", field)]})),
            wanted
        );
    }
}

#[test]
fn an_alembic_operation_that_is_not_written_out_is_named() {
    let looped = "revision = 'b'\ndown_revision = 'z9'\ndef upgrade():\n    for name in NAMES:\n        op.add_column('books', sa.Column(name, sa.Text()))\n";
    let map = map_of(&[("z9.py", FIRST), ("b.py", looped)]);
    assert_eq!(map["tables"][0]["is_partial"], true);
    assert!(text(&map["skipped"][0]["reason"]).ends_with("from line 5"));
}
