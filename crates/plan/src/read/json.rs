//! Typed access to JSON that records a fault, and goes on, where a value has the wrong type.

use gatewright_source::Span;
use gatewright_source::data::{Node, Value};
use gatewright_source::json::{self, Dialect};

use crate::model::{Fault, Plan, Spanned, Status};

/// How many of `keys` the text has. It is searched, not parsed, so that a broken file is still recognised.
pub(crate) fn count_keys(text: &str, keys: &[&str]) -> usize {
    keys.iter().filter(|key| text.contains(&format!("\"{key}\""))).count()
}

/// The plan's JSON, if it is an object.
pub(crate) fn parse(plan: &mut Plan) -> Option<Node> {
    let fault = match json::parse(plan.source.text.as_str(), Dialect::Strict) {
        Ok(root) if root.is_map() => return Some(root),
        Ok(root) => Fault::Invalid(
            root.span,
            format!("the plan must be a JSON object, not {}", kind(&root)),
        ),
        Err(error) => {
            Fault::Invalid(error.span, format!("the plan is not valid JSON: {}", error.message))
        }
    };
    plan.faults.push(fault);
    None
}

fn kind(node: &Node) -> &'static str {
    match (&node.value, node.text()) {
        (Value::List(_), _) => "an array",
        (Value::Map(_), _) => "an object",
        _ if !node.is_plain() => "a string",
        (_, Some("null")) => "null",
        (_, Some("true" | "false")) => "a boolean",
        _ => "a number",
    }
}

/// The name of a task that has no id.
pub(crate) fn id_by_place(task: &Node, index: usize) -> Spanned {
    Spanned { text: format!("#{}", index + 1), span: Span::sized(task.span.start(), 1) }
}

pub(crate) fn status(task: &Node) -> Status {
    match task.get("status").and_then(Node::text).map(str::to_ascii_lowercase).as_deref() {
        Some("done" | "completed") => Status::Done,
        Some("cancelled" | "canceled" | "deferred") => Status::Cancelled,
        _ => Status::Pending,
    }
}

pub(crate) fn done_mark(task: &Node) -> Option<(Span, &'static str)> {
    task.get("status").map(|status| (status.span, r#""done""#))
}

pub(crate) struct JsonReader<'f> {
    pub faults: &'f mut Vec<Fault>,
    /// Task Master writes ids as numbers; in our JSON that is a fault.
    pub allows_numeric_ids: bool,
}

impl JsonReader<'_> {
    pub fn expect(&mut self, node: &Node, name: &str, wanted: &str) -> bool {
        if kind(node) != wanted {
            self.faults.push(Fault::Invalid(
                node.span,
                format!("{name} must be {wanted}, not {}", kind(node)),
            ));
        }
        kind(node) == wanted
    }

    pub fn string(&mut self, node: &Node, name: &str) -> Option<Spanned> {
        self.expect(node, name, "a string")
            .then(|| Spanned { text: node.text().unwrap_or("").to_owned(), span: node.span })
    }

    /// A number keeps its spelling, so that `29.10` is not `29.1`.
    pub fn id(&mut self, node: &Node, name: &str) -> Option<Spanned> {
        if kind(node) != "a number" {
            return self.string(node, name);
        }
        self.faults.extend((!self.allows_numeric_ids).then_some(Fault::NumericId(node.span)));
        Some(Spanned { text: node.text()?.to_owned(), span: node.span })
    }

    /// An absent or null field is empty.
    pub fn text(&mut self, owner: &Node, key: &str) -> Spanned {
        let present = owner.get(key).filter(|node| !node.is_null());
        present
            .and_then(|node| self.string(node, &format!("`{key}`")))
            .unwrap_or(Spanned { text: String::new(), span: owner.span })
    }

    pub fn list<'n>(&mut self, owner: &'n Node, key: &str) -> &'n [Node] {
        let present = owner.get(key).filter(|node| !node.is_null());
        present
            .filter(|node| {
                node.list().is_some() || self.expect(node, &format!("`{key}`"), "an array")
            })
            .map_or(&[], Node::items)
    }

    pub fn objects<'n>(&mut self, owner: &'n Node, key: &str) -> Vec<&'n Node> {
        let name = format!("each item of `{key}`");
        self.list(owner, key).iter().filter(|item| self.expect(item, &name, "an object")).collect()
    }

    pub fn strings(&mut self, owner: &Node, key: &str) -> Vec<Spanned> {
        let name = format!("each item of `{key}`");
        self.list(owner, key).iter().filter_map(|item| self.string(item, &name)).collect()
    }

    pub fn ids(&mut self, owner: &Node, key: &str) -> Vec<Spanned> {
        let name = format!("each item of `{key}`");
        self.list(owner, key).iter().filter_map(|item| self.id(item, &name)).collect()
    }
}
