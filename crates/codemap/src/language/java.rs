use gatewright_source::path;

use super::Role::*;
use super::{BareMembers, Definition, Roles};
use crate::imports::{EVERYTHING, Import, PACKAGE, words};
use crate::modules::Module;
use crate::testing::Enclosure;
use crate::{Code, Kind, Suite, Switch};

pub(super) const JAVA: Definition = Definition {
    imports: |statement| (Vec::from_iter(import(&words(statement))), false),
    find_module: |modules, _, written| modules.named.get(written).map(|name| Module::Named(name)),
    package_around: Definition::declared_package,
    dependency: |_, import| {
        const STANDARD: &[&str] =
            &["java.", "javax.", "jdk.", "sun.", "com.sun.", "org.w3c.", "org.xml."];
        let module = &import.module;
        let package = module
            .match_indices('.')
            .find(|(at, _)| module[at + 1..].starts_with(char::is_uppercase));
        let is_outside =
            import.local != PACKAGE && !STANDARD.iter().any(|start| module.starts_with(start));
        is_outside.then(|| &module[..package.map_or(module.len(), |(at, _)| at)])
    },
    declared_in: &["pom.xml", ".gradle", "versions.toml"],
    own_words: &["this"],
    bare_members: BareMembers::InMethodsToo,
    has_shared_types: true,
    collects: |file| {
        ["Test", "Tests", "TestCase", "IT"].iter().any(|ending| path::stem(file).ends_with(ending))
    },
    tests: |root| {
        let mut suite = Suite::default();
        find_tests(root, &Enclosure::default(), &mut suite);
        suite
    },
    is_public: |_, lead| lead.contains("public ") || lead.contains("protected "),
    switches: &[
        ("Disabled Ignore enabled.false Assumptions.abort", Switch::Skip),
        (
            "DisabledIf EnabledIf DisabledOnOs EnabledOnOs DisabledOnJre EnabledOnJre",
            Switch::SkipIf,
        ),
        (
            "EnabledIfSystemProperty EnabledIfEnvironmentVariable assumeTrue assumeFalse assumeThat",
            Switch::SkipIf,
        ),
    ],
    ..Definition::plain(&["java"], || tree_sitter_java::LANGUAGE.into(), ROLES)
};

const ROLES: Roles = &[
    ("identifier type_identifier this", Name),
    (". ::", Dot),
    ("line_comment block_comment string_literal", Opaque),
    ("import_declaration package_declaration", Import),
    (
        "method_declaration constructor_declaration compact_constructor_declaration annotation_type_element_declaration",
        Defines(Kind::Function),
    ),
    ("class_declaration enum_declaration record_declaration", Defines(Kind::Class)),
    ("interface_declaration annotation_type_declaration", Defines(Kind::Interface)),
    ("enum_constant", Defines(Kind::Field)),
    ("variable_declarator formal_parameter", Variable("name", "value")),
    ("enhanced_for_statement catch_formal_parameter resource", Binds("name")),
    ("inferred_parameters lambda_expression type_parameter", BindsChildren),
];

fn import(words: &[&str]) -> Option<Import> {
    match words {
        ["package", name @ ..] => Some(Import::new(PACKAGE, &name.concat(), &[])),
        ["import", "static", name @ .., ".", last] | ["import", name @ .., ".", last] => {
            let path = if *last == EVERYTHING { &[] } else { std::slice::from_ref(last) };
            Some(Import::new(last, &name.concat(), path))
        }
        _ => None,
    }
}

fn find_tests<'t>(members: Code<'t>, here: &Enclosure<'t>, suite: &mut Suite<'t>) {
    const ANNOTATIONS: &[&str] =
        &["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"];
    // In JUnit 3 a test is known by its name.
    let is_old_style = members
        .parent()
        .and_then(|class| class.field("superclass"))
        .is_some_and(|base| base.text().ends_with("TestCase"));
    for member in members.children() {
        let (Some(name), Some(body)) = (member.field("name"), member.field("body")) else {
            continue;
        };
        let modifiers = member.children().into_iter().find(|child| child.kind() == "modifiers");
        let marks = modifiers.map(Code::children).unwrap_or_default();
        let is_marked = marks.iter().any(|mark| {
            mark.leading_names().last().is_some_and(|name| ANNOTATIONS.contains(&name))
        });
        let is_private = modifiers.is_some_and(|modifiers| {
            modifiers.tokens().iter().any(|word| word.text() == "private")
        });
        if member.kind() != "method_declaration" {
            here.enter(name.text(), &marks)
                .into_iter()
                .for_each(|inner| find_tests(body, &inner, suite));
        } else if !is_private && (is_marked || (is_old_style && name.text().starts_with("test"))) {
            suite.tests.push(here.test(name, member, Some(body), &marks));
        }
    }
}
