//! The languages, and what each kind of syntax node means to us.

use std::cell::RefCell;
use std::sync::OnceLock;

use gatewright_source::path;
use schemars::JsonSchema;
use serde::Serialize;
use tree_sitter::{Parser, Tree};

use crate::Kind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Rust,
    Python,
    TypeScript,
    Tsx,
    JavaScript,
    Go,
    Java,
    Shell,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Other,
    Name,
    /// A name that can only be a new variable.
    NewName,
    /// What follows it is a member, not a name of its own.
    Dot,
    /// A comment, or text that holds no code.
    Opaque,
    Import,
    Export,
    /// It defines what its `name` field names.
    Defines(Kind),
    /// A symbol at the top or in a class, or when its value is a function; else a local variable.
    Variable(&'static str, &'static str),
    /// The names in this field are new variables.
    Binds(&'static str),
    /// Its own name children are new variables.
    BindsChildren,
    /// Its `name` field is a label.
    Labels,
    Command,
}

use Role::*;

type Roles = &'static [(&'static str, Role)];

const RUST: Roles = &[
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

const PYTHON: Roles = &[
    ("identifier", Name),
    (".", Dot),
    ("comment", Opaque),
    ("import_statement import_from_statement", Import),
    ("function_definition", Defines(Kind::Function)),
    ("class_definition", Defines(Kind::Class)),
    ("assignment", Variable("left", "right")),
    ("for_statement for_in_clause", Binds("left")),
    ("default_parameter typed_default_parameter named_expression", Binds("name")),
    (
        "parameters lambda_parameters typed_parameter list_splat_pattern dictionary_splat_pattern as_pattern_target",
        BindsChildren,
    ),
    ("keyword_argument", Labels),
];

const SCRIPT: Roles = &[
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

const GO: Roles = &[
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

const JAVA: Roles = &[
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

const SHELL: Roles = &[
    ("comment raw_string", Opaque),
    ("function_definition", Defines(Kind::Function)),
    ("command", Command),
];

impl Language {
    /// By the file's name, or for a file with no extension by its first line.
    pub fn of(file: &str, text: &str) -> Option<Self> {
        let runs = |program: &str| {
            text.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains(program))
        };
        Some(match path::extension(file).to_ascii_lowercase().as_str() {
            "rs" => Self::Rust,
            "py" | "pyi" => Self::Python,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "go" => Self::Go,
            "java" => Self::Java,
            "sh" | "bash" => Self::Shell,
            "" if runs("python") => Self::Python,
            "" if runs("bash") || runs("/sh") || runs(" sh") => Self::Shell,
            _ => return None,
        })
    }

    pub(crate) fn is_script(self) -> bool {
        matches!(self, Self::TypeScript | Self::Tsx | Self::JavaScript)
    }

    fn grammar(self) -> (tree_sitter::Language, Roles) {
        let (grammar, roles) = match self {
            Self::Rust => (tree_sitter_rust::LANGUAGE, RUST),
            Self::Python => (tree_sitter_python::LANGUAGE, PYTHON),
            Self::TypeScript => (tree_sitter_typescript::LANGUAGE_TYPESCRIPT, SCRIPT),
            Self::Tsx => (tree_sitter_typescript::LANGUAGE_TSX, SCRIPT),
            Self::JavaScript => (tree_sitter_javascript::LANGUAGE, SCRIPT),
            Self::Go => (tree_sitter_go::LANGUAGE, GO),
            Self::Java => (tree_sitter_java::LANGUAGE, JAVA),
            Self::Shell => (tree_sitter_bash::LANGUAGE, SHELL),
        };
        (grammar.into(), roles)
    }

    /// By the id of a node's kind. One walk with a table costs far less than compiling and running queries.
    pub(crate) fn roles(self) -> &'static [Role] {
        static TABLES: [OnceLock<Vec<Role>>; 8] = [const { OnceLock::new() }; 8];
        TABLES[self as usize].get_or_init(|| {
            let (grammar, roles) = self.grammar();
            let role = |id: u16| {
                let kind = grammar.node_kind_for_id(id)?;
                let (_, role) =
                    roles.iter().find(|(kinds, _)| kinds.split(' ').any(|known| known == kind))?;
                // The keyword `class` has the name of the node `class`.
                (grammar.node_kind_is_named(id) || *role == Dot).then_some(*role)
            };
            (0..grammar.node_kind_count()).map(|id| role(id as u16).unwrap_or(Other)).collect()
        })
    }

    pub fn parse(self, text: &str) -> Option<Tree> {
        thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
        PARSER.with_borrow_mut(|parser| {
            parser.set_language(&self.grammar().0).ok()?;
            match self {
                Self::TypeScript => parser.parse(crate::typescript::respell(text), None),
                _ => parser.parse(text, None),
            }
        })
    }
}
