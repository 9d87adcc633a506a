//! Empties a function by making it return at once.
//!
//! Its body stays behind a condition, since a compiler may refuse the imports and parameters that would be left unused.

use gatewright_codemap::{Code, Language};

/// Text to insert at an offset: the parts before and after a condition.
pub(super) struct Guard {
    pub at: usize,
    parts: [String; 2],
    /// As the language spells false and true.
    conditions: [&'static str; 2],
}

impl Guard {
    pub fn text(&self, returns_early: bool) -> String {
        self.parts.join(self.conditions[usize::from(returns_early)])
    }

    /// `function` is the node that has `body`.
    pub fn of(
        language: Language,
        function: Code<'_>,
        body: Code<'_>,
        source: &str,
    ) -> Option<Self> {
        let guard = |at, opening: &str, closing: String, conditions| {
            Some(Self { at, parts: [opening.into(), closing], conditions })
        };
        // A call of another constructor has to stay first.
        let is_delegation = |code: &Code<'_>| {
            code.kind() == "explicit_constructor_invocation"
                || code.text().starts_with("super(")
                || code.kind() == "inner_attribute_item"
        };
        let inside = body
            .children()
            .into_iter()
            .rfind(is_delegation)
            .map_or(body.span().start() + 1, |first| first.span().end());
        let plain = ["false", "true"];
        match language {
            Language::Python => {
                let line_before = |at: usize| source[..at].rsplit('\n').next().unwrap_or("");
                let statements = body.children();
                let first = statements.iter().find(|code| !is_docstring(**code))?.span().start();
                let (indent, conditions) = (line_before(first), ["False", "True"]);
                if indent.trim().is_empty() {
                    return guard(first, "if ", format!(": return\n{indent}"), conditions);
                }
                let indent = format!("\n{} ", line_before(function.span().start()));
                guard(
                    body.span().start(),
                    &format!("{indent}if "),
                    format!(": return{indent}"),
                    conditions,
                )
            }
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                let nothing = if language == Language::JavaScript {
                    "undefined"
                } else {
                    "(undefined as never)"
                };
                // TypeScript sees through a literal, and would call the rest unreachable.
                let conditions = ["Boolean(0)", "Boolean(1)"];
                if body.kind() != "statement_block" {
                    return guard(body.span().start(), "", format!(" ? {nothing} : "), conditions);
                }
                let name = function.field("name");
                let head =
                    name.map_or("", |name| &source[function.span().start()..name.span().start()]);
                let has_no_value = head.split_whitespace().any(|word| word == "set")
                    || name.is_some_and(|name| name.text() == "constructor");
                guard(
                    inside,
                    "; if (",
                    format!(") return {};", if has_no_value { "" } else { nothing }),
                    conditions,
                )
                .map(|mut guard| {
                    // The semicolon only ends a call of `super` that has none.
                    guard.parts[0].drain(..usize::from(source[..inside].ends_with(['{', ';'])));
                    guard
                })
            }
            Language::Go => {
                guard(inside, " if ", format!(" {{ return {} }};", go_zeros(function)), plain)
            }
            Language::Rust => {
                guard(inside, " if ", format!(" {{ {}; }}", rust_exit(function)), plain)
            }
            Language::Java => {
                let exit = match function.field("type").map(Code::text) {
                    // A constructor has to set its final fields, so it cannot return early.
                    None => "throw new IllegalStateException()",
                    Some("void") => "return",
                    Some("boolean") => "return false",
                    Some("byte" | "short" | "int" | "long" | "char" | "float" | "double") => {
                        "return 0"
                    }
                    Some(_) => "return null",
                };
                guard(inside, " if (", format!(") {{ {exit}; }}"), plain)
            }
            Language::Shell
            | Language::CSharp
            | Language::Vue
            | Language::Svelte
            | Language::Astro => None,
        }
    }
}

fn is_docstring(statement: Code<'_>) -> bool {
    statement.is_string()
        || (statement.kind() == "expression_statement"
            && statement.children().iter().all(|part| part.is_string()))
}

/// Emptying it would change nothing, so no test could notice.
pub(super) fn is_empty_already(body: Code<'_>) -> bool {
    const NOTHING: &str =
        "{ } ( ) ; , return pass ... None null nil undefined false False 0 \"\" Ok";
    let statements = if body.kind() == "block" { body.children() } else { vec![body] };
    let mut tokens =
        statements.into_iter().filter(|code| !is_docstring(*code)).flat_map(Code::tokens);
    tokens.all(|token| {
        token.text().trim().is_empty() || NOTHING.split(' ').any(|word| word == token.text())
    })
}

/// Results that have names start as zeros, and a bare `return` gives those.
fn go_zeros(function: Code<'_>) -> String {
    let types = match function.field("result") {
        Some(list) if list.kind() == "parameter_list" => {
            let unnamed =
                list.children().into_iter().filter(|result| result.field("name").is_none());
            unnamed.filter_map(|result| result.field("type")).collect()
        }
        single => Vec::from_iter(single),
    };
    Vec::from_iter(types.iter().map(|kind| format!("*new({})", kind.text()))).join(", ")
}

/// Rust has no value of every type. Where none is known, a panic shows at least whether a test calls the function.
fn rust_exit(function: Code<'_>) -> String {
    let value = function.field("return_type").map_or(Some(String::new()), rust_value);
    value.map_or("panic!()".into(), |value| format!("return {value}"))
}

fn rust_value(kind: Code<'_>) -> Option<String> {
    let name = kind.field("type").filter(|_| kind.kind() == "generic_type").unwrap_or(kind).text();
    Some(match name.rsplit("::").next()? {
        "()" => "()".into(),
        "bool" => "false".into(),
        "f32" | "f64" => "0.0".into(),
        "char" => "' '".into(),
        "&str" | "&'static str" => "\"\"".into(),
        _ if kind.kind() == "primitive_type" => "0".into(),
        "Option" => "None".into(),
        "String" | "Vec" if !name.contains(':') => format!("{name}::new()"),
        "Result" if name.ends_with("fmt::Result") => "Ok(())".into(),
        "Result" => {
            format!("Ok({})", rust_value(*kind.field("type_arguments")?.children().first()?)?)
        }
        _ => return None,
    })
}
