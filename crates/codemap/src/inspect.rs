//! Looks inside one symbol, for what the map does not keep: its words, and whether it is a stub.

use gatewright_prose::phrases::has_any;
use gatewright_source::Span;
use rustc_hash::FxHashSet;
use tree_sitter::{Node, Tree};

use crate::{Kind, SourceFile, Symbol};

pub struct Inspector<'f> {
    file: &'f SourceFile,
    tree: Option<Tree>,
}

const UNFINISHED: &[&str] = &[
    "not implemented",
    "not yet implemented",
    "notimplemented*",
    "unimplemented",
    "todo",
    "implement me",
    "unsupportedoperationexception",
];

impl<'f> Inspector<'f> {
    pub fn of(file: &'f SourceFile) -> Self {
        Self { file, tree: file.language.parse(&file.text) }
    }

    pub fn with_tree(file: &'f SourceFile, tree: Tree) -> Self {
        Self { file, tree: Some(tree) }
    }

    fn node(&self, span: Span) -> Option<Node<'_>> {
        self.tree.as_ref()?.root_node().descendant_for_byte_range(span.start(), span.end())
    }

    fn text(&self, node: Node<'_>) -> &'f str {
        &self.file.text[node.byte_range()]
    }

    /// The names in the code at `span`, and the whole of each string. Comments give nothing.
    pub fn words(&self, span: Span) -> FxHashSet<&'f str> {
        let (mut words, mut pending) = (
            FxHashSet::default(),
            Vec::from_iter(self.node(span).or(self.tree.as_ref().map(Tree::root_node))),
        );
        while let Some(node) = pending.pop() {
            if !node.kind().contains("comment") {
                words.extend(
                    (node.child_count() == 0 || node.kind().contains("content"))
                        .then(|| self.text(node).trim_matches(['"', '\''])),
                );
                pending.extend(node.children(&mut node.walk()));
            }
        }
        words
    }

    /// Whether `name` is bound in a way that gives no symbol: by destructuring, an export's alias, an
    /// assignment to a member, or a macro.
    pub fn may_define(&self, name: &str) -> bool {
        let binds = |leaf: Node<'_>| {
            let (parent, before) =
                (leaf.parent()?, leaf.prev_sibling().map(|node| self.text(node)));
            let assigned = parent.parent().filter(|outer| outer.kind() == "assignment_expression");
            Some(match parent.kind() {
                "object_pattern" | "array_pattern" => true,
                "export_specifier" => before == Some("as"),
                "member_expression" => assigned?.child_by_field_name("left") == Some(parent),
                "token_tree" => ["struct", "enum", "fn"].contains(&before?),
                _ => false,
            })
        };
        self.file.text.match_indices(name).take(1000).any(|(at, _)| {
            let leaf = self.node(Span::new(at, at + name.len()));
            leaf.filter(|leaf| self.text(*leaf) == name).and_then(binds) == Some(true)
        })
    }

    /// The line on which the object that `symbol` holds has this key, at any depth outside its functions.
    pub fn line_of_key(&self, symbol: &Symbol, key: &str) -> Option<usize> {
        let mut line = None;
        crate::Code::new(self.node(symbol.span)?, &self.file.text).walk(|code| {
            let name = match code.kind() {
                "shorthand_property_identifier" => Some(code),
                "method_definition" => code.field("name"),
                _ => code.field("key"),
            };
            let own = name.filter(|name| name.text().trim_matches(['"', '\'']) == key);
            line = line.or(own.map(crate::Code::line));
            line.is_none() && code.kind() != "statement_block"
        });
        line
    }

    /// Whether a type may get `member` from where the map cannot see. `family` names the bases that it can.
    pub fn may_have(&self, symbol: &Symbol, family: &[&str], member: &str) -> bool {
        const GIVE_NO_FIELDS: &str = "ABC Base BaseModel Enum Exception Generic NamedTuple Protocol SQLModel StrEnum TypedDict";
        let (text, head) = (symbol.span.of(&self.file.text), self.file.head(symbol));
        let language = self.file.language.definition();
        let bases = head.split_once(language.before_bases);
        let is_foreign = |base: &str| {
            base.len() > 1
                && base.starts_with(char::is_uppercase)
                && !family.contains(&base)
                && !GIVE_NO_FIELDS.split(' ').any(|known| known == base)
        };
        let embeds = |line: &str| {
            let line = line.split(['`', '/']).next().unwrap_or("").trim();
            !line.is_empty() && !line.contains([' ', '\t'])
        };
        let body = text.split_once('{').map_or("", |(_, body)| body.trim_end_matches('}'));
        match symbol.kind {
            Kind::Type => text.contains('&') || body.is_empty(),
            Kind::Constant => text.contains(member),
            Kind::Class if language.has_embedded_types => {
                body.split(['\n', ';']).any(embeds) || text.contains(&format!(":\"{member}"))
            }
            Kind::Class | Kind::Interface => bases.is_some_and(|(_, bases)| {
                bases.split(|mark: char| !mark.is_alphanumeric()).any(is_foreign)
            }),
            _ => false,
        }
    }

    /// What shows that a function, or a class with nothing in it, was left unwritten.
    pub fn stub(&self, symbol: &Symbol) -> Option<String> {
        let node = self.node(symbol.span)?;
        let made = ["value", "right"].iter().find_map(|field| node.child_by_field_name(field));
        let body = made
            .unwrap_or(node)
            .child_by_field_name("body")
            .filter(|_| symbol.kind.is_callable() || symbol.kind == Kind::Class)?;
        let head = &self.file.text[node
            .parent()
            .filter(|parent| parent.kind() == "decorated_definition")
            .unwrap_or(node)
            .start_byte()..body.start_byte()];
        let language = self.file.language.definition();
        // These are empty on purpose.
        let is_subclass = symbol.kind == Kind::Class
            && (!language.has_docstrings || head.contains(language.before_bases));
        let in_protocol = self.file.parent(symbol).is_some_and(|class| {
            self.file.text[class.name.end()..(class.body as usize).max(class.name.end())]
                .contains("Protocol")
        });
        if is_subclass
            || in_protocol
            || ["abstractmethod", "overload", ".group(", "@Pointcut", "virtual "]
                .iter()
                .any(|mark| head.contains(mark))
            || node.kind().contains("constructor")
            || self.file.name(symbol) == "constructor"
        {
            return None;
        }
        let body = body
            .named_child(0)
            .filter(|_| body.kind() == "arrow_expression_clause")
            .unwrap_or(body);
        let is_block = matches!(body.kind(), "block" | "statement_block" | "compound_statement");
        let list =
            body.named_child(0).filter(|first| first.kind() == "statement_list").unwrap_or(body);
        let parts: Vec<Node<'_>> =
            if is_block { list.named_children(&mut list.walk()).collect() } else { vec![body] };
        let is_remark = |part: &Node<'_>| {
            part.kind().contains("comment")
                || (part.kind() == "expression_statement"
                    && part.named_child(0).is_some_and(|only| only.kind() == "string")
                    && language.has_docstrings)
        };
        let statements: Vec<&str> = parts
            .iter()
            .filter(|part| !is_remark(part))
            .map(|part| self.text(*part).trim_end_matches(';').trim())
            .collect();
        let says_unfinished = |text: &str| has_any(&text.to_lowercase(), UNFINISHED);
        let gives_up = |statement: &&&str| {
            let starts = |openings: &[&str]| {
                openings
                    .iter()
                    .any(|opening| statement.trim_start_matches("return ").starts_with(opening))
            };
            let is_alone = statements.len() <= 2
                && starts(&[
                    "echo ",
                    "print",
                    "console.",
                    "\"",
                    "'",
                    "Err(",
                    "errors.",
                    "fmt.Errorf",
                    "nil, ",
                    "Promise.reject",
                ]);
            starts(&["todo!", "unimplemented!", "Ok(todo!"])
                || (statements.len() == 1
                    && statement.contains(", errors.New(")
                    && says_unfinished(statement))
                || (says_unfinished(statement)
                    && (starts(&["raise ", "throw ", "panic", "bail!"])
                        || (is_alone && !has_any(&statement.to_lowercase(), &["todo"]))))
        };
        let is_empty = |statement: &&str| ["pass", "...", ":"].contains(statement);
        let is_nothing = |statement: &&str| {
            let value = statement.strip_prefix("return").unwrap_or(statement).trim();
            [
                "",
                "None",
                "null",
                "nil",
                "undefined",
                "0",
                "false",
                "False",
                "true",
                "True",
                "[]",
                "{}",
                "\"\"",
                "Ok(())",
                "nil, nil",
                "''",
                "String::new()",
                "Vec::new()",
                "vec![]",
                "Default::default()",
                "default",
                "Task.CompletedTask",
            ]
            .contains(&value)
        };
        let has_todo = || {
            let text = &self.file.text[symbol.name.end()..symbol.span.end()];
            says_unfinished(text)
                || has_any(&text.to_lowercase(), &["fixme", "placeholder for", "for now"])
        };
        match statements.iter().find(gives_up) {
            Some(statement) => {
                Some(format!("`{}`", gatewright_source::text::shorten(statement, 60)))
            }
            None if statements.is_empty() => Some("an empty body".into()),
            None if statements.iter().all(is_empty) => Some(format!("a lone `{}`", statements[0])),
            None => (statements.iter().all(is_nothing) && has_todo())
                .then(|| format!("`{}` under a TODO", statements[0])),
        }
    }
}
