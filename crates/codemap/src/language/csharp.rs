use gatewright_source::path;
use tree_sitter::Node;

use super::Role::*;
use super::{BareMembers, Definition, Roles};
use crate::extract::{Walker, span_of};
use crate::imports::{EVERYTHING, Import, PACKAGE, words};
use crate::modules::{Module, Modules};
use crate::testing::Enclosure;
use crate::{Code, Kind, Suite, Switch};

pub(super) const CSHARP: Definition = Definition {
    define,
    is_key: |name, next| {
        let labels = |holder: Node<'_>| match holder.kind() {
            "argument" | "attribute_argument" | "subpattern" | "with_initializer" => true,
            _ => holder.parent().is_some_and(|list| list.kind() == "initializer_expression"),
        };
        next.starts_with([':', '='])
            && !["==", "=>", "::"].iter().any(|operator| next.starts_with(operator))
            && name.parent().is_some_and(labels)
    },
    imports,
    find_module: |modules, _, written| namespace(modules, written),
    submodule: |modules, module, name| match module {
        Module::Named("") => namespace(modules, name),
        Module::Named(outer) => namespace(modules, &format!("{outer}.{name}")),
        _ => None,
    },
    package_around: Definition::declared_package,
    own_words: &["this"],
    bare_members: BareMembers::InMethodsToo,
    before_bases: ":",
    has_shared_types: true,
    has_namespaces: true,
    is_public: |own, lead| {
        // No caller names the class that holds an extension method.
        let holds_extensions = lead.contains("static class") && own.file.text.contains("(this ");
        lead.contains("public ") || lead.contains("protected ") || holds_extensions
    },
    // Every file of a test project is searched for tests.
    collects: |file| {
        let mut names = path::parent(file).split('/').chain([path::stem(file)]);
        names.any(|name| ["Test", "Tests", "Specs"].iter().any(|ending| name.ends_with(ending)))
    },
    tests: |root| {
        let mut suite = Suite::default();
        find_tests(root, &Enclosure::default(), &mut suite);
        suite
    },
    switches: &[
        ("SkipWhen SkipUnless Skip.If Skip.IfNot Assume.That", Switch::SkipIf),
        ("@.Ignore @.Explicit @.Skip Assert.Ignore Assert.Skip Assert.Inconclusive", Switch::Skip),
    ],
    ..Definition::plain(&["cs"], || tree_sitter_c_sharp::LANGUAGE.into(), ROLES)
};

const ROLES: Roles = &[
    ("identifier this", Name),
    ("implicit_parameter", NewName),
    (". ::", Dot),
    (
        "comment documentation_comment modifier string_literal verbatim_string_literal raw_string_literal preproc_if preproc_pragma",
        Opaque,
    ),
    ("using_directive namespace_declaration file_scoped_namespace_declaration", Import),
    (
        "method_declaration constructor_declaration local_function_statement",
        Defines(Kind::Function),
    ),
    (
        "class_declaration struct_declaration record_declaration enum_declaration",
        Defines(Kind::Class),
    ),
    ("interface_declaration", Defines(Kind::Interface)),
    ("delegate_declaration", Defines(Kind::Type)),
    ("property_declaration event_declaration enum_member_declaration", Defines(Kind::Field)),
    ("variable_declarator parameter", Variable("name", "value")),
    ("foreach_statement", Binds("left")),
    (
        "catch_declaration declaration_expression declaration_pattern from_clause let_clause tuple_element type_parameter",
        Binds("name"),
    ),
];

fn namespace<'m>(modules: &Modules<'m>, name: &str) -> Option<Module<'m>> {
    modules.namespaces.get(name).map(|name| Module::Named(name))
}

fn define(walker: &mut Walker<'_>, node: Node<'_>, name: Node<'_>, kind: Kind) -> Option<Kind> {
    if kind == Kind::Field {
        walker.note_type_of_field(node, name);
    } else if kind == Kind::Class && node.child_by_field_name("body").is_none() {
        // A record may end with its bases, which must lie before the body.
        walker.open(kind, span_of(name), node, name.start_position().row);
        walker.file.symbols.last_mut()?.body = node.end_byte() as u32 - 1;
        return None;
    }
    Some(kind)
}

fn imports(statement: Code<'_>) -> (Vec<Import>, bool) {
    if statement.kind() == "using_directive" {
        let words = words(statement);
        let plain = words.iter().copied().take_while(|word| *word != "<");
        let plain: Vec<&str> =
            plain.filter(|word| !["global", "::", "using", "static"].contains(word)).collect();
        let import = match &plain[..] {
            [alias, "=", name @ ..] => Import::new(alias, &name.concat(), &[]),
            name => Import::new(EVERYTHING, &name.concat(), &[]),
        };
        return (vec![import], false);
    }
    let around = statement.ancestors().take(16).filter(|outer| outer.kind().contains("namespace"));
    let mut names: Vec<&str> = (std::iter::once(statement).chain(around))
        .filter_map(|namespace| Some(namespace.field("name")?.text()))
        .collect();
    names.reverse();
    // Code sees the types of its own namespace, and of each one around that.
    let own = names.join(".");
    let visible = crate::modules::outwards(&own).map(|name| Import::new(EVERYTHING, name, &[]));
    (visible.chain([Import::new(PACKAGE, &own, &[])]).collect(), true)
}

/// As xUnit, NUnit and MSTest collect them.
fn find_tests<'t>(holder: Code<'t>, here: &Enclosure<'t>, suite: &mut Suite<'t>) {
    const NUNIT: &[&str] = &["Test", "TestCase", "TestCaseSource"];
    // Projects derive their own attributes, such as `SkippableFact`.
    const ENDINGS: &[&str] = &["Fact", "Theory", "TestMethod"];
    holder.walk(|member| {
        let kind = member.kind();
        if kind == "compilation_unit" || kind == "declaration_list" || kind.contains("namespace") {
            return true;
        }
        let (Some(name), Some(body)) = (member.field("name"), member.field("body")) else {
            return false;
        };
        let lists = member.children().into_iter().filter(|child| child.kind() == "attribute_list");
        let mut marks: Vec<Code<'t>> = lists.flat_map(Code::children).collect();
        let is_test = marks.iter().filter_map(|mark| mark.leading_names().last()).any(|name| {
            let name = name.trim_end_matches("Attribute");
            NUNIT.contains(&name) || ENDINGS.iter().any(|ending| name.ends_with(ending))
        });
        // xUnit skips a test through an argument, as in `[Fact(Skip = "…")]`.
        let arguments = marks.iter().flat_map(|mark| mark.children()).flat_map(Code::children);
        let named: Vec<Code<'t>> = arguments
            .filter(|argument| {
                argument.field("name").is_some_and(|name| name.text().starts_with("Skip"))
            })
            .collect();
        marks.extend(named);
        if kind != "method_declaration" {
            let inner = here.enter(name.text(), &marks);
            inner.into_iter().for_each(|inner| find_tests(body, &inner, suite));
        } else if is_test {
            suite.tests.push(here.test(name, member, Some(body), &marks));
        }
        false
    });
}
