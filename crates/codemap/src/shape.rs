//! Code without its comments and layout, so that two versions can be compared.

use gatewright_source::Span;

use crate::{Code, SourceFile, Symbol};

/// Each node with its depth, and its text if it is a leaf or else its kind.
#[derive(PartialEq, Eq)]
pub struct Shape(Vec<(usize, String)>);

/// Formatters add and drop these. The nesting holds all that they mean.
const LAYOUT: &[&str] = &[",", ";", "(", ")", "\n", "line_continuation"];

pub(crate) fn is_docstring(file: &SourceFile, code: Code<'_>) -> bool {
    file.language.definition().has_docstrings
        && code.kind() == "expression_statement"
        && matches!(&code.children()[..], [only] if only.is_string())
}

/// The decorators, attributes and annotations of a definition.
pub(crate) fn marks<'t>(root: Code<'t>, symbol: &Symbol) -> Vec<Code<'t>> {
    let is_mark = |code: &Code<'_>| {
        ["decorator", "attribute_item", "attribute_list", "annotation", "marker_annotation"]
            .contains(&code.kind())
    };
    let Some(node) = root.at(symbol.span) else { return Vec::new() };
    let siblings = node.parent().map(Code::children).unwrap_or_default();
    let before = siblings.into_iter().rev().skip_while(|other| other.span() != node.span()).skip(1);
    let mut marks: Vec<Code<'t>> = before.take_while(is_mark).collect();
    node.walk(|code| {
        let is_in_front = code.span().start() < symbol.name.start();
        marks.extend(Some(code).filter(|code| is_in_front && is_mark(code)));
        is_in_front && !is_mark(&code)
    });
    marks
}

impl SourceFile {
    /// The parts that are only there for tests.
    pub(crate) fn test_code(&self, root: Code<'_>) -> Vec<Span> {
        self.language.suite(&self.path, root).spans()
    }

    pub fn shape(&self) -> Shape {
        self.with_markup(self.shape_of_parts(|root| (vec![root], Vec::new())))
    }

    pub fn shape_without_tests(&self) -> Shape {
        self.with_markup(self.shape_of_parts(|root| (vec![root], self.test_code(root))))
    }

    /// The grammar of a component sees only its scripts, so the rest is compared as text.
    fn with_markup(&self, mut shape: Shape) -> Shape {
        let definition = self.language.definition();
        if let Some(respell) = definition.respell.filter(|_| definition.uses_in_markup.is_some()) {
            let both = self.text.bytes().zip(respell(&self.text));
            let hidden = both.filter(|(own, seen)| own != seen && !own.is_ascii_whitespace());
            let hidden: Vec<u8> = hidden.map(|(own, _)| own).collect();
            shape.0.push((0, String::from_utf8_lossy(&hidden).into_owned()));
        }
        shape
    }

    /// All that has this full name: each overload of a function, or a type with its impl blocks.
    pub fn shape_of(&self, full_name: &str) -> Shape {
        self.shape_of_parts(|root| {
            let own = self.symbols.iter().filter(|symbol| self.full_name(symbol) == full_name);
            let parts = own.flat_map(|own| marks(root, own).into_iter().chain(root.at(own.span)));
            (parts.collect(), Vec::new())
        })
    }

    /// `choose` gives the nodes to take, and the places in them to leave out.
    fn shape_of_parts(&self, choose: impl Fn(Code<'_>) -> (Vec<Code<'_>>, Vec<Span>)) -> Shape {
        let Some(tree) = self.language.parse(&self.text) else {
            return Shape(vec![(0, self.text.clone())]);
        };
        let ((parts, left_out), mut nodes) =
            (choose(Code::new(tree.root_node(), &self.text)), Vec::new());
        for part in parts {
            let mut open_until: Vec<usize> = Vec::new();
            part.walk(|code| {
                let span = code.span();
                if code.is_comment()
                    || LAYOUT.contains(&code.kind())
                    || is_docstring(self, code)
                    || left_out.iter().any(|place| place.covers(span))
                {
                    return false;
                } else if code.kind() == "parenthesized_expression" {
                    return true;
                }
                while open_until.pop_if(|end| *end <= span.start()).is_some() {}
                let is_leaf = code.is_leaf() || code.is_string();
                let text = match () {
                    () if code.is_string() => code.text().replace('\'', "\"").replace('\r', ""),
                    () if is_leaf => code.text().split_whitespace().collect(),
                    () => code.kind().to_owned(),
                };
                nodes.push((open_until.len(), text));
                open_until.push(span.end());
                !is_leaf
            });
        }
        Shape(nodes)
    }
}
