//! Reads each language's imports into one form.

use tree_sitter::Node;

use crate::Language;
use crate::extract::TOP;

pub(crate) const EVERYTHING: &str = "*";
/// What a Java file's own package is filed under.
pub(crate) const PACKAGE: &str = "package";

#[derive(Debug, Clone)]
pub(crate) struct Import {
    /// The name that it gives, or `EVERYTHING`.
    pub local: String,
    /// As the language writes it. Empty for the file itself, and in Rust, where `path` says it all.
    pub module: String,
    pub path: Vec<String>,
    /// The symbol that it stands in.
    pub owner: u32,
}

impl Import {
    fn new(local: &str, module: &str, path: &[&str]) -> Self {
        Self {
            local: local.into(),
            module: module.into(),
            path: path.iter().map(|name| name.to_string()).collect(),
            owner: TOP,
        }
    }

    /// `mod name;`
    pub fn rust_module(name: &str) -> Self {
        Self::new(name, name, &[])
    }

    /// `source "$DIR/lib.sh"`
    pub fn script(argument: &str) -> Self {
        let written = argument.replace(['"', '\''], "");
        let fixed = written
            .rfind(['$', ')', '}'])
            .map_or(&*written, |at| written[at..].split_once('/').map_or("", |(_, rest)| rest));
        Self::new(EVERYTHING, fixed, &[])
    }
}

/// The statement's tokens, without comments. A string is one token, without its quotes.
fn tokens<'t>(node: Node<'_>, text: &'t str) -> Vec<&'t str> {
    let (mut tokens, mut pending) = (Vec::new(), vec![node]);
    while let Some(node) = pending.pop() {
        match node.kind() {
            kind if kind.contains("comment")
                || kind == "visibility_modifier"
                || kind == "line_continuation" => {}
            kind if kind.contains("string") || node.child_count() == 0 => {
                tokens.push(text[node.byte_range()].trim_matches(['"', '\'', '`']))
            }
            _ => pending
                .extend(node.children(&mut node.walk()).collect::<Vec<_>>().into_iter().rev()),
        }
    }
    tokens
}

/// The imports of a statement, and whether it also holds code.
pub(crate) fn read(language: Language, node: Node<'_>, text: &str) -> (Vec<Import>, bool) {
    let exported =
        node.child_by_field_name("declaration").or_else(|| node.child_by_field_name("value"));
    if let Some(exported) = exported.filter(|_| language.is_script()) {
        let is_default = node.children(&mut node.walk()).any(|child| child.kind() == "default");
        let name = exported.child_by_field_name("name").unwrap_or(exported);
        let default = (is_default && name.kind().ends_with("identifier"))
            .then(|| Import::new("default", "", &[&text[name.byte_range()]]));
        return (default.into_iter().collect(), true);
    }
    let tokens = tokens(node, text);
    let words = tokens.strip_suffix(&[";"]).unwrap_or(&tokens);
    let imports = match (language, words) {
        (Language::Rust, ["use", tree @ ..]) => rust(tree),
        (Language::Python, _) => python(words),
        (Language::Go, [.., module]) => {
            let is_version = |part: &&str| {
                part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok())
            };
            let local = if words.len() > 1 {
                words[0]
            } else {
                module.rsplit('/').find(|part| !is_version(part)).unwrap_or("")
            };
            vec![Import::new(if local == "." { EVERYTHING } else { local }, module, &[])]
        }
        (Language::Java, ["package", name @ ..]) => vec![Import::new(PACKAGE, &name.concat(), &[])],
        (
            Language::Java,
            ["import", "static", name @ .., ".", last] | ["import", name @ .., ".", last],
        ) => {
            vec![Import::new(
                last,
                &name.concat(),
                if *last == EVERYTHING { &[] } else { std::slice::from_ref(last) },
            )]
        }
        (_, [_, clause @ ..]) if language.is_script() => script(clause),
        _ => Vec::new(),
    };
    (imports, false)
}

fn rust(tree: &[&str]) -> Vec<Import> {
    let (mut imports, mut path, mut groups) = (Vec::new(), Vec::<&str>::new(), Vec::new());
    let (mut alias, mut words) = (None, tree.iter().copied().chain([","]));
    while let Some(word) = words.next() {
        match word {
            "::" => {}
            "as" => alias = words.next(),
            "{" => groups.push(path.len()),
            "," | "}" => {
                let start = groups.last().copied().unwrap_or(0);
                if path.len() > start {
                    let is_glob = path.pop_if(|last| *last == EVERYTHING).is_some();
                    if path.len() > 1 {
                        path.pop_if(|last| *last == "self");
                    }
                    imports.push(Import::new(
                        if is_glob {
                            EVERYTHING
                        } else {
                            alias.take().unwrap_or(path[path.len() - 1])
                        },
                        "",
                        &path,
                    ));
                }
                if word == "}" {
                    groups.pop();
                }
                path.truncate(groups.last().copied().unwrap_or(0));
            }
            _ => path.push(word),
        }
    }
    imports
}

/// Each item of a list, as its name and what it is called here.
fn renamed<'w>(list: &[&'w str]) -> Vec<(String, Option<&'w str>)> {
    let words: Vec<&str> =
        list.iter().copied().filter(|word| !["(", ")", "{", "}"].contains(word)).collect();
    let item = |item: &[&'w str]| match item {
        [] => None,
        ["type", name, "as", alias] | [name, "as" | ":", alias] => {
            Some((name.to_string(), Some(*alias)))
        }
        ["type", name] => Some((name.to_string(), None)),
        [name @ .., "as", alias] => Some((name.concat(), Some(*alias))),
        name => Some((name.concat(), None)),
    };
    words.split(|word| *word == ",").filter_map(item).collect()
}

fn named(module: &str, list: &[&str]) -> Vec<Import> {
    let import = |(name, alias): (String, Option<&str>)| match name.as_str() {
        EVERYTHING => Import::new(alias.unwrap_or(EVERYTHING), module, &[]),
        _ => Import::new(alias.unwrap_or(&name), module, &[&name]),
    };
    renamed(list).into_iter().map(import).collect()
}

fn python(words: &[&str]) -> Vec<Import> {
    match words.iter().position(|word| *word == "import") {
        Some(0) => {
            let import = |(module, alias): (String, Option<&str>)| {
                let first = module.split('.').next().unwrap_or("");
                Import::new(
                    alias.unwrap_or(first),
                    if alias.is_some() { &module } else { first },
                    &[],
                )
            };
            renamed(&words[1..]).into_iter().map(import).collect()
        }
        Some(at) => named(&words[1..at].concat(), &words[at + 1..]),
        None => Vec::new(),
    }
}

fn script(clause: &[&str]) -> Vec<Import> {
    let from = clause
        .iter()
        .rposition(|word| *word == "from")
        .filter(|at| clause.get(at + 1).is_some_and(|next| !["}", ",", "as"].contains(next)));
    let (list, module) = from.map_or((clause, ""), |at| (&clause[..at], clause[at + 1]));
    match list.strip_prefix(&["type"]).unwrap_or(list) {
        [default, rest @ ..] if from.is_some() && !["{", "*"].contains(default) => {
            std::iter::once(Import::new(default, module, &["default"]))
                .chain(named(module, rest))
                .collect()
        }
        list @ ["{" | "*", ..] => named(module, list),
        _ => Vec::new(),
    }
}

/// `const { a, b } = require("./c")`
pub(crate) fn required(pattern: Node<'_>, call: Option<Node<'_>>, text: &str) -> Vec<Import> {
    match (&tokens(pattern, text)[..], &call.map(|call| tokens(call, text)).unwrap_or_default()[..])
    {
        ([local], ["require", "(", module, ")"]) => vec![Import::new(local, module, &[])],
        ([local], ["require", "(", module, ")", ".", name]) => {
            vec![Import::new(local, module, &[name])]
        }
        (list @ ["{", ..], ["require", "(", module, ")"]) => named(module, list),
        _ => Vec::new(),
    }
}
