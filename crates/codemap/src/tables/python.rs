//! SQLAlchemy, SQLModel and Django models, from the fields of their classes.

use gatewright_source::path;

use super::{Column, Origin, Table};
use crate::extract::chain_end;
use crate::{CodeMap, Kind, Language, SymbolId};

/// A statement such as `title: Mapped[str] = mapped_column("name", String(80))`.
struct Assignment {
    name: String,
    annotation: String,
    /// The last name of what is called.
    callee: String,
    /// With no white space, and with double quotes.
    arguments: String,
}

impl Assignment {
    fn of(map: &CodeMap, id: SymbolId) -> Self {
        let (symbol, text) = (map.symbol(id), &map.files[id.file()].text);
        let lines = text[symbol.name.end()..symbol.span.end()]
            .lines()
            .map(|line| line.split(" #").next().unwrap_or(""));
        let code: String = lines
            .flat_map(str::chars)
            .filter(|character| !character.is_whitespace())
            .collect::<String>()
            .replace('\'', "\"");
        let (annotation, value) = code.split_once('=').unwrap_or((&code, ""));
        let (callee, arguments) = value.split_at(chain_end(value, 0));
        Self {
            name: map.name(id).into(),
            annotation: annotation.into(),
            callee: callee.rsplit('.').next().unwrap_or("").into(),
            arguments: arguments.into(),
        }
    }
}

/// The string or the name that follows `lead`.
fn value_after<'a>(arguments: &'a str, lead: &str) -> Option<&'a str> {
    let rest = arguments.split_once(lead)?.1;
    match rest.strip_prefix('"') {
        Some(string) => string.split('"').next(),
        None => Some(&rest[..chain_end(rest, 0)])
            .filter(|name| !name.is_empty() && !rest[name.len()..].starts_with('=')),
    }
}

fn last_name(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or("")
}

pub(super) fn read(map: &CodeMap) -> Vec<Table> {
    let may_hold_models = |file: &usize| {
        let file = &map.files[*file];
        file.language == Language::Python
            && ["models", "Column", "__tablename__", "SQLModel"]
                .iter()
                .any(|word| file.text.contains(word) || file.path.contains(word))
    };
    let table = |id: SymbolId| match map.symbol(id).kind {
        Kind::Class => of_class(map, id),
        Kind::Constant => of_core_table(map, id),
        _ => None,
    };
    (0..map.files.len())
        .filter(may_hold_models)
        .flat_map(|file| map.symbols_in(file))
        .filter_map(table)
        .collect()
}

/// The fields that are written in the class's body, and not set by a method.
fn declared(map: &CodeMap, class: SymbolId) -> Vec<Assignment> {
    let is_declared = |id: &SymbolId| {
        map.symbol(*id).kind == Kind::Field
            && map.symbol(*id).span.start() == map.symbol(*id).name.start()
    };
    map.children(class).filter(is_declared).map(|id| Assignment::of(map, id)).collect()
}

fn head(map: &CodeMap, class: SymbolId) -> String {
    let symbol = map.symbol(class);
    map.files[class.file()].text[symbol.name.end()..(symbol.body as usize).max(symbol.name.end())]
        .replace(' ', "")
}

fn of_class(map: &CodeMap, class: SymbolId) -> Option<Table> {
    let (own, model, family) = (declared(map, class), map.name(class), map.family(class));
    let options = map
        .children(class)
        .find(|inner| map.name(*inner) == "Meta")
        .map(|meta| declared(map, meta))
        .unwrap_or_default();
    let setting = |name: &str| own.iter().chain(&options).find(|field| field.name == name);
    if ["abstract", "__abstract__", "proxy"]
        .iter()
        .any(|name| setting(name).is_some_and(|field| field.callee == "True"))
    {
        return None;
    }
    let heads: String = family.iter().map(|kin| head(map, *kin)).collect();
    let has_columns =
        own.iter().any(|field| ["Column", "mapped_column"].contains(&field.callee.as_str()));
    let is_sqlmodel = head(map, class).contains("table=True");
    let imports_django = || {
        map.files[class.file()].text.contains("django.db")
            && own.iter().any(|field| {
                field.callee.ends_with("Field") || field.callee.ends_with("ForeignKey")
            })
    };
    let named = |name: &str| value_after(&setting(name)?.arguments, "").map(String::from);
    let (origin, name) = match named("__tablename__") {
        Some(name) => (Origin::SqlAlchemy, name),
        None if is_sqlmodel || (has_columns && heads.contains(".Model")) => {
            (Origin::SqlAlchemy, model.to_lowercase())
        }
        None if heads.contains("models.Model")
            || (heads.contains('(')
                && !heads.contains("Form")
                && imports_django()
                && !heads.contains("Serializer")) =>
        {
            let app = map
                .path(class)
                .rsplit('/')
                .skip(1)
                .find(|folder| *folder != "models")
                .unwrap_or(path::stem(map.path(class)));
            (
                Origin::Django,
                named("db_table").unwrap_or_else(|| format!("{app}_{}", model.to_lowercase())),
            )
        }
        None => return None,
    };
    let mut table = Table {
        model: Some(model.into()),
        ..Table::new(&name, origin, map.path(class), map.symbol(class).line as usize)
    };
    let fields: Vec<Assignment> = family.iter().flat_map(|kin| declared(map, *kin)).collect();
    for field in &fields {
        match origin {
            _ if table.column(&field.name).is_some() => {}
            Origin::Django => add_django_field(&mut table, field, model),
            _ => add_alchemy_field(&mut table, field, is_sqlmodel),
        }
    }
    if origin == Origin::Django
        && !fields.iter().any(|field| field.arguments.contains("primary_key=True"))
    {
        table.columns.insert(
            0,
            Column {
                name: "id".into(),
                field: None,
                r#type: "AutoField".into(),
                not_null: true,
                unique: true,
            },
        );
    }
    // A base from a library, such as Django's user, has fields that cannot be seen from here.
    table.is_partial = origin == Origin::Django
        && !heads.split(|mark: char| !mark.is_alphanumeric()).any(|base| base == "Model");
    Some(table)
}

fn add_django_field(
    table: &mut Table,
    Assignment { name, callee, arguments, .. }: &Assignment,
    model: &str,
) {
    let target = || {
        let written = value_after(arguments, "to=")
            .or_else(|| value_after(arguments, "("))
            .map_or("", last_name);
        match written {
            "self" => model,
            "AUTH_USER_MODEL" | "get_user_model" => "User",
            _ => written,
        }
    };
    let is_key = ["ForeignKey", "OneToOneField"].iter().any(|key| callee.ends_with(key));
    if callee == "ManyToManyField" {
        table.many_to_many.push(target().into());
    } else if is_key || callee.ends_with("Field") {
        let column = value_after(arguments, "db_column=")
            .map_or_else(|| if is_key { format!("{name}_id") } else { name.clone() }, String::from);
        if is_key {
            table.refer(vec![column.clone()], target());
        }
        let unique = callee == "OneToOneField"
            || ["unique=True", "primary_key=True"].iter().any(|option| arguments.contains(option));
        table.columns.push(Column {
            field: (column != *name).then(|| name.clone()),
            name: column,
            r#type: callee.clone(),
            not_null: !arguments.contains("null=True"),
            unique,
        });
    }
}

fn add_alchemy_column(table: &mut Table, field: Option<&str>, annotation: &str, arguments: &str) {
    let named = arguments.strip_prefix("(\"").and_then(|rest| rest.split('"').next());
    let Some(name) = named.or(field) else { return };
    if let Some(target) =
        value_after(arguments, "ForeignKey(").or_else(|| value_after(arguments, "foreign_key="))
    {
        table.refer(vec![name.into()], target.rsplit_once('.').map_or(target, |(table, _)| table));
    }
    let first = arguments
        .trim_start_matches('(')
        .split(',')
        .nth(usize::from(named.is_some()))
        .filter(|first| !first.contains('=') && !first.contains("ForeignKey") && *first != ")");
    let kind = first.map_or(annotation.trim_start_matches(':'), |first| {
        last_name(if first.matches(')').count() > first.matches('(').count() {
            &first[..first.len() - 1]
        } else {
            first
        })
    });
    let is_required = !annotation.is_empty()
        && !["Optional", "None"].iter().any(|word| annotation.contains(word))
        && !arguments.contains("nullable=True");
    let is_key = arguments.contains("primary_key=True");
    table.columns.push(Column {
        name: name.into(),
        field: field.filter(|field| *field != name).map(String::from),
        r#type: kind.into(),
        not_null: is_key || is_required || arguments.contains("nullable=False"),
        unique: is_key || arguments.contains("unique=True"),
    });
}

fn add_table_options(table: &mut Table, arguments: &str) {
    let schema = ["\"schema\":\"", ",schema=\""]
        .iter()
        .find_map(|lead| arguments.split_once(lead)?.1.split('"').next());
    schema.into_iter().for_each(|schema| table.move_to(schema));
    for constraint in arguments.split("ForeignKeyConstraint([").skip(1) {
        let Some((columns, rest)) = constraint.split_once(']') else { continue };
        let target = value_after(rest, "[").and_then(|column| Some(column.rsplit_once('.')?.0));
        target.into_iter().for_each(|target| {
            table.refer(columns.split('"').skip(1).step_by(2).map(String::from).collect(), target)
        });
    }
}

fn add_alchemy_field(
    table: &mut Table,
    Assignment { name, annotation, callee, arguments }: &Assignment,
    is_sqlmodel: bool,
) {
    let is_annotated = annotation.contains("Mapped[") || (is_sqlmodel && !annotation.is_empty());
    match callee.to_lowercase().as_str() {
        _ if name == "__table_args__" => add_table_options(table, arguments),
        "relationship" => {}
        "column" | "mapped_column" => add_alchemy_column(table, Some(name), annotation, arguments),
        _ if is_annotated => add_alchemy_column(table, Some(name), annotation, arguments),
        _ => {}
    }
}

/// `loans = Table("loans", metadata, Column("id", Integer), …)`
fn of_core_table(map: &CodeMap, constant: SymbolId) -> Option<Table> {
    let Assignment { arguments, .. } = Some(Assignment::of(map, constant))
        .filter(|made| made.callee == "Table" && made.arguments.contains("Column("))?;
    let mut table = Table::new(
        value_after(&arguments, "(")?,
        Origin::SqlAlchemy,
        map.path(constant),
        map.symbol(constant).line as usize,
    );
    arguments
        .split("Column")
        .skip(1)
        .for_each(|column| add_alchemy_column(&mut table, None, "", column));
    add_table_options(&mut table, &arguments);
    Some(table)
}
