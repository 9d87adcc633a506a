//! The models of a Prisma schema.

use super::{Column, Origin, Table};

fn between<'t>(text: &'t str, opener: &str, closer: char) -> Option<&'t str> {
    text.split_once(opener)?.1.split(closer).next()
}

/// The name in `@map("x")` or `@map(name: "x")`.
fn mapped<'t>(line: &'t str, attribute: &str) -> Option<&'t str> {
    between(line, attribute, ')')?.split('"').nth(1)
}

pub(super) fn read(file: &str, text: &str) -> Vec<Table> {
    let lines: Vec<&str> =
        text.lines().map(|line| line.split("//").next().unwrap_or("").trim()).collect();
    let model_of = |line: &str| {
        line.strip_prefix("model ").map(|rest| rest.trim_end_matches('{').trim().to_owned())
    };
    let models: Vec<String> = lines.iter().filter_map(|line| model_of(line)).collect();
    let mut tables = Vec::new();
    for (at, model) in lines.iter().enumerate().filter_map(|(at, line)| Some((at, model_of(line)?)))
    {
        let mut table = Table {
            model: Some(model.clone()),
            ..Table::new(&model, Origin::Prisma, file, at + 1)
        };
        for line in lines[at + 1..].iter().take_while(|line| !line.starts_with('}')) {
            let mut words = line.split_whitespace();
            match (words.next(), words.next()) {
                (Some(first), _) if first.starts_with("@@") => {
                    mapped(line, "@@map(").into_iter().for_each(|name| table.name = name.into());
                    mapped(line, "@@schema(").into_iter().for_each(|schema| table.move_to(schema));
                }
                (Some(name), Some(kind)) => {
                    let bare = kind.trim_end_matches(['?', '[', ']']);
                    if let Some(fields) = between(&line.replace(' ', ""), "fields:[", ']') {
                        table.relations.push(name.into());
                        table.refer(fields.split(',').map(String::from).collect(), bare);
                    } else if models.iter().any(|model| model == bare) {
                        table.relations.push(name.into());
                        table.many_to_many.extend(kind.ends_with("[]").then(|| bare.to_owned()));
                    } else {
                        let (column, is_key) = (mapped(line, "@map("), line.contains("@id"));
                        table.columns.push(Column {
                            name: column.unwrap_or(name).into(),
                            field: column.map(|_| name.into()),
                            r#type: bare.into(),
                            not_null: !kind.ends_with('?'),
                            unique: is_key || line.contains("@unique"),
                        });
                    }
                }
                _ => {}
            }
        }
        let columns = table.clone();
        for column in table.foreign_keys.iter_mut().flat_map(|key| &mut key.columns) {
            columns.column(column).into_iter().for_each(|own| column.clone_from(&own.name));
        }
        tables.push(table);
    }
    // A list on one side alone is the far end of a foreign key.
    let lists: Vec<(Option<String>, String)> = tables
        .iter()
        .flat_map(|table| {
            table.many_to_many.iter().map(|other| (table.model.clone(), other.clone()))
        })
        .collect();
    for table in &mut tables {
        let own = table.model.clone().unwrap_or_default();
        table.many_to_many.retain(|other| lists.contains(&(Some(other.clone()), own.clone())));
    }
    tables
}
