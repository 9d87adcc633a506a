//! Tables, columns and foreign keys. SQL and each ORM give their own, so that one cannot vouch for another.

mod prisma;
mod python;
mod sql;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::sql::tables_in_sql;
use crate::CodeMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Sql,
    Prisma,
    SqlAlchemy,
    Django,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Table {
    pub name: String,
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

impl Table {
    fn new(name: &str, origin: Origin, path: &str, line: usize) -> Self {
        Self {
            name: name.into(),
            model: None,
            origin,
            path: path.into(),
            line,
            columns: Vec::new(),
            foreign_keys: Vec::new(),
            many_to_many: Vec::new(),
            relations: Vec::new(),
            is_partial: false,
        }
    }

    /// By its own name or its model's.
    pub fn is_called(&self, name: &str) -> bool {
        [&self.name].into_iter().chain(&self.model).any(|own| fold(own) == fold(name))
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| {
            [&column.name].into_iter().chain(&column.field).any(|own| fold(own) == fold(name))
        })
    }

    fn refer(&mut self, columns: Vec<String>, references: &str) {
        self.foreign_keys.push(ForeignKey {
            columns,
            references: references.into(),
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
    let (mut tables, unread) = sql::read(of_sql);
    let mut models: Vec<Table> = of_prisma
        .iter()
        .flat_map(|(file, text)| prisma::read(file, text))
        .chain(python::read(map))
        .collect();
    // An ORM refers to a model, and we want its table.
    let names: rustc_hash::FxHashMap<String, String> = models
        .iter()
        .rev()
        .filter_map(|table| Some((table.model.clone()?, table.name.clone())))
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
