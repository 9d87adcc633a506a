//! One walk over a file's syntax tree, for its symbols, imports, variables and uses of names.

use gatewright_source::Span;
use schemars::JsonSchema;
use serde::Serialize;
use tree_sitter::{Node, Tree};

use crate::imports::Import;
use crate::language::{Definition, Role};
use crate::{Code, Language};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Function,
    Method,
    /// Also a struct, an enum and a record.
    Class,
    /// Also a trait.
    Interface,
    Type,
    Constant,
    Module,
    Field,
    /// Holds the methods that Rust and Go write apart from their type.
    Impl,
}

impl Kind {
    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method)
    }

    pub fn has_members(self) -> bool {
        matches!(self, Self::Class | Self::Interface | Self::Impl | Self::Type)
    }

    /// Fields and impl blocks belong to a symbol, and are none themselves.
    pub fn is_listed(self) -> bool {
        !matches!(self, Self::Field | Self::Impl)
    }
}

/// The parent of what stands at the top of a file.
pub(crate) const TOP: u32 = u32::MAX;

#[derive(Debug, Clone)]
pub struct Symbol {
    pub kind: Kind,
    pub name: Span,
    pub span: Span,
    pub(crate) parent: u32,
    /// Where its body starts. A class's bases come before that.
    pub(crate) body: u32,
    pub line: u32,
    pub end_line: u32,
}

/// A name, with the members that follow it: `store.loans.add`.
#[derive(Clone)]
pub(crate) struct Use {
    pub chain: Span,
    pub owner: u32,
    pub line: u32,
}

#[derive(Clone)]
pub(crate) struct Variable {
    pub name: Span,
    pub owner: u32,
    /// The chain that names its type or its constructor; empty if there is none.
    pub kind: Span,
}

#[derive(Clone)]
pub struct SourceFile {
    /// From the mapped folder.
    pub path: String,
    pub language: Language,
    pub text: String,
    pub symbols: Vec<Symbol>,
    pub has_syntax_error: bool,
    pub(crate) imports: Vec<Import>,
    pub(crate) uses: Vec<Use>,
    pub(crate) variables: Vec<Variable>,
}

pub(crate) fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// Where the chain of members that starts at `at` ends.
pub(crate) fn chain_end(text: &str, at: usize) -> usize {
    let name_end = |from: usize| {
        text[from..]
            .find(|next| !is_name_character(next))
            .map_or(text.len(), |length| from + length)
    };
    let mut end = name_end(at);
    loop {
        let rest = text[end..].trim_start();
        let member = [".", "::", "?."].iter().find_map(|mark| rest.strip_prefix(mark));
        let member = member.map(|member| member.strip_prefix('#').unwrap_or(member));
        match member.filter(|member| {
            member.starts_with(|first: char| first.is_alphabetic() || first == '_')
        }) {
            Some(member) => end = name_end(text.len() - member.len()),
            None => return end,
        }
    }
}

pub(crate) fn span_of(node: Node<'_>) -> Span {
    node.byte_range().into()
}

impl SourceFile {
    pub fn read(path: String, language: Language, text: String) -> Self {
        let tree = language.parse(&text);
        Self::of_tree(path, language, text, tree.as_ref())
    }

    pub fn of_tree(path: String, language: Language, text: String, tree: Option<&Tree>) -> Self {
        let mut file = Self {
            path,
            language,
            text: String::new(),
            symbols: Vec::new(),
            has_syntax_error: true,
            imports: Vec::new(),
            uses: Vec::new(),
            variables: Vec::new(),
        };
        if let Some(tree) = tree {
            file.has_syntax_error = tree.root_node().has_error();
            Walker {
                language: language.definition(),
                file: &mut file,
                text: &text,
                ancestors: Vec::new(),
                open: Vec::new(),
                binding: Span::default(),
                binding_kind: Span::default(),
                label: usize::MAX,
                follows_dot: false,
            }
            .walk(tree.root_node());
            file.add_uses_in_markup(&text);
        }
        file.uses.shrink_to_fit();
        Self { text, ..file }
    }

    fn add_uses_in_markup(&mut self, text: &str) {
        let Some(find) = self.language.definition().uses_in_markup else { return };
        let (mut line, mut counted) = (1, 0);
        for chain in find(text) {
            line += text[counted..chain.start()].matches('\n').count() as u32;
            counted = chain.start();
            self.uses.push(Use { chain, owner: TOP, line });
        }
        self.uses.sort_by_key(|used| used.chain.start());
    }

    /// As in C#'s `public Colour Colour { get; }`, where the name goes on meaning the type too.
    pub(crate) fn is_named_after_its_type(&self, text: &str, name: Span) -> bool {
        let before = text[..name.start()].trim_end().trim_end_matches('?');
        self.language.definition().has_namespaces
            && before
                .strip_suffix(name.of(text))
                .is_some_and(|rest| !rest.ends_with(is_name_character))
    }

    pub fn name(&self, symbol: &Symbol) -> &str {
        &self.text[symbol.name.range()]
    }

    /// From its name to its body, or to the end of that line.
    pub fn head(&self, symbol: &Symbol) -> &str {
        let rest = &self.text[symbol.name.start()..symbol.span.end().max(symbol.name.end())];
        let to_body = (symbol.body as usize > symbol.name.end())
            .then(|| rest.get(..symbol.body as usize - symbol.name.start()))
            .flatten();
        to_body
            .or(rest.lines().next())
            .unwrap_or("")
            .trim_end_matches([':', '{', ' ', '\n', '\r', '\t'])
    }

    pub fn parent(&self, symbol: &Symbol) -> Option<&Symbol> {
        self.symbols.get(symbol.parent as usize)
    }

    /// With the names of all that it stands in: `Store.add`.
    pub fn full_name(&self, symbol: &Symbol) -> String {
        let mut names: Vec<&str> = std::iter::successors(Some(symbol), |inner| self.parent(inner))
            .take(16)
            .map(|outer| self.name(outer))
            .collect();
        names.reverse();
        names.join(".")
    }
}

pub(crate) struct Walker<'a> {
    language: &'static Definition,
    pub file: &'a mut SourceFile,
    pub text: &'a str,
    /// The nodes above the walk's own. `Node::parent` would search from the root each time.
    ancestors: Vec<Node<'a>>,
    /// The symbols that the walk is inside, and where each ends.
    open: Vec<(u32, usize)>,
    /// Names in this span are new variables, of this type.
    binding: Span,
    binding_kind: Span,
    /// Where a name starts that is no use of anything.
    label: usize,
    follows_dot: bool,
}

impl<'a> Walker<'a> {
    fn walk(&mut self, root: Node<'a>) {
        let (roles, mut cursor, mut parents) =
            (self.file.language.roles(), root.walk(), vec![Role::Other]);
        loop {
            let node = cursor.node();
            let role = roles.get(usize::from(node.kind_id())).copied().unwrap_or(Role::Other);
            let goes_in = role == Role::Other || self.visit(node, role, parents[parents.len() - 1]);
            if goes_in && cursor.goto_first_child() {
                parents.push(role);
                self.ancestors.push(node);
                continue;
            }
            self.follows_dot = role == Role::Dot || (role == Role::Opaque && self.follows_dot);
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                parents.pop();
                self.ancestors.pop();
            }
        }
    }

    fn owner(&mut self, at: usize) -> u32 {
        while self.open.pop_if(|(_, end)| *end <= at).is_some() {}
        self.open.last().map_or(TOP, |(symbol, _)| *symbol)
    }

    /// The grandparent of the walk's node.
    fn holder(&self) -> Option<Node<'a>> {
        self.ancestors.iter().rev().nth(1).copied()
    }

    fn kind_of(&self, symbol: u32) -> Option<Kind> {
        self.file.symbols.get(symbol as usize).map(|symbol| symbol.kind)
    }

    /// Says whether to go into the node.
    fn visit(&mut self, node: Node<'_>, role: Role, parent: Role) -> bool {
        match role {
            Role::Name | Role::NewName => self.name(
                node,
                role == Role::NewName
                    || (parent == Role::BindsChildren && node.kind() != "type_identifier"),
            ),
            Role::Defines(kind) => self.define(node, kind),
            Role::Variable(name, value) => self.variable(node, name, value),
            Role::Binds(field) => self.bind(node, node.child_by_field_name(field)),
            Role::BindsChildren => self.binding_kind = self.declared_kind(node),
            Role::Labels => self.label = node.start_byte(),
            Role::Import | Role::Export | Role::Command => return self.statement(node, role),
            Role::Other | Role::Dot | Role::Opaque => {}
        }
        !matches!(role, Role::Name | Role::NewName | Role::Dot | Role::Opaque)
    }

    fn name(&mut self, node: Node<'_>, is_new: bool) {
        let span = span_of(node);
        if self.follows_dot || span.start() == self.label || span.is_empty() {
            return;
        }
        let (owner, next) = (self.owner(span.start()), self.text[span.end()..].trim_start());
        let is_variant = self.language.has_paths
            && self.text[span.range()].starts_with(char::is_uppercase)
            && span != self.binding;
        let is_bound = self.binding.covers(span)
            && !next.starts_with(['.', '[', '('])
            && !next.starts_with("::")
            && !is_variant;
        if is_new || is_bound {
            let kind =
                if is_new || span == self.binding { self.binding_kind } else { Span::default() };
            self.file.variables.push(Variable { name: span, owner, kind });
        } else if !(self.language.is_key)(node, next) {
            let chain = Span::new(span.start(), chain_end(self.text, span.start()));
            self.file.uses.push(Use { chain, owner, line: node.start_position().row as u32 + 1 });
        }
    }

    /// The type that a declaration gives, or else what its value is made by.
    fn declared_kind(&self, node: Node<'_>) -> Span {
        let shared = self.ancestors.last().filter(|_| self.language.has_shared_types);
        let typed =
            node.child_by_field_name("type").or_else(|| shared?.child_by_field_name("type"));
        // C# writes `var` for a type that the value gives, and has no field for the value.
        let is_implied = typed.is_some_and(|typed| typed.kind() == "implicit_type");
        let typed = typed.filter(|_| !is_implied);
        let Some(written) = typed
            .or_else(|| node.child_by_field_name("value"))
            .or_else(|| node.child_by_field_name("right"))
            .or_else(|| {
                node.named_child(1).filter(|_| is_implied && node.kind() == "variable_declarator")
            })
        else {
            return Span::default();
        };
        let mut rest = &self.text[written.start_byte()..];
        while let Some(shorter) = ["&", "*", ":", " ", "mut ", "new ", "dyn ", "impl "]
            .iter()
            .find_map(|mark| rest.strip_prefix(mark))
        {
            rest = shorter;
        }
        let start = self.text.len() - rest.len();
        let chain = Span::new(start, chain_end(self.text, start));
        // `Loan[]` is no `Loan`, and `Loan().due` may be anything.
        let tail = self.text.get(chain.end()..written.end_byte()).unwrap_or("");
        let is_plain = if typed.is_some() {
            !tail.contains('[')
        } else {
            tail.trim_start().starts_with(['(', '{']) && !tail.contains(").")
        };
        if is_plain { chain } else { Span::default() }
    }

    fn bind(&mut self, node: Node<'_>, pattern: Option<Node<'_>>) {
        if let Some(pattern) = pattern {
            let is_one_value = !node.kind().contains("for") && node.kind() != "range_clause";
            (self.binding, self.binding_kind) = (
                span_of(pattern),
                if is_one_value { self.declared_kind(node) } else { Span::default() },
            );
        }
    }

    pub fn open(&mut self, kind: Kind, name: Span, node: Node<'_>, line: usize) {
        let parent = self.owner(node.start_byte());
        let is_member = self.kind_of(parent).is_some_and(Kind::has_members);
        let kind = if kind == Kind::Function && is_member { Kind::Method } else { kind };
        let body =
            node.child_by_field_name("body").map_or(name.end(), |body| body.start_byte()) as u32;
        self.open.push((self.file.symbols.len() as u32, node.end_byte()));
        self.file.symbols.push(Symbol {
            kind,
            name,
            span: span_of(node),
            parent,
            body,
            line: line as u32 + 1,
            end_line: node.end_position().row as u32 + 1,
        });
    }

    /// The last name of the type that `node` spells, without its arguments.
    pub fn type_name(&self, node: Node<'_>) -> Span {
        let written = self.text[node.byte_range()]
            .split(['<', '['])
            .next()
            .unwrap_or("")
            .trim_end_matches(|mark| !is_name_character(mark));
        let start = written.trim_end_matches(is_name_character).len();
        Span::new(start, written.len()).shifted(node.start_byte())
    }

    fn define(&mut self, node: Node<'_>, kind: Kind) {
        let row = node.start_position().row;
        if kind == Kind::Impl {
            return node
                .child_by_field_name("type")
                .into_iter()
                .for_each(|written| self.open(kind, self.type_name(written), node, row));
        }
        let Some(name) = node.child_by_field_name("name").filter(|name| !name.is_missing()) else {
            return;
        };
        self.label = name.start_byte();
        if let Some(kind) = (self.language.define)(self, node, name, kind) {
            self.open(kind, span_of(name), node, name.start_position().row);
        }
    }

    fn variable(&mut self, node: Node<'_>, name_field: &str, value_field: &str) {
        let (Some(name), value) =
            (node.child_by_field_name(name_field), node.child_by_field_name(value_field))
        else {
            return;
        };
        let (language, form, owner) = (self.language, node.kind(), self.owner(node.start_byte()));
        let made = value.map_or("", |value| value.kind());
        let is_function = matches!(
            made,
            "arrow_function" | "function_expression" | "generator_function" | "lambda"
        );
        let is_plain = name.kind().ends_with("identifier");
        let code = |node| Code::new(node, self.text);
        if let Some(imports) =
            value.and_then(|value| (language.imports_by_call)(code(name), code(value)))
        {
            self.file
                .imports
                .extend(imports.into_iter().map(|import| Import { span: span_of(node), ..import }));
            return (self.label, self.binding) = (name.start_byte(), Span::default());
        }
        let member = name
            .child_by_field_name("property")
            .or_else(|| name.child_by_field_name("attribute"))
            .filter(|_| !is_plain);
        let is_own_field = member.is_some()
            && ["self.", "this."].iter().any(|own| self.text[name.start_byte()..].starts_with(own))
            && name.named_child(0).is_some_and(|object| object.child_count() == 0);
        let is_declaration = !matches!(form, "pair" | "assignment_expression");
        let is_outermost = || {
            let is_at_top = |holder: Node<'_>| {
                (holder.kind() != "statement_block" || self.kind_of(owner) == Some(Kind::Module))
                    && !holder.kind().starts_with("for")
            };
            !language.has_object_literals
                || form != "variable_declarator"
                || self.holder().is_some_and(is_at_top)
        };
        let kind = match self.kind_of(owner) {
            _ if !is_plain && member.is_none() => None,
            _ if is_function && (is_plain || language.has_object_literals) => Some(Kind::Function),
            _ if made == "class" => Some(Kind::Class),
            Some(Kind::Method) if is_own_field => {
                return member
                    .into_iter()
                    .for_each(|member| self.add_own_field(owner, member, node));
            }
            _ if !is_plain || !is_declaration => None,
            None | Some(Kind::Module) if is_outermost() => Some(Kind::Constant),
            // An operator or an indexer is no symbol, so its variables seem to stand in the class.
            Some(Kind::Class | Kind::Interface) if language.has_namespaces => {
                let declares_fields = |holder: Node<'_>| {
                    ["field", "class", "struct", "record"]
                        .iter()
                        .any(|word| holder.kind().contains(word))
                };
                self.holder().is_some_and(declares_fields).then_some(Kind::Field)
            }
            Some(Kind::Class | Kind::Interface) => Some(Kind::Field),
            _ => None,
        };
        match kind {
            Some(kind) => {
                let name = member.unwrap_or(name);
                self.label = name.start_byte();
                if language.has_namespaces && kind == Kind::Field {
                    self.note_type_of_field(node, name);
                }
                self.open(kind, span_of(name), node, name.start_position().row);
            }
            None if is_declaration => self.bind(node, Some(name)),
            None => {}
        }
    }

    /// Lets a call such as `_loans.Add()` be followed through the field's type.
    pub fn note_type_of_field(&mut self, node: Node<'_>, name: Node<'_>) {
        let (name, owner) = (span_of(name), self.owner(node.start_byte()));
        if !self.file.is_named_after_its_type(self.text, name) {
            self.file.variables.push(Variable { name, owner, kind: self.declared_kind(node) });
        }
    }

    /// `self.due = …` in a method gives the class a field.
    fn add_own_field(&mut self, method: u32, name: Node<'_>, node: Node<'_>) {
        let (parent, line) =
            (self.file.symbols[method as usize].parent, name.start_position().row as u32 + 1);
        let (name, span) = (span_of(name), span_of(node));
        self.file.symbols.push(Symbol {
            kind: Kind::Field,
            name,
            span,
            parent,
            body: span.start() as u32,
            line,
            end_line: line,
        });
    }

    fn statement(&mut self, node: Node<'_>, role: Role) -> bool {
        let owner = self.owner(node.start_byte());
        let (found, holds_code) = (self.language.imports)(Code::new(node, self.text));
        if role != Role::Command {
            self.file.imports.extend(found.into_iter().map(|import| Import {
                owner,
                span: span_of(node),
                ..import
            }));
            return holds_code;
        }
        self.file.imports.extend(found);
        let name = node.child_by_field_name("name").filter(|_| holds_code);
        self.file.uses.extend(name.map(|name| Use {
            chain: span_of(name),
            owner,
            line: name.start_position().row as u32 + 1,
        }));
        true
    }
}
