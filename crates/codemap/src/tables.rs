//! Tables, columns and foreign keys. SQL and each ORM give their own, so that one cannot vouch for another.

mod alembic;
mod prisma;
mod python;
mod sql;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::alembic::is_revision;
pub use self::sql::tables_in_sql;
use crate::CodeMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Sql,
    Prisma,
    SqlAlchemy,
    Django,
    Alembic,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Table {
    pub name: String,
    /// The SQL schema, unless that is the default one.
    pub schema: Option<String>,
    /// The class or model that maps it.
    pub model: Option<String>,
    pub origin: Origin,
    pub path: String,
    pub line: usize,
    pub columns: Vec<Column>,
    pub foreign_keys: Vec<ForeignKey>,
    /// The tables that the ORM joins it to by itself.
    pub many_to_many: Vec<String>,
    /// A Prisma model's fields that are no columns.
    #[serde(skip)]
    pub relations: Vec<String>,
    /// A statement about it could not be read, so it may have more than is listed.
    pub is_partial: bool,
    /// Its other definitions, as `path:line`.
    pub also_defined_at: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Column {
    pub name: String,
    /// The model's name for it, where that differs.
    pub field: Option<String>,
    pub r#type: String,
    pub not_null: bool,
    pub unique: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ForeignKey {
    pub columns: Vec<String>,
    /// With its schema, unless that is the default one.
    pub references: String,
    #[serde(skip)]
    constraint: String,
}

/// The last part of a name, whatever its letter case, underscores and quotes.
pub fn fold(name: &str) -> String {
    name.rsplit('.')
        .next()
        .unwrap_or("")
        .chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

fn unquoted(name: &str) -> &str {
    name.trim_matches(['"', '`', '[', ']', '\'', ' '])
}

/// The `billing` of `billing.invoices`. The default schemas of databases count as none.
pub fn schema_of(name: &str) -> Option<String> {
    let schema = unquoted(name.rsplit('.').nth(1)?).to_lowercase();
    (!["public", "dbo", "main"].contains(&schema.as_str())).then_some(schema)
}

/// The last part of a name, without its quotes.
fn plain(name: impl ToString) -> String {
    unquoted(name.to_string().rsplit('.').next().unwrap_or("")).to_owned()
}

/// A table's name without quotes, and with its schema unless that is the default one.
fn qualified(name: &str) -> String {
    schema_of(name).map_or_else(|| plain(name), |schema| format!("{schema}.{}", plain(name)))
}

/// Each table once. The migrations' definition comes before a model's, unless it is partial.
pub fn distinct(tables: &[Table]) -> Vec<Table> {
    let (mut distinct, mut places) = (Vec::<Table>::new(), rustc_hash::FxHashMap::default());
    for table in tables {
        let at = *places.entry((&table.schema, fold(&table.name))).or_insert(distinct.len());
        let mut other = table.clone();
        let Some(known) = distinct.get_mut(at) else {
            distinct.push(other);
            continue;
        };
        if known.is_partial && !other.is_partial {
            std::mem::swap(known, &mut other);
        }
        known.also_defined_at.push(format!("{}:{}", other.path, other.line));
        known.also_defined_at.extend(other.also_defined_at);
        known.model = known.model.take().or(other.model);
        if known.many_to_many.is_empty() {
            known.many_to_many = other.many_to_many;
        }
    }
    distinct
}

impl Table {
    /// `name` may have a schema before it.
    fn new(name: &str, origin: Origin, path: &str, line: usize) -> Self {
        Self {
            name: plain(name),
            schema: schema_of(name),
            model: None,
            origin,
            path: path.into(),
            line,
            columns: Vec::new(),
            foreign_keys: Vec::new(),
            many_to_many: Vec::new(),
            relations: Vec::new(),
            is_partial: false,
            also_defined_at: Vec::new(),
        }
    }

    /// With its schema, unless that is the default one.
    pub fn full_name(&self) -> String {
        self.schema
            .as_ref()
            .map_or_else(|| self.name.clone(), |schema| format!("{schema}.{}", self.name))
    }

    /// By its own name or its model's. A name with no schema fits a table in any.
    pub fn is_called(&self, name: &str) -> bool {
        let is_in_schema = !name.contains('.') || schema_of(name) == self.schema;
        (is_in_schema && fold(&self.name) == fold(name))
            || self.model.as_ref().is_some_and(|model| {
                // `models.Loan` names a module, and `audit.loan` a schema.
                fold(model) == fold(name) && (is_in_schema || *model == plain(name))
            })
    }

    /// A name with no schema means the default one.
    pub fn is_exactly(&self, name: &str) -> bool {
        fold(&self.name) == fold(name) && self.schema == schema_of(name)
    }

    fn move_to(&mut self, schema: &str) {
        self.schema = schema_of(&format!("{schema}.{}", self.name));
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| {
            [&column.name].into_iter().chain(&column.field).any(|own| fold(own) == fold(name))
        })
    }

    fn refer(&mut self, columns: Vec<String>, references: &str) {
        self.foreign_keys.push(ForeignKey {
            columns,
            references: qualified(references),
            constraint: String::new(),
        });
    }
}

/// The tables, and each file that could not be read whole, with why.
pub(crate) fn read(
    map: &CodeMap,
    schemas: Vec<(String, String)>,
) -> (Vec<Table>, Vec<(String, String)>) {
    let (of_prisma, of_sql): (Vec<_>, Vec<_>) =
        schemas.into_iter().partition(|(file, _)| file.to_lowercase().ends_with(".prisma"));
    let (mut tables, mut unread) = sql::read(of_sql);
    let (migrated, unread_migrations) = alembic::read(map);
    tables.extend(migrated);
    unread.extend(unread_migrations);
    let mut models: Vec<Table> = of_prisma
        .iter()
        .flat_map(|(file, text)| prisma::read(file, text))
        .chain(python::read(map))
        .collect();
    // An ORM refers to a model, and we want its table.
    let names: rustc_hash::FxHashMap<String, String> = models
        .iter()
        .rev()
        .filter_map(|table| Some((table.model.clone()?, table.full_name())))
        .collect();
    for table in &mut models {
        for target in table
            .foreign_keys
            .iter_mut()
            .map(|key| &mut key.references)
            .chain(&mut table.many_to_many)
        {
            names.get(target.as_str()).into_iter().for_each(|name| target.clone_from(name));
        }
    }
    tables.extend(models);
    (tables, unread)
}
