use gatewright_source::path;

use super::Role::*;
use super::{Definition, Roles, value_after};
use crate::imports::{EVERYTHING, Import, words};
use crate::modules::{Modules, folder_of, join};
use crate::testing::Enclosure;
use crate::{Code, Kind, Suite, Switch};

pub(super) const RUST: Definition = Definition {
    define: |walker, node, name, kind| {
        let is_in_own_file = kind == Kind::Module && node.child_by_field_name("body").is_none();
        let name = &walker.text[name.byte_range()];
        walker.file.imports.extend(is_in_own_file.then(|| Import::new(name, name, &[])));
        (!is_in_own_file).then_some(kind)
    },
    imports: |statement| match &words(statement)[..] {
        [.., "use"] | [] => (Vec::new(), false),
        all => (imports(all.splitn(2, |word| *word == "use").last().unwrap_or_default()), false),
    },
    find_module: |modules, from, written| {
        modules.first(&join(folder_of_modules(modules, from), written), &[".rs", "/mod.rs"])
    },
    manifest: Some(("Cargo.toml", |text| Some(value_after(text, "name ")?.replace('-', "_")))),
    dependency: |file, import| {
        const OWN: &[&str] =
            &["std", "core", "alloc", "crate", "self", "super", "proc_macro", "test"];
        let first = import.path.first().filter(|first| first.starts_with(char::is_lowercase))?;
        let is_bound = |other: &Import| other.local == *first && other.path != [first.as_str()];
        let is_in_scope = file.imports.iter().any(is_bound)
            || file.symbols.iter().any(|symbol| file.name(symbol) == first);
        (!OWN.contains(&first.as_str()) && !is_in_scope).then_some(first)
    },
    inline_import: |chain, _| {
        let (first, _) = chain.split_once("::").filter(|(first, _)| !first.contains('.'))?;
        let is_number = first
            .strip_prefix(['i', 'u', 'f'])
            .is_some_and(|bits| bits == "size" || bits.parse::<u8>().is_ok());
        let is_built_in =
            ["str", "char", "bool", "clippy", "rustfmt", "diagnostic"].contains(&first);
        (!is_number && !is_built_in).then(|| Import::new(first, "", &[first]))
    },
    declared_in: &["Cargo.toml"],
    own_words: &["self", "Self"],
    has_paths: true,
    is_public: |own, lead| {
        lead.contains("pub ") && own.map.files.iter().any(|file| path::name(&file.path) == "lib.rs")
    },
    has_inline_tests: true,
    collects: |_| true,
    tests: |root| {
        let mut suite = Suite::default();
        find_tests(root, &Enclosure::default(), &mut suite);
        suite
    },
    switches: &[("cfg_attr cfg", Switch::SkipIf), ("ignore", Switch::Skip)],
    ..Definition::plain(&["rs"], || tree_sitter_rust::LANGUAGE.into(), ROLES)
};

const ROLES: Roles = &[
    ("identifier type_identifier self crate super", Name),
    ("shorthand_field_identifier", NewName),
    (". ::", Dot),
    (
        "line_comment block_comment string_literal raw_string_literal attribute_item inner_attribute_item lifetime label visibility_modifier",
        Opaque,
    ),
    ("use_declaration", Import),
    ("function_item function_signature_item macro_definition", Defines(Kind::Function)),
    ("struct_item union_item enum_item", Defines(Kind::Class)),
    ("trait_item", Defines(Kind::Interface)),
    ("type_item associated_type", Defines(Kind::Type)),
    ("const_item static_item", Defines(Kind::Constant)),
    ("field_declaration enum_variant", Defines(Kind::Field)),
    ("mod_item", Defines(Kind::Module)),
    ("impl_item", Defines(Kind::Impl)),
    ("let_declaration parameter for_expression let_condition match_arm", Binds("pattern")),
    ("closure_parameters", BindsChildren),
    ("type_parameter", Binds("name")),
    ("type_binding", Labels),
];

fn imports(tree: &[&str]) -> Vec<Import> {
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

/// Where a Rust file's own modules lie.
fn folder_of_modules<'m>(modules: &Modules<'m>, file: usize) -> &'m str {
    let own = &modules.files[file].path;
    let is_root = matches!(path::name(folder_of(own)), "tests" | "examples" | "benches" | "bin")
        && modules.parent_module(file).is_none();
    if is_root || matches!(path::stem(own), "mod" | "lib" | "main") {
        folder_of(own)
    } else {
        own.trim_end_matches(".rs")
    }
}

fn find_tests<'t>(items: Code<'t>, outer: &Enclosure<'t>, suite: &mut Suite<'t>) {
    let (mut attributes, mut here) = (Vec::new(), outer.clone());
    for item in items.children() {
        match item.kind() {
            "attribute_item" => attributes.push(item),
            "inner_attribute_item" => here.marks.push(item),
            _ => read_item(item, std::mem::take(&mut attributes), &here, suite),
        }
    }
}

fn read_item<'t>(
    item: Code<'t>,
    mut marks: Vec<Code<'t>>,
    here: &Enclosure<'t>,
    suite: &mut Suite<'t>,
) {
    let is_for_tests = |mark: &mut Code<'_>| mark.text().replace(' ', "") == "#[cfg(test)]";
    suite
        .test_code
        .extend(marks.extract_if(.., is_for_tests).map(|mark| mark.span().join(item.span())));
    // Of `cfg_attr`, only one that leads to `ignore` keeps a test from running.
    marks.retain(|mark| !mark.text().starts_with("#[cfg_attr") || mark.text().contains("ignore"));
    let makes_a_test = |code: Code<'_>| {
        let name = code.leading_names().last().unwrap_or("");
        name.ends_with("test") || name == "test_case"
    };
    let item = if item.kind() == "expression_statement" {
        *item.children().first().unwrap_or(&item)
    } else {
        item
    };
    match (item.kind(), item.field("name"), item.field("body")) {
        ("mod_item", Some(name), Some(body)) => here
            .enter(name.text(), &marks)
            .into_iter()
            .for_each(|inner| find_tests(body, &inner, suite)),
        ("function_item", Some(name), body) if marks.iter().copied().any(makes_a_test) => {
            suite.tests.push(here.test(name, item, body, &marks))
        }
        // Projects make tests with macros of their own, as in `shell_test!(name, |folder| …)`.
        ("macro_invocation", ..) if makes_a_test(item) => {
            let body = item.children().pop();
            let name = body.and_then(|body| body.children().into_iter().next());
            let name = name.filter(|name| name.kind() == "identifier");
            suite.tests.extend(name.map(|name| here.test(name, item, body, &marks)));
        }
        _ => {}
    }
}
