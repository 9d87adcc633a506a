//! Applies SQL migrations in order.

use gatewright_source::path;
use sqlparser::ast::{
    AlterColumnOperation, AlterTableOperation as Change, ColumnDef, ColumnOption,
    ForeignKeyConstraint, ObjectType, RenameTableNameKind, Statement, TableConstraint,
};
use sqlparser::dialect::{
    Dialect, GenericDialect, MsSqlDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect,
};
use sqlparser::parser::Parser;

use super::{Column, ForeignKey, Origin, Table, fold};

/// `V2` comes before `V10`.
fn natural_order(file: &str) -> Vec<(String, u128)> {
    let (mut key, mut rest) = (Vec::new(), file);
    while !rest.is_empty() {
        let (words, digits) =
            rest.split_at(rest.find(|next: char| next.is_ascii_digit()).unwrap_or(rest.len()));
        let (digits, after) = digits
            .split_at(digits.find(|next: char| !next.is_ascii_digit()).unwrap_or(digits.len()));
        // Flyway's `V1__a` is before `V1_1__b` and `V1.1__b`.
        key.push((words.replace("__", " "), digits.parse().unwrap_or(0)));
        rest = after;
    }
    key
}

fn is_rollback(file: &str) -> bool {
    let name = path::stem(file).to_lowercase();
    let is_undo = name.strip_prefix('u').is_some_and(|rest| {
        rest.starts_with(|first: char| first.is_ascii_digit()) && rest.contains("__")
    });
    is_undo
        || matches!(name.rsplit(['.', '_', '-']).next(), Some("down" | "rollback" | "undo"))
        || file.split('/').any(|folder| ["revert", "rollback", "down"].contains(&folder))
}

/// Each statement without its comments, with its line. One bad statement then spoils no other.
fn statements(text: &str) -> Vec<(usize, String)> {
    let (mut found, mut current, mut line, mut rest) = (Vec::new(), (1, String::new()), 1, text);
    while let Some(first) = rest.chars().next() {
        let until = |from: usize, closer: &str| {
            rest[from..].find(closer).map_or(rest.len(), |at| from + at + closer.len())
        };
        let tag = rest.strip_prefix('$').and_then(|after| {
            after
                .find(|next: char| !next.is_alphabetic() && next != '_')
                .filter(|at| after[*at..].starts_with('$'))
        });
        let (length, is_code) = match first {
            '-' if rest.starts_with("--") => (until(0, "\n"), false),
            '/' if rest.starts_with("/*") => (until(2, "*/"), false),
            '\\' | '#' if current.1.trim().is_empty() => (until(0, "\n"), false),
            '\'' | '"' | '`' => (until(1, &rest[..1]), true),
            '$' if let Some(at) = tag => (until(at + 2, &rest[..at + 2]), true),
            _ => (first.len_utf8(), true),
        };
        let (part, after) = rest.split_at(length);
        let marker = if is_code { String::new() } else { part.to_lowercase() };
        if ["+goose down", "migrate:down", "+migrate down"].iter().any(|down| marker.contains(down))
        {
            break;
        }
        if current.1.is_empty() {
            current.0 = line;
        }
        match part {
            ";" => found.push(std::mem::take(&mut current)),
            _ if current.1.is_empty() && (!is_code || first.is_whitespace()) => {}
            _ => current.1 += if is_code { part } else { " " },
        }
        (line, rest) = (line + part.matches('\n').count(), after);
    }
    found.into_iter().chain([current]).collect()
}

/// A statement, or the table statements that a `DO $$ … $$` block guards.
fn unguarded((line, text): (usize, String)) -> Vec<(usize, String)> {
    let is_block = text
        .split([' ', '\n', '\r', '$'])
        .next()
        .is_some_and(|verb| verb.eq_ignore_ascii_case("do"));
    let Some(body) = text.splitn(3, '$').nth(2).filter(|_| is_block) else {
        return vec![(line, text)];
    };
    let from_verb = |(_, inner): (usize, String)| {
        let lower = inner.to_ascii_lowercase();
        let verbs = ["alter table", "create table", "drop table"];
        Some((line, inner[verbs.iter().find_map(|verb| lower.find(verb))?..].to_owned()))
    };
    statements(body).into_iter().filter_map(from_verb).collect()
}

fn plain(name: impl ToString) -> String {
    name.to_string()
        .rsplit('.')
        .next()
        .unwrap_or("")
        .trim_matches(['"', '`', '[', ']', '\''])
        .to_owned()
}

pub(super) fn read(mut files: Vec<(String, String)>) -> (Vec<Table>, Vec<(String, String)>) {
    files.retain(|(file, _)| !is_rollback(file));
    files.sort_by_cached_key(|(file, _)| natural_order(file));
    let (mut tables, mut unread) = (Vec::new(), Vec::new());
    for (file, text) in files {
        let failures = apply_all(&mut tables, &file, &text);
        unread.extend(failures.first().map(|line| {
            (
                file,
                format!(
                    "{} of its table statements could not be read, from line {line}",
                    failures.len()
                ),
            )
        }));
    }
    (tables, unread)
}

pub fn tables_in_sql(text: &str) -> Vec<Table> {
    let mut tables = Vec::new();
    apply_all(&mut tables, "", text);
    tables
}

/// Gives the lines of the statements about tables that could not be read.
fn apply_all(tables: &mut Vec<Table>, file: &str, text: &str) -> Vec<usize> {
    let dialects: [&dyn Dialect; 5] = [
        &PostgreSqlDialect {},
        &MySqlDialect {},
        &SQLiteDialect {},
        &MsSqlDialect {},
        &GenericDialect,
    ];
    let mut failures = Vec::new();
    for (line, text) in statements(text).into_iter().flat_map(unguarded) {
        let words: Vec<String> = text
            .split(|mark: char| mark.is_whitespace() || mark == '(')
            .filter(|word| !word.is_empty())
            .take(8)
            .map(str::to_lowercase)
            .collect();
        let is_ddl = words
            .first()
            .is_some_and(|verb| ["create", "alter", "drop", "rename"].contains(&verb.as_str()));
        let Some(at) = words.iter().take(3).position(|word| word == "table").filter(|_| is_ddl)
        else {
            continue;
        };
        match dialects.iter().find_map(|dialect| Parser::parse_sql(*dialect, &text).ok()) {
            Some(parsed) => {
                parsed.into_iter().for_each(|statement| apply(tables, statement, file, line))
            }
            None => {
                failures.push(line);
                let Some(name) = words[at + 1..]
                    .iter()
                    .find(|word| !["if", "not", "exists", "only"].contains(&word.as_str()))
                else {
                    continue;
                };
                tables.extend(
                    (words[0] == "create")
                        .then(|| Table::new(&plain(name), Origin::Sql, file, line)),
                );
                tables
                    .iter_mut()
                    .filter(|table| table.is_called(name))
                    .for_each(|table| table.is_partial = true);
            }
        }
    }
    failures
}

fn rename(tables: &mut [Table], old: &str, new: &str) {
    for table in tables {
        let names =
            table.foreign_keys.iter_mut().map(|key| &mut key.references).chain([&mut table.name]);
        names.filter(|name| fold(name) == fold(old)).for_each(|name| *name = new.into());
    }
}

fn apply(tables: &mut Vec<Table>, statement: Statement, file: &str, line: usize) {
    match statement {
        Statement::CreateTable(create) => {
            let mut table = Table::new(&plain(&create.name), Origin::Sql, file, line);
            table.is_partial = create.columns.is_empty() || create.inherits.is_some();
            create.columns.iter().for_each(|column| table.add_column(column));
            create.constraints.iter().for_each(|constraint| table.constrain(constraint));
            // A dump of the schema beside the migrations repeats their tables.
            if tables.iter().all(|known| !known.is_called(&table.name)) {
                tables.push(table);
            }
        }
        Statement::Drop { object_type: ObjectType::Table, names, .. } => {
            tables.retain(|table| !names.iter().any(|name| table.is_called(&plain(name))))
        }
        Statement::RenameTable(renames) => renames
            .iter()
            .for_each(|pair| rename(tables, &plain(&pair.old_name), &plain(&pair.new_name))),
        Statement::AlterTable(alter) => {
            let name = plain(&alter.name);
            for change in &alter.operations {
                match change {
                    Change::RenameTable {
                        table_name: RenameTableNameKind::As(new) | RenameTableNameKind::To(new),
                    } => rename(tables, &name, &plain(new)),
                    _ => tables
                        .iter_mut()
                        .filter(|table| table.is_called(&name))
                        .for_each(|table| table.alter(change)),
                }
            }
        }
        _ => {}
    }
}

impl Table {
    fn add_key(&mut self, key: &ForeignKeyConstraint, columns: Vec<String>, name: Option<String>) {
        // PostgreSQL's name for a key that was given none.
        let constraint = name
            .or(key.name.as_ref().map(plain))
            .unwrap_or_else(|| format!("{}_{}_fkey", self.name, columns.join("_")));
        self.foreign_keys.push(ForeignKey {
            columns,
            references: plain(&key.foreign_table),
            constraint,
        });
    }

    fn add_column(&mut self, definition: &ColumnDef) {
        let mut column = Column {
            name: plain(&definition.name),
            r#type: definition.data_type.to_string(),
            ..Column::default()
        };
        for option in &definition.options {
            match &option.option {
                ColumnOption::NotNull => column.not_null = true,
                ColumnOption::PrimaryKey(_) => (column.not_null, column.unique) = (true, true),
                ColumnOption::Unique(_) => column.unique = true,
                ColumnOption::ForeignKey(key) => {
                    self.add_key(key, vec![column.name.clone()], option.name.as_ref().map(plain))
                }
                _ => {}
            }
        }
        if self.column(&column.name).is_none() {
            self.columns.push(column);
        }
    }

    fn edit(&mut self, name: impl ToString, change: impl Fn(&mut Column)) {
        let name = fold(&name.to_string());
        self.columns.iter_mut().filter(|column| fold(&column.name) == name).for_each(change);
    }

    fn constrain(&mut self, constraint: &TableConstraint) {
        match constraint {
            TableConstraint::ForeignKey(key) => {
                self.add_key(key, key.columns.iter().map(plain).collect(), None)
            }
            TableConstraint::Unique(unique) if let [only] = &unique.columns[..] => {
                self.edit(only, |column| column.unique = true)
            }
            TableConstraint::PrimaryKey(key) => key.columns.iter().for_each(|name| {
                self.edit(name, |column| {
                    (column.not_null, column.unique) =
                        (true, column.unique || key.columns.len() == 1)
                })
            }),
            _ => {}
        }
    }

    fn rename_column(&mut self, old: &str, new: &str) {
        self.edit(old, |column| column.name = new.into());
        self.foreign_keys
            .iter_mut()
            .flat_map(|key| &mut key.columns)
            .filter(|column| fold(column) == fold(old))
            .for_each(|column| *column = new.into());
    }

    fn alter(&mut self, change: &Change) {
        match change {
            Change::AddColumn { column_def, .. } => self.add_column(column_def),
            Change::AddConstraint { constraint, .. } => self.constrain(constraint),
            Change::DropConstraint { name, .. } | Change::DropForeignKey { name, .. } => {
                self.foreign_keys.retain(|key| fold(&key.constraint) != fold(&name.value))
            }
            Change::DropColumn { column_names, .. } => {
                let is_dropped = |column: &String| {
                    column_names.iter().any(|name| fold(&name.value) == fold(column))
                };
                self.columns.retain(|column| !is_dropped(&column.name));
                self.foreign_keys.retain(|key| !key.columns.iter().any(is_dropped));
            }
            Change::RenameColumn { old_column_name: old, new_column_name: new }
            | Change::ChangeColumn { old_name: old, new_name: new, .. } => {
                self.rename_column(&old.value, &new.value)
            }
            Change::ModifyColumn { col_name, data_type, options, .. } => {
                self.edit(col_name, |column| {
                    (column.r#type, column.not_null) =
                        (data_type.to_string(), options.contains(&ColumnOption::NotNull))
                })
            }
            Change::AlterColumn { column_name, op } => self.edit(column_name, |column| match op {
                AlterColumnOperation::SetNotNull => column.not_null = true,
                AlterColumnOperation::DropNotNull => column.not_null = false,
                AlterColumnOperation::SetDataType { data_type, .. } => {
                    column.r#type = data_type.to_string()
                }
                _ => {}
            }),
            _ => {}
        }
    }
}
