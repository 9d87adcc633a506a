//! The files, entities and functions that a spec names, with the fields that it gives them.

use gatewright_codemap::tables::{fold, tables_in_sql};
use gatewright_codemap::{Kind, Language, SourceFile};
use gatewright_prose::phrases::has_any;
use gatewright_source::markdown::Markdown;
use gatewright_source::text::lines;
use gatewright_source::{Span, path};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ClaimKind;
use crate::words;

pub(super) struct Claim {
    pub name: String,
    pub kind: ClaimKind,
    pub at: usize,
    pub fields: Vec<String>,
    /// It may be a value or a parameter, so it counts only if the code has it.
    pub is_doubtful: bool,
}

const DATA_FILES: &[&str] = &[
    "rst", "mdx", "adoc", "cfg", "ini", "xml", "sql", "json", "yaml", "yml", "toml", "md", "html",
    "css", "prisma", "txt", "csv", "proto", "graphql",
];
const NOISE: &[&str] = &[
    "true",
    "false",
    "null",
    "none",
    "string",
    "int",
    "bool",
    "boolean",
    "integer",
    "text",
    "date",
    "datetime",
    "uuid",
    "optional",
    "list",
    "error",
    "exception",
];

/// What languages and common libraries provide. A project may still have its own of that name.
const PLATFORM: &str = "Array Buffer Error JSON KeyError Map Math Object Option Promise Record Response Result \
    RuntimeError Set TypeError ValueError Vec console fetch print setTimeout useEffect useMemo useRef useState";

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// The name that opens a table's cell or a list's item.
fn leading_name(text: &str) -> Option<&str> {
    let bare = text.trim().trim_start_matches(['`', '*']);
    Some(
        &bare[..bare
            .find(|next: char| !next.is_alphanumeric() && next != '_')
            .unwrap_or(bare.len())],
    )
    .filter(|name| is_name(name))
}

fn of_code_span(code: &str, line: &str, at: usize) -> Option<Claim> {
    let claim = |name: &str, kind, is_doubtful| {
        let is_platform = PLATFORM.split(' ').any(|known| name.split('.').next() == Some(known));
        let is_doubtful = is_doubtful || is_platform;
        Some(Claim { name: name.into(), kind, at, fields: Vec::new(), is_doubtful })
    };
    let (name, is_call) = code.split_once('(').map_or((code, false), |(name, _)| (name, true));
    // `Kettle#heat` is how JSDoc and Javadoc write a member, and `Kettle.#heat` is a private one.
    let name = match name.split_once('#') {
        Some((owner, member)) if is_name(owner) => format!("{owner}.{member}"),
        _ => name
            .trim_start_matches("this.")
            .trim_start_matches("self.")
            .replace("::", ".")
            .replace(".prototype.", "."),
    };
    let says = |nouns: &[&str]| {
        nouns.iter().any(|noun| {
            line.contains(&format!("`{code}` {noun}"))
                || line.to_lowercase().contains(&format!("{noun} `{}`", code.to_lowercase()))
        })
    };
    let is_typed = says(&["table", "model", "class", "entity", "struct"]);
    match () {
        () if code.len() < 3 || NOISE.contains(&name.to_lowercase().as_str()) => None,
        () if ["Node.js", "Next.js", "Vue.js", "Nuxt.js", "Express.js"].contains(&code) => None,
        () if !is_call
            && !code.contains([' ', '*', '=', ':', '<', '{', '$'])
            && !code.starts_with(['/', '-', '~'])
            && (words::is_source_file(code)
                || path::has_extension(code, DATA_FILES)
                || code.ends_with('/')) =>
        {
            claim(code, ClaimKind::File, false)
        }
        () if !name
            .split('.')
            .all(|part| is_name(part.strip_prefix(['#', '$']).unwrap_or(part)))
            || (name == name.to_uppercase() && !name.contains('_')) =>
        {
            None
        }
        () if is_call || says(&["function", "method"]) => claim(&name, ClaimKind::Function, false),
        () => {
            let is_a_class = name.starts_with(char::is_uppercase) && !name.contains('_');
            claim(&name, ClaimKind::Entity, !is_typed && !is_a_class)
        }
    }
}

/// "### Loan", "### `loans` table", "### Model: Loan"
fn entity_in_heading(title: &str) -> Option<&str> {
    const NOUNS: &[&str] = &[
        "table", "model", "entity", "class", "new", "the", "extended", "existing", "modified",
        "schema", "fields", "data", "type",
    ];
    let mut names = title
        .split(|mark: char| !mark.is_alphanumeric() && mark != '_')
        .filter(|word| is_name(word) && !NOUNS.contains(&word.to_lowercase().as_str()));
    names.next().filter(|_| names.next().is_none())
}

fn of_code_block(language: &str, code: &str, at: usize) -> Vec<Claim> {
    let claim = |name: &str, fields| Claim {
        name: name.into(),
        kind: ClaimKind::Entity,
        at: at + code.find(name).unwrap_or(0),
        fields,
        is_doubtful: false,
    };
    let extension = match language {
        "python" => "py",
        "typescript" => "ts",
        "javascript" => "js",
        "rust" => "rs",
        "csharp" | "c#" => "cs",
        other => other,
    };
    let Some(language) = Language::of(&format!("spec.{extension}"), "") else {
        return tables_in_sql(code)
            .iter()
            .map(|table| {
                claim(&table.name, table.columns.iter().map(|column| column.name.clone()).collect())
            })
            .collect();
    };
    let file = SourceFile::read(String::new(), language, code.into());
    let fields = |class: Span| {
        let own = file.symbols.iter().filter(|field| {
            field.kind == Kind::Field
                && file.parent(field).is_some_and(|parent| parent.span == class)
        });
        own.map(|field| file.name(field).to_owned())
            .filter(|name| !name.starts_with("__"))
            .collect()
    };
    file.symbols
        .iter()
        .filter(|symbol| matches!(symbol.kind, Kind::Class | Kind::Interface | Kind::Type))
        .map(|class| claim(file.name(class), fields(class.span)))
        .collect()
}

pub(super) fn read(text: &str, markdown: &Markdown) -> Vec<Claim> {
    let mut claims: Vec<Claim> = Vec::new();
    for block in &markdown.code_blocks {
        claims.extend(of_code_block(
            &block.language.map_or("", |name| name.of(text)).to_lowercase(),
            block.content.of(text),
            block.content.start(),
        ));
    }
    // The entity whose fields a table or a list may give next.
    let (mut subject, mut lists_fields): (Option<usize>, bool) = (None, false);
    for span in lines(text, Span::new(0, text.len())).filter(|span| {
        markdown.code_block_at(span.start()).is_none()
            && markdown.comment_at(span.start()).is_none()
    }) {
        let (line, at) = (span.of(text).trim(), span.start());
        let in_data_model = || {
            markdown.headings_above(at).any(|heading| {
                has_any(
                    &heading.text.to_lowercase(),
                    &["data model*", "schema*", "entities", "models", "tables", "database"],
                )
            })
        };
        let cell = line.strip_prefix('|').map(|row| row.split('|').next().unwrap_or(""));
        let item = line.strip_prefix(['-', '*']).filter(|item| item.starts_with(' '));
        let mut own: Vec<Claim> = line
            .split('`')
            .skip(1)
            .step_by(2)
            .filter_map(|code| of_code_span(code.trim(), line, at))
            .collect();
        let opens_with_field = |item: &&str| {
            own.first().is_none_or(|first| first.kind == ClaimKind::Entity && first.is_doubtful)
                && (item.trim_start().starts_with('`') || in_data_model())
        };
        let field =
            cell.filter(|_| lists_fields).or(item.filter(opens_with_field)).and_then(leading_name);
        match (subject, field) {
            _ if cell.is_some_and(|title| {
                has_any(
                    &title.to_lowercase(),
                    &["field", "fields", "column", "columns", "attribute", "property", "name"],
                )
            }) && !lists_fields =>
            {
                lists_fields = true;
                continue;
            }
            (Some(subject), Some(field)) => {
                claims[subject].fields.push(field.into());
                claims[subject].is_doubtful = false;
                continue;
            }
            _ if line.is_empty() || cell.is_some() && own.is_empty() => {
                lists_fields &= !line.is_empty();
                continue;
            }
            _ => {}
        }
        let says_fields = has_any(
            &line.to_lowercase(),
            &["field*", "column*", "attribute*", "has", "with", "gains", "stores", "holds"],
        ) || line.contains("` (`")
            || line.contains("`: `");
        let head = own.iter().position(|claim| {
            claim.kind == ClaimKind::Entity
                && !claim.name.contains('.')
                && (!claim.is_doubtful || in_data_model())
        });
        if let Some(head) = head.filter(|_| says_fields) {
            // Short names such as `id` are ignored elsewhere, but in a list of fields they count.
            let later = line
                .split('`')
                .skip(1)
                .step_by(2)
                .skip_while(|code| code.trim() != own[head].name)
                .skip(1);
            let is_field = |code: &&str| {
                is_name(code)
                    && code.starts_with(char::is_lowercase)
                    && !own.iter().any(|claim| claim.name == *code && !claim.is_doubtful)
            };
            own[head].fields = later.filter(is_field).map(String::from).collect();
            own[head].is_doubtful &= own[head].fields.is_empty();
        }
        let title = line.starts_with('#').then(|| entity_in_heading(line)).flatten().filter(|_| {
            own.is_empty()
                && (in_data_model() || has_any(&line.to_lowercase(), &["table", "model"]))
        });
        if let Some(name) = title.filter(|name| {
            !["entities", "models", "tables", "database"].contains(&name.to_lowercase().as_str())
        }) {
            own.push(Claim {
                name: name.into(),
                kind: ClaimKind::Entity,
                at,
                fields: Vec::new(),
                is_doubtful: true,
            });
        }
        if line.starts_with('#') || head.is_some() {
            let introduces = line.starts_with('#') || line.ends_with(':') || in_data_model();
            subject = head
                .or(title.map(|_| 0))
                .filter(|head| introduces && *head < own.len())
                .map(|head| claims.len() + head);
        }
        claims.extend(own);
    }
    let is_excluded = |title: &str| has_any(&title.to_lowercase(), &["out of scope", "non-goal*"]);
    claims.retain(|claim| {
        !markdown.headings_above(claim.at).any(|heading| is_excluded(&heading.text))
    });
    merged(claims)
}

fn merged(mut claims: Vec<Claim>) -> Vec<Claim> {
    claims.sort_by_key(|claim| claim.at);
    let fields: FxHashSet<String> =
        claims.iter().flat_map(|claim| &claim.fields).map(|field| fold(field)).collect();
    let (mut kept, mut places) = (Vec::<Claim>::new(), FxHashMap::default());
    for claim in claims
        .into_iter()
        .filter(|claim| !claim.is_doubtful || !fields.contains(&fold(&claim.name)))
    {
        let at = *places.entry(claim.name.clone()).or_insert(kept.len());
        if at == kept.len() {
            kept.push(Claim { fields: Vec::new(), name: claim.name.clone(), ..claim });
        }
        let first = &mut kept[at];
        if first.is_doubtful {
            (first.is_doubtful, first.kind) = (claim.is_doubtful, claim.kind);
        }
        for field in claim.fields {
            first.fields.extend((!first.fields.contains(&field)).then_some(field));
        }
    }
    kept
}
