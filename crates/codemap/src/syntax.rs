//! A syntax tree together with its text.

use gatewright_source::Span;
use tree_sitter::Node;

/// One node of a file's syntax tree.
#[derive(Clone, Copy)]
pub struct Code<'t> {
    node: Node<'t>,
    source: &'t str,
}

impl<'t> Code<'t> {
    pub fn new(node: Node<'t>, source: &'t str) -> Self {
        Self { node, source }
    }

    fn with(self, node: Node<'t>) -> Self {
        Self { node, ..self }
    }

    pub fn kind(self) -> &'t str {
        self.node.kind()
    }

    pub fn span(self) -> Span {
        self.node.byte_range().into()
    }

    /// From 1.
    pub fn line(self) -> usize {
        self.node.start_position().row + 1
    }

    pub fn text(self) -> &'t str {
        self.source.get(self.node.byte_range()).unwrap_or("")
    }

    pub fn is_comment(self) -> bool {
        self.kind().ends_with("comment")
    }

    pub(crate) fn is_leaf(self) -> bool {
        self.node.child_count() == 0
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| self.with(node))
    }

    /// The smallest node that holds `span`.
    pub fn at(self, span: Span) -> Option<Self> {
        self.node.descendant_for_byte_range(span.start(), span.end()).map(|node| self.with(node))
    }

    /// The places that do not parse.
    pub fn errors(self) -> Vec<Span> {
        let mut errors = Vec::new();
        self.walk(|code| {
            let is_error = code.node.is_error() || code.node.is_missing();
            errors.extend(is_error.then(|| code.span()));
            !is_error && code.node.has_error()
        });
        errors
    }

    pub fn parent(self) -> Option<Self> {
        self.node.parent().map(|node| self.with(node))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |code| code.parent())
    }

    /// Without punctuation, keywords and comments.
    pub fn children(self) -> Vec<Self> {
        let mut cursor = self.node.walk();
        let children = self.node.named_children(&mut cursor).map(|node| self.with(node));
        children.filter(|child| !child.is_comment()).collect()
    }

    /// Visits this node and those below it in order, and goes into each for which `visit` says so.
    pub fn walk(self, mut visit: impl FnMut(Self) -> bool) {
        let mut cursor = self.node.walk();
        loop {
            if visit(self.with(cursor.node())) && cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
            }
        }
    }

    /// The leaves, without comments. A string is one leaf.
    pub fn tokens(self) -> Vec<Self> {
        let mut tokens = Vec::new();
        self.walk(|code| {
            let is_skipped = code.is_comment() || code.kind() == "line_continuation";
            let is_leaf = code.node.child_count() == 0 || code.is_string();
            tokens.extend((is_leaf && !is_skipped && !code.span().is_empty()).then_some(code));
            !is_leaf && !is_skipped
        });
        tokens
    }

    pub fn is_string(self) -> bool {
        let kind = self.kind();
        self.node.is_named()
            && (matches!(
                kind,
                "string" | "template_string" | "raw_string" | "regex" | "text_block"
            ) || kind.ends_with("string_literal")
                || matches!(kind, "char_literal" | "character_literal" | "rune_literal"))
    }

    /// The names before its first bracket: `pytest`, `mark` and `skip` for `@pytest.mark.skip("…")`.
    pub fn leading_names(self) -> impl Iterator<Item = &'t str> {
        let head = self.text().split(['(', '=', '`', '{']).next().unwrap_or("");
        head.split(|sign| !crate::extract::is_name_character(sign)).filter(|name| !name.is_empty())
    }
}
