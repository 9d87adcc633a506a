//! TypeScript and JavaScript.

use gatewright_source::path;

use super::Role::*;
use super::{Definition, Roles, typescript_spelling, value_after};
use crate::imports::{Import, named, words};
use crate::modules::{Module, Modules, folder_of, join, upwards};
use crate::testing::Enclosure;
use crate::{Code, Kind, Suite, Switch};

pub(super) const JAVASCRIPT: Definition = Definition {
    respell: Some(typescript_spelling::jsx),
    imports: statement_imports,
    imports_by_call: |name, value| {
        value.text().starts_with("require(").then(|| required(name, value))
    },
    find_module: |modules, from, written| {
        find_module(modules, folder_of(&modules.files[from].path), written)
    },
    manifest: Some(("package.json", |text| value_after(text, "\"name\""))),
    expected_place: |modules, from, written| {
        let stem = written.strip_suffix(".js").or(written.strip_suffix(".ts")).unwrap_or(written);
        let is_relative = written.starts_with('.') && !written.contains('?');
        is_relative.then(|| join(folder_of(&modules.files[from].path), stem))
    },
    dependency: |_, import| {
        let parts = if import.module.starts_with('@') { 2 } else { 1 };
        let end = import
            .module
            .match_indices('/')
            .nth(parts - 1)
            .map_or(import.module.len(), |(at, _)| at);
        let name = &import.module[..end];
        // The others are paths, aliases, and modules such as `node:fs` that a scheme names.
        let is_package =
            name.trim_start_matches('@').starts_with(char::is_alphanumeric) && !name.contains(':');
        (is_package && !STANDARD.split(' ').any(|known| known == name)).then_some(name)
    },
    inline_import: |chain, after| {
        let quoted =
            after.strip_prefix('(')?.strip_prefix(['"', '\'']).filter(|_| chain == "require")?;
        Some(Import::new("", quoted.split(['"', '\'']).next()?, &[]))
    },
    declared_in: &[
        "package.json",
        "tsconfig",
        "jsconfig",
        "deno.json",
        "vite.config",
        "webpack.config",
    ],
    own_words: &["this"],
    has_object_literals: true,
    is_public: |own, lead| match own.is_member {
        true => !lead.contains("private ") && !own.name.starts_with('#'),
        false => lead.contains("export") || lead.ends_with('.'),
    },
    collects: |file| {
        path::name(file).split('.').skip(1).any(|part| ["test", "spec"].contains(&part))
            || file.split('/').any(|part| part == "__tests__")
    },
    tests: |root| {
        let mut suite = Suite::default();
        find_tests(root, &Enclosure::default(), &mut suite);
        suite
    },
    switches: &[
        ("skipIf runIf", Switch::SkipIf),
        (
            "it.only test.only describe.only context.only suite.only concurrent.only fit fdescribe @.only",
            Switch::Only,
        ),
        ("it.failing test.failing it.fails test.fails test.fail", Switch::ExpectFailure),
        (
            "it.skip test.skip describe.skip context.skip suite.skip concurrent.skip this.skip t.skip ctx.skip @.skip",
            Switch::Skip,
        ),
        (
            "it.todo test.todo describe.todo test.fixme xit xtest xdescribe xcontext @.todo",
            Switch::Skip,
        ),
    ],
    ..Definition::plain(
        &["js", "jsx", "mjs", "cjs"],
        || tree_sitter_javascript::LANGUAGE.into(),
        ROLES,
    )
};

pub(super) const TSX: Definition = Definition {
    extensions: &["tsx"],
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    respell: Some(typescript_spelling::tsx),
    define: |_, node, _, kind| {
        let written =
            node.child_by_field_name("type").and_then(|annotation| annotation.named_child(0));
        let is_function =
            kind == Kind::Field && written.is_some_and(|written| written.kind() == "function_type");
        Some(if is_function { Kind::Function } else { kind })
    },
    ..JAVASCRIPT
};

pub(super) const TYPESCRIPT: Definition = Definition {
    extensions: &["ts", "mts", "cts"],
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    respell: Some(typescript_spelling::typescript),
    ..TSX
};

/// What Node, Bun and some hosts provide.
const STANDARD: &str = "assert async_hooks buffer bun child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain electron events fs http http2 https inspector module net os \
    path perf_hooks process punycode querystring readline repl stream string_decoder timers tls \
    trace_events tty url util v8 vm vscode wasi worker_threads zlib";

const ROLES: Roles = &[
    ("identifier type_identifier shorthand_property_identifier this", Name),
    ("shorthand_property_identifier_pattern", NewName),
    (". ?. optional_chain", Dot),
    ("comment string regex jsx_closing_element", Opaque),
    ("import_statement", Import),
    ("export_statement", Export),
    (
        "function_declaration generator_function_declaration function_signature function_expression generator_function method_definition method_signature abstract_method_signature",
        Defines(Kind::Function),
    ),
    ("class_declaration abstract_class_declaration class enum_declaration", Defines(Kind::Class)),
    ("interface_declaration", Defines(Kind::Interface)),
    ("type_alias_declaration", Defines(Kind::Type)),
    ("internal_module module", Defines(Kind::Module)),
    ("property_signature", Defines(Kind::Field)),
    ("variable_declarator public_field_definition", Variable("name", "value")),
    ("field_definition", Variable("property", "value")),
    ("pair", Variable("key", "value")),
    ("assignment_expression", Variable("left", "right")),
    ("required_parameter optional_parameter", Binds("pattern")),
    ("arrow_function catch_clause", Binds("parameter")),
    ("for_in_statement assignment_pattern", Binds("left")),
    ("type_parameter mapped_type_clause", Binds("name")),
    ("formal_parameters rest_pattern array_pattern pair_pattern infer_type", BindsChildren),
];

fn statement_imports(statement: Code<'_>) -> (Vec<Import>, bool) {
    let Some(exported) = statement.field("declaration").or_else(|| statement.field("value")) else {
        return (clause_imports(words(statement).get(1..).unwrap_or_default()), false);
    };
    let before = &statement.text()[..exported.span().start() - statement.span().start()];
    let name = exported.field("name").unwrap_or(exported);
    let is_default = before.split_whitespace().any(|word| word == "default")
        && name.kind().ends_with("identifier");
    (Vec::from_iter(is_default.then(|| Import::new("default", "", &[name.text()]))), true)
}

fn clause_imports(clause: &[&str]) -> Vec<Import> {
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
fn required(pattern: Code<'_>, call: Code<'_>) -> Vec<Import> {
    match (&words(pattern)[..], &words(call)[..]) {
        ([local], ["require", "(", module, ")"]) => vec![Import::new(local, module, &[])],
        ([local], ["require", "(", module, ")", ".", name]) => {
            vec![Import::new(local, module, &[name])]
        }
        (list @ ["{", ..], ["require", "(", module, ")"]) => named(module, list),
        _ => Vec::new(),
    }
}

fn find_module<'m>(modules: &Modules<'m>, folder: &str, written: &str) -> Option<Module<'m>> {
    const ENDINGS: &[&str] = &[
        ".ts",
        ".tsx",
        ".js",
        ".jsx",
        ".mts",
        ".mjs",
        ".cjs",
        ".d.ts",
        "/index.ts",
        "/index.tsx",
        "/index.js",
        "/index.jsx",
        // A component is imported with its extension.
        "",
    ];
    let stem = [".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx"]
        .iter()
        .find_map(|ending| written.strip_suffix(ending))
        .unwrap_or(written);
    let within = |top: &str, rest: &str| {
        ["src", ""].iter().find_map(|inner| modules.first(&join(&join(top, inner), rest), ENDINGS))
    };
    match stem.split_once('/') {
        _ if stem.starts_with('.') => modules.first(&join(folder, stem), ENDINGS),
        // These aliases mean a package's source by near-universal custom.
        Some(("@" | "~" | "src" | "#", rest)) => {
            upwards(folder).find_map(|above| within(above, rest))
        }
        Some(("$lib", rest)) => upwards(folder).find_map(|above| within(above, &join("lib", rest))),
        _ => modules.in_package(stem).and_then(|(top, rest)| within(top, rest)),
    }
}

/// Groups and tests are calls, as in Jest, Vitest, Mocha, Playwright and Node's own runner.
fn find_tests<'t>(code: Code<'t>, here: &Enclosure<'t>, suite: &mut Suite<'t>) {
    const GROUPS: &[&str] = &["describe", "xdescribe", "fdescribe", "context", "xcontext", "suite"];
    const TESTS: &[&str] = &["it", "xit", "fit", "test", "xtest", "specify"];
    const MODIFIERS: &str =
        "skip only todo each for concurrent serial sequential failing fails fixme skipIf runIf";
    code.walk(|call| {
        let (Some(callee), Some(list)) = (call.field("function"), call.field("arguments")) else {
            return true;
        };
        let mut names: Vec<&str> = callee.leading_names().take(6).collect();
        while names.pop_if(|last| MODIFIERS.split(' ').any(|known| known == *last)).is_some() {}
        let arguments = list.children();
        let function = arguments.iter().find(|argument| argument.kind().contains("function"));
        let (is_group, is_test) = match names[..] {
            [name] | ["test" | "t" | "Deno", name] => {
                (GROUPS.contains(&name), TESTS.contains(&name))
            }
            _ => return true,
        };
        let title = arguments.first().filter(|title| title.is_string() || function.is_some());
        let Some(&title) =
            title.filter(|title| (is_group || is_test) && !title.kind().contains("function"))
        else {
            return true;
        };
        let options = arguments
            .iter()
            .filter(|argument| argument.kind() == "object")
            .flat_map(|object| object.children());
        let marks: Vec<Code<'t>> = [callee]
            .into_iter()
            .chain(options.filter(|option| !option.text().ends_with("false")))
            .collect();
        // The code may be made elsewhere, as in `it("…", rejects("…"))`.
        let body = function.map_or(arguments.get(1).copied(), |function| function.field("body"));
        let test = here.test(title, call, body, &marks);
        if let (Some(body), Some(inner)) = (body, here.enter(test.name, &marks)) {
            find_tests(body, &inner, suite);
        }
        suite.tests.extend(is_test.then_some(test));
        false
    });
}
