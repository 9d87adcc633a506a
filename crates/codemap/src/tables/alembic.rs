//! Applies Alembic's migrations, each after the revisions that it follows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Column, ForeignKey, Origin, Table, fold, sql};
use crate::{Code, CodeMap, Language, SourceFile};

/// Whether the file is one of Alembic's revisions.
pub fn is_revision(file: &SourceFile) -> bool {
    file.language == Language::Python
        && ["revision", "down_revision"].iter().all(|name| constant(file, name).is_some())
}

fn constant<'f>(file: &'f SourceFile, name: &str) -> Option<&'f str> {
    let mut at_top = file.symbols.iter().filter(|symbol| file.parent(symbol).is_none());
    Some(at_top.find(|symbol| file.name(symbol) == name)?.span.of(&file.text))
}

fn revisions_in<'f>(file: &'f SourceFile, name: &str) -> impl Iterator<Item = &'f str> {
    constant(file, name).unwrap_or("").split(['"', '\'']).skip(1).step_by(2)
}

fn in_order<'f>(files: &[&'f SourceFile]) -> Vec<&'f SourceFile> {
    let by_revision: FxHashMap<&str, usize> = (files.iter().enumerate())
        .filter_map(|(at, file)| Some((revisions_in(file, "revision").next()?, at)))
        .collect();
    let (mut ordered, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<(usize, bool)> = (0..files.len()).rev().map(|at| (at, false)).collect();
    while let Some((at, is_due)) = pending.pop() {
        if is_due {
            ordered.push(files[at]);
        } else if seen.insert(at) {
            pending.push((at, true));
            let earlier = revisions_in(files[at], "down_revision");
            pending.extend(earlier.filter_map(|id| Some((*by_revision.get(id)?, false))));
        }
    }
    ordered
}

/// A call such as `op.add_column("loans", sa.Column(…), schema="desk")`.
#[derive(Clone)]
struct Call<'t> {
    receiver: &'t str,
    name: &'t str,
    positional: Vec<Code<'t>>,
    named: Vec<(&'t str, Code<'t>)>,
}

impl<'t> Call<'t> {
    fn of(code: Code<'t>) -> Option<Self> {
        let callee = code.field("function")?.text();
        let (receiver, name) = callee.rsplit_once('.').unwrap_or(("", callee));
        let (named, positional): (Vec<_>, Vec<_>) =
            (code.field("arguments")?.children().into_iter())
                .partition(|argument| argument.kind() == "keyword_argument");
        let pair =
            |argument: Code<'t>| Some((argument.field("name")?.text(), argument.field("value")?));
        Some(Self {
            receiver,
            name,
            positional,
            named: named.into_iter().filter_map(pair).collect(),
        })
    }

    fn keyword(&self, name: &str) -> Option<Code<'t>> {
        self.named.iter().find(|(own, _)| *own == name).map(|(_, value)| *value)
    }

    fn argument(&self, at: usize, name: &str) -> Option<Code<'t>> {
        self.keyword(name).or(self.positional.get(at).copied())
    }

    fn is(&self, name: &str, value: &str) -> bool {
        self.keyword(name).is_some_and(|given| given.text() == value)
    }

    fn table(&self, at: usize, name: &str, schema: &str) -> Option<String> {
        let table = string(self.argument(at, name)?)?;
        Some(match self.keyword(schema).and_then(string) {
            Some(schema) => format!("{schema}.{table}"),
            None => table,
        })
    }
}

/// A literal string, also inside `op.f(…)` or `sa.text(…)`.
fn string(code: Code<'_>) -> Option<String> {
    let literal = match Call::of(code) {
        Some(call) if ["f", "text"].contains(&call.name) => *call.positional.first()?,
        _ => code,
    };
    let parts = Some(literal).filter(|literal| literal.kind() == "string")?.children();
    let contents = parts.iter().filter(|part| part.kind() == "string_content");
    (parts.iter().all(|part| part.kind() != "interpolation"))
        .then(|| contents.map(|part| part.text()).collect())
}

fn strings(list: Code<'_>) -> Vec<String> {
    list.children().into_iter().filter_map(string).collect()
}

impl Table {
    fn add_alembic_key(&mut self, columns: Vec<String>, target: &str, name: Option<Code<'_>>) {
        let constraint = name.and_then(string).unwrap_or_else(|| self.default_key_name(&columns));
        self.foreign_keys.push(ForeignKey {
            columns,
            references: super::qualified(target),
            constraint,
        });
    }

    /// A column or a constraint. `None` if it is not written out.
    fn add_alembic_item(&mut self, item: Code<'_>) -> Option<()> {
        let call = Call::of(item)?;
        let table_of = |column: &str| column.rsplit_once('.').map(|(table, _)| table.to_owned());
        let names: Vec<String> = call.positional.iter().copied().filter_map(string).collect();
        match call.name {
            "Column" => {
                let (name, is_key) =
                    (string(call.argument(0, "name")?)?, call.is("primary_key", "True"));
                let mut extras = call.positional.iter().copied().filter_map(Call::of);
                if let Some(key) = extras.find(|extra| extra.name == "ForeignKey") {
                    let target = table_of(&string(key.argument(0, "column")?)?)?;
                    self.add_alembic_key(vec![name.clone()], &target, key.keyword("name"));
                }
                self.columns.retain(|column| column.name != name);
                self.columns.push(Column {
                    name,
                    field: None,
                    r#type: call.argument(1, "type_").map(type_name).unwrap_or_default(),
                    not_null: is_key || call.is("nullable", "False"),
                    unique: is_key || call.is("unique", "True"),
                });
            }
            "ForeignKeyConstraint" => {
                let target = table_of(strings(call.argument(1, "refcolumns")?).first()?)?;
                self.add_alembic_key(
                    strings(call.argument(0, "columns")?),
                    &target,
                    call.keyword("name"),
                );
            }
            "PrimaryKeyConstraint" | "UniqueConstraint" => {
                self.make_unique(&names, call.name != "UniqueConstraint")
            }
            name => return (name.ends_with("Constraint") || name == "Index").then_some(()),
        }
        Some(())
    }

    fn make_unique(&mut self, columns: &[String], is_key: bool) {
        for name in columns {
            self.edit(name, |column| {
                column.unique |= columns.len() == 1;
                column.not_null |= is_key;
            });
        }
    }

    /// `call` has its arguments as a batch takes them, without the table.
    fn alter_by_alembic(&mut self, call: &Call<'_>) -> Option<()> {
        match call.name {
            "add_column" => self.add_alembic_item(call.argument(0, "column")?)?,
            "drop_column" => self.drop_column(&string(call.argument(0, "column_name")?)?),
            "alter_column" => {
                let name = string(call.argument(0, "column_name")?)?;
                self.edit(&name, |column| {
                    column.not_null = call.is("nullable", "False")
                        || (column.not_null && !call.is("nullable", "True"));
                    call.keyword("type_")
                        .into_iter()
                        .for_each(|kind| column.r#type = type_name(kind));
                });
                if let Some(new) = call.keyword("new_column_name") {
                    self.rename_column(&name, &string(new)?);
                }
            }
            "create_foreign_key" => {
                let target = call.table(1, "referent_table", "referent_schema")?;
                let columns = strings(call.argument(2, "local_cols")?);
                self.add_alembic_key(columns, &target, call.argument(0, "constraint_name"));
            }
            "drop_constraint" => {
                let name = string(call.argument(0, "constraint_name")?)?;
                self.foreign_keys.retain(|key| fold(&key.constraint) != fold(&name));
            }
            "create_index" if !call.is("unique", "True") => {}
            _ => self.make_unique(
                &strings(call.argument(1, "columns")?),
                call.name == "create_primary_key",
            ),
        }
        Some(())
    }
}

/// `String(length=80)` for `sa.String(length=80)`.
fn type_name(code: Code<'_>) -> String {
    let text = code.text().trim_end_matches("()");
    let start = text.split('(').next().unwrap_or("").rfind('.').map_or(0, |dot| dot + 1);
    text[start..].split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The operations that alter a table: its place among their arguments, and the keywords for it and its schema.
const ALTERATIONS: &[(&str, usize, &str, &str)] = &[
    ("add_column", 0, "table_name", "schema"),
    ("drop_column", 0, "table_name", "schema"),
    ("alter_column", 0, "table_name", "schema"),
    ("create_foreign_key", 1, "source_table", "source_schema"),
    ("drop_constraint", 1, "table_name", "schema"),
    ("create_unique_constraint", 1, "table_name", "schema"),
    ("create_primary_key", 1, "table_name", "schema"),
    ("create_index", 1, "table_name", "schema"),
];

struct Migration<'a, 't> {
    tables: &'a mut Vec<Table>,
    file: &'t SourceFile,
    /// The file's functions that have not been run yet.
    functions: FxHashMap<&'t str, Code<'t>>,
    /// The table of each `with op.batch_alter_table(…) as name`.
    batches: FxHashMap<&'t str, Option<String>>,
    unread: Vec<usize>,
}

impl<'t> Migration<'_, 't> {
    fn run(&mut self, function: &str, depth: usize) {
        let Some(body) = self.functions.remove(function).filter(|_| depth < 8) else { return };
        body.walk(|code| {
            let opened = || Call::of(*code.children().first()?);
            if let Some(alias) = code.field("alias")
                && let Some(batch) = opened().filter(|call| call.name == "batch_alter_table")
            {
                self.batches.insert(alias.text(), batch.table(0, "table_name", "schema"));
            }
            match Call::of(code) {
                Some(call) if call.receiver.is_empty() => self.run(call.name, depth + 1),
                Some(call) if call.receiver == "op" || self.batches.contains_key(call.receiver) => {
                    let is_read = self.apply(call, code.line()).is_some();
                    self.unread.extend((!is_read).then(|| code.line()));
                }
                _ => {}
            }
            true
        });
    }

    /// `None` if the operation could not be read.
    fn apply(&mut self, mut call: Call<'t>, line: usize) -> Option<()> {
        match call.name {
            "create_table" => {
                let name = call.table(0, "table_name", "schema")?;
                let mut table = Table::new(&name, Origin::Alembic, &self.file.path, line);
                for item in call.positional.iter().skip(1) {
                    table.is_partial |= table.add_alembic_item(*item).is_none();
                }
                let is_whole = !table.is_partial;
                self.tables.retain(|known| !known.is_exactly(&name));
                self.tables.push(table);
                return is_whole.then_some(());
            }
            "drop_table" => {
                let name = call.table(0, "table_name", "schema")?;
                self.tables.retain(|table| !table.is_exactly(&name));
            }
            "rename_table" => {
                let new = string(call.argument(1, "new_table_name")?)?;
                sql::rename(self.tables, &call.table(0, "old_table_name", "schema")?, &new);
            }
            // SQL that is put together at run time nearly always moves data, and defines nothing.
            "execute" => {
                let text = call.argument(0, "sqltext").and_then(string).unwrap_or_default();
                let failures = sql::apply_all(self.tables, &self.file.path, &text);
                for table in self.tables.iter_mut().filter(|table| table.origin == Origin::Sql) {
                    (table.origin, table.line) = (Origin::Alembic, line);
                }
                return failures.is_empty().then_some(());
            }
            _ => {}
        }
        let Some(&(_, at, keyword, schema)) =
            ALTERATIONS.iter().find(|(name, ..)| *name == call.name)
        else {
            return Some(());
        };
        let name = match self.batches.get(call.receiver) {
            Some(table) => table.clone(),
            None => call.table(at, keyword, schema),
        };
        if call.receiver == "op" && call.keyword(keyword).is_none() && at < call.positional.len() {
            call.positional.remove(at);
        }
        let Some(name) = name else {
            // Which table it alters is known only at run time, so any of them may have more columns.
            let adds = ["add_column", "create_foreign_key"].contains(&call.name);
            self.tables.iter_mut().for_each(|table| table.is_partial |= adds);
            return None;
        };
        if self.tables.iter().all(|table| !table.is_exactly(&name)) {
            // The table is older than the migrations.
            let older = Table::new(&name, Origin::Alembic, &self.file.path, line);
            self.tables.push(Table { is_partial: true, ..older });
        }
        let table = self.tables.iter_mut().find(|table| table.is_exactly(&name))?;
        let outcome = table.alter_by_alembic(&call);
        table.is_partial |= outcome.is_none();
        outcome
    }
}

/// The tables, and each migration that could not be read whole, with why.
pub(super) fn read(map: &CodeMap) -> (Vec<Table>, Vec<(String, String)>) {
    let files: Vec<&SourceFile> = map.files.iter().filter(|file| is_revision(file)).collect();
    let (mut tables, mut unread) = (Vec::new(), Vec::new());
    for file in in_order(&files) {
        let Some(tree) = file.language.parse(&file.text) else { continue };
        let functions = (Code::new(tree.root_node(), &file.text).children().into_iter())
            .filter_map(|function| Some((function.field("name")?.text(), function.field("body")?)))
            .collect();
        let mut migration = Migration {
            tables: &mut tables,
            file,
            functions,
            batches: FxHashMap::default(),
            unread: Vec::new(),
        };
        migration.run("upgrade", 0);
        unread.extend(sql::failure(&migration.unread).map(|why| (file.path.clone(), why)));
    }
    (tables, unread)
}
