use tree_sitter::Node;

use super::Role::*;
use super::{Definition, Roles, value_after};
use crate::extract::{Walker, span_of};
use crate::imports::{EVERYTHING, Import, words};
use crate::modules::{Module, folder_of, join};
use crate::testing::Enclosure;
use crate::{Code, Kind, Suite, Switch};

pub(super) const GO: Definition = Definition {
    define,
    is_key: |name, next| {
        next.starts_with(':')
            && name.parent().is_some_and(|parent| parent.kind() == "literal_element")
    },
    imports: |statement| (Vec::from_iter(import(&words(statement))), false),
    find_module: |modules, _, written| {
        modules.in_package(written).and_then(|(top, rest)| modules.folder(&join(top, rest)))
    },
    package_around: |file| Some(Module::Folder(folder_of(&file.path))),
    manifest: Some(("go.mod", |text| value_after(text, "module "))),
    expected_place: |modules, _, written| {
        modules.in_package(written).map(|(top, rest)| join(top, rest))
    },
    dependency: |_, import| {
        import.module.split('/').next()?.contains('.').then_some(&import.module)
    },
    declared_in: &["go.mod", "go.work"],
    has_embedded_types: true,
    collects: |file| file.ends_with("_test.go"),
    tests: find_tests,
    is_public: |own, _| {
        let is_closed = own.file.path.split('/').any(|part| part == "internal")
            || own.file.text.lines().any(|line| line.trim_end() == "package main");
        // Any exported method may fulfil an interface of another package.
        own.name.starts_with(char::is_uppercase) && (own.is_member || !is_closed)
    },
    entry_points: &["init"],
    switches: &[("Skip Skipf SkipNow build.ignore", Switch::Skip), ("go.build", Switch::SkipIf)],
    ..Definition::plain(&["go"], || tree_sitter_go::LANGUAGE.into(), ROLES)
};

const ROLES: Roles = &[
    ("identifier type_identifier package_identifier", Name),
    (".", Dot),
    ("comment interpreted_string_literal raw_string_literal package_clause", Opaque),
    ("import_spec", Import),
    ("function_declaration method_declaration method_elem", Defines(Kind::Function)),
    ("type_spec", Defines(Kind::Class)),
    ("type_alias", Defines(Kind::Type)),
    ("field_declaration", Defines(Kind::Field)),
    ("const_spec var_spec", Variable("name", "value")),
    ("short_var_declaration range_clause", Binds("left")),
    (
        "parameter_declaration variadic_parameter_declaration type_parameter_declaration",
        BindsChildren,
    ),
];

fn define(walker: &mut Walker<'_>, node: Node<'_>, _: Node<'_>, kind: Kind) -> Option<Kind> {
    let row = node.start_position().row;
    match (kind, node.child_by_field_name("receiver"), node.child_by_field_name("type")) {
        (Kind::Function, Some(receiver), _) => {
            walker.open(Kind::Impl, walker.type_name(receiver), node, row)
        }
        (Kind::Class, _, Some(written)) if written.kind() == "interface_type" => {
            return Some(Kind::Interface);
        }
        (Kind::Field, ..) => {
            // `A, B int`
            for name in node.children_by_field_name("name", &mut node.walk()) {
                walker.open(kind, span_of(name), name, row);
            }
            return None;
        }
        _ => {}
    }
    Some(kind)
}

fn import(words: &[&str]) -> Option<Import> {
    let is_version =
        |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let local = match words {
        [module] => module.rsplit('/').find(|part| !is_version(part)).unwrap_or(""),
        [".", ..] => EVERYTHING,
        _ => words.first()?,
    };
    Some(Import::new(local, words.last()?, &[]))
}

fn find_tests(root: Code<'_>) -> Suite<'_> {
    let (mut suite, mut file) = (Suite::default(), Enclosure::default());
    root.walk(|code| {
        file.marks.extend(
            code.text().starts_with("//go:build").then_some(code).filter(|code| code.is_comment()),
        );
        code.kind() == "source_file"
    });
    for function in root.children() {
        let (Some(name), Some(body)) = (function.field("name"), function.field("body")) else {
            continue;
        };
        let rest = ["Test", "Fuzz"].iter().find_map(|start| name.text().strip_prefix(start));
        if rest.is_some_and(|rest| rest != "Main" && !rest.starts_with(char::is_lowercase)) {
            let receiver = function
                .field("receiver")
                .and_then(|receiver| receiver.tokens().into_iter().nth_back(1));
            let here = receiver
                .and_then(|receiver| file.enter(receiver.text(), &[]))
                .unwrap_or_else(|| file.clone());
            add_test(name, function, body, &here, &mut suite);
        }
    }
    suite
}

/// With the subtests that have a fixed name.
fn add_test<'t>(
    name: Code<'t>,
    whole: Code<'t>,
    body: Code<'t>,
    here: &Enclosure<'t>,
    suite: &mut Suite<'t>,
) {
    let test = here.test(name, whole, Some(body), &[]);
    let inner = here.enter(test.name, &[]);
    suite.tests.push(test);
    body.walk(|call| {
        let is_run = call.field("function").is_some_and(|callee| callee.text().ends_with(".Run"));
        let arguments =
            call.field("arguments").filter(|_| is_run).map(Code::children).unwrap_or_default();
        let (Some(inner), [title, function]) = (&inner, &arguments[..]) else { return true };
        let Some(body) = function.field("body").filter(|_| title.is_string()) else { return true };
        add_test(*title, call, body, inner, suite);
        false
    });
}
